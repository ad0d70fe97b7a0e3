"""Puts what was found, or that nothing was, into words."""

from typing import TYPE_CHECKING

from ..query.result import Citation
from ..words.text import listed

if TYPE_CHECKING:
    from .index import Library


def source(citation: Citation) -> str:
    """`sop.pdf, page 3 · Feeding`."""
    page = f", page {citation.page}" if citation.page else ""
    return f"{citation.document}{page}{f' · {citation.heading}' if citation.heading else ''}"


def quoted(citation: Citation) -> str:
    page = f", page {citation.page}," if citation.page else ""
    return f"{citation.document}{page} says: “{citation.quote}”"


def without_text(library: "Library") -> str:
    """A sentence on the documents that cannot be searched, if there are any."""
    names = [name for name, found in library.documents().items() if not found]
    if not names:
        return ""
    has, it = ("has", "it") if len(names) == 1 else ("have", "they")
    return (
        f"{listed(names, most=4)} {has} no text to search: {it} may be scanned, locked or damaged."
    )


def not_found(library: "Library") -> str:
    names = [name for name, found in library.documents().items() if found]
    if not library.documents():
        return (
            "Not found: this project has no documents. What to do, or why, is a question for"
            " your procedures, so import them first."
        )
    looked = f"Not found: no passage of {listed(names, 'or', 4)} answers that." * bool(names)
    return f"{looked or 'Not found.'} {without_text(library)}".strip()
