"""Measures Fieldhand beside QGIS, GeoPandas and ogr2ogr, and prints Markdown tables.

    python -m pip install --no-deps --target ../arrow pyarrow
    python benchmarks/speed --arrow ../arrow

pyarrow is for one peer alone, and stays out of Fieldhand's environment. The other peers are
Debian's python3-qgis, qgis-providers and gdal-bin. A peer that is absent is "not measured".
It needs Linux or macOS, and a quiet machine. The exit status is 0 only if every row is met.
"""

import argparse
import compileall
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

from targets import GROUPS, Row
from trials import Trials

_ROOT = Path(__file__).resolve().parents[2]
_TOOLS = _ROOT.parent / "shared" / "tools"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python benchmarks/speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--trees", type=int, default=1_000_000, metavar="N", help="with five times the readings")
    add("--only", action="append", choices=GROUPS, metavar="NAME", help=", ".join(GROUPS))
    add("--estates", type=Path, metavar="FOLDER", help="keeps the estates, in a folder for each N")
    add("--arrow", type=Path, metavar="FOLDER", help="where pyarrow was put")
    add("--tools", type=Path, default=_TOOLS, metavar="FOLDER", help="holds make_estate.py")
    add("--qgis-python", default="/usr/bin/python3", metavar="PROGRAM")
    given = parser.parse_args()
    if given.trees < 10_000:
        parser.error("--trees must be at least 10000")
    if not (given.tools / "make_estate.py").is_file():
        parser.error(f"make_estate.py is not in {given.tools}; give its folder with --tools")
    return given


def _hardware() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{named[1] if named else platform.machine()}, {cores} cores, {memory:.0f} GB,"
        f" {platform.system()}, Python {platform.python_version()}"
    )


def _print_table(headings: list[str], lines: list[list[str]]) -> None:
    if lines:
        for cells in (headings, ["---"] * len(headings), *lines):
            print("|", " | ".join(cell.replace("|", "/") for cell in cells), "|")
        print()


def main() -> int:
    given, began, load = _arguments(), time.monotonic(), os.getloadavg()[0]
    for folder in ("core", "gui", "resources"):  # As installing does, and did for the peers.
        compileall.compile_dir(_ROOT / folder, quiet=1)
    with tempfile.TemporaryDirectory(prefix="fieldhand-speed-") as scratch:
        trials = Trials(
            Path(scratch),
            given.estates or Path(scratch),
            given.tools,
            given.arrow,
            given.qgis_python,
        )
        rows: list[Row] = [
            row for group in given.only or GROUPS for row in GROUPS[group](trials, given.trees)
        ]
    print(f"{given.trees:,} trees. {_hardware()}.")
    print(f"{'; '.join([f'Qt on {trials.screen}', *sorted(trials.versions)])}.")
    print(f"Load before the run: {load:.1f}. It took {time.monotonic() - began:.0f} s.\n")
    judged = [row for row in rows if row.target]
    _print_table(
        ["work", "Fieldhand", "beside", "ratio", "target", "result"],
        [[r.work, r.ours, r.theirs, r.ratio, r.target, r.result] for r in judged],
    )
    _print_table(["with no target", "Fieldhand"], [[r.work, r.ours] for r in rows if not r.target])
    return 0 if all(row.result == "met" for row in judged) else 1


if __name__ == "__main__":
    sys.exit(main())
