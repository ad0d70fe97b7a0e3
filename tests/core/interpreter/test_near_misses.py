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
HAULAGE = {
    "landings": "Landing,Stock (t),Fert kg\nSkid 1,400,0\nSkid 2,900,50",
    "loads": """Docket,Date,Landing,Destination,Net wt (t),Wait (min)
L1,2026-03-01,Skid 1,Port,30,20
L2,2026-03-01,Skid 1,Mill,25,95
L3,2026-03-02,Skid 2,Port,40,10""",
    "works": """Job,Landing,Date raised,Date completed
J1,Skid 1,2026-01-05,2026-01-09
J2,Skid 1,2026-02-05,
J3,Skid 2,2026-02-06,""",
    "parts": "Part #,Supplier,Qty on hand\nSP-1,Saro,4\nSP-2,Saro,30\nSP-3,Bell,2",
}
BARNS = {
    "barns": "Barn,Yr Built,Litter,Hens,Strain\nH1,2001,oat hulls,60,Jumbo\n"
    "H2,2010,shavings,40,Italian\nH3,2012,shavings,35,Italian",
    "eggs": """Date,Barn,Eggs collected,Flow (L/s)
2026-04-01,H1,50,2
2026-04-02,H1,30,4
2026-04-02,H2,30,9""",
}
STANDS = {
    "stands": """Stand,Volume m3,Rust,Site class,Phase,Grade
K1,100,positive,A,old,show
K2,300,negative,B,old,pulp
K3,200,negative,A,young,pulp""",
}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    holdings = {"nursery": NURSERY, "street": STREET, "goats": GOATS}
    holdings |= {"haulage": HAULAGE, "barns": BARNS, "stands": STANDS}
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
        ("goats", "what's the head count in Kop?", 2),
        ("haulage", "top 2 skids by total net wt", ["Skid 1", "Skid 2"]),
        ("haulage", "which skids have sent out more than 50 tonnes in total?", ["Skid 1"]),
        ("haulage", "how many loads had a wait of over 1 hour", 1),
        ("haulage", "show loads over 26 t >> what do they add up to?", 70),
        ("haulage", "how many landings got no fert at all?", 1),
        ("haulage", "how many works are still not completed?", 2),
        ("haulage", "give me the Saro part numbers with qty on hand under 20", ["SP-1"]),
        ("haulage", "which parts have fewer than 3 left?", ["SP-3"]),
        ("barns", "on what date did we collect the most eggs?", ["2026-04-02"]),
        ("barns", "rank the strains by total number of hens, biggest first", ["Italian", "Jumbo"]),
        ("barns", "barns built after 2005 that hold at least 11000", None),
        ("barns", "how many barns have had flow under 3 >> which are they?", ["H1"]),
        ("barns", "which barns had flow under 3 on at least one visit", ["H1"]),
        ("goats", "which camps have exactly one goat?", ["Vlei"]),
        ("stands", "top 2 stands for volume", ["K2", "K3"]),
        ("stands", "how many stands tested positive for rust?", 1),
        ("stands", "name the class A stands", ["K1", "K3"]),
        ("stands", "show old stands", ["K1", "K2"]),
        ("stands", "young stands in class A?", ["K3"]),
        ("barns", "highest flow in L/min", 540),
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


def test_a_near_value_is_not_written(holding):
    news = "We re-bedded H2 with rice hulls, update the litter"
    assert answer(holding("barns"), news)["change"] is None


def test_changing_a_docket_leaves_its_number(holding):
    change = answer(holding("haulage"), "L1 got diverted to Mill, change the docket")["change"]
    assert change["summary"] == "Set Destination to Mill for load L1"


def test_a_stocktake_waits_for_approval(holding):
    change = answer(holding("haulage"), "Counted SP-2, there's 28 on the shelf")["change"]
    assert [row["new"]["Qty on hand"] for row in change["rows"]] == [28]


def test_a_figure_stated_for_now_is_no_question(holding):
    change = answer(holding("barns"), "There's 26 hens in H2 now")["change"]
    assert [row["new"]["Hens"] for row in change["rows"]] == [26]
