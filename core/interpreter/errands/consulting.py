"""Questions for the documents: how to, what the rule is, what a sign or a term means.

They are never the fallback for a question about the records.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath

from ...lexicon.tags import Days, Name, Named, Tag, Unknown, Word
from ...lexicon.vocabulary import phrases, sections
from ...library import citing
from ...library.index import lent_with
from ...library.searching import Found, search
from ...words.text import fold, name_words, singular
from ..grammar.editing import VERBS
from ..parser import Parser
from ..phrases import UnreadableError
from ..readings import Reading

_VERDICTS = ("unsafe", "too_low", "too_high", "breaking")


class _Question:
    def __init__(self, parser: Parser, text: str) -> None:
        self._parser, self.text = parser, text
        clauses = re.split(r"[,;:!?]|\.(?!\w)", re.sub("['’]", "", fold(text)))
        self._words = "".join(f" ^ {' '.join(name_words(one))} $ " for one in clauses)

    def has(self, *kinds: str) -> bool:
        listed = (one for kind in kinds for one in phrases(sections()["documents"][kind]))
        return any(f" {' '.join(phrase)} " in self._words for phrase in listed)

    @cached_property
    def tags(self) -> Sequence[Tag]:
        return self._parser.lexicon.taggings(self.text, self._parser.today)[0].tags

    @property
    def files(self) -> list[str]:
        """The documents that it calls by name."""
        names = self._parser.snapshot.documents
        stems = [(name, name_words(PurePath(name).stem)) for name in names]
        return [
            name
            for name, stem in stems
            if fold(name) in fold(self.text)
            or (len(stem) > 1 and f" the {' '.join(stem)} say" in self._words)
        ]

    @property
    def names_a_source(self) -> bool:
        own = (one for one in self.tags if isinstance(one, Named) or getattr(one, "senses", ()))
        sources = {word for (word,) in phrases(sections()["documents"]["source"])}
        return bool(self.files) or (
            self.has("source")
            and self.has("consulted")
            and not any(sources & set(name_words(one.text)) for one in own)
        )

    @property
    def ids(self) -> list[Tag]:
        """The particular ponds, trees or plots that it names, whether or not they exist."""
        return [tag for at, tag in enumerate(self.tags) if self._is_id(tag, self.tags[:at][-1:])]

    def _is_id(self, tag: Tag, before: Sequence[Tag]) -> bool:
        if any(fold(one.text).endswith(("code", "status", "grade", "class")) for one in before):
            return False
        follows_a_noun = any(_is_layer(one) and not _is_plural(one) for one in before)
        if isinstance(tag, Named):
            tables = [(self._parser.snapshot.table(one.layer), one.column) for one in tag.options]
            is_key = any(
                column in (table.layer.key, table.log and table.log.owner and table.log.owner.name)
                for table, column in tables
            )
            return is_key and (
                follows_a_noun or bool(re.search(r"[A-Za-z].*\d|\d[A-Za-z]", tag.text))
            )
        is_coded = bool(re.fullmatch(r"[A-HJ-Z]|[A-Za-z]*\d+\w*", tag.text))
        is_strange = isinstance(tag, Unknown)
        return (is_coded and (follows_a_noun or (is_strange and len(tag.text) > 5))) or (
            is_strange and bool(re.fullmatch(r"[A-Z]+-\d+", tag.text))
        )

    @property
    def picks_rows(self) -> bool:
        """As "which ponds…" and "trees with…" do."""
        tags = [tag for tag in self.tags if not _is(tag, "filler", "article", "of", "all", "stop")]
        asks_its_size = len(tags) > 2 and _is(tags[-2], "be") and _is_layer(tags[-1])
        return asks_its_size or any(
            (_is(one, "which", "any", "show", "count") and _is_layer(other))
            or (at == 0 and _is_layer(one) and _is_plural(one))
            or (_is(one, "what") and _is_layer(other) and _is_plural(other))
            for at, (one, other) in enumerate(pairwise(tags))
        )

    @property
    def names_a_layer(self) -> bool:
        return any(
            (_is_layer(tag) and _is_plural(tag)) or _is(tag, "them", "these", "any", "which")
            for tag in self.tags
        )

    @property
    def wants_records(self) -> bool:
        """A rule is no answer to which ponds break it, however well its words match."""
        if self.has("action", "duty") and not self.has("on_record"):
            return False
        if self.has("rule_like") and not self.has("breaching", "on_record"):
            return False
        is_judged = any(_is(tag, *_VERDICTS) for tag in self.tags) or self.has("breaching")
        is_judged |= any(_is(tag, "limit_word") for tag in self.tags[3:])
        is_of_values = any(isinstance(tag, Named) for tag in self.tags[:2])
        is_of_some = self.has("choosing") and self.has("plural_verbs") and is_of_values
        is_judged |= self.has("whereabouts") and any(_is(tag, "compare") for tag in self.tags)
        is_fragment = any(
            isinstance(tag, Name | Named) and tag.text.endswith("s") for tag in self.tags[:1]
        )
        counts_some = any(
            _is(one, "count") and isinstance(other, Named) for one, other in pairwise(self.tags)
        )
        return bool(
            self.picks_rows
            or is_of_some
            or self.has("on_record")
            or counts_some
            or (self.ids and self.has("counting") and not self.has("rate"))
            or (self.ids and self.has("counting") and self.has("records"))
            or (is_judged and (is_fragment or self.has("whereabouts", "choosing")))
        )

    @property
    def asks_a_stocks_limit(self) -> bool:
        """ "Max temperature for char", where char have a limit of their own."""
        if not self.has("ends") or self.has("records", "on_record") or self.ids or self.has_days:
            return False
        whose = set(map(singular, name_words(self.text.lower().rpartition(" for ")[2])))
        meant = {tag.meaning for tag in self.tags if isinstance(tag, Name)}
        return any(
            one.meaning in meant
            and whose
            and whose <= {*name_words(one.species or ""), one.time_of_day}
            for one in self._parser.snapshot.limits
        )

    @property
    def is_a_command(self) -> bool:
        opening = next((tag for tag in self.tags if not _is(tag, "filler", "comma")), None)
        is_asked = self.has("action", "advice", "likely") and _is(self.tags[0], "filler")
        if re.search(
            r"(?i)\bshould (be|read) [\d.]+ ?\w*(\.?$|,? (not|can you|please))", self.text
        ):
            return True
        return opening is not None and _is(opening, *VERBS) and not is_asked

    @property
    def has_days(self) -> bool:
        return any(isinstance(tag, Days) for tag in self.tags)

    @property
    def is_about_records(self) -> bool:
        # "Fish gasping in pond B this morning!" reports a sign, and asks for no record.
        is_particular = (self.ids or self.has_days) and "!" not in self.text
        return bool(
            is_particular
            or self.picks_rows
            or self.has("records")
            or (self.has("picking") and self.has("breaching"))
            or (self.has("counting") and not self.has("rate", "likely"))
            or any(_is(tag, "these") for tag in self.tags)
        )

    @property
    def subject(self) -> str:
        """Its words, less those that no document would have."""
        text = self.text
        starts = {tag.start for tag in self.ids}
        for before, tag in reversed(list(pairwise([*self.tags[:1], *self.tags]))):
            if tag.start in starts:
                text = text[: (before if _is_layer(before) else tag).start] + text[tag.end :]
        return text

    def found(self) -> Found:
        library = lent_with(self._parser.snapshot)
        return search(library.index(), self.subject) if library else Found()

    def search(self) -> Reading:
        return Reading("search_documents", {"question": self.subject})

    def not_found(self, otherwise: UnreadableError) -> UnreadableError:
        library = lent_with(self._parser.snapshot)
        return UnreadableError(citing.not_found(library)) if library else otherwise


def _is(tag: Tag, *roles: str) -> bool:
    return isinstance(tag, Word) and tag.role in roles


def _is_layer(tag: Tag) -> bool:
    return isinstance(tag, Name) and any(sense.column is None for sense in tag.senses)


def _is_lacking(tag: Tag) -> bool:
    return isinstance(tag, Name) and not (tag.senses or tag.sorts)


def _is_plural(tag: Tag) -> bool:
    return isinstance(tag, Name) and tag.is_plural


def wants_advice(parser: Parser, text: str) -> bool:
    """Whether any answer to it would be taken as the word of the project's documents."""
    asked = _Question(parser, text)
    if not (parser.snapshot.documents and (asked.has("action", "advice", "source") or asked.files)):
        return False
    return (asked.has("action", "advice") or asked.names_a_source) and not asked.is_a_command


def _judges(parser: Parser, text: str) -> bool:
    """ "What share of the readings are in the ideal range" only sounds like advice."""
    try:
        return parser.readings(text, None)[0].tool.endswith("_limits")
    except UnreadableError:
        return False


def reading(parser: Parser, text: str) -> Reading | None:
    """If the whole message is plainly for the documents, and they answer it."""
    asked = _Question(parser, text)
    if not parser.snapshot.documents:
        return None
    if asked.asks_a_stocks_limit and asked.found().citations:
        return asked.search()
    if asked.wants_records:
        return None
    if wants_advice(parser, text) and not (asked.ids or asked.picks_rows):
        # "Ammonia is high, now what" reports it, and wants the procedure whatever the log says.
        is_a_report = asked.has("action") and not (asked.has_days or asked.names_a_layer)
        is_for_them = is_a_report or not _judges(parser, text)
        return asked.search() if is_for_them and asked.found().citations else None
    asks_leave = asked.has("asking") and asked.has("leave") and not asked.has("shown", "records")
    asks_manner = asked.has("manner") and text.rstrip("?. ").endswith("ed")
    asks_manner |= asked.has("routine") and not asked.has("records")
    is_habit = (
        asks_leave or asks_manner or (asked.has("habit") and not asked.has("having", "records"))
    )
    if is_habit and not (asked.ids or asked.has_days or asked.is_a_command):
        return asked.search() if asked.found().is_whole and not _judges(parser, text) else None
    return None


def after_failure(parser: Parser, text: str, error: UnreadableError) -> Reading | None:
    """For a question that could not be read as one about the records."""
    asked = _Question(parser, text)
    if not asked.tags or asked.is_a_command or asked.wants_records:
        return None
    if asked.names_a_source or asked.has("action", "advice"):
        if asked.found().citations:
            return asked.search()
        raise asked.not_found(error)
    if not parser.snapshot.documents or asked.is_about_records:
        return None
    if asked.has("likely"):
        return asked.search() if asked.found().citations else None
    # With no sign that advice is wanted, it must be a description that a passage matches in full.
    if any(isinstance(tag, Unknown) or _is_lacking(tag) for tag in asked.tags):
        found = asked.found()
        words = [tag for tag in asked.tags if not _is(tag, "stop")]
        is_strange = any(isinstance(tag, Unknown) for tag in words) and len(asked.tags) > 2
        is_strange |= all(isinstance(tag, Unknown) for tag in words)  # "Declination?"
        if found.things > 2 or (found.is_whole and (found.things > 1 or is_strange)):
            return asked.search()
    return None


def in_place_of(parser: Parser, text: str, best: Reading) -> Reading | None:
    """ "Which ear does the tag go in" names a column, but does not ask for every row."""
    asked = _Question(parser, text)
    is_everything = best.tool == "query" and best.arguments.keys() <= {"layer", "show"}
    is_custom = asked.has("custom") and not asked.has("having", "records")
    is_respelt = any(tag.note and isinstance(tag, Word) for tag in asked.tags)
    if not (is_everything and parser.snapshot.documents and (is_custom or is_respelt)):
        return None
    return (
        asked.search()
        if asked.found().is_whole or (is_custom and asked.found().citations)
        else None
    )
