"""What shape of answer a question wants: "how often" is not answered by a passage with no time."""

import re

_COUNT = (
    r"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty"
    r"|thirty|half|halve|a third|a quarter|a fifth|once|twice|dozen|hundred)\b)"
)
_SPAN = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|h|day|d|week|wk|fortnight|month|year|yr|y)s?\b"
_LENGTH = (
    rf"{_COUNT}[\s-]*(?:\w+ )?(?:[mck]?m|(?:centi|milli|kilo)?met(?:re|er)s?|ft|feet|foot|in|inch"
    r"|inches|yards?|lengths?|paces?)\b"
)
_OFTEN = (
    r"\b(?:every|each|daily|hourly|weekly|fortnightly|monthly|quarterly|yearly|annual\w*|nightly"
    rf"|once|twice|times|whenever|always|never|between|\w+days|(?:a|per) {_SPAN})"
    r"|\d[:.]\d\d\b.* and |[ap]m and "
)
# What is asked, what the answer must hold, and what it had better hold.
_SHAPES = tuple(
    (re.compile(asked, re.I), re.compile(needed, re.I), re.compile(liked, re.I))
    for asked, needed, liked in (
        (r"how (often|frequently|regularly|many times)|frequency", _OFTEN, _OFTEN),
        (r"how long", rf"{_COUNT}|until|over ?night", rf"{_COUNT}[\s-]*{_SPAN}|over ?night"),
        (r"how (far|close|near|deep|high|tall|wide)|what (height|depth)", _COUNT, _LENGTH),
        (r"how (much|many|big|heavy|old|hot|cold|warm|steep)|what (size|age)", _COUNT, _COUNT),
        (r"\b(limits?|range|ideal|threshold|max|maximum|minimum|dose|dosage)\b", _COUNT, _COUNT),
        (r"what time", "", r"\d[:.]\d\d|\d ?[ap]\.?m|dawn|dusk|noon|morning|evening|night"),
        (r"^\W*when\b", "", rf"{_OFTEN}|{_SPAN}|\b(when|if|after|before)\b|\d:\d|\d ?[ap]m"),
        (r"^\W*why\b", "", r"\b(because|since|as|so that|to avoid|to prevent|otherwise|this)\b"),
        (
            r"what (\w+ (i|we|you)|to) do\b|what now",
            r"(?:[a-z]{2}[^a-z]+\w*){4}",
            r"\b(if|when|then)\b",
        ),
        (r"should .*\bbe\b", "", _COUNT),
    )
)
_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_TOO = tuple(
    re.compile(rf"(?i)(?<!how )\b({side})\b") for side in ("low|dropped", "high|risen|spiked")
)
_SIDES = tuple(
    re.compile(rf"(?i)\b({side})\b|{sign}")
    for side, sign in (
        ("low|below|under|less than|drops?|falls?", "<"),
        ("high|higher|above|over|more than|exceeds?|rises?|reaches", ">"),
    )
)
_A_TARGET = re.compile(r"(?i)\b(must|should|keep|stay|never|limit)\b| \| ")
_SPANNED = re.compile(r"^(\d+(?:\.\d+)?) ?(?:-|–|to) ?(\d+(?:\.\d+)?)")
_CONDITION = re.compile(
    r"(?i)(?:\b(?:if|when)\b|\|)[^.,]{0,80}?"
    r"\b(?:(below|under|less than)|above|over|exceeds?|more than|reaches)"
    r" (\d+(?:\.\d+)?)"
)


def fit(question: str, sentence: str, quote: str) -> float | None:
    """From -1 to 1; None if the quote cannot be the answer."""
    given, condition = _FIGURE.findall(question), _CONDITION.search(sentence)
    if len(given) == 1 and condition:
        return 1 if (float(given[0]) < float(condition[2])) == bool(condition[1]) else -1
    spans = _SPANNED.findall(sentence) if " | " in sentence else []
    if len(given) == 1 and spans:
        return 1 if float(spans[0][0]) <= float(given[0]) <= float(spans[0][1]) else -1
    for asked, needed, liked in _SHAPES:
        if asked.search(question):
            if not needed.search(quote):
                return None
            return 1 if liked.search(sentence) else 0.2 if liked.search(quote) else 0
    return 0


def is_reversed(question: str, passage: str) -> bool:
    """What to do about a low reading is the worst answer to a question about a high one."""
    asked = [bool(side.search(question)) for side in _TOO]
    said = [bool(side.search(passage)) for side in _SIDES]
    return asked[0] != asked[1] and said == asked[::-1] and not _A_TARGET.search(passage)


def without_shape(question: str) -> str:
    """The "far" of "how far" is not looked for, nor what follows "instead of"."""
    degrees = "far|close|near|long|high|big|hot|cold|warm|soon|strong|frequently|regularly"
    shape = rf"how ({degrees})|what time( of day)?|(instead of|rather than|and not) [^,.?]*"
    return re.sub(rf"(?i)\b({shape})\b", "how", question)
