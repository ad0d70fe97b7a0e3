"""The daily round, or a conversation, as a PDF."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from reportlab.lib.colors import HexColor
from reportlab.platypus import Table

from ..agent.conversation import Answer
from ..agent.showing import highlight_of
from ..drawing.charts import Chart, chart_for
from ..drawing.palette import LIGHT
from ..drawing.shading import shading_of
from ..errors import FieldhandError
from ..project.snapshot import Snapshot
from ..query.inputs import assuming
from ..query.result import Citation, Result
from ..rounds import writer
from ..rounds.collector import MOST_LINES, Breach
from ..rounds.faults import Finding
from ..rounds.state import Round
from ..words import dates
from ..words.text import counted, listed, plural, sentence
from . import tables
from .figures import Charts, Map
from .paper import WIDTH, Paper, shortened

MOST_ANSWERS = 100
_MOST_ROWS, _MOST_FAULTS, _MOST_LATEST, _MOST_CHARTS = 100, 12, 25, 6
_STATUSES = {
    "clarify": "Asked back, and not answered.",
    "declined": "Not answered.",
    "needs_approval": "Not approved, so nothing was changed.",
    "stopped": "Stopped.",
    "failed": "Failed.",
}


def save_round(state: Round, project: str, path: Path, replace: bool = False) -> str:
    paper, snapshot = (
        Paper("Daily round", f"{project} · {dates.spoken(state.today)}"),
        state.snapshot,
    )
    _add_summary(paper, state)
    if state.breaches:
        paper.write("What to do", "heading")
    for breach in state.breaches:
        _add_breach(paper, breach, state.today)
    found = {one: one.result(snapshot) for one in (*state.overdue, *state.faults)}
    concerned = (*(one.failing for one in state.standings), *found.values())
    if Map.can_show(snapshot):
        lit = highlight_of(Answer("", "answered", "", results=concerned))
        paper.add(Map(paper, snapshot, lit, "Needs attention", 215))
    for standing in state.standings:
        paper.write(f"{sentence(plural(standing.things.noun))} against the limits", "heading")
        _add_cautions(paper, standing.everything.cautions)
        tables.add_result(paper, standing.gravest_first(), _MOST_ROWS)
        paper.write(f"{sentence(standing.everything.reading)}.", "small")
    charts = [c for one in state.trends if (c := _chart(snapshot, one, state.today))][:_MOST_CHARTS]
    if charts:
        paper.write("Leading up to each breach", "heading", room=200)
    across = 2 if all(len(chart.series) == 1 for chart in charts) else 1
    for place in range(0, len(charts), across):
        paper.add(Charts(charts[place : place + across]))
    if charts and any(one.result.row_count > MOST_LINES for one in state.breaches):
        paper.write(f"Each chart shows at most the worst {MOST_LINES}.", "small")
    for title, findings in (("Overdue visits", state.overdue), ("Data faults", state.faults)):
        if findings:
            paper.write(title, "heading", room=150)
        for finding in findings:
            _add_finding(paper, finding, found[finding])
    _add_latest(paper, state)
    with paper.together():
        paper.write("What was checked", "heading", room=175)
        tables.add_result(paper, writer.coverage(state.findings), _MOST_ROWS)
        _add_sources(paper, snapshot, [one.everything for one in state.standings], state.breaches)
    return paper.save(path, replace)


def _add_summary(paper: Paper, state: Round) -> None:
    rows = [
        [
            paper.paragraph(writer.MARKS[status], "subheading", colour=tables.COLOURS[status]),
            paper.paragraph(words, "subheading" if status == "needs action" else "body"),
        ]
        for status, words in writer.lines(state)
    ]
    look = [
        ("BACKGROUND", (0, 0), (-1, -1), HexColor(LIGHT.window)),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (0, -1), 10),
        ("TOPPADDING", (0, 0), (-1, 0), 8),
        ("BOTTOMPADDING", (0, -1), (-1, -1), 8),
    ]
    paper.add(Table(rows, [26, WIDTH - 26], style=look))


def _add_breach(paper: Paper, breach: Breach, today: date) -> None:
    result, actions = breach.result, breach.actions
    parts = [paper.paragraph(breach.words(today), "subheading", spaceBefore=0)]
    for action in actions:
        quoted = next((one for one in result.citations if action in one.quote), None)
        parts.append(paper.paragraph(f"“{action}”" if quoted else action))
        if quoted:
            parts.append(paper.paragraph(_place(quoted), "small"))
    if not actions:
        parts.append(paper.paragraph("The limits do not say what to do about this.", "small"))
    paper.panel(parts, LIGHT.danger)


def _add_finding(paper: Paper, finding: Finding, result: Result) -> None:
    paper.write(finding.title, "subheading", room=95)
    tables.add_table(paper, result.columns, range(min(result.row_count, _MOST_FAULTS)))
    cut = f"The first {_MOST_FAULTS} of {len(finding.rows):,} rows are shown. "
    notes = " ".join([f"Rule: {finding.rule}", *finding.notes])
    paper.write(cut * (len(finding.rows) > _MOST_FAULTS) + notes, "small")


def _add_latest(paper: Paper, state: Round) -> None:
    if state.latest:
        paper.write("Latest figures", "heading", room=150)
    for result in state.latest:
        assert result.query
        paper.write(sentence(state.snapshot.table(result.query.layer).layer.label), "subheading")
        tables.add_result(paper, result, _MOST_LATEST)
        _add_cautions(paper, result.cautions)


def _add_sources(
    paper: Paper, snapshot: Snapshot, checks: Sequence[Result], breaches: Sequence[Breach]
) -> None:
    paper.write("Sources", "heading", room=70)
    held = listed(f"{t.layer.label} ({counted(len(t), 'row')})" for t in snapshot.tables.values())
    paper.write(f"Records: {held or 'none'}.", "small")
    for line in dict.fromkeys(line for result in checks for line in result.basis):
        paper.write(line, "small")
    if not checks:
        paper.write("No readings here have limits to be checked against.", "small")
    given = {action for breach in breaches for action in breach.actions}
    cited = (*checks, *(breach.result for breach in breaches))
    for citation in dict.fromkeys(one for result in cited for one in result.citations):
        if citation.quote not in given:
            paper.write(" ".join(f"{_place(citation)}: “{citation.quote}”".split()), "small")


def _place(citation: Citation) -> str:
    page = f"page {citation.page}" if citation.page else ""
    return ", ".join(filter(None, [citation.document, citation.heading, page]))


def _add_cautions(paper: Paper, cautions: Iterable[str]) -> None:
    for caution in cautions:
        paper.write(f"⚠ {caution}", "caution")


def _chart(snapshot: Snapshot, result: Result, today: date) -> Chart | None:
    with suppress(FieldhandError):  # A saved answer may be about a column that has since gone.
        given = result.query.given if result.query else {}
        return chart_for(assuming(snapshot, given), result, today, {})
    return None


def save_conversation(
    snapshot: Snapshot,
    answers: Sequence[Answer],
    project: str,
    today: date,
    path: Path,
    replace: bool = False,
) -> str:
    if not answers:
        raise FieldhandError("There are no answers to save yet.")
    paper = Paper("Questions and answers", f"{project} · {dates.spoken(today)}")
    if len(answers) > MOST_ANSWERS:
        _add_cautions(paper, [f"These are the last {MOST_ANSWERS} of {len(answers):,} answers."])
    has_figures = False
    for answer in answers[-MOST_ANSWERS:]:
        with paper.together():
            _add_answer(paper, answer)
            charted = [_add_result(paper, snapshot, one, answer, today) for one in answer.results]
            paper.write(" ".join(answer.notes), "small")
            is_mapped = _add_map(paper, snapshot, answer, 1 + any(charted))
        has_figures |= is_mapped or any(charted)
    if has_figures:
        paper.write(
            "Answers and tables are as they were given. Maps, and charts of the rows behind an"
            f" answer, are drawn from the records as they stand on {dates.spoken(today)}.",
            "small",
            spaceBefore=14,
        )
    return paper.save(path, replace)


def _add_map(paper: Paper, snapshot: Snapshot, answer: Answer, fewest: int) -> bool:
    lit = {
        name: fids
        for name, fids in highlight_of(answer).items()
        if name in snapshot.tables and len(fids)
    }
    # A map with every tree lit shows nothing of the answer.
    is_all = all(len(fids) >= len(snapshot.tables[name]) for name, fids in lit.items())
    is_dull = is_all or sum(map(len, lit.values())) < fewest
    if (is_dull and not shading_of(snapshot, answer.results)) or not Map.can_show(snapshot):
        return False
    # It may fall on the next page, away from its question.
    paper.write(f"Map for “{shortened(' '.join(answer.question.split()), 100)}”", "small", room=235)
    paper.add(
        Map(paper, snapshot, lit, "In this answer", 180, is_close=True, results=answer.results)
    )
    return True


def _add_answer(paper: Paper, answer: Answer) -> None:
    paper.write(
        sentence(shortened(" ".join(answer.question.split()), 400)) or "A change", "heading"
    )
    if answer.status in _STATUSES:
        paper.write(_STATUSES[answer.status], "caution")
    paper.write(answer.text)
    if answer.unsupported:
        doubted = "; ".join(answer.unsupported)
        told = f"⚠ Not in the records or any result, so do not rely on: {doubted}"
        paper.write(told, colour=LIGHT.danger)
    if answer.brain not in ("", "Built-in"):
        paper.write(f"Worded by a language model: {answer.brain}.", "small")


def _add_result(
    paper: Paper, snapshot: Snapshot, result: Result, answer: Answer, today: date
) -> bool:
    """Returns whether it has a chart."""
    _add_cautions(paper, result.cautions)
    if result.row_count > 1 or (result.row_count and len(result.columns) > 2):
        tables.add_result(paper, result, _MOST_ROWS)
    for citation in result.citations:
        quote = [paper.paragraph(f"“{citation.quote}”")] * (citation.quote not in answer.text)
        paper.panel([*quote, paper.paragraph(f"Source: {_place(citation)}", "small")])
    paper.write(" ".join([f"Read as: {result.reading}.", *result.basis]), "small")
    chart = _chart(snapshot, result, today) if result.row_count > 1 else None
    if chart:
        paper.add(Charts([chart]))
    return chart is not None
