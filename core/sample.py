"""The sample farm, made afresh so that its last reading is today's."""

import re
import shutil
import tempfile
from datetime import date
from pathlib import Path
from typing import Any

from ..resources import FOLDER
from .errors import FieldhandError
from .importing.importer import prepare
from .importing.options import ImportOptions
from .project.journal import Author
from .project.project import Project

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
_ROW_DATE = re.compile(r"^\d{4}-\d\d-\d\d", re.MULTILINE)


def make_sample(path: Path, today: date) -> None:
    if path.exists():
        raise FieldhandError(f"{path.name} already exists, and was left as it is.")
    author = Author("Fieldhand", "Sample")

    def moved(found: re.Match[str]) -> str:
        return (date.fromisoformat(found[0]) + (today - LAST_DAY)).isoformat()

    # Built aside, so that an interrupted first run leaves no half of a sample.
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "sample.gpkg"))
        try:
            for name, options in FILES.items():
                copy = Path(folder, name)
                copy.write_text(
                    _ROW_DATE.sub(moved, (FOLDER / "sample" / name).read_text("utf-8")), "utf-8"
                )
                project.apply(prepare(project, ImportOptions(path=str(copy), **options)), author)
        finally:
            project.close()
        draft = path.with_suffix(".part")
        shutil.copyfile(project.path, draft)
        draft.replace(path)
