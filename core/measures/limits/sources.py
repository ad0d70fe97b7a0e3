"""Says where the limits in an answer came from, and what they say to do."""

from collections.abc import Sequence
from dataclasses import replace

from ...project.catalogue import Limit
from ...project.snapshot import Snapshot
from ...query.result import Citation, Result
from ...words.text import listed
from .names import GENERAL, GENERAL_SOURCE, action_for, all_words, label_of

_MOST_QUOTED = 6


def with_sources(
    snapshot: Snapshot, result: Result, used: Sequence[Limit], broken: Sequence[tuple[Limit, str]]
) -> Result:
    """`broken` are the limits that were breached, each with the side: low or high."""
    basis, citations = [], []
    for limit, side in dict.fromkeys(broken):
        action = action_for(limit, side)
        if action and limit.quote and limit.source in snapshot.documents:
            is_beside = action in limit.quote
            quote, page = (limit.quote, limit.page) if is_beside else (action, None)
            citations.append(Citation(limit.source, quote, page))
        elif action:
            basis.append(f"What to do about {side} {label_of(limit.meaning)}: {action}")
        elif limit.source in snapshot.documents and not limit.quote:
            basis.append("To see what to do, open Limits and find the limits in the documents.")
        elif limit not in GENERAL:
            basis.append(
                f"The limits do not say what to do about {side} {label_of(limit.meaning)}."
            )
    for limit in [limit for limit, _ in broken] or used:
        if limit.quote and limit.source in snapshot.documents:
            citations.append(Citation(limit.source, limit.quote, limit.page))
    if sources := listed(dict.fromkeys(one.source for one in used if one not in GENERAL)):
        basis.append(f"Limits from {sources}.")
    general = [one for one in used if one in GENERAL]
    which = "These are" if len(general) == len(used) else f"The limits of {all_words(general)} are"
    return replace(
        result,
        basis=(*dict.fromkeys(basis), *result.basis),
        cautions=(*[f"{which} {GENERAL_SOURCE}."] * bool(general), *result.cautions),
        citations=tuple(dict.fromkeys(citations))[:_MOST_QUOTED],
    )
