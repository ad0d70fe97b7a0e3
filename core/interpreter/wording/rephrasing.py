"""Puts some of the trade's wording more plainly, before it is read: "growth in mm/yr"."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

from ...lexicon.vocabulary import Token, phrases, sections, tokens, unit_tag
from ...words import units
from ...words.numbers import exact, read_number
from ...words.text import singular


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


def reworded(text: str) -> list[str]:
    """With each of the vocabulary's `rewordings`, and with all, for what could not be read."""
    whole, each = text, []
    for instead, said in sections()["rewordings"].items():
        whole = without(whole, said, instead)
        each.append(without(text, said, instead))
    return list(dict.fromkeys([*each, whole]))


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


def _of_weight(text: str) -> str | None:
    """ "Grams a week gained" is a rate, and neither a change nor a figure for each week."""
    found, named = tokens(text), sections()["formulas"]
    for at, step in product(range(1, len(found)), ("day", "week")):
        unit, end = unit_tag((found[at - 1].word,)), end_of(found, at, _said(f"a_{step}"))
        is_given = at > 1 and read_number(found[at - 2].word) is not None
        if end and unit and units.kind_of(unit.symbol) == "mass" and not is_given:
            rest = replaced(text, found, start_of(found, at - 1, "in|,"), end).rstrip("?. ")
            if has_any(rest, sections()["giving"]["countdowns"]):
                return None
            if not has_any(rest, f"{named['growth_rate']}|which|what|whats"):
                rest = f"growth rate of {without(rest, _said('rates') + '|' + _said('of_a_rate'))}"
            elif not has_any(rest, named["growth_rate"]):
                rest = without(rest, _said("rates"), "growth rate")
            return f"{rest} in {unit.symbol}{'/weeks' * (step == 'week')}"
    return None


def rates(text: str) -> str:
    if not has_any(text, _said("rates")):
        return text
    yearly, annual = _without_period(text, _said("a_year")), sections()["meanings"]["annual_growth"]
    if yearly == text:
        return _of_weight(text) or _without_period(text, _said("a_day"))
    return (
        yearly
        if has_any(yearly, annual)
        else without(yearly, _said("of_a_trunk"), first_of(annual))
    )


def _held(text: str) -> str:
    """ "How many m3 of water does it hold" asks for its volume."""
    found = tokens(text)
    for first, size in product(range(len(found)), (3, 2, 1)):
        end = first + size
        unit = unit_tag(tuple(one.word for one in found[first:end]))
        is_given = first and read_number(found[first - 1].word) is not None
        last = end_of(found, end, _said("of_water"))
        last = last or (has_any(text, _said("holding")) and end_of(found, end, "does"))
        if unit and last and units.kind_of(unit.symbol) == "volume" and not is_given:
            asked = replaced(text, found, start_of(found, first, "how many"), last, "volume of")
            return f"{without(asked, _said('holding')).rstrip('?')} in {unit.symbol}"
    return text


def _deaths(text: str) -> str:
    """ "How many stems alive in 2013 were dead by 2018" asks how many died between those years."""
    if not (has_any(text, _said("was_alive")) and has_any(text, _said("then_dead"))):
        return text
    is_share = has_any(text, _said("shares"))
    text = without(text, _said("was_alive"), "between" if is_share else "died between")
    return without(without(text, _said("then_dead"), "and"), _said("shares"), "mortality rate of")


def _beyond_limits(text: str) -> str:
    said, found = sections()["beyond"], tokens(text)
    for at in range(len(found)):
        opening = text[: found[at].start]
        source = end_of(found, at, said["than_the"])
        end = (source and end_of(found, source + 1, said["allows"])) or end_of(
            found, at, said["than_allowed"]
        )
        if not end:
            continue
        for word, instead in said["instead"].items():
            if has_any(opening, word):
                return f"{without(opening, word, instead)} {text[found[end - 1].end :]}"
    return text


def _own_limit(text: str) -> str:
    said, found = sections()["own_limit"], tokens(text)
    for at in range(len(found)):
        whose = end_of(found, at, said["whose"])
        opening = text[: found[at].start]
        is_a_bound = has_any(opening, "|".join(sections()["comparisons"].values()))
        for extreme in ("highest", "lowest") if whose and not is_a_bound else ():
            opening = without(opening, sections()["scales"]["amount"][extreme])  # It asks for one.
        if whose and has_any(opening, said["beside"]):
            # Only after "their" may other words come first: "for the Leghorn breed" picks rows.
            most = 1 if found[whose - 1].word in ("the", "each") else 4
            ends = (end_of(found, start, said["kinds"]) for start in range(whose, whose + most))
            if end := next(filter(None, ends), None):
                return replaced(text, found, at, end)
    return text


def _gap(text: str) -> str:
    """ "How far over the limit is pond A" is whether it is over, and by what margin."""
    said, found = sections()["gap"], tokens(text)
    if not (has_any(text, said["sides"]) and has_any(text, said["limits"])):
        return text
    for at in range(len(found)):
        end, unit = end_of(found, at, said["asks"]), None
        if counted := end_of(found, at, said["counted"]):
            unit = unit_tag(tuple(one.word for one in found[counted : counted + 1]))
            end = end_of(found, counted, said["units"])
            unit = None if end or not unit or units.kind_of(unit.symbol) == "duration" else unit
            end = counted + 1 if unit else end
        is_by = found[at].word == "by"
        if end and end < len(found) and (is_by or end_of(found, end, said["sides"])):
            verb = next((one for one in found[end:] if one.word in ("is", "was")), found[end])
            side = text[found[end].start : verb.start]
            whether = f"{text[: found[at].start]} {text[verb.start :].rstrip('?. ')} {side}"
            return f"{whether} {said['put_as']}" + (f" in {unit.symbol}" if unit else "")
    return text


def _best_range(text: str) -> str:
    said, found = sections()["gap"], tokens(text)
    for at in range(len(found)):
        if end_of(found, at, said["best"]) and end_of(found, at + 2, said["range"]):
            return replaced(text, found, at, at + 1, "ideal")
    return text


def _dotted_dates(text: str) -> str:
    """Wherever dates are written with dots, the day comes first."""
    return re.sub(
        r"(?<![\w.])(\d{1,2})\.(\d{1,2})\.((?:19|20)\d\d)\b",
        lambda date: f"{date[3]}-{date[2]:0>2}-{date[1]:0>2}",
        text,
    )


def _from_a_turn(text: str) -> str:
    """ "Third lactation or more" is "lactation 3 or more"."""
    found, ordinals = tokens(text), phrases(sections()["numbers"]["ordinals"])
    for at in range(1, len(found) - 1):
        is_open = end_of(found, at + 1, sections()["trailing_comparisons"][">="])
        if is_open and end_of(found, at, sections()["things"]["turns"]):
            if (found[at - 1].word,) in ordinals:
                number = ordinals.index((found[at - 1].word,)) + 1
                return replaced(text, found, at - 1, at + 1, f"{found[at].word} {number}")
            if (
                at > 1
                and found[at - 2].word.isdecimal()
                and found[at - 2].end == found[at - 1].start
            ):
                return replaced(
                    text, found, at - 2, at + 1, f"{found[at].word} {found[at - 2].word}"
                )
    return text


def _inch_marks(text: str) -> str:
    """One stroke or two after a number, where they close no quotation."""
    if text.count('"') == 1:
        text = re.sub(r'(?<=[0-9])"', " inches", text)
    return re.sub(r"(?<=[0-9])'(?!\w)", " feet", text) if text.count("'") == 1 else text


def _in_figures(text: str) -> str:
    text = re.sub(r"(?<![\w.-])([0-9]+(?:\.[0-9]+)?)k\b(?!-)", r"\1 thousand", text)
    found, sizes = tokens(text), sections()["numbers"]["multiples"]
    for at in range(1, len(found)):
        if found[at].word in sizes and (number := read_number(found[at - 1].word)) is not None:
            figure = exact(round(number * sizes[found[at].word], 6))
            return _in_figures(replaced(text, found, at - 1, at + 1, figure))
    return text


def _left_out_last(text: str) -> str:
    """ ", culls excluded" is ", excluding culls"."""
    said = sections()["plainer"]
    text = re.sub(
        rf"(?i), ([\w -]{{1,40}}?)(?: ones)? (?:{said['left_out']})(?=[.?]?$)",
        r", excluding \1",
        text,
    )
    pattern = r"(?i)\b(?:leaving ([\w -]{1,40}?) out|with ([\w -]{1,40}?) left out)(?=[.?]?$)"
    return re.sub(pattern, lambda found: f"excluding {found[1] or found[2]}", text)


def _without_the_obvious(text: str) -> str:
    """What is inside a place is within any distance of it, and "since" takes in its day."""
    said = sections()["plainer"]
    if has_any(text, "within"):
        text = re.sub(rf"(?i),? \(?(?:{said['those_inside']})\)?(?=[.?]?$)", "", text)
    return re.sub(rf"(?i)(\bsince .*), (?:{said['that_day']})(?=[.?]?$)", r"\1", text)


def _stock_worth(text: str) -> str:
    """ "What is the urea stock worth, bags times price?" asks for its stock value."""
    said = sections()["plainer"]
    whole = text
    if has_any(text, said["worth"]):
        text = re.sub(rf"(?i)[,(]? ?{said['times_its_price']}\)?(?=[.?]?$)", "", text)
    found = re.fullmatch(rf"(?i){said['stock_worth']}[.?]?", text)
    if not found and text != whole:
        found = re.fullmatch(r"(?i)what(?:.s| is) (.+) worth[.?]?", text)
        text = text if has_any(text, "stock value") else whole
    return f"total stock value{' of ' * bool(found[1])}{found[1] or ''}" if found else text


def _halves(text: str) -> str:
    """ "A metre and a half" is 1.5 metres."""
    return re.sub(
        r"(?i)\b(?:a|an|one) (\w+) and a half\b",
        lambda found: f"1.5 {found[1]}" if unit_tag((found[1].lower(),)) else found[0],
        text,
    )


def _after_someone_left(text: str) -> str:
    """ "Tom has left. Give his sheds to Pete" gives away Tom's sheds."""
    found = re.fullmatch(
        rf"{sections()['plainer']['has_left']}[.,;] (.*?)\b(?:his|her)\b(.*)", text
    )
    return f"{found[2].replace(' all of ', ' all ')}{found[1]}'s{found[3]}" if found else text


def _taken_off(text: str) -> str:
    """ "Take tree 101 out of the inventory" deletes it."""
    said = sections()["plainer"]
    if found := re.fullmatch(rf"(?i){said['taken_off']}(, .*)?\.?", text):
        return f"delete {found[1]}{f' from the {found[2]}' * bool(found[2])}{found[3] or ''}"
    return re.sub(rf"(?i)^{said['rows_dropped']}", "delete", text)


def _only_with_some(text: str) -> str:
    """ "…by pasture, only the ones with animals" leaves out the empty groups."""
    said = sections()["plainer"]
    found = re.search(rf"(?i){said['with_some']}(?=[.?]?$)", text)
    if found is None:
        return text
    opening, what = text[: found.start()], (found[1] or "any").lower()
    is_what_is_counted = (
        has_any(what, said["any_at_all"])
        or singular(what) in opening.lower()
        or has_any(opening, "head count")
    )
    is_grouped = has_any(opening, said["grouping"])
    return (
        f"{opening} {first_of(sections()['roles']['non_empty'])}"
        if is_what_is_counted and is_grouped
        else text
    )


def _in_plainer_order(text: str) -> str:
    for pattern, instead in sections()["plainer"]["patterns"].values():
        text = re.sub(f"(?i){pattern}", instead, text)
    return text


def plainer(text: str) -> str:
    formulas = sections()["formulas"]
    if has_any(text, formulas["sampling_error"]):
        text = without(text, _said("confidence"))
    if has_any(text, formulas["simpson"]):
        text = without(text, _said("simpsons_form"))
    if has_any(text, formulas["recruits"]):
        text = without(text, "new")
    for said, beside, instead in sections()["plainer"]["instead"].values():
        if has_any(text, said) and (not beside or has_any(text, beside)):
            text = without(without(text, said, instead), beside)
    text = _from_a_turn(_inch_marks(_dotted_dates(_left_out_last(_without_the_obvious(text)))))
    for step in (
        _stock_worth,
        _halves,
        _taken_off,
        _only_with_some,
        _in_plainer_order,
        _after_someone_left,
        _in_figures,
        rates,
        _deaths,
        _held,
        _beyond_limits,
        _own_limit,
        _gap,
        _best_range,
    ):
        text = step(text)
    return text
