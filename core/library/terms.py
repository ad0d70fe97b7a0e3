"""The words of a question or a passage, in the form in which they are compared."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...resources import FOLDER
from ..words.text import fold, stem

Phrase = tuple[str, ...]

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W_]+(?:['’][^\W\d_]+)?|[°%]")
_AMERICAN = ((r"(?<=\w{3})iz(?=e|ing|ation)", "is"), (r"(?<=\w{3})our", "or"), ("sulf", "sulph"))
_LIGATURES = re.compile("ffi|ffl|fi|fl|ff|ti")
_BEFORE_A_CODE = {"code", "status", "grade", "class", "stage", "category", "flag", "type"}
_AFTER_A_FIGURE = {"mg", "ml", "kg", "mm", "cm", "km", "ppm", "ppt", "ha", "lb", "percent"}
_ORDINALS = {"first", "second", "third", "fourth", "fifth", "final"}
_OXYGEN = re.compile(
    r"(?i)(?:(?<=\blow )|(?<=\bhigh )|(?<=\bthe )|(?<=\bideal ))do\b(?! i\b| we\b)"
    r"|\bdo(?= (?:is|was|level|limit|range|drops?|falls|below|under|too|reading|meter)\b)"
    r"|\bd\.o\b"
)
# Breast height is no answer to a question about height.
_ONE_THING = re.compile(r"(?i)\b(?:breast[ -]height|height of measure)")
_SYNONYM, _MENDED = 0.85, 0.8
_LIGHT = 0.3


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "trade" / "synonyms.toml").read_text("utf-8"))


@cache
def _irregular() -> dict[str, str]:
    groups = [group.split() for group in _lists()["irregular"].split("|")]
    return {form: group[0] for group in groups for form in group}


@lru_cache(maxsize=50_000)
def root(word: str) -> str:
    word = re.sub("['’]s$|['’]", "", fold(word))
    if word in _lists()["unstemmed"].split():
        return word
    word = _irregular().get(word, word)
    for pattern, british in _AMERICAN:
        word = re.sub(pattern, british, word)
    # The stemmer parts "fertilise" from "fertilisation", and "steep" from "steepest".
    word = re.sub(r"(?<=\w{3})isation", "ise", word)
    return stem(re.sub(r"^(steep|deep|high|low|warm|cold|long|small|old)(er|est)$", r"\1", word))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(map(root, _lists()[name].split()))


@cache
def _empty() -> frozenset[str]:
    return frozenset(_lists()["empty"].split())


def is_empty(word: str) -> bool:
    return re.sub("['’]", "", fold(word)) in _empty()


def _phrases(listed: str) -> list[Phrase]:
    said = filter(None, listed.split("|"))
    return [(one,) if one[0] == "=" else tuple(map(root, one.split())) for one in said]


@cache
def _synonyms() -> dict[Phrase, set[Phrase]]:
    found: dict[Phrase, set[Phrase]] = defaultdict(set)
    for line in _lists()["alike"].strip().splitlines():
        same, _, kinds = map(_phrases, line.partition(">"))
        for phrase in same:
            found[phrase].update(same, kinds)
        for phrase in kinds:
            found[phrase].update(same)
    return dict(found)


def words(text: str) -> list[str]:
    return _WORD.findall(_ONE_THING.sub(lambda one: re.sub("[ -]", "", one[0]), text))


def roots(text: str) -> list[str]:
    return [root(word) for word in words(text)]


def codes(text: str) -> set[str]:
    """Short words in capitals, marked with "=", so that DO is not "do" nor code A "a"."""
    found = re.findall(r"\b[A-Z]{2,3}(?=s?\b)|(?<=\w )[A-Z]\b|^[A-Z]\b(?! [a-z])|^\d+(?= \|)", text)
    found += re.findall(r"(?<=\d[^\w ])C\b", text)
    return {f"={code.lower()}" for code in found}


@dataclass(frozen=True, eq=False)
class Term:
    """One thing that a question names."""

    text: str
    forms: Mapping[Phrase, float]
    """How a passage might put it, and how surely that is the same thing."""
    weight: float = 1
    mended: str = ""

    @property
    def only_describes(self) -> bool:
        """By its ending. Two people seldom pick the same word for how a thing looks."""
        return bool(re.fullmatch(r"\w{3,}([^aeor]y|ish|ful|ous|less|ing|ed)", self.text.lower()))

    @property
    def is_light(self) -> bool:
        return self.weight < 1


def is_of_the_trade(term: Term) -> bool:
    phrase = tuple(roots(term.text))
    return phrase in _synonyms() or phrase[0] in _ORDINALS or phrase[0] in listed("setting")


def terms_of(question: str, known: Mapping[str, str]) -> list[Term]:
    """`known` is the documents' words, each with its root."""
    said = words(_OXYGEN.sub("oxygen", question))
    held, is_shouted = set(known.values()), question.isupper()
    found: dict[Phrase, Term] = {}
    at = 0
    while at < len(said):
        phrase = _longest(said[at : at + 3], held)
        text, before = " ".join(said[at : at + len(phrase)]), said[at - 1].lower() if at else ""
        at += len(phrase)
        if len(phrase) > 1:
            forms = {**_forms(phrase), (root(text.replace(" ", "")),): 1}
            is_light = all(one in listed("light") or one in _empty() for one in phrase)
            found[phrase] = Term(text, forms, _LIGHT if is_light else 1)
        elif before in _BEFORE_A_CODE and text.isdecimal():
            found[phrase] = Term(f"{before} {text}", {(root(before), text): 1, (f"={text}",): 1})
        elif before[:1].isdigit() and fold(text) in _AFTER_A_FIGURE:
            found[phrase] = Term(text, _forms(phrase), _LIGHT)
        elif _is_code(text, before, said[at : at + 1], is_shouted):
            code = (f"={text.lower()}",)
            found[code] = Term(text, _forms(code) | ({} if is_empty(text) else _forms(phrase)))
        elif not is_empty(text):
            found[phrase] = _term(text, known, held)
    # In "if the pump stops", an everyday word is the very point.
    if re.search(r"(?i)\bif (the|a|an|my|our) \w+ \w+s\W*$", question) and found:
        phrase, last = found.popitem()
        found[phrase] = replace(last, weight=1)
    return list(found.values())


def _longest(said: list[str], held: set[str]) -> Phrase:
    phrase = tuple(map(root, said))
    for size in (3, 2):
        if len(phrase) >= size and phrase[:size] in _synonyms():
            return phrase[:size]
    is_pair = len(said) > 1 and all(one.isalpha() and not is_empty(one) for one in said[:2])
    return phrase[: 2 if is_pair and root(said[0] + said[1]) in held else 1]


def _is_code(word: str, before: str, after: list[str], is_shouted: bool) -> bool:
    if not word.isalpha() or len(word) > 3:
        return False
    if after in (["mean"], ["stand"]) and word.lower() not in ("it", "you", "i", "we", "to"):
        return True
    if before in _BEFORE_A_CODE and (word.isupper() or not after) and not (word == "I" and after):
        return True
    return word.isupper() and len(word) > 1 and not is_shouted and word not in ("SOP", "OK", "PDF")


def _forms(phrase: Phrase) -> dict[Phrase, float]:
    return dict.fromkeys(_synonyms().get(phrase, ()), _SYNONYM) | {phrase: 1}


def _term(word: str, known: Mapping[str, str], held: set[str]) -> Term:
    plain, base = fold(word), root(word)
    forms = _forms((base,))
    if base in listed("light") or not plain[0].isalpha() or len(plain) == 1:
        return Term(word, forms, _LIGHT)
    if plain.endswith("ly") and len(plain) > 6 and len(forms) == 1:
        return Term(word, forms, _LIGHT)
    if plain.startswith("re") and root(plain[2:]) in held and len(plain) > 6:
        forms[(root(plain[2:]),)] = _MENDED
    # "Overnight" may be printed "over night", and "filter" have lost or split at its ligature.
    for cut in range(2, len(plain) - 1):
        if held.issuperset(halves := (root(plain[:cut]), root(plain[cut:]))):
            forms[halves] = 1
    for broken in (_LIGATURES.sub("", plain), _LIGATURES.sub(" ", plain)):
        parts = broken.split()
        if base not in held and len(broken) > 4 and all(part in known for part in parts):
            forms[tuple(known[part] for part in parts)] = _MENDED
    is_a_word = base in held or base in listed("setting") or len(forms) > 1
    if not is_a_word and (meant := _meant(plain, known)):
        weight = _LIGHT if root(meant) in listed("light") or is_empty(meant) else 1
        return Term(word, dict.fromkeys(_forms((root(meant),)), _MENDED), weight, meant)
    return Term(word, forms)


def _meant(word: str, known: Mapping[str, str]) -> str:
    """The word that this is a slip for. "Snake" is no slip for "stake", nor "flood" for "food"."""
    if len(word) < 4:
        return ""
    near = process.extract(
        word, [*known, *_empty()], scorer=OSA.distance, score_cutoff=1 + (len(word) > 8), limit=8
    )
    for other, _, _ in near:
        is_shuffled = sorted(word) == sorted(other)
        is_doubled = re.sub(r"(.)\1", r"\1", word) == re.sub(r"(.)\1", r"\1", other)
        is_by_ear = len(word) > 5 and re.sub("[aeiouy]", "a", word) == re.sub(
            "[aeiouy]", "a", other
        )
        is_long = len(word) > 6 or (len(word) > 4 and len(other) > len(word))
        if word[0] == other[0] and (
            is_shuffled or is_by_ear or is_long or (is_doubled and len(word) > 4)
        ):
            return other
    return ""
