"""Finds, in the person's own words alone, which changes they asked for."""

import re
from datetime import date

from ..lexicon.tagger import Lexicon
from ..lexicon.tags import Word
from ..lexicon.vocabulary import phrases, sections
from ..library.notes_wording import asks_to_remember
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
_PASSED_OVER = ("filler", "now", "only", "to")
_FORBIDS = re.compile(r"(do not|don['’]?t|not|never)\b", re.IGNORECASE)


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
