"""The pane of notes."""

import numpy as np
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ..core.library.notes.subjects import about_words, subjects_of
from ..core.project.notes import Note
from ..core.project.snapshot import Snapshot
from ..core.tools.calls import Step
from ..core.words.text import sentence
from .asking import Asking
from .stage import Stage
from .widgets import button, hint_over, label, row, tip

_WIDEST_ABOUT = 260


class NotesPanel(QWidget):
    def __init__(self, asking: Asking, stage: Stage) -> None:
        super().__init__()
        self._asking, self._stage = asking, stage
        self._shown: list[Note] = []
        self._target: Note | tuple[str, int, str] | None = None
        """The note being reworded, or the layer, row number and name that a new one is for."""
        self.notes = QTreeWidget()
        self.notes.setRootIsDecorated(False)
        self.notes.setUniformRowHeights(True)
        self.notes.setAccessibleName(self.tr("Notes"))
        self.notes.setHeaderLabels(
            [self.tr("Note"), self.tr("About"), self.tr("Written"), self.tr("By")]
        )
        self.notes.header().setStretchLastSection(False)
        self.notes.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.notes.currentItemChanged.connect(self._offer)
        self.notes.itemClicked.connect(self._show_on_map)
        self.notes.itemActivated.connect(self._reword)
        self._empty = hint_over(
            self.notes, self.tr("No notes yet. Write one above, or click a feature on the map.")
        )
        self._doing = label(kind="muted", wrap=False)
        self._doing.setMaximumWidth(_WIDEST_ABOUT)
        self.box = QLineEdit()
        self.box.setAccessibleName(self.tr("The note's words"))
        self.box.setPlaceholderText(self.tr("Something worth remembering"))
        self.box.returnPressed.connect(self._save)
        self.box.textChanged.connect(self._offer)
        self._saving = button(self.tr("Save note…"), self._save, "link")
        self._cancel = button(self.tr("Cancel"), self._clear, "link")
        self._for_one = [
            button(self.tr("Edit note"), self._reword, "link"),
            button(self.tr("Delete note…"), self._delete, "link"),
        ]
        top = row(self._doing, self.box, self._saving, self._cancel, *self._for_one, spacing=4)
        top.setContentsMargins(8, 4, 8, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.notes)
        self._clear()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        # Another project may have been opened. The words are kept, but not what they were for.
        if self._target and not self._is_still_there(snapshot):
            self._begin(None, self.tr("New note"), self.box.text())
        self._stage.finding.run(
            "notes",
            lambda: [(note, about_words(snapshot, note)) for note in snapshot.notes[::-1]],
            self._show,
        )

    def _is_still_there(self, snapshot: Snapshot) -> bool:
        if isinstance(self._target, tuple):
            return self._feature(snapshot, *self._target[:2]) == self._target
        return self._target in snapshot.notes

    def _feature(self, snapshot: Snapshot, layer: str, fid: int) -> tuple[str, int, str] | None:
        table = snapshot.tables.get(layer)
        place = 0 if table is None else int(table.fids.searchsorted(fid))
        if table is None or place == len(table) or table.fids[place] != fid:
            return None
        return layer, fid, f"{table.layer.noun} {table.row_name(place)}"

    def add_for(self, layer: str, fid: int) -> None:
        if feature := self._feature(self._stage.snapshot, layer, fid):
            typed = "" if isinstance(self._target, Note) else self.box.text()
            self._begin(feature, self.tr("Note on {name}").format(name=feature[2]), typed)
            self.box.setFocus()

    def _begin(self, target: Note | tuple[str, int, str] | None, doing: str, text: str) -> None:
        self._target = target
        self._doing.setText(doing)
        self.box.setText(text)
        self._offer()

    def _clear(self) -> None:
        self._begin(None, self.tr("New note"), "")

    def _show(self, found: list[tuple[Note, str]]) -> None:
        chosen = self._chosen()
        self.notes.clear()
        self._shown = [note for note, _ in found]
        self._empty.setVisible(not found)
        for note, about in found:
            cells = [note.text, sentence(about), note.day, note.person]
            item = QTreeWidgetItem(self.notes, cells)
            for place, cell in enumerate(cells[:2]):
                item.setToolTip(place, tip(cell))
            if chosen and chosen.id == note.id:
                self.notes.setCurrentItem(item)
        for place in (1, 2, 3):
            self.notes.resizeColumnToContents(place)
            self.notes.setColumnWidth(place, min(self.notes.columnWidth(place) + 16, _WIDEST_ABOUT))
        self._offer()

    def _chosen(self) -> Note | None:
        place = self.notes.currentIndex().row()
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def _offer(self) -> None:
        self._saving.setEnabled(bool(self.box.text().strip()))
        self._cancel.setVisible(self._target is not None)
        for link in self._for_one:
            link.setVisible(self._target is None and self._chosen() is not None)

    def _show_on_map(self) -> None:
        note, snapshot = self._chosen(), self._stage.snapshot

        def features() -> dict[str, np.ndarray]:
            found = subjects_of(snapshot, note) if note else ()
            return {
                layer: np.array(sorted(one.fid for one in found if one.layer == layer))
                for layer in {one.layer for one in found}
            }

        self._stage.finding.run("note's features", features, self._stage.picked.emit)

    def _reword(self) -> None:
        if note := self._chosen():
            self._begin(note, self.tr("Rewording"), note.text)
            self.box.setFocus()

    def _save(self) -> None:
        target, fact = self._target, {"fact": self.box.text()}
        if not self.box.text().strip():
            return
        if isinstance(target, Note):
            call = self.tr("Reword a note"), "edit_note", fact | {"note": target.id}
        elif target:
            call = self.tr("Save a note"), "add_note", fact | {"layer": target[0], "fid": target[1]}
        else:
            call = self.tr("Save a note"), "remember", fact
        self._asking.call(*call, self._saved)

    def _saved(self, step: Step) -> None:
        """After a refusal the words stay, to be mended."""
        if step.status in ("changed", "ok"):
            self._clear()

    def _delete(self) -> None:
        if note := self._chosen():
            self._asking.call(self.tr("Delete a note"), "delete_note", {"note": note.id})
