"""Splits a document into passages, each with its heading and page, and those into sentences."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import PurePath

from .formats import plain
from .formats.blocks import Block

_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))\s+(?=[\"“(*]?(?:[A-Z0-9]|pH))")
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:e\.g|i\.e|al|approx|ca|cf|dr|fig|figs|incl|mr|mrs|no|nr|sp|spp|vs)|^[\d.]+)\.$"
)


@dataclass(frozen=True)
class Passage:
    document: str
    page: int | None
    """From 1; None where the format has no pages."""
    heading: str
    text: str
    """A paragraph or list item, or a table's row with its cells joined by " | "."""
    header: tuple[str, ...] = ()
    """For a table's row, the table's column headings."""
    above: tuple[str, ...] = ()
    """The headings that `heading` comes under, outermost first."""
    lead: str = ""
    """For a list item or a row, the words that introduce it."""
    kind: str = "paragraph"
    """Or "item", or "row"."""


def passages(name: str, content: bytes) -> list[Passage]:
    """In reading order. Empty for a document that has no text, such as a scan."""
    found: list[Passage] = []
    headings: list[Block] = []
    leads: list[Block] = []
    for block in _rejoined(_blocks(name, content)):
        if block.kind == "heading":
            headings = [*(one for one in headings if one.level < block.level), block]
            leads = []
        elif any(map(str.isalnum, block.text)):
            leads = [one for one in leads if _introduces(one, block)]
            *above, heading = [one.text for one in headings] or [""]
            lead = sentences(leads[-1].text)[-1] if leads else ""
            place = (name, block.page, heading)
            found.append(Passage(*place, block.text, block.header, tuple(above), lead, block.kind))
            if block.kind == "item" or block.text.endswith(":"):
                leads.append(block)
    return found or [Passage(name, one.page, "", one.text) for one in headings]


def sentences(text: str) -> list[str]:
    """Joined by spaces, they make the text again."""
    found: list[str] = []
    for part in _SENTENCE_END.split(text):
        if found and _ABBREVIATION.search(found[-1][-12:]):
            found[-1] += f" {part}"
        else:
            found.append(part)
    return found


def _rejoined(blocks: list[Block]) -> list[Block]:
    """Mends sentences that a stray line break cut in two."""
    whole: list[Block] = []
    for block in blocks:
        last = whole[-1] if whole else None
        if (
            last
            and (last.page, block.kind) == (block.page, "paragraph")
            and last.kind in ("paragraph", "item")
            and re.search(r".{50}[a-z,]$", last.text[-51:])
            and re.match(r"[a-z]{2}|\d", block.text)
        ):
            whole[-1] = replace(last, text=f"{last.text} {block.text}")
        else:
            whole.append(block)
    return whole


def _introduces(lead: Block, block: Block) -> bool:
    if lead.kind == "paragraph":
        return block.kind != "paragraph"
    return block.kind == "item" and block.level > lead.level


def _blocks(name: str, content: bytes) -> list[Block]:
    suffix = PurePath(name).suffix.lower()
    if suffix not in (".pdf", ".docx"):
        return plain.read(content)
    if suffix == ".pdf":
        from .formats.pdf import read
    else:
        from .formats.word import read
    try:
        return read(content)
    except Exception:  # A damaged or locked file fails in its reader in many ways.
        logging.getLogger(__name__).info("Could not read %s", name, exc_info=True)
        return []
