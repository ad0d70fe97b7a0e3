"""Reads a Word document."""

import io
import re
import zipfile

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from .blocks import BULLET, Block, could_be_heading, depth, mended, table

_MOST_UNPACKED = 500 * 1024**2


def read(content: bytes) -> list[Block]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(one.file_size for one in archive.infolist()) > _MOST_UNPACKED:
            return []
    blocks: list[Block] = []
    styles: dict[str | None, str] = {}
    for part in docx.Document(io.BytesIO(content)).iter_inner_content():
        if isinstance(part, Table):
            rows = [[cell.text for cell in row.cells] for row in part.rows]
            blocks += table(rows, after=blocks[-1] if blocks else None)
        elif text := mended(part.text):
            # Looking a style up is slow, and a document has few.
            if (key := part._p.style) not in styles:  # pyright: ignore[reportPrivateUsage]
                styles[key] = (part.style.name or "") if part.style else ""
            blocks.append(_block(part, text, styles[key]))
    return blocks


def _block(paragraph: Paragraph, text: str, style: str) -> Block:
    if style == "Title":
        return Block("heading", text)
    if (
        (level := re.fullmatch(r"Heading (\d)", style))
        and len(text) < 120
        and not (text.endswith(".") and len(text.split()) > 6)
    ):
        return Block("heading", text, level=int(level[1]))
    indents = paragraph._p.xpath("w:pPr/w:numPr/w:ilvl/@w:val")  # pyright: ignore[reportPrivateUsage]
    is_bold = all(run.bold for run in paragraph.runs if run.text.strip(" :"))
    if could_be_heading(text) and not indents and (is_bold or text.isupper()):
        return Block("heading", text.rstrip(":"), level=6 + (depth(text) or 1))
    if bullet := BULLET.match(text):
        return Block("item", text[bullet.end() :])
    if indents or style.startswith("List"):
        return Block("item", text, level=int(indents[0]) if indents else 0)
    return Block("paragraph", text)
