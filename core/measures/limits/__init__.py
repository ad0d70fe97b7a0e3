"""Safe and ideal ranges, and which ponds, pens and readings are outside them."""

from .checking import Only, check, no_limit, watched
from .findings import Side, Watched
from .names import GENERAL_SOURCE

__all__ = ["GENERAL_SOURCE", "Only", "Side", "Watched", "check", "no_limit", "watched"]
