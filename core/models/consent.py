"""Asks before a project's data first leaves the machine, and shows what would go."""

from collections.abc import Sequence

from ..agent.conversation import Turn
from ..errors import FieldhandError, StoppedError
from ..settings import ModelChoice, Settings
from ..tools.calls import Call
from ..tools.context import Proposal, Run
from . import places, prompting
from .history import SUMMARY_TOKENS, notes_for, notes_text, summary

SENDING = "send_to_model"


def require(choice: ModelChoice, run: Run, earlier: Sequence[Turn]) -> None:
    destination, project = places.destination(choice), str(run.project.path.resolve())
    settings = Settings.load()
    agreed = settings.may_send.get(project, [])
    if destination is None or destination in agreed:
        return
    snapshot = run.project.snapshot
    shown = {
        "Your question": run.question,
        "This conversation so far": summary(earlier, SUMMARY_TOKENS) or "nothing yet",
        "With each answer": "the rows and figures that the model asks for, up to 25 rows a step",
        "Your notes": notes_text(snapshot, notes_for(snapshot, run.question)) or "none yet",
        "With every question": prompting.instructions(snapshot),
    }
    title = f"Send this project's data to {destination}, now and from now on"
    proposal = Proposal(Call(SENDING, shown), title, None, places.name_of(choice), run.question)
    with run.budget.paused():
        decision = run.approver(proposal) if run.approver else "denied"
    if decision == "aborted" or run.cancel.is_set:
        raise StoppedError("Stopped. Nothing was sent.")
    if decision != "approved":
        raise FieldhandError(f"Nothing was sent: this project's data may not go to {destination}.")
    settings.update(may_send=settings.may_send | {project: [*agreed, destination]})
