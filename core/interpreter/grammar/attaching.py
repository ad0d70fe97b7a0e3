"""Small words that belong to the noun or the verb beside them: phone number, pick up."""

from dataclasses import replace

from ...lexicon.tags import Days, Name, Named, Number, Unknown, Word
from ...lexicon.vocabulary import (
    is_a_past_form,
    is_listed,
    phrases,
    roles_of,
    sections,
    unit_tag,
)
from ...words import meanings
from ...words.text import name_words
from ..phrases import covering, skip, stray
from . import pointing
from .sentence import Sentence


def _number(line: Sentence, at: int) -> int | None:
    """ "Her lactation number" and "the tree numbers of the dead ones" count nothing."""
    noun, word = line.at(at), line.at(at + 1)
    if not (isinstance(noun, Name) and line.says(at + 1, "count")) or noun.is_plural:
        return None
    if not is_listed(word, "an_id") or isinstance(line.at(at + 2), Number | Named):
        return None
    if not line.is_layer(noun):
        is_a_code = line.names_column(noun, lambda c: meanings.is_identifier(c.name))
        is_a_code |= is_listed(noun, "dialled")
        return line.put(at, at + 2, noun) if is_a_code and not word.text.endswith("of") else None
    layers = [line.snapshot.tables[s.layer].layer for s in noun.senses if not (s.column or s.cost)]
    is_numbered = any(name_words(one.key or "")[-1:] != ["name"] and one.key for one in layers)
    is_grouped = any(line.says(i, "each", "by", "stat") for i in range(len(line.items)))
    is_headed_so = at == 0 and any(
        is_listed(replace(noun, text=one.noun), "catalogued") for one in layers
    )
    is_an_id = line.follows_an_article(at) or is_headed_so
    if not (is_numbered and word.text.endswith("s") and is_an_id) or is_grouped:
        return None
    end = skip(line.items, at + 2, 1, "of", "for", "all")
    line.items[at:end] = [Word("which", **covering([noun])), replace(noun, is_plural=True)]
    return at + 2


def _numbers_of(line: Sentence, at: int) -> int | None:
    """ "Give me the numbers of all the elms" asks for their tags."""
    is_plural = line.says(at, "count") and is_listed(line.at(at), "ids") and line.says(at + 1, "of")
    is_summed = any(line.says(i, "each", "by", "stat") for i in range(len(line.items)))
    if is_plural and line.follows_an_article(at) and not is_summed:
        line.items[: at + 2] = (
            [Word("which", **covering([line.at(at)]))] if at < 2 else line.items[: at + 2]
        )
    return None


def _worth(line: Sentence, at: int) -> int | None:
    """A "total value" is money, and never the number of some rows."""
    noun = line.at(at)
    is_summed = line.at(at - 1) == Word("stat", "sum") or isinstance(line.at(at - 1), Named)
    is_summed |= bool(line.at(at + 1)) and is_a_past_form(line.at(at + 1).text.lower()) and at == 0
    if isinstance(noun, Name) and is_listed(noun, "worth") and is_summed:
        line.items[at] = replace(noun, sorts=frozenset())
    return None


def _particle(line: Sentence, at: int) -> int | None:
    """The "up" of "totalled up" and "pick up"."""
    verb = line.at(at - 1)
    is_a_verb = line.says(at - 1, "had", "stat", "count") or (
        isinstance(verb, Name) and is_listed(verb, "gathering")
    )
    if isinstance(line.at(at), Unknown) and is_listed(line.at(at), "particles") and is_a_verb:
        del line.items[at]
        return at
    return None


def _doer(line: Sentence, at: int) -> int | None:
    """ "Delivered by ration" makes groups, and "sold by the members from Ban Na" makes none."""
    word, noun = line.at(at), line.at(at + 1)
    if not isinstance(noun, Name):
        return None
    if line.says(at, "had", "have") and "by" in roles_of(word.text.split()[-1]):
        if not (noun.is_plural or line.has_idle_after(at)):
            line.items.insert(at + 1, Word("by", **covering([word])))
        return None
    verb = line.at(at - 1)
    is_done = line.says(at - 1, "had") or (verb and is_a_past_form(verb.text.lower()))
    is_narrowed = line.has_idle_after(at) or line.says(at + 2, "from", "in", "with", "of")
    is_ranked = any(line.says(i, "highest", "lowest", "sorted") for i in range(len(line.items)))
    if line.says(at, "by") and is_done and noun.is_plural and is_narrowed and not is_ranked:
        line.items[at] = replace(word, role="for")
    return None


def _every(line: Sentence, at: int) -> int | None:
    """ "Every oak or ash" is all of them, and not a figure for each."""
    is_every = line.says(at, "each") and is_listed(line.at(at), "all_of_them")
    is_asked = any(line.says(i, "count", "much", "stat", "share") for i in range(len(line.items)))
    is_a_mean = Word("stat", "mean") in line.items and line.at(at).text.lower() == "per"
    if is_a_mean and isinstance(line.at(at + 1), Named) and not isinstance(line.at(at + 2), Name):
        line.items[at] = replace(line.at(at), role="of")  # "Average carbon per limber pine"
    if is_every and isinstance(line.at(at + 1), Named) and not is_asked:
        line.items[at] = replace(line.at(at), role="all")
    return None


def _for_each_entry(line: Sentence, at: int) -> int | None:
    """In "flies per check in the sticky traps", the "per" does not go on to the traps."""
    is_spent = line.says(at, "each") and line.has_idle_after(at) and line.says(at + 1, "in", "for")
    if is_spent and not any(one == Word("stat", "mean") for one in line.items):
        raise stray(line.at(at))
    if is_spent:
        del line.items[at]
    return at if is_spent else None


def _days_old(line: Sentence, at: int) -> int | None:
    """ "How many days old" is "how old, in days"."""
    step = line.at(at + 1)
    is_asked = line.says(at, "count") and line.at(at + 2) == Word("scale", "age")
    if is_asked and (unit := unit_tag((step.text.lower(),))):
        line.items[at : at + 3] = [line.at(at + 2), replace(unit, **covering([step]))]
    return None


def _not_got(line: Sentence, at: int) -> int | None:
    """ "Trees we never got a height on" have no height."""
    noun = line.at(at + 2)
    is_denied = line.says(at, "not", "never") and line.says(at + 1, "have")
    is_last = skip(line.items, at + 4, 1, "stop") == len(line.items) and line.says(
        at + 3, "for", "in"
    )
    if (
        is_denied
        and is_last
        and line.names_column(noun, lambda _: True)
        and not line.is_layer(noun)
    ):
        line.items[at : at + 4] = [Word("blank", **covering(line.items[at : at + 2])), noun]
    return None


def _their_turn(line: Sentence, at: int) -> int | None:
    """ "In their first lactation" and "over her tests" point back to no earlier answer."""
    if not line.says(at, "them", "it") or not is_listed(line.at(at), "possessives"):
        return None
    after = line.at(at + 1)
    is_a_turn = isinstance(after, Named) and all(
        isinstance(value, int) for option in after.options for value in option.values
    )
    is_over = (
        line.says(at - 1, "compare") and line.is_layer(after) and getattr(after, "is_plural", False)
    )
    is_named = any(isinstance(one, Name | Named) for one in line.items[:at])
    if is_named and ((is_a_turn and line.says(at - 1, "in")) or is_over):
        line.items[at - 1 : at + 1] = [Word("in", **covering([line.at(at - 1)]))]
    return None


def _onwards(line: Sentence, at: int) -> int | None:
    if (
        line.says(at, "onwards")
        and isinstance(line.at(at - 1), Days | Number)
        and line.says(at - 2, "from")
    ):
        line.items[at - 2 : at + 1] = [replace(line.at(at - 2), role="since"), line.at(at - 1)]
    return None


def _individual(line: Sentence, at: int) -> int | None:
    """ "How many individual animals" counts each once, however often it was treated."""
    is_one_each = is_listed(line.at(at), "each_once") and line.says(at - 1, "count")
    if is_one_each and isinstance(line.at(at + 1), Name | Named):
        line.put(at, at + 1, Word("distinct"))
    return None


def _got_up_to(line: Sentence, at: int) -> int | None:
    """ "What did the temperature get up to yesterday" asks for that day's highest."""
    is_reached = is_listed(line.at(at), "reaching") and line.says(at + 1, "to", "compare")
    if not (is_reached and line.says(0, "what")) or isinstance(line.at(at + 2), Number):
        return None
    for way, stat in sections()["shades"]["as_far"].items():
        if line.at(at + 1).text.lower() == way:
            line.items[at : at + 2] = [replace(line.at(at + 1), role="in", value=None)]
            line.items.insert(1, Word("stat", stat, **covering([line.at(at)])))
    return None


def _their_young(line: Sentence, at: int) -> int | None:
    """ "Which sire's offspring" asks for a sire."""
    things, parent, young = sections()["things"], line.at(at), line.at(at + 1)
    are_named = isinstance(parent, Name) and isinstance(young, Name) and line.says(at - 1, "which")
    if (
        are_named
        and (parent.text.lower(),) in phrases(things["parents"])
        and (young.text.lower(),) in phrases(things["offspring"])
    ):
        is_counted = any(line.says(i, "count", "common") for i in range(len(line.items)))
        line.items[at + 1 : at + 2] = [young] * is_counted
    return None


def _daily_records(line: Sentence, at: int) -> int | None:
    """ "How many daily records" is not a number for each day."""
    rows = line.at(at + 1)
    is_of_rows = isinstance(rows, Name) and rows.is_plural and bool(rows.sorts)
    if line.says(at, "every") and is_of_rows and line.says(at - 1, "count", "which"):
        del line.items[at]
    return None


ATTACHMENTS = (
    pointing.sells_for, pointing.named_by_the_deed, pointing.said_again, pointing.by_its_weight,
    pointing.parted_header, pointing.deed_of_a_header, _number, _numbers_of, _worth, _particle,
    _doer, _every, pointing.at_birth, pointing.price, _for_each_entry, _days_old, _not_got,
    _their_turn, _onwards, _individual, _got_up_to, _their_young, _daily_records,
    pointing.what_for, pointing.of_that_size,
)  # fmt: skip
