"""From a document's statements to the limits that its import proposes.

A wrong limit is worse than a missed one, so whatever is in doubt is left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from ...library.splitting import Passage, passages
from ...measures.limits.names import NOT_SAID, fault_in, label_of, limit_words, scope_words, wording
from ...project.catalogue import Limit
from ...project.changes import Assumption, ChangeSet, Document
from ...project.project import Project
from ...project.snapshot import Snapshot
from ...words import meanings, units
from ...words.text import counted, sentence
from .spotting import Spotter, says, times_in
from .statements import Remedy, Statement, names_of, of_sentences
from .tables import of_row

EVERY_LIMIT = "limits"
"""With "no" in an import's `take`, it leaves them all out; "limit 2" leaves out the second."""
MOST_PROPOSED = 100
_LONGEST_PASSAGE, _LONGEST_ACTION = 5000, 600
_HOTTEST_CELSIUS = 45
_MOST_UNIONISED = 1
_FORCES = ("required", "hazard", "trigger")


@dataclass(frozen=True)
class Proposals:
    limits: list[Limit]
    doubts: list[str]


def _is_aside(passage: Passage, title: str) -> bool:
    """The document's title is not counted: it may list everything that the document covers."""
    headings = [one for one in (*passage.above, passage.heading, passage.lead) if one != title]
    return len(passage.text) > _LONGEST_PASSAGE or any(
        says(text, "past", "aside") for text in headings
    )


def _is_a_letter(found: Sequence[Passage]) -> bool:
    return any(says(one.text[:20], "letter") for one in (*found[:8], *found[-5:]))


def _in_its_setting(spotter: Spotter, one: Statement, title: str) -> list[Statement]:
    """Takes the stock and the time of day from the headings, where the sentence names none."""
    passage = one.passage
    around = [
        text for text in (passage.lead, passage.heading, *passage.above[::-1]) if text != title
    ]
    stock = next(filter(None, map(spotter.stock_in, around)), [])
    about_it = [text for text in around if spotter.measures_in(text) or len(text.split()) == 1]
    times = next(filter(None, map(times_in, about_it)), [])
    time = one.time or (times[0].name if len(times) == 1 else None)
    species = [one.species] if one.species or not stock else names_of(stock)
    return [replace(one, species=whose, time=time) for whose in species]


def _beside_the_firm(one: Statement, others: Sequence[Statement]) -> Statement:
    """ "Shall not exceed 15, and should be below 10" gives a limit and an ideal."""
    firm = [
        other.bound
        for other in others
        if one.is_soft and other.force == "required" and not other.is_soft
        if (other.measure, other.species, other.time) == (one.measure, one.species, one.time)
        if other.bound.unit == one.bound.unit
    ]
    low, high = one.bound.low, one.bound.high
    is_stricter = any(
        (low is not None and held.low is not None and low > held.low)
        or (high is not None and held.high is not None and high < held.high)
        for held in firm
    )
    return replace(one, force="ideal") if is_stricter else one


def _limit(one: Statement) -> Limit | None:
    bound, measure, unit = one.bound, one.measure, one.bound.unit
    size = max(abs(end) for end in (bound.low, bound.high) if end is not None)
    if measure == "oxygen" and unit == "%":
        measure = "oxygen_saturation"
    if measure == "unionised_ammonia" and unit == "mg/L" and size > 5 * _MOST_UNIONISED:
        measure = "ammonia"  # In the air of a shed.
    if measure.endswith("temperature") and not unit:
        unit = "°C" if size <= _HOTTEST_CELSIUS else "°F"
    if measure == "basal_area_per_area" and "/" not in (unit or ""):
        return None
    sense = meanings.known().get(measure)
    limit = Limit(
        meaning=measure,
        low=bound.low,
        high=bound.high,
        unit=unit or (sense.unit if sense else None),
        kind="ideal" if one.force == "ideal" else "required",
        species=one.species,
        time_of_day=cast(Any, one.time),
        low_is_breach=bound.is_strict and bound.low is not None,
        high_is_breach=bound.is_strict and bound.high is not None,
        source=one.passage.document,
        quote=one.quote,
        page=one.passage.page,
    )
    # Too little ammonia harms nothing, so such words were misread or mean something else.
    is_harmful = (sense and sense.better == "lower") or says(measure, "harmful")
    is_backwards = (is_harmful and limit.high is None) or (
        measure.startswith("oxygen") and limit.low is None and size < 8
    )
    return None if fault_in(limit) or is_backwards else limit


def _scope(limit: Limit) -> tuple[object, ...]:
    return limit.meaning, limit.kind, limit.species, limit.time_of_day


def _differ(one: Limit, other: Limit, side: str) -> bool:
    mine, theirs = getattr(one, side), getattr(other, side)
    if mine is None or theirs is None:
        return False
    if one.unit and other.unit and units.comparable(one.unit, other.unit):
        is_converted = one.unit != other.unit  # "28 °C (82 °F)" is rounded.
        theirs = units.convert(float(theirs), other.unit, one.unit)
        return abs(mine - theirs) > 0.03 * abs(mine) * is_converted
    return mine != theirs


def _joined(held: Limit, new: Limit) -> Limit | None:
    """One limit of two ends that were given apart, where one quotation can show both."""
    if held.unit != new.unit or held.quote != new.quote:
        return None
    low, high = (held, new) if held.high is None else (new, held)
    if low.high is not None or high.low is not None:
        return None
    return low.model_copy(update={"high": high.high, "high_is_breach": high.high_is_breach})


def _settled(found: Sequence[tuple[Statement, Limit]], doubts: list[str]) -> list[Limit]:
    """Stated limits come first. A danger level or a trigger counts only where there is none."""
    kept: list[tuple[str, Limit]] = []
    clashes = set()
    for force in (*_FORCES, "ideal"):
        for limit in (limit for one, limit in found if one.force == force):
            firmer = [
                held
                for its_force, held in kept
                if its_force != force and (held.meaning, held.kind) == (limit.meaning, limit.kind)
                if not limit.species or held.species in (None, limit.species)
            ]
            alike = [held for its, held in kept if its == force and _scope(held) == _scope(limit)]
            if any(_differ(held, limit, side) for held in alike for side in ("low", "high")):
                if force in ("required", "ideal"):
                    clashes.add(_scope(limit))
                else:  # Of several danger levels, the first to be reached is the limit.
                    kept = [
                        (its, _stricter(held, limit) if held in alike else held)
                        for its, held in kept
                    ]
                continue
            ends = {
                side: None
                for side in ("low", "high")
                if any(getattr(held, side) is not None for held in (*firmer, *alike))
            }
            rest = limit.model_copy(update=ends)
            if rest.low is None and rest.high is None:
                continue
            if alike and (whole := _joined(alike[0], rest)):
                kept[kept.index((force, alike[0]))] = force, whole
            else:
                kept.append((force, rest))
    for _, limit in kept:
        if _scope(limit) in clashes or fault_in(limit):
            doubts.append(
                f"It gives figures for {label_of(limit.meaning)}{scope_words(limit)} that "
                "disagree, so none was taken. Set that limit by hand."
            )
    return [limit for _, limit in kept if _scope(limit) not in clashes and not fault_in(limit)]


def _stricter(held: Limit, new: Limit) -> Limit:
    if new.low is not None and held.low is not None and held.high is None:
        return new if new.low > held.low else held
    if new.high is not None and held.high is not None and held.low is None:
        return new if new.high < held.high else held
    return held


def _action(limit: Limit, side: str, remedies: Sequence[Remedy]) -> str:
    edge = getattr(limit, side)
    kin = {"oxygen_saturation": "oxygen", "unionised_ammonia": "ammonia"}.get(limit.meaning)
    fitting = [
        one
        for one in remedies
        if (one.measure == limit.meaning or (one.measure == kin and one.edge in (None, edge)))
        and (one.side is None or (one.side == side and one.edge in (None, edge)))
        and len(one.text) <= _LONGEST_ACTION
    ]
    own = [one for one in fitting if one.measure == limit.meaning]
    best = min(own or fitting, key=lambda one: (one.edge != edge, one.side is None), default=None)
    return best.text if best and edge is not None else ""


def _with_actions(limit: Limit, remedies: Sequence[Remedy]) -> Limit:
    if limit.kind == "ideal":
        return limit
    low, high = (_action(limit, side, remedies) for side in ("low", "high"))
    if limit.low is None or low == high:
        return limit.model_copy(update={"action": high})
    # Lime is for acid water: what is said of one end must not be given for the other.
    lacks_one = limit.high is not None and not high
    return limit.model_copy(update={"action": low, "high_action": NOT_SAID if lacks_one else high})


def propose(snapshot: Snapshot, found: Sequence[Passage]) -> Proposals:
    if not found or _is_a_letter(found):
        return Proposals([], [])
    spotter, title = Spotter(snapshot), (*found[0].above, found[0].heading)[0]
    said = [
        one
        for passage in found
        if not _is_aside(passage, title)
        for one in (of_row if passage.kind == "row" else of_sentences)(spotter, passage)
    ]
    statements = [
        placed
        for one in said
        if isinstance(one, Statement)
        for placed in _in_its_setting(spotter, one, title)
    ]
    del statements[10 * MOST_PROPOSED :]  # Each is compared with all the others.
    stock = {one.species for one in statements if one.species}
    if len(stock) == 1 and stock <= set(wording()["words"]["whole_stock"]) - spotter.kinds:
        statements = [replace(one, species=None) for one in statements]
    statements = [_beside_the_firm(one, statements) for one in statements]
    doubts: list[str] = []
    limits = _settled([(one, limit) for one in statements if (limit := _limit(one))], doubts)
    remedies = [one for one in said if isinstance(one, Remedy)]
    order = list(dict.fromkeys(one.quote for one in statements))
    limits.sort(key=lambda limit: order.index(limit.quote))
    if len(limits) > MOST_PROPOSED:
        doubts.append(f"Only the first {MOST_PROPOSED} of its {len(limits)} limits were taken.")
    done = [_with_actions(limit, remedies) for limit in limits[:MOST_PROPOSED]]
    return Proposals(done, list(dict.fromkeys(doubts)))


def _is_held(limit: Limit, snapshot: Snapshot) -> bool:
    return any(
        limit_words(held) == limit_words(limit) and (held.action or not limit.action)
        for held in snapshot.limits
    )


def proposed_by_documents(project: Project) -> list[Limit]:
    """What the project's documents set that its table of limits lacks."""
    snapshot = project.snapshot
    return [
        limit
        for name in snapshot.documents
        for limit in propose(snapshot, passages(name, project.document(name) or b"")).limits
        if not _is_held(limit, snapshot)
    ]


def _told(limit: Limit) -> str:
    page = f", page {limit.page}" if limit.page else ""
    actions = " ".join(
        f"“{one}”" for one in (limit.action, limit.high_action) if one not in ("", NOT_SAID)
    )
    told = f"{sentence(limit_words(limit))}\nFrom: “{limit.quote}”{page}"
    return f"{told}\nWhat to do: {actions}" if actions else told


def offered(
    snapshot: Snapshot, proposed: Sequence[Limit], take: Mapping[str, bool]
) -> tuple[list[Limit], list[Assumption]]:
    """The limits that are taken, and a line for each with the way to leave it out."""
    limits: list[Limit] = []
    said: list[Assumption] = []
    fresh = [limit for limit in proposed if not _is_held(limit, snapshot)]
    for number, limit in enumerate(fresh, 1):
        key = f"limit {number}"
        if not (take.get(EVERY_LIMIT, True) and take.get(key, True)):
            again = {"take": {EVERY_LIMIT: True, key: True}}
            said.append(Assumption(f"Left out: {limit_words(limit)}.", (("Take it", again),)))
            continue
        limits.append(limit)
        every = {f"limit {n}": False for n in range(1, len(fresh) + 1)}
        ways = (
            ("Leave this limit out", {"take": {key: False}}),
            ("Leave them all out", {"take": every}),
        )
        said.append(Assumption(f"{number}. {_told(limit)}", ways))
        for held in snapshot.limits:
            if _scope(held) == _scope(limit) and any(
                _differ(held, limit, s) for s in ("low", "high")
            ):
                text = (
                    f"The project already has {limit_words(held)}, from {held.source or 'before'}. "
                    "The stricter will hold until one is removed from the table of limits."
                )
                said.append(Assumption(text, ways[:1], is_warning=True))
    return limits, said


def adding(snapshot: Snapshot, document: Document, take: Mapping[str, bool]) -> ChangeSet:
    """The document, and with it the limits that it sets."""
    found = passages(document.name, document.content)
    proposals = propose(snapshot, found)
    said = [Assumption(text, is_warning=True) for text in proposals.doubts]
    if not found:
        why = "It may be a scan, or locked or damaged. It cannot be searched, and sets no limits."
        said.append(Assumption(f"{document.name} has no text. {why}", is_warning=True))
    limits, each = offered(snapshot, proposals.limits, take)
    said += each
    sets = f" and the {counted(len(limits), 'limit')} that it sets" * bool(limits)
    return ChangeSet(
        f"Add the document {document.name}{sets}",
        documents=(document,),
        limits=tuple(limits),
        notes=tuple(one.text for one in said),
        assumptions=tuple(said),
    )
