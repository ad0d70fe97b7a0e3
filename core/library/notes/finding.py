"""Finds notes: all those on a topic, the likeliest first, or the one that answers a question."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ...project.notes import Note
from ...project.snapshot import Snapshot
from ...words.text import fold
from .subjects import mentions, subjects_of
from .wording import listed_as, root, roots_of, words_of

Term = str | tuple[str, int]
"""The root of a word, or a feature's layer and row number."""
_CLOCK_OR_DATE = re.compile(r"\b[0-9]{1,2}(?:[:.][0-9]{2}| ?[ap]m)\b|\b(?:19|20)[0-9]{2}\b")


def _word_terms(text: str) -> set[Term]:
    """A letter or number counts along with the word before it: "tank 2" is not "2 tanks"."""
    text = re.sub(r"(?i)['’]s\b", "", text)
    words = words_of(text)
    pairs = {
        f"{root(before)} {word}"
        for before, word in pairwise(words)
        if (len(word) == 1 or word.isdecimal())
        and before not in listed_as("slight")
        and (word not in ("a", "i") or word == words[-1] or f" {word.upper()}" in text)
    }
    return {*roots_of(text), *pairs}


def _terms(snapshot: Snapshot, note: Note) -> set[Term]:
    key = ("terms", note)
    if key not in snapshot.memo:
        now = subjects_of(snapshot, note)
        names = (_word_terms(f"{one.noun} {one.name}") for one in (*note.about, *now))
        snapshot.memo[key] = _word_terms(note.text).union(
            *names, ((one.layer, one.fid) for one in now)
        )
    return snapshot.memo[key]


def _wanted(snapshot: Snapshot, topic: str) -> set[Term]:
    found, letters = mentions(snapshot, topic), list(topic)
    for _, start, end in found:
        letters[start:end] = " " * (end - start)
    return _word_terms("".join(letters)) | {(one.layer, one.fid) for one, _, _ in found}


def on_feature(snapshot: Snapshot, layer: str, fid: int) -> list[Note]:
    """Newest first, as are all lists of notes."""
    return [note for note in snapshot.notes[::-1] if (layer, fid) in _terms(snapshot, note)]


def on_topic(snapshot: Snapshot, topic: str) -> list[Note]:
    """Those that hold every word of it, and are about any of the features that it names."""
    wanted = _wanted(snapshot, topic)
    if topic.strip() and not wanted:
        return []
    features = {term for term in wanted if isinstance(term, tuple)}
    return [
        note
        for note in snapshot.notes[::-1]
        if wanted - features <= (terms := _terms(snapshot, note))
        and (features & terms or not features)
    ]


def by_relevance(snapshot: Snapshot, question: str) -> list[Note]:
    """All of them. Rare words count for more, and of equals the newest is first."""
    wanted = _wanted(snapshot, question) if snapshot.notes else set()
    shared = {note: wanted & _terms(snapshot, note) for note in snapshot.notes[::-1]}
    holders = Counter(term for terms in shared.values() for term in terms)

    def weight(term: Term) -> float:
        return math.log(1 + len(shared) / holders[term]) * (1 + isinstance(term, tuple))

    return sorted(shared, key=lambda note: -math.fsum(map(weight, shared[note])))


def _has_any(words: Sequence[str], name: str) -> bool:
    return any(root(word) in map(root, listed_as(name)) for word in words)


def _is_that_kind(question: str, text: str, has_subject: bool) -> bool:
    """Whether it tells a who for a "who", and a when for a "when"."""
    asked, said = words_of(question), words_of(text)
    own = roots_of(question)
    new = [word for word in said if root(word) not in own and word not in listed_as("slight")]
    last = max((at for at, word in enumerate(said) if root(word) in own), default=0)
    match asked:
        case ["how", "many", thing, *_]:
            return any(
                (before.isdecimal() or before in listed_as("counts"))
                and root(word) == root(thing)
                and not (has_subject and root(earlier) in own)
                for (earlier, before), (_, word) in pairwise(pairwise(["", *said]))
            )
        case ["how", "often", *_]:
            return _has_any(new, "frequencies")
        case ["when", *_] | ["what", "time" | "day", *_]:
            return _has_any(new, "times") or _CLOCK_OR_DATE.search(fold(text)) is not None
        case ["where" | "wheres", *_]:
            following = said[last + 1 : last + 4]
            is_placed = any(word in listed_as("places") for word in following)
            return is_placed and not _has_any(said[last + 1 : last + 5], "times")
        case ["why", *_]:
            return _has_any(new, "reasons")
        case ["who" | "whos" | "whom", *_]:
            names = {fold(name) for name in re.findall(r"\b[A-Z][a-z]+", text)}
            people = [w for w in new if w in names and not _has_any([w], "times")]
            first = said[0] in people and (root(said[1]) in own or said[1] == "is")
            told = {word for before, word in pairwise(said) if before in ("by", "is")}
            return first or bool(told.intersection(people))
        case ["which", *_] | ["what", _, "has" | "have" | "is", *_] if has_subject:
            return True
        case ["what" | "whats" | "which", *_]:
            return bool(new) and said[last + 1 : last + 2] in (["is"], ["are"], ["was"])
        case ["is" | "are" | "was" | "does" | "do" | "has" | "did", *_]:
            return len(own) > 1
    return False


def answering(snapshot: Snapshot, question: str) -> list[Note]:
    """Those that hold all that the question speaks of, and the kind of thing that it asks for."""
    topic = re.sub(r"(?i)^(?:how (?:many|often)|what (?:time|day))\b", "", question)
    return [
        note
        for note in (on_topic(snapshot, topic) if topic.strip() else ())
        if _is_that_kind(question, note.text, bool(subjects_of(snapshot, note)))
    ]
