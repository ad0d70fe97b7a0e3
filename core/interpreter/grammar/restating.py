"""Words that only say again what the rest has said: “the four plots”, “a task of 500 trees”."""

from dataclasses import replace

from ...lexicon.tags import Name, Named, Number, Unit, Word
from ...lexicon.vocabulary import is_listed, roles_of
from ...words import units
from ...words.text import name_words, singular, stem
from ..phrases import covering, is_word, skip, stray
from .sentence import Sentence


def _all_of_them(line: Sentence, at: int) -> int | None:
    """ "The four plots" are the plots, where there are four."""
    number, noun = line.at(at), line.at(at + 1)
    if not (isinstance(number, Number) and line.is_layer(noun) and noun.is_plural):
        return None
    is_definite = line.says(at - 1, "all") or (
        line.follows_an_article(at) and line.says(at - 1, "of", "in", "for", "compare", "be")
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
    is_its_price = getattr(line.at(at - 2), "meaning", None) in ("price", "cost") and line.says(
        at - 1, "of"
    )
    if (
        is_its_price
        and line.says(at + 1, "of")
        and line.is_one_of_many(at)
        and (each := line.name_for(("price", "per", one.text.lower())))
    ):
        return line.put(at - 2, at + 1, each)  # "The price of a bag of mash"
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


def _its_count(line: Sentence, at: int) -> int | None:
    """The "count" of "the worst hopper count" and "no visitor count" asks for none."""
    word, noun = line.at(at), line.at(at - 1)
    if not (
        line.says(at, "count") and word.text.lower().split()[0] in ("count", "numbers") and at > 1
    ):
        return None
    is_asked = any(
        line.says(i, "count", "stat", "which", "what", "blank", "lacking", "highest", "lowest")
        for i in range(at)
    )
    is_its = (
        isinstance(noun, Name)
        and not (noun.is_plural or line.is_layer(noun))
        and line.is_quantity(noun)
    )
    is_one = line.says(at - 1, "single") and line.says(0, "which", "what")
    if is_asked and (is_its or is_one) and noun.end + 1 == word.start:
        line.items[at : at + 1] = [replace(word, role="of")] * (" " in word.text)
        if is_one:
            line.items[at - 1] = replace(noun, role="ever")
    return None


def _money_sign(line: Sentence, at: int) -> int | None:
    """ "Valued between $2000 and $3500" has named its column already."""
    is_a_sign = is_listed(line.at(at), "signs") and isinstance(line.at(at + 1), Number)
    named = (one for one in line.items[:at] if line.is_quantity(one) and isinstance(one, Name))
    tables = line.snapshot.tables
    columns = (tables[s.layer].layer.find(s.column or "") for one in named for s in one.senses)
    is_bound = line.says(at - 1, "between", "and", "to", "from")
    if is_a_sign and is_bound and any(one and one.meaning in ("cost", "price") for one in columns):
        del line.items[at]
    return None


def _tops(line: Sentence, at: int) -> int | None:
    """Trees that "top 25 m" are over it."""
    is_a_verb = isinstance(line.at(at - 1), Name | Named) or line.says(at - 1, "them")
    is_a_size = isinstance(line.at(at + 1), Number) and isinstance(line.at(at + 2), Unit)
    if line.says(at, "highest") and is_listed(line.at(at), "tops") and is_a_verb and is_a_size:
        line.items[at] = replace(line.at(at), role="compare", value=">")
    return None


def _went_up_to(line: Sentence, at: int) -> int | None:
    """ "Grow Eco went up to 24.80" tells of a change, and sets no bound."""
    is_told = at == 1 and isinstance(line.at(0), Named) and is_listed(line.at(1), "went")
    is_new = line.says(2, "compare", "to") and line.at(2).text.endswith(" to")
    if is_told and is_new and isinstance(line.at(3), Number) and line.items[-1].text != "?":
        line.items[:3] = [
            Word("set", **covering([line.at(1)])),
            line.at(0),
            replace(line.at(2), role="to", value=None),
        ]
        line.is_edit = True
    return None


def _has_been_moved(line: Sentence, at: int) -> int | None:
    """ "Everything in Bog has been moved to Lodge" is "move everything in Bog to Lodge"."""
    lead = skip(line.items, at - 1, -1, "was", "have", "be")
    is_done = line.says(at, "has_set") and lead < at - 1 and line.says(at + 1, "to")
    is_one = (
        line.is_layer(line.at(0))
        and not line.at(0).is_plural
        and isinstance(line.at(1), Named)
        and lead == 1
    )
    is_whose = (line.says(0, "all") or is_one) and isinstance(line.at(at + 2), Named)
    if at == 1 and line.says(0, "have") and line.says(1, "has_set"):  # "We have walked GF6 to …"
        del line.items[0]
        return None
    if is_done and is_whose and line.items[-1].text != "?":
        rows = [line.at(0), *line.items[1 : lead + 1]]
        line.items[: at + 1] = [replace(line.at(at), role="set"), *rows]
        line.is_edit = True
    return None


def _taken_out(line: Sentence, at: int) -> int | None:
    """ "Take out visit 118, it is a duplicate" """
    if at == 0 and is_listed(line.at(0), "taking_out") and Word("mistaken") in line.items:
        line.items[0] = Word("delete", **covering([line.at(0)]))
    return None


def _measured_in(line: Sentence, at: int) -> int | None:
    """ "20 inches in diameter or bigger" """
    is_a_size = isinstance(line.at(at - 1), Unit) and isinstance(line.at(at - 2), Number)
    if (
        line.says(at, "in")
        and is_a_size
        and line.is_quantity(line.at(at + 1))
        and line.says(at + 2, "or_more")
    ):
        del line.items[at]
    return None


def _how_many_to_the_hectare(line: Sentence, at: int) -> int | None:
    """A plot's `stems_per_ha` is read out, and is not counted."""
    is_stored = line.names_column(line.at(at + 1), lambda one: one.meaning == "stems_per_area")
    if line.says(at, "count") and is_stored and " " in line.at(at + 1).text:
        line.items[at] = replace(line.at(at), role="what")
    return None


def _paid_to(line: Sentence, at: int) -> int | None:
    """ "Payments to farmers from Gatondo" are theirs."""
    whose = line.at(at + 1)
    are_theirs = line.is_layer(whose) and whose.is_plural and line.says(at + 2, "from", "in")
    if line.says(at, "to") and are_theirs and line.is_quantity(line.at(at - 1)):
        line.items[at] = replace(line.at(at), role="for")
    return None


def _ranked_on(line: Sentence, at: int) -> int | None:
    """ "Rank the breeds on average fleece weight" """
    is_on = line.says(at, "stat") and "in" in roles_of(line.at(at).text.lower().split()[0])
    if (
        is_on
        and line.says(0, "sorted")
        and line.is_quantity(line.at(at + 1))
        and not line.says(at - 1, "by")
    ):
        line.items.insert(at, Word("by", **covering([line.at(at)])))
        return at + 2
    return None


def _marked(line: Sentence, at: int) -> int | None:
    """ "Marked to remove" is a `mark`, though some stands are marked too."""
    word, end = line.at(at), skip(line.items, at + 1, 1, "to", "as", "for")
    headers = (name_words(one.column) for one in getattr(line.at(end), "options", ()))
    if (
        isinstance(word, Named)
        and word.text.endswith("ed")
        and [stem(word.text.lower())] in headers
    ):
        del line.items[at:end]
    return None


def _from_one_to_another(line: Sentence, at: int) -> int | None:
    """ "Tower Hide to Point Hide, in km" asks how far."""
    are_two = at == 1 and line.says(1, "to") and all(isinstance(line.at(i), Named) for i in (0, 2))
    rest = [one for one in line.items[3:] if not is_word([one], 0, "comma", "in", "stop", "count")]
    if (
        are_two
        and len(rest) == 1
        and isinstance(rest[0], Unit)
        and units.comparable(rest[0].symbol, "m")
    ):
        line.items[:0] = [Word(role, **covering([line.at(0)])) for role in ("distance", "from")]
        return len(line.items)
    return None


def _to_be(line: Sentence, at: int) -> int | None:
    """ "Are to be removed" """
    if (
        line.says(at, "to")
        and line.says(at - 1, "be")
        and line.says(at + 1, "be")
        and isinstance(line.at(at + 2), Named)
    ):
        del line.items[at : at + 2]
    return None


def _each_one(line: Sentence, at: int) -> int | None:
    """The "each" of "priced from 2 to 5 dollars each" makes no groups."""
    is_last = line.at(at + 1) is None or line.says(at + 1, "stop", "comma")
    lead = (
        at
        - 1
        - (isinstance(line.at(at - 1), Unit) or getattr(line.at(at - 1), "meaning", None) == "cost")
    )
    if (
        line.says(at, "each")
        and is_last
        and isinstance(line.at(lead), Number)
        and line.at(at).text.lower() == "each"
    ):
        del line.items[at]
    return None


def _of_that_class(line: Sentence, at: int) -> int | None:
    """ "Class A beds", beside a `water_class`, are not put into size classes."""
    headers = (name_words(one.column) for one in getattr(line.at(at + 1), "options", ()))
    if line.says(at, "classes") and any(line.at(at).text.lower() in one for one in headers):
        del line.items[at]
    return None


_IN_A_BOUND = ("to", "and", "between", "compare", "of", "be")
RESTATEMENTS = (
    _all_of_them, _counted_in, _the_last_count, _sorts_of, _spread_as, _running_through, _and_for,
    _comes_to, _price_of_one, _highest_less_lowest, _taken_to, _over_some_hours,
    _its_count, _money_sign, _tops, _went_up_to, _has_been_moved, _taken_out, _measured_in,
    _how_many_to_the_hectare, _paid_to, _ranked_on, _marked, _from_one_to_another, _to_be,
    _each_one, _of_that_class,
)  # fmt: skip
