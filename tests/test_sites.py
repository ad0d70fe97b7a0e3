"""Scores the built-in brain on the sites kept beside the repository, where they are there."""

import os
import subprocess
import sys

import pytest

from support import outside_data

TAGS = (
    "count",
    "stat",
    "rank",
    "list",
    "time",
    "followup",
    "write",
    "refuse",
    "measure",
    "document",
)


@pytest.mark.parametrize(
    ("site", "more"),
    [("farm", ("seed", "spatial", "limits")), ("scbi", ("spatial",)), ("carp-ponds", ("limits",))],
)
def test_no_answer_is_wrong(site, more):
    command = [
        sys.executable,
        outside_data("tools/score_questions.py"),
        outside_data(f"sites/{site}"),
        "--show",
    ]
    command += [*(f"--tag={tag}" for tag in (*TAGS, *more)), "--min-right=100", "--max-wrong=0"]
    environment = os.environ | {"FIELDHAND": f'"{sys.executable}" -m fieldhand.gui.launch'}
    scored = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert scored.returncode == 0, scored.stdout + scored.stderr
