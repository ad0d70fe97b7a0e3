"""Maps and charts as pictures for a report: on white, at print resolution."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QMarginsF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from ..core.drawing.charts import Chart
from ..core.drawing.maps import MapDrawer
from ..core.drawing.palette import LIGHT
from ..core.drawing.scene import Scene
from ..core.drawing.viewport import Viewport
from ..core.errors import FieldhandError
from ..core.files import written_whole
from .map.furniture import paint_furniture

_SHARPNESS = 3
_CHART_WIDTH, _CHART_HEIGHT = 720, 440


def _image(pixels: np.ndarray) -> QImage:
    height, width = pixels.shape[:2]
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(_SHARPNESS)
    return image


def of_map(scene: Scene, viewport: Viewport) -> QImage:
    frame = MapDrawer().draw(
        replace(scene, palette=LIGHT), replace(viewport, pixel_ratio=_SHARPNESS)
    )
    image = _image(frame.pixels)
    with QPainter(image) as painter:
        paint_furniture(painter, frame.legend, viewport, LIGHT, frame.attribution)
    return image


def of_chart(chart: Chart) -> QImage:
    from ..core.drawing.plotting import draw_chart

    return _image(draw_chart(chart, LIGHT, _CHART_WIDTH, _CHART_HEIGHT, _SHARPNESS))


def save(image: QImage, path: Path, replace: bool) -> str:
    with written_whole(path, replace) as draft:
        is_pdf = path.suffix.lower() == ".pdf"
        if not (_save_pdf(image, draft) if is_pdf else image.save(str(draft))):
            failed = QCoreApplication.translate("Pictures", "{name} cannot be written.")
            raise FieldhandError(failed.format(name=path.name))
    return QCoreApplication.translate("Pictures", "Saved {name}.").format(name=path.name)


def _save_pdf(image: QImage, path: Path) -> bool:
    writer, painter = QPdfWriter(str(path)), QPainter()
    writer.setPageSize(QPageSize(image.deviceIndependentSize(), QPageSize.Unit.Point))
    writer.setPageMargins(QMarginsF())
    if not painter.begin(writer):
        return False
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.drawImage(painter.viewport(), image)
    return painter.end()
