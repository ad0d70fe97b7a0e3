"""The daily round, or an answer, as a few plain lines to paste into a message."""

from collections.abc import Sequence

from ..agent.conversation import Answer
from ..errors import FieldhandError
from ..measures.limits import GENERAL_SOURCE
from ..query.headline import cell_words
from ..query.result import Result
from ..rounds import writer
from ..rounds.collector import NEEDS_ACTION
from ..rounds.state import Round
from ..words import dates

_MOST_LINES, _MOST_ROWS, _MOST_ANSWERS = 5, 5, 5


def _joined(lines: Sequence[str]) -> str:
    return "\n".join(
        " ".join("".join(c if c.isprintable() else " " for c in line).split()) for line in lines
    )


def of_round(state: Round, project: str) -> str:
    lines = [f"{project}: daily round, {dates.spoken(state.today)}"]
    for breach in state.breaches:
        # An action is never cut short: its last words may be the warning.
        lines += [f"▲ {breach.words(state.today)}", *(f"Do: {action}" for action in breach.actions)]
    cautions = (caution for one in state.standings for caution in one.everything.cautions)
    rest = [
        f"{writer.MARKS[status]} {words}"
        for status, words in writer.lines(state)
        if status != NEEDS_ACTION or not state.breaches
    ]
    lines += rest[:_MOST_LINES]
    if rest[_MOST_LINES:]:
        lines.append(f"And {len(rest) - _MOST_LINES} more in the full round.")
    lines += dict.fromkeys(
        c for c in cautions if GENERAL_SOURCE in c or c.startswith("Not checked")
    )
    return _joined(lines)


def of_answers(answers: Sequence[Answer]) -> str:
    if not answers:
        raise FieldhandError("There are no answers to copy yet.")
    told = [_joined(_lines(answer)) for answer in answers[-_MOST_ANSWERS:]]
    cut = [f"The last {_MOST_ANSWERS} of {len(answers)} answers."] * (len(answers) > _MOST_ANSWERS)
    return "\n\n".join([*cut, *told])


def _lines(answer: Answer) -> list[str]:
    lines = (
        [answer.question] if answer.question and not answer.text.startswith(answer.question) else []
    )
    lines += answer.text.splitlines()
    if answer.unsupported:
        lines.append(f"Not in the records, so do not rely on: {'; '.join(answer.unsupported)}")
    for result in answer.results:
        lines += _rows(result, answer.text) if len(answer.results) == 1 else []
        lines += [f"Note: {caution}" for caution in result.cautions]
        # Each breach has its own rule; but of a search's passages, the best will do.
        for citation in result.citations[: None if result.columns else 1]:
            quote = f"“{citation.quote}” " * (citation.quote not in answer.text)
            page = f", page {citation.page}" if citation.page else ""
            lines.append(f"{quote}({citation.document}{page})")
    return lines


def _rows(result: Result, said: str) -> list[str]:
    """Where the headline has not already named them all."""
    columns, rows = result.columns[: min(result.leading or 3, 3)], range(result.row_count)
    if len(rows) < 2 or all(cell_words(columns[0], row) in said for row in rows):
        return []
    shown = [
        "- " + ", ".join(f"{c.label} {cell_words(c, row)}" for c in columns)
        for row in rows[:_MOST_ROWS]
    ]
    return shown + [f"- and {len(rows) - _MOST_ROWS:,} more"] * (len(rows) > _MOST_ROWS)
