"""Reads a file into columns, and does not yet say what they hold."""

import csv
import io
import re
import sqlite3
import warnings
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pyogrio
import pyogrio.errors
import pyogrio.raw
import shapely

from ..errors import FieldhandError
from ..project.catalogue import Kind
from ..project.values import Cell
from ..words import units
from ..words.numbers import read_number
from ..words.text import counted
from .cells import BLANKS

MOST_COLUMNS = 1900  # SQLite's own limit is 2,000.
_SEPARATORS = ",;\t|"
_SUMMARY = re.compile(r"((grand )?totals?|sum|summe|average|mean|jumlah):?", re.IGNORECASE)
_ROW_NUMBERS = ("fid", "ogc_fid", "objectid")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# GDAL picks a driver by content, and some (VRT) read other files or the network.
_SIGNATURES = {".shp": b"\x00\x00\x27\x0a", ".gpkg": b"SQLite format 3\x00"}


@dataclass
class Source:
    name: str
    columns: dict[str, list[Cell]]
    rows: int
    kinds: dict[str, Kind] = field(default_factory=dict)
    """Where the file says; a CSV does not."""
    geometries: np.ndarray | None = None
    crs: str | None = None
    decimal_comma: bool = False
    notes: list[str] = field(default_factory=list)


def _distinct_headers(headers: list[str], notes: list[str]) -> list[str]:
    if len(headers) > MOST_COLUMNS:
        raise FieldhandError(f"It has {len(headers):,} columns; the limit is {MOST_COLUMNS:,}.")
    names: dict[str, str] = {}
    for place, header in enumerate(headers, 1):
        name = wanted = header.strip() or f"column_{place}"
        copy = 1
        while name.casefold() in names:
            copy += 1
            name = f"{wanted}_{copy}"
        if name != header.strip():
            notes.append(f"Column {place} has no name of its own, so it is called {name}.")
        names[name.casefold()] = name
    return list(names.values())


def read_delimited(path: Path) -> Source:
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1)
    matches = sorted(decoded, key=lambda match: _ENCODINGS.index(match.encoding))
    texts = (str(match) for match in matches if match.bom or match.encoding != "utf_16")
    text = next(texts, "\0").lstrip("\ufeff")
    if "\0" in text:
        raise FieldhandError(f"{path.name} is not a text file, so it cannot be read as a table.")
    first = next((line for line in text[:100_000].splitlines() if line.strip()), "")
    separator = max(_SEPARATORS, key=lambda one: len(next(csv.reader([first], delimiter=one), [])))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        rows = [row for row in reader if any(cell.strip() for cell in row)]
    except csv.Error as error:
        raise FieldhandError(
            f"{path.name} cannot be read at line {reader.line_num}: {error}."
        ) from None
    if len(rows) < 2:
        raise FieldhandError(f"{path.name} has no rows of data.")
    notes = [] if separator == "," else [f"Read {separator!r} as the separator."]
    headers, *rows = rows
    width = len(headers)
    named, filled = (sum(bool(cell.strip()) for cell in row) for row in (headers, rows[-1]))
    if filled > 2 and 2 * named <= filled:
        raise FieldhandError(
            f"The first row of {path.name} is a title, not column headers. Remove it."
        )
    for number, row in enumerate(rows, 1):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise FieldhandError(
                f"Row {number} of {path.name} has {len(row)} cells, but there are {width} headers."
            )
    if short := sum(count for size, count in Counter(map(len, rows)).items() if size < width):
        notes.append(f"{counted(short, 'row')} ended early; the missing cells are blank.")
        rows = [row + [""] * (width - len(row)) for row in rows]
    _refuse_rows_that_are_no_records(path, rows)
    cells = [[row[place] for row in rows] for place in range(width)]
    used = [i for i in range(width) if headers[i].strip() or any(map(str.strip, cells[i]))]
    names = _distinct_headers([headers[place] for place in used], notes)
    columns: dict[str, list[Any]] = {n: cells[place] for n, place in zip(names, used, strict=True)}
    return Source(path.stem, columns, len(rows), decimal_comma=separator != ",", notes=notes)


def _is_unit(cell: str) -> bool:
    return cell[0] + cell[-1] in ("()", "[]") or units.symbol_for(cell) is not None


def _refuse_rows_that_are_no_records(path: Path, rows: list[list[str]]) -> None:
    """Taken as records, these would add one to every count, and double every total."""
    if len(rows) < 2:
        return
    are_units = [
        _is_unit(cell) and read_number(below) is not None
        for cell, below in zip(map(str.strip, rows[0]), rows[1], strict=True)
        if cell.casefold() not in BLANKS
    ]
    if are_units and all(are_units):
        raise FieldhandError(
            f"The row under the headers of {path.name} holds units, not a record. Remove it, and"
            " put each unit in its header, such as “dbh (cm)”."
        )
    place, label = next((i, cell.strip()) for i, cell in enumerate(rows[-1]) if cell.strip())
    if _SUMMARY.fullmatch(label) and all(row[place].strip() != label for row in rows[:-1]):
        raise FieldhandError(f"The last row of {path.name}, “{label}”, is not a record. Remove it.")


def read_gis(path: Path) -> list[Source]:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start.startswith(_SIGNATURES.get(suffix, b"{")):
        raise FieldhandError(f"{path.name} is damaged, or is not a {suffix} file.")
    if suffix == ".shp" and not any(path.with_suffix(s).exists() for s in (".dbf", ".DBF")):
        raise FieldhandError(
            f"{path.stem}.dbf, which holds the attributes, is not beside {path.name}."
        )
    target = str(path) if suffix in _SIGNATURES else f"GeoJSON:{path}"
    try:
        with warnings.catch_warnings(action="ignore"):
            names = _tables_in(path) if suffix == ".gpkg" else [None]
            return [_read_layer(target, name, name or path.stem) for name in names]
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, sqlite3.Error) as error:
        why = str(error).replace(str(path.parent), "")
        raise FieldhandError(f"{path.name} is damaged or cannot be read: {why}") from None


def _tables_in(path: Path) -> list[str]:
    """Real tables only: a view or virtual table can run code or reach for other files."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        found = connection.execute(
            "SELECT table_name FROM gpkg_contents JOIN sqlite_master ON name = table_name WHERE"
            " data_type IN ('features', 'attributes') AND type = 'table' AND rootpage > 0 AND"
            " name != 'layer_styles' ORDER BY gpkg_contents.rowid"
        )
        return [name for (name,) in found]


def _read_layer(target: str, layer: str | None, name: str) -> Source:
    about, fids, wkb, arrays = pyogrio.raw.read(
        target, layer=layer, datetime_as_string=True, return_fids=True
    )
    source = Source(name, {}, len(fids if fids is not None else ()), crs=about["crs"])
    headers = _distinct_headers([str(header) for header in about["fields"]], source.notes)
    if layer and fids is not None:
        # GDAL keeps a table's primary key out of its fields, though it may be the tree's tag.
        key = pyogrio.read_info(target, layer=layer)["fid_column"]
        if key and key.casefold() not in (*_ROW_NUMBERS, *map(str.casefold, headers)):
            source.columns[key], source.kinds[key] = fids.tolist(), "integer"
    for header, declared, array in zip(headers, about["dtypes"], arrays, strict=True):
        kind, cells = _typed(str(declared), array, header)
        source.columns[header] = cells
        if kind:
            source.kinds[header] = kind
    if wkb is not None:
        source.geometries = np.asarray(shapely.from_wkb(wkb, on_invalid="fix"))
    return source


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
