"""Puts some of the trade's wording more plainly, before it is read: "growth in mm/yr"."""

from collections.abc import Sequence
from functools import cache

from ...lexicon.vocabulary import Token, phrases, sections, tokens, unit_tag


@cache
def _openings(said: str) -> frozenset[str]:
    return frozenset(key[0] for key in phrases(said))


def end_of(found: Sequence[Token], at: int, said: str) -> int | None:
    """Where the longest of these phrases ends, if one starts here."""
    if at >= len(found) or found[at].word not in _openings(said):
        return None
    words = tuple(token.word for token in found[at:])
    return max((at + len(key) for key in phrases(said) if words[: len(key)] == key), default=None)


def start_of(found: Sequence[Token], end: int, said: str) -> int:
    """Back over any run of these phrases."""
    while starts := [
        at for at in range(max(end - 5, 0), end) if end_of(found[:end], at, said) == end
    ]:
        end = starts[0]
    return end


def replaced(text: str, found: Sequence[Token], first: int, end: int, words: str = "") -> str:
    return f"{text[: found[first].start]} {words} {text[found[end - 1].end :]}".strip(" ,")


def without(text: str, said: str, instead: str = "") -> str:
    """With the first of these phrases replaced, or else with all of them dropped."""
    found = tokens(text)
    for at in range(len(found)):
        if end := end_of(found, at, said):
            rest = replaced(text, found, at, end, instead)
            return rest if instead else without(rest, said)
    return text


def has_any(text: str, said: str) -> bool:
    return without(text, said) != text


def _said(name: str) -> str:
    return sections()["plainer"][name]


def first_of(said: str) -> str:
    return " ".join(phrases(said)[0])


def _without_period(text: str, period: str) -> str:
    """ "In g/day" is "in g", for a figure that is for each day already."""
    found = tokens(text)
    for at in range(1, len(found)):
        if end := end_of(found, at, period):
            unit = found[at - 1]
            if unit.word != "%" and not unit_tag((unit.word,)):
                continue
            said = "" if unit.word == "%" else f"in {text[unit.start : unit.end]}"
            return replaced(text, found, start_of(found, at - 1, "in|,"), end, said)
    return text


def _rates(text: str) -> str:
    if not has_any(text, _said("rates")):
        return text
    yearly, annual = _without_period(text, _said("a_year")), sections()["meanings"]["annual_growth"]
    if yearly == text:
        return _without_period(text, _said("a_day"))
    return (
        yearly
        if has_any(yearly, annual)
        else without(yearly, _said("of_a_trunk"), first_of(annual))
    )


def _deaths(text: str) -> str:
    """ "How many stems alive in 2013 were dead by 2018" asks how many died between those years."""
    if not (has_any(text, _said("was_alive")) and has_any(text, _said("then_dead"))):
        return text
    is_share = has_any(text, _said("shares"))
    text = without(text, _said("was_alive"), "between" if is_share else "died between")
    return without(without(text, _said("then_dead"), "and"), _said("shares"), "mortality rate of")


def plainer(text: str) -> str:
    formulas = sections()["formulas"]
    if has_any(text, formulas["sampling_error"]):
        text = without(text, _said("confidence"))
    if has_any(text, formulas["recruits"]):
        text = without(text, "new")
    for said, beside, instead in sections()["plainer"]["instead"].values():
        if has_any(text, said) and (not beside or has_any(text, beside)):
            text = without(without(text, said, instead), beside)
    return _deaths(_rates(text))
