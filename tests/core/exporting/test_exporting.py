import csv
import errno
import json
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from datetime import date, datetime
from pathlib import Path
from xml.etree import ElementTree

import geopandas
import pytest
import shapely
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from fieldhand.core.assistant import Assistant
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.errors import FieldhandError
from fieldhand.core.exporting import exporter, sheet
from support import approve, column, imported

FORMATS = ("xlsx", "csv", "gpkg", "geojson", "kml", "gpx")
TREES = """tag,note,dbh_cm,stems,planted,lon,lat
0104,=1+1,13.7,2,2021-03-04,110.35001,-7.68001
0105,"Café <b> & ""sons"", Ltd",,1,,110.35102,-7.68102
0106,@home,20,,2019-12-31,,
"""


def run(*arguments):
    return CliRunner().invoke(fieldhand, list(map(str, arguments)), catch_exceptions=False)


def save(assistant, layer, path, *options):
    result = run("export", assistant.project.path, layer, path, "--json", *options)
    report = json.loads(result.stdout)
    assert (result.exit_code == 0) == (report["status"] == "exported")
    return report


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def xlsx_rows(path):
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def trees(empty, tmp_path):
    (tmp_path / "trees.csv").write_text(TREES, encoding="utf-8")
    imported(empty, tmp_path / "trees.csv")
    return empty


def test_a_workbook_has_real_numbers_and_dates_and_keeps_leading_zeros(trees, out):
    assert save(trees, "trees", out / "t.xlsx")["message"] == "Saved 3 rows as t.xlsx."
    assert xlsx_rows(out / "t.xlsx") == [
        ["tag", "note", "dbh_cm", "stems", "planted", "lon", "lat"],
        ["0104", "=1+1", 13.7, 2, date(2021, 3, 4), 110.35001, -7.68001],
        ["0105", 'Café <b> & "sons", Ltd', "", 1, "", 110.35102, -7.68102],
        ["0106", "@home", 20, "", date(2019, 12, 31), "", ""],
    ]


def test_a_csv_file_tells_excel_its_encoding(trees, out):
    save(trees, "trees", out / "t.csv")
    assert (out / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert csv_rows(out / "t.csv")[2:] == [
        ["0105", 'Café <b> & "sons", Ltd', "", "1", "", "110.35102", "-7.68102"],
        ["0106", "'@home", "20", "", "2019-12-31", "", ""],
    ]


def test_a_geopackage_keeps_kinds_and_blanks(trees, out):
    save(trees, "trees", out / "t.gpkg")
    with closing(sqlite3.connect(out / "t.gpkg")) as file:
        rows = file.execute("SELECT tag, dbh_cm, stems, planted, geom IS NULL FROM trees")
        assert rows.fetchall() == [
            ("0104", 13.7, 2, "2021-03-04", 0),
            ("0105", None, 1, None, 0),
            ("0106", 20, None, "2019-12-31", 1),
        ]


def test_geojson_keeps_a_row_with_no_position(trees, out):
    save(trees, "trees", out / "t.geojson")
    first, second, third = json.loads((out / "t.geojson").read_bytes())["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [110.35001, -7.68001]}
    assert (first["properties"]["tag"], second["properties"]["dbh_cm"]) == ("0104", None)
    assert third["geometry"] is None


def test_kml_names_each_placemark_and_carries_its_cells(trees, out):
    save(trees, "trees", out / "t.kml")
    marks = ElementTree.parse(out / "t.kml").findall(".//{*}Placemark")
    assert [mark.findtext("{*}name") for mark in marks] == ["0104", "0105", "0106"]
    assert marks[1].findtext(".//{*}Data[@name='note']/{*}value") == 'Café <b> & "sons", Ltd'


def test_gpx_says_which_rows_it_cannot_hold(trees, out):
    assert "Left out: 1 row with no position" in save(trees, "trees", out / "t.gpx")["message"]
    waypoints = geopandas.read_file(out / "t.gpx", layer="waypoints")
    assert list(waypoints["name"]) == ["0104", "0105"]
    assert waypoints.geometry[0].coords[0] == pytest.approx((110.35001, -7.68001))


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "kml", "gpx"])
@pytest.mark.parametrize("layer", ["trees", "plots", "stream"])
def test_shapes_come_out_where_they_are(farm, out, layer, suffix):
    path = out / f"{layer}.{suffix}"
    save(farm, layer, path)
    part = {"layer": "waypoints" if layer == "trees" else "tracks"} if suffix == "gpx" else {}
    theirs = geopandas.read_file(path, **part).to_crs(32749).geometry
    ours = geopandas.read_file(farm.project.path, layer=layer).to_crs(32749).geometry
    assert shapely.hausdorff_distance(theirs.array, ours.array).max() < 0.01


def test_a_spreadsheet_gives_utm_positions_in_degrees_too(farm, out):
    save(farm, "trees", out / "t.csv")
    first = dict(zip(*csv_rows(out / "t.csv")[:2], strict=True))
    place = float(first["longitude"]), float(first["latitude"])
    assert place == pytest.approx((111.363147, -7.236619), abs=1e-6)
    assert first["wood_density (g/cm3)"] == "0.32"


def test_text_that_looks_like_a_formula_stays_text(empty, tmp_path, out):
    notes = ["=SUM(A1:A9)", "+ two stems", "-ve result", "@gate", "{=A1}", "http://example.org"]
    lines = ["tag,=note,change", *(f"T{at},{note},-{at}.5" for at, note in enumerate(notes))]
    (tmp_path / "notes.csv").write_text("\n".join(lines))
    imported(empty, tmp_path / "notes.csv")
    save(empty, "notes", out / "n.xlsx")
    save(empty, "notes", out / "n.csv")
    with zipfile.ZipFile(out / "n.xlsx") as book:
        page = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    assert page.find(".//{*}f") is None and page.find(".//{*}hyperlink") is None
    assert [row[1] for row in xlsx_rows(out / "n.xlsx")] == ["=note", *notes]
    rows = csv_rows(out / "n.csv")
    assert [row[1] for row in rows[:5]] == [f"'{one}" for one in ("=note", *notes[:4])]
    assert rows[1][2] == "-0.5"


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_file_is_replaced_only_when_asked(trees, out, suffix):
    path = out / f"t.{suffix}"
    path.write_text("mine")
    assert "already exists" in save(trees, "trees", path)["message"]
    assert path.read_text() == "mine"
    assert save(trees, "trees", path, "--replace")["status"] == "exported"
    assert b"mine" not in path.read_bytes()[:4] and list(out.iterdir()) == [path]


def test_a_project_is_never_written_over(trees):
    report = save(trees, "trees", trees.project.path, "--replace")
    assert "is a Fieldhand project" in report["message"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_full_disk_leaves_no_file_and_spares_the_old_one(trees, out, monkeypatch, suffix):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = out / f"old.{suffix}"
    old.write_text("mine")
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in save(trees, "trees", out / f"new.{suffix}")["message"]
    assert "No space left" in save(trees, "trees", old, "--replace")["message"]
    assert list(out.iterdir()) == [old] and old.read_text() == "mine"


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_file_that_lacks_only_its_last_bytes_is_not_kept(trees, out, suffix):
    resource = pytest.importorskip("resource")
    whole, rows = out / f"whole.{suffix}", sheet.of_layer(trees.project.snapshot.table("trees"))
    exporter.export(rows, whole)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (whole.stat().st_size - 20, limits[1]))
    try:
        with pytest.raises(FieldhandError, match="cannot be written"):
            exporter.export(rows, out / f"cut.{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(out.iterdir()) == [whole]


def test_a_disk_that_fills_while_a_workbook_is_packed_is_explained(trees, out, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", full)
    assert "No space left" in save(trees, "trees", out / "t.xlsx")["message"]
    assert not list(out.iterdir())


@pytest.mark.parametrize(
    ("layer", "name", "words"),
    [
        ("readings", "r.kml", "no positions"),
        ("readings", "r.doc", "must end in"),
        ("readings", "nowhere/r.csv", "cannot be written"),
        ("goats", "g.csv", "goats"),
    ],
)
def test_a_refusal_says_why(farm, out, layer, name, words):
    assert words in save(farm, layer, out / name)["message"]
    assert not list(out.iterdir())


def test_an_answer_is_saved_with_its_shapes(farm, out):
    question = "Which 3 trees have the largest diameter?"
    assert run("ask", farm.project.path, question, "--save", out / "a.geojson").exit_code == 0
    saved = geopandas.read_file(out / "a.geojson").to_crs(32749)
    stored = geopandas.read_file(farm.project.path, layer="trees").nlargest(3, "dbh_cm")
    assert list(saved.iloc[:, 0]) == list(stored["tag"])
    assert shapely.distance(saved.geometry.array, stored.geometry.array).max() < 0.01


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "gpkg", "geojson"])
def test_an_answer_is_saved_once_and_not_over_a_file(farm, out, suffix):
    asking = "ask", farm.project.path, "Total feed by pond", "--save", out / f"a.{suffix}"
    assert "Saved 3 rows" in run(*asking).stderr
    again = run(*asking)
    assert again.exit_code == 1 and "already exists" in again.stderr


def blank_or(cells):
    return st.one_of(cells, cells, st.none())


def decimals(least, most, places):
    return st.integers(least * 10**places, most * 10**places).map(lambda n: n / 10**places)


ROWS = st.fixed_dictionaries(
    {
        "remarks": blank_or(
            st.from_regex(
                r"[=+@-]?[A-Zé漢]ok([ ,;\"'<&\n]{1,2}[a-z0-9ñ]{1,4}){0,3}", fullmatch=True
            )
        ),
        "dbh_cm": blank_or(decimals(1, 200, 3)),
        "change": blank_or(decimals(-5000, 5000, 2)),
        "stems": blank_or(st.integers(0, 10**6)),
        "planted": blank_or(st.dates(date(1890, 1, 1), date(2030, 1, 1)).map(str)),
        "seen": blank_or(
            st.datetimes(datetime(2000, 1, 1), datetime(2030, 1, 1)).map(
                lambda moment: moment.replace(second=7).isoformat(timespec="seconds")
            )
        ),
        "place": st.tuples(decimals(110, 111, 6), decimals(-8, -7, 6)),
    }
)
FIRST = {
    "remarks": "leaning", "dbh_cm": 12.5, "change": -0.25, "stems": 1, "planted": "2020-01-02",
    "seen": "2026-05-06T07:08:09", "place": (110.5, -7.5),
}  # fmt: skip


def contents(table):
    return [
        (one.unit, table.values[one.name].cells())
        for one in table.layer.columns
        if one.name not in ("name", "longitude", "latitude")
    ]


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=8)
@given(rows=st.lists(ROWS, max_size=6))
def test_a_table_comes_back_as_it_went_out(suffix, rows):
    features = [
        {
            "type": "Feature",
            "properties": {"tag": f"0{104 + at}"} | {h: c for h, c in row.items() if h != "place"},
            "geometry": {"type": "Point", "coordinates": row["place"]},
        }
        for at, row in enumerate([FIRST, *rows])
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        Assistant.open(Path(folder, "p.gpkg"), create=True, approver=approve) as assistant,
    ):
        first, second = Path(folder, "first.geojson"), Path(folder, f"second.{suffix}")
        first.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        imported(assistant, first, units={"change": "kg"})
        assert column(assistant, "first", "remarks")[1:] == [row["remarks"] for row in rows]
        before = assistant.project.snapshot.table("first")
        exporter.export(sheet.of_layer(before), second)
        imported(assistant, second, layer="second")
        after = assistant.project.snapshot.table("second")
    assert contents(after) == contents(before)
    assert after.shapes.xy == pytest.approx(before.shapes.xy, abs=1e-8)
