import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pyogrio
import pytest

from fieldhand.core.assistant import Assistant
from fieldhand.core.errors import FieldhandError
from fieldhand.core.project.project import Project
from fieldhand.core.project.schema import OURS
from project_files import elsewhere
from support import SAMPLE, approve, column, result_of

COUNT = [{"stat": "count"}]
T001 = {"layer": "trees", "where": [[{"column": "tag", "values": ["T001"]}]]}
POND_A = {"layer": "ponds", "where": [[{"column": "pond", "values": ["A"]}]]}
NEW_TREE = {"tag": "T999", "species": "Ebony", "easting": 540050, "northing": 9200050}


def contents(project):
    return {
        name: (
            table.layer,
            table.fids.tolist(),
            {header: values.cells() for header, values in table.values.items()},
            table.shapes and [one and one.wkt for one in table.shapes.geometries()],
        )
        for name, table in project.snapshot.tables.items()
    }


def test_gdal_lists_only_the_users_layers(farm_file):
    assert set(pyogrio.list_layers(farm_file)[:, 0]) == {
        "plots", "ponds", "pens", "stream", "trees", "readings", "feed_log",
    }  # fmt: skip


@pytest.mark.parametrize("layer", ["plots", "ponds", "stream"])
def test_gdal_reads_back_what_was_imported(farm_file, layer):
    # Lines and outlines are stored as of many parts, so that a later one may be.
    ours = geopandas.read_file(farm_file, layer=layer).explode()
    source = geopandas.read_file(SAMPLE / f"{layer}.geojson")
    assert ours.crs == source.crs and ours.to_dict() == source.to_dict()


def test_gdal_reads_points_made_from_columns(farm_file):
    trees = geopandas.read_file(farm_file, layer="trees")
    assert np.array_equal(trees.get_coordinates(), trees[["easting", "northing"]])


def test_a_newer_format_is_refused(farm):
    elsewhere(farm.project.path, f"UPDATE {OURS}_about SET value = '99'")
    with pytest.raises(FieldhandError, match="Update Fieldhand"):
        Project(farm.project.path)


def test_someone_elses_geopackage_is_left_untouched(tmp_path):
    path = tmp_path / "theirs.gpkg"
    geopandas.read_file(SAMPLE / "plots.geojson").to_file(path)
    before = path.read_bytes()
    with pytest.raises(FieldhandError, match="not a Fieldhand project"):
        Assistant.open(path, create=True)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_plainly(tmp_path):
    (tmp_path / "notes.gpkg").write_text("Not a database at all. " * 10)
    with pytest.raises(FieldhandError, match="not a Fieldhand project"):
        Project(tmp_path / "notes.gpkg")


def test_another_programs_edit_is_noticed(farm):
    assert result_of(farm, "trees", measures=COUNT).value == 60
    elsewhere(farm.project.path, "DELETE FROM trees WHERE fid <= 10")
    assert result_of(farm, "trees", measures=COUNT).value == 50


def test_another_programs_new_column_is_noticed(farm):
    elsewhere(farm.project.path, "ALTER TABLE ponds ADD COLUMN depth_m REAL DEFAULT 1.5")
    result = result_of(farm, "ponds", measures=[{"stat": "max", "column": "depth_m"}])
    assert (result.value, result.unit) == (1.5, "m")


def test_the_styles_that_qgis_saves_are_not_a_layer(farm):
    elsewhere(farm.project.path, "CREATE TABLE layer_styles (id INTEGER PRIMARY KEY)")
    register = "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('layer_styles', '{}')"
    elsewhere(farm.project.path, register.format("attributes"))
    assert "layer_styles" not in farm.project.refresh().tables


def test_a_locked_project_still_answers_and_logs_the_call_later(farm):
    with closing(sqlite3.connect(farm.project.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert result_of(farm, "trees", measures=COUNT).value == 60
    farm.call("describe", {})
    logged = elsewhere(farm.project.path, f"SELECT tool FROM {OURS}_audit")
    assert logged[-2:] == [("query",), ("describe",)]


def test_a_locked_project_refuses_a_write_plainly(farm, monkeypatch):
    monkeypatch.setattr("fieldhand.core.project.project._WAIT_MS", 0)
    with closing(sqlite3.connect(farm.project.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "in use by another program" in farm.call("delete_records", T001).message
    assert "T001" in column(farm, "trees", "tag")


def test_a_write_that_fails_half_way_leaves_nothing(farm):
    guard = "CREATE TRIGGER t BEFORE DELETE ON trees WHEN old.fid = 30 BEGIN SELECT {}; END"
    elsewhere(farm.project.path, guard.format("RAISE(ABORT, 'kept')"))
    assert farm.call("delete_records", {"layer": "trees"}).status == "error"
    assert elsewhere(farm.project.path, "SELECT count(*) FROM trees") == [(60,)]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("update_records", T001 | {"values": {"species": "Ebony", "dbh_cm": None}}),
        ("update_records", T001 | {"values": {"easting": 540250}}),
        ("update_records", T001 | {"values": {"easting": None}}),
        ("add_records", {"layer": "trees", "rows": [NEW_TREE, {"tag": "T998"}]}),
        ("add_records", {"layer": "ponds", "rows": [{"pond": "D"}]}),
        ("add_records", {"layer": "readings", "rows": [{"date": "2026-07-01", "pond": "a"}]}),
        ("delete_records", T001),
        ("delete_records", POND_A),
        ("delete_records", {"layer": "ponds"}),
    ],
)
def test_a_patched_snapshot_equals_a_reopened_one(farm, name, arguments):
    earlier, held = contents(farm.project), farm.project.snapshot
    assert farm.call(name, arguments).status == "changed"
    with closing(Project(farm.project.path)) as reopened:
        assert earlier != contents(farm.project) == contents(reopened)
        reopened.snapshot = held
        assert contents(reopened) == earlier


def test_a_layer_with_gdals_spatial_index_can_be_edited(tmp_path):
    path = tmp_path / "indexed.gpkg"
    Project.create(path).close()
    spot = {"name": ["W1"], "lon": [111.0], "lat": [-7.0]}
    geopandas.GeoDataFrame(spot, geometry=geopandas.points_from_xy([111], [-7], crs=4326)).to_file(
        path, layer="wells"
    )
    with Assistant.open(path, approver=approve) as assistant:
        assistant.call("update_records", {"layer": "wells", "values": {"lon": 112}})
        assistant.call(
            "add_records", {"layer": "wells", "rows": [{"name": "W2", "lon": 9, "lat": 9}]}
        )
    assert elsewhere(path, "SELECT id, minx FROM rtree_wells_geom") == [(1, 112), (2, 9)]
