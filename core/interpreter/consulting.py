"""Questions for the documents."""

from .parser import Parser, Reading
from .phrases import UnreadableError


def reading(parser: Parser, text: str) -> Reading | None:
    """If the whole message is of this kind."""
    return None


def after_failure(parser: Parser, text: str, error: UnreadableError) -> Reading | None:
    """For a question that could not be read as one about the records."""
    return None
