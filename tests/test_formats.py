"""A project saved by any release opens whole. `formats/` keeps one of each format version."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fieldhand.core.agent import saving
from fieldhand.core.assistant import Assistant
from fieldhand.core.errors import FieldhandError
from fieldhand.core.project import waiting
from fieldhand.core.project.catalogue import Limit
from fieldhand.core.project.schema import FORMAT_VERSION, OURS
from fieldhand.core.project.undoing import standings
from fieldhand.core.suggesting.pins import pinned
from project_files import elsewhere
from project_files import stored as stored_text
from support import SAMPLE, TODAY, approve, column

VERSIONS = range(1, FORMAT_VERSION + 1)
CALLS = {1: 3, 2: 9, 3: 7, 4: 8}
LIMITS = {1: 2, 2: 2, 3: 4, 4: 4}


def stored(path):
    """Limits as values, since one that is redone is written with today's fields."""
    found, limits = stored_text(path), f"entry FROM {OURS}_limits"
    found[limits] = sorted(repr(Limit.model_validate_json(entry)) for (entry,) in found[limits])
    has_notes = elsewhere(path, f"SELECT 1 FROM sqlite_master WHERE name = '{OURS}_notes'")
    notes = elsewhere(path, f"SELECT * FROM {OURS}_notes ORDER BY id") if has_notes else []
    return found | {"notes": notes}


def copy_of(version, folder):
    return Path(shutil.copy(Path(__file__).parent / "formats" / f"{version}.gpkg", folder))


def opened(path):
    return Assistant.open(path, approver=approve, today=TODAY)


def trees(farm):
    return farm.ask("how many trees").results[0].value


@pytest.mark.parametrize("version", VERSIONS)
def test_each_format_opens_whole(version, tmp_path):
    with opened(copy_of(version, tmp_path)) as farm:
        project = farm.project
        assert list(map(len, project.snapshot.tables.values())) == [3, 3, 2, 1, 60, 180, 180]
        assert (
            project.document("pond-sop.md").splitlines()
            == (SAMPLE / "pond-sop.md").read_bytes().splitlines()
        )
        standing = [one for one in standings(project.history()) if not one.is_undone]
        last = "Mark tree T014 as dead" if version > 2 else "Set health to dead for tree T014"
        assert standing[-1].change.summary == last
        assert len(project.snapshot.limits) == LIMITS[version]
        assert len(project.audit_log()) == CALLS[version]
        assert pinned(project)[0].query.layer == "trees"
        assert farm.reopen_conversation(saving.listed(project)[0].id)[0].results[0].row_count == 3
        assert farm.ask("how many dead trees in the home block").results[0].value == 5
        assert farm.ask("mark T015 as dead").status == "changed"
        assert farm.ask("remember that the ford floods in May").status == "changed"


@pytest.mark.parametrize("version", VERSIONS)
def test_the_whole_history_of_each_format_can_be_undone_and_redone(version, tmp_path, empty):
    path = copy_of(version, tmp_path)
    before = stored(path)
    with opened(path) as farm:
        trees_came = farm.project.history("trees")[0]
        assert "tree T014" in farm.call("undo", {"change": trees_came.id}).message
        count = sum(not one.is_undone for one in standings(farm.project.history()))
        for tool, state in (("undo", stored(empty.project.path)), ("redo", before)):
            assert [farm.call(tool, {}).status for _ in range(count)] == ["changed"] * count
            assert stored(path) == state


def test_what_was_undone_in_format_2_can_be_redone(tmp_path):
    with opened(copy_of(2, tmp_path)) as farm:
        assert [farm.call("redo", {}).status for _ in range(3)] == ["changed"] * 3
        assert column(farm, "wells", "tag") == ["W1", "W2"]
        assert column(farm, "readings", "secchi_cm")[-2:] == [None, 30]
        assert "T001" not in column(farm, "trees", "tag")


def test_format_3_keeps_notes_own_measures_and_fuller_limits(tmp_path):
    with opened(copy_of(3, tmp_path)) as farm:
        assert "aerator in pond B is noisy" in farm.ask("notes on pond B").text
        (volume,) = farm.ask("volume of T001").results
        assert volume.value == pytest.approx(0.00005 * 13.7**2 * 12.3)
        assert "District table 4" in " ".join(volume.basis)
        limit = farm.project.snapshot.limits[-1]
        assert (limit.kind, limit.species, limit.time_of_day) == ("ideal", "tilapia", "afternoon")
        assert (limit.high_is_breach, limit.high_action, limit.page) == (
            True,
            "Add fresh water.",
            2,
        )


def test_format_4_keeps_a_change_that_waits_for_approval(tmp_path):
    with opened(copy_of(4, tmp_path)) as farm:
        (request,) = waiting.listed(farm.project)
        assert (request.proposer, request.day) == ("Desk, over MCP", TODAY)
        assert farm.review(request).status == "changed" and column(farm, "ponds", "count")[1] == 900


def test_an_older_project_is_backed_up_once_before_it_is_migrated(tmp_path, home):
    path = copy_of(1, tmp_path)
    before = stored(path)
    for _ in range(2):
        opened(path).close()
    (backup,) = (home / "backups").iterdir()
    assert stored(backup) == stored(path) == before
    versions = [elsewhere(one, f"SELECT value FROM {OURS}_about") for one in (backup, path)]
    assert versions == [[("1",)], [(str(FORMAT_VERSION),)]]


def test_with_no_room_for_a_backup_an_older_project_is_only_read(tmp_path, home):
    path = copy_of(1, tmp_path)
    before = path.read_bytes()
    (home / "backups").touch()
    with opened(path) as farm:
        assert "could not be backed up" in farm.call("undo", {}).message
        assert trees(farm) == 60 and path.read_bytes() == before
        elsewhere(path, "DELETE FROM trees WHERE fid <= 10")
        assert trees(farm) == 50


def test_an_older_project_with_a_lost_page_is_read_but_not_migrated(tmp_path, home):
    path = copy_of(1, tmp_path)
    whole = path.read_bytes()
    pages = int.from_bytes(whole[28:32]) + 1
    path.write_bytes(damaged := whole[:28] + pages.to_bytes(4) + whole[32:] + bytes(4096))
    with opened(path) as farm:
        assert trees(farm) == 60 and "damaged" in farm.call("undo", {}).message
    assert path.read_bytes() == damaged and not list((home / "backups").iterdir())


def test_a_badly_damaged_older_project_is_refused_and_left_as_it_is(tmp_path):
    path = copy_of(1, tmp_path)
    whole = path.read_bytes()
    free_pages = (2).to_bytes(4) + (1).to_bytes(4)  # Names a page that is in use.
    path.write_bytes(damaged := whole[:32] + free_pages + whole[40:])
    with pytest.raises(FieldhandError, match="is damaged"):
        opened(path)
    assert path.read_bytes() == damaged


def test_an_older_project_that_another_program_is_editing_opens_for_reading(tmp_path, monkeypatch):
    monkeypatch.setattr("fieldhand.core.project.project._WAIT_MS", 0)
    path = copy_of(1, tmp_path)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with opened(path) as farm:
            assert trees(farm) == 60
            assert "in use by another program" in farm.call("undo", {}).message


@pytest.mark.parametrize("version", VERSIONS)
def test_a_read_only_project_opens_for_reading(version, tmp_path, home, monkeypatch):
    path = copy_of(version, tmp_path)
    before, connect = path.read_bytes(), sqlite3.connect
    path.chmod(0o444)
    if os.access(path, os.W_OK):  # Root may write to anything, so SQLite is told instead.
        monkeypatch.setattr(
            sqlite3,
            "connect",
            lambda name, **how: connect(str(name).replace("mode=rw", "mode=ro"), **how),
        )
    with Assistant.open(path, approver=approve, keeps_conversations=True) as farm:
        assert trees(farm) == 60 and farm.project.history("trees")
        assert "read-only" in farm.call("delete_records", {"layer": "trees"}).message
    assert path.read_bytes() == before and not (home / "backups").exists()
