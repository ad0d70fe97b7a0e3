"""How a follow-up changes the question about limits before it."""

from dataclasses import replace

from ...lexicon.tags import Name
from ..grammar.judging import AMENDS, FLAGS, UNRESOLVED
from ..phrases import Request
from .binding import Binder
from .limit_gauges import is_limit
from .mentioning import unclear


def settled(request: Request) -> Request:
    """After "and under 7?" has put a number in a limit's place, the question is an ordinary one."""
    if not any(test.stat == UNRESOLVED and not is_limit(test) for test in request.tests):
        return request
    tests = [
        replace(test, stat=None) if test.stat == UNRESOLVED and not is_limit(test) else test
        for test in request.tests
    ]
    return replace(request, tests=tests, said=request.without(*FLAGS.values()))


def amended(request: Request) -> Request:
    """A follow-up's test of a limit takes the place of the earlier one on the same measure."""
    asked = [test for test in request.tests if is_limit(test)]
    if asked and asked[-1].scale == AMENDS:
        if len(asked) != 2 or asked[0].alternatives:
            raise unclear("how that follows")
        new = replace(asked[0], name=asked[1].name or asked[0].name, values=asked[1].values)
    elif len(asked) == 2 and len({(one.name, one.values) for one in asked}) == 1:
        if {one.op for one in asked} != {"<", ">"} or asked[1].start >= 0:
            return request
        new = replace(asked[1], start=asked[0].start)
    else:
        return request
    tests = [new if test is asked[0] else test for test in request.tests if test is not asked[1]]
    return replace(request, tests=tests)


def remeasured(binder: Binder, request: Request) -> Request:
    """ "And oxygen?" takes the place of the measure that was set against its limit."""
    tests = [test for test in request.tests if is_limit(test)]
    if len(tests) != 1 or request.stats or not request.has("and", "also_this"):
        return request
    lone = [
        noun
        for noun in request.nouns[-1:]
        if isinstance(noun.tag, Name) and not noun.tag.sorts and not noun.cues
        if request.said.get("also_this") == 0 or request.said.get("and") == 0
        if all(held.column.is_quantity for _, held in binder.candidates(noun.tag, below=True))
        if not any(sense.column is None for sense in noun.tag.senses)
    ]
    if not lone:
        return request
    new = replace(tests[0], name=lone[0].tag, alternatives=())
    swapped = [new if test is tests[0] else test for test in request.tests]
    return replace(request, nouns=request.nouns[:-1], tests=swapped)
