"""Numbers as files write them: `1,204.5`, `1 204,5`, `1.37e+01`, `12.5 cm`."""

import math
import re
import unicodedata
from typing import Literal, NamedTuple

from ..words import units

Decimal = Literal["point", "comma"]

_PARTS = re.compile(
    r"""(?P<sign>[+-]?)\s?(?P<money>[$£€]|Rp\.?)?\s?
        (?P<digits>[.,]?[0-9](?:[0-9.,']|\ (?=[0-9]))*)
        (?P<exponent>[eE][+-]?[0-9]{1,3})?
        \s?(?P<unit>(?:[^\W\d]|[%°‰€])\S{0,14}(?:\ \S{1,6})?)?""",
    re.VERBOSE,
)
_WITH_A_POINT = re.compile(
    r"""(?:[0-9]+ | [1-9][0-9]{0,2}(?:,[0-9]{3})+ | [1-9][0-9]{0,2}(?:[ '][0-9]{3})+
          | [1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})  # In lakhs.
        (?:\.[0-9]*)? | \.[0-9]+""",
    re.VERBOSE,
)
_SWAP_MARKS, _NO_GROUPS = str.maketrans(".,", ",."), str.maketrans("", "", ", '")
_SIGNS = str.maketrans("−–’", "--'")
_LONGEST = 60


class Figure(NamedTuple):
    point: float | None
    """Its value if the decimal mark is a point; None if it cannot be."""
    comma: float | None
    unit: str | None = None

    @property
    def is_ambiguous(self) -> bool:
        """As 1.234 is."""
        return None not in (self.point, self.comma) and self.point != self.comma

    @property
    def shows(self) -> Decimal | None:
        """The decimal mark that it proves."""
        return "comma" if self.point is None else "point" if self.comma is None else None

    def value(self, decimal: Decimal) -> float:
        wanted, other = (self.point, self.comma) if decimal == "point" else (self.comma, self.point)
        return (other if wanted is None else wanted) or 0.0


def read_figure(text: str) -> Figure | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    parts = _PARTS.fullmatch(text) if len(text) < _LONGEST else None
    if parts is None:
        return None
    unit = parts["unit"] and parts["unit"] != "€" and (units.symbol_for(parts["unit"]) or "?")
    if unit == "?":
        return None
    digits, exponent = parts["digits"], parts["exponent"] or ""

    def value(written: str) -> float | None:
        if not _WITH_A_POINT.fullmatch(written) or (exponent and "," in written):
            return None
        number = float(parts["sign"] + written.translate(_NO_GROUPS) + exponent)
        return number if math.isfinite(number) else None

    figure = Figure(value(digits), value(digits.translate(_SWAP_MARKS)), unit or None)
    if figure.is_ambiguous and parts["money"] and parts["money"].startswith("Rp"):
        # There are no thousandths of a rupiah.
        whole = max(figure.point or 0, figure.comma or 0, key=abs)
        return Figure(whole, whole, figure.unit)
    return None if figure.point is None and figure.comma is None else figure
