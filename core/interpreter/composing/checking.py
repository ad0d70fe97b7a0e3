"""Whether a question is about limits, and which tool answers it."""

from dataclasses import replace
from typing import Any

from ...lexicon.tags import Name
from ...measures import limits
from ...measures.limits.gauges import usual_gauges
from ..grammar.judging import FLAGS
from ..phrases import Request, Telling, UnreadableError
from .binding import Binder
from .limit_follow_ups import amended, remeasured
from .limit_gauges import is_limit, no_limits, sided, with_alternatives
from .limit_readings import Compose, of_readings
from .limit_verdicts import of_things
from .mentioning import unclear

_FOREIGN = ("distance", "density", "classes", "remaining")

_BASIC = {"layer", "names", "measures", "only"}

_WHOSE = "I cannot tell whose readings these are. Ask which readings were outside the limits."

_ONE_GAP = "To say how far outside a limit it is, I need one place and one measure."

_ADVICE = "I answer from the records. What to do, or why, is a question for your procedures."


def is_about_limits(request: Request) -> bool:
    is_general = not (request.nouns or request.rank or request.has("had", "much"))
    return (
        request.has(*FLAGS.values(), "remedy")
        or any(map(is_limit, with_alternatives(request.tests)))
        or (request.has("quality") and is_general)
    )


def compose_limits(
    binder: Binder, request: Request, compose: Compose
) -> tuple[str, dict[str, Any]]:
    request = remeasured(binder, amended(request))
    if (
        request.frame
        or request.has(*_FOREIGN)
        or request.per
        or (request.unit not in (None, "%", "days") and not request.has("gap"))
    ):
        raise unclear("how the parts fit together")
    if request.formulas and not all(test.name for test in request.tests if is_limit(test)):
        raise UnreadableError("No limit can be set on that figure.", Telling.UNDERSTOOD)
    if request.has("it") and any(
        is_limit(t) and t.op in "<>" and not t.name for t in request.tests
    ):
        raise UnreadableError("Say which measure is meant.", Telling.UNDERSTOOD)
    is_of_an_hour = request.spans and not any(span.has_days for span in request.spans)
    if is_of_an_hour and request.has("which") and not request.has("was", "had", "ever", "never"):
        request = replace(request, said=request.said | {"latest": 0})  # "low in the morning"
    things = next((one for one in limits.watched(binder.snapshot) if _is_about(binder, one)), None)
    names_some = request.nouns or any(not is_limit(test) for test in request.tests)
    if request.has("remedy") and not (things and names_some):
        raise UnreadableError(_ADVICE, Telling.FINAL if things else Telling.SPECIFIC)
    if things:
        tables = list(things.sources(binder.snapshot))
        request = replace(request, tests=[sided(binder, tables, test) for test in request.tests])
    if request.has("gap"):
        arguments = things and of_things(binder, request, things)
        if not arguments or any(len(arguments.get(one, ())) != 1 for one in ("names", "measures")):
            raise UnreadableError(_ONE_GAP, Telling.SPECIFIC)
        return "review_limits", arguments | {"tally": "gap", "unit": request.unit}
    if things and (arguments := of_things(binder, request, things)):
        return "check_limits" if arguments.keys() <= _BASIC else "review_limits", arguments
    is_ownerless = not things or (things.is_log and not binder.subject.log)
    if is_ownerless and binder.subject.time and not _asks_of_rows(request):
        is_gauged = usual_gauges(binder.snapshot, binder.subject)
        raise UnreadableError(_WHOSE, Telling.UNDERSTOOD) if is_gauged else no_limits(binder)
    if not any(map(is_limit, with_alternatives(request.tests))):
        raise UnreadableError(_ADVICE) if request.has("remedy") else no_limits(binder, things)
    if things and not binder.subject.log and len(things.sources(binder.snapshot)) > 1:
        raise unclear()  # The log is to say, and not the register's undated copy of it.
    return "query_limits", of_readings(binder, request, compose).arguments()


def _is_about(binder: Binder, things: limits.Watched) -> bool:
    reached = binder.reach(things.table.name, things.names.name)
    return (
        reached is not None
        and not reached[1].path
        and binder.subject in things.sources(binder.snapshot)
    )


def _asks_of_rows(request: Request) -> bool:
    names = [noun.tag for noun in request.nouns]
    return bool(request.stats or request.has("times", "when")) or any(
        not isinstance(name, Name) or name.sorts for name in names
    )
