import shutil

import pytest
from hypothesis import HealthCheck, settings

from fieldhand.core.assistant import Assistant
from support import FARM_IMPORTS, SAMPLE, TODAY, approve, imported

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    max_examples=60,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the real settings, logs and caches."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FIELDHAND_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def farm_file(tmp_path_factory):
    """The sample farm, with its dates as the files have them. Copy it before changing it."""
    path = tmp_path_factory.mktemp("farm") / "farm.gpkg"
    with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
        for name, options in FARM_IMPORTS.items():
            imported(assistant, SAMPLE / name, **options)
    return path


@pytest.fixture
def farm(farm_file, tmp_path):
    """A fresh copy of the farm, on which every change is approved."""
    path = shutil.copy(farm_file, tmp_path / "farm.gpkg")
    with Assistant.open(path, approver=approve, today=TODAY) as assistant:
        yield assistant


@pytest.fixture
def empty(tmp_path):
    """A new project, on which every change is approved."""
    path = tmp_path / "new.gpkg"
    with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
        yield assistant
