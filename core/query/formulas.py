"""People's own measures, each a formula over a layer's columns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..project.snapshot import Table

if TYPE_CHECKING:
    from .derived import Derived


def own_measures(table: Table, known: "Mapping[str, Derived]") -> "dict[str, Derived]":
    """`known` are the columns that are already worked out, which a formula may use too."""
    return {}
