"""Positions as files write them: degrees, minutes and seconds; a form's points; UTM zones."""

import re
from typing import Literal

import shapely

from ..words import meanings
from ..words.text import fold, name_words
from . import wordlists

Axis = Literal["latitude", "longitude"]

_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_ANGLE = re.compile(
    rf"""(?P<before>[a-z]+)?\s*(?P<minus>[-−])?\+?\s*(?P<degrees>{_NUMBER})
        (?:(?:\s*(?:[°º˚*:]|deg|d|o(?=\s*[0-9]))\s*|\s+)
           (?:(?P<minutes>{_NUMBER})
              (?:(?:\s*['′’´:]\s*|m\s*|\s+)(?:(?P<seconds>{_NUMBER})\s*(?:''|′′|’’|´´|["″”])?)?)?)?)?
        \s*(?P<after>[a-z]+)?""",
    re.VERBOSE,
)
_SIDES = {
    "north": ("latitude", 1),
    "south": ("latitude", -1),
    "east": ("longitude", 1),
    "west": ("longitude", -1),
}
_FORM_POINT = re.compile(
    r"(-?[0-9]{1,3}\.[0-9]+) (-?[0-9]{1,3}\.[0-9]+)((?: -?[0-9.]+(?:[eE]-?[0-9]+)?){0,2})"
)
_ZONE = re.compile(r"(?:utm)?\s*(?:zone|zona)?\s*([0-9]{1,2})\s*(north|south|[c-hj-np-x])?")
_BAND_S = (3_540_000, 4_435_000)
"""The northings of latitude band S, which lies in the northern hemisphere."""
_LONGEST = 80
_OF_DEGREES = ("dd", "deg", "degrees", "dms", "wgs", "wgs84", "84")
_GERMAN = {"breite": "latitude", "lange": "longitude", "laenge": "longitude"}
"""Without "geographische", these are a width and a length."""
_GRID_WORDS = {
    "easting": {"x", "e", "east", "timur", "este", "leste", "est", "ost"},
    "northing": {"y", "n", "north", "utara", "norte", "nord"},
}


def axis_of(header: str) -> str | None:
    """Also for `location-Latitude` and `UTM Zone 17 Easting`."""
    meaning = meanings.find_meaning(header, "number", None, 1, "")
    if meaning and meaning.name in ("latitude", "longitude", "easting", "northing"):
        return meaning.name
    said = name_words(header)
    is_a_length = "long" in said[:-1] and not (side_of(said[-1]) or said[-1] in _OF_DEGREES)
    if wordlists.mentions(header, "positions", "not_a_position") or is_a_length:
        return None
    if len(said) > 1 and said[0].startswith("geogr") and said[1] in _GERMAN:
        return _GERMAN[said[1]]
    axes = ("latitude", "longitude", "easting", "northing")
    named = [axis for axis in axes if wordlists.mentions(header, "positions", axis)]
    return named[0] if len(named) == 1 else None


def may_be_on_a_grid(header: str, axis: str) -> bool:
    """`E` and `coord_x` are eastings only if their figures say so too."""
    return not _GRID_WORDS.get(axis, set()).isdisjoint(name_words(header))


def is_south_or_west(header: str, axis: str) -> bool:
    """`Lat °S` and `lon_west`; but not `Latitude N/S`."""
    return {side_of(word, header) for word in name_words(header)} - {None} == {(axis, -1)}


def puts_longitude_first(header: str) -> bool:
    folded = fold(header)
    lon, lat = (re.search(words, folded) for words in ("lon|lng|bujur", "lat|lintang"))
    return bool(lon and lat and lon.start() < lat.start())


def side_of(letters: str, header: str = "") -> tuple[str, int] | None:
    """The axis and the sign that N, LS or W stands for."""
    if letters == "o":
        return _SIDES[
            "east" if wordlists.mentions(header, "hemispheres", "german_headers") else "west"
        ]
    return next(
        (way for side, way in _SIDES.items() if letters in wordlists.words("hemispheres", side)),
        None,
    )


def read_angle(text: str, header: str = "") -> tuple[float, str | None] | None:
    """Decimal degrees, and the axis if a hemisphere is named."""
    parts = _ANGLE.fullmatch(text.casefold().strip()) if len(text) < _LONGEST else None
    if parts is None or (parts["before"] and parts["after"]):
        return None
    written = [parts[name] for name in ("degrees", "minutes", "seconds") if parts[name]]
    numbers = [float(one.replace(",", ".")) for one in written]
    if any(n >= 60 for n in numbers[1:]) or not all(n.is_integer() for n in numbers[:-1]):
        return None
    axis, sign = None, -1 if parts["minus"] else 1
    if letters := parts["before"] or parts["after"]:
        side = side_of(letters, header)
        if side is None or sign < 0 < side[1]:
            return None
        axis, sign = side
    return round(sign * sum(number / 60**place for place, number in enumerate(numbers)), 10), axis


def read_pair(text: str, header: str = "") -> tuple[float, float] | None:
    """Longitude and latitude, from `7°41'S 110°21'E`, or `-7.68, 110.35` with latitude first."""
    text = text.strip("()[] ")
    for gap in re.finditer(r"\s*[,;/]\s*|\s+", text if len(text) < _LONGEST else ""):
        halves = text[: gap.start()], text[gap.end() :]
        one, other = map(read_angle, halves)
        if one is None or other is None or not all(re.search("[.°º]", half) for half in halves):
            continue
        if {one[1], other[1]} in ({None}, {"latitude", "longitude"}):
            is_first = one[1] == "longitude" if one[1] else puts_longitude_first(header)
            return (one[0], other[0]) if is_first else (other[0], one[0])
    return None


def read_form_shape(text: str) -> shapely.Geometry | None:
    """A Kobo or ODK geopoint, geotrace or geoshape: `latitude longitude altitude accuracy;…`."""
    found = [_FORM_POINT.fullmatch(part.strip()) for part in text.strip().rstrip(";").split(";")]
    points = [(float(one[2]), float(one[1])) for one in found if one]
    if len(points) < len(found) or (len(points) == 1 and not (found[0] and found[0][3])):
        return None
    if len(points) == 1:
        return shapely.Point(points[0])
    is_closed = len(points) > 3 and points[0] == points[-1]
    return shapely.Polygon(points) if is_closed else shapely.LineString(points)


def zone_systems(text: str, northing: float, hemisphere: int | None = None) -> list[str]:
    """The UTM systems that a zone such as `49M` may be: none, one, or both hemispheres'."""
    parts = _ZONE.fullmatch(fold(text).strip()) if len(text) < _LONGEST else None
    if parts is None or not 1 <= int(parts[1]) <= 60:
        return []
    north, south = (f"EPSG:{base + int(parts[1])}" for base in (32600, 32700))
    band = parts[2]
    if band is None or (band == "s" and _BAND_S[0] <= northing <= _BAND_S[1]):
        return [north, south] if hemisphere is None else [north if hemisphere > 0 else south]
    return [south if band in ("s", "south") or band < "n" else north]
