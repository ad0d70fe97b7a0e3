"""Asks a suite's questions of a copy of its records. Nothing is approved, so nothing changes."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..agent.tracing import Trace
from ..assistant import Assistant
from ..errors import FieldhandError
from ..settings import ModelChoice
from . import judging
from .judging import Trajectory, Verdict
from .suites import Case, Suite

Importer = Callable[[Path, Path, Sequence[str]], object]
"""Takes a project, a suite's folder, and the arguments of one `fieldhand import`."""

_MOST_FAILURES_RUNNING = 3


@dataclass(frozen=True)
class Trial:
    case: Case
    verdict: Verdict
    trajectory: Trajectory
    status: str
    said: str
    ms: float
    """Of the last answer. Tokens and dollars are of the whole conversation."""
    tokens: int
    dollars: float


def _copy(source: Path, copy: Path) -> None:
    if not source.is_file():
        raise FieldhandError(f"There is no project at {source}.")
    try:
        with (
            closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as file,
            closing(sqlite3.connect(copy)) as other,
        ):
            file.backup(other)
    except sqlite3.Error as error:
        raise FieldhandError(f"{source.name} cannot be read: {error}.") from None


class Bench:
    """A suite, with its records made ready in `scratch`."""

    def __init__(self, suite: Suite, scratch: Path, importer: Importer) -> None:
        self._suite, self._projects = suite, dict[str | None, Path]()
        for number, name in enumerate(dict.fromkeys(case.project for case in suite.cases)):
            copy = self._projects[name] = scratch / f"records {number}.gpkg"
            if source := name or suite.site.project:
                _copy(suite.folder / source, copy)
            for arguments in () if name else suite.site.imports:
                importer(copy, suite.folder, arguments)

    def trials(self, choice: ModelChoice, trace: Trace) -> Iterator[Trial]:
        failures, today = 0, self._suite.site.today
        for (name, day), cases in groupby(self._suite.cases, lambda one: (one.project, one.today)):
            with Assistant.open(
                self._projects[name], today=day or today, on_event=trace.hear
            ) as brain:
                brain.use_model(choice, may_send=True)
                for case in cases:
                    trial = _tried(brain, case, trace)
                    failures = failures + 1 if trial.status == "failed" else 0
                    if failures == _MOST_FAILURES_RUNNING:
                        raise FieldhandError(f"{failures} questions running failed: {trial.said}")
                    yield trial


def _tried(assistant: Assistant, case: Case, trace: Trace) -> Trial:
    assistant.new_conversation()
    answers, verdict = [], "unanswered"
    for number, question in enumerate(case.ask, 1):
        trace.asked(question, tag=case.tag)
        answers.append(assistant.ask(question))
        verdict = judging.verdict(case.expect, answers[-1].report())
        trace.answered(answers[-1], verdict=verdict if number == len(case.ask) else None)
    last = answers[-1]
    return Trial(
        case,
        verdict,
        judging.trajectory(case, last.steps),
        last.status,
        last.text,
        last.ms,
        sum(one.tokens for one in answers),
        sum(one.dollars for one in answers),
    )
