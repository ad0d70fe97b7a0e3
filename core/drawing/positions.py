"""Positions as people read and type them, and lengths and areas measured on the map."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import shapely

from ..errors import FieldhandError
from ..importing.degrees import read_pair, zone_systems
from ..project.shapes import EARTH, LON_LAT, Shapes, reproject
from ..project.snapshot import Snapshot
from ..words.numbers import amount

Place = tuple[float, float]
Notation = Literal["degrees", "utm"]

_METRES = r"([0-9]{4,8}(?:[.,][0-9]+(?=[\smen;]|$))?)\s*m?\s*"
_GRID = re.compile(
    rf"(?:((?:utm\s*)?(?:zone\s*)?[0-9]{{1,2}}\s*(?:north|south|[a-z])?)[\s,;]+)?"
    rf"(?:[ex]\s*[:=]?\s*)?{_METRES}e?[\s,;/]+(?:[ny]\s*[:=]?\s*)?{_METRES}n?"
)
_WHOLE_DEGREES = re.compile(r"(?<![0-9.,°'\"])([0-9]{1,3})(?=\s*(?:,\s|;|$))")
_UTM = re.compile(r"EPSG:32[67][0-9]{2}")
_UTM_SOUTH, _UTM_NORTH = -80, 84
_LONGEST = 80


def _moved(place: Place, source: str, target: str) -> Place:
    x, y = reproject(np.array([place], dtype=float), source, target)[0].tolist()
    return x, y


def _utm_system(plane: str, lon: float, lat: float) -> str:
    """The records' own zone where they have one, so that the figures match theirs."""
    if _UTM.fullmatch(plane):
        return plane
    return f"EPSG:{(32700 if lat < 0 else 32600) + int((lon + 180) // 6) % 60 + 1}"


def said(place: Place, plane: str, notation: Notation) -> str:
    lon, lat = _moved(place, plane, LON_LAT)
    if np.isnan(lon):
        return ""
    if notation == "degrees" or not _UTM_SOUTH <= lat <= _UTM_NORTH:
        return f"{abs(lat):.6f}° {'NS'[lat < 0]}, {abs(lon):.6f}° {'EW'[lon < 0]}"
    system = _utm_system(plane, lon, lat)
    east, north = _moved(place, plane, system)
    # In full, since "S" also names a band of the northern hemisphere.
    half = "south" if system[-3] == "7" else "north"
    return f"UTM {int(system[-2:])} {half}, {east:.0f} E, {north:.0f} N"


def metres_between(one: Place, other: Place, plane: str) -> float:
    return EARTH.inv(*_moved(one, plane, LON_LAT), *_moved(other, plane, LON_LAT))[2]


def read_place(snapshot: Snapshot, text: str, near: Place) -> tuple[Place, Notation] | None:
    """A typed position, on the map's plane. `near` settles which zone or hemisphere is meant."""
    plane, text = snapshot.plane, " ".join(text.casefold().split())
    if plane is None or len(text) > _LONGEST:
        return None
    notation: Notation = "utm"
    if grid := _GRID.fullmatch(text):
        east, north = (float(grid[part].replace(",", ".")) for part in (2, 3))
        own = (
            plane if snapshot.plane_is_native else _utm_system(plane, *_moved(near, plane, LON_LAT))
        )
        systems = zone_systems(grid[1], north) if grid[1] else [own]
        places = [_moved((east, north), system, plane) for system in systems]
    elif pair := read_pair(text) or read_pair(_WHOLE_DEGREES.sub(r"\1.0", text)):
        is_swapped = abs(pair[1]) > 90 and not re.search("[a-z]", text)
        lon, lat = pair[::-1] if is_swapped else pair
        is_on_earth = abs(lat) <= 90 and abs(lon) <= 180
        places, notation = [_moved((lon, lat), LON_LAT, plane)] * is_on_earth, "degrees"
    else:
        return None
    places = [one for one in places if not np.isnan(_moved(one, plane, LON_LAT)[0])]
    if not places:
        raise FieldhandError("That position is not on this map. Check its figures and its zone.")
    return min(places, key=lambda one: metres_between(one, near, plane)), notation


def length_words(metres: float) -> str:
    return amount(metres, "m") if metres < 10_000 else amount(metres / 1000, "km")


def measured(corners: Sequence[Place], plane: str) -> str:
    """The length of a line through these corners, and the area inside them."""
    if len(corners) < 2:
        return ""

    def length(line: shapely.Geometry) -> float:
        return Shapes.of("line", plane, np.array([line])).lengths[0]

    words = f"Length {length_words(length(shapely.LineString(corners)))}"
    if len(set(corners)) < 3:
        return words
    outline = shapely.Polygon(corners)
    if not outline.is_valid:
        return f"{words} · no area, as the outline crosses itself"
    area = Shapes.of("polygon", plane, np.array([outline])).areas[0]
    inside = amount(area, "m2") if area < 1000 else amount(area / 1e4, "ha")
    return f"{words} · area {inside} · all the way round {length_words(length(outline.exterior))}"
