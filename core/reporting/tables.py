"""A result's table on paper."""

from collections.abc import Sequence
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Table

from ..drawing.palette import LIGHT
from ..query.headline import cell_words
from ..query.result import Result, ResultColumn
from ..rounds.writer import MARKS
from ..words.text import counted, listed, sentence
from .paper import BOLD, PLAIN, WIDTH, Paper, shortened

COLOURS = {
    "needs action": LIGHT.danger, "unknown": LIGHT.warning, "within limits": LIGHT.accent,
    "overdue": LIGHT.warning, "fault": LIGHT.warning,
}  # fmt: skip
_STATUSES = ("needs action", "unknown", "within limits")
_SIZE, _PADDING, _LONGEST_CELL, _WIDEST_WORD = 8.3, 5, 220, 90
_MOST_COLUMNS = 10
_WRITING_WIDTH, _WRITING_HEIGHT = 95, 23
_RIGHT = 2


def add_result(paper: Paper, result: Result, most_rows: int) -> None:
    rows = range(min(result.row_count, most_rows))
    if rows:
        add_table(paper, result.columns[: result.leading or None], rows)
    if result.row_count > most_rows:
        paper.write(
            f"The first {most_rows:,} of {counted(result.row_count, 'row')} are shown. Export the"
            " answer to have them all.",
            "small",
        )


def _words(paper: Paper, column: ResultColumn, row: int) -> str:
    words = shortened(paper.clean(cell_words(column, row, unit=False)), _LONGEST_CELL)
    return f"{MARKS[words]} {words}" if column.name == "status" and words in _STATUSES else words


def _spans(heading: str, cells: Sequence[str]) -> tuple[float, float]:
    """The width in which no word is broken, and that in which no line is."""
    words = {word for cell in cells for word in cell.split()}
    least = max((stringWidth(w, BOLD, _SIZE) for w in (*words, *heading.split())), default=0)
    most = max((stringWidth(cell, BOLD, _SIZE) for cell in {heading, *cells}), default=0)
    return min(least, _WIDEST_WORD) + 2 * _PADDING + 1, most + 2 * _PADDING + 1


def _widths(spans: Sequence[tuple[float, float]], room: float) -> list[float]:
    """Short columns get all that they want, and long ones share the rest."""
    low, high = 0.0, room
    for _ in range(20):
        cap = (low + high) / 2
        fits = sum(max(least, min(most, cap)) for least, most in spans) <= room
        low, high = (cap, high) if fits else (low, cap)
    return [max(least, min(most, low)) for least, most in spans]


def add_table(
    paper: Paper, columns: Sequence[ResultColumn], rows: Sequence[int], to_fill: Sequence[str] = ()
) -> None:
    """`to_fill` are the headings of empty columns, with room to write in."""
    room = WIDTH - _WRITING_WIDTH * len(to_fill)
    shown = list(columns[:_MOST_COLUMNS])
    headings = [shortened(sentence(column.heading), 60) for column in shown]
    cells = [[_words(paper, column, row) for row in rows] for column in shown]
    spans = [_spans(*pair) for pair in zip(headings, cells, strict=True)]
    while len(shown) > 1 and sum(max(least, min(most, 60)) for least, most in spans) > room:
        for held in (shown, headings, cells, spans):
            held.pop()
    widths = _widths(spans, room)
    spare = WIDTH - sum(widths)
    if to_fill:
        widths += [spare / len(to_fill)] * len(to_fill)
    else:
        # A figure far from its name is hard to read across to.
        shares = max(len(widths), 3 * shown[-1].is_figure)
        widths = [width + spare / shares for width in widths]
    look = _look(bool(to_fill), len(shown))
    body: list[list[Any]] = []
    for place, (column, texts) in enumerate(zip(shown, cells, strict=True)):
        fits = widths[place] - 2 * _PADDING
        body.append([
            text if stringWidth(text, BOLD, _SIZE) <= fits else paper.paragraph(text, size=_SIZE)
            for text in texts
        ])  # fmt: skip
        if column.is_figure:
            look.append(("ALIGN", (place, 0), (place, -1), "RIGHT"))
        elif place and shown[place - 1].is_figure and not to_fill and spare > 15 * len(widths):
            look.append(("LEFTPADDING", (place, 0), (place, -1), _PADDING + 14))
        for line, text in enumerate(texts, 1) if column.name == "status" else ():
            if text[2:] in _STATUSES:
                at = (place, line)
                look += [
                    ("TEXTCOLOR", at, at, HexColor(COLOURS[text[2:]])),
                    ("FONTNAME", at, at, BOLD),
                ]
    top = [
        paper.paragraph(text, "subheading", size=_SIZE, alignment=_RIGHT * is_figure)
        for text, is_figure in (
            *zip(headings, (column.is_figure for column in shown), strict=True),
            *((shortened(text, 60), False) for text in to_fill),
        )
    ]
    lines = [[*line, *[""] * len(to_fill)] for line in zip(*body, strict=True)]
    tall = [0, *[_WRITING_HEIGHT] * len(lines)] if to_fill else None
    table = Table(
        [top, *lines], widths, style=look, repeatRows=1, hAlign="LEFT", minRowHeights=tall
    )
    paper.add(table)
    if left := [column.label for column in columns[len(shown) :]]:
        paper.write(f"No room for these columns: {listed(left, most=8)}.", "small")


def _look(is_ruled: bool, printed: int) -> list[Any]:
    everywhere, line = ((0, 0), (-1, -1)), HexColor(LIGHT.muted if is_ruled else LIGHT.line)
    look: list[Any] = [
        ("FONT", *everywhere, PLAIN, _SIZE, _SIZE * 1.35),
        ("TEXTCOLOR", *everywhere, HexColor(LIGHT.text)),
        ("VALIGN", *everywhere, "MIDDLE"),
        ("LEFTPADDING", *everywhere, _PADDING),
        ("RIGHTPADDING", *everywhere, _PADDING),
        ("BACKGROUND", (0, 0), (-1, 0), HexColor(LIGHT.tint)),
        ("LINEBELOW", *everywhere, 0.4, line),
    ]
    if is_ruled:
        look += [("BOX", *everywhere, 0.4, line), ("LINEBEFORE", (printed, 0), (-1, -1), 0.4, line)]
    return look
