"""What may not stand in a note: a secret, a placeholder, or too few or too many words."""

import re

from ...errors import FieldhandError
from .wording import listed_as, words_of

FEWEST_WORDS = 3
LONGEST = 500
MASK = "[key]"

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
