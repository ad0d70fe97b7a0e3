import json

import numpy as np
import pyogrio
import pytest
from click.testing import CliRunner

from fieldhand.core.assistant import Assistant
from fieldhand.core.cli.main import fieldhand
from project_files import elsewhere, stored
from support import SAMPLE, TODAY, approve, column, deny, imported

VISITS = "tag,seen,nests\nB1,2026-06-01,4\nB2,2026-06-02,5\n"


def tree(tag):
    return {"layer": "trees", "where": [[{"column": "tag", "values": [tag]}]]}


def change(assistant, tool, **arguments):
    """Makes a change, and gives its number."""
    step = assistant.call(tool, arguments)
    assert step.status == "changed", step.message
    return assistant.project.history()[-1].id


def edit(farm, tag, **values):
    return change(farm, "update_records", **tree(tag), values=values)


def load(assistant, text, **options):
    return change(assistant, "import_file", path="boxes", text=text, **options)


def refusal(assistant, tool, number=None):
    before = stored(assistant.project.path)
    step = assistant.call(tool, {"change": number})
    assert step.status == "error" and stored(assistant.project.path) == before
    return step.message


def run(*arguments):
    return CliRunner().invoke(fieldhand, list(map(str, arguments)), catch_exceptions=False)


def test_every_kind_of_change_is_undone_and_redone_across_restarts(tmp_path):
    path = tmp_path / "farm.gpkg"
    more = "date,pond,ph,secchi_cm\n2026-07-01 06:30,A,7.1,30\n"
    hue = [{"name": "species", "kind": "text", "display_name": "Kind"}]
    work = [
        ("import_file", {"path": str(SAMPLE / "readings.csv")}),
        ("import_file", {"path": str(SAMPLE / "ponds.geojson")}),
        ("import_file", {"path": str(SAMPLE / "trees.csv"), "crs": "EPSG:32749"}),
        ("import_file", {"path": str(SAMPLE / "pond-sop.md")}),
        ("import_file", {"path": "more.csv", "text": more, "layer": "readings", "append": True}),
        ("update_records", tree("T001") | {"values": {"easting": 540250, "dbh_cm": None}}),
        ("add_records", {"layer": "trees", "rows": [{"tag": "T999"}]}),
        ("delete_records", {"layer": "ponds"}),
        ("configure_layer", {"layer": "trees", "columns": hue, "names": "tag"}),
        ("teach_phrase", {"phrase": "home block", "means": "plot A"}),
    ]

    def restarted(tool, arguments):
        with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
            change(assistant, tool, **arguments)
        return stored(path)

    Assistant.open(path, create=True).close()
    states = [stored(path), *(restarted(*one) for one in work)]
    assert [restarted("undo", {}) for _ in work] == states[-2::-1]
    assert [restarted("redo", {}) for _ in work] == states[1:]


def test_a_conflict_names_the_row_and_the_later_change(farm):
    first, second = edit(farm, "T001", dbh_cm=20), edit(farm, "T001", dbh_cm=21)
    message = refusal(farm, "undo", first)
    assert "tree T001 changed since" in message and "21 cm" in message
    assert message.endswith(f"Undo change {second} first.")
    change(farm, "undo", change=second)
    change(farm, "undo", change=first)


def test_a_value_that_was_entered_again_is_not_taken_back(farm):
    first, _, third = (edit(farm, "T001", dbh_cm=value) for value in (20, 21, 20))
    assert f"Undo change {third} first" in refusal(farm, "undo", first)


def test_undoing_an_older_edit_keeps_later_ones_to_other_cells(farm):
    was = column(farm, "trees", "dbh_cm")[0]
    first, _ = edit(farm, "T001", dbh_cm=20), edit(farm, "T001", species="Ebony")
    change(farm, "undo", change=first)
    assert [column(farm, "trees", name)[0] for name in ("dbh_cm", "species")] == [was, "Ebony"]


def test_an_import_that_was_edited_since_is_not_undone(empty):
    first = load(empty, VISITS)
    second = change(empty, "add_records", layer="boxes", rows=[{"tag": "B3", "seen": "2026-06-03"}])
    assert f"Undo change {second} first" in refusal(empty, "undo", first)


def test_an_edit_is_not_redone_on_another_layer_of_the_same_name(empty):
    load(empty, VISITS)
    edited = change(empty, "update_records", layer="boxes", values={"nests": 9})
    change(empty, "undo")
    change(empty, "undo")
    load(empty, VISITS.replace("B", "C"))
    assert "the layer boxes changed since" in refusal(empty, "redo", edited)
    assert "another boxes was added since" in refusal(empty, "redo", 1)


def test_rows_that_were_imported_again_are_not_redone_into_duplicates(empty):
    load(empty, VISITS)
    appended = load(empty, f"{VISITS}B3,2026-06-03,6\n", append=True)
    change(empty, "undo")
    load(empty, f"{VISITS}B3,2026-06-03,6\n", append=True)
    assert "boxes changed since" in refusal(empty, "redo", appended)


def test_bringing_back_a_row_that_was_entered_again_is_warned_of(farm):
    deleted = change(farm, "delete_records", **tree("T001"))
    change(farm, "add_records", layer="trees", rows=[{"tag": "T001"}])
    notes = farm.call("undo", {"change": deleted}).change.notes
    assert notes == ("There will be more than one tree for “T001”.",)


@pytest.mark.parametrize(
    "more", ["1,2026-06-01,4.5\n3,,6", "1,2026-06-01,7\n3A,,6", "1,2026-06-01 06:30,\n3,,6"]
)
def test_a_column_that_an_import_widened_gets_its_type_back(empty, more):
    load(empty, VISITS.replace("B", ""))
    before = stored(empty.project.path)
    load(empty, f"tag,seen,nests\n{more}\n", append=True)
    after = stored(empty.project.path)
    assert before["boxes"][0] != after["boxes"][0]
    for tool, state in [("undo", before), ("redo", after)] * 2:
        change(empty, tool)
        assert stored(empty.project.path) == state


@pytest.mark.parametrize(
    ("more", "theirs"),
    [
        ("tag,seen,nests,eggs\nB3,2026-06-03,6,2\n", "eggs = 3"),
        ("tag,seen,nests\nB3,2026-06-03,6.5\n", "nests = 4.5"),
        ("tag,seen,nests\nB3,2026-06-03 06:30,6\n", "seen = '2026-06-01T07:15:00'"),
    ],
)
def test_what_another_program_put_in_a_new_or_wider_column_is_not_lost(empty, more, theirs):
    load(empty, VISITS)
    load(empty, more, append=True)
    elsewhere(empty.project.path, f"UPDATE boxes SET {theirs} WHERE tag = 'B1'")
    assert "would lose" in refusal(empty, "undo")


def test_another_programs_edit_is_not_overwritten(farm):
    edit(farm, "T001", dbh_cm=20)
    elsewhere(farm.project.path, "UPDATE trees SET dbh_cm = 22 WHERE tag = 'T001'")
    assert "outside Fieldhand" in refusal(farm, "undo")


def test_another_programs_rows_are_counted_and_come_back_with_their_layer(empty):
    load(empty, VISITS)
    elsewhere(empty.project.path, "INSERT INTO boxes (tag) VALUES ('B3')")
    assert (
        "Set aside, until Redo: the layer boxes (3 rows)" in empty.call("undo", {}).change.notes[0]
    )
    change(empty, "redo")
    assert column(empty, "boxes", "tag") == ["B1", "B2", "B3"]


def test_a_deleted_rows_photo_comes_back(farm):
    elsewhere(farm.project.path, "ALTER TABLE trees ADD COLUMN photo BLOB")
    elsewhere(farm.project.path, "UPDATE trees SET photo = x'ffd800'")
    before = stored(farm.project.path)
    edit(farm, "T001", dbh_cm=20)
    change(farm, "delete_records", **tree("T001"))
    change(farm, "undo")
    change(farm, "undo")
    assert stored(farm.project.path) == before


def test_a_change_made_while_an_undo_awaits_approval_stops_it(empty):
    load(empty, VISITS)

    def meanwhile(proposal):
        change(empty, "update_records", layer="boxes", values={"nests": 9})
        return "approved"

    with Assistant.open(empty.project.path, approver=meanwhile) as second:
        assert "changed after this was shown" in second.call("undo", {}).message
    assert column(empty, "boxes", "nests") == [9, 9]


def test_a_denied_undo_changes_nothing(farm):
    before = stored(farm.project.path)
    with Assistant.open(farm.project.path, approver=deny) as second:
        assert second.call("undo", {}).status == "denied"
    assert stored(farm.project.path) == before


def test_a_log_still_answers_when_the_layer_that_it_links_to_is_undone(farm):
    (ponds,) = farm.project.history("ponds")
    notes = farm.call("undo", {"change": ponds.id}).change.notes
    assert "The readings will be kept, but no longer linked to ponds." in notes
    assert farm.ask("how many readings for pond A").results[0].value == 60
    change(farm, "add_records", layer="readings", rows=[{"date": "2026-07-01", "pond": "A"}])


def test_gdal_lists_just_the_users_layers_and_finds_moved_points(farm):
    path, far = farm.project.path, (549_990, 9_209_990, 550_010, 9_210_010)
    layers = set(farm.project.snapshot.tables)

    def found():
        assert set(pyogrio.list_layers(path)[:, 0]) == layers
        return list(pyogrio.read_dataframe(path, layer="trees", bbox=far)["tag"])

    edit(farm, "T001", easting=550_000, northing=9_210_000)
    more = "tag,species,easting,northing\nT900,Teak,550001,9210001\n"
    load(farm, more, layer="trees", append=True)
    assert found() == ["T001", "T900"]
    change(farm, "undo")
    assert found() == ["T001"]
    load(farm, "tag,lon,lat\nB1,111.5,-7.5\n")
    change(farm, "undo")
    change(farm, "undo")
    assert found() == []
    for _ in range(2):
        change(farm, "redo")
    layers.add("boxes")
    assert found() == ["T001"]
    boxes = pyogrio.read_dataframe(path, layer="boxes", bbox=(111, -8, 112, -7))
    assert np.array_equal(boxes.get_coordinates(), [[111.5, -7.5]])


def test_the_commands_undo_redo_and_list_changes(farm):
    path, before = farm.project.path, stored(farm.project.path)
    number = change(farm, "delete_records", **tree("T001"))
    after = stored(path)
    assert "Add --yes" in run("undo", path).stdout and stored(path) == after
    assert run("undo", path, "--yes").stdout == "Undo: Delete tree T001: done.\n"
    assert stored(path) == before
    last = run("history", path).stdout.splitlines()[-1]
    assert last.startswith(f"{number} ") and last.endswith("Delete tree T001 (undone)")
    assert json.loads(run("redo", path, number, "--yes", "--json").stdout)["status"] == "changed"
    assert stored(path) == after
    listed = [json.loads(line) for line in run("history", path, "--json").stdout.splitlines()]
    assert [(one["id"], one["is_undone"]) for one in listed[-1:]] == [(number, False)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["redo"], "There is nothing to redo."),
        (["redo", 1], "Change 1 is not undone."),
        (["undo", 0], "There is no change 0."),
    ],
)
def test_a_command_that_cannot_be_done_says_why_and_fails(farm, arguments, message):
    result = run(arguments[0], farm.project.path, *arguments[1:], "--yes")
    assert (result.exit_code, result.stdout.strip()) == (1, message)


def test_history_saves_the_audit_log(empty, tmp_path):
    imported(empty, SAMPLE / "ponds.geojson")
    change(empty, "undo")
    assert run("history", empty.project.path, "--audit", tmp_path / "calls.csv").exit_code == 0
    _, first, second = (tmp_path / "calls.csv").read_text("utf-8-sig").splitlines()
    assert "import_file" in first and "undo" in second
