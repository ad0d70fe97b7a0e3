"""Crashes, full disks and missing files leave a project whole."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from fieldhand.core.assistant import Assistant
from fieldhand.core.project.recognising import is_project
from project_files import elsewhere, stored
from support import SAMPLE, approve, column

KILLS = int(os.environ.get("FIELDHAND_TEST_KILLS", "3"))
WRITER = """
import json, sys
from fieldhand.core.assistant import Assistant
with Assistant.open(sys.argv[1], approver=lambda proposal: "approved") as assistant:
    for number, (tool, arguments) in enumerate(json.loads(sys.stdin.readline())):
        print(assistant.call(tool, arguments, key=str(number)).status, flush=True)
    sys.stdin.read()
"""


def wells(first, more=""):
    rows = (f"W{n},{n},111.{n},-7.5{more and ',brick'}" for n in range(first, first + 300))
    return {"path": "wells", "text": "\n".join([f"tag,depth_m,lon,lat{more}", *rows])}


WORK = [
    ("import_file", wells(1000)),
    ("update_records", {"layer": "wells", "values": {"depth_m": 7}}),
    ("import_file", wells(1200, ",lining") | {"append": True}),
    ("add_records", {"layer": "wells", "rows": [{"tag": "W1"}, {"tag": "W2"}]}),
    ("delete_records", {"layer": "wells"}),
    *[("undo", {})] * 5,
    *[("redo", {})] * 5,
]


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    """The project before any of the work, and after each step of it."""
    path = tmp_path_factory.mktemp("whole") / "whole.gpkg"
    with Assistant.open(path, create=True, approver=approve) as assistant:
        found = [stored(path)]
        for tool, arguments in WORK:
            assert assistant.call(tool, arguments).status == "changed"
            found.append(stored(path))
    return found


def killed_while_writing(path, chance):
    """Gives the number of changes that the writer acknowledged."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes) as writer:
        try:
            print(json.dumps(WORK), file=writer.stdin, flush=True)
            said = [writer.stdout.readline() for _ in range(chance.randrange(1, len(WORK)))]
            with suppress(subprocess.TimeoutExpired):
                writer.wait(chance.uniform(0, 0.05))
        finally:
            writer.kill()
        said = "".join([*said, writer.stdout.read()]).split()
    assert set(said) == {"changed"}
    return len(said)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_leaves_each_change_whole_or_absent(seed, states, tmp_path, record_property):
    path = tmp_path / "killed.gpkg"
    Assistant.open(path, create=True).close()
    acknowledged = killed_while_writing(path, random.Random(seed))
    record_property("in_mid_write", path.with_suffix(".gpkg-journal").exists())
    assert is_project(path)
    with Assistant.open(path, approver=approve) as assistant:
        assert elsewhere(path, "PRAGMA integrity_check") == [("ok",)]
        made = len(assistant.project.history())
        assert made - acknowledged in (0, 1) and stored(path) == states[made]
        retried = [assistant.call(*one, key=str(number)) for number, one in enumerate(WORK)]
    assert sum(step.replayed for step in retried) == made and stored(path) == states[-1]


def test_a_project_left_in_mid_write_is_recognised_and_rolled_back(farm, tmp_path):
    path, crashed = farm.project.path, tmp_path / "crashed.gpkg"
    before = stored(path)
    with farm.project.writing() as connection:
        connection.execute("PRAGMA cache_size = 1")  # So that the change spills into the file.
        connection.execute("UPDATE trees SET species = zeroblob(20000)")
        for ending in ("", "-journal"):
            shutil.copy(f"{path}{ending}", f"{crashed}{ending}")
    assert is_project(crashed)
    Assistant.open(crashed).close()
    assert stored(crashed) == before


@pytest.mark.parametrize("pages_kept", [1, -1], ids=["its first page alone", "all but the last"])
def test_a_project_left_in_mid_commit_is_recognised(pages_kept, farm, tmp_path):
    path, crashed = farm.project.path, tmp_path / "crashed.gpkg"
    before, old = stored(path), path.read_bytes()
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        size = other.execute("PRAGMA page_size").fetchone()[0]
        other.execute("PRAGMA synchronous = OFF")  # The journal is then complete as it is written.
        other.execute("BEGIN")
        for number in range(200):
            other.execute(f"CREATE TABLE added_{number} (note TEXT)")
        shutil.copy(f"{path}-journal", f"{crashed}-journal")
        other.execute("COMMIT")
    # A commit writes its pages in order, so the first already counts those that never came.
    written = path.read_bytes()[: pages_kept * size]
    crashed.write_bytes(written + old[len(written) :])
    assert is_project(crashed)
    Assistant.open(crashed).close()
    assert stored(crashed) == before


def test_a_project_cut_short_is_still_known_for_one(farm, tmp_path):
    short = tmp_path / "short.gpkg"
    short.write_bytes(farm.project.path.read_bytes()[:-8192])
    assert is_project(short)


def test_a_full_disk_refuses_an_import_plainly(empty):
    before = stored(empty.project.path)
    with empty.project.reading() as connection:
        connection.execute("PRAGMA max_page_count = 1")  # SQLite takes this for a full disk.
    assert "the disk is full" in empty.import_file(SAMPLE / "readings.csv").message
    assert stored(empty.project.path) == before and not empty.project.refresh().tables


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be moved")
def test_a_moved_file_still_answers_and_refuses_a_write_plainly(farm, tmp_path):
    before = stored(farm.project.path)
    moved = farm.project.path.rename(tmp_path / "moved.gpkg")
    assert "moved or deleted" in farm.call("delete_records", {"layer": "trees"}).message
    assert len(column(farm, "trees", "tag")) == farm.ask("how many trees").results[0].value == 60
    assert stored(moved) == before
