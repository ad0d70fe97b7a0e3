"""What any model must satisfy, against a real llama-server. `.ci/real-model.sh` fetches one."""

import json
import os
import re
from pathlib import Path

import httpx2
import pytest

from fieldhand.core.models import connection
from fieldhand.core.models.local_server import LocalServer
from fieldhand.core.models.prompting import tokens_in
from fieldhand.core.settings import ModelChoice
from fieldhand.core.tools.context import Cancel
from model_server import call
from support import SAMPLE, imported

SERVER, MODEL = (os.environ.get(f"FIELDHAND_TEST_{name}", "") for name in ("SERVER", "MODEL"))
pytestmark = pytest.mark.skipif(
    not (SERVER and MODEL),
    reason="needs llama-server and a GGUF model, in FIELDHAND_TEST_SERVER and FIELDHAND_TEST_MODEL",
)


def post(server, path, key, **body):
    url, headers = server.address.removesuffix("/v1") + path, {"Authorization": f"Bearer {key}"}
    return httpx2.post(url, json=body, headers=headers if key else {}, timeout=60, trust_env=False)


@pytest.fixture
def started(rig, monkeypatch):
    """Makes the real model the brain, and lists the servers that are started for it."""
    started = []
    monkeypatch.setattr(
        connection, "LocalServer", lambda *given: started.append(LocalServer(*given)) or started[-1]
    )
    limits = {"steps": 3, "context_tokens": 4096, "takes_everything": True}
    rig.assistant.use_model(ModelChoice(provider="local", model=MODEL, server=SERVER, **limits))
    return started


def test_stop_while_the_model_loads_leaves_no_server(rig, started):
    got = rig.ask_and_stop("Hello", when=lambda _: rig.noted("Starting"))
    assert got.status == "stopped" and [server.is_running for server in started] == [False]


def test_a_server_that_dies_is_reported_at_once_and_started_again(rig, started, monkeypatch):
    def ready_then_dead(server, cancel):
        ready(server, cancel)
        server.stop()

    ready = LocalServer.wait_until_ready
    with monkeypatch.context() as patch:
        patch.setattr(LocalServer, "wait_until_ready", ready_then_dead)
        got = rig.ask("Hello")
    assert "server stopped" in got.text and got.offer == "use_builtin"
    assert not rig.noted("The model could not be reached")
    assert rig.ask("Hello").tokens > 0
    assert [server.is_running for server in started] == [False, True]


def test_the_loop_end_to_end(rig, started, home):
    before = rig.assistant.project.history()
    for question in ("How many Teak trees are there?", "Who is the president of France?"):
        rig.assistant.new_conversation()
        got = rig.assistant.ask(question)
        assert got.status in ("answered", "declined", "clarify", "stopped") or "cut off" in got.text
        assert len(got.steps) <= 3 and got.tokens > 0 and got.brain == Path(MODEL).stem
        if got.status == "answered":
            found = json.dumps([step.data for step in got.steps], default=str)
            known = [float(one) for one in re.findall(r"\d+(?:\.\d+)?", f"{found} 2026-06-30")]
            for said in re.findall(r"(?<![\w.,])\d+(?:\.\d+)?(?![\w,])", got.text):
                is_found = any(
                    one == pytest.approx(float(said), rel=0.05, abs=0.5) for one in known
                )
                assert is_found or said in " ".join(got.unsupported), got.text
    assert not rig.proposals and rig.assistant.project.history() == before

    (server,) = started
    hello = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
    statuses = [post(server, "/v1/chat/completions", key, **hello) for key in ("", server.key)]
    assert [one.status_code for one in statuses] == [401, 200]
    rig.assistant.close()
    assert not server.is_running
    assert not any(server.key.encode() in file.read_bytes() for file in home.iterdir())


@pytest.fixture(scope="module")
def real_tokens(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIELDHAND_HOME", str(tmp_path_factory.mktemp("home")))
        server = LocalServer(Path(MODEL), SERVER, 512)
    server.wait_until_ready(Cancel())
    yield lambda text: len(post(server, "/tokenize", server.key, content=text).json()["tokens"])
    server.stop()


@pytest.mark.parametrize("copied", ["ponds.geojson", "plots.geojson"])
def test_ten_layers_take_under_2500_tokens(rig, tmp_path, real_tokens, copied):
    for name in ("north", "south", "east"):
        (path := tmp_path / f"{name}_{copied}").write_bytes((SAMPLE / copied).read_bytes())
        imported(rig.assistant, path)
    rig.ask("Hello", "Hello.")
    body = rig.requests[0].body
    assert len(rig.assistant.project.snapshot.tables) == 10
    assert real_tokens(body["messages"][0]["content"] + json.dumps(body["tools"])) <= 2500


@pytest.mark.parametrize("layer", ["readings", "trees", "ponds"])
def test_the_guess_at_tokens_is_not_low(rig, real_tokens, layer):
    rig.ask("Hello", call("query", layer=layer), "Hello.")
    sent = "".join(message["content"] or "" for message in rig.requests[1].messages)
    assert real_tokens(sent) <= tokens_in(sent)
