"""A plot of 100 m by 200 m at 60° north, where Web Mercator doubles every length."""

import geopandas
import pytest
import shapely

from support import imported, result_of

GROUND = "+proj=aeqd +lat_0=60 +lon_0=15 +datum=WGS84"
HOLED = shapely.box(0, 0, 100, 200).difference(shapely.box(10, 10, 60, 50))
LAYERS = {
    "plots": [HOLED],
    "roads": [shapely.LineString([(0, 0), (300, 400)])],
    "trees": [shapely.Point(130, 240), shapely.Point(80, 100), shapely.Point(30, 30)],
}


@pytest.fixture(params=[(4326, 4326), (3857, 3857), (32633, 32633), (3857, 4326), (4326, 32633)])
def site(request, empty, tmp_path):
    for name, shapes in LAYERS.items():
        layer = geopandas.GeoDataFrame({"name": list("ABC")[: len(shapes)]}, geometry=shapes)
        crs = request.param[name == "trees"]
        layer.set_crs(GROUND).to_crs(crs).to_file(tmp_path / f"{name}.gpkg")
        imported(empty, tmp_path / f"{name}.gpkg")
    return empty


def test_areas_and_lengths_are_true(site):
    assert result_of(site, "plots", show=["area"]).value == pytest.approx(1.8, rel=1e-3)
    assert result_of(site, "plots", show=["perimeter"]).value == pytest.approx(780, rel=1e-3)
    assert result_of(site, "roads", show=["length"]).value == pytest.approx(500, rel=1e-3)


def test_distances_are_true(site):
    rows = result_of(site, "trees", places=[{"relation": "distance", "layer": "plots"}]).rows()
    assert [row[1] for row in rows] == pytest.approx([50, 0, 20], rel=1e-3)
