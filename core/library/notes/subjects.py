"""Which features a note is about, when it is written and after they have changed."""

import re
from collections.abc import Iterator

import numpy as np

from ...project.notes import Note, Subject
from ...project.snapshot import Snapshot, Table
from ...words.meanings import TAXA
from ...words.text import fold, identity, name_words, singular

_TOKEN = re.compile(r"[^\W_]+(?:[-_/.][^\W_]+)*|,")
_MOST_NAME_WORDS = 3
_NUMBERING = ("no", "nr", "number", "tag", "id")
_BEFORE_ANY_ONE = ("the", "a", "each", "every", "per")
_AFTER_A_NAME = ("is", "was", "has", "had", "s", "needs", "will", "must")

Mention = tuple[Subject, int, int]
"""A feature, and the stretch of text that names it."""


def subject_at(snapshot: Snapshot, table: Table, row: int) -> Subject:
    return Subject(
        layer=table.name,
        fid=int(table.fids[row]),
        noun=table.layer.noun,
        name=table.row_name(row),
        arrival=snapshot.arrivals.get(table.name),
    )


def _row_called(table: Table, name: str) -> int | None:
    """If just one is."""
    values = table.values[table.layer.key] if table.layer.key else None
    classes = values.by_identity.get(identity(name)) if values else None
    rows = np.flatnonzero(np.isin(values.classes[0], classes)) if values and classes else ()
    return int(rows[0]) if len(rows) == 1 else None


def as_it_is_now(snapshot: Snapshot, subject: Subject) -> Subject | None:
    """By row number, which outlasts a renaming; by name, if the row or its layer was replaced."""
    table = snapshot.tables.get(subject.layer)
    if table is None:
        return None
    row = int(np.searchsorted(table.fids, subject.fid))
    if row < len(table) and table.fids[row] == subject.fid:
        is_same_layer = (
            table.revision is not None and snapshot.arrivals.get(table.name) == subject.arrival
        )
        if is_same_layer or table.row_name(row) == subject.name:
            return subject_at(snapshot, table, row)
    named = _row_called(table, subject.name)
    return None if named is None else subject_at(snapshot, table, named)


def _nouns(table: Table) -> set[str]:
    said = (table.layer.noun, table.name, table.layer.key or "")
    return {singular(word) for text in said for word in name_words(text)} - {"id", "no", "name"}


def _name_at(
    table: Table, text: str, tokens: list[re.Match[str]], at: int
) -> tuple[int, int] | None:
    """The row that the words from here on name, and the place of the last of them."""
    for last in reversed(range(at, min(at + _MOST_NAME_WORDS, len(tokens)))):
        row = _row_called(table, text[tokens[at].start() : tokens[last].end()])
        if row is not None:
            return row, last
    return None


def _after_nouns(snapshot: Snapshot, table: Table, text: str) -> Iterator[Mention]:
    """ "Pond B", and "ponds A, B and C"."""
    tokens, nouns = list(_TOKEN.finditer(text)), _nouns(table)
    words = ["", *(fold(token[0]) for token in tokens), "", ""]
    for at, token in enumerate(tokens):
        before, word, following = words[at : at + 3]
        # Not "the pond a lot", nor "each plot 2 times".
        is_doubtful = before in _BEFORE_ANY_ONE and (following in ("a", "i") or following.isdigit())
        if singular(word) not in nouns or is_doubtful:
            continue
        place = at + 1 + (following in _NUMBERING)
        while found := _name_at(table, text, tokens, place):
            row, last = found
            yield subject_at(snapshot, table, row), token.start(), tokens[last].end()
            if word == singular(word) or words[last + 2] not in (",", "and"):
                break
            place = last + 2 + (words[last + 2 : last + 4] == [",", "and"])


def _alone(snapshot: Snapshot, table: Table, text: str) -> Iterator[Mention]:
    """An ID that can be nothing else, or a name with its own capitals."""
    tokens = list(_TOKEN.finditer(text))
    for at, token in enumerate(tokens):
        if (found := _name_at(table, text, tokens, at)) is None:
            continue
        row, last = found
        said = text[token.start() : tokens[last].end()]
        following = tokens[last + 1][0] if last + 1 < len(tokens) else "is"
        is_id = any(map(str.isdigit, said)) and any(map(str.isalpha, said))
        is_name = len(said) > 2 and said[0].isupper() and said == table.row_name(row)
        if is_id or (is_name and (at or last > at or following in _AFTER_A_NAME)):
            yield subject_at(snapshot, table, row), token.start(), tokens[last].end()


def mentions(snapshot: Snapshot, text: str) -> list[Mention]:
    """Words that could name features of two unrelated layers name neither."""
    keys = [
        (one, one.layer.column(one.layer.key)) for one in snapshot.tables.values() if one.layer.key
    ]
    tables = [table for table, key in keys if key.meaning not in TAXA and not key.link]
    found = [one for table in tables for one in _after_nouns(snapshot, table, text)]
    taken = {place for _, start, end in found for place in range(start, end)}
    alone = [
        one for table in tables for one in _alone(snapshot, table, text) if one[1] not in taken
    ]
    spans = [one[1:] for one in alone]
    return found + [one for one in alone if spans.count(one[1:]) == 1]


def named_in(snapshot: Snapshot, text: str) -> tuple[Subject, ...]:
    return tuple(dict.fromkeys(subject for subject, _, _ in mentions(snapshot, text)))


def subjects_of(snapshot: Snapshot, note: Note) -> tuple[Subject, ...]:
    """Those that are in the records now. A note may be older than the layer that it speaks of."""
    key = ("subjects", note)
    if key not in snapshot.memo:
        now = (as_it_is_now(snapshot, one) for one in note.about)
        found = tuple(filter(None, now)) if note.about else named_in(snapshot, note.text)
        snapshot.memo[key] = found
    return snapshot.memo[key]


def about_words(snapshot: Snapshot, note: Note) -> str:
    said = []
    for then in note.about or subjects_of(snapshot, note):
        now = as_it_is_now(snapshot, then)
        if now is None:
            said.append(f"{then.noun} {then.name} (no longer in the records)")
        else:
            said.append(f"{now.noun} {now.name}" + f" (was {then.name})" * (now.name != then.name))
    return ", ".join(said)
