"""Finds the table in a sheet: under its titles, with its headers and units, above its totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..words import meanings, units
from ..words.text import counted
from . import bounds, wordlists
from .coded import Rows
from .columns import is_blank
from .figures import read_figure
from .filling import Merge, fill_down
from .footers import find_non_records
from .moments import read_moment
from .options import ImportOptions, given_for
from .sections import find_sections
from .source import Source, row_words, tidied

_TOP = 40
"""The headers are looked for in this many rows."""
_SAMPLE = 300
_SERIAL_NUMBERS = re.compile(r" ?\(LGR S/N:[^(),]*(?:, SEN S/N:[^(),]*)?\)$")
"""A HOBO logger writes these after the unit, where they would hide it."""


@dataclass
class Grid:
    """A sheet or a text file, cell by cell. Its rows are of equal length."""

    name: str
    rows: Rows
    lines: Sequence[int]
    """The number of each row in the file. Empty rows are left out."""
    merges: list[Merge] = field(default_factory=list)

    def filled(self, row: int) -> dict[int, str]:
        return {
            at: text
            for at, cell in enumerate(self.rows[row])
            if (text := tidied(cell)) and not is_blank(text)
        }

    @cached_property
    def width(self) -> int:
        """How many columns the body uses."""
        return max(len(self.filled(row)) for row in range(min(len(self.rows), _SAMPLE)))

    @cached_property
    def figure_columns(self) -> set[int]:
        """Those in which most of the lower rows hold numbers or dates."""
        body = range(min(len(self.rows) // 2, _TOP), min(len(self.rows), _SAMPLE))
        balance = [0] * len(self.rows[0])
        for row in body:
            for at, text in self.filled(row).items():
                balance[at] += 1 if is_figure(text) else -1
        return {at for at, lead in enumerate(balance) if lead > 0}


def is_figure(text: str) -> bool:
    return any(map(str.isdigit, text)) and bool(read_figure(text) or read_moment(text))


def _unit_in(text: str) -> str | None:
    return units.symbol_for(text.strip("()[] "))


def _is_a_record(grid: Grid, row: int) -> bool:
    filled = grid.filled(row)
    figures = [text for at, text in filled.items() if at in grid.figure_columns]
    is_wide = len(filled) >= min(grid.width, max(3, grid.width / 2))
    return is_wide and any(map(is_figure, figures))


def _could_head(grid: Grid, row: int) -> bool:
    filled = grid.filled(row)
    return not any(
        is_figure(text) and not _is_year(text)
        for at, text in filled.items()
        if at in grid.figure_columns
    )


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and 1900 < int(text) < 2100


def _is_sub_header(grid: Grid, row: int) -> bool:
    """A row under the headers that holds units, or the parts of a header that spans columns."""
    filled = grid.filled(row)
    over_figures = [text for at, text in filled.items() if at in grid.figure_columns]
    if not over_figures or any(map(is_figure, filled.values())):
        return False
    if all(_unit_in(text) or text[0] in "([" for text in over_figures):
        is_bare = len(over_figures) == len(filled) or all(t[0] in "([" for t in filled.values())
        return is_bare or (len(over_figures) > 1 and any(map(_unit_in, over_figures)))
    spans = any(at not in grid.filled(row - 1) for at in filled)
    return len(over_figures) > 1 and (
        0 not in filled
        if spans
        else 2 * sum(map(bool, map(_unit_in, over_figures))) >= len(over_figures)
    )


def _names_statistics(grid: Grid, row: int) -> bool:
    """The `Avg` and `Smp` that a logger writes under its units."""
    sampling = wordlists.words("summaries", "sampling")
    return all(text.casefold() in sampling for text in grid.filled(row).values())


def _header_row(grid: Grid) -> int | None:
    top = range(min(len(grid.rows), _TOP))
    wide = [row for row in top if len(grid.filled(row)) > grid.width / 2]
    if not grid.figure_columns:
        return wide[0] if wide else 0
    first_record = next(
        (row for row in top if _is_a_record(grid, row) and not _could_head(grid, row)), _TOP
    )
    heads = [row for row in wide if row < first_record and _could_head(grid, row)]
    heads = [row for row in heads if row == heads[0] or not _is_sub_header(grid, row)]
    # A record whose figures are all blank, or all years, looks like a header too.
    named = [
        row
        for row in heads
        if not any(map(is_figure, grid.filled(row).values()))
        and grid.figure_columns <= set(grid.filled(row))
    ]
    named = [row for row in named if not tidied(grid.rows[row][0]).startswith("# ")] or named
    if named or heads:
        return max(named, key=lambda row: (len(grid.filled(row)), -row)) if named else heads[0]
    first = wide[0] if wide else 0
    labels = [
        text
        for at, text in grid.filled(first).items()
        if at in grid.figure_columns and not is_figure(text)
    ]
    if len(grid.rows) > 1 and _has_figures_for_headers(grid, first):
        return first
    above = [row for row in range(first) if _could_head(grid, row) and len(grid.filled(row)) > 1]
    return above[-1] if above else first if labels else None


def _has_figures_for_headers(grid: Grid, row: int) -> bool:
    """As in a wide table with a column for each date or size class."""
    filled, below = grid.filled(row), grid.filled(row + 1) if row + 1 < len(grid.rows) else {}
    dated = [at for at, text in filled.items() if read_moment(text)]
    return bool(dated) and not any(read_moment(below.get(at, "")) for at in dated)


def _headers(grid: Grid, head: int, sub: bool) -> tuple[list[str], dict[int, str]]:
    """Each column's name, and the units that stand under some."""
    names = [_SERIAL_NUMBERS.sub("", tidied(cell)) for cell in grid.rows[head]]
    above = grid.filled(head - 1) if head and grid.lines[head - 1] + 1 == grid.lines[head] else {}
    above = above if len(above) > 1 else {}
    repeated, group = {name for name in names if name and names.count(name) > 1}, ""
    for at, name in enumerate(names):
        group = above.get(at, group)
        if name in repeated or (not name and at in above):
            names[at] = f"{group} {name}".strip()
    found, spanning = {}, ""
    for at, text in enumerate(map(tidied, grid.rows[head + 1]) if sub else ()):
        spanning = names[at] or spanning
        if unit := _unit_in(text):
            found[at] = unit
            names[at] = names[at] or f"{spanning} {text}"
        elif (
            not is_blank(text)
            and at in grid.figure_columns
            and not (text[0] in "([" or _is_a_format(text))
        ):
            names[at] = f"{spanning} {text}".strip()
    return names, found


def _is_a_format(text: str) -> bool:
    """Whether it says how a cell is written: dd/mm/yyyy, or a logger's TS and RN."""
    return text in ("TS", "RN") or "yy" in text.casefold() or "hh" in text.casefold()


def table_of(grid: Grid, options: ImportOptions, source: Source) -> Source:
    """Fills the source with the grid's records, and says what was left out."""
    if not grid.rows:
        return source
    stated = given_for(options.header_rows, grid.name)
    if stated is None:
        head = _header_row(grid)
    else:
        head = (
            next((row for row, line in enumerate(grid.lines) if line >= stated), None)
            if stated
            else None
        )
    _tell_of_header(grid, head, source)
    start = 0 if head is None else head + 1
    sub = (
        head is not None
        and not options.keep_every_row
        and start + 1 < len(grid.rows)
        and _is_sub_header(grid, start)
    )
    names, found = ([""] * len(grid.rows[0]), {}) if head is None else _headers(grid, head, sub)
    keep = ("It is a record", {"keep_every_row": True})
    sections, owners = None, {}
    if sub:
        source.assume(
            f"Took row {grid.lines[start]} for {'units' if found else 'part of the headers'}.", keep
        )
    start += sub
    if found and start + 1 < len(grid.rows) and _names_statistics(grid, start):
        source.assume(f"Left out row {grid.lines[start]}, which says how it was sampled.", keep)
        start += 1
    rows, lines = grid.rows.take(slice(start, None)), grid.lines[start:]
    if not options.keep_every_row:
        above = grid.rows[head - 1] if head else None
        if sections := find_sections(above, names, rows):
            kept = [at for at in range(len(rows)) if at not in sections.titles]
            source.assume(
                f"Took each row's {sections.word} from the title above it, as in"
                f" {row_words([lines[at] for at in sorted(sections.titles)])}.",
                ("Keep every row", keep[1]),
            )
            owners = {lines[at]: sections.names[at] for at in kept}
            rows, lines = rows.take(np.array(kept, dtype=int)), list(owners)
        heading = None if head is None else grid.rows[head]
        left_out = find_non_records(rows, heading, grid.figure_columns)
        for why in dict.fromkeys(left_out.values()):
            numbers = [lines[row] for row, reason in left_out.items() if reason == why]
            first = rows[next(row for row, reason in left_out.items() if reason == why)]
            text = next(filter(None, map(tidied, first)), "")[:40]
            source.assume(
                f"Left out {row_words(numbers)} (“{text}”): {why}.", ("Keep every row", keep[1])
            )
        if left_out:
            rows = rows.take(np.delete(np.arange(len(rows)), list(left_out)))
            lines = [line for at, line in enumerate(lines) if at not in left_out]
    bounds.check(grid.name, "rows", len(rows))
    columns = rows.columns
    used = [at for at, name in enumerate(names) if name or any(map(tidied, columns[at].entries))]
    source.rows, source.lines = len(rows), lines
    if sections:
        source.columns[sections.word] = [owners[line] for line in lines]
    headers = dict(
        zip(
            used,
            source.add_columns([names[at] for at in used], [columns[at] for at in used]),
            strict=True,
        )
    )
    _tell_of_blocks([names[at] for at in used], source)
    _set_units(source, {headers[at]: unit for at, unit in found.items() if at in headers})
    fill_down(
        source,
        options,
        [(headers[at], first, last) for at, first, last in grid.merges if at in headers],
    )
    return source


def _tell_of_blocks(names: list[str], source: Source) -> None:
    block = list(dict.fromkeys(names))
    if 1 < len(block) < len(names) and block * (len(names) // len(block)) == names:
        source.warn(
            "The same headers repeat across the page, so each row holds several records, and a"
            " count or total would cover only the first. Put the blocks one under another."
        )


def _set_units(source: Source, under: dict[str, str]) -> None:
    """Those from a row of units, which may contradict the headers."""
    for header, unit in under.items():
        own = meanings.split_unit(header)[1]
        if own is None or own == unit:
            source.units[header] = unit
            continue
        taken, other = (unit, own) if units.comparable(own, unit) else (own, unit)
        source.units[header] = taken
        source.warn(
            f"The header {header} says {units.shown(own)}, but the row under it says"
            f" {units.shown(unit)}. It is taken to be in {units.shown(taken)}.",
            (f"It is in {units.shown(other)}", {"units": {header: other}}),
        )


def _tell_of_header(grid: Grid, head: int | None, source: Source) -> None:
    others = [
        (f"The headers are in row {grid.lines[row]}", {"header_rows": {grid.name: grid.lines[row]}})
        for row in range(min(len(grid.rows), (head or 0) + 3))
        if row != head
    ][-8:]
    if head is None:
        source.warn("It has no row of headers, so its columns are numbered.", *others)
    elif head:
        title = " ".join(grid.filled(0).values())[:50]
        source.assume(
            f"The headers are in row {grid.lines[head]}."
            f" Left out: {counted(head, 'row')} of titles above it (“{title}”).",
            *others,
        )
