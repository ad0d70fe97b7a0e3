"""A document's text, by heading and page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    document: str
    page: int | None
    """From 1; None where the format has no pages."""
    heading: str
    text: str
    """A paragraph or list item, or a table's row with its cells joined by " | "."""
    header: tuple[str, ...] = ()
    """For a table's row, the table's column headings."""


def passages(name: str, content: bytes) -> list[Passage]:
    """In reading order. Empty for a document that has no text, such as a scan."""
    found, heading = [], ""
    for block in content.decode("utf-8", "replace").split("\n\n"):
        if block.startswith("#"):
            heading = block.strip("# \n")
        elif block.strip():
            found += [
                Passage(name, None, heading, one.strip("- \n")) for one in block.split("\n- ")
            ]
    return found
