"""The trade's formulas and limits. Importing this registers the formulas with the engine."""

from . import (
    censuses,
    converting,
    crowding,
    cycles,
    diversity,
    forest,
    growing,
    stands,
    stock,
    stores,
)

__all__ = [
    "censuses",
    "converting",
    "crowding",
    "cycles",
    "diversity",
    "forest",
    "growing",
    "stands",
    "stock",
    "stores",
]
