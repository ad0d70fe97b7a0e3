"""Adds MCP servers and shows their tools; and shows how to share this project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QTabWidget, QVBoxLayout, QWidget

from ...core.adopting import secrets
from ...core.adopting.adopted import listed_by, without_changed
from ...core.errors import FieldhandError
from ...core.settings import OutsideTool, Settings, ToolServer
from ...core.tools.context import Cancel
from ..dialogs.working import WorkingDialog
from ..widgets import button, label, row, tell
from .adding import AddServer
from .sharing import Sharing
from .trusting import ToolList


class ProgramsDialog(WorkingDialog):
    """Each change is saved as it is made."""

    def __init__(self, parent: QWidget, settings: Settings, project: Path | None) -> None:
        super().__init__(parent, "settings")
        self._settings, self._servers = settings, Settings.load().servers
        self.setWindowTitle(self.tr("Other programs"))
        self.resize(760, 600)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._their_tools(), self.tr("Use their tools"))
        if project:
            self.sharing = Sharing(project)
            self.tabs.addTab(self.sharing, self.tr("Share this project"))
        self.column.addWidget(self.tabs)
        self.column.addLayout(row(None, button(self.tr("Close"), self.accept)))
        self._list_servers(0)

    def _their_tools(self) -> QWidget:
        page, self.chosen, self.tools = QWidget(), QComboBox(), ToolList()
        self.chosen.setAccessibleName(self.tr("Program"))
        self.chosen.setMinimumWidth(200)
        self.chosen.activated.connect(lambda _: self._show_server())
        self.tools.changed.connect(self._trust)
        self.state = label(kind="muted")
        self._ask = button(self.tr("Show all its tools"), self._fetch)
        self._remove = button(self.tr("Remove"), self._drop)
        told = self.tr(
            "A language model may use the tools of MCP servers that you trust here, when your"
            " question names them. You approve each call, unless you mark the tool as safe."
        )
        add = button(self.tr("Add a program…"), self._begin_adding, "primary")
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 12, 0, 0)
        layout.addWidget(label(told))
        layout.addLayout(row(self.chosen, self._ask, self._remove, None, add))
        layout.addWidget(self.state)
        layout.addWidget(self.tools, 1)
        return page

    @property
    def _server(self) -> ToolServer | None:
        return self._servers[self.chosen.currentIndex()] if self._servers else None

    def _list_servers(self, current: int) -> None:
        self.chosen.clear()
        self.chosen.addItems([one.name for one in self._servers])
        self.chosen.setCurrentIndex(current)
        for part in (self.chosen, self._ask, self._remove, self.tools):
            part.setEnabled(bool(self._servers))
        self._show_server()

    def _show_server(self) -> None:
        """As it was last trusted. Nothing is started until it is asked for."""
        self._cancel.set()
        server = self._server
        self.tools.show_tools(server, server.trusted if server else ())
        told = (server.address or " ".join(server.command)) if server else self.tr("None yet.")
        if server and server.withdrawn:
            changed = self.tr("⚠ Changed, and no longer trusted: {tools}")
            told += "\n" + changed.format(tools=", ".join(server.withdrawn))
        self.state.setText(told)

    def _save(self, server: ToolServer) -> None:
        self._servers = [server if one.name == server.name else one for one in self._servers]
        self._settings.update(servers=self._servers)

    def _trust(self, trusted: tuple[OutsideTool, ...]) -> None:
        if server := self._server:
            names = {one.name for one in trusted}
            withdrawn = tuple(name for name in server.withdrawn if name not in names)
            self._save(server.model_copy(update={"trusted": trusted, "withdrawn": withdrawn}))

    def _begin_adding(self) -> None:
        dialog = AddServer(self, [one.name for one in self._servers])
        dialog.added.connect(self._add)
        dialog.open()

    def _add(self, server: ToolServer, given: dict[str, str]) -> None:
        self._servers = [*self._servers, server]
        self._save(server)
        self._list_servers(len(self._servers) - 1)
        self._work.run(object(), partial(secrets.keep, server, given), self._warn_unless_kept)
        self._fetch()

    def _warn_unless_kept(self, is_kept: bool) -> None:
        if not is_kept:
            tell(self, self.tr("There is no keyring, so its secrets last until Fieldhand closes."))

    def _drop(self) -> None:
        if server := self._server:
            self._servers = [one for one in self._servers if one is not server]
            self._settings.update(servers=self._servers)
            self._work.run(object(), partial(secrets.forget, server), lambda _: None)
            self._list_servers(0)

    def _fetch(self) -> None:
        if server := self._server:
            self._cancel.set()
            self._cancel = Cancel()
            self.state.setText(self.tr("Asking {name} for its tools…").format(name=server.name))
            listing = partial(_outcome, partial(listed_by, server), self._cancel)
            self._work.run("tools", listing, self._show_fetched)

    def _show_fetched(self, outcome: tuple[Cancel, list[OutsideTool] | str]) -> None:
        (cancel, found), server = outcome, self._server
        if cancel.is_set or server is None:
            return
        if isinstance(found, str):
            self.state.setText(f"✕ {found}")
            return
        self._save(server := without_changed(server, found))
        self.tools.show_tools(server, found)
        told = self.tr("Read what each tool says of itself before you trust it.")
        self.state.setText(told if found else self.tr("It has no tools."))


def _outcome(
    listing: Callable[[Cancel], list[OutsideTool]], cancel: Cancel
) -> tuple[Cancel, list[OutsideTool] | str]:
    try:
        return cancel, listing(cancel)
    except FieldhandError as error:
        return cancel, str(error)
