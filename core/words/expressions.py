"""Arithmetic from text, by walking its syntax tree. Nothing is ever run as code."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import FieldhandError

LONGEST = 500

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
_SIGNS = {ord("×"): "*", ord("÷"): "/", ord("−"): "-", ord("^"): "**"}


def parse(expression: str) -> ast.expr:
    """Raises SyntaxError or ValueError where it is not an expression."""
    if len(expression) > LONGEST:
        raise FieldhandError(f"An expression may have at most {LONGEST} characters.")
    # Python would take the first for a comment, and `10% + 5` for a remainder.
    if re.search(r"#|%\s*[-+−]", expression):
        raise FieldhandError(f"“{expression}” cannot be worked out. Write 10% as 10 / 100.")
    return ast.parse(expression.translate(_SIGNS).strip(), mode="eval").body


@dataclass(frozen=True)
class Arithmetic:
    """How to work with one sort of value: exact numbers, or whole columns."""

    number: Callable[[int | float], Any]
    power: Callable[[Any, Any], Any]
    functions: Mapping[str, Callable[..., Any]]
    checked: Callable[[Any], Any]
    """Sees the outcome of every step."""

    def value(self, node: ast.expr, names: Mapping[str, Any]) -> Any:
        def of(part: ast.expr) -> Any:
            return self.value(part, names)

        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                value = self.number(number)
            case ast.Name(id=name) if name in names:
                value = names[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                value = -of(operand) if isinstance(sign, ast.USub) else of(operand)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                value = self.power(of(left), of(right))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                value = _OPERATORS[type(op)](of(left), of(right))
            case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if (
                name in self.functions
            ):
                value = self.functions[name](*map(of, given))
            case _:
                raise FieldhandError(
                    "Only numbers, + - * / ^, brackets, pi and"
                    f" {', '.join(self.functions)} can be used."
                )
        return self.checked(value)
