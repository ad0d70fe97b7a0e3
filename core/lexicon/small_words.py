"""Settles, by their neighbours, the small words that are also names: plot A, DO, 12 in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .tags import Name, Named, Number, Tag, Unit, Word
from .vocabulary import phrases, roles_of, sections

SMALL_ROLES = frozenset(
    ("article", "be", "was", "in", "to", "as", "by", "or", "and", "of", "for", "it", "lacking")
)
_FOLLOW_AN_AMOUNT = {"in", "with", "be", "scale", "or_more"}
_BEFORE_A_NOUN = {"article", "highest", "lowest", "of", "for", "all", "any", "show", "stat"}
_FOLLOW_A_NOUN = {
    "have", "had", "be", "was", "with", "in", "by", "compare", "from", "lacking", "between", "each",
    "higher", "lower", "scale",
}  # fmt: skip
_FOLLOW_A_VERB = {"filler", "article", "them", "these", "it", "not", "any", "all"}


def _roles(tags: Sequence[Tag]) -> set[str]:
    return {tag.role for tag in tags if isinstance(tag, Word)}


@dataclass(frozen=True)
class Spot:
    """One word in its place."""

    said: str
    before: Sequence[Tag]
    """Every tag that ends where it starts."""
    last_word: str | None
    next_word: str | None
    is_first: bool
    is_shouted: bool
    """The whole question is in capitals."""

    def settle(self, tags: list[Tag]) -> list[Tag]:
        """Those of the word's tags that fit here."""
        roles = _roles(tags)
        units: list[Tag] = [tag for tag in tags if isinstance(tag, Unit)]
        is_an_id = self._is_stressed and any(isinstance(tag, Named) for tag in tags)
        if is_an_id and not self._follows_a_number:  # Plot M3 is no cubic metre.
            tags = [tag for tag in tags if tag not in units]
        elif units and (self._is_letter or roles):
            if not self._suits_a_unit(roles):
                tags = [tag for tag in tags if tag not in units]
            elif self._must_be_a_unit(roles):
                return units
        is_carried = (self.said.lower(),) in phrases(sections()["values"]["carried"])
        if is_carried and "in" in _roles(self.before) and (self._ends_a_phrase or self._next_roles):
            return []
        if "step" in roles and "each" in _roles(self.before):  # "Per day", beside a column `day`
            tags = [tag for tag in tags if not (isinstance(tag, Name) and tag.meaning == "date")]
        is_an_order = not self.before or self._next_roles & {"filler", "article", "all"}
        if "show" in roles and is_an_order:
            return [tag for tag in tags if isinstance(tag, Word)]  # "Show me", beside a grade
        named = next((tag for tag in tags if isinstance(tag, Named)), None)
        if named and (roles & {*SMALL_ROLES, "filler"} or self._is_letter):
            if self._must_be_a_value(named):
                return [tag for tag in tags if not isinstance(tag, Word)]
            if roles and self._ends_a_phrase and self._is_letter:
                return [named]
            is_closed = self._ends_a_phrase or bool(self._next_roles & {"for", "in"})
            if roles and not (is_closed and _roles(self.before) & {"be", "to"}):
                tags = [tag for tag in tags if tag is not named]
        noun = next((tag for tag in tags if isinstance(tag, Name)), None)
        is_a_layer = noun and noun.is_plural and any(not (s.column or s.cost) for s in noun.senses)
        is_exact = noun and any(not (s.column or s.cost) for s in noun.senses)
        if (
            noun
            and is_exact
            and "count" in roles
            and "article" in _roles(self.before)
            and self._ends_a_phrase
        ):
            return [noun]  # "in the tally"
        if noun and is_a_layer and roles & SMALL_ROLES and self._is_no_verb:
            return [replace(noun, cost=0)]  # "How many does are there"
        return self._noun_or_word(noun, tags) if noun and roles & SMALL_ROLES else tags

    @property
    def _is_letter(self) -> bool:
        return len(self.said) == 1

    @property
    def _next_roles(self) -> set[str]:
        return roles_of(self.next_word or "")

    @property
    def _ends_a_phrase(self) -> bool:
        return not self.next_word or bool(self._next_roles & {"stop", "comma", "and", "or"})

    @property
    def _follows_a_number(self) -> bool:
        ends_an_id = any(isinstance(tag, Named) for tag in self.before)
        is_spelt = self.said == "in" and (self.last_word or "").isalpha()  # "is that one in?"
        return any(isinstance(tag, Number) for tag in self.before) and not (ends_an_id or is_spelt)

    @property
    def _is_no_verb(self) -> bool:
        """None ends a question or comes before another: "how many does have we"."""
        is_led = self._follows_a_number or _roles(self.before) & _BEFORE_A_NOUN
        is_led = is_led or (
            "count" in _roles(self.before) and (self.next_word or "").endswith("ed")
        )
        is_led = is_led or (self.next_word,) in phrases(sections()["meanings"]["birth"])
        is_led = is_led or (self.next_word,) in phrases(sections()["shades"]["polite"])
        return bool(is_led or self._ends_a_phrase or self._next_roles & _FOLLOW_A_NOUN)

    @property
    def _is_stressed(self) -> bool:
        """In capitals that are not just those of a sentence's start."""
        opens = self.is_first and self._is_letter and self.next_word
        is_always_so = (self.said.lower(),) in phrases(sections()["shades"]["always_capitals"])
        return self.said.isupper() and not (self.is_shouted or is_always_so or opens)

    def _suits_a_unit(self, roles: set[str]) -> bool:
        """ "M" is a metre only after a number, "in" or "per"; "in" is an inch only at the end."""
        is_led = self._follows_a_number or bool(_roles(self.before) & {"in", "each", "or"})
        is_closed = self._ends_a_phrase or bool(self._next_roles & _FOLLOW_AN_AMOUNT)
        is_closed |= self._follows_a_number and len(self.said) > 2  # "21 days of age"
        is_asked = self.said.lower() == "hours" and (
            self.is_first or _roles(self.before) & {"count", "stat", "in", "highest", "lowest"}
        )
        is_one = "article" in _roles(self.before) and "scale" in self._next_roles  # "a year old"
        is_led = is_led or is_one or self.next_word == "/"
        return bool(is_asked) or (is_led and (is_closed or roles <= {"share"}))

    def _must_be_a_unit(self, roles: set[str]) -> bool:
        is_symbol = self._follows_a_number or (self._is_letter and self.said.islower())
        is_plain = "in" in roles or self.said.islower() or not roles
        return is_symbol and is_plain and "share" not in roles

    def _must_be_a_value(self, named: Named) -> bool:
        if self._is_stressed and not self._follows_a_number:
            return True
        if len(self.said) > 3 and self.said.lower().endswith("s") and self._is_no_verb:
            return True
        # In "trees a metre tall", the "a" is not one of the trees.
        is_article = self.said.islower() and not self._ends_a_phrase
        nouns = [t for t in self.before if isinstance(t, Name) and not (t.is_plural and is_article)]
        follows_its_name = any(
            sense.layer == option.layer and sense.column in (None, option.column)
            for noun in nouns
            for sense in noun.senses
            for option in named.options
        )
        return follows_its_name and (self._is_letter or self._ends_a_phrase or self._is_stressed)

    def _noun_or_word(self, noun: Name, tags: list[Tag]) -> list[Tag]:
        """ "DO in pond A", as against "do we have"."""
        if noun.meaning and self._is_stressed:
            return [replace(noun, cost=0)]
        has_a_subject = (self.last_word,) in phrases(sections()["shades"]["subjects"])
        if (
            noun.meaning
            and noun.senses
            and not (has_a_subject or self._next_roles & _FOLLOW_A_VERB)
        ):
            words = [replace(tag, cost=2) for tag in tags if isinstance(tag, Word)]
            return [replace(noun, cost=0), *words]
        return tags if noun.senses and not noun.meaning else [t for t in tags if t is not noun]
