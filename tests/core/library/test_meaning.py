import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from fieldhand.core.errors import FieldhandError
from fieldhand.core.library import meaning
from fieldhand.core.models.downloading import download_sentence_model
from fieldhand.core.tools.context import Cancel
from support import answer

MODEL = os.environ.get("FIELDHAND_TEST_MEANING", "")
needs_model = pytest.mark.skipif(not MODEL, reason="FIELDHAND_TEST_MEANING names no model")
IN_OTHER_WORDS = "what should I do about illumination of the trays"


@pytest.fixture
def hub(monkeypatch):
    """Serves its `files` as Hugging Face does: a small one is known by its name in Git."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files[Path(self.path).name]
            is_small = self.path.endswith(".json")
            if is_small and not self.path.startswith("/cache"):
                self.send_response(307)
                self.send_header("Location", f"/cache{self.path}")
                content = b""
            else:
                blob = b"blob %d\0%s" % (len(content), content)
                self.send_response(200)
                digest = hashlib.sha1(blob) if is_small else hashlib.sha256(content)
                self.send_header("ETag", digest.hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield files
        server.shutdown()


@needs_model
def test_once_downloaded_it_finds_what_was_said_in_other_words(hatchery, hub):
    assert answer(hatchery, IN_OTHER_WORDS)["status"] == "declined"
    hub.update({path.name: path.read_bytes() for path in Path(MODEL).iterdir()})
    download_sentence_model(lambda done, size: None, Cancel())
    got = answer(hatchery, IN_OTHER_WORDS)
    assert "light kills" in got["citations"][0]["quote"] and "by meaning" in got["basis"][0]


@needs_model
@pytest.mark.parametrize("question", ["how do I disinfect the truck", "how do I vaccinate fish"])
def test_it_offers_no_near_miss(hatchery, question):
    shutil.copytree(MODEL, meaning.folder())
    assert meaning.embedder() and answer(hatchery, question)["status"] == "declined"


def test_a_model_that_will_not_run_is_thrown_out_and_words_still_find(hatchery, hub):
    hub.update({"tokenizer.json": b"{}", "model_quantized.onnx": b"no model"})
    with pytest.raises(FieldhandError, match="would not run"):
        download_sentence_model(lambda done, size: None, Cancel())
    assert not meaning.folder().exists()
    assert answer(hatchery, "how do I disinfect eggs")["citations"]
