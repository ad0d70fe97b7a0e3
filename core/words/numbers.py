"""Numbers as people write and read them."""

import math
import re

from . import units

_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+")


def read_number(text: str) -> float | None:
    """A typed number: `1,200` is twelve hundred, and `6,8` is 6.8."""
    text = text.strip().replace("−", "-")
    if _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    number = float(text) if _PLAIN.fullmatch(text) else math.nan
    return number if math.isfinite(number) else None


def exact(number: float) -> str:
    """Every digit that was meant, and none of binary arithmetic's dust."""
    if float(number).is_integer() and abs(number) < 1e18:
        return str(int(number))
    return f"{number:.12g}"


def rounded(number: float) -> str:
    """Three or four significant digits, and never fewer than the whole part."""
    size = abs(number)
    if size == 0 or not math.isfinite(size):
        return f"{abs(number):.0f}"
    places = 0 if size >= 10_000 else 1 if size >= 10 else 2 - math.floor(math.log10(size))
    text = f"{number:,.{places}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def with_unit(figure: str, unit: str | None) -> str:
    symbol = units.shown(unit)
    if symbol.startswith("/"):
        return f"{figure} per {symbol[1:]}"
    if symbol.startswith("%/"):
        return f"{figure}% a {symbol[2:]}"
    if symbol == "acre" and figure != "1":
        symbol = "acres"
    return f"{figure}{symbol}" if symbol in ("", "%") else f"{figure} {symbol}"


def amount(number: float, unit: str | None) -> str:
    return with_unit(rounded(number), unit)
