"""How many species there are, and how evenly they share the stand."""

import re

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.derived import finite
from ..query.summaries import Figures, Lot, summary
from ..words.text import counted
from .stands import weights

_BINOMIAL = re.compile(r"[A-Z][a-z]+[._ ][a-z][\w.-]+")
_FEWEST_IN_A_MATRIX = 5
_NEEDS = "a column of species"


def _species(table: Table) -> list[Column]:
    """The columns that together name a species: `Genus` and `Species` may be apart."""
    layer = table.layer
    named = (
        layer.meaning("species") or layer.meaning("scientific_name") or layer.meaning("common_name")
    )
    if named is None or named.name == layer.key:
        return []
    genus = layer.meaning("genus")
    return [named, genus] if genus and named.meaning == "species" else [named]


def _matrix(table: Table) -> list[Column]:
    """A column of counts for each species."""
    found = [
        one
        for one in table.layer.columns
        if one.kind == "integer" and _BINOMIAL.fullmatch(one.name)
    ]
    return found if len(found) >= max(_FEWEST_IN_A_MATRIX, 0.7 * len(table.layer.columns)) else []


def _has_species(snapshot: Snapshot, table: Table) -> bool:
    is_stand = table.layer.shape == "polygon" and not table.layer.meaning("head_count")
    return bool(_matrix(table) or (_species(table) and not is_stand))


def _shares(lot: Lot) -> tuple[np.ndarray, np.ndarray]:
    """The share of each species that is present in a group, and which group that is."""
    table, groups = lot.scope.subject, lot.groups
    if columns := _matrix(table):
        counts = np.concatenate(
            [lot.total(table.values[one.name].data[groups.rows]) for one in columns]
        )
        group_of = np.tile(np.arange(groups.count), len(columns))
    else:
        columns, weight = _species(table), weights(lot)
        kinds = [_one_spelling(table.values[one.name])[groups.rows] for one in columns]
        if unnamed := int((kinds[0] < 0).sum()):
            lot.scope.note(f"Skipped: {counted(unnamed, table.layer.noun)} with no species.")
        lot.scope.note(
            f"Each of the {table.layer.nouns} counts, under its "
            f"{' and '.join(one.name for one in columns)}."
        )
        sizes = [groups.count, *(int(one.max(initial=0)) + 2 for one in kinds)]
        cells = np.ravel_multi_index([groups.member_of, *(one + 1 for one in kinds)], sizes)
        found, cell_of = np.unique(cells[kinds[0] >= 0], return_inverse=True)
        counts, group_of = (
            np.bincount(cell_of, weight[kinds[0] >= 0]),
            np.unravel_index(found, sizes)[0],
        )
    counts, group_of = counts[counts > 0], group_of[counts > 0]
    return counts / np.bincount(group_of, counts, groups.count)[group_of], group_of


def _one_spelling(values: Values) -> np.ndarray:
    first = np.full(len(values.distinct) + 1, -1)
    for classes in values.by_identity.values():
        first[classes] = classes[0]
    return first[values.classes[0]]


def _summed(lot: Lot, terms: np.ndarray, group_of: np.ndarray) -> np.ndarray:
    sums = np.bincount(group_of, terms, lot.groups.count)
    return np.where(np.bincount(group_of, minlength=lot.groups.count) > 0, sums, np.nan)


@summary("species richness", _NEEDS, _has_species)
def richness(lot: Lot) -> Figures:
    """the number of species present."""
    return Values(
        "integer", np.bincount(_shares(lot)[1], minlength=lot.groups.count).astype(float)
    ), None


@summary("Shannon index", _NEEDS, _has_species)
def shannon(lot: Lot) -> Figures:
    """−Σ p ln p, where p is each species' share (Shannon 1948)."""
    shares, group_of = _shares(lot)
    return finite(np.abs(_summed(lot, shares * np.log(shares), group_of))), None


@summary("Simpson index", _NEEDS, _has_species)
def simpson(lot: Lot) -> Figures:
    """1 − Σ p², where p is each species' share (Simpson 1949)."""
    shares, group_of = _shares(lot)
    return finite(1 - _summed(lot, shares**2, group_of)), None
