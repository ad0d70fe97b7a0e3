"""Words that point to a column without naming it: “sells for”, “at birth”, “who supplies”."""

from dataclasses import replace

from ...lexicon.keys import PART
from ...lexicon.tags import CREATURES, Name, Number, Sense, Unit, Word
from ...lexicon.vocabulary import (
    is_a_past_form,
    is_listed,
    phrases,
    roles_of,
    sections,
    singulars,
)
from ...words import units
from ...words.meanings import split_unit
from ...words.text import name_words, stem
from ..phrases import Telling, UnreadableError, covering, stray
from .sentence import Sentence


def at_birth(line: Sentence, at: int) -> int | None:
    """ "What did it weigh when it was born" is its birth weight, and no later one."""
    is_weighed = any(getattr(one, "value", None) in ("weight", "size") for one in line.items)
    unit = line.at(at + 3 + 2 * line.says(at + 1, "between"))
    is_bounded = (
        line.says(at + 1, "compare", "between")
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


def price(line: Sentence, at: int) -> int | None:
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
        if (words := split_unit(column.name)[0])[-2:-1] == ["per"]
        if symbol in (units.symbol_for(words[-1]), words[-1])
    )
    if not senses and isinstance(unit, Unit):
        raise UnreadableError(f"Nothing is recorded for each {unit.text}.", Telling.PARTLY)
    if senses:
        line.items[at + 1] = Name(senses, **covering([unit]))
        for lead in range(at - 1, max(at - 5, -1), -1):  # "Cost under $25" says it thrice.
            if getattr(line.at(lead), "meaning", None) in ("cost", "price") and not line.is_layer(
                line.at(lead)
            ):
                del line.items[lead]
    return None


def parted_header(line: Sentence, at: int) -> int | None:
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


def deed_of_a_header(line: Sentence, at: int) -> int | None:
    """ "How many bales did we make" are the `bales_made`, and not the `bales_fed`."""
    noun = line.at(at)
    parts = [one for one in noun.senses if one.column] if isinstance(noun, Name) else []
    if len(parts) < 2 or any(not (one.cost or one.column) for one in noun.senses):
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


def by_its_weight(line: Sentence, at: int) -> int | None:
    """ "Fleeces by weight" go by `fleece_kg`, and not by the weight of the animal."""
    noun = line.at(at)
    is_by_weight = line.says(at + 1, "by") and getattr(line.at(at + 2), "meaning", None) == "weight"
    is_weighed = line.names_column(noun, lambda c: units.comparable(c.unit, "kg") and not c.meaning)
    if is_by_weight and is_weighed and not line.is_layer(noun):
        line.items[at : at + 3] = [line.at(at + 1), noun]
    return None


def named_by_the_deed(line: Sentence, at: int) -> int | None:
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


def sells_for(line: Sentence, at: int) -> int | None:
    """What a part "sells for" is its price, and not the total of its sales."""
    if not (is_listed(line.at(at), "selling_for") and line.says(at + 1, "compare", "between")):
        return None
    asked = line.name_for(phrases(sections()["meanings"]["price"])[0])
    if asked and any(one.cost < 1 for one in asked.senses):
        has_sign = getattr(line.at(at + 2), "meaning", None) == "cost"
        line.items[at + 2 : at + 2 + has_sign] = []
        line.items[at] = replace(asked, **covering([line.at(at)]))
    return None


def said_again(line: Sentence, at: int) -> int | None:
    """ "Commercial height (Hcom)" names one column."""
    one, other = line.at(at), line.at(at + 2)
    is_bracketed = isinstance(other, Name) and line.at(at + 1).text == "("
    if isinstance(one, Name) and is_bracketed and line.at(at + 3) and line.at(at + 3).text == ")":
        mine = {(sense.layer, sense.column) for sense in one.senses}
        if senses := tuple(s for s in other.senses if (s.layer, s.column) in mine):
            return line.put(at, at + 4, replace(other, senses=senses))
    return None


def what_for(line: Sentence, at: int) -> int | None:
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


def of_that_size(line: Sentence, at: int) -> int | None:
    """ "The 50 m3 tanks" are those of that volume, where only one figure is in that unit."""
    number, unit, noun = line.at(at), line.at(at + 1), line.at(at + 2)
    is_one = (
        line.is_edit and line.follows_an_article(at) and not line.says(at - 1, "to")
    )  # "The 144.9 cm tree"
    is_led = is_one or line.says(at - 1, "count", "show", "which", "all")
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
    if len(senses) == 1 and noun.is_plural != is_one:
        place = covering([number, unit])
        line.items[at : at + 3] = [noun, Word("with", **place), Name(senses, **place), number, unit]
    return None
