"""Cuts a message into its questions, and a question from the chat around it."""

from collections.abc import Sequence
from itertools import pairwise

from ...lexicon.tags import Name, Tag, Unknown, Word
from ...lexicon.vocabulary import is_listed, phrases, sections, singulars
from ...words.text import name_words, plural, singular
from ..grammar.editing import VERBS
from ..phrases import is_word, skip

OPENERS = ("which", "what", "count", "much", "when", "show")


def questions_in(text: str, tags: Sequence[Tag]) -> list[str]:
    """Two questions in one, apart: "is pond B safe, and what is its biomass?"."""
    tags = [tag for tag in tags if not is_word([tag], 0, "filler", "article")]
    if any(is_word(tags, at, *VERBS) for at in range(len(tags))):
        return [text]
    cuts = [0]
    for at in range(1, len(tags) - 2):
        if has_content(tags[:at]) and has_content(tags[at + 1 :]):
            if tags[at].text == "?" and not text[tags[at].end :].lstrip().startswith("("):
                cuts.append(tags[at].end)
            elif is_word(tags, at, "and") and _opens_a_question(tags, at + 1):
                cuts.append(tags[at].start)
    parts = (text[start:end].strip(" ,") for start, end in pairwise([*cuts, len(text)]))
    return [part for part in parts if part not in ("", "?")]


def as_one_comparison(text: str, tags: Sequence[Tag]) -> str:
    """ "How many mares and how many geldings" is one table."""
    said = [tag for tag in tags if not is_word([tag], 0, "filler", "stop", "comma")]
    said = said[: skip(said, len(said) - 1, -1, "have", "be", "there") + 1]
    if len(said) != 5 or not (
        is_word(said, 0, "count") and is_word(said, 2, "and") and said[3] == said[0]
    ):
        return text
    one, other = ({(o.layer, o.column) for o in getattr(said[at], "options", ())} for at in (1, 4))
    versus = " ".join(phrases(sections()["roles"]["versus"])[0])
    return f"{text[: said[1].end]} {versus} {text[said[4].start :]}" if one & other else text


def as_which(first: str, second: Sequence[Tag]) -> str | None:
    """ "Who worked there? Contractor names please" is "which contractor worked there?"."""
    idle = ("filler", "article", "stop", "which", "show", "had", "only")
    rest = [tag for tag in second if not is_word([tag], 0, *idle)]
    opener = first.split()[0].lower()
    is_open = is_listed(Word("", text=opener), "relative") or is_listed(
        Word("", text=opener), "asks_where"
    )
    if not (is_open and rest and isinstance(rest[0], Name) and rest[0].senses):
        return None
    words = [word for tag in rest for word in tag.text.split()]
    if (singular(words[-1].lower()),) in phrases(sections()["things"]["id_words"]):
        words.pop()
    elif len(rest) > 1 or not rest[0].is_plural:
        return None
    is_one_noun = 0 < len(words) <= len(rest[0].text.split())
    return (
        f"which {plural(' '.join(words))} {first[len(opener) :].strip()}" if is_one_noun else None
    )


def has_content(tags: Sequence[Tag]) -> bool:
    return any(not isinstance(tag, Word) for tag in tags)


def _opens_a_question(tags: Sequence[Tag], at: int) -> bool:
    if is_word(tags, at, "be"):  # "and is it safe", but not "and is dead"
        return is_word(tags, at + 1, "it", "them")
    if is_word(tags, at, "scale"):  # "and how tall", but not "and tall"
        return " " in tags[at].text
    return is_word(tags, at, *OPENERS) and not is_listed(tags[at], "counts_as_a_noun")


def without_chat(text: str, tags: Sequence[Tag]) -> str:
    """The text less each clause that has an unknown word in it."""
    ends = [tag.end for tag in tags if is_word([tag], 0, "comma", "stop", "because")]
    strangers = [tag.start for tag in tags if isinstance(tag, Unknown)]
    return "".join(
        text[start:end]
        for start, end in pairwise([0, *ends, len(text)])
        if not any(start <= at < end for at in strangers)
    ).strip(" ,")


def only_narrows(tags: Sequence[Tag]) -> bool:
    said = [tag for tag in tags if not is_word([tag], 0, "filler", "article", "stop")]
    is_marked = is_word(said, 0, "except", "only") or is_word(said, len(said) - 1, "only")
    return (
        is_marked and tags[-1].text != "?" and not any(is_word([tag], 0, *OPENERS) for tag in said)
    )


def only_names_a_column(tags: Sequence[Tag]) -> bool:
    """ "List the owners", after a question, is not about every row."""
    said = [tag for tag in tags if not is_word([tag], 0, "filler", "article", "stop")]
    noun = said[1] if len(said) == 2 and is_word(said, 0, "which", "show", "had") else None
    noun = said[0] if len(said) == 1 and any(is_listed(tag, "polite") for tag in tags) else noun
    return (
        isinstance(noun, Name) and tags[-1].text != "?" and all(one.column for one in noun.senses)
    )


def only_asks_to_list(first: Sequence[Tag], second: Sequence[Tag]) -> bool:
    """ "Is pH out of range anywhere? List the ponds" does not ask for every pond."""
    rest = [tag for tag in second if not is_word([tag], 0, "filler", "article", "stop", "them")]
    is_bare = is_word(rest, 0, "which", "show") and len(rest) <= 2
    is_bare &= all(isinstance(tag, Name) for tag in rest[1:])
    is_bare &= all(one.column is None for tag in rest[1:] for one in getattr(tag, "senses", ())[:1])
    if len(rest) == 1 and is_listed(rest[0], "relative"):  # "Is anyone off sick? Who?"
        return any(is_word([tag], 0, "any") for tag in first)
    if asks_only_for_names(rest):
        asks = [tag for tag in first if is_word([tag], 0, *OPENERS, "any")]
        return bool(asks) and not is_word(asks, 0, "count", "much")
    is_a_tally = (
        len(rest) == 2 and is_word(rest, 0, "count") and getattr(rest[1], "is_plural", False)
    )
    if is_a_tally and second[-1].text != "?" and is_listed(rest[0], "counts_as_a_noun"):
        return any(is_word([tag], 0, "count", "how_often") for tag in first)  # It asks the same.
    is_whether = any(is_word([tag], 0, "any") for tag in first)
    is_whether |= is_listed(first[0], "asks_where") and any(
        is_word([tag], 0, "highest", "lowest") for tag in first
    )
    is_whether |= is_listed(first[0], "asks_where") and len(rest) == 2
    return is_bare and is_whether and not any(is_word([tag], 0, "count") for tag in first)


def asks_only_for_names(tags: Sequence[Tag]) -> bool:
    """ "House names please" and "give the IDs"."""
    nouns = [
        tag
        for tag in tags
        if not is_word([tag], 0, "which", "show", "had", "only", "filler", "article", "stop")
    ]
    words = singulars(tuple(word for tag in nouns for word in name_words(tag.text)))
    are_names = (
        all(isinstance(tag, Name) or is_listed(tag, "an_id") for tag in nouns)
        and bool(nouns)
        and isinstance(nouns[0], Name)
    )
    are_names = are_names and 0 < len(words) <= 2
    is_of_a_layer = len(words) == 1 or any(
        one.column is None or one.cost >= 0.3
        for one in getattr(nouns[0] if nouns else None, "senses", ())
    )
    return are_names and is_of_a_layer and words[-1:] in phrases(sections()["things"]["id_words"])
