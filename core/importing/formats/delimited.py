"""CSV, TSV and pasted rows."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise

import charset_normalizer
import numpy as np

from ...errors import FieldhandError
from ...words.text import counted
from .. import bounds
from ..coded import Rows
from ..figures import read_figure
from ..layout import Grid, is_figure, table_of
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
_CHARACTERS_AT_A_TIME = 200_000
_ROWS_AT_A_TIME = 300
"""So few are gone again before they would set the garbage collector off."""
_LINE_END = re.compile(r"\r\n?|\n")
_LINE_END_BYTES = re.compile(_LINE_END.pattern.encode())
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
        example = next(
            word
            for piece in _pieces(text)
            if not piece.isascii()
            for word in re.findall(r"[^\s,;\t|]+", piece)
            if not word.isascii()
        )
        name = _OTHER_ENCODINGS.get(used, "Windows-1252" if used == "cp1252" else used)
        source.assume(f"Read its letters as {name}, as in “{example[:30]}”.", *others)
    return text


def decoded_in_pieces(content: bytes, source: Source, encoding: str | None) -> list[str]:
    """A large file seldom becomes one string: making that would hold the window up."""
    ends = [0]
    while ends[-1] < len(content):
        found = _LINE_END_BYTES.search(content, ends[-1] + _CHARACTERS_AT_A_TIME)
        ends.append(found.end() if found else len(content))
    parts = [content[start:end] for start, end in pairwise(ends)]
    # The encoding is judged by the start, the first accent, and whatever ruled another one out.
    telling = {0, next((at for at, part in enumerate(parts) if not part.isascii()), 0)}
    for likely in () if encoding or len(parts) < 2 else ("utf_8", "cp1252"):
        pieces: list[str] = []
        try:
            pieces.extend(part.decode(likely) for part in parts)
        except UnicodeDecodeError:
            telling.add(len(pieces))
            continue
        sample, heard = b"".join(parts[at] for at in sorted(telling)), Source(source.name)
        with suppress(FieldhandError):  # UTF-16 is no text once it is cut like this.
            if decoded(sample, heard, None) == sample.decode(likely).lstrip("\ufeff"):
                source.said += heard.said
                return [pieces[0].lstrip("\ufeff"), *pieces[1:]]
        break
    return list(_pieces(decoded(content, source, encoding)))


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, few enough that work on them holds no other thread up."""
    start = 0
    while start < len(text):
        found = _LINE_END.search(text, start + _CHARACTERS_AT_A_TIME)
        end = found.end() if found else len(text)
        yield text[start:end]
        start = end


def _with_dittos_quoted(pieces: list[str], separator: str) -> list[str]:
    """A quotation mark typed for "the same again" would open a cell that swallows the next row."""
    edge = re.escape(separator) + r"\r\n"
    alone = re.compile(f'(?<![^{edge}])"(?![^{edge}])')
    quoted = [piece for piece in pieces if '"' in piece]
    if not quoted or any('"' in alone.sub("", piece) for piece in quoted):
        return pieces
    widths = {line.count(separator) for piece in pieces for line in piece.splitlines() if line}
    return [alone.sub('""""', piece) for piece in pieces] if len(widths) == 1 else pieces


def _reader(pieces: Iterable[str], separator: str) -> Iterator[list[str]]:
    lines = chain.from_iterable(io.StringIO(piece, newline="") for piece in pieces)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _sample(text: str, separator: str) -> list[list[str]]:
    return [
        row
        for row in islice(_reader([text[:_SAMPLE_CHARACTERS]], separator), _SAMPLE_ROWS)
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
    return read_pieces(list(_pieces(text)), source, options)


def _start_of(pieces: list[str]) -> str:
    """Enough to tell the separator by."""
    return "".join(pieces[: 4 * _SAMPLE_CHARACTERS // _CHARACTERS_AT_A_TIME + 2])


def read_pieces(pieces: list[str], source: Source, options: ImportOptions) -> Source:
    ends = (sum(piece.count(end) for piece in pieces) for end in "\n\r")
    bounds.check(source.name, "rows", max(ends) - 1)
    wrapping = _WRAPPING.match(_start_of(pieces))
    assert wrapping is not None
    if "```" in wrapping[0] or wrapping[1]:
        inside = "".join(pieces)[wrapping.end() :].rstrip().removesuffix("```")
        pieces = list(_pieces("\n" * len(wrapping[0].splitlines()) + inside))
    separator = options.separator or wrapping[1] or find_separator(_start_of(pieces))
    source.separator = separator
    mark = separator or "\x1f"
    last = "".join(pieces[-1:]).removesuffix("\x1a")  # MS-DOS's end of file.
    pieces = _with_dittos_quoted([one.replace("\0", "") for one in (*pieces[:-1], last)], mark)
    rows, lines, widths = _read_rows(source.name, pieces, mark)
    if any('"' in piece for piece in pieces):
        _refuse_open_quote(source.name, rows, lines, widths, mark)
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
    rows = _of_one_width(source, rows, lines, widths)
    return table_of(Grid(source.name, rows, lines), options, source)


def _read_rows(
    name: str, pieces: list[str], separator: str
) -> tuple[Rows, Sequence[int], np.ndarray]:
    """Those that are not empty, with the number of each and how many cells it had."""
    lines, widths = array("i"), array("i")
    # A last line of our own, which only a quotation mark that is never closed can swallow.
    closed = [*pieces[:-1], f"{pieces[-1]}\n{_END}"]

    def batches() -> Iterator[list[list[str]]]:
        batch: list[list[str]] = []
        widest = 0
        for number, row in enumerate(_reader(closed, separator), 1):
            if not (row and (row[0].strip() or "".join(row).strip())):
                continue
            if len(batch) == _ROWS_AT_A_TIME:
                yield batch
                batch = []
                bounds.check(name, "cells", widest * len(lines))
            batch.append(row)
            lines.append(number)
            widths.append(len(row))
            if len(row) > widest:
                widest = len(row)
                bounds.check(name, "columns", widest)
                bounds.check(name, "cells", widest * len(lines))
        if batch.pop() != [_END]:
            raise _open_quote(name, lines[-1])
        del lines[-1], widths[-1]
        bounds.check(name, "cells", widest * len(lines))
        yield batch

    try:
        return Rows.of(batches()), lines, np.array(widths)
    except csv.Error as error:
        raise FieldhandError(
            f"{name} cannot be read at line {lines[-1] + 1 if lines else 1}: {error}."
        ) from None


def _separator_within(rows: Rows) -> str | None:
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


def _refuse_open_quote(
    name: str, rows: Rows, lines: Sequence[int], widths: np.ndarray, separator: str
) -> None:
    """A quote that is never closed makes one cell of all the records after it."""
    width = _usual_width([row[:n] for row, n in zip(rows[:_SAMPLE_ROWS], widths, strict=False)])[1]
    is_broken = np.zeros(len(rows), dtype=bool)
    for column in rows.columns:
        is_broken |= column.where(_LINE_END.search)
    for at in np.flatnonzero(is_broken).tolist():
        inner = [part for cell in rows[at] for part in cell.splitlines()[1:]]
        like_records = [width > 1 and part.count(separator) == width - 1 for part in inner]
        is_a_run = len(inner) > 2 and all(like_records[:-1])
        if any(like_records) and (widths[at] != width or is_a_run):
            raise _open_quote(name, lines[at])


def _of_one_width(source: Source, rows: Rows, lines: Sequence[int], widths: np.ndarray) -> Rows:
    if rows and rows[0][0] == "TOA5":  # A Campbell logger's title, which would pass for headers.
        title = [" ".join(rows[0][: widths[0]]), *[""] * len(rows.columns)]
        widths[0] = 1
        rows = Rows(
            [c.starting_with(title[at]) for at, c in enumerate(rows.columns[: widths.max()])]
        )
    if (widths == len(rows.columns)).all():
        return rows
    heads = [at for at, row in enumerate(rows[:40]) if not any(map(is_figure, row))] or [0]
    width = int(widths[heads].max())
    overruns = np.zeros(len(rows), dtype=bool)
    for column in rows.columns[width:]:
        overruns |= column.where(lambda cell: bool(cell.strip()))
    if overruns.any():
        at = int(overruns.argmax())
        raise FieldhandError(
            f"Row {lines[at]} of {source.name} has {widths[at]} cells, but there are {width}"
            " headers. A value with the separator in it needs quotation marks."
        )
    body = widths[(widths == width).argmax() :]
    if short := int(((body > 1) & (body < width)).sum()):
        source.warn(f"{counted(short, 'row')} ended early; the missing cells are blank.")
    return Rows(rows.columns[:width])
