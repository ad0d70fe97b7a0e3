"""Reads a request to change records: its verb, which rows, and the new values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...lexicon.tags import CREATURES, Name, Number, Quoted, Sense, Tag, Unknown, Word
from ...lexicon.vocabulary import is_listed
from ...project.snapshot import Snapshot
from ..following.referring import is_a_key
from ..phrases import (
    Request,
    Span,
    Telling,
    Test,
    UnreadableError,
    covering,
    is_word,
    item_at,
    skip,
    stray,
)
from .gathering import gather

VERBS = ("set", "add", "record", "delete", "clear")
_OPEN_A_QUESTION = (
    "which", "what", "show", "count", "much", "when", "be", "was", "have", "had", "lacking", "not",
    "never", "with",
)  # fmt: skip
_ALLOWED = {
    "all", "each", "it", "them", "these", "selection", "latest", "last", "now", "only", "be", "was",
    "have", "had", "with", "in", "of", "for", "and", "comma", "stop", "as", "any", "from", "to",
    "inside", "by", "table", "lacking", "also_this", "there", "own_rows",
    "stocking", "lately", "presently", "holding", "leaving_out", "plus", "inclusive",
    "paying", "using", "of_money", "both", "for_each", "of_a_stuff",
}  # fmt: skip
_SAY_THE_VALUE = "Say what the new value is, such as “… to 31.5”."


@dataclass(frozen=True)
class Assignment:
    name: Name | Word | None
    given: Test | Number | Span | Quoted | None
    """None to clear the column."""


@dataclass(frozen=True)
class Edit:
    verb: str
    request: Request
    assignments: tuple[Assignment, ...] = ()
    stranger: str | None = None


def verb_of(snapshot: Snapshot, items: Sequence[Tag]) -> str | None:
    """The command, if this is one. A question about changes is not."""
    roles = [item.role for item in items if isinstance(item, Word)]
    is_asked = is_word(items, 0, *_OPEN_A_QUESTION) and not is_listed(items[0], "deeds")
    if is_asked or {"advice", "future"} & set(roles):
        return None
    if "sorted" in roles:  # "Put the plots in order of size"
        return None
    if verbs := [role for role in roles if role in VERBS]:
        return next((verb for verb in ("delete", "clear") if verb in verbs), verbs[0])
    if _reports_a_figure(snapshot, items):
        return "record"
    # "X014 is dead" tells; "is X014 dead" and "X014 dead?" ask.
    name, value = item_at(items, 0), item_at(items, skip(items, 2, 1, "now", "be", "was"))
    states = isinstance(name, Test) and is_word(items, 1, "be", "have") and isinstance(value, Test)
    # "X014 height 14.2" tells too.
    figures = [one for one in items[1:] if not is_word([one], 0, "comma", "and", "stop", "now")]
    states |= (
        isinstance(name, Test)
        and bool(name.options)
        and bool(figures)
        and all(map(_gives_a_figure, figures))
        and is_a_key(snapshot, name)
    )
    asks = states and (items[-1].text == "?" or {"which", "what", "count", "show"} & set(roles))
    return "set" if states and not asks else None


def _reports_a_figure(snapshot: Snapshot, items: Sequence[Tag]) -> bool:
    """ "Weighed X014 today, 88.5 kg" """
    deed, whose = item_at(items, 0), item_at(items, 1)
    if not (deed and is_listed(deed, "deeds") and isinstance(whose, Test)) or items[-1].text == "?":
        return False
    rest = [
        one for one in items[2:] if not is_word([one], 0, "comma", "and", "stop", "it", "be", "in")
    ]
    figures = [
        one for one in rest if _gives_a_figure(one) or (isinstance(one, Number) and one.unit)
    ]
    is_all = all(one in figures or isinstance(one, Span) for one in rest)
    return bool(figures) and is_all and (is_a_key(snapshot, whose) or whose.name is not None)


def _gives_a_figure(item: Tag) -> bool:
    return (
        isinstance(item, Test)
        and item.op == "="
        and bool((item.name or item.scale) and item.values)
        and not isinstance(item.values[0], str)
    )


def read_edit(snapshot: Snapshot, verb: str, phrases: Sequence[Tag], text: str) -> Edit:
    items = _without_apology([item for item in phrases if not is_word([item], 0, "stop")])
    assignments: list[Assignment] = []
    if verb == "delete" and (
        other := next((one for one in items if is_word([one], 0, "set", "add")), None)
    ):
        raise stray(other)  # In "delete the transfer records", it says which.
    if verb == "set":
        items = _with_destination(_with_value_last(_with_role_first(items)))
        assignments = _of_the_figure_tested(_assignments(snapshot, items, text), items)
    items = [item for item in items if not is_word([item], 0, *VERBS, "to")]
    stranger = None
    if verb in ("add", "record"):
        items = _with_heads_counted(items)
        items = [_as_test(items, at) for at in range(len(items))]
        strangers = [
            item for item in items if isinstance(item, Unknown) and not item.text.isalpha()
        ]
        if len(strangers) == 1:
            stranger = strangers[0].text
            items.remove(strangers[0])
    while is_word(items, len(items) - 1, "and", "comma"):  # Left by the values that were taken out
        items.pop()
    request = gather(items)
    sums_up = (
        request.formulas
        or request.stats
        or request.rank
        or request.limit
        or request.skip
        or request.unit
        or request.per
    )
    if sums_up or set(request.said) - _ALLOWED:
        raise UnreadableError("I could not tell exactly which records to change.")
    return Edit(verb, request, tuple(assignments), stranger)


def _of_the_figure_tested(assignments: list[Assignment], items: Sequence[Tag]) -> list[Assignment]:
    """ "The tree with diameter 144.9 should be 114.9" gives it another diameter."""
    tested = [one for one in items if _gives_a_figure(one) and isinstance(one, Test) and one.name]
    if len(assignments) != 1 or len(tested) != 1 or assignments[0].name:
        return assignments
    given = assignments[0].given
    is_alike = isinstance(given, Number) and given.unit in (None, tested[0].unit)
    return [Assignment(tested[0].name, given)] if is_alike else assignments


def _with_destination(items: list[Tag]) -> list[Tag]:
    """ "Put X in pen 2" is "move X to pen 2"."""
    if items and isinstance(items[-1], Span) and is_listed(items[0], "moved"):
        return [*_with_destination(items[:-1]), items[-1]]
    is_moved = bool(items) and any(is_listed(items[0], one) for one in ("moving", "moved"))
    is_placed = is_word(items, len(items) - 2, "in") or (
        len(items) > 2 and is_listed(items[-2], "under_a_crop")
    )
    if is_moved and is_placed and Word("to") not in items:
        return [*items[:-2], Word("to", **covering(items[-2:-1])), items[-1]]
    return items


def _with_role_first(items: list[Tag]) -> list[Tag]:
    """ "Ann is now the keeper of P3" is "set the keeper of P3 to Ann"."""
    is_told = isinstance(item_at(items, 0), Test) and is_word(items, 1, "set")
    if is_told and _is_column(item_at(items, 2)) and is_word(items, 3, "of", "for") and items[4:]:
        return [*items[1:], Word("to", **covering(items[1:2])), items[0]]
    return items


def _with_value_last(items: list[Tag]) -> list[Tag]:
    """ "Put Angus as the breed for X014" is "put the breed for X014 as Angus"."""
    is_first = isinstance(item_at(items, 1), Test | Number) and is_word(items, 2, "as", "for")
    if is_first and _is_column(item_at(items, 3)) and is_word(items, 4, "of", "for", "in"):
        return [items[0], *items[3:], Word("to", **covering(items[2:3])), items[1]]
    return items


def _without_apology(items: list[Tag]) -> list[Tag]:
    """ "The feed was wrong, change it to 14" is "change the feed to 14"."""
    at = next((at for at in range(len(items)) if is_word(items, at, "mistaken")), None)
    if at is None:
        return items
    return items[:at] + [one for one in items[at + 1 :] if not is_word([one], 0, "comma", "it")]


def _with_heads_counted(items: list[Tag]) -> list[Tag]:
    """In a new record, "310 fish" is its head count, and "average 15 g" just a weight."""
    found: list[Tag] = []
    for item in items:
        last = found[-1] if found else None
        if isinstance(last, Number) and not last.unit and _is_creatures(item):
            assert isinstance(item, Name)
            found[-1] = Test(name=item, values=(last.value,), **covering([last, item]))
        elif item == Word("stat", "mean") and getattr(last, "unit", None):
            continue
        elif last == Word("stat", "mean") and isinstance(item, Number) and item.unit:
            found[-1] = item
        else:
            found.append(item)
    return found


def _as_test(items: Sequence[Tag], at: int) -> Tag:
    item = items[at]
    if isinstance(item, Test) and item.op == "none":  # "…, none wasted"
        return replace(item, op="=", values=(0,))
    if isinstance(item, Number) and item.unit:
        return Test(values=(item.value,), unit=item.unit, **covering([item]))
    return item


def _is_column(item: Tag | None) -> bool:
    if isinstance(item, Word):
        return item.role == "scale"
    return (
        isinstance(item, Name)
        and not any(sense.column is None and sense.cost < 1 for sense in item.senses)
        and (not item.sorts or any(sense.column and not sense.cost for sense in item.senses))
    )


def _assignments(snapshot: Snapshot, items: list[Tag], text: str) -> list[Assignment]:
    """Takes the new values, and the names of their columns, out of `items`."""
    found: list[Assignment] = []
    at = 0
    while at + 1 < len(items):
        is_copula = (
            at > 0 and is_word(items, at, "set") and not is_word(items, at - 1, "comma", "and")
        )
        leads_to_value = is_copula or is_word(items, at, "to", "as")
        # In "… to 7 on the visit to pond B", the second "to" gives no value.
        leads_to_value &= not (
            found and _column_before(items, at) is None and isinstance(item_at(items, at - 1), Name)
        )
        if leads_to_value and (assignment := _take_assignment(items, at, text)):
            found.append(assignment)
            at = 0
        else:
            at += 1
    if not found and any(
        is_word(items, at - 1, "as")
        and (_is_column(one) or isinstance(one, Word))
        and not is_word(items, at + 1, "of", "for")
        for at, one in enumerate(items)
    ):
        raise UnreadableError(_SAY_THE_VALUE)  # In "mark them as paid", that is the value.
    if not found and any(isinstance(item, Number) and item.unit for item in items):
        found = _take_loose_figure(items)
    found = found or _take_statements(snapshot, items) or _take_loose_figure(items)
    names_it_last = _names_a_column_last(items)
    if len(found) == 1 and found[0].name is None and names_it_last:
        name: Any = items.pop()  # "X014 has died, update its status"
        found = [Assignment(name, found[0].given)]
    if not found:
        raise UnreadableError(_SAY_THE_VALUE)
    return found


def _names_a_column_last(items: Sequence[Tag]) -> bool:
    """ "… update its status", or "her paddock", though that is a layer too."""
    last, is_hers = item_at(items, len(items) - 1), is_word(items, len(items) - 2, "it")
    is_a_link = isinstance(last, Name) and not last.sorts and any(s.column for s in last.senses)
    return (is_hers and is_a_link) or (
        is_word(items, len(items) - 2, "it", "set") and _is_column(last)
    )


def _take_loose_figure(items: list[Tag]) -> list[Assignment]:
    """ "X014 was 21 m, fix it"; "X014: 54.9 cm. Update its dbh"; "slope of L4 is 28 not 27"."""
    numbers = [at for at, item in enumerate(items) if isinstance(item, Number)]
    days = [item for item in items if isinstance(item, Span)]
    if len(days) == 1 and not numbers and isinstance(dated := items[-1], Name) and days[0].name:
        items[:] = [item for item in items[:-1] if item is not days[0]]
        return [Assignment(dated, days[0])]  # "L11 was cleaned today, update last cleaned"
    if len(numbers) == 2 and numbers[0] == 0 and is_word(items, 1, "be", "was"):
        del numbers[0]  # That is its ID.
    if len(numbers) == 2 and is_word(items, numbers[1] - 1, "not"):
        del items[numbers[1] - 1 : numbers.pop() + 1]
    columns = [item for item in items if _is_column(item) and not _is_creatures(item)]
    if len(numbers) != 1 or len(columns) > 1 or is_word(items, numbers[0] - 1, "with", "in", "not"):
        return []
    given: Any = items.pop(numbers[0])
    name: Any = items.pop(items.index(columns[0])) if columns else None
    return [Assignment(name, given)]


def _is_creatures(item: Tag) -> bool:
    return isinstance(item, Name) and any(sense.column == CREATURES for sense in item.senses)


def _is_many(items: Sequence[Tag], at: int) -> bool:
    """The animals of "move the animals in Quarry to Ridge" are rows, whatever else they name."""
    name = items[at]
    senses = name.senses if isinstance(name, Name) else ()
    return _is_creatures(name) and all(sense.column in (None, CREATURES) for sense in senses)


def _column_before(items: Sequence[Tag], end: int) -> int | None:
    columns = [at for at in range(end) if _is_column(items[at]) and not _is_many(items, at)]
    # "The plot of X014" is a column, though a plot is also a layer.
    columns += [
        at
        for at, name in enumerate(items[:end])
        if isinstance(name, Name) and is_word(items, at + 1, "of")
        if any(sense.column for sense in name.senses) and not name.is_plural
    ]
    return next(iter(columns), None)


def _is_free_text(name: Tag | None, rest: Sequence[Tag]) -> bool:
    strange = [isinstance(item, Unknown) for item in rest]
    return isinstance(name, Name) and (any(strange) if name.meaning == "remarks" else all(strange))


def _is_a_new_word(given: Tag) -> bool:
    """A respelling is one letter from the old name, but is no slip for it."""
    options = given.options if isinstance(given, Test) else ()
    held = {str(value).casefold() for option in options for value in option.values}
    is_near = (
        bool(options)
        and given.text.replace("-", "").isalpha()
        and given.text.casefold() not in held
    )
    return is_near or isinstance(given, Unknown | Quoted)


def _renamed(items: Sequence[Tag], at: int) -> Name | None:
    """The column of "rename Acer to Acerum", whose new value it has yet to hold."""
    old = item_at(items, at - 1)
    is_alone = not isinstance(item_at(items, at + 2), Unknown)
    held = {one.values for one in getattr(old, "options", ())}
    is_respelt = any(one.values in held for one in getattr(item_at(items, at + 1), "options", ()))
    is_told = at > 1 and is_listed(items[at - 2], "renaming")
    is_renamed = is_respelt or is_told
    if not (at == 2 or is_told) or not (isinstance(old, Test) and is_renamed and is_alone):
        return None
    if items[at + 1].text.strip('"').replace(" ", "").isalpha() and any(map(str.isdigit, old.text)):
        return None  # A station that goes by a code may have a name too.
    return Name(tuple(Sense(one.layer, one.column) for one in old.options), text=old.text)


def _take_assignment(items: list[Tag], at: int, text: str) -> Assignment | None:
    """ "… height … to 21 m", with `at` on the "to"."""
    name_at = _column_before(items, at)
    if name_at is not None and is_word(items, at, "as") and getattr(items[name_at], "is_plural", 0):
        name_at = None  # In "mark the invoices as paid", they are the rows.
    name: Any = None if name_at is None else items[name_at]
    given, end = items[at + 1], at + 2
    if _is_free_text(name, items[at + 1 :]):
        given = Quoted(text[items[at].end :].strip(" .").strip("'‘’"), **covering(items[at + 1 :]))
        end = len(items)
    elif _is_a_new_word(given) and (renamed := _renamed(items, at)):
        name, given = renamed, Quoted(given.text.strip('"“”'), **covering([given]))
    elif (
        name
        and isinstance(given, Unknown)
        and (not given.text.isalpha() or is_word(items, end, "for"))
    ):
        given = Quoted(given.text, **covering([given]))  # A code or word that is new to the column.
    elif is_word(items, at + 1, "blank"):
        given = None
    elif not isinstance(given, Test | Number | Span | Quoted):
        return None
    elif isinstance(given, Number) and name is None and isinstance(item_at(items, end), Name):
        name, end = items[end], end + 1
    denied = skip(items, end, 1, "comma")
    if is_word(items, denied, "not") and isinstance(item_at(items, denied + 1), Number):
        items[end : denied + 2] = []  # "should be 52, not 48"
    old = item_at(items, at - 1)
    if is_word(items, at - 2, "from") and isinstance(old, Number) and isinstance(name, Name):
        items[at - 1] = Test(name=name, values=(old.value,), unit=old.unit, **covering([old]))
    del items[at:end]
    if name_at is not None:
        del items[name_at]
    return Assignment(name, given)


def _take_statements(snapshot: Snapshot, items: list[Tag]) -> list[Assignment]:
    """ "Mark X014 dead"; "X019 height is 22.4 m"; "update T5: dbh 31.2, height 20"."""
    tests = [one for one in items if isinstance(one, Test) and one.op == "=" and not one.negated]
    figures = [test for test in tests if not test.options and not isinstance(test.values[0], str)]
    refers = any(is_word(items, at, "it", "them", "these") for at in range(len(items)))
    new_values = figures or (tests if refers else tests[1:])[-1:]
    new_values = new_values + [  # "… height 7.5 and grade Choice"
        test
        for test in tests
        if figures and test.options and " " in test.text and test.start > figures[0].start
        if is_word(items, items.index(test) - 1, "and", "comma") and not is_a_key(snapshot, test)
    ]
    if len(tests) > 1 and not figures and _is_appointed(items, tests):
        new_values = tests[:1]
    elif len(tests) == 2 and not figures:
        # "Found blight on K22, change its condition" gives no tree a new name.
        is_id = [is_a_key(snapshot, test) for test in tests]
        new_values = tests[:1] if is_id == [False, True] else tests[1:]
    names_it_last = len(new_values) == 1 and _names_a_column_last(items)
    for test in new_values:
        after = item_at(items, items.index(test) + 1)
        if test.options and isinstance(after, Name) and after.is_plural:
            raise UnreadableError(_SAY_THE_VALUE)  # "The mobile houses" says which, not what.
        if is_word(items, items.index(test) - 1, "with", "in", "of", "for") and not names_it_last:
            raise UnreadableError(_SAY_THE_VALUE, Telling.SPECIFIC)
        items.remove(test)
    return [Assignment(None, test) for test in new_values]


def _is_appointed(items: Sequence[Tag], tests: Sequence[Test]) -> bool:
    """ "Make Ann the keeper of H4", or "of all the mobile houses"."""
    is_made = items[1] is tests[0] and is_listed(items[0], "repeats") and " " in tests[0].text
    is_whose = len(tests) == 2 and is_word(items, items.index(tests[1]) - 1, "of", "for")
    return is_whose or (
        is_made and is_word(items, 2, "of", "for") and not isinstance(items[3], Test)
    )
