"""Saves an answer as a case, with a copy of the records as they were, since it rests on them."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from ..agent.conversation import Answer
from ..errors import FieldhandError
from ..files import written_whole
from ..project import journal
from ..project.project import Project
from ..query.result import Result
from ..tools.toolbox import FOR_BRAINS, FOR_MODELS
from . import suites
from .suites import Case, Expected, Site

MOST_ROWS = 500
_MOST_EARLIER = 4
_WORDS_QUOTED = 12


def _of_table(result: Result) -> Expected:
    if result.row_count > MOST_ROWS:
        raise FieldhandError(f"A case may expect at most {MOST_ROWS} rows.")
    query, names = result.query, result.columns[0].values.cells()
    if query and query.order:
        return Expected(top=names) if query.limit == 1 else Expected(ranked=names)
    figures = result.columns[-1].values.cells() if result.columns[-1].is_figure else [None]
    if query and len(query.group_by) == 1 and not query.having and None not in figures:
        return Expected.model_validate({"groups": dict(zip(map(str, names), figures, strict=True))})
    return Expected(set=names)


def expected_of(answer: Answer) -> Expected:
    """Raises FieldhandError for an answer that cannot be a case."""
    if answer.status in ("declined", "clarify") and not any(step.change for step in answer.steps):
        return Expected(refuse=True)
    if any(one.query and one.query.selected for one in answer.results):
        raise FieldhandError("That answer rests on a selection, which a case cannot hold.")
    tables = [one for one in answer.results if one.columns]
    quotes = [citation.quote for one in answer.results for citation in one.citations]
    if answer.status != "answered" or not (answer.figure or tables or quotes):
        raise FieldhandError("Only a figure, a table, a quotation or a refusal can be a case.")
    if answer.figure:
        return Expected(value=answer.figure.value)
    if tables:
        return _of_table(tables[-1])
    return Expected(quote=" ".join(quotes[0].split()[:_WORDS_QUOTED]))


def case_of(answers: Sequence[Answer], today: date) -> Case:
    """Of the last answer. The questions before it are kept, since it may follow from them."""
    earlier = [one.question for one in answers[:-1] if one.question and not one.change]
    worked = [step.call.tool for step in answers[-1].steps if step.status == "ok"]
    # Another brain is not marked down for a tool that it was never offered.
    shared = {one.name for one in FOR_BRAINS} & {one.name for one in FOR_MODELS}
    return Case(
        tag="saved",
        ask=[*earlier[-_MOST_EARLIER:], answers[-1].question],
        expect=expected_of(answers[-1]),
        tools=list(dict.fromkeys(worked)) if worked and set(worked) <= shared else None,
        today=today,
    )


def _copy_of(project: Project, folder: Path) -> str:
    snapshot = project.refresh()
    with project.reading() as connection:
        state = [journal.latest(connection), *(one.revision for one in snapshot.tables.values())]
        copy = folder / f"records {journal.digest(state)[:10]}.gpkg"
        if not copy.exists():
            with written_whole(copy) as draft, closing(sqlite3.connect(draft)) as other:
                connection.backup(other)
    return copy.name


def save(case: Case, project: Project, folder: Path) -> str:
    questions, site = folder / suites.QUESTIONS, folder / suites.SITE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = questions.read_bytes().rstrip() if questions.exists() else b""
    except OSError as error:
        raise FieldhandError(f"{folder.name} cannot be written: {error.strerror}.") from None
    case = case.model_copy(update={"project": _copy_of(project, folder)})
    if not site.exists():
        with written_whole(site) as draft:
            begun = Site(today=case.today or date.today())
            draft.write_text(begun.model_dump_json(exclude_defaults=True), "utf-8")
    lines = [*filter(None, held.split(b"\n")), case.model_dump_json(exclude_none=True).encode()]
    with written_whole(questions, replace=True) as draft:
        draft.write_bytes(b"\n".join(lines) + b"\n")
    return f"Saved as case {len(lines)} of {folder.name}."
