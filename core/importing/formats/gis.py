"""GeoJSON, Shapefile and GeoPackage, through GDAL."""

import json
import re
import shutil
import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import pyogrio.errors
import pyogrio.raw
import shapely

from ...errors import FieldhandError
from ...project.catalogue import Kind
from ...project.values import Cell
from ...words import meanings
from .. import bounds
from ..options import SHAPEFILE_PARTS, ImportOptions, given_for
from ..source import Source
from .delimited import decoded

_ROW_NUMBERS = ("fid", "ogc_fid", "objectid")
# GDAL picks a driver by content, and some (VRT) read other files or the network.
_SIGNATURES = {".shp": b"\x00\x00\x27\x0a", ".gpkg": b"SQLite format 3\x00"}
_MIGHT_LINK = re.compile(rb"href|url|http|\\u00", re.IGNORECASE)
_UNSTATED_CODE_PAGES = (0x00, 0x03, 0x57)


def read_gis(path: Path, options: ImportOptions) -> list[Source]:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start.startswith(_SIGNATURES.get(suffix, b"{")):
        raise FieldhandError(f"{path.name} is damaged, or is not a {suffix} file.")
    try:
        with warnings.catch_warnings(action="ignore"):
            if suffix == ".shp":
                return [_read_shapefile(path, options)]
            if suffix == ".gpkg":
                return [
                    _read_layer(str(path.resolve()), name, name, options)
                    for name in _tables_in(path)
                ]
            _refuse_linked_system(path)
            return [_read_layer(f"GeoJSON:{path.resolve()}", None, path.stem, options)]
    except (
        pyogrio.errors.DataSourceError,
        pyogrio.errors.DataLayerError,
        sqlite3.Error,
        ValueError,
        RecursionError,
    ) as error:
        why = re.sub(r"\S*[/\\](?=\S)", "", str(error))
        raise FieldhandError(f"{path.name} is damaged or cannot be read: {why}") from None


def _refuse_linked_system(path: Path) -> None:
    """GDAL would fetch a coordinate system that a GeoJSON file gives by its address."""

    def check(pairs: list[tuple[str, Any]]) -> str | None:
        members = {name.casefold(): value for name, value in pairs}
        if str(members.get("crs")).casefold().startswith(("link", "url")):
            raise FieldhandError(
                f"{path.name} names its coordinate system by a link, which we do not follow."
            )
        return str(members.get("type"))

    content = path.read_bytes()
    if _MIGHT_LINK.search(content):
        json.loads(content.decode("utf-8-sig", "replace"), object_pairs_hook=check, strict=False)


def _read_shapefile(path: Path, options: ImportOptions) -> Source:
    beside = {
        one.suffix.lower(): one
        for one in path.parent.iterdir()
        if one.stem.casefold() == path.stem.casefold()
    }
    if ".dbf" not in beside:
        raise FieldhandError(
            f"{path.stem}.dbf, which holds the attributes, is not beside {path.name}."
        )
    with path.open("rb") as file:
        stated_size = 2 * int.from_bytes(file.read(28)[24:], "big")
    if path.stat().st_size < stated_size:  # GDAL would give the lost shapes as blanks.
        raise FieldhandError(f"{path.name} is damaged or incomplete: its last shapes are missing.")
    table, encoding, notes = beside[".dbf"].read_bytes(), options.encoding, Source(path.stem)
    if not encoding and ".cpg" not in beside and table[29:30] and table[29] in _UNSTATED_CODE_PAGES:
        decoded(
            table[int.from_bytes(table[8:10], "little") :].replace(b"\0", b" ") or b" ", notes, None
        )
        encoding = "cp1252" if notes.said else "utf-8"
    # A copy, because GDAL writes the index that is missing beside the file.
    with tempfile.TemporaryDirectory() as folder:
        for suffix in {".shp", *SHAPEFILE_PARTS} & set(beside):
            shutil.copyfile(beside[suffix], Path(folder, f"shapes{suffix}"))
        pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": ".shx" not in beside})
        source = _read_layer(str(Path(folder, "shapes.shp")), None, path.stem, options, encoding)
    source.said += notes.said
    return source


def _tables_in(path: Path) -> list[str]:
    """Real tables only: a view or virtual table can run code or reach for other files."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        found = connection.execute(
            "SELECT table_name FROM gpkg_contents JOIN sqlite_master ON name = table_name WHERE"
            " data_type IN ('features', 'attributes') AND type = 'table' AND rootpage > 0 AND"
            " name != 'layer_styles' ORDER BY gpkg_contents.rowid"
        )
        return [name for (name,) in found]


def _read_layer(
    target: str, layer: str | None, name: str, options: ImportOptions, encoding: str | None = None
) -> Source:
    known = pyogrio.read_info(target, layer=layer) if layer or encoding else None
    bounds.check(name, "rows", known["features"] if known else 0)
    about, fids, wkb, arrays = pyogrio.raw.read(
        target, layer=layer, encoding=encoding, datetime_as_string=True, return_fids=True
    )
    source = Source(name, rows=len(fids if fids is not None else ()), crs=about["crs"])
    bounds.check(name, "rows", source.rows)
    headers = [str(header) for header in about["fields"]]
    # GDAL keeps a table's primary key out of its fields, though it may be the tree's tag.
    key = known["fid_column"] if known and layer else None
    if target.startswith("GeoJSON:") and fids is not None and (fids != np.arange(len(fids))).any():
        key = "id"  # The features' own, since GDAL would have counted from 0.
    if (
        key
        and fids is not None
        and key.casefold() not in (*_ROW_NUMBERS, *map(str.casefold, headers))
    ):
        source.columns[key], source.kinds[key] = fids.tolist(), "integer"
    typed = [
        _typed(str(declared), array, header)
        for header, declared, array in zip(headers, about["dtypes"], arrays, strict=True)
    ]
    for header, (kind, _) in zip(
        source.add_columns(headers, (cells for _, cells in typed)), typed, strict=True
    ):
        if kind and not _is_to_be_read(header, kind, options):
            source.kinds[header] = kind
    if wkb is not None:
        source.geometries = np.asarray(shapely.from_wkb(wkb, on_invalid="fix"))
    return source


def _is_to_be_read(header: str, kind: Kind, options: ImportOptions) -> bool:
    """Diameters and dates are often kept as text, but an ID that the file calls text stays text."""
    found = (meanings.find_meaning(header, holds, None, 1, "") for holds in ("number", "time"))
    is_named = (
        any(one and one.holds in ("number", "time") for one in found)
        or meanings.split_unit(header)[1]
    )
    return bool(given_for(options.kinds, header) or (kind == "text" and is_named))


def _typed(declared: str, array: np.ndarray, header: str) -> tuple[Kind | None, list[Cell]]:
    # GDAL hands over whole numbers that have blanks as floats.
    cells = [None if cell is None or _is_nan(cell) else cell for cell in array.tolist()]
    if declared.startswith(("int", "uint", "bool")):
        if any(abs(cell) >= 2**53 for cell in cells if cell is not None):
            if array.dtype.kind == "f":
                raise FieldhandError(
                    f"{header} has numbers too long to read exactly. Save it as text."
                )
            return "text", [str(cell) for cell in cells]
        whole: list[Cell] = [None if cell is None else int(cell) for cell in cells]
        return "boolean" if declared == "bool" else "integer", whole
    if declared == "float32":
        return "real", [None if cell is None else float(f"{cell:.7g}") for cell in cells]
    if declared.startswith("float"):
        return "real", cells
    texts: list[Cell] = [None if cell is None else _as_text(cell) for cell in cells]
    return None if declared.startswith("datetime") else "text", texts


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and cell != cell


def _as_text(cell: object) -> str:
    if isinstance(cell, np.ndarray | list):
        return ", ".join(map(str, cell))
    return cell.hex() if isinstance(cell, bytes) else str(cell)
