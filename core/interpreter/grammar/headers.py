"""A header whose words the question has pulled apart: "head were stocked", for `Head Stocked`."""

from dataclasses import replace

from ...lexicon.tags import Name, Sense
from ...words.meanings import split_unit
from ...words.text import name_words, singular, stem
from ..phrases import skip
from .sentence import Sentence


def join_header(line: Sentence, at: int) -> int | None:
    end = skip(line.items, at + 1, 1, "be", "was", "in")
    one, other = line.at(at), line.at(end)
    is_a_word = isinstance(other, Name) or line.says(end, "had", "have", "remaining")
    if not ((isinstance(one, Name) or line.says(at, "remaining")) and is_a_word and end <= at + 2):
        return None
    said = {_root(one.text), _root(other.text)}
    senses = tuple(
        Sense(table.name, column.name, 0.3)
        for table in line.snapshot.tables.values()
        for column in table.layer.columns
        if (column.is_quantity or column.kind == "text") and len(said) == 2
        if said == set(map(_root, split_unit(column.name)[0]))
    )
    is_apart = other.start > one.end + 1
    name = Name(senses, is_plural=getattr(one, "is_plural", False))
    return line.put(at, end + 1, name) if senses and is_apart else None


def join_scale(line: Sentence, at: int) -> int | None:
    """ "How high is the fence", for `fence_ht_m`."""
    end = skip(line.items, at + 1, 1, "be", "was")
    noun = line.at(end)
    if not (line.says(at, "scale") and isinstance(noun, Name)) or line.is_layer(noun):
        return None
    whole = line.name_for((*name_words(noun.text), line.at(at).value))
    is_its = whole and line.is_quantity(whole) and any(one.cost < 1 for one in whole.senses)
    if whole and is_its:
        line.items[at:end] = [replace(line.at(at), role="what", value=None)]
        line.put(at + 1, at + 2, whole)
    return None


def _root(word: str) -> str:
    return stem(singular(word.lower()))
