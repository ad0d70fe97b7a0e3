"""A Query in the making: the request's nouns and tests, bound to one subject layer."""

from dataclasses import replace
from itertools import pairwise, product
from typing import Any

from ...lexicon.tags import Name, Word
from ...lexicon.vocabulary import is_listed, sections
from ...query.fields import Field, names_things, own_field
from ...query.query import ROW_NUMBER, Group, Measure
from ...words.text import listed, name_words, plural
from ..phrases import Noun, Request, Telling, Test, UnreadableError
from .amounts import (
    direction_of,
    holds_events,
    is_a_flag,
    is_a_grade,
    is_flow,
    is_headed_in,
    is_takings,
    mentions,
    repeated_for,
)
from .binding import Binder
from .bounds import Bound, Filter
from .compounds import join_compounds
from .filtering import bind_filter, words_for_none
from .focusing import find_focus
from .formulating import take_formulas, without_census_years, without_header_year
from .mentioning import Mention, Mentioner, unclear


class Draft:
    """Each step takes the parts of the request that it uses; any left at the end is an error.

    `figures` and `stats` are the quantities and statistics that no step has taken yet.
    `parts` holds the fields of the Query that have no attribute here, and `part` the tests
    that a percentage counts. `each_row` is set by "for each tree", said of trees, and `asked`
    keeps the nouns as they came.
    """

    def __init__(self, binder: Binder, request: Request) -> None:
        request = without_header_year(binder, without_census_years(binder, request))
        self.binder, self.request, self.subject = binder, request, binder.subject
        self.formulas: list[Measure] = []
        self.parts: dict[str, Any] = {}
        self.groups: list[Group] = []
        self.measures: list[Measure] = []
        self.part: list[Bound] = []
        self.part_places: list[int] = []
        self.stats = list(dict.fromkeys(request.stats))
        self.per = request.per
        self.each_row = False
        self.unit = request.unit
        self.wants_latest = request.has("latest", "now", *["last"] * bool(request.rank))
        self.mentions = list(map(Mentioner(binder, request).mention, request.nouns))
        join_compounds(self)
        self.asked = list(self.mentions)
        if (
            request.has("where")
            and (log := self.subject.log)
            and log.owner
            and not self.of("category")
        ):
            places = [
                c.name
                for c in self.subject.layer.columns
                if c.kind == "text" and mentions(c.name, sections()["things"]["destinations"])
            ]
            name = binder.pick((0, one) for one in (*places, log.owner.name)) or log.owner.name
            place = Noun(Name(text=name), frozenset({"which"}))
            owner = own_field(binder.snapshot, self.subject, name)
            self.mentions.insert(0, Mention(place, "category", owner))
        rows = self.of("subject")
        by_event = any(span.name and span.name.meaning != "date" for span in request.spans)
        self.names_subject = bool(rows or request.layer or by_event)
        self.names_rows = any(mention.is_plural or mention.cued("count") for mention in rows)
        self.of_creatures = bool(self.of("creatures"))
        self._refuse_a_borrowed_name()
        self.spare: list[object] = []
        self.focus = find_focus(self)
        self.mentions = [
            m for m in self.mentions if not any(m.noun.tag is tag for tag in self.spare)
        ]
        self.filter = self._bind_tests()
        self._refuse_undated_deed()
        self._require_what_befell_them()
        if self._is_per_already():
            self.per = None
        self._weigh_whole_herds()
        by_column = {m.field.column.name: m.field for m in self.of("quantity") if m.field}
        grouped = self.focus.field.column.name if self.focus and self.focus.field else None
        self.figures = [held for name, held in by_column.items() if name != grouped]
        take_formulas(self)

    def _refuse_a_borrowed_name(self) -> None:
        for mention in self.of("category"):
            if (
                mention.cued("count")
                and mention.field
                and mention.field.path
                and self.only_describes(mention)
            ):
                raise unclear("what to count")

    def _refuse_undated_deed(self) -> None:
        """That a tree is dead, and was measured this year, does not say that it died this year."""
        for said, span in product(self.of("quantity"), self.request.spans):
            is_a_year = said.field and said.field.column.meaning in ("planted", "birth")
            if (
                is_a_year
                and self.filter.period
                and 0 < span.start - said.noun.tag.end <= len(" in ")
            ):
                raise unclear("which date is meant")
        for one, span in product(self.filter.tests, self.request.spans):
            is_a_deed = (
                one.test.options
                and not span.name
                and any(str(word).endswith("ed") for word in (one.test.text, *one.values))
            )
            is_then = 0 < span.start - one.test.end <= len(" during ")
            held = one.field
            if is_a_deed and is_then and held and not (held.table.log or holds_events(held.table)):
                why = f"The {held.table.layer.nouns} have no date for “{one.test.text}”."
                raise UnreadableError(why, Telling.SPECIFIC)

    def _require_what_befell_them(self) -> None:
        """ "The damaged trees" are those with something under `damage`."""
        for one, after in pairwise(list(self.mentions)):
            is_done = one.role == "category" and one.noun.tag.text.lower().endswith("ed")
            is_whose = (
                after.role in ("subject", "creatures")
                and after.noun.tag.start == one.noun.tag.end + 1
            )
            if (
                is_done
                and is_whose
                and one.field
                and not one.field.path
                and one.field.own.blank.any()
            ):
                self.require(one.field)
                self.mentions.remove(one)
                self.focus = after if self.focus is one else self.focus

    def _is_per_already(self) -> bool:
        """Whether the column is per area itself, so that there is nothing to divide."""
        tested = [
            (
                test.test.unit
                if test.field and is_headed_in(test.field, test.test.unit)
                else test.unit
            )
            or ""
            for test in self.filter.tests
        ]
        named = [one.field.column.unit or "" for one in self.of("quantity") if one.field]
        ending = f"/{self.per}"
        return any(unit.endswith(ending) for unit in tested) or (
            bool(named) and all(unit.endswith(ending) for unit in named)
        )

    def refuse_unjoined(self, fields: list[Field]) -> None:
        """Two figures with no "and" between them are more likely one, misread."""
        is_joined = self.request.has("and", "versus", "with") or any(
            mention.cued("joined") for mention in self.mentions
        )
        if len({held.address for held in fields}) > 1 and not is_joined:
            raise unclear("which measure is meant")

    def _bind_tests(self) -> Filter:
        """A quantity with no other job may be what a bare "below 3" is about, and is used up."""
        asking = ("what", "show", "which", "count") if not self.subject.log else ()
        quantities = self.of("quantity")
        busy = [m for m in quantities if m.noun.stats or m.cued("rank", "by", "much", *asking)]
        spare = [m.field for m in quantities if m not in busy and m.field]
        found = bind_filter(self.binder, self.request, spare, [m.field for m in busy if m.field])
        self.mentions = [
            m for m in self.mentions if m.role != "quantity" or m in busy or m.field in spare
        ]
        return found

    def of(self, *roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles]

    def _weigh_whole_herds(self) -> None:
        """ "The liveweight in each room" is of all its pigs, unless an average is asked for."""
        biomass = self.binder.by_meaning("biomass")
        for at, one in enumerate(self.mentions) if biomass and not self.request.stats else ():
            is_of_one = one.field and one.field.column.meaning == "average_weight"
            if is_of_one and is_listed(one.noun.tag, "of_a_herd"):
                self.mentions[at] = replace(one, field=biomass[0][1])

    def only_describes(self, mention: Mention) -> bool:
        """The "street" of "how many street trees" is not what is counted."""
        said = mention.noun.tag.text.lower()
        later = self.mentions[self.mentions.index(mention) + 1 :][:1]
        is_bare = any(one.is_plural and one.noun.cues <= {"adjoining"} for one in later)
        return is_bare and not mention.is_plural and plural(said) != said

    @property
    def focus_groups(self) -> bool:
        return self.focus is not None and self.focus.role in ("category", "step", "time")

    @property
    def describes_rows(self) -> bool:
        """Whether a test is on a column that only the subject has, and so points to it."""
        tested = [test.field for test in self.filter.tests if test.field]
        owner = self.subject.log and self.subject.log.owner
        return any(
            held.path == () and not held.column.link and held.column != owner for held in tested
        )

    @property
    def counted_kind(self) -> Bound | None:
        """The "sales" of "how many sales", where that is a value of some column."""
        at = self.request.said.get("count")
        later = [one for one in self.filter.tests if at is not None and one.test.start > at]
        first = min(later, key=lambda one: one.test.start, default=None)
        if at is None or first is None or not (first.test.options and first.test.text[-1] == "s"):
            return None
        is_next = not any(at < noun.tag.start <= first.test.end + 1 for noun in self.request.nouns)
        return first if is_next and not first.is_thing else None

    @property
    def names_a_time(self) -> bool:
        """By a period, or by a column that numbers the censuses."""
        tested = [test.field.column.name for test in self.filter.tests if test.field]
        tested += [group.column for group in self.groups]
        return bool(self.filter.period) or any(
            mentions(name, sections()["time"]["visit_headers"]) for name in tested
        )

    def require(self, held: Field) -> None:
        """Keep the rows that have some: an amount over zero, or a state that is not blank."""
        column = held.column
        is_a_tally = column.kind == "integer" and not (column.unit or column.meaning)
        is_a_tally = is_a_tally and not self.subject.log and not held.own.blank.any()
        op, values = (">", (0,)) if is_flow(held) or is_a_tally else ("not blank", ())
        if column.kind == "text" and is_a_flag(held):
            op, values = "=", tuple(one for one in map(str, held.own.distinct) if one[:1] in "Yy")
        is_lacked = any(
            t.field and t.field.column == column and t.op == "blank" for t in self.filter.tests
        )
        if not (is_lacked or self.leave_out_none(held)):
            self.filter.tests.append(Bound(Test(), held, op, values))

    def leave_out_none(self, held: Field) -> bool:
        """ "None" is no defect, and so not the commonest one. False if the column has no such."""
        is_own = held.column.kind == "text" and not (held.path or names_things(held))
        nothing = words_for_none(held) if is_own and len(held.own.distinct) > 2 else ()
        if nothing:
            self.filter.tests.append(Bound(Test(), held, "!=", nothing))
        return bool(nothing)

    def group(self, mention: Mention) -> Group:
        assert mention.field is not None
        is_stuff = mention.cued("much") or (mention.noun.stats and mention.is_loose)
        if mention.role == "category" and is_stuff and not mention.is_plural:
            raise unclear("which measure is meant")  # "How much honey" is not for each type.
        self.mentions = [one for one in self.mentions if one is not mention]
        tag = mention.noun.tag
        step = tag.value if isinstance(tag, Word) else "day" if mention.role == "time" else None
        is_logged_below = any(held.table.log for held in self.filter.fields_below())
        if isinstance(tag, Word) and is_logged_below and not self.subject.log:
            raise unclear("which date is meant")  # The days of a house are those of its log.
        return Group(column=self.binder.ref(mention.field), step=step)

    def key_group(self) -> Group:
        return Group(column=self.subject.layer.key or ROW_NUMBER)

    def measure(self, stat: Any, held: Field | None = None) -> Measure:
        is_per_row = self.each_row and bool(self.groups) and self.subject.log is None
        if stat == "sum" and held and is_per_row and not (self.request.stats or self.per):
            stat = "mean"  # "Lambs per ewe, for each breed"
        if stat == "sum" and held and (whose := repeated_for(held)):
            tested = [t for t in self.filter.tests if t.field and t.field.column == whose]
            is_one = any(t.op == "=" and len(t.values) == 1 for t in tested)
            if not (is_one or any(group.column == whose.name for group in self.groups)):
                raise UnreadableError(
                    f"Each row repeats its {held.label}, so they do not add up.", Telling.UNDERSTOOD
                )
            stat = "max"
        if stat == "sum" and held:
            held = self._to_add_up(held)
            self._refuse_both_ways(held)
            is_undated = self.binder.unnamed_date and not (
                self.subject.log or holds_events(self.subject) or self.request.has("had")
            )
            if (
                (held.formula or is_undated)
                and held.column.meaning == "head_count"
                and self.filter.period
            ):
                raise unclear("which number is meant")  # It is what is left now.
            is_of_some = self.filter.fields_below() and not self.names_subject
            if held.column.meaning == "head_count" and is_of_some:
                raise unclear("which number is meant")  # One sick steer is not its whole pen.
            if held.path:  # It would be added once for each row below it.
                raise unclear("whose total is meant")
        per = self.per if stat in ("count", "sum", "distinct") else None
        is_of_trees = self.binder.by_meaning("diameter") and not holds_events(self.subject)
        is_standing = per or (stat == "sum" and held and held.adds_up)
        is_standing = is_standing or self._is_of_the_stand_now(stat)
        if is_of_trees and is_standing and not self.names_a_time:
            self.wants_latest = True  # Each census of a tree replaces the one before.
        return Measure(stat=stat, column=self.binder.ref(held) if held else None, per=per)

    def _refuse_both_ways(self, held: Field) -> None:
        """What came into a store and what went out of it have no total."""
        way = direction_of(self.subject)
        named = [test.field.column.name for test in self.filter.tests if test.field]
        named += [group.column for group in self.groups]
        is_by_someone = any(
            test.field and test.field.column.meaning == "person" and test.field.own.blank.any()
            for test in self.filter.tests
        )
        if way and way.name not in named and not is_by_someone and not (held.own.data < 0).any():
            kinds = listed(
                (way.codes.get(v, v) for v in map(str, self.subject.values[way.name].distinct)),
                "or",
            )
            raise UnreadableError(f"Say which {held.label} is meant: {kinds}.", Telling.UNDERSTOOD)

    def _is_of_the_stand_now(self, stat: str) -> bool:
        """Where tagged trees were measured again, "how many trees" does not count them twice."""
        log, tally = self.subject.log, self.subject.tally
        if log is None or log.owner is None or self.request.has("ever"):
            return False
        is_tagged = tally.trees is not None if tally else not log.owner.link
        home = log.owner.link.layer if log.owner.link else ""
        is_tagged |= stat == "count" and mentions(home, sections()["things"]["trees"])
        when = log.time
        by_time = self.of("time", "step") or any(one.column == when.name for one in self.groups)
        named = (mention.noun.tag.text for mention in self.of("subject"))
        is_of_trees = any(mentions(text, sections()["things"]["trees"]) for text in named)
        is_of_trees |= not (self.of("subject") or self.request.has("times"))
        is_asked = is_of_trees if stat == "count" else stat in ("mean", "median")
        return is_asked and is_tagged and not by_time and self._is_remeasured()

    def _is_remeasured(self) -> bool:
        log, tally = self.subject.log, self.subject.tally
        if tally and tally.trees is not None:
            return tally.trees.max() + 1 < len(self.subject)
        return bool(log and log.owner and not self.subject.values[log.owner.name].is_unique)

    def _to_add_up(self, held: Field) -> Field:
        meaning = held.column.meaning
        if held.table.log and meaning in ("head_count", "biomass", "weight") and not is_flow(held):
            self.wants_latest = True  # Each count of a pond replaces the one before.
        if meaning == "weight" and held.table.layer.meaning("head_count") and not is_flow(held):
            noun = held.table.layer.noun
            self.binder.notes.append(
                f"Took {held.column.name} to be of the whole {noun}. If it is one animal's, set "
                "its meaning to average weight in the layer's settings."
            )
        if is_takings(held) or not (
            held.adds_up is False or held.column.unit == "%" or is_a_grade(held)
        ):
            return held
        if (
            meaning == "price"
            and not (held.table.log or holds_events(held.table))
            and "per" not in name_words(held.column.name)
        ):
            return held  # What each fish or animal would fetch.
        if meaning == "average_weight" and (lots := self.binder.by_meaning("biomass")):
            return lots[0][1]
        raise UnreadableError(
            f"A total of {held.label} would mean nothing. Ask for the average.", Telling.SPECIFIC
        )

    def groups_are_owner(self) -> bool:
        log = self.subject.log
        return bool(
            log and log.owner and [group.column for group in self.groups] == [log.owner.name]
        )

    def shown(self) -> list[Mention]:
        """Columns named only to be looked at."""
        return [m for m in self.of("category", "time") if not self.is_setting(m)]

    def is_fixed(self, mention: Mention) -> bool:
        """Whether it is a column of words to which a test has given one value."""
        return any(
            test.field
            and mention.field
            and test.field.address == mention.field.address
            and test.op == "="
            and len(test.values) == 1
            and not (test.is_thing or test.alternatives)
            for test in self.filter.tests
        )

    def is_setting(self, mention: Mention) -> bool:
        """ "In all ponds" says where, and changes nothing."""
        if mention.field is None or mention.role != "category" or mention is self.focus:
            return False
        if mention.noun.stats and not mention.is_plural and not self.is_fixed(mention):
            return False  # It is what the statistic is of.
        if self.is_fixed(mention) and not mention.cued("what", "which", "show", "joined"):
            return True  # "Wet litter in the remarks"
        named = mention.field.linked()
        is_anyone = named.column.meaning == "person" and mention.is_plural and not mention.noun.cues
        if is_anyone and self.measures and not self.groups:
            return True  # "The total due from buyers"
        if mention.cued("all") and not mention.cued("what", "which", "show"):
            is_tested = any(
                t.field and t.field.column == mention.field.column for t in self.filter.tests
            )
            return not is_tested if not names_things(named) else True  # "…, all species"
        if (
            named.path
            and named.is_key
            and mention.is_plural
            and any(test.field and test.field.table is named.table for test in self.filter.tests)
        ):
            return True  # "The permanent tappers"
        if not (names_things(named) and (named.is_key or self.subject.log)):
            return False
        is_asked_for = mention.cued("joined", "what", "which", "show") or self.filter.pins()
        return mention.cued("in", "of", "all") or mention.is_plural or not is_asked_for

    def take_shown(self) -> list[str]:
        shown = [m for m in self.mentions if m in self.shown()]
        self.mentions = [m for m in self.mentions if m not in shown]
        fields = [*self.figures, *(m.field for m in shown if m.field)]
        self.figures = []
        return [self.binder.ref(held) for held in fields]
