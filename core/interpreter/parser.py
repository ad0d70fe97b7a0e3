"""From one sentence to its readings, best first."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from ..errors import FieldhandError
from ..lexicon.tagger import Lexicon, Tagging
from ..lexicon.tags import Name, Tag, Unknown, Word
from ..project.snapshot import Snapshot
from ..query.joins import paths_from
from ..words.text import listed
from . import following
from .binding import CLOSE, Binder, attempts
from .composing import compose_query
from .editing import VERBS, compose_edit, read_edit, verb_of
from .following import Before
from .gathering import gather
from .grammar import phrases_of
from .others import VERDICTS, compose_check, compose_description
from .phrases import Request, Test, UnreadableError, is_word
from .reasons import asides
from .sums import read_sum
from .teaching import read_teaching

LONGEST_QUESTION = 600
_OPENERS = ("which", "what", "count", "much", "when", "show", "be", "scale")


@dataclass(frozen=True)
class Reading:
    tool: str
    arguments: dict[str, Any]
    cost: float = 0
    notes: tuple[str, ...] = ()
    request: Request | None = None
    sources: frozenset[str] = frozenset()
    """The layers and columns that it rests on."""


@dataclass
class Parser:
    snapshot: Snapshot
    today: date
    has_selection: bool = False
    _failures: list[tuple[int, float, str]] = field(default_factory=list)

    @property
    def lexicon(self) -> Lexicon:
        return Lexicon.of(self.snapshot)

    def parts(self, text: str) -> list[str]:
        """Two questions in one, apart: "is pond B safe, and what is its biomass?"."""
        if len(text) > LONGEST_QUESTION:
            raise UnreadableError(f"A question may have at most {LONGEST_QUESTION} characters.")
        if read_teaching(text, self.lexicon.taggings(text, self.today)[0].tags):
            return [text]
        text = self.lexicon.in_plain_words(text)
        tags = [
            t
            for t in self.lexicon.taggings(text, self.today)[0].tags
            if not is_word([t], 0, "filler", "article")
        ]
        if any(is_word(tags, at, *VERBS) for at in range(len(tags))):
            return [text]
        cuts = [0]
        for at in range(1, len(tags) - 2):
            joins = (
                is_word(tags, at, "and")
                and is_word(tags, at + 1, *_OPENERS)
                and not tags[at + 1].text.lower().endswith(("number", "count", "number of"))
            )
            is_clause = (
                is_word(tags, at + 1, "be") and not is_word(tags, at + 2, "it", "them")
            ) or (is_word(tags, at + 1, "scale") and " " not in tags[at + 1].text)
            has_content = lambda some: any(not isinstance(tag, Word) for tag in some)  # noqa: E731
            if (
                ((joins and not is_clause) or tags[at].text == "?")
                and has_content(tags[:at])
                and has_content(tags[at + 1 :])
            ):
                cuts.append(tags[at].start + (tags[at].text == "?"))
        return [
            part
            for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True)
            if (part := text[a:b].strip(" ,")) and part != "?"
        ]

    def readings(self, text: str, before: Before | None) -> list[Reading]:
        """Those close to the best. Raises the most telling reason if there is none."""
        if expression := read_sum(text):
            return [Reading("calculate", {"expression": expression})]
        self._failures = []
        taggings = self.lexicon.taggings(text, self.today)
        if Word("also_this") in taggings[0].tags:
            taggings = [one for one in taggings if Word("also_this") in one.tags]
        if taught := read_teaching(text, taggings[0].tags):
            return [Reading("teach_phrase", taught)]
        found = (
            self._with_reason(text, taggings[0].tags, before, only_pronouns=True)
            or self._readings(text, taggings, before)
            or self._with_reason(text, taggings[0].tags, before)
        )
        if found:
            return found
        strangers = [tag for tag in taggings[0].tags if isinstance(tag, Unknown)]
        telling, _, message = max(
            self._failures, key=lambda one: one[0] - one[1], default=(0, 0, "")
        )
        telling, _, message = next(
            (one for one in self._failures if one[0] >= 6), (telling, 0, message)
        )
        if strangers and telling < 6:
            raise UnreadableError(self._unknown_words(text, strangers))
        raise UnreadableError(message or "I could not tell what is asked for.")

    def _unknown_words(self, text: str, strangers: Sequence[Tag]) -> str:
        runs: list[list[int]] = []
        for tag in strangers:
            if runs and not text[runs[-1][1] : tag.start].strip():
                runs[-1][1] = tag.end
            else:
                runs.append([tag.start, tag.end])
        words = listed((f"“{text[start:end]}”" for start, end in runs), "or", most=3)
        return f"I found nothing in these records for {words}, and will not answer without it."

    def _readings(
        self,
        text: str,
        taggings: Sequence[Tagging],
        before: Before | None,
        lent: Sequence[Test] = (),
    ) -> list[Reading]:
        found: dict[str, Reading] = {}
        least = float("inf")
        for tagging in taggings:
            if tagging.cost > least + CLOSE + 1:
                break
            try:
                for reading in self._of_tagging(text, tagging, before, lent):
                    key = json.dumps([reading.tool, reading.arguments], sort_keys=True)
                    least = min(least, reading.cost)
                    if key not in found or reading.cost < found[key].cost:
                        found[key] = reading
            except FieldhandError as error:
                self._note(error, tagging.cost)
        # A reading far behind a failed one would answer some other question.
        likeliest = min(
            (cost for telling, cost, _ in self._failures if telling >= 3), default=least
        )
        if least > likeliest + 1.5:
            return []
        return sorted(
            (one for one in found.values() if one.cost <= least + CLOSE), key=lambda one: one.cost
        )

    def _note(self, error: FieldhandError, cost: float) -> None:
        self._failures.append((getattr(error, "telling", 2), cost, str(error)))

    def _of_tagging(
        self, text: str, tagging: Tagging, before: Before | None, lent: Sequence[Test]
    ) -> Iterator[Reading]:
        items = phrases_of(self.snapshot, tagging.tags)
        build: Callable[[Binder], tuple[str, dict[str, Any]]]
        if verb := verb_of(items):
            edit = read_edit(verb, items, text)
            request = self._referred(edit.request, before, lent, is_edit=True)
            build = lambda binder: compose_edit(binder, replace(edit, request=request))  # noqa: E731
        else:
            request = self._referred(gather(items), before, (), is_edit=False)
            build = lambda binder: _compose(binder, request)  # noqa: E731
        if not self.snapshot.tables:
            raise UnreadableError("This project has no records yet. Import a file first.", 6)
        notes = [tag.note for tag in tagging.tags if tag.note]
        for binder, built in attempts(self.snapshot, self.today, build):
            cost = tagging.cost + binder.cost
            if isinstance(built, FieldhandError):
                self._note(built, cost + 3 * _out_of_reach(binder, request))
                continue
            sources = frozenset(
                {binder.subject.name, *(f"{f.table.name}.{f.column.name}" for f in binder.used)}
            )
            yield Reading(
                *built, cost, tuple(dict.fromkeys([*notes, *binder.notes])), request, sources
            )

    def _referred(
        self, request: Request, before: Before | None, lent: Sequence[Test], is_edit: bool
    ) -> Request:
        """The request, with "these", "it" and "and in plot B?" filled in."""
        if request.has("these") and self.has_selection:
            said = {role: at for role, at in request.said.items() if role not in ("these", "them")}
            return replace(request, said=said | {"selection": 0})
        if (
            request.has("there")
            and before
            and following.names_a_place(self.snapshot, before, request)
        ):
            request = replace(request, said=request.said | {"it": 0})
        refers = request.has("it", "them", "these")
        if is_edit and lent and (refers or not request.tests):
            return replace(request, tests=[*lent, *request.tests])
        if is_edit and refers and not request.tests:
            if before is None:
                raise UnreadableError("Say which records to change.", 3)
            whole = following.complete(
                self.snapshot, before, replace(request, said=request.said | {"show": 0})
            )
            return replace(
                whole, said={r: at for r, at in whole.said.items() if r != "show"} | {"all": 0}
            )
        if is_edit or not following.leans_on_before(request):
            return request
        stands_alone = bool(
            request.nouns and (request.tests or len(request.nouns) > 1)
        ) and not request.has("these")
        if before is None or (
            stands_alone
            and refers
            and request.said.get("it", request.said.get("them", 0))
            > min(n.tag.start for n in request.nouns)
            and request.has("which")
            and not request.has("only")
        ):
            if (refers and not stands_alone) or (
                (request.has("also_this") or request.opening in ("and", "only"))
                and not stands_alone
            ):
                raise UnreadableError("I could not tell what that refers to. Ask it in full.", 3)
            return request
        return following.complete(self.snapshot, before, request)

    def _with_reason(
        self, text: str, tags: Sequence[Tag], before: Before | None, only_pronouns: bool = False
    ) -> list[Reading]:
        """An edit with its reason beside it: "the probe was out of the water; delete …"."""
        for aside in asides(self.snapshot, text, tags):
            if only_pronouns and not (aside.is_referred_to and aside.subject):
                continue
            taggings = self.lexicon.taggings(aside.command, self.today)
            found = self._readings(
                aside.command, taggings, before, [aside.subject] if aside.subject else []
            )
            found = [
                one
                for one in found
                if one.tool.endswith("_records") and (aside.is_plain or self._is_one_row(one))
            ]
            if found:
                return [
                    replace(one, arguments=one.arguments | {"reason": aside.reason})
                    for one in found
                ]
        return []

    def _is_one_row(self, reading: Reading) -> bool:
        key = self.snapshot.table(reading.arguments["layer"]).layer.key
        where = reading.arguments.get("where", [])
        return (
            reading.tool == "add_records"
            or "period" in reading.arguments
            or any(
                any_of[0]["column"] == key and len(any_of[0].get("values", ())) == 1
                for any_of in where
            )
        )


def _out_of_reach(binder: Binder, request: Request) -> float:
    """How little the question points at this layer, so that its failure is not worth telling."""
    names = [noun.tag for noun in request.nouns] + [test.name for test in request.tests]
    layers = [{option.layer for option in test.options} for test in request.tests]
    layers += [{sense.layer for sense in name.senses} for name in names if isinstance(name, Name)]
    above = set(paths_from(binder.snapshot, binder.subject))
    return sum(
        1 if not one & above else 0.3 * (binder.subject.name not in one) for one in layers if one
    )


def _compose(binder: Binder, request: Request) -> tuple[str, dict[str, Any]]:
    if request.has(*VERDICTS) or (request.has("quality") and not request.nouns):
        return "check_limits", compose_check(binder, request)
    if request.has("describe") and not request.tests:
        return "describe", compose_description(binder, request)
    plain = replace(
        request,
        said={role: at for role, at in request.said.items() if role not in ("describe", "quality")},
    )
    return "query", compose_query(binder, plain).arguments()
