"""Routing, conversations, consent and keys, through the Assistant."""

from dataclasses import replace

import keyring
import pytest
from click.testing import CliRunner
from keyring.backends.fail import Keyring as NoKeyring

from fieldhand.core.agent import saving
from fieldhand.core.assistant import Assistant
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.errors import FieldhandError
from fieldhand.core.extending import Run, tool
from fieldhand.core.models import keys, places
from fieldhand.core.settings import ModelChoice, Settings
from model_server import PROVIDERS, call, error

HOW_MANY, SIXTY = "How many trees are there?", "There are 60 trees."
COUNT = call("query", layer="trees", measures=[{"stat": "count"}])
KEY = "a-secret-of-some-length"


def test_the_interpreter_takes_what_it_understands(rig):
    rig.use(takes_everything=False)
    assert rig.ask(HOW_MANY).report()["value"] == 60 and not rig.requests
    got = rig.ask("Write me a poem about the farm", "CANNOT: I am no poet.")
    assert (got.brain, got.status, got.text) == ("scripted", "declined", "I am no poet.")
    assert SIXTY[-9:-1] in rig.requests[0].last and len(rig.assistant.conversation.turns) == 2


def test_the_interpreter_can_follow_a_model(rig):
    rig.ask(HOW_MANY, COUNT, SIXTY)
    assert rig.ask("And ponds?", use_builtin=True).status != "failed"


def test_conversations_are_saved_listed_reopened_and_deleted(rig):
    assistant, project = rig.assistant, rig.assistant.project
    said = rig.ask("List the ponds", call("query", layer="ponds"), "There are 437.")
    assistant.new_conversation()
    rig.ask("Hello", "Hello.")
    newer, older = saving.listed(project)
    assert (newer.title, older.title) == ("Hello", "List the ponds")
    (kept,) = assistant.reopen_conversation(older.id)
    assert kept.report() | {"steps": []} == said.report() | {"steps": []}
    assert kept.unsupported == ("437",)
    rig.ask("Go on", "No.")
    assert "List the ponds" in rig.requests[-1].last and len(saving.listed(project)) == 2
    assistant.delete_conversation(older.id)
    assert saving.listed(project) == [newer] and not assistant.conversation.turns
    with pytest.raises(FieldhandError, match="no longer"):
        assistant.reopen_conversation(older.id)


def test_consent_is_asked_once_for_a_project_and_nothing_goes_before_it(rig, empty):
    cloud = rig.server.choice("ollama", model="big-cloud")
    rig.assistant.use_model(cloud)
    for rig.decision in ("denied", "aborted"):
        assert "Nothing was sent" in rig.ask(HOW_MANY, "No.").text
    assert rig.requests + rig.server.probes == [] and not Settings.load().may_send
    shown = str(rig.proposals[0].call.arguments)
    assert "ollama.com" in rig.proposals[0].title and HOW_MANY in shown and "dbh_cm" in shown
    rig.decision = "approved"
    rig.ask("Hello", "Hello.")
    rig.use("builtin")
    rig.assistant.use_model(cloud)
    rig.ask("Hello", "Hello.")
    assert (len(rig.proposals), len(rig.requests)) == (3, 2)
    other = type(rig)(empty.project, rig.server)
    other.assistant.use_model(cloud)
    other.ask("Hello", "Hello.")
    assert len(other.proposals) == 1


@pytest.mark.parametrize(
    ("provider", "address", "destination", "account"),
    [
        ("anthropic", "", "api.anthropic.com", "anthropic"),
        ("openai", "", "api.openai.com", "openai"),
        ("openai", "http://api.openai.com/v1", "api.openai.com", "api.openai.com"),
        ("compatible", "http://openai:8000", "openai", "//openai"),
        ("compatible", "http://localhost.example.org", *["localhost.example.org"] * 2),
        ("ollama", "", None, "127.0.0.1"),
    ],
)
def test_where_data_goes_and_with_whose_key(provider, address, destination, account):
    choice = ModelChoice(provider=provider, model="m", base_url=address)
    assert (places.destination(choice), places.key_account(choice)) == (destination, account)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_key_goes_in_a_header_and_nowhere_else(rig, home, caplog, provider):
    rig.use(provider)
    Settings().update(model=rig.server.choice(provider))
    assert keys.keep_key("127.0.0.1", f" {KEY}\n")
    rig.ask(f"Is {KEY} my key?", COUNT, error(400, message=f"Bad key {KEY}"))
    answers = [turn.answer for turn in rig.assistant.conversation.turns]
    assert "[key]" in answers[0].text and KEY in str(rig.requests[0].headers)
    assert KEY not in str([answers, rig.events, caplog.text, [one.body for one in rig.requests]])
    files = [*home.rglob("*"), *rig.assistant.project.path.parent.iterdir()]
    assert not any(KEY.encode() in file.read_bytes() for file in files if file.is_file())


def test_a_key_pasted_as_the_first_question_is_not_sent(rig):
    rig.ask("sk-ant-0123456789abcdefghijklmn", "Hello.")
    assert "0123456789" not in rig.requests[0].text


def test_with_no_keyring_a_key_lasts_for_this_run(monkeypatch):
    keyring.set_keyring(NoKeyring())
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    assert keys.keep_key("openai", KEY) is False and keys.find_key("openai") == KEY
    keys.forget_key("openai")
    assert keys.find_key("openai") == "from-the-environment"


def test_a_key_that_cannot_be_one_is_not_sent(rig):
    keys.keep_key("127.0.0.1", f"“{KEY}”")
    assert "Enter it again" in rig.ask("Hello", "Hello.").text and not rig.requests


@pytest.mark.parametrize("address", ["127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_bad_address_is_told_plainly(rig, address):
    choice = ModelChoice(provider="ollama", model="m", base_url=address, takes_everything=True)
    rig.assistant.use_model(choice, may_send=True)
    assert "must be a web address" in rig.ask("Hello").text


def test_the_command_line_offers_to_allow_changes(farm, model_server):
    def ask(*more):
        model_server.play(call("delete_records", layer="pens"), "Done.")
        model = ["--model", "compatible:scripted", "--base-url", model_server.address]
        return CliRunner().invoke(fieldhand, ["ask", str(farm.project.path), "Hi", *model, *more])

    refused = ask("--yes").stdout
    assert "Nothing was changed." in refused and "--allow-changes" in refused
    assert '"status": "changed"' in ask("--yes", "--allow-changes", "--json").stdout


def test_a_tool_of_ones_own_is_offered_to_a_model_and_passes_the_gate(farm, model_server):
    @tool("Counting the sacks")
    def sacks_for(run: Run, kg: float) -> dict:
        """Sacks that hold this much feed."""
        return {"sacks": -(-kg // 25)}

    assistant = Assistant(farm.project, tools=[sacks_for])
    assistant.use_model(model_server.choice())
    model_server.play(call("sacks_for", kilos=440), call("sacks_for", kg=440), "18 sacks.")
    got = assistant.ask("How many sacks hold 440 kg?")
    assistant.use_model(ModelChoice())
    assert [one.status for one in got.steps] == ["error", "ok"] and not got.unsupported
    with pytest.raises(FieldhandError, match="has a tool called query"):
        Assistant(farm.project, tools=[replace(sacks_for, name="query")])
