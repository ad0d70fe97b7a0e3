import backdrop_files as made
from PySide6.QtWidgets import QFileDialog, QMessageBox

from fieldhand.core.settings import Settings
from fieldhand.gui.map.online import OnlineDialog


def choose(app, start):
    actions = app.window.stage.map.backdrops.actions()
    next(action for action in actions if action.text().startswith(start)).trigger()
    app.settle()


def choose_file(app, monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    choose(app, "Orthophoto")


def shows_backdrop(app):
    return (app.map.frame.pixels[..., :3] == made.SOUTH_EAST).all(axis=2).any()


def test_a_photo_is_shown_and_remembered_for_its_project(app, open_window, tmp_path, monkeypatch):
    assert not shows_backdrop(app)
    choose_file(app, monkeypatch, made.write_photo(tmp_path / "flight.tif"))
    assert shows_backdrop(app)
    app.window.close()
    again = open_window()
    again.until(lambda: shows_backdrop(again))
    again.window.projects.create(tmp_path / "other.gpkg")
    again.settle()
    assert again.map.scene.backdrop is None
    (tmp_path / "flight.tif").unlink()
    again.window.projects.open_sample()
    again.until(lambda: "flight.tif is not in" in again.window.notice.text())


def test_a_bad_file_is_refused_in_words(app, tmp_path, monkeypatch):
    (tmp_path / "flight.tif").write_text("words")
    choose_file(app, monkeypatch, tmp_path / "flight.tif")
    assert "cannot be read as a GeoTIFF" in app.dialog(QMessageBox).text()
    assert not Settings.load().backdrops


def test_tiles_are_fetched_only_once_agreed(app, home):
    with made.TileServer() as server:
        for answer in ("Cancel", "Fetch tiles"):
            assert not server.requests
            choose(app, "Online")
            dialog = app.dialog(OnlineDialog)
            dialog.address.setText(server.address)
            assert "127.0.0.1 will learn which ground you look at" in dialog.statement.text()
            app.click(answer, dialog)
            app.settle()
        app.until(lambda: shows_backdrop(app) and not app.map.scene.backdrop.is_fetching)
        assert app.map.scene.backdrop.attribution == "© 127.0.0.1"
        choose(app, "None")
        choose(app, "Delete")
    assert not shows_backdrop(app)
    assert not Settings.load().backdrops
    assert not any(home.glob("tiles/*"))
