"""Tells whether a message asks for something to be remembered, and what."""

import re
from dataclasses import dataclass

from .wording import listed_as

_STATES = re.compile(r"\b(?:is|are|was|were|has|have|needs?)\b", re.IGNORECASE)
_ON_SOMETHING = re.compile(
    r"(?:to|on|for|about) (.{1,40}?)(?:[:,]| that| saying) (.+)", re.IGNORECASE
)
_A_QUESTION = re.compile(
    r"(?:what|whats|which|who|where|why|how|whether|if|when (?:did|was|is|were|do|does)"
    r"|is|are|was|were|did|does|can|could|show|list|tell)\b",
    re.IGNORECASE,
)


def _any_of(name: str) -> str:
    phrases = sorted(listed_as(name), key=len, reverse=True)
    return "|".join(re.escape(phrase).replace("'", "['’]") for phrase in phrases)


def without_politeness(text: str) -> str:
    text = re.sub(rf"(?i)^(?:(?:{_any_of('polite')}),? )+", "", " ".join(text.split()))
    return re.sub(r"(?i)[,.]? (?:please|thanks|thank you)(?=[.!?]*$)", "", text)


@dataclass(frozen=True)
class Request:
    fact: str
    may_be_an_edit: bool


def request_in(message: str) -> Request | None:
    """What a message asks to have remembered, if that is all that it does."""
    text = without_politeness(message)
    if re.match(r"(?i)\s*(?:please )?(?:can|could|would|will) you", message):
        text = text.rstrip(" ?")
    cues = f"(?P<sure>{_any_of('remember')})|{_any_of('note')}"
    joint = r"(?: (?:this|that|the following)\s*[:,]|\s*[:,]| [-–—]| (?:that|saying)\b|(?= )|$)"
    opening = re.fullmatch(rf"(?i)(?:{cues})(?P<joint>{joint})\s*(?P<fact>.*)", text)
    closing = re.fullmatch(
        rf"(?i)(?P<fact>.+?)[,.;:!] (?:(?:{_any_of('polite')}|so) )*"
        r"(?:(?P<sure>remember (?:that|this)|keep (?:that|this) in mind)"
        r"|make a note(?: of (?:that|this|it))?)[.!]?",
        text,
    )
    found = opening or closing
    if found is None or "?" in found["fact"]:
        return None
    fact, is_marked = found["fact"], not opening or opening["joint"].strip() not in ("", ",")
    if not is_marked and _A_QUESTION.match(fact):
        return None
    if not found["sure"]:
        # A bare "note" may open an entry of figures, or be the noun.
        is_bare = not is_marked and re.match(r"(?i)note|jot", text) and ":" not in fact
        if is_bare and (re.search(r"\b[0-9]", fact) or not _STATES.search(fact)):
            return None
        if about := _ON_SOMETHING.fullmatch(fact):
            fact = f"{about[1]}: {about[2]}"
    fact = fact if is_marked else re.sub(r"(?i)^to ", "Remember to ", fact)
    is_quoted = re.fullmatch(r"[\"“]([^\"“”]+)[\"”]\.?", fact)
    return Request(is_quoted[1] if is_quoted else fact, not found["sure"])


def asks_to_remember(message: str) -> bool:
    """Whether any clause of the person's own does. Words in quotation marks are someone else's."""
    own = re.sub(r"\"[^\"]*\"|“[^”]*”|(?<!\w)['‘].*?['’](?!\w)", " … ", message)
    clauses = re.split(r"(?<=[.!?;,])\s+|\n| (?:and|then) ", own)
    return any(request_in(one) for one in (own, *(clause.rstrip("?") for clause in clauses)))
