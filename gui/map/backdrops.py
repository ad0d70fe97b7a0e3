"""The menu that chooses what lies under the map."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import (
    QFileDialog,
    QMenu,
    QWidget,
)

from ...core.drawing.backdrops.choosing import open_backdrop, remember, remembered
from ...core.drawing.backdrops.tile_cache import TileCache
from ...core.errors import FieldhandError
from ...core.settings import BackdropChoice
from ..background import Background
from ..widgets import literal, tell

if TYPE_CHECKING:
    from ...core.drawing.backdrops.backdrop import Backdrop

_MS_BETWEEN_REFRESHES = 120


class BackdropMenu(QMenu):
    chosen = Signal(object)
    """The backdrop, or None."""
    refreshed = Signal()
    """More tiles have come."""
    troubled = Signal(str)
    _more_came = Signal()

    def __init__(self, parent: QWidget, finding: Background) -> None:
        super().__init__(parent)
        self.setTitle(self.tr("Backdrop"))
        self._owner, self._finding = parent, finding
        self._project: Path | None = None
        self._choice = BackdropChoice()
        self._requests = 0
        self.backdrop: Backdrop | None = None
        self._kinds = QActionGroup(self)
        self._none = self._kind(self.tr("None"))
        self._file, self._online = self._kind(""), self._kind(self.tr("Online map…"))
        self._none.triggered.connect(lambda: self.use(BackdropChoice()))
        self._file.triggered.connect(self._choose_file)
        self._online.triggered.connect(self._choose_online)
        self.addSeparator()
        self.addAction(self.tr("Delete saved online tiles"), self._clear_tiles)
        self._soon = QTimer(self, singleShot=True, interval=_MS_BETWEEN_REFRESHES)
        self._soon.timeout.connect(self.refreshed)
        self._more_came.connect(self._refresh_soon)
        self._tick()

    def _kind(self, text: str) -> QAction:
        action = self._kinds.addAction(self.addAction(text))
        action.setCheckable(True)
        return action

    def show_project(self, path: Path) -> None:
        """Restores the backdrop that this person last chose for it."""
        self._project = path
        self.put_away()
        self.use(remembered(path), is_new=False)

    def put_away(self) -> None:
        self._requests += 1
        self._show(BackdropChoice(), None)

    def use(self, choice: BackdropChoice, is_new: bool = True) -> None:
        self._requests += 1
        if not (choice.file or choice.address):  # At once, though the other thread may be busy.
            self._take(self._requests, choice, is_new, None)
            return

        def opened() -> "Backdrop | FieldhandError | None":
            try:
                return open_backdrop(choice)
            except FieldhandError as error:
                return error

        self._finding.run(
            (id(self), "open"), opened, partial(self._take, self._requests, choice, is_new)
        )

    def _take(
        self,
        request: int,
        choice: BackdropChoice,
        is_new: bool,
        found: "Backdrop | FieldhandError | None",
    ) -> None:
        if request != self._requests:
            return
        if isinstance(found, FieldhandError):
            if is_new:
                tell(self._owner.window(), str(found))
            else:
                self.troubled.emit(str(found))
            return
        if found:
            found.on_trouble, found.on_more = self.troubled.emit, self._more_came.emit
            found.is_expected_in_view = is_new and bool(choice.file)
        self._show(choice, found)
        if is_new and self._project:
            remember(self._project, choice)

    def _show(self, choice: BackdropChoice, backdrop: "Backdrop | None") -> None:
        old, self.backdrop, self._choice = self.backdrop, backdrop, choice
        self._tick()
        if old:
            old.close()
        if old or backdrop:
            self.chosen.emit(backdrop)

    def _tick(self) -> None:
        choice = self._choice
        name = f" ({literal(Path(choice.file).name)})" if choice.file else ""
        self._file.setText(self.tr("Orthophoto or tile file…") + name)
        kind = self._online if choice.address else self._file if choice.file else self._none
        kind.setChecked(True)

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _choose_file(self) -> None:
        self._tick()
        near = self._choice.file or self._project
        name, _ = QFileDialog.getOpenFileName(
            self._owner.window(),
            self.tr("Choose a backdrop"),
            str(Path(near).parent if near else Path.home()),
            self.tr("GeoTIFF or MBTiles (*.tif *.tiff *.mbtiles)"),
        )
        if name:
            self.use(BackdropChoice(file=name))

    def _choose_online(self) -> None:
        from .online import OnlineDialog

        self._tick()
        dialog = OnlineDialog(self._owner.window(), self._choice)
        dialog.agreed.connect(self.use)
        dialog.open()

    def _clear_tiles(self) -> None:
        self._finding.run((id(self), "clear"), lambda: TileCache().clear(), lambda _: None)
