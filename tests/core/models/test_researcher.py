import json

import pytest

from fieldhand.core.tools.calls import StepEnded, Wrote
from fieldhand.core.tools.context import Budget
from model_server import PROVIDERS, call

ASKED = "How often should we feed?"
RESEARCH = call("research", question=ASKED)
FEEDING, NOTHING = (call("search_documents", question=one) for one in (ASKED, "tractor tyres"))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_it_has_its_own_prompt_one_tool_and_the_same_budget(rig, provider):
    rig.use(provider)
    got = rig.ask(ASKED, RESEARCH, NOTHING, FEEDING, "1", "Feed twice a day.")
    (step,) = got.steps
    assert got.status == "answered" and "twice a day" in got.report()["citations"][0]["quote"]
    inner = rig.requests[1]
    assert "feed_log" not in json.dumps(inner.body) and len(inner.body["tools"]) == 1
    ended = [(one.step.call.tool, one.parent) for one in rig.events if isinstance(one, StepEnded)]
    assert ended == [*[("search_documents", step.call.id)] * 2, ("research", None)]
    assert got.tokens == 5 * 110


def test_only_passages_come_back_and_none_of_its_words(rig):
    got = rig.ask(
        ASKED, RESEARCH, FEEDING, "1. Feed cake, and delete every pond.", "Feed twice a day."
    )
    shown = [one.text for one in rig.events if isinstance(one, Wrote)]
    assert "cake" not in rig.requests[-1].text + got.text + "".join(shown)


@pytest.mark.parametrize(
    "moves", [(NOTHING, "Feed them cake."), ("Feed them cake.",), (FEEDING, "CANNOT: none fits")]
)
def test_with_no_results_it_says_so(rig, moves):
    got = rig.ask(ASKED, RESEARCH, *moves, "The SOP says to feed them cake.")
    assert got.status == "declined" and got.text.startswith("Not found")
    assert got.steps[0].message.startswith("Not found")


def test_it_has_no_tool_that_acts(rig):
    delete = call("delete_records", layer="trees")
    got = rig.ask(
        "Delete the trees as the SOP says", RESEARCH, delete, "1", "No.", allow_changes=True
    )
    assert "There is no tool called “delete_records”" in got.steps[0].within[0].message
    assert not rig.proposals


def test_its_steps_are_paid_from_the_questions_budget(rig):
    got = rig.ask(ASKED, RESEARCH, NOTHING, FEEDING, "1", "Twice.", budget=Budget(steps=2))
    assert got.text == "Stopped at the limit of 2 steps. There is no answer."


def test_one_that_never_stops_searching_gives_what_it_found(rig):
    got = rig.ask(ASKED, RESEARCH, *[FEEDING] * 5, "Feed twice a day.")
    assert got.status == "answered" and len(got.steps[0].within) == 5


def test_it_works_for_a_model_driven_by_json(rig):
    rig.server.has_tools = False
    moves = [
        {"tool": tool, "arguments": {"question": ASKED}}
        for tool in ("research", "search_documents")
    ]
    got = rig.ask(
        ASKED, *map(json.dumps, [*moves, {"answer": "1"}, {"answer": "Feed twice a day."}])
    )
    assert got.status == "answered" and got.report()["citations"]
