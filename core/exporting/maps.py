"""GeoPackage and GeoJSON through GDAL; KML and GPX as plain XML."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
import shapely

from ..errors import FieldhandError
from ..project.shapes import LON_LAT
from ..project.values import Cell, Values
from ..words.numbers import exact
from .sheet import Sheet

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FIELDS = "urn:fieldhand:gpx"


def _array(values: Values) -> np.ndarray:
    if values.kind == "text":
        return np.array(values.cells(), dtype=object)
    if values.kind in ("date", "datetime"):
        moments = np.nan_to_num(values.data).astype("int64").astype("datetime64[s]")
        return moments.astype("datetime64[D]" if values.kind == "date" else "datetime64[ms]")
    return np.nan_to_num(values.data).astype(
        {"real": float, "integer": "int64", "boolean": bool}[values.kind]
    )


def _write_with_gdal(
    sheet: Sheet, path: Path, driver: str, crs: str | None, **layer_options: str
) -> None:
    import pyogrio.errors
    import pyogrio.raw

    shapes = sheet.geometries(crs) if sheet.shapes else None
    kinds = (
        set()
        if shapes is None
        else {shape.geom_type for shape in shapes[~shapely.is_missing(shapes)]}
    )
    packed = io.BytesIO()  # GDAL does not notice a disk that fills as it closes a file.
    try:
        pyogrio.raw.write(
            packed,
            None if shapes is None else shapely.to_wkb(shapes),
            [_array(held) for held in sheet.columns.values()],
            list(sheet.columns),
            [held.blank for held in sheet.columns.values()],
            layer=sheet.name,
            driver=driver,
            geometry_type=None if shapes is None else max(kinds, key=len, default="Unknown"),
            promote_to_multi=len(kinds) > 1,
            crs=crs,
            layer_options=layer_options,
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise FieldhandError(f"It could not be written: {error}") from None
    path.write_bytes(packed.getbuffer())


def write_geopackage(sheet: Sheet, path: Path) -> None:
    taken = {name.casefold() for name in sheet.columns}
    fid, geometry = (
        next(name + "_" * more for more in range(len(taken) + 1) if name + "_" * more not in taken)
        for name in ("fid", "geom")
    )
    _write_with_gdal(
        sheet, path, "GPKG", sheet.shapes and sheet.shapes.crs, FID=fid, GEOMETRY_NAME=geometry
    )


def write_geojson(sheet: Sheet, path: Path) -> None:
    standard = {"RFC7946": "YES", "COORDINATE_PRECISION": "8"} if sheet.shapes else {}
    _write_with_gdal(sheet, path, "GeoJSON", sheet.shapes and LON_LAT, **standard)


def _text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return (
        exact(cell)
        if isinstance(cell, float) and cell.is_integer()
        else _NOT_IN_XML.sub(" ", "" if cell is None else str(cell))
    )


def _features(sheet: Sheet) -> Iterator[tuple[str, dict[str, str], shapely.Geometry | None]]:
    """Each row's name, its cells and its shape in degrees."""
    rows = zip(*(map(_text, held.cells()) for held in sheet.columns.values()), strict=True)
    for number, (cells, shape) in enumerate(zip(rows, sheet.geometries(LON_LAT), strict=True), 1):
        record = dict(zip(map(_text, sheet.columns), cells, strict=True))
        yield record.get(sheet.key or "") or str(number), record, shape


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    child = SubElement(parent, tag, attributes)
    child.text = text
    return child


def _save(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _add_coordinates(parent: Element, tag: str, shape: shapely.Geometry) -> None:
    _add(
        _add(parent, tag),
        "coordinates",
        " ".join(f"{x:.8f},{y:.8f}" for x, y in shapely.get_coordinates(shape)),
    )


def write_kml(sheet: Sheet, path: Path) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _add(root, "Document")
    _add(document, "name", _text(sheet.name))
    for name, record, shape in _features(sheet):
        mark = _add(document, "Placemark")
        _add(mark, "name", name)
        data = _add(mark, "ExtendedData")
        for header, cell in record.items():
            _add(_add(data, "Data", name=header), "value", cell)
        parts = shapely.get_parts(shape) if shape else []
        holder = _add(mark, "MultiGeometry") if len(parts) > 1 else mark
        for part in parts:
            if isinstance(part, shapely.Polygon):
                polygon = _add(holder, "Polygon")
                _add_coordinates(_add(polygon, "outerBoundaryIs"), "LinearRing", part.exterior)
                for hole in part.interiors:
                    _add_coordinates(_add(polygon, "innerBoundaryIs"), "LinearRing", hole)
            else:
                _add_coordinates(holder, part.geom_type, part)
    _save(root, path)


def write_gpx(sheet: Sheet, path: Path) -> None:
    """Points become waypoints, and other shapes tracks. A row with no position has no place."""
    root = Element(
        "gpx",
        {"xmlns": "http://www.topografix.com/GPX/1/1", "xmlns:fieldhand": _FIELDS},
        version="1.1",
        creator="Fieldhand",
    )

    def at(x: float, y: float) -> dict[str, str]:
        return {"lat": f"{y:.8f}", "lon": f"{x:.8f}"}

    features = (
        (name, record, part)
        for name, record, shape in _features(sheet)
        if shape is not None
        for part in (shape.geoms if isinstance(shape, shapely.MultiPoint) else [shape])
    )
    for name, record, shape in features:
        dimension = shapely.get_dimensions(shape)
        feature = (
            SubElement(root, "trk")
            if dimension
            else SubElement(root, "wpt", at(*shapely.get_coordinates(shape)[0]))
        )
        _add(feature, "name", name)
        fields = _add(feature, "extensions")
        for header, cell in record.items():
            _add(fields, "fieldhand:field", cell, name=header)
        for line in (
            shapely.get_parts(shapely.boundary(shape) if dimension == 2 else shape)
            if dimension
            else ()
        ):
            segment = _add(feature, "trkseg")
            for x, y in shapely.get_coordinates(line):
                SubElement(segment, "trkpt", at(x, y))
    _save(root, path)
