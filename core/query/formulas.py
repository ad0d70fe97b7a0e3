"""People's own measures, each a formula over a layer's columns."""

import math
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column, Input, OwnMeasure
from ..project.snapshot import Table
from ..project.values import Values
from ..words import meanings, units
from ..words.expressions import LONGEST, Arithmetic, parse
from ..words.text import listed

if TYPE_CHECKING:
    from .derived import Derived

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    # A second argument to one of NumPy's own would be written over.
    "sqrt": lambda x: np.sqrt(x), "ln": lambda x: np.log(x), "log10": lambda x: np.log10(x),
    "exp": lambda x: np.exp(x), "abs": lambda x: np.abs(x),
    "min": lambda one, other, *more: reduce(np.minimum, (one, other, *more)),
    "max": lambda one, other, *more: reduce(np.maximum, (one, other, *more)),
}  # fmt: skip
_OVER_COLUMNS = Arithmetic(
    np.float64,
    # NumPy makes 1 of a blank to the power of 0.
    lambda base, exponent: np.where(np.isnan(base + exponent), np.nan, np.power(base, exponent)),
    _FUNCTIONS,
    lambda value: np.where(np.isfinite(value), value, np.nan),
)
_WORD = r"[^\W\d²³][^\W²³]*"
_PART = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|\[(?P<bracketed>[^\[\]]+)\]|(?P<call>{_WORD})\s*(?=\()|(?P<words>{_WORD}(?: {_WORD})*)"
)
_TIMES = re.compile(r"(?<=[\w)\]]) [xX] (?=[\w(\[])(?![^\[]*\])")
_SIGNS = {ord("²"): "^2", ord("³"): "^3", ord("·"): "*", ord("–"): "-"}


class OwnColumn(Column):
    adds: bool | None = None

    @property
    def sense(self) -> meanings.Meaning | None:
        if self.meaning or self.adds is None:
            return super().sense
        return meanings.Meaning(self.name, self.display_name or self.name, [], adds=self.adds)

    @property
    def is_quantity(self) -> bool:
        return True


def _spelt_out(formula: str) -> tuple[str, list[str]]:
    """With a stand-in for each name, since a column may be called `yield` or `DBH (cm)`."""
    if len(formula) > LONGEST:
        raise FieldhandError(f"A formula may have at most {LONGEST} characters.")
    words: list[str] = []

    def stand_in(part: re.Match[str]) -> str:
        if part["number"]:
            return part[0]
        if called := part["call"]:
            if called.lower() == "log":
                raise FieldhandError("“log” could be either of two things. Write ln or log10.")
            if called.lower() not in _FUNCTIONS:
                raise FieldhandError(
                    f"“{called}” is not one of {listed(_FUNCTIONS, 'or')}. Multiply with *, and"
                    " put a column's name in square brackets if it has brackets of its own."
                )
            return called.lower()
        word = part["bracketed"] or part["words"]
        words.extend([word] * (word not in words))
        return f" v{words.index(word)}"

    text = _PART.sub(stand_in, _TIMES.sub(" * ", " ".join(formula.split())))
    return text.translate(_SIGNS), words


def words_in(formula: str) -> list[str]:
    return _spelt_out(formula)[1]


def work_out(formula: str, figures: Mapping[str, np.ndarray]) -> np.ndarray:
    """Blank where an input is, and where there is no result, as after dividing by zero."""
    text, words = _spelt_out(formula)
    if re.search(r"%|^[^(]*[0-9],[0-9]", text):
        raise FieldhandError("Write decimals with a point, as in 0.5, and 10% as 10 / 100.")
    names = {
        f"v{place}": figures[word] if word in figures else CONSTANTS[word.lower()]
        for place, word in enumerate(words)
    }
    try:
        with np.errstate(all="ignore"):
            return np.asarray(_OVER_COLUMNS.value(parse(text), names), dtype=float)
    except TypeError:
        raise FieldhandError(
            "min and max take two values or more, and each other function takes one."
        ) from None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise FieldhandError(
            f"“{formula}” cannot be worked out. Check its brackets, and that a sign such as *"
            " stands between every two parts."
        ) from None


def column_of(measure: OwnMeasure) -> Column:
    sense = meanings.known().get(measure.name)
    return OwnColumn(
        name=measure.name,
        kind="real",
        unit=measure.unit,
        meaning=sense and sense.name,
        display_name=measure.label,
        adds=measure.adds,
    )


def _input_words(given: Input, source: "Derived") -> str:
    unit, stored = given.unit or source.column.unit, source.column.unit
    text = given.word if given.word == given.column else f"{given.word} is {given.column}"
    if unit:
        text += f"{' is' * (given.word == given.column)} in {units.shown(unit)}"
    else:
        text += f"{' is' * (given.word == given.column)} as it stands, with no unit"
    if stored and unit != stored:
        text += f", converted from {units.shown(stored)}"
    return f"{text} ({source.formula})" if source.formula else text


def _source(
    table: Table, measure: OwnMeasure, given: Input, known: "Mapping[str, Derived]"
) -> "Derived":
    from .derived import Derived  # It imports this module.

    stored = table.layer.find(given.column)
    if stored:
        source = Derived(stored, "", lambda: table.values[stored.name])
    else:
        source = known.get(given.column)
    lead = f"Your own measure {measure.label} cannot be worked out: it needs {given.column}"
    if source is None or not source.column.is_number:
        raise FieldhandError(f"{lead}, which the {table.layer.nouns} no longer have as numbers.")
    if given.unit and source.column.unit and not units.comparable(given.unit, source.column.unit):
        raise FieldhandError(
            f"{lead} in {units.shown(given.unit)}, and that is in"
            f" {units.shown(source.column.unit)}."
        )
    return source


def worked_out(table: Table, measure: OwnMeasure, known: "Mapping[str, Derived]") -> "Derived":
    """Raises if an input is gone."""
    from .derived import Derived

    sources = [(one, _source(table, measure, one, known)) for one in measure.inputs]

    def compute() -> Values:
        figures = {}
        for given, source in sources:
            data, stored = source.compute().data, source.column.unit
            is_other = given.unit and stored
            figures[given.word] = (
                units.convert(data, stored or "", given.unit or "") if is_other else data
            )
        return Values("real", work_out(measure.formula, figures))

    whose = f"source: {measure.source}" if measure.source else "your own formula"
    where = listed(_input_words(*pair) for pair in sources)
    return Derived(column_of(measure), f"{measure.formula} ({whose}), where {where}", compute)


def own_measures(table: Table, known: "Mapping[str, Derived]") -> "dict[str, Derived]":
    """`known` are the columns that are already worked out, which a formula may use too."""
    from .derived import Derived

    waiting = {measure.name: measure for measure in table.layer.measures}
    built_in = {name: one for name, one in known.items() if name not in waiting}
    found: dict[str, Derived] = {}

    def add(measure: OwnMeasure) -> None:
        for given in measure.inputs:
            if given.column in waiting:
                add(waiting.pop(given.column))
        try:
            found[measure.name] = worked_out(table, measure, built_in | found)
        except FieldhandError as error:
            # It keeps its name, or a built-in formula would answer in its place.
            def refuse(message: str = str(error)) -> Values:
                raise FieldhandError(message)

            found[measure.name] = Derived(column_of(measure), measure.formula, refuse)

    while waiting:
        add(waiting.pop(next(iter(waiting))))
    return found
