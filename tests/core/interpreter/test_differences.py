"""Differences between two things, against pandas on the sample's own files."""

import pandas as pd
import pytest

from fieldhand.resources import FOLDER
from support import answer

TREES = pd.read_csv(FOLDER / "sample" / "trees.csv").set_index("tag")
READINGS = pd.read_csv(FOLDER / "sample" / "readings.csv")
FEED = pd.read_csv(FOLDER / "sample" / "feed_log.csv").groupby("pond").feed_kg.sum()
HEIGHTS = TREES.groupby("species").height_m.mean()
PH = READINGS.sort_values("date").groupby("pond").ph.last()


@pytest.mark.parametrize(
    ("question", "figures", "one", "other"),
    [
        ("how much taller is T001 than T002", TREES.height_m, "T001", "T002"),
        ("how much thinner is T003 than T004?", TREES.dbh_cm, "T003", "T004"),
        ("difference in mean height between teak and meranti", HEIGHTS, "Teak", "Meranti"),
        ("how much more feed did pond A get than pond B", FEED, "A", "B"),
        ("how much higher is the pH in pond A than in pond C", PH, "A", "C"),
        ("what is the difference between the pH of pond A and pond B", PH, "A", "B"),
    ],
)
def test_a_difference_names_the_greater(farm, question, figures, one, other):
    report = answer(farm, question)
    assert report["value"] == pytest.approx(abs(figures[one] - figures[other]))
    assert report["text"].startswith(f"The figure for {figures[[one, other]].idxmax()} is greater")


@pytest.mark.parametrize(
    "question",
    [
        "difference in height",
        "difference between dbh and height of T001",
        "difference in dbh and height between T001 and T002",
        "how much more feed in June than in May",
        "how much taller is T001 than T002 or T003",
        "how much taller is T001 than T999",
        "trees taller by far than T001",
    ],
)
def test_a_difference_needs_one_figure_of_two_things(farm, question):
    assert answer(farm, question)["status"] == "declined"


def test_a_statistic_of_the_first_few_says_which(farm):
    report = answer(farm, "mean height of the 5 shortest teak")
    shortest = TREES[TREES.species == "Teak"].height_m.nsmallest(5)
    assert report["value"] == pytest.approx(shortest.mean())
    assert report["text"].startswith("For the 5 Teak trees with the lowest height, the average is")
