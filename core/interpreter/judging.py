"""The grammar of limits: outside the required range, over the limit."""

from .sentence import Sentence


def join_limit(line: Sentence, at: int) -> int | None:
    return None
