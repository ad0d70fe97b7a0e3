"""A column of species that holds only the second half of each name: `guianensis`."""

from typing import TYPE_CHECKING

import numpy as np

from ...query.fields import Field, own_field
from ...query.query import Group

if TYPE_CHECKING:
    from .draft import Draft


def genus_of(draft: "Draft", held: Field) -> Group | None:
    """The group that tells its species apart, where several genera share one such name."""
    genus = held.table.layer.meaning("genus")
    if held.column.meaning != "species" or genus is None or held.column.link:
        return None
    genera = own_field(draft.binder.snapshot, held.table, genus.name, held.path)
    is_told = any(
        test.field and test.field.column == genus and test.op == "=" and len(test.values) == 1
        for test in draft.filter.tests
    )
    names, kinds = held.own.classes
    pairs = genera.own.classes[0].astype(np.int64) * (len(kinds) + 1) + names
    group = (
        Group(column=draft.binder.ref(genera)) if len(np.unique(pairs)) > len(kinds) + 1 else None
    )
    return None if is_told or group in draft.groups else group
