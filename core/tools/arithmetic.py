"""Sums on plain numbers, exact wherever they can be."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..errors import FieldhandError
from ..words.expressions import LONGEST as LONGEST
from ..words.expressions import Arithmetic, parse

MOST_DIGITS = 300

# Fractions keep 0.1 + 0.2 at 0.3.
Number = Fraction | float

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt, "ln": math.log, "log10": math.log10, "exp": math.exp, "abs": abs,
    "min": min, "max": max, "round": lambda number, places=0: _half_up(number, int(places)),
}  # fmt: skip
_CONSTANTS = {"pi": math.pi, "e": math.e}
_TOO_LARGE = f"That number would have more than {MOST_DIGITS} digits."


def evaluate(expression: str) -> int | float:
    exactly = Arithmetic(lambda number: Fraction(str(number)), _power, _FUNCTIONS, _checked)
    try:
        value = exactly.value(parse(expression), _CONSTANTS)
    except ZeroDivisionError:
        raise FieldhandError("That divides by zero.") from None
    except OverflowError:
        raise FieldhandError(_TOO_LARGE) from None
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise FieldhandError(f"“{expression}” is not arithmetic that can be worked out.") from None
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else float(value)


def _half_up(number: Number, places: int) -> Fraction:
    scale = Fraction(10) ** max(-MOST_DIGITS, min(places, MOST_DIGITS))
    whole = math.floor(abs(Fraction(number)) * scale + Fraction(1, 2))
    return (whole if number >= 0 else -whole) / scale


def _checked(value: Number) -> Number:
    if not abs(value) < 10**MOST_DIGITS:
        raise OverflowError
    value = Fraction(value) if isinstance(value, int) else value
    return float(value) if isinstance(value, Fraction) and value.denominator > 10**60 else value


def _power(base: Number, exponent: Number) -> Number:
    if base and float(exponent) * math.log10(abs(base)) > MOST_DIGITS:
        raise OverflowError
    exact = exponent == int(exponent) and abs(exponent) <= MOST_DIGITS
    return base ** int(exponent) if exact else math.pow(base, exponent)
