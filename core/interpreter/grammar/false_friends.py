"""Words that are idle in most places, but not in these. Each refuses the tagging that has it so."""

from collections.abc import Sequence
from dataclasses import replace

from ...lexicon.keys import STAND_IN
from ...lexicon.tags import Days, Name, Named, Number, Tag, Unit, Word
from ...lexicon.vocabulary import is_a_participle, is_listed, phrases, roles_of, sections
from ..phrases import ASKING, STAT_OF_END, is_word, item_at, skip, stray
from .sentence import Sentence


def refuse_false_friends(line: Sentence, tags: Sequence[Tag]) -> None:
    for at, tag in enumerate(tags):
        if _lacks_its_object(tags, at):
            raise stray(tag)
    for at, item in enumerate(line.items):
        if any(
            rule(line, at) for rule in (_is_a_state, _compares, _is_a_verb, _is_a_noun, _is_a_mob)
        ):
            raise stray(item)


def opens_falsely(items: Sequence[Tag]) -> bool:
    """No question opens "does that", or with a "when" that asks nothing, or with "put"."""
    if is_word(items, 0, "be"):
        return is_word(items, 1, "with") and is_word(items, 2, "had", "have", "was", "be")
    if is_word(items, 0, "with") and is_listed(items[0], "asks_whose"):
        whose = item_at(items, 1)  # "Whose cattle" asks for an owner.
        return isinstance(whose, Name) and any(not (s.column or s.cost) for s in whose.senses)
    if is_word(items, 0, "with"):
        asks = any(is_word([one], 0, *ASKING, "stat", *STAT_OF_END) for one in items)
        return "when" in roles_of(items[0].text.lower()) and (
            is_word(items, 1, "was", "be") or not asks
        )
    return (
        is_word(items, 0, "had") and is_listed(items[0], "moving") and Word("sorted") not in items
    )


def _lacks_its_object(tags: Sequence[Tag], at: int) -> bool:
    """ "Marked dead" is dead, but "were marked" is something of its own."""
    if (
        is_word(tags, at, "filler")
        and is_listed(tags[at], "a_thing_too")
        and is_word(tags, at - 1, "kinds", "lacking")
    ):
        return True  # "No work", "type of work"
    if at == 0 and is_listed(tags[0], "taking") and any(is_listed(one, "run_out") for one in tags):
        return is_word(tags, 0, "filler")  # "Take it out of the list" asks nothing.
    if (
        is_word(tags, at, "filler")
        and is_listed(tags[at], "taking")
        and is_word(tags, at - 1, "with")
    ):
        return is_word(tags, at + 1, "compare", "between")  # "Houses that take over 900 birds"
    is_one = is_word(tags, at - 1, "each") or (
        at > 0
        and (is_listed(tags[at - 1], "also_a_number") or is_listed(tags[at - 1], "indefinite"))
    )
    if is_word(tags, at, "filler") and is_listed(tags[at], "a_visit_too") and is_one:
        return True  # "On one check"
    if not (is_word(tags, at, "filler") and is_listed(tags[at], "need_an_object")):
        return False
    if is_word(tags, at - 1, "article"):
        return True  # "A flagged visit"
    after = skip(tags, at + 1, 1, "article", "filler")
    is_said = isinstance(item_at(tags, after), Named | Number) or is_word(
        tags,
        after,
        "as",
        "compare",
        "compare_on",
        "blank",
        "with",
        "for",
        "highest",
        "lowest",
        "by",
    )
    describes = isinstance(item_at(tags, at + 1), Name) and not is_word(tags, at - 1, "filler")
    is_said |= describes and (  # "scored BCS 3"
        isinstance(item_at(tags, at + 2), Number) or is_word(tags, at + 2, "compare", "between")
    )
    return not is_said and (describes or is_word(tags, at - 1, "be", "was"))


def _is_a_state(line: Sentence, at: int) -> bool:
    """are in use; are running; are off feed; are left"""
    word = line.at(at)
    is_last = skip(line.items, at + 1, 1, "stop", "now", "latest") == len(line.items)
    if line.says(at, "have", "had") and not word.value:
        is_going_on = line.says(at - 1, "be") and word.text.endswith("ing")
        is_close = at > 0 and word.start == line.at(at - 1).end + 1
        return is_last and is_close and (is_going_on or line.says(at - 1, "in"))
    is_told = line.says(at - 1, "be", "was") or (at == 1 and isinstance(line.at(0), Named))
    return is_told and line.says(at, "from", "had") and is_listed(word, "states")


def _compares(line: Sentence, at: int) -> bool:
    """up on last week; going up in pond A; the same paddock as"""
    if (
        line.says(at, "of")
        and is_listed(line.at(at), "run_out")
        and line.is_quantity(line.at(at - 1))
    ):
        return line.is_quantity(line.at(at + 1))  # "The hatch rate out of eggs set"
    whole = line.at(skip(line.items, at + 2, 1, "of"))
    if line.says(at, "as") and line.says(at + 1, "share") and line.is_quantity(whole):
        # "Seedlings as a percentage of seeds sown" is one column over another.
        return line.is_quantity(line.at(at - 1)) and line.at(at - 1) != whole
    if (line.says(at, "be") or line.says(at - 1, "be", "what")) and is_listed(
        line.at(at), "run_out"
    ):
        return line.is_quantity(line.at(skip(line.items, at + 1, 1, "of")))  # "are out of stock"
    if line.says(at + 1, "of") and line.says(at, "ever", "lacking"):
        # "No of readings" denies nothing, and "since the start of" is not "ever".
        return is_listed(line.at(at), "before_of")
    if line.says(at, "also_this") and isinstance(line.at(at + 1), Name):
        return line.says(at + 2, "as")
    is_against = line.says(at - 1, "moves") or isinstance(line.at(at + 1), Days)
    return is_listed(line.at(at), "set_against") and is_against


def _is_a_verb(line: Sentence, at: int) -> bool:
    """The "do" of "how many visits did Ann do" is no dissolved oxygen."""
    noun = line.at(at)
    is_stranded = line.says(at, "to") and isinstance(line.at(at + 1), Days) and noun.text.isalpha()
    if (
        is_stranded
        and is_listed(line.at(0), "relative")
        and not any(isinstance(one, Days | Number) for one in line.items[:at])
    ):
        return is_listed(
            noun, "towards"
        )  # "Who did we ship to yesterday" is not "up to yesterday".
    if line.says(at, "sorted") and is_listed(noun, "a_sale_too"):  # "the biggest order"
        is_led = line.follows_an_article(at) or line.says(
            at - 1, "single", "highest", "lowest", "each"
        )
        return is_led and not line.says(at + 1, "of", "by", "from")
    if (
        line.says(at, "highest", "lowest")
        and is_listed(noun, "lasting")
        and line.says(at - 1, "was")
    ):
        return True  # "Has been here the longest" is no length.
    if (
        isinstance(noun, Name)
        and isinstance(line.at(at + 1), Days)
        and "in" in roles_of(noun.text.lower().split()[-1])
    ):
        return (
            " " in noun.text and line.says(1, "was") and line.is_layer(noun)
        )  # "did she weigh in April"
    if line.says(at + 1, "for") and is_listed(
        replace(noun, text=f"{noun.text} for"), "selling_for"
    ):
        return line.says(at + 2, "compare", "between")
    if line.says(at, "every") and line.says(at + 1, "with"):  # "had a day with" groups nothing.
        return True
    if line.says(at, "had") and is_listed(noun, "growing"):
        return not any(
            isinstance(line.at(at + step), Named) for step in (-1, 1)
        )  # "Leases that grow oysters"
    if line.says(at, "count") and at and line.says(at - 1, "them", "each"):
        return (
            is_listed(noun, "a_count")
            and not isinstance(line.at(at + 1), Name | Named)
            and is_listed(line.at(at - 1), "before_a_count")
        )
    if line.says(at, "have") and line.says(at - 1, "count") and line.says(at + 1, "was", "had"):
        return noun.text.endswith("s")  # The "runs" of "how many runs were made" is no verb.
    if line.says(at, "lacking") and is_listed(noun, "needing"):
        return isinstance(line.at(at + 1), Named)  # "Need a permit" does not deny the permit.
    if at == 0 and isinstance(noun, Named) and noun.text.isalpha() and line.says(1, "all"):
        return True  # "Cull all the trees" is an order.
    if line.says(at, "highest") and is_listed(noun, "most_of_a_kind"):
        return getattr(line.at(at + 1), "is_plural", False)  # "The most big trees" counts them.
    if line.says(at, "stat") and is_listed(noun, "all_of"):  # "In all plots" is no total.
        return line.is_layer(line.at(at + 1)) and line.at(at + 1).start == noun.end + 1
    if at == 0 and line.says(0, "had") and is_listed(noun, "repeats"):
        return True
    if line.says(at, "in") and noun.text.lower().startswith("grow"):  # "grow in diameter"
        return line.is_quantity(line.at(at + 1)) and not line.is_layer(line.at(at + 1))
    if line.says(at, "scale") and is_listed(noun, "a_noun_too"):  # "the 11 August weighing"
        return line.says(0, "delete") and not isinstance(line.at(at + 1), Number)
    if (
        isinstance(noun, Named)
        and line.says(at - 1, "by", "each")
        and isinstance(line.at(at + 1), Name)
    ):
        return all(one.cost >= 2 for one in noun.options)  # "By rice variety" is not `rice only`.
    if line.says(at - 1, "for") and is_listed(noun, "on_offer"):
        return True
    is_do = isinstance(noun, Name) and noun.text.islower() and "be" in roles_of(noun.text)
    follows_did = any(is_listed(one, "before_a_subject") for one in line.items[:at])
    is_counted = (line.says(0, "count") or line.says(1, "share")) and not line.says(
        1, "times", "step"
    )
    return is_do and follows_did and is_counted and not line.says(at + 1, "moves", "compare", "had")


def _is_a_noun(line: Sentence, at: int) -> bool:
    """which truck carried it; how many fields had potash; sheep test under 18"""
    word, is_asked_for = line.at(at), line.says(at - 1, "which", "count")
    if (
        isinstance(word, Name)
        and "filler" in roles_of(word.text)
        and line.says(at + 1, "in", "inside")
    ):
        return (
            at > 1 and line.at(at - 1).text.endswith("s") and line.says(at - 2, "which", "count")
        )  # "Which snags stand in"
    if line.says(at, "count") and line.says(at - 1, "count"):
        return word.text.endswith("s")  # "How many counts"
    if line.says(at, "set") and is_listed(word, "nouns_too") and at:  # "1,860 lb hand picked"
        return isinstance(line.at(at - 1), Name | Unit) or line.says(at - 1, "in", "which", "with")
    if line.says(at, "record") and line.says(0, "delete"):
        return isinstance(line.at(at + 1), Name)  # "Remove all log entries" is about a log.
    if (
        line.says(at, "times")
        and line.is_quantity(line.at(at - 1))
        and line.is_quantity(line.at(at + 1))
    ):
        return not line.says(at - 2, "count")  # "Vials times doses" is a product.
    if (
        isinstance(word, Name)
        and "lacking" in roles_of(word.text.lower().split()[0])
        and " " in word.text
    ):
        return (
            line.says(at - 1, "have", "with")
            and not line.says(at + 1, "compare", "between", "of")
            and not isinstance(line.at(at + 1), Number)
        )  # "has no drake count"
    if at == 0 and isinstance(word, Name) and is_listed(word, "a_count"):
        return line.has_idle_after(0)  # "Count the plots", beside `tree_counts`
    if line.says(at, "describe"):
        return is_asked_for and any(isinstance(one, Named | Number) for one in line.items)
    if isinstance(word, Word) and word.role == "had" and word.value:
        return (
            is_asked_for
            and line.says(at + 1, "had", "have", "was", "be")
            and not (is_a_participle(word.text.lower()) or line.has_idle_after(at))
        )
    is_a_row = isinstance(word, Name) and bool(word.sorts) and not (word.senses or word.is_plural)
    return (
        is_a_row
        and at == 2
        and line.is_layer(line.at(1))
        and (line.says(0, "count", "which") and line.says(3, "compare"))
    )


def _is_a_mob(line: Sentence, at: int) -> bool:
    """ "The herd" may be the cows, but "the biggest herd" is no cow."""
    noun = line.at(at)
    if not line.is_layer(noun) or any(sense.cost < STAND_IN for sense in noun.senses):
        return False
    layers = [line.snapshot.tables[one.layer].layer for one in noun.senses if one.column is None]
    is_one_each = any(one.meaning("sex") or one.find("breed") for one in layers) and not any(
        one.meaning("head_count") or one.noun in _things("holders") for one in layers
    )
    is_a_group = noun.text.lower().removesuffix("s") in _things("groups")
    is_one_of_several = noun.is_plural or line.says(at - 1, "highest", "lowest", "each", "which")
    return is_one_each and is_a_group and is_one_of_several


def _things(sort: str) -> list[str]:
    return [" ".join(key) for key in phrases(sections()["things"][sort])]
