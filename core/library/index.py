"""A project's passages, indexed in memory. Nothing of this is kept in the project file."""

import re
import sqlite3
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from ..project.project import Project
from ..project.schema import OURS
from ..project.snapshot import Snapshot
from ..words.text import fold
from . import terms
from .splitting import Passage, passages, sentences
from .terms import Phrase, Term

_MOST_CANDIDATES = 150
_LONGEST_LABEL = 50


class Words:
    """Some text, to look phrases up in."""

    def __init__(self, *texts: str) -> None:
        found = [one for text in texts for one in (*terms.roots(text), "|", *terms.codes(text))]
        self.joined, self._held = f" {' '.join(found)} ", frozenset(found)

    def has(self, phrase: Phrase) -> bool:
        return phrase[0] in self._held and (
            len(phrase) == 1 or f" {' '.join(phrase)} " in self.joined
        )

    def match(self, term: Term) -> float:
        return max((sure for form, sure in term.forms.items() if self.has(form)), default=0)


@dataclass(eq=False)
class Entry:
    """A passage, with the words in and around it."""

    passage: Passage
    section: "list[Entry]"
    """All the entries under its heading, in order."""
    title: Words
    place: int = 0
    """Within its section."""

    @cached_property
    def sentences(self) -> list[str]:
        is_short_row = self.passage.kind == "row" and len(self.passage.text) < 450
        return [self.passage.text] if is_short_row else sentences(self.passage.text)

    @cached_property
    def parts(self) -> list[Words]:
        return [Words(one) for one in self.sentences]

    @cached_property
    def heading(self) -> Words:
        return Words(self.passage.heading)

    @cached_property
    def lead(self) -> Words:
        """What it is read under: a list's opening, a table's header, or its own label."""
        one, before = self.passage, self.section[max(self.place - 12, 0) : self.place]
        openings = [other.sentences[-1] for other in before if other.passage.kind == "paragraph"]
        lead = one.lead or "".join(openings[-1:] if one.kind == "item" else ())
        opens = lead.endswith(":") or len(lead) < _LONGEST_LABEL
        label = re.match(rf"(.{{1,{_LONGEST_LABEL}}}?)(: | \| )", one.text)
        return Words(lead * opens, *one.header, label[1] if label else "")

    @cached_property
    def above(self) -> Words:
        return Words(*self.passage.above)


class Index:
    def __init__(self, documents: Iterable[Sequence[Passage]]) -> None:
        self.entries = [entry for found in documents if found for entry in _entries(found)]
        self.known = {
            fold(word): terms.root(word)
            for entry in self.entries
            for word in terms.words(_all_text(entry.passage))
        }
        self._sections = Counter(e.passage.document for e in self.entries if e is e.section[0])
        self._lock = threading.Lock()
        self._table = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._table.close)
        self._table.execute(
            "CREATE VIRTUAL TABLE passages USING fts5"
            "(words, content='', tokenize=\"ascii tokenchars '=%'\")"
        )
        self._table.executemany(
            "INSERT INTO passages (rowid, words) VALUES (?, ?)",
            ((at, Words(_all_text(e.passage)).joined) for at, e in enumerate(self.entries)),
        )

    def holding(self, wanted: Sequence[Term], most: int = _MOST_CANDIDATES) -> list[Entry]:
        """The entries with any of these, likeliest first."""
        phrases = " OR ".join(f'"{" ".join(form)}"' for term in wanted for form in term.forms)
        if not phrases:
            return []
        with self._lock:
            found = self._table.execute(
                "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?",
                (phrases, most),
            ).fetchall()
        return [self.entries[at] for (at,) in found]

    def spread(self, term: Term) -> dict[str, float]:
        """For each document that has the term, the share of its sections that do."""
        firsts = {entry.section[0] for entry in self.holding([term], -1)}
        found = Counter(entry.passage.document for entry in firsts)
        return {name: count / max(self._sections[name], 8) for name, count in found.items()}


def _all_text(passage: Passage) -> str:
    return " | ".join(
        [passage.text, passage.heading, passage.lead, *passage.header, *passage.above]
    )


def _entries(found: Sequence[Passage]) -> list[Entry]:
    first = found[0]
    title = Words(PurePath(first.document).stem, *(first.above or [first.heading])[:1])
    entries: list[Entry] = []
    for passage in found:
        last = entries[-1] if entries else None
        goes_on = last and passage.heading and last.passage.heading == passage.heading
        entries.append(Entry(passage, last.section if last and goes_on else [], title))
        entries[-1].place = len(entries[-1].section)
        entries[-1].section.append(entries[-1])
    return entries


class Library:
    """One project's documents. Each is read when it is first wanted, and once."""

    def __init__(self, project: Project) -> None:
        self._project = weakref.proxy(project)
        self._lock = threading.RLock()
        self._read: dict[tuple[str, str], list[Passage]] = {}
        self._index: Index | None = None

    def documents(self) -> dict[str, list[Passage]]:
        with self._project.reading() as connection:
            query = f"SELECT name, sha256 FROM {OURS}_documents ORDER BY name"
            held = connection.execute(query).fetchall()
        with self._lock:
            if held != list(self._read):
                self._read = {
                    key: self._read[key]
                    if key in self._read
                    else passages(key[0], self._project.document(key[0]) or b"")
                    for key in held
                }
                self._index = None
            return {name: found for (name, _), found in self._read.items()}

    def index(self) -> Index:
        with self._lock:
            documents = self.documents()
            self._index = self._index or Index(documents.values())
            return self._index


_LIBRARIES: weakref.WeakKeyDictionary[Project, Library] = weakref.WeakKeyDictionary()


def library_of(project: Project) -> Library:
    return _LIBRARIES.setdefault(project, Library(project))


def lend(project: Project) -> None:
    """Lets whoever has only the latest snapshot read the documents too."""
    project.refresh().memo[Library] = library_of(project)


def lent_with(snapshot: Snapshot) -> Library | None:
    return snapshot.memo.get(Library)
