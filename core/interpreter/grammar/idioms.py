"""Turns of speech whose words lack their usual roles, put plainly before the rest is read."""

from dataclasses import replace
from datetime import time

from ...lexicon.keys import STAND_IN
from ...lexicon.tags import Clock, Days, Name, Named, Number, Unit, Word
from ...lexicon.vocabulary import is_listed, phrases, roles_of, sections
from ...words import units
from ...words.text import singular
from ..phrases import (
    Telling,
    Test,
    UnreadableError,
    covering,
    is_word,
    skip,
    stray,
)
from . import degrees
from .sentence import Sentence


def _participle(line: Sentence, at: int) -> int | None:
    """In a question, "lines set deeper than 2 m" changes nothing."""
    is_asked = line.says(0, "which", "what", "count", "much", "show", "scale", "stat")
    is_set = line.says(at, "set") and is_listed(line.at(at), "also_a_participle")
    is_done = line.says(at - 1, "was") and isinstance(line.at(at + 2), Days)  # as eggs are
    if is_asked and at and is_set and not is_done:
        line.items[at] = replace(line.at(at), role="be")
        line.is_edit = False
    elif is_asked and at and line.says(at, "record") and not is_listed(line.at(0), "deeds"):
        # "How many hours did she log"
        line.items[at] = replace(line.at(at), role="had")
    return None


def _told_as_done(line: Sentence, at: int) -> int | None:
    """ "We moved X to pen 2" wants the records to follow. "Cows moved to pen 2" does not.

    "Drop", likewise, leaves something out only as a sentence's first word.
    """
    if at == 0 and line.says(0, "has_set") and line.items[-1].text != "?":
        line.items[0] = replace(line.at(0), role="set")
        line.is_edit = True
    done = skip(line.items, 1, 1, "was", "have")
    is_to_be_kept = line.says(done, "has_set") and any(
        line.says(i, "record", "set") for i in range(len(line.items))
    )
    is_one_row = (
        isinstance(line.at(0), Named)
        and not line.at(0).text.isalpha()
        and " " not in line.at(0).text
    )
    is_news = (
        is_one_row
        and line.says(done, "has_set")
        and line.says(done + 1, "to", "in")
        and line.items[-1].text != "?"
    )
    is_to_be_kept = (is_to_be_kept and done > 1) or is_news
    if at == 0 and isinstance(line.at(0), Named) and is_to_be_kept:
        line.items[: done + 1] = [replace(line.at(done), role="set"), line.at(0)]
        line.is_edit = True  # "A5 was moved to pen 2, please record it"
    if at == 0 and is_listed(line.at(0), "entering") and line.is_layer(line.at(1)):
        line.items[0] = replace(line.at(0), role="record", value=None)  # "Put on the feed sheet"
    last = skip(line.items, len(line.items) - 1, -1, "stop")
    last = next((i - 1 for i in range(len(line.items)) if line.says(i, "comma")), last)
    is_handed = (
        line.says(last - 1 - isinstance(line.at(last - 1), Name), "to")
        and isinstance(line.at(last), Named)
        and line.items[-1].text != "?"
    )
    is_one = isinstance(line.at(1), Named) or (
        (line.says(1, "all") or line.is_layer(line.at(1))) and isinstance(line.at(2), Named)
    )
    is_one |= (
        line.says(1, "all") and line.is_layer(line.at(2)) and not line.says(3, "had", "filler")
    )
    is_one |= line.says(1, "all") and line.says(2, "of") and isinstance(line.at(3), Named)
    if (
        at == 0
        and is_listed(line.at(0), "handing")
        and is_handed
        and is_one
        and not line.has_idle_after(0)
    ):
        line.items[0], line.is_edit = replace(line.at(0), role="set"), True  # "Give P5 to Ann"
    is_a_command = any(line.says(i, "delete", "set", "clear") for i in range(len(line.items)))
    if (
        line.says(at, "leave_out")
        and at == skip(line.items, 0, 1, "and", "now")
        and not is_a_command
    ):
        line.items[at] = replace(line.at(at), role="except")
    return None


def _everywhere(line: Sentence, at: int) -> int | None:
    """ "Over the whole site" compares nothing."""
    is_over = line.says(at, "compare") and is_listed(line.at(at), "spanning")
    is_last = line.at(at + 1) is None or line.says(at + 1, "stop", "comma")
    things = line.at(at + 1 + isinstance(line.at(at + 1), Named))
    are_many = isinstance(things, Name) and things.is_plural and not line.is_quantity(things)
    if is_over and (
        (are_many and line.has_idle_after(at))
        or line.says(at + 1, "all")
        or (is_last and line.has_idle_after(at))
    ):
        line.items[at] = replace(line.at(at), role="in", value=None)
    return None


def _list_of(line: Sentence, at: int) -> int | None:
    """ "Off the trap list" names the layer, and asks for no list."""
    is_list = line.says(at, "which") and is_listed(line.at(at), "a_register")
    is_led = any(line.says(i, "delete", "set", "add", "record") for i in range(at))
    is_led |= line.says(at - 2, "in", "from")
    if is_list and is_led and line.is_layer(line.at(at - 1)):
        line.items[at] = replace(line.at(at), role="table")
    return None


def _said_for_nothing(line: Sentence, at: int) -> int | None:
    """The "forest" of "private forest", and the "down" of "has no weight down"."""
    is_a_sort = isinstance(line.at(at - 1), Named) and line.is_spare(at, "sort_word")
    is_unwritten = line.says(at, "entered") and any(line.says(i, "lacking") for i in range(at))
    is_a_cell = line.is_spare(at, "cell") and line.names_column(line.at(at - 1), lambda _: True)
    is_a_cell |= is_listed(line.at(at), "a_grade") and _is_of_words(line, line.at(at - 1))
    is_a_cell |= line.is_edit and line.is_spare(at, "throughout")  # "Rename it everywhere"
    is_hyphened = line.at(at).text == "-" and isinstance(line.at(at - 1), Named)
    if not (
        is_unwritten
        or is_a_cell
        or is_a_sort
        or (is_hyphened and line.is_spare(at + 1, "sort_word"))
    ):
        return None
    line.speaks_of_entries |= is_unwritten
    del line.items[at]
    return at


def _is_of_words(line: Sentence, name: object) -> bool:
    is_text = line.names_column(name, lambda column: column.kind == "text")
    return is_text and not (line.is_layer(name) or line.is_quantity(name))


def _way_round(line: Sentence, at: int) -> int | None:
    """ "How much fence would go round it once" is no forecast, and asks for nothing near."""
    is_supposed = line.says(at, "future") and is_listed(line.at(at), "supposing")
    is_idle = is_supposed or line.says(at, "near", "once") or line.at(at) == Word("scale", "length")
    if is_idle and any(getattr(one, "meaning", None) == "perimeter" for one in line.items):
        del line.items[at]
        return at
    return None


def _pronoun(line: Sentence, at: int) -> int | None:
    """In "the trees who have only one stem", "who" asks nothing and "one" is a number."""
    word = line.at(at)
    is_relative = is_listed(word, "relative") and isinstance(line.at(at - 1), Name | Named)
    if is_relative and line.says(at + 1, "have", "be", "was", "had"):
        line.items[at] = Word("with", **covering([word]))
    is_counting = at == 0 or line.says(at - 1, "only", "compare", "by", "with", "have", "in")
    is_one = line.says(at, "them") and is_listed(word, "also_a_number")
    if is_one and is_counting and isinstance(line.at(at + 1), Name):
        raise stray(word)
    return None


def _in_a_unit(line: Sentence, at: int) -> int | None:
    """ "Put that in tonnes" records nothing."""
    if line.says(at, "record") and isinstance(line.at(at + 1), Unit):
        line.items[at] = replace(line.at(at), role="in")
    return None


def _rate(line: Sentence, at: int) -> int | None:
    """ "The empty rate" is the share that is empty."""
    if isinstance(line.at(at - 1), Named) and line.is_spare(at, "rate"):
        line.items[at - 1 : at + 1] = [Word("share", **covering([line.at(at)])), line.at(at - 1)]
    return None


def _lasting(line: Sentence, at: int) -> int | None:
    """In "how long does a dive last", it is a verb."""
    is_verb = line.says(at, "last") and not isinstance(line.at(at + 1), Name | Test | Number)
    if is_verb and line.at(0) == Word("scale", "length"):
        line.items[at] = replace(line.at(at), role="be")
    return None


def _breakdown(line: Sentence, at: int) -> int | None:
    """ "Break down the cages by fouling" makes groups of the fouling alone."""
    is_a_verb = line.says(at, "each") and is_listed(line.at(at), "breaking_down")
    if (
        is_a_verb
        and isinstance(line.at(at - 1), Name)
        and not line.is_quantity(line.at(at - 1))
        and not line.is_layer(line.at(at - 1))
    ):
        line.items[at - 1 : at + 1] = [line.at(at), line.at(at - 1)]  # "The vitality breakdown"
        return at + 1
    if is_a_verb and any(line.says(i, "by") for i in range(at + 2, len(line.items))):
        is_asked = any(
            is_word([one], 0, "count", "much", "stat") or line.is_quantity(one)
            for one in line.items
        )
        line.items[at : at + 1] = [] if is_asked else [replace(line.at(at), role="count")]
    return None


def _herd_size(line: Sentence, at: int) -> int | None:
    """ "How big is the herd" asks how many, where each row is one animal."""
    if line.at(at + 1) == Word("scale", "size") and _is_the_herd(line, line.at(at)):
        line.items[at : at + 2] = [replace(line.at(at + 1), role="count", value=None), line.at(at)]
    noun = line.at(skip(line.items, at + 1, 1, "be", "of"))
    if line.at(at) == Word("scale", "size") and _is_the_herd(line, noun):
        line.items[at : line.items.index(noun)] = [replace(line.at(at), role="count", value=None)]
    return None


def _is_the_herd(line: Sentence, noun: object) -> bool:
    if not (isinstance(noun, Name) and line.is_layer(noun)) or noun.is_plural:
        return False
    is_loose = all(sense.cost >= STAND_IN for sense in noun.senses)
    return is_loose and (noun.text.lower(),) in phrases(sections()["things"]["groups"])


def _names_of(line: Sentence, at: int) -> int | None:
    """ "The names of the buyers" are the buyers."""
    is_names = getattr(line.at(at), "meaning", None) == "identifier" and line.says(at + 1, "of")
    if (
        is_names
        and is_listed(line.at(at), "names")
        and _is_of_words(line, line.at(at + 2))
        and line.at(at + 2).is_plural
    ):
        return line.put(at, at + 2, Word("which"))
    return None


def _amount_of(line: Sentence, at: int) -> int | None:
    """ "The amount of fry" is not the column of money that is called `amount`."""
    what = line.at(at + 2)
    is_stuff = line.says(at + 2, "had") or (
        isinstance(what, Name) and not line.is_layer(what) and not _is_of_words(line, what)
    )
    if is_listed(line.at(at), "amounts") and line.says(at + 1, "of") and is_stuff:
        del line.items[at : at + 2]
        return at
    return None


def _mornings(line: Sentence, at: int) -> int | None:
    """ "How many mornings" counts days, however many readings each had."""
    part = line.at(at + 1)
    if line.says(at, "count") and isinstance(part, Clock) and part.text.endswith("s"):
        if part.until and time() < part.until < part.at:
            raise UnreadableError("A night has two dates. Ask how many days.", Telling.UNDERSTOOD)
        line.items.insert(at + 1, Word("step", "day", **covering([part])))
    return None


def _which_is(line: Sentence, at: int) -> int | None:
    """At the start, "which has" asks, and does not describe."""
    word = line.at(at)
    if (
        at == 0
        and line.says(0, "with")
        and len(said := word.text.lower().split()) == 2
        and "which" in roles_of(said[0])
    ):
        verb = "have" if "have" in roles_of(said[1]) else "be"
        line.items[:1] = [
            replace(word, role="which"),
            replace(word, role=verb, start=word.start + 1),
        ]
    return None


def _who_are(line: Sentence, at: int) -> int | None:
    """ "Who are the top customers" asks for customers, not for whoever else the rows name."""
    if (
        at == 0
        and is_listed(line.at(0), "relative")
        and line.says(1, "highest", "lowest")
        and line.has_idle_after(0)
        and not getattr(line.at(2), "is_plural", True)
    ):
        line.items.insert(1, Word("be", **covering(line.items[:1])))  # "Who's our best …"
    if (
        at == 0
        and is_listed(line.at(0), "relative")
        and line.says(1, "be", "was")
        and not is_listed(line.at(1), "before_a_subject")
    ):
        named = next((one for one in line.items[2:] if not _only_ranks(one)), None)
        is_a_row = line.is_layer(named) and (
            named is line.at(skip(line.items, len(line.items) - 1, -1, "stop"))
            or line.says(2, "highest", "lowest")
        )
        is_a_row |= isinstance(named, Name) and (singular(named.text.lower()),) in phrases(
            sections()["things"]["callings"]
        )
        if (isinstance(named, Name) and is_a_row and len(line.items) > 3) or (
            isinstance(named, Name)
            and any(
                s.column
                and not s.cost
                and (column := line.snapshot.tables[s.layer].layer.find(s.column))
                and column.meaning == "person"
                for s in named.senses
            )
        ):
            line.items[0] = Word("which", **covering(line.items[:1]))
    return None


def _only_ranks(tag: object) -> bool:
    return isinstance(tag, Number) or (
        isinstance(tag, Word) and tag.role in ("highest", "lowest", "latest")
    )


def _clear_of(line: Sentence, at: int) -> int | None:
    if line.says(at, "clear_of"):
        line.items[at : at + 1] = [replace(line.at(at), role=role) for role in ("not", "touching")]
    return None


def _below_zero(line: Sentence, at: int) -> int | None:
    """In "make tag 7 -40 mm", the stroke is a minus sign and not a "to"."""
    sign, number = line.at(at), line.at(at + 1)
    is_signed = sign.text == "-" and isinstance(number, Number) and number.start == sign.end
    if line.is_edit and is_signed and at and line.at(at - 1).end < sign.start:
        line.items[at + 1] = replace(number, value=-number.value)
    return None


def _between_kinds(line: Sentence, at: int) -> int | None:
    """ "Compare the heights between the plots" """
    noun = line.at(at + 1)
    is_last = skip(line.items, at + 2, 1, "stop") == len(line.items)
    if at == 0 and line.says(0, "between") and isinstance(noun, Named):
        line.items[0] = replace(line.at(0), role="of")  # "Between A and B, which is bigger"
    if line.says(0, "versus") and line.says(at, "between") and isinstance(noun, Named):
        line.items[at] = replace(line.at(at), role="for")
    if line.says(0, "versus") and line.says(at, "between") and isinstance(noun, Name) and is_last:
        line.items[at] = replace(line.at(at), role="each")
    return None


def _cause(line: Sentence, at: int) -> int | None:
    """ "What did they die of" is not how many died."""
    noun = line.at(at)
    is_dying = isinstance(noun, Name) and noun.meaning == "deaths" and is_listed(noun, "dying")
    if is_dying and line.says(0, "what") and line.says(at + 1, "of", "from"):
        raise UnreadableError("No cause of death is recorded.", Telling.SPECIFIC)
    return None


def _measured_noun(line: Sentence, at: int) -> int | None:
    """Beside `shell_mm` and `fleece_kg`, "shell size" and "the fleeces weigh" name one column."""
    scale = line.at(at + 1).value if line.says(at + 1, "scale") else None
    kind = {"size": "length", "thickness": "length", "length": "length", "weight": "mass"}.get(
        scale or ""
    )
    fits = line.names_column(
        line.at(at), lambda c: units.kind_of(c.unit or "") == kind and not c.meaning
    )
    return line.put(at, at + 2, line.at(at)) if fits and not line.is_layer(line.at(at)) else None


def _how_often(line: Sentence, at: int) -> int | None:
    if line.says(at, "how_often"):
        line.items[at : at + 1] = [replace(line.at(at), role=role) for role in ("count", "times")]
    return None


def another_number(line: Sentence, at: int) -> int | None:
    """ "Make that 550" asks the last question again, with this in place of its number."""
    figure = 2 + line.says(2, "compare", "highest", "lowest")
    rest = line.items[2 : skip(line.items, figure + 1, 1, "stop")]
    is_said = at == 0 and line.says(0, "set") and is_listed(line.at(0), "repeats")
    is_bare = rest == line.items[2:] and (
        isinstance(line.at(figure), Number | Unit) or line.says(figure, "stat")
    )
    if is_said and is_bare and line.says(1, "it", "with"):
        line.items[:2] = [Word("also_this", **covering(line.items[:2]))]
        line.is_edit = False
    return None


IDIOMS = (
    degrees.in_one, degrees.direction, _told_as_done, _everywhere, _list_of, degrees.how_extreme,
    _said_for_nothing, _pronoun, _way_round, _in_a_unit, _rate, _participle, _lasting,
    degrees.single, _cause, _how_often, _measured_noun, degrees.no_more_than, degrees.than_the_rest,
    _herd_size, _names_of, _between_kinds, _amount_of, _mornings, _clear_of, _below_zero, _which_is,
    _who_are, degrees.as_far_as, degrees.on_one_day, degrees.rise, _breakdown,
)  # fmt: skip
