"""Questions that are not a Query: "is it safe?" and "what is here?"."""

from typing import Any

from ..lexicon.tags import Name
from ..measures import limits
from .binding import Binder
from .filtering import bind_filter
from .phrases import Request, Telling, UnreadableError

VERDICTS = {"safe": "passing", "unsafe": "failing", "too_low": "low", "too_high": "high"}
_NOT_NOW = (
    "count",
    "share",
    "ever",
    "never",
    "when",
    "times",
    "first",
    "earliest",
    "selection",
    "lacking",
)
_ONLY_NOW = "I can set the latest readings against the limits, but not count or rank by them."


def compose_check(binder: Binder, request: Request) -> dict[str, Any]:
    """The arguments of `check_limits`."""
    things = next((one for one in limits.watched(binder.snapshot) if _is_about(binder, one)), None)
    if things is None:
        raise UnreadableError(
            f"There are no limits for anything recorded about the {binder.subject.layer.nouns}.",
            Telling.SPECIFIC,
        )
    is_today = all(
        span.last is None or (span.first == span.last and span.last.first == binder.today)
        for span in request.spans
    )
    is_timed = any((span.after or span.before) and not span.is_loose for span in request.spans)
    if (
        request.has(*_NOT_NOW)
        or request.rank
        or request.stats
        or request.places
        or not is_today
        or is_timed
        or (request.has("was", "had") and not request.spans)
    ):
        raise UnreadableError(_ONLY_NOW, Telling.UNDERSTOOD)
    measures = []
    for noun in request.nouns:
        if not isinstance(noun.tag, Name):
            raise UnreadableError(_ONLY_NOW, Telling.UNDERSTOOD)
        role, held = binder.role(noun.tag)
        if role == "quantity" and held:
            measures.append(held.column.meaning or held.column.name)
        elif held and held.linked().column != things.names:
            raise UnreadableError(_ONLY_NOW)
    tests = bind_filter(binder, Request(tests=request.tests), [], []).tests
    if len(tests) > 1 or any(
        not t.is_thing or not t.field or t.field.linked().column != things.names for t in tests
    ):
        raise UnreadableError(
            f"Name the {things.noun} to check, or ask about all of them.", Telling.SPECIFIC
        )
    verdicts = [verdict for role, verdict in VERDICTS.items() if request.has(role)]
    only = verdicts[0] if len(verdicts) == 1 else "failing" if verdicts else None
    if request.has("not"):
        if only not in ("passing", "failing"):
            raise UnreadableError(_ONLY_NOW)
        only = "failing" if only == "passing" else "passing"
    picks = not tests and (request.has("which", "any", "show", "what") or only != "passing")
    names = [str(value) for test in tests for value in test.values]
    arguments = {
        "layer": things.table.name,
        "names": names,
        "measures": measures,
        "only": only if picks else None,
    }
    return {name: value for name, value in arguments.items() if value}


def _is_about(binder: Binder, things: limits.Watched) -> bool:
    reached = binder.reach(things.table.name, things.names.name)
    return (
        reached is not None
        and not reached[1].path
        and (binder.subject is things.table or binder.subject.log is not None)
    )


def compose_description(binder: Binder, request: Request) -> dict[str, Any]:
    """The arguments of `describe`."""
    names = [noun.tag for noun in request.nouns] + [request.layer] * bool(request.layer)
    if request.tests or request.spans or request.places or request.stats or request.rank:
        raise UnreadableError("I could not tell what to describe.", Telling.VAGUE)
    for name in names:
        if not isinstance(name, Name) or binder.role(name)[0] != "subject":
            raise UnreadableError("I could not tell what to describe.", Telling.VAGUE)
    return (
        {"layer": binder.subject.name}
        if any(isinstance(n, Name) and n.senses for n in names)
        else {}
    )
