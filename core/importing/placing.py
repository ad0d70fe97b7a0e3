"""Puts a file's rows on the map, and never guesses a coordinate system."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyproj
import shapely
from pyproj.exceptions import CRSError

from ..errors import FieldhandError
from ..project.catalogue import Layer, Shape
from ..project.shapes import LON_LAT, points_at, reproject
from ..project.values import Values
from ..words.text import counted, listed
from .options import ImportOptions, NeedsInputError
from .sources import Source

SHAPES: Sequence[Shape] = ("point", "line", "polygon")
_ASK_CRS = "Say which coordinate system they are in, such as --crs EPSG:32749."


@dataclass(frozen=True, eq=False)
class Placed:
    geometries: np.ndarray
    crs: str
    columns: tuple[str, str] | None = None


def _system(text: str) -> str:
    try:
        system = pyproj.CRS.from_user_input(text).to_2d()
    except CRSError:
        raise FieldhandError(f"“{text[:60]}” is not a known coordinate system.") from None
    if not (system.is_projected or system.is_geographic):
        raise NeedsInputError(f"The positions are not tied to the earth. {_ASK_CRS}", "crs")
    code = system.to_epsg(min_confidence=90)
    return f"EPSG:{code}" if code else system.to_wkt()


def _on_earth(xy: np.ndarray, crs: str) -> np.ndarray:
    lon, lat = reproject(xy, crs, LON_LAT).T
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def _coordinate_columns(layer: Layer, options: ImportOptions) -> tuple[str, str, str | None] | None:
    if options.x or options.y:
        if not (options.x and options.y):
            raise FieldhandError("Name both coordinate columns, with --x and --y.")
        x, y = layer.column(options.x), layer.column(options.y)
        if not (x.is_number and y.is_number):
            raise FieldhandError(f"{x.name} and {y.name} must both hold numbers.")
        in_degrees = (x.meaning, y.meaning) == ("longitude", "latitude")
        return x.name, y.name, options.crs or (LON_LAT if in_degrees else None)
    pairs = [("longitude", "latitude"), ("easting", "northing")]
    if options.crs and pyproj.CRS(_system(options.crs)).is_projected:
        pairs.reverse()
    for across, up in pairs:
        x, y = layer.meaning(across), layer.meaning(up)
        if x and y:
            return x.name, y.name, options.crs or (LON_LAT if across == "longitude" else None)
    if options.crs:
        raise NeedsInputError("No columns look like coordinates. Name them with --x and --y.", "x")
    return None


def place(
    source: Source, layer: Layer, values: Mapping[str, Values], options: ImportOptions
) -> Placed | None:
    if source.geometries is not None and not shapely.is_missing(source.geometries).all():
        return _from_geometry(source, source.geometries, options)
    columns = _coordinate_columns(layer, options)
    if columns is None:
        return None
    x, y, given = columns
    if given is None:
        raise NeedsInputError(f"The positions in {x} and {y} could be anywhere. {_ASK_CRS}", "crs")
    crs = _system(given)
    xy = np.column_stack([values[x].data, values[y].data])
    filled = ~np.isnan(xy).any(axis=1) & xy.any(axis=1)
    named_as_degrees = layer.column(x).meaning == "longitude" and filled.any()
    if named_as_degrees and pyproj.CRS(crs).is_projected and _on_earth(xy[filled], LON_LAT).all():
        raise NeedsInputError(
            f"{x} and {y} look like degrees, but {pyproj.CRS(crs).name} is not in degrees. Leave"
            f" out --crs, or give the one that they are in, such as --crs {LON_LAT}.",
            "crs",
        )
    usable = filled & _on_earth(xy, crs)
    if 2 * usable.sum() < filled.sum():
        raise NeedsInputError(
            f"Most values in {x} and {y} are off the earth in {pyproj.CRS(crs).name}. Check which"
            " is which (--x, --y), and the coordinate system (--crs).",
            "crs",
        )
    if not usable.all():
        rows = listed(np.flatnonzero(~usable) + 1, most=5)
        source.notes.append(
            f"{counted(int((~usable).sum()), 'row')} kept with no position, because the"
            f" coordinates are blank, 0,0 or impossible: {rows}."
        )
    source.notes.append(f"Placed by {x} and {y}, in {pyproj.CRS(crs).name}.")
    return Placed(np.where(usable, points_at(xy), np.array(None)), crs, (x, y))


def _from_geometry(source: Source, geometries: np.ndarray, options: ImportOptions) -> Placed:
    xy = shapely.get_coordinates(geometries[:: len(geometries) // 2000 + 1])
    # GeoJSON with no "crs" member is taken for degrees, whatever its numbers are.
    stated = source.crs if source.crs and _on_earth(xy, _system(source.crs)).all() else None
    given = stated or options.crs
    if given is None or not _on_earth(xy, _system(given)).all():
        raise NeedsInputError(
            f"{source.name} does not say where its positions are. {_ASK_CRS}", "crs"
        )
    if stated and options.crs and _system(options.crs) != _system(stated):
        source.notes.append(
            f"The file names its own system, {pyproj.CRS(stated).name}, which was used."
        )
    absent = shapely.is_missing(geometries) | shapely.is_empty(geometries)
    if absent.any():
        source.notes.append(f"{counted(int(absent.sum()), 'row')} kept with no position.")
    if crossed := int((~shapely.is_valid(geometries) & ~absent).sum()):
        source.notes.append(
            f"{counted(crossed, 'outline')} not valid (crossing itself, for instance): kept as"
            " drawn, and mended for measuring."
        )
    return Placed(np.where(absent, np.array(None), geometries), _system(given))
