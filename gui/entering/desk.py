"""Turns what is filled in, typed into a cell or drawn into a change for approval."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from ...core.project.catalogue import Shape
from ...core.suggesting import forms
from ...core.words.text import counted, sentence
from ..asking import Asking
from ..map.pencil import Corners
from ..stage import Stage
from ..widgets import literal
from .forms import RecordForm, RoundGrid


class Desk(QObject):
    hinted = Signal(str)

    def __init__(self, window: QWidget, asking: Asking, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._asking, self._stage = window, asking, stage

    def fill(self, menu: QMenu) -> None:
        menu.clear()
        snapshot = self._stage.snapshot
        for table in forms.rounds(snapshot):
            words = self.tr("Morning round: {layer}…").format(layer=table.layer.label)
            menu.addAction(literal(words), partial(self.round, table.name))
        menu.addSeparator()
        for table in snapshot.tables.values():
            is_drawn = table.layer.shape and snapshot.plane
            words = self.tr("New {noun}, on the map…") if is_drawn else self.tr("New {noun}…")
            menu.addAction(
                literal(words.format(noun=table.layer.noun)),
                partial(self.draw if is_drawn else self.add, table.name),
            )
        if snapshot.plane:
            menu.addSeparator()
            menu.addAction(self.tr("New layer of outlines…"), partial(self.draw_layer, "polygon"))
            menu.addAction(self.tr("New layer of points…"), partial(self.draw_layer, "point"))
        if menu.isEmpty():
            menu.addAction(self.tr("Import some records first")).setEnabled(False)

    def round(self, layer: str) -> None:
        snapshot = self._stage.snapshot
        table = snapshot.table(layer)
        title = self.tr("Morning round: {layer}").format(layer=table.layer.label)
        planned = forms.round_for(snapshot, table, datetime.now())
        owner = next(one for one in table.layer.columns if one.name == planned.owner)
        grid = RoundGrid(self._window, title, planned, sentence(table.layer.label_of(owner)))
        grid.filled.connect(
            lambda rows: self._send(title, layer, [{"values": one} for one in rows], grid)
        )
        grid.show()

    def add(self, layer: str, corners: Corners | None = None) -> None:
        from ...core.tools.editing import position_columns  # The window opens without the tools.

        snapshot = self._stage.snapshot
        table, sketch = snapshot.table(layer), corners and self._sketch(corners)
        drawn = (position_columns(table) or ())[:2] if sketch else ()
        blanks = forms.form_for(snapshot, table, None, datetime.now())
        title = self.tr("New {noun}").format(noun=table.layer.noun)
        form = RecordForm(self._window, title, [b for b in blanks if b.column not in drawn], True)
        form.filled.connect(
            lambda values: self._send(title, layer, [{"values": values, "sketch": sketch}], form)
        )
        form.show()

    def edit(self, layer: str, fid: int) -> None:
        snapshot, title = self._stage.snapshot, self.title(self.tr("Change"), layer, [fid])
        blanks = forms.form_for(snapshot, snapshot.table(layer), fid, datetime.now())
        form = RecordForm(self._window, title, blanks, is_new=False)
        form.filled.connect(
            lambda values: self._send(title, layer, [{"fid": fid, "values": values}], form)
        )
        form.show()

    def set_cell(self, layer: str, fid: int, column: str, text: str) -> None:
        title = self.title(self.tr("Change"), layer, [fid])
        self._send(title, layer, [{"fid": fid, "values": {column: text}}])

    def delete(self, layer: str, fids: list[int]) -> None:
        title = self.title(self.tr("Delete"), layer, fids)
        self._send(title, layer, [{"fid": fid, "delete": True} for fid in fids])

    def draw(self, layer: str) -> None:
        self._ask_for(self._stage.snapshot.table(layer).layer.shape, partial(self.add, layer))

    def move(self, layer: str, fid: int) -> None:
        title = self.title(self.tr("Move"), layer, [fid])
        self._ask_for(
            self._stage.snapshot.table(layer).layer.shape,
            lambda corners: self._send(
                title, layer, [{"fid": fid, "sketch": self._sketch(corners)}]
            ),
        )

    def draw_layer(self, shape: Shape) -> None:
        layer = forms.Blank("layer", self.tr("Layer"), hint=self.tr("such as paddocks"))
        blanks = [
            layer,
            replace(layer, column="called", heading=self.tr("Name of this one"), hint=""),
        ]

        def name(corners: Corners) -> None:
            title = self.tr("New layer")
            given = {"layer": "", "called": "", "shape": shape, "sketch": self._sketch(corners)}
            form = RecordForm(self._window, title, blanks, is_new=True)
            form.filled.connect(
                lambda values: self._asking.call(title, "draw_layer", given | values, form.hear)
            )
            form.show()

        self._ask_for(shape, name)

    def _ask_for(self, shape: Shape | None, then: Callable[[Corners], object]) -> None:
        self.hinted.emit(
            self.tr("Click its place. Esc gives up.")
            if shape == "point"
            else self.tr("Click each corner, then press Enter. Esc gives up.")
        )
        self._stage.map.pencil.take_up(shape or "point", then)

    def _sketch(self, corners: Corners) -> dict[str, Any]:
        return {"crs": self._stage.snapshot.plane, "corners": corners}

    def title(self, verb: str, layer: str, fids: list[int]) -> str:
        table = self._stage.snapshot.table(layer)
        rows = table.rows_of(np.array(fids))
        if len(rows) != 1:
            return f"{verb} {counted(len(fids), table.layer.noun)}"
        return sentence(f"{verb} {table.layer.noun} {table.row_name(int(rows[0]))}")

    def _send(
        self,
        caption: str,
        layer: str,
        entries: list[dict[str, Any]],
        form: RecordForm | RoundGrid | None = None,
    ) -> None:
        arguments = {"layer": layer, "entries": entries}
        self._asking.call(caption, "edit_records", arguments, form.hear if form else None)
