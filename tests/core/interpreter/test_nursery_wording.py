"""Readings that look right and are not: a verb that is also a header, a state at the last visit."""

import pytest

from support import answer

from .holdings import check, opened_on_demand

NURSERY = {
    "nurseries": "Nursery,Ward,Year Logged,Capacity\nMwayi,Lobi,1987,900\nDzuwa,Lobi,2001,500\n"
    "Tiyese,Mayani,1990,700",
    "batches": """Batch,Nursery,Species,No. of seedlings alive,Wood density (g/cm3),Weight kg
SB1,Mwayi,Mango,400,0.6,2
SB2,Mwayi,Senna,300,0.4,9
SB3,Dzuwa,Mango,100,0.7,5""",
    "handouts": """Date given out,Nursery,Species,No. given out
2026-05-02,Mwayi,Mango,40
2026-05-09,Dzuwa,Mango,25
2026-05-09,Dzuwa,Senna,10""",
}
STREET = {
    "trees": "Tree,Species,Height m\nT1,ash,10\nT2,oak,\nT3,yew,4",
    "inspections": """Date,Tree,Risk
2026-01-05,T1,high
2026-01-05,T2,high
2026-04-05,T1,low
2026-04-05,T3,low""",
}
GOATS = {
    "camps": "Camp,Veld\nKop,good\nVlei,poor\nBos,good",
    "goats": "Tag,Camp,Famacha,Sex\nG1,Kop,4,doe\nG2,Kop,,doe\nG3,Vlei,5,buck",
    "shearing": """Date,Tag,Fleece kg,Style
2026-02-01,G1,1,kempy
2026-02-01,G2,4,super
2026-02-02,G3,5,super""",
}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    holdings = {"nursery": NURSERY, "street": STREET, "goats": GOATS}
    yield from opened_on_demand(tmp_path_factory, holdings)


@pytest.mark.parametrize(
    ("name", "turns", "expected"),
    [
        ("nursery", "how many mango seedlings have we given out?", 65),
        ("nursery", "how many nurseries were logged before 1995?", 2),
        ("nursery", "nurseries in order of capacity, biggest first", ["Mwayi", "Tiyese", "Dzuwa"]),
        ("nursery", "lightest wood density we have", 0.4),
        ("nursery", "how many seedlings can the farm hold?", 2100),
        ("street", "how many trees were high risk at their most recent inspection?", 1),
        ("street", "which tree numbers are ash?", ["T1"]),
        ("street", "how many trees are over 5 m >> of those, which are ash?", ["T1"]),
        ("street", "what's the gap between the tallest and the shortest tree", 6),
        ("street", "ash and yew together make how many trees?", 2),
        ("goats", "what percentage of fleeces were kempy?", 100 / 3),
        ("goats", "how many goats scored 4 or 5 on famacha?", 2),
        ("goats", "who needs a famacha done", ["G2"]),
        ("goats", "head count for each camp that has goats in it", {"Kop": 2, "Vlei": 1}),
        ("goats", "goats by camp, not counting the empty ones", {"Kop": 2, "Vlei": 1}),
        ("goats", "whose goats have the most shearings?", None),
    ],
)
def test_questions(holding, name, turns, expected):
    check(holding(name), turns, expected)


@pytest.mark.parametrize(
    "order", ["take tree T2 off the record", "take T2 out of the inventory, it's a double entry"]
)
def test_taking_one_off(holding, order):
    change = answer(holding("street"), order)["change"]
    assert (change["layer"], change["deleted"]) == ("trees", 1)


def test_cutting_one_out_never_deletes_the_others(holding):
    change = answer(holding("nursery"), "we've cut out SB2, delete it")["change"]
    assert change is None or change["deleted"] == 1


def test_a_number_is_no_species(holding):
    assert answer(holding("nursery"), "set the species of SB1 to 2225")["change"] is None
