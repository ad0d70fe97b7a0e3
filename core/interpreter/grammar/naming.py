"""The grammar of values and IDs: teak, pond B, tags 14 and 15."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...lexicon.keys import ROOT
from ...lexicon.tags import Name, Named, Number, Option, Quoted, Sense, Unit, Unknown
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...project.catalogue import Column
from ...query.inputs import YEAR
from ...query.joins import paths_from
from ...words.text import identity, name_words, stem
from ..phrases import Span, Telling, Test, UnreadableError, skip, stray
from .sentence import Sentence

_LISTING = ("and", "or", "comma", "versus")


def _fitting(line: Sentence, options: Sequence[Option], name: Any) -> tuple[Option, ...]:
    """The options that are values of what the noun names: pond B, species Teak."""
    if not isinstance(name, Name):
        return ()
    fitting = []
    for option in options:
        layer = line.snapshot.tables[option.layer].layer
        link = layer.column(option.column).link
        costs = [
            sense.cost
            for sense in name.senses
            if (sense.layer, sense.column or layer.key) == (option.layer, option.column)
            or (link and sense.column is None and sense.layer == link.layer)
            # A row of a list of species goes by any of its names; so does a named place.
            or (
                sense.layer == option.layer
                and sense.column is None
                and _is_a_name(layer.column(option.column), layer.noun)
            )
        ]
        if costs:
            fitting.append(replace(option, cost=option.cost + min(costs) / 4))
    return tuple(fitting)


def join_value(line: Sentence, at: int) -> int | None:
    """A value, with the noun that says what it is a value of: species is Teak; Teak species."""
    named = line.at(at)
    if not isinstance(named, Named):
        return None
    if is_listed(named, "of_an_owner") and _is_an_owner(line.at(at - 1)):
        del line.items[at]  # "On the Trust's ground" says nothing of how it is logged.
        return at
    if isinstance(line.at(skip(line.items, at + 1, 1, "in")), Span) and _names_a_date(line, named):
        raise stray(named)  # "Stocked before May" is about `date_stocked`, not the status.
    lead = _noun_before(line, at, named)
    name = line.at(lead)
    fitting = _fitting(line, named.options, name)
    # "Which species are dead" is not "species dead", even if some species has that name.
    is_asked = line.says(lead - 1, "which", "each", "count", "distinct")
    is_asked &= not (lead == at - 1 and line.is_layer(line.at(at + 1)))  # "dieback infested cells"
    if fitting and not is_asked:
        negated = any(line.says(i, "not", "except") for i in range(lead + 1, at))
        return line.put(lead, at + 1, Test(fitting, negated=negated))
    is_its_id = lead == at - 1 and _names_one(line, name) and not _names_a_log(line, name)
    if (
        is_its_id
        and _looks_like_id(named.text)
        and not (name.is_plural or name.text.endswith("ed"))
    ):
        return line.put(lead, at + 1, Test(name=name, values=(named.text,)))
    is_its_role = line.says(at + 1, "be", "was") and line.says(at + 3, "of", "for")
    is_its_role &= not (line.is_edit or isinstance(line.at(at + 4), Name | Named))
    if is_its_role and (fitting := _fitting(line, named.options, line.at(at + 2))):
        return line.put(at, at + 4, Test(fitting))  # "the tanks that Ann is keeper of"
    after = line.at(at + 1)
    fitting = () if line.says(at + 2, "table") else _fitting(line, named.options, after)
    is_asked_for = line.says(at - 1, "which") and line.says(at + 2, "have", "be", "had")
    # "How many Acer species" counts the several that the one word names.
    is_asked_for |= line.says(at - 1, "which", "what", "count", "distinct", "show") and all(
        len(option.values) > 1 for option in fitting
    )
    is_a_verb = fitting and all(sense.cost >= ROOT for sense in after.senses)  # "Ann attends"
    if fitting and not ((after.is_plural and not is_a_verb) or is_asked_for):
        return line.put(at, at + 2, Test(fitting))
    # "Ann's cages" are those that she keeps, and not those that she wrote about.
    whose = {
        sense.layer for sense in getattr(after, "senses", ()) if not (sense.column or sense.cost)
    }
    its_own = tuple(one for one in named.options if one.layer in whose and one.cost <= 2 * ROOT)
    is_adjoining = after is not None and after.start <= named.end + len("'s ")
    return line.put(at, at + 1, Test(its_own if its_own and is_adjoining else named.options))


def _is_an_owner(item: object) -> bool:
    headers = (name_words(one.column) for one in getattr(item, "options", ()))
    return any(
        (word,) in phrases(sections()["things"]["owners"]) for words in headers for word in words
    )


def _names_a_date(line: Sentence, named: Named) -> bool:
    layers = (line.snapshot.tables[option.layer].layer for option in named.options)
    dates = (column for layer in layers for column in layer.columns if column.is_time)
    return any(stem(named.text.lower()) in map(stem, name_words(one.name)) for one in dates)


def refuse_year_as_id(line: Sentence, at: int) -> None:
    """ "In 2016" may be in a plot of that number, but not in a tree."""
    year = line.at(at)
    is_bare = isinstance(year, Named) or (
        isinstance(year, Number) and not isinstance(line.at(at - 2), Name)
    )
    if not (is_bare and YEAR.fullmatch(year.text) and line.says(at - 1, "in")):
        return
    having = [
        table.name
        for table in line.snapshot.tables.values()
        if table.layer.key and identity(year.text) in table.values[table.layer.key].by_identity
    ]
    if having and not any(_holds_others(line, name) for name in having):
        raise UnreadableError(f"Say what is wanted for the year {year.text}.", Telling.PARTLY)


def _holds_others(line: Sentence, layer: str) -> bool:
    tables = line.snapshot.tables
    return tables[layer].layer.shape == "polygon" or any(
        paths_from(line.snapshot, table).get(layer) for table in tables.values() if not table.log
    )


def _noun_before(line: Sentence, at: int, named: Named) -> int:
    """Where the noun would be in "health is not dead", "treated by Ann" or "plot number A"."""
    lead = skip(line.items, at - 1, -1, "be", "was", "not")
    if line.says(lead, "except") and line.says(lead - 2, "have", "with"):  # "a status other than"
        return lead - 1
    # In an edit "to" gives the new value, and after "nearest" the place.
    is_placing = any(getattr(item, "value", None) == "nearness" for item in line.items)
    takes_to = not (line.is_edit or is_placing)
    prepositions = ("by", "for", "with", "as", "to") if takes_to else ("by", "for", "with")
    noun = line.at(lead - 1)
    if line.says(lead, *prepositions) and not line.is_layer(noun):
        return lead - bool(_fitting(line, named.options, noun))
    return lead - (line.says(lead, "count") or (line.says(lead, "of") and not line.is_layer(noun)))


def _names_one(line: Sentence, name: Any) -> bool:
    if line.is_quantity(name) and not line.is_layer(name):
        return False
    return line.is_layer(name) or line.names_column(name, lambda column: not column.is_time)


def join_identifier(line: Sentence, at: int) -> int | None:
    """tag 80491, plots 1 to 5; and pond Z, which the engine will say is not there."""
    name = line.at(at)
    if not _names_one(line, name):
        return None
    end = at + 1 + line.says(at + 1, "count", "lacking")
    end += line.at(end) is not None and line.at(end).text == "#"
    if not (name.is_plural or line.is_layer(name) or line.says(at - 1, "what", "which")):
        end = skip(line.items, end, 1, "be", "not")
    given = line.at(end)
    is_number = isinstance(given, Number) and not given.unit and given.text[0].isdigit()
    is_stranger = (
        isinstance(given, Unknown | Unit)
        and given.text != "s"
        and _looks_like_id(given.text)
        and not name.is_plural
    )
    if is_number and (
        line.says(end + 1, "or_more", "highest", "lowest", "times")
        or (line.says(end + 1, "to") and name.is_plural and getattr(line.at(end + 2), "unit", None))
        or (name.is_plural and line.is_quantity(line.at(end + 1)))
    ):
        return None
    if not (is_number or is_stranger or isinstance(given, Quoted)):
        return None
    negated = line.says(end - 1, "not")
    test = Test(
        name=name,
        values=(given.value if isinstance(given, Quoted) else given.text,),
        negated=negated,
    )
    last = line.at(end + 2)
    is_a_turn = (name_words(name.text)[0],) in phrases(sections()["things"]["turns"])
    is_range = (
        is_number
        and (name.is_plural or (is_a_turn and not line.is_edit))
        and line.says(end + 1, "to")
    )
    if is_range and isinstance(given, Number) and isinstance(last, Number):
        numbers = range(int(given.value), int(last.value) + 1)
        if 0 < len(numbers) <= 500:
            return line.put(at, end + 3, replace(test, values=tuple(map(str, numbers))))
    return line.put(at, end + 1, test)


def join_list(line: Sentence, at: int) -> int | None:
    """teak or meranti; plots A, B and C"""
    one, end = line.at(at), skip(line.items, at + 1, 1, *_LISTING)
    if line.says(at - 1, "in", "for") and end > at + 1 and _are_bare(line, at, end):
        return line.put(at, end + 1, Test(values=(one.text, line.at(end).text), cost=2))
    if not isinstance(one, Test) or one.op != "=":
        return None
    if end == at + 1:
        return _narrowed(line, at)
    other, joiner = line.at(end), line.at(end - 1).role
    if (one.name or one.cost) and isinstance(other, Number) and not other.unit:
        if line.is_quantity(line.at(end + 1)) or isinstance(line.at(end + 1), Name):
            return None
        return line.put(
            at, end + 1, replace(one, values=(*one.values, other.text), joined_by=joiner)
        )
    if not isinstance(other, Test) or other.negated:
        return None
    if one.name and other.name == one.name and not one.negated:
        return line.put(
            at, end + 1, replace(one, values=one.values + other.values, joined_by=joiner)
        )
    shared = tuple(
        replace(mine, values=mine.values + theirs.values, cost=max(mine.cost, theirs.cost))
        for mine, theirs in _of_one_column(one, other)
    )
    joined = replace(one, options=shared, joined_by=joiner, listed=one.listed + other.listed)
    return line.put(at, end + 1, joined) if shared else None


def name_the_kind(line: Sentence, at: int) -> int | None:
    """ "How many steers were treated" counts animals, and never their treatments."""
    test, after = line.at(at), line.at(at + 1)
    lead = skip(line.items, at - 1, -1, "distinct", "of", "all")
    is_bounded = isinstance(after, Test) and after.op != "=" and bool(after.scale or after.unit)
    is_asked_for = line.says(lead, "count", "which", "show") or (lead < 0 and is_bounded)
    is_verb = line.says(at + 1, "be", "was", "have", "had", "scale", "with") or is_bounded
    if line.says(lead, "sorted") and line.says(at + 1, "by"):  # "Order the tractors by …"
        is_asked_for = is_verb = True
    is_verb |= (
        isinstance(after, Name)
        and isinstance(test, Test)
        and line.has_idle_after(at)
        and test.text.endswith("s")
    )
    if not (isinstance(test, Test) and test.options and is_asked_for and is_verb):
        return None
    least = min(option.cost for option in test.options)
    layers = {option.layer for option in test.options if option.cost <= least + 0.5}
    table = line.snapshot.tables[layers.pop()]
    is_one_each = table.layer.key and not (
        table.log
        or table.layer.meaning("head_count")
        or table.layer.shape == "polygon"
        or table.layer.noun == "species"
        or (table.layer.noun,) in phrases(sections()["things"]["holders"])
    )
    has_records = any(
        one.time and paths_from(line.snapshot, one).get(table.name)
        for one in line.snapshot.tables.values()
    )
    if is_one_each and has_records and not layers:
        senses = [Sense(table.name)]
        senses += [
            Sense(one.name, column.name)
            for one in line.snapshot.tables.values()
            for column in one.layer.columns
            if column.link and column.link.layer == table.name
        ]
        place = {"text": table.layer.nouns, "start": test.end + 1, "end": test.end + 1}
        is_one = (
            line.says(lead, "which")
            and line.says(at + 1, "have", "be")
            and line.at(at + 1).text[-1] == "s"
        )
        line.items.insert(at + 1, Name(tuple(senses), is_plural=not is_one, **place))
    return None


def _are_bare(line: Sentence, *places: int) -> bool:
    """The IDs of "in 7 or 9"."""
    numbers = [line.at(at) for at in places]
    are_whole = all(isinstance(n, Number) and not n.unit and n.text.isdecimal() for n in numbers)
    return are_whole and not isinstance(line.at(places[-1] + 1), Name)


def _narrowed(line: Sentence, at: int) -> int | None:
    """Two words of one name: "red oak", for the northern red oak."""
    one, other = line.at(at), line.at(at + 1)
    if not isinstance(other, Test) or one.negated or other.negated:
        return None
    shared = tuple(
        replace(mine, values=both)
        for mine, theirs in _of_one_column(one, other)
        if (both := tuple(value for value in mine.values if value in theirs.values))
    )
    return line.put(at, at + 2, replace(one, options=shared)) if shared else None


def _of_one_column(one: Test, other: Test) -> list[tuple[Option, Option]]:
    return [
        (mine, theirs)
        for mine in one.options
        for theirs in other.options
        if (mine.layer, mine.column) == (theirs.layer, theirs.column)
        and not (mine.negated or theirs.negated)
    ]


def _names_a_log(line: Sentence, name: Name) -> bool:
    """In "reading P6" and "harvest L2", an ID that is not the log's own is what it is about."""
    tables = [line.snapshot.tables[sense.layer] for sense in name.senses if sense.column is None]
    return bool(tables) and all(table.log for table in tables)


def _looks_like_id(text: str) -> bool:
    return text.isalnum() and (len(text) == 1 or any(map(str.isdigit, text)) or text.isupper())


def _is_a_name(column: Column, noun: str) -> bool:
    taxa = ("species", "common_name", "scientific_name")
    return column.meaning == "identifier" or (noun == "species" and column.meaning in taxa)
