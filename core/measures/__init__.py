"""The trade's formulas and limits. Importing this registers the formulas with the engine."""

from . import forest, stock

__all__ = ["forest", "stock"]
