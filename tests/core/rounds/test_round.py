import json

import pytest
from click.testing import CliRunner

from fieldhand.core.agent.showing import highlight_of
from fieldhand.core.assistant import Assistant
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.settings import ModelChoice
from fieldhand.core.tools.calls import Noted
from support import TODAY


def run(*arguments):
    return CliRunner().invoke(fieldhand, ["round", *map(str, arguments)])


@pytest.mark.parametrize(
    "words", ["Daily round", "run the daily round, please", "do today's round"]
)
def test_the_round_is_understood_and_lights_the_breaches(farm, words):
    answer = farm.ask(words)
    assert "▲ Ponds B and C need action." in answer.text.splitlines()
    assert highlight_of(answer)["ponds"].tolist() == [2, 3]


@pytest.mark.parametrize(
    "words", ["daily round for last week", "any faults in plot A", "what is the morning round"]
)
def test_no_word_is_dropped_to_make_a_round(farm, words):
    assert not {"daily_round", "find_faults"} & {step.call.tool for step in farm.ask(words).steps}


def test_it_asks_no_model(farm, model_server):
    choice = {"provider": "compatible", "model": "any", "base_url": model_server.address}
    farm.use_model(ModelChoice(**choice, takes_everything=True), may_send=True)
    assert (farm.ask("daily round").status, model_server.requests) == ("answered", [])


def test_each_message_and_the_path_are_traced(farm):
    events = []
    Assistant(farm.project, on_event=events.append, today=TODAY).daily_round()
    said = [event.title for event in events if isinstance(event, Noted)]
    assert {title.split(":")[0] for title in said[:-1]} == {"Collector", "Inspector", "Writer"}
    assert said[-1] == "Path taken: collector → inspector → problems found → look back → writer"


def test_an_empty_project_skips_the_inspector(empty):
    assert empty.daily_round().round.path == ["collector", "nothing to inspect", "writer"]


def test_clean_records_are_all_clear_and_say_what_was_not_checked(empty, add):
    add("trees", "tag,dbh_cm", "T1,20", "T2,30")
    summary = empty.daily_round()
    assert summary.round.path == ["collector", "inspector", "all clear", "writer"]
    assert "shrinking stems (needs diameters from two censuses)" in " ".join(summary.basis)


def test_an_old_reading_is_never_all_clear(empty, add):
    add("water", "date,pond,ph", *(f"2026-01-0{d},{p},7.{d}" for d in (1, 2) for p in "AB"))
    summary = empty.daily_round()
    assert summary.round.outcome == "problems found"
    assert "? Ponds A and B cannot be called safe." in summary.headline


def test_a_round_is_kept_with_its_conversation(farm):
    keeper = Assistant(farm.project, today=TODAY, keeps_conversations=True)
    given = keeper.ask("daily round")
    [kept] = keeper.reopen_conversation(keeper.conversation.id)
    assert (kept.text, kept.results[0].rows()) == (given.text, given.results[0].rows())


def test_the_command_reports_as_json(farm):
    ran = run(farm.project.path, "--today", "2026-07-03", "--json")
    report = json.loads(ran.stdout)
    assert (ran.exit_code, report["status"], report["faults"]) == (0, "problems found", [])
    assert {one["layer"]: one["count"] for one in report["overdue"]} == {
        "readings": 3,
        "feed_log": 3,
    }


def test_the_command_prints_the_round_and_its_graph(farm):
    assert "Pond B needs action" in run(farm.project.path, "--today", TODAY).stdout
    assert "any_problems --> writer: all clear" in run("--mermaid").stdout


def test_a_missing_project_is_refused(tmp_path):
    ran = run(tmp_path / "none.gpkg", "--json")
    assert (ran.exit_code, json.loads(ran.stdout)["status"]) == (1, "refused")
