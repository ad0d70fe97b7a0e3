import os
import shutil
import socket

import keyring
import pytest
from hypothesis import HealthCheck, settings
from keyring.backend import KeyringBackend

from fieldhand.core.assistant import Assistant
from fieldhand.core.models import keys, places
from fieldhand.core.sample import FILES
from model_server import ModelServer
from support import SAMPLE, TODAY, approve, imported

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    max_examples=60,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the real settings, logs and caches."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FIELDHAND_HOME", str(folder))
    return folder


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.held = {}

    def get_password(self, service, username):
        return self.held.get(username)

    def set_password(self, service, username, password):
        self.held[username] = password

    def delete_password(self, service, username):
        del self.held[username]


@pytest.fixture(autouse=True)
def memory_keyring(monkeypatch):
    """Keeps every test, and any program that it starts, away from real keys."""
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_AUTH_TOKEN"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setattr(keys, "_for_this_run", {})
    monkeypatch.setattr(keys, "_seen", set())
    keyring.set_keyring(backend := MemoryKeyring())
    return backend


@pytest.fixture(autouse=True)
def no_real_providers(monkeypatch):
    """No test can reach another machine, or an Ollama or LM Studio on this one."""
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def check(host, port):
        is_ours = places.is_loopback(host.decode() if isinstance(host, bytes) else host or "::1")
        if not is_ours or any(f":{port}/" in one for one in places.USUAL_ADDRESSES.values()):
            raise ConnectionRefusedError(f"Tests may not reach {host}:{port}")

    def guarded_look_up(host, port, *more, **options):
        check(host, port)
        return look_up(host, port, *more, **options)

    def guarded_connect(self, address):
        if isinstance(address, tuple):
            check(*address[:2])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_look_up)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


@pytest.fixture
def model_server():
    """A scripted model on loopback, which speaks every provider's protocol."""
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture(scope="session")
def farm_file(tmp_path_factory):
    """The sample farm, with its dates as the files have them. Copy it before changing it."""
    path = tmp_path_factory.mktemp("farm") / "farm.gpkg"
    with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
        for name, options in FILES.items():
            imported(assistant, SAMPLE / name, **options)
    return path


@pytest.fixture
def farm(farm_file, tmp_path):
    """A fresh copy of the farm, on which every change is approved."""
    path = shutil.copy(farm_file, tmp_path / "farm.gpkg")
    with Assistant.open(path, approver=approve, today=TODAY) as assistant:
        yield assistant


@pytest.fixture
def empty(tmp_path):
    """A new project, on which every change is approved."""
    path = tmp_path / "new.gpkg"
    with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
        yield assistant
