import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from fieldhand.core.cli.main import fieldhand
from fieldhand.core.installed import own_command
from fieldhand.core.settings import Settings
from model_server import call, error


def checked(printed):
    return {one["check"]: one for one in map(json.loads, printed.splitlines())}


def test_a_sound_install_passes_and_leaves_nothing_behind(
    model_server, memory_keyring, home, monkeypatch
):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    Settings().update(model=model_server.choice())
    model_server.play(call("calculate", expression="17 * 23"))
    result = CliRunner().invoke(fieldhand, ["doctor", "--json"])
    assert {one["status"] for one in checked(result.stdout).values()} == {"ok"}, result.stdout
    assert result.exit_code == 0 and not memory_keyring.held and not list(home.glob("doctor*"))


def test_each_broken_part_is_named_with_its_cure_and_the_rest_is_still_checked(
    model_server, tmp_path
):
    Settings().update(model=model_server.choice())
    model_server.play(error(401))
    (tmp_path / "pyogrio.py").write_text("raise ImportError('libgdal is missing')")
    (tmp_path / "reportlab.py").write_text("raise ImportError('it is damaged')")
    broken = {
        "QT_QPA_PLATFORM": "gone",
        "MONTY_BIN": str(tmp_path / "gone"),
        "PYTHONPATH": str(tmp_path),
    }
    done = subprocess.run(
        [*own_command(), "doctor", "--json"],
        env=os.environ | broken,
        capture_output=True,
        text=True,
    )
    found = checked(done.stdout)
    failed = {name for name, one in found.items() if one["status"] == "failed"}
    assert (done.returncode, failed) == (1, {"Qt", "GeoPackage", "Drawing", "Sandbox", "Model"})
    assert found["Keyring"]["status"] == "lacking" and all(found[name]["mend"] for name in failed)
    assert "libgdal" in found["GeoPackage"]["found"] and "pyogrio" in found["GeoPackage"]["mend"]
    assert "gone" in found["Qt"]["found"]


@pytest.mark.parametrize("command", ["doctor", "history"])
def test_a_home_that_cannot_be_made_is_named(tmp_path, monkeypatch, command):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FIELDHAND_HOME", str(tmp_path / "file" / "home"))
    result = CliRunner().invoke(fieldhand, [command])
    assert result.exit_code == 1 and "Set FIELDHAND_HOME" in result.stderr
