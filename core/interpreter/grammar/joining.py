"""Joins tags into phrases, rule by rule, and last of all by “not” and “or”."""

from collections.abc import Sequence
from dataclasses import replace

from ...lexicon.tags import Name, Tag
from ...project.snapshot import Snapshot
from ...query.query import Relation
from ..phrases import (
    Span,
    Telling,
    Test,
    UnreadableError,
    Whereabouts,
    skip,
)
from .attaching import ATTACHMENTS
from .blanks import join_blank, join_contains, join_not_yet
from .comparing import (
    join_amount,
    join_comparison,
    join_decade,
    join_equality,
    join_ratio,
    join_times,
)
from .contrasting import join_difference, join_percentage
from .false_friends import refuse_false_friends
from .headers import join_header, join_scale
from .idioms import IDIOMS, another_number
from .judging import join_limit
from .locating import join_near, join_place
from .naming import join_identifier, join_list, join_value, name_the_kind, refuse_year_as_id
from .periods import join_periods
from .restating import RESTATEMENTS
from .sentence import Sentence
from .yardsticks import join_yardstick

_BEFORE_THE_DENIED = ("be", "was", "in", "inside", "for", "from", "of", "them", "with", "to", "any")
_OPPOSITE_PLACE: dict[Relation, Relation] = {
    "inside": "outside", "within": "beyond", "touching": "not touching",
    "outside": "inside", "beyond": "within", "not touching": "touching",
}  # fmt: skip


def phrases_of(snapshot: Snapshot, tags: Sequence[Tag], is_literal: bool = False) -> list[Tag]:
    line = Sentence(snapshot, tags, is_literal)
    line.apply(join_percentage)
    refuse_false_friends(line, tags)
    line.apply(
        *RESTATEMENTS,
        *ATTACHMENTS,
        *IDIOMS,
        join_difference,
        join_header,
        join_scale,
        join_decade,
        join_ratio,
        join_amount,
        join_times,
        another_number,
    )
    line.items = join_periods(line.items, line.names_a_date, line.is_in_a_register)
    line.apply(refuse_year_as_id, join_yardstick)
    line.apply(join_limit, join_value, join_identifier, join_list, join_near, join_comparison)
    line.apply(join_equality, join_not_yet, join_blank, join_contains, join_place, _negation)
    line.apply(_alternative, name_the_kind)
    return line.items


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
        if _columns(line.at(at - 1)) & _columns(other) and _columns(one) & _columns(
            line.at(end + 1)
        ):
            # "Dead oaks or sick ashes" is no choice between oak and sick.
            if line.at(at - 1) != other:
                raise UnreadableError("Ask about those two one at a time.", Telling.UNDERSTOOD)
            del line.items[end]
            return at
        is_bare = not (one.name or one.scale or one.options) and one.op != "=" and other.op != "="
        if is_bare and other.name:  # "Under 500 or over 2,000 oysters"
            one = replace(one, name=other.name, counts=other.counts)
            one, other = (replace(each, counts=False) for each in (one, other))
        return line.put(at, end + 1, replace(one, alternatives=(*one.alternatives, other)))
    return None


def _columns(item: Tag | None) -> set[tuple[str, str | None]]:
    if not isinstance(item, Test):
        return set()
    senses = item.name.senses if item.name else ()
    return {(one.layer, one.column) for one in (*item.options, *senses)}
