"""Draws the icon in each system's format: icons.py FOLDER"""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

DRAWING = Path(__file__).resolve().parents[1] / "resources" / "icons" / "fieldhand.svg"
SIDE = 1024


def draw_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    image = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    picture = Image.frombytes("RGBA", (SIDE, SIDE), bytes(image.constBits()))
    for suffix in ("ico", "icns"):
        picture.save(folder / f"fieldhand.{suffix}")


if __name__ == "__main__":
    draw_icons(Path(sys.argv[1]))
