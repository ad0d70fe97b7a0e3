"""Makes a follow-up whole, from the question before it and its answer."""

from dataclasses import dataclass, replace
from typing import Any

from ...lexicon.tags import Name, Sense
from ...project.snapshot import Snapshot
from ...query.inputs import YEAR
from ...query.query import Query
from ...words import units
from ..phrases import (
    NEGATIVES,
    Noun,
    Rank,
    Request,
    Span,
    Telling,
    Test,
    UnreadableError,
    Whereabouts,
)
from .referring import (
    EARLIER,
    Before,
    answered_things,
    is_quantity,
    merged_tests,
    names_a_thing,
    the_one_shown,
)

ASKS = (
    "count", "much", "share", "density", "which", "show", "when", "safe", "unsafe", "too_low",
    "too_high", "distance",
)  # fmt: skip
PRONOUNS = ("it", "them", "these")
_TENSES = ("latest", "now", "ever")
VERBS = ("be", "was", "have", "had")


def cannot_refer() -> UnreadableError:
    return UnreadableError(
        "I could not tell what that refers to. Ask it in full.", Telling.OUT_OF_CONTEXT
    )


def asked_nouns(request: Request) -> list[Noun]:
    return [noun for noun in request.nouns if not noun.makes_groups]


@dataclass
class FollowUp:
    snapshot: Snapshot
    before: Before
    new: Request

    @property
    def old(self) -> Request:
        return self.before.request

    @property
    def refers(self) -> bool:
        return self.new.has(*PRONOUNS)

    def figures(self, nouns: list[Noun]) -> list[Noun]:
        return [noun for noun in nouns if is_quantity(self.snapshot, noun)]

    def things(self, tests: list[Test]) -> list[Test]:
        return [test for test in tests if names_a_thing(self.snapshot, test)]

    def whole(self) -> Request:
        self._name_the_bounds()
        self._keep_to_the_years()
        if (
            self.new.nouns and not asked_nouns(self.new) and self.new.has("it")
        ):  # "Show it for every house"
            self.new = replace(self.new, said=self.new.without("show"))
        if ranked := self._groups_ranked():
            return ranked
        self._place_bare_figure()
        only_groups = self.new.nouns and not asked_nouns(self.new)  # "Give it block-wise"
        only_groups = only_groups or (self.new.limit and self.old.rank and not self.new.nouns)
        if self.new.opening == "show" and (
            only_groups or (self.new.has(*NEGATIVES) and not self.new.nouns)
        ):
            self.new = replace(self.new, said=self.new.without("show"))
        new, asks_anew = self.new, self._asks_anew()
        narrows = self.refers or new.has("only")
        if new.has(*NEGATIVES) and not asks_anew:  # "without the teak"
            if len(new.tests) != 1 or new.has("never") or new.tests[0].alternatives:
                raise cannot_refer()
            left_out = replace(new.tests[0], negated=not new.tests[0].negated)
            self.new = new = replace(new, tests=[left_out], said=new.without(*NEGATIVES))
        narrows |= any(test.negated for test in new.tests) and not new.has("also_this")
        rows = replace(
            self.old,
            tests=merged_tests(self.snapshot, self.old.tests, new.tests, narrows),
            places=self._places(narrows),
            spans=self._spans(),
        )
        if asks_anew:
            return replace(self._new_question(rows), follows=self.before.layer)
        if not narrows and self._moves_the_place():
            moved = replace(self.old.places[0], test=new.tests[0], name=None)
            rows = replace(rows, tests=self.old.tests, places=[moved])
        return replace(self._same_question(rows), follows=self.before.layer)

    def _name_the_bounds(self) -> None:
        """The "below 5" of "oxygen readings below 5" stays about oxygen when its noun is gone."""
        old, figures = self.old, self.figures(self.old.nouns)
        is_bare = [
            not (t.name or t.scale or t.options or t.stat or t.counts) and t.op[0] in "<>"
            for t in old.tests
        ]
        name = figures[0].tag if len(figures) == 1 and not (old.stats or old.rank) else None
        if isinstance(name, Name) and any(is_bare) and self.refers and self.new.has(*ASKS):
            tests = [
                replace(t, name=name) if bare else t
                for t, bare in zip(old.tests, is_bare, strict=True)
            ]
            self.before = replace(self.before, request=replace(old, tests=tests))

    def _keep_to_the_years(self) -> None:
        """ "And before 1985?" after "installed after 2015", where that is a column of years."""
        years = [
            t
            for t in self.old.tests
            if t.name and t.values and YEAR.fullmatch(f"{t.values[0]}".removesuffix(".0"))
        ]
        span = self.new.spans[0] if len(self.new.spans) == len(years) == 1 else None
        days = span and (span.first or span.last)
        if not (span and days and (days.last - days.first).days >= 364) or self.old.spans:
            return
        low, high = (one and one.first.year for one in (span.first, span.last))
        ops = {
            (True, False): ">" if span.after_first else ">=",
            (False, True): "<" if span.before_last else "<=",
        }
        op: Any = ops.get((bool(low), bool(high)), "between")
        test = replace(years[0], op=op, values=tuple(filter(None, (low, high))), text=span.text)
        self.new = replace(self.new, spans=[], tests=[*self.new.tests, test])

    def _place_bare_figure(self) -> None:
        """ "And 15 m?" takes the place of the one distance or bound that was given."""
        bare = [
            test
            for test in self.new.tests
            if test.op == "=" and test.unit and not (test.name or test.scale)
        ]
        nearness = [place for place in self.old.places if place.metres is not None]
        bounds = [test for test in self.old.tests if test.op in ("<", "<=", ">", ">=")]
        if bare and len(nearness) + len(bounds) != 1:
            raise cannot_refer()
        if bare and nearness:
            metres = units.convert(float(bare[0].values[0]), str(bare[0].unit), "m")
            self.new = replace(self.new, tests=[], places=[replace(nearness[0], metres=metres)])

    def _groups_ranked(self) -> Request | None:
        """ "Which is highest?" after "total feed for each pond" picks one of those totals."""
        new, old = self.new, self.old
        groups = [noun for noun in old.nouns if noun.makes_groups and not self.figures([noun])]
        says_more = new.nouns or new.tests or new.spans or new.places or new.stats
        if says_more or not (groups and new.rank and new.has("which", "what", "with")):
            return None
        if len(groups) > 1 or old.rank or new.rank.scale not in ("amount", "number", "size"):
            raise cannot_refer()
        nouns = [Noun(groups[0].tag, frozenset({"which"}))]
        nouns += [Noun(n.tag, frozenset({"rank"}), n.stats) for n in old.nouns if n not in groups]
        said = old.without("each", "by", "much") | {"which": 0}
        return replace(
            old, nouns=nouns, said=said, rank=Rank(new.rank.end, "amount"), limit=new.limit
        )

    def _asks_anew(self) -> bool:
        """Whether it asks something else of the same rows, rather than the same of other rows."""
        new, old, asked = self.new, self.old, asked_nouns(self.new)
        sums_up = bool(new.stats or new.rank)
        if (
            new.formulas
            or new.has(*ASKS)
            or (self.refers and sums_up and not (old.stats or old.rank))
        ):
            return True
        names_other = asked != self.figures(asked)
        return bool(asked) and (self.refers or sums_up or names_other) and not new.has("only")

    def _spans(self) -> list[Span]:
        """A new time of day keeps the old dates."""
        new, old = self.new.spans, self.old.spans
        if new and not any(span.has_days for span in new):
            return [span for span in old if span.has_days] + new
        named = next((span.name for span in old if span.name), None)
        return [replace(span, name=span.name or named) for span in new] or old

    def _places(self, narrows: bool) -> list[Whereabouts]:
        old, new = self.old.places, self.new.places
        if not any(place.is_open for place in new):
            return old + new if narrows else new or old
        if len(old) != 1 or len(new) != 1:
            raise cannot_refer()
        return [replace(new[0], name=old[0].name, test=old[0].test)]

    def _moves_the_place(self) -> bool:
        """ "And pond B?" after "trees within 20 m of pond A"."""
        places, new = self.old.places, self.new
        is_measured_from = new.has("from", "to") and any(
            one.relation == "distance" for one in places
        )
        is_of_one = self.things(self.old.tests) and not is_measured_from
        if len(places) != 1 or not places[0].test or new.places or is_of_one:
            return False
        return len(new.tests) == 1 and len(self.things([places[0].test, *new.tests])) == 2

    def _new_question(self, rows: Request) -> Request:
        new, old, result = self.new, self.old, self.before.result
        named = answered_things(self.snapshot, result) if self.refers else None
        said = dict(new.said)
        if new.that and (home := the_one_shown(self.snapshot, result, new.that)):
            rows, named = replace(new, tests=[home, *new.tests]), home
        elif named:
            # "The commonest species in plot A" and then "how many of them" stays in plot A.
            were_rows = result and result.query and not result.query.group_by
            kept = [] if were_rows or self.things([named]) else self.things(old.tests)
            rows = replace(new, tests=[named, *map(_earlier, kept), *new.tests])
        elif self._asks_of_the_winner():
            asked = [Noun(noun.tag, frozenset({"joined"})) for noun in new.nouns]
            return replace(
                old,
                nouns=[*(one for one in old.nouns if one.cues != {"joined"}), *asked],
                unit=new.unit,
            )
        elif old.has(*NEGATIVES, "share") or old.limit or self._points_at_picked_rows():
            raise cannot_refer()
        else:
            said = {r: at for r, at in old.said.items() if r in (*_TENSES, "selection")} | said
            if old.has("had") and self._was_of_every_reading() and not new.has(*_TENSES):
                said["ever"] = 0  # "Which are they", of the ponds that have had a low reading
            if new.has("share", *NEGATIVES):  # These act on the tests that follow them.
                rows = replace(rows, tests=[*map(_earlier, old.tests), *new.tests])
        if new.has("share"):
            said |= {"part": new.said.get("part", -1), "counting": 0}
        nouns = [*new.nouns, *([] if named else self._unsaid_rows(rows)), *self._unsaid_figures()]
        return replace(
            new, nouns=nouns, tests=rows.tests, places=rows.places, spans=rows.spans, said=said
        )

    def _was_of_every_reading(self) -> bool:
        query = self.before.result.query if self.before.result else None
        is_log = self.snapshot.tables[self.before.layer].log is not None
        return is_log and query is not None and not (query.latest or query.period)

    def _asks_of_the_winner(self) -> bool:
        """ "What species is it?" after "the tallest tree", where trees have no IDs."""
        new, result = self.new, self.before.result
        query = result.query if result and result.row_count == 1 else None
        is_plain = not (
            new.tests or new.spans or new.places or new.stats or new.rank or new.has("count")
        )
        is_one = query is not None and query.limit == 1 and not query.group_by
        return is_one and is_plain and bool(self.old.rank) and len(new.nouns) == 1

    def _points_at_picked_rows(self) -> bool:
        """Whether the old tests alone would take in more rows than the last answer gave."""
        query = self.before.result.query if self.before.result else None
        was_ranked = self.refers and query is not None and query.limit is not None
        return was_ranked or bool(self.old.frame and _picks(self.old.frame))

    def _unsaid_rows(self, rows: Request) -> list[Noun]:
        """The "trees" that "how many of those are dead" leaves out."""
        new, old, asked = self.new, self.old, asked_nouns(self.new)
        is_log = self.snapshot.tables[self.before.layer].log is not None
        were_rows = any(
            "count" in noun.cues and Sense(self.before.layer) in getattr(noun.tag, "senses", ())
            for noun in old.nouns
        )
        were_rows &= all(noun.tag.start > new.said.get("them", 0) for noun in asked)
        counts_them = were_rows and new.has("count") and new.has("them", "these") and not new.unit
        if asked != self.figures(asked) or (asked and is_log and not counts_them):
            return []
        counted = [noun for noun in old.nouns if noun.cues & {"count", "which", "show"}]
        counted = [noun for noun in counted if noun not in self.figures(counted)]
        if not (counted or old.stats) and new.has("count"):
            counted = [noun for noun in old.nouns[:1] if not self.figures([noun])]
        is_one = self.before.result is None or self.before.result.row_count == 1
        if (
            counted
            and not (new.has("it") and is_one and (asked or not new.has("count")))
            and not old.rank
        ):
            cues = ({"which"} if new.rank else set() if asked else {"count", "which"}) & set(
                new.said
            )
            tag = counted[0].tag
            if new.rank and isinstance(tag, Name):  # "Which of those is the biggest" asks for one.
                tag = replace(tag, is_plural=False)
            return [Noun(tag, frozenset({"count"} if counts_them else cues or {"of"}))]
        if asked or rows.tests:
            return []
        return [Noun(Name((Sense(self.before.layer),), is_plural=True), frozenset({"of"}))]

    def _unsaid_figures(self) -> list[Noun]:
        """The measure that "which is highest" leaves out."""
        new = self.new
        needs_one = new.stats or new.has("much") or (new.rank and new.rank.scale == "amount")
        query = self.before.result.query if self.before.result else None
        is_of_heads = query and [one.stat for one in query.measures] == ["sum"] and self.refers
        if is_of_heads and new.has("count", "share") and not asked_nouns(new):
            # "How many of those were predators", after a total of deaths
            return [Noun(noun.tag, frozenset({"count"})) for noun in self.figures(self.old.nouns)]
        if asked_nouns(new) or new.has("count") or not needs_one:
            return []
        if new.unit and self.old.rank and not (new.stats or new.rank):
            return []  # "How many hectares is it", after the paddock with most cover
        cues = frozenset({"rank"})
        return [Noun(noun.tag, cues, tuple(new.stats)) for noun in self.figures(self.old.nouns)]

    def _same_question(self, rows: Request) -> Request:
        """The old question, with whatever the follow-up says in place of what it said."""
        new, old = self.new, self.old
        whole = replace(
            rows,
            said=(old.without(*_TENSES) if new.spans else old.said) | new.without(*VERBS),
            spans=[] if new.has(*_TENSES) and not new.spans else rows.spans,
            unit=new.unit or old.unit,
            limit=new.limit or old.limit,
            skip=new.skip if new.rank or new.limit else old.skip,
            per=new.per or old.per,
            class_width=new.class_width or old.class_width,
        )
        is_sorted = old.rank or new.rank or new.has("sorted", "classes")
        figures = self.figures(new.nouns if is_sorted else asked_nouns(new))
        groups = [noun for noun in new.nouns if noun.makes_groups and noun not in figures]
        changes = (
            new.tests, new.spans, new.places, new.stats, new.rank, new.unit, new.limit, new.per,
            groups, figures,
        )  # fmt: skip
        if not any(changes) and not new.has(*_TENSES, "classes", "all"):
            raise UnreadableError("I could not tell what to ask.")
        if (groups or not any(changes)) and (
            new.has("all") or (new.has("for_each") and self.refers)
        ):
            whole.tests = [test for test in whole.tests if not self.things([test])]
        if groups:
            self._regroup(whole, groups)
        if figures:
            self._remeasure(whole, figures)
        self._restate(whole)
        return whole

    def _regroup(self, whole: Request, groups: list[Noun]) -> None:
        kept = [n for n in whole.nouns if not n.makes_groups or is_quantity(self.snapshot, n)]
        whole.nouns = kept + groups
        names = [noun.tag for noun in groups if isinstance(noun.tag, Name)]
        columns = {(sense.layer, sense.column) for name in names for sense in name.senses}
        # "By species" after "how many teak" is no longer only about teak.
        whole.tests = [
            test
            for test in whole.tests
            if test.negated or not any((one.layer, one.column) in columns for one in test.options)
        ]

    def _remeasure(self, whole: Request, figures: list[Noun]) -> None:
        old = self.old
        ranks_by_it = old.rank and any("by" in noun.cues for noun in figures)
        if old.formulas:
            raise cannot_refer()
        if earlier := self.figures(whole.nouns):
            figures = [replace(earlier[0], tag=noun.tag) for noun in figures]
        elif (old.rank or old.has("count")) and not ranks_by_it:
            raise UnreadableError(
                "I could not tell how that follows. Ask it in full.", Telling.SPECIFIC
            )
        whole.nouns = [noun for noun in whole.nouns if noun not in earlier] + figures
        whole.unit = self.new.unit

    def _restate(self, whole: Request) -> None:
        """ "And the median?", "and the lowest?" """
        new, old = self.new, self.old
        picking = [noun for noun in old.nouns if noun.cues & {"which", "limit", "rank"}]
        query = self.before.result.query if self.before.result else None
        was_a_figure = query is not None and bool(query.measures) and not query.group_by
        picks_one = picking != self.figures(picking) and not was_a_figure
        if new.stats:
            whole.stats, whole.rank = new.stats, old.rank if picks_one else None
            whole.said = whole.without("much")
            if (
                query and (query.overall or not query.group_by) and new.stats == ["sum"]
            ):  # "Total?", after a mean per raft
                whole.nouns, whole.said = asked_nouns(whole), whole.without("each")
            whole.nouns = [
                replace(noun, stats=tuple(new.stats)) if self.figures([noun]) else noun
                for noun in whole.nouns
            ]
        if new.rank is None:
            return
        keeps_scale = new.rank.scale in ("amount", "number") and not new.rank.only_sorts
        whole.rank = new.rank
        if old.rank and keeps_scale:
            whole.rank = replace(old.rank, end=new.rank.end, only_sorts=False)
        is_grouped = any(noun.makes_groups for noun in old.nouns)
        is_longer = bool(old.rank and new.limit)  # "The top 3", after the best on average
        ranks_groups = picks_one or is_longer or (is_grouped and (new.limit or new.rank.only_sorts))
        whole.stats = new.stats or (old.stats if ranks_groups else [])
        if not whole.stats:
            whole.nouns = [Noun(n.tag, n.cues | {"rank"}) if n.stats else n for n in whole.nouns]


def _picks(frame: Query) -> bool:
    """Whether its answer is about only some of its rows."""
    return bool(frame.limit or frame.having or frame.where or frame.places)


def _earlier(test: Test) -> Test:
    return replace(test, start=EARLIER)
