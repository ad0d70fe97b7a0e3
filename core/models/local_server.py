"""Starts and stops a `llama-server` of our own, on loopback and behind a random key."""

import atexit
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2

from ..errors import FieldhandError
from ..settings import home
from ..tools.context import Cancel
from .keys import guard

CONTEXT_TOKENS = 8192
_SECONDS_TO_LOAD = 240
_HOW_TO_GET = {
    "win32": "run “winget install llama.cpp”",
    "darwin": "run “brew install llama.cpp”",
    "linux": "run “conda install -c conda-forge llama.cpp” or “brew install llama.cpp”",
}


def find_program(chosen: str = "") -> str:
    if program := shutil.which(chosen or "llama-server"):
        return program
    how = _HOW_TO_GET.get(sys.platform, _HOW_TO_GET["linux"])
    raise FieldhandError(
        f"A local model needs the program llama-server, which was not found. To get it, {how},"
        " or download it from github.com/ggml-org/llama.cpp/releases and choose it in Settings."
    )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class LocalServer:
    def __init__(self, model: Path, program: str = "", context_tokens: int = 0) -> None:
        program = find_program(program)
        try:
            with model.open("rb") as file:
                is_gguf = file.read(4) == b"GGUF"
        except OSError:
            raise FieldhandError(
                f"The model file {model.name} is missing. Get one in Settings."
            ) from None
        if not is_gguf:
            raise FieldhandError(f"{model.name} is not a GGUF model file.")
        port = _free_port()
        self.address = f"http://127.0.0.1:{port}/v1"
        self.key = guard(secrets.token_urlsafe(24))
        self._log = home() / "llama-server.log"
        command = [program, "--model", str(model), "--host", "127.0.0.1", "--port", str(port)]
        command += ["--ctx-size", str(context_tokens or CONTEXT_TOKENS), "--parallel", "1"]
        command += ["--no-webui", "--jinja"]
        command += ["--verbosity", "1"]  # Errors only: at its usual level it logs part of the key.
        try:
            with self._log.open("wb") as log:
                # The key goes by the environment, since anyone can read a command line.
                self._process = subprocess.Popen(
                    command,
                    env=os.environ | {"LLAMA_API_KEY": self.key},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise FieldhandError(f"llama-server could not be run: {error.strerror}.") from None
        atexit.register(self.stop)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self, cancel: Cancel) -> None:
        deadline = time.monotonic() + _SECONDS_TO_LOAD
        with httpx2.Client(timeout=0.5, trust_env=False) as client:
            while self.is_running and time.monotonic() < deadline:
                with suppress(httpx2.HTTPError):
                    if client.get(self.address.removesuffix("/v1") + "/health").is_success:
                        return
                cancel.sleep(0.1)
        self.stop()
        raise FieldhandError(f"The local model did not start. {self._last_words()}")

    def check_running(self) -> None:
        try:
            status = self._process.wait(0.5)  # Its connections close just before it ends.
        except subprocess.TimeoutExpired:
            return
        why = self._last_words() or "It may have run out of memory, or lack a library."
        raise FieldhandError(
            f"The local model's server stopped, with status {status}, and will be started again"
            f" for the next question. {why}"
        )

    def _last_words(self) -> str:
        return "".join(self._log.read_text("utf-8", "replace").strip().splitlines()[-1:])[:200]

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._process.terminate()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
