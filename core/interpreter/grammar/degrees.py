"""Turns of speech about more and less: “no taller than”, “how hot did it get”, “in one day”."""

from dataclasses import replace

from ...lexicon.tags import Name, Number, Unit, Word
from ...lexicon.vocabulary import is_listed
from ...query.conditions import OPPOSITE
from ..phrases import (
    covering,
    is_word,
    stray,
)
from .sentence import Sentence


def direction(line: Sentence, at: int) -> int | None:
    """ "From deepest to shallowest" is "deepest first"."""
    if isinstance(line.at(at + 1), Name) and line.says(at - 1, "from") and line.says(at + 2, "to"):
        ends = {getattr(line.at(at + step), "role", None) for step in (0, 3)}
        if ends == {"highest", "lowest"}:  # "From fewest trees to most"
            noun = line.items.pop(at + 1)
            line.items[at - 1 : at - 1] = [Word("by", **covering([noun])), noun]
            return at
    if line.says(at, "highest", "lowest") and line.says(at + 1, "entered"):
        line.items[at - line.says(at - 1, "from") : at + 2] = [
            line.at(at),
            replace(line.at(at + 1), role="first"),
        ]
        return None  # "From the biggest down"
    ends = {getattr(line.at(at + step), "role", None) for step in (0, 2)}
    if ends != {"highest", "lowest"} or not line.says(at + 1, "to"):
        return None
    start = at - line.says(at - 1, "from")
    line.items[start : at + 3] = [line.at(at), replace(line.at(at + 2), role="first", value=None)]
    return None


def no_more_than(line: Sentence, at: int) -> int | None:
    """ "No taller than" is "at most that tall"."""
    word = line.at(at + 1)
    is_denied = line.says(at, "lacking") and is_listed(line.at(at), "bare_answers")
    if not (is_denied and line.says(at + 1, "compare", "compare_on") and " " in word.text):
        return None
    op, *scale = [word.value] if word.role == "compare" else word.value
    return line.put(
        at, at + 2, replace(word, value=(OPPOSITE[op], *scale) if scale else OPPOSITE[op])
    )


def as_far_as(line: Sentence, at: int) -> int | None:
    """ "Until 7 days of age" takes in the days before, and not the seventh alone."""
    word, first, second = line.at(at), line.at(at + 1), line.at(at + 2)
    if not (line.says(at, "to") and is_listed(word, "as_far_as")) or line.is_edit:
        return None
    if any(isinstance(line.at(i), Number) or line.says(i, "from") for i in range(at)):
        return None
    at_most = Word("compare", "<=", **covering([word]))
    if isinstance(first, Number) and isinstance(second, Unit):
        line.items[at] = at_most
    elif isinstance(first, Name) and first.meaning == "age" and isinstance(second, Number):
        line.items[at : at + 2] = [first, at_most]
    return None


def than_the_rest(line: Sentence, at: int) -> int | None:
    """ "Fewer fish than all the others" is "the fewest fish"."""
    compared = [i for i in range(at) if line.says(i, "higher", "lower")]
    if line.says(at, "than_the_rest") and len(compared) == 1:
        word = line.at(compared[0])
        line.items[compared[0]] = replace(
            word, role="highest" if word.role == "higher" else "lowest"
        )
        del line.items[at]
    return None


def how_extreme(line: Sentence, at: int) -> int | None:
    """ "How hot did it get" asks for the highest temperature."""
    word, said = line.at(at), line.items[1:]
    if at or not (line.says(0, "how_low") or (line.says(0, "scale") and " " in word.text)):
        return None
    reached = [one for one in said if is_listed(one, "reaching") and isinstance(one, Word)]
    if not (reached or Word("ever") in said) or any(is_word([one], 0, "stat") for one in said):
        return None
    if line.says(0, "scale") and word.value not in ("warmth", "height", "depth", "saltiness"):
        return None
    stat = Word("stat", "min" if is_listed(word, "low_end") else "max", **covering([word]))
    rest = [one for one in said if not any(one is other for other in reached) and one != Word("it")]
    is_named = any(isinstance(one, Name) and line.is_quantity(one) for one in rest)
    line.items[:] = [stat, *[word] * (not is_named), *rest]
    return len(line.items)


def single(line: Sentence, at: int) -> int | None:
    """ "The biggest single catch" is one row, and never a total."""
    is_ranked = line.says(at - 1, "highest", "lowest") or line.says(at + 1, "highest", "lowest")
    if line.says(at, "single") and is_ranked:
        line.items[at] = replace(line.at(at), role="ever")
    return None


def in_one(line: Sentence, at: int) -> int | None:
    """ "Over 50 kg in one feeding" is not about a total."""
    is_one = line.at(at + 1) is not None and is_listed(line.at(at + 1), "also_a_number")
    noun = line.at(at + 1 + is_one)
    if not (line.says(at, "in") and isinstance(noun, Name)) or noun.is_plural:
        return None
    tables = line.snapshot.tables
    is_a_row = noun.sorts or any(tables[s.layer].log and not s.column for s in noun.senses)
    is_a_row = is_a_row or noun.text.endswith("ing")
    is_bounded = any(isinstance(line.at(at - back), Number | Unit) for back in range(1, 3 + is_one))
    is_bounded |= is_one and any(line.says(i, "highest", "lowest") for i in range(at))
    if is_a_row and is_bounded and (is_one or line.is_one_of_many(at + 1)):
        line.items[at : at + 1 + is_one] = [
            replace(line.at(at), role=role) for role in ("ever", "in")
        ]
        return at + 2
    return None


def on_one_day(line: Sentence, at: int) -> int | None:
    """ "Cages that had a day with over 100 deaths" had that many in a day."""
    is_a_day = line.at(at) == Word("step", "day") and line.is_one_of_many(at)
    if is_a_day and line.says(at - 1, "had", "have") and line.says(at + 1, "with"):
        line.items[at] = replace(line.at(at), role="ever", value=None)
    return None


def rise(line: Sentence, at: int) -> int | None:
    """ "How much did the brix rise" asks for a change."""
    is_asked = (
        line.says(0, "much") and line.says(1, "was", "have") and line.is_quantity(line.at(at - 1))
    )
    if is_asked and line.says(at, "moves") and not line.says(at + 1, "compare", "inside"):
        if not is_listed(line.at(at), "rising"):
            raise stray(line.at(at))
        line.items[at] = replace(line.at(at), role="stat", value="change")
    return None
