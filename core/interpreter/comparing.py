"""The grammar of amounts and comparisons: 30 cm, over 30 cm, no height."""

from dataclasses import replace
from typing import Any

from ..lexicon.tags import Name, Number, Quoted, Unit, Word
from ..query.query import Op
from ..words import units
from .phrases import (
    Test,
    UnreadableError,
    covering,
    is_word,
    skip,
    stray,
)  # fmt: skip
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


def join_ratio(line: Sentence, at: int) -> int | None:
    """per ha, stems/ha, m2 per ha"""
    below = line.at(at + 1)
    divides = line.says(at, "each") or (line.says(at, "or") and line.items[at].text == "/")
    if not divides or not isinstance(below, Unit) or units.kind_of(below.symbol) == "duration":
        return None
    if isinstance(above := line.at(at - 1), Unit):
        symbol = f"{above.symbol}/{below.symbol}"
        return line.put(at - 1, at + 2, Unit(units.symbol_for(symbol) or symbol))
    if units.kind_of(below.symbol) != "area":
        raise UnreadableError(f"I can divide by an area, but not by {below.text}.", 2)
    return line.put(at, at + 2, Word("per", below.symbol))


def join_amount(line: Sentence, at: int) -> int | None:
    number, unit = line.at(at), line.at(at + 1)
    if isinstance(number, Number) and not number.unit and isinstance(unit, Unit):
        return line.put(at, at + 2, replace(number, unit=unit.symbol))
    return None


def join_comparison(line: Sentence, at: int) -> int | None:
    found = _bounds(line, at)
    if found is None:
        return None
    end, test = found
    first, lead = at, skip(line.items, at - 1, -1, *_LINKING, "not")
    before = line.at(lead) if line.is_quantity(line.at(lead)) else None
    follow = end + line.says(end, "of", "in")
    after = line.at(follow)
    starts_another = _bounds(line, skip(line.items, follow + 1, 1, "be", "of")) is not None
    if line.says(end, "times") and not test.unit:
        return line.put(at, end + 1, replace(test, counts=True))
    if test.name or test.scale:
        same = (
            isinstance(after, Name)
            and line.is_quantity(after)
            and not starts_another
            and test.scale
        )
        return line.put(
            at, follow + 1 if same else end, replace(test, name=after) if same else test
        )
    takes_after = line.is_quantity(after) and not starts_another
    if (
        before
        and takes_after
        and not line.says(lead - 1, "stat", "highest", "lowest")
        and follow > end
    ):
        takes_after = False
    if takes_after:
        test, end = about(test, after), follow + 1
    elif before:
        between = line.items[lead + 1 : at]
        test = replace(
            about(test, before),
            negated=any(is_word(between, i, "not") for i in range(len(between))),
        )
        first = lead
        word = line.at(lead - 1)
        if line.says(lead - 1, "stat") or (
            line.says(lead - 1, "highest", "lowest") and word.value == "amount"
        ):
            first, test = (
                lead - 1,
                replace(
                    test,
                    stat=word.value
                    if word.role == "stat"
                    else {"highest": "max", "lowest": "min"}[word.role],
                ),
            )
    elif line.names_column(
        line.at(lead), lambda column: column.is_number and not column.link
    ) and not line.is_layer(line.at(lead)):
        first, test = lead, replace(test, name=line.at(lead))
    elif line.says(lead, "keeping"):
        first, test = lead, replace(test, stat="")
    elif not test.unit:
        noun = skip(line.items, end, 1, "distinct")
        while isinstance(line.at(noun), Test):
            noun += 1
        if isinstance(line.at(noun), Name):
            test = replace(test, name=line.at(noun), counts=True)
            del line.items[noun]
    first = skip(line.items, first - 1, -1, "moves") + 1
    return line.put(first, end, test)


def _bounds(line: Sentence, at: int) -> tuple[int, Test] | None:
    """over 30 cm; between 20 and 30; 30 or more; under pH 6.5; taller than 20 m"""
    word: Any = line.at(at)
    start = at + 1
    name = None
    if (
        line.says(at, "compare", "between")
        and line.is_quantity(line.at(start))
        and isinstance(line.at(start), Name)
    ):
        name, start = line.at(start), start + 1
    if isinstance(line.at(at), Number):
        start = at
    low, high = line.at(start), line.at(start + 2)
    if not isinstance(low, Number):
        return None
    if line.says(at, "compare", "compare_on"):
        op, scale = word.value if word.role == "compare_on" else (word.value, None)
        return start + 1, Test(name=name, scale=scale, op=op, values=(low.value,), unit=low.unit)
    if line.says(at, *_YEAR_OPS) and low.value > 1800 and line.is_quantity(line.at(at - 1)):
        return start + 1, Test(op=_YEAR_OPS[word.role], values=(low.value,))
    if line.says(at, "keeping") or (line.says(at, "be") and line.says(at - 1, "keeping")):
        return start + 1, Test(values=(low.value,))
    if word is low and line.says(at + 1, "or_more"):
        return at + 2, Test(op=line.at(at + 1).value, values=(low.value,), unit=low.unit)
    if word is low and line.is_quantity(line.at(at + 1)) and line.says(at + 2, "or_more"):
        return at + 3, about(
            Test(op=line.at(at + 2).value, values=(low.value,), unit=low.unit), line.at(at + 1)
        )
    opens = line.says(at, "between", "from", "outside")
    joined = line.says(start + 1, "to") or (opens and line.says(start + 1, "and"))
    if (
        (opens or word is low)
        and joined
        and isinstance(high, Number)
        and (not line.is_edit or line.says(at, "between"))
    ):
        unit = high.unit or low.unit
        least = units.convert(float(low.value), low.unit, unit) if low.unit and unit else low.value
        op = "not between" if line.says(at, "outside") else "between"
        return start + 3, Test(name=name, op=op, values=(least, high.value), unit=unit)
    return None


def join_equality(line: Sentence, at: int) -> int | None:
    """pH 6.5; height is 22 m; 8.6 kg of feed"""
    number = line.at(at)
    if (
        not isinstance(number, Number)
        or line.says(at + 1, "classes")
        or line.says(at + 2, "classes")
    ):
        return None
    test = Test(values=(number.value,), unit=number.unit)
    is_year = not number.unit and 1800 < number.value < 2200
    lead = skip(line.items, at - 1, -1, "be", "was", "of", "not", *(["in"] * is_year))
    if line.is_quantity(line.at(lead)):
        return line.put(
            lead, at + 1, replace(about(test, line.at(lead)), negated=line.says(at - 1, "not"))
        )
    follow = at + 1 + line.says(at + 1, "of")
    after = line.at(follow)
    is_limit = line.says(at - 1, "highest", "lowest", "first", "last", "latest", "earliest")
    if line.is_quantity(after) and not is_limit and (number.unit or not line.is_layer(after)):
        return line.put(at, follow + 1, about(test, after))
    return None


def _is_column(line: Sentence, name: Any) -> bool:
    is_scale = isinstance(name, Word) and name.role == "scale"
    return is_scale or (line.names_column(name, lambda column: True) and not line.is_layer(name))


def _is_rows(line: Sentence, at: int) -> bool:
    return isinstance(name := line.at(at), Name) and bool(name.sorts)


def join_blank(line: Sentence, at: int) -> int | None:
    """no height; height is missing; with a height"""
    if line.says(at, "blank", "lacking"):
        end = skip(line.items, at + 1, 1, "any", "have", "it", "them")
        name = line.at(end)
        unlinked = (
            line.says(at, "blank")
            and line.names_column(name, lambda column: True)
            and not name.is_plural
        )
        if _is_column(line, name) or unlinked:
            end += 1 + _is_rows(line, end + 1)
            op = "blank" if line.says(at, "blank") else "none"
            return line.put(at, end, about(Test(op=op), name))
    if line.says(at, "blank", "filled"):
        lead = skip(line.items, at - 1, -1, "be", "was", "not", "with")
        negated = line.says(at - 1, "not") != line.says(at, "filled")
        lead -= _is_rows(line, lead) and _is_column(line, line.at(lead - 1))
        if line.names_column(line.at(lead), lambda column: True):
            return line.put(lead, at + 1, Test(name=line.at(lead), op="blank", negated=negated))
    return None


def join_contains(line: Sentence, at: int) -> int | None:
    """remarks mention "fungus" """
    lead = skip(line.items, at - 1, -1, "be", "not", "with", "lacking")
    word, given = line.at(at), line.at(at + 1)
    is_verb = line.says(at, "contains") or (line.says(at, "have") and isinstance(given, Quoted))
    if is_verb and given and line.names_column(line.at(lead), lambda column: column.kind == "text"):
        text = given.value if isinstance(given, Quoted) else given.text
        negated = any(line.says(i, "not", "lacking") for i in range(lead, at))
        return line.put(
            lead, at + 2, Test(name=line.at(lead), op="contains", values=(text,), negated=negated)
        )
    if line.says(at, "contains"):
        raise stray(word)
    return None
