"""Decides what a column of text holds, and reads every cell as that."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time

from ..project.catalogue import Kind
from ..project.values import Cell
from ..words import dates, meanings
from ..words.text import listed
from .options import NeedsInputError

BLANKS = frozenset({"", "null", "na", "n/a", "#n/a", "nan", "-", "–", "—"})
_INTEGER = re.compile(r"[+-]?[0-9]{1,15}")
_DECIMAL = re.compile(r"[+-]?([0-9]{1,15}(\.[0-9]*)?|\.[0-9]+)")
_SCIENTIFIC = re.compile(r"[+-]?[0-9](\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2}")
_PADDED = re.compile(r"0[0-9]+")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]([0-9]{4})(?:[ T](.+))?")
_TRUTH = {"true": 1, "false": 0}


def read_column(
    header: str,
    cells: Sequence[Cell],
    decimal_comma: bool,
    date_order: str | None,
    notes: list[str],
) -> tuple[Kind, list[Cell]]:
    """Each distinct text is read once, which is what makes a million rows quick."""
    texts = {cell: str(cell).strip() for cell in set(cells) if cell is not None}
    filled = {cell: text for cell, text in texts.items() if text.casefold() not in BLANKS}
    words = set(filled.values())
    kind, read = (
        _numbers(header, words, decimal_comma, notes)
        or _truths(words)
        or _moments(header, words, date_order, notes)
        or ("text", {word: word for word in words})
    )
    if kind == "text":
        _note_strays(header, words, notes)
    elif kind in ("integer", "real") and words and _is_named_for(header, "time"):
        notes.append(f"{header} is kept as numbers. If they are dates, save them as YYYY-MM-DD.")
    lookup: dict[Cell, Cell] = {cell: read[text] for cell, text in filled.items()}
    return kind, list(map(lookup.get, cells))


Reading = tuple[Kind, Mapping[str, Cell]] | None


def _is_named_for(header: str, holds: meanings.Holds) -> bool:
    meaning = meanings.find_meaning(header, holds, None, None, "")
    return meaning is not None and meaning.holds == holds


def _is_number(word: str) -> bool:
    return bool(_DECIMAL.fullmatch(word) or _SCIENTIFIC.fullmatch(word))


def _numbers(header: str, words: set[str], decimal_comma: bool, notes: list[str]) -> Reading:
    name, unit = meanings.split_unit(header)
    is_measure = unit is not None or (
        (meaning := meanings.find_meaning(header, "number", None, 1, "")) is not None
        and meaning.holds == "number"
        and meaning.name not in ("head_count", "deaths")
    )
    if not words:
        return ("real", {}) if is_measure else None
    if not is_measure and any(map(_PADDED.fullmatch, words)):
        return None
    if all(map(_INTEGER.fullmatch, words)):
        # A diameter that happens to be whole today must be able to hold 31.5 tomorrow.
        if is_measure:
            return "real", {word: float(word) for word in words}
        return "integer", {word: int(word) for word in words}
    if not is_measure and meanings.is_identifier(header):
        return None  # Stems 12.1 and 12.10 are two stems.
    marked = [word for word in words if not _INTEGER.fullmatch(word)]
    if decimal_comma and all(map(_COULD_BE_THOUSANDS.fullmatch, marked)):
        notes.append(f"{header} is kept as text: {min(marked)} could be thousands or a decimal.")
        return "text", {word: word for word in words}
    if all(map(_is_number, words)):
        return "real", {word: float(word) for word in words}
    if decimal_comma and all("." not in w and _is_number(w.replace(",", ".")) for w in words):
        notes.append(f"Read the commas in {' '.join(name) or header} as decimal points.")
        return "real", {word: float(word.replace(",", ".")) for word in words}
    return None


def _truths(words: set[str]) -> Reading:
    if words and all(word.casefold() in _TRUTH for word in words):
        return "boolean", {word: _TRUTH[word.casefold()] for word in words}
    return None


def _in_order(words: set[str], order: str) -> dict[str, datetime] | None:
    moments = {}
    for word in words:
        parts = _DAY_AND_MONTH.fullmatch(word)
        if parts is None:
            return None
        day, month = (parts[1], parts[2]) if order == "dmy" else (parts[2], parts[1])
        clock = re.sub(r"^(?=[0-9]:)", "0", parts[4] or "")
        moment = dates.read_iso(f"{parts[3]}-{month:0>2}-{day:0>2} {clock}".strip())
        if moment is None:
            return None
        moments[word] = moment
    return moments


def _moments(header: str, words: set[str], order: str | None, notes: list[str]) -> Reading:
    moments: dict[str, datetime] = {}
    for word in words:
        if (moment := dates.read_iso(word.replace("/", "-"))) is None:
            break
        moments[word] = moment
    if len(moments) < len(words):
        ways = {way: read for way in ("dmy", "mdy") if (read := _in_order(words, way))}
        if len(ways) == 2 and ways["dmy"] != ways["mdy"] and order is None:
            raise NeedsInputError(
                f"The dates in {header}, such as {min(words)}, read either way: day first or"
                " month first. Say which with --date-order dmy or mdy.",
                "date_order",
            )
        if not ways:
            return None
        way = order if order in ways else next(iter(ways))
        notes.append(f"Read the dates in {header} {'day' if way == 'dmy' else 'month'} first.")
        moments = ways[way]
    if not moments:
        return None
    if all(moment.time() == time() for moment in moments.values()):
        return "date", {word: moment.date().isoformat() for word, moment in moments.items()}
    return "datetime", {word: moment.isoformat() for word, moment in moments.items()}


def _note_strays(header: str, words: set[str], notes: list[str]) -> None:
    """Say why a column that looks or is named like numbers or dates could not be read as such."""
    kinds: list[tuple[str, meanings.Holds, Callable[[str], object]]]
    kinds = [("numbers", "number", _is_number), ("dates", "time", dates.read_iso)]
    for what, holds, fits in kinds:
        strays = sorted(word for word in words if not fits(word))
        if strays and (3 * len(strays) < len(words) or _is_named_for(header, holds)):
            shown = listed((f"“{word[:30]}”" for word in strays), most=3)
            notes.append(f"{header} is kept as text, because some cells are not {what}: {shown}.")
