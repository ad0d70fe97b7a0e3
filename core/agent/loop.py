"""One loop for any brain: think, call, and think again, within the budget."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import groupby
from uuid import uuid4

from ..errors import FieldhandError, StoppedError
from ..library.index import lend
from ..project.journal import digest
from ..tools.calls import Call
from ..tools.context import Run
from ..tools.executor import NOT_ASKED_FOR, Executor
from .conversation import Answer, Brain, Conversation, Reply, Turn

NO_ANSWER = "There is no answer."
_MOST_AT_ONCE = 4
# A question, or a verb used as a noun: "Drop in the price of feed".
_NO_PLAIN_ORDER = re.compile(r"\?|^\W*\w+ (in|on|of|about|from)\b", re.IGNORECASE)

log = logging.getLogger(__name__)


def answer(brain: Brain, executor: Executor, conversation: Conversation, run: Run) -> Answer:
    run = replace(run, proposer=brain.name)
    turn = Turn(run.question)
    conversation.turns.append(turn)
    try:
        reply = _until_reply(brain, executor, conversation, run)
    except StoppedError as stopped:
        reply = Reply("stopped", f"{stopped} {NO_ANSWER}", shown=())
    except FieldhandError as error:
        reply = Reply("failed", str(error), shown=())
    except Exception:
        log.exception("The brain %s failed", brain.name)
        reply = Reply(
            "failed", "Fieldhand met a fault of its own. Its log has the details.", shown=()
        )
    turn.answer = _concluded(turn, reply, run)
    return turn.answer


def _until_reply(brain: Brain, executor: Executor, conversation: Conversation, run: Run) -> Reply:
    turn, turn_id = conversation.turns[-1], uuid4().hex
    while True:
        run.cancel.check()
        run.budget.check()
        lend(run.project)
        move = brain.think(conversation, run)
        if isinstance(move, Reply):
            return move
        run.budget.spend_steps(len(move.calls) or 1)
        informed = replace(
            run,
            outside_text=tuple(conversation.outside_text),
            may_propose=_may_propose(executor, conversation, run),
        )
        for only_read, calls in groupby(move.calls, executor.only_reads):
            if only_read:
                with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
                    turn.steps += pool.map(partial(executor.execute, run=informed), calls)
                _end_if_stopped(turn)
                continue
            for call in calls:
                # A brain that repeats an outside call is told how the first one ended.
                key = digest([turn_id, call.tool, call.arguments])
                turn.steps.append(
                    executor.execute(call, informed, key if executor.acts_outside(call) else None)
                )
                _end_if_stopped(turn)


def _may_propose(executor: Executor, conversation: Conversation, run: Run) -> frozenset[str] | None:
    """Once a model has read other people's text, an act could be their wish.

    Only a plain order, given after the reading, is then taken as the person's own. A question may
    still name another program's tool.
    """
    *earlier, turn = conversation.turns
    if not run.may_propose:
        return run.may_propose
    if turn.outside_text:
        return frozenset()
    if _NO_PLAIN_ORDER.search(run.question) and any(one.outside_text for one in earlier):
        return frozenset(name for name in run.may_propose if executor.acts_outside(Call(name, {})))
    return run.may_propose


def _end_if_stopped(turn: Turn) -> None:
    if stopped := next((step for step in turn.steps if step.status == "stopped"), None):
        raise StoppedError(stopped.message)


def _concluded(turn: Turn, reply: Reply, run: Run) -> Answer:
    """What happened to the records is told by the steps, whatever the brain says."""
    status, text = reply.status, reply.text
    writes = [step for step in turn.steps if step.status in ("changed", "needs_approval")]
    made = [step for step in writes if step.status == "changed"]
    if status in ("stopped", "failed"):
        text += "".join(f" Already done: {step.message}." for step in made)
    elif writes:
        last = (made or writes)[-1].change
        if status == "declined" and last:
            text += f" {'Already done' if made else 'Waiting for approval'}: {last.summary}."
        status = "changed" if made else "needs_approval"
    elif status in ("changed", "needs_approval"):
        status, text = "failed", "Nothing was changed."
    shown = turn.steps if reply.shown is None else reply.shown
    return Answer(
        turn.question,
        status,
        text,
        run.proposer,
        tuple(step.result for step in shown if step.result),
        (made or writes)[-1].change if writes else None,
        reply.choices,
        reply.notes,
        tuple(turn.steps),
        round(1000 * run.budget.seconds_used, 1),
        reply.unsupported,
        "allow_changes" if any(step.message == NOT_ASKED_FOR for step in turn.steps) else None,
        run.budget.tokens_used,
        run.budget.dollars_used,
    )
