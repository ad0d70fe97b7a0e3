"""Plainer forms of a message, found from what its words name in this project."""

from collections.abc import Sequence

from ...lexicon.tags import Name, Named, Tag, Unknown
from ...lexicon.vocabulary import is_listed, sections
from ...words.text import name_words, singular
from ..grammar.editing import VERBS
from ..phrases import is_word, item_at, skip


def without_classifiers(text: str, tags: Sequence[Tag]) -> str:
    """ "On reuse water" and "the fish feeds" only say what sort of value comes before."""
    spare = [at for at in range(1, len(tags)) if _only_classifies(tags, at)]
    for at in reversed(spare):
        text = text[: tags[at - 1 - (tags[at - 1].text in ("-", "s"))].end] + text[tags[at].end :]
    return text


def _only_classifies(tags: Sequence[Tag], at: int) -> bool:
    lead = at - 1 - (tags[at - 1].text in ("-", "s"))
    value, word = item_at(tags, lead), tags[at]
    if not (isinstance(value, Named) and value.text.replace(" ", "").isalpha()):
        return False
    headers = {singular(one) for option in value.options for one in name_words(option.column)}
    if not (is_listed(word, "classifier") or singular(word.text.lower()) in headers):
        return False
    # In "how much spring water" and "how many fish feeds", it is what is asked for.
    asker = skip(tags, lead - 1, -1, "article", "filler", "distinct")
    is_asked_for = is_word(tags, asker, "much", "stat", "count", "which", "highest", "lowest")
    are_rows = is_listed(word, "rows_of_a_kind") and not is_word(tags, asker, "much", "stat")
    if is_asked_for and not (are_rows or isinstance(item_at(tags, at + 1), Name)):
        return (
            is_word(tags, asker, "lowest", "highest")
            and getattr(tags[asker], "value", "") == "price"
        )
    return True


def without_prefixes(text: str, tags: Sequence[Tag]) -> str:
    """What is "ungraded" has no grade."""
    prefix = sections()["values"]["denying_prefix"]
    for tag in reversed(tags):
        if isinstance(tag, Unknown) and tag.text.startswith(prefix) and tag.text.endswith("ed"):
            text = f"{text[: tag.start]}missing {tag.text[len(prefix) :]}{text[tag.end :]}"
    return text


def by_their_other_id(text: str, tags: Sequence[Tag]) -> str:
    """ "The top 3 plots …, give the CNs" and "which plots (CN) …" ask for the CNs."""
    said = [tag for tag in tags if not is_word([tag], 0, "filler", "article", "stop")]
    rows = next(
        (
            t
            for t in said
            if isinstance(t, Name) and any(not (s.column or s.cost) for s in t.senses)
        ),
        None,
    )
    if rows is None or not rows.is_plural:
        return text
    layers = {sense.layer for sense in rows.senses if not sense.column}
    at = said.index(rows)
    is_bracketed = [tag.text for tag in said[at + 1 : at + 4 : 2]] == ["(", ")"]
    is_last = (
        len(said) > 3
        and is_word(said, -2 % len(said), "had", "show", "by")
        and said[-3].text == ","
    )
    first, name, last = (
        said[at + 1 : at + 4]
        if is_bracketed
        else (said[-3], said[-1], said[-1])
        if is_last
        else (None, None, None)
    )
    if not (first and last and isinstance(name, Name) and name.text.removesuffix("s").isupper()):
        return text
    if not any(sense.layer in layers and sense.column and not sense.cost for sense in name.senses):
        return text
    ids = f"{name.text.removesuffix('s')}s"
    return text[: rows.start] + ids + text[rows.end : first.start] + text[last.end :]


def with_names_quoted(text: str, tags: Sequence[Tag]) -> str:
    """In an edit, a strange word in capitals after its column is a new value: "town Kisumu"."""
    if (
        '"' in text
        or "?" in text
        or not any(is_word([tag], 0, *VERBS, "now") or is_listed(tag, "handing") for tag in tags)
    ):
        return text
    runs: list[tuple[int, int]] = []
    for at in range(2, len(tags)):
        is_led = isinstance(tags[at - 1 - (tags[at - 1].text == ":")], Name) or is_word(
            tags, at - 1, "to"
        )
        end = at
        while (
            end < len(tags)
            and tags[end].text.istitle()
            and tags[end].text.replace(" ", "").isalpha()
        ):
            end += 1
        is_new = any(isinstance(tag, Unknown) for tag in tags[at:end])
        if is_led and is_new and not (runs and tags[at].start < runs[-1][1]):
            runs.append((tags[at].start, tags[end - 1].end))
    for start, end in reversed(runs):
        text = f'{text[:start].rstrip(": ")} "{text[start:end]}"{text[end:]}'
    return text
