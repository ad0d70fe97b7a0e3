"""The grammar of places: inside, within, crossing, how far."""

from dataclasses import replace
from typing import Any

from ..lexicon.tags import Name, Number, Unit, Word
from ..query.query import Relation
from ..words import units
from .phrases import (
    Test,
    UnreadableError,
    Whereabouts,
    covering,
    is_word,
    skip,
    stray,
)  # fmt: skip
from .sentence import Sentence


def _target(line: Sentence, at: int) -> tuple[int, Name | None, Test | None] | None:
    """The place that starts here: the stream, pond B, a dead tree."""
    at = skip(line.items, at, 1, "any", "all")
    test = line.at(at) if isinstance(line.at(at), Test) else None
    at += test is not None
    name = line.at(at) if line.is_layer(line.at(at)) else None
    if name and not test and line.says(at + 1, "with") and isinstance(line.at(at + 2), Test):
        return at + 3, name, line.at(at + 2)
    return (at + (name is not None), name, test) if test or name else None


def join_near(line: Sentence, at: int) -> int | None:
    """within 20 m of the stream; more than 50 m from pond A"""
    number = line.at(at + 1)
    if not line.says(at, "inside", "compare") or not isinstance(number, Number):
        return None
    end = skip(line.items, at + 2, 1, "away", "distance")
    if (
        not number.unit
        or units.kind_of(number.unit) != "length"
        or not line.says(end, "of", "from", "to", "near")
    ):
        return None
    if (target := _target(line, end + 1)) is None:
        return None
    op = line.at(at).value or "<="
    relation: Relation = "within" if "<" in op else "beyond"
    metres = units.convert(float(number.value), number.unit, "m")
    return line.put(at, target[0], Whereabouts(relation, target[1], target[2], metres))


def join_place(line: Sentence, at: int) -> int | None:
    """inside the fence; crossing the stream; the distance to T010"""
    word = line.at(at)
    if not isinstance(word, Word):
        return None
    unit = line.at(at + 1)
    in_length = (
        word.role == "count" and isinstance(unit, Unit) and units.kind_of(unit.symbol) == "length"
    )
    if (
        (in_length and any(line.says(i, "from", "between") for i in range(at, len(line.items))))
        or word.role == "distance"
        or (word.role in ("highest", "lowest") and word.value == "nearness")
    ):
        return _distance(line, at)
    target = _target(line, at + 1)
    if word.role == "near":
        raise UnreadableError("Say how near, such as “within 20 m of”.", 3 if target else 0)
    if word.role == "touching" and target is None:
        # "Which plots does the stream run through?"
        lead = at - 1 - (isinstance(line.at(at - 2), Test) and line.is_layer(line.at(at - 1)))
        if (target := _target(line, lead)) and target[0] == at:
            return line.put(lead, at + 1, Whereabouts("touching", target[1], target[2]))
    elif target and (
        word.role in ("outside", "touching")
        or (
            word.role in ("inside", "in")
            and _is_area(line, target[1])
            and not target[2]
            and not line.says(target[0], "table", "with", "compare")
            and not isinstance(line.at(target[0]), Test)
        )
    ):
        relation: Any = "inside" if word.role == "in" else word.role
        if (
            word.role != "in"
            or _is_lone(line, target[1])
            or line.says(at + 1, "any")
            or line.says(at - 1, "not")
        ):
            return line.put(at, target[0], Whereabouts(relation, target[1], target[2]))
    return None


def _is_area(line: Sentence, name: Name | None) -> bool:
    layers = (
        [line.snapshot.tables[s.layer].layer for s in name.senses if not s.column] if name else []
    )
    return any(layer.shape == "polygon" for layer in layers)


def _is_lone(line: Sentence, name: Name | None) -> bool:
    return name is not None and not name.is_plural


def _distance(line: Sentence, at: int) -> int | None:
    ends = [
        i
        for i in range(at + 1, len(line.items))
        if line.says(i, "from", "to", "and", "of", "between")
    ]
    for joint in reversed(ends):
        target = _target(line, joint + 1)
        if target is None:
            continue
        end, name, test = target
        if test and test.joined_by == "and":  # "between T010 and T022"
            halves = _halves(test)
            line.items[joint + 1 : end] = [
                halves[0],
                Whereabouts("distance", name, halves[1], **covering([test])),
            ]
        else:
            line.put(joint, end, Whereabouts("distance", name, test))
        line.items[at + 1 : joint + 1] = [
            i for i in line.items[at + 1 : joint + 1] if not is_word([i], 0, "between", "from")
        ]
        break
    return None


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
