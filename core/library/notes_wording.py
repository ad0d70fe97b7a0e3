"""The words that ask for a note, and what may not stand in one."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from ...resources import FOLDER
from ..errors import FieldhandError
from ..words.text import fold, singular, stem

FEWEST_WORDS = 3
LONGEST = 500
MASK = "[key]"

_WORD = re.compile(r"[^\W_]+(?:(?:[.:](?=[0-9])|-(?=[0-9]))[^\W_]+)*")
_UNFILLED = re.compile(
    r"\{\{.*\}\}|\$\{.*\}|[<{\[][a-z_ ]*(?:fact|name|note|text|here|value)[>}\]]"
)
_SECRET = re.compile(
    r"""\[key\]|-----BEGIN[ A-Z]*KEY.*|://[^\s/:@]+:[^\s/@]+@
    |\b(?:sk-|[sprk]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_)[\w-]{8,}
    |(?-i:\b(?:AKIA|AIza|eyJ)[\w.-]{12,})
    |\b(?=[a-z+]*[0-9])(?=[0-9+]*[a-z])[a-z0-9+]{24,}
    |\b(?:pass\ ?(?:word|phrase|code)s?|passwd|pwd|credentials?|(?:seed|recovery)\ phrase
        |(?:api|secret|private|licen[cs]e|wi-?fi)[\ _-]?key|(?:api|access|auth|bearer)[\ _-]?token)
        \b(?:[^.;]{0,60}?(?:\b(?:is|are|was|to)\b|[:=])\s*\S.*|[^.;]{0,30}?[0-9].*|\s+\S+$)
    |\bis\ (?:the|my|our)\ (?:\S+\ ){0,2}pass(?:word|phrase|code)\b
    |\b(?:secret|token|login)\s*[:=].*
    |\b(?:secret|token|login|key)\b[^.;]{0,30}?\bis\ (?=\S*[0-9])(?=\S*[a-z])\S{8,}.*
    |\b(?:(?:gate|door|alarm|lock|padlock|safe|access|security|entry|unlock|wi-?fi)\ (?:code|combo)
        |combination(?!\ of)|cvv|(?:card|account)\ (?:number|no)|iban)\b
        [^.;]{0,40}?[0-9][0-9\ -]{2}.*
    |\bcode\ (?:for|to|of|on)\ (?:\S+\ ){0,3}(?:gate|door|alarm|lock|padlock|safe)\b
        [^.;]{0,30}?[0-9]{3}.*
    |\bpin\b(?:[^.;]{0,30}?(?:\bis|[:=]))?\s*(?:code\s*|number\s*)?[0-9]{4,8}\b(?!\ ?mm)
    |\b[3-6][0-9]{3}(?:[\ -]?[0-9]{4}){3}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_STATES = re.compile(r"\b(?:is|are|was|were|has|have|needs?)\b", re.IGNORECASE)
_ON_SOMETHING = re.compile(
    r"(?:to|on|for|about) (.{1,40}?)(?:[:,]| that| saying) (.+)", re.IGNORECASE
)
_A_QUESTION = re.compile(
    r"(?:what|whats|which|who|where|why|how|whether|if|when (?:did|was|is|were|do|does)"
    r"|is|are|was|were|did|does|can|could|show|list|tell)\b",
    re.IGNORECASE,
)


@cache
def listed_as(name: str) -> tuple[str, ...]:
    lists = tomllib.loads((FOLDER / "vocabulary" / "en-notes.toml").read_text("utf-8"))["notes"]
    return tuple(phrase.strip() for phrase in lists[name].split("|"))


def _any_of(name: str) -> str:
    phrases = sorted(listed_as(name), key=len, reverse=True)
    return "|".join(re.escape(phrase).replace("'", "['’]") for phrase in phrases)


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def root(word: str) -> str:
    return stem(singular(word))


def roots_of(text: str) -> set[str]:
    """Of the words that say what it is about."""
    return {root(word) for word in words_of(text) if word not in listed_as("slight")}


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


def without_secrets(text: str) -> str:
    return _SECRET.sub(MASK, text)


def vetted(fact: str) -> str:
    """The fact on one line. Raises if it is not fit to keep, and never repeats a secret."""
    text = " ".join("".join(c for c in fact if c.isprintable() or c.isspace()).split())
    if len(text) > LONGEST:
        raise FieldhandError(f"A note may have at most {LONGEST} characters.")
    if _SECRET.search(text):
        raise FieldhandError(
            "That looks like a password, key or other secret, so it was not saved. Anyone who has"
            " the project can read its notes, and they are sent to any language model in use."
        )
    words = words_of(text)
    if len(words) < FEWEST_WORDS:
        raise FieldhandError(f"A note needs at least {FEWEST_WORDS} words. Say it in full.")
    empty = (*listed_as("slight"), *listed_as("placeholders"))
    telling = [w for w in words if w not in empty and not w[0].isdigit() and len(set(w)) > 1]
    if not telling or len(set(words)) == 1 or _UNFILLED.search(text.lower()):
        raise FieldhandError("That looks like a placeholder, not a fact. Say it in full.")
    return text
