"""The vocabulary files, merged, and the splitting of text into tokens."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...resources import FOLDER
from ..words import units
from ..words.text import fold, singular, stem
from .tags import Tag, Unit, Word

Key = tuple[str, ...]

_TOKEN = re.compile(
    r"""“[^”]*”|"[^"]*"
      | [0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9]) | [0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}
      | [0-9]+(?:\.[0-9]+)?x[0-9]+\.[0-9]+ | [0-9]+\.[0-9]+x[0-9]+(?![^\W_])
      | [0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?
      | (?:(?<![\w)%.-])(?<![0-9)]\ )-)?
        (?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)? | [0-9]+[.,][0-9]+ | (?<![\w.])\.[0-9]+
           | [0-9]+(?![^\W_]))
      | [^\W_]+ | [^\s_'’`]""",
    re.VERBOSE,
)
_NUMBER_THEN_LETTERS = re.compile(r"([0-9]+)([^\W\d_]+[23²³]?)")


@dataclass(frozen=True)
class Token:
    word: str
    """Folded."""
    start: int
    end: int


def _merge(into: dict[str, Any], more: dict[str, Any]) -> None:
    for name, value in more.items():
        old = into.get(name)
        if isinstance(old, dict):
            _merge(old, value)
        elif isinstance(old, str):
            into[name] = f"{old}|{value}"
        elif isinstance(old, list) and name in ("months", "weekdays"):
            into[name] = [f"{one}|{other}" for one, other in zip(old, value, strict=True)]
        else:
            into[name] = old + value if name == "alike" and old else value


@cache
def sections() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in sorted((FOLDER / "vocabulary").glob("*.toml")):
        _merge(merged, tomllib.loads(path.read_text("utf-8")))
    return merged


@cache
def phrases(listed: str) -> tuple[Key, ...]:
    return tuple(tuple(fold(phrase).split()) for phrase in listed.split("|") if phrase.strip())


def singulars(key: Key) -> Key:
    return tuple(map(singular, key))


@cache
def unit_words() -> dict[Key, str]:
    spelt = {
        tuple(token[0] for token in _TOKEN.finditer(fold(spelling))): symbol
        for symbol, unit in units.known().items()
        for spelling in unit.spellings
    }
    spoken = {key: symbol for symbol, said in sections()["units"].items() for key in phrases(said)}
    return {singulars(key): symbol for key, symbol in (spelt | spoken).items()}


def tokens(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text):
        word, start, end = fold(match[0]), *match.span()
        parts = _NUMBER_THEN_LETTERS.fullmatch(word)
        suffixes = phrases(sections()["numbers"]["suffixes"])
        if parts and ((singular(parts[2]),) in unit_words() or (parts[2],) in suffixes):
            middle = start + len(parts[1])
            found += [Token(parts[1], start, middle), Token(parts[2], middle, end)]
        elif len(word) > 6 and (word[-4:],) in phrases(sections()["roles"]["wise"]):
            is_whole = (word,) in grammar_words()  # "likewise"
            parted = [Token(word[:-4], start, end - 4), Token(word[-4:], end - 4, end)]
            found += [Token(word, start, end)] if is_whole else parted
        else:
            found.append(Token(word, start, end))
    return found


@cache
def grammar_words() -> dict[Key, list[Tag]]:
    """Every phrase that means the same in any project."""
    found: dict[Key, list[Tag]] = {}

    def add(said: str, tag: Tag) -> None:
        for key in phrases(said):
            found.setdefault(key, []).append(tag)
            if len(key) > 1 and (slip := sections()["slips"].get(key[-1])):
                found.setdefault((*key[:-1], slip), []).append(tag)

    vocabulary = sections()
    for role, said in vocabulary["roles"].items():
        add(said, Word(role))
    for section, role in (
        ("comparisons", "compare"), ("trailing_comparisons", "or_more"), ("statistics", "stat"),
        ("formulas", "formula"),
    ):  # fmt: skip
        for value, said in vocabulary[section].items():
            add(said, Word(role, value))
    for name, scale in vocabulary["scales"].items():
        for end in ("highest", "lowest", "higher", "lower"):
            add(scale.get(end, ""), Word(end, name))
        for way, op in (("more", ">"), ("less", "<")):
            add(scale.get(way, ""), Word("compare_on", (op, name)))
        add(scale.get("asks", ""), Word("scale", name))
    for skip, (ordinal,) in enumerate(phrases(vocabulary["numbers"]["ordinals"])[1:], 1):
        suffix = phrases(vocabulary["numbers"]["suffixes"])[min(skip, 3)][0]
        add(f"{ordinal}|{skip + 1} {suffix}", Word("place", skip))
    for step, said in vocabulary["time"]["every"].items():
        add(said, Word("every", step))
    return found


@cache
def trade_verbs() -> dict[Key, Word]:
    """Each holds the words that show the records to be of that verb's kind."""
    verbs = sections()["verbs"].items()
    signs_of: dict[Key, list[str]] = {}
    for said, signs in verbs:
        for key in phrases(said):
            signs_of.setdefault(key, []).append(signs)
    return {key: Word("had", "|".join(signs)) for key, signs in signs_of.items()}


def trade_verb(key: Key) -> Word | None:
    """In any of its regular forms."""
    is_inflected = len(key) == 1 and len(key[0]) > 5 and key[0].endswith(("ed", "ing"))
    return trade_verbs().get(key) or (_verbs_by_root().get(stem(key[0])) if is_inflected else None)


@cache
def _verbs_by_root() -> dict[str, Word]:
    return {stem(key[0]): verb for key, verb in trade_verbs().items() if len(key) == 1}


def roles_of(*words: str) -> set[str]:
    return {tag.role for tag in grammar_words().get(words, ()) if isinstance(tag, Word)}


def is_listed(tag: Tag, shade: str) -> bool:
    """Whether these very words are among the vocabulary's `shades` of that name."""
    return tuple(fold(tag.text).split()) in phrases(sections()["shades"][shade])


def is_a_past_form(word: str) -> bool:
    return word.endswith("ed") or (word,) in phrases(sections()["things"]["past_forms"])


def is_a_participle(word: str) -> bool:
    is_irregular = (word,) in phrases(sections()["things"]["participles"])
    return is_irregular or (is_a_past_form(word) and not word.endswith("eed"))


def unit_tag(key: Key) -> Unit | None:
    is_no_plural = key != singulars(key) and "have" in roles_of(*key)  # "Has" are no hectares.
    symbol = None if is_no_plural else unit_words().get(singulars(key))
    return Unit(symbol) if symbol else None


def scale_meanings(scale: str) -> list[str]:
    return sections()["scales"][scale]["of"]


@cache
def every_word() -> frozenset[str]:
    """Words that the vocabulary knows are never taken for slips of the pen."""

    def strings(node: Any) -> list[str]:
        if isinstance(node, dict):
            return [*node, *strings(list(node.values()))]
        if isinstance(node, list):
            return [text for item in node for text in strings(item)]
        return [node] if isinstance(node, str) else []

    return frozenset(word for text in strings(sections()) for key in phrases(text) for word in key)
