"""CSV, TSV and pasted rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer

from ...errors import FieldhandError
from ...words.text import counted
from .. import bounds
from ..figures import read_figure
from ..layout import Grid, Line, is_figure, table_of
from ..options import ImportOptions
from ..source import Source

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp850", "mac_roman"]
_OTHER_ENCODINGS = {
    "cp1250": "Central European", "cp1251": "Cyrillic",
    "mac_roman": "Old Macintosh", "cp850": "MS-DOS",
}  # fmt: skip
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_WRAPPING = re.compile(r"\A\s*(?:```\w*\s*?[\r\n]+)?(?:\"?sep=(.)\"?[,;]*[\r\n]+)?")
_END = "\uffff"
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 200
csv.field_size_limit(10_000_000)  # An outline in WKT is one cell.


def decoded(content: bytes, source: Source, encoding: str | None) -> str:
    try:
        found = charset_normalizer.from_bytes(
            content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=1
        )
    except LookupError:
        raise FieldhandError(f"“{encoding}” is not a known encoding.") from None
    usable = [one for one in found if one.bom or one.encoding != "utf_16" or encoding]
    # A few accents are too little to tell old code pages apart, so the commonest is preferred.
    likely = ("utf_8", "utf_16", "cp1252")
    best = next(
        (one for name in likely for one in usable if name in one.could_be_from_charset),
        next(iter(usable), None),
    )
    text = str(best).lstrip("\ufeff") if best is not None else "\0"
    start = text[:_SAMPLE_CHARACTERS]
    if 50 * len(_CONTROL.findall(start)) > len(start):
        raise FieldhandError(
            f"{source.name} is not a text file,"
            " so it cannot be read as a table. It may be a photo or another binary file with the"
            " wrong name, or be in another encoding."
        )
    if best is not None and not best.encoding.startswith("utf") and not text.isascii():
        used = "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding
        others = [
            (words, {"encoding": one}) for one, words in _OTHER_ENCODINGS.items() if one != used
        ]
        example = next(word for word in re.findall(r"[^\s,;\t|]+", text) if not word.isascii())
        name = _OTHER_ENCODINGS.get(used, "Windows-1252" if used == "cp1252" else used)
        source.assume(f"Read its letters as {name}, as in “{example[:30]}”.", *others)
    return text


def _with_dittos_quoted(text: str, separator: str) -> str:
    """A quotation mark typed for "the same again" would open a cell that swallows the next row."""
    edge = re.escape(separator) + r"\r\n"
    alone = re.compile(f'(?<![^{edge}])"(?![^{edge}])')
    if '"' not in text or '"' in alone.sub("", text):
        return text
    widths = {line.count(separator) for line in text.splitlines() if line}
    return alone.sub('""""', text) if len(widths) == 1 else text


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _sample(text: str, separator: str) -> list[list[str]]:
    return [
        row
        for row in islice(_reader(text[:_SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS)
        if any(row)
    ]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width; one column is no table."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def find_separator(text: str) -> str | None:
    fits = {one: _usual_width(_sample(text, one))[0] for one in SEPARATORS if one != " "}
    best = max(fits, key=lambda one: fits[one])
    lines = [line for line in text[:_SAMPLE_CHARACTERS].splitlines()[:_SAMPLE_ROWS] if line.strip()]
    if best not in "".join(lines[:1]) and all(read_figure(line.strip()) for line in lines[1:]):
        return None  # One column of numbers with decimal commas.
    if 2 * fits[best] >= min(len(lines), len(_sample(text, best))) > 0 or fits[best] > 2:
        return best
    ragged = [row for row in _sample(text, best) if len(row) > 2 and any(map(is_figure, row))]
    if 2 * len(ragged) > len(lines):  # A logger leaves off the cells that it has nothing for.
        return best
    rows = _sample(text, " ")
    is_spaced = _usual_width(rows)[0] == len(rows) > 1 and all(
        any(map(is_figure, row)) for row in rows[1:]
    )
    return " " if is_spaced else None


def is_a_table(text: str) -> bool:
    """A .txt file may be a table, or a procedure with commas in it."""
    separator = find_separator(text)
    rows = _sample(text, separator) if separator else []
    body = rows[len(rows) // 2 :]
    has_figures = sum(any(map(is_figure, row)) for row in body) > len(body) / 2
    return (
        len(rows) > 1
        and _usual_width(rows)[0] >= 0.7 * len(rows)
        and (has_figures or separator == "\t")
    )


def read_text(text: str, source: Source, options: ImportOptions) -> Source:
    bounds.check(source.name, "rows", max(text.count("\n"), text.count("\r")) - 1)
    wrapping = _WRAPPING.match(text)
    assert wrapping is not None
    if "```" in wrapping[0] or wrapping[1]:
        text = "\n" * len(wrapping[0].splitlines()) + text[wrapping.end() :].rstrip().removesuffix(
            "```"
        )
    separator = options.separator or wrapping[1] or find_separator(text)
    source.separator = separator
    text = text.removesuffix("\x1a")  # MS-DOS's end of file.
    mark = separator or "\x1f"
    # A last line of our own, which only a quotation mark that is never closed can swallow.
    reader = _reader(_with_dittos_quoted(text.replace("\0", ""), mark) + f"\n{_END}", mark)
    rows, lines = [], []
    try:
        for number, row in enumerate(reader, 1):
            if any(row) and "".join(row).strip():
                rows.append(row)
                lines.append(number)
    except csv.Error as error:
        raise FieldhandError(
            f"{source.name} cannot be read at line {lines[-1] + 1 if lines else 1}: {error}."
        ) from None
    if rows.pop() != [_END]:
        raise _open_quote(source.name, lines[-1])
    lines.pop()
    _refuse_open_quote(source.name, rows, lines, mark)
    if options.separator is None and (inner := _separator_within(rows)):
        whole = dict(zip(lines, (row[0] for row in rows), strict=True))
        text = "\n".join(whole.get(line, "") for line in range(1, lines[-1] + 1))
        source.assume("Each row was in a single cell, and was split into columns.")
        return read_text(text, source, options.model_copy(update={"separator": inner}))
    if separator not in (",", None):
        others = [
            (words.capitalize(), {"separator": one})
            for one, words in SEPARATORS.items()
            if one != separator
        ]
        source.assume(f"Read {SEPARATORS.get(separator, separator)} as the separator.", *others)
    return table_of(Grid(source.name, _of_one_width(source, rows, lines), lines), options, source)


def _separator_within(rows: list[list[str]]) -> str | None:
    """For a file that a spreadsheet opened with the wrong separator, and saved again."""
    if len(rows) < 2 or any(any(row[1:]) for row in rows):
        return None
    text = "\n".join(row[0] for row in rows[:_SAMPLE_ROWS])
    inner = find_separator(text)
    if inner is None or inner == " ":
        return None
    widths = {len(row) for row in _sample(text, inner)}
    return inner if len(widths) == 1 else None


def _open_quote(name: str, line: int) -> FieldhandError:
    return FieldhandError(f"{name} has a quotation mark in line {line} that is never closed.")


def _refuse_open_quote(name: str, rows: list[list[str]], lines: list[int], separator: str) -> None:
    """A quote that is never closed makes one cell of all the records after it."""
    width = _usual_width(rows[:_SAMPLE_ROWS])[1]
    for row, line in zip(rows, lines, strict=True):
        if "\n" in (joined := separator.join(row)) or "\r" in joined:
            inner = [part for cell in row for part in cell.splitlines()[1:]]
            like_records = [width > 1 and part.count(separator) == width - 1 for part in inner]
            is_a_run = len(inner) > 2 and all(like_records[:-1])
            if any(like_records) and (len(row) != width or is_a_run):
                raise _open_quote(name, line)


def _of_one_width(source: Source, rows: list[list[str]], lines: list[int]) -> list[Line]:
    if rows and rows[0][0] == "TOA5":  # A Campbell logger's title, which would pass for headers.
        rows = [[" ".join(rows[0])], *rows[1:]]
    widths = Counter(map(len, rows))
    if len(widths) <= 1:
        bounds.check(source.name, "columns", max(widths, default=0))
        return list(rows)
    bounds.check(source.name, "columns", max(widths))
    bounds.check(source.name, "cells", max(widths) * len(rows))
    heads = [row for row in rows[:40] if not any(map(is_figure, row))] or rows[:1]
    width = max(map(len, heads))
    for row, line in zip(rows, lines, strict=True):
        if any(cell.strip() for cell in row[width:]):
            raise FieldhandError(
                f"Row {line} of {source.name} has {len(row)} cells, but there are {width} headers."
                " A value with the separator in it needs quotation marks."
            )
    first = next(at for at, row in enumerate(rows) if len(row) == width)
    if short := sum(1 < len(row) < width for row in rows[first:]):
        source.warn(f"{counted(short, 'row')} ended early; the missing cells are blank.")
    return [(row + [""] * width)[:width] for row in rows]
