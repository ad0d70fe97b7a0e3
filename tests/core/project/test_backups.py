import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner

from fieldhand.core.assistant import Assistant
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.errors import FieldhandError
from fieldhand.core.project import backups
from fieldhand.core.project.project import Project
from support import approve, column


def health_of_t014(path):
    with Assistant.open(path) as assistant:
        return column(assistant, "trees", "health")[13]


def restore(path, *more):
    return CliRunner().invoke(fieldhand, ["restore", str(path), *more])


@pytest.fixture
def changed(farm_file, tmp_path):
    path = shutil.copy(farm_file, tmp_path / "farm.gpkg")
    with Assistant.open(path, approver=approve) as assistant:
        assistant.ask("mark T014 as dead")
        assistant.ask("mark T015 as dead")
    return path


def test_the_first_change_of_the_hour_is_preceded_by_a_backup(changed, farm_file):
    (backup,) = backups.listed(changed)
    assert health_of_t014(backup.path) == "healthy"
    assert backups.listed(shutil.copy(changed, changed.with_name("other.gpkg"))) == []


def test_a_damaged_file_is_restored_and_kept_as_it_was(changed):
    damaged = b"\0" * 5000 + changed.read_bytes()[5000:]
    changed.write_bytes(damaged)
    with pytest.raises(FieldhandError, match="damaged"):
        Project(changed)
    assert restore(changed).output.startswith("1  ")
    assert "no backup 2" in restore(changed, "2").output
    assert "is back as it was" in restore(changed, "1").output
    assert health_of_t014(changed) == "healthy"
    assert [one.read_bytes() for one in changed.parent.glob("*before restore*")] == [damaged]


@pytest.mark.parametrize("length", [0, 9000])
def test_a_damaged_backup_is_not_put_back(changed, length):
    (backup,) = backups.listed(changed)
    backup.path.write_bytes(backup.path.read_bytes()[:length])
    assert "backup is damaged" in restore(changed, "1").output
    assert health_of_t014(changed) == "dead"


def test_the_latest_five_and_one_of_each_of_ten_days_are_kept(changed):
    (first,) = backups.listed(changed)
    stamp, now = f"{first.made:%Y-%m-%d %H%M%S.%f}", datetime.now()
    days = [now.replace(hour=12) - timedelta(days=back) for back in range(3, 18)]
    for moment in (day - timedelta(hours=hours) for day in days for hours in (0, 1)):
        name = first.path.name.replace(stamp, f"{moment:%Y-%m-%d %H%M%S.%f}")
        first.path.with_name(name).touch()
    first.path.unlink()
    with closing(Project(changed)) as project:
        assert project.back_up_if_due() == ""
    kept = [one.made for one in backups.listed(changed)][1:]
    assert sorted(kept) == sorted([*days[:9], *(day - timedelta(hours=1) for day in days[:2])])


def test_a_backup_that_fails_is_told_of_and_does_not_stop_the_work(farm, home):
    (home / "backups").touch()
    answer = farm.ask("mark T014 as dead")
    assert answer.status == "changed"
    assert "could not be backed up" in answer.change.notes[0]


def test_a_second_fieldhand_follows_a_restore(changed):
    with Assistant.open(changed, approver=approve) as other:
        dead = other.ask("how many dead trees").results[0].value
        restore(changed, "1")
        (result,) = other.ask("how many dead trees").results
        assert (result.value, result.cautions) == (dead - 2, ())
        assert other.ask("mark T014 as dead").status == "changed"
    assert health_of_t014(changed) == "dead"


def test_an_answer_says_when_the_file_could_not_be_checked(farm):
    def cautions():
        return " ".join(farm.ask("how many trees").results[0].cautions)

    with closing(sqlite3.connect(farm.project.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "as they were last seen" in cautions()
    assert cautions() == ""
    farm.project.path.unlink()
    assert "moved, deleted or replaced" in cautions()
