"""The grammar of limits: outside the required range, over the limit, too low."""

from dataclasses import replace
from enum import Enum

from ...lexicon.tags import Name, Named, Number, Sense, Tag, Unit, Word
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...measures.limits.gauges import measure_of
from ...query.query import Op
from ...words.text import name_words
from ..phrases import Span, Telling, Test, UnreadableError, covering, skip, stray
from .sentence import Sentence


class Range(float, Enum):
    """Stands for a test's number, so that a follow-up treats the test as any other bound."""

    USUAL = 1
    IDEAL = 2


UNRESOLVED = "limit"
"""As a test's statistic, it keeps an edit from taking the `Range` for a real number."""
AMENDS = "amendment"
"""As a test's scale: it has no side of its own, and changes the test before it."""
FLAGS: dict[Op, str] = {"between": "safe", "not between": "unsafe", "<": "too_low", ">": "too_high"}

_VERDICTS: dict[str, Op] = {role: op for op, role in FLAGS.items()}
_VERDICTS |= {"low": "<", "high": ">", "ideal": "between", "breaches": "not between"}
_OF_ONE_MEASURE: dict[str, tuple[Op, str]] = {
    "too_hot": (">", "temperature"), "too_cold": ("<", "temperature"), "too_acid": ("<", "ph"),
    "too_alkaline": (">", "ph"), "too_salty": (">", "salinity"),
    "too_dry": ("<", "moisture"), "too_wet": (">", "moisture"), "too_short": ("<", "height"),
    "too_tall": (">", "height"), "too_shallow": ("<", "depth"), "too_deep": (">", "depth"),
    "too_humid": (">", "humidity"), "too_steep": (">", "slope"), "too_long": (">", "length"),
    "too_small": ("<", "diameter"), "too_big": (">", "diameter"),
    "too_thin": ("<", "condition_score"), "too_fat": (">", "condition_score"),
    "too_light": ("<", "weight"), "too_heavy": (">", "weight"),
}  # fmt: skip
_OF_ANY_SIZE = (
    "too_small", "too_big", "too_light", "too_heavy", "too_long", "too_short", "too_tall",
    "too_shallow", "too_deep", "too_steep",
)  # fmt: skip
_SIDES: dict[str, Op] = {
    "outside": "not between", "breaking": "not between",
    "inside": "between", "in": "between", "meeting": "between",
}  # fmt: skip
_KINDS = ("safe", "required", "ideal")
_JOINTS = ("and", "or", "comma")
_DONE = "joined"
_ONLY_READINGS = "I can set the recorded readings against the limits, but not that figure."


def join_limit(line: Sentence, at: int) -> int | None:
    word = line.at(at)
    if not isinstance(word, Word) or word.value == _DONE or line.is_edit:
        return None
    if word.role == "by_the_rules":
        del line.items[at]
        return at
    if word.role == "against_limits":
        line.items[at : at + 1] = [
            replace(word, role="safe"),
            replace(word, role="each", value=_DONE),
        ]
        return at
    if at == 0 and _amendment(line):
        return len(line.items)
    if word.role == "remedy":
        return _remedy(line, at)
    # "Too humid" is not "humid too", and "within the required range" has no verb.
    text, is_last = (
        word.text.lower(),
        skip(line.items, at + 1, 1, "stop", "comma") >= len(line.items),
    )
    is_cut_short = (text == "too" and not is_last) or (
        text == "required" and word.role != "required" and _side(line, at - 1)
    )
    if is_cut_short:
        raise stray(word)
    if found := _against_a_limit(line, at) or _verdict(line, at):
        return _put(line, at, *found)
    if line.says(at, "limit_word", "required", *_VERDICTS):
        raise stray(word)  # It asks what a limit is, which the documents say.
    return None


def _remedy(line: Sentence, at: int) -> None:
    """Alone, "what do I do?" is about the things in the last answer."""
    if line.says(at + 1, "for", "with") and line.says(at + 2, "it", "them", "with", "these"):
        del line.items[at + 1 : at + 3]
    place = covering([line.at(at)])
    if all(line.says(i, "remedy", "and", "stop", "now") for i in range(len(line.items))):
        line.items[:] = [Word(role, _DONE, **place) for role in ("remedy", "them", "unsafe")]
    elif line.says(at - 1, "and"):
        line.items[at - 1] = Word("comma", **place)


def _amendment(line: Sentence) -> bool:
    """ "And the ideal range?" or "and the CO2 limit?" changes only that in the last question."""
    first = skip(line.items, 0, 1, "and", "also_this", "for")
    last = skip(line.items, len(line.items) - 1, -1, "stop")
    between = range(first, last)
    names = [line.at(at) for at in between if _is_measure(line, at)]
    kinds = [line.at(at).role for at in between if line.says(at, *_KINDS)]
    is_all = len(names) + len(kinds) == len(between) > 0 and len(names) < 2
    if not (first and is_all and _is_limit_word(line, last)):
        return False
    test = Test(
        name=names[0] if names else None,
        scale=AMENDS,
        values=(Range.IDEAL if "ideal" in kinds else Range.USUAL,),
        stat=UNRESOLVED,
    )
    line.put(first, last + 1, test)
    return True


def _is_measure(line: Sentence, at: int) -> bool:
    name = line.at(at)
    if not isinstance(name, Name) or not line.is_quantity(name) or line.is_layer(name):
        return False
    if name.meaning == "person":
        return False
    return not line.names_column(name, lambda column: column.meaning == "head_count")


def _is_limit_word(line: Sentence, at: int) -> bool:
    word = line.at(at)
    is_range = line.says(at, "stat", "between") and name_words(word.text)[0] == "range"
    return is_range or line.says(at, "limit_word")


def _side(line: Sentence, at: int) -> tuple[Op, int] | None:
    """Which side of a limit the words from here speak of, and where they end."""
    word = line.at(at)
    if not isinstance(word, Word):
        return None
    if line.says(at, "compare") and word.value in ("<", ">"):
        other = (
            line.at(at + 2) if line.says(at + 1, "or") and line.says(at + 2, "compare") else None
        )
        if other and {word.value, other.value} == {"<", ">"}:
            return "not between", at + 3
        return "not between" if word.text.lower() == "beyond" else word.value, at + 1
    if line.says(at, "compare_on") and word.value[1] == "warmth":  # "hotter than the limit"
        return word.value[0], at + 1
    if line.says(at, "breaking") and is_listed(end := line.at(at + 1) or word, "limit_ends"):
        return "<" if end.text.lower().startswith("min") else ">", at + 1
    if line.says(at, "of") and word.text.lower().startswith("out"):
        return "not between", at + 1
    return (_SIDES[word.role], at + 1) if word.role in _SIDES else None


def _against_a_limit(line: Sentence, at: int) -> tuple[int, Test] | None:
    """under the required morning DO range"""
    if not (side := _side(line, at)):
        return None
    op, start = side
    end = start + line.says(start, "it", "them")
    while (
        line.says(end, *_KINDS, "upper")
        or line.at(end) == Word("lower", "amount")
        or _is_measure(line, end)
        or (line.at(end) == Word("every", "day") and _is_deaths(line, end + 1))
        or (line.says(end, "quality") and _is_limit_word(line, end + 1))
        or (isinstance(span := line.at(end), Span) and span.is_a_part and not span.has_days)
        or (line.says(end, *_JOINTS) and _is_measure(line, end - 1) and _is_measure(line, end + 1))
    ):
        end += 1
    kinds = [line.at(i).role for i in range(start, end) if line.says(i, *_KINDS)]
    is_an_end = op in ("<", ">") and line.at(end) and is_listed(line.at(end), "limit_ends")
    if is_an_end and line.at(end).text.lower().startswith("min") != (op == "<"):
        raise stray(line.at(end))
    is_named = _is_measure(line, end - 1) or bool(kinds)
    is_its_end = is_named and is_listed(line.at(end) or line.at(at), "limit_ends")
    if is_its_end and not is_an_end and line.says(at, "breaking", "meeting"):
        end += 1  # "meet the oxygen minimum"
    elif is_an_end or _is_limit_word(line, end):
        end += 1
        end += bool(is_an_end) and _is_measure(line, end)
        end += bool(is_an_end) and _is_limit_word(line, end)
    elif not (kinds or _fails_a_measure(line, at, start, end)):
        return None
    end += isinstance(line.at(end), Unit) and _is_measure(line, end - 1)
    if line.says(end, "in", "of", "from") and is_listed(line.at(end + 1) or line.at(at), "sources"):
        end += 2  # "the limit in the manual"
    if isinstance(line.at(end), Number) or (line.says(end, "of") and _has_figure(line, end + 1)):
        return None  # "Outside the range 6 to 8" gives its own figures.
    if line.says(at, "compare_on") and not any(_is_measure(line, i) for i in range(start, end)):
        return None
    for named in (i for i in range(start, end) if line.says(i, "lower", "upper")):
        beyond: Op = "<" if line.says(named, "lower") else ">"
        if op not in (beyond, "not between"):
            raise stray(line.at(named))
        op = beyond
    return end, Test(op=op, values=(Range.IDEAL if "ideal" in kinds else Range.USUAL,))


def _is_deaths(line: Sentence, at: int) -> bool:
    return line.names_column(line.at(at), lambda column: column.meaning == "deaths")


def _fails_a_measure(line: Sentence, at: int, start: int, end: int) -> bool:
    """ "Cages failing secchi" leaves the limit unsaid. "Oxygen exceeds nitrite" has none."""
    is_a_verb = line.says(at, "breaking") or is_listed(line.at(at), "exceeding")
    others = (one for one in range(len(line.items)) if not start <= one < end)
    return (
        is_a_verb
        and end > start
        and _is_measure(line, end - 1)
        and not any(_is_measure(line, one) or isinstance(line.at(one), Number) for one in others)
    )


def _has_figure(line: Sentence, at: int) -> bool:
    return isinstance(line.at(at), Number) or line.says(at, "compare", "compare_on")


def _verdict(line: Sentence, at: int) -> tuple[int, Test] | None:
    """too low; unsafe; low oxygen; too hot"""
    role, end = line.at(at).role, at + 1
    if role in _OF_ONE_MEASURE:
        op, meaning = _OF_ONE_MEASURE[role]
        tables = line.snapshot.tables.values()
        senses = [Sense(t.name, c.name) for t in tables if (c := t.layer.meaning(meaning))]
        senses = senses or [
            Sense(t.name, c.name)
            for t in tables
            for c in t.layer.columns
            if c.is_quantity and measure_of(c).split()[-1:] == [meaning]  # `trough_temp_c`
        ]
        if role in _OF_ANY_SIZE and any(_is_measure(line, i) for i in range(len(line.items))):
            return end, Test(op=op, values=(Range.USUAL,))  # "a gap bigger than allowed"
        name = Name(tuple(senses), meaning, **covering([line.at(at)]))
        return end, Test(op=op, values=(Range.USUAL,), name=name)
    if role not in _VERDICTS:
        return None
    op = _VERDICTS[role]
    other = _VERDICTS.get(line.at(at + 2).role) if line.says(at + 2, *_VERDICTS) else None
    if line.says(end, "or") and {op, other} == {"<", ">"}:
        op, end = "not between", at + 3
    has_measure = any(_is_measure(line, i) for i in range(len(line.items)))
    is_a_follow_up = line.says(0, "and", "also_this")
    if role in ("low", "high") and not (has_measure or is_a_follow_up):
        return None
    if role in ("low", "high") and any(isinstance(line.at(at + i), Number) for i in (-1, 1)):
        return None
    asks_the_limit = _is_limit_word(line, end + _is_measure(line, end)) or (
        (role == "ideal" or (has_measure and line.says(0, "what"))) and not _names_things(line)
    )
    if asks_the_limit or (role == "ideal" and line.says(0, "what") and line.says(1, "be")):
        return None
    if role == "breaches":
        line.items.insert(end, _readings(line.at(at)))
    return end, Test(op=op, values=(Range.IDEAL if role == "ideal" else Range.USUAL,))


def _names_things(line: Sentence) -> bool:
    return any(
        isinstance(item, Named | Number)
        or (isinstance(item, Name) and not _is_measure(line, at) and item.is_plural)
        or line.says(at, "which", "count")
        for at, item in enumerate(line.items)
    )


def _is_led(line: Sentence, at: int) -> bool:
    """As in "average pH"; but "the most pH breaches" are counted."""
    is_counted = getattr(line.at(at - 1), "value", None) == "number"
    is_statistic = line.says(at - 1, "stat", "highest", "lowest")
    return is_statistic and not (is_counted or _is_limit_word(line, at - 1))


def _is_free(line: Sentence, at: int) -> bool:
    """A measure that has no statistic or figure of its own."""
    if isinstance(rows := line.at(at + 1), Name) and rows.sorts and not _is_led(line, at):
        return _is_measure(line, at)  # "at least one pH reading"
    is_led = _is_led(line, at)
    is_tested = _has_figure(line, skip(line.items, at + 1, 1, "be", "was", "moves", "of"))
    return _is_measure(line, at) and not (
        is_led or is_tested or isinstance(line.at(at - 1), Number)
    )


def _measures(line: Sentence, first: int, end: int) -> list[int]:
    """The places of the measures that the phrase is about, and of the words between them."""
    if inside := [at for at in range(first, end) if _is_measure(line, at)]:
        return list(range(inside[0], inside[-1] + 1))
    after = skip(line.items, end, 1, "for", "of", "in", "with")
    earlier = [at for at in range(first - 1, -1, -1) if _is_measure(line, at)]
    # In "was pH too low", the word after the measure is the phrase itself.
    before = [at for at in earlier if _is_free(line, at) or _is_next(line, at, first)]
    later = [at for at in range(end, len(line.items)) if _is_free(line, at)]
    order = [*(at for at in later if at == after), *before, *later]
    if not order:
        return []
    low = high = order[0]
    while low < first and line.says(low - 1, *_JOINTS) and _is_free(line, low - 2):
        low -= 2
    while line.says(high + 1, *_JOINTS) and _is_measure(line, high + 2):
        is_another = line.says(skip(line.items, high + 3, 1, "be", "was"), *_VERDICTS, "compare")
        if high >= end and is_another:
            break
        high += 2
    return list(range(low, high + 1))


def _is_next(line: Sentence, at: int, first: int) -> bool:
    is_led = _is_led(line, at)
    return not is_led and skip(line.items, at + 1, 1, "be", "was", "moves", "not", "ever") >= first


def _is_past(tags: list[Tag]) -> bool:
    verbs = phrases(sections()["time"]["past_verbs"])
    return any(
        is_listed(tag, "past_breaches") or tuple(name_words(tag.text)) in verbs for tag in tags
    )


def _tidy(line: Sentence, test: Test) -> None:
    """Words elsewhere in the question that have a meaning only beside a limit."""
    for at, item in enumerate(line.items):
        if line.says(at, "always") and test.op == "between":
            line.items[at] = Word("was", **covering([item]))
        elif isinstance(item, Name) and line.says(at - 1, "share") and item.text == "time":
            line.items[at] = _readings(item)
        elif line.says(at, "lacking") and is_listed(line.at(at + 1) or item, "troubles"):
            line.items[at] = Word("not", **covering([item]))
        elif item.text.lower() == "row" and line.says(at - 1, "in"):
            raise UnreadableError("I cannot tell which came one after another.", Telling.UNDERSTOOD)


def _is_a_trade_verb(tag: Tag) -> bool:
    return isinstance(tag, Word) and tag.role == "had" and tag.value is not None


def _readings(said: Tag) -> Name:
    return Name(sorts=frozenset({"log_rows"}), is_plural=True, **covering([said]))


def _put(line: Sentence, at: int, end: int, test: Test) -> int:
    _tidy(line, test)
    if any(line.says(i, "count") and isinstance(line.at(i + 1), Unit) for i in range(at)):
        raise stray(line.at(at))  # "How many degrees over" counts nothing.
    first = skip(line.items, at - 1, -1, "moves") + 1
    said = line.items[first:end]
    test = replace(test, stat=UNRESOLVED, **covering(said))
    places = _measures(line, first, end)
    names = [line.at(i) for i in places if _is_measure(line, i)]
    if test.name:  # "The temperature is too hot" says it twice.
        meant = {(sense.layer, sense.column) for sense in test.name.senses}
        is_it = (any((s.layer, s.column) in meant for s in one.senses) for one in names)
        is_said = bool(names) and all(is_it)
        test = replace(test, name=names[0]) if is_said else test
        places, names = places * is_said, []
    if not (names or test.name) and any(_is_measure(line, i) for i in range(len(line.items))):
        raise UnreadableError(_ONLY_READINGS, Telling.SPECIFIC)
    if not (names or test.name) and (verb := next(filter(_is_a_trade_verb, line.items), None)):
        raise stray(verb)  # "Laying below the standard" is not about every limit.
    tests = [replace(test, name=name) for name in names] or [test]
    if any(line.says(i, "or") for i in places):
        tests = [replace(tests[0], alternatives=tuple(tests[1:]))]
    elif len(tests) > 1 and line.says(first - 1, "not"):
        raise UnreadableError("Ask about those measures one at a time.", Telling.SPECIFIC)
    gone = {*places, *range(first, end)}
    if places and places[0] >= end and line.says(places[0] - 1, "for", "of", "in", "with"):
        gone.add(places[0] - 1)
    kept = [(i, item) for i, item in enumerate(line.items) if i not in gone]
    before, after = ([item for i, item in kept if (i < first) == way] for way in (True, False))
    spans = [item for item in said if isinstance(item, Span) or item == Word("quality")]
    # "And too high?" asks the last question again, so it gets no word that opens a new one.
    is_bare = all(line.says(i, "and", "also_this", "stop") for i, _ in kept)
    roles = [role for op, role in FLAGS.items() if op == test.op] * (
        not (is_bare and line.says(0, "and", "also_this"))
    )
    roles += ["ever"] * (_is_past(said) and not any(isinstance(one, Span) for one in line.items))
    flags = [Word(role, _DONE, **covering(said)) for role in roles]
    line.items[:] = [*before, *tests, *spans, *after, *flags]
    return len(before) + len(tests)
