"""Small jobs on words: folding, splitting, plurals and lists."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from Stemmer import Stemmer

_IRREGULAR = {"genus": "genera", "calf": "calves", "person": "people", "taxon": "taxa",
              "leaf": "leaves", "stratum": "strata", "ox": "oxen", "goose": "geese",
              "diagnosis": "diagnoses", "analysis": "analyses", "child": "children",
              "sku": "skus", "mouse": "mice",
              "shelf": "shelves", "buffalo": "buffaloes"}  # fmt: skip
_SINGULARS = {many: one for one, many in _IRREGULAR.items()}
_UNCHANGING = {"species", "series", "fish", "sheep", "cattle", "deer", "stock", "shrimp", "data"}
# `BagsOnHand` and `NoSold` come apart; `pH`, `mL` and `McKay` do not.
_CASE_CHANGE = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z][a-z])(?<!Mc)(?=[A-Z][a-z]{2}|Of[A-Z]|(?:Kg|Lb|Ft|Mm|Cm|Ml)$)"
)
_WORD = re.compile(r"[^\W_]+|[%‰]")


def fold(text: str) -> str:
    """Lower case with no accents, so that `Höhe` and `hohe` compare equal."""
    if text.isascii():
        return text.lower()
    # Taken apart, ≠ would be an accented equals sign.
    parts = unicodedata.normalize("NFKD", text.replace("≠", "!="))
    return "".join(part for part in parts if not unicodedata.combining(part)).casefold()


def name_words(name: str) -> list[str]:
    """The folded words of a header or layer name, however they were joined."""
    return _WORD.findall(fold(_CASE_CHANGE.sub(" ", name)))


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word in _UNCHANGING or len(word) < 3 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "xes", "sses", "tuses")):
        return word[:-2]
    return word.removesuffix("s")


def plural(phrase: str) -> str:
    head, _, word = phrase.rpartition(" ")
    is_done = head.endswith("s") and word.endswith("ed")  # parts issued
    if head and word.lower() in ("by", "to"):  # `Given by`
        word += " names"
    elif word.lower() in _IRREGULAR:
        word = _IRREGULAR[word.lower()]
    elif word.lower() in _UNCHANGING or is_done or singular(word.lower()) != word.lower():
        pass
    elif word.endswith(("s", "x", "ch", "sh")):
        word += "es"
    elif word.endswith("y") and word[-2:-1] not in "aeiou":
        word = word[:-1] + "ies"
    else:
        word += "s"
    return f"{head} {word}".strip()


@cache
def stem(word: str) -> str:
    """The root shared by `planted` and `planting`."""
    # A stemmer cannot be shared between threads, nor encode a broken character.
    root = Stemmer("english", 0).stemWord(word.encode(errors="surrogatepass"))
    return root.decode(errors="surrogatepass")


def listed(items: Iterable[object], joint: str = "and", most: int | None = None) -> str:
    """`A, B and C`; beyond `most` items, `A, B and 7 more`."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most:
        return f"{', '.join(words[:most])} {joint} {len(words) - most:,} more"
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joint} {words[-1]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def sentence(text: str) -> str:
    """Capitalise the first word, unless its case means something (pH)."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() else text


def identity(value: object) -> str:
    """The form in which IDs are compared: `0104`, `104` and `104.0` are one ID."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).strip().casefold()
    return (text.lstrip("0") or "0") if text.isdecimal() else text


@lru_cache(maxsize=20_000, typed=True)
def natural_order(value: object) -> tuple[tuple[int, int, str], ...]:
    """A sort key that puts P2 before P10."""
    parts = re.split(r"([0-9]{1,30})", str(value).casefold())
    return tuple((0, int(p), "") if i % 2 else (1, 0, p) for i, p in enumerate(parts) if p)
