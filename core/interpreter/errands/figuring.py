"""Formulas on the numbers given in a question: "the basal area of a 30 cm tree"."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ...lexicon.tagger import Lexicon
from ...lexicon.tags import Name, Number, Tag, Unit, Word
from ...lexicon.vocabulary import is_listed, phrases, sections, singulars, tokens
from ...project.snapshot import Snapshot
from ...query.derived import is_worked_out, kind_of_input
from ...words import units
from ...words.numbers import exact
from ..grammar.comparing import join_amount
from ..grammar.sentence import Sentence
from ..parser import Parser
from ..phrases import is_word, item_at, skip
from ..readings import Reading
from ..wording.giving import countdown, given_in
from .slots import MOST_NUMBERS, Filling, Said, fillings, names_along

_GLUE = (
    "be", "was", "of", "in", "for", "with", "and", "comma", "stop", "what", "much", "have", "had",
    "show", "from", "to", "by", "as", "noun", "thing", "share", "it", "them", "after", "now",
    "advice", "moves", "count", "there", "first",
)  # fmt: skip
_JOINTS = ("be", "was", "of", "had", "have", "noun", "from")
_OF_SCALES = {
    "height": "height", "depth": "depth", "thickness": "diameter", "weight": "average_weight",
    "length": "length",
}  # fmt: skip
_OF_FORMULAS = {
    "overall_survival": "survival", "overall_mortality": "death_rate", "mortality": "death_rate",
    "growth_rate": "daily_gain", "specific_growth_rate": "specific_growth", "stems_died": "deaths",
}  # fmt: skip
_MAY_MEAN = {
    "biomass": ("above_ground_biomass",),
    "average_weight": ("biomass",),
    "oxygen_saturation": ("saturated_oxygen",),
    "unionised_ammonia": ("unionised_share",),
    "growth": ("daily_gain", "annual_growth"),
    "weight_gain": ("daily_gain", "annual_growth"),
    "daily_gain": ("annual_growth",),
    "annual_growth": ("daily_gain",),
    "deaths": ("death_rate",),
    "feed": ("daily_ration",),
}
_STEP_OF = {
    "daily_gain": "day",
    "specific_growth": "day",
    "daily_ration": "day",
    "annual_growth": "year",
}
_SYMBOLS: dict[str, Tag] = {"D": Name(meaning="diameter"), "H": Name(meaning="height")}


@cache
def _blank() -> Snapshot:
    """With no records, a pond's name is an unknown word, so such a question is left alone."""
    return Snapshot(0, {})


def _tags(parser: Parser, text: str) -> list[Tag]:
    """The likeliest tags, but with the words of `[figuring]` taken first."""
    found, cuts, at = tokens(text), [], 0
    while at < len(found):
        words = singulars(tuple(token.word for token in found[at : at + 3]))
        fits = [
            (len(key), role)
            for role, said in sections()["figuring"].items()
            for key in phrases(said)
            if words[: len(key)] == singulars(key)
        ]
        size, role = max(fits, default=(0, ""))
        if at and found[at - 1].word.isdecimal() and any(one == "counted" for _, one in fits):
            role = "heads"  # "23 trees"
        cuts += [(found[at].start, found[at + size - 1].end, role)] if size else []
        at += size or 1
    tags = list(Lexicon.of(_blank()).taggings(text, parser.today)[0].tags)
    for start, end, role in cuts:
        inside = [at for at, tag in enumerate(tags) if start <= tag.start and tag.end <= end]
        if inside and (tags[inside[0]].start, tags[inside[-1]].end) == (start, end):
            tags[inside[0] : inside[-1] + 1] = [
                Word(role)
                if role in ("noun", "thing", "by")
                else Name(meaning="head_count" if role == "heads" else role)
            ]
    tags = [
        _SYMBOLS.get(tag.text, tag) if is_word(tags, at + 1, "be") else tag
        for at, tag in enumerate(tags)
    ]
    line = Sentence(_blank(), tags)
    line.apply(join_amount, _per_area)
    return line.items


def _per_area(line: Sentence, at: int) -> int | None:
    """After a count and an area, "per hectare" asks for the density."""
    below, above = line.at(at + 1), line.at(at - 1)
    is_ratio = line.says(at, "each") or (line.says(at, "or") and line.at(at).text == "/")
    if not (
        is_ratio and isinstance(below, Unit) and units.kind_of(below.symbol) in ("area", "volume")
    ):
        return None
    if isinstance(above, Number) and above.unit:
        return line.put(at - 1, at + 2, replace(above, unit=f"{above.unit}/{below.symbol}"))
    is_weighed = isinstance(above, Unit)
    unit = Unit(f"{above.symbol if isinstance(above, Unit) else ''}/{below.symbol}")
    line.items[at - is_weighed : at + 2] = [Name(meaning="stocking_density"), unit]
    return None


def _meaning(tag: Tag | None) -> str | None:
    if isinstance(tag, Word):
        return {"scale": _OF_SCALES, "formula": _OF_FORMULAS}.get(tag.role, {}).get(tag.value)
    meaning = tag.meaning if isinstance(tag, Name) else None
    return "average_weight" if meaning == "weight" else meaning


def _said(items: Sequence[Tag], at: int, number: Number) -> Said:
    cues: dict[str, float] = {}
    for step in (-1, 1):
        place = skip(items, at + step, step, *_JOINTS)
        if name := _meaning(item_at(items, place)):
            # In "the girth of a 30 cm dbh tree", the nearer name is the number's own.
            cues[name] = max(cues.get(name, 0), 2 if place == at + step else 1.5)
            if name == "head_count" and (more := _meaning(item_at(items, place + step))):
                cues[more] = 2.5  # "5000 fish stocked"
    if is_word(items, at - 1, "from"):
        cues["first"] = 2
    beyond = [item_at(items, at + 2 * step) for step in (-1, 1) if is_word(items, at + step, "by")]
    if any(isinstance(one, Number) for one in beyond):
        cues["side"] = 2
    # "40 by 20 m" and "from 20 to 150 g" give the unit once.
    while number.unit is None and is_word(items, at + 1, "by", "to"):
        at += 2
        number = replace(number, unit=getattr(item_at(items, at), "unit", None))
    return Said(number, cues)


def _asked(items: Sequence[Tag], given: set[str]) -> dict[str, str | None]:
    """Each measure that it may be asking for, and the name that says so."""
    found: dict[str, str | None] = {}
    is_wanted = False  # "How many are left"
    for at, name in enumerate(map(_meaning, items)):
        after = item_at(items, skip(items, at + 1, 1, "be", "was"))
        is_stated = isinstance(after, Number) and (
            units.kind_of(after.unit or "") == kind_of_input(name or "") and name != "feed"
        )
        is_counted = isinstance(item_at(items, skip(items, at - 1, -1, *_JOINTS)), Number)
        if name == "head_count":
            is_wanted = is_wanted or not (is_counted or isinstance(after, Number))
        elif name and not is_stated and not (name == "deaths" and is_counted):
            found |= {one: name for one in (name, *_MAY_MEAN.get(name, ())) if one not in found}
    if any(is_listed(item, "dissolves") for item in items):
        found |= {"saturated_oxygen": "oxygen"} if "oxygen" in found else {}
    found = {measure: name for measure, name in found.items() if is_worked_out(measure)}
    is_weighed = Word("stat", "sum") in items or any(isinstance(one, Unit) for one in items)
    unsaid = ["biomass"] if is_weighed else ["head_count"] * is_wanted
    return found or dict.fromkeys(["volume"] if "form_factor" in given else unsaid)


def _accounts_for(filling: Filling, items: Sequence[Tag], asked: str | None) -> bool:
    """Whether every other word is one that changes nothing."""
    measure = filling.measure
    names = {*names_along(filling), measure, asked, "head_count"}
    names |= {"oxygen"} if "oxygen" in measure else set()
    names |= {"growth", "weight_gain", "daily_gain"} if measure in _STEP_OF else set()
    names |= {"feed"} if measure == "daily_ration" else set()
    spare = [Word("stat", "sum")] * (measure == "biomass")
    spare += [Word("stat", "mean")] * ("average_weight" in filling.figures)
    spare += (
        [Word("stat", "change"), Word("step", _STEP_OF[measure])] if measure in _STEP_OF else []
    )
    return all(
        isinstance(item, Number | Unit)
        or item in spare
        or (_meaning(item) or "") in names
        or is_word(items, at, *_GLUE)
        or (is_word(items, at, "each") and is_word(items, at + 1, "step"))
        or (is_listed(item, "spanning") and "duration" in filling.figures)
        for at, item in enumerate(items)
    )


def _is_of_records(text: str) -> bool:
    """ "Trees with…" and "pond 3" are."""
    said = [token.word for token in tokens(text)]
    things = {noun for (noun,) in phrases(sections()["figuring"]["thing"])}
    return any(
        word.removesuffix("s") in things - {word} and not before.isdecimal()
        for word, before in zip(said, ["", *said], strict=False)
    )


def _on_its_own_numbers(parser: Parser, text: str) -> Reading | None:
    if _is_of_records(text):
        return None
    given = given_in(_blank(), text)
    items, held = _tags(parser, given.text), set(given.figures)
    places = {at: item for at, item in enumerate(items) if isinstance(item, Number)}
    wanted = [item.symbol for item in items if isinstance(item, Unit)]
    numbers = [_said(items, at, number) for at, number in places.items()]
    is_an_id = (
        is_word(items, at - 1, "thing") and one.number.unit is None
        for at, one in zip(places, numbers, strict=True)
    )
    if any(is_an_id) or len(set(wanted)) > 1 or not 0 < len(numbers) <= MOST_NUMBERS:
        return None
    found = [
        filling
        for measure, asked in _asked(items, held).items()
        for filling in fillings(measure, numbers, held)
        if _accounts_for(filling, items, asked)
    ]
    best = [one for one in found if one.score > max(other.score for other in found) - 0.01]
    best.sort(key=lambda one: list(one.figures)[-1] != "depth")  # A box's depth is said last.
    if not best or any(not _are_alike(best[0], other) for other in best[1:]):
        return None
    said = {
        name: f"{exact(one.value)} {'' if one.unit in (None, '°') else one.unit}".strip()
        for name, one in best[0].figures.items()
    }
    arguments = {"measure": best[0].measure, "figures": said, "given": given.figures}
    arguments["unit"] = wanted[0] if wanted else ""
    return Reading("work_out", {name: value for name, value in arguments.items() if value})


def _are_alike(one: Filling, other: Filling) -> bool:
    """The sides of a box may be taken in any order."""
    sides = ("length", "width", "depth")
    rest = [{k: v for k, v in it.figures.items() if k not in sides} for it in (one, other)]
    return one.measure == other.measure and rest[0] == rest[1]


def reading(parser: Parser, text: str) -> Reading | None:
    if not any(map(str.isdigit, text)):
        return None
    if figures := countdown(text):
        return Reading("work_out", {"measure": "days_to_target", "figures": figures})
    if found := _on_its_own_numbers(parser, text):
        return found
    # "How much should I feed at 3% of body weight" sounds like one for the documents, but is a sum.
    asks_advice = Word("advice") in parser.lexicon.taggings(text, parser.today)[0].tags
    return (
        parser.readings(text, None)[0]
        if asks_advice and given_in(parser.snapshot, text).figures
        else None
    )
