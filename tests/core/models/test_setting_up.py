"""Finding, trying, downloading and starting a model."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fieldhand.core.errors import FieldhandError, StoppedError
from fieldhand.core.models import local_server, probing
from fieldhand.core.models.downloading import download
from fieldhand.core.models.trial import try_model
from fieldhand.core.settings import ModelChoice
from fieldhand.core.tools.context import Cancel
from model_server import PATIENCE, PROVIDERS, ModelServer, call, error

WEIGHTS = bytes(range(256)) * 1024
HALF = len(WEIGHTS) // 2


def test_running_servers_are_found(model_server):
    (gone := ModelServer()).close()
    model_server.models = ["qwen3:4b", "nomic-embed-text", None]
    found = probing.find_running({"ollama": model_server.address, "compatible": gone.address})
    assert [(one.provider, one.model) for one in found] == [("ollama", "qwen3:4b")]


STUDIO = {"state": "loaded", "capabilities": ["tool_use"], "loaded_context_length": 6000}


@pytest.mark.parametrize(
    ("provider", "pages", "context"),
    [
        ("ollama", {}, 32_768),
        ("ollama", {"/api/ps": {"models": None}, "/api/show": {"capabilities": None}}, 4096),
        ("compatible", {"/props": None, "/api/v0/models/scripted": STUDIO}, 6000),
        ("compatible", {"/props": {"chat_template": None}}, 8192),
    ],
)
def test_a_server_tells_its_context(model_server, provider, pages, context):
    model_server.pages = pages
    told = probing.abilities(model_server.choice(provider), model_server.address, None)
    assert told == probing.Abilities(True, context)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_trying_a_model_makes_one_tool_call(model_server, provider):
    model_server.play(call("calculate", expression="17 * 23"))
    assert "correct tool call" in try_model(model_server.choice(provider), Cancel())
    assert len(model_server.requests) == 1


@pytest.mark.parametrize(
    ("move", "words"),
    [("It is 391.", "did not make"), (error(401), "not accepted"), (error(404), "no model called")],
)
def test_trying_a_model_says_what_is_wrong(model_server, move, words):
    model_server.play(move)
    with pytest.raises(FieldhandError, match=words):
        try_model(model_server.choice(), Cancel())


@pytest.mark.parametrize(
    ("system", "words"), [("win32", "winget"), ("darwin", "brew"), ("linux", "conda")]
)
def test_a_missing_llama_server_says_how_to_get_it(monkeypatch, system, words):
    with monkeypatch.context() as patch, pytest.raises(FieldhandError, match=words):
        patch.setattr(local_server.shutil, "which", lambda name: None)
        patch.setattr(local_server.sys, "platform", system)
        local_server.find_program()


def test_a_local_model_that_cannot_start_offers_the_built_in_brain(rig, tmp_path):
    missing = {"model": "a.gguf", "server": str(tmp_path / "none"), "takes_everything": True}
    rig.assistant.use_model(ModelChoice(provider="local", **missing))
    got = rig.ask("Hello")
    assert got.offer == "use_builtin" and "needs the program llama-server" in got.text


class Hub(BaseHTTPRequestHandler):
    """As Hugging Face does, tells the checksum and then redirects."""

    def log_message(self, *_):
        pass

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def do_HEAD(self):
        checksum = f'"{hashlib.sha256(WEIGHTS).hexdigest()}"'
        self.begin(302, location="/kept", x_linked_etag=checksum, x_linked_size=len(WEIGHTS))

    def do_GET(self):
        if self.path != "/kept":
            self.do_HEAD()
            return
        hub = self.server
        hub.starts.append(int(self.headers["range"].removeprefix("bytes=").rstrip("-")))
        start = hub.starts[-1] if hub.resumes else 0
        self.begin(206 if hub.resumes else 200)
        self.wfile.write(hub.weights[start:])
        if hub.stalls:
            hub.released.wait(PATIENCE)
            hub.gave_up = True


@pytest.fixture
def hub(monkeypatch):
    hub = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    hub.weights, hub.starts, hub.released = WEIGHTS, [], threading.Event()
    hub.resumes, hub.stalls, hub.gave_up = True, False, False
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    yield hub
    hub.released.set()
    hub.shutdown()
    hub.server_close()


def fetched():
    return download(lambda done, size: None, Cancel()).read_bytes()


def test_a_download_tells_its_progress_and_is_made_once(hub):
    told = []
    assert download(lambda *progress: told.append(progress), Cancel()).read_bytes() == WEIGHTS
    assert len(told) > 1 and told == sorted(told) and told[-1] == (len(WEIGHTS), len(WEIGHTS))
    assert fetched() == WEIGHTS and hub.starts == [0]


def test_a_stalled_download_can_be_cancelled_and_resumed(hub, home):
    hub.weights, hub.stalls, cancel = WEIGHTS[:HALF], True, Cancel()
    with pytest.raises(StoppedError):
        download(lambda done, size: done == HALF and cancel.set(), cancel)
    assert not hub.gave_up and not list(home.rglob("*.gguf"))
    hub.weights, hub.stalls = WEIGHTS, False
    assert fetched() == WEIGHTS and hub.starts == [0, HALF]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_that_was_cut_off_goes_on(hub, resumes):
    hub.weights = WEIGHTS[:HALF]
    with pytest.raises(FieldhandError, match="cut off"):
        fetched()
    hub.weights, hub.resumes = WEIGHTS, resumes
    assert fetched() == WEIGHTS and hub.starts == [0, HALF]


def test_a_damaged_download_is_thrown_out(hub, home):
    hub.weights = WEIGHTS[::-1]
    with pytest.raises(FieldhandError, match="damaged"):
        fetched()
    assert not list((home / "models").iterdir())
