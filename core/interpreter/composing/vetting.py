"""Holds a finished draft against its question: is it of the shape, and the layer, asked for?"""

from dataclasses import replace

from ...lexicon.keys import STAND_IN
from ...lexicon.vocabulary import (
    is_a_participle,
    is_listed,
    phrases,
    roles_of,
    sections,
    trade_verb,
)
from ...query.inputs import YEAR
from ...words.text import name_words, plural
from ..levels import is_stock_held
from .amounts import holds_years, mentions
from .draft import Draft
from .mentioning import unclear

_LAST_YEAR = 2200


def vet(draft: Draft) -> None:
    for what, faults in _FAULTS.items():
        if any(has_fault(draft) for has_fault in faults):
            raise unclear(what)
    draft.binder.is_guessing = _is_a_guess(draft)


def _gives_a_figure_for_names(draft: Draft) -> bool:
    """ "What species …" and "show the tickets …" are never answered by one total."""
    request = draft.request
    first = next(iter(draft.asked), None)
    if first is None or not draft.measures or draft.groups or draft.per:
        return False
    is_named = first.role in ("subject", "category") and first.cued("what", "which", "show")
    is_named &= (first.is_plural and not first.cued("what")) or first.noun.tag.start <= len(
        "which "
    )
    sums_up = request.stats or request.formulas or request.unit
    return is_named and not (sums_up or request.has("count", "much", "share", "density"))


def _leaves_out_the_groups(draft: Draft) -> bool:
    """ "For every house" is never answered with one house, and nothing else."""
    is_one_row = draft.filter.pins() and all(len(one.values) == 1 for one in draft.filter.tests)
    return draft.request.has("for_each") and is_one_row and not (draft.groups or draft.measures)


def _groups_by_what_it_was_told(draft: Draft) -> bool:
    """ "Which nets are heavily fouled" is not answered with "heavy"."""
    focus = draft.focus
    is_listed_out = bool(draft.groups) and "having" in draft.parts
    tested = [one.field.address for one in draft.filter.tests if one.field and one.op == "="]
    is_told = focus and focus.field and focus.field.address in tested
    return bool(focus and is_listed_out and focus.is_loose and is_told)


def _gives_a_species_for_a_tag(draft: Draft) -> bool:
    """A list of species has IDs, but no tags."""
    return draft.subject.layer.noun == "species" and bool({"tag", "tags"} & draft.binder.words)


def _counts_kinds_unasked(draft: Draft) -> bool:
    """ "How many palms have weevil" is not the number of sorts of weevil."""
    kinds = {one.column for one in draft.measures if one.stat == "distinct"}
    said = [one for one in draft.asked if one.field and one.field.column.name in kinds]
    is_had = bool(said) and all(one.cued("have") and not one.is_plural for one in said)
    is_a_word = all(plural(one.noun.tag.text) != one.noun.tag.text for one in said)
    return (
        is_had
        and is_a_word
        and not draft.request.has("distinct", "kinds")
        and not draft.request.rank
    )


def _takes_its_figure_for_anothers(draft: Draft) -> bool:
    """ "Calves whose dams are 3 or younger" says nothing of the calves' own age."""
    others = [
        one for one in draft.asked if one.field and one.field.column.link and one.cued("have")
    ]
    own = [
        one.test
        for one in draft.filter.tests
        if one.test.scale and one.field and one.field.path == ()
    ]
    return not draft.subject.log and any(
        0 < test.start - one.noun.tag.end <= len(" are ") for one in others for test in own
    )


def _is_an_unmentioned_log(draft: Draft) -> bool:
    """ "The newest loader" is no repair to one, and "who is in the paddock" no vet."""
    if not draft.subject.log or draft.names_subject or draft.describes_rows or draft.filter.period:
        return False
    asked = {
        one.field.address
        for one in draft.asked
        if one.field and is_listed(one.noun.tag, "relative")
    }
    own = [held for held in draft.binder.used if held.path == () and held.address not in asked]
    is_bare = not draft.request.nouns and draft.request.has("lately")
    if (any(not held.column.link for held in own) and not is_bare) or _names_its_deed(draft):
        return False
    is_of_kinds = any(not one.is_thing for one in draft.filter.tests)
    is_of_a_home = any(one.field and one.field.path for one in draft.filter.tests)
    asks_when = draft.request.has("when", "times")
    return (is_of_kinds or (is_of_a_home and bool(asked))) and not asks_when


def _takes_the_stock_for_what_left(draft: Draft) -> bool:
    """What is on hand is not what "was issued" or "has gone out"."""
    summed = {measure.column for measure in draft.measures}
    summed |= {one.field.column.name for one in draft.filter.tests if one.field}
    is_held = any(
        one.name in summed and (is_stock_held(one) or name_words(one.name)[:1] == ["stock"])
        for one in draft.subject.layer.columns
    )
    return is_held and draft.request.has("had") and draft.binder.says("gone_out")


def _takes_a_year_for_a_visit(draft: Draft) -> bool:
    """ "The 1994 trees" were not harvested then."""
    is_of_its_owners = draft.focus and draft.focus.field and draft.focus.field.column.link
    is_read = any(held.path == () and held.column.is_quantity for held in draft.binder.used)
    is_pointed_to = is_read or draft.names_subject or draft.describes_rows or _names_its_deed(draft)
    is_a_year = any(YEAR.fullmatch(word) for word in draft.binder.words)
    is_dated = draft.subject.log and draft.filter.period and is_a_year
    return bool(
        is_of_its_owners and is_dated and not is_pointed_to and _has_years_of_its_own(draft)
    )


def _gives_an_owner_the_age_of_his_trees(draft: Draft) -> bool:
    is_of_age = any(held.column.name == "age" and held.formula for held in draft.binder.used)
    owners = [
        one.field.linked().table.name for one in draft.filter.tests if one.field and one.is_thing
    ]
    is_a_person = any(mentions(name, sections()["things"]["people"]) for name in owners)
    is_his_own = mentions(draft.subject.name, sections()["things"]["people"])
    if is_of_age and is_his_own and not draft.subject.layer.meaning("birth"):
        return True
    return (
        is_of_age
        and is_a_person
        and not (draft.names_subject or draft.describes_rows or draft.request.stats)
    )


def _is_a_guess(draft: Draft) -> bool:
    """Whether the rows come from a layer that only an unnamed date or figure pointed to."""
    focus = draft.focus.field if draft.focus else None
    if focus is None or not (focus.column.link or focus.path) or draft.names_subject:
        return False
    tests = [one.test for one in draft.filter.tests if not one.is_thing]
    tests += [one for one in draft.request.tests if not one.options and one not in tests]
    names = [one.name for one in tests] + [one.noun.tag for one in draft.of("quantity")]
    senses = (sense for name in names for sense in getattr(name, "senses", ()))
    is_named = any(one.layer == draft.subject.name and one.cost < STAND_IN for one in senses)
    is_named |= any(one.options or one.scale for one in tests) or _names_its_deed(draft)
    return not is_named and bool(tests or draft.filter.period)


def _names_its_deed(draft: Draft) -> bool:
    """Whether a verb of the trade, such as "picked", is what the log records."""
    words = draft.binder.words
    return any(
        trade_verb((word,)) or is_a_participle(word)
        for word in words
        if "moves" not in roles_of(word)
    )


def _has_years_of_its_own(draft: Draft) -> bool:
    home = draft.focus.field.linked().table.layer if draft.focus and draft.focus.field else None
    return bool(home and (home.meaning("planted") or home.meaning("birth")))


def _passes_over_a_header(draft: Draft) -> bool:
    """What was "given out" is not the stock, where some layer has a `No. given out`."""
    used = {word for held in draft.binder.used for word in name_words(held.column.name)}
    used |= {word for one in draft.subject.layer.columns for word in name_words(one.name)}
    deeds = {word for word in draft.binder.words - used if is_a_participle(word)}
    deeds -= {key[0] for key in phrases(sections()["shades"]["of_any_log"])}
    summed = {one.column for one in draft.measures if one.stat == "sum"}
    is_of_stock = any(
        one.name in summed and one.meaning == "head_count" for one in draft.subject.layer.columns
    ) or any(mentions(name or "", sections()["shades"]["still_there"]) for name in summed)
    others = (one for table in draft.binder.snapshot.tables.values() for one in table.layer.columns)
    return is_of_stock and any(
        one.is_quantity and not one.unit and deeds & set(name_words(one.name)) for one in others
    )


def _finds_blank_keys(draft: Draft) -> bool:
    """A camp that is "standing empty" has a name like any other."""
    return any(
        one.op == "blank" and one.field and one.field.linked().is_key
        for one in draft.filter.tests
        if is_listed(replace(one.test, text=one.test.text.split(" ", 1)[-1]), "vacant")
    )


def _drops_a_whose(draft: Draft) -> bool:
    """ "Whose animals …" asks for their owner, and not for the animals."""
    grouped = {one.column for one in draft.groups}
    is_of_people = any(
        held.column.meaning == "person" or held.column.name not in grouped
        for held in draft.binder.used
        if not held.column.is_quantity
    )
    return draft.request.has("whose") and bool(grouped) and not is_of_people


def _counts_what_it_leaves_out(draft: Draft) -> bool:
    """ "How many palms are outside plot 4" counts no plots."""
    first = next(iter(draft.filter.tests), None)
    is_below = first and first.field and first.field.path is None
    at = draft.request.said.get("count", -1)
    is_asked_for = first and at >= 0 and first.test.start - at == len("how many ")
    return bool(is_below and is_asked_for and not (draft.names_subject or draft.of_creatures))


def _takes_a_figure_for_a_year(draft: Draft) -> bool:
    """In "built after 2005 that hold at least 11000", the second figure is no year."""
    return any(
        isinstance(value, int | float) and value > _LAST_YEAR
        for one in draft.filter.tests
        if one.field and one.test.name is None and holds_years(one.field)
        for value in one.values
    )


def _is_of_an_unmentioned_layer(draft: Draft) -> bool:
    """ "Varieties that are not in any bed" says nothing of the hydrants in them."""
    is_named = draft.names_subject or draft.describes_rows or draft.of_creatures
    is_read = any(held.path == () for held in draft.binder.used)
    is_placed = draft.filter.places and draft.focus and "having" in draft.parts
    return bool(is_placed and not (is_named or is_read or draft.filter.tests))


def _takes_the_plainer_header(draft: Draft) -> bool:
    """The bags that "have gone out" are the `bags_out`, and not the `bags`."""
    summed = [set(name_words(one.column or "")) for one in draft.measures if one.stat == "sum"]
    tables = draft.binder.snapshot.tables.values()
    others = (set(name_words(one.name)) for t in tables for one in t.layer.columns if one.is_number)
    return draft.binder.says("gone_out") and any(
        own < other <= draft.binder.words for other in others for own in summed
    )


def _gives_a_number_for_something_else(draft: Draft) -> bool:
    """Neither a stock's worth nor the water in some troughs is a number of them."""
    words, layer = draft.binder.words, draft.subject.layer
    heads = layer.meaning("head_count")
    is_of_heads = heads and any(one.column == heads.name for one in draft.measures)
    is_of_rows = [one.stat for one in draft.measures] == ["count"] and not draft.groups
    is_of_people = "people" in words and draft.subject.log and not draft.names_subject
    return bool(
        (is_of_heads and {"stock", "value"} <= words)
        or (is_of_rows and (is_of_people or {"much", "water"} <= words))
    )


_FAULTS = {
    "what is asked for": (
        _gives_a_figure_for_names,
        _leaves_out_the_groups,
        _groups_by_what_it_was_told,
        _gives_a_species_for_a_tag,
        _finds_blank_keys,
        _drops_a_whose,
    ),
    "which records are meant": (_is_an_unmentioned_log, _is_of_an_unmentioned_layer),
    "what to count": (_counts_kinds_unasked, _counts_what_it_leaves_out),
    "which amount is meant": (
        _takes_the_stock_for_what_left,
        _passes_over_a_header,
        _takes_the_plainer_header,
    ),
    "which measure is meant": (_takes_a_figure_for_a_year, _gives_a_number_for_something_else),
    "whose figure is meant": (_takes_its_figure_for_anothers,),
    "which date is meant": (_takes_a_year_for_a_visit,),
    "whose age is meant": (_gives_an_owner_the_age_of_his_trees,),
}
