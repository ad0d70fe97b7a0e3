"""Geometry as a GeoPackage stores it: a short header, then WKB."""

import sqlite3
import struct
from collections.abc import Sequence
from functools import partial

import numpy as np
import shapely

from ..errors import FieldhandError
from .catalogue import Shape
from .shapes import Shapes

_ENVELOPE_BYTES = (0, 32, 48, 48, 64, 0, 0, 0)
_PLAIN_POINT = np.dtype([("header", "V8"), ("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])
_GATHERING = {
    "MULTIPOINT": shapely.multipoints,
    "MULTILINESTRING": shapely.multilinestrings,
    "MULTIPOLYGON": shapely.multipolygons,
}


def declared_type(geometries: np.ndarray) -> str:
    """Lines and outlines are declared as of many parts, since a later one may be."""
    found = set(np.unique(shapely.get_type_id(geometries)).tolist()) - {-1}
    names = {shapely.GeometryType(one).name for one in found}
    kinds = {f"MULTI{name.removeprefix('MULTI')}" for name in names}
    if names <= {"POINT"}:
        return "POINT"
    return kinds.pop() if len(kinds) == 1 and kinds <= set(_GATHERING) else "GEOMETRY"


def fitted(geometries: np.ndarray, declared: str, has_heights: bool) -> np.ndarray:
    """The same shapes, as the type that their layer declares."""
    geometries = np.array(geometries if has_heights else shapely.force_2d(geometries), dtype=object)
    types, declared = shapely.get_type_id(geometries), declared.upper()
    if declared not in ("POINT", "LINESTRING", "POLYGON", *_GATHERING):
        return geometries
    others = np.flatnonzero((types >= 0) & (types != shapely.GeometryType[declared]))
    for row in others:
        parts = shapely.get_parts(geometries[row])
        is_alike = all(part.geom_type.upper() == declared.removeprefix("MULTI") for part in parts)
        if not is_alike or (len(parts) > 1 and declared not in _GATHERING):
            kind = geometries[row].geom_type
            raise FieldhandError(f"This layer holds shapes of type {declared.title()}, not {kind}.")
        geometries[row] = (
            _GATHERING[declared](parts) if declared in _GATHERING else next(iter(parts), None)
        )
    return geometries


def _header(srs_id: int) -> bytes:
    return struct.pack("<2sBBi", b"GP", 0, 1, srs_id)


def encode(geometries: np.ndarray, srs_id: int) -> list[bytes | None]:
    header = _header(srs_id)
    present = np.where(shapely.is_empty(geometries), np.array(None), geometries)
    bodies = shapely.to_wkb(present, byte_order=1, flavor="iso")
    return [body and header + body for body in bodies]


def encode_points(xy: np.ndarray, srs_id: int) -> list[bytes | None]:
    """As `encode` would, with no Shapely point made."""
    points = np.empty(len(xy), _PLAIN_POINT)
    points["header"], points["order"], points["type"], points["xy"] = _header(srs_id), 1, 1, xy
    stored = points.view(f"V{_PLAIN_POINT.itemsize}").astype(object)
    stored[np.isnan(xy[:, 0])] = None
    return stored.tolist()


def decode(blobs: Sequence[bytes | None]) -> np.ndarray:
    bodies = [
        blob[8 + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]
        if isinstance(blob, bytes) and len(blob) > 8
        else None
        for blob in blobs
    ]
    return np.asarray(shapely.from_wkb(np.array(bodies, dtype=object), on_invalid="ignore"))


def to_shapes(kind: Shape, crs: str, blobs: Sequence[bytes | None]) -> Shapes:
    present = [blob for blob in blobs if isinstance(blob, bytes)]
    if kind == "point" and set(map(len, present)) == {_PLAIN_POINT.itemsize}:
        points = np.frombuffer(b"".join(present), _PLAIN_POINT)
        if (points["order"] == 1).all():
            xy = np.full((len(blobs), 2), np.nan)
            xy[[isinstance(blob, bytes) for blob in blobs]] = points["xy"]
            return Shapes(kind, crs, xy)
    return Shapes.of(kind, crs, decode(blobs))


def register_functions(connection: sqlite3.Connection) -> None:
    """The triggers of a spatial index, which QGIS may add at any time, call these."""

    def edge(side: int, blob: bytes | None) -> float:
        return float(shapely.bounds(decode([blob]))[0, side])

    def is_empty(blob: bytes | None) -> bool:
        return not decode([blob])[0]

    connection.create_function("ST_IsEmpty", 1, is_empty, deterministic=True)
    for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
        connection.create_function(name, 1, partial(edge, side), deterministic=True)
