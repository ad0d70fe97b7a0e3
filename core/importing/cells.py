"""Decides what each column holds, and reads every cell as that. No cell is lost on the way."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property

from ..project.catalogue import Kind
from ..project.values import Cell
from ..words import meanings, units
from ..words.numbers import exact
from ..words.text import fold, listed, name_words
from . import degrees, wordlists
from .figures import Decimal, Figure, read_figure
from .moments import Moment, read_clock, read_day_number, read_moment
from .options import ImportOptions, NeedsInputError, given_for
from .source import Source, tidied

_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_LIKE_A_CODE = re.compile(r"0[0-9]+|[0-9]{16,}|\+[0-9 ]{8,}|[0-9]+[eE][0-9]+|[0-9]+[a-zA-Z]")
_TRUTH = {"true": 1, "false": 0}
_COUNTS = ("head_count", "deaths")
_SAMPLE = 200

Word = str | float
"""A workbook's own numbers need no reading, so they stay numbers."""
Reading = tuple[Kind, Mapping[Word, Cell]] | None


def is_blank(word: Word, among_figures: bool = False) -> bool:
    if not isinstance(word, str):
        return False
    folded = word.casefold()
    is_too = among_figures and folded in wordlists.words("blanks", "among_figures")
    return not word or is_too or folded in wordlists.words("blanks", "anywhere")


@dataclass
class _Column:
    """Each distinct cell is read once, which is what makes a million rows quick."""

    header: str
    cells: list[Cell]

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(self.cells)

    @cached_property
    def words(self) -> dict[Cell, Word]:
        return {c: c if isinstance(c, float) else tidied(c) for c in self.counts if c is not None}

    @cached_property
    def filled(self) -> list[Word]:
        return [word for word in dict.fromkeys(self.words.values()) if not is_blank(word, True)]

    @cached_property
    def meaning(self) -> meanings.Meaning | None:
        return meanings.find_meaning(self.header, "number", None, 1, "")

    @cached_property
    def is_measure(self) -> bool:
        is_named = self.meaning is not None and self.meaning.holds == "number"
        return is_named or meanings.split_unit(self.header)[1] is not None

    @property
    def is_named_as_id(self) -> bool:
        is_named = self.meaning is not None and self.meaning.name == "identifier"
        return not self.is_measure and (is_named or meanings.is_identifier(self.header))

    @cached_property
    def is_named_as_date(self) -> bool:
        meaning = meanings.find_meaning(self.header, "time", None, None, "")
        is_meant = meaning is not None and meaning.name in ("date", "birth", "planted")
        return is_meant or wordlists.mentions(self.header, "dates", "headers")

    @cached_property
    def figures(self) -> dict[Word, Figure]:
        found = (
            (w, read_figure(w) if isinstance(w, str) else Figure(w, w))
            for w in self._worth(read_figure)
        )
        return {word: figure for word, figure in found if figure}

    @cached_property
    def moments(self) -> dict[Word, Moment]:
        found = ((w, read_moment(w)) for w in self._worth(read_moment) if isinstance(w, str))
        return {word: moment for word, moment in found if moment}

    def _worth(self, read: Callable[[str], object]) -> list[Word]:
        """All the words, unless a sample shows that they are of another sort."""
        sample = self.filled[:: len(self.filled) // _SAMPLE + 1]
        return self.filled if any(not isinstance(w, str) or read(w) for w in sample) else []

    def share(self, read: Mapping[Word, object]) -> float:
        """Of the rows that are not blank, those that were read."""
        if len(read) == len(self.filled):
            return 1
        filled = set(self.filled)
        rows = [
            (self.counts[cell], word in read) for cell, word in self.words.items() if word in filled
        ]
        return sum(count for count, is_read in rows if is_read) / sum(count for count, _ in rows)


class CellReader:
    def __init__(self, source: Source, options: ImportOptions) -> None:
        self.source, self.options = source, options
        untyped = (header for header in source.columns if header not in source.kinds)
        self.columns = [_Column(header, source.columns[header]) for header in untyped]

    def read(self) -> None:
        for column in self.columns:
            self._store(column, self._reading(column))
        _join_date_and_time(self.source, self.options)

    def _reading(self, column: _Column) -> Reading:
        wanted = given_for(self.options.kinds, column.header)
        if wanted == "text":
            return None
        if not column.filled:
            has_figures = (
                column.is_measure or wanted == "number" or column.header in self.source.units
            )
            return ("real", {}) if has_figures else ("date", {}) if wanted == "date" else None
        if wanted == "date":
            return self._dates(column, 0) or ("date", {})
        if wanted == "number" or given_for(self.options.units, column.header) not in (None, "none"):
            return (
                self._angles(column)
                or self._numbers(column, 0)
                or (("real", {}) if wanted else None)
            )
        return (
            self._angles(column)
            or (self._dates(column, 0.5) if column.is_named_as_date else None)
            or self._numbers(column, 0.5 if column.is_measure else 0.8)
            or _truths(column)
            or self._dates(column, 0.8)
        )

    def _store(self, column: _Column, reading: Reading) -> None:
        source, header = self.source, column.header
        kind, read = reading or (
            "text",
            {w: tidied(w) for w in column.words.values() if not is_blank(w)},
        )
        lookup = {cell: read.get(word) for cell, word in column.words.items()}
        source.kinds[header], source.columns[header] = kind, list(map(lookup.get, column.cells))
        if reading is None:
            return
        unread = {word for word in column.filled if word not in read}
        if not unread:
            return
        written = [
            tidied(cell) if column.words.get(cell) in unread else None for cell in column.cells
        ]
        kept = source.free_header(f"{header}_as_written")
        source.columns[kept], source.kinds[kept] = list(written), "text"
        rows = [row for row, text in enumerate(written) if text]
        shown = listed(dict.fromkeys(f"“{str(written[row])[:30]}”" for row in rows), most=3)
        source.warn(
            f"{header} is unreadable in {source.row_numbers(rows)}: {shown}. It is blank there, and"
            f" the text is kept in {kept}.",
            ("Keep the column as text", {"kinds": {header: "text"}}),
        )

    def _angles(self, column: _Column) -> Reading:
        if degrees.axis_of(column.header) not in ("latitude", "longitude"):
            return None
        texts = [
            word for word in column.filled if isinstance(word, str) and not _PLAIN.fullmatch(word)
        ]
        angles = {
            word: angle for word in texts if (angle := degrees.read_angle(word, column.header))
        }
        read: dict[Word, float] = {word: angle for word, (angle, _) in angles.items()}
        unread = set(texts)
        read |= {word: float(word) for word in column.filled if word not in unread}
        if column.share(read) < 0.5:
            return None
        if example := next((word for word in angles if not read_figure(word)), None):
            self.source.assume(
                f"Turned {column.header} into decimal degrees: {example} is {read[example]:.6f}."
            )
        return "real", read

    def _numbers(self, column: _Column, enough: float) -> Reading:
        texts = [word for word in column.filled if isinstance(word, str)]
        is_plain = all(map(_PLAIN.fullmatch, texts))
        is_wanted = column.is_measure or not enough
        if not is_wanted and not is_plain and any(map(_LIKE_A_CODE.fullmatch, texts)):
            return None
        if column.is_named_as_id and enough:
            # Stems 12.1 and 12.10 are two stems, but 12.0 is a spreadsheet's 12.
            is_whole = is_plain and all(
                float(word).is_integer() and abs(float(word)) < 1e15 for word in column.filled
            )
            return (
                ("integer", {word: int(float(word)) for word in column.filled})
                if is_whole
                else None
            )
        if is_plain and (
            self.source.separator == "," or not any(_could_be_thousands(w) for w in texts[:_SAMPLE])
        ):
            read = {word: float(word) for word in column.filled}
        elif column.figures and column.share(column.figures) >= enough:
            read = self._in_one_unit(column, self._decimal(column))
        else:
            return None
        codes = set(wordlists.section("blanks")["codes"]) & set(read.values())
        if codes and not any(value < 0 and value not in codes for value in read.values()):
            self.source.assume(
                f"Took {exact(min(codes))} in {column.header} for a missing reading."
            )
        else:
            codes = set()
        # A diameter that happens to be whole today must be able to hold 31.5 tomorrow.
        is_counted = column.meaning is not None and column.meaning.name in _COUNTS
        has_unit = column.header in self.source.units or (column.is_measure and not is_counted)
        is_whole = not has_unit and all(
            value.is_integer() and abs(value) < 1e15 for value in read.values()
        )
        cast = int if is_whole else float
        return "integer" if is_whole else "real", {
            w: None if v in codes else cast(v) for w, v in read.items()
        }

    def _decimal(self, column: _Column) -> Decimal:
        source, header = self.source, column.header
        shown = {figure.shows for figure in column.figures.values()} - {None}
        doubtful = next((w for w, figure in column.figures.items() if figure.is_ambiguous), None)
        if len(shown) == 1:
            if "comma" in shown:
                source.assume(f"Read the commas in {header} as decimal points.")
            source.settled.setdefault("decimal", next(iter(shown)))
            return "comma" if "comma" in shown else "point"
        if doubtful is None:
            if shown:
                source.warn(
                    f"{header} has both decimal points and decimal commas, and each was read so."
                )
            return "point"
        figure = column.figures[doubtful]
        ways = {
            way: (f"{doubtful} is {exact(figure.value(way))}", {"decimal": way})
            for way in ("point", "comma")
        }
        decimal = self.options.decimal or (None if shown else self._usual_decimal(column, figure))
        if decimal is None:
            raise NeedsInputError(
                f"The numbers in {header}, such as {doubtful}, read two ways:"
                " as thousands or as a decimal.",
                "Say which is the decimal mark, with --decimal point or --decimal comma.",
                "decimal",
                list(ways.values()),
            )
        del ways[decimal]
        source.assume(
            f"Read “{doubtful}” in {header} as the number {exact(figure.value(decimal))}.",
            *ways.values(),
        )
        return decimal

    def _usual_decimal(self, column: _Column, figure: Figure) -> Decimal | None:
        """For a column whose own cells do not say: by its meaning, or by the other columns."""
        larger: Decimal = (
            "point" if abs(figure.value("point")) > abs(figure.value("comma")) else "comma"
        )
        if column.meaning and column.meaning.name in _COUNTS:
            return larger
        others = (one for one in self.columns if not (one.is_named_as_id or one.moments))
        shown = {
            f.shows
            for one in others
            if 2 * len(one.figures) > len(one.filled)
            for f in one.figures.values()
        } - {None}
        if len(shown) == 1:
            return "comma" if "comma" in shown else "point"
        is_a_point = larger == "comma" and not shown and self.source.separator != ";"
        return "point" if is_a_point else None

    def _in_one_unit(self, column: _Column, decimal: Decimal) -> dict[Word, float]:
        source, header, figures = self.source, column.header, column.figures
        typed = Counter(figure.unit for figure in figures.values() if figure.unit)
        if not typed:
            return {word: figure.value(decimal) for word, figure in figures.items()}
        stated = source.units.get(header) or meanings.split_unit(header)[1]
        unit = stated or typed.most_common(1)[0][0]
        source.units[header] = unit
        others = [one for one in typed if one != unit and units.comparable(one, unit)]
        converted = (
            f", and turned {listed(map(units.shown, others))} into {units.shown(unit)}"
            if others
            else ""
        )
        source.assume(f"Took the unit {units.shown(unit)} out of the cells of {header}{converted}.")
        # Among several units, a bare number could be in any of them.
        bare = unit if stated or len(typed) == 1 else None
        return {
            word: units.convert(figure.value(decimal), own, unit)
            for word, figure in figures.items()
            if (own := figure.unit or bare) and units.comparable(own, unit)
        }

    def _dates(self, column: _Column, enough: float) -> Reading:
        counted = self._day_numbers(column) if column.is_named_as_date or not enough else {}
        if not (column.moments or counted) or column.share(column.moments | counted) < enough:
            return None
        order = self._date_order(column)
        read = counted | {
            word: one for word, moment in column.moments.items() if (one := getattr(moment, order))
        }
        if counted:
            word, day = next(iter(counted.items()))
            as_numbers = ("They are numbers", {"kinds": {column.header: "number"}})
            self.source.assume(
                f"Read the numbers in {column.header} as dates: {tidied(word)} is {day:%Y-%m-%d}.",
                as_numbers,
            )
        if any(moment.utcoffset() == timedelta() for moment in read.values()):
            self.source.assume(
                f"The times in {column.header} are in UTC, and are kept so:"
                " they are not this site's clock."
            )
        if all(moment.time() == time() for moment in read.values()):
            return "date", {word: moment.date().isoformat() for word, moment in read.items()}
        return "datetime", {
            word: moment.isoformat(timespec="seconds").replace("+00:00", "Z")
            for word, moment in read.items()
        }

    def _day_numbers(self, column: _Column) -> dict[Word, datetime]:
        numbers = {
            word: figure.point or figure.comma or 0 for word, figure in column.figures.items()
        }
        return {word: day for word, number in numbers.items() if (day := read_day_number(number))}

    def _date_order(self, column: _Column) -> str:
        source, header = self.source, column.header
        shown = _orders_shown(column)
        doubtful = next(
            (word for word, moment in column.moments.items() if moment.is_ambiguous), None
        )
        if doubtful is None and not shown:
            return "dmy"
        proven = shown or {order for one in self.columns for order in _orders_shown(one)}
        order = next(iter(shown)) if len(shown) == 1 else self.options.date_order
        order = order or (next(iter(proven)) if len(proven) == 1 else None)
        ways = {
            "dmy": ("Day first", {"date_order": "dmy"}),
            "mdy": ("Month first", {"date_order": "mdy"}),
        }
        if order is None:
            how = (
                "are some day first and some month first"
                if shown
                else f"such as {doubtful} read either way: day first or month first"
            )
            raise NeedsInputError(
                f"The dates in {header} {how}.",
                "Say which with --date-order dmy or mdy.",
                "date_order",
                list(ways.values()),
            )
        source.settled.setdefault("date_order", order)
        source.assume(
            f"Read the dates in {header} {ways.pop(order)[0].lower()}.",
            *([] if len(shown) == 1 else ways.values()),
        )
        converted = [m.dmy for word, m in column.moments.items() if m.dmy and str(word)[4:5] == "-"]
        if doubtful is None and converted and all(moment.day <= 12 for moment in converted):
            source.warn(
                f"Only the dates in {header} with a day after the 12th are text. A spreadsheet may"
                " have swapped the day and month of the others: check them."
            )
        return order


def _could_be_thousands(word: str) -> bool:
    return word[-4:-3] == "." and len(word) <= 8


def _orders_shown(column: _Column) -> set[str]:
    return {order for moment in column.moments.values() if (order := moment.shows)}


def _truths(column: _Column) -> Reading:
    if all(isinstance(word, str) and fold(word) in _TRUTH for word in column.filled):
        return "boolean", {word: _TRUTH[fold(str(word))] for word in column.filled}
    return None


def holds_clocks(header: str) -> bool:
    return any(word in wordlists.words("dates", "clock_headers") for word in name_words(header)[:1])


def _join_date_and_time(source: Source, options: ImportOptions) -> None:
    """Where a day's readings are told apart by a column of times."""
    days = [header for header, kind in source.kinds.items() if kind == "date"]
    clocks = [
        header for header, kind in source.kinds.items() if kind == "text" and holds_clocks(header)
    ]
    if len(days) != 1 or len(clocks) != 1 or given_for(options.kinds, clocks[0]):
        return
    read = {cell: read_clock(str(cell)) for cell in set(source.columns[clocks[0]])}
    pairs = list(zip(source.columns[days[0]], source.columns[clocks[0]], strict=True))
    if all(read[clock] is not None for day, clock in pairs if day):
        source.columns[days[0]] = [day and f"{day}T{read[clock]}" for day, clock in pairs]
        source.kinds[days[0]] = "datetime"
        apart = ("Keep them apart", {"kinds": {clocks[0]: "text"}})
        source.assume(f"Added the times in {clocks[0]} to the dates in {days[0]}.", apart)
