"""A question that is not a Query: "what is here?"."""

from typing import Any

from ...lexicon.tags import Name
from ..phrases import Request, Telling, UnreadableError
from .binding import Binder


def compose_description(binder: Binder, request: Request) -> dict[str, Any]:
    """The arguments of `describe`."""
    names = [noun.tag for noun in request.nouns] + [request.layer] * bool(request.layer)
    if (
        request.has("had", "much")
        or request.tests
        or request.spans
        or request.places
        or request.stats
        or request.rank
    ):
        raise UnreadableError("I could not tell what to describe.", Telling.VAGUE)
    for name in names:
        if not isinstance(name, Name) or binder.role(name)[0] != "subject":
            raise UnreadableError("I could not tell what to describe.", Telling.VAGUE)
    return (
        {"layer": binder.subject.name}
        if any(isinstance(n, Name) and n.senses for n in names)
        else {}
    )
