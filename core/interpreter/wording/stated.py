"""A figure that the project's own procedures give to a formula: "a form factor of 0.42"."""

import re

from ...library.index import lent_with
from ...project.snapshot import Snapshot
from ...words.meanings import TAXA
from ...words.numbers import read_number
from ...words.text import fold

_NAMED = re.compile(r"(?i)\bform factors?\b")
_FACTOR = re.compile(r"(?<![\d.,])0[.,]\d+")
_PARTLY = re.compile(r"(?i)\b(if|unless|except|where|when|was|were|formerly|example|e\.g)\b")


def form_factor(snapshot: Snapshot) -> tuple[float, str] | None:
    """With its document. None unless they give just one, and for all trees alike."""
    library = lent_with(snapshot)
    said = [
        (name, f"{' '.join(passage.header or ())} {sentence}")
        for name, passages in (library.documents() if library else {}).items()
        for passage in passages
        for sentence in re.split(r"(?<=[.;])\s+(?=[A-Z])", passage.text)
        if _NAMED.search(" ".join([passage.heading, *(passage.header or ()), passage.text]))
        if _FACTOR.search(sentence)
    ]
    factors = {read_number(one) for _, text in said for one in _FACTOR.findall(text)}
    if len(factors) != 1 or not (factor := factors.pop()):
        return None
    name, text = said[0]
    is_for_some = _PARTLY.search(text) or _names_some_species(snapshot, fold(text))
    return (factor, name) if _NAMED.search(text) and not is_for_some else None


def _names_some_species(snapshot: Snapshot, text: str) -> bool:
    for table in snapshot.tables.values():
        for column in (one for one in table.layer.columns if one.meaning in TAXA):
            held = [*column.codes.values()] or table.values[column.name].distinct
            named = [any(word in text for word in fold(str(one)).split()) for one in held]
            if any(named) and not all(named):
                return True
    return False
