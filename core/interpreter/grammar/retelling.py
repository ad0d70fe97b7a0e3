"""Edits told as news, with a command that leans on it: "W7 is leaking, mark it"."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from ...errors import FieldhandError
from ...lexicon.tags import CREATURES, Name, Named, Number, Tag, Unknown
from ...lexicon.vocabulary import is_a_participle, is_listed
from ...project.snapshot import Snapshot
from ...words.meanings import TAXA
from ..following.referring import is_a_key, names_a_thing
from ..phrases import Span, Test, is_word, item_at, skip
from .joining import phrases_of

_IDLE = ("with", "filler", "article", "it", "them", "and", "now", "in", "table", "for", "of")
_UNSURE = ("never", "lacking", "future", "compare", "compare_on", "which", "what", "count", "or")
_BEFORE_A_VALUE = ("be", "was", "to", "as", "now", "have", "had", "set", "in")


def retold(snapshot: Snapshot, text: str, tags: Sequence[Tag]) -> Iterator[str]:
    """Each plain command that the message may amount to."""
    breaks = [at for at in range(len(tags)) if _is_break(tags, at)]
    clauses = [tags[a + 1 : b] for a, b in pairwise([-1, *breaks, len(tags)]) if b > a + 1]
    clauses = [one for one in clauses if not all(is_word([tag], 0, *_IDLE) for tag in one)]
    if clauses and is_word(clauses[0], 1, "takes_over") and clauses[0][2:] and "?" not in text:
        who, _, *what = clauses[0]
        if all(_is_bare_command(clause) for clause in clauses[1:]):
            yield f"set {text[what[0].start : what[-1].end]} to {who.text}"
        return
    if len(clauses) < 2 or "?" in text[: clauses[-1][0].start]:
        return
    if len(clauses) == 2 and (whole := _with_its_subject(text, *clauses)):
        yield whole
    command = [tag for tag in clauses[-1] if not is_word([tag], 0, *_IDLE)]
    if not _is_bare_command(clauses[-1]):
        return
    columns = [tag.text for tag in command[1:] if isinstance(tag, Name) and not _names_rows(tag)]
    story = [tag for clause in clauses[:-1] for tag in clause]
    # "Say" and "taking over" are only talk.
    story = [
        tag
        for at, tag in enumerate(story)
        if not is_word(story, at, "contains", "compare")
        or isinstance(item_at(story, at + 1), Number)
    ]
    if len(columns) > 1 or _is_unsure(story):
        return
    try:
        items = phrases_of(snapshot, story)
    except FieldhandError:
        return
    columns = (
        columns
        or [
            one.text
            for one in items
            if isinstance(one, Name)
            and one.senses
            and all(s.column not in (None, CREATURES) for s in one.senses)
        ][:1]
    )
    facts = [at for at in range(len(items)) if _is_a_fact(items, at, bool(columns))]
    for whose, value in permutations(facts, 2):
        subject, said = items[whose], text[items[value].start : items[value].end]
        is_stated = columns or is_word(items, value - 1, *_BEFORE_A_VALUE)
        is_id = isinstance(subject, Test) and (
            is_a_key(snapshot, subject) or (subject.name and names_a_thing(snapshot, subject))
        )
        is_id = is_id or (whose < value and isinstance(subject, Number) and not subject.unit)
        is_stated = is_stated or (value and items[value - 1].text.endswith("ed"))  # "scanned empty"
        is_stated = is_stated or bool(getattr(items[value], "name", None))
        if is_id and is_stated and len(facts) == 2:
            days = [one for one in items if isinstance(one, Span) and one is not items[value]]
            named = " ".join(text[one.start : one.end] for one in (subject, *days))
            said = (
                said.split()[-1] if isinstance(items[value], Span) and said[-4:].isdigit() else said
            )
            yield f"set {columns[0]} of {named} to {said}" if columns else f"set {named} to {said}"


def _is_bare_command(clause: Sequence[Tag]) -> bool:
    """ "Update it", or "please fix the height"."""
    said = [tag for tag in clause if not is_word([tag], 0, *_IDLE)]
    return is_word(said, 0, "set", "record") and all(isinstance(tag, Name) for tag in said[1:])


def _with_its_subject(text: str, story: Sequence[Tag], command: Sequence[Tag]) -> str | None:
    """ "The oaks in plot 3 were misnamed, make them ash" is "make the oaks in plot 3 ash"."""
    said = [tag for tag in command if not is_word([tag], 0, "filler")]
    if not (is_word(said, 0, "set") and is_word(said, 1, "it", "them")):
        return None
    column = said[2] if isinstance(item_at(said, 2), Name) and is_word(said, 3, "to") else None
    value = said[skip(said, 2 + bool(column), 1, "all", "to", "as", "in") :]
    first = skip(story, 0, 1, "filler")
    first = skip(story, first, 1, "have", "filler", "now")
    first += (
        first < len(story)
        and _is_a_deed(story[first])
        and is_word(story, first + 1, "all", "article")
    )
    verbs = [
        at for at in range(first, len(story)) if is_word(story, at, "be", "was", "have", "mistaken")
    ]
    # In "those that were down are fixed", the first verb still says which.
    end = next((at for at in verbs if not is_word(story, at - 1, "with")), len(story))
    is_only_news = all(
        isinstance(tag, Unknown)
        or _is_a_deed(tag)
        or is_word([tag], 0, "be", "was", "have", "mistaken", "filler", "all")
        for tag in story[end:]
    )
    if not (value and first < end and is_only_news) or _is_unsure(story[end:]):
        return None
    rows = text[story[first].start : story[end - 1].end]
    rows = f"{column.text} of {rows}" if column else rows
    return f"set {rows} to {text[value[0].start : value[-1].end]}"


def _is_a_deed(tag: Tag) -> bool:
    return not isinstance(tag, Named) and is_a_participle(tag.text.lower())


def _is_break(tags: Sequence[Tag], at: int) -> bool:
    return (
        is_word(tags, at, "stop", "comma") or is_listed(tags[at], "pauses") or tags[at].text == ":"
    )


def _names_rows(name: Name) -> bool:
    """As in "update the tank" and "update her record"."""
    is_a_layer = any(sense.column is None and not sense.cost for sense in name.senses)
    return bool(name.sorts) or (is_a_layer and name.meaning not in TAXA)


def _is_unsure(story: Sequence[Tag]) -> bool:
    return any(
        is_word([tag], 0, *_UNSURE)
        or is_listed(tag, "conditional")
        or (is_word([tag], 0, "not") and not isinstance(item_at(story, at + 1), Number))
        or (isinstance(tag, Unknown) and not tag.text.isalpha())
        for at, tag in enumerate(story)
    )


def _is_a_fact(items: Sequence[Tag], at: int, names_column: bool) -> bool:
    """The old value of "from A to B" or "28, not 27" is none, and nor is the day of the news."""
    item = items[at]
    if is_word(items, at - 1, "from", "not"):
        return False
    if isinstance(item, Span):
        return (
            names_column
            and not any(isinstance(one, Number) for one in items)
            and (sum(isinstance(one, Test) for one in items) == 1)
        )
    return isinstance(item, Number) or (
        isinstance(item, Test) and item.op == "=" and not item.negated
    )
