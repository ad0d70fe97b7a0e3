"""What "it", "those" and "there" refer to, and which earlier test a new one replaces."""

from dataclasses import dataclass, replace

from ...lexicon.tags import CREATURES, Option, Word
from ...project.snapshot import Snapshot
from ...query.fields import names_things, own_field
from ...query.inputs import YEAR
from ...query.result import Result
from ...words.meanings import TAXA
from ..phrases import Noun, Request, Telling, Test, UnreadableError

EARLIER = -20_000
"""The place in the text of a test that was carried over: before every word of the follow-up."""
_THING = "thing"
_YEARS = range(1900, 2101)
_MOST_REFERRED = 200


@dataclass(frozen=True)
class Before:
    """The question that a follow-up follows, and its answer."""

    request: Request
    layer: str
    result: Result | None = None


def is_quantity(snapshot: Snapshot, noun: Noun) -> bool:
    if isinstance(noun.tag, Word):
        return noun.tag.role == "scale"
    columns = [
        own_field(snapshot, snapshot.tables[sense.layer], sense.column).column
        for sense in noun.tag.senses
        if sense.column and sense.column != CREATURES and sense.cost <= _likeliest(noun) + 1
    ]
    return any(column.is_quantity for column in columns) or not (noun.tag.senses or noun.tag.sorts)


def _likeliest(noun: Noun) -> float:
    return 0 if isinstance(noun.tag, Word) else min(sense.cost for sense in noun.tag.senses)


def _slots(snapshot: Snapshot, test: Test) -> set[object]:
    """What a test is about, so that "plot B" takes the place of "plot A"."""
    places: list[tuple[str, str | None]] = [(one.layer, one.column) for one in test.options]
    places += [(sense.layer, sense.column) for sense in test.name.senses] if test.name else []
    slots = {_slot(snapshot, *place) for place in places}
    if test.scale or test.name:
        return slots | {("scale", test.scale or (test.name and test.name.meaning) or test.name)}
    return slots or {"figure" if _is_figure(test) else _THING}


def _slot(snapshot: Snapshot, layer: str, column: str | None) -> object:
    table = snapshot.tables[layer]
    column = column or table.layer.key
    if column is None or column not in table.values:
        return layer, column
    field = own_field(snapshot, table, column)
    if field.column.meaning in TAXA:
        return "taxon"
    return _THING if names_things(field.linked()) else (layer, column)


def names_a_thing(snapshot: Snapshot, test: Test) -> bool:
    return _THING in _slots(snapshot, test)


def is_a_key(snapshot: Snapshot, test: Test) -> bool:
    """Whether it may be the ID of a row."""
    return any(one.column == snapshot.tables[one.layer].layer.key for one in test.options)


def names_a_place(snapshot: Snapshot, before: Before, request: Request) -> bool:
    """Whether "there" means what the last question or answer named."""
    if request.places or any(names_a_thing(snapshot, test) for test in request.tests):
        return False
    query = before.result.query if before.result else None
    was_named = any(names_a_thing(snapshot, test) for test in before.request.tests)
    return was_named or bool(query and query.limit)


def _is_figure(test: Test) -> bool:
    return bool(test.values) and not isinstance(test.values[0], str)


def _layers(test: Test) -> set[str]:
    senses = test.name.senses if test.name else ()
    return {one.layer for one in (*test.options, *senses)}


def merged_tests(snapshot: Snapshot, old: list[Test], new: list[Test], narrows: bool) -> list[Test]:
    """Each new test replaces the old ones on the same thing, or with `narrows` may join them."""
    kept, added = list(old), []
    for test in new:
        if model := _bound_of_bare_number(test, kept):
            same, test = (
                [model],
                replace(
                    model,
                    values=(float(test.values[0]),),
                    unit=test.unit or model.unit,
                    text=test.text,
                ),
            )
        elif model := _last_like(test, kept):
            same = [model]
            test = replace(
                model, op=test.op, values=test.values, negated=test.negated, text=test.text
            )
        else:
            same = [one for one in kept if _slots(snapshot, test) & _slots(snapshot, one)]
        is_thing = names_a_thing(snapshot, test)
        of_its_layer = [one for one in same if one.options and _layers(test) & _layers(one)]
        is_another_sort = is_thing and not (test.options and of_its_layer)
        if narrows and (_is_figure(test) or test.negated or is_another_sort):
            same = []
        elif is_thing and len(same) > 1:
            columns = {(one.layer, one.column) for one in test.options}
            alike = [t for t in same if any((o.layer, o.column) in columns for o in t.options)]
            same = alike or of_its_layer or same
        kept = [one for one in kept if one not in same]
        added.append(replace(test, start=same[0].start if same else EARLIER, cost=0))
    return kept + added


def _bound_of_bare_number(test: Test, old: list[Test]) -> Test | None:
    """ "And 550?" after "girth over 500", where no ID was given by number."""
    is_bare = not (test.options or test.name or test.scale) and test.op == "="
    bounds = [one for one in old if _is_figure(one) and one.op in ("<", "<=", ">", ">=")]
    years = [one for one in old if _is_figure(one) and one.values[0] in _YEARS]
    bounds = years if is_bare and YEAR.fullmatch(str(test.values[0])) and years else bounds
    has_ids = any(not (one.options or _is_figure(one)) and one.op == "=" for one in old)
    is_number = is_bare and (_is_figure(test) or str(test.values[0]).isdecimal())
    return bounds[0] if is_number and len(bounds) == 1 and not has_ids else None


def _last_like(test: Test, old: list[Test]) -> Test | None:
    """ "And in 0506?" or "what about over 40?" is about whatever the last such value was."""
    if test.options or test.name or test.scale:
        return None
    is_figure = _is_figure(test)
    alike = [
        one
        for one in old
        if _is_figure(one) == is_figure
        and (one.name or is_figure or (one.values and not one.options))
    ]
    bounds = [one for one in alike if one.op != "="]
    alike = bounds if bounds and test.op != "=" else alike
    if not alike or test.unit not in (None, alike[-1].unit):
        return None
    return replace(alike[-1], options=(), alternatives=test.alternatives)


def the_one_shown(snapshot: Snapshot, result: Result | None, layer: str) -> Test | None:
    """The "that pen" which the last answer gave as some animal's."""
    query, key = result.query if result else None, snapshot.tables[layer].layer.key
    if not (result and query and key and query.layer != layer and result.row_count == 1):
        return None
    columns = snapshot.tables[query.layer].layer.columns
    links = {
        one.name
        for one in columns
        if one.link and (one.link.layer, one.link.column) == (layer, key)
    }
    cells = [one.values.cell(0) for one in result.columns if one.name in links]
    if len(cells) != 1 or cells[0] is None:
        return None
    options = tuple(
        Option(table.name, one.name, (cells[0],))
        for table in snapshot.tables.values()
        for one in table.layer.columns
        if (table.name, one.name) == (layer, key) or (one.link and one.link.layer == layer)
    )
    return Test(options, text=str(cells[0]), start=EARLIER)


def answered_things(snapshot: Snapshot, result: Result | None) -> Test | None:
    """The things that the last answer named, where it picked them out by rank or by a test."""
    if result is None or not result.columns:
        return None
    query, column = result.query, result.columns[0]
    # "The biggest diameter" names the one tree that has it, after the figure.
    is_extreme = query and not query.group_by and len(query.measures) == 1 < len(result.columns)
    table = snapshot.tables[query.layer] if query else None
    if is_extreme and table and not table.log and result.columns[1].name == table.layer.key:
        query, column = None, result.columns[1]
    if query and table and not (query.group_by or query.measures or table.layer.key or table.log):
        return None  # Its rows have no names, and its first column is only what was asked for.
    by_state = query and query.latest and query.where and not query.show
    is_picked = query is None or query.limit or query.having or by_state
    if not is_picked or column.values.kind not in ("text", "integer"):
        return None
    if not 0 < result.row_count <= _MOST_REFERRED:
        raise UnreadableError(
            "The last answer named none, or too many, to ask more about.", Telling.OUT_OF_CONTEXT
        )
    values = tuple(dict.fromkeys(cell for cell in column.values.cells() if cell is not None))
    options = tuple(
        Option(name, column.name, values, cost=0 if query and name == query.layer else 0.1)
        for name, table in snapshot.tables.items()
        if column.name in table.values
    )
    held = snapshot.tables[query.layer].layer.find(column.name) if query else None
    if held and held.link and held.link.column != column.name:
        options += (Option(held.link.layer, held.link.column, values, cost=0.1),)
    return Test(options, text=", ".join(map(str, values[:3])), start=EARLIER) if options else None
