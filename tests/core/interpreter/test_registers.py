"""A register with a link and a date looks like a log, but each of its rows still stands."""

import pytest

from support import imported

FILES = {
    "tanks": "tank,aerators\nK-1,0\nK-2,2\nK-3,1\n",
    "lots": "lot,tank,strain,stocked_on,fish_count\n"
    "L1,K-1,red,2026-01-05,100\nL2,K-1,blue,2026-02-05,200\n"
    "L3,K-2,red,2026-03-05,400\nL4,K-2,red,2026-04-05,800\n",
    "losses": "date,tank,morts\n2026-06-01,K-1,6\n2026-06-02,K-1,6\n2026-06-01,K-2,9\n",
}


@pytest.fixture
def hatchery(empty, tmp_path):
    for name, text in FILES.items():
        (tmp_path / f"{name}.csv").write_text(text)
        imported(empty, tmp_path / f"{name}.csv")
    return empty


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("how many fish in total", [[1500]]),
        ("fish count by strain", [["blue", 200], ["red", 1300]]),
        ("lots per tank", [["K-1", 2], ["K-2", 2], ["K-3", 0]]),
        ("how many tanks have no aerators", [[1]]),
        ("tanks with more than 10 morts in total", [["K-1", 12]]),
    ],
)
def test_answers(hatchery, question, rows):
    assert hatchery.ask(question).report()["table"]["rows"] == rows
