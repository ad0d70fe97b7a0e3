"""The grammar of places: inside, within, crossing, how far."""

from dataclasses import replace
from typing import NamedTuple

from ...lexicon.tags import Name, Number, Unit, Word
from ...lexicon.vocabulary import is_listed
from ...query.query import Relation
from ...words import units
from ..phrases import Telling, Test, UnreadableError, Whereabouts, covering, is_word, skip, stray
from .sentence import Sentence


class _Target(NamedTuple):
    end: int
    name: Name | None = None
    test: Test | None = None


def _target(line: Sentence, at: int) -> _Target | None:
    """The place that starts here: the stream, pond B, a dead tree."""
    if (after := skip(line.items, at, 1, "any", "all", "each")) > at:
        at = after + line.says(after, "of")
    at += line.at(at) == Word("lowest", "nearness") and line.says(at - 1, "from", "of", "to")
    test = line.at(at) if isinstance(line.at(at), Test) else None
    given = line.at(at)
    if (
        isinstance(given, Number)
        and given.text.isdecimal()
        and line.says(at - 1, "to", "from", "of")
    ):
        test = Test(values=(given.text,), **covering([given]))  # "nearest to 80491"
    at += test is not None
    name = line.at(at) if line.is_layer(line.at(at)) else None
    if name and not test and line.says(at + 1, "with") and _describes(line.at(at + 2), name):
        return _Target(at + 3, name, line.at(at + 2))
    return _Target(at + (name is not None), name, test) if test or name else None


def _describes(test: object, name: Name) -> bool:
    """In "trees near a pond where health is dead", the health is not the pond's."""
    if not isinstance(test, Test) or test.negated:
        return False
    layers = {sense.layer for sense in name.senses if sense.column is None}
    return any(option.layer in layers for option in test.options)


def join_near(line: Sentence, at: int) -> int | None:
    """within 20 m of the stream; more than 50 m from pond A"""
    number = line.at(at + 1)
    if (
        line.says(at, "in", "inside")
        and number
        and is_listed(number, "buffer")
        and line.says(at + 2, "of")
    ):
        line.items[at : at + 3] = [replace(line.at(at), role="inside")]  # "in a radius of 200 m"
        return at
    is_round = line.at(at + 2) and is_listed(line.at(at + 2), "buffer")
    if line.says(at, "in", "inside") and isinstance(number, Number) and is_round:
        first = at - line.says(at - 1, "moves")  # "fall in a 30 m buffer of the river"
        line.items[first : at + 3] = [replace(line.at(at), role="inside"), number]
        return first
    if not line.says(at, "inside", "compare") or not isinstance(number, Number):
        return None
    if not number.unit or units.kind_of(number.unit) != "length":
        return None
    end = skip(line.items, at + 2, 1, "away", "distance")
    target = _target(line, end + 1) if line.says(end, "of", "from", "to", "near") else None
    if line.says(at, "inside") and skip(line.items, end, 1, "stop") == len(line.items):
        target = _Target(end)  # "And within 35 m?" leaves the place to the question before.
        lead = at - 1 - isinstance(line.at(at - 2), Test)
        if line.says(lead - 1, "have", "with") and (had := _target(line, lead)) and had.end == at:
            target, at = had._replace(end=end), lead  # "Stations that have an outfall within 1 km"
            line.items.insert(at, line.items.pop(had.end))
    if target is None:
        return None
    op = line.at(at).value or "<="
    relation: Relation = "within" if "<" in op else "beyond"
    metres = units.convert(float(number.value), number.unit, "m")
    return line.put(at, target.end, Whereabouts(relation, target.name, target.test, metres))


def join_place(line: Sentence, at: int) -> int | None:
    """inside the fence; crossing the stream; the distance to X010"""
    word = line.at(at)
    is_length = isinstance(word, Unit) and units.kind_of(word.symbol) == "length"
    if at == 0 and is_length and line.says(1, "between", "from"):  # "Metres between A and B"
        line.items.insert(0, word := Word("distance", **covering([word])))
    if not isinstance(word, Word):
        return None
    if _asks_distance(line, at):
        _join_distance(line, at)
        return None
    target = _target(line, at + 1)
    if word.role == "near":
        telling = Telling.UNDERSTOOD if target else Telling.VAGUE
        raise UnreadableError("Say how near, such as “within 20 m of”.", telling)
    rest = skip(line.items, at + 1, 1, "it", "stop")
    if (
        word.role in ("outside", "inside")
        and rest == len(line.items)
        and at == skip(line.items, 0, 1, "and", "also_this")
    ):
        return line.put(
            at, rest, Whereabouts("outside" if word.role == "outside" else "inside")
        )  # "And outside it?"
    if target is None:
        return _touched_before(line, at) if word.role == "touching" else None
    if word.role == "outside" and target.test and not _is_mapped(line, target.test):
        return line.put(at, at + 1, Word("except"))
    if word.role in ("outside", "touching"):
        relation = "outside" if word.role == "outside" else "touching"
    elif _is_enclosure(line, at, target):
        relation = "inside"
    else:
        return None
    return line.put(at, target.end, Whereabouts(relation, target.name, target.test))


def _is_mapped(line: Sentence, test: Test) -> bool:
    layers = [line.snapshot.tables[option.layer].layer for option in test.options]
    if not layers:  # An ID, such as "plot 204"
        named = {sense.layer for sense in test.name.senses} if test.name else set()
        layers = [table.layer for table in line.snapshot.tables.values()]
        if any(one.name in named and not one.shape and one.meaning("diameter") for one in layers):
            return False  # The trees are on no map, but say which plot they are in.
    return any(layer.shape == "polygon" for layer in layers)


def _asks_distance(line: Sentence, at: int) -> bool:
    word, unit = line.at(at), line.at(at + 1)
    is_nearest = line.says(at, "highest", "lowest", "higher", "lower") and word.value == "nearness"
    in_length = isinstance(unit, Unit) and units.kind_of(unit.symbol) == "length"
    has_ends = any(line.says(i, "from", "between") for i in range(at, len(line.items)))
    return (
        is_nearest or word.role == "distance" or (word.role == "count" and in_length and has_ends)
    )


def _touched_before(line: Sentence, at: int) -> int | None:
    """ "Which plots does the stream run through?" """
    lead = at - 1 - (isinstance(line.at(at - 2), Test) and line.is_layer(line.at(at - 1)))
    target = _target(line, lead)
    if target is None or target.end != at:
        return None
    return line.put(lead, at + 1, Whereabouts("touching", target.name, target.test))


def _is_enclosure(line: Sentence, at: int, target: _Target) -> bool:
    """ "In the fence" and "in any plot" are places. "In plot A" and "in plots" are not."""
    if line.is_literal and line.says(at, "inside"):
        return True
    name, end = target.name, target.end
    goes_on = line.says(end, "table", "with", "compare") or isinstance(line.at(end), Test)
    goes_on |= line.says(at + 1, "each")
    if name is None or target.test or goes_on or not line.says(at, "inside", "in"):
        return False
    layers = [line.snapshot.tables[s.layer].layer for s in name.senses if not s.column]
    is_stressed = line.says(at, "inside") or line.says(at + 1, "any") or line.says(at - 1, "not")
    return any(one.shape == "polygon" for one in layers) and (is_stressed or not name.is_plural)


def _join_distance(line: Sentence, at: int) -> None:
    """The last place named is what the distance is to; the rest says what it is from."""
    items = line.items
    if at == 4 and line.says(1, "to") and line.says(3, "comma"):
        del items[3]
        at -= 1
    if at >= 3 and line.says(at, "distance") and line.says(at - 2, "to") and _target(line, at - 3):
        items.insert(at - 3, items.pop(at))  # "A to B distance"
        at -= 3
    if line.says(0, "be") and isinstance(line.at(1), Test) and line.says(2, "comma", "stop"):
        items.insert(1, Word("in"))  # "I am standing at A, which …"
        at += 1
    if (
        line.says(0, "be")
        and line.says(1, "in")
        and isinstance(line.at(2), Test)
        and line.says(3, "comma", "stop")
    ):
        here, end = items[2], skip(items, len(items) - 1, -1, "stop") + 1  # "I am at A, which …"
        items[:] = [*items[4:end], Word("to", **covering([here])), here]
        at -= 4
    is_stranded = line.says(at + 1, "to") and skip(items, at + 2, 1, "stop") == len(items)
    if is_stranded and line.says(at - 2, "be") and isinstance(line.at(at - 1), Test):
        items.insert(at + 1, items.pop(at - 1))  # "Which house is BS07 nearest to?"
        at -= 1
    joining = ("from", "to", "and", "of", "between")
    if at == 0 and line.is_layer(line.at(1)) and line.says(2, "for"):  # "Nearest shed for S12"
        items[2] = replace(line.at(2), role="to")
    joints = [i for i in range(at + 1, len(items)) if line.says(i, *joining)]
    pair_at = skip(items, at + 1, 1, "be")
    is_whose = all(line.says(i, "of") for i in joints)
    if is_whose and isinstance(pair := line.at(pair_at), Test) and pair.joined_by == "and":
        items.insert(pair_at, Word("between"))  # "How far apart are A and B?"
        joints = [pair_at]
    elif not joints and line.at(at).value == "nearness" and _is_last_place(line, at + 1):
        items.insert(at + 1, Word("to"))  # "The teak nearest the ditch"
        joints = [at + 1]
    joints = joints[:1] if line.is_literal else joints
    numbered = [i for i in joints if line.says(i, "of") and getattr(line.at(i - 1), "name", None)]
    joints = [i for i in joints if i not in numbered or len(joints) == 1]  # "tree 10 of T01"
    joint = next((i for i in reversed(joints) if _target(line, i + 1)), None)
    if joint is None or (target := _target(line, joint + 1)) is None:
        return
    test, origin = target.test, items[at + 1 : joint]
    if test and test.joined_by == "and":  # "between X010 and X022"
        first, test = _halves(test)
        origin.append(first)
    # The "it" of "how far is it from A to B" is nothing.
    idle = ("between", "from", *["it"] * any(isinstance(item, Test) for item in origin))
    place = Whereabouts("distance", target.name, test, **covering(items[joint : target.end]))
    items[at + 1 : target.end] = [*(i for i in origin if not is_word([i], 0, *idle)), place]


def _is_last_place(line: Sentence, at: int) -> bool:
    """In "the nearest tree", the tree is what is asked for: something must come before."""
    target = _target(line, at)
    is_led = isinstance(line.at(skip(line.items, at - 2, -1, "be")), Name | Test)
    return (
        is_led and target is not None and skip(line.items, target.end, 1, "stop") == len(line.items)
    )


def _halves(test: Test) -> tuple[Test, Test]:
    if len(test.values or test.options[0].values) != 2:
        raise stray(test)
    first, second = (
        replace(
            test,
            joined_by=None,
            values=test.values[half : half + 1],
            options=tuple(replace(o, values=o.values[half : half + 1]) for o in test.options),
        )
        for half in (0, 1)
    )
    return first, second
