"""What the tests share, other than fixtures."""

from datetime import date
from pathlib import Path

import pytest

from fieldhand.core.assistant import Assistant
from fieldhand.core.query.query import Query
from fieldhand.core.query.result import Result
from fieldhand.resources import FOLDER

TODAY = date(2026, 6, 30)
SAMPLE = FOLDER / "sample"
_OUTSIDE_DATA = Path(__file__).parents[2] / "shared"


def approve(proposal):
    return "approved"


def deny(proposal):
    return "denied"


def outside_data(relative: str) -> Path:
    """A file of other people's data, kept beside the repository. Skips the test without it."""
    path = _OUTSIDE_DATA / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is not here")
    return path


def imported(assistant: Assistant, path: Path, **options):
    step = assistant.import_file(path, **options)
    assert step.status == "changed", step.message
    return step


def result_of(assistant: Assistant, layer: str, **parts) -> Result:
    step = assistant.call("query", Query(layer=layer, **parts).arguments())
    assert step.result, step.message
    return step.result


def column(assistant: Assistant, layer: str, name: str) -> list:
    return assistant.project.snapshot.table(layer).values[name].cells()


def answer(assistant, turns):
    assistant.new_conversation()
    return [assistant.ask(question) for question in turns.split(" >> ")][-1].report()


def project_of(folder: Path, files: dict[str, str]) -> Assistant:
    """A project of these CSV texts, by layer name, in which nothing more is approved."""
    with Assistant.open(folder / "p.gpkg", create=True, today=TODAY, approver=approve) as built:
        for name, text in files.items():
            (folder / f"{name}.csv").write_text(text)
            imported(built, folder / f"{name}.csv")
    return Assistant.open(folder / "p.gpkg", today=TODAY)
