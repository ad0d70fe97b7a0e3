"""Takes out of a question the figures that it gives to a formula: "using a form factor of 0.45"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...lexicon.vocabulary import Token, phrases, sections, tokens, unit_tag
from ...measures.crowding import OF_GROUND
from ...project.snapshot import Snapshot
from ...query import inputs
from ...words import units
from ...words.numbers import exact, read_number
from ...words.text import singular
from ..phrases import Telling, UnreadableError
from .rephrasing import end_of, first_of, has_any, plainer, replaced, start_of, without


@dataclass
class Given:
    text: str
    """The rest of the question."""
    figures: dict[str, float] = field(default_factory=dict)


def _said(name: str) -> str:
    return sections()["giving"][name]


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
            end = end_of(found, at, said)
            figure = end and _amount(
                found, end_of(found, end, _said("joints")) or end, inputs.known()[name].unit
            )
            led = start_of(found, at, _said("leads"))
            cued = start_of(found, led, _said("cues"))
            if figure and (cued < led or given.figures or not is_recorded):
                if name in given.figures:
                    raise UnreadableError(
                        f"That gives two figures for the {inputs.label_of(name)}.", Telling.FINAL
                    )
                first, last = (
                    start_of(found, cued, _said("leads")),
                    end_of(found, figure[1], ")") or figure[1],
                )
                given.figures[name], given.text = (
                    figure[0],
                    replaced(given.text, found, first, last),
                )
                return True
    return False


def _feeding_rate(given: Given) -> None:
    """ "At 3% of body weight"; or after "ration", just "at 3%"."""
    found, ration = tokens(given.text), sections()["meanings"]["daily_ration"]
    for at in range(len(found)) if "feeding_rate" not in given.figures else ():
        figure = _amount(found, at, "%")
        end = figure and end_of(found, figure[1], _said("of_body_weight"))
        is_led = at > 0 and found[at - 1].word == "at" and has_any(given.text, ration)
        is_led |= (
            at > 0
            and end_of(found, at - 1, _said("feeding")) == at
            and bool(figure and end_of(found, figure[1], _said("daily")))
        )
        if figure and (end or is_led):
            first = start_of(found, at, f"{_said('leads')}|{_said('cues')}")
            given.figures["feeding_rate"] = figure[0]
            given.text = replaced(given.text, found, first, end or figure[1])
            break
    if "feeding_rate" in given.figures:
        text = without(without(given.text, _said("advice")), _said("daily"))
        is_named = has_any(text, ration)
        text = without(text, ration if is_named else _said("rations"), "ration")
        given.text = text if has_any(text, "ration") else f"{text} ration"


def _target(given: Given) -> None:
    """ "When will pond B reach 500 g" asks for its harvest date."""
    dated, counted = (sections()["formulas"][name] for name in ("harvest_date", "days_to_harvest"))
    asks = {
        f"{_said('projections')}|{dated}": f"{first_of(dated)} of",
        f"{_said('countdowns')}|{counted}": f"{first_of(counted)} of",
    }
    for name, end in (("soonest", "lowest"), ("slowest", "highest")):
        if has_any(given.text, _said(name)) and has_any(given.text, "which"):
            asks = {_said("will"): f"has the {end} {first_of(counted)}"}
    asked = next((said for said in asks if has_any(given.text, said)), None)
    if asked is None:
        return
    found = tokens(given.text)
    weights = [(at, figure) for at in range(len(found)) if (figure := _amount(found, at, "g"))]
    if len(weights) == 1 and "target_weight" not in given.figures:
        at, (grams, end) = weights[0]
        first = start_of(found, at, f"{_said('reaching')}|{_said('leads')}")
        end = end_of(found, end, sections()["given"]["target_weight"]) or end
        given.figures["target_weight"], given.text = grams, replaced(given.text, found, first, end)
    if "target_weight" in given.figures:
        spare = f"reach|be ready|{_said('soonest')}|{_said('slowest')}"
        given.text = without(without(given.text, asked, asks[asked]), spare)


def _census_year(snapshot: Snapshot, given: Given) -> None:
    """ "Basal area in 2021", where that year has columns of its own."""
    found = tokens(given.text)
    named = [at for at, token in enumerate(found) if inputs.YEAR.fullmatch(token.word)]
    kept = (
        {
            str(year)
            for table in snapshot.tables.values()
            for year, _ in inputs.by_year(table.layer, "diameter")
        }
        if named
        else ()
    )
    named = [at for at in named if found[at].word in kept and not _is_a_tag(snapshot, found, at)]
    if len(named) == 1 and "census_year" not in given.figures:
        first = start_of(found, named[0], sections()["plainer"]["years"])
        given.figures["census_year"] = int(found[named[0]].word)
        given.text = replaced(given.text, found, first, named[0] + 1)


def _is_a_tag(snapshot: Snapshot, found: Sequence[Token], at: int) -> bool:
    """ "Tree 2021" and "did 2021 grow" name a tree, where one has that number."""
    tagged = [
        table.layer.noun
        for table in snapshot.tables.values()
        if table.layer.key and found[at].word in table.values[table.layer.key].by_identity
    ]
    leads = [*tagged, sections()["things"]["id_words"], sections()["shades"]["before_a_subject"]]
    leads += [sections()["time"]["of"]] * all(not one.word.isalnum() for one in found[at + 1 :])
    return bool(tagged and at and end_of(found, at - 1, "|".join(leads)))


def _dated_census(snapshot: Snapshot, text: str) -> str:
    """ "The 2026 census" is that year of a log, unless a layer is named for it."""
    found = tokens(text)
    for at, token in enumerate(found):
        end = inputs.YEAR.fullmatch(token.word) and end_of(
            found, at + 1, sections()["plainer"]["censuses"]
        )
        is_a_layer = end and any(token.word in name for name in snapshot.tables)
        if end and not is_a_layer and any(table.log for table in snapshot.tables.values()):
            first = start_of(found, at, f"the|{sections()['plainer']['years']}")
            if first == 0 or found[first - 1].word not in ("from", "to", "and", "since", "between"):
                return replaced(text, found, first, end, f"in {token.word}")
    return text


def _crowding(snapshot: Snapshot, text: str) -> str:
    """Beside its limit, a density is the figure in that limit's own unit."""
    said = sections()["crowding"]
    if not any(limit.meaning in OF_GROUND for limit in snapshot.limits):
        return text
    for side, words in (("over", "too much"), ("under", "too little")):
        if has_any(text, said[side]):
            return without(text, said[side], f"{words} {next(iter(said['names']))}")
    is_judged = has_any(without(text, said["no_limits"]), said["beside"])
    for name, spelt in said["names"].items() if is_judged else ():
        text = without(text, spelt, name)
    return text


def countdown(text: str) -> dict[str, str] | None:
    """A weight, its daily gain and a target, if the question gives all three and says no more."""
    if not has_any(text, _said("countdowns")):
        return None
    found, figures = tokens(text), list[tuple[str, float]]()
    for at in range(len(found) - 1, -1, -1):
        if figure := _amount(found, at, "g"):
            end = end_of(found, figure[1], sections()["plainer"]["a_day"])
            figures.append(
                (
                    "gain_each_day" if end else "average_weight" if figures else "target_weight",
                    figure[0],
                )
            )
            text = replaced(text, found, at, end or figure[1])
            found = tokens(text)
    spare = (_said("countdowns"), _said("reaching"), sections()["counting_down"]["words"])
    rest = {singular(token.word) for token in tokens(without(text, "|".join(spare)))}
    is_all = len(dict(figures)) == len(figures) == 3 and rest <= {
        key[0] for key in phrases(sections()["figuring"]["heads"])
    }
    return {name: f"{exact(grams)} g" for name, grams in figures} if is_all else None


def _trunk_growth(snapshot: Snapshot, text: str) -> str:
    """Where each census has a column, growth is a figure of its own, and is of the diameter."""
    said, tables = sections()["plainer"], snapshot.tables.values()
    is_by_year = any(len(inputs.by_year(table.layer, "diameter")) > 1 for table in tables)
    if is_by_year and has_any(text, said["put_on"]) and has_any(text, said["trunk"]):
        return without(without(text, said["trunk"]), said["put_on"], "grew")
    return without(text, said["across"]) if is_by_year and has_any(text, said["grew"]) else text


def _census_in_words(snapshot: Snapshot, text: str) -> str:
    """ "At the first census" is in its year, where there were two and each has its columns."""
    said, tables = sections()["plainer"], snapshot.tables.values()
    years = sorted({year for one in tables for year, _ in inputs.by_year(one.layer, "diameter")})
    if len(years) != 2:
        return text
    text = without(text, said["first_census"], f"in {years[0]}")
    return without(text, said["last_census"], f"in {years[1]}")


def _recommended(snapshot: Snapshot, text: str) -> str:
    """Where an SOP says "shall" of its limits and "should" of its ideals, it recommends those."""
    said = sections()["beyond"]
    kinds = {one.kind for one in snapshot.limits if has_any(one.quote, said["soft"])}
    is_ideal = "ideal" in kinds and any(
        one.kind == "required" and has_any(one.quote, said["firm"]) for one in snapshot.limits
    )
    return without(text, said["recommended"], "ideal") if is_ideal else text


def given_in(snapshot: Snapshot, text: str) -> Given:
    given = Given(plainer(text))
    for rephrase in (_trunk_growth, _census_in_words, _recommended, _crowding):
        given.text = rephrase(snapshot, given.text)
    if any(map(str.isdigit, given.text)):
        given.text = _dated_census(snapshot, given.text)
        while _named(snapshot, given):
            pass
        _feeding_rate(given)
        _target(given)
        _census_year(snapshot, given)
    return given


def in_place_of(earlier: Mapping[str, float], text: str) -> dict[str, float] | None:
    """ "And at 2%?" gives the last question's one figure anew."""
    found = tokens(without(text, _said("again")))
    if len(earlier) != 1 or not found:
        return None
    [name] = earlier
    if name == "census_year" and [one.word for one in found[:-1]] in ([], ["in"]):
        return {name: int(found[-1].word)} if inputs.YEAR.fullmatch(found[-1].word) else None
    figure = _amount(found, 0, inputs.known()[name].unit)
    is_an_id = inputs.known()[name].unit is None and found[0].word.isdecimal()
    return {name: figure[0]} if figure and figure[1] == len(found) and not is_an_id else None
