"""The grammar of what a cell holds: no height, remarks that mention fungus."""

from dataclasses import replace
from typing import Any

from ...lexicon.tags import CREATURES, Name, Quoted, Word
from ...lexicon.vocabulary import is_a_participle, is_listed, roles_of
from ..phrases import Test, skip, stray
from .comparing import is_stock
from .sentence import Sentence, about


def _is_column(line: Sentence, name: Any) -> bool:
    is_scale = isinstance(name, Word) and name.role == "scale"
    is_only_stock = is_stock(name) and all(
        sense.cost > 2 for sense in getattr(name, "senses", ()) if sense.column != CREATURES
    )
    return is_scale or (
        line.names_column(name, lambda column: True) and not (line.is_layer(name) or is_only_stock)
    )


def _is_a_last_date(line: Sentence, name: Any) -> bool:
    """`last_thinned`, which is blank where that was never done."""
    tables = line.snapshot.tables
    return line.names_column(name, lambda column: column.is_time) and all(
        (held := tables[sense.layer].values.get(sense.column or "")) is not None
        and held.blank.any()
        and not tables[sense.layer].log
        for sense in name.senses
    )


def _holds_the_word(line: Sentence, name: Any, word: str) -> bool:
    senses = name.senses if isinstance(name, Name) else ()
    if line.names_column(name, lambda column: word.lower() in column.codes.values()):
        return True
    held = (line.snapshot.tables[one.layer].values.get(one.column or "") for one in senses)
    return any(
        one is not None and one.kind == "text" and word.lower() in one.by_identity for one in held
    )


def _is_rows(line: Sentence, at: int) -> bool:
    return isinstance(name := line.at(at), Name) and bool(name.sorts)


def join_not_yet(line: Sentence, at: int) -> int | None:
    """Jobs that are "not completed" have no `date_completed`."""
    end = skip(line.items, at + 1, 1, "was")
    deed = line.at(end)
    is_last = skip(line.items, end + 1, 1, "stop") >= len(line.items)
    if not (line.says(at, "not", "lacking") and deed and is_last and is_a_participle(deed.text)):
        return None
    name = line.name_for(("date", deed.text.lower())) or line.name_for((deed.text.lower(), "date"))
    tables = line.snapshot.tables
    held = (tables[one.layer].values.get(one.column or "") for one in name.senses) if name else ()
    if name and name.meaning != "date" and any(one is not None and one.blank.any() for one in held):
        return line.put(at, end + 1, Test(name=name, op="blank"))
    return None


def join_blank(line: Sentence, at: int) -> int | None:
    """no height; height is missing; with a height"""
    is_undone = line.says(at, "never") and line.says(skip(line.items, at + 1, 1, "was"), "scale")
    done = line.at(skip(line.items, at + 1, 1, "was"))
    is_undone |= line.says(at, "never") and _is_a_last_date(line, done)
    if line.says(at, "blank", "lacking") or is_undone:  # "never weighed"
        end = skip(line.items, at + 1, 1, "any", "have", "it", "them", "was")
        end += line.says(end, "had") and (
            is_listed(line.at(end), "of_entries") or line.speaks_of_entries
        )
        name = line.at(end)
        if (
            line.says(end + 1, "from")
            and isinstance(line.at(end + 2), Test)
            and line.is_quantity(name)
            and end > at + 1
        ):
            del line.items[at + 1 : end + 2]  # "Didn't get their seed from Samudra"
            line.items[at] = replace(line.at(at), role="not")
            return None
        unlinked = (
            (line.says(at, "blank") or line.speaks_of_entries)
            and line.names_column(name, lambda column: True)
            and not name.is_plural
        )
        if _is_rows(line, end + 1) and line.snapshot.find(name.text) is not None:
            if not line.is_quantity(name):
                return None
            raise stray(name)  # "No milk record" is a row that is lacking, and not a nought.
        is_entered = end > at + 1 and line.speaks_of_entries and line.is_quantity(name)
        if _is_column(line, name) or unlinked or is_entered:
            end += 1 + _is_rows(line, end + 1)
            if (
                is_listed(line.at(at), "vacant")
                and name.text.endswith("s")
                and line.is_quantity(name)
            ):
                raise stray(line.at(at))  # "Empty trays" may be blanks or zeros.
            if is_listed(line.at(at), "vacant") and _holds_the_word(line, name, line.at(at).text):
                raise stray(line.at(at))
            is_unwritten = line.speaks_of_entries and line.names_column(
                name, lambda c: bool(c.unit)
            )
            if is_listed(line.at(at), "nought") and line.is_quantity(name):
                return line.put(at, end, about(Test(values=(0,)), name))
            if (
                line.says(end, "count")
                and is_listed(line.at(end), "an_id")
                and line.is_quantity(name)
            ):
                is_unwritten, end = True, end + 1  # "no weaned number"
            is_unwritten |= is_listed(replace(name, text=name.text.split()[-1]), "an_id")
            is_unwritten |= is_listed(line.at(at), "unwritten")
            op = "blank" if line.says(at, "blank") or is_unwritten else "none"
            return line.put(at, end, about(Test(op=op), name))
    if line.says(at, "blank", "filled"):
        lead = skip(line.items, at - 1, -1, "be", "was", "not", "with")
        negated = line.says(at - 1, "not") != line.says(at, "filled")
        lead -= _is_rows(line, lead) and _is_column(line, line.at(lead - 1))
        # "Which paddocks are empty" is not about their names.
        is_asked_for = line.is_layer(line.at(lead)) and (
            lead == 0 or line.says(lead - 1, "which", "what", "count", "show", "any", "share", "of")
        )
        if is_listed(line.at(at), "vacant") and _holds_the_word(
            line, line.at(lead), line.at(at).text
        ):
            raise stray(line.at(at))  # A gut may be recorded as empty.
        if line.names_column(line.at(lead), lambda column: True) and not is_asked_for:
            is_never = "never" in roles_of(
                line.at(at).text.lower().split()[0]
            ) and line.names_column(line.at(lead), lambda c: bool(c.sense and not c.sense.adds))
            op = "none" if is_never else "blank"
            return line.put(lead, at + 1, Test(name=line.at(lead), op=op, negated=negated))
    return None


def join_contains(line: Sentence, at: int) -> int | None:
    """remarks mention "fungus" """
    lead = skip(line.items, at - 1, -1, "be", "not", "with", "lacking")
    word, given = line.at(at), line.at(at + 1)
    is_quoted = line.says(at, "have", "with") and isinstance(given, Quoted)
    if line.says(at, "contains", "mentioned") or is_quoted:
        # "mention harvest in their notes"; "harvest mentioned in the notes"
        said = at - 1 if word.role == "mentioned" else at + 1
        column = skip(line.items, max(at, said) + 1, 1, "in", "them", "it")
        is_text = line.names_column(line.at(column), lambda one: one.kind == "text")
        if is_text and line.says(max(at, said) + 1, "in") and line.at(said):
            test = Test(
                name=line.at(column), op="contains", values=(line.at(said).text.strip('"“”'),)
            )
            return line.put(min(at, said), column + 1, test)
    if line.says(at, "contains") and line.is_layer(line.at(lead)):
        raise stray(word)
    is_verb = line.says(at, "contains") or (line.says(at, "have") and isinstance(given, Quoted))
    if is_verb and given and line.names_column(line.at(lead), lambda column: column.kind == "text"):
        text = given.value if isinstance(given, Quoted) else given.text
        negated = any(line.says(i, "not", "lacking") for i in range(lead, at))
        return line.put(
            lead, at + 2, Test(name=line.at(lead), op="contains", values=(text,), negated=negated)
        )
    if line.says(at, "contains"):
        raise stray(word)
    return None
