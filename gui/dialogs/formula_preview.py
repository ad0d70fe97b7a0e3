"""Tries a formula on a layer's first rows, off the GUI thread."""

from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QCoreApplication

from ...core.errors import FieldhandError
from ...core.interpreter.errands.defining import input_units
from ...core.project.snapshot import Snapshot
from ...core.tools.defining import Definition, try_out, usable_columns
from ...core.words import units
from ...core.words.numbers import exact, rounded
from ...core.words.text import listed

_ROWS_SHOWN = 4
_MOST_COLUMNS_NAMED = 24


@dataclass(frozen=True)
class Preview:
    columns: str
    arguments: dict[str, Any] | None = None
    """None unless it can be saved."""
    problem: str = ""
    words: str = ""
    rows: list[list[str]] = field(default_factory=list)
    """Under their headings."""


def preview_of(snapshot: Snapshot, typed: dict[str, Any]) -> Preview:
    table = snapshot.table(typed["layer"])
    names = (one.name for one in usable_columns(snapshot, table))
    columns = listed(
        (name if name.isidentifier() else f"[{name}]" for name in names), most=_MOST_COLUMNS_NAMED
    )
    if not (typed["name"].strip() and typed["formula"].strip()):
        return Preview(columns)
    arguments = typed | {"input_units": input_units(typed["input_units"])}
    if arguments["input_units"] is None:
        problem = QCoreApplication.translate(
            "FormulaDialog", "Give the inputs' units as in: dbh in cm, height in m."
        )
        return Preview(columns, problem=problem)
    try:
        trial = try_out(snapshot, Definition.model_validate(arguments))
    except FieldhandError as error:
        return Preview(columns, problem=str(error))
    unit, first = trial.measure.unit, slice(_ROWS_SHOWN)
    heading = trial.measure.label + (f" ({units.shown(unit)})" if unit else "")
    shown = [(one.heading, one.values, rounded if one.is_figure else exact) for one in trial.inputs]
    cells = [[table.layer.noun, *map(table.row_name, range(len(table))[first])]] + [
        [name, *("—" if cell is None else write(float(cell)) for cell in values.cells(first))]
        for name, values, write in (*shown, (heading, trial.values, rounded))
    ]
    it_is = QCoreApplication.translate("FormulaDialog", "It is {formula}.")
    words = " ".join([it_is.format(formula=trial.words), *trial.cautions])
    return Preview(columns, arguments, "", words, [list(one) for one in zip(*cells, strict=True)])
