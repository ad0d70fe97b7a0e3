"""The manual's examples are run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from fieldhand.core.cli.main import fieldhand
from fieldhand.core.installed import own_command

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


PAGES = {path: path.read_text("utf-8") for path in (*DOCS.glob("*.md"), DOCS.parent / "README.md")}


def test_the_command_lines_example_runs(tmp_path):
    (tmp_path / "resources").symlink_to(DOCS.parent / "resources")
    lines = re.findall(r"^fieldhand (.+)$", PAGES[DOCS / "commands.md"], re.MULTILINE)
    printed = [
        subprocess.check_output([*own_command(), *shlex.split(line)], cwd=tmp_path, text=True)
        for line in lines
    ]
    assert "2 Teak trees in plot B" in printed[-1]


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(PAGES.values())
    for name, command in fieldhand.commands.items():
        options = [one for one in command.params if isinstance(one, click.Option)]
        assert name == "open" or f"`fieldhand {name}" in manual or f"`{name}`" in manual
        assert [one.opts for one in options if not re.search(rf"{one.opts[0]}\b", manual)] == []


def test_every_link_leads_somewhere():
    broken = []
    for path, text in PAGES.items():
        for target, _, heading in (one.partition("#") for one in re.findall(r"\]\((.+?)\)", text)):
            page = (path.parent / target).resolve() if target else path
            headings = re.findall("^#+ (.+)", PAGES.get(page, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            if "://" not in target and not (page.exists() and heading in ("", *anchors)):
                broken.append(f"{path.name}: {target}#{heading}")
    assert broken == []


def test_the_guide_can_be_followed_and_gives_its_pictures(tmp_path):
    subprocess.run([sys.executable, DOCS / "screenshots.py", tmp_path], check=True)
    shown = re.findall(r"\(pictures/(.+?)\)", PAGES[DOCS / "guide.md"])
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(shown)
