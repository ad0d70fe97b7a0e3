"""A project saved by any release opens whole. `formats/` keeps one of each format version."""

import shutil
from pathlib import Path

import pytest

from fieldhand.core.agent import saving
from fieldhand.core.assistant import Assistant
from fieldhand.core.project.schema import FORMAT_VERSION
from fieldhand.core.suggesting.pins import pinned
from support import SAMPLE, TODAY, approve


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_opens_whole(version, tmp_path):
    path = shutil.copy(Path(__file__).parent / "formats" / f"{version}.gpkg", tmp_path)
    with Assistant.open(path, approver=approve, today=TODAY) as farm:
        project = farm.project
        assert [len(table) for table in project.snapshot.tables.values()] == [
            3,
            3,
            2,
            1,
            60,
            180,
            180,
        ]
        assert (
            project.document("pond-sop.md").splitlines()
            == (SAMPLE / "pond-sop.md").read_bytes().splitlines()
        )
        assert project.history()[-1].summary == "Set health to dead for tree T014"
        assert (len(project.snapshot.limits), len(project.audit_log())) == (2, 3)
        assert pinned(project)[0].query.layer == "trees"
        assert farm.reopen_conversation(saving.listed(project)[0].id)[0].results[0].row_count == 3
        assert farm.ask("how many dead trees in the home block").results[0].value == 5
        assert farm.ask("mark T015 as dead").status == "changed"
