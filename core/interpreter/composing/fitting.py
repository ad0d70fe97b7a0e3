"""Words that a reading passed over, and that show it to be about something else."""

from collections.abc import Sequence
from itertools import pairwise

from ...lexicon.shortening import spelt_out
from ...lexicon.tags import Name, Named, Tag, Word
from ...lexicon.vocabulary import is_a_participle, is_listed, phrases, sections, singulars
from ...project.catalogue import Column
from ...query.fields import own_field
from ...words import units
from ...words.glossary import in_english
from ...words.text import name_words, stem
from ..phrases import Telling, UnreadableError, is_word, item_at, stray
from .amounts import holds_events, is_a_flag, mentions
from .binding import Binder

_PASSED_OVER = 0.9


def misfit(binder: Binder, tags: Sequence[Tag]) -> UnreadableError | None:
    verbs = [
        tag
        for before, tag in pairwise([None, *tags])
        if isinstance(tag, Word) and tag.role == "had" and tag.value
        if not (isinstance(before, Named) and is_listed(tag, "sort_word"))  # "private land"
    ]
    if verb := next((one for one in verbs if not _suits(binder, one, tags)), None):
        return binder.lacks(f"“{verb.text}”")
    if flag := next((tag for tag in tags if _names_an_unused_flag(binder, tag)), None):
        return stray(flag)
    binder.cost += _PASSED_OVER * any(_is_passed_over(binder, tag) for tag in tags)
    return _unpaid(binder, tags) or _other_doer(binder, tags) or _other_date(binder, tags)


def _is_passed_over(binder: Binder, tag: Tag) -> bool:
    """A verb is hardly idle where it heads a figure or a date that the reading leaves alone."""
    is_done = is_word([tag], 0, "filler") and is_a_participle(tag.text.lower().split()[0])
    if not (is_done or is_word([tag], 0, "had")):
        return False
    root = stem(tag.text.lower().split()[0])
    used = [binder.subject.name, *(held.column.name for held in binder.used)]
    used += [binder.subject.time.name] if binder.subject.time else []
    columns = (one for table in binder.snapshot.tables.values() for one in table.layer.columns)
    others = [one.name for one in columns if one.is_number or one.is_time]
    is_in_used, is_in_others = (
        any(stem(word) == root for name in names for word in name_words(name))
        for names in (used, others)
    )
    return is_in_others and not is_in_used


def _names_an_unused_flag(binder: Binder, tag: Tag) -> bool:
    """ "The coop" is not just the whole farm, where some belong to it and some do not."""
    words = name_words(tag.text)
    if not (is_word([tag], 0, "filler") and len(words) == 2 and words[0] == "the"):
        return False
    heads = [
        one
        for table in binder.snapshot.tables.values()
        for one in table.layer.columns
        if name_words(one.name)[:1] == words[1:]
        and is_a_flag(own_field(binder.snapshot, table, one.name))
    ]
    return bool(heads) and not any(held.column in heads for held in binder.used)


def _unpaid(binder: Binder, tags: Sequence[Tag]) -> UnreadableError | None:
    """What an order was worth does not say whether it has been paid."""
    is_whether = is_word(tags, 0, "be", "was", "have") and binder.says("paying")
    is_a_state = any(
        not held.column.is_quantity and not held.column.link and held.column.meaning != "person"
        for held in binder.used
    )
    is_a_state |= any(
        mentions(held.column.name, sections()["shades"]["paying"]) for held in binder.used
    )
    if is_whether and not is_a_state:
        return UnreadableError("Whether it was paid is not recorded.", Telling.SPECIFIC)
    return None


def _other_doer(binder: Binder, tags: Sequence[Tag]) -> UnreadableError | None:
    """ "Who supplied it" is the `supplier`, and not the driver."""
    if not (tags and is_listed(tags[0], "relative")):
        return None
    deeds = {stem(tag.text.lower())[:5] for tag in tags[1:4] if tag.text.lower().endswith("ed")}
    doers = [
        column
        for column in binder.subject.layer.columns
        if column.kind == "text" and column.name.lower().endswith(("er", "or"))
        if column.name.lower()[:5] in deeds
    ]
    is_passed_over = doers and not any(held.column in doers for held in binder.used)
    asks_who = any(held.column.meaning == "person" for held in binder.used[:1] + binder.used[-1:])
    return binder.lacks("other such person") if is_passed_over and asks_who else None


def _words(names: Sequence[str]) -> set[tuple[str]]:
    spelt = [word for name in names for word in name_words(name)]
    return {(word,) for word in singulars((*spelt, *in_english(spelt)))}


def _column_words(columns: Sequence[Column]) -> set[tuple[str]]:
    doers = [column.name.lower() for column in columns if column.meaning == "person"]
    hauls = {(doer.removesuffix("er").removesuffix("i"),) for doer in doers}  # A hauler hauls.
    return hauls | _words([name for one in columns for name in (one.name, one.meaning or "")])


def _suits(binder: Binder, verb: Word, tags: Sequence[Tag]) -> bool:
    """ "Laid" does only where something that the reading rests on is about eggs."""
    layer, signs = binder.subject.layer, set(phrases(verb.value))
    used = [held.column for held in binder.used]
    is_stock_now = any(held.formula and held.column.meaning == "head_count" for held in binder.used)
    if is_stock_now and ("stocking",) in signs:
        return False  # What is left of the fish is not what was stocked.
    figures = [column for column in used if column.is_quantity]
    is_what = is_word(tags, 0, "what") and not isinstance(item_at(tags, 1), Name)
    if is_listed(verb, "money") or ((figures or is_what) and is_listed(verb, "of_money")):
        sums = [one for one in figures if not one.unit or units.kind_of(one.unit) == "duration"]
        return bool(_column_words(sums) & signs)
    if figures and is_listed(verb, "of_one_thing"):  # What was "laid" is not the feed beside it.
        return bool(_column_words(figures) & signs) or not any(
            one.meaning in ("feed", "deaths") for one in figures
        )
    asked = [c for c in used if c.meaning == "person" or c.name.lower().endswith(("er", "or"))]
    people = asked * is_listed(tags[0], "relative")
    doers = [c for c in layer.columns if c.kind == "text" and c not in used and not c.link]
    doers = [c for c in doers if c.name.lower().endswith(("er", "or"))]
    if people and _column_words(doers) & signs and not _column_words(used) & signs:
        return False  # It is the `carrier` who carted it, and not the `customer`.
    is_bought = is_listed(verb, "buying") and not any(
        (is_word([one], 0, "from") and not isinstance(item_at(tags, tags.index(one) + 1), Named))
        or is_listed(one, "subjects")
        or one.text.lower().endswith(" we")
        for one in tags
    )
    if is_bought and any(mentions(one.name, sections()["things"]["sellers"]) for one in people):
        return False  # Who has bought it is not its supplier.
    if (
        (is_listed(verb, "buying") or is_listed(verb, "needs_its_doer"))
        and people
        and not _column_words(people) & signs
    ):
        return False  # Whoever caught it did not buy it.
    callings = _column_words(people) & set(phrases(sections()["things"]["callings"]))
    if callings and not _column_words(people) & signs:
        return False
    dated = [c for c in layer.columns if c.meaning == "planted" or c == binder.subject.time]
    names = [
        layer.name,
        *(
            name
            for held in binder.used
            for name in (held.table.name, held.formula * (not is_stock_now))
        ),
    ]
    columns = [
        *used,
        *(layer.columns if binder.subject.log or holds_events(binder.subject) else dated),
    ]
    headers = [layer.name, *(column.name for column in layer.columns if not column.link)]
    root = stem(verb.text.lower().split()[0])  # "Packed", beside `packed_by`
    is_its_own = (
        len(root) > 3
        and root in (stem(w) for one in headers for w in name_words(one))
        and verb.text.isalpha()
    )
    is_its_own &= (
        root in map(stem, name_words(layer.name)) or holds_events(binder.subject) or not figures
    )
    return is_its_own or bool((_words(names) | _column_words(columns)) & signs)


def _other_date(binder: Binder, tags: Sequence[Tag]) -> UnreadableError | None:
    """ "Cows tested in May" are not those that calved then, though that is their only date."""
    dated = binder.unnamed_date
    if dated is None or dated.table.log or dated.column.meaning == "date":
        return None
    header = name_words(dated.column.name)
    if mentions(dated.column.name, sections()["things"]["expiries"]) and binder.says("gone_out"):
        return UnreadableError(f"The {dated.table.layer.nouns} have only an expiry date.")
    spelt = [word for key in spelt_out(tuple(header)) for word in key]
    events = {stem(word)[:4] for word in (*header, *spelt, *in_english(header))}
    said = {stem(word)[:4] for tag in tags for word in name_words(tag.text)}
    deeds = [
        tag.text
        for tag in tags
        if isinstance(tag, Word) and tag.role in ("filler", "had", "have") and not tag.value
        if tag.text.endswith("ed") or is_listed(tag, "kept")
        if (tag.text,) not in phrases(sections()["shades"]["of_any_log"])
    ]
    if not deeds or events & said or holds_events(dated.table):
        return None
    nouns = dated.table.layer.nouns
    why = f"The {nouns} have a {dated.label}, but no date for “{deeds[0]}”."
    return UnreadableError(why, Telling.SPECIFIC)
