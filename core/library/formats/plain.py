"""Reads Markdown and plain text."""

import re
from itertools import groupby

from .blocks import BULLET, Block, could_be_heading, depth, mended, table

_HASHES = re.compile(r"\s{0,3}(#{1,6})\s+(.*)")
_RULE = re.compile(r"[\s|:+]*[-=_*~]{3}[-=_*~\s|:+]*|\s*```.*")
_LABELLED = re.compile(r"\s*[\w()/%°. -]{1,30}(:|\s=|\s[-–—])\s")
_GAP = re.compile(r"\t+|(?<![.!?]) {2,}| {3,}")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,3}|`)(?=\S)(.{1,300}?)(?<=\S)\1(?!\w)")
_LINK = re.compile(r"!?\[([^\][]{0,200})\]\([^()]{0,500}\)")
_BOLD_LINE = re.compile(r"\s*(\*\*|__)[^*_]+\1:?\s*")
_SHORT_LINE = 45


def read(content: bytes) -> list[Block]:
    lines = _decoded(content).splitlines()
    blocks: list[Block] = []
    for is_text, run in groupby(lines, key=lambda line: bool(line.strip())):
        if is_text:
            blocks += _run(list(run))
    return blocks


def _decoded(content: bytes) -> str:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def _bare(text: str) -> str:
    return mended(_EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text)))


def _cells(line: str) -> list[str]:
    if "|" in line:
        return [_bare(cell) for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
    return [] if BULLET.match(line) else [_bare(cell) for cell in _GAP.split(line.strip())]


def _table_end(lines: list[str], start: int) -> int:
    width, end = len(_cells(lines[start])), start + 1
    if width < 2:
        return start
    while end < len(lines) and (_RULE.fullmatch(lines[end]) or len(_cells(lines[end])) > 1):
        end += 1
    return end if end > start + 1 else start


def _heading(lines: list[str], at: int) -> Block | None:
    line, following = lines[at], lines[at + 1] if at + 1 < len(lines) else ""
    if hashes := _HASHES.match(line):
        return Block("heading", _bare(hashes[2].rstrip("# ")), level=len(hashes[1]))
    text = _bare(line)
    if not could_be_heading(text):
        return None
    if re.fullmatch(r"\s*(={3,}|-{3,})\s*", following):
        return Block("heading", text, level=1 if "=" in following else 2)
    is_marked = _BOLD_LINE.fullmatch(line) or (text.replace("pH", "").isupper() and len(text) > 3)
    if at == 0 and is_marked:
        return Block("heading", text.rstrip(":"), level=6 + (depth(text) or 1))
    # Short steps of a numbered list look the same, but are followed by more of their kind.
    if at == 0 and (deep := depth(text)) and len(text.split()) < 7 and depth(following) != deep:
        is_wrapped = following.strip()[:1].islower()
        return None if is_wrapped else Block("heading", text, level=6 + deep)
    opens_prose = at == 0 and len(following) > _SHORT_LINE and following[0].isupper()
    is_title = (
        (len(lines) == 1 or opens_prose) and len(text.split()) < 5 and not re.search(r"[\d:]", text)
    )
    return Block("heading", text, level=10) if is_title and not BULLET.match(line) else None


def _starts_afresh(before: str, line: str) -> bool:
    if depth(line.strip()) and before.rstrip().endswith((".", ":")):
        return True
    if _LABELLED.match(line) and (_LABELLED.match(before) or before.rstrip().endswith((".", ":"))):
        return True
    return len(before.strip()) < _SHORT_LINE and line.strip()[:1].isupper()


def _run(lines: list[str]) -> list[Block]:
    """Lines with no blank one between them."""
    lines = [re.sub(r"^\s*(> ?)+(?=\D\D)", "", line) for line in lines]
    blocks: list[Block] = []
    held: list[str] = []

    def close() -> None:
        if held:
            bullet = BULLET.match(held[0])
            text = _bare(" ".join(held)[bullet.end() if bullet else 0 :])
            indent = len(held[0]) - len(held[0].lstrip())
            blocks.append(Block("item" if bullet else "paragraph", text, level=indent))
            held.clear()

    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if _RULE.fullmatch(line):
            close()
        elif not _HASHES.match(line) and (last := _table_end(lines, at)) > at:
            close()
            end = last
            blocks += table([_cells(one) for one in lines[at:end] if not _RULE.fullmatch(one)])
        elif heading := _heading(lines, at):
            close()
            blocks.append(heading)
        else:
            if BULLET.match(line) or (held and _starts_afresh(held[-1], line)):
                close()
            held.append(line)
        at = end
    close()
    return blocks
