"""What the window shows of a step or an answer."""

from dataclasses import replace

import numpy as np

from ..drawing.picking import combined
from ..query.result import Result
from ..query.selecting import Selection
from ..rounds.state import Summary
from ..tools.calls import Step
from .conversation import Answer, AnswerStatus

_STATUSES: dict[str, AnswerStatus] = {"ok": "answered", "changed": "changed", "stopped": "stopped"}


def answer_of(step: Step) -> Answer:
    """A step that a person ran directly, such as an import, told as an answer."""
    change = step.change if step.status == "changed" else None
    text = change.as_done if change else step.message
    if step.status == "denied":
        text = "You said no, so nothing was changed."
    status = _STATUSES.get(step.status, "declined")
    return Answer(
        "",
        status,
        text,
        change=change,
        notes=change.notes if change else (),
        steps=(step,),
        ms=step.ms,
    )


def in_parts(answer: Answer) -> Answer:
    """With each summary, such as the daily round's, replaced by the results that it sums up."""
    if not any(isinstance(result, Summary) for result in answer.results):
        return answer
    parts = []
    for result in answer.results:
        if isinstance(result, Summary):
            *more, last = result.parts
            parts += [*more, replace(last, cautions=(*result.cautions, *last.cautions))]
        else:
            parts.append(result)
    return replace(answer, results=tuple(parts))


def lists_rows(result: Result) -> bool:
    """A lone figure is nothing to visit."""
    return result.row_count > 1 or (result.row_count == 1 and result.value is None)


def highlight_of(answer: Answer) -> Selection:
    lit: dict[str, np.ndarray] = {}
    for result in answer.results:
        for layer, fids in result.highlight.items():
            both = combined({layer: lit[layer]}, {layer: fids}, False) if layer in lit else {}
            lit[layer] = both.get(layer, fids)
    for edit in answer.change.edits if answer.change else ():
        if edit.layer.shape and (kept := [row.fid for row in edit.rows if row.new and row.fid]):
            lit[edit.layer.name] = np.array(kept)
    return lit
