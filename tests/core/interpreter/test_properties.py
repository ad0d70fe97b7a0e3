"""Two promises: a reading says exactly its Query, and no word of a question is ever dropped."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldhand.core.interpreter.parser import Parser
from fieldhand.core.interpreter.phrases import UnreadableError
from fieldhand.core.project.project import Project
from fieldhand.core.query.normalising import normal_form
from fieldhand.core.query.query import Query
from fieldhand.core.query.reading import read
from support import TODAY

from .random_queries import Maker

QUESTIONS = [
    "How many Teak trees are in plot A?",
    "please , what percentage of teak is dead",
    "average height of living trees over 30 cm in feet",
    "which plots have more than 15 trees",
    "which plots have both teak and mahogany",
    "the 3 tallest trees in each plot",
    "trees within 20 m of the stream",
    "how far is T014 from pond A",
    "lowest pH in pond B in May",
    "total feed per pond last week",
    "how many days since pond B was fed",
    "is pond B safe",
    "biomass of pond B , and how many fish are in pond A ?",
    "what is 15 % of 2400",
    "mark T014 as dead",
    "set the height of T019 to 22.4 m",
    "delete the readings with oxygen under 3.2",
]
QUALIFIERS = [
    "flowering", "organic", "uphill", "shaded", "unfenced", "northern", "quarantined", "zorbic",
    "with cankers", "that lean", "before dawn", "under warranty", "not grafted", "if ripe",
]  # fmt: skip


@pytest.fixture(scope="module")
def snapshot(farm_file):
    with closing(Project(farm_file)) as project:
        return project.snapshot


def parsed(parser, text):
    return [parser.readings(part, None)[0] for part in parser.parts(text)]


@settings(max_examples=100)
@given(random=st.randoms(use_true_random=True))
def test_a_reading_parses_back_to_its_query(snapshot, random):
    query = Maker(random).query()
    [reading] = parsed(Parser(snapshot, TODAY, query.selected), read(snapshot, query))
    assert normal_form(snapshot, Query(**reading.arguments)) == normal_form(snapshot, query)


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_unknown_qualifier_is_never_dropped(snapshot, question):
    parser, words = Parser(snapshot, TODAY), question.split()
    assert parsed(parser, question)
    for at in range(len(words) + 1):
        for qualifier in QUALIFIERS[at % 3 :: 3]:
            with pytest.raises(UnreadableError):
                parsed(parser, " ".join([*words[:at], qualifier, *words[at:]]))


@given(random=st.randoms(use_true_random=True), qualifier=st.sampled_from(QUALIFIERS))
def test_nor_is_one_dropped_from_a_reading(snapshot, random, qualifier):
    query = Maker(random).query()
    words = read(snapshot, query).split()
    words.insert(random.randint(0, len(words)), qualifier)
    with pytest.raises(UnreadableError):
        parsed(Parser(snapshot, TODAY, query.selected), " ".join(words))
