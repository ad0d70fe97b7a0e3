"""All that an answer's card offers beyond the answer. Worked out off the GUI thread."""

from dataclasses import dataclass, field
from datetime import date

from ..agent.conversation import Answer
from ..drawing.charts import Chart, chart_for
from ..errors import FieldhandError
from ..project.snapshot import Snapshot
from ..query.inputs import assuming
from ..query.query import Query
from ..query.selecting import Selection
from ..words.text import sentence
from .starting import starters
from .suggestion import Suggestion


@dataclass(frozen=True)
class FollowOn:
    steps: list[Suggestion] = field(default_factory=list)
    chart: Chart | None = None
    pin: Suggestion | None = None
    instead: list[Suggestion] = field(default_factory=list)
    """What could be asked, after a question that could not be answered."""


def follow_on(snapshot: Snapshot, answer: Answer, selection: Selection, today: date) -> FollowOn:
    from .next_steps import next_steps  # The window opens without the lexicon and the parser.

    if answer.status == "declined" and not answer.steps:
        return FollowOn(instead=starters(snapshot)[:3])
    if answer.status != "answered" or not answer.results:
        return FollowOn()
    result = answer.results[-1]
    if result.query is None:
        chart = chart_for(snapshot, result, today, selection)
        return FollowOn(chart=chart, pin=Suggestion(answer.question))
    try:
        steps, chart = (
            next_steps(snapshot, result.query),
            chart_for(assuming(snapshot, result.query.given), result, today, selection),
        )
    except FieldhandError:  # A saved answer may be about a column that has since gone.
        return FollowOn()
    # Words keep "yesterday" moving; a follow-up or a click means nothing alone, so keeps its Query.
    stands_alone = len(answer.results) > 1 or _reads_as(
        snapshot, answer.question, result.query, today
    )
    pin = (
        Suggestion(answer.question)
        if stands_alone
        else Suggestion(sentence(result.reading), result.query)
    )
    return FollowOn(steps, chart, pin)


def _reads_as(snapshot: Snapshot, question: str, query: Query, today: date) -> bool:
    from ..interpreter.parser import Parser

    try:
        readings = Parser(snapshot, today, query.selected).readings(question, None)
    except FieldhandError:
        return False
    return readings[0].arguments == query.arguments()
