"""Joins tags into phrases, rule by rule, and last of all by “not” and “or”."""

from collections.abc import Sequence
from dataclasses import replace

from ...lexicon.tags import Name, Named, Number, Tag, Unit, Word
from ...lexicon.vocabulary import is_listed
from ...project.snapshot import Snapshot
from ...query.query import Relation
from ...words import units
from ..phrases import (
    Span,
    Telling,
    Test,
    UnreadableError,
    Whereabouts,
    covering,
    is_word,
    skip,
    stray,
)
from .comparing import (
    join_amount,
    join_blank,
    join_comparison,
    join_contains,
    join_decade,
    join_equality,
    join_ratio,
    join_times,
)
from .judging import join_limit
from .locating import join_near, join_place
from .naming import join_identifier, join_list, join_value, refuse_year_as_id
from .periods import join_periods
from .sentence import Sentence

_BEFORE_THE_DENIED = ("be", "was", "in", "inside", "for", "from", "of", "them", "with", "to", "any")
_OPPOSITE_PLACE: dict[Relation, Relation] = {
    "inside": "outside", "within": "beyond", "touching": "not touching",
    "outside": "inside", "beyond": "within", "not touching": "touching",
}  # fmt: skip


def phrases_of(snapshot: Snapshot, tags: Sequence[Tag], is_literal: bool = False) -> list[Tag]:
    line = Sentence(snapshot, tags, is_literal)
    line.apply(
        _direction,
        _told_as_done,
        _everywhere,
        _list_of,
        _how_extreme,
        _said_for_nothing,
        _participle,
        _lasting,
        _single,
        _cause,
        _how_often,
        _measured_noun,
        join_decade,
        join_ratio,
        join_amount,
        join_times,
        _another_number,
    )
    line.items = join_periods(line.items, lambda name: line.names_column(name, lambda c: c.is_time))
    line.apply(refuse_year_as_id)
    line.apply(join_limit, join_value, join_identifier, join_list, join_near, join_comparison)
    line.apply(join_equality, join_blank, join_contains, join_place, _negation)
    line.apply(_alternative)
    return line.items


def _direction(line: Sentence, at: int) -> int | None:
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


def _participle(line: Sentence, at: int) -> int | None:
    """In a question, "lines set deeper than 2 m" changes nothing."""
    is_asked = line.says(0, "which", "what", "count", "much", "show", "scale", "stat")
    if is_asked and at and line.says(at, "set") and is_listed(line.at(at), "also_a_participle"):
        line.items[at] = replace(line.at(at), role="be")
        line.is_edit = False
    elif (
        is_asked and at and line.says(at, "record") and not line.at(0).text.lower().endswith("ed")
    ):  # "How many hours did she log"
        line.items[at] = replace(line.at(at), role="had")
    return None


def _told_as_done(line: Sentence, at: int) -> int | None:
    """ "We moved X to pen 2" wants the records to follow. "Cows moved to pen 2" does not.

    "Drop", likewise, leaves something out only as a sentence's first word.
    """
    if at == 0 and line.says(0, "has_set") and line.items[-1].text != "?":
        line.items[0] = replace(line.at(0), role="set")
        line.is_edit = True
    if line.says(at, "leave_out") and at == skip(line.items, 0, 1, "and", "now"):
        line.items[at] = replace(line.at(at), role="except")
    return None


def _everywhere(line: Sentence, at: int) -> int | None:
    """ "Over the whole site" compares nothing."""
    is_over = line.says(at, "compare") and is_listed(line.at(at), "spanning")
    is_last = line.at(at + 1) is None or line.says(at + 1, "stop", "comma")
    if is_over and (line.says(at + 1, "all") or (is_last and line.has_idle_after(at))):
        line.items[at] = replace(line.at(at), role="in", value=None)
    return None


def _list_of(line: Sentence, at: int) -> int | None:
    """ "Off the trap list" names the layer, and asks for no list."""
    is_list = line.says(at, "which") and is_listed(line.at(at), "a_register")
    is_led = any(line.says(i, "delete", "set", "add", "record") for i in range(at))
    is_led |= line.says(at - 2, "in", "from")
    if is_list and is_led and line.is_layer(line.at(at - 1)):
        line.items[at] = replace(line.at(at), role="table")
    return None


def _said_for_nothing(line: Sentence, at: int) -> int | None:
    """The "forest" of "private forest", and the "down" of "has no weight down"."""
    is_after_a_value = isinstance(line.at(at - 1), Named)
    is_unwritten = line.says(at, "entered") and any(line.says(i, "lacking") for i in range(at))
    is_a_cell = line.is_spare(at, "cell") and line.names_column(line.at(at - 1), lambda _: True)
    if is_unwritten or is_a_cell or (is_after_a_value and line.is_spare(at, "sort_word")):
        line.speaks_of_entries |= is_unwritten
        del line.items[at]
        return at
    word = line.at(at)
    is_relative = at and is_listed(word, "relative") and isinstance(line.at(at - 1), Name | Named)
    if is_relative and line.says(at + 1, "have", "be", "was", "had"):  # "the trees who have …"
        line.items[at] = Word("with", **covering([word]))
    if line.says(at, "them") and word.text.lower() == "one" and isinstance(line.at(at + 1), Name):
        if line.says(at - 1, "only", "compare", "by", "with", "have"):
            raise stray(word)  # It is a number.
    is_an_edge = any(getattr(one, "meaning", None) == "perimeter" for one in line.items)
    is_supposed = line.says(at, "future") and is_listed(word, "supposing")
    if is_an_edge and (is_supposed or line.says(at, "near", "once")):  # "would go round it once"
        del line.items[at]
        return at
    if line.says(at, "record") and isinstance(line.at(at + 1), Unit):  # "Put that in tonnes"
        line.items[at] = replace(line.at(at), role="in")
    if is_after_a_value and line.is_spare(at, "rate"):  # "the empty rate"
        line.items[at - 1 : at + 1] = [Word("share", **covering([line.at(at)])), line.at(at - 1)]
    return None


def _how_extreme(line: Sentence, at: int) -> int | None:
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


def _lasting(line: Sentence, at: int) -> int | None:
    """In "how long does a dive last", it is a verb."""
    is_verb = line.says(at, "last") and not isinstance(line.at(at + 1), Name | Test | Number)
    if is_verb and line.at(0) == Word("scale", "length"):
        line.items[at] = replace(line.at(at), role="be")
    return None


def _single(line: Sentence, at: int) -> int | None:
    """ "The biggest single catch" is one row, and never a total."""
    is_ranked = line.says(at - 1, "highest", "lowest") or line.says(at + 1, "highest", "lowest")
    if line.says(at, "single") and is_ranked:
        line.items[at] = replace(line.at(at), role="ever")
    return None


def _cause(line: Sentence, at: int) -> int | None:
    """ "What did they die of" is not how many died."""
    noun = line.at(at)
    is_dying = isinstance(noun, Name) and noun.meaning == "deaths" and is_listed(noun, "dying")
    if is_dying and line.says(0, "what") and line.says(at + 1, "of", "from"):
        raise UnreadableError("No cause of death is recorded.", Telling.SPECIFIC)
    return None


def _measured_noun(line: Sentence, at: int) -> int | None:
    """Beside `shell_mm` and `fleece_kg`, "shell size" and "the fleeces weigh" name one column."""
    scale = line.at(at + 1).value if line.says(at + 1, "scale") else None
    kind = {"size": "length", "thickness": "length", "length": "length", "weight": "mass"}.get(
        scale or ""
    )
    fits = line.names_column(
        line.at(at), lambda c: units.kind_of(c.unit or "") == kind and not c.meaning
    )
    return line.put(at, at + 2, line.at(at)) if fits and not line.is_layer(line.at(at)) else None


def _how_often(line: Sentence, at: int) -> int | None:
    if line.says(at, "how_often"):
        line.items[at : at + 1] = [replace(line.at(at), role=role) for role in ("count", "times")]
    return None


def _another_number(line: Sentence, at: int) -> int | None:
    """ "Make that 550" asks the last question again, with this in place of its number."""
    figure = 2 + line.says(2, "compare")
    rest = line.items[2 : skip(line.items, figure + 1, 1, "stop")]
    is_said = at == 0 and line.says(0, "set") and is_listed(line.at(0), "repeats")
    is_bare = rest == line.items[2:] and isinstance(line.at(figure), Number)
    if is_said and is_bare and line.says(1, "it", "with"):
        line.items[:2] = [Word("also_this", **covering(line.items[:2]))]
        line.is_edit = False
    return None


def _negation(line: Sentence, at: int) -> int | None:
    if not line.says(at, "not", "except") or (
        line.says(at, "not") and line.says(at + 1, "have", "had")
    ):
        return None
    end = skip(line.items, at + 1, 1, *_BEFORE_THE_DENIED)
    if line.says(at, "except") and line.is_layer(line.at(end)) and line.says(end + 1, "in", "with"):
        end = skip(line.items, end + 1, 1, "in", "with", "be")  # "except trees in plot A"
    phrase = line.at(end)
    if isinstance(phrase, Whereabouts) and phrase.relation in _OPPOSITE_PLACE:
        return line.put(at, end + 1, replace(phrase, relation=_OPPOSITE_PLACE[phrase.relation]))
    if line.says(at, "except") and _is_kept_apart(line, at, end):
        del line.items[at : end + 1]
        return at
    if not isinstance(phrase, Test):
        return None
    goes_on = isinstance(line.at(skip(line.items, end + 2, 1, *_BEFORE_THE_DENIED)), Test)
    if goes_on and line.says(end + 1, "or"):  # "Not dead or teak" is "not dead and not teak".
        joint = line.at(end + 1)
        line.items[end + 1 : end + 2] = [replace(joint, role="and"), replace(joint, role="not")]
    elif line.says(at, "except") and (
        isinstance(line.at(end + 1), Test | Span) or (goes_on and line.says(end + 1, "and"))
    ):
        raise UnreadableError("I cannot tell how much of that is to be left out.", Telling.SPECIFIC)
    return line.put(at, end + 1, replace(phrase, negated=not phrase.negated))


def _is_kept_apart(line: Sentence, at: int, end: int) -> bool:
    """ "Deaths, not counting culls", where the culls have a column of their own."""
    left_out = line.at(end)
    is_own = isinstance(left_out, Name) and any(sense.cost < 0.3 for sense in left_out.senses)
    others = [one for one in line.items[:at] if line.is_quantity(one) and one != left_out]
    is_last = skip(line.items, end + 1, 1, "stop") == len(line.items)
    is_a_loss = any(getattr(one, "meaning", None) == "deaths" for one in others)
    return is_own and line.is_quantity(left_out) and is_a_loss and is_last


def _alternative(line: Sentence, at: int) -> int | None:
    end = skip(line.items, at + 2, 1, "be", "was", "have", "with", "in", "had", "moves")
    one, other = line.at(at), line.at(end)
    if isinstance(one, Test) and line.says(at + 1, "or") and isinstance(other, Test):
        return line.put(at, end + 1, replace(one, alternatives=(*one.alternatives, other)))
    return None
