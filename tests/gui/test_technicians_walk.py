"""A pond technician's first morning, from the sample to the summary."""

from datetime import date, timedelta

from PySide6.QtWidgets import QApplication, QFileDialog

from driving import said_in
from fieldhand.core.sample import make_sample
from fieldhand.gui.chart import ChartView
from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.entering.forms import RoundGrid


def readings(app):
    return len(app.window.stage.snapshot.table("readings"))


def test_the_walk(open_window, tmp_path, monkeypatch):
    app = open_window()
    assert "This farm is invented" in said_in(app.window.chat)
    assert "Pond A" not in app.window.breaches.words.text()

    # The morning round, by keyboard alone.
    app.pick("Enter", "Morning round: readings…")
    grid = app.dialog(RoundGrid)
    for figure in ("7.1", "2.9", "27", "0.3", "6.2", "5", "27", "0.2", "7.3", "3.4", "27", "0.4"):
        app.qtbot.keyClicks(grid.focusWidget(), figure)
        app.press("Return", grid)
    app.press("Return", grid)
    approval = app.dialog(ApprovalDialog)
    assert approval.title.text() == "Add 3 readings?"
    assert "Waiting for you…" in said_in(app.window.chat)
    app.click("Approve", approval)
    assert (app.answer().status, readings(app)) == ("changed", 183)

    # Which ponds need action, and why.
    assert "Ponds A, B and C need action." in app.window.breaches.words.text()
    app.click("See what to do")
    app.answer()
    assert app.lit("ponds") == ["A", "B", "C"]
    assert "oxygen 2.9 mg/L is below 4" in said_in(app.window.chat.cards[-1])
    assert "start the aerator at once" in said_in(app.window.chat.cards[-1])

    # A bad week.
    app.ask("oxygen in pond C over the last 7 days")
    card = app.window.chat.cards[-1]
    assert card.findChild(ChartView).isVisible()
    assert min(card.follow_on.chart.series[0].y) == 3.4

    # A logger's file, which turns out to be another farm's.
    day = date.today() - timedelta(days=90)
    logger = tmp_path / "logger.csv"
    logger.write_text(
        f"date,pond,ph,do_mg_l,temp_c,tan_mg_l\n{day},A,7,5.5,27,0.2\n{day},B,7,5.6,27,0.2\n"
    )
    app.drop(logger)
    app.click("Add its rows to readings", app.dialog())
    app.click("Import", app.dialog())
    assert (app.answer().status, readings(app)) == ("changed", 185)

    # It is undone after a restart, and the round stays.
    app.window.close()
    app = open_window()
    assert readings(app) == 185
    app.press("Ctrl+Z")
    app.click("Approve", app.dialog(ApprovalDialog))
    assert (app.answer().status, readings(app)) == ("changed", 183)

    # The summary.
    app.press("Ctrl+R")
    app.answer()
    app.click("Send or print…")
    app.pick_from(app.window.toolbar.reports, "Copy the daily round for a phone")
    app.until(lambda: "Pond A needs action: oxygen 2.9" in QApplication.clipboard().text())
    pdf = tmp_path / "round.pdf"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(pdf), ""))
    app.pick("Report", "The daily round as a PDF…")
    app.until(pdf.exists)
    assert pdf.read_bytes().startswith(b"%PDF")


def test_the_arrows_keep_to_a_column_of_the_round(app):
    app.pick("Enter", "Morning round: readings…")
    grid = app.dialog(RoundGrid)
    for keys in ("Down", "Down", "Down", "Up"):
        app.press(keys, grid)
    assert grid.focusWidget() is grid.lines["B", "ph"]


def test_a_sample_from_months_ago_says_so_and_offers_a_fresh_one(open_window, home):
    old = home / "Sample farm.gpkg"
    make_sample(old, date.today() - timedelta(days=100))
    app = open_window()
    assert "Its records stop 100 days ago." in said_in(app.window.chat)
    app.click("Start a fresh sample that ends today")
    app.settle()
    dates = app.window.stage.snapshot.table("readings").values["date"].cells()
    assert max(dates) == str(date.today())
    assert "days ago" not in said_in(app.window.chat)
    assert old.exists()


def test_a_new_project_says_what_to_do_next(app, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (f"{tmp_path}/mine", ""))
    app.click("Start my own project…")
    app.settle()
    assert app.find("Import a file…") and not app.find("Start my own project…")
    for tab, hint in ((app.window.history, "No changes yet"), (app.window.notes, "No notes yet")):
        app.window.tabs.setCurrentWidget(tab)
        app.settle()
        assert hint in said_in(tab)
