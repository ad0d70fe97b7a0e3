import threading
from dataclasses import dataclass

from fieldhand.core.agent import loop
from fieldhand.core.agent.conversation import Calls, Conversation, Reply
from fieldhand.core.tools.calls import Call
from fieldhand.core.tools.context import Budget, Cancel, Run
from fieldhand.core.tools.executor import Executor
from fieldhand.core.tools.tool import tool
from fieldhand.core.tools.toolbox import FOR_BRAINS
from support import approve, column, deny

SUM = Calls((Call("calculate", {"expression": "1 + 1"}),))
EDIT = Calls((Call("update_records", {"layer": "ponds", "values": {"ph": 7}}),))
DONE = Reply("answered", "Done.")


class Scripted:
    """Makes these moves in turn, and then the last one for ever."""

    name = "Scripted"

    def __init__(self, *moves):
        self.moves = list(moves)

    def think(self, conversation, run):
        move = self.moves.pop(0) if len(self.moves) > 1 else self.moves[0]
        return move(conversation, run) if callable(move) else move


def answer(farm, *moves, tools=(), approver=approve, **context):
    run = Run(farm.project, approver=approver, **context)
    return loop.answer(Scripted(*moves), Executor([*FOR_BRAINS, *tools]), Conversation(), run)


@dataclass
class HandClock(Budget):
    now: float = 0

    @property
    def seconds_used(self):
        return self.now


def test_a_brain_that_never_ends_is_stopped_at_the_step_limit(farm):
    got = answer(farm, SUM, budget=Budget(steps=3))
    assert (got.status, len(got.steps), got.report()["value"]) == ("stopped", 3, None)
    assert "3 steps" in got.text


def test_moves_that_call_nothing_use_up_steps_too(farm):
    assert "3 steps" in answer(farm, Calls(()), budget=Budget(steps=3, seconds=5)).text


def test_the_time_limit_stops_the_loop(farm):
    def ponder(conversation, run):
        run.budget.now += 50
        return SUM

    got = answer(farm, ponder, budget=HandClock(seconds=120))
    assert (got.status, len(got.steps)) == ("stopped", 3) and "time limit" in got.text


def test_stop_ends_the_wait_for_a_running_tool(farm):
    released = threading.Event()

    @tool("Waiting")
    def press_stop(run: Run):
        """Is still running when Stop is pressed."""
        run.cancel.set()
        released.wait(10)
        return {}

    got = answer(farm, Calls((Call("press_stop", {}),)), DONE, tools=[press_stop])
    released.set()
    assert (got.status, got.steps[0].status) == ("stopped", "stopped")


def test_stop_during_the_dialog_outranks_a_yes(farm):
    cancel = Cancel()
    got = answer(farm, EDIT, DONE, cancel=cancel, approver=lambda one: cancel.set() or "approved")
    assert got.status == "stopped" and 7 not in column(farm, "ponds", "ph")


def test_a_stopped_run_owns_up_to_what_it_changed(farm):
    got = answer(farm, EDIT, SUM, budget=Budget(steps=2))
    assert got.status == "stopped" and "Already done: Set pH to 7" in got.text


def test_a_denial_goes_back_to_the_brain(farm):
    def tell(conversation, run):
        return Reply("answered", conversation.turns[-1].steps[0].status)

    assert answer(farm, EDIT, tell, approver=deny).text == "denied"


def test_the_steps_say_what_changed_whatever_the_brain_claims(farm):
    claim = Reply("changed", "I have changed it.")
    assert answer(farm, EDIT, claim, approver=deny).text == "Nothing was changed."
    assert answer(farm, EDIT, claim, approver=None).status == "needs_approval"
    assert answer(farm, EDIT, DONE).status == "changed"


def test_a_brain_cannot_repeat_an_outside_call_within_a_question(farm):
    sent = []

    @tool("Sending", "outside")
    def send(run: Run):
        """Takes effect, and then loses its connection."""
        sent.append(1)
        raise TimeoutError

    got = answer(farm, Calls((Call("send", {}),)), tools=[send], budget=Budget(steps=3))
    assert sent == [1] and {step.status for step in got.steps} == {"outcome_unknown"}


def test_a_brain_that_crashes_fails_without_a_traceback(farm):
    got = answer(farm, lambda conversation, run: 1 / 0)
    assert got.status == "failed" and "division" not in got.text


def test_a_brain_sees_earlier_turns_until_a_new_conversation(farm):
    farm.brain = Scripted(
        lambda conversation, run: Reply("answered", conversation.turns[0].question)
    )
    assert [farm.ask(question).text for question in ("one", "two")] == ["one", "one"]
    farm.new_conversation()
    assert farm.ask("three").text == "three"
