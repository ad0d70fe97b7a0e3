"""Finds, in the person's own words alone, which changes they asked for."""

from datetime import date

from ..lexicon.tagger import Lexicon
from ..lexicon.tags import Word
from ..lexicon.vocabulary import phrases, sections
from ..project.snapshot import Snapshot

LONGEST_READ = 2000
_TOOLS = {
    "set": {"update_records", "add_records"},
    "clear": {"update_records"},
    "add": {"add_records", "update_records"},
    "record": {"add_records", "update_records"},
    "delete": {"delete_records", "update_records"},
}
_OPENS_A_CLAUSE = ("stop", "comma", "and")
_PASSED_OVER = ("filler", "article", "now", "only", "to")


def changes_asked_for(snapshot: Snapshot, question: str, today: date) -> frozenset[str]:
    """The write tools for each command verb that opens a clause.

    "Delete those" is a request. "Don't delete those", "who can delete" and a quoted "delete" are
    not. A miss costs one click, on "Allow changes for this question".
    """
    question = question[:LONGEST_READ]
    not_commands = phrases(sections()["guards"]["not_commands"])
    allowed: set[str] = set()
    opens = True
    for tag in Lexicon.of(snapshot).taggings(question, today)[0].tags:
        role = tag.role if isinstance(tag, Word) else ""
        following = tuple(question[tag.start :].casefold().split())
        if (
            opens
            and role in _TOOLS
            and not any(following[: len(key)] == key for key in not_commands)
        ):
            allowed |= _TOOLS[role]
        opens = role in _OPENS_A_CLAUSE or (opens and role in _PASSED_OVER)
    return frozenset(allowed)
