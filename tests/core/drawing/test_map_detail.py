"""The quick ways of drawing and picking, against the plain ones."""

from itertools import combinations

import numpy as np
import pytest
import shapely

from fieldhand.core.drawing import maps, picking
from fieldhand.core.drawing.canvas import rgb
from fieldhand.core.drawing.maps import MapDrawer
from fieldhand.core.drawing.palette import LIGHT, RAMP
from fieldhand.core.drawing.scene import Scene
from fieldhand.core.drawing.styles import Look
from fieldhand.core.drawing.viewport import Viewport
from fieldhand.core.project.catalogue import Column, Layer
from fieldhand.core.project.shapes import Shapes
from fieldhand.core.project.snapshot import Snapshot, Table
from fieldhand.core.project.values import Values

CRS, MIDDLE = "EPSG:32749", np.array([520_500, 9_180_500])
VIEW = Viewport(*MIDDLE.tolist(), 2, 600, 600)


def layer_of(name, shapes, **columns):
    count = len(shapes.xy)
    values = {"tag": Values.of("text", [f"{name} {row}" for row in range(count)])}
    values |= {column: Values("real", np.array(data, float)) for column, data in columns.items()}
    described = tuple(Column(name=column, kind=held.kind) for column, held in values.items())
    layer = Layer(name=name, columns=described, key="tag", shape=shapes.kind, crs=CRS)
    return Table(layer, np.arange(count) * 2 + 1, values, shapes)


def stand(count, seed=0):
    rng = np.random.default_rng(seed)
    xy = MIDDLE + rng.uniform(-500, 500, (count, 2))
    xy[::50] = np.nan
    return layer_of("stems", Shapes("point", CRS, xy), lean=rng.gamma(4, 7, count))


def blocks(outlines, **columns):
    placed = shapely.transform(np.array(outlines), lambda xy: xy + MIDDLE)
    return layer_of("blocks", Shapes.of("polygon", CRS, placed), **columns)


def holding(*tables):
    return Snapshot(1, {table.name: table for table in tables})


def colour_at(frame, xy):
    column, row = np.floor(frame.viewport.pixels(xy) * frame.viewport.pixel_ratio).astype(int).T
    return frame.pixels[row, column, :3]


@pytest.mark.parametrize("seed", range(3))
def test_picks_are_those_of_a_search_through_every_point(seed):
    stems = stand(20_000, seed)
    snapshot, xy = holding(stems), stems.shapes.xy
    for x, y in MIDDLE + np.random.default_rng(seed).uniform(-540, 540, (25, 2)):
        gaps = np.nan_to_num(np.hypot(*(xy - (x, y)).T), nan=np.inf)
        nearest = [stems.fids[gaps.argmin()]] if gaps.min() <= 4 else []
        assert list(picking.at_point(snapshot, x, y, 4).get("stems", [])) == nearest
        near = picking.within(snapshot, x, y, 60).get("stems", [])
        assert list(near) == list(stems.fids[gaps <= 60])
        corners = [(x, y), (x + 300, y + 20), (x + 90, y - 200)]
        inside = shapely.intersects_xy(shapely.Polygon(corners), *xy.T)
        found = picking.in_outline(snapshot, corners).get("stems", [])
        assert list(found) == list(stems.fids[inside])


@pytest.mark.parametrize("spacing", [1, 10**9])
def test_selections_combine_as_sets_do(spacing):
    old, new = ({"a": np.arange(0, 60, step) * spacing} for step in (2, 3))
    assert list(picking.combined(old, new, False)["a"]) == sorted({*old["a"]} | {*new["a"]})
    assert list(picking.combined(old, new, True)["a"]) == sorted({*old["a"]} ^ {*new["a"]})


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
@pytest.mark.parametrize("most_markers", [0, 1000])
def test_each_point_has_its_class_colour_as_speck_and_as_marker(monkeypatch, most_markers, ratio):
    monkeypatch.setattr(maps, "MOST_MARKERS", most_markers)
    xy = MIDDLE + np.mgrid[-700:700:70, -700:700:70].reshape(2, -1).T + 0.3
    lean = np.arange(len(xy)) % 5
    scene = Scene(
        holding(layer_of("stems", Shapes("point", CRS, xy), lean=lean)),
        looks={"stems": Look(colour_by="lean")},
    )
    frame = MapDrawer().draw(scene, Viewport(*MIDDLE.tolist(), 2, 600, 600, ratio))
    seen = (np.abs(xy - MIDDLE) < 600).all(axis=1)
    assert frame.pixels.shape == (600 * ratio, 600 * ratio, 4)
    assert (colour_at(frame, xy[seen]) == np.array([rgb(one) for one in RAMP])[lean[seen]]).all()


def test_lit_and_picked_specks_stand_out_from_the_rest():
    stems = stand(60_000)
    is_west = stems.shapes.xy[:, 0] < MIDDLE[0] - 10
    is_north_east = (stems.shapes.xy > MIDDLE + 100).all(axis=1)
    marks = ({"stems": stems.fids[which]} for which in (is_west, is_north_east))
    frame = MapDrawer().draw(Scene(holding(stems), LIGHT, *marks), VIEW)
    rest = stems.shapes.xy[
        (stems.shapes.xy[:, 0] > MIDDLE[0]) & (stems.shapes.xy[:, 1] < MIDDLE[1])
    ]
    assert (colour_at(frame, stems.shapes.xy[is_west]) == rgb(LIGHT.land)).all()
    assert (colour_at(frame, stems.shapes.xy[is_north_east]) == rgb(LIGHT.picked)).all()
    assert (colour_at(frame, rest) > rgb(LIGHT.land) + 50).all()


@pytest.mark.parametrize(
    "data",
    [
        np.random.default_rng(1).lognormal(0, 3, 900),
        np.random.default_rng(1).normal(0, 0.001, 900),
        np.r_[np.zeros(890), np.arange(9), np.nan],
        np.arange(900) % 7 * 0.1,
    ],
)
def test_every_figure_is_in_the_class_that_the_legend_gives_it(data):
    table = layer_of("stems", stand(900).shapes, lean=data)
    style = Scene(holding(table), looks={"stems": Look(colour_by="lean")}).style(table)
    assert len(style.legend) > 2
    for figure, kind in zip(data.round(9), style.kinds, strict=True):
        match style.legend[kind].label.split():
            case ["under", high]:
                assert figure < float(high)
            case [low, "to", "under", high]:
                assert float(low) <= figure < float(high)
            case [low, "or", "more"]:
                assert float(low) <= figure
            case words:
                assert (words, np.isnan(figure)) == (["Not", "recorded"], True)


@pytest.mark.parametrize("scale", [2, 0.3, 0.01])
def test_a_long_outline_with_a_hole_is_filled_where_it_should_be(scale):
    turns = np.linspace(0, 2 * np.pi, 40_000)
    reach = 400 + 30 * np.sin(turns * 40) + np.random.default_rng(0).uniform(0, 0.5, len(turns))
    edge = np.column_stack([np.cos(turns), np.sin(turns)]) * reach[:, None]
    table = blocks([shapely.Polygon(edge[:-1]) - shapely.box(300, -20, 360, 20)], lean=[1])
    scene = Scene(holding(table), looks={"blocks": Look(colour_by="lean", has_labels=False)})
    frame = MapDrawer().draw(scene, Viewport(MIDDLE[0] + 400, MIDDLE[1], scale, 500, 500))
    probes = MIDDLE + (400, 0) + np.random.default_rng(0).uniform(-245, 245, (300, 2)) * scale
    outline = table.shapes.outlines[0]
    probes = probes[shapely.distance(outline.boundary, shapely.points(probes)) > 3 * scale]
    is_filled = (colour_at(frame, probes) == rgb(frame.legend[0].colour)).all(axis=1)
    assert is_filled.any()
    assert list(is_filled) == list(shapely.contains_xy(outline, *probes.T))


def test_strips_and_tiny_outlines_still_show():
    table = blocks([shapely.box(-300, 0, 300, 0.1), shapely.box(100, 100, 100.5, 100.5), None])
    frame = MapDrawer().draw(Scene(holding(table), looks={"blocks": Look(has_labels=False)}), VIEW)
    assert (colour_at(frame, table.shapes.xy[:2]) != rgb(LIGHT.ground)).any(axis=1).all()


def test_many_outlines_show_over_crowded_points():
    corners = np.mgrid[-500:500:40, -500:500:40].reshape(2, -1).T + 1
    table = blocks(shapely.box(*corners.T, *(corners + 40).T))
    frame = MapDrawer().draw(Scene(holding(table, stand(60_000))), VIEW)
    assert (colour_at(frame, MIDDLE + corners + (20, 0)) < 100).all()
    assert (colour_at(frame, MIDDLE + corners + (20, 20))[:, 1] > 100).all()


def test_labels_never_overlap():
    xy = MIDDLE + np.random.default_rng(0).uniform(-120, 120, (25, 2))
    frame = MapDrawer().draw(Scene(holding(layer_of("stems", Shapes("point", CRS, xy)))), VIEW)
    assert 3 < len(frame.labels) < 25
    boxes = [shapely.box(*label.box) for label in frame.labels]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_a_backdrop_lies_under_everything_and_is_credited():
    class Photograph:
        attribution = "Flown in May"

        def pixels(self, viewport, plane):
            picture = np.full((600, 600, 4), (10, 60, 20, 255), np.uint8)
            picture[:, :100, 3] = 0
            return picture

    stems = layer_of("stems", Shapes("point", CRS, MIDDLE[None] + 0.5))
    frame = MapDrawer().draw(Scene(holding(stems), backdrop=Photograph()), VIEW)
    found = colour_at(frame, MIDDLE + np.array([(0.5, 0.5), (300, 0), (-500, 0)]))
    assert (found == [rgb(LIGHT.land), (10, 60, 20), rgb(LIGHT.ground)]).all()
    assert frame.attribution == "Flown in May"
