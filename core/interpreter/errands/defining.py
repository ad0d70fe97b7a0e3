"""Reads "define volume as 0.00005 * dbh^2 * height in m3", and asking for or deleting that."""

import re
from typing import Any

from ...project.snapshot import Snapshot
from ...tools.defining import own_measures_called
from ...words import units
from ...words.text import name_words, singular
from ..phrases import UnreadableError
from ..readings import Reading

_KIND = r"(?:own )?(?:measure|formula|equation)"
_DEFINE = re.compile(
    rf"(?:(?:define|redefine)|(?:add|create|make|save)(?= (?:an? |my |our )?(?:new )?{_KIND}))"
    rf" (?:(?:an?|the|my|our) )?(?:(?:new )?{_KIND}(?: for| called| named|:)? )?"
    r"(?P<name>.+?)(?: as:? | to be |\s*[=:]\s*)(?P<rest>.+)",
    re.IGNORECASE,
)
_EQUATION = re.compile(
    r"(?:let )?(?P<name>(?!(?:set|change|update|make) )[^\W\d][\w()-]*(?: [\w()-]+){0,3})"
    r"\s*=\s*(?=.*[*^×²])(?=.*[a-z])(?P<rest>.+)",
    re.IGNORECASE,
)
_IN_PASSING = re.compile(r"=.*[*^×²].*[,.] (?:what|which|how|total)\b", re.IGNORECASE)
_FORGET = re.compile(
    rf"(?:forget|delete|remove) (?:(?:the|my|our) )?(?:own )?"
    rf"(?:{_KIND} (?:for |of |called )?(?P<after>.+)|(?P<before>.+?) {_KIND})"
    r"(?: (?:for|from|of) (?P<layer>.+))?",
    re.IGNORECASE,
)
_LIST = re.compile(
    rf"(?:(?:list|show|show me|what are) )?(?:my|our) {_KIND}s"
    rf"|(?:what|which) {_KIND}s (?:have (?:i|we) defined|did (?:i|we) define)",
    re.IGNORECASE,
)
_WHICH = re.compile(
    rf"(?:what(?: is|['’]s)|show|show me) (?:the|my|our) "
    rf"(?:{_KIND} (?:for|of) (?P<after>.+)|(?P<before>.+) {_KIND})|how is (?P<how>.+) defined",
    re.IGNORECASE,
)
_HAS_A_SIGN = re.compile(r"[-+*/^×÷−·²³(]| x |[0-9] ?[a-z]", re.IGNORECASE)
_SOURCE = re.compile(r"[,;(]? ?\b(?:source:?|according to|taken from|from) (.+)$", re.IGNORECASE)
_ADDS = re.compile(
    r"[,;]? (?:(?:and|which|it) )*(?:(?P<not>does not|doesn['’]t|never) )?adds? up\b", re.IGNORECASE
)
_INPUTS = re.compile(r"[,;]? (?:with|where) (.+)$", re.IGNORECASE)
_IN_UNIT = re.compile(r"(.+?),? (?:is )?in ([^*^+()]+)", re.IGNORECASE)
_OF_LAYER = re.compile(
    r"(.+?),? (?:for|of|on|from) (?:(?:the|each|all|every|an?) )?(.+)", re.IGNORECASE
)


def input_units(text: str) -> dict[str, str] | None:
    """ "dbh in cm and height in m"; None if a part is not of that form."""
    parts = [part.strip() for part in re.split(r"[,;]|\band\b", text) if part.strip()]
    found = [_IN_UNIT.fullmatch(part) for part in parts]
    return {one[1].strip("[]"): one[2] for one in found if one} if all(found) else None


def _without_layer(snapshot: Snapshot, text: str, arguments: dict[str, Any]) -> str:
    parts = _OF_LAYER.fullmatch(text)
    said = list(map(singular, name_words(parts[2]))) if parts else None
    for table in snapshot.tables.values():
        names = (table.name, table.layer.label, table.layer.noun)
        if parts and any(said == list(map(singular, name_words(name))) for name in names):
            arguments["layer"] = table.name
            return parts[1]
    return text


def _without_unit(text: str, arguments: dict[str, Any]) -> str:
    parts = _IN_UNIT.fullmatch(text)
    bracketed = re.fullmatch(r"(.+?) \(([^()]+)\)", text)
    if bracketed and units.symbol_for(bracketed[2]) and text[len(bracketed[1]) - 1].isalnum():
        parts = parts or bracketed
    if parts is None or "unit" in arguments:
        return text
    arguments["unit"] = parts[2]
    return parts[1]


def _definition(snapshot: Snapshot, name: str, rest: str) -> dict[str, Any]:
    """What is left once each clause is taken off is the formula, so no word is dropped."""
    arguments: dict[str, Any] = {}
    if adds := _ADDS.search(rest):
        arguments["adds"], rest = not adds["not"], rest.replace(adds[0], "")
    if source := _SOURCE.search(rest):
        said = source[1].removesuffix(")") if source[0].lstrip().startswith("(") else source[1]
        arguments["source"], rest = said, rest[: source.start()].rstrip(" ,.")
    if last := re.search(r"[,;] in ([^,;]+)$", rest):
        arguments["unit"], rest = last[1], rest[: last.start()]
    if (clause := _INPUTS.search(rest)) and (given := input_units(clause[1])):
        arguments["input_units"], rest = given, rest[: clause.start()]
    for part, text in (("name", name), ("formula", rest)):
        text = _without_unit(_without_layer(snapshot, text, arguments), arguments)
        arguments[part] = _without_layer(snapshot, text, arguments).strip(" ,\"“”'")
    return arguments


def reading(snapshot: Snapshot, text: str) -> Reading | None:
    if _IN_PASSING.search(text):
        raise UnreadableError(
            "Define the formula first, as in “define volume as 0.00004 * dbh^2 * height in m3”, "
            "and then ask."
        )
    asked = _DEFINE.fullmatch(text) or _EQUATION.fullmatch(text)
    if asked and _HAS_A_SIGN.search(asked["rest"]):
        return Reading("define_measure", _definition(snapshot, asked["name"], asked["rest"]))
    if _LIST.fullmatch(text):
        return Reading("list_measures", {})
    if asked := _FORGET.fullmatch(text):
        arguments: dict[str, Any] = {}
        said = (
            asked["after"]
            or f"{asked['before']}{' for ' + asked['layer'] if asked['layer'] else ''}"
        )
        arguments["name"] = _without_layer(snapshot, said, arguments)
        if own_measures_called(snapshot, arguments["name"]):
            return Reading("forget_measure", arguments)
    if asked := _WHICH.fullmatch(text):
        name = asked["after"] or asked["before"] or asked["how"]
        if own_measures_called(snapshot, name):
            return Reading("list_measures", {"name": name})
    return None
