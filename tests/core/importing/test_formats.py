"""Each kind of file gives its records, and none can reach beyond itself."""

import json
import socket
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import datetime

import geopandas
import pytest
import shapely
import xlsxwriter

from fieldhand.core.assistant import Assistant
from fieldhand.core.importing import bounds
from fieldhand.core.tools.context import Cancel
from support import approve, column, imported

TREES = [["tag", "species", "dbh_cm", "lon", "lat"], ["0104", "Ipê", 13.7, 111.25, -7.5],
         ["917e0459", "Teak", None, 111.251, -7.501]]  # fmt: skip
POINTS = [shapely.Point(row[3:]) for row in TREES[1:]]
LOG = [["date", "ph"], [datetime(2026, 5, 2, 6, 30), 7.1], [datetime(2026, 5, 3, 6, 30), 7.3]]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def xlsx(path, sheets, finish=lambda book: None):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        finish(book)
    return path


def ods(path):
    def cell(value):
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{value or ''}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in TREES)
    spaces = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"'
        for one in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet1">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(path, {"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def gis(path, **options):
    frame = geopandas.GeoDataFrame(TREES[1:], columns=TREES[0], geometry=POINTS, crs=4326)
    frame.drop(columns=["lon", "lat"]).to_file(path, **options)
    return path


def zipped_shapefile(path):
    parts = gis(path.with_suffix(".shp")).parent.glob("trees.*")
    return zipped(path, {f"survey/{part.name}": part.read_bytes() for part in parts})


def kml(more=""):
    marks = "".join(
        "<Placemark><ExtendedData>"
        f'<Data name="tag"><value>{tag}</value></Data><SchemaData>'
        f'<SimpleData name="species">{species}</SimpleData>'
        f'<SimpleData name="dbh_cm">{dbh or ""}</SimpleData></SchemaData></ExtendedData>'
        f"<Point><coordinates>{lon},{lat},0</coordinates></Point></Placemark>"
        for tag, species, dbh, lon, lat in TREES[1:]
    )
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{marks}{more}</Document></kml>'


def logging_gpkg(path):
    """As QGIS leaves one."""
    with closing(sqlite3.connect(gis(path))) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return path


def shapefile_with_no_index(path):
    gis(path).with_suffix(".shx").unlink()
    return path


KINDS = [
    (".xlsx", lambda path: xlsx(path, {"Sheet1": TREES})),
    (".csv", lambda path: xlsx(path, {"Sheet1": TREES})),
    (".ods", ods),
    (".shp", gis),
    (".shp", shapefile_with_no_index),
    (".zip", zipped_shapefile),
    (".gpkg", gis),
    (".gpkg", logging_gpkg),
    (".geojson", gis),
    (".kml", lambda path: written(path, kml())),
    (".kmz", lambda path: zipped(path, {"doc.kml": kml(), "files/icon.png": "x"})),
]


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card").mkdir()
    return tmp_path / "card"


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def shapes_of(step):
    return {new.layer.name: list(new.geometries) for new in step.change.new_layers}


def notes_of(step):
    return " ".join(step.change.notes)


@pytest.mark.parametrize(("suffix", "make"), KINDS)
def test_each_kind_gives_the_same_trees_and_is_left_untouched(empty, card, suffix, make):
    path = make(card / f"trees{suffix}")
    before = contents(card)
    assert shapes_of(imported(empty, path)) == {"trees": POINTS}
    for at, name in enumerate(TREES[0][:3]):
        assert column(empty, "trees", name) == [row[at] for row in TREES[1:]]
    assert contents(card) == before


@pytest.mark.parametrize(("suffix", "make"), KINDS)
def test_a_file_that_is_cut_short_is_refused(empty, card, suffix, make):
    path = make(card / f"trees{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    assert "damaged" in empty.import_file(path).message and not empty.project.snapshot.tables


def test_a_sheet_for_each_pond_becomes_one_log(empty, card):
    imported(empty, xlsx(card / "log.xlsx", {"Pond A": LOG, "Pond B": [["May"], [], *LOG]}))
    assert column(empty, "log", "pond") == list("AABB")
    assert column(empty, "log", "date") == ["2026-05-02 06:30:00", "2026-05-03 06:30:00"] * 2


def test_other_sheets_become_a_layer_each_or_are_named(empty, card):
    sheets = {"Trees": TREES, "Log": LOG, "Read me": [["Kept by the nursery"], ["Do not sort"]]}
    step = imported(empty, xlsx(card / "farm.xlsx", sheets))
    assert set(empty.project.snapshot.tables) == {"Trees", "Log"} and "Read me" in notes_of(step)


def test_a_merged_name_is_copied_down_but_not_a_merged_amount(empty, card):
    def merge(book):
        book.worksheets()[0].merge_range("B2:B3", "Starter")
        book.worksheets()[0].merge_range("C2:C3", 40)

    imported(empty, xlsx(card / "a.xlsx", {"Feed": [["pond", "feed", "kg"], ["A"], ["B"]]}, merge))
    assert column(empty, "Feed", "feed") == ["Starter"] * 2
    assert column(empty, "Feed", "kg") == [40, None]


def test_a_workbook_of_headers_alone_is_refused(empty, card):
    assert "no rows" in empty.import_file(xlsx(card / "a.xlsx", {"Log": LOG[:1]})).message


@pytest.mark.parametrize("result", ["#DIV/0!", ""])
def test_a_formula_with_no_result_is_blank_and_pointed_out(empty, card, result):
    def add(book):
        book.worksheets()[0].write_formula("B3", "=1/0", None, result)

    step = imported(empty, xlsx(card / "a.xlsx", {"Log": LOG}, add))
    assert column(empty, "Log", "ph") == [7.1, None] and "formula" in notes_of(step)


def test_percentages_that_a_sheet_holds_as_fractions_are_pointed_out(empty, card):
    path = xlsx(card / "a.xlsx", {"Stock": [["pond", "survival (%)"], ["A", 0.85], ["B", 0.9]]})
    assert "fractions" in notes_of(imported(empty, path))


def test_every_layer_of_a_geopackage_is_read(empty, card):
    plot = shapely.box(111.2, -7.6, 111.3, -7.4)
    path = gis(card / "survey.gpkg", layer="trees")
    geopandas.GeoDataFrame({"plot": ["P1"]}, geometry=[plot], crs=4326).to_file(path, layer="plots")
    shapes = shapes_of(imported(empty, path))
    assert shapes["trees"] == POINTS and shapes["plots"][0].equals(plot)


def test_the_ids_of_geojson_features_are_kept(empty, card):
    features = [
        {"type": "Feature", "id": tag, "properties": {"h": 3}, "geometry": point.__geo_interface__}
        for tag, point in zip([41, 7], POINTS, strict=True)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features})
    imported(empty, written(card / "trees.geojson", text))
    assert column(empty, "trees", "id") == [41, 7]


def test_gpx_gives_its_waypoints_and_tracks(empty, card):
    first, second = (f'lat="{point.y}" lon="{point.x}"' for point in POINTS)
    text = (
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt {first}><ele>212.5</ele>'
        "<name>007</name><extensions><Depth>1.5</Depth></extensions></wpt>"
        f"<trk><name>Fence</name><trkseg><trkpt {first}/><trkpt {second}/></trkseg></trk></gpx>"
    )
    shapes = shapes_of(imported(empty, written(card / "walk.gpx", text)))
    assert shapes["walk_waypoints"] == POINTS[:1]
    assert shapes["walk_tracks"][0].equals(shapely.LineString(POINTS))
    cells = [column(empty, "walk_waypoints", name) for name in ("name", "elevation_m", "Depth")]
    assert cells == [["007"], [212.5], [1.5]]


@pytest.mark.parametrize(
    ("what", "suffix", "make"),
    [
        ("bytes", ".kml", lambda path: written(path, kml())),
        ("bytes when unpacked", ".zip", zipped_shapefile),
        ("bytes when unpacked", ".xlsx", lambda path: xlsx(path, {"Log": LOG})),
        ("files", ".zip", zipped_shapefile),
        ("rows", ".csv", lambda path: written(path, "ph\n7\n8\n")),
        ("rows", ".xlsx", lambda path: xlsx(path, {"Log": LOG})),
        ("rows", ".gpkg", gis),
        ("rows", ".geojson", gis),
        ("rows", ".kml", lambda path: written(path, kml())),
        ("vertices", ".geojson", gis),
    ],
)
def test_a_file_beyond_a_limit_is_refused(empty, card, monkeypatch, what, suffix, make):
    monkeypatch.setitem(bounds.MOST, what, 1)
    assert f"over 1 {what}," in empty.import_file(make(card / f"trees{suffix}")).message


def test_too_many_columns_are_refused(empty, card):
    path = written(card / "wide.csv", ("1," * 3000 + "1\n") * 2)
    assert "columns, which is the limit" in empty.import_file(path).message


def test_a_cell_in_a_sheets_far_corner_is_refused_before_it_fills_the_memory(empty, card):
    path = xlsx(card / "a.xlsx", {"Log": LOG}, lambda b: b.worksheets()[0].write("XFD1048576", 1))
    assert "cells, which is the limit" in empty.import_file(path).message


@pytest.fixture
def address(monkeypatch):
    """That of a server on this machine. The test fails if anything calls on it."""
    callers, is_over = [], threading.Event()

    def listen():
        while True:
            connection, caller = server.accept()
            connection.close()
            if is_over.is_set():
                return
            callers.append(caller)

    with socket.create_server(("127.0.0.1", 0)) as server:
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}/trees"
        is_over.set()
        socket.create_connection(server.getsockname()).close()
        listener.join()
    assert not callers


@pytest.mark.parametrize("suffix", [".vrt", ".geojson", ".shp", ".gpkg", ".kml", ".gpx", ".csv"])
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_vrt_under_any_name_is_refused(empty, card, address, suffix, is_remote):
    other = f"/vsicurl/{address}.geojson" if is_remote else gis(card / "trees.geojson")
    text = (
        f'<OGRVRTDataSource><OGRVRTLayer name="trees"><SrcDataSource>{other}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    for path in written(card / f"a{suffix}", text), zipped(card / "a.zip", {f"a{suffix}": text}):
        assert empty.import_file(path).message.startswith("a.")
    assert not empty.project.snapshot.tables


def test_a_vrt_inside_json_is_not_followed(empty, card, address):
    text = (
        "{<OGRVRTDataSource><OGRVRTLayer name='trees'>"
        f"<SrcDataSource>/vsicurl/{address}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>}}"
    )
    assert "damaged" in empty.import_file(written(card / "a.geojson", text)).message


def test_a_coordinate_system_is_not_fetched(empty, card, address):
    trees = json.loads(gis(card / "trees.geojson").read_text("utf-8"))
    trees["crs"] = {"type": "link", "properties": {"href": address}}
    assert "do not follow" in empty.import_file(written(card / "a.json", json.dumps(trees))).message


def test_network_links_are_named_and_not_followed(empty, card, address):
    others = (address, written(card / "other.kml", kml()).name)
    links = "".join(f"<NetworkLink><Link><href>{one}</href></Link></NetworkLink>" for one in others)
    step = imported(empty, written(card / "trees.kml", kml(links)))
    assert shapes_of(step) == {"trees": POINTS} and "2 network links" in notes_of(step)


@pytest.mark.parametrize("root", ["kml", "gpx"])
def test_an_external_entity_is_refused(empty, card, address, root):
    for other in address, written(card / "other.txt", "private").as_uri():
        text = f'<!DOCTYPE {root} [<!ENTITY e SYSTEM "{other}">]><{root}><name>&e;</name></{root}>'
        assert "document type" in empty.import_file(written(card / f"a.{root}", text)).message


def test_a_zip_members_path_is_never_used(empty, card, tmp_path, monkeypatch):
    (unpacking := card / "unpacking").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(unpacking))
    names = ["../a.csv", "../../b.csv", "..\\..\\c.csv", f"{card.as_posix()}/d.csv"]
    other = written(card / "b.csv", "ph\n1\n")
    imported(empty, zipped(card / "logs.zip", dict.fromkeys(names, "ph\n7\n")))
    assert [column(empty, name, "ph") for name in "abcd"] == [[7]] * 4
    assert list(tmp_path.rglob("*.csv")) == [other] and other.read_text() == "ph\n1\n"


def test_an_import_cancelled_at_any_stage_leaves_nothing(tmp_path, card):
    path = xlsx(card / "farm.xlsx", {"Trees": TREES, "Log": LOG})

    def stop_at_stage(event):
        if getattr(event, "doing", "").startswith(stage):
            cancel.set()

    project = tmp_path / "new.gpkg"
    for stage in ("Reading farm", "Reading the cells of Log", "Placing Log"):
        cancel = Cancel()
        with Assistant.open(project, create=True, approver=approve, on_event=stop_at_stage) as one:
            assert "Stopped" in one.import_file(path, cancel=cancel).message, stage
        with Assistant.open(project) as again:
            assert not again.project.snapshot.tables
