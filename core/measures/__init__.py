"""The trade's formulas and limits. Importing this registers the formulas with the engine."""

from . import censuses, cycles, diversity, forest, growing, stands, stock

__all__ = ["censuses", "cycles", "diversity", "forest", "growing", "stands", "stock"]
