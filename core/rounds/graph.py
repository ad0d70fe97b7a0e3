"""The daily round as a graph. It is fixed, and asks no model."""

import asyncio
from functools import cache
from typing import Literal

from pydantic_graph import Graph, GraphBuilder, StepContext, TypeExpression

from ..words.text import counted, listed
from . import collector, inspector, writer
from .collector import NEEDS_ACTION, UNKNOWN
from .state import Outcome, Round, Summary

_Context = StepContext[Round, None, object]


async def _collect(ctx: _Context) -> Literal["records", "nothing to inspect"]:
    state = ctx.state
    state.path.append("collector")
    tables = [table for table in state.snapshot.tables.values() if len(table)]
    if not tables:
        state.say("Collector", "There are no records.")
        state.path.append("nothing to inspect")
        return "nothing to inspect"
    state.latest = collector.latest_figures(state.snapshot, state.today)
    logs = listed(state.snapshot.table(r.query.layer).layer.label for r in state.latest if r.query)
    state.say(
        "Collector",
        f"{counted(sum(map(len, tables)), 'row')} in {counted(len(tables), 'layer')}."
        + f" Took the latest figures from {logs}." * bool(logs),
    )
    return "records"


async def _inspect(ctx: _Context) -> Outcome:
    state = ctx.state
    state.pause()
    state.standings, state.troubles = collector.standings(state.snapshot, state.today)
    state.findings = inspector.inspect(state.snapshot, state.today, pause=state.pause)
    state.outcome = _outcome(state)
    for _, words in writer.lines(state):
        state.say("Inspector", words)
    state.path += ["inspector", state.outcome]
    return state.outcome


def _outcome(state: Round) -> Outcome:
    doubtful = any(one.named(NEEDS_ACTION) or one.named(UNKNOWN) for one in state.standings)
    if doubtful or state.troubles or state.overdue or state.faults:
        return "problems found"
    return "all clear" if state.standings or state.findings else "nothing to inspect"


async def _look_back(ctx: _Context) -> None:
    state = ctx.state
    state.path.append("look back")
    for standing in state.standings:
        state.pause()
        state.breaches += collector.breaches(state.snapshot, state.today, standing)
    found = (collector.trend(state.snapshot, state.today, one) for one in state.breaches)
    state.trends = [one for one in found if one]
    state.say(
        "Collector",
        f"Fetched the readings that led up to {counted(len(state.trends), 'kind')} of breach."
        if state.trends
        else "No breach has earlier readings to look back at.",
    )


async def _write(ctx: _Context) -> Summary:
    state = ctx.state
    state.path.append("writer")
    state.say("Writer", f"Wrote the summary: {state.outcome}.")
    return writer.of_round(state)


@cache
def _graph() -> Graph[Round, None, None, Summary]:
    builder = GraphBuilder(
        name="daily round", state_type=Round, output_type=Summary, auto_instrument=False
    )
    collect = builder.step(_collect, node_id="collector")
    inspect = builder.step(_inspect, node_id="inspector")
    look_back = builder.step(_look_back, node_id="look_back", label="collector looks back")
    write = builder.step(_write, node_id="writer")
    records = builder.match(TypeExpression[Literal["records"]]).label("records")
    nothing = builder.match(TypeExpression[Literal["nothing to inspect"]])
    clear = builder.match(TypeExpression[Literal["all clear"]])
    problems = builder.match(TypeExpression[Literal["problems found"]])
    builder.add(
        builder.edge_from(builder.start_node).to(collect),
        builder.edge_from(collect).to(
            builder.decision(node_id="any_records")
            .branch(records.to(inspect))
            .branch(nothing.label("nothing to inspect").to(write))
        ),
        builder.edge_from(inspect).to(
            builder.decision(node_id="any_problems")
            .branch(problems.label("problems found").to(look_back))
            .branch(clear.label("all clear").to(write))
            .branch(nothing.label("no check applies").to(write))
        ),
        builder.edge_from(look_back).to(write),
        builder.edge_from(write).to(builder.end_node),
    )
    return builder.build()


def run(state: Round) -> Summary:
    # Not the graph's own `run_sync`, which leaves an event loop open on each new thread.
    return asyncio.run(_graph().run(state=state))


def mermaid() -> str:
    return _graph().render()
