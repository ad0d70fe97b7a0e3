import pytest
from documents import HATCHERY

from support import imported


@pytest.fixture
def hatchery(empty, tmp_path):
    (tmp_path / "hatchery.md").write_text(HATCHERY, "utf-8")
    (tmp_path / "raceways.csv").write_text("raceway,fish,ph\nR1,900,7.1\nR2,750,6.9\n")
    imported(empty, tmp_path / "raceways.csv")
    imported(empty, tmp_path / "hatchery.md")
    return empty
