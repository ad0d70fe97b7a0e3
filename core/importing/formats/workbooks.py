"""Excel and LibreOffice workbooks, every sheet."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import FieldhandError
from ...words import meanings
from ...words.numbers import exact
from .. import bounds
from ..coded import Line, Rows
from ..layout import Grid, table_of
from ..options import NONE, ImportOptions
from ..source import Source
from .archives import check_size

_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})[0-9]+"[^>/]*>')
_ROW = re.compile(rb'<c r="[A-Z]+([0-9]{5,})"[^>/]*>')
_ERROR_CELL = re.compile(rb'<c [^>]*t="e"')
_UNWORKED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_CHUNK = 1 << 22


def read_workbook(path: Path, options: ImportOptions) -> list[Source]:
    try:
        errors = _check_extent(path) if zipfile.is_zipfile(path) else 0
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            found = list(_sheets(book, options))
    except PasswordError:
        raise FieldhandError(f"{path.name} has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError):
        raise FieldhandError(
            f"{path.name} is damaged or incomplete, and cannot be read as a workbook."
        ) from None
    if errors and (first := next((source for source in found if source.rows), None)):
        first.warn(
            f"Cells that hold a formula's error, such as #DIV/0!, or a formula that was never"
            f" worked out, are blank: {errors:,} in the workbook."
        )
    return found


def _check_extent(path: Path) -> int:
    """A sheet is read as one block, so a stray cell in its far corner could use up all memory.

    Returns how many cells hold errors or no result, which the library gives as blanks.
    """
    errors = 0
    with zipfile.ZipFile(path) as archive:
        check_size(archive, path.name)
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            columns, rows = 26, 10_000
            with archive.open(name) as sheet:
                while chunk := sheet.read(_CHUNK) + sheet.readline(4096):
                    columns = max([columns, *map(_column_number, set(_FAR_COLUMN.findall(chunk)))])
                    rows = max([rows, *map(int, _ROW.findall(chunk)[-1:])])
                    errors += len(_ERROR_CELL.findall(chunk))
                    errors += len(_UNWORKED.findall(chunk)) if b"</f>" in chunk else 0
            bounds.check(path.name, "cells", columns * rows)
    return errors


def _column_number(letters: bytes) -> int:
    return sum(
        (letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))
    )


def _sheets(book: CalamineWorkbook, options: ImportOptions) -> Iterator[Source]:
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            source = Source(
                about.name, is_sheet=True, is_hidden=about.visible != SheetVisibleEnum.Visible
            )
            table_of(_grid(book.get_sheet_by_name(about.name)), options, source)
            _tell_of_fractions(source)
            yield source


def _tell_of_fractions(source: Source) -> None:
    """A cell that shows 85% holds 0.85, and the library does not give us its format."""
    for header, cells in source.columns.items():
        if (source.units.get(header) or meanings.split_unit(header)[1]) != "%":
            continue
        numbers = [cell for cell in cells if isinstance(cell, float)]
        if numbers and 0 < max(numbers) <= 1:
            source.warn(
                f"No value of {header} is over 1. If the sheet shows {exact(max(numbers))} as"
                f" {max(numbers):.0%}, they are fractions, not percentages.",
                ("They are fractions", {"units": {header: NONE}}),
            )


def _grid(sheet: CalamineSheet) -> Grid:
    top, left = sheet.start or (0, 0)
    rows: list[Line] = [
        [cell if isinstance(cell, (str, float)) else _plain(cell) for cell in row]
        for row in sheet.to_python()
    ]
    kept = [at for at, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
    merges = [
        (column - left, first + 1, last + 1)
        for (first, column), (last, _) in sheet.merged_cell_ranges or ()
        if last > first
    ]
    return Grid(
        sheet.name, Rows.of([[rows[at] for at in kept]]), [top + at + 1 for at in kept], merges
    )


def _plain(cell: object) -> str | float:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int):
        return float(cell) if abs(cell) < 2**53 else str(cell)
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds() // 3600:02.0f}:{cell.total_seconds() % 3600 // 60:02.0f}"
    if isinstance(cell, datetime):
        # A spreadsheet's 06:30 is a fraction of a day, and may come back as 06:29:59.9997.
        cell = (cell + timedelta(milliseconds=500)).replace(microsecond=0)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
