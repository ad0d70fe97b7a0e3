"""Rows on the clipboard, for a spreadsheet."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

import numpy as np
from PySide6.QtCore import QByteArray, QStringListModel
from PySide6.QtWidgets import QApplication

from ..core.query.result import ResultColumn
from ..core.query.sheets import inert, spreadsheet_parts

_MOST_CELLS_AS_HTML = 20_000
_STAYS_TEXT = ' sdnum="1033;0;@" style="mso-number-format:\'\\@\'"'
"""For LibreOffice and for Excel, which would make 104 of 0104, and a date of 1-2."""


def encoded(columns: Sequence[ResultColumn], rows: np.ndarray) -> dict[str, QByteArray]:
    """By MIME type. The clipboard takes these as they are; one long string would stall it."""
    forms = {"text/plain": spreadsheet_parts(columns, rows)}
    if len(columns) * len(rows) <= _MOST_CELLS_AS_HTML:
        forms["text/html"] = _html_parts(columns, rows)
    packed = {kind: QByteArray() for kind in forms}
    for kind, parts in forms.items():
        for part in parts:
            packed[kind].append(QByteArray(part.encode(errors="replace")))
    return packed


def _html_parts(columns: Sequence[ResultColumn], rows: np.ndarray) -> Iterator[str]:
    def cells(column: ResultColumn) -> list[str]:
        marks = _STAYS_TEXT if column.values.kind == "text" else ""
        texts = map(inert, column.values.take(rows).cells())
        return [f"<td{marks}>{escape(text)}</td>" for text in texts]

    headings = "".join(f"<th>{escape(inert(column.heading))}</th>" for column in columns)
    yield f'<html><head><meta charset="utf-8"></head><body><table><tr>{headings}</tr>'
    yield "".join(f"<tr>{''.join(line)}</tr>" for line in zip(*map(cells, columns), strict=True))
    yield "</table></body></html>"


def put(forms: Mapping[str, QByteArray]) -> None:
    # Made by Qt: the clipboard can outlive Python, and then crashes on one that Python made.
    maker = QStringListModel([""])
    content = maker.mimeData([maker.index(0)])
    content.clear()
    for kind, packed in forms.items():
        content.setData(kind, packed)
    QApplication.clipboard().setMimeData(content)
