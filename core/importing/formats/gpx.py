"""GPX: waypoints, tracks and routes."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

import shapely

from ...project.shapes import LON_LAT
from ...project.values import Cell
from ..source import Source, of_records
from .markup import read_tree, text_of

_FIELDS = {
    "name": "name",
    "ele": "elevation_m",
    "time": "time",
    "desc": "description",
    "cmt": "comment",
    "type": "type",
    "sym": "symbol",
}
_DISPLAY = ("DisplayMode", "DisplayColor", "color", "icon", "background")


def read_gpx(path: Path) -> list[Source]:
    tree = read_tree(path, "gpx")
    tracks = [
        (one, [part.findall("trkpt") for part in one.iter("trkseg")]) for one in tree.iter("trk")
    ]
    routes = [(one, [one.findall("rtept")]) for one in tree.iter("rte")]
    found = {
        "waypoints": [
            (one, next(map(shapely.Point, _places([one])), None)) for one in tree.iter("wpt")
        ],
        "tracks": [(one, _line(parts)) for one, parts in tracks],
        "routes": [(one, _line(parts)) for one, parts in routes],
    }
    found = {kind: features for kind, features in found.items() if features}
    return [
        of_records(
            path.stem if len(found) == 1 else f"{path.stem}_{kind}",
            [_record(one) for one, _ in features],
            [shape for _, shape in features],
            LON_LAT,
        )
        for kind, features in found.items()
    ]


def _places(points: Iterable[Element]) -> list[tuple[float, float]]:
    try:
        return [(float(point.get("lon", "")), float(point.get("lat", ""))) for point in points]
    except ValueError:
        return []


def _line(parts: list[list[Element]]) -> shapely.Geometry | None:
    lines = [places for places in map(_places, parts) if len(places) > 1]
    return shapely.MultiLineString(lines) if lines else None


def _record(feature: Element) -> dict[str, Cell]:
    fields = feature.findall("extensions/field")
    if fields:  # Our own export, whose standard fields only repeat some of these.
        return {one.get("name", ""): text_of(one) for one in fields}
    record: dict[str, Cell] = {
        name: text for tag, name in _FIELDS.items() if (text := text_of(feature.find(tag)))
    }
    for one in feature.iterfind("extensions//*"):  # A sounder's depth and water temperature.
        if len(one) == 0 and one.tag not in _DISPLAY and (text := text_of(one)):
            record.setdefault(one.tag, text)
    if start := text_of(feature.find("trkseg/trkpt/time")):
        record["started"] = start
    return record
