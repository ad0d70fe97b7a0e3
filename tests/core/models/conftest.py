import pytest

from fieldhand.core.assistant import Assistant
from fieldhand.core.models import connection
from fieldhand.core.tools.calls import Noted
from fieldhand.core.tools.context import Cancel
from model_server import PATIENCE
from support import TODAY


class Rig:
    """The farm with a scripted model, and all that a window would be told or asked."""

    def __init__(self, project, server):
        self.server, self.requests = server, server.requests
        self.events, self.proposals = [], []
        self.decision, self.on_event = "approved", lambda event: None
        self.assistant = Assistant(
            project,
            approver=self._approve,
            on_event=self._hear,
            today=TODAY,
            keeps_conversations=True,
        )

    def _approve(self, proposal):
        self.proposals.append(proposal)
        return self.decision

    def _hear(self, event):
        self.events.append(event)
        self.on_event(event)

    def use(self, provider="compatible", **options):
        self.assistant.use_model(self.server.choice(provider, **options))

    def ask(self, question, *moves, **options):
        self.server.play(*moves)
        self.cancel = Cancel()
        return self.assistant.ask(question, cancel=self.cancel, **options)

    def ask_and_stop(self, question, *moves, when):
        """Fails, rather than hangs, if Stop goes unheard."""
        self.on_event = lambda event: when(event) and self.cancel.set()
        answer = Cancel().run(lambda: self.ask(question, *moves), "asking", PATIENCE)
        self.on_event = lambda event: None
        return answer

    def noted(self, words):
        return [one for one in self.events if isinstance(one, Noted) and words in one.title]

    def rows(self, layer):
        return len(self.assistant.project.refresh().table(layer))


@pytest.fixture
def rig(farm, model_server, monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS", (0, 0, 0))
    rig = Rig(farm.project, model_server)
    rig.use()
    yield rig
    rig.use("builtin")
