"""Takes out of a question the figures that it gives to a formula: "using a form factor of 0.45"."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..lexicon.vocabulary import Token, phrases, sections, tokens, unit_tag
from ..project.snapshot import Snapshot
from ..query import inputs
from ..words import units
from ..words.numbers import read_number
from .phrases import Telling, UnreadableError


@dataclass
class Given:
    text: str
    """The rest of the question."""
    figures: dict[str, float] = field(default_factory=dict)


def _said(name: str) -> str:
    return sections()["giving"][name]


def _end_of(found: Sequence[Token], at: int, said: str) -> int | None:
    """Where the longest of these phrases ends, if one starts here."""
    words = tuple(token.word for token in found[at:])
    return max((at + len(key) for key in phrases(said) if words[: len(key)] == key), default=None)


def _start_of(found: Sequence[Token], end: int, said: str) -> int:
    """Back over any run of these phrases."""
    while starts := [
        at for at in range(max(end - 5, 0), end) if _end_of(found[:end], at, said) == end
    ]:
        end = starts[0]
    return end


def _replaced(text: str, found: Sequence[Token], first: int, end: int, words: str = "") -> str:
    return f"{text[: found[first].start]} {words} {text[found[end - 1].end :]}".strip(" ,")


def _without(text: str, said: str, instead: str = "") -> str:
    """With the first of these phrases replaced, or else with all of them dropped."""
    found = tokens(text)
    for at in range(len(found)):
        if end := _end_of(found, at, said):
            rest = _replaced(text, found, at, end, instead)
            return rest if instead else _without(rest, said)
    return text


def _amount(found: Sequence[Token], at: int, unit: str | None) -> tuple[float, int] | None:
    """The number here, in this unit, and where it ends."""
    number = read_number(found[at].word) if at < len(found) else None
    if number is None:
        return None
    for end in range(min(at + 4, len(found)), at + 1, -1):
        said = unit_tag(tuple(token.word for token in found[at + 1 : end]))
        if said and unit and units.comparable(said.symbol, unit):
            return units.convert(number, said.symbol, unit), end
    return (number, at + 1) if unit in (None, "g/cm3") else None


def _named(snapshot: Snapshot, given: Given) -> bool:
    found = tokens(given.text)
    for name, said in sections()["given"].items():
        is_recorded = any(table.layer.meaning(name) for table in snapshot.tables.values())
        for at in range(len(found)):
            end = _end_of(found, at, said)
            figure = end and _amount(
                found, _end_of(found, end, _said("joints")) or end, inputs.known()[name].unit
            )
            led = _start_of(found, at, _said("leads"))
            cued = _start_of(found, led, _said("cues"))
            if figure and (cued < led or given.figures or not is_recorded):
                if name in given.figures:
                    raise UnreadableError(
                        f"That gives two figures for the {inputs.label_of(name)}.", Telling.FINAL
                    )
                first, last = (
                    _start_of(found, cued, _said("leads")),
                    _end_of(found, figure[1], ")") or figure[1],
                )
                given.figures[name], given.text = (
                    figure[0],
                    _replaced(given.text, found, first, last),
                )
                return True
    return False


def _asks_for(text: str, said: str) -> bool:
    return _without(text, said) != text


def _feeding_rate(given: Given) -> None:
    """ "At 3% of body weight"; or after "ration", just "at 3%"."""
    found, ration = tokens(given.text), sections()["meanings"]["daily_ration"]
    for at in range(len(found)) if "feeding_rate" not in given.figures else ():
        figure = _amount(found, at, "%")
        end = figure and _end_of(found, figure[1], _said("of_body_weight"))
        is_led = at > 0 and found[at - 1].word == "at" and _asks_for(given.text, ration)
        if figure and (end or is_led):
            first = _start_of(found, at, f"{_said('leads')}|{_said('cues')}")
            given.figures["feeding_rate"] = figure[0]
            given.text = _replaced(given.text, found, first, end or figure[1])
            break
    if "feeding_rate" in given.figures:
        said = ration if _asks_for(given.text, ration) else _said("rations")
        given.text = _without(_without(given.text, said, "ration"), _said("daily"))


def _target(given: Given) -> None:
    """ "When will pond B reach 500 g" asks for its harvest date."""
    dated = sections()["formulas"]["harvest_date"]
    asks = f"{_said('projections')}|{dated}"
    if not _asks_for(given.text, asks):
        return
    found = tokens(given.text)
    weights = [(at, figure) for at in range(len(found)) if (figure := _amount(found, at, "g"))]
    if len(weights) == 1 and "target_weight" not in given.figures:
        at, (grams, end) = weights[0]
        first = _start_of(found, at, f"{_said('reaching')}|{_said('leads')}")
        given.figures["target_weight"], given.text = grams, _replaced(given.text, found, first, end)
    if "target_weight" in given.figures:
        given.text = _without(
            _without(given.text, asks, " ".join(phrases(dated)[0]) + " of"), "reach|be ready"
        )


def given_in(snapshot: Snapshot, text: str) -> Given:
    given = Given(text)
    if any(map(str.isdigit, text)):
        while _named(snapshot, given):
            pass
        _feeding_rate(given)
        _target(given)
    return given if given.figures else Given(text)
