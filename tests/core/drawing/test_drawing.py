import numpy as np
import pytest
from matplotlib.colors import to_rgb

from fieldhand.core.drawing import maps
from fieldhand.core.drawing.charts import chart_for
from fieldhand.core.drawing.palette import KINDS, LIGHT
from fieldhand.core.drawing.plotting import draw_chart
from fieldhand.core.drawing.viewport import Viewport, box_around
from support import TODAY, imported


def pixels_of(image, colour):
    return np.argwhere(np.abs(image[..., :3] - np.array(to_rgb(colour)) * 255).max(axis=2) < 25)[
        :, ::-1
    ]


def frame_of(farm, **marks):
    snapshot = farm.project.snapshot
    return maps.MapDrawer().draw(
        maps.Scene(snapshot, **marks), Viewport().fitted(box_around(snapshot, {}))
    )


def test_the_highlight_is_drawn_where_its_feature_is(farm):
    frame = frame_of(farm, highlight=farm.ask("biomass of pond B").results[0].highlight)
    centre = frame.viewport.pixels(np.array([540250, 9199965]))
    lit = pixels_of(frame.pixels, LIGHT.lit)
    assert (lit.min(axis=0) + lit.max(axis=0)) / 2 == pytest.approx(centre, abs=2)
    assert not len(pixels_of(frame_of(farm).pixels, LIGHT.lit))


def test_crowded_points_are_speckled_in_the_same_places(farm, monkeypatch):
    monkeypatch.setattr(maps, "MOST_MARKERS", 10)
    frame, trees = frame_of(farm), farm.project.snapshot.table("trees")
    column, row = frame.viewport.pixels(
        trees.shapes.xy[trees.values["tag"].cells().index("T021")]
    ).astype(int)
    assert frame.legend[0].label == "Mahogany"
    assert frame.pixels[row, column, :3] == pytest.approx(np.array(to_rgb(KINDS[0])) * 255)


def test_the_scale_bar_is_a_round_distance_of_its_true_length():
    assert Viewport(metres_per_pixel=2).scale_bar() == (100, "200 m")


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("trees per plot", "bars"),
        ("trees by 10 cm dbh class", "classes"),
        ("average height of trees", "histogram"),
        ("pH of pond B", "lines"),
        ("biomass of each pond", "bars"),
    ],
)
def test_each_answer_gets_the_chart_that_suits_it(farm, question, kind):
    chart = chart_for(farm.project.snapshot, farm.ask(question).results[0], TODAY, {})
    assert chart.kind == kind
    assert len(pixels_of(draw_chart(chart, LIGHT, 400, 240, 1), LIGHT.accent)) > 100


def test_dollar_signs_in_names_are_not_maths(empty, tmp_path):
    (tmp_path / "posts.csv").write_text(
        "name,lon,lat,height_m\n$\\oops{$,8.1,48.2,3\n$x^$,8.101,48.2,4\n"
    )
    imported(empty, tmp_path / "posts.csv")
    chart = chart_for(
        empty.project.snapshot, empty.ask("height of each post").results[0], TODAY, {}
    )
    assert draw_chart(chart, LIGHT, 400, 240, 1).shape == (240, 400, 4)
    assert frame_of(empty).pixels.shape == (600, 800, 4)
