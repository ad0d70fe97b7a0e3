"""A header whose words the question has pulled apart: "head were stocked", for `Head Stocked`."""

from dataclasses import replace

from ...lexicon.keys import PART
from ...lexicon.tags import Name, Sense
from ...words.text import name_words, singular
from ..phrases import skip
from .sentence import Sentence


def join_header(line: Sentence, at: int) -> int | None:
    end = skip(line.items, at + 1, 1, "be", "was", "in")
    one, other = line.at(at), line.at(end)
    if not (isinstance(one, Name) and isinstance(other, Name) and at + 1 < end <= at + 2):
        return None
    said = {singular(name.text.lower()) for name in (one, other)}
    shared = [
        Sense(sense.layer, sense.column, 0.3)
        for sense in one.senses
        if sense.column and sense.cost >= PART and len(said) == 2
        if said <= set(map(singular, name_words(sense.column)))
    ]
    return (
        line.put(at, end + 1, replace(one, senses=tuple(shared), meaning=None)) if shared else None
    )
