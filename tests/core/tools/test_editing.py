import pytest

from support import column, imported, result_of


def where(name, value):
    return [[{"column": name, "values": [value]}]]


def update(assistant, layer, name, value, **values):
    arguments = {"layer": layer, "where": where(name, value), "values": values}
    return assistant.call("update_records", arguments)


def test_a_value_is_converted_to_the_columns_unit(farm):
    update(farm, "trees", "tag", "T001", dbh_cm="145 mm")
    assert column(farm, "trees", "dbh_cm")[:2] == [14.5, 15.5]


@pytest.mark.parametrize("values", [{"ph": 68}, {"count": 1.5}, {"count": "lots"}, {"ph": "7 kg"}])
def test_an_impossible_value_is_refused(farm, values):
    step = update(farm, "ponds", "pond", "B", **values)
    assert step.status == "error" and "fault" not in step.message


def test_a_value_already_there_is_no_change(farm):
    assert update(farm, "ponds", "pond", "B", ph=6.2).status == "ok"


def test_a_word_is_spelt_as_the_column_spells_it(farm):
    update(farm, "trees", "tag", "T001", species="teak")
    assert column(farm, "trees", "species")[0] == "Teak"


def test_a_stray_spelling_can_be_mended(empty, tmp_path):
    (tmp_path / "trees.csv").write_text("tag,species\nA,teak\nB,Teak\n")
    imported(empty, tmp_path / "trees.csv")
    update(empty, "trees", "tag", "A", species="Teak")
    assert column(empty, "trees", "species") == ["Teak", "Teak"]


def test_an_id_names_one_row_where_a_lookalike_exists(empty, tmp_path):
    (tmp_path / "trees.csv").write_text("tag,dbh_cm\n0104,1\n104,2\n")
    imported(empty, tmp_path / "trees.csv")
    empty.call("delete_records", {"layer": "trees", "where": where("tag", "104")})
    assert column(empty, "trees", "tag") == ["0104"]


def test_new_coordinates_move_the_point(farm):
    update(farm, "trees", "tag", "T001", easting=540250, northing=9200025)
    assert (
        result_of(farm, "trees", where=where("tag", "T001"), show=["plots.plot"]).rows()[0][1]
        == "B"
    )


def test_a_reading_for_an_unknown_pond_is_refused(farm):
    rows = [{"date": "2026-06-30", "pond": "Z", "ph": 7}]
    assert "A, B, C" in farm.call("add_records", {"layer": "readings", "rows": rows}).message


def test_deleting_a_pond_warns_of_its_readings_and_keeps_them(farm):
    step = farm.call("delete_records", {"layer": "ponds", "where": where("pond", "B")})
    assert "60 readings will be kept, linked to nothing." in step.change.notes
    assert (column(farm, "ponds", "pond"), len(column(farm, "readings", "ph"))) == (["A", "C"], 180)


def test_the_reason_goes_into_the_journal(farm):
    farm.call("delete_records", {"layer": "trees", "where": where("tag", "T001"), "reason": "cut"})
    entry = farm.project.history()[-1]
    assert (entry.summary, entry.reason) == ("Delete tree T001", "cut")
