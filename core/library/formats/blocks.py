"""What each format is read into: headings, paragraphs, list items and rows."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

BULLET = re.compile(r"\s*(?:[-*+–—]\s+|[•◦▪■●○·‣➢►\uf000-\uf0ff]\s*|\(?(?:\d{1,2}|[a-z])[.)]\s+)")
NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,3})(?:\.\s*|\s+)(?=[A-Z]|pH)(?!\w+ \d{4}\b)")
_LONGEST_HEADING = 9

# Calibri's ligatures come out of some PDFs as these letters of other alphabets.
_STRAYS = {"Ɵ": "ti", "Ʃ": "tt", "Ō": "ft", "ƫ": "tti", "ƞ": "tf", "Ĩ": "f", "ĸ": "ffi"}
_STRAY = re.compile(f"(?<=[A-Za-z])[{''.join(_STRAYS)}]|[Ɵƫƞ](?=[a-z])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe]")


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "row"]
    text: str
    page: int | None = None
    level: int = 0
    """How deep a heading or an item is."""
    header: tuple[str, ...] = ()


def mended(text: str) -> str:
    """On one line, with ligatures spelt out."""
    text = _LIGATURE.sub(lambda one: unicodedata.normalize("NFKC", one[0]), text)
    text = _STRAY.sub(lambda one: _STRAYS[one[0]], text)
    return " ".join(_UNSEEN.sub("", text).split())


def could_be_heading(text: str) -> bool:
    words = text.split()
    has_words = any(len(word) > 1 and word[:2].isalpha() for word in words)
    is_open = text.endswith((".", ",", ";", "!")) or (text[:1].islower() and text[:2] != "pH")
    return has_words and len(words) <= _LONGEST_HEADING and not is_open


def depth(heading: str) -> int | None:
    """2 for “3.1 Feeding”."""
    number = NUMBERED.match(heading)
    return number[1].count(".") + 1 if number else None


def table(
    rows: list[list[str]], page: int | None = None, after: Block | None = None
) -> list[Block]:
    """The first row heads the others, unless it holds figures as they do."""
    rows = [[mended(cell) for cell in row] for row in rows if any(map(str.strip, row))]
    if rows and after and after.kind == "row" and len(after.header) == len(rows[0]):
        # A table that goes on over the page.
        rows = [list(after.header), *(row for row in rows if tuple(row) != after.header)]
    has_header = len(rows) > 1 and not any(
        re.match(r"[<>≤≥]?\s*\d", cell) or len(cell) > 60 for cell in rows[0]
    )
    header = tuple(rows[0]) if has_header else ()
    return [
        Block("row" if len(row) > 1 else "paragraph", " | ".join(row), page, header=header)
        for row in rows[has_header:]
    ]
