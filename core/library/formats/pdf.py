"""Reads a PDF, whose paragraphs, headings and tables show only in where its letters stand."""

import ctypes
import re
import threading
from collections import Counter
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .blocks import BULLET, Block, could_be_heading, depth, mended, table

ONE_AT_A_TIME = threading.RLock()
"""PDFium must never be entered by two threads at once."""

_BROKEN_WORD = "\x02\ufffe"
_PAGE_NUMBER = re.compile(r"(page\s*)?\d+(\s*(of|/)\s*\d+)?|- ?\d+ ?-", re.IGNORECASE)
_CONTENTS = re.compile(r"(\. ?){6}")


@dataclass
class Piece:
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass
class Line:
    page: int
    top: float
    size: float
    is_bold: bool
    pieces: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces).strip()

    @property
    def left(self) -> float:
        return self.pieces[0].left

    @property
    def right(self) -> float:
        return self.pieces[-1].right


def read(content: bytes) -> list[Block]:
    pages: list[list[Line]] = []
    with ONE_AT_A_TIME:
        document = pdfium.PdfDocument(content)
        try:
            for number, page in enumerate(document, 1):
                pages.append(_lines(page.get_textpage(), number))
                page.close()
        finally:
            document.close()
    lines = _without_margins(pages)
    return _blocks(lines) if lines else []


def _is_bold(text: pdfium.PdfTextPage, at: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text.raw, at, name, len(name), None)
    return bool(re.search(rb"(?i)bold|black|cmbx", name.value))


def _lines(text: pdfium.PdfTextPage, page: int) -> list[Line]:
    lines: list[Line] = []
    line, box, gap = None, raw.FS_RECTF(), ""
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text.raw, at)
        letter = chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else ""
        if not letter.strip():
            gap = " "
            continue
        raw.FPDFText_GetLooseCharBox(text.raw, at, box)
        size = max(box.top - box.bottom, 1)
        if line is None or abs(box.top - line.top) > 0.7 * max(size, line.size):
            line = Line(page, box.top, size, True, [Piece("", box.left, box.left)])
            lines.append(line)
            gap = ""
        piece = line.pieces[-1]
        is_label = len(line.pieces) == 1 and _is_label(piece.text)
        if box.left - piece.right > 0.8 * size and not is_label:
            piece, gap = Piece("", box.left, box.left), ""
            line.pieces.append(piece)
        if letter.isalpha() and (gap or not piece.text[-1:].isalpha()):
            line.is_bold = line.is_bold and _is_bold(text, at)
        if letter.isalpha() and not any(map(str.isalpha, line.pieces[0].text)):
            line.size = size
        piece.text += gap + letter
        piece.right, gap = box.right, ""
    return lines


def _is_label(text: str) -> bool:
    """A bullet or a section's number, which a tab sets apart from its words."""
    return len(text) < 9 and bool(
        BULLET.fullmatch(f"{text} ") or re.fullmatch(r"\d+(\.\d+)+\.", text)
    )


def _without_margins(pages: list[list[Line]]) -> list[Line]:
    """Drops running heads, page numbers and lists of contents."""

    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.top / 4)

    edges = [[*lines[:5], *lines[-2:]] for lines in pages]
    seen = Counter(one for lines in edges for one in set(map(shape, lines)))
    running = {
        id(line)
        for lines in edges
        for line in lines
        if seen[shape(line)] > max(1, len(pages) / 2)
        and (len(pages) > 3 or "page" in line.text.lower())
    }
    running |= {
        id(line) for lines in pages for line in lines[:1] + lines[-1:]
        if _PAGE_NUMBER.fullmatch(line.text)
    }  # fmt: skip
    return [
        line
        for lines in pages
        for line in lines
        if id(line) not in running and not _CONTENTS.search(line.text)
    ]


def _joined(parts: list[str]) -> str:
    return mended(re.sub(f"[{_BROKEN_WORD}] ", "", " ".join(parts)))


def _rows(lines: list[Line], start: int) -> tuple[list[list[str]], int]:
    """The table whose first row is at `start`, and the line after its last."""
    first = lines[start]
    heads = first.pieces
    rows = [[[piece.text] for piece in heads]]
    end, last_column = start + 1, len(heads) - 1
    while end < len(lines) and (line := lines[end]).page == first.page:
        lowest = min(one.top for one in lines[max(start, end - 8) : end])
        columns = [_column(heads, piece) for piece in line.pieces]
        is_alone = len(line.pieces) == 1 and columns == [0]
        is_prose = is_alone and (line.right > heads[1].left or line.size > 1.1 * first.size)
        if is_prose or lowest - line.top > 4 * line.size:
            break
        is_wrapped = len(columns) < sum(map(bool, rows[-1])) and line.text[:1].islower()
        if columns[0] == 0 and last_column > 0 and not is_wrapped:
            rows.append([[] for _ in heads])
        for column, piece in zip(columns, line.pieces, strict=True):
            rows[-1][column].append(piece.text)
        end, last_column = end + 1, columns[-1]
    if not any(rows[-1][1:]):
        end -= len(rows.pop()[0])
    return [[_joined(cell) for cell in row] for row in rows], end


def _column(heads: list[Piece], piece: Piece) -> int:
    overlaps = [min(head.right, piece.right) - max(head.left, piece.left) for head in heads]
    return next((at for at, one in enumerate(overlaps) if one > 0), overlaps.index(max(overlaps)))


def _heading(lines: list[Line], at: int, usual: float) -> Block | None:
    line, following = lines[at], lines[at + 1 : at + 2]
    beside = [*lines[max(0, at - 2) : at], *lines[at + 1 : at + 3]]
    text = _joined([line.text])
    runs_on = any(re.match(r"[a-z]{2}", one.text) for one in following)
    is_large = line.size > 1.12 * usual
    if not could_be_heading(text) or (runs_on and not (is_large or line.is_bold)):
        return None
    if len(line.pieces) > 1 + bool(depth(text)) or (BULLET.match(text) and not depth(text)):
        return None
    # The steps of a numbered list come one after another; the heads of sections do not.
    is_a_step = len(text.split()) > 6 or any(depth(one.text) == 1 for one in beside)
    is_numbered = (depth(text) or 0) > is_a_step
    if is_large or line.is_bold or is_numbered or (text.isupper() and len(text) > 5):
        level = depth(text) or (0 if line.size > 1.4 * usual else 1 if is_large else 4)
        return Block("heading", text.rstrip(":"), line.page, level)
    return None


def _continues(held: list[Line], line: Line, margin: float) -> bool:
    last = held[-1]
    if line.page != last.page:
        return False
    if last.text[-1] in _BROKEN_WORD:
        return True
    if not 0 < last.top - line.top < 2.2 * line.size:
        return False
    is_full = last.right + (len(line.text.split()[0]) + 2) * 0.55 * line.size > margin
    if BULLET.match(line.text) and not (
        line.text[0].isalnum() and last.text[-1].isalpha() and is_full
    ):
        return False
    if not last.text.endswith((".", ":", "!", "?")) and not line.text[0].isupper():
        return True
    spacing = held[-2].top - last.top if len(held) > 1 else 1.3 * line.size
    return is_full and last.top - line.top < 1.2 * spacing


def _blocks(lines: list[Line]) -> list[Block]:
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[round(line.size * 4)] += len(line.text)
    usual = sizes.most_common(1)[0][0] / 4
    blocks: list[Block] = []
    held: list[Line] = []

    def close() -> None:
        if held:
            text = _joined([line.text for line in held])
            bullet = BULLET.match(text)
            kind, text = ("item", text[bullet.end() :]) if bullet else ("paragraph", text)
            blocks.append(Block(kind, text, held[0].page, round(held[0].left / 8)))
            held.clear()

    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        near = [one for one in lines[max(0, at - 6) : at + 6] if abs(one.left - line.left) < 60]
        heading = _heading(lines, at, usual)
        rows, last = _rows(lines, at) if len(line.pieces) > 1 and not heading else ([], end)
        if len(rows) > 1:
            close()
            is_new_page = bool(blocks) and blocks[-1].page != line.page
            blocks += table(rows, line.page, blocks[-1] if is_new_page else None)
            end = last
        elif heading:
            close()
            blocks.append(heading)
        else:
            if held and not _continues(held, line, max(one.right for one in near)):
                close()
            held.append(line)
        at = end
    close()
    return blocks
