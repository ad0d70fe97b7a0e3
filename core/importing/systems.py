"""Coordinate systems: finding one by name, and which ones some positions could be in."""

import math
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyproj
from pyproj.aoi import AreaOfInterest
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import CRSError, ProjError

from ..errors import FieldhandError
from ..project.shapes import EARTH, LON_LAT, reproject
from ..project.snapshot import Snapshot
from ..words.text import name_words
from .options import Choice, NeedsInputError

LonLat = tuple[float, float]

MOST_FOUND = 40
NEAR_KM = 50
ASK_FOR_CRS = "Say which coordinate system they are in, such as --crs EPSG:32749."
_MOST_OFFERED = 6
# Offered with nothing else to go by. Every UTM zone fits any UTM position, so none of those is.
_NATIONAL_GRIDS = [
    f"EPSG:{code}"
    for code in (2154, 27700, 2056, 21781, 31467, 31468, 28992, 31370, 2157, 2193, 3763, 5514)
]


@cache
def system_names() -> dict[str, str]:
    found = query_crs_info("EPSG", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS])
    return {f"EPSG:{one.code}": one.name for one in found}


def find_systems(text: str) -> list[str]:
    """Those whose name or code has every word typed; WGS 84, which GPS uses, first."""
    wanted = text.casefold().split()
    found = [
        code
        for code, name in system_names().items()
        if wanted and wanted[-1] in (said := f"{code} {name}".casefold())
        if all(word in said for word in wanted)
    ]

    def rank(code: str) -> tuple[bool, bool, bool]:
        name = system_names()[code]
        return (
            code[5:] not in wanted,
            not set(wanted) <= set(name_words(name)),
            "WGS 84" not in name,
        )

    return sorted(found, key=rank)[:MOST_FOUND]


def system_of(text: str) -> str:
    """As a layer stores it. Only names and definitions are taken: PROJ would also open a file."""
    try:
        if re.search(r"init=|grids=|file=|parameterfile", text, re.IGNORECASE):
            raise CRSError(text)
        system = pyproj.CRS.from_user_input(text).to_2d()
    except CRSError:
        raise FieldhandError(f"“{text[:60]}” is not a known coordinate system.") from None
    if not (system.is_projected or system.is_geographic):
        raise NeedsInputError("The positions are not tied to the earth.", ASK_FOR_CRS, "crs")
    code = system.to_epsg(min_confidence=90)
    return f"EPSG:{code}" if code else system.to_wkt()


def name_of(crs: str) -> str:
    return pyproj.CRS(crs).name


def on_earth(xy: np.ndarray, crs: str) -> np.ndarray:
    lon, lat = reproject(xy, crs, LON_LAT).T
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def middle(xy: np.ndarray, crs: str) -> LonLat:
    lon, lat = reproject(np.nanmedian(xy, axis=0)[None], crs, LON_LAT)[0]
    return float(lon), float(lat)


def is_meant_for(crs: str, place: LonLat, margin: float = 1) -> bool:
    """Whether this place is within some degrees of the ground that the system was made for."""
    area = pyproj.CRS(crs).area_of_use
    if area is None or area.west > area.east:
        return not math.isnan(place[0])
    return (
        area.west - margin <= place[0] <= area.east + margin
        and area.south - margin <= place[1] <= area.north + margin
    )


def kilometres(one: LonLat, other: LonLat) -> float:
    distance = EARTH.inv(*one, *other)[2] / 1000
    return math.inf if math.isnan(distance) else distance


def centres(snapshot: Snapshot) -> list[LonLat]:
    return [
        table.shapes.centre
        for table in snapshot.tables.values()
        if table.shapes and table.shapes.centre
    ]


def from_project(snapshot: Snapshot, place: LonLat) -> float | None:
    """Kilometres to the nearest layer; None where nothing is on the map yet."""
    return min((kilometres(place, centre) for centre in centres(snapshot)), default=None)


def place_words(place: LonLat) -> str:
    lon, lat = place
    return f"{abs(lat):.2f}°{'NS'[lat < 0]} {abs(lon):.2f}°{'EW'[lon < 0]}"


def likely_systems(
    xy: np.ndarray, snapshot: Snapshot, named: Sequence[str] = (), only_utm: bool = False
) -> list[Choice]:
    """Those that put these positions near the project, or else on their own ground."""
    xy = xy[np.isfinite(xy).all(axis=1) & xy.any(axis=1)]
    if not len(xy):
        return []
    tried = [
        *named,
        *(table.layer.crs for table in snapshot.tables.values() if table.layer.crs),
        LON_LAT,
    ]
    for lon, lat in centres(snapshot)[:1]:
        around = AreaOfInterest(lon, lat, lon, lat)
        tried.append(f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60}")
        tried += [
            f"EPSG:{one.code}" for one in query_crs_info("EPSG", [PJType.PROJECTED_CRS], around)
        ]
    found = []
    for crs in dict.fromkeys([*tried, *_NATIONAL_GRIDS]):
        if only_utm and "UTM" not in name_of(crs):
            continue
        try:
            place = middle(xy, crs)
        except ProjError:
            continue
        away = from_project(snapshot, place)
        is_near = away is not None and away < NEAR_KM
        is_possible = crs in named or (
            is_meant_for(crs, place, 0)
            and away is None
            and np.abs(xy).max() > 1000 * (crs != LON_LAT)
        )
        if is_near or is_possible or (crs == LON_LAT and is_meant_for(crs, place, 0)):
            where = "beside the other layers" if is_near else f"at {place_words(place)}"
            found.append((not is_near, f"{name_of(crs)}, {where}", {"crs": crs}))
        if len(found) == _MOST_OFFERED:
            break
    return [(words, options) for _, words, options in sorted(found, key=lambda one: one[0])]
