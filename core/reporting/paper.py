"""An A4 document, built from the top down. Whatever text it is given stays text."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import matplotlib
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    PageTemplate,
    Paragraph,
    Spacer,
    Table,
)

from ..drawing.palette import LIGHT
from ..errors import FieldhandError
from ..files import written_whole
from ..project.recognising import is_project
from ..words.text import counted

MARGIN = 46
WIDTH = A4[0] - 2 * MARGIN
_HEIGHT = A4[1] - 50 - MARGIN
_MOST_KEPT_TOGETHER = 0.6 * _HEIGHT
PLAIN, BOLD = "DejaVuSans", "DejaVuSans-Bold"
_LONGEST_TEXT = 4000
# Each style's font, size, colour, and space before and after.
_STYLES = {
    "title": (BOLD, 20, LIGHT.accent, 0, 2),
    "subtitle": (PLAIN, 10.5, LIGHT.muted, 0, 10),
    "heading": (BOLD, 12.5, LIGHT.accent, 14, 5),
    "subheading": (BOLD, 9.8, LIGHT.text, 8, 3),
    "body": (PLAIN, 9.5, LIGHT.text, 0, 4),
    "caution": (PLAIN, 8.8, LIGHT.warning, 0, 3),
    "small": (PLAIN, 7.8, LIGHT.muted, 0, 5),
}


@cache
def _letters() -> frozenset[int]:
    """Loads the fonts, and says what they can print."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    fonts = [TTFont(name, str(folder / f"{name}.ttf")) for name in (PLAIN, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


class Paper:
    def __init__(self, title: str, subtitle: str) -> None:
        self._printable, self._lacks_letters = _letters(), False
        self._title, self._subtitle = self.clean(title), self.clean(subtitle)
        self._story: list[Flowable] = []
        self.write(title, "title")
        self.write(subtitle, "subtitle")

    def clean(self, text: str) -> str:
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        self._lacks_letters |= not self._printable.issuperset(map(ord, text))
        return text

    def paragraph(self, text: str, style: str = "body", **changes: Any) -> Paragraph:
        font, size, colour, before, after = _STYLES[style]
        size = changes.pop("size", size)
        look: dict[str, Any] = {
            "fontName": font, "fontSize": size, "leading": size * 1.35, "spaceBefore": before,
            "textColor": HexColor(changes.pop("colour", colour)), "spaceAfter": after,
        }  # fmt: skip
        words = escape(shortened(self.clean(text), _LONGEST_TEXT))
        return Paragraph(words, ParagraphStyle(style, **look | changes))

    def write(self, text: str, style: str = "body", room: float = 0, **changes: Any) -> None:
        """With `room`, it starts a new page unless that many points of this one are left."""
        if room := room or {"heading": 100, "subheading": 70}.get(style, 0):
            self._story.append(CondPageBreak(room))
        lines = [line for line in text.splitlines() if line.strip()]
        self._story += [self.paragraph(line, style, **changes) for line in lines]

    def add(self, part: Flowable, gap: float = 6) -> None:
        self._story += [part, Spacer(0, gap)]

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is added meanwhile starts a new page, if that saves it from being split."""
        start = len(self._story)
        yield
        parts = [part for part in self._story[start:] if not isinstance(part, CondPageBreak)]
        tall = sum(
            part.wrap(WIDTH, _HEIGHT)[1] + part.getSpaceBefore() + part.getSpaceAfter()
            for part in parts
        )
        if tall < _MOST_KEPT_TOGETHER:
            self._story[start:] = [CondPageBreak(tall), *parts]

    def panel(self, parts: Sequence[Flowable], colour: str = LIGHT.accent) -> None:
        """Set off by a bar down its side."""
        look = [
            ("LINEBEFORE", (0, 0), (0, -1), 2.5, HexColor(colour)),
            ("BACKGROUND", (0, 0), (-1, -1), HexColor(LIGHT.window)),
            ("LEFTPADDING", (0, 0), (-1, -1), 9),
            ("TOPPADDING", (0, 0), (-1, -1), 5),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
        ]
        self.add(Table([[list(parts)]], [WIDTH], style=look, splitInRow=1))

    def _build(self, pages: int) -> tuple[bytes, int]:
        def footer(canvas: Canvas, document: BaseDocTemplate) -> None:
            canvas.setStrokeColor(HexColor(LIGHT.line))
            canvas.line(MARGIN, 40, MARGIN + WIDTH, 40)
            canvas.setFont(PLAIN, 7.5)
            canvas.setFillColor(HexColor(LIGHT.muted))
            canvas.drawString(MARGIN, 28, shortened(f"{self._title} · {self._subtitle}", 90))
            canvas.drawRightString(MARGIN + WIDTH, 28, f"Page {canvas.getPageNumber()} of {pages}")

        packed = io.BytesIO()
        frame = Frame(MARGIN, 50, WIDTH, _HEIGHT, 0, 0, 0, 0)
        document = BaseDocTemplate(
            packed, pagesize=A4, title=self._title, author="", subject="", creator="Fieldhand"
        )
        document.addPageTemplates([PageTemplate(frames=[frame], onPage=footer)])
        for part in self._story:
            vars(part).pop("_postponed", None)  # Left by the last build, it would fail this one.
        document.build(list(self._story))
        return packed.getvalue(), document.page

    def save(self, path: Path, replace: bool) -> str:
        """Returns a sentence on what was saved."""
        if path.suffix.lower() != ".pdf":
            raise FieldhandError("The file's name must end in .pdf.")
        if is_project(path):
            raise FieldhandError(f"{path.name} is a Fieldhand project, and was left as it is.")
        while isinstance(self._story[-1], Spacer):  # It could spill onto an empty page.
            self._story.pop()
        with written_whole(path, replace) as draft:
            pages = self._build(0)[1]  # Once to count the pages, and once to number them.
            draft.write_bytes(self._build(pages)[0])
        lacking = " Its font lacks some of your letters, which show as boxes." * self._lacks_letters
        return f"Saved {path.name}: {counted(pages, 'page')}.{lacking}"
