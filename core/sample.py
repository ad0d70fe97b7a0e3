"""The sample farm, with its dates moved so that its last reading is today's.

It ships as a project, since importing its files takes a first launch twice as long.
`python -m fieldhand.core.sample` makes that project afresh from them.
"""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any

from ..resources import FOLDER
from .files import written_whole
from .project.journal import Author, now
from .project.project import Project
from .project.schema import OURS

SHIPPED = FOLDER / "sample" / "farm.gpkg"
LAST_DAY = date(2026, 6, 30)
"""The day on which the sample's files end."""

FILES: dict[str, dict[str, Any]] = {
    "plots.geojson": {},
    "ponds.geojson": {},
    "pens.geojson": {},
    "stream.geojson": {},
    "trees.csv": {"crs": "EPSG:32749", "units": {"wood_density": "g/cm3"}},
    "readings.csv": {"links": {"pond": "ponds.pond"}},
    "feed_log.csv": {"links": {"pond": "ponds.pond"}},
    "pond-sop.md": {},
    "tree-sop.md": {},
}
_LOGS = ("readings", "feed_log")


def make_sample(path: Path, today: date) -> None:
    with written_whole(path) as draft:
        shutil.copyfile(SHIPPED, draft)
        with closing(sqlite3.connect(draft)) as file, file:
            for log in _LOGS:
                shift = f"{(today - LAST_DAY).days} days"
                file.execute(f"UPDATE {log} SET date = date(date, ?)", (shift,))
            file.execute(f"UPDATE {OURS}_journal SET time = ?", (now(),))


def import_sample(path: Path) -> None:
    from .importing.importer import prepare
    from .importing.options import ImportOptions

    with written_whole(path, replace=True) as draft, closing(Project.create(draft)) as project:
        for name, options in FILES.items():
            file = ImportOptions(path=str(FOLDER / "sample" / name), **options)
            project.apply(prepare(project, file), Author("Fieldhand", "Sample"))


if __name__ == "__main__":
    import_sample(SHIPPED)
