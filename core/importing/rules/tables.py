"""What one row of a table says about limits."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...library.splitting import Passage
from .spotting import Spotter, bounds_in, says, times_in, unit_in
from .statements import (
    Force,
    Remedy,
    Statement,
    as_high,
    blanked,
    clauses,
    good_values,
    is_hedged,
    names_of,
    of_sentence,
    only_carries_on,
    side_in,
    topic_of,
    with_its_end,
    with_remedies,
    without_asides,
)

_LOW_END = re.compile(r"(?i)\b(min|minimum|lower|lowest|low|from|at least|not below|floor)\b")
_HIGH_END = re.compile(r"(?i)\b(max|maximum|upper|highest|high|to|at most|not above|ceiling)\b")
_ACTION = re.compile(r"(?i)\b(actions?|what to do|response|remedy|corrective|correction|if|then)\b")
_BESIDE_THE_POINT = re.compile(
    r"(?i)\b(notes?|comments?|remarks?|frequency|often|method|instrument|meter|kit|result|reading|"
    r"measured|observed|actual|average|mean|typical|effects?|why|source|reference|no|date|when)\b"
)
_PLAIN_HEADER = re.compile(r"(?i)^\W*$|\b(range|value|level|spec|specification|threshold|keep|"
                           r"requirement|criteri\w+|guideline|rule|ok|good|green)s?\b")  # fmt: skip


def of_row(spotter: Spotter, passage: Passage) -> Iterator[Statement | Remedy]:
    cells = [cell.strip() for cell in passage.text.split("|")]
    headers = passage.header or ("",) * len(cells)
    if len(headers) != len(cells):
        return
    pairs = list(zip(headers, cells, strict=True))
    actions = [
        (h, c) for h, c in pairs if _ACTION.search(h) and len(c) > 3 and not _is_figure(spotter, c)
    ]
    figures = [(h, c) for h, c in pairs if (h, c) not in actions and _is_figure(spotter, c)]
    labels = [
        (h, c)
        for at, (h, c) in enumerate(pairs)
        if (h, c) not in (*actions, *figures) and (at == 0 or not _BESIDE_THE_POINT.search(h))
    ]
    label = " ; ".join(cell for _, cell in labels)
    is_toll = says(label, "deaths") and re.search(r"(?i)\b(per|a) day\b|\bdaily\b", label)
    if is_toll and "%" not in passage.text and not says(label, "whole_farm", "past"):
        for header, cell in figures:
            yield from _of_cell(spotter, passage, "deaths", (header, cell, ""), [])
        return
    if says(label, "past", "aside", "change"):
        return
    is_a_rule = any(says(h, "required") or _PLAIN_HEADER.search(h) for h, _ in figures if h)
    names = names_of(spotter.measures_in(label)) or spotter.column_called(label) * is_a_rule
    for header, cell in actions:
        if len(names) == 1 and (side_in(header) or not figures or len(actions) == 1):
            yield Remedy(names[0], side_in(header) or side_in(label), None, cell)
    if not figures and actions:  # "DO below 4 mg/L | Start the aerator"
        triggers = of_sentence(spotter, passage, f"If {cells[0]}", None, "")
        for one in triggers:
            yield from with_remedies([replace(one, quote=passage.text)], actions[0][1], "")
    own = [c.lower() for h, c in labels if re.search(r"(?i)species|stage|stock|crop|class", h)]
    for header, whole in figures:
        cell = without_asides(whole)
        if says(header, "past", "aside", "change") or says(cell, "past", "aside", "change"):
            continue
        measures = names_of(spotter.measures_in(header)) or names or [topic_of(spotter, passage)]
        if len(measures) == 1 and (measure := measures[0]):
            has_own_name = spotter.measures_in(header) or names or only_carries_on(spotter, label)
            if has_own_name or own:
                yield from _of_cell(spotter, passage, measure, (header, cell, label), own)


def _is_figure(spotter: Spotter, cell: str) -> bool:
    bounds = bounds_in(cell)
    opening = cell[: bounds[0].start] if bounds else ""
    return bool(bounds) and not spotter.measures_in(opening) and only_carries_on(spotter, opening)


def _of_cell(
    spotter: Spotter, passage: Passage, measure: str, texts: tuple[str, str, str], own: list[str]
) -> Iterator[Statement]:
    header, cell, label = texts
    bounds = bounds_in(cell)
    is_known = (
        says(header, "ideal", "required", "rule", "hazard")
        or any(one.search(header) for one in (_PLAIN_HEADER, _LOW_END, _HIGH_END))
        or spotter.measures_in(header)
        or spotter.stock_in(header)
        or times_in(header)
    )
    if not is_known or (
        _BESIDE_THE_POINT.search(header) and not says(header, "required", "hazard")
    ):
        return
    for bound, (start, end) in zip(bounds, clauses(cell, bounds), strict=True):
        clause, lead = cell[start:end], cell[start : bound.start]
        plain_label = blanked(label, spotter.measures_in(label))
        setting = passage.lead or passage.heading
        force: Force = "required"
        for text in (setting, plain_label, header, clause):  # The nearest words count most.
            force = _force_of(text) or force
        if re.search(r"(?i)\b(green|good)\b", header) and says(" ".join(passage.header), "hazard"):
            force = "ideal"
        is_low, is_high = (bool(one.search(header)) for one in (_LOW_END, _HIGH_END))
        if (
            bound.is_bare
            and force == "hazard"
            and (way := re.search(r"(?i)below|under|above|over", header))
        ):
            is_low = way[0].lower() in ("below", "under")
            is_high = not is_low
        if bound.is_bare:
            by_header = replace(bound, is_bare=False) if is_low else as_high(bound)
            good = (
                by_header
                if is_low != is_high
                else with_its_end(bound, f"{header}; {label}", measure)
            )
        else:
            good = good_values(bound, force, f"{header} {lead}", says(lead, "denial"))
        if good is None or is_hedged(f"{header} {label} {clause}", force):
            continue
        unit = good.unit or unit_in(cell) or unit_in(header) or unit_in(label)
        around = (clause, header, label)
        stock = next(filter(None, (names_of(spotter.stock_in(one)) for one in around[:2])), None)
        stock = stock or [one for one in own if not re.match(r"(all|any|both|-|—|$)", one)]
        times = next(filter(None, (names_of(times_in(one)) for one in around)), [None])
        for species in stock or names_of(spotter.stock_in(plain_label)) or [None]:
            for time in times:
                good = replace(good, unit=unit)
                yield Statement(measure, good, force, passage.text, passage, species, time)


def _force_of(text: str) -> Force | None:
    found: list[Force] = [one for one in ("hazard", "ideal", "required") if says(text, one)]
    is_mixed = len(found) > 1 and len(text) > 24
    return None if is_mixed or not found else found[0]
