"""A forester's first project, from a real census to a crew sheet."""

import csv
import math
from collections import Counter

import pypdfium2
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog

from driving import LEFT, said_in
from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.entering.forms import RecordForm
from support import outside_data


@pytest.fixture
def scbi():
    return outside_data("data/scbi")


@pytest.fixture
def census(scbi):
    with (scbi / "scbi_stem3_2018_sw4ha.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def millimetres(stem):
    return 0 if stem["dbh"] in ("", "NULL") else float(stem["dbh"])


def preview(app, path, called=None):
    app.drop(path)
    dialog = app.dialog()
    app.until(lambda: app.find("Import", dialog))
    if called:
        dialog.name.selectAll()
        app.qtbot.keyClicks(dialog.name, called)
    return dialog


def test_the_walk(app, scbi, census, tmp_path, monkeypatch):
    def save_as(name):
        path = tmp_path / name
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
        return path

    save_as("Front Royal")
    app.pick("Project", "New…")
    app.settle()
    assert "Nothing here yet" in said_in(app.window.chat)

    # The grid, the stems and the protocol's codes.
    dialog = preview(app, scbi / "20m_grid.shp", "quadrats")
    app.click("Use this name", dialog)
    app.click("Import", dialog)
    assert app.answer().status == "changed"
    dialog = preview(app, scbi / "scbi_stem3_2018_sw4ha.csv", "stems")
    units = app.find("Choose the unit ▾", dialog).menu()
    units.popup(dialog.pos())
    app.pick_from(units, f"dbh is in mm (up to {max(map(millimetres, census)):,.0f} mm)")
    app.click("Import", dialog)
    assert app.answer().status == "changed"
    app.click("Import", preview(app, scbi / "SCBI_stem_codes.pdf"))
    assert app.answer().status == "changed"
    assert f"640 quadrats and {len(census):,} stems" in said_in(app.window.chat)
    assert "leaning stem" in app.ask("what is the code for a leaning stem?").text

    # Two stems share a tree's number and a stem tag.
    tags = Counter((stem["treeID"], stem["StemTag"]) for stem in census)
    twins = [stem for stem in census if tags[stem["treeID"], stem["StemTag"]] > 1]
    app.click("Are there any faults in the records?")
    assert app.answer().text.startswith(f"1 duplicate tag in stems: treeID {twins[0]['treeID']}")
    assert app.lit("stems") == [stem["stemID"] for stem in twins]
    said = said_in(app.window.chat.cards[-1])
    assert f"stem {twins[0]['stemID']} has the same treeID as stem {twins[1]['stemID']}" in said
    assert "Read as: 1 duplicate" not in said

    # The second gets a number of its own.
    [table] = app.window.chat.cards[-1].tables
    second = table.visualRect(table.model().index(1, 0)).center()
    app.qtbot.mouseClick(table.viewport(), LEFT, pos=second)
    app.click("Edit")
    form, unused = app.dialog(RecordForm), max(int(stem["treeID"]) for stem in census) + 1
    form.lines["treeID"].selectAll()
    app.qtbot.keyClicks(form.lines["treeID"], str(unused))
    app.click("Save…", form)
    app.click("Approve", app.dialog(ApprovalDialog))
    assert app.answer().status == "changed"
    assert app.cell("stems", int(twins[1]["stemID"]), "treeID") == unused
    app.until(lambda: not app.window.records.table.is_busy)
    assert app.window.records.table.chosen_rows().tolist() == [census.index(twins[1])]
    assert app.ask("any data faults?").text.startswith("Found no duplicate tags")

    # Basal area, on the map and in a spreadsheet.
    square_metres = Counter()
    for stem in census:
        square_metres[int(stem["quadrat"])] += math.pi * (millimetres(stem) / 2000) ** 2
    app.ask("basal area by quadrat as a map")
    assert app.map.frame.is_shaded
    assert app.map.frame.legend[0].heading == "Quadrats: total basal area (m²)"
    app.click("Copy table")
    headings, *rows = csv.reader(QApplication.clipboard().text().splitlines(), delimiter="\t")
    assert (len(headings), len(rows)) == (2, 640)
    pasted = {int(quadrat): float(figure) for quadrat, figure in rows if float(figure or 0)}
    assert pasted == pytest.approx(dict(square_metres))

    # The crew is sent to the large trees.
    large = [stem for stem in census if stem["DFstatus"] == "alive" and millimetres(stem) > 1000]
    app.ask("living stems over 100 cm")
    pdf, opened = save_as("crew.pdf"), []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    app.pick("Report", "Crew sheet of the answer…")
    app.until(lambda: opened)
    printed = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))
    assert f"{len(large)} rows, in walking order" in printed
    for stem in large:
        assert " ".join(stem[name] for name in ("stemID", "tag", "StemTag", "quadrat")) in printed
