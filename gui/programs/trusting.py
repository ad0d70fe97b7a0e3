"""Shows a server's tools, word for word as a model would get them, and takes the person's trust."""

import json
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.adopting.adopted import as_offered, is_unchanged, visible
from ...core.errors import FieldhandError
from ...core.settings import OutsideTool, ToolServer

_NAME, _TRUSTED, _SAFE = range(3)
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_ALWAYS_THERE = ("type", "properties", "unevaluatedProperties")


class ToolList(QWidget):
    changed = Signal(object)
    """The tools that are now trusted."""

    def __init__(self) -> None:
        super().__init__()
        self._tools: list[OutsideTool] = []
        self.rows = QTreeWidget()
        self.rows.setRootIsDecorated(False)
        self.rows.setHeaderLabels([self.tr("Tool"), self.tr("Trust"), self.tr("Safe: do not ask")])
        self.rows.setAccessibleName(self.tr("Its tools"))
        self.rows.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.rows.header().setStretchLastSection(False)
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName(self.tr("What the tool says of itself"))
        self.rows.currentItemChanged.connect(self._describe)
        self.rows.itemChanged.connect(self._take_ticks)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.rows, 1)
        layout.addWidget(self.details, 1)

    def show_tools(self, server: ToolServer | None, tools: Sequence[OutsideTool] = ()) -> None:
        trusted = {one.name: one for one in (server.trusted if server else ())}
        self._tools = []
        self.rows.clear()
        self.details.clear()
        self._tools = [one.model_copy(update={"is_safe": False}) for one in tools]
        for tool in self._tools:
            known, name = trusted.get(tool.name), visible(tool.name)[:80]
            known = known if known and is_unchanged(known, self._tools) else None
            if server and tool.name in server.withdrawn:
                name = self.tr("{tool} ⚠ changed since you trusted it").format(tool=name)
            item = QTreeWidgetItem([name])
            if self._words_on(tool)[1]:
                item.setCheckState(_TRUSTED, _TICKED if known else _UNTICKED)
                item.setCheckState(_SAFE, _TICKED if known and known.is_safe else _UNTICKED)
            self.rows.addTopLevelItem(item)
        if first := self.rows.topLevelItem(0):
            self.rows.setCurrentItem(first)

    def _words_on(self, tool: OutsideTool) -> tuple[str, bool]:
        """With whether it can be used."""
        try:
            description, schema = as_offered(tool)
        except FieldhandError as error:
            return self.tr("This tool cannot be used: {why}.").format(why=error), False
        needed = schema.get("required", ())
        lines = [
            self._argument(name, one, name in needed) for name, one in schema["properties"].items()
        ]
        rest = {key: one for key, one in schema.items() if key not in _ALWAYS_THERE}
        if set(needed) <= set(schema["properties"]):
            rest.pop("required", None)
        lines += [json.dumps(rest, ensure_ascii=False)] * bool(rest)
        sent = self.tr("It is sent:") if lines else self.tr("It is sent nothing.")
        return "\n".join([description, "", sent, *lines]).strip(), True

    def _argument(self, name: str, schema: dict[str, Any], is_needed: bool) -> str:
        """In words as far as they go. The rest is shown as it is, since a model reads all of it."""
        kinds = {
            "string": self.tr("text"),
            "integer": self.tr("a whole number"),
            "number": self.tr("a number"),
            "boolean": self.tr("yes or no"),
        }
        kind, told = kinds.get(str(schema.get("type"))), schema.get("description")
        said = ("description", "type") if kind else ("description",)
        rest = {key: one for key, one in schema.items() if key not in said}
        parts = [kind, not is_needed and self.tr("optional"), told]
        parts.append(rest and json.dumps(rest, ensure_ascii=False))
        return f"• {visible(name)}: {'; '.join(map(str, filter(None, parts)))}"

    def _describe(self, item: QTreeWidgetItem | None) -> None:
        if item and self._tools:
            self.details.setPlainText(
                self._words_on(self._tools[self.rows.indexOfTopLevelItem(item)])[0]
            )

    def _take_ticks(self, ticked: QTreeWidgetItem, column: int) -> None:
        self.rows.setCurrentItem(ticked, column)
        if ticked.checkState(_SAFE) == _TICKED and ticked.checkState(_TRUSTED) != _TICKED:
            ticked.setCheckState(*((_TRUSTED, _TICKED) if column == _SAFE else (_SAFE, _UNTICKED)))
            return
        items = map(self.rows.topLevelItem, range(len(self._tools)))
        self.changed.emit(
            tuple(
                tool.model_copy(update={"is_safe": item.checkState(_SAFE) == _TICKED})
                for tool, item in zip(self._tools, items, strict=True)
                if item and item.checkState(_TRUSTED) == _TICKED
            )
        )
