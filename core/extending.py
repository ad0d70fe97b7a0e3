"""All that a tool or a measure of your own needs. See docs/extending.md."""

from . import measures  # noqa: F401  Ours register first, so that yours can build on them.
from .errors import FieldhandError
from .query.derived import Numbers, measure
from .tools.context import Run
from .tools.tool import tool

__all__ = ["FieldhandError", "Numbers", "Run", "measure", "tool"]
