from dataclasses import replace
from types import SimpleNamespace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from fieldhand.core.drawing.palette import RAMP
from fieldhand.gui import pictures

POND_B = (540250, 9199965)


def legend(app):
    app.settle()
    return [(entry.heading, entry.label) for entry in app.map.frame.legend]


def open_layers(app):
    layers = app.window.stage.map.layers
    app.click("Layers")
    app.until(lambda: layers.controls)
    return layers.controls


def go_to(app, text):
    box = app.window.stage.map.strip.box
    box.setText(text)
    app.qtbot.keyClick(box, Qt.Key.Key_Return)
    app.settle()


def test_a_grouped_answer_shades_the_map_and_its_export(app):
    app.ask("trees per plot")
    assert legend(app)[:3] == [("Plots: number", count) for count in ("12", "18", "30")]
    image = pictures.of_map(app.map.scene, app.map.viewport)
    plot_a = app.window.stage.snapshot.table("plots").shapes.boxes[0, 2:] - 4
    assert image.pixelColor(app.pixel(*plot_a) * 3) == QColor(RAMP[-1])
    open_layers(app)
    app.click("Remove the answer's shading")
    assert not any(heading for heading, _ in legend(app))


def test_a_backdrops_credit_is_on_an_export(app):
    def corner(credit):
        backdrop = SimpleNamespace(attribution=credit, pixels=lambda viewport, plane: None)
        image = pictures.of_map(replace(app.map.scene, backdrop=backdrop), app.map.viewport)
        return image.copy(image.width() - 300, image.height() - 25, 300, 25)

    assert corner("© <b>Survey</b> office") != corner("")


def test_a_layer_is_coloured_and_sized_by_a_column_or_a_measure(app):
    trees = open_layers(app)["trees"]
    app.choose(trees.colour, "Height")
    app.choose(trees.size, "Basal area")
    assert {heading for heading, _ in legend(app)} == {
        "",
        "Trees: height (m)",
        "Size: basal area (m²)",
    }
    app.choose(trees.colour, "One colour")
    assert ("", "Trees") in legend(app)


def test_a_hidden_layer_is_not_picked_until_one_goes_to_it(app):
    app.qtbot.keyClick(open_layers(app)["ponds"].shown, Qt.Key.Key_Space)
    assert ("", "Ponds") not in legend(app)
    assert app.find("Layers (1 hidden)")
    app.drag(app.pixel(*POND_B))
    assert app.selected("ponds") == []
    go_to(app, "pond b")
    assert (app.selected("ponds"), ("", "Ponds") in legend(app)) == (["B"], True)


def test_resting_on_a_feature_names_it(app):
    app.ask("biomass of each pond")
    app.qtbot.mouseMove(app.map, app.pixel(*POND_B))
    app.until(app.map.tip.isVisible)
    assert app.map.tip.text() == "Pond B\nBiomass: 372 kg"


def test_the_keys_alone_go_to_a_position_read_it_in_utm_and_select(app):
    position = app.window.stage.map.strip.position
    go_to(app, "49M 540250 9199965")
    app.qtbot.keyClick(position, Qt.Key.Key_Space)
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Return):
        app.qtbot.keyClick(app.map, key)
    app.settle()
    app.until(lambda: position.text() == "UTM 49 south, 540250 E, 9199965 N")
    assert app.selected("ponds") == ["B"]


def test_clicks_measure_a_distance_and_then_an_area(app):
    words, step = app.window.stage.map.strip.words, app.map.viewport.metres_per_pixel
    app.click("Measure")
    app.drag(QPoint(200, 100))
    app.drag(QPoint(300, 100))
    assert words.text() == f"Length {round(100 * step, 1):g} m"
    app.drag(QPoint(300, 300))
    assert f"area {step**2:.3g} ha" in words.text()
    app.qtbot.keyClick(app.map, Qt.Key.Key_Escape)
    app.settle()
    assert (app.map.corners, app.map.scene.selection) == ([], {})


def test_the_last_frame_follows_a_drag_before_a_fresh_one_comes(app):
    before, frame = app.map.grab().toImage(), app.map.frame
    app.qtbot.keyClick(app.map, Qt.Key.Key_Left)
    after, pond = app.map.grab().toImage(), app.pixel(*POND_B)
    assert app.map.frame is frame
    assert (
        after.pixelColor(pond) == before.pixelColor(pond - QPoint(80, 0)) != before.pixelColor(pond)
    )
