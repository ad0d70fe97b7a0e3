"""The tools for people's own measures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ..errors import FieldhandError, unknown
from ..lexicon.vocabulary import grammar_words, singulars, unit_words
from ..project.catalogue import Column, Input, Layer, OwnMeasure
from ..project.changes import CatalogueEdit, ChangeSet
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import formulas
from ..query.derived import Derived
from ..query.fields import derived_of
from ..query.query import ROW_NUMBER
from ..query.result import Result, ResultColumn
from ..words import meanings, units
from ..words.numbers import amount
from ..words.text import counted, listed, name_words, singular
from .context import Run
from .tool import tool

MOST_MEASURES = 20
MOST_INPUTS = 12
_LONGEST_NAME = 40
_MOST_STEPS = 100
_FROM_THE_MAP = ("area", "mapped_area", "length", "perimeter", ROW_NUMBER)


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    formula: str
    layer: str | None = None
    """With none, the one layer that has all of the formula's inputs."""
    unit: str | None = Field(None, max_length=20)
    source: str = Field("", max_length=200)
    adds: bool | None = None
    input_units: dict[str, str] = {}
    """The unit that the formula takes an input in, where that is not the column's own."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A measure, tried on its layer."""

    table: Table
    measure: OwnMeasure
    words: str
    values: Values
    inputs: tuple[ResultColumn, ...]
    cautions: tuple[str, ...]


def _key(name: str) -> str:
    return "_".join(name_words(name))


def usable_columns(snapshot: Snapshot, table: Table) -> list[Column]:
    derived = (
        one.column for name, one in derived_of(snapshot, table).items() if name != ROW_NUMBER
    )
    return [column for column in (*table.layer.columns, *derived) if column.is_quantity]


def _column_for(snapshot: Snapshot, table: Table, word: str) -> Column | None:
    """By its header, then its header without the unit, then what it means."""
    layer, usable = table.layer, usable_columns(snapshot, table)
    if named := layer.find(word):
        if not named.is_number:
            raise FieldhandError(f"{named.name} does not hold numbers.")
        return named
    if word.lower() in formulas.CONSTANTS:
        return None
    key, sense = _key(word), meanings.find_meaning(word, "number", None, 1, layer.name)
    # `dbh_mm` is not `dbh_cm`, though both are diameters.
    meaning = sense.name if sense and not meanings.split_unit(word)[1] else None
    for found in (
        [one for one in usable if _key(one.name) == key],
        [one for one in usable if "_".join(meanings.split_unit(one.name)[0]) == key],
        [one for one in usable if _key(layer.label_of(one)) == key],
        [one for one in usable if meaning and one.meaning == meaning],
    ):
        if len(found) > 1:
            names = listed((one.name for one in found), "or", most=6)
            raise FieldhandError(f"“{word}” could be {names}. Name one of them.")
        if found:
            return found[0]
    raise unknown(f"column of numbers in {layer.label} called", word, (c.name for c in usable))


def _symbol(unit: str | None) -> str | None:
    unit = " ".join((unit or "").split())
    spoken = unit_words().get(singulars(tuple(unit.lower().split())))
    return units.symbol_for(unit) or spoken or unit or None


def _inputs(snapshot: Snapshot, table: Table, wanted: Definition) -> tuple[Input, ...]:
    asked = {_key(word): _symbol(unit) for word, unit in wanted.input_units.items()}
    found, words = [], formulas.words_in(wanted.formula)
    if len(words) > MOST_INPUTS:
        raise FieldhandError(f"A formula may use at most {MOST_INPUTS} columns.")
    if strays := set(asked) - set(map(_key, words)):
        raise FieldhandError(f"A unit is given for “{min(strays)}”, which is not in the formula.")
    for word in words:
        if (column := _column_for(snapshot, table, word)) is None:
            continue
        unit = asked.get(_key(word)) or column.unit
        if unit != column.unit and not units.comparable(unit, column.unit):
            held = f"is in {units.shown(column.unit)}" if column.unit else "has no unit set"
            raise FieldhandError(
                f"{column.name} {held}, so it cannot be converted to {units.shown(unit)}."
            )
        found.append(Input(word=word, column=column.name, unit=unit))
    if not found:
        raise FieldhandError("A formula must use at least one column.")
    return tuple(found)


def _table_for(snapshot: Snapshot, wanted: Definition) -> Table:
    if wanted.layer:
        return snapshot.table(wanted.layer)
    words = formulas.words_in(wanted.formula)

    def lacking(table: Table) -> int:
        count = 0
        for word in words:
            try:
                _column_for(snapshot, table, word)
            except FieldhandError:
                count += 1
        return count

    counts = {table: lacking(table) for table in snapshot.tables.values()}
    if not counts:
        raise FieldhandError("This project has no records yet. Import a file first.")
    fitting = [table for table, count in counts.items() if not count]
    if len(fitting) > 1 and any(word.lower() not in formulas.CONSTANTS for word in words):
        raise FieldhandError(
            f"That formula fits {listed(table.layer.label for table in fitting)}. Say which, as in"
            f" “define {wanted.name} for {fitting[0].layer.label} as …”."
        )
    return min(counts, key=counts.__getitem__)


def _checked_name(snapshot: Snapshot, layer: Layer, said: str) -> str:
    name, words = _key(said), tuple(name_words(said))
    if not name[:1].isalpha() or len(name) > _LONGEST_NAME:
        raise FieldhandError(
            f"A measure's name starts with a letter, and has at most {_LONGEST_NAME} characters."
        )
    other = f"Choose another name, such as “local {' '.join(words)}”."
    for column in layer.columns:
        bare = "_".join(meanings.split_unit(column.name)[0])
        if name in (_key(column.name), bare, column.meaning, _key(layer.label_of(column))):
            raise FieldhandError(f"The {layer.nouns} already have that, as {column.name}. {other}")
    layers = {singular(_key(one)) for one in snapshot.tables}
    is_mapped = name in _FROM_THE_MAP and name in derived_of(snapshot, snapshot.table(layer.name))
    sense = meanings.known().get(name)
    is_taken = is_mapped or name in formulas.CONSTANTS or singular(name) in layers
    if is_taken or (sense.holds != "number" if sense else words in grammar_words()):
        raise FieldhandError(f"“{said}” already means something else in a question. {other}")
    return name


def _check_meaning(measure: OwnMeasure) -> None:
    sense = meanings.known().get(measure.name)
    if sense is None:
        return
    if sense.measures and not measure.unit:
        raise FieldhandError(
            f"Say which unit the formula gives {measure.label} in. It is never guessed."
        )
    if sense.measures and units.kind_of(measure.unit or "") != sense.measures:
        raise FieldhandError(f"{units.shown(measure.unit)} is not a unit of {measure.label}.")
    if None not in (measure.adds, sense.adds) and measure.adds != sense.adds:
        raise FieldhandError(
            f"A measure called {measure.label} {'always' if sense.adds else 'never'} adds up."
        )


def _steps(name: str, measures: Mapping[str, OwnMeasure], within: tuple[str, ...] = ()) -> int:
    """How many formulas it takes to work one out."""
    if name in within:
        raise FieldhandError(f"{measures[name].label} cannot be worked out from itself.")
    own = (one.column for one in measures[name].inputs if one.column in measures)
    count = 1 + sum(_steps(one, measures, (*within, name)) for one in own)
    if count > _MOST_STEPS:
        raise FieldhandError(f"A measure may rest on at most {_MOST_STEPS} formulas.")
    return count


def _cautions(table: Table, measure: OwnMeasure, data: np.ndarray, blank: np.ndarray) -> list[str]:
    sense = meanings.known().get(measure.name)
    low, high = (sense and sense.bounds(measure.unit)) or (-np.inf, np.inf)
    faults = {
        "Blank for {}, where an input is blank.": blank,
        "Blank for {}, where it has no result, as after dividing by zero.": np.isnan(data) & ~blank,
        f"It gives an impossible {measure.label} for {{}}.": (data < low) | (data > high),
    }
    return [
        text.format(counted(int(rows.sum()), table.layer.noun))
        for text, rows in faults.items()
        if rows.any()
    ]


def try_out(snapshot: Snapshot, wanted: Definition) -> Trial:
    table = _table_for(snapshot, wanted)
    measure = OwnMeasure(
        name=_checked_name(snapshot, table.layer, wanted.name),
        formula=" ".join(wanted.formula.split()),
        inputs=_inputs(snapshot, table, wanted),
        unit=_symbol(wanted.unit),
        source=" ".join(wanted.source.split()),
        adds=wanted.adds,
    )
    every = {one.name: one for one in (*table.layer.measures, measure)}
    if len(every) > MOST_MEASURES:
        raise FieldhandError(f"A layer may have at most {MOST_MEASURES} measures of your own.")
    for name in (measure.name, *every):
        _steps(name, every)
    known = derived_of(snapshot, table)
    derived = formulas.worked_out(table, measure, known)
    values = derived.compute()
    _check_meaning(measure)
    inputs = tuple(_shown(table, known, one.column) for one in measure.inputs)
    blank = np.logical_or.reduce([one.values.blank for one in inputs])
    if values.blank.all() and not blank.all():
        raise FieldhandError(
            f"That has no result for any {table.layer.noun}: it divides by zero, overflows, or"
            " takes the root or logarithm of a number that has none."
        )
    cautions = _cautions(table, measure, values.data, blank)
    return Trial(table, measure, derived.formula, values, inputs, tuple(cautions))


def _shown(table: Table, known: Mapping[str, Derived], name: str) -> ResultColumn:
    if stored := table.layer.find(name):
        return ResultColumn(name, table.layer.label_of(stored), table.values[name], stored.unit)
    column = known[name].column
    return ResultColumn(
        name, table.layer.label_of(column), known[name].compute(), column.unit, True
    )


def _with_measures(layer: Layer, measures: list[OwnMeasure]) -> tuple[CatalogueEdit]:
    return (CatalogueEdit(layer, layer.model_copy(update={"measures": tuple(measures)})),)


@tool("Trying the formula", "write")
def define_measure(run: Run, wanted: Definition) -> ChangeSet | Result:
    """Propose a measure of the people's own, as a formula over one layer's columns."""
    snapshot = run.project.snapshot
    trial = try_out(snapshot, wanted)
    table, measure, layer = trial.table, trial.measure, trial.table.layer
    if measure in layer.measures:
        return Result("Nothing to change.", f"the formula for {measure.label}")
    kept = [one for one in layer.measures if one.name != measure.name]
    notes = [f"It is {trial.words}."]
    if examples := [
        f"{table.row_name(row)}: {amount(float(trial.values.data[row]), measure.unit)}"
        for row in np.flatnonzero(~trial.values.blank)[:3]
    ]:
        notes.append(f"For example, {'; '.join(examples)}.")
    if replaced := derived_of(snapshot, table).get(measure.name):
        notes.append(f"It takes the place of: {replaced.formula}.")
    unit = f" in {units.shown(measure.unit)}" if measure.unit else ""
    return ChangeSet(
        f"Define {measure.label}{unit} for {layer.label}",
        catalogue=_with_measures(layer, [*kept, measure]),
        notes=(*notes, *trial.cautions),
    )


def own_measures_called(snapshot: Snapshot, name: str | None) -> list[tuple[Table, OwnMeasure]]:
    return [
        (table, one)
        for table in snapshot.tables.values()
        for one in table.layer.measures
        if name is None or one.name == _key(name)
    ]


@tool("Finding the formula", "write")
def forget_measure(run: Run, name: str, layer: str | None = None) -> ChangeSet:
    """Propose deleting a measure of the people's own."""
    snapshot = run.project.snapshot
    found = own_measures_called(snapshot, name)
    found = [pair for pair in found if layer is None or pair[0] is snapshot.table(layer)]
    if not found:
        every = (one.label for _, one in own_measures_called(snapshot, None))
        raise unknown("measure of your own called", name, every)
    (table, measure), *others = found
    if others:
        raise FieldhandError(
            f"{listed(one.layer.label for one, _ in found)} each have a {measure.label}. Say which."
        )
    kept = [one for one in table.layer.measures if one != measure]
    if users := [one.label for one in kept if measure.name in (i.column for i in one.inputs)]:
        raise FieldhandError(f"{measure.label} is used by {listed(users)}. Change that first.")
    return ChangeSet(
        f"Delete your formula for {measure.label} from {table.layer.label}",
        catalogue=_with_measures(table.layer, kept),
        notes=(f"It was {measure.formula}. No stored value changes.",),
    )


@tool("Listing your own measures")
def list_measures(run: Run, name: str | None = None) -> Result:
    """State the formulas of the people's own measures."""
    snapshot = run.project.snapshot
    said = []
    for table, one in own_measures_called(snapshot, name):
        derived = derived_of(snapshot, table).get(one.name)
        words = derived.formula if derived else "not used: a stored column has that name"
        unit = f", in {units.shown(one.unit)}," if one.unit else ""
        said.append(f"For {table.layer.label}, {one.label}{unit} is {words}.")
    return Result(" ".join(said) or "You have defined no measures yet.", "your own measures")
