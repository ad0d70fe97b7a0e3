"""Requests for the daily round, and for a search for faults."""

from ...lexicon.vocabulary import Key, phrases, sections, singulars
from ...project.snapshot import Snapshot
from ...rounds.inspector import CHECKS
from ...words.text import name_words
from ..parser import Parser
from ..readings import Reading

_Meanings = dict[Key, tuple[str, str]]


def reading(parser: Parser, text: str) -> Reading | None:
    """If the whole message is of this kind."""
    said = _said(parser.snapshot, text)
    kinds = [name for part, name in said if part == "kind"]
    layers = {name for part, name in said if part == "layer"}
    if not kinds or len(layers) > 1:
        return None
    if "round" in kinds:
        return Reading("daily_round", {}) if asks_for_the_round(parser.snapshot, text) else None
    checks = [check for check in CHECKS if check in kinds]
    if checks and "faults" in kinds:
        checks = [check for check in CHECKS if check != "overdue" or check in kinds]
    arguments = {"layer": next(iter(layers), None), "checks": checks}
    return Reading("find_faults", {name: one for name, one in arguments.items() if one})


def asks_for_the_round(snapshot: Snapshot, text: str) -> bool:
    """“What is the morning round?” asks for the procedure, and not to have it done."""
    return _said(snapshot, text) == [("kind", "round")] and "what" not in name_words(text)


def _said(snapshot: Snapshot, text: str) -> list[tuple[str, str]]:
    """What each phrase stands for; nothing, if any word is left over."""
    words, known, found = singulars(tuple(name_words(text))), _meanings(snapshot), []
    while words:
        key = next((words[:n] for n in range(8, 0, -1) if words[:n] in known), None)
        # In "pond A", the letter is no article.
        if key is None or (len("".join(key)) == 1 and found and found[-1][0] in ("layer", "thing")):
            return []
        found.append(known[key])
        words = words[len(key) :]
    return [one for one in found if one[0] in ("kind", "layer")]


def _meanings(snapshot: Snapshot) -> _Meanings:
    if __name__ not in snapshot.memo:
        snapshot.memo[__name__] = _phrases_of(snapshot)
    return snapshot.memo[__name__]


def _phrases_of(snapshot: Snapshot) -> _Meanings:
    known: _Meanings = {}
    tables = snapshot.tables.values()
    names = [name for t in tables for name in (t.name, *(c.name for c in t.layer.columns))]
    # Where a project records `faults` or says `overdue`, the question is about those.
    names += [
        word
        for table in tables
        for values in table.values.values()
        if len(values.words) <= 50
        for word in values.words
        if len(word.split()) <= 2
    ]
    taken = {word for name in names for word in singulars(tuple(name_words(name)))}
    for kind, listed in sections()["round"].items():
        for key in map(singulars, phrases(listed)):
            if kind == "padding":
                known[key] = "padding", ""
            elif not (key[-1] in taken and (len(key) == 1 or key[0] in ("the", "my"))):
                known[key] = "kind", kind
    for table in tables:
        if table.log and table.log.owner:
            known.setdefault(singulars(tuple(name_words(table.log.owner.name))), ("thing", ""))
    stands = [t for t in tables if t.layer.meaning("diameter") or t.layer.meaning("girth")]
    for word in ("tree", "stem") if stands else ():
        known[word,] = ("layer", stands[0].name) if len(stands) == 1 else ("thing", "")
    for table in tables:
        for name in (table.name, table.layer.label):
            known[singulars(tuple(name_words(name)))] = "layer", table.name
    return known
