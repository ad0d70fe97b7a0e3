import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog


@pytest.fixture
def report(app, monkeypatch, tmp_path):
    """Takes an item of the Report menu, and answers the system's file picker."""

    def report(item):
        path = tmp_path / "report.pdf"
        path.unlink(missing_ok=True)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        menu = app.window.toolbar.reports
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == item).trigger()
        app.settle()
        return path

    return report


def test_breaches_show_on_opening_and_lead_to_the_round(app):
    strip = app.window.breaches
    assert strip.isVisible()
    assert "Pond B needs action: pH 6.2 is below 6.5." in strip.words.text()
    assert not app.window.chat.cards
    app.click("See what to do")
    assert app.answer().text.startswith("Daily round")
    assert not strip.isVisible()


def test_a_project_with_no_breach_shows_none(app, tmp_path):
    app.window.projects.create(tmp_path / "new.gpkg")
    app.settle()
    assert not app.window.breaches.isVisible()


def test_the_button_lights_the_map_and_shows_the_messages(app):
    app.click("Daily round")
    app.answer()
    assert app.lit("ponds") == ["B", "C"]
    [step] = app.steps()
    said = [step.child(place).text(0) for place in range(step.childCount())]
    assert step.isExpanded()
    assert "Inspector: Ponds B and C need action." in said
    assert said[-1].startswith("Path taken: collector → inspector → problems found")


def test_reports_are_saved_copied_and_opened_for_printing(app, report, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    assert report("The daily round as a PDF…").read_bytes().startswith(b"%PDF")
    report("Copy the daily round for a phone")
    assert "▲ Pond C needs action" in QApplication.clipboard().text()
    app.ask("which trees are diseased")
    assert report("This conversation as a PDF…").exists()
    assert not opened
    sheet = report("Crew sheet of the answer…")
    assert [url.fileName() for url in opened] == [sheet.name]
