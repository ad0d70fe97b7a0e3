"""A language model as a brain. Code, not the model, decides whether its answer stands."""

from dataclasses import dataclass, field

from pydantic_ai.messages import ModelResponse

from ..agent.conversation import AnswerStatus, Calls, Conversation, Reply, Turn
from ..agent.evidence import Evidence
from ..errors import FieldhandError, StoppedError
from ..project.journal import digest
from ..settings import ModelChoice
from ..tools.calls import Call, Noted, Step, Wrote
from ..tools.context import Budget, Run
from ..tools.toolbox import FOR_MODELS
from ..words.text import counted, listed
from . import consent, places, web
from .connection import Connection
from .coverage import left_out
from .dialects import ASK, CANNOT, Constrained, Dialect, Move, Native
from .history import History, steps_summary, summary
from .keys import without_keys
from .prompting import tokens_in

MOST_FAILED_ROUNDS = 3
_MARKS: dict[str, AnswerStatus] = {CANNOT: "declined", ASK: "clarify"}


@dataclass
class _Attempt:
    """What the model has done so far about one question."""

    made: set[str] = field(default_factory=set)
    failed_rounds: int = 0
    sent_back: set[str] = field(default_factory=set)
    shown_from: int = 0
    """Steps before this one belong to a reading that was sent back."""
    notes: list[str] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)


class ModelBrain:
    def __init__(self, choice: ModelChoice, may_send: bool = False) -> None:
        self.choice, self.name = choice, places.name_of(choice)
        self._may_send = may_send
        self._connection: Connection | None = None

    def budget(self) -> Budget:
        return Budget(
            self.choice.steps, self.choice.seconds, self.choice.tokens, self.choice.dollars
        )

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self, conversation: Conversation, run: Run) -> tuple[Connection, Dialect]:
        if not self._may_send:
            consent.require(self.choice, run, summary(conversation.turns[:-1], 2000))
        if self._connection is None or not self._connection.is_open:
            self.close()
            self._connection = Connection(self.choice, run)
        can_search = self.choice.web_search and self.choice.provider in ("anthropic", "openai")
        calls_tools = self._connection.abilities.calls_tools
        return self._connection, Native(FOR_MODELS, can_search) if calls_tools else Constrained(
            FOR_MODELS
        )

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        turn = conversation.turns[-1]
        connection, dialect = self._connect(conversation, run)
        history = self._caught_up(conversation, run, dialect)
        attempt: _Attempt = turn.memo
        while True:
            if attempt.failed_rounds >= MOST_FAILED_ROUNDS:
                why = f" The last error: {turn.steps[-1].message}" if turn.steps else ""
                return Reply(
                    "declined", f"{self.name} could not make a call that works.{why}", shown=()
                )
            history = self._within_context(conversation, run, connection, dialect)
            run.budget.check_spending(history.tokens() + tokens_in(dialect.schema_text))
            response = connection.request(
                history.with_unsent(),
                dialect.parameters(has_results=bool(turn.steps)),
                run,
                lambda written: run.emit(
                    Wrote(_unmarked(dialect.visible(written))[1], parent=run.parent)
                ),
            )
            _refuse_if_cut(response, self.name)
            history.add_reply(response)
            attempt.passages += web.note_searches(response, conversation, run)
            move = dialect.read(response)
            if not move.calls:
                if reply := self._judged(move, conversation, run, history):
                    return reply
            elif _repeats_a_failure(move, turn):
                history.awaited = [(one, Call(one.tool, {})) for one in move.calls]
                attempt.failed_rounds = MOST_FAILED_ROUNDS
            elif calls := _calls_of(move, turn, run, history):
                return calls
            else:
                _return_results(history, turn.steps, dialect)
                attempt.failed_rounds += 1

    def _caught_up(self, conversation: Conversation, run: Run, dialect: Dialect) -> History:
        """The history, with the results of its last calls and any new question added."""
        turn, instructions = conversation.turns[-1], dialect.instructions(run.project.refresh())
        history: History | None = conversation.memos.get(self.choice)
        if history:
            ended = _return_results(
                history, [step for one in conversation.turns for step in one.steps], dialect
            )
            if turn.memo is not None:
                turn.memo.failed_rounds += all(step.status == "error" for step in ended)
                return history
        turn.memo = _Attempt()
        if history is None or history.instructions != instructions:
            history = conversation.memos[self.choice] = History(instructions)
        history.tell(summary(conversation.turns[history.turns_told : -1], 2000) + _question(run))
        history.turns_told = len(conversation.turns)
        return history

    def _within_context(
        self, conversation: Conversation, run: Run, connection: Connection, dialect: Dialect
    ) -> History:
        history: History = conversation.memos[self.choice]
        size = connection.abilities.context_tokens
        room = size - connection.reply_tokens - tokens_in(dialect.schema_text)
        if history.tokens() <= room:
            return history
        *earlier, turn = conversation.turns
        fresh = History(history.instructions, turns_told=history.turns_told)
        current = _question(run) + steps_summary(turn.steps)
        told = summary(earlier, (room - fresh.tokens() - tokens_in(current)) // 3) + current
        fresh.tell(told)
        if fresh.tokens() > room:
            raise FieldhandError(
                f"That does not fit in the {size:,} tokens that {self.name} can hold."
                " Give it a larger context, or ask something shorter."
            )
        note = "The conversation was summarised to fit the model's memory."
        run.emit(Noted(note, {"summary": told}, parent=run.parent))
        turn.memo.notes.append(note)
        conversation.memos[self.choice] = fresh
        return fresh

    def _judged(
        self, move: Move, conversation: Conversation, run: Run, history: History
    ) -> Reply | None:
        """The reply, or None if it went back to the model. Each check sends it back only once."""
        turn = conversation.turns[-1]
        attempt: _Attempt = turn.memo
        status, text = _unmarked(without_keys(move.text))
        if not text:
            raise FieldhandError(f"{self.name} gave an empty answer.")
        steps = turn.steps[attempt.shown_from :] or turn.steps
        if (
            status == "answered"
            and steps
            and not any(step.status in ("ok", "changed") for step in steps)
        ):
            status = "declined"
        if status == "answered" and (missed := self.words_left_out(run, turn.steps)):
            words = listed(f"“{word}”" for word in missed)
            if _send_back(
                attempt,
                history,
                run,
                "query",
                f"No call used {words} from the question."
                " Query again with it, or say that you cannot.",
            ):
                attempt.shown_from = len(turn.steps)
                return None
            return Reply(
                "declined", f"{self.name} left out {words}, so its answer is not shown.", shown=()
            )
        unsupported = self.figures_unsupported(text, conversation, run)
        if unsupported and _send_back(
            attempt,
            history,
            run,
            "figures",
            f"No result bears out: {'; '.join(unsupported)}."
            " Look it up with a tool, or answer without it.",
        ):
            return None
        notes = attempt.notes + ["No records were read for this answer."] * (
            status == "answered" and not turn.steps
        )
        if any(step.status in ("denied", "refused") for step in turn.steps) and not any(
            step.status == "changed" for step in turn.steps
        ):
            notes.append("Nothing was changed.")
        shown = tuple(step for step in steps if step.call.tool != "describe" or len(steps) == 1)
        return Reply(
            status,
            text,
            shown=shown * (status == "answered"),
            notes=tuple(dict.fromkeys(notes)),
            unsupported=tuple(unsupported),
        )

    def words_left_out(self, run: Run, steps: list[Step]) -> list[str]:
        return left_out(run.project.snapshot, run.question, steps, run.today)

    def figures_unsupported(self, text: str, conversation: Conversation, run: Run) -> list[str]:
        evidence = Evidence()
        for passage in (run.today.isoformat(), *conversation.turns[-1].memo.passages):
            evidence.add_text(passage)
        for turn in conversation.turns:
            evidence.add_text(turn.question)
            evidence.add_steps(turn.steps)
            for result in turn.answer.results if turn.answer and not turn.steps else ():
                evidence.add_result(result)
        return evidence.unsupported(text)


def _question(run: Run) -> str:
    """What changes from turn to turn goes here, since the instructions may not."""
    tables = run.project.snapshot.tables
    picked = [
        counted(len(fids), tables[name].layer.noun)
        for name, fids in run.selection.items()
        if name in tables
    ]
    selected = f" Selected on the map: {listed(picked)}." if picked else ""
    return f"(Today is {run.today}.{selected})\n{run.question}"


def _unmarked(text: str) -> tuple[AnswerStatus, str]:
    mark = next((mark for mark in _MARKS if text.upper().startswith(mark)), "")
    return _MARKS.get(mark, "answered"), text[len(mark) :].strip()


def _refuse_if_cut(response: ModelResponse, name: str) -> None:
    # Half of a call can be a valid call: a deletion that has lost its conditions.
    if response.finish_reason == "length":
        raise FieldhandError(
            f"The reply from {name} was cut off at its length limit, so none of it was used."
        )
    if response.finish_reason == "content_filter":
        raise FieldhandError(f"{name} refused to answer.")


def _send_back(attempt: _Attempt, history: History, run: Run, check: str, why: str) -> bool:
    if check in attempt.sent_back:
        return False
    attempt.sent_back.add(check)
    run.emit(Noted(f"Sent back to the model. {why}", parent=run.parent))
    history.tell(why)
    return True


def _repeats_a_failure(move: Move, turn: Turn) -> bool:
    failed = [
        (step.call.tool, step.call.arguments) for step in turn.steps if step.status == "error"
    ]
    return all((one.tool, one.arguments) in failed for one in move.calls)


def _calls_of(move: Move, turn: Turn, run: Run, history: History) -> Calls | None:
    attempt: _Attempt = turn.memo
    if move.text:
        run.emit(
            Noted(
                f"{'Note' if turn.steps else 'Plan'}: {move.text}",
                {"text": move.text},
                parent=run.parent,
            )
        )
    history.awaited = [
        (one, None if one.arguments is None else Call(one.tool, one.arguments))
        for one in move.calls
    ]
    calls = tuple(call for _, call in history.awaited if call)
    # After a change, the same question may rightly be asked again.
    changes = sum(step.status == "changed" for step in turn.steps)
    for call in calls:
        key = digest([call.tool, call.arguments, changes if call.tool == "query" else 0])
        if key in attempt.made:
            raise StoppedError("Stopped, because the model began to repeat itself.")
        attempt.made.add(key)
    if len(calls) < len(move.calls):
        run.emit(Noted("Sent back to the model: a call was malformed", parent=run.parent))
    return Calls(calls) if calls else None


def _return_results(history: History, steps: list[Step], dialect: Dialect) -> list[Step]:
    by_id = {step.call.id: step for step in steps}
    for wanted, call in history.awaited:
        unrun = "It was stopped before it ran." if call else "The arguments were not a JSON object."
        history.unsent.append(
            dialect.returned(
                wanted, by_id[call.id].data if call and call.id in by_id else {"error": unrun}
            )
        )
    ended = [by_id[call.id] for _, call in history.awaited if call and call.id in by_id]
    history.awaited = []
    return ended
