"""Arithmetic from text, by walking its syntax tree. Nothing is ever run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..errors import FieldhandError

LONGEST = 500
MOST_DIGITS = 300

# Fractions keep 0.1 + 0.2 at 0.3.
Number = Fraction | float

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt, "ln": math.log, "log10": math.log10, "exp": math.exp, "abs": abs,
    "min": min, "max": max, "round": lambda number, places=0: _half_up(number, int(places)),
}  # fmt: skip
_CONSTANTS = {"pi": math.pi, "e": math.e}
_TOO_LARGE = f"That number would have more than {MOST_DIGITS} digits."


def evaluate(expression: str) -> int | float:
    if len(expression) > LONGEST:
        raise FieldhandError(f"An expression may have at most {LONGEST} characters.")
    # Python would take the first for a comment, and `10% + 5` for a remainder.
    if re.search(r"#|%\s*[-+−]", expression):
        raise FieldhandError(f"“{expression}” cannot be worked out. Write 10% as 10 / 100.")
    text = expression.translate({ord("×"): "*", ord("÷"): "/", ord("−"): "-", ord("^"): "**"})
    try:
        value = _value(ast.parse(text.strip(), mode="eval").body)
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


def _value(node: ast.expr) -> Number:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            value = Fraction(str(number))
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            value = -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            value = _power(_value(left), _value(right))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*map(_value, given))
        case _:
            raise FieldhandError(
                f"Only numbers, + - * / ^, brackets, pi and {', '.join(_FUNCTIONS)} can be used."
            )
    if not abs(value) < 10**MOST_DIGITS:
        raise OverflowError
    value = Fraction(value) if isinstance(value, int) else value
    return float(value) if isinstance(value, Fraction) and value.denominator > 10**60 else value


def _power(base: Number, exponent: Number) -> Number:
    if base and float(exponent) * math.log10(abs(base)) > MOST_DIGITS:
        raise OverflowError
    exact = exponent == int(exponent) and abs(exponent) <= MOST_DIGITS
    return base ** int(exponent) if exact else math.pow(base, exponent)
