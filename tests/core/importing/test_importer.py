import json

import geopandas
import pytest
import shapely

from support import SAMPLE, column, imported, outside_data, result_of


@pytest.fixture
def written(tmp_path):
    def written(text, name="trees.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return written


def count_where(assistant, layer, name, value, **more):
    where = [[{"column": name, "values": [value], **more}]]
    return result_of(assistant, layer, where=where, measures=[{"stat": "count"}]).value


def test_blanks_and_null_are_blank_and_not_zero(empty, written):
    imported(empty, written("tag,dbh_cm\nA,10\nB,\nC,NULL\nD,20\n"))
    assert column(empty, "trees", "dbh_cm") == [10, None, None, 20]
    assert result_of(empty, "trees", measures=[{"stat": "mean", "column": "dbh_cm"}]).value == 15


def test_a_padded_id_stays_text_and_links_to_the_number(empty, written):
    imported(empty, written("quadrat,soil\n104,clay\n205,sand\n", "quadrats.csv"))
    imported(empty, written("tag,q\nA,0104\nB,0104\nC,0205\n"), links={"q": "quadrats.quadrat"})
    assert column(empty, "trees", "q") == ["0104", "0104", "0205"]
    assert count_where(empty, "trees", "quadrats.soil", "clay") == 2


@pytest.mark.parametrize("ids", [["12.1", "12.10"], ["12345678901234567", "12345678901234568"]])
def test_ids_that_a_number_would_merge_stay_text(empty, written, ids):
    imported(empty, written("\n".join(["tag", *ids])))
    assert column(empty, "trees", "tag") == ids


def test_rows_that_link_to_nothing_are_kept_and_named(farm, written):
    path = written("pond,kg\nA,1\nZ,2\n", "sales.csv")
    step = imported(farm, path, links={"pond": "ponds.pond"})
    assert column(farm, "sales", "pond") == ["A", "Z"]
    assert any("Z" in note for note in step.change.notes)


def test_a_stated_unit_is_used_in_comparisons(empty, written):
    imported(empty, written("tag,dbh\nA,300\nB,301\n"), units={"dbh": "mm"})
    assert count_where(empty, "trees", "dbh", 30, op=">", unit="cm") == 1


def test_a_length_of_unknown_unit_is_not_guessed(empty, written):
    imported(empty, written("tag,dbh\nA,30\n"))
    asked = {"layer": "trees", "where": [{"column": "dbh", "values": 30, "unit": "cm"}]}
    assert "not known" in empty.call("query", asked).message


def test_codes_answer_to_their_words(empty, written):
    codes = {"status": {"A": "alive", "D": "standing dead"}}
    imported(empty, written("tag,status\n1,A\n2,D\n3,A\n"), codes=codes)
    assert count_where(empty, "trees", "status", "alive") == 2
    assert count_where(empty, "trees", "status", "dead", op="contains") == 1


@pytest.mark.parametrize("suffix", [".geojson", ".shp", ".gpkg"])
def test_gis_files_keep_their_values_blanks_and_outlines(empty, tmp_path, suffix):
    ponds = geopandas.read_file(SAMPLE / "ponds.geojson")[["pond", "count", "geometry"]]
    ponds["count"] = ponds["count"].astype("Int64").where(ponds.pond != "C")
    ponds.to_file(tmp_path / f"ponds{suffix}")
    imported(empty, tmp_path / f"ponds{suffix}")
    assert column(empty, "ponds", "count") == [800, 1200, None]
    assert ponds.geom_equals(geopandas.read_file(empty.project.path)).all()


def test_a_geopackages_own_id_column_is_kept(empty, tmp_path):
    plots = geopandas.read_file(SAMPLE / "plots.geojson").head(2).assign(plot_no=[7, 41])
    plots.to_file(tmp_path / "plots.gpkg", FID="plot_no")
    imported(empty, tmp_path / "plots.gpkg")
    assert column(empty, "plots", "plot_no") == [7, 41]


def test_mixed_shapes_become_a_layer_each(empty, written):
    shapes = [shapely.Point(111, -7), shapely.box(111, -7, 111.1, -6.9)]
    mixed = geopandas.GeoDataFrame({"name": ["well", "field"]}, geometry=shapes, crs=4326)
    imported(empty, written(mixed.to_json(), "site.geojson"))
    assert list(empty.project.snapshot.tables) == ["site_points", "site_polygons"]


def test_a_row_with_no_position_is_kept(empty, written):
    step = imported(empty, written("tag,lon,lat\nA,111,-7\nB,,\nC,0,0\n"))
    assert step.data["layers"] == [{"name": "trees", "rows": 3, "placed": 1}]


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [("date", "2 May 2026", "2026-05-02"), ("date", "46144", "2026-05-02"), ("dbh", "13 cm", 13)],
)
def test_a_file_of_one_cell_is_read_as_its_header_says(empty, written, header, cell, value):
    imported(empty, written(f"{header}\n{cell}"))
    assert column(empty, "trees", header) == [value]


def test_a_latitude_beyond_the_pole_is_taken_for_the_longitude(empty, written):
    step = imported(empty, written("tag,lon,lat\nA,-7.2,111.3\n"))
    assert step.change.new_layers[0].geometries[0] == shapely.Point(111.3, -7.2)
    assert any("swap" in note for note in step.change.notes)


def test_a_document_is_stored_byte_for_byte(farm):
    assert farm.project.document("pond-sop.md") == (SAMPLE / "pond-sop.md").read_bytes()


@pytest.mark.parametrize(("order", "day"), [("dmy", "2026-02-01"), ("mdy", "2026-01-02")])
def test_dates_follow_the_stated_order(empty, written, order, day):
    imported(empty, written("date,ph\n01/02/2026 6:30,7\n", "log.csv"), date_order=order)
    assert column(empty, "log", "date") == [f"{day} 06:30:00"]


@pytest.mark.parametrize(
    ("text", "options", "needs"),
    [
        ("tag,easting,northing\nA,540000,9200000\n", {}, "crs"),
        ("tag,lon,lat\nA,111.3,-7.2\n", {"crs": "EPSG:32749"}, "crs"),
        ("date,ph\n01/02/2026,7\n", {}, "date_order"),
    ],
)
def test_what_is_ambiguous_is_asked_about(empty, written, text, options, needs):
    assert empty.import_file(written(text), **options).data["needs"] == needs


def test_geojson_in_metres_is_not_taken_for_degrees(empty, written):
    plots = json.loads((SAMPLE / "plots.geojson").read_text())
    del plots["crs"]
    assert empty.import_file(written(json.dumps(plots), "plots.geojson")).data["needs"] == "crs"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "tag,dbh\n", "no rows"),
        ("a.csv", "tag,dbh\nA,1,2\n", "3 cells"),
        ("a.csv", 'tag,dbh\n"A,1\nB,2\n', "line"),
        ("a.geojson", '{"type": "FeatureColl', "damaged"),
        ("a.gpkg", "words", "damaged"),
        ("a.xyz", "1 2 3", "cannot be imported"),
        ("Trees.csv", "tag\nA\n", "already has"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(farm, written, name, text, cause):
    step = farm.import_file(written(text, name))
    assert cause in step.message and len(farm.project.snapshot.tables) == 7


def test_awkward_names_survive(empty, written):
    imported(empty, written('fid,geom,"a ""b""",lon,lat\n7,x,y,111,-7\n', "it's here.csv"))
    assert result_of(empty, "it's here").rows() == [[7, "x", "y", 111, -7]]


def test_a_recorded_area_of_unknown_unit_does_not_shadow_the_outline(empty, written):
    plots = geopandas.read_file(SAMPLE / "plots.geojson").assign(Area=12345.6)
    imported(empty, written(plots.to_crs(4326).to_json(), "plots.geojson"))
    assert empty.project.snapshot.table("plots").layer.meaning("area") is None
    assert result_of(empty, "plots", show=["mapped_area"]).rows()[0][1] == pytest.approx(1, 2e-3)


def test_a_surveyed_shapefile_is_measured_on_the_map(empty):
    path = outside_data("data/scbi/deer_exclosure_2011.shp")
    imported(empty, path, layer="exclosure")
    hectares = geopandas.read_file(path).to_crs(32617).area.sum() / 1e4
    value = result_of(empty, "exclosure", show=["mapped_area"]).value
    assert value == pytest.approx(hectares, rel=2e-3)
