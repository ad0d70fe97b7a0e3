"""A large layer's columns, stashed so that opening it again need not read each row."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import stash, words
from .reading import Storage
from .shapes import Shapes
from .snapshot import Table
from .values import Values

_LAYOUT = 1
_AT_A_TIME = 20_000


class Stashed(NamedTuple):
    fids: np.ndarray
    values: dict[str, Values]
    shapes: Shapes | None


def _name(project: Path, layer: str) -> str:
    return f"{project.resolve()}\n{layer}"


def _stamp(storage: Storage, revision: int) -> str:
    """Each edit, by any program, gives the layer a new random revision."""
    return json.dumps([_LAYOUT, revision, storage.kinds, storage.geometry, storage.crs])


def _packed(held: np.ndarray) -> dict[str, np.ndarray]:
    parts = []
    for start in range(0, max(len(held), 1), _AT_A_TIME):  # A letter takes four bytes on the way.
        some = words.compact(held[start : start + _AT_A_TIME])
        if some.dtype == object:
            return {"json": np.frombuffer(json.dumps(held.tolist()).encode(), np.uint8)}
        codes = np.ascontiguousarray(some).view(np.uint32).reshape(len(some), -1)
        parts.append(codes.astype(np.min_scalar_type(codes.max())))
    width = max(part.shape[1] for part in parts)
    return {
        "letters": np.vstack([np.pad(one, [(0, 0), (0, width - one.shape[1])]) for one in parts])
    }


def _unpacked(arrays: dict[str, np.ndarray], at: int) -> np.ndarray:
    if (letters := arrays.get(f"letters{at}")) is not None:
        held = letters.astype(np.uint32).view(f"U{letters.shape[1]}")[:, 0]
        return held if len(held) >= stash.FEWEST_ROWS else held.astype(object)
    return np.array(json.loads(arrays[f"json{at}"].tobytes()), dtype=object)


def can_hold(table: Table) -> bool:
    has_outlines = table.shapes is not None and table.shapes.outlines is not None
    return len(table) >= stash.FEWEST_ROWS and table.revision is not None and not has_outlines


def save(project: Path, storage: Storage, table: Table) -> None:
    assert table.revision is not None
    arrays = {"fids": table.fids}
    for at, values in enumerate(table.values.values()):
        arrays[f"data{at}"] = values.data
        arrays |= {f"{name}{at}": held for name, held in _packed(values.words).items()}
    if table.shapes:
        arrays["xy"] = table.shapes.xy
    stash.save(_name(project, table.name), _stamp(storage, table.revision), arrays)


def load(project: Path, storage: Storage, revision: int) -> Stashed | None:
    arrays = stash.load(_name(project, storage.name), _stamp(storage, revision))
    if arrays is None:
        return None
    values = {
        name: Values(kind, arrays[f"data{at}"], _unpacked(arrays, at))
        for at, (name, kind) in enumerate(storage.kinds.items())
    }
    shapes = Shapes("point", storage.crs, arrays["xy"]) if "xy" in arrays and storage.crs else None
    return Stashed(arrays["fids"], values, shapes)
