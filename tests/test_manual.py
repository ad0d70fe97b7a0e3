"""The manual's examples are run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
QUESTIONS = "\n".join(
    (DOCS / page).read_text("utf-8").split("\n## ")[0] for page in ("questions.md", "measures.md")
)
EXAMPLES = [
    found
    for line in QUESTIONS.splitlines()
    if line.startswith("|") and (found := re.findall("`(.+?)`", line))
]


@pytest.mark.parametrize("turns", EXAMPLES, ids=lambda turns: turns[0])
def test_example_questions_are_answered(farm, turns):
    assert {farm.ask(question).status for question in turns} <= {"answered", "changed"}


def test_the_python_example_runs(tmp_path):

    code = re.search(r"```python\n(.+?)```", (DOCS / "python.md").read_text("utf-8"), re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "woods.gpkg").exists()


def test_the_example_of_extending_runs_and_is_ten_lines(farm):
    page = (DOCS / "extending.md").read_text("utf-8")
    adding, using = re.findall(r"```python\n(.+?)```", page, re.DOTALL)
    assert len(list(filter(None, adding.splitlines()))) <= 10
    subprocess.run([sys.executable, "-c", adding + using], cwd=farm.project.path.parent, check=True)
