"""Finds, in the person's own words alone, which changes and outside calls they asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from ..lexicon.tagger import Lexicon
from ..lexicon.tags import Name, Named, Tag, Word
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
_TURNS_AWAY = ("which", "what", "show", "count", "much", "when", "it", "them", "stop")
_FORBIDS = re.compile(r"(do not|don['’]?t|not|never)\b", re.IGNORECASE)
_NOT_THEIR_ORDER = re.compile(
    r"\b(?:do not|don['’]?t|never|without)\b[^.?!;]*|“[^”]*”|\"[^\"]*\"", re.IGNORECASE
)
_ONLY_LOOKS = frozenset(
    {"get", "list", "fetch", "read", "find", "search", "look", "lookup", "show", "query", "check"}
)
_IDLE = frozenset({"a", "an", "the", "of", "for", "to", "by", "in", "on", "up", "all", "current"})


@dataclass(frozen=True)
class Order:
    """A command verb that opens a clause, and the words that go with it."""

    verb: str
    before: Sequence[Tag]
    """All that the message says ahead of it."""
    words: Sequence[Tag]
    """Up to the next order."""
    command: Sequence[Tag]
    """Its words, less any reason or question that follows."""

    @property
    def tools(self) -> set[str]:
        return _TOOLS[self.verb]


def role_of(tag: Tag) -> str:
    return tag.role if isinstance(tag, Word) else ""


def layers_in(tags: Sequence[Tag]) -> set[str]:
    senses = (sense for tag in tags if isinstance(tag, Name) for sense in tag.senses)
    return {sense.layer for sense in senses if sense.column is None}


def tags_of(snapshot: Snapshot, text: str, today: date) -> Sequence[Tag]:
    """The likeliest, except that a value of a layer that is named beats another layer's column."""
    if not text:
        return ()
    best, *others = (one.tags for one in Lexicon.of(snapshot).taggings(text[:LONGEST_READ], today))
    named = layers_in(best)
    values = {
        (tag.start, tag.end): tag
        for tags in reversed(others)
        for tag in tags
        if isinstance(tag, Named) and any(one.layer in named for one in tag.options)
    }
    return [
        values.get((tag.start, tag.end), tag)
        if isinstance(tag, Name) and not any(one.layer in named for one in tag.senses)
        else tag
        for tag in best
    ]


def _verbs(question: str, tags: Sequence[Tag]) -> Iterator[int]:
    """ "Delete those" is an order. "Don't delete", "who can delete" and a quoted one are not."""
    not_commands = phrases(sections()["guards"]["not_commands"])
    opens, is_forbidden = True, False
    for at, tag in enumerate(tags):
        role = role_of(tag)
        # "Don't change, add or delete" forbids to the end of its sentence.
        forbids = opens and _FORBIDS.match(question, tag.start) is not None
        is_forbidden = role != "stop" and (is_forbidden or forbids)
        following = tuple(question[tag.start :].casefold().split())
        is_noun = following[1:2] == ("of",) or any(following[: len(k)] == k for k in not_commands)
        if opens and role in _TOOLS and not (is_forbidden or is_noun):
            yield at
        opens = role in _OPENS_A_CLAUSE or (opens and role in _PASSED_OVER)


def _end_of_command(words: Sequence[Tag]) -> int:
    roles = list(map(role_of, words))
    for at, role in enumerate(roles):
        following = next((one for one in roles[at + 1 :] if one not in _PASSED_OVER), "stop")
        if role in ("stop", "because") or (role in _OPENS_A_CLAUSE and following in _TURNS_AWAY):
            return at
    return len(words)


def orders_in(snapshot: Snapshot, question: str, today: date) -> list[Order]:
    tags, orders = tags_of(snapshot, question, today), list[Order]()
    for verb, end in pairwise([*_verbs(question[:LONGEST_READ], tags), len(tags)]):
        # "In plot A, delete the dead trees" begins before its verb.
        stops = [at + 1 for at in range(verb) if role_of(tags[at]) == "stop"]
        start = verb if orders else max(stops, default=0)
        command = tags[start : verb + _end_of_command(tags[verb:end])]
        orders.append(Order(role_of(tags[verb]), tags[:start], tags[start:end], command))
    return orders


def changes_asked_for(snapshot: Snapshot, question: str, today: date) -> frozenset[str]:
    """The write tools that it orders. A miss costs one click, on "Allow changes"."""
    ordered = (name for one in orders_in(snapshot, question, today) for name in one.tools)
    return frozenset([*ordered, *["remember"] * asks_to_remember(question[:LONGEST_READ])])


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
