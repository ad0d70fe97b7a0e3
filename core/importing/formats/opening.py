"""Picks the reader for a file."""

import tempfile
from pathlib import Path

from ...errors import FieldhandError
from ...project.changes import Assumption
from ...words.text import listed
from ..options import (
    MAP_SUFFIXES,
    SHAPEFILE_PARTS,
    SUFFIXES,
    TABLE_SUFFIXES,
    WORKBOOK_SUFFIXES,
    ImportOptions,
)
from ..source import Source
from . import archives, delimited
from .gpx import read_gpx
from .kml import read_kml

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_IN_A_ZIP = tuple(
    one for one in (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES, *MAP_SUFFIXES) if one != ".zip"
)


def is_a_table(path: Path, options: ImportOptions) -> bool:
    try:
        return delimited.is_a_table(
            delimited.decoded(path.read_bytes(), Source(path.name), options.encoding)
        )
    except FieldhandError:
        return False


def read_pasted(options: ImportOptions) -> list[Source]:
    return [delimited.read_text(options.text or "", Source(options.path), options)]


def read_file(path: Path, options: ImportOptions, said: list[Assumption]) -> list[Source]:
    """Its tables. `said` gains what concerns the file as a whole."""
    suffix = path.suffix.lower()
    if suffix in (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES, ".txt"):
        return _read_tables(path, options)
    if suffix == ".kml":
        return read_kml(path, path.stem)
    if suffix == ".gpx":
        return read_gpx(path)
    if suffix in (".zip", ".kmz"):
        return _read_archive(path, options, said)
    if suffix in MAP_SUFFIXES:
        from .gis import read_gis  # GDAL is slow to load.

        return read_gis(path, options)
    raise FieldhandError(
        f"{path.name} is of a kind that cannot be imported. These can: {listed(SUFFIXES)}."
    )


def _read_tables(path: Path, options: ImportOptions) -> list[Source]:
    """By its content: workbooks get renamed .csv, and loggers write text and call it .xls."""
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(_WORKBOOK_SIGNATURES):
        from .workbooks import read_workbook

        return read_workbook(path, options)
    if start.lstrip().lower().startswith((b"<?xml", b"<html", b"<!doctype", b"<table", b"<ogrvrt")):
        raise FieldhandError(
            f"{path.name} is a web page or other markup, not a table. Save it as .xlsx or .csv."
        )
    source = Source(path.name)
    pieces = delimited.decoded_in_pieces(path.read_bytes(), source, options.encoding)
    source.name = path.stem
    return [delimited.read_pieces(pieces, source, options)]


def _read_archive(path: Path, options: ImportOptions, said: list[Assumption]) -> list[Source]:
    is_kmz = path.suffix.lower() == ".kmz"
    with tempfile.TemporaryDirectory() as folder:
        wanted = (
            (".kml",)
            if is_kmz
            else (*(one for one in _IN_A_ZIP if one != ".kmz"), *SHAPEFILE_PARTS)
        )
        members, passed = archives.unpack(path, Path(folder), wanted)
        if passed and not is_kmz:
            said.append(
                Assumption(
                    f"Left out of {path.name}, as they are not records: {listed(passed, most=5)}."
                )
            )
        if is_kmz:
            return [source for one in members for source in read_kml(one, path.stem)]
        return [
            source
            for one in members
            if one.suffix not in SHAPEFILE_PARTS
            for source in read_file(one, options, said)
        ]
