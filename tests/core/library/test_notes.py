"""Notes, through the assistant. The wording and its labels are model-written."""

import shutil

import pytest

from fieldhand.core.assistant import Assistant
from project_files import elsewhere
from support import TODAY, approve, deny, imported

AERATOR = "The aerator in pond B is broken"
KNOWN = (
    AERATOR,
    "The vet's phone number is 555 0199",
    "The shed key is under the blue drum",
    "The pump is serviced by the contractor every Monday",
    "Ponds A and C have 2 paddlewheels each",
    "The salinity meter for pond B is missing",
    "Plot B floods because the culvert is blocked",
)


@pytest.fixture
def path(farm_file, tmp_path):
    return shutil.copy(farm_file, tmp_path / "own.gpkg")


def texts(assistant):
    return [note.text for note in assistant.project.refresh().notes]


def keep(assistant, *facts):
    for fact in facts:
        step = assistant.call("remember", {"fact": fact})
        assert step.status == "changed", step.message
    return assistant.project.snapshot.notes[-1]


def about(assistant, topic=""):
    step = assistant.call("find_notes", {"about": topic})
    return [row[1] for row in step.result.rows()] if step.result else []


def test_a_note_is_saved_only_after_approval_and_lasts(path):
    for options, status in (
        ({}, "needs_approval"),
        ({"approver": deny}, "declined"),
        ({"approver": approve, "role": "viewer"}, "declined"),
        ({"approver": approve}, "changed"),
    ):
        with Assistant.open(path, today=TODAY, **options) as farm:
            assert texts(farm) == []
            assert farm.ask(f"Remember that {AERATOR}").status == status
    with Assistant.open(path) as farm:
        assert AERATOR in farm.ask("what did I say about the aerator?").text


def test_ways_of_asking_to_remember(farm):
    ways = (
        "remember that {}", "Remember: {}", "please remember {}", "Can you remember that {}?",
        "note: {}", "Note that {}", "make a note that {}", "don’t forget that {}",
        "keep in mind {}", "{}, remember that", 'remember "{}"', "note to self - {}",
        "Hey, remember for next time that {}", "make a note of this: {}",
    )  # fmt: skip
    for number, way in enumerate(ways):
        fact = f"the ladder has {number + 5} rungs"
        assert farm.ask(way.format(fact)).status == "changed", way
        assert texts(farm)[-1] == fact


def test_edits_and_questions_are_not_taken_for_notes(farm):
    for said, tool in {
        "note pH 7.1 for pond A": "add_records",
        "note: pH 7.2 for pond B": "add_records",
        "remember how many trees are in plot A?": "query",
        "remember that the home block means plot A": "teach_phrase",
        "forget the home block": "teach_phrase",
    }.items():
        farm.new_conversation()
        (step,) = farm.ask(said).steps
        assert (step.call.tool, step.status in ("ok", "changed")) == (tool, True), said
    assert texts(farm) == []


def test_a_reminder_to_change_something_changes_nothing(farm):
    assert not farm.ask("remember to delete T003").change.edits
    assert not farm.ask("remember to delete tree T004").change.edits


def test_junk_and_secrets_are_refused(farm):
    refused = {
        "3 words": ("", "pond B", "... --- ..."),
        "placeholder": (
            "test test test", "lorem ipsum dolor sit amet", "some fact here", "a b c", "1 2 3",
            "The pond is {{name}}", "<insert fact here>",
        ),
        "at most 500": ("long words " * 60,),
        "secret": (
            "the wifi password is hunter2", "Password for the portal: tilapia", "my PIN is 4821",
            "the gate code is 4512", "the code for the top gate is 4512",
            "use sk-" + "ab12" * 6 + " for it", "the bucket takes AKIA" + "Q7" * 8,
            "log in at https://farm:opensesame@example.org", "pay with 4111 1111 1111 1111",
            "the sensor wants " + "9f" * 16, "opensesame is the portal password",
        ),
    }  # fmt: skip
    for cause, facts in refused.items():
        for fact in facts:
            step = farm.call("remember", {"fact": fact})
            assert step.status == "error" and cause in step.message, fact
    assert texts(farm) == []


def test_ordinary_facts_are_not_taken_for_secrets(farm):
    facts = [
        "The shear pin is loose on the mower",
        "Ewe 982000123456789 is lame",
        "The key is on the hook",
        "Feed lot LOT-2026-06-30-A-0012 was damp",
        "Species code 802 is white oak",
        "Test the water daily",
    ]
    keep(farm, *facts)
    assert texts(farm) == facts


def test_a_refused_secret_is_kept_nowhere(path):
    with Assistant.open(path, approver=approve, keeps_conversations=True) as farm:
        answer = farm.ask("remember that the wifi password is hunter2")
    assert answer.status == "declined" and "secret" in answer.text
    assert b"hunter2" not in path.read_bytes()


def test_duplicates_are_refused_but_a_different_fact_is_not(farm):
    keep(farm, AERATOR, "Stop feeding when oxygen < 3.5")
    assert "already" in farm.call("remember", {"fact": "aerator in  Pond b is BROKEN."}).message
    keep(farm, AERATOR.replace("is", "is not"), "Stop feeding when oxygen > 3.5")
    assert len(texts(farm)) == 4


def test_a_note_attaches_to_the_features_that_it_names(farm):
    for fact, names in {
        "Herons visit pond c at dawn": "pond C",
        "t014 leans over the track": "tree T014",
        "Plots A, B and C were thinned": "plot A, plot B, plot C",
        "Otters visit the pond a lot": None,
        "A storm is due": None,
        "Pond Z is planned": None,
    }.items():
        keep(farm, fact)
        assert about(farm)[0] == names, fact


def test_notes_are_found_by_feature_and_topic(farm):
    keep(farm, *KNOWN)
    for question, found in {
        "what notes are there on pond B": {0, 5},
        "any notes about plot B?": {6},
        "show my notes on pond C": {4},
        "what did I say about the aerators": {0},
        "list all notes": set(range(len(KNOWN))),
    }.items():
        (result,) = farm.ask(question).results
        assert {row[0] for row in result.rows()} == {KNOWN[place] for place in found}, question
    assert list(farm.ask("notes on pond B").results[0].highlight) == ["ponds"]
    for question in ("notes on plot A", "notes on pond Z", "notes about the aerator in pond A"):
        assert farm.ask(question).status == "declined", question


def test_a_note_answers_only_a_question_that_it_clearly_answers(farm):
    keep(farm, *KNOWN)
    for question, place in {
        "what is the vet's phone number?": 1,
        "where is the shed key": 2,
        "how often is the pump serviced": 3,
        "which pond has a broken aerator": 0,
        "how many paddlewheels does pond A have": 4,
        "why does plot B flood": 6,
        "what is the vet's address": None,
        "when did the aerator break": None,
        "who has the shed key": None,
        "is the aerator in pond A broken": None,
        "how many aerators are there": None,
        "what is the salinity of pond B": None,
        "average paddlewheels per pond": None,
    }.items():
        farm.new_conversation()
        answer = farm.ask(question)
        quoted = [at for at, fact in enumerate(KNOWN) if fact in answer.text]
        assert quoted == ([] if place is None else [place]), question


def test_a_layers_own_column_of_notes_is_still_answered(empty, tmp_path):
    (path := tmp_path / "hives.csv").write_text("hive,frames,notes\nH1,8,queenless\nH2,9,calm\n")
    imported(empty, path)
    assert "queenless" in empty.ask("show the notes for H1").text
    keep(empty, "H1 needs a new roof")
    assert "column called notes" in " ".join(empty.ask("notes for H1").results[0].basis)


def test_forgetting_takes_one_note_unless_all_are_asked_for(farm):
    keep(farm, *KNOWN)
    assert "2 notes fit" in farm.ask("forget the note about pond B").text
    assert farm.ask("forget the note about the tractor").status == "declined"
    assert farm.ask("forget the note about the shed key").status == "changed"
    assert farm.ask("delete all notes on pond B").status == "changed"
    assert farm.ask("delete the last note").status == "changed"
    assert texts(farm) == [KNOWN[place] for place in (1, 3, 4)]


def test_every_change_to_notes_is_undone_and_redone(farm):
    note = keep(farm, AERATOR)
    states = [(), farm.project.snapshot.notes]
    for tool, more in (
        ("edit_note", {"fact": "The aerator in pond C is new"}),
        ("delete_note", {}),
    ):
        assert farm.call(tool, {"note": note.id, **more}).status == "changed"
        states.append(farm.project.snapshot.notes)
    assert [one.name for one in states[2][0].about] == ["C"]
    saved = farm.project.history()[-3].id
    assert f"Undo change {saved + 2} first" in farm.call("undo", {"change": saved}).message
    for tool, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            assert farm.call(tool, {}).status == "changed"
            assert farm.project.snapshot.notes == state


def test_a_note_that_changed_while_it_was_shown_is_shown_afresh(farm):
    note, shown = keep(farm, AERATOR), []

    def reword_first(proposal):
        if not shown:
            farm.call("edit_note", {"note": note.id, "fact": "The aerator was mended"})
        shown.append(proposal.change.summary)
        return "approved"

    Assistant(farm.project, approver=reword_first).call("delete_note", {"note": note.id})
    assert ["mended" in summary for summary in shown] == [False, True]


def test_a_note_follows_a_renamed_feature_and_outlives_a_deleted_one(farm):
    keep(farm, "T014 leans over the track")
    rows = {"layer": "trees", "where": [[{"column": "tag", "values": ["T014"]}]]}
    assert farm.call("update_records", rows | {"values": {"tag": "T900"}}).status == "changed"
    assert about(farm, "T900") == ["tree T900 (was T014)"]
    assert farm.ask("delete T900").status == "changed"
    assert about(farm, "T014") == ["tree T014 (no longer in the records)"]
    farm.call("undo", {})
    assert about(farm, "T900") == ["tree T900 (was T014)"]


@pytest.mark.parametrize("rows, found", [("H2,9\nH1,8", "hive H1"), ("H7,9\nH8,8", "no longer")])
def test_a_note_never_passes_to_another_row_of_a_fresh_import(empty, tmp_path, rows, found):
    (path := tmp_path / "hives.csv").write_text("hive,frames\nH1,8\nH2,9\n")
    imported(empty, path)
    keep(empty, "H1 needs a new roof")
    assert empty.call("undo", {"change": 1}).status == "changed"
    path.write_text(f"hive,frames\n{rows}\n")
    imported(empty, path)
    assert found in about(empty)[0] and "was" not in about(empty)[0]


def test_a_note_outlives_a_feature_that_another_program_deleted(farm):
    keep(farm, AERATOR)
    elsewhere(farm.project.path, "DELETE FROM ponds WHERE pond = 'B'")
    assert about(farm, "pond B") == ["pond B (no longer in the records)"]
