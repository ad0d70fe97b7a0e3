"""Words that only say again what the rest has said: “the four plots”, “a task of 500 trees”."""

from dataclasses import replace

from ...lexicon.tags import Name, Named, Number, Unit, Word
from ...lexicon.vocabulary import is_listed
from ...words.text import name_words, singular
from ..phrases import covering, skip, stray
from .sentence import Sentence


def _all_of_them(line: Sentence, at: int) -> int | None:
    """ "The four plots" are the plots, where there are four."""
    number, noun = line.at(at), line.at(at + 1)
    if not (isinstance(number, Number) and line.is_layer(noun) and noun.is_plural):
        return None
    is_definite = line.says(at - 1, "all") or (
        line.follows_an_article(at) and line.says(at - 1, "of", "in", "for", "compare")
    )
    if not is_definite or any(
        line.says(i, "highest", "lowest") for i in range(at, len(line.items))
    ):
        return None
    sizes = {len(line.snapshot.tables[one.layer]) for one in noun.senses if not one.column}
    if number.value in sizes:
        del line.items[at]
    elif line.says(at - 1, "of") and line.is_quantity(line.at(at - 2)):
        raise stray(number)  # It is no area of 4.
    return None


def _counted_in(line: Sentence, at: int) -> int | None:
    """The trees of "a task of 500 trees" are what `task_trees` counts."""
    noun = line.at(at)
    if not (isinstance(noun, Name) and noun.is_plural and isinstance(line.at(at - 1), Number)):
        return None
    lead = at - 1
    while isinstance(line.at(lead), Number) or line.says(lead, *_IN_A_BOUND):
        lead -= 1
    word = singular(noun.text.lower())
    counts_them = line.names_column(
        line.at(lead),
        lambda column: column.is_quantity and word in map(singular, name_words(column.name)[1:]),
    )
    if counts_them and not line.is_layer(line.at(lead)):
        del line.items[at]
    return None


def _the_last_count(line: Sentence, at: int) -> int | None:
    """ "On their most recent count" asks for no count."""
    is_a_visit = line.says(at, "count") and is_listed(line.at(at), "a_count")
    if is_a_visit and line.says(at - 1, "latest", "last") and line.says(0, "which", "what", "show"):
        del line.items[at]
    return None


def _sorts_of(line: Sentence, at: int) -> int | None:
    """ "How many different habitat classes" is one number."""
    lead = skip(line.items, at - 2, -1, "distinct")
    is_of_words = line.names_column(line.at(at - 1), lambda column: not column.is_quantity)
    is_plural = line.at(at).text.endswith("s")
    if line.says(at, "classes") and is_plural and is_of_words and line.says(lead, "count"):
        line.put(at - 1, at + 1, replace(line.at(at - 1), is_plural=True))
    return None


def _spread_as(line: Sentence, at: int) -> int | None:
    """ "The spread, as standard deviation" is no range."""
    if is_listed(line.at(at), "also_a_range") and Word("stat", "std") in line.items[at:]:
        line.items[at] = line.items.pop(line.items.index(Word("stat", "std")))
    return None


def _running_through(line: Sentence, at: int) -> int | None:
    """Where `Stream` is a yes or a no, "a stream running through" is nothing on the map."""
    flag, tables = line.at(at - 1), line.snapshot.tables
    is_a_flag = isinstance(flag, Named) and all(
        name_words(one.column) == name_words(flag.text)
        and tables[one.layer].layer.key != one.column
        for one in flag.options
    )
    end = skip(line.items, at + 1, 1, "it", "them")
    if (
        line.says(at, "touching")
        and is_a_flag
        and skip(line.items, end, 1, "stop") == len(line.items)
    ):
        del line.items[at:end]
    return None


def _and_for(line: Sentence, at: int) -> int | None:
    """ "For live and for dead trees" wants a figure for each."""
    are_two = all(isinstance(line.at(at + step), Named) for step in (-1, 1))
    if are_two and line.says(at - 2, "for") and is_listed(line.at(at), "and_for"):
        line.items[at] = replace(line.at(at), role="versus")
    return None


def _comes_to(line: Sentence, at: int) -> int | None:
    """ "What does the rent come to" asks for a total, and with no figure named for one of money."""
    word = line.at(at)
    if not (line.says(at, "be") and is_listed(word, "totalling") and line.says(0, "what", "much")):
        return None
    if any(
        line.says(i, "stat", "each", "share", "formula", "it", "with")
        for i in range(len(line.items))
    ):
        return None
    is_said = any(line.is_quantity(one) or isinstance(one, Unit) for one in line.items)
    money = None if is_said else line.name_for(("cost",))
    said = [replace(money, **covering([word]))] if money else []
    line.items[at : at + 1] = [Word("stat", "sum", **covering([word])), *said]
    return at + 1 + len(said)


def _price_of_one(line: Sentence, at: int) -> int | None:
    """ "How much is a bag of mash" asks for its price."""
    one = line.at(at)
    is_asked = at == 2 and line.says(0, "much") and line.says(1, "be") and line.says(3, "of")
    if not (is_asked and isinstance(one, Name | Unit) and line.is_one_of_many(at)):
        return None
    price = line.name_for(("price", "per", one.text.lower()))
    if price is None or line.items[1].text.lower() != "is":
        raise stray(one)
    line.items[:3] = [replace(line.at(0), role="what"), replace(price, **covering([one]))]
    return None


def _highest_less_lowest(line: Sentence, at: int) -> int | None:
    """ "The difference between the tallest and the shortest" is their range."""
    ends = {getattr(line.at(at + step), "role", None) for step in (2, 4)}
    is_joined = line.says(at + 1, "between") and line.says(at + 3, "and")
    if line.says(at, "difference") and is_joined and ends == {"highest", "lowest"}:
        place, scale = covering([line.at(at)]), line.at(at + 2).value
        is_said = any(map(line.is_quantity, line.items)) or scale in ("amount", "number")
        said = [] if is_said else [Word("scale", scale, **place)]
        line.items[at : at + 5] = [Word("stat", "range", **place), *said, Word("of", **place)]
    return None


def _taken_to(line: Sentence, at: int) -> int | None:
    """Every load went "to a mill", so that adds nothing."""
    is_sent = any(line.says(i, "had", "was", "lacking") for i in range(at))
    is_last = skip(line.items, at + 2, 1, "stop", "stat") == len(line.items)
    is_where = line.names_column(line.at(at + 1), lambda one: one.kind == "text" and not one.link)
    if line.says(at, "to") and is_sent and is_last and is_where and not line.is_edit:
        tables = line.snapshot.tables
        held = (tables[one.layer].values.get(one.column or "") for one in line.at(at + 1).senses)
        if line.has_idle_after(at) and not any(one is not None and one.blank.any() for one in held):
            del line.items[at : at + 2]
    return None


def _over_some_hours(line: Sentence, at: int) -> int | None:
    """In a new record, "2,750 m³ over 6 hours" sets no bound."""
    is_new = line.says(0, "add", "record") and isinstance(line.at(at - 1), Unit)
    is_over = line.says(at, "compare") and is_listed(line.at(at), "spanning")
    if is_new and is_over and line.at(at + 2) in (Unit("h"), Unit("minutes"), Unit("days")):
        line.items[at] = Word("comma", **covering([line.at(at)]))
    return None


_IN_A_BOUND = ("to", "and", "between", "compare", "of", "be")
RESTATEMENTS = (
    _all_of_them, _counted_in, _the_last_count, _sorts_of, _spread_as, _running_through, _and_for,
    _comes_to, _price_of_one, _highest_less_lowest, _taken_to, _over_some_hours,
)  # fmt: skip
