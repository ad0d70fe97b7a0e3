"""Reads "the home block means plot A", and "forget the home block"."""

from collections.abc import Sequence

from ...lexicon.tags import Tag, Unknown
from ..phrases import UnreadableError, is_word, skip

_TRIMMED = " .!\"“”'"


def read_teaching(text: str, tags: Sequence[Tag]) -> dict[str, str | None] | None:
    """The arguments of `teach_phrase`."""
    first = skip(tags, 0, 1, "filler", "article")
    if is_word(tags, first, "forget") and (start := skip(tags, first + 1, 1, "article")) < len(
        tags
    ):
        return {"phrase": text[tags[start].start :].strip(_TRIMMED), "means": None}
    at = next((at for at in range(first + 1, len(tags) - 1) if is_word(tags, at, "means")), None)
    if at is None or is_word(tags, first, "what", "which") or text.rstrip().endswith("?"):
        return None
    if strangers := [tag.text for tag in tags[at + 1 :] if isinstance(tag, Unknown)]:
        raise UnreadableError(f"I found nothing in these records for “{strangers[0]}”.")
    phrase, means = text[tags[first].start : tags[at].start], text[tags[at].end :]
    return {"phrase": phrase.strip(_TRIMMED), "means": means.strip(_TRIMMED)}
