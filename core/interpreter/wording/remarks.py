"""Sets apart what a message says beside its question: why it is asked, or who wants to know."""

from collections.abc import Sequence

from ...lexicon.tags import Clock, Days, Name, Named, Number, Tag, Unit, Unknown, Word
from ...lexicon.vocabulary import is_listed, phrases, roles_of, sections, tokens
from ..grammar.editing import VERBS
from ..phrases import is_word
from .rephrasing import end_of, has_any, start_of
from .splitting import OPENERS, asks_only_for_names, has_content

_BOUNDING = (
    "only", "except", "not", "lacking", "never", "compare", "compare_on", "highest", "lowest",
    "each",
)  # fmt: skip
_NARROWING = (*_BOUNDING, "them", "these", "with")


def without_remark(text: str, tags: Sequence[Tag]) -> tuple[str, str]:
    """The question, and a sentence beside it that only says why it is asked: "I need poles"."""
    ends = [
        tag.end for tag in tags[:-1] if tag.text in (".", "!", "?", ":") and text[tag.end] == " "
    ]
    for start, end in [(0, ends[0]), (ends[-1], len(text))] if ends else ():
        said = [tag for tag in tags if start <= tag.start < end]
        rest = [tag for tag in tags if not start <= tag.start < end]
        remark = text[start:end].strip(" .!:")
        is_apart = has_content(rest) and not any(is_word([tag], 0, "these") for tag in rest)
        is_apart &= start > 0 or not any(is_word([tag], 0, "it", "them") for tag in rest)
        if start and text[start - 1] == "." and asks_only_for_names(said):
            return text[:start], ""
        if is_apart and "?" not in remark and _is_a_remark(remark, _unrepeated(said, rest)):
            return (text[:start] + text[end:]).strip(), remark
        if not start and "?" not in remark and (named := _named_in_full(text, said, rest)):
            return named, remark
    for at in range(1, len(tags) - 1):
        if tags[at].text == "," and (named := _named_in_full(text, tags[:at], tags[at + 1 :])):
            return named, text[: tags[at].start]
    return _without_clause(text, tags) or _without_purpose(text, tags) or _without_asker(text, tags)


def _unrepeated(said: Sequence[Tag], rest: Sequence[Tag]) -> list[Tag]:
    """The 25 of "My hose is 25 m" tells nothing, where the question has it again."""
    return [tag for tag in said if not (isinstance(tag, Number) and tag in rest)]


def _without_clause(text: str, tags: Sequence[Tag]) -> tuple[str, str] | None:
    """ "I'm doing the invoices, give me …" and "… so I can chase them"."""
    if any(is_word([tag], 0, *VERBS) for tag in tags[:2]):
        return None  # An edit's reason is kept with it.
    comma = next((at for at, tag in enumerate(tags) if tag.text == ","), 0)
    asked = [tag for tag in tags[comma + 1 :] if not is_word([tag], 0, "filler", "article")]
    is_asked = is_word(asked, 0, *OPENERS, "scale", "distance", "stat", "had") and has_content(
        asked
    )
    is_apart = not any(is_word([tag], 0, "it", "them", "these", "there", *VERBS) for tag in asked)
    remark = text[: tags[comma].start]
    if comma and is_asked and is_apart and _is_a_remark(remark, tags[:comma]):
        return text[tags[comma].end :].strip(), remark
    found = tokens(text)
    for at in range(3, len(found)):
        start = found[at].start
        said = [tag for tag in tags if tag.start >= start]
        end = end_of(found, at, sections()["remarks"]["aims"])
        # "I want to see the horned ones" goes on with the question.
        asks = end and end < len(found) and roles_of(found[end].word) & {"filler", *OPENERS, "stat"}
        if end and not asks and "?" not in text[start:-1]:
            is_idle = not any(
                isinstance(tag, Named | Number | Days | Clock) or is_word([tag], 0, *_BOUNDING)
                for tag in said
            )
            is_a_question = not any(is_word([t], 0, *VERBS) for t in tags if t.start < start)
            if is_idle and is_a_question:
                return text[:start].strip(" ,"), text[start:].strip(" .?,")
    return None


def _without_purpose(text: str, tags: Sequence[Tag]) -> tuple[str, str] | None:
    """ "For the council report I need …" """
    found, said = tokens(text), sections()["remarks"]
    for at in range(len(found)):
        first = end_of(found, at, said["purposes"])
        ends = (end_of(found, first + more, said["papers"]) for more in (2, 1, 0)) if first else ()
        end = next(filter(None, ends), 0)
        if not end:
            continue
        start, stop = found[at].start, found[end - 1].end
        inside = [tag for tag in tags if start <= tag.start < stop]
        is_ours = any(
            isinstance(tag, Named | Number | Days | Name) and not tag.note for tag in inside
        )
        is_outer = at == 0 or all(
            roles_of(one.word) & {"stop", "comma", "filler"} for one in found[end:]
        )
        if is_outer and not is_ours and any(isinstance(tag, Unknown) for tag in inside):
            return (text[:start] + text[stop:]).strip(" ,"), text[start:stop]
    return None


def _without_asker(text: str, tags: Sequence[Tag]) -> tuple[str, str]:
    """ "The buyer wants the height of X014" """
    found = tokens(text)
    for at in range(1, min(len(found), 6)):
        end = end_of(found, at, sections()["remarks"]["wanting"])
        if end and end < len(found):
            said = (tag for tag in tags if tag.start < found[at].start)
            who = [
                tag for tag in said if not is_word([tag], 0, "filler", "article", "stop", "comma")
            ]
            is_asked = any(is_listed(tag, "relative") for tag in who)  # "Who needs a drench"
            if 0 < len(who) < 3 and all(map(_is_somebody, who)) and not is_asked:
                return text[found[end].start :], text[: found[end - 1].end]
    return text, ""


def _is_somebody(tag: Tag) -> bool:
    is_a_calling = (tag.text.lower(),) in phrases(sections()["things"]["callings"])
    return (
        is_a_calling
        or isinstance(tag, Unknown)
        or (isinstance(tag, Name) and tag.meaning == "person")
    )


def _named_in_full(text: str, news: Sequence[Tag], question: Sequence[Tag]) -> str | None:
    """ "K9 is sick. Which pond is nearest to it?" asks which is nearest to K9."""
    details = [tag for tag in news if isinstance(tag, Named | Number | Days | Clock)]
    pronouns = [tag for tag in question if is_word([tag], 0, "it")]
    is_an_id = len(details) == 1 and isinstance(details[0], Named) and not details[0].text.isalpha()
    is_chat = any(isinstance(tag, Unknown) or tag == Word("entered") for tag in news)
    are_two = len(details) == 2 and all(isinstance(tag, Named) for tag in details)
    asked = [tag for tag in question if not is_word([tag], 0, "filler", "be", "stop", "in")]
    if are_two and is_chat and asked[:2] == [Word("distance"), Word("them")]:
        unit = f" in {text[asked[2].start :]}" if asked[2:] and isinstance(asked[2], Unit) else ""
        is_all = len(asked) == 2 + bool(unit)
        return f"distance from {details[0].text} to {details[1].text}{unit}" if is_all else None
    is_chat |= bool(end_of(tokens(text), 0, sections()["remarks"]["openings"]))
    is_asked = is_word(question, 0, *OPENERS, "scale", "distance") and not any(
        is_word([t], 0, *VERBS) for t in question
    )
    if not (is_an_id and is_asked and len(pronouns) == 1 and is_chat):
        return None
    return text[question[0].start : pronouns[0].start] + details[0].text + text[pronouns[0].end :]


def _is_a_remark(text: str, tags: Sequence[Tag]) -> bool:
    """It has strange words, but none that names anything here or could narrow a question."""
    known = (Named, Number, Days, Clock)
    is_of_the_records = any(
        isinstance(tag, known) or (isinstance(tag, Name) and any(s.cost < 1 for s in tag.senses))
        for tag in tags
    )
    if is_of_the_records or any(is_word([tag], 0, *_NARROWING) for tag in tags):
        return False
    said, found = sections()["remarks"], tokens(text)
    is_done = (
        len(found) > 2 and found[0].word.endswith("ed") and "article" in roles_of(found[1].word)
    )
    is_titled = start_of(found, len(found), f"{said['titles']}|please") < len(found) and has_any(
        text, said["titles"]
    )
    is_of_a_tool = len(tags) > 1 and isinstance(tags[-1 - (tags[-1].text == ".")], Unit)
    is_chat = end_of(found, 0, said["openings"]) or is_done or is_titled or is_of_a_tool
    return bool(is_chat) and any(isinstance(tag, Unknown) for tag in tags)
