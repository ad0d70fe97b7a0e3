"""Boils a question's phrases down to a Request. A word with no job makes it unreadable."""

from collections.abc import Sequence
from dataclasses import replace

from ...lexicon.tags import Name, Number, Tag, Unit, Unknown, Word
from ...lexicon.vocabulary import is_listed, roles_of
from ...words import units
from ...words.meanings import TAXA
from ..phrases import (
    ASKING,
    NEGATIVES,
    STAT_OF_END,
    Noun,
    Rank,
    Request,
    Span,
    Telling,
    Test,
    UnreadableError,
    Whereabouts,
    is_word,
    item_at,
    skip,
    stray,
)
from .false_friends import opens_falsely
from .who import only_asks_which, whom

_CUES = (*ASKING, "each", "by", "distinct", "kinds", "lacking", "never", "sorted", "all")
"""Words that say what the next noun is for."""
_OTHER_CUES = {
    "in": "in", "inside": "in", "of": "of", "for": "of",
    "have": "have", "had": "have", "with": "have",
}  # fmt: skip
_VERBS = ("be", "was", "have", "had", "with", "in")
_GLUE = (
    *_VERBS, "of", "for", "and", "comma", "stop", "as", "any", "from", "to", "either", "inside",
    "away",
)  # fmt: skip
_FLAGS = (
    *_CUES, "ever", "latest", "last", "earliest", "first", "now", "density", "common", "classes",
    "versus", "times", "also_this", "only", "there", "it", "them", "these", "remaining",
    "distance", "not", "safe", "unsafe", "too_low", "too_high", "quality", "describe", "counting",
    "limit_word", "required", "ideal", "remedy", "between_censuses", "gap", "stalest", "inclusive",
    "difference", "out_of", "non_empty",
)  # fmt: skip
_SHADES = {
    "latest": ("presently", "lately"), "and": ("plus",),
    "had": ("stocking", "paying", "using", "of_money", "killing"),
    "ever": ("so_far", "in_a_day"), "which": ("which_one",), "have": ("holding",),
    "each": ("for_each",), "common": ("often",), "all": ("both",), "show": ("locating",),
}  # fmt: skip
"""Words that are noted under their shade as well as their role."""
_STUFFS = ("mass", "volume", "duration")
_PICKING = (*STAT_OF_END, "first", "last", "latest", "earliest")
_COMPARATIVES = {"higher": "highest", "lower": "lowest"}
_REFUSALS = {
    "future": "I can only tell what has been recorded, not what will happen.",
    "advice": "I answer from the records. What to do, or why, is a question for your procedures.",
}


def gather(items: Sequence[Tag]) -> Request:
    for role, why in _REFUSALS.items():
        if Word(role) in items:
            raise UnreadableError(why, Telling.FINAL)
    if strangers := [item for item in items if isinstance(item, Unknown)]:
        raise stray(strangers[0])
    if opens_falsely(items):
        raise stray(items[0])
    return _Gatherer(items).gather()


def _is_spread(unit: str) -> bool:
    """Over an area or a volume, as `kg/m3` is. `mg/L` is a unit of its own."""
    return unit not in units.known() and units.kind_of(unit).endswith(("/area", "/volume"))


class _Gatherer:
    """Walks the phrases once. Cues and statistics pile up until a noun takes them."""

    def __init__(self, items: Sequence[Tag]) -> None:
        self.items = items
        self.request = Request(
            opening=items[0].role if items and isinstance(items[0], Word) else ""
        )
        self.cues: set[str] = set()
        self.stats: list[str] = []
        self.ranks: list[tuple[Rank, int]] = []

    def says(self, at: int, *roles: str) -> bool:
        return is_word(self.items, at, *roles)

    def gather(self) -> Request:
        for at, item in enumerate(self.items):
            match item:
                case Name() if self.says(at + 1, "table"):
                    self.request.layer = item
                    self.cues.discard("in")
                case Name() | Word(role="scale" | "step" | "every"):
                    self._take_noun(item, at)
                case Test():
                    self._take_test(item)
                case Whereabouts():
                    self.request.places.append(item)
                case Span():
                    self.request.spans.append(item)
                    self.cues.discard("in")
                case Unit():
                    self._take_unit(item)
                case Number():
                    self._take_number(item, at)
                case Word():
                    self._take_word(item, at)
                case _:
                    raise stray(item)
        is_inverted = len(self.items) > 1 and self.items[1].start > len("where the ")
        is_inverted = is_inverted and not self.request.has(*ASKING) and not self.request.stats
        if (
            self.items
            and is_listed(self.items[0], "asks_where")
            and (self.says(1, *_VERBS) or is_inverted)
        ):
            self.request.said["where"] = 0
        if self.items and is_listed(self.items[0], "asks_whose"):
            self.request.said["whose"] = 0
        if self.says(0, "last") and is_listed(self.items[0], "last_time"):
            self.request.said["when"] = 0
        if isinstance(first := item_at(self.items, 0), Test) and first.negated:
            self.request.said["leaving_out"] = 0
        self._settle_ranks()
        self._settle_which_one()
        return self.request

    def _settle_which_one(self) -> None:
        """ "Of the readings for each pond, which one is highest" asks for a pond."""
        request, at = self.request, self.request.said.get("which_one", 0)
        for i, word in enumerate(self.items):  # "…, which has the lowest"
            is_bare = self.says(i, "which") and self.says(i + 1, "have", "had", "be", "was")
            is_bare |= (
                self.says(i - 1, "comma")
                and word.text.lower().startswith("which ")
                and self.says(i, "with")
            )
            is_bare |= self.says(i, "show") and is_listed(word, "locating")
            at = at or word.start * is_bare
        groups = [noun for noun in request.nouns if "each" in noun.cues and noun.tag.start < at]
        is_tested = any(test.start > at for test in request.tests) and not (
            request.has("count", "much", "share") or request.stats
        )
        if len(groups) == 1 and (request.rank or is_tested):
            others = [
                replace(one, cues=one.cues - {"which"})
                for one in request.nouns
                if one is not groups[0]
            ]
            request.nouns = [Noun(groups[0].tag, frozenset({"which"})), *others]
            request.said = request.without("each")

    def _take_noun(self, tag: Name | Word, at: int) -> None:
        nouns = self.request.nouns
        if self.says(at, "every") and self.says(at - 1, *STAT_OF_END):  # "the highest daily rain"
            nouns.append(Noun(tag, frozenset({"which"})))
            return
        if (
            self.says(at, "every")
            and is_listed(tag, "on_a_usual_day")
            and self.request.has("count", "much")
        ):
            self.request.stats = self.request.stats or ["mean"]  # "How many do we sell a day"
        if self.says(at, "every") or self.says(at + 1, "wise"):
            nouns.append(Noun(tag, frozenset({"each"})))
            self.request.said |= {"each": tag.start} if isinstance(tag, Name) else {}
            return
        if (
            self.says(at - 1, "and", "comma")
            and nouns
            and nouns[-1].tag is item_at(self.items, at - 2)
        ):
            self.cues |= nouns[-1].cues & {"each", "by"} | {"joined"}
        elif self.says(at - 1, "by") and nouns and nouns[-1].tag == tag == self.items[at - 2]:
            nouns.pop()  # "plot by plot"
        elif isinstance(item_at(self.items, at - 1), Name) and tag.start - self.items[
            at - 1
        ].end <= len(" the "):
            self.cues.add("adjoining")
        if only_asks_which(self.items, at):
            self.request.said["which"], self.request.opening = 0, "which"
            return
        if isinstance(tag, Name) and tag.meaning == "person" and at == 0:  # "Who …?"
            self.cues.add("which")
            self.request.said["which"] = tag.start
            if (meant := whom(self.items, tag)) is None:
                return
            tag = meant
        nouns.append(Noun(tag, frozenset(self.cues), tuple(self.stats)))
        self.cues, self.stats = set(), []

    def _take_test(self, test: Test) -> None:
        self.request.tests.append(test)
        if self.cues & {"in", "from", "of"} and (
            self.request.has("count", "much") or self.request.stats
        ):
            self.cues.add("setting")  # "How many birches in spruce stands" counts no stands.
        self.cues -= {"in", "by", "of", "from"}
        if test.unit and _is_spread(test.unit):
            self.request.per = test.unit.split("/")[1]

    def _take_word(self, word: Word, at: int) -> None:
        if word.role == "set" and at == 0 and Word("sorted") in self.items:
            return  # "Put the plots in order"
        if (
            word == Word("stat", "range")
            and getattr(item_at(self.items, at - 1), "op", "") == "between"
        ):
            return  # "In the 40 to 60 cm range"
        for shade in _SHADES.get(word.role, ()):
            if is_listed(word, shade):
                self.request.said[shade] = word.start
        if word.role == "each" and any(
            roles_of(one) & {"it", "them", "these", "with"} for one in word.text.lower().split()
        ):
            self.request.said["also_this"] = word.start  # "Split that by …"
        others = (one for one in self.items if is_word([one], 0, "stat") and one != word)
        if is_listed(word, "adverbs") and any(not is_listed(one, "adverbs") for one in others):
            return  # "The average of A and B together"
        if (
            word.role == "stat"
            and is_listed(word, "closing")
            and self.items[0] == Word("scale", "height")
        ):
            return  # "How tall is it in total"
        if word.role == "it" and word.value:
            self.request.that = word.value
        if word.role == "formula":
            self.request.formulas = list(dict.fromkeys([*self.request.formulas, word.value]))
            self.cues, self.stats = set(), []
        elif word.role == "stat":
            self.request.stats.append(word.value)
            self.stats.append(word.value)
        elif word.role in STAT_OF_END or (word.role in _COMPARATIVES and self._picks_one()):
            self._take_rank(word, at)
        elif self._speaks_of_every_row(at):
            raise UnreadableError(
                "I cannot tell “only” or “all”. Ask how many are not so, or for each kind.",
                Telling.UNDERSTOOD,
            )
        elif word.role == "place" and self.says(skip(self.items, at + 1, 1, "to"), *STAT_OF_END):
            self.request.skip = word.value
        elif word.role == "by_weight":
            self._note("much", word.start)
        elif word.role == "per":
            self.request.per = word.value
        elif self._belongs_to_a_neighbour(word, at):
            return
        elif word.role in (*_FLAGS, *_GLUE) and not self._leads_nowhere(word, at):
            is_lacking = word.role == "not" and self.says(at + 1, "have", "had")
            self._note("lacking" if is_lacking else word.role, word.start)
            # "The grey ones" and "dead teak, list them" need no earlier question.
            if (
                word.role == "them"
                and self._is_described(at)
                and not is_listed(word, "pointing_back")
            ):
                self.request.said["own_rows"] = word.start
        elif word.role == "blank" and is_listed(word, "vacant"):
            self._note("vacant", word.start)
        else:
            raise stray(word)

    def _is_described(self, at: int) -> bool:
        is_told = self.says(at + 1, "with") and isinstance(
            item_at(self.items, skip(self.items, at + 2, 1, "be")), Test
        )
        return (
            is_told
            or bool(self.request.tests)
            or isinstance(item_at(self.items, skip(self.items, at + 1, 1, "in", "from")), Span)
        )

    def _speaks_of_every_row(self, at: int) -> bool:
        """ "Plots with only teak" and "are all the trees healthy" are not just lists."""
        is_last = skip(self.items, at + 1, 1, "stop") == len(self.items)
        if (
            self.says(at, "all")
            and is_last
            and self.says(0, "have", "which")
            and is_listed(self.items[at], "everything")
        ):
            return True  # "Have they paid for everything?"
        if self.says(at, "all") and is_listed(self.items[at], "every_one"):
            is_check = any(self.says(i, "safe", "unsafe") for i in range(len(self.items)))
            asks_whether = at == 1 and self.says(0, "be", "was") and not is_check
            is_everywhere = self.says(at - 1, "in") and self._only_lists()  # "species in all plots"
            return (
                asks_whether
                or is_everywhere
                or (self.request.has("which") and self.says(at - 1, "have", "with"))
            )
        if isinstance(after := item_at(self.items, at + 1), Test) and after.counts:
            return False  # "only one tree"
        has_beside = self.says(at - 1, "have", "had", "with") or self.says(at + 1, "have", "had")
        has_beside |= self.says(at + 1, "in") and self._only_lists()  # "found only in the swamp"
        return self.says(at, "only") and has_beside and bool(self.request.nouns)

    def _only_lists(self) -> bool:
        """Whether it asks which kinds there are, such as species."""
        asked = self.request.nouns[0].tag if self.request.nouns else None
        sums_up = any(is_word([one], 0, "stat", "much", "each", *STAT_OF_END) for one in self.items)
        return getattr(asked, "meaning", None) in TAXA and not (
            sums_up or self.request.has("count", "show")
        )

    def _picks_one(self) -> bool:
        """ "Which plot is bigger" does; "which trees are bigger" leaves out than what."""
        nouns = self.request.nouns
        asked = nouns[0].tag if nouns else None
        is_many = isinstance(asked, Name) and asked.is_plural and asked.text.lower().endswith("s")
        return self.request.has("which") and not is_many

    def _belongs_to_a_neighbour(self, word: Word, at: int) -> bool:
        match word.role:
            case "moves":
                is_placed = isinstance(item_at(self.items, at + 1), Whereabouts)
                return is_placed or self.says(at + 1, "in", "inside", "to")
            case "starting_with":
                return self.says(at + 1, *STAT_OF_END)
            case "first":
                return self.says(at - 1, *STAT_OF_END)
            case "table" | "wise":
                return isinstance(item_at(self.items, at - 1), Name) or self.says(at - 1, "step")
        return False

    def _leads_nowhere(self, word: Word, at: int) -> bool:
        """A "to" must lead to a unit or a value, and an "and" to something; a dash is a pause."""
        if word.role == "away":
            return not any(isinstance(one, Whereabouts) for one in self.items)
        if word.role == "by" and self.ranks:
            return at + 1 == len(self.items) or self.says(at + 1, "stop", "comma")
        if word.role == "and":
            return skip(self.items, at + 1, 1, "stop") == len(self.items)
        if word.role != "to" or not word.text[0].isalpha() or at + 1 == len(self.items):
            return False
        leads_on = isinstance(self.items[at + 1], Unit | Test)
        return not (leads_on or self.says(at + 1, "stop", "count", "stat", "each", "all", "which"))

    def _after(self, start: int) -> Tag | None:
        return next((item for item in self.items if item.start > start), None)

    def _note(self, role: str, start: int) -> None:
        request = self.request
        if role in NEGATIVES and request.has(*NEGATIVES):
            raise UnreadableError(
                "There are too many negatives in that for me to be sure of it.", Telling.SPECIFIC
            )
        if role in ASKING:
            self.cues -= {"in", "of"}
            self.stats = [] if role == "which" else self.stats  # "On average, which …"
        if role in _VERBS:
            self.cues -= {"count", "each", "by"}
            if role in ("have", "had") and request.tests and not request.nouns:
                self.cues -= {"which", "what"}  # "Which Jerseys have …" asks for the Jerseys.
        if role == "from" and request.tests and not request.nouns:
            self.cues = self.cues - {"what", "which"} | {
                "of"
            }  # "What is out of stock from suppliers …"
        if role in ("from", "to") and isinstance(self._after(start), Test):
            self.cues.add("from")
        if role in _CUES or role in _OTHER_CUES:
            self.cues.add(_OTHER_CUES.get(role, role))
        if role in ("be", "was", "have", "had", "counting") and request.has("share"):
            leads_on = any(
                isinstance(one, Test | Whereabouts | Name) and one.start > start
                for one in self.items
            )
            if leads_on or "part" not in request.said:
                request.said["part"] = request.said.get("counting") or start
        elif role == "with" and request.has("share") and request.tests:
            request.said.setdefault("part", start)
        request.said[role] = start

    def _take_unit(self, unit: Unit) -> None:
        request, symbol = self.request, unit.symbol
        if "count" in self.cues:  # "How many kilos" asks for an amount.
            request.said["much"] = request.said.pop("count", 0)
        if not self.cues & {"in", "rank"} and units.kind_of(symbol) in _STUFFS:
            request.said["of_a_stuff"] = unit.start  # "Tonnes in store", as against "in tonnes"
        if _is_spread(symbol):
            symbol, request.per = symbol.split("/")
        if request.unit not in (None, symbol):
            raise stray(unit)
        request.unit = None if symbol == "°" else symbol
        self.cues -= {"count", "in"}

    def _take_number(self, number: Number, at: int) -> None:
        """A number that no comparison took is a class width, a limit or an ID."""
        follows_classes = self.says(at - 2, "classes") and self.says(at - 1, "of")
        if follows_classes or self.says(at + 1, "classes") or self.says(at + 2, "classes"):
            self.request.class_width = number
            return
        is_whole = not number.unit and float(number.value).is_integer() and number.value >= 1
        if is_whole and not number.text.startswith("0") and self._is_a_limit(at):
            self.request.limit = int(number.value)
            self.cues.add("limit")
        elif (
            at
            and is_listed(self.items[at - 1], "all_of")
            and getattr(item_at(self.items, at + 1), "is_plural", False)
        ):
            raise stray(number)  # "In all 50 plots" is not plot 50.
        elif is_whole and number.text.isalpha() and self._only_says_how_many(at):
            return  # "For each of the four plots"
        elif is_whole and number.text[0].isdigit():
            bare_id = Test(values=(number.text,), text=number.text, start=number.start, cost=2)
            self.request.tests.append(bare_id)
        elif all(
            one is number or is_word([one], 0, "and", "also_this", "stop") for one in self.items
        ):
            self.request.tests.append(
                Test(values=(number.value,), unit=number.unit, text=number.text)
            )
        else:
            raise UnreadableError(f"I could not tell what {number.text} is a measure of.")

    def _only_says_how_many(self, at: int) -> bool:
        is_of_each = self.says(at - 1, "of") and self.says(at - 2, "each")
        return is_of_each and isinstance(item_at(self.items, at + 1), Name | Test)

    def _is_a_limit(self, at: int) -> bool:
        """top 3; 3 tallest; show 3 dead trees"""
        items, is_place = self.items, "in" in self.cues
        if self.request.limit is not None:
            return False
        if self.says(at + 1, *_PICKING) or (self.says(at - 1, *_PICKING) and not is_place):
            return True
        ahead = at + 1
        while isinstance(item_at(items, ahead), Test):
            ahead += 1
        is_noun = isinstance(item_at(items, ahead), Name) or self.says(ahead, "step")
        counts_things = is_noun or (ahead > at + 1 and not is_place)
        is_ranked = any(self.says(i, *_PICKING, "sorted") for i in range(len(items)))
        counts_things |= self.says(at - 1, "which") and self.says(
            at + 1, "have", "had", "be", "was"
        )
        return counts_things and (is_ranked or bool(self.cues & {"show", "which"}))

    def _take_rank(self, word: Word, at: int) -> None:
        end = "highest" if word.role in ("highest", "higher") else "lowest"
        only_sorts = self.says(at + 1, "first") or self.says(at - 1, "starting_with")
        kind = item_at(self.items, at + 1)
        if is_listed(word, "commonest") and isinstance(kind, Name) and not kind.is_plural:
            self.request.said.setdefault("common", word.start)
        self.ranks.append((Rank(end, word.value, only_sorts or is_listed(word, "directions")), at))
        if not self.ranks[-1][0].only_sorts:
            self.cues -= {"in"} if word.value == "number" else set()  # "found in the most plots"
            self.cues.add("rank")

    def _ranks_are_statistics(self) -> bool:
        """As in "min, max and average"."""
        are_plain = all(rank.scale == "amount" and not rank.only_sorts for rank, _ in self.ranks)
        return are_plain and any(
            self.says(at + step, "and", "comma") and self.says(at + 2 * step, "stat", *STAT_OF_END)
            for _, at in self.ranks
            for step in (-1, 1)
        )

    def _says_it_again(self, first: int, second: int) -> bool:
        """Whether a pause sets apart a plain ranking that spells out a bare one before it."""
        between = self.items[first + 1 : second]
        is_paused = any(is_word([one], 0, "comma") or is_listed(one, "pauses") for one in between)
        is_plain = getattr(self.items[second], "value", "") in ("amount", "number")
        is_named = isinstance(item_at(self.items, second + 1), Name)
        is_bare = not isinstance(self.items[first + 1], Name)
        return is_paused and is_plain and is_named and is_bare

    def _settle_ranks(self) -> None:
        request = self.request
        if self._ranks_are_statistics():
            request.stats += [STAT_OF_END[rank.end] for rank, _ in self.ranks]
            request.nouns = [Noun(noun.tag, noun.cues - {"rank"}) for noun in request.nouns]
            return
        # In "top 3 smallest", "top" only brings in the number.
        found = [rank for rank, at in self.ranks if not is_listed(self.items[at], "heads_a_list")]
        found = found or [rank for rank, _ in self.ranks]
        chosen = [rank for rank in found if not rank.only_sorts] or found
        plain = [rank for rank in found if rank.scale != "merit"]
        places = [at for _, at in self.ranks]
        if len(found) == len(chosen) == 2 and self._says_it_again(*places[-2:]):
            plain = chosen = chosen[1:]  # "The emptiest, fewest stems"
        told = [rank for rank in chosen if rank.scale == "amount"]
        if (
            len(chosen) == 2
            and len(told) == 1
            and chosen[0].end == chosen[1].end
            and any(self.says(at - 1, "comma") for rank, at in self.ranks if rank is told[0])
        ):
            chosen = told  # "The finest fleece, lowest micron"
        if plain and len(set(chosen)) == 2 and len(set(plain)) == 1:  # "the worst (lowest)"
            chosen = [rank for rank in chosen if rank.scale != "merit"]
        if len(set(chosen)) > 1 or len({rank.end for rank in plain}) > 1:
            raise UnreadableError(
                "That ranks by two things at once. Ask about one at a time.", Telling.SPECIFIC
            )
        if chosen:
            is_explained = chosen[0].scale == "merit" and plain  # "the worst, lowest first"
            request.rank = Rank(plain[0].end, "amount") if is_explained else chosen[0]
