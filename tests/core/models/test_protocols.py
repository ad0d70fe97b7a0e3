"""Each wire protocol, over real HTTP."""

import threading
from dataclasses import replace
from itertools import pairwise

import pytest

from fieldhand.core.models import connection, keys, places
from fieldhand.core.tools.calls import StepEnded, StepStarted, Wrote
from model_server import PATIENCE, PROVIDERS, Reply, call, error

HOW_MANY, SIXTY = "How many trees are there?", "There are 60 trees."
COUNT = call("query", layer="trees", measures=[{"stat": "count"}])
DELETE = call("delete_records", layer="trees")
WRITES = Reply(calls=(*DELETE.calls, ("delete_records", {"layer": "pens"})))


@pytest.fixture(autouse=True, params=PROVIDERS)
def provider(request, rig):
    rig.use(request.param)
    return request.param


def answers_every_call(request, count):
    return list(request.results) == request.call_ids and len(request.call_ids) == count


def test_a_call_in_fragments_runs_and_text_streams_on_every_turn(rig):
    got = rig.ask(HOW_MANY, replace(COUNT, text="I will count them."), SIXTY)
    assert (got.status, got.text, got.report()["value"], got.tokens) == ("answered", SIXTY, 60, 220)
    written = {event.text for event in rig.events if isinstance(event, Wrote)}
    assert {"I will", "I will count them.", "There a", SIXTY} <= written
    assert rig.noted("Plan: I will count them.")
    (result,) = rig.requests[1].results.values()
    assert "<data>" in result and "60 trees" in result


def test_parallel_reads_run_at_once(rig):
    both = threading.Barrier(2)
    rig.on_event = lambda event: isinstance(event, StepStarted) and both.wait(PATIENCE)
    got = rig.ask(HOW_MANY, Reply(calls=(*COUNT.calls, ("describe", {}))), SIXTY)
    assert [step.status for step in got.steps] == ["ok", "ok"]
    assert answers_every_call(rig.requests[1], 2)


def test_writes_run_alone_and_in_order(rig):
    seen = []
    rig.on_event = lambda event: (
        isinstance(event, StepStarted | StepEnded)
        and seen.append((type(event), threading.current_thread()))
    )
    got = rig.ask("Delete everything", Reply(calls=WRITES.calls + COUNT.calls), "Done.")
    here = threading.current_thread()
    assert seen[:4] == [(StepStarted, here), (StepEnded, here)] * 2
    assert got.status == "changed" and got.steps[2].result.value == 0


def test_a_denial_goes_back_to_the_model(rig):
    rig.decision = "denied"
    got = rig.ask("Delete the trees", DELETE, "I have deleted them.")
    assert (got.status, got.notes, rig.rows("trees")) == ("declined", ("Nothing was changed.",), 60)
    assert answers_every_call(rig.requests[1], 1) and "said no" in rig.requests[1].last


def test_stop_ends_a_stream_that_the_server_never_would(rig):
    held = replace(DELETE, text="Let me think", ending="held")
    got = rig.ask_and_stop("Delete the trees", held, when=lambda event: event == Wrote(held.text))
    assert (got.status, got.steps, got.text[:21]) == ("stopped", (), "Stopped, as you asked")
    assert rig.server.hung_up.wait(PATIENCE)
    assert rig.ask(HOW_MANY, COUNT, SIXTY).status == "answered"
    assert "Do not go on with it" in rig.requests[1].text


def test_every_call_gets_a_result_after_stop(rig):
    rig.decision = "aborted"
    assert rig.ask("Delete everything", WRITES).status == "stopped"
    assert len(rig.proposals) == 1
    rig.ask("Hello", "Hello.")
    assert answers_every_call(rig.requests[1], 2)


def test_a_reply_cut_off_at_the_limit_never_runs(rig):
    got = rig.ask("Delete the trees", replace(DELETE, ending="cut"))
    assert (got.status, got.steps, len(rig.requests)) == ("failed", (), 1) and "cut off" in got.text
    rig.ask("Hello", "Hello.")
    assert answers_every_call(rig.requests[1], 0)


def test_a_refused_key_is_not_retried_and_a_mended_one_is_used(rig, provider):
    got = rig.ask(HOW_MANY, error(401))
    assert (got.status, got.offer, len(rig.requests)) == ("failed", "use_builtin", 1)
    assert "was not accepted" in got.text
    keys.keep_key(places.key_account(rig.server.choice(provider)), "the-mended-key")
    rig.ask("Hello", "Hello.")
    assert "the-mended-key" in str(rig.requests[1].headers)


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (error(429), "too many requests"),
        (error(500), "out of service"),
        (replace(DELETE, ending="fault"), "out of service"),
        (replace(DELETE, ending="dropped"), "could not be reached"),
        (replace(DELETE, ending="unfinished"), "could not be reached"),
    ],
    ids=["429", "500", "fault", "dropped", "unfinished"],
)
def test_trouble_is_retried_in_view_and_then_told_plainly(rig, trouble, words):
    got = rig.ask(HOW_MANY, trouble)
    assert (got.status, got.offer, got.steps) == ("failed", "use_builtin", ())
    assert words in got.text and (len(rig.requests), len(rig.noted(words))) == (4, 3)
    assert rig.ask(HOW_MANY, use_builtin=True).report()["value"] == 60
    assert rig.ask(HOW_MANY, trouble, COUNT, SIXTY).status == "answered"


@pytest.mark.parametrize("status", [429, 500])
def test_stop_cancels_a_retry(rig, monkeypatch, status):
    monkeypatch.setattr(connection, "_LONGEST_WAIT", 200)
    trouble = error(status, retry_after="200")
    got = rig.ask_and_stop(HOW_MANY, trouble, SIXTY, when=lambda _: rig.noted("again in 200 s"))
    assert (got.status, len(rig.requests)) == ("stopped", 1)


@pytest.mark.parametrize("arguments", ['{"layer": ', "[1]", '{"layer": "\\ud800"}', {"lair": 1}])
def test_a_malformed_call_goes_back_as_an_error(rig, arguments):
    got = rig.ask(HOW_MANY, Reply(calls=(("query", arguments),)), COUNT, SIXTY)
    assert got.status == "answered" and "error" in rig.requests[1].results["call_1_0"]


@pytest.mark.parametrize(
    "move",
    [Reply(calls=(("query", "{"),)), lambda request: call(f"tool{len(request.messages)}")],
    ids=["not JSON", "no such tool"],
)
def test_retries_of_malformed_calls_are_bounded(rig, move):
    got = rig.ask(HOW_MANY, move)
    assert (got.status, len(rig.requests)) == ("declined", 3)
    rig.ask("Hello", "Hello.")
    assert answers_every_call(rig.requests[3], 3)


def test_the_history_is_only_ever_added_to(rig):
    rig.ask(HOW_MANY, COUNT, "There are 437 trees.", SIXTY)
    rig.ask("How many ponds are there?", use_builtin=True)
    rig.ask("And these?", "CANNOT: No.", selection={"trees": [1, 2]})
    for before, after in pairwise(rig.requests):
        assert after.messages[: len(before.messages)] == before.messages
        assert all(after.body.get(part) == before.body.get(part) for part in ("system", "tools"))
    assert "How many ponds" in after.last and "Selected on the map: 2 trees" in after.last


def test_nothing_is_stored_searched_or_forced(rig, provider):
    rig.ask(HOW_MANY, COUNT, SIXTY)
    body = rig.requests[1].body
    assert body.get("store") is (False if provider == "openai" else None)
    assert "previous_response_id" not in body and "web_search" not in str(body["tools"])
    assert body.get("tool_choice") in (None, "auto", {"type": "auto"})
    assert "$ref" not in str(body["tools"])


def test_a_key_for_one_provider_goes_to_no_other_server(rig, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "meant-for-another")
    assert rig.ask("Hello", "Hello.").status == "answered"
    assert "meant-for-another" not in str(rig.requests + rig.server.probes)
