"""Finds the inputs of formulas: in a layer's columns, or among the figures given in a question."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from ...resources import FOLDER
from ..errors import FieldhandError, unknown
from ..project.catalogue import Column, Layer
from ..project.snapshot import Snapshot
from ..words import meanings
from ..words.numbers import exact, with_unit
from ..words.stages import staged

YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_GIVEN = "given"


@dataclass(frozen=True)
class Input:
    label: str
    headers: tuple[str, ...] = ()
    unit: str | None = None
    range: tuple[float, float] | None = None
    """None where it cannot be given in a question."""
    example: str = ""
    offered: tuple[float, ...] = ()
    """Likely figures, to choose from by mouse."""


@cache
def known() -> dict[str, Input]:
    table = tomllib.loads((FOLDER / "trade" / "inputs.toml").read_text("utf-8"))
    return {name: Input(**entry) for name, entry in table.items()}


def label_of(name: str) -> str:
    described = known().get(name) or meanings.known().get(name)
    return described.label if described else name.replace("_", " ")


def _is_headed(column: Column, headers: tuple[str, ...]) -> bool:
    words = meanings.split_unit(column.name)[0]
    return any(
        len(pattern) == len(words)
        and all(a in ("*", b) for a, b in zip(pattern, words, strict=True))
        for pattern in map(str.split, headers)
    )


def columns_for(layer: Layer, name: str) -> list[Column]:
    """The stored columns that could be this input."""
    if meant := [column for column in layer.columns if column.meaning == name]:
        return meant
    if name not in known():
        return []
    headers = known()[name].headers
    found = [
        one
        for one in layer.columns
        if one.is_number
        and (_is_headed(one, headers) or staged(meanings.split_unit(one.name)[0]) == name)
    ]
    if name == "stocked":  # `kg_stocked` and `stocked_weight` are no head counts.
        return [
            one for one in found if not one.unit and one not in columns_for(layer, "stocked_weight")
        ]
    usual = known()[name].unit if found and name == "feeding_rate" else None
    return [
        one if one.unit or not usual else one.model_copy(update={"unit": usual}) for one in found
    ]


def column_for(layer: Layer, name: str) -> Column | None:
    found = columns_for(layer, name)
    return found[0] if len(found) == 1 else None


def by_year(layer: Layer, meaning: str) -> list[tuple[int, Column]]:
    """`dbh_2019` and `dbh_2024`, oldest first."""
    found = []
    for column in layer.columns:
        if year := YEAR.search(column.name):
            bare = column.name.replace(year[0], " ")
            holds = "number" if column.is_number else "text"
            sense = meanings.find_meaning(bare, holds, None, None, layer.name)
            if sense and sense.name == meaning:
                unit = column.unit or (meanings.split_unit(bare)[1] if column.is_number else None)
                found.append((int(year[0]), column.model_copy(update={"unit": unit})))
    return sorted(found, key=lambda pair: pair[0])


def given_in(snapshot: Snapshot) -> Mapping[str, float]:
    return snapshot.memo.get(_GIVEN, {})


def given_words(name: str, figure: float) -> str:
    return f"{label_of(name)} as {with_unit(exact(figure), known()[name].unit)}"


def assuming(snapshot: Snapshot, given: Mapping[str, float]) -> Snapshot:
    """The same records, whose formulas take these figures in place of any column."""
    if not given or given == given_in(snapshot):
        return snapshot
    for name, figure in given.items():
        one = known().get(name)
        if one is None or one.range is None:
            raise unknown("figure to give called", name, (n for n, i in known().items() if i.range))
        if not one.range[0] <= figure <= one.range[1]:
            span = f"{exact(one.range[0])} to {with_unit(exact(one.range[1]), one.unit)}"
            raise FieldhandError(
                f"A {one.label} of {exact(figure)} is not possible: it runs from {span}."
            )
    # Only the last is kept, since each holds a lexicon and worked-out columns of its own.
    last = snapshot.memo.get(assuming)
    if last is None or given_in(last) != given:
        last = snapshot.memo[assuming] = replace(snapshot, memo={_GIVEN: dict(given)})
    return last
