"""Makes a follow-up whole, from the question before it and its answer."""

from dataclasses import dataclass, replace

from ..lexicon.tags import Name, Option, Sense, Word
from ..project.snapshot import Snapshot
from ..query.fields import names_things, own_field
from ..query.result import Result
from .phrases import Noun, Request, Test, UnreadableError

_TAXA = ("species", "genus", "family", "common_name", "scientific_name")
_ASKS = (
    "count",
    "much",
    "share",
    "density",
    "which",
    "show",
    "when",
    "safe",
    "unsafe",
    "too_low",
    "too_high",
    "distance",
)
_CARRIED = ("latest", "now", "ever", "selection")
_MOST_REFERRED = 200


@dataclass(frozen=True)
class Before:
    request: Request
    layer: str
    result: Result | None = None


def leans_on_before(request: Request) -> bool:
    """Whether it cannot stand alone: "and in plot B?", "how many of those", "in tonnes"."""
    if request.has("it", "them", "these"):
        return True
    is_marked = request.has("also_this") or request.opening in ("and", "only", "now")
    if is_marked:
        return not (request.has(*_ASKS) or request.stats or request.rank) or not (
            request.tests and request.nouns
        )
    asked = [noun for noun in request.nouns if not noun.cues & {"each", "by"}]
    return not asked and not (request.tests and (request.has(*_ASKS, "what") or request.rank))


def _slots(snapshot: Snapshot, test: Test) -> set[object]:
    """What a test is about, so that "plot B" takes the place of "plot A"."""
    places = [(option.layer, option.column) for option in test.options]
    places += [(sense.layer, sense.column) for sense in test.name.senses] if test.name else []
    slots: set[object] = {("scale", test.scale)} if test.scale else set()
    for layer, column in places:
        table = snapshot.tables[layer]
        column = column or table.layer.key
        if column is None or column not in table.values:
            slots.add((layer, column))
            continue
        field = own_field(snapshot, table, column)
        is_taxon = field.column.meaning in _TAXA
        slots.add(
            "taxon" if is_taxon else "thing" if names_things(field.linked()) else (layer, column)
        )
    if not places and not test.scale:
        slots.add("thing" if isinstance(test.values[0], str) else "figure")
    return slots


def names_a_place(snapshot: Snapshot, before: Before, request: Request) -> bool:
    """Whether "there" means what the last question or answer named."""
    if any("thing" in _slots(snapshot, test) for test in request.tests) or request.places:
        return False
    query = before.result.query if before.result else None
    return bool(query and query.limit) or any(
        "thing" in _slots(snapshot, test) for test in before.request.tests
    )


def _is_figure(test: Test) -> bool:
    return bool(test.values) and not isinstance(test.values[0], str)


def _merged_tests(
    snapshot: Snapshot, old: list[Test], new: list[Test], narrows: bool
) -> list[Test]:
    kept, added = list(old), []
    for test in new:
        slots = _slots(snapshot, test)
        same = [
            one
            for one in kept
            if slots & _slots(snapshot, one) and not (narrows and _is_figure(test))
        ]
        if not test.options and not test.name and not test.scale:
            # "And in 0506?" or "what about over 40?" is about whatever the last such value was.
            alike = [
                one
                for one in kept
                if _is_figure(one) == _is_figure(test) and (one.name or _is_figure(one))
            ]
            if alike and (test.unit is None or test.unit == alike[-1].unit):
                test = replace(
                    test,
                    name=alike[-1].name,
                    scale=alike[-1].scale,
                    unit=alike[-1].unit,
                    counts=alike[-1].counts,
                    stat=alike[-1].stat,
                )
                same = [] if narrows and _is_figure(test) else [alike[-1]]
        if narrows and (
            test.negated
            or (
                "thing" in slots
                and not any(
                    test.options
                    and {o.layer for o in test.options} & {o.layer for o in one.options}
                    for one in same
                )
            )
        ):
            same = []
        if len(same) > 1 and "thing" in slots:
            layers = {o.layer for o in test.options} | {
                s.layer for s in (test.name.senses if test.name else ())
            }
            same = [one for one in same if layers & {o.layer for o in one.options}] or same
        kept = [one for one in kept if one not in same]
        added.append(replace(test, start=same[0].start if same else test.start - 10_000, cost=0))
    return kept + added


def _answered_things(snapshot: Snapshot, result: Result | None) -> Test | None:
    """The things that the last answer named, where it picked them out by rank or by a test."""
    query = result.query if result else None
    if result is None or not result.columns:
        return None
    picked = (
        query is None
        or query.limit
        or query.having
        or (query.latest and query.where and not query.show)
    )
    column = result.columns[0]
    if not picked or column.values.kind not in ("text", "integer"):
        return None
    if not 0 < result.row_count <= _MOST_REFERRED:
        raise UnreadableError("The last answer named none, or too many, to ask more about.", 5)
    values = tuple(dict.fromkeys(cell for cell in column.values.cells() if cell is not None))
    options = tuple(
        Option(
            table.name,
            column.name,
            values,
            cost=0.0 if query and table.name == query.layer else 0.1,
        )
        for table in snapshot.tables.values()
        if column.name in table.values
    )
    return Test(options, text=", ".join(map(str, values[:3])), start=-20_000) if options else None


def complete(snapshot: Snapshot, before: Before, new: Request) -> Request:
    old = before.request
    is_quantity = lambda noun: _is_quantity(snapshot, noun)  # noqa: E731
    asked = [noun for noun in new.nouns if not noun.cues & {"each", "by"}]
    refers = new.has("it", "them", "these")
    has_own_ask = new.has(*_ASKS) or (
        bool(asked) and (refers or bool(new.stats or new.rank) or not all(map(is_quantity, asked)))
    )
    has_own_ask = has_own_ask and not (new.has("only") and not new.has(*_ASKS))
    narrows = refers or new.has("only")
    tests = _merged_tests(snapshot, old.tests, new.tests, narrows)
    spans = new.spans or old.spans
    if new.spans and not any(span.first or span.last for span in new.spans):
        spans = [span for span in old.spans if span.first or span.last] + new.spans
    places = old.places + new.places if narrows else new.places or old.places
    if (
        not has_own_ask
        and new.tests
        and not narrows
        and len(old.places) == 1
        and old.places[0].test
        and not new.places
    ):
        target = old.places[0].test
        if "thing" in _slots(snapshot, new.tests[0]) & _slots(snapshot, target) and not any(
            "thing" in _slots(snapshot, t) for t in old.tests
        ):
            tests, places = old.tests, [replace(old.places[0], test=new.tests[0], name=None)]
    if has_own_ask or (refers and (new.rank or new.stats) and not old.stats and not old.rank):
        things = _answered_things(snapshot, before.result) if refers else None
        if things:
            is_rows = bool(
                before.result and before.result.query and not before.result.query.group_by
            )
            kept = [
                t
                for t in old.tests
                if "thing" in _slots(snapshot, t)
                and not is_rows
                and "thing" not in _slots(snapshot, things)
            ]
            tests, places, spans = [things, *kept, *new.tests], new.places, new.spans
        elif old.has("lacking", "never", "not", "share") or old.limit:
            raise UnreadableError("I could not tell what that refers to. Ask it in full.", 5)
        elif new.has("share"):
            tests = [replace(t, start=-20_000) for t in old.tests] + new.tests
        nouns = list(new.nouns)
        if (
            not things
            and not any(not is_quantity(noun) for noun in asked)
            and (not asked or not snapshot.tables[before.layer].log)
        ):
            is_whole = any(
                n.cues & {"count", "which", "show"} and not is_quantity(n) for n in old.nouns
            )
            if is_whole and not new.has("it") and not old.rank:
                whole = next(
                    n
                    for n in old.nouns
                    if n.cues & {"count", "which", "show"} and not is_quantity(n)
                )
                nouns.append(
                    Noun(whole.tag, frozenset({"count", "which"} & set(new.said) or {"of"}))
                )
            elif not asked and not things and not tests:
                nouns.append(Noun(Name((Sense(before.layer),), is_plural=True), frozenset({"of"})))
        if (
            not asked
            and ((new.rank and new.rank.scale == "amount") or new.stats)
            and not new.has("count")
        ):
            nouns += [
                Noun(n.tag, frozenset({"rank"}), tuple(new.stats))
                for n in old.nouns
                if is_quantity(n)
            ]
        said = {
            role: at for role, at in old.said.items() if role in _CARRIED and not things
        } | new.said
        if new.has("share"):
            said["part"] = new.said.get("part", -1)
            said["counting"] = 0
        return replace(new, nouns=nouns, tests=tests, places=places, spans=spans, said=said)
    return _edited(snapshot, old, new, replace(old, tests=tests, places=places, spans=spans))


def _is_quantity(snapshot: Snapshot, noun: Noun) -> bool:
    if isinstance(noun.tag, Word):
        return noun.tag.role == "scale"
    columns = [
        (snapshot.tables[s.layer], s.column) for s in noun.tag.senses if s.column not in (None, "*")
    ]
    return any(
        own_field(snapshot, table, column or "").column.is_quantity for table, column in columns
    ) or not (noun.tag.senses or noun.tag.sorts)


def _edited(snapshot: Snapshot, old: Request, new: Request, merged: Request) -> Request:
    """The same question, with whatever the follow-up says in place of what it said."""
    said = old.said | {
        role: at for role, at in new.said.items() if role not in ("be", "was", "have", "had")
    }
    nouns, stats, rank = list(old.nouns), old.stats, old.rank
    if new.spans:
        said = {
            role: at for role, at in said.items() if role not in _CARRIED[:3] or role in new.said
        }
    elif new.has("latest", "now", "ever"):
        merged.spans = []
    if groups := [
        noun
        for noun in new.nouns
        if noun.cues & {"each", "by"} and not _is_quantity(snapshot, noun)
    ]:
        nouns = [
            noun for noun in nouns if not noun.cues & {"each", "by"} or _is_quantity(snapshot, noun)
        ] + groups
        columns = {
            (s.layer, s.column)
            for noun in groups
            if isinstance(noun.tag, Name)
            for s in noun.tag.senses
        }
        merged.tests = [
            t for t in merged.tests if not any((o.layer, o.column) in columns for o in t.options)
        ]
    unit = new.unit or old.unit
    if figures := [noun for noun in new.nouns if _is_quantity(snapshot, noun)]:
        earlier = [noun for noun in nouns if _is_quantity(snapshot, noun)]
        if earlier:
            nouns = [noun for noun in nouns if noun not in earlier] + [
                replace(earlier[0], tag=noun.tag) for noun in figures
            ]
        elif (old.rank and any(noun.cues & {"by"} for noun in figures)) or not (
            old.rank or old.has("count")
        ):
            nouns += figures
        else:
            raise UnreadableError("I could not tell how that follows. Ask it in full.", 2)
        unit = new.unit
    has_focus = any(
        not _is_quantity(snapshot, n) and n.cues & {"which", "limit", "rank"} for n in old.nouns
    )
    if new.stats:
        stats, rank = new.stats, old.rank if has_focus else None
        nouns = [
            replace(noun, stats=tuple(stats)) if _is_quantity(snapshot, noun) else noun
            for noun in nouns
        ]
        said.pop("much", None)
    if new.rank:
        keeps_scale = (
            old.rank and new.rank.scale in ("amount", "number") and not new.rank.only_sorts
        )
        rank = (
            replace(old.rank, end=new.rank.end, only_sorts=False)
            if old.rank and keeps_scale
            else new.rank
        )
        is_grouped = any(noun.cues & {"each", "by"} for noun in old.nouns)
        stats = new.stats or (
            old.stats if has_focus or (is_grouped and (new.limit or new.rank.only_sorts)) else []
        )
        if not stats:
            nouns = [
                replace(noun, stats=(), cues=noun.cues | {"rank"}) if noun.stats else noun
                for noun in nouns
            ]
    changed = (
        new.tests,
        new.spans,
        new.places,
        new.stats,
        new.rank,
        new.unit,
        new.limit,
        new.per,
        groups,
        figures,
    )
    if not any(changed) and not new.has("latest", "now", "ever", "classes", "all"):
        raise UnreadableError("I could not tell what to ask.", 1)
    if new.has("all") and not any(changed):
        merged.tests = [test for test in merged.tests if "thing" not in _slots(snapshot, test)]
    return replace(
        merged,
        nouns=nouns,
        stats=stats,
        rank=rank,
        said=said,
        unit=unit,
        limit=new.limit or old.limit,
        per=new.per or old.per,
        class_width=new.class_width or old.class_width,
    )
