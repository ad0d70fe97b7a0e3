from datetime import date

import pytest

from fieldhand.core import sample
from fieldhand.core.assistant import Assistant
from fieldhand.core.errors import FieldhandError
from fieldhand.core.project.schema import FORMAT_VERSION, OURS
from project_files import elsewhere, stored
from support import approve, column


def test_the_shipped_project_is_what_importing_its_files_gives(tmp_path, farm_file):
    sample.make_sample(path := tmp_path / "sample.gpkg", sample.LAST_DAY)
    stale = "Renew it with: python -m fieldhand.core.sample"
    assert elsewhere(path, f"SELECT value FROM {OURS}_about") == [(str(FORMAT_VERSION),)], stale
    assert stored(path) == stored(farm_file), stale


def test_its_last_reading_is_todays_and_its_imports_can_be_undone(tmp_path):
    sample.make_sample(path := tmp_path / "sample.gpkg", date(2024, 2, 29))
    with Assistant.open(path, approver=approve, today=date(2024, 2, 29)) as farm:
        assert max(column(farm, "readings", "date")) == "2024-02-29"
        assert farm.ask("pH of pond B today").report()["value"] == 6.2
        assert [farm.call("undo", {}).status for _ in sample.FILES] == ["changed"] * 9
    with pytest.raises(FieldhandError, match="already exists"):
        sample.make_sample(path, date(2024, 2, 29))
