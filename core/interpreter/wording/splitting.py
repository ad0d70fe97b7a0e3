"""Cuts a message into its questions, and a question from the chat around it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...lexicon.tags import Clock, Days, Name, Named, Number, Tag, Unknown, Word
from ...lexicon.vocabulary import is_listed, roles_of, sections, tokens
from ..grammar.editing import VERBS
from ..phrases import is_word
from .rephrasing import end_of, has_any, start_of

_NARROWING = (
    "only",
    "except",
    "not",
    "lacking",
    "never",
    "them",
    "these",
    "with",
    "compare",
    "compare_on",
    "highest",
    "lowest",
)
_ASKER = re.compile(
    r"(?i)(the|my|our) (?P<who>[a-z]+( [a-z]+)?) (wants|needs|asks|asked|is asking)( for| to know)? "
)
_OPENERS = ("which", "what", "count", "much", "when", "show")


def questions_in(text: str, tags: Sequence[Tag]) -> list[str]:
    """Two questions in one, apart: "is pond B safe, and what is its biomass?"."""
    tags = [tag for tag in tags if not is_word([tag], 0, "filler", "article")]
    if any(is_word(tags, at, *VERBS) for at in range(len(tags))):
        return [text]
    cuts = [0]
    for at in range(1, len(tags) - 2):
        if _has_content(tags[:at]) and _has_content(tags[at + 1 :]):
            if tags[at].text == "?" and not text[tags[at].end :].lstrip().startswith("("):
                cuts.append(tags[at].end)
            elif is_word(tags, at, "and") and _opens_a_question(tags, at + 1):
                cuts.append(tags[at].start)
    parts = (text[start:end].strip(" ,") for start, end in pairwise([*cuts, len(text)]))
    return [part for part in parts if part not in ("", "?")]


def _has_content(tags: Sequence[Tag]) -> bool:
    return any(not isinstance(tag, Word) for tag in tags)


def _opens_a_question(tags: Sequence[Tag], at: int) -> bool:
    if is_word(tags, at, "be"):  # "and is it safe", but not "and is dead"
        return is_word(tags, at + 1, "it", "them")
    if is_word(tags, at, "scale"):  # "and how tall", but not "and tall"
        return " " in tags[at].text
    return is_word(tags, at, *_OPENERS) and not is_listed(tags[at], "counts_as_a_noun")


def without_chat(text: str, tags: Sequence[Tag]) -> str:
    """The text less each clause that has an unknown word in it."""
    ends = [tag.end for tag in tags if is_word([tag], 0, "comma", "stop", "because")]
    strangers = [tag.start for tag in tags if isinstance(tag, Unknown)]
    return "".join(
        text[start:end]
        for start, end in pairwise([0, *ends, len(text)])
        if not any(start <= at < end for at in strangers)
    ).strip(" ,")


def only_asks_to_list(first: Sequence[Tag], second: Sequence[Tag]) -> bool:
    """ "Is pH out of range anywhere? List the ponds" does not ask for every pond."""
    rest = [tag for tag in second if not is_word([tag], 0, "filler", "article", "stop", "them")]
    is_bare = is_word(rest, 0, "which", "show") and len(rest) <= 2
    is_bare &= all(isinstance(tag, Name) for tag in rest[1:])
    is_bare &= all(one.column is None for tag in rest[1:] for one in getattr(tag, "senses", ())[:1])
    is_whether = any(is_word([tag], 0, "any") for tag in first)
    is_whether |= is_listed(first[0], "asks_where") and any(
        is_word([tag], 0, "highest", "lowest") for tag in first
    )
    return is_bare and is_whether and not any(is_word([tag], 0, "count") for tag in first)


def without_remark(text: str, tags: Sequence[Tag]) -> tuple[str, str]:
    """The question, and a sentence beside it that only says why it is asked: "I need poles"."""
    ends = [
        tag.end for tag in tags[:-1] if tag.text in (".", "!", "?", ":") and text[tag.end] == " "
    ]
    for start, end in [(0, ends[0]), (ends[-1], len(text))] if ends else ():
        said = [tag for tag in tags if start <= tag.start < end]
        rest = [tag for tag in tags if not start <= tag.start < end]
        remark = text[start:end].strip(" .!:")
        is_apart = _has_content(rest) and not any(is_word([tag], 0, "these") for tag in rest)
        is_apart &= start > 0 or not any(is_word([tag], 0, "it", "them") for tag in rest)
        if is_apart and "?" not in remark and _is_a_remark(remark, said):
            return (text[:start] + text[end:]).strip(), remark
        if not start and "?" not in remark and (named := _named_in_full(text, said, rest)):
            return named, remark
    for at in range(1, len(tags) - 1):
        if tags[at].text == "," and (named := _named_in_full(text, tags[:at], tags[at + 1 :])):
            return named, text[: tags[at].start]
    asker = _ASKER.match(text)
    who = [tag for tag in tags if asker and asker.start("who") <= tag.start < asker.end("who")]
    if asker and all(
        isinstance(t, Unknown) or (isinstance(t, Name) and t.meaning == "person") for t in who
    ):
        return text[asker.end() :], asker[0].strip()
    return text, ""


def _named_in_full(text: str, news: Sequence[Tag], question: Sequence[Tag]) -> str | None:
    """ "K9 is sick. Which pond is nearest to it?" asks which is nearest to K9."""
    details = [tag for tag in news if isinstance(tag, Named | Number | Days | Clock)]
    pronouns = [tag for tag in question if is_word([tag], 0, "it")]
    is_an_id = len(details) == 1 and isinstance(details[0], Named) and not details[0].text.isalpha()
    is_chat = any(isinstance(tag, Unknown) or tag == Word("entered") for tag in news)
    is_chat |= bool(end_of(tokens(text), 0, sections()["remarks"]["openings"]))
    is_asked = is_word(question, 0, *_OPENERS, "scale", "distance") and not any(
        is_word([t], 0, *VERBS) for t in question
    )
    if not (is_an_id and is_asked and len(pronouns) == 1 and is_chat):
        return None
    return text[question[0].start : pronouns[0].start] + details[0].text + text[pronouns[0].end :]


def _is_a_remark(text: str, tags: Sequence[Tag]) -> bool:
    """It has strange words, but none that names anything here or could narrow a question."""
    known = (Named, Number, Days, Clock)
    is_of_the_records = any(
        isinstance(tag, known) or (isinstance(tag, Name) and any(s.cost < 1 for s in tag.senses))
        for tag in tags
    )
    if is_of_the_records or any(is_word([tag], 0, *_NARROWING) for tag in tags):
        return False
    said, found = sections()["remarks"], tokens(text)
    is_done = (
        len(found) > 2 and found[0].word.endswith("ed") and "article" in roles_of(found[1].word)
    )
    is_titled = start_of(found, len(found), f"{said['titles']}|please") < len(found) and has_any(
        text, said["titles"]
    )
    is_chat = end_of(found, 0, said["openings"]) or is_done or is_titled
    return bool(is_chat) and any(isinstance(tag, Unknown) for tag in tags)
