"""A line of editors for each of a layer's columns."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QWidget

from ...core.importing.options import read_codes
from ...core.project.catalogue import Column, Layer, Link
from ...core.words import meanings, units
from ...core.words.text import sentence
from ..widgets import label


@dataclass
class _Editors:
    column: Column
    kind: QComboBox
    meaning: QComboBox
    unit: QComboBox
    codes: QLineEdit
    link: QComboBox
    links: list[Link | None]

    def read(self) -> Column:
        return self.column.model_copy(
            update={
                "meaning": self.meaning.currentData(),
                "unit": self.unit.currentText().strip() or None,
                "codes": read_codes(self.codes.text())
                if self.codes.isModified()
                else self.column.codes,
                "link": self.links[self.link.currentIndex()],
            }
        )


class ColumnGrid(QScrollArea):
    def __init__(self, layer: Layer, known: Iterable[Layer], with_kinds: bool = False) -> None:
        """`with_kinds` is for a file that can still be read again."""
        super().__init__(widgetResizable=True)
        targets = [
            Link(layer=one.name, column=one.key)
            for one in known
            if one.key and one.name != layer.name
        ]
        self.editors = {column.name: self._editors(column, targets) for column in layer.columns}
        headings = {
            **({"kind": self.tr("Holds")} if with_kinds else {}),
            "meaning": self.tr("Means"),
            "unit": self.tr("Unit"),
            "codes": self.tr("Codes"),
            "link": self.tr("Links to"),
        }
        body = QWidget()
        grid = QGridLayout(body)
        for place, heading in enumerate((self.tr("Column"), *headings.values())):
            grid.addWidget(label(heading, "status", wrap=False), 0, place)
        for line, (name, editors) in enumerate(self.editors.items(), 1):
            grid.addWidget(label(name[:30], wrap=False), line, 0)
            for place, (field, heading) in enumerate(headings.items(), 1):
                editor = getattr(editors, field)
                editor.setAccessibleName(f"{name}: {heading}")
                grid.addWidget(editor, line, place)
        grid.setRowStretch(len(self.editors) + 1, 1)
        self.setWidget(body)

    def _kinds(self, column: Column) -> QComboBox:
        """The kind that it has comes first."""
        words = {"text": self.tr("Text"), "number": self.tr("Numbers"), "date": self.tr("Dates")}
        found, kind = (
            "number" if column.is_number else "date" if column.is_time else "text",
            QComboBox(),
        )
        for one in dict.fromkeys([found, *words]):
            kind.addItem(words[one], one)
        return kind

    def _editors(self, column: Column, targets: list[Link]) -> _Editors:
        holds = "number" if column.is_number else "time" if column.is_time else "text"
        meaning, unit, link = QComboBox(), QComboBox(editable=True), QComboBox()
        meaning.addItem("—", None)
        for one in sorted(meanings.known().values(), key=lambda one: one.label.casefold()):
            if one.holds in (holds, "any"):
                meaning.addItem(sentence(one.label), one.name)
        meaning.setCurrentIndex(max(meaning.findData(column.meaning), 0))
        unit.addItems(["", *units.known()])
        unit.setCurrentText(column.unit or "")
        unit.setEnabled(column.is_number)
        codes = QLineEdit(", ".join(f"{code}:{word}" for code, word in column.codes.items()))
        names_things = column.kind in ("text", "integer")
        codes.setPlaceholderText(self.tr("code:word, code:word") if names_things else "")
        links = list(dict.fromkeys([None, *targets, column.link]))
        link.addItems([one.layer if one else "—" for one in links])
        link.setCurrentIndex(links.index(column.link))
        for editor in (codes, link):
            editor.setEnabled(names_things)
        return _Editors(column, self._kinds(column), meaning, unit, codes, link, links)
