import csv

import pyogrio
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox


@pytest.fixture
def export(app, monkeypatch, tmp_path):
    """Takes an item of the Export menu, and answers the system's file picker."""

    def export(item, name="", kind=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), kind))
        menu = app.window.toolbar.exports
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == item).trigger()
        app.settle()
        return tmp_path / name

    return export


def colours_in(image):
    return {
        image.pixel(x, y) for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)
    }


def test_a_layer_is_saved_with_its_shapes(app, export):
    saved = pyogrio.read_dataframe(export("Ponds…", "ponds.geojson"))
    assert (len(saved), set(saved.geom_type)) == (3, {"Polygon"})
    assert app.window.notice.text() == "Saved 3 rows as ponds.geojson."


def test_an_answer_is_saved_as_it_is_shown(app, export):
    shown = app.ask("how many trees in each plot").results[0]
    with export("The answer…", "counts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert [int(row[1]) for row in rows] == shown.columns[1].values.cells()


def test_a_name_that_we_complete_replaces_no_file(app, export, tmp_path):
    (tmp_path / "ponds.csv").write_text("mine")
    export("Ponds…", "ponds", "CSV (*.csv)")
    assert "already exists" in app.dialog(QMessageBox).text()
    assert (tmp_path / "ponds.csv").read_text() == "mine"


@pytest.mark.parametrize("thing", ["map", "chart"])
def test_a_picture_is_saved_or_copied(app, export, thing):
    app.ask("how many trees in each plot")
    app.settle()
    image = QImage(str(export(f"The {thing} as a picture…", "picture.png")))
    assert image.width() > 1500
    assert len(colours_in(image)) > 5
    pdf = export(f"The {thing} as a picture…", "picture.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert f"/Width {image.width()}".encode() in pdf
    QApplication.clipboard().clear()
    export(f"Copy the {thing}")
    assert QApplication.clipboard().image().size() == image.size()


def test_a_picture_that_cannot_be_written_says_why(app, export):
    export("The map as a picture…", "gone/map.png")
    assert "map.png cannot be written" in app.dialog(QMessageBox).text()
