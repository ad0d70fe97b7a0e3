"""Requests to remember, and questions for the notes."""

import re

from ...errors import FieldhandError
from ...lexicon.tags import Clock, Days, Name, Tag, Unknown, Word
from ...library import notes
from ...library.notes.requests import request_in, without_politeness
from ...words import meanings
from ..parser import Parser
from ..phrases import Telling, UnreadableError
from ..readings import Reading
from . import defining

_ABOUT = r"(?: (?:about|on|for|regarding|concerning|of|mentioning|that mentions?) (?P<about>.+))"
_WHOSE = r"(?:(?:all|any|the|my|our|your|of|saved) )*"
_FIND = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:(?:what|which)(?: are| is|['’]s)? |(?:show|list|read|find|give|search)(?: me)? "
        rf"|(?:are|is) there (?:a )?|do (?:i|we|you) have (?:a )?)?{_WHOSE}notes?"
        r"(?: (?:are there|exist|do (?:i|we|you) have|have (?:i|we) (?:got|made|saved|written)"
        rf"|did (?:i|we) (?:make|leave|save|write)|are saved|are))?{_ABOUT}?",
        rf"what (?:do|does) {_WHOSE}notes? say{_ABOUT}?",
        r"what (?:did|have) (?:i|we) (?:say|said|tell you|told you|noted?|(?:write|written) down"
        rf"|(?:ask|asked|tell|told) you to remember){_ABOUT}?",
        rf"(?:what do you remember|do you remember anything){_ABOUT}?",
        r"(?:show|list|read|what are)(?: me)? (?P<about>.+)['’]s notes",
        rf"(?:what(?: is|['’]s) in {_WHOSE}notes|how many notes(?: are there| do (?:i|we) have)?"
        rf"|what have you remembered|(?:is there )?anything (?:noted|in the notes)"
        rf"|(?:did|have) (?:i|we) (?:say|said|noted?|tell you|told you) anything){_ABOUT}?",
        r"(?:which|what) (?P<about>[\w ]{1,30}) (?:has|have) (?:a note|(?:any )?notes)",
    )
]
_FORGET = re.compile(
    rf"(?:forget|delete|remove|erase) (?:(?P<every>(?:all|every) )?{_WHOSE}note(?P<many>s)?"
    r"|what (?:i|we) (?:said|told you))"
    r"(?:(?: about| on| for| regarding| that says| saying| that|:) (?P<about>.+))?",
    re.IGNORECASE,
)
_FORGET_LAST = re.compile(
    r"(?:forget|delete|remove|erase) (?:that|(?:the|my|our) (?:last|latest|newest)) note",
    re.IGNORECASE,
)
_MAY_BE_OF_NOTES = {
    re.compile(pattern, re.IGNORECASE): tool
    for pattern, tool in (
        (r"forget (?:that|about) (?P<about>.+)", "forget_notes"),
        (r"(?:forget|delete|remove|erase) (?:the|my|our) (?P<about>.+) note", "forget_notes"),
        (r"what do you know about (?P<about>.+)", "find_notes"),
    )
}
_LEAD_IN = re.compile(r"^(?:do you (?:know|remember)|remind me|tell me),? ", re.IGNORECASE)
_OF_FIGURES = {"stat", "compare", "compare_on", "highest", "lowest", "higher", "lower", "every"}


def _of_the_records(parser: Parser, text: str) -> list[Reading]:
    try:
        return [parser.readings(part, None)[0] for part in parser.parts(text)]
    except FieldhandError:
        return []


def _is_for_remarks(parser: Parser, text: str, about: str) -> bool:
    """A layer may have a column of notes of its own."""
    has_remarks = any(one.layer.meaning("remarks") for one in parser.snapshot.tables.values())
    is_ours = bool(notes.on_topic(parser.snapshot, about))
    return has_remarks and not is_ours and bool(_of_the_records(parser, text))


def _remembering(parser: Parser, text: str) -> Reading | None:
    request = request_in(text)
    if request is None:
        return None
    if request.may_be_an_edit and any(one.is_edit for one in _of_the_records(parser, text)):
        return None
    taught = _of_the_records(parser, request.fact)
    if [one.tool for one in taught] == ["teach_phrase"]:
        return taught[0]
    return Reading("remember", {"fact": request.fact})


def reading(parser: Parser, text: str) -> Reading | None:
    """If the whole message is of this kind."""
    snapshot, plain = parser.snapshot, without_politeness(text).rstrip(" .!?")
    if defined := defining.reading(snapshot, plain):
        return defined
    if asked := next(filter(None, (pattern.fullmatch(plain) for pattern in _FIND)), None):
        about = asked["about"] or ""
        if not (plain.lower().startswith("note ") and request_in(text)):
            is_theirs = _is_for_remarks(parser, text, about)
            return None if is_theirs else Reading("find_notes", {"about": about})
    if asked := _FORGET.fullmatch(plain):
        about, every = asked["about"] or "", bool(asked["every"] or asked["many"])
        if not _is_for_remarks(parser, text, about):
            return Reading("forget_notes", {"about": about, "every": every})
    if snapshot.notes and _FORGET_LAST.fullmatch(plain):
        return Reading("delete_note", {"note": snapshot.notes[-1].id})
    for pattern, tool in _MAY_BE_OF_NOTES.items():
        asked = pattern.fullmatch(plain)
        is_ours = asked and notes.on_topic(snapshot, asked["about"])
        if asked and is_ours and (tool == "forget_notes" or not _of_the_records(parser, text)):
            return Reading(tool, {"about": asked["about"]})
    return _remembering(parser, text)


def _is_a_quantity(tag: Tag) -> bool:
    sense = meanings.known().get(tag.meaning or "") if isinstance(tag, Name) else None
    return sense is not None and sense.holds == "number"


def after_failure(parser: Parser, text: str, error: UnreadableError) -> Reading | None:
    """For a question that could not be read as one about the records."""
    question = _LEAD_IN.sub("", without_politeness(text)).rstrip(" .!?")
    was_declined = error.telling >= Telling.UNDERSTOOD and not question.lower().startswith("why")
    if not parser.snapshot.notes or not question or was_declined:
        return None
    tags = parser.lexicon.taggings(question, parser.today)[0].tags
    if any(
        isinstance(tag, Days | Clock) or (isinstance(tag, Word) and tag.role in _OF_FIGURES)
        for tag in tags
    ):
        return None
    # A figure that the records should hold is never taken from a note.
    may_want_figure = not re.match(r"(?i)wh(?:o|en|ere|y|at day|at time)|how often", question)
    is_foreign = any(isinstance(tag, Unknown) for tag in tags)
    if may_want_figure and (not is_foreign or any(map(_is_a_quantity, tags))):
        return None
    is_answered = bool(notes.answering(parser.snapshot, question))
    return Reading("find_notes", {"question": question}) if is_answered else None
