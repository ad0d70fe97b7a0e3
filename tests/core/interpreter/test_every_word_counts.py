"""Questions with a word that could be passed over, or taken for something else."""

import pytest

from support import answer

from .holdings import HOLDINGS, build, check, opened_on_demand


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    yield from opened_on_demand(tmp_path_factory, HOLDINGS)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("how many items are kept in the shop zone", 3),
        ("total qty received of K-1", 50),
        ("qty of K-1 sold", 10),
        ("total qty of K-1", None),
        ("how many sales", 2),
        ("no of movements with qty under 10", 3),
        ("how often was the qty under 10? Number of movements please", 3),
        ("how many deliveries since the start of May", 2),
        ("how many deliveries since the start of the month", 1),
        ("how many deliveries from 3 May onwards", 1),
        ("sales value by clerk", {"Ana": 9, "Bo": 6}),
        ("total value written off", 48),
        ("number of SKUs per category", {"feed": 2, "seed": 2}),
        ("items under 1.50 a kg", ["K-1", "K-4"]),
        ("how many kg came in the most recent delivery of K-1", 50),
        ("how many deliveries in May", 1),
        ("deliveries over 60 kg", ["D1"]),
        ("how many packs of Alba on hand", 7),
        ("which drenches are over $200 a pack", ["Alba"]),
        ("which drench has the shortest WHP", ["Bora"]),
        ("how many drenches have a latency under 12 hours", 1),
    ],
)
def test_a_store(holding, turns, expected):
    check(holding("store"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("mean birthweight of the March born kids", 4),
        ("Alpines in their first lactation, how many?", 1),
        ("how many goats have we not got a lactation number for", 1),
        ("how many woolly goats >> how many of them are Saanen goats", None),
        ("goats in Flat, list them", ["G3", "G4"]),
        ("how many goats, I want to see horned ones", None),
        ("got horns, how many goats", None),
        ("how many goats are coded", None),
        ("how many goats are drawn", None),
        ("maybe tomorrow, delete G1", None),
        ("average birth weight where 1 was stillborn", 2.6),
        ("how many days old is Y1", 89),
        ("which kid is the longest", ["Y3"]),
        ("any male goats in Flat? list them", ["G3"]),
        ("list Alpine females or Saanen males", None),
        ("list female Alpines or female Saanens", ["G1", "G2", "G4"]),
        ("out of G1 and G3, which has the highest total cost", ["G1"]),
        ("average lactose for the Alpines", None),
        ("how many kiddings had no stillborns", 2),
        ("who is in Top paddock", ["G1", "G2"]),
        ("how many wormings were done on females", 2),
        ("which doe is the heaviest", ["G2"]),
        ("how many kiddings were weaned last month", 1),
        ("what weight was K2 when it was born", 2.6),
        ("top 2 kiddings by birth weight", ["K3", "K1"]),
        ("average GFW for each year", {"2025": 3, "2026": 4}),
        ("which goats have been treated 2 times or more", ["G1"]),
        ("the vet's asking how many Saanen goats we have", 2),
        ("list the males so I can ring the abattoir", ["G3"]),
        ("average weight of the Saanen goats >> female goats only", 70),
    ],
)
def test_a_herd(holding, turns, expected):
    check(holding("herd"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("how many members are without a phone (phone)", 1),
        ("how many plots have volume above 230 m3/ha", 1),
        ("average haul in miles", 15),
        ("plot with the lowest fence", None),
        ("how many sal are marked", 2),
        ("how many sal in the 90 to 120 cm girth class", 1),
        ("how many sal in the 90 to 120 cm girth class, inclusive", 2),
        ("how many bija in the 90 to 120 cm girth class", 1),
        ("what share of the total kilos was fodder", 56.25),
        ("what is the wood density of teak", None),
        ("what have the log sales brought in from each buyer", None),
        ("members with no phone number", ["M2"]),
        ("how many logs in total did Mill buy", 40),
        ("total volume sold by the members from Ban Na", 13),
        ("how many members are over 60 years old", None),
        ("who is our newest member", None),
        ("how many stands are older than 80 years", 2),
        ("standing volume per hectare in stand S2", 180),
        ("how many trees have bark thinner than 7 mm", 2),
        ("I need the tree numbers of everything over 65 cm girth", ["T1", "T4"]),
        ("list every teak or neem", ["T1", "T2", "T4"]),
        ("top 2 members by total firewood collected", ["M2", "M1"]),
        ("royalty in the last 30 days", 185),
    ],
)
def test_woods(holding, turns, expected):
    check(holding("woods"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("which ponds were stocked in November 2025", ["P1"]),
        ("average morts per check in the grow-out ponds", 2.75),
        ("which pond was stocked first", ["P1"]),
        ("average price per year", {"2025": 200, "2026": 500}),
        ("what did the ponds average at auction", 200),
        ("which ponds have caught more than 1000 kg in total", ["P1"]),
        ("ponds with total feed eaten above 25 kg", ["P1", "P2"]),
        ("how many growout ponds", 2),
        ("how much feed went to the ponds Jun takes care of", 33),
        ("list ponds where total harvest is over 300 kg", ["P1"]),
        ("which cause killed the most fish", ["birds"]),
        ("total morts in P1 >> how many of those were birds", 7),
        ("show me the harvests from P1", ["H1", "H2"]),
        ("the 2 heaviest lots", ["H1", "H2"]),
        ("which hive gave the most honey", ["V2"]),
        ("how much honey did we take off in June", 31),
    ],
)
def test_ponds(holding, turns, expected):
    check(holding("ponds"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("show the damaged animals", ["W2"]),
        ("how many cattle are there", 3),
        ("median floor area in Dome range", 200),
        ("worst 2 houses for total floor eggs", ["F1", "F2"]),
        ("hen morts in F1 in June", 3),
        ("how many daily records are missing the water figure", 2),
        ("how many eggs were set in June", None),
        ("heifers averaging under 50 ml", ["W3"]),
        ("how many individual animals have been treated for pinkeye", 2),
        ("average dose on each date", {"2026-05-01": 20, "2026-05-08": 26}),
        ("which sire's offspring have the highest average dose", ["Bruno"]),
        ("how many roe were shot", None),
        ("how many head went in pen N1", None),
        ("how many different thicknesses of packs are there", 2),
        ("how many packs are 47 mm thick", 1),
        ("list the rot infested packs", ["K1", "K3"]),
        ("what did the temperature get up to yesterday", 26),
    ],
)
def test_a_ranch(holding, turns, expected):
    check(holding("ranch"), turns, expected)


@pytest.mark.parametrize(
    ("name", "command", "new"),
    [
        ("herd", "shifted G1 to Flat this morning, update her paddock", {"Paddock": "Flat"}),
        ("herd", "G1 was moved to Flat paddock, please record it", {"Paddock": "Flat"}),
        ("herd", "lorry came today, move G1 to Flat", {"Tag": "G1", "Paddock": "Flat"}),
        ("ponds", "mark the sale for P2 as paid", {"Pond": "P2", "Paid": "yes"}),
        ("herd", "shifted G1 into Flat this morning", {"Tag": "G1", "Paddock": "Flat"}),
        ("store", "there's 64 packs of Alba on hand. update it", {"Packs on hand": 64}),
        ("herd", "shifted G1 into Flat paddock", {"Tag": "G1", "Paddock": "Flat"}),
    ],
)
def test_edits_told_as_news(holding, name, command, new):
    change = answer(holding(name), command)["change"]
    assert change["updated"] == 1
    assert new.items() <= change["rows"][0]["new"].items()


def test_a_whole_header_comes_before_one_that_adds_a_unit(tmp_path):
    with build(tmp_path, {"stands": "stand,VOB,VOB_m3ha\nS1,30,100\nS2,50,300"}) as assistant:
        assert assistant.ask("mean VOB").report()["value"] == 40
        assert assistant.ask("mean VOB_m3ha").report()["value"] == 200
