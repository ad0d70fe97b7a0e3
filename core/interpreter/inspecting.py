"""Requests for the daily round."""

from .parser import Parser, Reading


def reading(parser: Parser, text: str) -> Reading | None:
    """If the whole message is of this kind."""
    return None
