"""Runs each measurement once, in a process and a FIELDHAND_HOME of its own.

Nothing large is imported here, because a child's peak memory starts from its parent's.
"""

import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial, wraps
from pathlib import Path
from typing import Any

from work import CRS

Figures = dict[str, Any]

_HERE = Path(__file__).resolve().parent
_FIELDHAND = [sys.executable, "-m", "fieldhand.gui.launch"]
_MOST_SECONDS = 300
_LAUNCHES = 9
_REOPENINGS = 5
_PEER_LAUNCH = (
    "import PySide6.QtWidgets, geopandas, matplotlib, time; print('{\"ready\": %f}' % time.time())"
)


class AbsentError(Exception):
    """A peer is not installed."""


class FailedError(Exception):
    """A measurement did not run to its end."""


def _once(trial: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(trial)
    def remembered(self: "Trials", *arguments: object) -> Any:
        key = trial.__name__, *arguments
        if key not in self.done:
            try:
                self.done[key] = trial(self, *arguments)
            except (AbsentError, FailedError) as error:
                self.done[key] = error
        if isinstance(self.done[key], Exception):
            raise self.done[key]
        return self.done[key]

    return remembered


def _totals(path: Path) -> Figures:
    with closing(sqlite3.connect(path)) as file:
        count, total = file.execute("SELECT count(*), sum(dbh_cm) FROM trees").fetchone()
    return {"trees": count, "diameters": total}


class Trials:
    def __init__(
        self, scratch: Path, estates: Path, tools: Path, arrow: Path | None, qgis_python: str
    ) -> None:
        self._scratch, self._estates, self._tools = scratch, estates.resolve(), tools
        self._arrow, self._qgis_python = arrow, qgis_python
        self.done: dict[object, Any] = {}
        self.versions: set[str] = set()
        has_screen = os.environ.get("DISPLAY") or sys.platform == "darwin"
        self._qt = {} if has_screen else {"QT_QPA_PLATFORM": "offscreen"}
        self.screen = (os.environ | self._qt).get("QT_QPA_PLATFORM", "the screen")

    def _run(self, home: str, *command: object, **environment: str) -> Figures:
        """The process's last line of JSON, with its seconds and its peak memory."""
        words = [str(part) for part in command]
        print(*(Path(word).name[:24] for word in words[:7]), end=": ", file=sys.stderr, flush=True)
        settings = os.environ | self._qt | environment
        settings["FIELDHAND_HOME"] = str(self._scratch / "homes" / home)
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            began = time.time()
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env=settings
            )
            limit = threading.Timer(_MOST_SECONDS, process.kill)
            limit.daemon = True
            limit.start()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.time() - began
            limit.cancel()
            process.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            errors.seek(0)
            printed, complaints = out.read().splitlines(), errors.read()
        print(f"{seconds:.1f} s", file=sys.stderr)
        if process.returncode:
            print(complaints[-3000:], file=sys.stderr)
            last = [f"status {process.returncode}", *printed, *complaints.splitlines()][-1]
            raise FailedError(f"over {_MOST_SECONDS} s" if seconds > _MOST_SECONDS else last[:120])
        reports = [json.loads(line) for line in printed if line.startswith("{")]
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        found = {"began": began, "seconds": seconds, "peak": peak} | (reports or [{}])[-1]
        self.versions.update(found.get("versions", ()))
        return found

    def _script(self, home: str, script: str, *arguments: object, **environment: str) -> Figures:
        return self._run(home, sys.executable, _HERE / script, *arguments, **environment)

    @_once
    def estate(self, trees: int) -> Path:
        folder = self._estates / str(trees)
        if not (folder / "trees.csv").exists():
            self._run("peer", sys.executable, self._tools / "make_estate.py", trees, folder)
        return folder

    @_once
    def qgis(self, trees: int) -> Figures:
        python = shutil.which(self._qgis_python)
        if (
            not python
            or subprocess.run([python, "-c", "import qgis"], capture_output=True).returncode
        ):
            raise AbsentError("QGIS is not installed")
        found = self._run("peer", python, self._tools / "qgis_baseline.py", self.estate(trees))
        self.versions.add(f"QGIS {found['qgis']}")
        return found

    @_once
    def geopandas(self, work: str, trees: int) -> Figures:
        return self._script("peer", "peers.py", work, self.estate(trees))

    @_once
    def arrow(self, trees: int) -> Figures:
        if not self._arrow or not (self._arrow / "pyarrow").is_dir():
            raise AbsentError("no pyarrow; see --help")
        folder = self.estate(trees)
        return self._script("peer", "peers.py", "read", folder, PYTHONPATH=str(self._arrow))

    @_once
    def ogr2ogr(self, trees: int) -> Figures:
        if not (program := shutil.which("ogr2ogr")):
            raise AbsentError("ogr2ogr is not installed")
        made, source = self._scratch / f"ogr-{trees}.gpkg", self.estate(trees) / "trees.csv"
        options = ("X_POSSIBLE_NAMES=easting", "Y_POSSIBLE_NAMES=northing", "AUTODETECT_TYPE=YES")
        opening = [word for option in options for word in ("-oo", option)]
        found = self._run("peer", program, made, source, "-a_srs", CRS, "-nln", "trees", *opening)
        told = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        self.versions.add(f"ogr2ogr of {told.split(',')[0]}")
        return found | {"answer": _totals(made)}

    @_once
    def imported(self, trees: int) -> Figures:
        """By the command, into a project that has the plots."""
        folder, project = self.estate(trees), self._scratch / f"command-{trees}.gpkg"
        importing = project.stem, *_FIELDHAND, "import", project, "--yes"
        self._run(*importing, folder / "plots.gpkg")
        found = self._run(*importing, folder / "trees.csv", "--crs", CRS)
        return found | {"answer": _totals(project), "project": project}

    @_once
    def first_opened(self, trees: int) -> Figures:
        """As on another computer, with nothing cached."""
        project = self.imported(trees)["project"]
        return self._script(f"asked-{trees}", "asking.py", "trees", project)

    @_once
    def asked(self, trees: int) -> Figures:
        self.first_opened(trees)
        asking = partial(self._script, f"asked-{trees}", "asking.py")
        project = self.imported(trees)["project"]
        reopen = statistics.median(asking("trees", project)["reopen"] for _ in range(_REOPENINGS))
        return asking("edits", project) | {"reopen": reopen}

    @_once
    def window_import(self, trees: int) -> Figures:
        project = self._scratch / f"window-{trees}.gpkg"
        found = self._script(project.stem, "in_window.py", "import", project, self.estate(trees))
        return found | {"project": project}

    @_once
    def window(self, trees: int) -> Figures:
        project = self.window_import(trees)["project"]
        return self._script(project.stem, "in_window.py", "work", project)

    @_once
    def launches(self) -> Figures:
        def seconds(found: Figures) -> float:
            return found["ready"] - found["began"]

        def ours(home: int) -> float:
            return seconds(self._script(f"launch-{home}", "in_window.py", "launch"))

        def theirs() -> float:
            return seconds(self._run("peer", sys.executable, "-c", _PEER_LAUNCH))

        theirs()  # It brings the libraries from disk, for both sides.
        rounds = [(ours(home), ours(home), theirs()) for home in range(_LAUNCHES)]
        medians = map(statistics.median, zip(*rounds, strict=True))
        return dict(zip(("first", "later", "peer"), medians, strict=True))

    @_once
    def readings_imported(self, count: int) -> Figures:
        project = self._scratch / f"readings-{count}.gpkg"
        source = self._scratch / str(count) / "readings.csv"
        written = self._script("peer", "peers.py", "readings", source, count)
        found = self._run(project.stem, *_FIELDHAND, "import", project, source, "--yes")
        return found | {"project": project, "expected": written["answer"]}

    @_once
    def readings_asked(self, count: int) -> Figures:
        project = self.readings_imported(count)["project"]
        self._script(project.stem, "asking.py", "readings", project)
        return self._script(project.stem, "asking.py", "readings", project)
