"""Decides what a count is of: rows, heads, kinds or amounts."""

from ...lexicon.tags import Name
from ...lexicon.vocabulary import is_listed, phrases, sections, unit_tag
from ...query.fields import Field, names_things, own_field
from ...query.inputs import columns_for
from ...query.query import Measure
from ...words.meanings import TAXA, split_unit
from ...words.text import name_words, plural, singular
from ..phrases import Test, UnreadableError
from .amounts import (
    adds_up,
    holds_events,
    holds_others,
    is_flow,
    lists_one_each,
    lists_sightings,
    lists_the_dead,
    mentions,
)
from .bounds import Bound
from .draft import Draft
from .filtering import words_for_none
from .mentioning import Mention, unclear

_UNNAMED_ROWS_COST = 1.5


def counted_measure(draft: Draft) -> Measure:
    """What "how many", "most" or a density counts."""
    for mention in draft.of("category"):
        is_counted = mention.cued("count", "rank", "distinct", "kinds") and not mention.cued("in")
        if is_counted and mention is not draft.focus:
            after = draft.mentions[draft.mentions.index(mention) + 1 :][:1]
            if (
                after
                and after[0].cued("adjoining")
                and after[0].is_plural
                and not mention.is_plural
            ):
                raise unclear("what to count")  # "Risk trees" are not the different risks.
            is_a_group = mention.field and any(
                one.column == mention.field.column.name for one in draft.groups
            )
            if draft.is_fixed(mention) and mention.cued("count") and not draft.of_creatures:
                return count_of_a_kind(draft, mention)
            if draft.is_fixed(mention) or is_a_group:
                continue
            said = mention.noun.tag.text.lower()
            is_one = not mention.is_plural and plural(said) != said
            if (
                is_one
                and mention.noun.cues <= {"rank", "have"}
                and (mention.is_loose or _is_by_size(draft) or not _is_countable(mention))
            ):
                raise unclear("what to count")  # "The most honey" is not the most `honey_type`s.
            draft.mentions.remove(mention)
            if (
                not mention.cued("distinct", "kinds")
                and mention.field
                and draft.leave_out_none(mention.field)
            ):
                return draft.measure("count")  # "The most defects"
            return draft.measure("distinct", mention.field)
    sizes = [
        m.field for m in draft.of("quantity") if m.cued("distinct") and m.field in draft.figures
    ]
    if sizes and sizes[0]:  # "How many different thicknesses"
        draft.figures.remove(sizes[0])
        return draft.measure("distinct", sizes[0])
    if draft.of_creatures and draft.request.has("count") and draft.figures:
        weighed = draft.figures[0].column
        if weighed.unit and weighed.meaning == "harvest":  # "How many fish were harvested"
            draft.figures, draft.names_subject = draft.figures[1:], True
        elif weighed.unit and not draft.request.has("times"):
            raise unclear("what to count")
    if draft.figures:
        return _count_with_figure(draft, draft.figures.pop(0))
    if issued := _quantity_of_the_goods(draft):
        return draft.measure("sum", issued)
    heads = draft.binder.by_meaning("head_count")
    if all(held.formula for _, held in heads) and (tally := _tally_of_creatures(draft)):
        return draft.measure("sum", tally)
    if heads and _counts_heads(draft):
        if holds_events(draft.subject) and not _points_to_subject(draft):
            raise draft.binder.lacks(
                "head count"
            )  # The fish that were harvested are not the stock.
        return draft.measure("sum", draft.binder.pick_field(heads))
    is_unnamed = not (draft.names_subject or draft.request.has("times", "common"))
    is_of_losses = mentions(draft.subject.name, sections()["meanings"]["deaths"])
    is_of_losses &= draft.describes_rows or draft.request.has("killing") or not draft.of_creatures
    is_of_losses |= draft.request.has("killing") and draft.of_creatures
    if (
        is_unnamed
        and is_of_losses
        and (dead := draft.binder.pick_field(draft.binder.by_meaning("deaths")))
    ):
        return draft.measure("sum", dead)  # "How many died of fungus"
    if (
        any(m.noun.cues == {"have"} for m in draft.of("creatures"))
        and draft.names_rows
        and not (draft.filter.tests or draft.subject.log)
    ):
        if not heads:
            raise draft.binder.lacks("head count")
        draft.filter.tests.append(Bound(Test(), heads[0][1], ">", (0,)))  # "Ponds that have fish"
    _check_rows_are_meant(draft)
    return draft.measure("count")


def _quantity_of_the_goods(draft: Draft) -> Field | None:
    """ "How many oil filters were issued" is their quantity, and not the number of dockets."""
    first = draft.filter.tests[0] if draft.filter.tests else None
    if first is None or draft.names_rows or draft.request.has("times") or not draft.subject.time:
        return None
    is_counted = (
        first.test.start == len("how many ") and first.test.text.endswith("s") and first.is_thing
    )
    amounts = [
        one
        for one in draft.binder.quantities()
        if mentions(one.column.name, sections()["things"]["quantities"])
    ]
    return amounts[0] if is_counted and len(amounts) == 1 and not amounts[0].column.unit else None


def count_of_a_kind(draft: Draft, kind: Mention) -> Measure:
    """ "How many nylon nets" counts rows, and "how many hornbeam plants" their stock."""
    is_stock = mentions(kind.noun.tag.text, sections()["things"]["counted"])
    if is_stock and (heads := draft.binder.pick_field(draft.binder.by_meaning("head_count"))):
        draft.figures = [one for one in draft.figures if one.column != heads.column]
        return draft.measure("sum", heads)
    return draft.measure("count")


def _is_countable(mention: Mention) -> bool:
    return mention.field is not None and (
        mention.field.column.meaning in TAXA
        or names_things(mention.field.linked())
        or bool(words_for_none(mention.field))
    )


def _is_by_size(draft: Draft) -> bool:
    """ "The lowest fence" is not the fewest kinds of fence."""
    return draft.request.rank is not None and draft.request.rank.scale != "number"


def _asks_how_many_rows(draft: Draft) -> bool:
    return draft.request.has("count") and draft.focus is not None and draft.focus.role == "subject"


def names_readings(draft: Draft) -> bool:
    """As in "pH readings", where the figure only says which rows."""
    rows = [mention.noun.tag for mention in draft.of("subject") if mention.cued("adjoining")]
    if not (draft.subject.time or draft.subject.shapes or draft.binder.by_meaning("diameter")):
        # Where each species has a column of tallies, its "trees" are not the rows.
        rows = [tag for tag in rows if not mentions(tag.text, sections()["things"]["trees"])]
    return any(isinstance(tag, Name) and (tag.is_plural or bool(tag.sorts)) for tag in rows)


def _is_weighed_one_by_one(draft: Draft, held: Field) -> bool:
    """ "How many fleeces", where each row has a `fleece_kg`, is not a number of kilograms."""
    said = [m for m in draft.of("quantity") if m.field and m.field.column == held.column]
    is_plural_header = any(singular(word) != word for word in split_unit(held.column.name)[0])
    is_plural_header |= any(unit_tag(tuple(name_words(m.noun.tag.text)[-1:])) for m in said)
    are_deeds = any(m.noun.tag.text.lower().endswith(("ings", "feeds")) for m in said)  # "feedings"
    is_plural_header &= not any(m.noun.tag.text.lower().endswith("ings") for m in said)
    is_counted = any(m.is_plural for m in said) and not (is_plural_header or draft.request.unit)
    return is_counted and held.column.unit is not None and (are_deeds or not held.column.meaning)


def _count_with_figure(draft: Draft, held: Field) -> Measure:
    times = draft.request.has("times")
    if names_readings(draft) or (times and not is_flow(held)):
        return draft.measure("count", held)
    said = [one.noun.tag for one in draft.of("quantity") if isinstance(one.noun.tag, Name)]
    # "Harvest count" is a number of harvests, since kilograms are not counted.
    is_of_rows = (
        held.column.unit
        and not (draft.unit or draft.request.opening == "count")
        and any(draft.binder.subject_cost(tag) == 0 for tag in said)
    )
    if is_of_rows and draft.request.has("count"):
        return draft.measure("count")
    is_asked_for = any(
        m.cued("count") and m.is_plural and m.field == held for m in draft.of("quantity")[:1]
    ) and draft.request.has("was")
    is_a_deed = any(tag.text.endswith("ing") for tag in said) and not draft.subject.log
    are_counted = any(t.test.options and t.test.text.endswith("s") for t in draft.filter.tests[:1])
    if (
        times
        or (is_a_deed and are_counted)  # "How many maples are we tapping"
        or _is_weighed_one_by_one(draft, held)
        or (draft.names_rows and _asks_how_many_rows(draft) and not is_asked_for)
    ):
        if any(
            t.field and t.field.column == held.column and t.op == "=" for t in draft.filter.tests
        ):
            raise unclear("what to count")  # "North of northing 9000" is no equality.
        draft.require(held)
        return draft.measure("count")
    is_weighing = held.column.meaning == "weight" and not (draft.request.unit or draft.per)
    is_weighing &= not is_flow(held)
    ratings = sections()["things"]["ratings"]
    is_rated = mentions(held.column.name, ratings) and not any(
        mentions(t.text, ratings) for t in said
    )
    # "How many were shot" is no total of the `shot_range_m`.
    is_loose = any(one.is_loose and one.field == held for one in draft.of("quantity"))
    is_sized = (
        is_loose and held.column.unit and not (draft.unit or held.column.meaning or is_flow(held))
    )
    if held.adds_up is False or is_weighing or is_rated or is_sized:
        raise UnreadableError(f"{held.label} is measured, not counted.")
    things = sections()["things"]
    is_seen_again = mentions(draft.subject.name, things["lookings"]) and not mentions(
        held.column.name, f"{things['flows']}|{things['spoilt']}"
    )
    is_now = not (
        draft.filter.period or draft.request.stats or draft.request.has("was", "had", "ever")
    )
    if (
        is_seen_again
        and is_now
        and held.column.meaning is None
        and any(t.is_thing for t in draft.filter.tests)
    ):
        draft.wants_latest = True  # Each inspection finds the same frames of brood.
    return draft.measure("sum", held)


def _tally_of_creatures(draft: Draft) -> Field | None:
    """`fish_stocked` answers "how many fish did we stock", but not "how many fish are there"."""
    names = [m.noun.tag for m in draft.of("creatures") if isinstance(m.noun.tag, Name)]
    is_stocked = draft.request.has("stocking") or any(
        is_listed(noun.tag, "stocking") for noun in draft.request.nouns
    )
    is_stocked = is_stocked and (names or not draft.names_subject)
    if is_stocked and (stocked := columns_for(draft.subject.layer, "stocked")):
        return own_field(draft.binder.snapshot, draft.subject, stocked[0].name)
    is_told = draft.names_subject or draft.describes_rows
    if names and is_told and draft.subject.log and len(handled := _heads_handled(draft)) == 1:
        return handled[0]
    if not names or not (
        draft.request.has("had")
        or (draft.request.has("have") and mentions(names[0].text, sections()["things"]["born"]))
    ):
        return None
    found = draft.binder.candidates(names[0])
    return draft.binder.pick_field((cost, f) for cost, f in found if not f.path and adds_up(f))


def _heads_handled(draft: Draft) -> list[Field]:
    """`head_treated` and `birds_weighed`, in a log that counts nothing else."""
    counted, spoilt = (sections()["things"][name] for name in ("counted", "spoilt"))
    is_of_stock = _is_drawn_from_stock(draft)
    return [
        held
        for held in draft.binder.quantities()
        if held.column.kind == "integer" and not (held.column.unit or held.column.meaning)
        if not mentions(held.column.name, spoilt)
        if (mentions(held.column.name, counted) and name_words(held.column.name)[-1].endswith("ed"))
        or (is_of_stock and mentions(held.column.name, sections()["things"]["quantities"]))
    ]


def _is_drawn_from_stock(draft: Draft) -> bool:
    """A log of what left the batches or the pens, which count their heads."""
    log, tables = draft.subject.log, draft.binder.snapshot.tables
    link = log.owner.link if log and log.owner else None
    return bool(
        link and holds_events(draft.subject) and tables[link.layer].layer.meaning("head_count")
    )


def _points_to_subject(draft: Draft) -> bool:
    is_told = draft.request.has("had", "was") or draft.filter.period
    is_told = is_told or (draft.describes_rows and not draft.request.has("holding"))
    by_own_column = (
        any("." not in group.column for group in draft.groups) and not draft.groups_are_owner()
    )
    is_kept = draft.request.has("have") and not is_told  # "Who looks after the most fish"
    is_told = is_told or lists_sightings(draft.subject)
    return bool(draft.names_subject or is_told or (by_own_column and not is_kept))


def _counts_events(draft: Draft) -> bool:
    """ "How many sales" and "how many wormings" count rows of that kind."""
    things = sections()["things"]
    deeds = f"{things['events']}|{things['inward']}|{things['outward']}|return|off"
    kinds = [one for one in draft.filter.tests if one.test.options and one.test.text[-1] == "s"]
    named = [one for one in kinds if mentions(one.test.text, deeds) or one.test.text[-4:] == "ings"]
    is_own = any(one.field and one.field.path == () for one in named)
    is_young = any(mentions(one.test.text, things["young"]) for one in named)
    is_dated = draft.subject.time is not None and not draft.subject.layer.meaning("species")
    return is_own and is_dated and not (is_young or draft.of_creatures)


def _counts_heads(draft: Draft) -> bool:
    """Where each row has a head count: "how many fish", as against "how many ponds"."""
    said = (noun.tag for noun in draft.request.nouns if "count" in noun.cues)
    are_entries = any(
        getattr(tag, "is_plural", False) and "log_rows" in getattr(tag, "sorts", ()) for tag in said
    )
    if draft.request.has("times", "often") or are_entries or _counts_events(draft):
        return False
    are_measured = any(t.scale and t.name and t.name.is_plural for t in draft.request.tests)
    if are_measured and not draft.of_creatures:
        return False  # "How many nets are deeper than 14 m"
    # "Batches per raceway" counts batches; "which pond has the most" ranks by head count.
    is_tally = draft.request.has("count") or bool(draft.groups and not draft.request.rank)
    counts_rows = any(
        mention.cued("count")
        or (
            (mention is not draft.focus or is_tally)
            and not mention.cued("each", "by", "in", "all", "of")
        )
        for mention in draft.of("subject")
    )
    return not counts_rows or (draft.of_creatures and not _asks_how_many_rows(draft))


def _check_rows_are_meant(draft: Draft) -> None:
    request = draft.request
    produce = phrases(sections()["things"]["produce"])
    if any((m.noun.tag.text.lower(),) in produce for m in draft.of("subject")):
        raise unclear("which measure is meant")  # "The most milk" is not the most entries.
    said = draft.of("subject")
    if (
        said
        and draft.groups
        and "mean" in request.stats
        and not any(m.is_plural for m in said)
        and not request.has("count")
    ):
        raise unclear("which measure is meant")  # "The average daily lay" counts no entries.
    is_any_rows = bool(said) and all(
        m.cued("distinct") and not m.layers & {draft.subject.name} for m in said
    )
    if is_any_rows and draft.subject.log:
        raise unclear("what to count")  # "Different items" are fewer than their movements.
    if lists_one_each(draft.subject) and (draft.names_subject or draft.describes_rows):
        return
    are_the_dead = any(
        getattr(m.noun.tag, "meaning", None) == "deaths" for m in draft.of("subject")
    )
    if are_the_dead and draft.binder.by_meaning("deaths") and not request.has("times"):
        raise unclear("what to count")  # A log of `morts` has many to a row.
    is_a_place = draft.subject.layer.shape == "polygon" and any(
        m.cued("count") for m in draft.of("creatures")
    )
    is_summed = any(m.cued("count") or m.noun.stats for m in draft.of("creatures"))
    is_a_place |= is_summed and holds_others(draft.subject)
    if (
        draft.of_creatures
        and (not draft.names_subject or is_a_place or holds_events(draft.subject))
        and not (lists_the_dead(draft.subject) and (draft.names_subject or draft.describes_rows))
    ):
        raise draft.binder.lacks("head count")
    only_says_where = all(one.cued("in", "setting") for one in draft.of("subject")) and draft.of(
        "subject"
    )
    is_just_one = [len(test.values) for test in draft.filter.tests] == [
        1
    ] and not draft.filter.places
    if (draft.filter.pins() and (is_just_one or not draft.names_rows)) or (
        only_says_where and draft.filter.fields_below() and not draft.focus
    ):
        raise unclear("what to count")
    if request.has("times") and draft.subject.time is None and not draft.filter.fields_below():
        raise draft.binder.lacks("date of recording")
    is_a_list = not (
        draft.subject.log or holds_events(draft.subject) or draft.filter.fields_below()
    )
    dated = draft.subject.time
    is_dated_ahead = dated and mentions(dated.name, sections()["things"]["expiries"])
    if request.has("times") and is_a_list and is_dated_ahead:
        raise unclear("what to count")  # A chemical is no occasion, though it has an expiry.
    # Rows that have an average weight are lots of fish, and "how many fry" does not count lots.
    is_a_setting = all(one.cued("in") for one in draft.of("subject")) and not draft.focus_groups
    is_of_lots = draft.subject.layer.meaning("average_weight") and draft.filter.tests
    if is_of_lots and is_a_setting and not (request.has("them", "these", "times") or draft.groups):
        raise draft.binder.lacks("head count")
    is_named = any(
        singular(m.noun.tag.text.lower()) in ("species", "kind")
        or (m.noun.tag.sorts and m.is_plural)
        for m in draft.of("subject")
        if isinstance(m.noun.tag, Name)
    )
    if draft.subject.layer.noun == "species" and draft.filter.tests and not is_named:
        raise unclear("what to count")  # "How many beeches" is never one, of the list of species.
    taxa = [t for t in draft.filter.tests if t.field and t.field.column.meaning in TAXA]
    is_a_verb = all(not m.is_plural and not m.cued("in") for m in draft.of("subject"))
    is_of_events = holds_events(draft.subject) and not draft.binder.by_meaning("diameter")
    if (
        taxa
        and is_a_verb
        and is_of_events
        and request.opening == "count"
        and not request.has("times")
    ):
        raise unclear("what to count")  # "How many oysters did we harvest" counts no harvests.
    is_unsaid = not (request.nouns or request.has("times", "them", "these") or draft.counted_kind)
    has_tallies = any(
        one.column.kind == "integer" and not one.column.unit and adds_up(one)
        for one in draft.binder.quantities()
    )
    if is_unsaid and request.has("had") and draft.subject.log and has_tallies:
        raise unclear("what to count")  # "How many did he shear" counts no entries.
    if is_unsaid and request.stats and draft.filter.fields_below():
        raise unclear("what to add up")  # "Ann's total" counts no fields.
    if (kind := draft.counted_kind) and kind.field and kind.field.path is None:
        raise unclear("what to count")  # "How many wormings" counts no horses.
    if (
        is_unsaid
        and draft.filter.fields_below()
        and not request.has("which")
        and request.opening == "count"
    ):
        raise unclear("what to count")  # "How many Licania" counts no plots.
    if draft.names_subject or request.has("times") or (kind and _counts_events(draft)):
        return
    described = [t.field for t in draft.filter.tests if t.field and not t.is_thing]
    own = [held for held in described if held.table is draft.subject]
    said = [name_words(one.test.text)[-1:] for one in draft.filter.tests if one.field in own]
    others = {table.layer.nouns for table in draft.binder.snapshot.tables.values()}
    stock = phrases(
        f"{'|'.join(sections()['values']['sexes'].values())}|{sections()['things']['stock_words']}"
    )
    are_stock = any((singular(word),) in stock for words in said for word in words)
    are_stock &= holds_others(draft.subject)
    if any(word in others for words in said for word in words) or (
        are_stock and request.has("count")
    ):
        raise unclear("what to count")
    is_of_another = [
        t
        for t in draft.filter.tests[:1]
        if t.field and t.field.path and t.test.start <= len("how many ")
    ]
    if (
        request.opening == "count"
        and any((singular(t.test.text.lower()),) in stock for t in is_of_another)
        and draft.binder.by_meaning("height")
    ):
        raise unclear("what to count")  # The trees of a wood that sheep graze are no sheep.
    if request.has("had") and draft.binder.says("gathering") and not draft.subject.time:
        raise unclear("what to count")  # "How many borers have we caught" counts no traps.
    is_holder = draft.subject.layer.shape == "polygon" or holds_others(draft.subject)
    if request.has("had") or any(word != singular(word) for words in said for word in words):
        # "How many pines" are trees sooner than stands, and "dry sows" are no sheds.
        draft.binder.cost += 2 * is_holder
    is_ranked = request.rank and not (
        draft.filter.tests or draft.filter.period or draft.filter.places
    )
    is_of_trees = draft.binder.by_meaning("diameter") or draft.binder.by_meaning("girth")
    is_plain = request.has("common", "them", "these") and draft.subject.layer.noun != "species"
    is_plain |= request.has("have") and not (
        is_holder or draft.subject.log or request.has("quality")
    )
    if is_ranked and not (is_of_trees or is_plain):
        raise unclear("what to count")
    if not own and not request.has("these"):
        draft.binder.cost += _UNNAMED_ROWS_COST
    # "How many tilapia" is not the number of a log's entries about tilapia.
    by_species = any(
        held.column.meaning in ("species", "sex") or held.table.layer.meaning("average_weight")
        for held in described
    )
    is_log = draft.subject.log and not draft.binder.by_meaning("diameter")
    holds_many = is_log or holds_others(draft.subject)
    by_species &= not any(t.is_figure and t.field in own for t in draft.filter.tests) or any(
        held.column.meaning != "sex" for held in described
    )
    if by_species and (holds_many or not own) and not draft.focus_groups:
        raise unclear("what to count")
