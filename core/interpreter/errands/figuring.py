"""Formulas on the numbers given in a question: "the basal area of a 30 cm tree"."""

from collections.abc import Sequence
from functools import cache

from ...lexicon.tagger import Lexicon
from ...lexicon.tags import Name, Number, Tag, Unit, Word
from ...lexicon.vocabulary import is_listed, phrases, sections, singulars, tokens
from ...project.snapshot import Snapshot
from ...query.derived import is_an_input, is_worked_out
from ...words import units
from ...words.numbers import exact
from ..grammar.comparing import join_amount
from ..grammar.sentence import Sentence
from ..parser import Parser, Reading
from ..phrases import is_word, item_at, skip
from ..wording.giving import countdown, given_in

_GLUE = (
    "be",
    "was",
    "of",
    "in",
    "for",
    "with",
    "and",
    "comma",
    "stop",
    "what",
    "much",
    "have",
    "had",
    "show",
    "from",
    "to",
    "by",
    "as",
    "noun",
    "share",
)
_JOINTS = ("be", "was", "of", "had", "have")
_OF_SCALES = {
    "height": "height",
    "depth": "depth",
    "thickness": "diameter",
    "weight": "average_weight",
}
_OF_FORMULAS = {
    "overall_survival": "survival",
    "overall_mortality": "death_rate",
    "mortality": "death_rate",
    "growth_rate": "daily_gain",
    "specific_growth_rate": "specific_growth",
}
_BY_KIND = {
    "temperature": "temperature",
    "area": "area",
    "duration": "duration",
    "mass/volume": "wood_density",
}
_SYMBOLS: dict[str, Tag] = {"D": Name(meaning="diameter"), "H": Name(meaning="height")}
_OF_A_HERD = (Word("stat", "mean"), Word("stat", "sum"))
_TRUNK_UNITS = ("mm", "cm", "in")
_ASKED_BY_WEIGHT = {"daily_ration": "biomass", "carbon": "above_ground_biomass"}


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
                Word("noun")
                if role == "nouns"
                else Word("by")
                if role == "by"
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
    below = line.at(at + 1)
    if line.says(at, "each") and isinstance(below, Unit) and units.kind_of(below.symbol) == "area":
        line.items[at : at + 2] = [Name(meaning="stocking_density"), Unit(f"/{below.symbol}")]
    return None


def _meaning(tag: Tag | None) -> str | None:
    if isinstance(tag, Word):
        return {"scale": _OF_SCALES, "formula": _OF_FORMULAS}.get(tag.role, {}).get(tag.value)
    meaning = tag.meaning if isinstance(tag, Name) else None
    return "average_weight" if meaning == "weight" else meaning


def _fits(name: str | None, number: Number) -> bool:
    return name is not None and (name in ("head_count", "stocked", "ph")) <= (number.unit is None)


def _take_pairs(items: list[Tag], figures: dict[str, Number]) -> bool:
    """Takes out each number that has its name beside it. False if one name has two."""
    for at, number in enumerate(items):
        if not isinstance(number, Number):
            continue
        before, after = skip(items, at - 1, -1, *_JOINTS), skip(items, at + 1, 1, *_JOINTS)
        first, second = (_meaning(item_at(items, place)) for place in (before, after))
        has_second = _fits(second, number) and not isinstance(
            item_at(items, skip(items, after + 1, 1, *_JOINTS)), Number
        )
        # In "the girth of a 30 cm dbh tree", the first name is what is asked.
        is_asked = _is_the_only_ask(items, before) or (has_second and is_word(items, at - 1, "of"))
        place, name = (before, first) if _fits(first, number) and not is_asked else (after, second)
        if name and _fits(name, number):
            if name in figures:
                return False
            figures[name] = number
            items[at] = items[place] = Word("noun")
    return True


def _is_the_only_ask(items: Sequence[Tag], at: int) -> bool:
    return [place for place, item in enumerate(items) if is_worked_out(_meaning(item) or "")] == [
        at
    ]


def _take_sides(items: list[Tag], figures: dict[str, Number]) -> None:
    """ "40 m by 20 m", and "from 20 g to 150 g"."""
    for at, (one, other) in enumerate(zip(items, items[2:], strict=False)):
        if isinstance(one, Number) and isinstance(other, Number) and other.unit:
            kind = units.kind_of(other.unit)
            names = (
                ("length", "width")
                if kind == "length" and is_word(items, at + 1, "by")
                else ("stocked_weight", "average_weight")
                if kind == "mass" and is_word(items, at + 1, "to")
                else None
            )
            if names:
                figures |= {names[0]: Number(one.value, one.unit or other.unit), names[1]: other}
                items[at] = items[at + 2] = Word("noun")


def _by_unit(number: Number, asked: str, figures: dict[str, Number]) -> str | None:
    kind = "temperature" if number.unit == "°" else units.kind_of(number.unit or "")
    if kind == "length":
        return (
            "diameter"
            if number.unit in _TRUNK_UNITS
            else "height"
            if "diameter" in figures
            else None
        )
    if kind == "mass":
        return "average_weight" if "head_count" in figures else _ASKED_BY_WEIGHT.get(asked)
    if kind == "concentration":
        return "salinity" if number.unit == "ppt" else "oxygen" if "oxygen" in asked else None
    return _BY_KIND.get(kind)


def _spans_time(items: Sequence[Tag], at: int) -> bool:
    """The "over" of "over 60 days"."""
    after = item_at(items, at + 1)
    is_time = isinstance(after, Number) and units.comparable(after.unit, "days")
    return is_time and is_listed(items[at], "spanning")


def _on_its_own_numbers(parser: Parser, text: str) -> Reading | None:
    said = [token.word for token in tokens(text)]
    words = {
        (word,) for word, before in zip(said, ["", *said], strict=False) if not before.isdecimal()
    }
    if any((f"{noun[0]}s",) in words for noun in phrases(sections()["figuring"]["nouns"])):
        return None  # "Trees with…" is about the records.
    given = given_in(_blank(), text)
    items, figures = _tags(parser, given.text), dict[str, Number]()
    _take_sides(items, figures)
    if not _take_pairs(items, figures):
        return None
    asked = {
        name for item in items if (name := _meaning(item)) and name not in (*figures, "head_count")
    }
    asked -= {"oxygen"} if "saturated_oxygen" in asked else set()
    if asked == {"average_weight"} or (not asked and Word("stat", "sum") in items):
        asked = {"biomass"}  # The total weight of so many, at so much each
    if not asked and "form_factor" in given.figures:
        asked = {"volume"}
    if len(asked) != 1 or not is_worked_out(measure := asked.pop()):
        return None
    unit = None
    for at, item in enumerate(items):
        if (
            isinstance(item, Number)
            and (name := _by_unit(item, measure, figures))
            and name not in figures
        ):
            figures[name] = item
        elif isinstance(item, Unit) and unit is None:
            unit = item.symbol
        elif not (
            _meaning(item)
            or is_word(items, at, *_GLUE)
            or _spans_time(items, at)
            or (measure == "biomass" and item in _OF_A_HERD)
        ):
            return None
    if not figures or not all(map(is_an_input, figures)):
        return None
    said = {
        name: f"{exact(one.value)} {'' if one.unit in (None, '°') else one.unit}".strip()
        for name, one in figures.items()
    }
    arguments = {"measure": measure, "figures": said, "given": given.figures, "unit": unit}
    return Reading("work_out", {name: value for name, value in arguments.items() if value})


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
