"""Boils a question's phrases down to a Request. A word with no job makes it unreadable."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..lexicon.tags import Name, Number, Tag, Unit, Unknown, Word
from ..words import units
from .phrases import (
    Noun,
    Rank,
    Request,
    Span,
    Test,
    UnreadableError,
    Whereabouts,
    is_word,
    item_at,
    skip,
    stray,
)  # fmt: skip

_ASKING = ("which", "what", "show", "count", "much", "when", "share")
_CUES = (*_ASKING, "each", "by", "distinct", "kinds", "lacking", "never", "sorted", "all")
_VERBS = ("be", "was", "have", "had", "with", "in")
_GLUE = (
    *_VERBS, "of", "for", "and", "comma", "stop", "as", "any", "from", "to", "either", "inside",
    "away", "by", "all",
)  # fmt: skip
_FLAGS = (
    *_CUES, "ever", "latest", "last", "earliest", "first", "now", "density", "common", "classes",
    "versus", "times", "also_this", "only", "there", "it", "them", "these", "remaining",
    "distance", "not", "safe", "unsafe", "too_low", "too_high", "quality", "describe", "counting",
)  # fmt: skip
_REFUSALS = {
    "future": "I can only tell what has been recorded, not what will happen.",
    "advice": "I answer from the records. What to do, or why, is a question for your procedures.",
}
_ENDS = {"highest": "max", "lowest": "min"}


def gather(items: Sequence[Tag]) -> Request:
    request = Request()
    cues: set[str] = set()
    stats: list[str] = []
    ranks: list[tuple[Rank, int]] = []
    for role, why in _REFUSALS.items():
        if any(is_word(items, at, role) for at in range(len(items))):
            raise UnreadableError(why, 6)
    if strangers := [item for item in items if isinstance(item, Unknown)]:
        raise stray(strangers[0])
    request.opening = items[0].role if items and isinstance(items[0], Word) else ""
    for at, item in enumerate(items):
        if isinstance(item, Name) and is_word(items, at + 1, "table"):
            request.layer, cues = item, cues - {"in"}
        elif isinstance(item, Name) or is_word(items, at, "scale", "step", "every"):
            assert isinstance(item, Name | Word)
            if is_word(items, at, "every") or (
                is_word(items, at + 1, "each") and items[at + 1].text.lower() == "wise"
            ):
                request.nouns.append(Noun(item, frozenset({"each"})))
                continue
            joined = (
                is_word(items, at - 1, "and", "comma")
                and at >= 2
                and isinstance(items[at - 2], Name | Word)
            )
            if joined and request.nouns and request.nouns[-1].tag is items[at - 2]:
                cues |= request.nouns[-1].cues & {"each", "by"} | {"joined"}
            elif isinstance(item_at(items, at - 1), Name):
                cues.add("adjoining")
            if isinstance(item, Name) and item.meaning == "person" and at == 0:
                cues.add("which")
                request.said["which"] = item.start
            request.nouns.append(Noun(item, frozenset(cues), tuple(stats)))
            cues, stats = set(), []
        elif isinstance(item, Test):
            request.tests.append(item)
            cues -= {"in", "by", "of"}
            if item.unit and "/" in item.unit and units.kind_of(item.unit).endswith("/area"):
                request.per = item.unit.split("/")[1]
        elif isinstance(item, Whereabouts):
            request.places.append(item)
        elif isinstance(item, Span):
            request.spans.append(item)
            cues -= {"in"}
        elif isinstance(item, Unit):
            _take_unit(request, item, cues)
        elif isinstance(item, Number):
            _take_number(request, items, at, cues)
        elif not isinstance(item, Word):
            raise stray(item)
        elif item.role == "stat":
            request.stats.append(item.value)
            stats.append(item.value)
        elif item.role in _ENDS:
            rank = Rank(
                "highest" if item.role == "highest" else "lowest",
                item.value,
                is_word(items, at + 1, "first") or item.text.lower().endswith("scending"),
            )
            ranks.append((rank, at))
            cues |= set() if rank.only_sorts else {"rank"}
        elif item.role == "moves" and (
            isinstance(item_at(items, at + 1), Whereabouts)
            or is_word(items, at + 1, "in", "inside", "to")
        ):
            continue
        elif item.role == "per":
            request.per = item.value
        elif item.role == "first" and is_word(items, at - 1, *_ENDS):
            continue
        elif item.role in (*_FLAGS, *_GLUE) or (
            item.role == "table" and isinstance(item_at(items, at - 1), Name)
        ):
            _take_word(request, items, at, cues)
        else:
            raise stray(item)
    _settle_ranks(request, ranks, items)
    return request


def _take_word(request: Request, items: Sequence[Tag], at: int, cues: set[str]) -> None:
    word: Any = items[at]
    role = word.role
    if role == "not" and is_word(items, at + 1, "have", "had"):
        role = "lacking"
    if role == "each" and word.text.lower() == "wise":
        return
    if role in ("lacking", "never", "not") and request.has("lacking", "never", "not"):
        raise UnreadableError("There are too many negatives in that for me to be sure of it.", 2)
    if (
        role == "to"
        and not isinstance(item_at(items, at + 1), Unit | Test)
        and at + 1 < len(items)
        and not is_word(items, at + 1, "stop", "count", "stat")
    ) and word.text not in "-–":
        raise stray(word)
    if role in _ASKING:
        cues -= {"in", "of"}
    if role in _VERBS:
        cues -= {"count", "each", "by"}
    if role in (*_CUES, "in", "of", "for", "have", "had", "with", "inside"):
        cues.add({"inside": "in", "for": "of", "had": "have", "with": "have"}.get(role, role))
    if role in ("be", "was", "have", "had", "counting") and request.has("share"):
        request.said["part"] = request.said.get("counting") or word.start
    request.said[role] = word.start


def _take_unit(request: Request, unit: Unit, cues: set[str]) -> None:
    if "count" in cues:  # "How many kilos" asks for an amount.
        cues.discard("count")
        request.said["much"] = request.said.pop("count", 0)
    symbol = unit.symbol
    if units.kind_of(symbol).endswith("/area"):
        symbol, request.per = symbol.split("/")
    if request.unit not in (None, symbol):
        raise stray(unit)
    request.unit = None if symbol == "°" else symbol
    cues.discard("in")


def _take_number(request: Request, items: Sequence[Tag], at: int, cues: set[str]) -> None:
    number: Any = items[at]
    if (
        is_word(items, at + 1, "classes")
        or is_word(items, at + 2, "classes")
        or (is_word(items, at - 2, "classes") and is_word(items, at - 1, "of"))
    ):
        request.class_width = number
        return
    is_whole = not number.unit and float(number.value).is_integer() and number.value >= 1
    picking = (*_ENDS, "first", "last", "latest", "earliest")
    ahead = at + 1
    while isinstance(item_at(items, ahead), Test):
        ahead += 1
    before_noun = (
        isinstance(item_at(items, ahead), Name)
        or is_word(items, ahead, "step")
        or (ahead > at + 1 and "in" not in cues)
    )
    ranked = any(is_word(items, i, *picking, "sorted") for i in range(len(items)))
    if (
        is_whole
        and request.limit is None
        and not number.text.startswith("0")
        and (
            (
                is_word(items, skip(items, at - 1, -1, "of"), *picking)
                and "in" not in cues
                and not is_word(items, at - 1, "of")
            )
            or is_word(items, at + 1, *picking)
            or (before_noun and (ranked or cues & {"show", "which"}))
        )
    ):
        request.limit = int(number.value)
        cues.add("limit")
        return
    if number.unit or not is_whole or not number.text[0].isdigit():
        raise UnreadableError(f"I could not tell what {number.text} is a measure of.", 1)
    request.tests.append(Test(values=(number.text,), text=number.text, start=number.start, cost=2))


def _settle_ranks(request: Request, ranks: list[tuple[Rank, int]], items: Sequence[Tag]) -> None:
    plain = [(rank, at) for rank, at in ranks if rank.scale == "amount" and not rank.only_sorts]
    in_a_list = any(
        is_word(items, at + step, "and", "comma") and is_word(items, at + 2 * step, "stat", *_ENDS)
        for _, at in plain
        for step in (-1, 1)
    )
    if in_a_list and len(plain) == len(ranks):  # "min, max and average"
        request.stats += [_ENDS[rank.end] for rank, _ in plain]
        request.nouns = [
            replace(noun, cues=noun.cues - {"rank"}, stats=()) for noun in request.nouns
        ]
        return
    found = [rank for rank, at in ranks if len(ranks) == 1 or items[at].text.lower() != "top"]
    found = found or [rank for rank, _ in ranks]
    chosen = [rank for rank in found if not rank.only_sorts] or found
    ends = {rank.end for rank in found if rank.scale not in ("merit", "age")}
    if len(set(chosen)) > 1 or len(ends) > 1:
        raise UnreadableError("That ranks by two things at once. Ask about one at a time.", 2)
    if chosen:
        request.rank = chosen[0]
        if request.rank.scale == "merit" and ends:
            request.rank = Rank("highest" if "highest" in ends else "lowest", "amount")
