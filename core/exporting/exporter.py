"""Saves a table in the format that its file's name asks for."""

from pathlib import Path

from ..errors import FieldhandError
from ..files import written_whole
from ..project.recognising import is_project
from ..words.text import counted, listed
from . import maps, spreadsheets
from .sheet import Sheet

WRITERS = {
    ".xlsx": spreadsheets.write_xlsx,
    ".csv": spreadsheets.write_csv,
    ".gpkg": maps.write_geopackage,
    ".geojson": maps.write_geojson,
    ".kml": maps.write_kml,
    ".gpx": maps.write_gpx,
}
NEED_POSITIONS = (".kml", ".gpx")


def export(sheet: Sheet, path: Path, replace: bool = False) -> str:
    """Returns a sentence on what was saved."""
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise FieldhandError(f"The file's name must end in {listed(WRITERS, 'or')}.")
    if not sheet.columns:
        raise FieldhandError("There is no table to save.")
    placed = int(sheet.shapes.placed.sum()) if sheet.shapes else 0
    if suffix in NEED_POSITIONS and not placed:
        raise FieldhandError(f"These rows have no positions, which a {suffix} file needs.")
    if is_project(path):
        raise FieldhandError(f"{path.name} is a Fieldhand project, and was left as it is.")
    with written_whole(path, replace) as draft:
        WRITERS[suffix](sheet, draft)
    lost = len(sheet) - placed if suffix == ".gpx" else 0
    left_out = f" Left out: {counted(lost, 'row')} with no position." if lost else ""
    return f"Saved {counted(len(sheet) - lost, 'row')} as {path.name}.{left_out}"
