"""What every line of a built question is made of."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLabel, QWidget

from ...core.query.query import DISTANCE
from ...core.suggesting.choices import ColumnChoice, LayerChoice
from ...core.words import units
from ...core.words.numbers import exact, read_number
from ..wheel import scroll_past_drop_downs
from ..widgets import Flow, button, discard, label

Parts = dict[str, Any]
Choices = dict[str, LayerChoice]

METRES = ["5", "10", "20", "30", "50", "100", "200", "500", "1000"]
DISTANCE_CHOICE = ColumnChoice(
    DISTANCE, DISTANCE, "figure", METRES, ["m", "km", "ft"], METRES[:6], True, False
)


class Drop(QComboBox):
    """A drop-down of (words, value). An editable one gives its text."""

    def __init__(self, name: str, editable: bool = False) -> None:
        super().__init__(editable=editable)
        self.setAccessibleName(name)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(16)
        self.setMaximumWidth(self.fontMetrics().averageCharWidth() * 40)
        self.setMinimumContentsLength(4)
        scroll_past_drop_downs(self)

    def fill(self, options: Iterable[tuple[str, Any] | str], chosen: Any = None) -> None:
        """A chosen value that is not on offer is added, so opening a question never alters it."""
        self.blockSignals(True)
        self.clear()
        for option in options:
            self.addItem(*((option, option) if isinstance(option, str) else option))
        if chosen is not None and self.findData(chosen) < 0:
            self.addItem(chosen if isinstance(chosen, str) else exact(chosen), chosen)
        self.setCurrentIndex(max(self.findData(chosen), 0))
        self.blockSignals(False)
        self.updateGeometry()

    @property
    def value(self) -> Any:
        is_typed = self.isEditable() and self.currentText() != self.itemText(self.currentIndex())
        return (self.currentText().strip() or None) if is_typed else self.currentData()

    @property
    def number(self) -> Any:
        """As a number where it is one. Anything else is left for the Query to refuse."""
        number = read_number(self.value) if isinstance(self.value, str) else None
        return self.value if number is None else number


class Clause(QWidget):
    changed = Signal()
    removed = Signal(object)

    def __init__(self, choices: Choices, layer: str, given: Parts) -> None:
        super().__init__()
        self.choices, self.layer = choices, choices[layer]
        self.words = Flow()
        remove = self.remove = button("✕", lambda: self.removed.emit(self), "link")
        remove.setAccessibleName(self.tr("Remove this line"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.words, 1)
        layout.addWidget(remove)
        self.build(given)

    def build(self, given: Parts) -> None:
        raise NotImplementedError

    def add_to(self, parts: Parts) -> None:
        raise NotImplementedError

    def say(self, text: str) -> QLabel:
        made = label(text, wrap=False)
        self.words.add(made)
        return made

    def drop(
        self,
        name: str,
        options: Iterable[tuple[str, Any] | str] = (),
        chosen: Any = None,
        editable: bool = False,
    ) -> Drop:
        made = Drop(name, editable)
        made.fill(options, chosen)
        made.currentTextChanged.connect(self.changed)
        self.words.add(made)
        return made

    def tick(self, text: str, is_ticked: bool) -> QCheckBox:
        made = QCheckBox(text)
        made.setChecked(is_ticked)
        made.toggled.connect(self.changed)
        self.words.add(made)
        return made

    def columns(self, *holding: str, below: bool = False) -> list[tuple[str, Any]]:
        offered = [*self.layer.columns, *[DISTANCE_CHOICE] * self.layer.is_mapped]
        return [
            (one.label, one.name)
            for one in offered
            if (below or not one.is_below) and (not holding or one.holds in holding)
        ]

    @property
    def first_kind(self) -> str | None:
        """A column such as species, which is the likeliest to filter or group by."""
        names = (one.name for one in self.layer.columns if one.holds == "name")
        return next((name for name in names if name != self.layer.key), None)

    def column_of(self, drop: Drop) -> ColumnChoice:
        return self.layer.column(drop.value) or DISTANCE_CHOICE

    def units_of(self, drop: Drop, column: ColumnChoice, chosen: str | None = None) -> None:
        drop.fill(
            [
                (units.shown(unit), unit if place else None)
                for place, unit in enumerate(column.units)
            ],
            chosen,
        )
        drop.setVisible(drop.count() > 0)


class ValueList(QWidget):
    """One or more drop-downs of a column's values."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.drops: list[Drop] = []
        self._offered: Sequence[tuple[str, Any] | str] = ()
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._more = button(self.tr("or…"), lambda: (self._add(None), self.changed.emit()), "link")
        self._layout.addWidget(self._more)

    def fill(
        self, offered: Sequence[tuple[str, Any] | str], chosen: Sequence[Any], count: int | None
    ) -> None:
        """`count` drop-downs; with None, as many as are wanted."""
        discard(self.drops)
        self.drops, self._offered = [], offered
        for place in range(max(len(chosen), 1) if count is None else count):
            self._add(chosen[place] if place < len(chosen) else None)
        self._more.setVisible(count is None)

    def _add(self, chosen: Any) -> None:
        drop = Drop(self.tr("Value"), editable=True)
        drop.fill(self._offered, chosen)
        drop.currentTextChanged.connect(self.changed)
        self._layout.insertWidget(len(self.drops), drop)
        self.drops.append(drop)
