"""A document as people see it, with a quote marked."""

import re
from dataclasses import dataclass

import numpy as np

from .formats.blocks import mended
from .splitting import Passage

_SCALE = 1.5
_MOST_PIXELS_ACROSS = 2400
_MARKER = np.array([1, 0.93, 0.45])


@dataclass(frozen=True)
class Page:
    number: int
    count: int
    pixels: np.ndarray
    """Rows of RGB."""
    marked_at: int | None
    """The row at which the quote begins."""


@dataclass(frozen=True)
class Line:
    text: str
    is_heading: bool = False
    marked: tuple[int, int] | None = None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", mended(text))


def page_of(content: bytes, number: int, quote: str = "") -> Page:
    import pypdfium2 as pdfium

    from .formats.pdf import ONE_AT_A_TIME

    with ONE_AT_A_TIME:
        document = pdfium.PdfDocument(content)
        try:
            number = min(max(number, 1), len(document))
            page = document[number - 1]
            scale = min(_SCALE, _MOST_PIXELS_ACROSS / max(page.get_size()))
            bitmap = page.render(scale, rev_byteorder=True)  # pyright: ignore[reportArgumentType]
            pixels = bitmap.to_numpy()[:, :, :3].copy()
            text, place = page.get_textpage(), bitmap.get_posconv(page)
            codes = (
                pdfium.raw.FPDFText_GetUnicode(text.raw, at) for at in range(text.count_chars())
            )
            # Mending needs a letter to stand beside.
            spelt = [_letters(f"a{chr(min(code, 0x10FFFF))}")[1:] for code in codes]
            owners = [at for at, letters in enumerate(spelt) for _ in letters]
            marks = np.zeros(pixels.shape[:2], bool)
            for start, end in _spans("".join(spelt), quote):
                first, last = owners[start], owners[end - 1]
                for at in range(text.count_rects(first, last - first + 1)):
                    left, bottom, right, top = text.get_rect(at)
                    corners = place.to_bitmap(left, top), place.to_bitmap(right, bottom)
                    (x0, x1), (y0, y1) = np.sort(corners, axis=0).T
                    marks[max(y0 - 3, 0) : max(y1 + 3, 0), max(x0 - 3, 0) : max(x1 + 3, 0)] = True
            pixels[marks] = pixels[marks] * _MARKER
            marked_at = int(marks.any(axis=1).argmax()) if marks.any() else None
            return Page(number, len(document), pixels, marked_at)
        finally:
            document.close()


def _spans(letters: str, quote: str) -> list[tuple[int, int]]:
    """Where its lines are among a page's letters; for a row that wraps, where its cells are."""
    spans: list[tuple[int, int]] = []
    for line in quote.splitlines():
        for part in map(_letters, [line] if _letters(line) in letters else line.split(" | ")):
            start = letters.find(part, spans[-1][1] if spans else 0)
            if part and start >= 0:
                spans.append((start, start + len(part)))
    return spans


def lines_of(passages: list[Passage], quote: str = "", heading: str = "") -> list[Line]:
    """For the formats that have no pages."""
    wanted = [line for line in quote.splitlines() if line]
    holders = [at for at, one in enumerate(passages) if wanted and wanted[0] in one.text]
    first = next((at for at in holders if heading.startswith(passages[at].heading)), None)
    first = holders[0] if first is None and holders else first
    lines: list[Line] = []
    path, header = (), ()
    for at, one in enumerate(passages):
        lines += [Line(new, True) for new in (*one.above, one.heading) if new and new not in path]
        if one.header and one.header != header:
            lines.append(Line(" | ".join(one.header), True))
        path, header = (*one.above, one.heading), one.header
        text, marked = f"{'• ' * (one.kind == 'item')}{one.text}", None
        if first is not None and 0 <= at - first < len(wanted) and wanted[at - first] in text:
            start = text.index(wanted[at - first])
            marked = start, start + len(wanted[at - first])
        lines.append(Line(text, marked=marked))
    return lines
