"""The built-in brain: reads the question, calls the tools, and says what they found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..agent.conversation import Calls, Conversation, Reply, Turn
from ..errors import FieldhandError
from ..lexicon.vocabulary import sections
from ..project import choices
from ..project.project import Project
from ..project.snapshot import Snapshot
from ..project.values import Cell
from ..query.query import Query, Rows
from ..query.reading import read, reading_scope, rows_words
from ..query.result import Result
from ..query.selecting import Scope, select
from ..tools.calls import Call, Step
from ..tools.context import Run
from ..words.numbers import amount
from ..words.text import fold, listed, sentence
from .combining import combined, with_its_figure, with_its_total
from .errands import consulting, figuring, inspecting, noting
from .following.referring import Before
from .parser import LONGEST_QUESTION, Parser
from .phrases import UnreadableError
from .readings import Reading
from .wording.rephrasing import has_any

_TIE = 0.15
_MOST_TRIED = 4
_WHICH = "That could mean more than one thing. Which do you mean?"
_IF_RIGHT = "If it is right, choose it below."
_NOTHING_SO = f"Read as below, that finds nothing, so I may have misunderstood. {_IF_RIGHT}"
_UNDO = re.compile(
    r"(please )?(?P<tool>undo|redo)"
    r"( (that|it|(the |my |that )?last( change| edit| import)?))?,?( please)?"
)


@dataclass
class Memo:
    parts: list[str]
    before: Before | None
    preferred: frozenset[str]
    """What this project's earlier choices rested on."""
    running: list[Reading] = field(default_factory=list)
    shown: list[Step] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    choices: dict[str, Reading] = field(default_factory=dict)
    as_before: Reading | None = None
    """Which of the choices was taken unasked. The others are still offered."""


class Interpreter:
    name = "Built-in"

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        turn = conversation.turns[-1]
        if asked := _UNDO.fullmatch(fold(turn.question).strip(" .!")):
            if not turn.steps:
                return Calls((Call(asked["tool"], {}),))
            return _unanswered(Memo([], None, frozenset()), turn.steps[0])
        last = conversation.turns[-2].answer if len(conversation.turns) > 1 else None
        has_selection = any(map(len, run.selection.values()))
        was_refused = last is not None and last.status in ("declined", "clarify", "failed")
        parser = Parser(run.project.refresh(), run.today, has_selection, was_refused)
        try:
            if turn.memo is None:
                turn.memo = _begin(conversation, parser, run.project)
                if turn.memo.running:
                    return _calls(turn.memo.running)
            elif reply := _take_results(turn, parser.snapshot):
                return reply
            memo: Memo = turn.memo
            if not memo.parts:
                return _answered(memo)
            return _next_part(memo, parser)
        except UnreadableError as error:
            if turn.memo is None:
                return Reply("declined", str(error))
            memo = turn.memo
            memo.before = None
            offer = ["If that is beside the point, I can answer this."] * bool(memo.choices)
            text = " ".join([*memo.said, str(error), *offer])
            return Reply("declined", text, tuple(memo.choices), shown=tuple(memo.shown))


def _begin(conversation: Conversation, parser: Parser, project: Project) -> Memo:
    question = conversation.turns[-1].question
    last = conversation.turns[-2] if len(conversation.turns) > 1 else None
    earlier = last.memo if last else None
    if not isinstance(earlier, Memo):
        return _fresh(parser, question, _recalled(last, parser), choices.preferred(project))
    for choice, reading in earlier.choices.items():
        if fold(choice) == fold(question.strip()):
            memo = _chosen(earlier, reading)
            if memo.preferred != earlier.preferred:
                choices.prefer(project, memo.preferred)
            return memo
    return _fresh(parser, question, earlier.before, earlier.preferred)


def _fresh(parser: Parser, question: str, before: Before | None, preferred: frozenset[str]) -> Memo:
    for errand in (noting, inspecting, figuring, consulting):
        if len(question) <= LONGEST_QUESTION and (reading := errand.reading(parser, question)):
            return Memo([], before, preferred, [reading])
    question, remark = parser.without_remark(question)
    notes = [f"Took “{remark}” as a remark, and left it out."] * bool(remark)
    return Memo(parser.parts(question), before, preferred, notes=notes)


def _chosen(earlier: Memo, reading: Reading) -> Memo:
    """Runs the choice, and remembers what set it apart, unless it was an edit."""
    passed_over = [other for other in earlier.choices.values() if other is not reading]
    others = {source for other in passed_over for source in other.sources}
    learnt = reading.sources - others if reading.tool == "query" and others else frozenset[str]()
    chosen = replace(reading, is_a_guess=False)
    return Memo(earlier.parts, None, (earlier.preferred - others) | learnt, [chosen])


def _recalled(turn: Turn | None, parser: Parser) -> Before | None:
    """A click or a model leaves no parse behind, but its answer's reading can be parsed."""
    result = turn.answer.results[-1] if turn and turn.answer and turn.answer.results else None
    if result is None or result.query is None:
        return None
    reading = parser.reading_of(result.query)
    if reading is None or reading.request is None:
        return None
    return Before(reading.request, result.query.layer, result)


def _calls(readings: Sequence[Reading]) -> Calls:
    return Calls(tuple(Call(reading.tool, reading.arguments) for reading in readings))


def _tied(readings: Sequence[Reading]) -> list[Reading]:
    return [reading for reading in readings if reading.cost <= readings[0].cost + _TIE]


def _next_part(memo: Memo, parser: Parser) -> Calls | Reply:
    part = memo.parts.pop(0)
    try:
        readings = parser.readings(part, memo.before)[:_MOST_TRIED]
    except UnreadableError as error:
        for errand in (noting, consulting):
            if reading := errand.after_failure(parser, part, error):
                return _run(memo, [reading])
        memo.choices = {_choice_words(parser.snapshot, one): one for one in parser.offers(part)}
        raise
    if consulted := consulting.in_place_of(parser, part, readings[0]):
        return _run(memo, [consulted])
    if _only_asks_for_their_names(memo, readings[0]):
        return _answered(memo) if not memo.parts else _next_part(memo, parser)
    tied = _tied(readings)
    if readings[0].is_edit:
        tied = [one for one in tied if len(tied) > 1 and _finds_rows(parser, one)] or tied
        # A change is never guessed at, not even between a likely and a less likely reading.
        differ = len({_choice_words(parser.snapshot, one) for one in tied}) > 1
        if tied[0].doubts and not differ:
            asks = " ".join([*tied[0].doubts, _IF_RIGHT])
            return _ask_back(memo, parser.snapshot, tied[:1], asks)
        return _ask_back(memo, parser.snapshot, tied) if differ else _run(memo, tied[:1])
    if tied[0].doubts:
        return _ask_back(memo, parser.snapshot, tied, " ".join([*tied[0].doubts, _IF_RIGHT]))
    liked = [reading for reading in tied if reading.sources & memo.preferred]
    if len(tied) > 1 and len(liked) == 1:
        memo.notes.append("Taken as you chose before.")
        memo.as_before = liked[0]
        memo.choices = {_choice_words(parser.snapshot, one): one for one in tied}
        return _run(memo, liked)
    if len(tied) > 1 or readings[0].tool != "query":
        return _run(memo, tied)
    return _run(memo, [readings[0], *(one for one in readings[1:2] if _is_rival(readings[0], one))])


def _answered(memo: Memo) -> Reply:
    others = tuple(said for said, one in memo.choices.items() if one is not memo.as_before)
    text = " ".join(memo.said)
    return Reply("answered", text, others, shown=tuple(memo.shown), notes=tuple(memo.notes))


def _only_asks_for_their_names(memo: Memo, reading: Reading) -> bool:
    """ "Which consents expire? Name the farms" does not go on to ask for every farm."""
    last = memo.before.result if memo.shown and memo.before else None
    if last is None or last.query is None or reading.arguments.keys() != {"layer"}:
        return False
    return reading.arguments["layer"] == last.query.layer and not last.query.measures


def _finds_rows(parser: Parser, edit: Reading) -> bool:
    if edit.tool == "add_records" or edit.arguments.get("selected"):
        return True
    rows = _rows_of(edit)
    try:
        scope = Scope(parser.snapshot, parser.snapshot.table(rows.layer), parser.today)
        return bool(select(scope, rows).any())
    except FieldhandError:
        return False


def _rows_of(edit: Reading) -> Rows:
    return Rows.model_validate({k: v for k, v in edit.arguments.items() if k in Rows.model_fields})


def _is_rival(best: Reading, other: Reading) -> bool:
    """The same question, answered from another column."""
    parts = ("measures", "group_by", "having", "order", "limit", "overall", "show")
    is_alike = all((part in best.arguments) == (part in other.arguments) for part in parts)
    return other.tool == "query" and other.request == best.request and is_alike


def _run(memo: Memo, readings: list[Reading]) -> Calls:
    memo.running = readings
    return _calls(readings)


def _choice_words(snapshot: Snapshot, reading: Reading) -> str:
    arguments = reading.arguments
    if reading.tool == "query":
        return sentence(read(snapshot, Query.model_validate(arguments)))
    if "layer" not in arguments:
        return "Describe the project"
    layer = snapshot.table(arguments["layer"]).layer
    if reading.tool == "add_records":
        cells = ", ".join(f"{name} {value}" for name, value in arguments["rows"][0].items())
        return f"Add a new {layer.noun}: {cells}"
    if not reading.is_edit:
        return f"{sentence(reading.tool.replace('_', ' '))}: {layer.label}"
    rows = _rows_of(reading)
    which = rows_words(reading_scope(snapshot, rows), rows, 1 if rows.latest else None)
    if reading.tool == "delete_records":
        return f"Delete {which}"
    values = listed(
        f"{name} to {'blank' if v is None else v}" for name, v in arguments["values"].items()
    )
    return f"Set {values} for {'the ' * rows.latest}{which}"


def _ask_back(
    memo: Memo, snapshot: Snapshot, readings: Sequence[Reading], asks: str = _WHICH
) -> Reply:
    memo.choices = {_choice_words(snapshot, reading): reading for reading in readings}
    memo.before = None
    text = " ".join([*memo.said, asks])
    return Reply("clarify", text, tuple(memo.choices), shown=tuple(memo.shown))


def _agree(one: Result, other: Result) -> bool:
    if one.value is not None or other.value is not None:
        return (
            one.value is not None
            and other.value is not None
            and abs(one.value - other.value) <= 1e-9 * abs(one.value)
        )
    if one.query and one.query.group_by and one.query.limit and _figures(one) == _figures(other):
        return True  # The same winner, by its code and by its name.
    if one.row_count != other.row_count or not (one.columns and other.columns):
        return False
    width = None if all(each.query and each.query.measures for each in (one, other)) else 1
    return [row[:width] for row in one.rows(slice(500))] == [
        row[:width] for row in other.rows(slice(500))
    ]


def _figures(result: Result) -> list[list[Cell]]:
    return [column.values.cells()[:500] for column in result.columns if column.is_figure]


def _take_results(turn: Turn, snapshot: Snapshot) -> Reply | None:
    """Note what the last calls found; a Reply if the turn ends here."""
    memo: Memo = turn.memo
    readings, steps = memo.running, turn.steps[-len(memo.running) :]
    tied = len(_tied(readings))
    found = [(one, step) for one, step in zip(readings[:tied], steps, strict=False) if step.result]
    # Of two logs that could be meant, one with nothing on the matter is not.
    if len({one.arguments.get("layer") for one, _ in found}) == len(found):
        found = [
            (one, step) for one, step in found if step.result and step.result.row_count
        ] or found
    found = [pair for pair in found if not any(_says_less(pair[0], one) for one, _ in found)]
    results = [step.result for _, step in found if step.result]
    if not all(_agree(results[0], other) for other in results[1:]):
        return _ask_back(memo, snapshot, [reading for reading, _ in found])
    reading, step = found[0] if found else (readings[0], steps[0])
    memo.notes += reading.notes
    if step.result is None:
        memo.before = None
        return _unanswered(memo, step)
    result = step.result
    if reading.is_a_guess and _found_nothing(result):
        return _ask_back(memo, snapshot, [reading], _NOTHING_SO)
    if _may_ask_how_many(reading, result):
        result = replace(result, value=result.row_count)
    result = with_its_total(snapshot, reading.request, combined(reading.request, result))
    result = with_its_figure(reading.request, result)
    step, text = replace(step, result=result), result.headline
    if len(readings) > tied and (rival := steps[-1].result):
        text += _compared(memo, reading, readings[-1], result, rival)
    if text not in memo.said:  # A message may ask the same thing in two ways.
        memo.said.append(text)
        memo.shown.append(step)
    layer = reading.arguments.get("layer")
    memo.before = Before(reading.request, layer, step.result) if reading.request and layer else None
    return None


def _found_nothing(result: Result) -> bool:
    """A distance or a percentage of nought is a finding."""
    query = result.query
    if query is None:
        return False
    is_a_finding = any(one.relation == "distance" for one in query.places)
    is_a_finding |= any(one.stat == "share" for one in query.measures)
    return not result.row_count or (result.value == 0 and not is_a_finding)


def _says_less(one: Reading, other: Reading) -> bool:
    """The same rows, with no column picked out."""
    shown = other.arguments.get("show")
    return (
        bool(shown)
        and "show" not in one.arguments
        and one.arguments | {"show": shown} == other.arguments
    )


def _may_ask_how_many(reading: Reading, result: Result) -> bool:
    """ "Stems in plot A?" may want the rows or their number, so the answer carries both."""
    request, query = reading.request, result.query
    if request is None or query is None or request.has("which", "show", "when"):
        return False
    counts = sections()["things"]["head_counts"]
    if request.has("what") and not any(has_any(one.tag.text, counts) for one in request.nouns):
        return False
    is_plain = not (query.measures or query.show or query.order or query.limit or query.latest)
    return is_plain and result.value is None and result.row_count != 1


def _columns_apart(reading: Reading, other: Reading) -> list[str]:
    """The columns that only this reading uses; of those, the ones that it shows, if any."""
    columns = [source for source in sorted(reading.sources - other.sources) if "." in source]
    shown = tuple(f".{name}" for name in reading.arguments.get("show", []))
    return [column for column in columns if column.endswith(shown)] or columns


def _compared(memo: Memo, used: Reading, other: Reading, result: Result, rival: Result) -> str:
    mine, theirs = _columns_apart(used, other), _columns_apart(other, used)
    if not mine or not theirs:
        return ""
    if _agree(result, rival):
        memo.notes.append(f"Used {listed(mine)}; {listed(theirs)} agrees.")
        return ""
    if rival.value is None:
        memo.notes.append(f"Used {listed(mine)}; {listed(theirs)} could also serve.")
        return ""
    return (
        f" That is from {listed(mine)}; {listed(theirs)} disagrees, and gives "
        f"{amount(rival.value, rival.unit)}."
    )


def _unanswered(memo: Memo, step: Step) -> Reply:
    summary = step.change.summary if step.change else ""
    if step.status == "changed" and step.change:
        return Reply("changed", step.change.as_done, notes=tuple(memo.notes))
    if step.status == "needs_approval":
        return Reply("needs_approval", f"{summary}? This needs approval, so nothing was changed.")
    if step.status == "denied":
        return Reply("declined", "You said no, so nothing was changed.")
    return Reply("declined", " ".join([*memo.said, step.message]), shown=tuple(memo.shown))
