"""Tells an edit from the reason given for it, which becomes its journal note."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...errors import FieldhandError
from ...lexicon.tags import Clock, Days, Named, Number, Tag, Unknown, Word
from ...lexicon.vocabulary import is_listed
from ...project.snapshot import Snapshot
from ..phrases import Test, is_word, item_at, skip
from .editing import VERBS
from .joining import phrases_of

_FINITE = ("be", "was", "have", "had", "mistaken")
_RESTRICTING = ("only", "except", "before", "after", "since", "between")


@dataclass(frozen=True)
class Aside:
    command: str
    reason: str
    subject: Test | None
    """The one ID that the reason names, for a command that names none."""
    is_referred_to: bool
    is_plain: bool
    """It holds nothing that might have been meant to narrow the change."""
    has_particulars: bool
    """A date or a figure, which a new record would lose."""


def asides(snapshot: Snapshot, text: str, tags: Sequence[Tag]) -> Iterator[Aside]:
    verbs = [
        at for at in range(len(tags)) if is_word(tags, at, *VERBS) or is_listed(tags[at], "moving")
    ]
    for at in range(1, len(tags) - 1) if verbs else ():
        is_break = is_word(tags, at, "stop", "comma", "because") or is_listed(tags[at], "pauses")
        if not is_break or verbs[0] < at < verbs[-1]:
            continue
        leads = at < verbs[0]
        said, rest = (tags[:at], tags[at + 1 :]) if leads else (tags[at + 1 :], tags[:at])
        if _restricts(said):
            continue
        halves = text[: tags[at].start], text[tags[at].end :]
        reason, command = halves if leads else halves[::-1]
        subject = _sole_id(snapshot, said) if leads else None
        is_clause = is_word(tags, at, "because") or any(
            is_word(said, i, *_FINITE) for i in range(1, len(said))
        )
        details = [
            t
            for t in said
            if isinstance(t, Named | Number | Days | Clock)
            and not (subject and subject.start <= t.start < subject.end)
        ]
        opens = (
            subject is None or subject.start == said[skip(said, 0, 1, "filler", "article")].start
        )
        is_news = leads and len(said) > 1 and all(isinstance(one, Days | Clock) for one in details)
        is_news &= any(isinstance(one, Unknown) for one in said)  # "Vet came today, mark …"
        is_news &= not any(is_listed(one, "conditional") or one == Word("future") for one in said)
        if is_clause or subject or is_news or (len(said) > 2 and not details):
            refers = any(is_word(rest, i, "it", "them") for i in range(len(rest)))
            is_plain = is_clause and opens and not details
            has_particulars = any(isinstance(tag, Days | Clock | Number) for tag in details)
            yield Aside(command, reason.strip(" .,;"), subject, refers, is_plain, has_particulars)


def _restricts(said: Sequence[Tag]) -> bool:
    compares = any(
        is_word(said, at, "compare", "compare_on") and isinstance(item_at(said, at + 1), Number)
        for at in range(len(said))
    )
    narrows = any(is_word(said, at, *_RESTRICTING) for at in range(len(said)))
    return (
        compares
        or narrows
        or is_word(said, skip(said, 0, 1, "article"), "with", "which", "not", "them")
    )


def _sole_id(snapshot: Snapshot, said: Sequence[Tag]) -> Test | None:
    try:
        tests = [
            one for one in phrases_of(snapshot, said) if isinstance(one, Test) and one.op == "="
        ]
    except FieldhandError:
        return None
    keys = {(table.name, table.layer.key) for table in snapshot.tables.values()}
    ids = [
        test
        for test in tests
        if (test.name and isinstance(test.values[0], str))
        or any((o.layer, o.column) in keys for o in test.options)
    ]
    return ids[0] if len(ids) == 1 and not ids[0].negated else None
