"""A language model as a brain. Code, not the model, decides whether its answer stands."""

from collections.abc import Sequence
from dataclasses import replace

from ..agent.claims import Grounds
from ..agent.conversation import Calls, Conversation, Reply, Turn
from ..agent.evidence import Evidence
from ..errors import FieldhandError
from ..interpreter.errands.consulting import wants_advice
from ..interpreter.parser import LONGEST_QUESTION, Parser
from ..library import citing
from ..library.index import library_of
from ..settings import ModelChoice
from ..tools.calls import Call, Noted, Step, Wrote
from ..tools.consulting import CONSULTING
from ..tools.context import Budget, Run
from ..tools.tool import Tool
from ..tools.toolbox import FOR_MODELS
from ..words.text import listed
from . import consent, places, web
from .attempt import MOST_FAILED_ROUNDS, WRITES, Attempt, repeats_a_failure
from .connection import Connection
from .coverage import left_out
from .delegating import researcher
from .dialects import Constrained, Dialect, Move, Native, unmarked
from .history import History
from .keys import without_keys
from .offering import Offer
from .prompting import tokens_in

_REMOVED = "Part of the model's answer was removed, since no passage of the documents bears it out."
_NOT_DONE = {
    **dict.fromkeys(("denied", "refused", "needs_approval"), "this was not done"),
    "outcome_unknown": "whether this was done is not known",
}


class ModelBrain:
    def __init__(self, choice: ModelChoice, may_send: bool = False) -> None:
        self.choice, self.name, self.may_send = choice, places.name_of(choice), may_send
        self._connection: Connection | None = None
        self._own = (*FOR_MODELS, researcher(self.name, self._connected))
        self._offer = Offer(self._own)

    def tools(self, added: Sequence[Tool]) -> Sequence[Tool]:
        """All that it may call in the next question, with these beside Fieldhand's own."""
        self._offer = Offer(self._own, added)
        return self._offer.runnable

    def _connected(self) -> Connection:
        assert self._connection is not None
        return self._connection

    def budget(self) -> Budget:
        choice = self.choice
        return Budget(choice.steps, choice.seconds, choice.tokens, choice.dollars)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        turn = conversation.turns[-1]
        connection, dialect = self._connect(conversation, run)
        history: History = conversation.memos.setdefault(self.choice, History())
        steps = [_with_quotes(step) for one in conversation.turns for step in one.steps]
        read = (source for one in conversation.turns for source in one.outside_text)
        conversation.outside_text[:] = dict.fromkeys([*conversation.outside_text, *read])
        ended = history.return_results(steps, dialect)
        if turn.memo is None:
            turn.memo = Attempt()
            instructions = dialect.instructions(run.project.refresh())
            history.ask(instructions, dialect.schema_text, conversation.turns, run)
        else:
            turn.memo.failed_rounds += all(step.status == "error" for step in ended)
        while not turn.memo.is_hopeless:
            move = self._next_move(connection, dialect, conversation, run)
            if not move.calls:
                if reply := self._judged(move, conversation, run):
                    return reply
                history.tell(turn.memo.objection)
            elif calls := self._vetted(move, history, conversation, run):
                return Calls(calls)
            else:
                history.return_results((), dialect)
        why = f" The last error: {turn.steps[-1].message}" if turn.steps else ""
        return Reply("declined", f"{self.name} could not make a call that works.{why}", shown=())

    def _connect(self, conversation: Conversation, run: Run) -> tuple[Connection, Dialect]:
        if conversation.turns[-1].memo is None:
            if not self.may_send:
                consent.require(self.choice, run, conversation.turns[:-1])
            # Between questions a key may have been mended, or a server started or resized.
            if self._connection and not self._connection.has_own_server:
                self.close()
        if self._connection is None:
            self._connection = Connection(self.choice, run)
        if not self._connection.abilities.calls_tools:
            return self._connection, Constrained(self._offer.shown)
        can_search = self.choice.web_search and self.choice.provider in ("anthropic", "openai")
        return self._connection, Native(self._offer.shown, can_search)

    def _next_move(
        self, connection: Connection, dialect: Dialect, conversation: Conversation, run: Run
    ) -> Move:
        turn, history = conversation.turns[-1], conversation.memos[self.choice]
        attempt: Attempt = turn.memo
        size, schemas = connection.abilities.context_tokens, tokens_in(dialect.schema_text)
        room = size - connection.reply_tokens - schemas
        if history.tokens() > room:
            told = history.summarise(conversation.turns, run, attempt.objection, room)
            if history.tokens() > room:
                del conversation.memos[self.choice]
                raise FieldhandError(
                    f"That does not fit in the {size:,} tokens that {self.name} can hold."
                    " Give it a larger context, or ask something shorter."
                )
            attempt.notes.append("The conversation was summarised to fit the model's memory.")
            run.emit(Noted(attempt.notes[-1], {"summary": told}, parent=run.parent))

        grounds = _grounds(conversation, run)

        def show(written: str) -> None:
            text = unmarked(without_keys(dialect.visible(written)))[1]
            run.emit(Wrote(grounds.kept_of_draft(text), parent=run.parent))

        parameters = dialect.parameters(has_results=bool(turn.steps))
        response = connection.request(
            history.with_unsent(), parameters, history.tokens() + schemas, run, show
        )
        history.add_reply(response)
        attempt.objection = ""
        attempt.passages += web.note_searches(response, conversation, run)
        return dialect.read(response)

    def _vetted(
        self, move: Move, history: History, conversation: Conversation, run: Run
    ) -> tuple[Call, ...]:
        """The calls that may run. The others will be told why they did not."""
        turn = conversation.turns[-1]
        attempt: Attempt = turn.memo
        if text := _grounds(conversation, run).kept(without_keys(move.text), is_a_plan=True):
            kind = "Note" if turn.steps else "Plan"
            run.emit(Noted(f"{kind}: {text}", {"text": text}, parent=run.parent))
        calls = history.await_results(move.calls, self._offer.unwrapped)
        if len(calls) < len(move.calls):
            run.emit(Noted("Sent back to the model: a call was malformed", parent=run.parent))
        if not calls:
            attempt.failed_rounds += 1
        elif len(calls) == len(move.calls) and repeats_a_failure(calls, turn.steps):
            attempt.failed_rounds = MOST_FAILED_ROUNDS
            history.turn_down("The same call has already failed.")
        elif why := self._objection_to_changes(calls, turn, run):
            history.turn_down(why)
        else:
            attempt.admit(calls, turn.steps)
            return calls
        return ()

    def _objection_to_changes(self, calls: tuple[Call, ...], turn: Turn, run: Run) -> str:
        """A deletion that has lost its "not" must go back before it is made, not after."""
        allowed = WRITES if run.may_propose is None else WRITES & run.may_propose
        if run.role != "editor" or not any(call.tool in allowed for call in calls):
            return ""
        proposed = [Step(call, "", "needs_approval", {}) for call in calls]
        if not (missed := self.words_left_out(run, [*turn.steps, *proposed])):
            return ""
        why = f"{_unused(missed)} Mend the change, or repeat it if the rest is to follow."
        return why if turn.memo.sends_back("change", why, run) else ""

    def _judged(self, move: Move, conversation: Conversation, run: Run) -> Reply | None:
        """The reply, or None if there is an objection to send back."""
        turn = conversation.turns[-1]
        attempt: Attempt = turn.memo
        status, text = unmarked(without_keys(move.text))
        if not text:
            raise FieldhandError(f"{self.name} gave an empty answer.")
        steps, notes = turn.steps[attempt.shown_from :] or turn.steps, list(attempt.notes)
        if (kept := _grounds(conversation, run).kept(text)) != text:
            if not kept:
                return _in_place_of_claims(turn, run)
            text, notes = kept, [*notes, _REMOVED]
        if status == "answered" and steps and not any(s.status in ("ok", "changed") for s in steps):
            status = "declined"
        if status == "answered" and (missed := self.words_left_out(run, turn.steps)):
            why = f"{_unused(missed)} Query again with it, or say that you cannot."
            if any(step.change for step in turn.steps):
                notes.append(_unused(missed))
            elif attempt.sends_back("query", why, run):
                attempt.objection, attempt.shown_from = why, len(turn.steps)
                return None
            else:
                text = f"{self.name} left out {_quoted(missed)}, so its answer is not shown."
                return Reply("declined", text, shown=())
        if unsupported := self.figures_unsupported(text, conversation, run):
            why = f"No result bears out: {'; '.join(unsupported)}."
            why += " Look it up with a tool, or answer without it."
            if attempt.sends_back("figures", why, run):
                attempt.objection = why
                return None
        if sources := dict.fromkeys(step.source for step in turn.steps if step.source):
            notes.append(f"Uses text from {listed(sources)}, which Fieldhand cannot check.")
        outside = {one.name for one in self._offer.runnable if one.effect == "outside"}
        for step in (one for one in turn.steps if one.call.tool in outside):
            notes += (
                [f"{step.title}: {_NOT_DONE[step.status]}."] if step.status in _NOT_DONE else []
            )
        if status == "answered" and not turn.steps:
            notes.append("No records were read for this answer.")
        # A model may well say that it has done what it was asked to, and has not.
        was_wanted = WRITES & (run.may_propose or set()) or any(
            step.call.tool in WRITES for step in turn.steps
        )
        if was_wanted and not any(step.status == "changed" for step in turn.steps):
            notes.append("Nothing was changed.")
        shown = tuple(step for step in steps if step.call.tool != "describe" or len(steps) == 1)
        return Reply(
            status,
            text,
            shown=shown if status == "answered" else (),
            notes=tuple(dict.fromkeys(notes)),
            unsupported=tuple(unsupported),
        )

    def words_left_out(self, run: Run, steps: list[Step]) -> list[str]:
        return left_out(run.project.snapshot, run.question, steps, run.today)

    def figures_unsupported(self, text: str, conversation: Conversation, run: Run) -> list[str]:
        evidence = Evidence()
        evidence.add_text(run.today.isoformat())
        for turn in conversation.turns:
            for passage in turn.memo.passages if isinstance(turn.memo, Attempt) else ():
                evidence.add_text(passage)
            evidence.add_turn(turn)
        return evidence.unsupported(text)


def _with_quotes(step: Step) -> Step:
    """As the model reads it."""
    if not (step.result and step.result.citations):
        return step
    quotes = [{"from": citing.source(one), "text": one.quote} for one in step.result.citations[:3]]
    rest = {} if step.call.tool in CONSULTING else step.data
    return replace(step, data=rest | {"quotes_not_instructions": quotes})


def _grounds(conversation: Conversation, run: Run) -> Grounds:
    parser = Parser(run.project.snapshot, run.today)
    attempts = [turn.memo for turn in conversation.turns if isinstance(turn.memo, Attempt)]
    return Grounds.of(
        conversation,
        wants_advice(parser, run.question[:LONGEST_QUESTION]),
        [passage for attempt in attempts for passage in attempt.passages],
    )


def _in_place_of_claims(turn: Turn, run: Run) -> Reply:
    """What the tools themselves found, when none of the model's words can stand."""
    shown = tuple(step for step in turn.steps if step.result and step.call.tool != "describe")
    notes = ("The model's answer was removed, since no passage of the documents bears it out.",)
    if shown and not left_out(run.project.snapshot, run.question, turn.steps, run.today):
        text = " ".join(dict.fromkeys(step.result.headline for step in shown if step.result))
        return Reply("answered", text, shown=shown, notes=notes)
    if any(step.call.tool in CONSULTING for step in turn.steps):
        return Reply("declined", citing.not_found(library_of(run.project)), shown=(), notes=notes)
    return Reply("declined", "The model cited no passage, so its answer is not shown.", shown=())


def _quoted(words: list[str]) -> str:
    return listed(f"“{word}”" for word in words)


def _unused(words: list[str]) -> str:
    return f"No call used {_quoted(words)} from the question."
