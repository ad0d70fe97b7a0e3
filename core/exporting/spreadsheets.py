"""CSV and Excel. Text stays text in both."""

import csv
import io
import re
import traceback
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FieldhandError
from ..project.values import Values
from ..query.sheets import inert
from .sheet import Sheet

if TYPE_CHECKING:
    from xlsxwriter import Workbook

_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
_EXCEL_FIRST_DAY = "1900-03-01"
_FORMATS = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss"}


def write_csv(sheet: Sheet, path: Path) -> None:
    columns = sheet.with_positions().columns
    # With a byte-order mark, or Excel takes it for Windows-1252.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, columns))
        writer.writerows(zip(*(map(inert, held.cells()) for held in columns.values()), strict=True))


def write_xlsx(sheet: Sheet, path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    columns = sheet.with_positions().columns
    if len(sheet) > _EXCEL_ROWS:
        raise FieldhandError(
            f"Excel holds at most {_EXCEL_ROWS:,} rows, and this has {len(sheet):,}. Save it as"
            " CSV or GeoPackage."
        )
    for header, held in columns.items():
        if max(map(len, held.words), default=0) > _EXCEL_CHARACTERS:
            raise FieldhandError(
                f"Some cells of {header} are longer than Excel allows. Save it as CSV"
                " or GeoPackage."
            )
    packed = io.BytesIO()
    try:
        with xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": path.parent}) as book:
            _add_page(book, sheet.name, columns)
    except FileCreateError as error:
        # Lets go of the half-made archive now, while it can still be closed quietly.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _add_page(book: "Workbook", name: str, columns: dict[str, Values]) -> None:
    page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", "_", name)[:31])
    bold = book.add_format({"bold": True, "bottom": 1})
    styles = [
        book.add_format({"num_format": _FORMATS[held.kind]}) if held.kind in _FORMATS else None
        for held in columns.values()
    ]
    for at, (header, held) in enumerate(columns.items()):
        page.write_string(0, at, header, bold)
        page.set_column(
            at,
            at,
            min(max(len(header), *(len(str(cell)) for cell in held.cells(slice(50))), 6) + 2, 50),
        )
    page.freeze_panes(1, 0)
    for row, cells in enumerate(zip(*(held.cells() for held in columns.values()), strict=True), 1):
        for at, cell in enumerate(cells):
            if isinstance(cell, str) and styles[at] and cell >= _EXCEL_FIRST_DAY:
                page.write_datetime(row, at, datetime.fromisoformat(cell), styles[at])
            elif isinstance(cell, str):
                page.write_string(row, at, cell)
            elif cell is not None:
                page.write(row, at, cell)
