"""Small words that belong to the noun or the verb beside them: phone number, pick up, at birth."""

from dataclasses import replace

from ...lexicon.keys import PART
from ...lexicon.tags import CREATURES, Days, Name, Named, Number, Sense, Unit, Unknown, Word
from ...lexicon.vocabulary import (
    is_a_past_form,
    is_listed,
    phrases,
    roles_of,
    sections,
    singulars,
    unit_tag,
)
from ...words import meanings, units
from ...words.text import name_words, stem
from ..phrases import Telling, UnreadableError, covering, skip, stray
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
    if is_every and isinstance(line.at(at + 1), Named) and not is_asked:
        line.items[at] = replace(line.at(at), role="all")
    return None


def _at_birth(line: Sentence, at: int) -> int | None:
    """ "What did it weigh when it was born" is its birth weight, and no later one."""
    is_weighed = any(getattr(one, "value", None) == "weight" for one in line.items)
    unit = line.at(at + 3)
    is_bounded = (
        line.says(at + 1, "compare")
        and isinstance(unit, Unit)
        and units.comparable(unit.symbol, "kg")
    )
    is_weighed |= is_bounded
    is_arrival = line.says(at, "had") and is_listed(line.at(at), "arriving") and is_weighed
    if not (is_arrival or line.says(at, "at_birth")):
        return None
    born = set(phrases(sections()["things"]["on_arrival" if is_arrival else "at_birth"]))
    senses = tuple(
        Sense(table.name, column.name)
        for table in line.snapshot.tables.values()
        for column in table.layer.columns
        if units.comparable(column.unit, "kg")
        if born & {(word,) for word in name_words(column.name)}
    )
    if is_arrival and not senses:
        return None
    weights = [
        i
        for i, one in enumerate(line.items)
        if one == Word("scale", "weight") or getattr(one, "meaning", None) == "weight"
    ]
    if senses and not weights and is_weighed:
        line.put(at, at + 1, Name(senses))  # "The heaviest at birth"
        if line.says(at + 1, "highest", "lowest"):
            line.items[at : at + 2] = [line.at(at + 1), line.at(at)]
        return at
    if not senses or len(weights) != 1:
        raise stray(line.at(at))
    line.put(weights[0], weights[0] + 1, Name(senses))
    del line.items[at]
    return at


def _price(line: Sentence, at: int) -> int | None:
    """ "1.50 a kg" is a price, and no weight."""
    is_each = isinstance(line.at(at + 1), Unit | Name) and line.is_one_of_many(at + 1)
    if not (isinstance(line.at(at), Number) and is_each):
        return None
    unit = line.at(at + 1)
    symbol = unit.symbol if isinstance(unit, Unit) else unit.text.lower()
    if units.kind_of(symbol) == "duration":
        return None
    senses = tuple(
        Sense(table.name, column.name)
        for table in line.snapshot.tables.values()
        for column in table.layer.columns
        if (words := name_words(column.name))[-2:-1] == ["per"]
        if symbol in (units.symbol_for(words[-1]), words[-1])
    )
    if not senses and isinstance(unit, Unit):
        raise UnreadableError(f"Nothing is recorded for each {unit.text}.", Telling.PARTLY)
    if senses:
        line.items[at + 1] = Name(senses, **covering([unit]))
        for lead in range(at - 1, max(at - 4, -1), -1):  # "Cost under $25" says it thrice.
            if getattr(line.at(lead), "meaning", None) == "cost" and not line.is_layer(
                line.at(lead)
            ):
                del line.items[lead]
    return None


def _parted_header(line: Sentence, at: int) -> int | None:
    """ "Packs of drench on hand" and "stems has Ann pruned" each name one column, in two parts."""
    one = line.at(at)
    for later in range(at + 1, len(line.items)) if isinstance(one, Name) else ():
        other = line.at(later)
        if line.says(later, "and", "or", "each", "by", "compare", "stop"):
            break
        is_named = isinstance(line.at(later + 1), Number) and not is_a_past_form(other.text.lower())
        if (
            not isinstance(other, Name)
            or one.text == other.text
            or (is_named and line.says(later - 1, "of"))
        ):
            continue
        said = singulars(tuple(name_words(f"{one.text} {other.text}")))
        whole = line.name_for(said)
        shared = {s.layer for s in other.senses if s.column and s.cost >= PART}
        senses = (
            tuple(s for s in whole.senses if s.layer in shared and s.cost < 0.5) if whole else ()
        )
        if whole and senses and line.is_quantity(replace(whole, senses=senses)):
            line.items[at] = replace(one, senses=senses, meaning=None, sorts=frozenset())
            line.items[later] = Word("had", **covering([other]))
            if line.says(later - 1, "be") or not is_a_past_form(other.text.lower()):
                del line.items[later]
            return None
    return None


def _deed_of_a_header(line: Sentence, at: int) -> int | None:
    """ "How many bales did we make" are the `bales_made`, and not the `bales_fed`."""
    noun = line.at(at)
    parts = [one for one in noun.senses if one.column] if isinstance(noun, Name) else []
    if len(parts) < 2 or any(not one.cost for one in noun.senses):
        return None
    for later in range(at + 1, len(line.items)):
        verb = line.at(later)
        if not (
            line.says(later, "had", "set", "have") and at and line.says(0, "count", "much", "stat")
        ):
            continue
        forms = {stem(verb.text.lower()), sections()["past_of"].get(verb.text.lower())}
        fitting = [
            one
            for one in parts
            if one.column != CREATURES and forms & set(map(stem, name_words(one.column or "")[1:]))
        ]
        if len(fitting) == 1:
            line.items[at] = replace(noun, senses=(replace(fitting[0], cost=0),))
            line.items[later] = Word("had", **covering([verb]))
            line.is_edit = False
    return None


def _by_its_weight(line: Sentence, at: int) -> int | None:
    """ "Fleeces by weight" go by `fleece_kg`, and not by the weight of the animal."""
    noun = line.at(at)
    is_by_weight = line.says(at + 1, "by") and getattr(line.at(at + 2), "meaning", None) == "weight"
    is_weighed = line.names_column(noun, lambda c: units.comparable(c.unit, "kg") and not c.meaning)
    if is_by_weight and is_weighed and not line.is_layer(noun):
        line.items[at : at + 3] = [line.at(at + 1), noun]
    return None


def _named_by_the_deed(line: Sentence, at: int) -> int | None:
    """ "Who supplies it" asks for the supplier."""
    verb = line.at(1 + line.says(1, "have"))
    if at or verb is None or not is_listed(line.at(0), "relative") or not verb.text.isalpha():
        return None
    is_a_verb = line.says(1 + line.says(1, "have"), "had") or is_a_past_form(verb.text.lower())
    doer = line.name_for((stem(verb.text.lower()).removesuffix("e") + "er",)) if is_a_verb else None
    senses = tuple(one for one in doer.senses if one.cost < 0.15) if doer else ()
    if senses:
        line.items[0] = replace(line.at(0), senses=senses)
    return None


def _sells_for(line: Sentence, at: int) -> int | None:
    """What a part "sells for" is its price, and not the total of its sales."""
    if not (is_listed(line.at(at), "selling_for") and line.says(at + 1, "compare", "between")):
        return None
    price = line.name_for(phrases(sections()["meanings"]["price"])[0])
    if price and any(one.cost < 1 for one in price.senses):
        has_sign = getattr(line.at(at + 2), "meaning", None) == "cost"
        line.items[at + 2 : at + 2 + has_sign] = []
        line.items[at] = replace(price, **covering([line.at(at)]))
    return None


def _said_again(line: Sentence, at: int) -> int | None:
    """ "Commercial height (Hcom)" names one column."""
    one, other = line.at(at), line.at(at + 2)
    is_bracketed = isinstance(other, Name) and line.at(at + 1).text == "("
    if isinstance(one, Name) and is_bracketed and line.at(at + 3) and line.at(at + 3).text == ")":
        mine = {(sense.layer, sense.column) for sense in one.senses}
        if senses := tuple(s for s in other.senses if (s.layer, s.column) in mine):
            return line.put(at, at + 4, replace(other, senses=senses))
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


def _what_for(line: Sentence, at: int) -> int | None:
    """ "What was it sprayed for" asks for the target, and "what do we treat for" the reason."""
    word, verb = line.at(at), line.at(at - 1)
    is_joined = line.says(at, "had") and "for" in roles_of(word.text.split()[-1])
    is_apart = line.says(at, "for") and (line.says(at - 1, "had") or line.is_layer(verb))
    is_open = line.at(at + 1) is None or line.says(at + 1, "stop", "highest", "lowest", "in")
    is_bare = line.says(0, "what") and not isinstance(line.at(1), Name)
    if not ((is_joined or is_apart) and is_open and is_bare):
        return None
    senses = tuple(
        Sense(table.name, column.name)
        for table in line.snapshot.tables.values()
        for column in table.layer.columns
        if table.time and tuple(name_words(column.name)) in phrases(sections()["things"]["reasons"])
    )
    if not senses or is_listed(verb if is_apart else word, "of_money"):
        return None
    line.items[at : at + is_apart] = []
    line.items[1 : 1 + line.says(1, "all")] = [Name(senses, **covering([line.at(0)]))]
    return len(line.items)


def _of_that_size(line: Sentence, at: int) -> int | None:
    """ "The 50 m3 tanks" are those of that volume, where only one figure is in that unit."""
    number, unit, noun = line.at(at), line.at(at + 1), line.at(at + 2)
    is_led = line.says(at - 1, "count", "show", "which", "all")
    if not (
        is_led and isinstance(number, Number) and isinstance(unit, Unit) and line.is_layer(noun)
    ):
        return None
    senses = tuple(
        Sense(one.layer, column.name)
        for one in noun.senses
        if not (one.column or one.cost)
        for column in line.snapshot.tables[one.layer].layer.columns
        if column.unit == unit.symbol
    )
    if len(senses) == 1 and noun.is_plural:
        place = covering([number, unit])
        line.items[at : at + 3] = [noun, Word("with", **place), Name(senses, **place), number, unit]
    return None


def _daily_records(line: Sentence, at: int) -> int | None:
    """ "How many daily records" is not a number for each day."""
    rows = line.at(at + 1)
    is_of_rows = isinstance(rows, Name) and rows.is_plural and bool(rows.sorts)
    if line.says(at, "every") and is_of_rows and line.says(at - 1, "count", "which"):
        del line.items[at]
    return None


ATTACHMENTS = (
    _sells_for, _named_by_the_deed, _said_again, _by_its_weight,
    _parted_header, _deed_of_a_header,
    _number, _numbers_of, _worth, _particle, _doer, _every, _at_birth, _price,
    _for_each_entry, _days_old, _not_got, _their_turn, _onwards,
    _individual, _got_up_to, _their_young, _daily_records, _what_for, _of_that_size,
)  # fmt: skip
