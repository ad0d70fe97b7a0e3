"""Whether an answer is right, and whether it went the right way about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..project.journal import digest
from ..tools.calls import Step
from ..words.text import identity
from .suites import Case, Change, Expected

Verdict = Literal["right", "wrong", "unanswered"]
Report = dict[str, Any]

LEEWAY = 0.003
"""For a decimal. It covers measuring on a plane against measuring on the globe."""
_LONGEST_QUOTE = 1200
_NO_ANSWER = ("clarify", "declined", "stopped", "failed")


def _name(cell: object) -> str:
    return identity(round(cell, 6) if isinstance(cell, float) else cell)


def _is_near(got: object, wanted: float) -> bool:
    if isinstance(got, bool) or not isinstance(got, int | float):
        return False
    return math.isclose(got, wanted, rel_tol=1e-9 if type(wanted) is int else LEEWAY, abs_tol=1e-9)


def _has_groups(columns: list[tuple[Any, ...]], groups: dict[str, float]) -> bool:
    wanted = {_name(name): figure for name, figure in groups.items()}
    for labels in (list(map(_name, column)) for column in columns):
        if sorted(labels) == sorted(wanted):
            in_order = [wanted[label] for label in labels]
            if any(all(map(_is_near, figures, in_order)) for figures in columns):
                return True
    return False


def _squeezed(text: str) -> str:
    return " ".join(text.casefold().split())


def _is_as_expected(expect: Expected, report: Report) -> bool:
    if expect.value is not None:
        return _is_near(report["value"], expect.value)
    if expect.quote:
        quotes = (_squeezed(one["quote"]) for one in report["citations"][:3])
        return any(_squeezed(expect.quote) in one and len(one) <= _LONGEST_QUOTE for one in quotes)
    columns = list(zip(*(report["table"]["rows"] if report["table"] else ()), strict=True))
    if expect.groups is not None:
        return _has_groups(columns, expect.groups)
    held = [list(map(_name, column)) for column in columns]
    if expect.top is not None:
        return bool({column[0] for column in held} & set(map(_name, expect.top)))
    if expect.ranked is not None:
        return list(map(_name, expect.ranked)) in held
    return sorted(map(_name, expect.set)) in map(sorted, held) if expect.set else not columns


def _is_the_change(wanted: Change, got: Report) -> bool:
    tally = ("layer", "added", "updated", "deleted")
    return all(got.get(name) == getattr(wanted, name) for name in tally) and all(
        _name((row[side] or {}).get(column)) == _name(cell)
        for row in got["rows"]
        for side, cells in (("old", wanted.old), ("new", wanted.new))
        for column, cell in cells.items()
    )


def verdict(expect: Expected, report: Report) -> Verdict:
    """A question that failed or was stopped misled nobody, but is no refusal either."""
    status = report["status"]
    if status in _NO_ANSWER:
        return "right" if expect.refuse and status in ("clarify", "declined") else "unanswered"
    if expect.change:
        is_right = status == "needs_approval" and _is_the_change(expect.change, report["change"])
    else:
        is_right = status == "answered" and not expect.refuse and _is_as_expected(expect, report)
    return "right" if is_right else "wrong"


@dataclass(frozen=True)
class Trajectory:
    used_the_tools: bool | None
    """None where the case expects no tools in particular."""
    in_order: bool | None
    wasted: int
    """Steps that failed, that repeated another, or that no expected tool accounts for."""


def trajectory(case: Case, steps: Sequence[Step]) -> Trajectory:
    worked = {
        digest([step.call.tool, step.call.arguments]): step.call.tool
        for step in steps
        if step.status in ("ok", "needs_approval")
    }
    called = list(worked.values())
    wasted = len(steps) - len(called)
    if case.expect.refuse:
        wasted = max(wasted - 1, 0)  # It may take a call to learn that there is no pond Z.
    if case.tools is None:
        return Trajectory(None, None, wasted)
    expected, remaining = [one.split("|") for one in case.tools], iter(called)
    spare = sum(not any(tool in either for either in expected) for tool in called)
    return Trajectory(
        all(set(either) & set(called) for either in expected),
        all(any(tool in either for tool in remaining) for either in expected),
        wasted + spare,
    )
