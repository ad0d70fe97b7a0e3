"""What KML and GPX share: plain XML, with no entities and no need of namespaces."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...errors import FieldhandError


class _Builder(ElementTree.TreeBuilder):
    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        return super().end(tag.rpartition("}")[2])

    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise ElementTree.ParseError("it declares a document type, which could name other files")


def read_tree(path: Path, root: str) -> Element:
    try:
        parser = ElementTree.XMLParser(target=_Builder())
        parser.feed(path.read_bytes().lstrip())
        tree = parser.close()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise FieldhandError(f"{path.name} is damaged or cannot be read: {error}.") from None
    if tree.tag != root:
        raise FieldhandError(f"{path.name} is damaged, or is not a {root.upper()} file.")
    return tree


def text_of(element: Element | None) -> str | None:
    return ("".join(element.itertext()).strip() or None) if element is not None else None
