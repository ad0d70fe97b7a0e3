"""Decides what each column holds, and reads every cell as that. No cell is lost on the way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from datetime import datetime, time, timedelta
from itertools import islice

import numpy as np

from ..project.catalogue import Kind
from ..project.values import Cell
from ..words import meanings, units
from ..words.numbers import exact
from ..words.text import fold, listed
from . import degrees, wordlists
from .clocks import holds_clocks, join_date_and_time, plain_dates
from .coded import Coded, by_piece, each, mapped, pieces
from .columns import PLAIN, RawColumn, Word, is_blank, texts_among
from .figures import Decimal, Figure, read_figure
from .moments import might_be_year_first, read_clock, read_day_number, read_year_first
from .options import Choice, ImportOptions, NeedsInputError, given_for
from .source import Source, all_tidied, tidied

_LIKE_A_CODE = re.compile(r"0[0-9]+|[0-9]{16,}|\+[0-9 ]{8,}|[0-9]+[eE][0-9]+|[0-9]+[a-zA-Z]")
_SHORTENED = re.compile(r"[1-9](?:[.,][0-9]{1,5})?E\+1[1-9]")
_TRUTH = {"true": 1, "false": 0}
_COUNTS = ("head_count", "deaths")
_SAMPLE = 200
_ORDERS: dict[str, Choice] = {
    "dmy": ("Day first", {"date_order": "dmy"}),
    "mdy": ("Month first", {"date_order": "mdy"}),
    "ymd": ("Year first", {"date_order": "ymd"}),
}

Reading = tuple[Kind, Mapping[Word, Cell] | np.ndarray] | None
"""An array has a cell for each of the column's filled words."""


class CellReader:
    def __init__(self, source: Source, options: ImportOptions) -> None:
        self.source, self.options = source, options
        untyped = (header for header in source.columns if header not in source.kinds)
        self.columns = [RawColumn(header, Coded.of(source.columns[header])) for header in untyped]

    def read(self) -> None:
        for column in self.columns:
            self._store(column, self._reading(column))
        join_date_and_time(self.source, self.options)

    def _reading(self, column: RawColumn) -> Reading:
        wanted = given_for(self.options.kinds, column.header)
        if wanted == "text":
            return None
        if not len(column.filled):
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
        if _is_of_clocks(column) or self._has_shortened_ids(column):
            return None
        reading = (
            self._angles(column)
            or (self._dates(column, 0.5) if column.is_named_as_date else None)
            or self._numbers(column, 0.5 if column.is_measure else 0.8)
            or _truths(column)
            or (None if column.is_named_as_id else self._dates(column, 0.8))
        )
        if reading is None:
            self._tell_of_text(column)
        return reading

    def _has_shortened_ids(self, column: RawColumn) -> bool:
        """Excel saves the ear tag 982000123456789 as 9.82E+14."""
        some = map(texts_among, pieces(column.filled))
        texts = (text for piece in some if "E+" in "".join(piece) for text in piece)
        short = None if column.is_measure else next(filter(_SHORTENED.fullmatch, texts), None)
        if short:
            self.source.warn(
                f"{column.header} has cells such as {short}, and is kept as text. If these are"
                " IDs, a spreadsheet has cut off their last digits: use the original file.",
                ("They are numbers", {"kinds": {column.header: "number"}}),
            )
        return bool(short)

    def _tell_of_text(self, column: RawColumn) -> None:
        """Where the header promises dates or measurements, and the cells look like them."""
        is_dated = wordlists.mentions(column.header, "dates", "headers")
        if not (is_dated or (column.meaning and column.is_measure)):
            return
        sample = [tidied(word) for word in column.filled[:_SAMPLE]]
        if all(any(map(str.isdigit, text)) for text in sample):
            self.source.warn(
                f"{column.header} is kept as text, because cells such as “{sample[0][:30]}” cannot"
                f" be read as {'whole dates' if is_dated else 'numbers'}."
            )

    def _store(self, column: RawColumn, reading: Reading) -> None:
        source, header = self.source, column.header
        words, is_filled = column.words, column.is_filled
        kind, read = reading or ("text", by_piece(all_tidied, column.filled))
        cells = np.full(len(words.entries), None)
        cells[is_filled] = read if isinstance(read, np.ndarray) else mapped(read.get, column.filled)
        if reading is None:  # Among words, "missing" is no blank.
            cells[~is_filled] = [
                None if is_blank(w) else tidied(w) for w in words.entries[~is_filled]
            ]
        source.kinds[header], source.columns[header] = kind, Coded(words.codes, cells)
        if isinstance(read, np.ndarray):
            return
        unread = is_filled & ~mapped(read.__contains__, words.entries, bool)
        if not unread.any():
            return
        raw, rows = column.cells, np.flatnonzero(unread[words.codes])
        written, odd = np.full(len(raw.entries), None), np.unique(raw.codes[rows])
        written[odd] = mapped(tidied, raw.entries[odd])
        kept = source.free_header(f"{header}_as_written")
        source.columns[kept], source.kinds[kept] = Coded(raw.codes, written), "text"
        shown = listed(dict.fromkeys(f"“{text[:30]}”" for text in written[odd]), most=3)
        source.warn(
            f"{header} is unreadable in {source.row_numbers(rows)}: {shown}. It is blank there, and"
            f" the text is kept in {kept}.",
            ("Keep the column as text", {"kinds": {header: "text"}}),
        )

    def _angles(self, column: RawColumn) -> Reading:
        if degrees.axis_of(column.header) not in ("latitude", "longitude"):
            return None
        if column.is_plain and not _names_south_or_west(column.header):
            return "real", mapped(float, column.filled)
        texts = [text for text in column.texts() if not PLAIN.fullmatch(text)]
        angles = {
            word: angle
            for word in texts
            if (angle := degrees.read_angle(_narrow(word), column.header))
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
        marked = {word for word, (_, axis) in angles.items() if axis}
        bare = [word for word, angle in read.items() if angle > 0 and word not in marked]
        is_unsigned = all(read[word] >= 0 for word in read.keys() - marked)
        if bare and is_unsigned and _names_south_or_west(column.header):
            read |= {word: -read[word] for word in bare}
            self.source.assume(f"Made {column.header} negative, as its header says south or west.")
        elif bare and marked and all(read[word] < 0 for word in marked):
            self.source.warn(
                f"Some cells of {column.header}, such as {tidied(bare[0])}, name no hemisphere, so"
                " they are north or east, unlike the others: check them."
            )
        return "real", read

    def _numbers(self, column: RawColumn, enough: float) -> Reading:
        is_plain, is_wanted = column.is_plain, column.is_measure or not enough
        if not is_wanted and not is_plain and any(map(_LIKE_A_CODE.fullmatch, column.texts())):
            return None
        if column.is_named_as_id and enough:
            # Stems 12.1 and 12.10 are two stems, but 12.0 is a spreadsheet's 12.
            is_whole = is_plain and _are_whole(column.plain_numbers)
            return ("integer", mapped(int, column.plain_numbers)) if is_whole else None
        is_doubtful = any(map(_could_be_thousands, islice(column.texts(), _SAMPLE)))
        if is_plain and (
            not is_doubtful or (self.source.separator == "," and not _looks_grouped(column))
        ):
            return self._as_numbers(column, column.plain_numbers)
        if not column.figures or column.share(column.figures) < enough:
            return None
        read = self._in_one_unit(column, self._decimal(column))
        kind, cells = self._as_numbers(column, np.fromiter(read.values(), float, len(read)))
        return kind, dict(zip(read, each(cells), strict=True))

    def _as_numbers(self, column: RawColumn, numbers: np.ndarray) -> tuple[Kind, np.ndarray]:
        # A diameter that happens to be whole today must be able to hold 31.5 tomorrow.
        is_counted = column.meaning is not None and column.meaning.name in _COUNTS
        has_unit = column.header in self.source.units or (column.is_measure and not is_counted)
        has_unit |= bool(units.symbol_for(given_for(self.options.units, column.header) or ""))
        is_whole = not has_unit and _are_whole(numbers)
        cells = mapped(int if is_whole else float, numbers)
        is_a_code = np.isin(numbers, wordlists.section("blanks")["codes"])
        if is_a_code.any() and not (numbers[~is_a_code] < 0).any():
            code = exact(float(numbers[is_a_code].min()))
            self.source.assume(f"Took {code} in {column.header} for a missing reading.")
            cells[is_a_code] = None
        return "integer" if is_whole else "real", cells

    def _decimal(self, column: RawColumn) -> Decimal:
        source, header = self.source, column.header
        shown = {figure.shows for figure in column.figures.values()} - {None}
        doubtful = next((w for w, figure in column.figures.items() if figure.is_ambiguous), None)
        if len(shown) == 1:
            if "comma" in shown:
                source.assume(f"Read the commas in {header} as decimal points.")
            source.settled.setdefault("decimal", next(iter(shown)))
            proven: Decimal = "comma" if "comma" in shown else "point"
            self._tell_of_odd_thousands(column, proven)
            return proven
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

    def _tell_of_odd_thousands(self, column: RawColumn, decimal: Decimal) -> None:
        """Among 12.5 and 14.1, a 13,250 may be someone else's way to write 13.25."""
        sizes = {word: abs(figure.value(decimal)) for word, figure in column.figures.items()}
        usual = max(sizes[w] for w, figure in column.figures.items() if not figure.is_ambiguous)
        if odd := next((word for word, size in sizes.items() if size > 100 * usual > 0), None):
            self.source.warn(
                f"Read “{odd}” in {column.header} as {exact(column.figures[odd].value(decimal))},"
                " which is far larger than the rest: check it."
            )

    def _usual_decimal(self, column: RawColumn, figure: Figure) -> Decimal | None:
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
        return "point" if is_a_point and not _looks_grouped(column) else None

    def _in_one_unit(self, column: RawColumn, decimal: Decimal) -> dict[Word, float]:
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
        if others or unit in typed:
            source.assume(
                f"Took the unit {units.shown(unit)} out of the cells of {header}{converted}."
            )
        # Among several units, a bare number could be in any of them.
        bare = unit if stated or len(typed) == 1 else None
        return {
            word: units.convert(figure.value(decimal), own, unit)
            for word, figure in figures.items()
            if (own := figure.unit or bare) and units.comparable(own, unit)
        }

    def _dates(self, column: RawColumn, enough: float) -> Reading:
        if plain := plain_dates(column):
            return plain
        counted = self._day_numbers(column) if column.is_named_as_date or not enough else {}
        if not (column.moments or counted) or column.share({*column.moments, *counted}) < enough:
            return None
        read = counted | self._in_order(column)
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

    def _day_numbers(self, column: RawColumn) -> dict[Word, datetime]:
        numbers = {
            word: figure.point or figure.comma or 0 for word, figure in column.figures.items()
        }
        return {word: day for word, number in numbers.items() if (day := read_day_number(number))}

    def _in_order(self, column: RawColumn) -> dict[Word, datetime]:
        texts, stated = [str(word) for word in column.moments], self.options.date_order
        if stated == "ymd" and texts and all(map(read_year_first, texts)):
            self.source.assume(f"Read the dates in {column.header} year first.")
            return {text: day for text in texts if (day := read_year_first(text))}
        if stated is None and might_be_year_first(texts):
            orders = ("ymd", *(_orders_shown(column) or ("dmy", "mdy")))
            raise NeedsInputError(
                f"The dates in {column.header} such as {texts[0]} may begin or end with the year.",
                "Say which with --date-order ymd, dmy or mdy.",
                "date_order",
                [*(_ORDERS[order] for order in sorted(orders)), *_not_dates(column)],
            )
        order = self._date_order(column)
        return {w: one for w, moment in column.moments.items() if (one := getattr(moment, order))}

    def _date_order(self, column: RawColumn) -> str:
        source, header = self.source, column.header
        shown = _orders_shown(column)
        doubtful = next(
            (word for word, moment in column.moments.items() if moment.is_ambiguous), None
        )
        if doubtful is None and not shown:
            return "dmy"
        proven = shown or {order for one in self.columns for order in _orders_shown(one)}
        stated = None if self.options.date_order == "ymd" else self.options.date_order
        order = next(iter(shown)) if len(shown) == 1 else stated
        order = order or (next(iter(proven)) if len(proven) == 1 else None)
        ways = {way: _ORDERS[way] for way in ("dmy", "mdy")}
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
                [*ways.values(), *_not_dates(column)],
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


def _are_whole(numbers: np.ndarray) -> bool:
    return bool(((numbers == np.trunc(numbers)) & (np.abs(numbers) < 1e15)).all())


def _could_be_thousands(word: str) -> bool:
    return word[-4:-3] == "." and len(word) <= 8


def _looks_grouped(column: RawColumn) -> bool:
    """As 1.200 does beside 800, which would be 800.000 if those were decimals."""
    return (
        all(_could_be_thousands(text) and text[0] != "0" for text in column.texts() if "." in text)
        and any(text.endswith("0") for text in column.texts() if "." in text)
        and any(len(text) == 3 and text.isdecimal() for text in column.texts())
    )


def _names_south_or_west(header: str) -> bool:
    """`Latitude (S)`, `Bujur (BB)`; but not `Latitude N/S`."""
    letters = re.search(r"[(\[]\s*°?\s*([a-z]+)\s*[)\]]$", fold(header))
    side = letters and degrees.side_of(letters[1], header)
    return side == (degrees.axis_of(header), -1)


def _narrow(text: str) -> str:
    """Without the wide digits of East Asian keyboards. NFKC on all of it would spoil º and ″."""
    return "".join(unicodedata.normalize("NFKC", c) if c >= "\uff00" else c for c in text)


def _is_of_clocks(column: RawColumn) -> bool:
    """06.30 is a time of day, though 6.30 may be hours of work."""
    return (
        holds_clocks(column.header)
        and all(read_clock(tidied(word)) for word in column.filled)
        and any(re.match("0[0-9]", tidied(word)) for word in column.filled)
    )


def _not_dates(column: RawColumn) -> list[Choice]:
    as_text: Choice = ("They are not dates", {"kinds": {column.header: "text"}})
    return [] if column.is_named_as_date else [as_text]


def _orders_shown(column: RawColumn) -> set[str]:
    return {order for moment in column.moments.values() if (order := moment.shows)}


def _truths(column: RawColumn) -> Reading:
    if all(isinstance(word, str) and fold(word) in _TRUTH for word in column.filled):
        return "boolean", {word: _TRUTH[fold(str(word))] for word in column.filled}
    return None
