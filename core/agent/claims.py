"""Takes out of a model's prose whatever it lays at a document's door that no citation bears out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..library import terms
from ..library.index import Words
from ..library.splitting import sentences
from ..query.result import Citation
from ..tools.consulting import CONSULTING
from .conversation import Conversation
from .evidence import Evidence

_FILE = re.compile(r"[\w-]+\.(?:pdf|docx|md|txt)\b", re.IGNORECASE)
_PAGE = re.compile(r"\b(?:page|p\.) ?(\d+)", re.IGNORECASE)
_SOURCE = re.compile(
    r"\b(?:sops?|manuals?|protocols?|procedures?|handbooks?|guides?|guidelines?|guidance|documents?"
    r"|polic(?:y|ies)|letter|instructions)\b|\bsection \d|\[\d+\]",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r"\b(?:states?|recommends?|advises?|requires?|instructs?|specifies|notes?|section|under)\b"
    r"|^\W*(?:yes|no)\b[,.:;]",
    re.IGNORECASE,
)
_NOT_THERE = re.compile(
    r"\b(?:not|n['’]t|cannot) (?:\w+ )?(?:say|mention|cover|find|found|address|specify|answer)"
    r"|\b(?:nothing|no (?:passage|mention|information|documents?))\b",
    re.IGNORECASE,
)
_INTENT = re.compile(r"(?i)\W*(?:plan: *)?(?:i will|i['’]ll|let me|first|then|next|search|look)\b")
_ASSERTS = re.compile(r"(?i)[“\";]|\b(?:but|however|so|because|which|that|says? to|should|must)\b")
_NEGATION = re.compile(
    r"(?i)\b(?:no|not|never|nobody|cannot|avoid|prohibited|forbidden|banned)\b|n['’]t\b"
)
_OPPOSITES = (
    ("above|over|more than|exceeds?|high|higher", "below|under|less than|low|lower"),
    ("before", "after"),
    ("start", "stop"),
    ("up", "down"),
    ("at least", "at most"),
)
_MOST_OF_ITS_OWN = 0.15


@dataclass(frozen=True)
class Grounds:
    """What a model may have learnt in this conversation."""

    citations: Sequence[Citation]
    findings: Sequence[str]
    """What the other tools, and the web, gave."""
    is_consulting: bool
    """Whether the documents were asked, so that any sentence will be taken as theirs."""

    @classmethod
    def of(cls, conversation: Conversation, is_consulting: bool, web: Sequence[str]) -> "Grounds":
        turn = conversation.turns[-1]
        findings = Evidence()
        for step in turn.steps:
            if step.result and step.call.tool not in CONSULTING:
                findings.add_result(step.result, with_citations=False)
                findings.add_text(step.result.reading)
            elif step.change or step.status in ("refused", "denied"):
                findings.add_text(step.message)
            elif step.source:
                findings.add_text(json.dumps(step.data, ensure_ascii=False, indent=1))
        return cls(
            [citation for one in conversation.turns for citation in one.citations],
            [*findings.texts, *web],
            is_consulting or any(step.call.tool in CONSULTING for step in turn.steps),
        )

    def kept(self, text: str, *, is_a_plan: bool = False) -> str:
        """The text, less its unfounded sentences."""
        said = [one for line in text.splitlines() for one in sentences(line) if one.strip()]
        kept = [one for one in said if (is_a_plan and _is_a_plan(one)) or self._stands(one)]
        # A bare "Yes." means nothing once its reason has gone.
        return text if kept == said else " ".join(one for one in kept if len(one.split()) > 2)

    def kept_of_draft(self, text: str) -> str:
        """A sentence that may turn out to be a claim is held back until it is whole."""
        *whole, last = sentences(text)
        if self.is_consulting or _is_attributed(last):
            return self.kept(" ".join(whole))
        return " ".join(filter(None, [self.kept(" ".join(whole)), last]))

    def _stands(self, sentence: str) -> bool:
        is_attributed = _is_attributed(sentence)
        if not (is_attributed or self.is_consulting):
            return True
        if _NOT_THERE.search(sentence) and not _ASSERTS.search(sentence):
            return True
        cited = _cited_by(sentence, self.citations)
        if is_attributed and not cited:
            return False
        claim = _FRAME.sub(" ", _PAGE.sub(" ", _FILE.sub(" ", sentence)))
        around = [*self.findings, *(one.document for one in cited)]
        if not is_attributed and self.findings and _follows(claim, "", around):
            return True
        return any(_follows(claim, one.quote, [*around, one.heading], sentence) for one in cited)


def _is_attributed(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in (_SOURCE, _FILE, _PAGE))


def _is_a_plan(sentence: str) -> bool:
    looks = re.search(r"(?i)\b(?:search|look|check|consult|read|find)", sentence)
    return bool(_INTENT.match(sentence) and looks and not _ASSERTS.search(sentence))


def _cited_by(sentence: str, citations: Sequence[Citation]) -> list[Citation]:
    """Those that agree with any file and page that it names."""
    files, pages = _FILE.findall(sentence.casefold()), _PAGE.findall(sentence)
    return [
        one
        for one in citations
        if all(one.document.casefold().endswith(name) for name in files)
        and all(int(page) == one.page for page in pages)
    ]


def _follows(claim: str, quote: str, around: Sequence[str], whole: str = "") -> bool:
    """Whether its words, figures and quotations are the source's, and it is not their reverse."""
    evidence, source = Evidence(), Words(quote, *around)
    for text in (quote, *around):
        evidence.add_text(text)
    named = [term for term in terms.terms_of(claim, {}) if not term.is_light]
    own = [term for term in named if not source.match(term)]
    if not quote:
        return len(own) <= len(named) / 3  # Its figures have a check of their own.
    doubted = [one for one in evidence.unsupported(_PAGE.sub(" ", whole)) if one in whole]
    if doubted or len(own) > _MOST_OF_ITS_OWN * len(named):
        return False
    said = [one for line in quote.splitlines() for one in sentences(line)]
    shared = [sum(Words(one).match(term) for term in named) for one in said]
    nearest = [one for one, count in zip(said, shared, strict=True) if count == max(shared)]
    return any(not _reverses(claim, one) for one in nearest)


def _reverses(claim: str, source: str) -> bool:
    def sides(text: str, pair: tuple[str, str]) -> tuple[bool, ...]:
        return tuple(bool(re.search(rf"(?i)\b(?:{side})\b", text)) for side in pair)

    return bool(_NEGATION.search(claim)) != bool(_NEGATION.search(source)) or any(
        {sides(claim, pair), sides(source, pair)} == {(True, False), (False, True)}
        for pair in _OPPOSITES
    )
