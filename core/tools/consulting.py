"""Tools for documents."""

from ..errors import FieldhandError
from ..library import citing
from ..library.index import library_of
from ..library.searching import search
from ..query.result import Result
from .context import Run
from .tool import tool

CONSULTING = ("search_documents", "research")
"""The tools that read only the documents."""
_LONGEST_SEARCH = 600


@tool("Looking through the documents", seconds=300)
def search_documents(run: Run, question: str) -> Result:
    """Quote the SOPs, for any rule or advice."""
    if len(question) > _LONGEST_SEARCH:
        raise FieldhandError(f"A search may have at most {_LONGEST_SEARCH} characters.")
    library = library_of(run.project)
    found = search(library.index(), question)
    if not found.citations:
        raise FieldhandError(citing.not_found(library))
    return Result(
        citing.quoted(found.citations[0]),
        "a question for the documents",
        basis=tuple(filter(None, [*found.notes, citing.without_text(library)])),
        citations=found.citations,
    )
