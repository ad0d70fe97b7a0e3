"""A small map of the project as a change would leave it, with what it concerns lit."""

from ...core.drawing.viewport import Viewport
from ...core.project.changes import ChangeSet
from ...core.project.previewing import on_the_map
from ...core.project.snapshot import Snapshot
from ...core.query.selecting import Selection
from ..stage import Stage
from .view import MapView


class ChangeMap(MapView):
    has_legend = False

    def __init__(self, change: ChangeSet, stage: Stage, shows_all: bool) -> None:
        super().__init__(stage.drawing, stage.finding)
        self._shows_all, snapshot = shows_all, stage.snapshot
        self.viewport = Viewport(furniture_pixels=30)
        self.magnification = stage.map.view.magnification
        self.setAccessibleName(self.tr("Map of the change"))
        self.show_scene(palette=stage.map.view.scene.palette)
        stage.finding.run(object(), lambda: on_the_map(snapshot, change), self._show_change)

    @classmethod
    def of(cls, change: ChangeSet, stage: Stage, shows_all: bool = False) -> "ChangeMap | None":
        """None where nothing that changes has a position."""
        has_shapes = any(part.layer.shape for part in (*change.new_layers, *change.edits))
        return cls(change, stage, shows_all) if has_shapes else None

    def _show_change(self, found: tuple[Snapshot, Selection]) -> None:
        snapshot, concerned = found
        self.show_scene(snapshot=snapshot, highlight=concerned)
        self.bring_into_view({} if self._shows_all else concerned)
