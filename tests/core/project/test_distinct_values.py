import numpy as np
import pytest

from fieldhand.core.project.values import Values


@pytest.mark.parametrize(
    "codes",
    [
        [0, 1, 2, 3, 4, 5, 6, 7],
        [0, 1, 2, -1, -1, -1, -1, -1],
        [0, 0, 0, 0, 0, 0, 1, 2, 3],
        [-1, -1, -1, -1, -1, -1, 0, 1, 2, 3],
        [],
    ],
    ids=["tags", "blanks and deleted tags", "late variety", "blank start", "empty"],
)
def test_a_glance_at_the_first_rows_agrees_with_a_full_count(codes):
    tags = np.array([f"T{number}" for number in range(8)], dtype=object)
    column = Values("text", np.array(codes, dtype=np.int32), tags)
    for most in range(10):
        assert column.has_more_distinct_than(most) == (len(set(codes) - {-1}) > most)
