"""Joins tags into phrases, rule by rule, and last of all by “not” and “or”."""

from collections.abc import Sequence
from dataclasses import replace

from ..lexicon.tags import Tag
from ..project.snapshot import Snapshot
from ..query.query import Relation
from .comparing import (
    join_amount,
    join_blank,
    join_comparison,
    join_contains,
    join_equality,
    join_ratio,
    join_times,
)
from .locating import join_near, join_place
from .naming import join_identifier, join_list, join_value
from .periods import join_periods
from .phrases import Span, Telling, Test, UnreadableError, Whereabouts, skip
from .sentence import Sentence


def phrases_of(snapshot: Snapshot, tags: Sequence[Tag]) -> list[Tag]:
    line = Sentence(snapshot, tags)
    line.apply(join_ratio, join_amount, join_times)
    line.items = join_periods(line.items, lambda name: line.names_column(name, lambda c: c.is_time))
    line.apply(join_value, join_identifier, join_list, join_near, join_comparison)
    line.apply(join_equality, join_blank, join_contains, join_place, _negation)
    line.apply(_alternative)
    return line.items


def _negation(line: Sentence, at: int) -> int | None:
    if not line.says(at, "not", "except") or (
        line.says(at + 1, "have", "had") and line.says(at, "not")
    ):
        return None
    end = skip(
        line.items,
        at + 1,
        1,
        "be",
        "was",
        "in",
        "inside",
        "for",
        "from",
        "of",
        "them",
        "with",
        "to",
        "any",
    )
    end += (
        line.says(at, "except") and line.is_layer(line.at(end)) and line.says(end + 1, "in", "with")
    )
    end = skip(line.items, end, 1, "in", "with", "be")
    phrase = line.at(end)
    if isinstance(phrase, Test):
        more = line.at(end + 2) if line.says(end + 1, "or") else line.at(end + 1)
        if isinstance(more, Test) and line.says(end + 1, "or"):
            line.items[end + 1] = replace(line.at(end + 1), role="not")
            line.items.insert(end + 1, replace(line.at(end + 1), role="and"))
        elif line.says(at, "except") and (
            isinstance(more, Test | Span)
            or (line.says(end + 1, "and") and isinstance(line.at(end + 2), Test))
        ):
            raise UnreadableError(
                "I cannot tell how much of that is to be left out.", Telling.SPECIFIC
            )
        return line.put(at, end + 1, replace(phrase, negated=not phrase.negated))
    if isinstance(phrase, Whereabouts) and phrase.relation != "distance":
        pairs: list[tuple[Relation, Relation]] = [
            ("inside", "outside"),
            ("within", "beyond"),
            ("touching", "not touching"),
        ]
        opposite = dict(pairs) | {b: a for a, b in pairs}
        return line.put(at, end + 1, replace(phrase, relation=opposite[phrase.relation]))
    return None


def _alternative(line: Sentence, at: int) -> int | None:
    end = skip(line.items, at + 2, 1, "be", "was", "have", "with", "in", "had", "moves")
    one, other = line.at(at), line.at(end)
    if isinstance(one, Test) and line.says(at + 1, "or") and isinstance(other, Test):
        return line.put(at, end + 1, replace(one, alternatives=(*one.alternatives, other)))
    return None
