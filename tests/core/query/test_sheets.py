import csv
import io
import random

import numpy as np
import pytest

from fieldhand.core.project.values import Values
from fieldhand.core.query.result import ResultColumn
from fieldhand.core.query.sheets import inert, spreadsheet_text
from fieldhand.core.query.sorting import sorted_rows
from fieldhand.core.words.text import natural_order


@pytest.mark.parametrize(
    ("letters", "start"),
    [("aAbZ_ -./00129", ""), ("aÉéßs樹😀 0019", ""), ("0019a", "1" * 28), ("ab019", "note " * 30)],
)
@pytest.mark.parametrize("descending", [False, True])
def test_many_texts_sort_as_a_few_do(letters, start, descending):
    chance = random.Random(1)
    cells = [start + "".join(chance.choices(letters, k=chance.randint(1, 9))) for _ in range(9000)]
    values = Values.of("text", [None, *cells])
    rank = {word: at for at, word in enumerate(sorted(dict.fromkeys(cells), key=natural_order))}
    expected = [*sorted(cells, key=rank.get, reverse=descending), None]
    assert values.take(sorted_rows(values, descending)).cells() == expected


def test_many_rows_are_copied_cell_for_cell():
    cells = {
        "text": ["=1+1", 'a\t"b"', None, "Teak"],
        "real": [0.1, None, 1e15, -2.5],
        "date": ["2026-01-02", None, "2025-12-31", "2026-01-02"],
    }
    columns = [ResultColumn(kind, kind, Values.of(kind, some)) for kind, some in cells.items()]
    rows = np.random.default_rng(1).integers(0, 4, 12_000)
    copied = csv.reader(io.StringIO(spreadsheet_text(columns, rows)), delimiter="\t")
    expected = [[inert(some[row]) for some in cells.values()] for row in rows]
    assert list(copied) == [list(cells), *expected]
