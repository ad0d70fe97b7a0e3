"""KML, with its attributes. GDAL drops some of those, and follows links."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import Element

import shapely

from ...project.shapes import LON_LAT
from ...project.values import Cell
from ...words.text import counted
from ..source import Source, of_records
from .markup import read_tree, text_of

_TABLE_ROW = re.compile(
    r"<tr[^<>]*>\s*<t[dh][^<>]*>([^<>]+)</t[dh]>\s*<td[^<>]*>([^<>]*)</td>\s*</tr>", re.IGNORECASE
)
_NOT_READ = {"NetworkLink": "network link", "GroundOverlay": "picture"}


def read_kml(path: Path, name: str) -> list[Source]:
    """Each folder is a layer."""
    tree, found = read_tree(path, "kml"), []
    holders = [
        one
        for one in tree.iter()
        if one.tag in ("kml", "Document", "Folder") and one.find("Placemark") is not None
    ]
    for holder in holders:
        marks = holder.findall("Placemark")
        own = text_of(holder.find("name")) if holder.tag == "Folder" or len(holders) > 1 else None
        found.append(
            of_records(own or name, list(map(_record, marks)), list(map(_shape, marks)), LON_LAT)
        )
    for tag, what in _NOT_READ.items():
        if count := sum(1 for _ in tree.iter(tag)):
            found = found or [Source(name)]
            found[0].warn(f"Not opened: {counted(count, what)}.")
    return found


def _record(mark: Element) -> dict[str, Cell]:
    described = text_of(mark.find("description"))
    # ArcGIS writes the attributes as a table in the description.
    tabled = {
        unescape(name).strip(): unescape(cell) for name, cell in _TABLE_ROW.findall(described or "")
    }
    own = {
        "name": text_of(mark.find("name")),
        "description": None if tabled else described,
        "time": text_of(mark.find("TimeStamp/when")),
    }
    record: dict[str, Cell] = {name: cell for name, cell in own.items() if cell is not None}
    record.update(tabled)
    for data in mark.iterfind("ExtendedData//*"):
        if data.tag in ("Data", "SimpleData") and (name := data.get("name")):
            record[name] = text_of(data.find("value") if data.tag == "Data" else data)
    return record


def _points(element: Element | None) -> list[tuple[float, float]]:
    text = re.sub(r"\s*,\s*", ",", " ".join((text_of(element) or "").split()))
    return [(float(x), float(y)) for x, y, *_ in (point.split(",") for point in text.split())]


def _parts(mark: Element) -> Iterator[shapely.Geometry]:
    for one in mark.iter():
        if one.tag == "Point":
            yield from map(shapely.Point, _points(one.find("coordinates"))[:1])
        elif one.tag == "LineString":
            yield shapely.LineString(_points(one.find("coordinates")))
        elif one.tag == "Track":
            yield shapely.LineString(
                [tuple(map(float, (text_of(at) or "").split()[:2])) for at in one.iter("coord")]
            )
        elif one.tag == "Polygon":
            holes = list(map(_points, one.iterfind("innerBoundaryIs//coordinates")))
            yield shapely.Polygon(_points(one.find("outerBoundaryIs//coordinates")), holes)


def _shape(mark: Element) -> shapely.Geometry | None:
    try:
        parts = [part for part in _parts(mark) if not shapely.is_empty(part)]
    except (ValueError, shapely.errors.GEOSException):
        return None  # It is kept, and reported as having no position.
    # A point beside an outline is only where its label goes.
    dimension = max(map(shapely.get_dimensions, parts), default=0)
    parts = [part for part in parts if shapely.get_dimensions(part) == dimension]
    gather = (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)[dimension]
    return gather(parts) if len(parts) > 1 else next(iter(parts), None)  # pyright: ignore[reportReturnType]
