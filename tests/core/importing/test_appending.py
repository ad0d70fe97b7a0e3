import json

import pytest
from click.testing import CliRunner

from fieldhand.core.cli.main import fieldhand
from support import SAMPLE, column, imported

READINGS = "date,pond,ph,temp_c\n2026-05-01,A,7.1,28\n2026-05-01,B,6.9,29\n2026-05-02,A,7.2,27\n"
TREES = "tag,dbh_cm,easting,northing\nT1,13.7,540089.72,9200077.57\nT2,15.5,540022.52,9200030.02\n"


@pytest.fixture
def bring(empty, tmp_path):
    """Imports text as the layer `log`, or adds it once that is there."""

    def bring(text, name="next.csv", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding=encoding)
        is_there = empty.project.snapshot.find("log") is not None
        return empty.import_file(tmp_path / name, layer="log", append=is_there, **options)

    return bring


@pytest.fixture
def log(empty):
    return lambda name: column(empty, "log", name)


def notes(step):
    return " ".join(step.change.notes)


def stored(assistant, layer):
    table = assistant.project.snapshot.table(layer)
    shapes = table.shapes and [str(one) for one in table.shapes.geometries()]
    return table.layer, {name: held.cells() for name, held in table.values.items()}, shapes


def logger(hours, ph=7):
    rows = (f"2026-05-{1 + h // 24:02} {h % 24:02}:00,{ph + h / 100:.2f},28.5" for h in hours)
    return "\n".join(["time,ph,temp_c", *rows])


def test_columns_are_matched_in_any_order_and_by_other_names(bring, log):
    bring(READINGS)
    step = bring("Suhu (°C),pH,Kolam,Tanggal\n26.5,7.4,B,2026-05-02\n")
    assert step.status == "changed", step.message
    assert [log(name)[-1] for name in ("date", "pond", "ph", "temp_c")] == [
        "2026-05-02",
        "B",
        7.4,
        26.5,
    ]
    assert "Took Suhu (°C) for temp_c" in notes(step)


@pytest.mark.parametrize(
    "text",
    [
        "tag,dbh_mm\nT1,137\nT3,254\n",
        "tag,dbh\n,mm\nT1,137\nT3,254\n",
        "tag,dbh\nT1,137 mm\nT3,254 mm\n",
    ],
)
def test_other_units_are_converted_before_rows_are_compared(bring, log, text):
    bring("tag,dbh_cm\nT1,13.7\nT2,15.5\n")
    step = bring(text)
    assert log("dbh_cm") == [13.7, 15.5, 25.4]
    assert not step.change.edits and "from mm into cm" in notes(step)


def test_a_column_with_no_unit_is_pointed_out(bring):
    bring("tag,dbh_mm\nT1,137\nT2,155\n")
    assert "dbh has no unit, and is taken to be in mm" in notes(bring("tag,dbh\nT3,25.4\n"))


def test_a_unit_that_cannot_be_converted_is_asked_about(bring, log):
    bring("date,pond,do_mg_l\n2026-05-01,A,5.1\n2026-05-02,A,5.3\n")
    text = "date,pond,DO (%)\n2026-05-03,A,71\n"
    step = bring(text)
    if step.status != "changed":
        bring(text, **step.data["choices"][0][1])
    assert (log("do_mg_l"), log("DO (%)")) == ([5.1, 5.3, None], [None, None, 71])


def test_a_match_is_given_once(bring, log):
    bring(READINGS)
    bring("date,pond,ph,probe\n2026-05-03,A,7,25\n", matches={"probe": "temp_c"})
    bring("date,pond,ph,probe\n2026-05-04,A,7,24\n")
    assert log("temp_c")[-2:] == [25, 24]


def test_a_file_about_something_else_is_refused(bring, log):
    bring(READINGS)
    assert "are not those of log" in bring("tag,species,girth\nT1,Teak,40\n").message
    assert len(log("ph")) == 3


def test_the_coordinate_system_is_remembered(bring, empty):
    bring(TREES, crs="EPSG:32749")
    bring("tag,dbh_cm,easting,northing\nT3,9,540050,9200050\n")
    assert empty.project.snapshot.table("log").shapes.xy[2].tolist() == [540050, 9200050]


def test_degrees_join_a_layer_in_utm_which_stays_in_utm(bring, log):
    bring(TREES, crs="EPSG:32749", x="easting", y="northing")
    text = "tag,dbh_cm,lat,lon\nT1,13.7,-7.23661916,111.36314739\nT3,9,-7.23704977,111.36253902\n"
    step = bring(text)
    assert step.status == "changed" and not step.change.edits, step.message
    assert log("easting") == pytest.approx([540089.72, 540022.52, 540022.52], abs=0.01)
    assert bring("tag,dbh_cm,easting,northing\nT4,9,540050,9200050\n").status == "changed"


@pytest.mark.parametrize(("first", "options"), [("03/05", {"date_order": "dmy"}), ("25/04", {})])
def test_the_order_of_day_and_month_is_remembered(bring, log, first, options):
    bring(f"date,pond,ph\n{first}/2026,A,7.1\n", **options)
    bring("date,pond,ph\n04/05/2026,A,7.2\n")
    assert log("date")[1:] == ["2026-05-04"]


def test_an_order_that_was_never_settled_is_asked(bring):
    bring(READINGS)
    assert bring("date,pond,ph,temp_c\n04/05/2026,A,7.2,28\n").data["needs"] == "date_order"


def test_a_file_that_shows_another_order_is_not_read_in_the_remembered_one(bring, log):
    bring("date,pond,ph\n25/04/2026,A,7.1\n")
    bring("date,pond,ph\n05/12/2026,A,7.2\n05/13/2026,A,7.3\n")
    assert log("date")[1:] == ["2026-05-12", "2026-05-13"]


def test_a_file_with_another_decimal_mark_is_not_read_with_the_remembered_one(bring, log):
    bring("date;pond;feed_kg\n2026-05-01;A;7,5\n2026-05-02;A;1,250\n", decimal="comma")
    bring("date,pond,feed_kg\n2026-05-03,A,6.5\n2026-05-04,A,1.125\n")
    assert log("feed_kg") == [7.5, 1.25, 6.5, 1.125]


def test_a_file_in_utf8_is_not_read_in_the_remembered_encoding(bring, log, empty, tmp_path):
    (tmp_path / "log.csv").write_text("tag,species\nT1,Ipê\nT2,Jatobá\n", encoding="cp1252")
    imported(empty, tmp_path / "log.csv", encoding="cp1252")
    bring("tag,species\nT3,Açaí\n")
    assert log("species") == ["Ipê", "Jatobá", "Açaí"]


@pytest.mark.parametrize("name", ["trees.csv", "readings.csv", "feed_log.csv", "plots.geojson"])
def test_the_same_file_twice_adds_nothing(farm, name):
    step = farm.import_file(SAMPLE / name, append=True)
    assert step.result.headline.startswith("Nothing to add")


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "gpkg", "geojson", "kml", "gpx"])
@pytest.mark.parametrize("layer", ["trees", "ponds"])
def test_a_layer_gains_nothing_from_its_own_export(farm, tmp_path, layer, suffix):
    path = tmp_path / f"copy.{suffix}"
    CliRunner().invoke(fieldhand, ["export", str(farm.project.path), layer, str(path)])
    step = farm.import_file(path, layer=layer, append=True)
    assert step.result and step.result.headline.startswith("Nothing to add"), step.message


def test_a_changed_row_is_shown_as_an_update(bring, log):
    bring(READINGS)
    step = bring(READINGS.replace("6.9,29", "6.4,") + "2026-05-02,B,7,28\n")
    report = step.change.report()
    assert (report["updated"], report["layers"][0]["rows"]) == (1, 1)
    assert (report["rows"][0]["old"]["ph"], report["rows"][0]["new"]["ph"]) == (6.9, 6.4)
    assert (log("ph"), log("temp_c")) == ([7.1, 6.4, 7.2, 7], [28, 29, 27, 28])
    assert "Skipped 2 rows" in notes(step)


@pytest.mark.parametrize(("way", "ph"), [("add", [7.1, 6.9, 7.2, 6.4]), ("skip", [7.1, 6.9, 7.2])])
def test_a_changed_row_can_be_added_or_skipped_instead(bring, log, way, ph):
    bring(READINGS)
    bring(READINGS.replace("6.9", "6.4"), changed=way)
    assert log("ph") == ph


def test_a_tree_that_was_surveyed_again_moves(bring, log, empty):
    bring(TREES, crs="EPSG:32749")
    bring(TREES.replace("540089.72", "540091.5"))
    assert log("easting")[0] == empty.project.snapshot.table("log").shapes.xy[0, 0] == 540091.5


@pytest.mark.parametrize("has_sessions", [True, False])
def test_the_second_feeding_of_a_day_does_not_replace_the_first(bring, log, has_sessions):
    def text(*rows):
        lines = (
            f"2026-05-0{day},{pond},{kg}" + f",{when}" * has_sessions
            for day, pond, when, kg in rows
        )
        return "\n".join(["date,pond,feed_kg" + ",session" * has_sessions, *lines])

    fed = [(1, pond, when, kg) for pond in "AB" for when, kg in (("morning", 2), ("evening", 3))]
    bring(text(*fed, (2, "A", "morning", 4)))
    bring(text((2, "A", "evening", 5)))
    assert log("feed_kg") == [2, 3, 2, 3, 4, 5]


def test_trees_numbered_afresh_in_the_next_plot_are_new_trees(bring, log):
    bring("tree,plot,dbh_cm\n1,A,10\n2,A,11\n3,A,12\n")
    bring("tree,plot,dbh_cm\n1,B,20\n2,B,21\n")
    bring("tree,plot,dbh_cm\n2,B,22\n")
    assert log("dbh_cm") == [10, 11, 12, 20, 22]


def test_lines_numbered_afresh_each_day_are_new_rows(bring, log):
    bring("no,date,pond,ph\n1,2026-05-01,A,7.1\n2,2026-05-02,A,7.2\n3,2026-05-03,A,7.3\n")
    bring("no,date,pond,ph\n1,2026-05-04,A,7.4\n")
    assert log("ph") == [7.1, 7.2, 7.3, 7.4]


def test_the_second_day_of_a_log_does_not_replace_the_first(bring, log):
    bring("date,pond,ph\n2026-05-01,A,7.1\n2026-05-01,B,7.2\n")
    bring("date,pond,ph\n2026-05-02,A,7.3\n2026-05-02,B,7.4\n")
    bring("date,pond,ph\n2026-05-03,A,7.5\n2026-05-03,B,7.6\n")
    assert log("ph") == [7.1, 7.2, 7.3, 7.4, 7.5, 7.6]


def test_equal_rows_with_no_name_are_counted(bring, log):
    bring("species,weight_g\nTilapia,300\nTilapia,300\nCarp,410\n")
    bring("species,weight_g\nTilapia,300\nTilapia,300\nCarp,410\nTilapia,300\n")
    assert log("weight_g") == [300, 300, 410, 300]


def test_points_with_no_name_are_told_apart_by_their_place(bring, log):
    bring("species,lat,lon\nTeak,-7.001,110.001\nTeak,-7.002,110.002\nTeak,-7.003,110.003\n")
    bring("species,lat,lon\nTeak,-7.004,110.004\nTeak,-7.003,110.003\n")
    assert log("lat") == [-7.001, -7.002, -7.003, -7.004]


def test_an_id_is_the_same_without_its_leading_zero(bring, log):
    bring("tag,dbh_cm\n0104,10\n0105,11\n")
    bring("tag,dbh_cm\n104,12\n106,13\n")
    assert (log("tag"), log("dbh_cm")) == (["0104", "0105", "106"], [12, 11, 13])


def test_an_overlapping_download_adds_only_what_is_new(bring, log):
    bring(logger(range(48)))
    step = bring(logger(range(24, 72)))
    assert len(log("time")) == len(set(log("time"))) == 72 and not step.change.edits


def test_another_loggers_download_is_asked_about(bring, log):
    bring(logger(range(48)))
    assert bring(logger(range(48), ph=6)).data["needs"] == "changed"
    assert log("ph")[0] == 7


def test_a_logger_file_is_for_the_pond_in_its_name_or_else_asks(bring, log):
    bring(
        "time,pond,ph,temp_c\n"
        + "".join(f"2026-04-30 0{h}:00,{p},7,28\n" for h in range(3) for p in ("P1", "P2"))
    )
    bring(logger(range(2)), name="P2 May.csv")
    step = bring(logger(range(2), ph=6), name="download.csv")
    assert step.data["needs"] == "constants"
    bring(logger(range(2), ph=6), name="download.csv", constants={"pond": "P1"})
    assert log("pond")[6:] == ["P2", "P2", "P1", "P1"]


def test_a_new_column_is_added_and_filled_where_rows_are_known(bring, log):
    bring(READINGS)
    step = bring("date,pond,ph,temp_c,secchi_cm\n2026-05-02,A,7.2,27,35\n2026-05-03,A,7,26,40\n")
    assert log("secchi_cm") == [None, None, 35, 40] and "secchi_cm is a new column" in notes(step)


def test_an_unreadable_cell_is_kept_as_written(bring, log):
    bring(READINGS)
    bring("date,pond,ph,temp_c\n2026-05-03,A,probe broke,26\n")
    assert (log("ph")[-1], log("ph_as_written")[-1]) == (None, "probe broke")


def test_undo_takes_an_import_back(bring, empty):
    bring(TREES, crs="EPSG:32749")
    assert empty.call("undo", {}).status == "changed"
    assert not empty.project.snapshot.tables


def test_undo_takes_back_new_rows_updates_and_columns_together(bring, empty):
    bring("tag,dbh_cm,lat,lon\nT1,13,-7.001,110.001\nT2,15,-7.002,110.002\n")
    before = stored(empty, "log")
    bring("tag,dbh_cm,lat,lon,height_m\nT2,15.5,-7.0021,110.002,9\nT3,8.25,-7.003,110.003,6\n")
    after = stored(empty, "log")
    assert after[1]["dbh_cm"] == [13, 15.5, 8.25]
    assert empty.call("undo", {}).status == "changed"
    assert stored(empty, "log") == before


def test_the_command_previews_and_then_appends(farm, tmp_path):
    path = tmp_path / "today.csv"
    path.write_text("date,pond,feed_kg,deaths\n2026-07-01,A,6.5,0\n2026-07-01,Z,1,0\n")
    command = [
        "import",
        str(farm.project.path),
        str(path),
        "--layer",
        "feed_log",
        "--append",
        "--json",
    ]
    preview, done, again = (
        json.loads(CliRunner().invoke(fieldhand, command + more).stdout)
        for more in ([], ["--yes"], ["--yes"])
    )
    assert (preview["status"], done["status"], done["layers"][0]["rows"]) == (
        "preview",
        "imported",
        2,
    )
    assert any("no pond in ponds: Z" in note for note in preview["notes"])
    assert again["message"].startswith("Nothing to add")


def test_a_logger_named_for_a_pond_is_of_that_pond_whatever_the_register_is_called(empty, tmp_path):
    (tmp_path / "key_events.csv").write_text("pond_id,stocked\nara2,900\nara3,700\n")
    (tmp_path / "ara2.csv").write_text(
        "time,ph\n2026-05-02T06:00:09.8,7.1\n2026-05-02T07:00:09.2,7\n"
    )
    for name in ("key_events.csv", "ara2.csv"):
        imported(empty, tmp_path / name)
    assert column(empty, "ara2", "pond") == ["ara2", "ara2"]
    assert column(empty, "ara2", "time") == ["2026-05-02 06:00:10", "2026-05-02 07:00:09"]
