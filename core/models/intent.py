"""Finds, in the person's own words alone, which changes and outside calls they asked for."""

import re
from collections.abc import Sequence
from datetime import date

from ..lexicon.tagger import Lexicon
from ..lexicon.tags import Word
from ..lexicon.vocabulary import phrases, sections
from ..library.notes.requests import asks_to_remember
from ..project.snapshot import Snapshot
from ..tools.tool import Tool
from ..words.text import name_words, stem

LONGEST_READ = 2000
_TOOLS = {
    "set": {"update_records", "add_records"},
    "clear": {"update_records"},
    "add": {"add_records", "update_records"},
    "record": {"add_records", "update_records"},
    "delete": {"delete_records", "update_records"},
}
_OPENS_A_CLAUSE = ("stop", "comma", "and")
_PASSED_OVER = ("filler", "now", "only", "to")
_FORBIDS = re.compile(r"(do not|don['’]?t|not|never)\b", re.IGNORECASE)
_NOT_THEIR_ORDER = re.compile(
    r"\b(?:do not|don['’]?t|never|without)\b[^.?!;]*|“[^”]*”|\"[^\"]*\"", re.IGNORECASE
)
_ONLY_LOOKS = frozenset(
    {"get", "list", "fetch", "read", "find", "search", "look", "lookup", "show", "query", "check"}
)
_IDLE = frozenset({"a", "an", "the", "of", "for", "to", "by", "in", "on", "up", "all", "current"})


def changes_asked_for(snapshot: Snapshot, question: str, today: date) -> frozenset[str]:
    """The write tools for each command verb that opens a clause.

    "Delete those" is a request. "Don't delete those", "who can delete" and a quoted "delete" are
    not. A miss costs one click, on "Allow changes for this question".
    """
    question = question[:LONGEST_READ]
    not_commands = phrases(sections()["guards"]["not_commands"])
    allowed = {"remember"} if asks_to_remember(question) else set[str]()
    opens, is_forbidden = True, False
    for tag in Lexicon.of(snapshot).taggings(question, today)[0].tags:
        role = tag.role if isinstance(tag, Word) else ""
        # "Don't change, add or delete" forbids to the end of its sentence.
        forbids = opens and _FORBIDS.match(question, tag.start) is not None
        is_forbidden = role != "stop" and (is_forbidden or forbids)
        following = tuple(question[tag.start :].casefold().split())
        is_noun = following[1:2] == ("of",) or any(following[: len(k)] == k for k in not_commands)
        if opens and role in _TOOLS and not (is_forbidden or is_noun):
            allowed |= _TOOLS[role]
        opens = role in _OPENS_A_CLAUSE or (opens and role in _PASSED_OVER)
    return frozenset(allowed)


def tools_asked_for(snapshot: Snapshot, question: str, tools: Sequence[Tool]) -> frozenset[str]:
    """Those of the added tools that the question names. Their descriptions have no say.

    `send_message` needs both of its words. One that only looks, such as `get_rain_forecast`, needs
    any one that is not the project's own, or else its program's name.
    """
    said = set(map(stem, name_words(_NOT_THEIR_ORDER.sub(" ", question[:LONGEST_READ]))))
    names = (name for table in snapshot.tables.values() for name in (table.name, *table.values))
    ours = {stem(word) for name in names for word in name_words(name)}

    def is_named(tool: Tool) -> bool:
        words = [one for one in name_words(tool.name.split("__", 1)[-1]) if one not in _IDLE]
        program = set(map(stem, name_words(tool.source)))
        wanted = {stem(word) for word in words if word not in _ONLY_LOOKS}
        if tool.is_safe or (words and words[0] in _ONLY_LOOKS):
            return bool((wanted - ours) & said) or bool(program and program <= said)
        return bool(wanted - ours) and wanted <= said

    return frozenset(one.name for one in tools if one.effect != "read" and is_named(one))
