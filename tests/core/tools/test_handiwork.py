from datetime import datetime

import pyogrio
import pytest

from fieldhand.core.assistant import Assistant
from fieldhand.core.suggesting.forms import form_for
from fieldhand.core.tools.context import ApprovedWithout
from support import TODAY, column, result_of

UTM = "EPSG:32749"
READING = {"pond": "A", "date": "2026-06-29"}


def edit(farm, layer, *entries):
    return farm.call("edit_records", {"layer": layer, "entries": list(entries)})


def at(*corners):
    return {"crs": UTM, "corners": corners}


def test_one_change_adds_edits_and_deletes_and_is_undone_as_one(farm):
    before = column(farm, "trees", "tag"), column(farm, "trees", "dbh_cm")
    step = edit(
        farm,
        "trees",
        {"fid": 1, "values": {"dbh_cm": "14,8"}},
        {"fid": 2, "values": {"dbh_cm": "160 mm"}},
        {"fid": 3, "delete": True},
        {"values": {"tag": "T900"}, "sketch": at((540050, 9200050))},
    )
    assert step.change.summary == "Change 2 trees, delete tree T003 and add tree T900"
    assert column(farm, "trees", "dbh_cm")[:2] == [14.8, 16]
    farm.ask("undo that")
    assert (column(farm, "trees", "tag"), column(farm, "trees", "dbh_cm")) == before
    assert farm.ask("Redo").status == "changed"
    assert column(farm, "trees", "tag")[-1] == "T900"


def test_a_moved_tree_takes_its_columns_along_and_is_found_by_gdal(farm):
    step = edit(farm, "trees", {"fid": 1, "sketch": at((540250.004, 9200025))})
    assert (step.change.summary, step.change.notes) == ("Move tree T001", ())
    assert column(farm, "trees", "easting")[0] == 540250
    assert farm.ask("how many trees in plot B").results[0].value == 19
    path = farm.project.path
    farm.close()
    found = pyogrio.read_dataframe(path, "trees", bbox=(540249.9, 9200024.9, 540250.1, 9200025.1))
    assert list(found["tag"]) == ["T001"]


def test_a_drawn_plot_has_its_area(farm):
    square = at((541000, 9200000), (541100, 9200000), (541100, 9200050), (541000, 9200050))
    edit(farm, "plots", {"values": {"plot": "D"}, "sketch": square})
    assert farm.ask("area of plot D").results[0].value == pytest.approx(0.5)
    layer = {"layer": "paddocks", "shape": "polygon", "called": "Top", "sketch": square}
    assert farm.call("draw_layer", layer).status == "changed"
    assert farm.ask("area of paddock Top").results[0].value == pytest.approx(0.5)
    assert "already has" in farm.call("draw_layer", layer).message


@pytest.mark.parametrize(
    ("layer", "entry", "why"),
    [
        ("ponds", {"fid": 1, "values": {"ph": "68"}}, "14"),
        ("trees", {"fid": 1, "values": {"dbh_cm": "thick"}}, "thick"),
        ("trees", {"fid": 999, "values": {"dbh_cm": 9}}, "deleted"),
        ("trees", {"values": {"dbh_cm": 9}}, "needs its tag"),
        ("trees", {"fid": 1, "values": {"tag": ""}}, "without its tag"),
        ("trees", {"delete": True}, "by its number"),
        ("readings", {"values": READING | {"pond": "Z"}}, "no pond"),
        ("readings", {"fid": 1, "sketch": at((1, 1))}, "not on the map"),
        ("plots", {"fid": 1, "sketch": at((0, 0), (9, 9))}, "needs 3 points"),
        ("plots", {"fid": 1, "sketch": at((0, 0), (9, 9), (9, 0), (0, 9))}, "crosses itself"),
    ],
)
def test_what_cannot_be_is_refused_with_the_reason(farm, layer, entry, why):
    history = farm.project.history()
    assert why in edit(farm, layer, entry).message
    assert farm.project.history() == history


@pytest.mark.parametrize(
    ("layer", "entries", "warning"),
    [
        ("trees", [{"fid": 1, "values": {"dbh_cm": 137}}], "far from the old value, 13.7 cm"),
        ("readings", [{"values": READING | {"do_mg_l": 0.52}}], "far from the last one, 5.3 mg/L"),
        ("trees", [{"values": {"tag": "T900", "dbh_cm": 480}}], "far from the usual"),
        ("readings", [{"values": READING | {"date": "2027-06-30"}}], "2027 is in the future"),
        ("readings", [{"values": READING | {"date": "2026-06-30"}}], "more than one reading for A"),
        ("trees", [{"fid": 1, "values": {"tag": "t002"}}], "one tree will be called t002"),
        ("trees", [{"values": {"tag": "T900"}}] * 2, "one tree will be called T900"),
        ("trees", [{"fid": 1, "sketch": at((540150, 9200050))}], "T001 is outside every plot"),
        ("trees", [{"fid": 1, "values": {"easting": ""}}], "T001 will have no position"),
        ("ponds", [{"fid": 1, "delete": True}], "will be kept, linked to nothing"),
    ],
)
def test_what_looks_like_a_slip_is_warned_of(farm, layer, entries, warning):
    assert warning in " ".join(edit(farm, layer, *entries).change.notes)


def test_the_spelling_of_a_tag_can_be_corrected(farm):
    assert edit(farm, "trees", {"fid": 1, "values": {"tag": "t001"}}).change.notes == ()
    assert column(farm, "trees", "tag")[0] == "t001"


def test_ordinary_entries_bring_no_warning(farm):
    swapped = [{"fid": 1, "values": {"tag": "T002"}}, {"fid": 2, "values": {"tag": "T001"}}]
    assert edit(farm, "trees", *swapped).change.notes == ()
    early = READING | {"date": "2026-04-01", "ph": 7, "do_mg_l": 5}
    assert edit(farm, "readings", {"values": early}).change.notes == ()


def test_words_get_the_same_warnings_and_a_plain_sentence(farm):
    assert "far from" in farm.ask("set the height of T001 to 1.23 m").change.notes[0]
    assert farm.ask("mark T014 as dead").change.summary == "Mark tree T014 as dead"


def test_a_form_saved_as_it_opened_changes_nothing(farm):
    snapshot = farm.project.snapshot
    for name, table in snapshot.tables.items():
        values = {one.column: one.text for one in form_for(snapshot, table, 1, datetime.now())}
        assert edit(farm, name, {"fid": 1, "values": values}).message.startswith(
            "Nothing to change"
        )


@pytest.mark.parametrize(("unticked", "left"), [({1}, 58), ({0, 1, 2}, 60), ({7}, 60)])
def test_unticked_rows_are_left_alone(farm, unticked, left):
    def approver(proposal):
        return ApprovedWithout(frozenset(unticked))

    with Assistant.open(farm.project.path, approver=approver, today=TODAY) as picky:
        edit(picky, "trees", *({"fid": fid, "delete": True} for fid in (1, 2, 3)))
        assert picky.call("undo", {}).status == "denied"
    assert result_of(farm, "trees").row_count == left
    assert "T002" in column(farm, "trees", "tag")
    assert farm.project.history()[-1].summary.endswith("except “T002”") == (left == 58)
