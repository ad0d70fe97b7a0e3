"""What a sentence says about limits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from ...library.splitting import Passage, sentences
from ...words import meanings
from .spotting import CROWDING, Bound, Spot, Spotter, bounds_in, says, times_in, unit_in, words

Force = Literal["required", "ideal", "hazard", "trigger"]

# What may open a sentence that goes on about the measure before it.
_CARRIES_ON = re.compile(
    r"(?i)(?:[\W\d]|\b(?:the|a|an|its?|this|that|they|and|but|or|in|at|for|from|during|of|is|are|be|to|by|"
    r"if|when|go|goes|falls?|drops?|rises?|gets?|let|anything|early|late|any|always|level|levels|"
    r"value|values|reading|readings|concentration|water|ponds?|tanks?|lower|upper|outside|within|"
    r"both|check|round|may|anywhere|lies?|grows?|most|depends on|breed|species|stage)\b)*"
)
_CLAUSE_END = re.compile(r"[;,(]|\b(?:and|but|while|whereas|(?:al)?though|with|or|nor)\b")
_REASON = re.compile(r"(?i)\b(because|since|so that|or else|otherwise)\b")
_IS_A_BREACH = re.compile(
    r"(?i)\b(is|are|counts? as) ((over|above|below|under|outside|beyond|past) (the|our|its|their)"
    r"( \w+){0,2} (limit|standard|maximum|minimum)|(a )?(cull|culled|reject|rejected|fail)"
    r"|(not|never) (acceptable|allowed|permitted|tolerated|safe|ok|good))s?\b(?! (to|more|less))"
)
# "Trees over 30% defect must be felled" says what is wrong, and not what is wanted.
_NAMES_A_CASE = re.compile(
    r"(?i)\b(above|over|below|under|(more|less|higher|lower) than|exceeding) [\d.,]+[^.;:]*?"
    r"\b((needs?|requires?|must|should|shall|ha(s|ve) to)\b"
    r"(?! (always )?be (maintained|kept|held))"
    r"|(is an?|means|indicates|signals|suggests|points to|counts as)\b"
    r"(?! (good|safe|pass|healthy)))"
)
_OTHERWISE = re.compile(
    r"(?i)(otherwise|action|(if|when) (it|not|this|they|higher|lower|the (level|reading|value))|"
    r"(above|below|outside|beyond) (this|that|it)|if (there are )?(more|fewer|less|over|under))\b"
)
_HEDGE = re.compile(
    r"(?i)\b(summer|winter|season|(weeks?|days?) \d+|first (\w+ )?(days?|weeks?|months?)|"
    r"(after|before|during|for|at) (?!feeding|the morning|morning|evening|fingerling)\w{3,}ing)\b"
)
# Figures after these say where or how often to measure, and not what to find.
_NUMBERED = re.compile(
    r"(?i)\b(ponds?|tanks?|cages?|pens?|raceways?|houses?|rows?|steps?|sections?|pages?|tables?) $|"
    r"\b(be|is|are) (measured|recorded|tested|taken|checked|sampled|logged|read)\b"
    r"(?!.*\b(and|but)\b)"
)
_DEFINES_SAFE = re.compile(
    r"(?i)\b(is|are)( considered| only)? (safe|acceptable) (only )?(if|when)\b"
)
_DAILY_DEATHS = re.compile(
    r"(?i)\b(more than|exceeds?|over|above|at most|up to|max(imum)?( is| of)?|limit (is|of)):? "
    r"(?P<most>\d+)( (?!per ?cent|kg|days)[a-z]+){0,6}? (per|a|each|in (a|one|any)( single)?) day\b"
)
_SIDE_WORDS = {
    "low": r"low|below|under|falls?|drops?|acid\w*",
    "high": r"high|above|over|exceeds?|rises?|elevated|spikes?",
}


@dataclass(frozen=True)
class Statement:
    measure: str
    bound: Bound
    """The values that are good."""
    force: Force
    quote: str
    passage: Passage
    species: str | None = None
    time: str | None = None
    action: str = ""
    high_action: str = ""
    is_soft: bool = False
    """It says "should", which beside a "must" on the same measure gives the ideal."""


@dataclass(frozen=True)
class Remedy:
    measure: str
    side: str | None
    edge: float | None
    text: str
    """Empty where the sentence only says that something is wrong."""


def names_of(spots: Sequence[Spot]) -> list[str]:
    return list(dict.fromkeys(spot.name for spot in spots))


def blanked(text: str, spots: Sequence[Spot | Bound]) -> str:
    for spot in spots:
        text = text[: spot.start] + " " * (spot.end - spot.start) + text[spot.end :]
    return text


def only_carries_on(spotter: Spotter, opening: str) -> bool:
    opening = blanked(opening, [*spotter.stock_in(opening), *times_in(opening)])
    for name in ("ideal", "required", "rule", "hazard", "denial"):
        opening = words(name).sub(" ", opening)
    return bool(_CARRIES_ON.fullmatch(opening))


def clauses(text: str, bounds: Sequence[Bound]) -> list[tuple[int, int]]:
    """Each bound's share of the sentence."""
    cuts = [0]
    for one, after in pairwise(bounds):
        joints = list(_CLAUSE_END.finditer(text, one.end, after.start))
        firm = [joint for joint in joints if joint[0] == ";"]
        if joints and not firm and re.match(r" (for|in) ", text[one.end :]):
            # In "25% for spruce and pine, or 40% for oak", the first joint is inside a list.
            firm = [
                j for j in joints if re.fullmatch(r"\W*(or|and)? *", text[j.end() : after.start])
            ]
        cuts.append((firm or joints)[0].start() if joints else one.end)
    return list(pairwise([*cuts, len(text)]))[: len(bounds)]


def topic_of(spotter: Spotter, passage: Passage) -> str | None:
    for text in (passage.lead, passage.heading, *passage.above[:0:-1]):
        if names := names_of(spotter.measures_in(text)):
            return names[0] if len(names) == 1 else None
        if re.match(r"(?i)\W*how (warm|hot|cold|cool)\b", text):
            return "temperature"
    return None


def _force(clause: str, before: str, setting: str, last: Force | None) -> Force | None:
    """`before` is the sentence up to the bound, and `setting` what introduces the sentence."""
    if _DEFINES_SAFE.search(before):
        return "required"
    if says(before.rpartition(";")[2], "condition") or re.match(r"[\d. ]*Should ", before):
        return "trigger"
    if _IS_A_BREACH.search(clause) and not _IS_A_BREACH.search(before):
        return "hazard"
    is_labelled = ":" in before or says(clause, "ideal")
    if _NAMES_A_CASE.search(clause) and not (says(before, "required", "rule") or is_labelled):
        return "hazard" if says(clause, "hazard") else "trigger"
    if says(clause, "ideal") and not re.search(r"(?i)\b(must|never|shall)\b", clause):
        return "ideal"
    is_a_rule = says(clause, "required", "rule")
    # In "at pH above 8, ammonia is toxic", the harm is another measure's.
    is_harm = says(re.split(r"(?<=\w), (?=\D)", clause.lstrip(", "))[0], "hazard")
    if is_harm and not re.search(r"(?i)\b(must|should|keep|never|maintain)", clause):
        return "hazard"
    if is_a_rule and not (says(setting, "ideal") and not says(setting + clause, "required")):
        return "required"
    if last:
        return last
    if says(setting, "ideal") != says(setting, "required") or says(setting, "required"):
        return "required" if says(setting, "required") else "ideal"
    return "hazard" if says(setting, "hazard") else None


def with_its_end(bound: Bound, clause: str, measure: str) -> Bound | None:
    """ "The minimum oxygen level is 4" says which end it is away from the number."""
    if not bound.is_bare:
        return bound
    is_low = re.search(r"(?i)\b(min|minimum|lower limit|lowest|floor)\b", clause)
    is_high = re.search(r"(?i)\b(max|maximum|upper limit|highest|ceiling)\b", clause)
    if not (is_low or is_high) and re.search(r"(?i)\blimit\W*(is|of|for|on|[:;]|$)", clause):
        sense = meanings.known().get(
            measure
        )  # "The nitrite limit is 0.5" can only be an upper one.
        is_low, is_high = measure.startswith("oxygen"), sense and sense.better == "lower"
    if bool(is_low) == bool(is_high):
        return None
    return replace(bound, is_bare=False) if is_low else as_high(bound)


def as_high(bound: Bound) -> Bound:
    return replace(bound, low=None, high=bound.low, is_bare=False)


def good_values(bound: Bound, force: Force, before: str, is_denied: bool) -> Bound | None:
    """The good values, of words that may speak of the bad ones."""
    is_range = bound.low is not None and bound.high is not None
    is_outside = bool(re.search(r"(?i)\b(outside|out of|leaves?)\b", before))
    speaks_of_bad = (force in ("trigger", "hazard")) != is_denied
    if is_range:
        return bound if speaks_of_bad == is_outside else None
    return bound.opposite() if speaks_of_bad else bound


def _measure_for(spots: Sequence[Spot], text: str, bound: Bound, start: int) -> list[str]:
    inside = [one for one in spots if bound.start <= one.start < bound.end]
    after = [
        s
        for s in spots
        if re.fullmatch(r"\s*(of )?", text[bound.end : s.start]) and s.start >= bound.end
    ]
    before = [one for one in spots if one.end <= bound.start]
    if inside or (after and not any(one.start >= start for one in before)):
        return [(inside or after)[0].name]
    is_shared = len(before) > 1 and text[before[-2].end : before[-1].start].strip() == "and"
    return names_of(before[-1 - is_shared :])


def of_sentences(spotter: Spotter, passage: Passage) -> Iterator[Statement | Remedy]:
    topic, parts = topic_of(spotter, passage), sentences(passage.text)
    setting, found = passage.lead or passage.heading, list[Statement]()
    for at, text in enumerate(parts):
        spots = spotter.measures_in(text)
        rest = _sequel(spotter, parts[at + 1 :])
        if toll := _daily_deaths(passage, plain := without_asides(text)):
            yield replace(toll, quote=text)
            if action := text if says(text, "rescue") else rest * bool(_OTHERWISE.match(rest)):
                yield Remedy(toll.measure, "high", None, action)
        elif not _is_aside(plain):
            read = of_sentence(spotter, passage, plain, topic, setting)
            read = list(read) or _ideal_within(spotter, passage, plain, found)
            found = [replace(one, quote=text) for one in read]
            yield from with_remedies(found, text, rest)
            if not found and (remedy := _plain_remedy(spotter, passage, text, rest, at)):
                yield remedy
        if spots:
            topic = spots[0].name if len(names_of(spots)) == 1 else None
        elif text.endswith("?") and (asked := topic_of(spotter, replace(passage, lead=text))):
            topic = asked
        elif "water" in text.lower() and any(one.unit in ("°C", "°F") for one in bounds_in(text)):
            topic = "temperature"


def _ideal_within(
    spotter: Spotter, passage: Passage, text: str, before: Sequence[Statement]
) -> list[Statement]:
    """ "The best for growth is 7 to 8" is about the limit just given, if it lies inside that."""
    bounds = bounds_in(text)
    if len(bounds) != 1 or len(_measures_of(before)) != 1 or spotter.measures_in(text):
        return []
    new, opening = bounds[0], text[: bounds[0].start]
    if new.is_bare or not says(opening, "ideal") or says(opening, "denial", "condition"):
        return []
    if spotter.stock_in(text) or times_in(text) or any(one.species or one.time for one in before):
        return []
    ends = [end for end in (new.low, new.high) if end is not None]
    is_inside = all(
        new.unit in (None, one.bound.unit)
        and (one.bound.low is None or min(ends) >= one.bound.low)
        and (one.bound.high is None or max(ends) <= one.bound.high)
        for one in before
    )
    ideal = replace(new, unit=before[0].bound.unit)
    return [Statement(before[0].measure, ideal, "ideal", text, passage)] * is_inside


def _daily_deaths(passage: Passage, text: str) -> Statement | None:
    """A count for one pond and one day. A share of the stock, or a week's, is passed over."""
    found = _DAILY_DEATHS.search(text)
    if not (found and says(text, "deaths") and len(re.findall(r"\d+", text)) == 1):
        return None
    is_a_rule = says(text, "required", "rule") and not says(text, "past", "aside", "ideal")
    if not is_a_rule or says(text, "whole_farm") or is_hedged(text, "required"):
        return None
    most = Bound(*found.span(), high=int(found["most"]))
    return Statement("deaths", most, "required", text, passage)


def without_asides(text: str) -> str:
    """Blanks "(it was 0.5)", so that the rest can still be read; and a clause's number."""
    text = re.sub(r"(?<=\d )until(?= \d)", "to   ", text)
    text = re.sub(r"^\d+(\.\d+)+\.? (?=[A-Z][a-z]|pH|DO)", lambda part: " " * len(part[0]), text)
    return re.sub(
        r"\([^()]*\d[^()]*\)",
        lambda part: " " * len(part[0]) if says(part[0], "past", "change") else part[0],
        text,
    )


def _is_aside(text: str) -> bool:
    """Only the words up to the last figure count, where an action follows it."""
    bounds = bounds_in(text)
    rule = text[: bounds[0].end] if bounds and says(text[: bounds[0].start], "condition") else text
    return says(rule.partition(";")[0], "past", "aside", "change") or text.endswith("?")


def _sequel(spotter: Spotter, later: Sequence[str]) -> str:
    """The sentences that go on saying what to do, up to the next rule."""
    kept = []
    for text in later:
        bounds = [one for one in bounds_in(text) if not one.is_bare]
        opening = text[: bounds[0].start] if bounds else ""
        if bounds and (spotter.measures_in(opening) or only_carries_on(spotter, opening)):
            break
        if says(text[:12], "condition") and spotter.measures_in(text.partition(",")[0]):
            break
        kept.append(text)
    return " ".join(kept)


def with_remedies(found: list[Statement], text: str, rest: str) -> Iterator[Statement | Remedy]:
    whole = f"{text} {rest}".strip()
    for one in found:
        low, high = one.bound.low, one.bound.high
        if one.force in ("trigger", "hazard"):
            side = None if None not in (low, high) else "low" if high is None else "high"
            if one.force == "trigger" or says(whole, "rescue"):
                yield Remedy(one.measure, side, high if low is None else low, whole)
            if one.force == "hazard" or says(whole, "rescue"):
                yield one
        else:
            yield one
            is_told = says(text[one.bound.end :], "rescue") and says(text, "condition")
            if len(_measures_of(found)) == 1 and (is_told or _OTHERWISE.match(rest)):
                action = whole if is_told else rest
                yield Remedy(one.measure, side_in(rest or text[one.bound.end :]), None, action)


def _measures_of(found: Sequence[Statement]) -> set[str]:
    return {one.measure for one in found}


def side_in(text: str) -> str | None:
    opening = text.partition(",")[0]
    sides = [s for s, said in _SIDE_WORDS.items() if re.search(rf"(?i)\b({said})(er)?\b", opening)]
    return sides[0] if len(sides) == 1 else None


def _plain_remedy(
    spotter: Spotter, passage: Passage, text: str, rest: str, at: int
) -> Remedy | None:
    """With no figure: "If oxygen is low, …", or whatever stands under the heading "Low oxygen"."""
    opening = re.split("[,:]", text)[0]
    if at == 0 and _OTHERWISE.match(text) and (topic := topic_of(spotter, passage)):
        return Remedy(topic, side_in(opening), None, f"{text} {rest}".strip())
    is_a_case = says(opening, "condition") or text[len(opening) :].startswith(":")
    for said in [opening] * is_a_case + [passage.lead, passage.heading] * (at == 0):
        names, side = names_of(spotter.measures_in(said)), side_in(said)
        edges = [one.high or one.low for one in bounds_in(said) if not one.is_bare]
        if edges and len(names) == 1 and said is not opening:
            side = "low" if bounds_in(said)[0].low is None else "high"
        if len(names) == 1 and (side or says(said, "hazard")):
            return Remedy(names[0], side, edges[0] if edges else None, f"{text} {rest}".strip())
    return None


def of_sentence(
    spotter: Spotter, passage: Passage, text: str, topic: str | None, setting: str
) -> Iterator[Statement]:
    spots = spotter.measures_in(text)
    bounds = bounds_in(blanked(text, [one for one in spots if one.name != "ph"]))
    bounds = _carried(spotter, text, bounds)
    force: Force | None = None
    was_denied, scope = False, ([], [])
    for bound, (start, end) in zip(bounds, clauses(text, bounds), strict=True):
        clause, before = blanked(text, spots)[start:end], text[: bound.start]
        lead = text[start : bound.start]
        measures = _measure_for(spots, text, bound, start)
        is_warmth = re.search(r"(?i)water|hotter|warmer|colder|cooler", text[: bound.end])
        implied = "temperature" if bound.unit in ("°C", "°F") and is_warmth else topic
        if not measures and implied and only_carries_on(spotter, text[: bounds[0].start]):
            measures = [implied]
        if not measures and _is_crowding(bound, text[: bound.start]):
            measures = [CROWDING]
        is_new = any(start <= one.start < bound.start for one in spots)
        if force == "trigger" and not re.match(r"\s*,?\s*(or|and|;)", lead):
            return  # The rest is what to do.
        if says(clause, "past", "aside", "change") and force is not None and force != "trigger":
            continue
        is_a_label = only_carries_on(spotter, re.sub(r"\(.*?\)", "", blanked(before, spots)))
        is_listed = is_a_label and not re.search(r"(?i)\b(is|are|at|when)\b", before)
        force = _force(clause, before, setting, force if force != "ideal" or not is_new else None)
        is_alone = not text[bound.end :].partition(":")[0].strip(" .;") or len(bounds) > 1
        if force is None and is_listed and (is_alone or ":" in before or passage.kind == "item"):
            after = text[bound.end :]
            is_order = re.match(r"\s*(:|→|->|=>)\s*[^\W\d]", after) or (
                (not spots or re.match(r"\s*[,–—-]", after)) and says(after, "rescue")
            )
            force = "trigger" if is_order else "required"
        carries_denial = was_denied and bool(re.match(r"\s*,?\s*(n?or\b|(and)?\s*$)", lead))
        was_denied = says(lead, "denial") or carries_denial
        ending = f"{text[: bounds[0].start].rpartition(':')[0]}: {clause}"
        ended = with_its_end(bound, clause, measure := "".join(measures[:1])) or with_its_end(
            bound, ending + f" {setting}" * is_listed, measure
        )
        is_named_end = bound.is_bare or re.match(r"(?i)m(in|ax)", text[bound.start : bound.end])
        sense = "required" if is_named_end else force
        good = ended and force and sense and good_values(ended, sense, lead, was_denied)
        own = text[start : bound.end if force == "trigger" else end]
        if reason := _REASON.search(own, bound.end - start):
            own = own[: reason.start()]  # "…because the pond will crash overnight"
        unnamed = blanked(text, spots)[start : start + len(own)]  # An "egg count" is not of eggs.
        stock, times = names_of(spotter.stock_in(unnamed)), names_of(times_in(own))
        if not (stock or times) and (not is_new or _opens_with_scope(spotter, text, spots)):
            stock, times = scope
        scope = stock, times
        if not (good and force) or is_hedged(own, force) or _is_numbered(lead, bound, force):
            continue
        unit = good.unit or unit_in(lead) or next((b.unit for b in bounds if not is_new), None)
        verbs = re.findall(r"(?i)\b(should|must|shall)\b", before)
        is_soft = force == "required" and "".join(verbs[-1:]).lower() == "should"
        for measure in measures:
            for species in stock or [None]:
                for time in times or [None]:
                    said = (measure, replace(good, unit=unit), force, text, passage, species, time)
                    yield Statement(*said, is_soft=is_soft)


def _is_crowding(bound: Bound, before: str) -> bool:
    """So many fish to the square metre is; so many kilograms may as well be of lime."""
    is_said = re.search(r"(?i)\b(stocking|density|biomass|standing crop)\b", before)
    if re.search(r"(?i)\b(regeneration|regrowth)\b", before):  # These are not the measured trees.
        return False
    return (bound.unit or "").startswith(("/", *("kg/", "t/", "lb/") * bool(is_said)))


def _carried(spotter: Spotter, text: str, bounds: list[Bound]) -> list[Bound]:
    """In "at most 18 for trout or 30 for carp", the 30 is a highest value too."""
    found = bounds[:1]
    for bound in bounds[1:]:
        last = found[-1]
        between = text[last.end : bound.start]
        is_scoped = spotter.stock_in(between) or times_in(between)
        is_next = is_scoped and re.search(r"(,|\bn?or|\band) $", between)
        if bound.is_bare and is_next and not last.is_bare and None in (last.low, last.high):
            like = as_high(bound) if last.low is None else replace(bound, is_bare=False)
            found.append(replace(like, is_strict=last.is_strict))
        else:
            found.append(bound)
    return found


def _is_numbered(lead: str, bound: Bound, force: Force) -> bool:
    found = _NUMBERED.search(lead)
    return bool(found and force != "trigger" and not (found[1] and bound.unit))


def _opens_with_scope(spotter: Spotter, text: str, spots: Sequence[Spot]) -> bool:
    """ "For trout, keep pH … and oxygen …" is all about trout."""
    opening = text[: spots[0].start] if spots else ""
    return bool(spotter.stock_in(opening) or times_in(opening))


def is_hedged(clause: str, force: Force) -> bool:
    """A rule for some weeks or some weather only, which the records cannot tell."""
    return force != "trigger" and bool(_HEDGE.search(clause))
