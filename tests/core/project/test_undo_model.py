"""Random work on a project agrees with a plain dictionary, and all of it can be undone."""

import itertools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from fieldhand.core.assistant import Assistant
from project_files import stored
from support import TODAY, approve, imported

RUNS = int(os.environ.get("FIELDHAND_TEST_UNDO_RUNS", "12"))
PICK = st.integers(0, 59)
LAYERS = ("wells", "pits")
EDITS = st.sampled_from(
    [
        {"depth_m": 7},
        {"depth_m": 8},
        {"depth_m": None},
        {"lon": 111.5},
        {"lat": -7.5},
        {"lon": None},
        {"remarks": "dry"},
        {"remarks": "Ñandú's “well”", "depth_m": 7},
    ]
)
EXTRAS = st.sampled_from([{}, {"depth_m": 2.5}, {"lining": "brick"}])


@dataclass
class Change:
    layer: str
    cells: dict
    """The old and new value of each (layer, tag, column)."""
    turned: int
    """When it was last made, undone or redone."""
    is_undone: bool = False


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "work.gpkg")
        self.assistant = Assistant.open(self.path, create=True, approver=approve, today=TODAY)
        self.cells, self.changes, self.fids = {}, {}, {}
        self.numbers, self.clock = itertools.count(1), 0
        self.files = {frozenset(): stored(self.path)}
        self.import_rows("wells", [self.new_row() for _ in range(3)])

    def new_row(self):
        n = next(self.numbers)
        return {"tag": f"W{n}", "depth_m": n, "remarks": "ok", "lon": 111 + n / 1024, "lat": -7.25}

    def rows(self):
        return sorted(key[:2] for key in self.cells if key[2] == "tag")

    def layers(self):
        return sorted(key[0] for key in self.cells if key[1] is None)

    def chosen(self, pick):
        layer, tag = self.rows()[pick % len(self.rows())]
        return layer, tag, {"layer": layer, "where": [[{"column": "tag", "values": [tag]}]]}

    def write(self, cells):
        self.cells = {key: cell for key, cell in (self.cells | cells).items() if cell is not None}

    def made(self, step, layer, cells):
        both = {key: (self.cells.get(key), new) for key, new in cells.items()}
        both = {key: pair for key, pair in both.items() if pair[0] != pair[1]}
        assert step.status == ("changed" if both else "ok"), step.message
        if both:
            self.clock += 1
            self.changes[self.clock] = Change(layer, both, self.clock)
            self.write(cells)

    def import_rows(self, layer, rows):
        file = Path(self.folder.name, f"{layer}.csv")
        lines = [rows[0], *(row.values() for row in rows)]
        file.write_text("\n".join(",".join(map(str, line)) for line in lines), "utf-8")
        step = imported(self.assistant, file, append=layer in self.layers())
        cells = {(layer, row["tag"], name): cell for row in rows for name, cell in row.items()}
        self.made(step, layer, cells | {(layer, None, None): True})

    @rule(layer=st.sampled_from(LAYERS), extra=EXTRAS, repeats=st.booleans())
    def import_a_file(self, layer, extra, repeats):
        rows = [self.new_row() | extra for _ in range(3)]
        if repeats and (known := [tag for name, tag in self.rows() if name == layer]):
            rows[0]["tag"] = known[0]
        self.import_rows(layer, rows)

    @precondition(lambda self: self.layers())
    @rule(pick=PICK)
    def add(self, pick):
        layer, row = self.layers()[pick % len(self.layers())], self.new_row()
        step = self.assistant.call("add_records", {"layer": layer, "rows": [row]})
        self.made(step, layer, {(layer, row["tag"], name): cell for name, cell in row.items()})

    @precondition(lambda self: self.rows())
    @rule(pick=st.integers(0, 3), values=EDITS)
    def update(self, pick, values):
        layer, tag, which = self.chosen(pick)
        step = self.assistant.call("update_records", which | {"values": values})
        self.made(step, layer, {(layer, tag, name): cell for name, cell in values.items()})

    @precondition(lambda self: self.rows())
    @rule(pick=PICK)
    def delete(self, pick):
        layer, tag, which = self.chosen(pick)
        gone = {key: None for key in self.cells if key[:2] == (layer, tag)}
        self.made(self.assistant.call("delete_records", which), layer, gone)

    def turn(self, tool, number, arguments):
        change, step = self.changes[number], self.assistant.call(tool, arguments)
        if step.status != "changed":
            others = (one for one in self.changes.values() if one.layer == change.layer)
            assert any(one.turned > change.turned for one in others), step.message
            assert f"cannot be {tool}ne" in step.message and step.message.endswith(" first.")
            return False
        for key, (old, new) in change.cells.items():
            assert self.cells.get(key) == (old if change.is_undone else new)
        self.write({key: pair[change.is_undone] for key, pair in change.cells.items()})
        self.clock += 1
        change.is_undone, change.turned = not change.is_undone, self.clock
        return True

    def last_turned(self, is_undone):
        alike = [number for number, one in self.changes.items() if one.is_undone == is_undone]
        return max(alike, key=lambda number: self.changes[number].turned, default=None)

    @rule()
    def undo(self):
        if number := self.last_turned(is_undone=False):
            assert self.turn("undo", number, {})
        else:
            assert self.assistant.call("undo", {}).message == "There is nothing to undo."

    @rule()
    def redo(self):
        number = self.last_turned(is_undone=True)
        if number and self.changes[number].turned > max(self.changes):
            self.turn("redo", number, {})
        else:
            assert self.assistant.call("redo", {}).message == "There is nothing to redo."

    @rule(pick=PICK)
    def turn_by_number(self, pick):
        number = list(self.changes)[-1 - pick % len(self.changes)]
        self.turn("redo" if self.changes[number].is_undone else "undo", number, {"change": number})

    @rule()
    def reopen(self):
        self.assistant.close()
        self.assistant = Assistant.open(self.path, approver=approve, today=TODAY)

    @invariant()
    def agrees_with_the_model(self):
        found = {}
        for layer, table in self.assistant.project.snapshot.tables.items():
            found[layer, None, None] = True
            points = table.shapes.geometries()
            for row, tag in enumerate(table.values["tag"].cells()):
                cells = {name: held.cell(row) for name, held in table.values.items()}
                found |= {(layer, tag, name): c for name, c in cells.items() if c is not None}
                place = None if cells["lon"] is None else (cells["lon"], cells["lat"])
                assert (points[row].coords[0] if points[row] else None) == place
                assert self.fids.setdefault(tag, table.fids[row]) == table.fids[row]
        assert found == self.cells

    @invariant()
    def the_same_changes_give_the_same_file(self):
        standing = frozenset(number for number, one in self.changes.items() if not one.is_undone)
        now = stored(self.path)
        assert self.files.setdefault(standing, now) == now

    def teardown(self):
        try:
            while self.last_turned(is_undone=False):
                self.undo()
                self.agrees_with_the_model()
                self.the_same_changes_give_the_same_file()
        finally:
            self.assistant.close()
            self.folder.cleanup()


def test_random_work_agrees_with_a_model_and_can_all_be_undone():
    run_state_machine_as_test(Work, settings=settings(max_examples=RUNS, stateful_step_count=30))
