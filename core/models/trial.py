"""“Test connection”: one real tool call, on an empty project so that no data is sent."""

import tempfile
from pathlib import Path

from ..agent.conversation import Calls, Conversation, Turn
from ..errors import FieldhandError
from ..project.project import Project
from ..settings import ModelChoice
from ..tools.context import Cancel, Run
from ..tools.executor import Executor
from ..tools.toolbox import FOR_MODELS
from .brain import ModelBrain

_QUESTION = "Use the calculate tool to work out 17 * 23."


def try_model(choice: ModelChoice, cancel: Cancel) -> str:
    """What to tell the person. Raises FieldhandError if the model cannot do the work."""
    brain = ModelBrain(choice, may_send=True)
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "trial.gpkg"))
        try:
            run = Run(
                project, role="viewer", question=_QUESTION, cancel=cancel, budget=brain.budget()
            )
            move = brain.think(Conversation([Turn(_QUESTION)]), run)
            step = (
                Executor(FOR_MODELS).execute(move.calls[0], run)
                if isinstance(move, Calls)
                else None
            )
        finally:
            brain.close()
            project.close()
    if step is None or step.result is None or step.result.value != 17 * 23:
        raise FieldhandError(
            f"{brain.name} answered, but did not make the tool call that it was asked for."
        )
    return f"{brain.name} made a correct tool call in {run.budget.seconds_used:.1f} s."
