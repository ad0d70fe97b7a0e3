"""The tools that change how a project is understood, and no record."""

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column, Layer
from ..project.changes import CatalogueEdit, ChangeSet, Taught
from ..project.snapshot import Snapshot
from ..query.result import Result
from ..words import meanings, units
from .context import Run
from .tool import tool

LONGEST_PHRASE = 80
_SETTINGS = ("meaning", "unit", "codes", "link", "display_name")


def _checked(snapshot: Snapshot, old: Column, new: Column) -> Column:
    unit = new.unit and (units.symbol_for(new.unit) or new.unit)
    if unit and not old.is_number:
        raise FieldhandError(f"{old.name} cannot have a unit: it does not hold numbers.")
    if new.meaning and new.meaning not in meanings.known():
        raise unknown("meaning called", new.meaning, meanings.known())
    if sense := new.sense:
        holds = "number" if old.is_number else "time" if old.is_time else "text"
        if sense.holds not in (holds, "any"):
            raise FieldhandError(
                f"{old.name} holds no {sense.holds}s, so it cannot be {sense.label}."
            )
        if unit and sense.measures and units.kind_of(unit) != sense.measures:
            raise FieldhandError(f"{units.shown(unit)} is not a unit of {sense.label}.")
    if new.link and new.link != old.link:
        target = snapshot.table(new.link.layer)
        if not target.values[target.layer.column(new.link.column).name].is_unique:
            raise FieldhandError(
                f"{new.link.column} has repeated values, so a link would not name one row."
            )
    return old.model_copy(update={name: getattr(new, name) for name in _SETTINGS} | {"unit": unit})


def _said(setting: object) -> str:
    if isinstance(setting, dict):
        return ", ".join(f"{code}:{word}" for code, word in setting.items()) or "none"
    return str(getattr(setting, "layer", setting) or "none")


@tool("Preparing the settings", "write")
def configure_layer(
    run: Run, layer: str, columns: list[Column], names: str | None
) -> ChangeSet | Result:
    """Propose what a layer's columns mean, and which column names its rows."""
    snapshot = run.project.snapshot
    old: Layer = snapshot.table(layer).layer
    changed = {one.name: _checked(snapshot, old.column(one.name), one) for one in columns}
    key = old.column(names).name if names else None
    new = old.model_copy(
        update={"columns": tuple(changed.get(c.name, c) for c in old.columns), "key": key}
    )
    notes = [
        f"{before.name}, {name.replace('_', ' ')}: {_said(getattr(before, name))} →"
        f" {_said(getattr(after, name))}"
        for before, after in zip(old.columns, new.columns, strict=True)
        for name in _SETTINGS
        if getattr(before, name) != getattr(after, name)
    ]
    notes += [f"Rows are named by: {_said(old.key)} → {_said(key)}"] * (key != old.key)
    if not notes:
        return Result("Nothing to change.", f"the settings of {old.label}")
    notes.append("No stored value changes.")
    return ChangeSet(
        f"Change the settings of {old.label}",
        catalogue=(CatalogueEdit(old, new),),
        notes=tuple(notes),
    )


@tool("Preparing the new word", "write")
def teach_phrase(run: Run, phrase: str, means: str | None) -> ChangeSet:
    """Propose what a phrase stands for in this project; with no meaning, forget it."""
    phrase = " ".join(phrase.casefold().split())
    if not phrase or max(len(phrase), len(means or "")) > LONGEST_PHRASE:
        raise FieldhandError(
            f"A phrase and its meaning may each have 1 to {LONGEST_PHRASE} characters."
        )
    known = run.project.snapshot.own_words
    if means is None and phrase not in known:
        raise unknown("phrase of your own called", phrase, known)
    summary = f"Take “{phrase}” to mean “{means}”" if means else f"Forget the phrase “{phrase}”"
    return ChangeSet(summary, words=(Taught(phrase, means, known.get(phrase)),))
