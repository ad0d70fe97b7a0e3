"""The grammar of differences: "how much taller is A than B" is "how tall is A versus B"."""

from dataclasses import replace

from ...lexicon.tags import Name, Number, Word
from ..phrases import covering, skip
from .sentence import Sentence

_COMPARATIVES = ("higher", "lower")
_VERBS = ("be", "was", "have", "had")


def join_difference(line: Sentence, at: int) -> int | None:
    if line.says(at, "difference"):
        _between(line)
    elif line.says(at, "much", "count") and line.says(at + 1, *_COMPARATIVES):
        _than(line, at)
    elif at == 0 and line.says(0, "by") and line.says(1, "much", "count"):
        _by_how_much(line)
    return None


def join_percentage(line: Sentence, at: int) -> int | None:
    """ "What percent of the eggs were cracked", where each has a column, is two totals."""
    if not line.says(at, "share"):
        return None
    first = skip(line.items, at + 1, 1, "of", "all")
    end = first + 1 + line.says(first + 1, "had")
    lead = skip(line.items, at - 1, -1, "what", "as", "be", "was")
    told = skip(line.items, end, 1, "be", "was")
    part_at = lead if lead >= 0 else told if told > end else None
    if part_at is None or not _are_two_tallies(line, line.at(part_at), line.at(first)):
        return None
    place, part, whole = covering([line.at(at)]), line.at(part_at), line.at(first)
    start, stop = (lead, end) if lead >= 0 else (0, told + 1)
    totals = [Word("stat", "sum", **place), part, Word("and", **place), whole]
    line.items[start:stop] = [*totals, Word("out_of", **place)]
    return len(line.items)


def _are_two_tallies(line: Sentence, part: object, whole: object) -> bool:
    if not (isinstance(part, Name) and isinstance(whole, Name)):
        return False
    if not all(
        line.is_quantity(one) and one.senses and not line.is_layer(one) for one in (part, whole)
    ):
        return False
    mine, theirs = (min(one.senses, key=lambda sense: sense.cost) for one in (part, whole))
    return mine.layer == theirs.layer and mine.column != theirs.column


def _by_how_much(line: Sentence) -> None:
    """ "By how much is A taller than B" """
    joints = _places(line, "compare", "compare_on")
    if len(joints) != 1 or isinstance(line.at(joints[0] + 1), Number):
        return
    word, place = line.at(joints[0]), covering(line.items[:2])
    _versus(line, joints[0], joints[0] + 1)
    scales = [Word("scale", word.value[1], **place)] if word.role == "compare_on" else []
    line.items[:2] = [Word("what", **place), Word("difference", **place), *scales]


def _places(line: Sentence, *roles: str) -> list[int]:
    return [at for at in range(len(line.items)) if line.says(at, *roles)]


def _between(line: Sentence) -> None:
    """ "The difference in height between A and B" """
    joints, openings = _places(line, "and"), _places(line, "between")
    if len(joints) == 1 and len(openings) == 1 and openings[0] < joints[0]:
        line.items[openings[0]] = replace(line.at(openings[0]), role="for")
        _versus(line, joints[0], joints[0] + 1)


def _than(line: Sentence, at: int) -> None:
    joints = _places(line, "than")
    if len(joints) != 1 or joints[0] < at + 3:
        return
    _versus(line, skip(line.items, joints[0] - 1, -1, *_VERBS) + 1, joints[0] + 1)
    scale, place = line.at(at + 1).value, covering(line.items[at : at + 2])
    asks = line.at(at) if scale in ("amount", "number") else Word("scale", scale, **place)
    if asks.role == "much" and any(map(line.is_quantity, line.items)):
        asks = replace(asks, role="what")  # A pH is then the latest, as it is by itself.
    line.items[at : at + 2] = [asks, Word("difference", **place)]


def _versus(line: Sentence, first: int, end: int) -> None:
    end = skip(line.items, end, 1, "in", "for", "of", "from", "it", "with")
    line.put(first, end, Word("versus"))
