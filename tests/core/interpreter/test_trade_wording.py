"""Questions and news in the trade's own words, which are seldom a column's header."""

import pytest

from support import answer

from .holdings import check, opened_on_demand

STORE = {
    "suppliers": "Supplier,Town,Lead time (days)\nAcme,Thika,3\nBell,Nyeri,12",
    "racks": "Rack,Zone\nR1,cage\nR2,yard",
    "products": """\
Product,Category,Supplier,Rack,Bag size (kg),Price/bag (KES),Bags on hand,Protein %
Layers Mash,poultry,Acme,R1,70,4000,10,16
Dairy Meal,cattle,Bell,R1,50,2500,4,18
Fry Powder,fish,Bell,R2,25,3000,0,40""",
    "sales": """Sale date,Product,Customer,Bags sold,Amount (KES),Paid by
2026-06-01,Layers Mash,Ana,30,120000,M-Pesa
2026-06-02,Dairy Meal,Bo,2,5000,cash
2026-06-03,Dairy Meal,Ana,1,2500,cash""",
}
ORCHARD = {
    "blocks": "Block,Habitat,Stream,Slope (%),Altitude m\nB1,ridge,yes,25,900\nB2,ridge,no,5,400\n"
    "B3,swamp,no,2,300",
    "trees": """Tag,Block,Variety,Height in metres,FruitCount,Last_pruned,Canker,Vigour
T1,B1,Gala,4,120,2025-02-01,yes,good
T2,B1,Gala,6,200,2025-02-03,no,good
T3,B2,Fuji,8,90,2025-03-01,no,poor
T4,B3,Gala,2,10,2025-03-02,no,good""",
    "harvest": """PickDate,Block,Picker,Net kg,Reject kg
2026-03-01,B1,Ana,300,5
2026-03-02,B1,Ana,300,9
2026-03-02,B2,Bo,500,1""",
    "operations": """Date,Block,Operation,Crew,Hours,Cost
2026-06-01,B1,mowing,Red,4,100
2026-06-02,B1,spraying,Blue,2,300
2026-06-03,B2,mowing,Red,6,150""",
    "gates": "Gate,Condition,Year installed\nG1,jammed,1980\nG2,working,2018\nG3,jammed,2020",
}
WETLAND = {
    "sectors": "Sector,Habitat\nMere,reedbed\nFlood,grass",
    "counts": """Survey date,Sector,Species,Number seen,Observer
2026-01-05,Mere,Wigeon,200,Ana
2026-01-05,Flood,Lapwing,50,Ana
2026-02-05,Mere,Wigeon,150,Bo""",
    "traps": "Trap,Bait\nK1,egg\nK2,nut",
    "catches": """Date,Trap,Species,Sex,Weight g
2026-03-01,K1,stoat,male,300
2026-03-02,K2,rat,female,90
2026-03-09,K2,rat,male,110""",
}
WELLS = {
    "boreholes": """BH,Depth m,Drilled,Driller
BH1,120,1994,Kerr
BH2,80,2011,Kerr
BH3,60,2015,Moss""",
    "dips": "Date,BH,EC\n2026-05-01,BH1,500\n2026-05-01,BH2,900",
    "pluckers": "Plucker,Gang,Engagement,Age_Yrs\nAnima,Blue,permanent,35\n"
    "Rina,Blue,permanent,44\nSomra,Red,casual,51",
    "horses": "Name,Sex,Sire\nMisty,mare,Bolt\nTito,gelding,Bolt",
}
HOLDINGS = {"store": STORE, "orchard": ORCHARD, "wetland": WETLAND, "wells": WELLS}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    yield from opened_on_demand(tmp_path_factory, HOLDINGS)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("what is the stock worth, bags on hand times price per bag?", 50_000),
        ("total stock value by supplier", {"Acme": 40_000, "Bell": 10_000}),
        ("total bags in rack R1", 14),
        ("how many bags of Dairy Meal are left?", 4),
        ("how much is a bag of layers mash?", 4000),
        ("what's the price of a bag of Dairy Meal?", 2500),
        ("products priced from 2000 to 3500 a bag, count them", 2),
        ("how many sales were paid by mpesa?", 1),
        ("which supplier takes longest to deliver?", ["Bell"]),
        ("what's the average lead time over our suppliers?", 7.5),
        ("what's on rack R1?", ["Layers Mash", "Dairy Meal"]),
        ("how many lines are in the poultry category", 1),
        ("average protein, cattle excluded", 28),
        ("rank the customers by number of sales", ["Ana", "Bo"]),
        ("sales amount for June?", 127_500),
        ("how many sales went to anyone but Ana?", 1),
        ("amount of the Dairy Meal sales", 7500),
    ],
)
def test_a_feed_store(holding, turns, expected):
    check(holding("store"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("what's the commonest habitat?", ["ridge"]),
        ("how many different habitat classes do we have?", 2),
        ("how many blocks have a stream running through?", 1),
        ("average slope of the three blocks", 32 / 3),
        ("how many trees carry more than 100 apples", 2),
        ("how many trees top 5 m?", 2),
        ("how many trees are under 3 m or over 7 m in height", 2),
        ("what's the difference between the tallest and the shortest tree", 6),
        ("mean height of trees in blocks above 800 m", 5),
        ("mean height of trees in blocks steeper than 20 %", 5),
        ("the whole crop in tonnes", 1.1),
        ("which block cropped heaviest?", ["B1"]),
        ("crew hours in June, total", 12),
        ("how long does an operation take on average?", 4),
        ("rank the blocks by total operations cost", ["B1", "B2", "B3"]),
        ("Who worked in B1? Crew names please", ["Blue", "Red"]),
        ("how many gates were installed after 2015? >> and before 1985?", 1),
        ("how many gates have a condition other than working", 2),
        ("what does 9918 weigh?", None),
        ("reject kg as a percentage of net kg", 15 / 11),
        ("what percent of the net kg was reject kg for Bo", 0.2),
        ("order the crews by hours, most to least", ["Red", "Blue"]),
        ("which date had the highest total net kg?", ["2026-03-02"]),
        ("how many trees are over 20 m tall", 0),
        ("how many trees are over a metre and a half tall?", 4),
        ("count the ones that aren't Gala", 1),
    ],
)
def test_an_orchard(holding, turns, expected):
    check(holding("orchard"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("add up all the Wigeon counted", 350),
        ("how many birds were counted in January?", 250),
        ("total birds by sector", {"Mere": 350, "Flood": 50}),
        ("how many Wigeon reports are there", 2),
        ("how many rats have we caught?", 2),
        ("which trap has caught the most?", ["K2"]),
    ],
)
def test_sightings_and_catches(holding, turns, expected):
    check(holding("wetland"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("how many holes did we get from Kerr", 2),
        ("which is the oldest borehole?", ["BH1"]),
        ("which boreholes have never been dipped?", ["BH3"]),
        ("permanent workers aged 30 to 45, how many are there?", 2),
        ("how many pluckers are over 40? >> their names?", ["Rina", "Somra"]),
        ("who all are in Blue gang?", ["Anima", "Rina"]),
        ("which truck carried BH1?", None),
    ],
)
def test_wells_and_workers(holding, turns, expected):
    check(holding("wells"), turns, expected)


@pytest.mark.parametrize(
    ("name", "news", "rows", "values"),
    [
        ("wells", "We dug BH3 deeper. Depth is 75 m now", 1, {"BH": "BH3", "Depth m": 75}),
        ("wells", "BH2 was deepened to 95 m", 1, {"BH": "BH2", "Depth m": 95}),
        ("orchard", "Recounted T2: 312 apples", 1, {"Tag": "T2", "FruitCount": 312}),
        ("orchard", "We pruned T3 today", 1, {"Tag": "T3", "Last_pruned": "2026-06-30"}),
        (
            "orchard",
            "All the jammed gates were oiled. Set them to working.",
            2,
            {"Condition": "working"},
        ),
        ("wells", "Dipped BH3 today, EC 870", 1, {"BH": "BH3", "Date": "2026-06-30", "EC": 870}),
        ("store", "New price for Dairy Meal is 2750", 1, {"Price/bag (KES)": 2750}),
        ("store", "Fry Powder went up to 3100 a bag", 1, {"Price/bag (KES)": 3100}),
        ("store", "Everything in R1 has been shifted to R2", 2, {"Rack": "R2"}),
        (
            "store",
            "Add supplier Lakeside Millers, town Kisumu",
            1,
            {"Supplier": "Lakeside Millers", "Town": "Kisumu"},
        ),
    ],
)
def test_news_waits_for_approval(holding, name, news, rows, values):
    report = answer(holding(name), news)
    assert report["status"] == "needs_approval", report["text"]
    changed = [{key: row["new"][key] for key in values} for row in report["change"]["rows"]]
    assert changed == [values] * rows


@pytest.mark.parametrize(
    "news",
    [
        "If we dig BH3 deeper, depth is 75 m now",
        "We dug BH3 and BH2 deeper. Depth is 75 m now",
        "We dug BH3 deeper. Sump depth is 75 m now",
        "We never dug BH3 deeper, depth is 75 m now",
        "We dug BH3 deeper. Depth is 75 m or 80 m now",
    ],
)
def test_doubtful_news_changes_nothing(holding, news):
    assert answer(holding("wells"), news)["change"] is None


def test_removing_the_entries_of_a_thing_leaves_the_thing(holding):
    change = answer(holding("wells"), "remove all log entries of borehole BH1")["change"]
    assert (change["layer"], change["deleted"]) == ("dips", 1)


def test_a_loose_reading_that_finds_nothing_is_asked_about_first(holding):
    orchard = holding("orchard")
    asked = answer(orchard, "how many trees stand in swamp blocks steeper than 20 %")
    assert asked["status"] == "clarify"
    assert orchard.ask(asked["choices"][0]).report()["value"] == 0
