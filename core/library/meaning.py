"""Search by meaning, with a small sentence model. It is used only once it has been downloaded."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..settings import home

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS = 128
_MOST_KEPT = 20_000


def folder() -> Path:
    return home() / "models" / "meaning"


class Embedder:
    def __init__(self, place: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(place / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(place / Path(MODEL).name), options, providers=["CPUExecutionProvider"]
        )
        self._vector = lru_cache(_MOST_KEPT)(self._embed)

    def _embed(self, text: str) -> np.ndarray:
        # One at a time: a quantised model's output depends on what else is in its batch.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean = np.asarray(self._session.run(None, given)[0])[0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        """Cosines: about 0 for unrelated texts, and 1 for the same."""
        mine = self._vector(text)
        return [float(mine @ self._vector(other)) for other in others]


_loading = threading.Lock()
_loaded: dict[Path, Embedder] = {}


def embedder() -> Embedder | None:
    place = folder()
    if not all((place / Path(name).name).exists() for name in (MODEL, TOKENIZER)):
        return None
    with _loading:
        try:
            if place not in _loaded:
                _loaded[place] = Embedder(place)
        except Exception:  # Search by words must outlive a damaged file or an unfit processor.
            logging.getLogger(__name__).exception("The sentence model would not load")
        return _loaded.get(place)
