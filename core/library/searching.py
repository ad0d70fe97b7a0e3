"""Finds the sentences that answer a question, or none.

FTS5 gives the candidates. A candidate stands only if it accounts for what the question names,
since the passage nearest to an unanswerable question is a confident wrong answer.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from ..query.result import Citation
from ..words.text import name_words
from . import meaning, terms, wanting
from .index import Entry, Index
from .terms import Term

MOST_QUOTED = 3
_MOST_SENTENCES, _MOST_ITEMS, _MOST_CHARACTERS = 3, 8, 480
_MOST_EMBEDDED = 400
# How well a word counts, by where it stands in relation to the sentence.
_HEADING, _LEAD, _BESIDE, _PARAGRAPH, _ABOVE, _SECTION = 0.9, 0.85, 0.7, 0.55, 0.6, 0.35
_LONG_SECTION = 12
_COMMON = 0.3
_MOST_MISSED, _LEAST_COVERED, _RIVAL = 0.26, 0.55, 0.85
# Cosines at which a sentence means what was asked, and a word stands in for another.
_SURELY_ALIKE, _ALIKE, _WORD_ALIKE = 0.66, 0.45, 0.56


@dataclass(frozen=True)
class Found:
    citations: tuple[Citation, ...] = ()
    notes: tuple[str, ...] = ()
    things: int = 0
    """How many things the question named that the best passage has."""
    is_whole: bool = False
    """Whether it has them all."""


@dataclass(frozen=True)
class _Hit:
    score: float
    citation: Citation
    things: int
    is_whole: bool
    by_meaning: bool


def search(index: Index, question: str) -> Found:
    question, documents = _scoped(index, question)
    wanted = terms.terms_of(wanting.without_shape(question), index.known)
    if not any(not term.is_light for term in wanted):
        wanted = [Term(one.text, one.forms) for one in _telling(wanted)]
    if not _telling(wanted):
        return Found()
    judge = _Judge(index, question, wanted)
    entries = index.holding([term for term in wanted if not term.is_light])
    if judge.embedder:
        entries = index.entries if len(index.entries) <= _MOST_EMBEDDED else entries
    entries = [entry for entry in entries if entry.passage.document in documents]
    hits = [hit for entry in entries if (hit := judge.best_of(entry))]
    hits = [hit for hit in hits if not hit.by_meaning] or hits
    hits.sort(key=lambda hit: -hit.score)
    kept: list[Citation] = []
    for hit in hits:
        is_new = not any(hit.citation.quote in one.quote for one in kept)
        if is_new and hit.score >= _RIVAL * hits[0].score and hit.is_whole >= hits[0].is_whole:
            kept.append(hit.citation)
    if not kept:
        return Found()
    notes = [f"Took “{term.text}” as “{term.mended}”." for term in wanted if term.mended]
    notes += ["Found by meaning, not by your words: check that it fits."] * hits[0].by_meaning
    return Found(tuple(kept[:MOST_QUOTED]), tuple(notes), hits[0].things, hits[0].is_whole)


def _scoped(index: Index, question: str) -> tuple[str, set[str]]:
    """The question less any document that it names, and the documents to look in."""
    every, named = {entry.passage.document for entry in index.entries}, set[str]()
    for name in sorted(every, key=len, reverse=True):
        stem = r"[\W_]+".join(map(re.escape, name_words(PurePath(name).stem)))
        spoken = rf"|(?<=the ){stem}(?= says?\b)" if stem else ""
        question, times = re.subn(rf"(?i){re.escape(name)}{spoken}", "", question)
        named |= {name} if times else set()
    return question, named or every


def _telling(wanted: Sequence[Term]) -> list[Term]:
    """What must be matched in a question made only of everyday words."""
    about = terms.listed("about")
    return [one for one in wanted if one.text[0].isalpha() and terms.root(one.text) not in about]


class _Judge:
    def __init__(self, index: Index, question: str, wanted: Sequence[Term]) -> None:
        self._question, self._wanted = question, wanted
        self._spread = {term: index.spread(term) for term in wanted}
        self._in_section: dict[tuple[Entry, Term], float] = {}
        self.embedder = meaning.embedder()

    def _is_setting(self, term: Term, entry: Entry) -> bool:
        """Whether the whole document is about it, as a pond manual is about fish."""
        spread = self._spread[term].get(entry.passage.document, 0)
        is_usual = terms.root(term.text) in terms.listed("setting")
        return bool(entry.title.match(term) or (is_usual and spread))

    def _weight(self, term: Term, entry: Entry) -> float:
        if term.is_light or self._is_setting(term, entry):
            return min(term.weight, 0.4)
        return 0.75 if self._spread[term].get(entry.passage.document, 0) > _COMMON else 1

    def _loss(self, term: Term, entry: Entry) -> float:
        """A word that the documents use elsewhere is one that this passage might have used."""
        is_mere = term.only_describes and not self._spread[term]
        return self._weight(term, entry) * (0.7 if is_mere else 1)

    def _strength(self, term: Term, entry: Entry, at: int) -> float:
        key = (entry.section[0], term)
        if key not in self._in_section:
            section = entry.section if len(entry.section) < _LONG_SECTION else []
            found = (part.match(term) for one in section for part in one.parts)
            self._in_section[key] = max(found, default=0)
        first = max(at - 4, 0)
        near = [
            part.match(term)
            * (1 if place == at else _BESIDE if abs(place - at) < 2 else _PARAGRAPH)
            for place, part in enumerate(entry.parts[first : at + 5], first)
        ]
        return max(
            *near,
            _HEADING * entry.heading.match(term),
            _LEAD * entry.lead.match(term),
            _ABOVE * entry.above.match(term),
            _SECTION * self._in_section[key],
        )

    def best_of(self, entry: Entry) -> _Hit | None:
        hits = [hit for at in range(len(entry.parts)) if (hit := self._hit(entry, at))]
        return max(hits, key=lambda hit: (not hit.by_meaning, hit.score), default=None)

    def _hit(self, entry: Entry, at: int) -> _Hit | None:
        strength = {term: self._strength(term, entry, at) for term in self._wanted}
        weight = {term: self._weight(term, entry) for term in self._wanted}
        named = [term for term in self._wanted if weight[term] > 0.4]
        named = named or _telling(self._wanted)
        missed = [term for term in named if not strength[term]]
        whole = sum(weight[term] for term in named)
        is_covered = (
            sum(self._loss(term, entry) for term in missed) <= _MOST_MISSED * whole
            and sum(weight[term] * strength[term] for term in named)
            >= _LEAST_COVERED * (whole - sum(weight[term] for term in missed) / 2)
            and max(strength[term] for term in named) > _BESIDE
        )
        sentence, passage = entry.sentences[at], entry.passage
        likeness = 0
        if self.embedder:
            texts = [f"{passage.heading}: {sentence}", sentence]
            likeness = max(self.embedder.likeness(self._question, texts))
        if not (is_covered or self._means_it(entry, likeness, missed)):
            return None
        is_by_heading = all(
            entry.heading.match(term) or not entry.parts[at].match(term) for term in named
        )
        quote = _quote(entry, at, is_by_heading)
        fit = wanting.fit(self._question, sentence, quote)
        is_reversed = wanting.is_reversed(self._question, f"{passage.heading}. {quote}")
        if fit is None or is_reversed or _is_another(missed):
            return None
        score = sum(weight[term] * strength[term] for term in weight) / sum(weight.values())
        score += 0.2 * fit + 0.5 * likeness + _prominence(entry, at, self._wanted, named)
        score += 0.1 * (is_by_heading and at == 0 and entry is entry.section[0])
        citation = Citation(passage.document, quote, passage.page, _place(entry))
        return _Hit(
            score,
            citation,
            len(named) - len(missed),
            all(term.only_describes for term in missed),
            not is_covered,
        )

    def _means_it(self, entry: Entry, likeness: float, missed: Sequence[Term]) -> bool:
        """A sentence on the same subject is not enough: each missing word needs its stand-in."""
        if not self.embedder or likeness < _ALIKE:
            return False
        said = terms.words(f"{entry.passage.heading} {entry.passage.text}".lower())
        said = [word for word in dict.fromkeys(said) if word.isalpha() and not terms.is_empty(word)]
        if any(map(terms.is_of_the_trade, missed)):
            return False  # To the model, sheep are much like cattle.
        lacking = 0
        for word in (term.text.lower() for term in missed):
            # Nor is "sharp" what "sharpen" means, though the model goes by spelling too.
            others = [other for other in said if other[:4] != word[:4]]
            lacking += max(self.embedder.likeness(word, others), default=0) < _WORD_ALIKE
        return lacking <= (likeness >= _SURELY_ALIKE and len(self._wanted) > 3)


def _is_another(missed: Sequence[Term]) -> bool:
    """Code RT is not code R, nor class 2 class 5, however much else agrees."""
    return any(
        form[0].startswith("=") and sure == 1 for one in missed for form, sure in one.forms.items()
    )


def _prominence(entry: Entry, at: int, wanted: Sequence[Term], named: Sequence[Term]) -> float:
    """More for a passage that is about the thing than for one that mentions it."""
    heading = [word for word in terms.words(entry.passage.heading) if word.isalpha()]
    headed = sum(entry.heading.match(term) for term in wanted) / max(len(heading), 1)
    sentence = entry.sentences[at]
    name = re.split(r" \| |: | [-–=] ", entry.passage.text, maxsplit=1)[0]
    key = tuple(terms.roots(name))
    is_defined = any(key in term.forms or (f"={name.lower()}",) in term.forms for term in named)
    own = [term for term in wanted if term.text[0].isalpha()]
    pairs = pairwise(own)
    in_order = sum(entry.parts[at].has(tuple(terms.roots(f"{a.text} {b.text}"))) for a, b in pairs)
    # Such as a caption, or the foot of a letter.
    is_open = entry.passage.kind == "paragraph" and not re.search(r"[.:!?]", sentence)
    is_fragment = is_open and len(sentence.split()) < 8
    return (
        0.2 * min(headed, 1)
        + 0.25 * is_defined
        + 0.06 * min(in_order, 2)
        - 0.3 * is_fragment
        - min(len(sentence), 400) / 5000
    )


def _place(entry: Entry) -> str:
    """Its heading, and whatever else it cannot be read without."""
    passage = entry.passage
    lead = passage.lead.rstrip(":") if len(passage.lead) < 60 else ""
    return " › ".join(filter(None, [passage.heading, " | ".join(passage.header) or lead]))


def _quote(entry: Entry, at: int, is_by_heading: bool) -> str:
    """The sentence, with as much of what goes with it as is short."""
    said, first, last = entry.sentences, at, at + 1
    for start, end in ((0, 1), (-1, 0), (0, 1), (-1, 0)):
        wider = said[max(first + start, 0) : last + end]
        if len(wider) <= _MOST_SENTENCES and len(" ".join(wider)) <= _MOST_CHARACTERS:
            first, last = max(first + start, 0), last + end
    lines = [" ".join(said[first:last])[: 2 * _MOST_CHARACTERS]]
    if last < len(said):
        return lines[0]
    passage = entry.passage
    for other in entry.section[entry.place + 1 : entry.place + _MOST_ITEMS]:
        one = other.passage
        is_its_list = one.lead == said[-1]
        is_next_step = is_by_heading and one.kind == passage.kind == "item"
        is_short = len("".join([*lines, one.text])) < _MOST_CHARACTERS
        if not ((is_its_list or is_next_step) and is_short and one.page == passage.page):
            break
        lines.append(one.text)
    return "\n".join(lines)
