"""The grammar of amounts and comparisons: 30 cm, over 30 cm."""

from dataclasses import replace
from typing import Any

from ...lexicon.tags import CREATURES, Days, Name, Number, Unit, Word
from ...lexicon.vocabulary import is_a_past_form, is_listed, roles_of, scale_meanings
from ...project.catalogue import Column
from ...query.inputs import YEAR
from ...query.query import AVERAGE, Op
from ...words import units
from ...words.text import name_words, plural
from ..phrases import STAT_OF_END, Telling, Test, UnreadableError, covering, skip, stray
from .sentence import Sentence, about

_LINKING = ("be", "was", "of", "moves", "have", "had", "with", "ever", "in")


_YEAR_OPS: dict[str, Op] = {"before": "<", "after": ">", "since": ">="}


def join_times(line: Sentence, at: int) -> int | None:
    if line.says(at, "once", "twice"):
        word = line.at(at)
        line.items[at : at + 1] = [
            Number(1 + (word.role == "twice"), **covering([word])),
            replace(word, role="times"),
        ]
    return None


def join_decade(line: Sentence, at: int) -> int | None:
    """ "Planted in the 1980s" is "planted between 1980 and 1989"."""
    if line.says(at, "decade") and line.says(at - 1, "in", "from"):
        place, year = covering([line.at(at)]), line.at(at).value
        ends = [Number(year, **place), Word("and", **place), Number(year + 9, **place)]
        line.items[at - 1 : at + 1] = [Word("between", **place), *ends]
    return None


def join_ratio(line: Sentence, at: int) -> int | None:
    """per ha, stems/ha, m2 per ha"""
    below = line.at(at + 1)
    divides = line.says(at, "each") or (line.says(at, "or") and line.items[at].text == "/")
    if not divides or not isinstance(below, Unit):
        return None
    is_a_rate = line.items[at].text == "/" and isinstance(line.at(at - 1), Unit)
    if units.kind_of(below.symbol) == "duration" and not is_a_rate:
        return None
    if isinstance(above := line.at(at - 1), Unit):
        symbol = f"{above.symbol}/{below.symbol}"
        return line.put(at - 1, at + 2, Unit(units.symbol_for(symbol) or symbol))
    if units.kind_of(below.symbol) != "area" and below.symbol not in ("m3", "ft3"):
        raise UnreadableError(
            f"I can divide by an area or a cubic metre, but not by {below.text}.", Telling.SPECIFIC
        )
    return line.put(at, at + 2, Word("per", below.symbol))


def join_amount(line: Sentence, at: int) -> int | None:
    number, unit = line.at(at), line.at(at + 1)
    if (
        line.says(at, "compare", "compare_on", "inside")
        and isinstance(unit, Unit)
        and len(unit.text) > 3
    ):
        return line.put(at + 1, at + 2, Number(1, unit.symbol))  # "over a metre"
    is_an_id = isinstance(line.at(at - 1), Name) and not line.is_quantity(line.at(at - 1))
    if is_an_id and isinstance(unit, Unit) and "in" in roles_of(unit.text):  # "Which is tag 7 in"
        return line.put(at + 1, at + 2, Word("in")) + 1
    if isinstance(number, Number) and not number.unit and isinstance(unit, Unit):
        return line.put(at, at + 2, replace(number, unit=unit.symbol))
    if (
        isinstance(number, Number)
        and line.says(at + 1, "share")
        and units.symbol_for(unit.text) == "%"
    ):
        return line.put(at, at + 2, replace(number, unit="%"))
    return None


def join_comparison(line: Sentence, at: int) -> int | None:
    """A bound, and the measure that it is on, which may come before or after it."""
    crop = line.at(at + 1)
    if line.says(at, "negative") and line.is_quantity(crop):
        return line.put(at, at + 2, about(Test(op="<", values=(0,)), crop))
    is_crop = (isinstance(crop, Test) and crop.options) or line.says(at + 1, "each")
    if line.says(at, "compare") and is_crop and is_listed(line.at(at), "under_a_crop"):
        return line.put(at, at + 1, Word("with"))  # "the area under teak"
    if line.says(at, "compare") and line.says(at + 2, "of") and line.at(at + 3) == line.at(at):
        return line.put(at, at + 1, Word("have"))  # "reached a girth of at least"
    if (
        line.says(at, "compare")
        and line.says(at + 1, "compare")
        and is_listed(line.at(at), "reaching")
    ):
        return line.put(at, at + 1, Word("have"))  # "reach more than"
    is_reached = line.says(at, "compare") and is_listed(line.at(at), "reaching")
    if is_reached and line.is_quantity(crop) and line.says(at + 2, "compare"):
        return line.put(at, at + 1, Word("ever"))  # "reached a weight over"
    found = _bounds(line, at)
    if found is None:
        return None
    end, test = found
    again = end + line.is_quantity(line.at(end))
    is_again = line.says(again, "or_more") and not isinstance(line.at(again + 1), Number)
    if is_again and line.at(again).value == test.op:  # "reached 35 cm or more"
        del line.items[again]
    if line.says(end, "times") and not test.unit:
        return line.put(at, end + 1, replace(test, counts=True))
    if line.at(end) == Word("stat", "sum") and line.is_quantity(line.at(end + 1)):
        return line.put(at, end + 2, replace(about(test, line.at(end + 1)), stat="sum"))
    follow = end + line.says(end, "of", "in")
    after = line.at(follow)
    done = line.at(follow + 1)
    if (
        is_stock(after)
        and isinstance(done, Name)
        and is_a_past_form(done.text.lower())
        and line.is_quantity(done)
    ):
        return line.put(at, follow + 2, about(test, done))  # "over 1,500 fish stocked"
    starts_another = _bounds(line, skip(line.items, follow + 1, 1, "be", "of")) is not None
    is_numbered = follow > end and isinstance(line.at(follow + 1), Number)  # "in zone 2"
    are_rows = line.is_layer(after) and not test.unit and not line.is_quantity(_likely(after))
    whose = line.at(skip(line.items, at - 1, -1, *_LINKING))
    if (
        line.says(follow, "scale")
        and line.names_column(whose, lambda c: _is_on_scale(c, about(test, after)))
        and not line.is_layer(whose)
    ):
        del line.items[follow]  # "Cork between 27 and 40 mm thick"
        after = line.at(follow)
    follows = line.is_quantity(after) and not (starts_another or is_numbered or are_rows)
    if test.scale and follows and isinstance(after, Name):  # "bigger than 30 cm in girth"
        return line.put(at, follow + 1, replace(test, name=after))
    whose = skip(line.items, at - 1, -1, "be", "was")
    is_measured = line.names_column(line.at(whose), lambda column: _is_on_scale(column, test))
    if is_measured and not (test.name or line.is_layer(line.at(whose))):  # "crown wider than"
        return line.put(whose, end, replace(test, name=line.at(whose)))
    if test.name or test.scale:
        return line.put(skip(line.items, at - 1, -1, "moves") + 1, end, test)
    lead = skip(line.items, at - 1, -1, *_LINKING, "not")
    has_stat = line.says(lead - 1, "stat", "highest", "lowest")
    if follows and line.is_quantity(line.at(lead)) and follow > end and not has_stat:
        follows = False
    lost = line.at(lead)
    if follows and isinstance(lost, Name) and lost.meaning == "deaths" and is_stock(after):
        follows, end = False, follow + 1  # "lost over 200 fish"
    if follows:
        first, test, end = at, about(test, after), follow + 1
        if line.says(lead, "stat") and not line.says(lead + 1, "of", "in", "with"):
            first, test = lead, replace(test, stat=line.at(lead).value)  # "average over 30 kg"
    else:
        first, test = _measure_before(line, lead, at, test) or (at, _counted(line, end, test))
    ever = [one for one in line.items[first:at] if one == Word("ever")]
    line.items[end:end] = ever  # "DO was ever under 4" is not about now.
    return line.put(skip(line.items, first - 1, -1, "moves") + 1, end, test)


def _likely(name: Name) -> Name:
    return replace(name, senses=tuple(sense for sense in name.senses if sense.cost <= 2))


def is_stock(name: Any) -> bool:
    return isinstance(name, Name) and any(sense.column == CREATURES for sense in name.senses)


def _is_on_scale(column: Column, test: Test) -> bool:
    """Whether it is a width, or a depth, of some kind: its header or label says so."""
    words = set(name_words(f"{column.name} {column.meaning or ''}"))
    is_across = test.scale in ("thickness", "length", "shortness", "depth") and not column.meaning
    if is_across and units.kind_of(column.unit or "") == "length":
        return True  # "Bark thinner than 7 mm"
    return bool(test.scale and words & {test.scale, *scale_meanings(test.scale)})


def _measure_before(line: Sentence, lead: int, at: int, test: Test) -> tuple[int, Test] | None:
    """Where the phrase starts, if the words from `lead` up to the bound at `at` name a measure."""
    noun = line.at(lead)
    negated = any(line.says(i, "not") for i in range(lead + 1, at))
    rows = line.at(at + 2)
    if (
        line.says(at - 1, "have")
        and getattr(noun, "is_plural", False)
        and line.is_layer(rows)
        and not test.unit
    ):
        return None  # "Which CNs have more than 80 trees"
    if line.is_quantity(noun):
        test = replace(about(test, noun), negated=negated)
        if line.is_one_of_many(lead) and line.says(lead - 1, "had"):
            line.items[lead - 1] = replace(line.at(lead - 1), role="ever", value=None)
        start = lead - 1 - line.is_layer(line.at(lead - 1))  # "average sheep weight"
        stat = _statistic(line.at(start))
        return (start, replace(test, stat=stat)) if stat else (lead, test)
    is_number = line.names_column(noun, lambda column: column.is_number and not column.link)
    counts_others = line.says(at - 1, "with", "have", "had")  # "plot numbers with over 20 trees"
    if is_number and not (line.is_layer(noun) or counts_others or test.unit):
        return lead, replace(test, name=noun, negated=negated)
    if line.says(lead, "formula"):
        return at, replace(
            test, stat="", negated=negated, unit=None if test.unit == "%" else test.unit
        )
    if line.says(lead, "keeping"):
        return lead, replace(test, stat="", negated=negated)
    if line.is_layer(noun) and test.unit and line.says(lead - 1, "stat") and lead > 1:
        stat = line.at(lead - 1).value  # In "a total harvest over 9 t", the noun says of what.
        line.items[lead - 1] = replace(line.at(lead - 1), role="have", value=None)
        return lead + 1, replace(test, stat=stat)
    is_of_groups = line.says(0, "which", "count") or line.is_layer(line.at(0))
    if line.says(at - 1, "stat") and (is_of_groups or line.at(at - 1).text.endswith("ing")):
        return at - 1, replace(test, stat=line.at(at - 1).value)
    return None


def _statistic(word: Any) -> str | None:
    if not isinstance(word, Word):
        return None
    if word.role in STAT_OF_END and word.value == "amount":
        return STAT_OF_END[word.role]
    return word.value if word.role == "stat" else None


def _counted(line: Sentence, at: int, test: Test) -> Test:
    """ "More than 10 dead trees" takes its noun out of the line."""
    at = first = skip(line.items, at, 1, "distinct")
    while isinstance(line.at(at), Test):
        at += 1
    noun = line.at(at)
    if test.unit or AVERAGE in test.values:
        return test
    if line.says(first, "of") and skip(line.items, first + 1, 1, "stop") == len(line.items):
        return replace(test, counts=True)  # "Which do we have at least 20 of?"
    if not isinstance(noun, Name):  # "At least 10 heifers"
        is_plural = (
            at > first
            and line.at(at - 1).options
            and (line.at(at - 1).text.endswith("s") or test.values == (1,))
        )
        return replace(test, counts=True) if is_plural else test
    is_one = not noun.is_plural and plural(noun.text) != noun.text and test.values != (1,)
    if is_one and line.names_column(noun, lambda c: c.kind == "text") and not line.is_layer(noun):
        return test  # "Under 4 condition" counts no conditions.
    del line.items[at]
    return replace(test, name=noun, counts=True)


def _bounds(line: Sentence, at: int) -> tuple[int, Test] | None:
    """The bound that starts here, and where it ends."""
    return _open_bound(line, at) or _trailing_bound(line, at) or _range(line, at)


def _named_number(line: Sentence, at: int) -> tuple[Name | None, int]:
    """The "pH" of "under pH 6.5", and where the number then is."""
    name = line.at(at + 1)
    is_named = line.says(at, "compare", "between") and isinstance(name, Name)
    return (name, at + 2) if is_named and line.is_quantity(name) else (None, at + 1)


def _open_bound(line: Sentence, at: int) -> tuple[int, Test] | None:
    """over 30 cm; taller than average; planted before 2010"""
    word = line.at(at)
    name, start = _named_number(line, at)
    given = line.at(start)
    if line.says(at, "compare", "compare_on"):
        op, scale = word.value if word.role == "compare_on" else (word.value, None)
        test = Test(name=name, scale=scale, op=op)
        if isinstance(given, Number):
            return start + 1, replace(test, values=(given.value,), unit=given.unit)
        if given == Word("stat", "mean"):
            return start + 1, replace(test, values=(AVERAGE,))
    if not isinstance(given, Number):
        return None
    if line.says(at, *_YEAR_OPS) and given.value > 1800 and line.holds_years(line.at(at - 1)):
        return start + 1, Test(op=_YEAR_OPS[word.role], values=(given.value,))
    if line.says(at, "be", "not") and line.says(skip(line.items, at, -1, "be", "not"), "keeping"):
        return start + 1, Test(op="!=" if line.says(at, "not") else "=", values=(given.value,))
    return None


def _trailing_bound(line: Sentence, at: int) -> tuple[int, Test] | None:
    """30 cm or more; 30 cm thick or more"""
    number, noun = line.at(at), line.at(at + 1)
    if isinstance(number, Number) and line.says(at + 1, "times") and line.says(at + 2, "or_more"):
        line.items[at + 1 : at + 3] = [line.at(at + 2), noun]  # "3 times or more"
    if (
        isinstance(number, Number)
        and (line.is_layer(noun) or is_stock(noun))
        and line.says(at + 2, "or_more")
        and not line.is_quantity(noun)
    ):
        line.items[at + 1 : at + 3] = [line.at(at + 2), noun]  # "40 logs or more"
    is_named = line.is_quantity(line.at(at + 1))
    if not isinstance(number, Number) or not line.says(at + 1 + is_named, "or_more"):
        return None
    if isinstance(line.at(at + 2 + is_named), Number):
        raise stray(line.at(at + 1 + is_named))  # "10 and over 25" has two bounds.
    op, word = line.at(at + 1 + is_named).value, line.at(at + 1 + is_named)
    if YEAR.fullmatch(number.text) and not number.unit and is_listed(word, "of_age"):
        op = "<=" if op == ">=" else ">="  # The older, the earlier its year.
    test = Test(op=op, values=(number.value,), unit=number.unit)
    is_an_age = is_listed(word, "of_age") and not (is_named or YEAR.fullmatch(number.text))
    if is_an_age and not line.is_quantity(line.at(skip(line.items, at - 1, -1, *_LINKING))):
        test = replace(test, scale="age")  # "6 or older"
    return at + 2 + is_named, about(test, noun) if is_named else test


def _range(line: Sentence, at: int) -> tuple[int, Test] | None:
    """between 20 and 30; 20 to 30 cm"""
    opens = line.says(at, "between", "from", "outside")
    name, start = _named_number(line, at) if opens else (None, at)
    low, high = line.at(start), line.at(start + 2)
    is_joined = line.says(start + 1, "to") or (opens and line.says(start + 1, "and"))
    if not (isinstance(low, Number) and isinstance(high, Number) and is_joined):
        return None
    month = line.at(at - 1)
    if (
        isinstance(month, Days)
        and month.text.isalpha()
        and not (opens or high.unit)
        and high.value <= 31
    ):
        raise stray(low)  # "March 1 to 15" are days.
    if line.is_edit and not line.says(at, "between"):  # "Change it from 20 to 30"
        return None
    is_of_years = any(line.holds_years(line.at(at + step)) for step in (-2, -1, 1))
    if line.is_a_year_on_record(low) and line.is_a_year_on_record(high) and not is_of_years:
        return None
    unit = high.unit or low.unit
    least = units.convert(float(low.value), low.unit, unit) if low.unit and unit else low.value
    if least > high.value:
        raise UnreadableError(f"The range from {low.text} to {high.text} runs backwards.")
    op = "not between" if line.says(at, "outside") else "between"
    return start + 3, Test(name=name, op=op, values=(least, high.value), unit=unit)


def _is_only_an_id(line: Sentence, at: int) -> bool:
    """ "Hardness 103", with nothing else said, is about pond 103 if there is one."""
    said = [item for i, item in enumerate(line.items) if not line.says(i, "stop", "what", "be")]
    if len(said) != 2 or said[1] is not line.at(at) or line.at(at).unit:
        return False
    return any(
        table.layer.key and said[1].text in table.values[table.layer.key].by_identity
        for table in line.snapshot.tables.values()
        if not table.log and table.layer.shape != "point"
    )


def _lists_another(line: Sentence, at: int) -> bool:
    """The "and 3" of "parity 2 and 3", but not that of "parity 2 and 3 piglets"."""
    after = line.at(at + 2)
    is_free = not (
        line.is_edit
        or isinstance(after, Name)
        or line.says(at + 2, "or_more", "highest", "lowest", "times", "to")
    )
    is_joined = line.says(at, "or") or (
        line.says(at, "and") and is_free and not line.at(at - 1).unit
    )
    return is_joined and isinstance(line.at(at + 1), Number)


def join_equality(line: Sentence, at: int) -> int | None:
    """pH 6.5; height is 22 m; 8.6 kg of feed"""
    number = line.at(at)
    if (
        not isinstance(number, Number)
        or line.says(at + 1, "classes")
        or line.says(at + 2, "classes")
    ):
        return None
    if line.is_edit and line.says(at - 1, "of") and line.says(at + 1, "to", "set"):
        return None  # "Set the height of 1133 to 27"
    if (
        line.says(at + 1, "highest", "lowest")
        and not line.says(at + 2, "first")
        and not number.unit
    ):
        return None  # "The diameter of the 10 thickest"
    if (
        at
        and is_listed(line.at(at - 1), "before_a_subject")
        and not number.unit
        and line.says(0, "what", "much")
    ):
        return None  # "What does 9918 weigh"
    is_its_year = line.is_quantity(line.at(at + 1)) and line.says(at + 2, "of", "for")
    is_stated = (line.is_edit and not is_its_year) or line.says(at - 1, "be", "was", "not")
    is_of_years = any(line.holds_years(line.at(at + step)) for step in (-3, -2, -1, 1))
    if line.is_a_year_on_record(number) and not (is_stated or is_of_years):
        return None  # "The 2021 basal area" is not one of 2,021 m².
    if not is_stated and _is_only_an_id(line, at):
        return None
    test = Test(values=(number.value,), unit=number.unit)
    is_an_age = units.kind_of(number.unit or "") == "duration" and line.says(at - 1, "in")
    if (
        is_an_age
        and is_listed(line.at(at - 1), "at_an_age")
        and not line.is_quantity(line.at(at + 1))
    ):
        return line.put(at - 1, at + 1, replace(test, scale="age"))  # "the weight at 21 days"
    is_year = not number.unit and line.holds_years(
        line.at(skip(line.items, at - 2, -1, "be", "was"))
    )
    lead = skip(line.items, at - 1, -1, "be", "was", "of", "not", "except", *(["in"] * is_year))
    is_a_year = not number.unit and number.value > 1800 and line.holds_years(line.at(at + 1))
    if line.is_quantity(line.at(lead)) and not (line.says(at + 1, "times") or is_a_year):
        end = at + 1  # "parity 1 or 2"
        while _lists_another(line, end):
            more = line.at(end + 1)
            test, end = replace(test, values=(*test.values, more.value), unit=more.unit), end + 2
        test = replace(about(test, line.at(lead)), negated=line.says(at - 1, "not", "except"))
        return line.put(lead, end, test)
    other = line.at(at + 2)
    if line.says(at + 1, "or") and isinstance(other, Number) and line.is_quantity(line.at(at + 3)):
        either = replace(
            test, values=(number.value, other.value), unit=other.unit
        )  # "4 or 5 stars"
        return line.put(at, at + 4, about(either, line.at(at + 3)))
    is_told_of = line.says(at - 1, "with") and line.says(at + 1, "be", "was")  # "where 2 were born"
    follow = at + 1 + (line.says(at + 1, "of") or is_told_of)
    after = line.at(follow)
    if line.says(at + 1, "times") and not number.unit:  # "treated twice"
        return line.put(at, at + 2, replace(test, counts=True))
    is_counted = line.says(at - 1, "only") and line.says(at - 2, "have", "had", "with")
    is_counted |= line.says(at - 1, "have", "had", "with") and number.text.endswith("single")
    if is_counted and line.is_layer(after) and not number.unit:  # "have only one tree"
        return line.put(at, follow + 1, replace(test, name=after, counts=True))
    is_limit = line.says(at - 1, "highest", "lowest", "first", "last", "latest", "earliest")
    if line.is_quantity(after) and not is_limit and (number.unit or not line.is_layer(after)):
        return line.put(at, follow + 1, about(test, after))
    return None
