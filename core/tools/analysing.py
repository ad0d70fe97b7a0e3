"""Analysis in code: a model's program, which reads the records through the executor."""

import ast
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import FieldhandError
from ..query.result import Result
from ..words.text import counted
from . import sandbox, tabulating
from .asking import calculate, describe, query
from .calls import Call
from .capping import records_of
from .context import Run
from .executor import Executor
from .limiting import check_limits
from .tool import Tool, tool

MOST_CALLS = 500
MOST_CELLS = 1_000_000
_SECONDS = 90
_MOST_REMARKS = 3
_CALLABLE = (query, describe, check_limits)
_UNCHECKED = "Worked out by a program that the model wrote. Steps shows it; nobody has checked it."


class _Program:
    """What a program may call, and what those calls came to."""

    def __init__(self, run: Run) -> None:
        self._run, self._executor = replace(run, role="viewer"), Executor((*_CALLABLE, calculate))
        self._calls = self._cells = 0
        self.cautions: list[str] = []
        self.lit: dict[str, np.ndarray] = {}
        self.is_charted = False

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        reading = {one.name: self._function(one) for one in _CALLABLE}
        own = {"highlight": self._highlight, "chart": self._chart, calculate.name: self._calculate}
        return reading | own

    @property
    def basis(self) -> str:
        return f"From {counted(self._calls, 'look-up')} in the records." * bool(self._calls)

    def _call(self, name: str, arguments: dict[str, Any]) -> Result:
        if self._calls == MOST_CALLS:
            raise RuntimeError(f"A program may make at most {MOST_CALLS} calls. Use group_by.")
        self._calls += 1
        step = self._executor.execute(Call(name, arguments), self._run)
        if step.result is None:
            raise ValueError(step.message)
        self.cautions += step.result.cautions
        return step.result

    def _function(self, called: Tool) -> Callable[..., list[dict[str, Any]]]:
        def function(first: Any = None, /, **arguments: Any) -> list[dict[str, Any]]:
            if first is not None:
                arguments |= first if isinstance(first, dict) else {"layer": first}
            result = self._call(called.name, arguments)
            self._cells += result.row_count * len(result.columns)
            if self._cells > MOST_CELLS:
                raise RuntimeError(
                    f"A program may read at most {MOST_CELLS:,} cells. Narrow the query, or group."
                )
            return records_of(result)

        return function

    def _highlight(self, layer: str, ids: Any) -> list[dict[str, Any]]:
        """Takes IDs or whole rows, and gives rows, so that a program may end with it."""
        table = self._run.project.snapshot.find(str(layer))
        if table is None or not table.layer.key or not table.shapes:
            raise ValueError(f"“{layer}” is not a layer on the map whose rows have IDs.")
        key, given = table.layer.key, [ids] if isinstance(ids, str | int | dict) else list(ids)
        wanted = [one.get(key) if isinstance(one, dict) else one for one in given]
        if not all(isinstance(one, str | int | float) for one in wanted):
            raise ValueError(f"highlight takes a list of each row's {key}.")
        if not wanted:
            return []
        named = {"layer": table.name, "where": [[{"column": key, "values": wanted}]]}
        result = self._call(query.name, named)
        for name, fids in result.highlight.items():
            self.lit[name] = np.union1d(self.lit.get(name, fids), fids)
        return records_of(result)

    def _calculate(self, expression: str) -> float | None:
        return self._call(calculate.name, {"expression": expression}).value

    def _chart(self, rows: Any) -> Any:
        self.is_charted = True
        return rows


def literals(program: str) -> list[Any]:
    """What the model itself wrote into a program, as against what the program found."""
    nodes = ast.walk(sandbox.check(program))
    return [node.value for node in nodes if isinstance(node, ast.Constant)]


@tool("Running the model's program", seconds=_SECONDS + 5)
def analyse(run: Run, program: str) -> Result:
    """Python, if query cannot say it. query(...) gives row dicts. End with a value, rows or
    chart(rows). Also: highlight(layer, ids)."""
    sandbox.check(program)
    reach, seconds = _Program(run), min(_SECONDS, run.budget.seconds_left)
    try:
        outcome = sandbox.run(program, reach.functions, run.cancel, seconds, run.today)
    except TimeoutError:
        run.budget.check()
        raise FieldhandError(f"The program was stopped after {_SECONDS} seconds.") from None
    result = tabulating.result_of(
        outcome.printed.strip() if outcome.value is None else outcome.value
    )
    return replace(
        result,
        basis=tuple(filter(None, [reach.basis])),
        cautions=(_UNCHECKED, *list(dict.fromkeys(reach.cautions))[:_MOST_REMARKS]),
        highlight=reach.lit,
        is_charted=reach.is_charted,
    )
