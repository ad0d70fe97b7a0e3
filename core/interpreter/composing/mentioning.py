"""What each noun of a request is to the subject layer: its rows, a figure, a kind or a date."""

from dataclasses import dataclass, replace

from ...lexicon.keys import PART
from ...lexicon.tags import Name, Sense, Word
from ...lexicon.vocabulary import is_a_participle, is_listed, phrases, sections, singulars
from ...query.fields import Field, names_things, own_field
from ...query.joins import paths_from
from ...words import units
from ...words.meanings import split_unit
from ...words.text import name_words, singular
from ..following.referring import is_quantity
from ..levels import is_stock_held
from ..phrases import Noun, Request, Telling, UnreadableError
from .amounts import holds_events, is_flow, mentions
from .binding import Binder, Role
from .dating import year_fields

_MOST_GRADES = 30


@dataclass(frozen=True)
class Mention:
    noun: Noun
    role: Role | str
    field: Field | None = None

    def cued(self, *cues: str) -> bool:
        return bool(self.noun.cues & set(cues))

    @property
    def layers(self) -> set[str]:
        tag = self.noun.tag
        return {sense.layer for sense in tag.senses} if isinstance(tag, Name) else set()

    @property
    def is_loose(self) -> bool:
        """Whether it is only a part of some header."""
        tag = self.noun.tag
        return isinstance(tag, Name) and all(sense.cost >= PART for sense in tag.senses)

    @property
    def is_plural(self) -> bool:
        tag = self.noun.tag
        return tag.is_plural if isinstance(tag, Name) else tag.text.lower().endswith("s")


def unclear(what: str = "what to work out") -> UnreadableError:
    return UnreadableError(f"I could not tell {what} from that.", Telling.VAGUE)


class Mentioner:
    def __init__(self, binder: Binder, request: Request) -> None:
        self.binder, self.request, self.subject = binder, request, binder.subject

    def mention(self, noun: Noun) -> Mention:
        tag, binder = noun.tag, self.binder
        if isinstance(tag, Word):
            return self._scale(noun, tag) if tag.role == "scale" else self._time_step(noun, tag)
        tested_layers = {option.layer for test in self.request.tests for option in test.options}
        is_tested = any(
            sense.layer in tested_layers and self._names_rows_of(sense) for sense in tag.senses
        )
        is_lacked = bool(noun.cues & {"lacking", "never"}) and self._is_a_layer_below(tag)
        is_lacked |= self.request.frame is not None and "lacking" in noun.cues
        if (
            (is_tested or is_lacked)
            and binder.subject_cost(tag) is None
            and not binder.candidates(tag)
        ):
            # "Plots with dead trees": the test on health says it all. But "list the dead trees
            # in plot A" asks for the trees, so the first noun is never one of these.
            if noun is self.request.nouns[0] and not is_lacked and not noun.cues & {"have"}:
                raise unclear("what is asked for")
            binder.cost += min((sense.cost for sense in tag.senses), default=0)
            return Mention(noun, "below")
        is_counted = self.request.has("count", "each") and tag.text.lower().endswith("s")
        is_amount = bool(noun.stats or self.request.unit) or "much" in noun.cues
        asks_which = bool(noun.cues & {"which", "what", "each", "by", "kinds", "distinct"})
        is_asked = bool(noun.cues & {"which", "what"}) and tag.meaning == "date"
        if is_asked and self.subject.time and not tag.is_plural:  # Never a date kept as a number.
            return Mention(
                noun, "time", own_field(binder.snapshot, self.subject, self.subject.time.name)
            )
        picks_one = (
            "which" in noun.cues
            and self.request.rank is not None
            and any(
                other is not noun
                and "rank" in other.cues
                and getattr(other.tag, "is_plural", False)
                for other in self.request.nouns
            )
        )
        if ("distinct" in noun.cues or (picks_one and not self.subject.log)) and (
            repeated := self._repeated_id(tag)
        ):
            return Mention(noun, "category", repeated)
        if "kinds" not in noun.cues and (stuff := binder.pick_field(self._as_stuff(noun, tag))):
            return Mention(noun, "quantity", stuff)
        if stock := self._as_stock(noun, tag):
            return Mention(noun, "quantity", stock)
        kinds = [
            one
            for one in binder.candidates(tag)
            if one[1].column.kind == "text" and not (one[1].path or one[1].is_key)
            if one[0] < 2
        ]
        asks_kind = self.request.has("common") or (
            noun.cues & {"which", "what", "each", "by"} and not self.subject.layer.key
        )
        if noun.cues & {"kinds"} and (kind := self._kind_of(tag)):
            return Mention(noun, "category", kind)
        is_its_own_word = any(cost < 0.15 for cost, _ in kinds)  # `operation`, among operations
        asks_kind = asks_kind or (noun.makes_groups and is_its_own_word)
        is_of_all = self.request.has("share") and not noun.makes_groups  # "What share of the trees"
        asks_kind = asks_kind and not is_of_all
        if kinds and self.subject.time and asks_kind and binder.subject_cost(tag) is not None:
            return Mention(noun, "category", binder.pick_field(kinds))  # "The commonest treatment"
        role, held = binder.role(tag, is_amount and not is_counted, asks_which)
        is_whose = self.request.has("have") and not any(map(is_a_participle, binder.words))
        is_an_owner = held and mentions(held.column.name, sections()["things"]["owners"])
        binder.cost += 3 * bool(
            is_an_owner and is_listed(tag, "relative") and binder.says("working")
        )
        if held and held.path and is_listed(tag, "relative") and not is_whose:
            # Who keeps a shed need not have weighed it.
            binder.cost += 3 * bool(self.subject.log or holds_events(self.subject))
        if held and is_listed(tag, "prices") and held.column.meaning == "cost" and is_flow(held):
            binder.cost += 3 * ("sum" not in noun.stats)  # An invoice's amount is no price.
        if (
            held
            and binder.says("paying")
            and mentions(held.column.name, sections()["things"]["asking_prices"])
        ):
            binder.cost += 3  # What we pay is not what we sell it for.
        is_which = "which" in noun.cues or self.request.said.get("what") == tag.start - len("what ")
        if role == "quantity" and kinds and is_which and noun is self.request.nouns[0]:
            return Mention(noun, "category", binder.pick_field(kinds))  # "Which feed"
        if role == "quantity" and held and self._is_grade(noun, held):
            role = "category"
        elif (role == "category" and self._is_the_one_ranked(noun, tag)) or (
            role == "category"
            and held
            and (
                self._is_one_kind(tag, held)
                or self._says_whose(noun, held)
                or self._are_events(noun, held)
            )
        ):
            role, held = "subject", None
        return Mention(noun, role, held)

    def _is_the_one_ranked(self, noun: Noun, name: Name) -> bool:
        """ "The biggest tree" is a row, even where the rows are stems and a column names trees."""
        is_a_row = any(s.layer == self.subject.name and s.column is None for s in name.senses)
        is_one = "rank" in noun.cues and not (name.is_plural or self.request.has("common"))
        return is_a_row and is_one and noun is not self.request.nouns[0]

    def _repeated_id(self, name: Name) -> Field | None:
        """ "Different tags" are fewer than the rows, where several stems share one."""
        own = [f for cost, f in self.binder.candidates(name) if cost < 0.15 and f.path == ()]
        return next((f for f in own if names_things(f) and not (f.is_key or f.own.is_unique)), None)

    def _kind_of(self, name: Name) -> Field | None:
        """The column that "kinds of tree" is about."""
        binder = self.binder
        headers = phrases(sections()["things"]["kinds"])
        alike = [
            (0, own_field(binder.snapshot, self.subject, column.name))
            for column in self.subject.layer.columns
            if singulars(tuple(name_words(column.name)))[-1:] in headers and not column.is_quantity
        ]
        own = [
            one
            for one in binder.candidates(name)
            if one[1].column.kind == "text" and not (one[1].path or one[1].is_key)
        ]
        if binder.subject_cost(name) is None and binder.creature_cost(name) is None:
            return binder.pick_field(own)
        named = binder.by_meaning("species") or binder.by_meaning("common_name")
        said = singular(name.text.lower())  # `work_done`
        alike = alike or [
            (0.3, own_field(binder.snapshot, self.subject, column.name))
            for column in self.subject.layer.columns
            if column.kind == "text"
            and name_words(column.name)[:1] == [said]
            and not column.link
            and column.name != self.subject.layer.key
        ]
        if kind := binder.pick_field(own or named or alike):
            return kind
        raise binder.lacks(f"kind of {name.text}")

    def _is_a_layer_below(self, name: Name) -> bool:
        """For "which Jerseys have had no treatment", where a test already says whose."""
        snapshot, tests = self.binder.snapshot, self.request.tests
        layers = (snapshot.tables[sense.layer] for sense in name.senses if sense.column is None)
        is_described = any(
            option.layer == self.subject.name for test in tests for option in test.options
        )
        is_unnamed = len(self.request.nouns) == 1 and not self.request.spans
        return (
            is_described
            and is_unnamed
            and any(paths_from(snapshot, table).get(self.subject.name) for table in layers)
        )

    def _as_stuff(self, noun: Noun, name: Name) -> list[tuple[float, Field]]:
        """In a layer `feed` that has a column `feed_kg`, "feed" is the amount and not the rows."""
        is_one_row = noun.cues & {"which", "each", "count"} or self.request.has("when", "times")
        as_rows = self.binder.subject_cost(name)
        if name.is_plural or is_one_row or as_rows is None or self.subject.log is None:
            return []
        own = [(cost, held) for cost, held in self.binder.candidates(name) if not held.path]
        return [
            (min(cost, as_rows), held)
            for cost, held in own
            if held.column.is_quantity and cost <= 1.6
        ]

    def _as_stock(self, noun: Noun, name: Name) -> Field | None:
        """ "The most grain" is a silo's stock, though its `grain` says only which."""
        stocks = [
            one for one in self.binder.quantities() if is_stock_held(one.column) and one.column.unit
        ]
        is_stuff = mentions(name.text, sections()["things"]["produce"]) and not name.is_plural
        is_its_kind = any(not (cost or one.path) for cost, one in self.binder.candidates(name))
        is_amount = bool(noun.cues & {"rank", "much"} or noun.stats) and not self.request.has(
            "common"
        )
        return stocks[0] if len(stocks) == 1 and is_stuff and is_its_kind and is_amount else None

    def _is_one_kind(self, name: Name, held: Field) -> bool:
        """ "Fencing jobs" are the rows whose job is fencing, not the different jobs among them."""
        is_stock = mentions(name.text, sections()["things"]["counted"])
        if is_stock and self.subject.layer.meaning("head_count"):
            return False
        return not (held.path or held.column.meaning == "species") and any(
            (option.layer, option.column) == held.address and len(option.values) == 1
            for test in self.request.tests
            if test.end + 1 == name.start
            for option in test.options
        )

    def _are_events(self, noun: Noun, held: Field) -> bool:
        """ "What did treatments cost" is about a log's rows, and not its kinds of `treatment`."""
        are_many = getattr(noun.tag, "is_plural", False) or noun.tag.text.endswith("ed")
        is_own = self.subject.log and not held.path and not name_words(held.column.name)[1:]
        if not (are_many and is_own and mentions(held.column.name, sections()["things"]["events"])):
            return False
        has_figure = any(is_quantity(self.binder.snapshot, one) for one in self.request.nouns)
        asks_kinds = {"which", "each", "by", "distinct", "kinds", "limit", "sorted"}
        asks_kinds |= set() if has_figure else {"what", "show"}
        return not (noun.cues & asks_kinds or self.request.has("common"))

    def _says_whose(self, noun: Noun, held: Field) -> bool:
        """In a layer of vet visits, "vet costs" does not ask who the vet was."""
        is_in_name = (
            not held.path and held.column.name.lower() in name_words(self.subject.name)[:-1]
        )
        is_plural = isinstance(noun.tag, Name) and noun.tag.is_plural
        has_figure = any(is_quantity(self.binder.snapshot, one) for one in self.request.nouns)
        return (
            is_in_name
            and has_figure
            and not is_plural
            and noun.cues <= {"in", "of", "have", "much", "rank"}
        )

    def _names_rows_of(self, sense: Sense) -> bool:
        """ "Treatments" does, and so does "treated", from `treated_on`."""
        dated = self.binder.snapshot.tables[sense.layer].time
        return sense.column is None or (
            dated is not None and sense.column == dated.name and dated.meaning is None
        )

    def _scale(self, noun: Noun, word: Word) -> Mention:
        names = [other.tag for other in self.request.nouns if isinstance(other.tag, Name)]
        is_of_others = bool(names) and all(self.binder.subject_cost(name) is None for name in names)
        of_creatures = any(map(self.binder.creature_cost, names))
        of_creatures |= is_of_others and word.value == "weight" and not holds_events(self.subject)
        of_creatures |= word.value == "size" and self.request.unit == "g"
        if word.value == "size" and units.comparable(self.request.unit, "ha"):
            if area := self.binder.pick_field(self.binder.by_meaning("area")):
                return Mention(noun, "quantity", area)
            raise self.binder.lacks("area")
        above = paths_from(self.binder.snapshot, self.subject)
        for test in self.request.tests:  # "Bark thickness" is not that of trees with a bark sample.
            is_below = test.options and not any(one.layer in above for one in test.options)
            if is_below and test.end + 1 == word.start and word.text.endswith("ness"):
                raise self.binder.lacks(f"“{test.text} {word.text}”")
        held = self.binder.on_scale(word.value, of_creatures)
        is_qualified = held.column.meaning is None and len(split_unit(held.column.name)[0]) > 1
        is_pinned = any(
            one.layer == self.subject.name and not self.subject.layer.column(one.column).link
            for test in self.request.tests
            for one in test.options
        )
        is_said = names or is_pinned or self.request.has("it", "them") or self.request.spans
        is_its_id = any(
            t.name and self.binder.subject_cost(t.name) is not None for t in self.request.tests
        )
        is_of_its_place = (
            word.value == "size" and held.column.meaning == "diameter" and not is_its_id
        )
        is_of_a_log = (is_qualified or holds_events(self.subject)) and self.subject.log
        is_of_a_log = is_of_a_log or (word.value == "age" and holds_events(self.subject))
        if (is_of_a_log and not is_said) or (
            is_of_its_place and not (names or is_pinned or self.request.has("them"))
        ):
            raise unclear("whose figure is meant")  # A raceway's length is not its fish's.
        return Mention(noun, "quantity", held)

    def _time_step(self, noun: Noun, word: Word) -> Mention:
        began = self.subject.layer.meaning("planted") or self.subject.layer.meaning("birth")
        if (
            self.subject.time is None
            and word.value == "year"
            and (years := year_fields(self.binder))
        ):
            is_a_group = noun.makes_groups or self.request.rank is not None
            return Mention(
                replace(noun, tag=Name(text=word.text, start=word.start, end=word.end)),
                "category" if is_a_group else "quantity",
                years[0],
            )
        if (
            self.subject.time is None
            and word.value == "year"
            and began
            and began.is_number
            and not noun.makes_groups
        ):
            return Mention(
                noun, "quantity", own_field(self.binder.snapshot, self.subject, began.name)
            )
        if word.value == "hour" and not noun.cues & {"each", "by", "which", "what"}:
            raise unclear("what to count")
        if self.subject.time is None or word.value == "fortnight":
            raise self.binder.lacks("date of recording")
        dated = own_field(self.binder.snapshot, self.subject, self.subject.time.name)
        return Mention(noun, "step", dated)

    def _is_grade(self, noun: Noun, held: Field) -> bool:
        """ "For each grade": numbers with few values can make groups."""
        is_ranked = self.request.rank is not None or self.request.has("sorted")
        sorts_into = "each" in noun.cues or ("by" in noun.cues and not is_ranked)
        is_picked = (
            "which" in noun.cues and "rank" not in noun.cues and noun is self.request.nouns[0]
        )
        is_picked &= 0 <= noun.tag.start - self.request.said.get("which", 0) <= len("which of the ")
        is_picked &= not self.request.has("them", "which_one") and "limit" not in noun.cues
        sorts_into |= is_picked and is_ranked and len(self.request.nouns) > 1
        sorts_into &= not (
            "each" in noun.cues and "have" in noun.cues and self.request.opening == "which"
        )
        if not sorts_into or noun.stats or self.request.has("classes") or held.column.unit:
            return False
        header = name_words(held.column.name)[0]
        is_one_of_them = singular(header) == noun.tag.text.lower() != header
        if "each" in noun.cues and (is_one_of_them or held.column.meaning == "head_count"):
            # "Catch per trap" does not make groups of the number of `traps`.
            why = f"I cannot divide by “{noun.tag.text}”. Define that as a measure of your own."
            raise UnreadableError(why, Telling.UNDERSTOOD)
        is_a_year = held.column.meaning in ("planted", "birth")
        return is_a_year or len(held.own.classes[1]) <= _MOST_GRADES
