"""What the window shows of a step or an answer."""

import numpy as np

from ..query.selecting import Selection
from ..tools.calls import Step
from .conversation import Answer, AnswerStatus

_STATUSES: dict[str, AnswerStatus] = {"ok": "answered", "changed": "changed", "stopped": "stopped"}


def answer_of(step: Step) -> Answer:
    """A step that a person ran directly, such as an import, told as an answer."""
    change = step.change if step.status == "changed" else None
    text = f"Done: {change.summary[:1].lower()}{change.summary[1:]}." if change else step.message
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


def highlight_of(answer: Answer) -> Selection:
    lit: dict[str, np.ndarray] = {}
    for result in answer.results:
        for layer, fids in result.highlight.items():
            lit[layer] = np.union1d(lit[layer], fids) if layer in lit else fids
    for edit in answer.change.edits if answer.change else ():
        if edit.layer.shape and (kept := [row.fid for row in edit.rows if row.new and row.fid]):
            lit[edit.layer.name] = np.array(kept)
    return lit
