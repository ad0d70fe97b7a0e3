"""From one sentence to its readings, best first."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

from ..errors import FieldhandError
from ..lexicon.tagger import Lexicon, Tagging
from ..lexicon.tags import Name, Tag, Unknown, Word
from ..project.snapshot import Snapshot
from ..query import inputs
from ..query.joins import paths_from
from ..query.normalising import normal_form
from ..query.query import Query
from ..query.reading import read
from ..words.text import listed, name_words
from .assuming import measured_then, takes
from .composing.binding import CLOSE, Binder, attempts
from .composing.changing import compose_edit
from .composing.fitting import misfit
from .composing.questions import compose_question
from .following.recognising import in_context, rows_referred_to
from .following.referring import Before, is_a_key
from .following.shifting import shifted
from .grammar.editing import read_edit, verb_of
from .grammar.gathering import gather
from .grammar.joining import phrases_of
from .grammar.reasons import Aside, asides
from .grammar.retelling import retold
from .news import edits_told
from .phrases import Request, Telling, Test, UnreadableError, is_word
from .readings import Reading
from .signs import has_a_strange_kind, is_a_command, may_be_news, runs_of
from .wording.framing import framings
from .wording.giving import Given, given_in, in_place_of
from .wording.paring import (
    by_their_other_id,
    with_names_quoted,
    without_classifiers,
    without_prefixes,
)
from .wording.remarks import without_remark
from .wording.rephrasing import rates, reworded
from .wording.splitting import (
    as_one_comparison,
    as_which,
    only_asks_to_list,
    only_names_a_column,
    only_narrows,
    questions_in,
    without_chat,
)
from .wording.stated import form_factor
from .wording.sums import read_sum
from .wording.teaching import read_teaching

LONGEST_QUESTION = 600
_FAR_BEHIND = 1.5
_FAR_FETCHED = 4
"""A reading that costs this much more than its words alone is too often wrong to run unasked."""
_LOOSE = 1.55
"""Beyond this, a reading that finds nothing is more often a misreading than a true nought."""
_UNSURE = "I am not sure that I have understood."
_SAME_LAYER = 0.3


@dataclass(frozen=True)
class Failure:
    telling: Telling
    cost: float
    message: str
    is_of_the_words: bool = False
    """It came before any layer was tried, so its cost is that of its tagging alone."""


@dataclass
class Parser:
    snapshot: Snapshot
    today: date
    has_selection: bool = False
    follows_a_refusal: bool = False
    _failures: list[Failure] = field(default_factory=list)

    @property
    def lexicon(self) -> Lexicon:
        return Lexicon.of(self.snapshot)

    def _likeliest_tags(self, text: str) -> Sequence[Tag]:
        return self.lexicon.taggings(text, self.today)[0].tags

    def without_remark(self, text: str) -> tuple[str, str]:
        is_short = 0 < len(text) <= LONGEST_QUESTION
        return without_remark(text, self._likeliest_tags(text)) if is_short else (text, "")

    def parts(self, text: str) -> list[str]:
        """The questions in a message, with the project's own phrases spelt out."""
        if len(text) > LONGEST_QUESTION:
            raise UnreadableError(f"A question may have at most {LONGEST_QUESTION} characters.")
        if read_teaching(text, self._likeliest_tags(text)):
            return [text]
        text = self.lexicon.in_plain_words(text)
        text = by_their_other_id(text, self._likeliest_tags(text))
        text = as_one_comparison(text, self._likeliest_tags(text))
        parts = questions_in(text, self._likeliest_tags(text))
        if len(parts) == 2 and (whole := as_which(parts[0], self._likeliest_tags(parts[1]))):
            return [whole if self._can_read(whole) else parts[0]]
        if len(parts) == 2 and only_asks_to_list(*map(self._likeliest_tags, parts)):
            return parts[:1]
        if len(parts) == 2 and only_names_a_column(self._likeliest_tags(parts[1])):
            parts[1] = f"{parts[1].rstrip('.?! ')} of those"
        # "Use a form factor of 0.5." belongs to the question before it, as does "Not the dead."
        if len(parts) > 1 and (
            not given_in(self.snapshot, parts[-1]).text.strip(" .")
            or only_narrows(self._likeliest_tags(parts[-1]))
        ):
            parts[-2:] = [f"{parts[-2].rstrip('?')}, {parts[-1]}"]
        return parts

    def _can_read(self, text: str) -> bool:
        with suppress(UnreadableError):
            return bool(self.readings(text, None))
        return False

    def readings(self, text: str, before: Before | None) -> list[Reading]:
        """Those close to the best. Raises the most telling reason if there is none."""
        if expression := read_sum(text):
            return [Reading("calculate", {"expression": expression})]
        last = before.result.query if before and before.result else None
        if before and last and (anew := in_place_of(last.given, text)):
            return [Reading("query", last.arguments() | {"given": anew}, request=before.request)]
        if before and last and (moved := shifted(text, last, before.request)):
            return [Reading("query", moved[0].arguments(), request=moved[1])]
        given = given_in(self.snapshot, text)
        try:
            found = self._given_readings(given, before)
            if found[0].is_a_guess and (
                plainer := self._in_other_words(reworded(text), text, before)
            ):
                found = plainer if plainer[0].cost < found[0].cost else found
            is_news = may_be_news(found[0], self._likeliest_tags(text))
            return (is_news and edits_told(self.snapshot, self.today, text)) or found
        except UnreadableError as error:
            # The "depth 8 m" of "net depth 8 m or more" was given to nothing.
            if given.text != text:
                with suppress(UnreadableError):
                    return self._plain_readings(rates(text), before)
            with suppress(UnreadableError):
                return self._by_the_procedures(given, before)
            tags = self._likeliest_tags(text)
            others = (
                *reworded(text),
                without_classifiers(text, tags),
                without_prefixes(text, tags),
                with_names_quoted(text, tags),
            )
            if plainer := self._in_other_words(others, text, before):
                return plainer
            if told := edits_told(self.snapshot, self.today, text):
                return told
            raise error

    def _in_other_words(
        self, others: Sequence[str], text: str, before: Before | None
    ) -> list[Reading]:
        for plainer in (one for one in others if one != text):
            with suppress(UnreadableError):
                return self._plain_readings(plainer, before)
        return []

    def _by_the_procedures(self, given: Given, before: Before | None) -> list[Reading]:
        stated = "form_factor" not in given.figures and form_factor(self.snapshot)
        if not stated:
            raise UnreadableError("No document gives a form factor.")
        found = self._given_readings(
            Given(given.text, given.figures | {"form_factor": stated[0]}), before
        )
        note = f"The form factor is that of {stated[1]}."
        return [replace(one, notes=(*one.notes, note)) for one in found]

    def _given_readings(self, given: Given, before: Before | None) -> list[Reading]:
        earlier = before.result.query if before and before.result else None
        figures = (earlier.given if earlier else {}) | given.figures
        if not figures:
            return self._plain_readings(given.text, before)
        try:
            parser = replace(self, snapshot=inputs.assuming(self.snapshot, figures))
        except FieldhandError as error:
            raise UnreadableError(str(error), Telling.FINAL) from None
        found = []
        for one in parser._plain_readings(given.text, before):
            used = {name: figures[name] for name in figures if takes(parser.snapshot, one, name)}
            if set(given.figures) <= set(used):
                one = measured_then(parser.snapshot, one) if "census_year" in used else one
                found.append(
                    replace(one, arguments=one.arguments | {"given": used}) if used else one
                )
        if not found:
            raise UnreadableError(
                f"I found no use in that for the {listed(map(inputs.label_of, given.figures))}."
            )
        return found

    def _plain_readings(self, text: str, before: Before | None) -> list[Reading]:
        framed = self._framed(text)
        try:
            found = self._free_readings(text, before)
        except UnreadableError:
            if framed is None:
                raise
            return [framed]
        if framed is None:
            return found
        # A free reading of the same meaning is preferred, since it allows more follow-ups.
        agreeing = [reading for reading in found if self._agree(reading, framed)]
        # With no clauses it may be just a question: "pH of pond B" could ask for the log's.
        return found if agreeing and ", " not in text else agreeing or [framed]

    def _framed(self, text: str) -> Reading | None:
        """The Query whose reading this text is, word for word, if there is one."""
        text = text.strip(" .?")
        texts = dict.fromkeys([text, text[:1].lower() + text[1:]])
        for framed in (one for spelt in texts for one in framings(self.snapshot, spelt)):
            frame = Query.model_construct(layer=framed.layer, **framed.parts)
            if framed.part:
                nouns = self.snapshot.table(framed.layer).layer.nouns
                part = self._in_frame(f"{nouns} {framed.part}", Query(layer=framed.layer))
                if not part:
                    continue
                frame = frame.model_copy(update=_marked(Query(**part[0].arguments)))
            for reading in self._in_frame(framed.rows, frame):
                if read(self.snapshot, Query(**reading.arguments)).casefold() == text.casefold():
                    return reading
        return None

    def _in_frame(self, rows: str, frame: Query) -> list[Reading]:
        self._failures = []
        return self._readings(rows, self.lexicon.taggings(rows, self.today), None, frame=frame)

    def _agree(self, one: Reading, other: Reading) -> bool:
        if not one.tool == other.tool == "query":
            return False
        mine, theirs = (normal_form(self.snapshot, Query(**r.arguments)) for r in (one, other))
        return mine == theirs

    def _free_readings(self, text: str, before: Before | None) -> list[Reading]:
        self._failures = []
        taggings = self.lexicon.taggings(text, self.today)
        if Word("also_this") in taggings[0].tags:
            taggings = [one for one in taggings if Word("also_this") in one.tags]
        taggings = [one for one in taggings if is_a_command(one.tags)] or taggings
        tags = taggings[0].tags
        if taught := read_teaching(text, tags):
            return [Reading("teach_phrase", taught)]
        found = (
            (Word("mistaken") in tags and self._readings(text, taggings, before))
            or self._with_reason(text, tags, before, only_pronouns=True)
            or self._readings(text, taggings, before)
            or self._with_reason(text, tags, before)
            or self._retold(text, taggings)
        )
        if not found:
            raise UnreadableError(self._why_not(text, tags))
        return found

    def reading_of(self, query: Query) -> Reading | None:
        """The parse of a Query's own words, if it means that very Query."""
        parser = replace(self, has_selection=query.selected)
        try:
            readings = parser.readings(read(self.snapshot, query), None)
        except FieldhandError:
            return None
        wanted = Reading("query", query.arguments())
        return next((reading for reading in readings if self._agree(reading, wanted)), None)

    def offers(self, text: str) -> list[Reading]:
        """What could be answered if the clauses with unknown words were only chat.

        They may as well be conditions, so these are for the asker to choose and are never run.
        """
        rest = without_chat(text, self._likeliest_tags(text))
        try:
            found = self.readings(rest, None) if rest not in ("", text.strip(" ,")) else []
        except UnreadableError:
            return []
        return [reading for reading in found[:1] if reading.tool == "query"]

    def _why_not(self, text: str, tags: Sequence[Tag]) -> str:
        for failure in self._failures:
            if failure.telling == Telling.FINAL:
                return failure.message
        if strangers := [tag for tag in tags if isinstance(tag, Unknown)]:
            words = listed((f"“{run}”" for run in runs_of(text, strangers)), "or", most=3)
            return f"I found nothing in these records for {words}, and will not answer without it."
        best = max(self._failures, key=lambda one: one.telling - one.cost, default=None)
        return best.message if best else "I could not tell what is asked for."

    def _readings(
        self,
        text: str,
        taggings: Sequence[Tagging],
        before: Before | None,
        lent: Sequence[Test] = (),
        frame: Query | None = None,
    ) -> list[Reading]:
        found: dict[str, Reading] = {}
        least = likeliest = float("inf")
        # A command that cannot be carried out is not answered with the row that it names.
        is_an_order = bool(taggings) and Word("delete") in taggings[0].tags
        for tagging in taggings:
            if tagging.cost > least + CLOSE + 1:  # Binding can lower a cost, but not by more.
                break
            try:
                for reading in self._of_tagging(text, tagging, before, lent, frame):
                    if is_an_order and reading.only_lists:
                        continue
                    key = json.dumps([reading.tool, reading.arguments], sort_keys=True)
                    least, likeliest = min(least, reading.cost), min(likeliest, tagging.cost)
                    if key not in found or reading.cost < found[key].cost:
                        found[key] = reading
            except FieldhandError as error:
                self._note(error, tagging.cost, is_of_the_words=True)
        # A reading far behind one that was understood and refused would answer another question.
        refused = [
            one.cost
            for one in self._failures
            if one.telling >= Telling.UNDERSTOOD
            and not (one.is_of_the_words and one.cost > likeliest)
        ]
        if least > min(refused, default=least) + _FAR_BEHIND:
            return []
        close = [reading for reading in found.values() if reading.cost <= least + CLOSE]
        if close and least > _plainest(taggings) + _FAR_FETCHED:
            close = [replace(one, doubts=(*one.doubts, _UNSURE)) for one in close]
        if close and frame is None and least > _plainest(taggings) + _LOOSE:
            close = [replace(one, is_a_guess=True) for one in close]
        if refused and is_word(taggings[0].tags, 0, "record", "add"):
            close = [one for one in close if one.is_edit or one.cost < min(refused)]
        return sorted(close, key=lambda reading: reading.cost)

    def _note(self, error: FieldhandError, cost: float, is_of_the_words: bool = False) -> None:
        telling = error.telling if isinstance(error, UnreadableError) else Telling.SPECIFIC
        self._failures.append(Failure(telling, cost, str(error), is_of_the_words))

    def _of_tagging(
        self,
        text: str,
        tagging: Tagging,
        before: Before | None,
        lent: Sequence[Test],
        frame: Query | None,
    ) -> Iterator[Reading]:
        items = phrases_of(self.snapshot, tagging.tags, is_literal=frame is not None)
        if frame:
            request = replace(self._with_selection(gather(items)), frame=frame)
            if request.has("these"):
                raise UnreadableError("Nothing is selected on the map.", Telling.SPECIFIC)
            build = partial(compose_question, request=request)
        elif verb := verb_of(self.snapshot, items):
            edit = read_edit(self.snapshot, verb, items, text)
            is_named = any(is_a_key(self.snapshot, test) for test in edit.request.tests)
            if lent and verb == "record" and not is_named:  # "We sounded P5, depth 2 m, log that"
                edit = replace(
                    edit, request=replace(edit.request, said=edit.request.said | {"it": 0})
                )
            request = self._rows_to_change(self._with_selection(edit.request), before, lent)
            build = partial(compose_edit, edit=replace(edit, request=request))
        else:
            request = self._with_selection(gather(items))
            request = in_context(self.snapshot, before, request, self.follows_a_refusal)
            build = partial(compose_question, request=request)
        if not self.snapshot.tables:
            raise UnreadableError(
                "This project has no records yet. Import a file first.", Telling.FINAL
            )
        slips = [tag.note for tag in tagging.tags if tag.note]
        words = frozenset(name_words(text))
        for binder, built in attempts(self.snapshot, self.today, build, words):
            cost = (
                tagging.cost + binder.cost - _SAME_LAYER * (request.follows == binder.subject.name)
            )
            if not isinstance(built, FieldhandError):
                built = misfit(binder, tagging.tags) or built
            if isinstance(built, FieldhandError):
                self._note(built, cost + 3 * _out_of_reach(binder, request))
            else:
                notes = tuple(dict.fromkeys([*slips, *binder.notes]))
                sources = {binder.subject.name, *(".".join(f.address) for f in binder.used)}
                reading = Reading(
                    *built, cost, notes, request, frozenset(sources), tuple(binder.doubts)
                )
                yield replace(reading, is_a_guess=binder.is_guessing and frame is None)

    def _with_selection(self, request: Request) -> Request:
        if request.has("these") and self.has_selection:
            return replace(request, said=request.without("these", "them") | {"selection": 0})
        return request

    def _rows_to_change(
        self, request: Request, before: Before | None, lent: Sequence[Test]
    ) -> Request:
        """`lent` is what the reason names: "X014 has fallen, so mark it dead"."""
        refers = request.has("it", "them", "these")
        if lent and (refers or not request.tests):
            return replace(request, tests=[*lent, *request.tests])
        if refers and not (request.tests or request.spans):
            return rows_referred_to(self.snapshot, before, request)
        return request

    def _with_reason(
        self, text: str, tags: Sequence[Tag], before: Before | None, only_pronouns: bool = False
    ) -> list[Reading]:
        """An edit with its reason beside it: "the probe was out of the water; delete …"."""
        for aside in asides(self.snapshot, text, tags):
            if only_pronouns and not (aside.is_referred_to and aside.subject):
                continue
            taggings = self.lexicon.taggings(aside.command, self.today)
            lent = [aside.subject] if aside.subject else []
            found = [
                replace(one, arguments=one.arguments | {"reason": aside.reason})
                for one in self._readings(aside.command, taggings, before, lent)
                if one.is_edit and (aside.is_plain or self._is_one_row(one, aside))
            ]
            if found:
                return found
        return []

    def _retold(self, text: str, taggings: Sequence[Tagging]) -> list[Reading]:
        failures = list(self._failures)
        likely = [one.tags for one in taggings[:6] if not has_a_strange_kind(one.tags)]
        commands = (said for tags in likely for said in retold(self.snapshot, text, tags))
        found = {
            json.dumps(one.arguments, sort_keys=True): one
            for command in dict.fromkeys(commands)
            for one in self._afresh(command)[:3]
            if one.tool == "update_records"
        }
        self._failures = failures
        readings = sorted(found.values(), key=lambda one: one.cost)
        return [replace(one, arguments=one.arguments | {"reason": text}) for one in readings]

    def _afresh(self, command: str) -> list[Reading]:
        """What the whole message failed at does not count against a part of it."""
        self._failures = []
        return self._readings(command, self.lexicon.taggings(command, self.today), None)

    def _is_one_row(self, reading: Reading, aside: Aside) -> bool:
        layer = self.snapshot.table(reading.arguments["layer"]).layer
        ids = [c.name for c in layer.columns if c.meaning == "identifier" and not c.link]
        tests = [any_of[0] for any_of in reading.arguments.get("where", [])]
        by_key = any(
            one["column"] in (layer.key, *ids) and len(one.get("values", ())) == 1 for one in tests
        )
        is_new = reading.tool == "add_records" and not aside.has_particulars
        return by_key or is_new or "period" in reading.arguments


def _plainest(taggings: Sequence[Tagging]) -> float:
    """What the words cost. "Have died" names a formula only where trees were counted twice."""
    plain = (one for one in taggings if Word("formula", "stems_died") not in one.tags)
    return next(plain, taggings[0]).cost


def _out_of_reach(binder: Binder, request: Request) -> float:
    """How little the question points at this layer, so that its failure is not worth telling."""
    names = [noun.tag for noun in request.nouns] + [test.name for test in request.tests]
    layers = [{option.layer for option in test.options} for test in request.tests]
    layers += [{sense.layer for sense in name.senses} for name in names if isinstance(name, Name)]
    above = set(paths_from(binder.snapshot, binder.subject))
    return sum(
        1 if not one & above else 0.3 * (binder.subject.name not in one) for one in layers if one
    )


def _marked(part: Query) -> dict[str, Any]:
    """Its conditions and places, as the part that a percentage counts."""
    mark = {"share": True}
    return {
        "where": [[one.model_copy(update=mark) for one in any_of] for any_of in part.where],
        "places": [place.model_copy(update=mark) for place in part.places],
    }
