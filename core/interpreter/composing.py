"""Makes a Query of a request, for one choice of subject layer."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..lexicon.tags import Name, Word
from ..query.fields import Field, names_things, own_field
from ..query.query import DISTANCE, ROW_NUMBER, Group, Measure, Place, Query, Threshold
from .binding import Binder, Role, fits_unit
from .filtering import Bound, bind_filter
from .phrases import Noun, Request, Test, UnreadableError, stray

_FOCUS_CUES = {"which", "what", "show", "count", "limit", "rank", "kinds", "distinct"}
_PLURAL_LIMIT = 5
_NO_TEST = Test()


@dataclass(frozen=True)
class Mention:
    noun: Noun
    role: Role | str
    field: Field | None = None

    def cued(self, *cues: str) -> bool:
        return bool(self.noun.cues & set(cues))

    @property
    def is_plural(self) -> bool:
        tag = self.noun.tag
        return tag.is_plural if isinstance(tag, Name) else tag.text.lower().endswith("s")


def _unclear(what: str = "what to work out") -> UnreadableError:
    return UnreadableError(f"I could not tell {what} from that.", 0)


class Composer:
    """Each step takes the parts of the request that it uses; any left at the end is an error."""

    def __init__(self, binder: Binder, request: Request) -> None:
        self.binder, self.request, self.subject = binder, request, binder.subject
        self.parts: dict[str, Any] = {}
        self.groups: list[Group] = []
        self.measures: list[Measure] = []
        self.part: list[Bound] = []
        self.part_places: list[int] = []
        self.stats = list(dict.fromkeys(request.stats))
        self.per = request.per
        self.unit = request.unit
        self.wants_latest = request.has("latest", "now")
        self.mentions = [self._mention(noun) for noun in request.nouns]
        self._check_adjoining()
        self.names_subject = (
            any(m.role == "subject" for m in self.mentions) or request.layer is not None
        )
        self.names_rows = any(
            m.role == "subject" and (m.is_plural or m.cued("count")) for m in self.mentions
        )
        self.of_creatures = any(m.role == "creatures" for m in self.mentions)
        self.focus = self._find_focus()
        busy = [
            m
            for m in self._of("quantity")
            if m.noun.stats
            or m.cued("rank", "by", "much")
            or (m.cued("what", "show", "which", "count") and not self.subject.log)
        ]
        spare = [m.field for m in self._of("quantity") if m not in busy and m.field]
        self.filter = bind_filter(binder, request, spare, [m.field for m in busy if m.field])
        self.mentions = [
            m for m in self.mentions if m.role != "quantity" or m in busy or m.field in spare
        ]
        self.figures = list(
            {m.field.column.name: m.field for m in self._of("quantity") if m.field}.values()
        )

    def _of(self, *roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles]

    def _mention(self, noun: Noun) -> Mention:
        tag = noun.tag
        if isinstance(tag, Word) and tag.role != "scale":
            if self.subject.time is None or tag.value == "fortnight":
                raise self.binder.lacks("date of recording")
            return Mention(
                noun, "step", own_field(self.binder.snapshot, self.subject, self.subject.time.name)
            )
        if isinstance(tag, Word):
            creatures = any(
                isinstance(n.tag, Name) and self.binder.creature_cost(n.tag)
                for n in self.request.nouns
            )
            held, backwards = self.binder.on_scale(tag.value, creatures)
            if backwards:
                raise self.binder.lacks("age")
            return Mention(noun, "quantity", held)
        below = {s.layer for s in tag.senses if s.column is None} & {
            o.layer for t in self.request.tests for o in t.options
        }
        if below and self.binder.subject_cost(tag) is None and not self.binder.candidates(tag):
            return Mention(
                noun, "below"
            )  # "plots with dead trees": the test on health says it all.
        return Mention(noun, *self.binder.role(tag))

    def _check_adjoining(self) -> None:
        """ "Crown height" is not a crown and a height."""
        for before, after in zip(self.mentions, self.mentions[1:], strict=False):
            if (
                after.cued("adjoining")
                and before.role == "quantity"
                and after.role in ("quantity", "category", "time")
            ):
                if before.field and after.field and before.field.column != after.field.column:
                    raise self.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")

    def _find_focus(self) -> Mention | None:
        """The thing that the question asks for: "which pond", "how many species"."""
        for place, mention in enumerate(self.mentions):
            if mention.role in ("quantity", "creatures", "below") or mention.cued("each", "by"):
                continue
            following = self.mentions[place + 1 : place + 2]
            if (
                following
                and following[0].cued("adjoining")
                and following[0].role != "subject"
                and not mention.is_plural
            ):
                if following[0].role != "quantity" or not mention.cued("which"):
                    # In "most common tree species", "tree" only says whose species.
                    self.mentions[place + 1] = replace(
                        following[0],
                        noun=replace(
                            following[0].noun,
                            cues=mention.noun.cues,
                            stats=mention.noun.stats + following[0].noun.stats,
                        ),
                    )
                    self.mentions[place] = replace(
                        mention, noun=replace(mention.noun, cues=frozenset({"of"}), stats=())
                    )
                    continue
            leads = place == 0 and not mention.cued("in", "of", "all") and not mention.noun.stats
            if leads or (
                mention.cued(*_FOCUS_CUES) and not (mention.cued("in") or mention.noun.stats)
            ):
                return mention
        return None

    @property
    def focus_groups(self) -> bool:
        return self.focus is not None and self.focus.role in ("category", "step", "time")

    def query(self) -> Query:
        request = self.request
        if request.layer and self.binder.subject_cost(request.layer) is None:
            raise UnreadableError(f"That is not in the {request.layer.text} table.", 0)
        if request.has("safe", "unsafe", "too_low", "too_high", "quality", "describe"):
            raise _unclear()
        self._group_by_each()
        self._take_having()
        self._take_absence()
        if any(place.relation == "distance" for place, _ in self.filter.places):
            self._distance()
        elif request.rank or (request.has("sorted") and self.figures):
            self._rank()
        elif self._is_in_time_order():
            self._in_time_order()
        elif self.parts.get("having") or (self.focus_groups and not request.has("count")):
            self._list_groups()
        elif not self._sum_up():
            self._list_rows()
        return self._finish()

    def _group(self, mention: Mention) -> Group:
        assert mention.field is not None
        self.mentions = [one for one in self.mentions if one is not mention]
        tag = mention.noun.tag
        step = tag.value if isinstance(tag, Word) else "day" if mention.role == "time" else None
        return Group(column=self.binder.ref(mention.field), step=step)

    def _key_group(self) -> Group:
        return Group(column=self.subject.layer.key or ROW_NUMBER)

    def _group_by_each(self) -> None:
        request = self.request
        self.each_row = any(m.role == "subject" and m.cued("each", "by") for m in self.mentions)
        for mention in self._of("category", "step", "time"):
            if mention.cued("each", "by") or (
                request.has("each")
                and not any(m.cued("each") for m in self.mentions)
                and not self.groups
                and mention is not self.focus
            ):
                self.groups.append(self._group(mention))
        if request.has("classes"):
            self._group_by_class()
        if request.has("versus"):
            compared = [
                t for t in self.filter.tests if t.field and t.op == "=" and len(t.values) > 1
            ]
            if len(compared) != 1 or compared[0].field is None:
                raise _unclear("what to compare")
            if not (compared[0].field.is_key and compared[0].field.path == ()):
                self.groups.append(Group(column=self.binder.ref(compared[0].field)))
        if request.has("each") and not self.groups and not self.each_row:
            listed = [t for t in self.filter.tests if t.field and t.op == "=" and len(t.values) > 1]
            if len(listed) == 1 and listed[0].field:
                self.groups.append(Group(column=self.binder.ref(listed[0].field)))
            elif self.subject.layer.shape == "polygon" or self.subject.log:
                self.each_row = True
            else:
                raise _unclear("what “each” refers to")

    def _group_by_class(self) -> None:
        width = self.request.class_width
        named = [m for m in self._of("quantity") if not m.noun.stats or m.cued("by", "each")][-1:]
        categories = self._of("category")
        if not named and categories:  # "species distribution"
            self.groups.append(self._group(categories[0]))
            self.focus = None
            return
        held = named[0].field if named and named[0].field else self.binder.on_scale("size")[0]
        if (
            sum(m.field is not None and m.field.column == held.column for m in self._of("quantity"))
            < 2
        ):
            self.figures = [one for one in self.figures if one.column != held.column]
        step = width.value if width else _round_step(held.own.data)
        self.groups.append(
            Group(column=self.binder.ref(held), step=step, unit=width and width.unit)
        )

    def _measure(self, stat: Any, held: Field | None = None) -> Measure:
        per = self.per if stat in ("count", "sum") else None
        if (
            stat == "sum"
            and held
            and held.table.log
            and held.column.meaning in ("head_count", "biomass")
            and not self.binder.is_flow(held)
        ):
            self.wants_latest = True  # Each count of a pond replaces the one before.
        if stat == "sum" and held and held.adds_up is False:
            lots = (
                self.binder.by_meaning("biomass") if held.column.meaning == "average_weight" else []
            )
            if not lots:
                raise UnreadableError(
                    f"A total of {held.label} would mean nothing. Ask for the average.", 2
                )
            held = lots[0][1]
        return Measure(stat=stat, column=self.binder.ref(held) if held else None, per=per)

    def _take_having(self) -> None:
        """Tests on whole groups: "more than 10 trees", "average pH under 7"."""
        by_thing = self.focus_groups or bool(self.groups)
        is_one_day = (
            self.filter.period is not None and self.filter.period.start == self.filter.period.end
        )
        for test in list(self.filter.tests):
            held = test.field
            totals = bool(
                held and test.is_figure and held.path == () and self.binder.adds_up(held) and not test.alternatives
                and (self.focus_groups or (self.per and self.focus)) and not self.request.has("ever", "never", "latest", "now", "lacking")
                and not any(m.role == "subject" and m is not self.focus for m in self.mentions)
            )  # fmt: skip
            if not (test.is_on_groups or totals):
                continue
            if not by_thing and not self.per:
                raise UnreadableError(
                    f"Say what “{test.test.text}” is for: each plot, for instance.", 1
                )
            self.filter.tests.remove(test)
            if test.test.stat != "":
                stat = test.test.stat or (
                    "count" if held is None else "sum" if test.is_figure else "distinct"
                )
                measure = self._measure(stat, held)
                if self.measures and self.measures != [measure]:
                    raise UnreadableError("I can test groups on one measure at a time.", 2)
                self.measures = [measure]
                if totals and not is_one_day and held:
                    self.binder.notes.append(f"Took “{test.test.text}” to be about the total.")
            self.unit = test.unit or self.unit
            if test.op == "not between":
                raise stray(test.test)
            ops = (">=", "<=") if test.op == "between" else (test.op,)
            limits = [
                Threshold(op=op, value=float(v)) for op, v in zip(ops, test.values, strict=True)
            ]
            self.parts["having"] = [*self.parts.get("having", []), *limits]

    def _take_absence(self) -> None:
        request, tests = self.request, self.filter.tests
        at = next(
            (request.said[role] for role in ("lacking", "never", "not") if role in request.said),
            None,
        )
        elsewhere = [
            t for t in tests if t.op == "!=" and t.field and names_things(t.field.linked())
        ]
        outside = [
            i for i, (place, _) in enumerate(self.filter.places) if place.relation == "outside"
        ]
        if (
            at is None
            and self.focus_groups
            and self.focus
            and not self.names_subject
            and not request.rank
            and not self.figures
            and not self.stats
        ):
            # "Which species are not in plot A" asks for those with no tree there.
            others = [
                t
                for t in elsewhere
                if self.focus.field and t.field and t.field.column != self.focus.field.column
            ]
            if len(others) + len(outside) == 1:
                at = 0
                for test in others:
                    tests[tests.index(test)] = test.negated()
                for i in outside:
                    place, start = self.filter.places[i]
                    self.filter.places[i] = place.model_copy(update={"relation": "inside"}), start
        if at is None:
            return
        later = [test for test in tests if test.test.start > at]
        if self.focus_groups:
            earlier = [
                t
                for t in tests
                if t not in later and t.field and t.field.path == () and not t.is_thing
            ]
            if earlier or self.parts.get("having") or request.rank:
                raise UnreadableError(
                    "That asks what they have and what they lack at once. Ask in two steps.", 2
                )
            self.parts["having"] = [Threshold(op="=", value=0)]
            flows = [held for held in self.figures if self.binder.is_flow(held)]
            self.measures = [
                self._measure("sum", flows[0])
                if flows
                else self._measure("count", next(iter(self.figures), None))
            ]
            self.figures = []
        elif later and later[0].field and later[0].field.path is None:
            self.parts["without"] = later[0].field.table.name
        elif (
            later
            and not request.has("never")
            and not any(m.cued("lacking") and m.role != "subject" for m in self.mentions)
        ):
            tests[tests.index(later[0])] = later[0].negated()
        else:
            raise _unclear("what is to be left out")

    def _counted(self) -> Measure:
        """What "how many", "most" or a density counts."""
        others = [
            m
            for m in self._of("category")
            if m is not self.focus
            and m.cued("count", "rank", "distinct", "kinds")
            and not m.cued("in")
        ]
        if others:
            self.mentions.remove(others[0])
            return self._measure("distinct", others[0].field)
        if self.figures:
            held = self.figures.pop(0)
            rows_named = any(m.role == "subject" and m.cued("adjoining") for m in self.mentions)
            if rows_named or (self.request.has("times") and not self.binder.is_flow(held)):
                return self._measure("count", held)  # "how many pH readings"
            if self.request.has("times") or (
                self.names_rows
                and self.request.has("count")
                and self.focus
                and self.focus.role == "subject"
            ):
                op, values = (">", (0,)) if self.binder.is_flow(held) else ("not blank", ())
                self.filter.tests.append(Bound(_NO_TEST, held, op, values))
                return self._measure("count")
            if held.adds_up is False:
                raise UnreadableError(f"{held.label} is measured, not counted.", 1)
            return self._measure("sum", held)
        heads = self.binder.by_meaning("head_count")
        counts_rows = any(
            (
                m.role == "subject"
                and (m is not self.focus or self.request.has("count"))
                and not m.cued("each", "by", "in", "all", "of")
            )
            or (m.role == "subject" and m.cued("count"))
            for m in self.mentions
        )
        if (
            heads
            and not self.request.has("times")
            and (
                (
                    self.of_creatures
                    and not (
                        counts_rows
                        and self.focus
                        and self.focus.role == "subject"
                        and self.request.has("count")
                    )
                )
                or not counts_rows
            )
        ):
            return self._measure("sum", self.binder.pick_field(heads))
        if self.of_creatures and not self.names_subject:
            raise self.binder.lacks("head count")
        if self.filter.pins(self.binder) and not self.names_rows:
            raise _unclear("what to count")
        described = any(
            t.field and t.field.table is self.subject and not t.is_thing for t in self.filter.tests
        )
        if not (self.names_subject or described or self.request.has("times", "these")):
            self.binder.cost += 1.5
        if (
            self.subject.log
            and described
            and not self.names_subject
            and not self.request.has("times")
            and not self.focus_groups
            and any(t.field and t.field.column.meaning == "species" for t in self.filter.tests)
        ):
            raise _unclear("what to count")
        return self._measure("count")

    def _density(self) -> Measure:
        self.per = self.per or (
            "m2"
            if self.subject.layer.meaning("head_count") and "fish" in self._creature_words()
            else "ha"
        )
        if (
            self.stats
            and self.stats != ["sum"]
            and not self.groups
            and self.request.has("density")
            and not self.names_subject
        ):
            raise _unclear()
        if self.figures and not self.binder.adds_up(self.figures[0]):
            raise UnreadableError(
                f"{self.figures[0].label} cannot be given for each {self.per}.", 2
            )
        measure = self._counted()
        if measure.stat == "count" and self.subject.layer.shape == "polygon":
            raise _unclear("what to count")
        self.stats = [stat for stat in self.stats if stat != "sum"]
        return measure

    def _creature_words(self) -> set[str]:
        from ..lexicon.tagger import Lexicon

        found = Lexicon.of(self.binder.snapshot).names.find(("fish",), False)
        return {"fish"} if found and self.binder.creature_cost(found) is not None else set()

    def _share(self) -> Measure:
        tests, at = self.filter.tests, self.request.said.get("part", -1)
        later = [t for t in tests if t.test.start > at]
        places = [i for i, (_, start) in enumerate(self.filter.places) if start > at]
        self.part = [t for t in later if not t.is_thing]
        if at < 0 and len(self.part) + len(places) > 1:
            raise UnreadableError(
                "Say which is the part and which the whole: “what percentage of teak is dead”.", 3
            )
        if not self.part or (
            at >= 0 and not any(p.relation == "inside" for p, _ in self.filter.places)
        ):
            self.part_places = places
        if not self.part and not self.part_places and not (self.groups or self.focus_groups):
            self.part = later
        if self.request.has("counting"):
            self.part, self.part_places = later, places
        held = (
            self.figures.pop(0)
            if self.figures
            and not any(m.role == "subject" and m.cued("adjoining") for m in self.mentions)
            else None
        )
        self.figures = [
            one
            for one in self.figures
            if not any(t.field and t.field.column == one.column for t in self.part)
        ]
        if held is None and self.subject.layer.meaning("head_count") and not self.names_rows:
            held = self.binder.pick_field(self.binder.by_meaning("head_count"))
        if held is None and self.of_creatures and not self.names_subject:
            raise self.binder.lacks("head count")
        if held and (
            not self.binder.adds_up(held) or (held.table.log and not (self.part or self.groups))
        ):
            raise _unclear("what the percentage is of")
        return Measure(stat="share", column=self.binder.ref(held) if held else None)

    def _figures_by_unit(self) -> None:
        """ "How many hectares" and "how much was harvested" leave the measure unsaid."""
        if (
            self.figures
            or self.measures
            or not (self.request.has("much") or (self.unit and not self.request.rank))
        ):
            return
        if self.unit:
            options = [f for f in self.binder.quantities() if fits_unit(f, self.unit)]
            options += [f for _, f in self.binder.by_meaning("biomass") if fits_unit(f, self.unit)]
        else:
            options = self.binder.quantities() + [
                f for _, f in self.binder.by_meaning("biomass") if self.of_creatures
            ]
            options = [
                f
                for f in options
                if self.binder.adds_up(f)
                and f.column.unit
                and (self.subject.log or f.column.meaning == "biomass")
            ]
        evidenced = (
            self.names_subject
            or self.of_creatures
            or any(
                t.field and not t.field.path and not t.field.column.link for t in self.filter.tests
            )
        )
        if not evidenced and not any(f.column.meaning == "area" for f in options):
            raise _unclear("which measure is meant")
        held = self.binder.pick_field((0.5 + (not self.binder.adds_up(f)), f) for f in options)
        if held is None:
            raise _unclear("which measure is meant")
        self.figures = [held]

    def _explicit_measure(self) -> Measure | None:
        request = self.request
        if request.has("share"):
            return self._share()
        if (
            self.per
            or request.has("density")
            or (request.rank and request.rank.scale == "crowding")
        ):
            return self._density()
        return None

    def _sum_up(self) -> bool:
        request = self.request
        self._figures_by_unit()
        if measure := self._explicit_measure():
            if self.stats == ["mean"] and not self.groups:
                self.stats = []
            self.measures = [measure]
        elif request.has("count") and self.focus_groups and self.focus:
            return self._count_groups(self.focus)
        elif request.has("count") or (
            not self.figures and (self.stats or self.groups) and not self._shown()
        ):
            if self.stats and self.stats != ["sum"] and not (self.groups or self.of_creatures):
                raise _unclear("which measure is meant")
            self.measures = [self._counted()]
            self.stats = [stat for stat in self.stats if stat != "sum"]
            if self.stats and not self.groups and self.measures[0].column:
                self.measures = [self.measures[0].model_copy(update={"stat": self.stats.pop()})]
                return True
        elif self.stats and self.figures:
            self._statistics()
        elif self.figures and (self.groups or self._means_total()):
            if (
                self.subject.log
                and not self.binder.is_flow(self.figures[0])
                and not request.has("much")
                and self._groups_are_owner()
                and not self.filter.period
            ):
                self.groups = []
                return False
            self.measures = [
                self._measure(
                    "sum"
                    if self.binder.adds_up(f) or (request.has("much") and f.adds_up is None)
                    else "mean",
                    f,
                )
                for f in self.figures
            ]
            self.figures = []
        else:
            return False
        if self.each_row and not self.groups and self.measures[0].stat in ("sum", "share"):
            self.groups = [self._key_group()]
        if self.stats and self.groups and len(self.stats) == 1:
            self.parts["overall"] = self.stats.pop()
        return True

    def _groups_are_owner(self) -> bool:
        log = self.subject.log
        return bool(
            log and log.owner and [group.column for group in self.groups] == [log.owner.name]
        )

    def _means_total(self) -> bool:
        request, held = self.request, self.figures[0]
        adds = all(
            self.binder.adds_up(f) or (request.has("much") and f.adds_up is None and f.table.log)
            for f in self.figures
        )
        if not adds or held.path or self.filter.pins(self.binder) or self.each_row or self._shown():
            return False
        lists = self.names_subject and (
            request.has("which", "show") or self.subject.layer.shape == "polygon"
        )
        return not (self.wants_latest and self.subject.log) and (
            request.has("much", "all") or not lists
        )

    def _statistics(self) -> None:
        steps = [group for group in self.groups if isinstance(group.step, str)]
        if (
            self.stats == ["mean"]
            and steps
            and self.binder.is_flow(self.figures[0])
            and not self.request.has("by")
        ):
            # "Average daily feed" is the mean of the days' totals.
            if len(self.groups) == 1:
                self.measures = [self._measure("sum", self.figures.pop(0))]
                return
            self.groups.remove(steps[0])
            if not (self._groups_are_owner() and steps[0].step == "day" and self._is_daily()):
                raise UnreadableError("Ask for that average for one at a time.", 2)
        own = {m.field.column.name: m.noun.stats for m in self._of("quantity") if m.field}
        paired = all(own.get(held.column.name) for held in self.figures) and len(self.figures) > 1
        self.measures = [
            self._measure(stat, held)
            for held in self.figures
            for stat in (own[held.column.name] if paired else self.stats)
        ]
        self.figures, self.stats = [], []

    def _is_daily(self) -> bool:
        log = self.subject.log
        assert log is not None and log.owner is not None
        owners, days = (self.subject.values[column.name] for column in (log.owner, log.time))
        return days.kind == "date" and len(
            np.unique(np.column_stack([owners.data, days.data]), axis=0)
        ) == len(days)

    def _count_groups(self, focus: Mention) -> bool:
        if self.figures and self.binder.is_flow(self.figures[0]):
            self.filter.tests.append(Bound(_NO_TEST, self.figures.pop(0), ">", (0,)))
        self._refuse_both()
        if focus.role == "category":
            self.mentions.remove(focus)
            self.measures = [self._measure("distinct", focus.field)]
            self._judge_at_latest(focus)
        elif self.groups:
            raise UnreadableError("I can count days for one at a time.", 2)
        else:
            self.groups = [self._group(focus)]
            self.parts["overall"] = "count"
        return True

    def _refuse_both(self) -> None:
        is_absence = self.parts.get("having") == [Threshold(op="=", value=0)]
        if not is_absence and any(
            t.test.joined_by == "and" and not t.is_thing and t.op == "=" for t in self.filter.tests
        ):
            raise UnreadableError(
                "I cannot yet tell which have both. Ask about each, or say “or”.", 3
            )

    def _judge_at_latest(self, focus: Mention) -> None:
        """ "Which ponds have low oxygen" is about now; "had" or "ever" is about any time."""
        log, request = self.subject.log, self.request
        states = [
            t
            for t in self.filter.tests
            if t.is_figure and t.field and t.field.path == () and not self.binder.is_flow(t.field)
        ]
        if (
            log
            and states
            and focus.field
            and focus.field.column == log.owner
            and not self.names_rows
        ):
            timeless = not self.filter.period and not request.has(
                "ever", "never", "was", "had", "lacking"
            )
            self.wants_latest |= timeless and not any(
                t.test.text.split()[0].lower().endswith(("ed", "ne", "nt", "ll", "en"))
                for t in states
                if not t.test.name
            )

    def _list_groups(self) -> None:
        """ "Which plots have teak": the groups that have any rows, or pass a test."""
        request, focus = self.request, self.focus
        if focus and self.focus_groups and not self.parts.get("having"):
            shown = self._shown()
            if (
                self.filter.pins(self.binder)
                or (len(shown) > 1 and not self.stats)
                or (focus.role == "time" and not self.stats)
            ):
                return self._list_rows()
        self._refuse_both()
        if focus and self.focus_groups:
            self._judge_at_latest(focus)
            self.groups.insert(0, self._group(focus))
        elif not self.groups:
            self.groups = [self._key_group()]
        if not self.measures:
            asks_amount = (
                self.stats
                or request.has("share", "much", "density")
                or self.per
                or (request.has("count") and not (focus and focus.cued("count")))
            )
            if (
                self.figures
                and not asks_amount
                and self.binder.is_flow(self.figures[0])
                and request.has("which")
            ):
                self.measures = [
                    self._measure("sum", self.figures.pop(0))
                ]  # "Which ponds were fed?"
                self.parts["having"] = [Threshold(op=">", value=0)]
            elif asks_amount or self.figures:
                self.focus = None
                if not self._sum_up():
                    self._list_rows()
            elif self.wants_latest and self._groups_are_owner() and not request.has("count"):
                self.groups = []
            elif (
                self.filter.tests or self.filter.places or self.filter.period or self.names_subject
            ):
                self.parts["having"] = [Threshold(op=">", value=0)]
        if focus and focus.cued("count"):
            self.parts["overall"] = "count"
        return None

    def _shown(self) -> list[Mention]:
        """Columns named only to be looked at."""
        return [m for m in self._of("category", "time") if not self._is_setting(m)]

    def _is_setting(self, mention: Mention) -> bool:
        """ "In all ponds" says where, and changes nothing."""
        return (
            mention.field is not None
            and mention.role == "category"
            and names_things(mention.field.linked())
            and mention.field.linked().is_key | (self.subject.log is not None)
            and mention is not self.focus
            and (mention.cued("in", "of", "all") or mention.is_plural)
        )

    def _show(self) -> list[str]:
        shown = [m for m in self.mentions if m in self._shown()]
        self.mentions = [m for m in self.mentions if m not in shown]
        fields = [*self.figures, *(m.field for m in shown if m.field)]
        self.figures = []
        return [self.binder.ref(held) for held in fields]

    def _list_rows(self) -> None:
        request, log = self.request, self.subject.log
        asks_whether = (
            request.opening in ("be", "was", "have")
            and not request.has("any", "them")
            and not self.names_rows
        )
        if (
            asks_whether
            and any(t.is_thing for t in self.filter.tests)
            and (self.filter.pins(self.binder) or log)
            and not request.has("ever")
        ):
            # "Is T014 dead?" is answered with its health, which cannot mislead as "no" might.
            own = [
                t for t in self.filter.tests if t.field and not (t.is_thing and t.field.path == ())
            ]
            self.figures += [t.field for t in own if t.field]
            self.filter.tests = [t for t in self.filter.tests if t not in own]
        if (
            self.focus
            and self.focus.role == "subject"
            and request.has("which")
            and not self.filter.pins(self.binder)
        ):
            for mention in [
                m
                for m in self._of("quantity", "time", "category")
                if m.cued("have") and m.field and not m.cued("joined")
            ]:
                assert mention.field is not None  # "Which trees have a height?"
                if not any(
                    t.field and t.field.column == mention.field.column for t in self.filter.tests
                ):
                    self.filter.tests.append(
                        Bound(
                            _NO_TEST,
                            mention.field,
                            *(
                                (">", (0,))
                                if self.binder.is_flow(mention.field)
                                else ("not blank", ())
                            ),
                        )
                    )
        states = [held for held in self.figures if held.path == ()]
        if (log and states and not self.names_rows and not request.has("ever", "when", "all")) or (
            log and states and self.each_row
        ):
            period = self.filter.period
            is_today = (
                period is not None
                and period.start == period.end == self.binder.today
                and period.after is None
            )
            self.wants_latest |= (period is None or is_today) and not any(
                t.is_figure for t in self.filter.tests
            )
        if self.of_creatures and not self.figures and not self._shown() and not self.names_subject:
            if held := self.subject.layer.meaning("head_count") and request.opening not in (
                "what",
                "which",
                "show",
            ):
                self.figures = [self.binder.by_meaning("head_count")[0][1]]
            elif held := self.subject.layer.meaning("species"):
                self.figures = [own_field(self.binder.snapshot, self.subject, held.name)]
        self.parts["show"] = self._show()
        if request.has("when") and not any(f.column.is_time for f in self.binder.used):
            if self.subject.time is None:
                raise self.binder.lacks("date of recording")
            self.parts["show"].insert(0, self.subject.time.name)
        if not (self.parts["show"] or self.names_subject or self.filter.tests):
            raise _unclear("what is asked for")
        if (
            not self.names_subject
            and not self.parts["show"]
            and not any(
                t.field and t.field.path == () and not t.field.column.link
                for t in self.filter.tests
            )
        ):
            self.binder.cost += 1
        self.parts["limit"] = request.limit

    def _distance(self) -> None:
        rank = self.request.rank
        if rank and rank.scale != "nearness":
            raise _unclear()
        if self.stats and not rank:
            self.measures = [Measure(stat=stat, column=DISTANCE) for stat in self.stats]  # pyright: ignore[reportArgumentType]
            self.stats = []
            return
        if self.request.has("count") or not (self.names_subject or self.filter.tests):
            raise _unclear("what to measure from")
        self.parts |= {
            "show": self._show(),
            "order_by": DISTANCE,
            "order": rank.end if rank else "lowest",
        }
        if rank:
            self.parts["limit"] = self._limit(self.focus)
        elif not self.names_rows:
            self.parts["limit"] = None
            if self.filter.pins(self.binder):
                del self.parts["order_by"], self.parts["order"]

    def _limit(self, ranked: Mention | None) -> int | None:
        rank = self.request.rank
        if self.request.limit or rank is None or rank.only_sorts or self.request.has("sorted"):
            return self.request.limit
        return _PLURAL_LIMIT if ranked and ranked.is_plural and ranked is self.focus else 1

    def _ranked_by(self) -> tuple[Field | None, Any]:
        rank = self.request.rank
        end, scale = (rank.end, rank.scale) if rank else ("highest", "amount")
        cued = [m.field for m in self._of("quantity") if m.cued("by") and m.field in self.figures]
        cued = cued or [
            m.field for m in self._of("quantity") if m.cued("rank") and m.field in self.figures
        ]
        dates = [m for m in self._of("time") if m.cued("by", "rank")]
        if scale == "nearness":
            raise UnreadableError("Say what it should be nearest to.", 2)
        if scale in ("amount", "number", "merit", "crowding") or cued:
            held = cued[0] if cued else self.figures[0] if len(self.figures) == 1 else None
            if held is None and dates:
                self.mentions.remove(dates[0])
                held = dates[0].field
            if scale == "merit":
                better = held.column.sense.better if held and held.column.sense else None
                if better is None:
                    raise UnreadableError(
                        "Say “highest” or “lowest”: I cannot tell which is better.", 3
                    )
                end = end if better == "higher" else _other_end(end)
            return held, end
        if scale == "size" and (self.request.has("count", "share", "density") or self.per):
            return None, end
        held, backwards = self.binder.on_scale(scale, self.of_creatures)
        return held, _other_end(end) if backwards else end

    def _rank(self) -> None:
        request, focus = self.request, self.focus
        held, end = self._ranked_by()
        scale = request.rank.scale if request.rank else "amount"
        is_adjective = scale not in ("amount", "number", "merit", "crowding")
        rows = next((m for m in self._of("subject") if m.cued("rank") and not m.is_plural), None)
        by_rows = (
            not self.focus_groups
            or (rows and held and not request.limit and not self.stats)
            or (focus and focus.role == "time" and held and not self.binder.is_flow(held))
        )
        explicit = self.measures[0] if self.measures else self._explicit_measure()
        if (
            held is None
            and explicit is None
            and (self.of_creatures and not self.focus_groups)
            and (heads := self.binder.by_meaning("head_count"))
        ):
            held = self.binder.pick_field(heads)
        self.figures = [one for one in self.figures if held is None or one.column != held.column]
        if held and by_rows and not self.groups and not explicit:
            asks_for_row = (
                focus is not None
                or (is_adjective and not any(m.cued("rank") for m in self._of("quantity")))
                or request.limit
                or request.has("which", "when", "sorted")
                or self.figures
                or self._shown()
                or (request.rank and request.rank.only_sorts)
            )
            if self.stats and not (
                focus
                and focus.role == "subject"
                and self.stats in (["sum"], ["mean"])
                and not self.subject.log
            ):
                raise _unclear("what to rank")
            self.stats = []
            if asks_for_row:
                self.parts |= {
                    "show": self._show(),
                    "order_by": self.binder.ref(held),
                    "order": end,
                    "limit": self._limit(focus),
                }
            else:
                self.measures = [self._measure(_STAT_OF[end], held)]
            return
        for_each = bool(self.groups) and not self.focus_groups
        if focus and self.focus_groups:
            self.groups.insert(0, self._group(focus))
        elif not self.groups:
            if not (explicit and focus):
                raise _unclear("what to rank")
            self.groups = [self._key_group()]
        sorts = (
            bool(request.limit)
            or request.has("sorted")
            or bool(request.rank and request.rank.only_sorts)
        )
        if explicit:
            self.measures = [explicit]
        elif held is None:
            self.measures = [self._counted()]
            self.stats = [stat for stat in self.stats if stat != "sum"]
        else:
            totals = (
                self.binder.adds_up(held) and not is_adjective and not request.has("ever")
            ) or (scale == "number" and held.adds_up is None)
            by_time = isinstance(self.groups[0].step, str)
            if for_each and not sorts and not self.stats and not (totals and by_time):
                self.measures = [
                    self._measure(_STAT_OF[end], held)
                ]  # "the highest pH for each pond"
                return
            if (
                not self.stats
                and not totals
                and is_adjective
                and not self.names_subject
                and not self.of_creatures
                and not self.subject.log
            ):
                self.binder.cost += 1
                self.binder.notes.append(
                    f"Ranked by the single {end} {held.label}; say “on average” for the mean."
                )
            stat = self.stats.pop() if self.stats else "sum" if totals else _STAT_OF[end]
            self.measures = [self._measure(stat, held)]
        if (
            len(self.groups) > 1
            or (for_each and not isinstance(self.groups[0].step, str) and not request.has("by"))
        ) and not sorts:
            raise UnreadableError(
                "I cannot yet rank within each group. Ask about one at a time.", 3
            )
        self.parts |= {"order": end, "limit": self._limit(focus)}

    def _is_in_time_order(self) -> bool:
        request = self.request
        if request.has("first", "earliest"):
            return True
        if request.has("last") and self.subject.log and not (request.limit or request.has("when")):
            self.wants_latest = True
            return False
        return request.has("last") or (
            request.has("latest")
            and bool(request.limit or request.has("when") or not self.subject.log)
        )

    def _in_time_order(self) -> None:
        """ "When was it last under 6.5", "the first three readings"."""
        request = self.request
        dated = next((m for m in self._of("time")), None)
        name = (
            self.binder.ref(dated.field)
            if dated and dated.field
            else self.subject.time and self.subject.time.name
        )
        if not name or request.has("count") or self.stats:
            if request.has("latest") and not request.limit and not name:
                self.wants_latest = False  # A register holds nothing but the current state.
                return None if self._sum_up() else self._list_rows()
            raise self.binder.lacks("date of recording") if not name else _unclear()
        self.mentions = [m for m in self.mentions if m is not dated and m.role != "step"]
        self.wants_latest = False
        earliest = request.has("first", "earliest")
        for held in self.figures:
            self.filter.tests.append(
                Bound(
                    _NO_TEST,
                    held,
                    *((">", (0,)) if self.binder.is_flow(held) else ("not blank", ())),
                )
            )
        if self.groups:
            self.figures = []
            self.measures = [Measure(stat="min" if earliest else "max", column=name)]
            return None
        show = self._show()
        self.parts |= {
            "show": [name] * request.has("when") + show,
            "order_by": name,
            "order": "lowest" if earliest else "highest",
            "limit": request.limit or 1,
        }
        return None

    def _finish(self) -> Query:
        request, binder = self.request, self.binder
        for mention in self._of("category", "time", "step"):
            if not self._is_setting(mention):
                raise stray(mention.noun.tag)
            held = mention.field
            if (
                held
                and held.path
                and held.path[-1].link is None
                and not any(
                    f.table is held.table
                    for f in [*binder.used, *(t.field for t in self.filter.tests if t.field)]
                )
            ):
                self.filter.places.append((Place(relation="inside", layer=held.table.name), 0))
        unused = [*self.figures, *self.stats]
        if (
            unused
            or (self.per and not any(m.per for m in self.measures))
            or (request.limit and not self.parts.get("limit"))
        ):
            raise _unclear("how the parts fit together")
        for role, is_used in {
            "distance": any(p.relation == "distance" for p, _ in self.filter.places),
            "common": bool(request.rank and self.groups),
            "times": bool(self.measures) or bool(self.parts.get("having")),
            "remaining": any(f.column.meaning == "head_count" for f in binder.used),
            "share": any(m.stat == "share" for m in self.measures),
            "count": bool(self.measures or self.groups or self.parts.get("order_by")),
            "when": not self.measures or bool(self.groups),
        }.items():
            if request.has(role) and not is_used:
                raise _unclear("how the parts fit together")
        below = [t.field for t in self.filter.tests if t.field and t.field.path is None]
        if any(m.role == "below" for m in self.mentions) and not below:
            raise _unclear()
        of_log_below = any(
            f.table.log and f.column.is_quantity and not binder.is_flow(f) for f in below
        )
        if (
            of_log_below
            and not self.filter.period
            and not request.has("ever", "never", "was", "had")
        ):
            self.wants_latest = True
        if self.subject.log and any(f.path == () and f.column.is_quantity for f in binder.used):
            binder.cost -= 0.5  # A dated reading comes before a register's undated copy of it.
        places = [
            p.model_copy(update={"share": i in self.part_places})
            for i, (p, _) in enumerate(self.filter.places)
        ]
        try:
            return Query(
                layer=self.subject.name,
                where=self.filter.conditions(binder, self.part),
                places=places,
                period=self.filter.period,
                latest=self.wants_latest and bool(self.subject.log or of_log_below),
                selected=request.has("selection"),
                group_by=self.groups,
                measures=self.measures or [Measure(stat="count")] * bool(self.groups),
                unit=self.unit if self.unit != "%" or not request.has("share") else None,
                **self.parts,
            )
        except ValidationError:
            raise _unclear("how the parts fit together") from None


_STAT_OF = {"highest": "max", "lowest": "min"}


def _other_end(end: str) -> str:
    return "lowest" if end == "highest" else "highest"


def _round_step(data: np.ndarray) -> float:
    """A class width of 1, 2 or 5 times a power of ten that gives about ten classes."""
    filled = data[~np.isnan(data)]
    rough = (float(np.ptp(filled)) if len(filled) else 0) / 10 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
