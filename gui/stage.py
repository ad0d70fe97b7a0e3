"""The large panel: the map, or a chart where the records have no positions."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from ..core.agent.conversation import Answer
from ..core.agent.showing import highlight_of
from ..core.drawing.charts import Chart
from ..core.drawing.palette import LIGHT, Palette
from ..core.project.snapshot import Snapshot
from ..core.query.selecting import Selection
from .background import Background
from .chart import ChartView
from .map.panel import MapPanel
from .widgets import label


class Stage(QStackedWidget):
    picked = Signal(object)

    def __init__(self, drawing: Background, finding: Background) -> None:
        super().__init__()
        self.finding, self.drawing = finding, drawing
        self.map, self.chart = MapPanel(drawing, finding), ChartView(drawing, LIGHT)
        self._hint = label(
            self.tr(
                "Records that have positions show here as a map.\n"
                "Without positions, each answer's chart shows here."
            ),
            "muted",
        )
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for part in (self.map, self.chart, self._hint):
            self.addWidget(part)
        self.map.view.picked.connect(self.picked)

    @property
    def snapshot(self) -> Snapshot:
        return self.map.view.scene.snapshot

    @property
    def selection(self) -> Selection:
        return self.map.view.scene.selection

    @property
    def has_map(self) -> bool:
        return any(table.shapes for table in self.snapshot.tables.values())

    def chart_view(self) -> ChartView:
        return ChartView(self.drawing, self.map.view.scene.palette, self.map.view.magnification)

    def set_look(self, colours: Palette, magnification: float) -> None:
        self.map.view.magnification = magnification
        self.map.view.show_scene(palette=colours)
        for view in self.window().findChildren(ChartView):
            view.set_look(colours, magnification)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.map.view.show_scene(snapshot=snapshot)
        self.map.select(self.selection)
        self.show_chart(None)

    def show_answer(self, answer: Answer) -> None:
        lit = highlight_of(answer)
        self.map.view.show_scene(highlight=lit, results=tuple(answer.results))
        if lit or (answer.change and answer.change.new_layers):
            self.map.view.bring_answer_into_view()

    def show_chart(self, chart: Chart | None) -> None:
        self.setCurrentWidget(self.map if self.has_map else self.chart if chart else self._hint)
        if chart and not self.has_map:
            self.chart.show_chart(chart)

    def clear_answer(self) -> None:
        self.map.view.show_scene(highlight={}, results=())
        self.picked.emit({})
        self.map.view.bring_into_view({})
        self.show_chart(None)
