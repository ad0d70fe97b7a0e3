"""Puts what was found into words."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from ..measures.limits import GENERAL_SOURCE
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..query.result import Result, ResultColumn
from ..words import dates
from ..words.text import counted, listed, plural, sentence
from .collector import NEEDS_ACTION, UNKNOWN, Standing, standings, without_the_limits
from .faults import Check, Finding
from .inspector import CHECKS, NEEDS
from .state import Round, Summary

MARKS = {NEEDS_ACTION: "▲", UNKNOWN: "?", "within limits": "✓", "overdue": "■", "fault": "◆"}
_MOST_NAMED, _MOST_TOLD = 5, 2


def _called(standing: Standing, names: Sequence[str]) -> str:
    noun = standing.things.noun
    if len(names) > _MOST_NAMED:
        return counted(len(names), noun)
    return f"{sentence(noun if len(names) == 1 else plural(noun))} {listed(names)}"


def standing_lines(standing: Standing) -> list[tuple[str, str]]:
    """Each line's status, and its words."""
    lines = []
    for status, one, many in (
        (NEEDS_ACTION, "needs action", "need action"),
        (UNKNOWN, "cannot be called safe", "cannot be called safe"),
        ("within limits", "is within limits", "are within limits"),
    ):
        if names := standing.named(status):
            lines.append((status, f"{_called(standing, names)} {many if names[1:] else one}."))
    return lines


def alert(snapshot: Snapshot, today: date) -> str:
    """The breaches of the limits as they stand; nothing, if there are none."""
    said = []
    for standing in standings(snapshot, today)[0]:
        if 0 < standing.failing.row_count <= _MOST_TOLD:
            said.append(without_the_limits(standing.failing))
        elif standing.failing.row_count:
            said.append(standing_lines(standing)[0][1])
        if standing.failing.row_count and any(
            GENERAL_SOURCE in c for c in standing.failing.cautions
        ):
            said[-1] += " (By general ranges, not this farm's own.)"
    return "\n".join(f"{MARKS[NEEDS_ACTION]} {words}" for words in said)


def finding_line(finding: Finding) -> str:
    places = range(min(len(finding.rows), 50))
    names = list(dict.fromkeys(finding.tell(place)[0] for place in places))
    is_short = len(finding.rows) <= len(places) and len(", ".join(names)) <= 60
    which = f": {'; '.join(names)}" if is_short else ""
    return f"{finding.title}{which}."


def lines(state: Round) -> list[tuple[str, str]]:
    """The whole round in brief, the gravest first."""
    if not any(map(len, state.snapshot.tables.values())):
        return [(UNKNOWN, "There are no records to inspect yet.")]
    found = [line for standing in state.standings for line in standing_lines(standing)]
    found += [(UNKNOWN, trouble) for trouble in state.troubles]
    found += [("overdue", finding_line(one)) for one in state.overdue]
    found += [("fault", finding_line(one)) for one in state.faults]
    order = (NEEDS_ACTION, UNKNOWN, "overdue", "fault", "within limits")
    found.sort(key=lambda line: order.index(line[0]))
    made = {one.check for one in state.findings}
    clear = ["overdue visits"] * ("overdue" in made and not state.overdue)
    clear += ["data faults"] * bool(made - {"overdue"} and not state.faults)
    if clear:
        found.append(("within limits", f"No {listed(clear, 'or')} were found."))
    return found or [(UNKNOWN, "None of the checks applies to these records.")]


def coverage(findings: Sequence[Finding], checks: Collection[Check] = tuple(CHECKS)) -> Result:
    """What was looked for, so that finding nothing is never taken for more than it is."""
    rows = []
    for check in checks:
        made = [one for one in findings if one.check == check]
        layers = listed(dict.fromkeys(one.table.layer.label for one in made))
        found = "found" if any(len(one.rows) for one in made) else "none found"
        where = (found, layers) if made else ("not checked", f"needs {NEEDS[check]}")
        rows.append((CHECKS[check], *where))
    headings, cells = ("check", "outcome", "where"), zip(*rows, strict=True)
    columns = (
        ResultColumn(h, h, Values.of("text", c)) for h, c in zip(headings, cells, strict=True)
    )
    return Result("What was checked.", "the checks that these records allow", tuple(columns))


def _scope(findings: Sequence[Finding], checks: Collection[Check]) -> tuple[str, ...]:
    made = {one.check for one in findings}
    done = listed(CHECKS[check] for check in checks if check in made)
    left = "; ".join(f"{CHECKS[c]} (needs {NEEDS[c]})" for c in checks if c not in made)
    return (*[f"Looked for {done}."] * bool(done), *[f"Not checked: {left}."] * bool(left))


def of_round(state: Round) -> Summary:
    title = f"Daily round, {dates.spoken(state.today)}"
    said = [f"{MARKS[status]} {words}" for status, words in lines(state)]
    parts = [
        replace(one.failing, cautions=(without_the_limits(one.failing), *one.failing.cautions))
        if one.failing.row_count
        else replace(one.everything, highlight={})
        for one in state.standings
    ]
    parts += [one.result(state.snapshot) for one in (*state.overdue, *state.faults)]
    basis = _scope(state.findings, CHECKS)
    if not state.standings and not state.troubles:
        basis += ("No readings here have limits to be checked against.",)
    headline = "\n".join([title, *said])
    parts.append(Result(title, "the daily round", basis=basis))
    return Summary(headline, "the daily round", basis=basis, parts=tuple(parts), round=state)


def of_findings(
    snapshot: Snapshot, findings: Sequence[Finding], checks: Collection[Check], layer: str = ""
) -> Summary:
    found = [one for one in findings if len(one.rows)]
    made, where = {one.check for one in findings}, f" in {layer}" * bool(layer)
    sought = listed((CHECKS[check] for check in checks if check in made), "or")
    headline = "\n".join(map(finding_line, found)) or f"Found no {sought}{where}."
    basis, reading = _scope(findings, checks), f"a search for faults{where}"
    parts = [one.result(snapshot) for one in found]
    parts.append(Result(headline, reading, basis=basis))
    return Summary(headline, reading, basis=basis, parts=tuple(parts))
