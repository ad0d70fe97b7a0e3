"""Questions that lie close to another one, whose answer would look as good."""

import pytest

from support import answer

from .holdings import check, opened_on_demand

NURSERY = {
    "batches": """BatchNo,Species,SowDate,QtyInStock,Year planted
B1,oak,2024-03-01,400,2010
B2,birch,2025-03-01,900,2016
B3,oak,2025-04-01,100,2015""",
    "dispatches": """OrderNo,DispatchDate,BatchNo,Customer,QtySent,OrderValue
D1,2026-03-02,B1,Glen,50,900
D2,2026-03-09,B2,Glen,300,240
D3,2026-05-04,B2,Moss,120,96""",
    "products": """SKU,Category,Supplier,Price per bag,Bags on hand,Reorder level,Expiry
F1,cattle,Hill Feed,20,2,5,2026-01-01
F2,cattle,Vale Mills,30,9,5,2027-01-01
F3,horse,Vale Mills,22,1,4,2027-02-01""",
    "issues": """Docket,Date out,SKU,Bags,Issued to
K1,2026-06-01,F1,1,Ana
K2,2026-06-02,F1,2,Bo
K3,2026-06-03,F2,2,Ana""",
    "loads": """LoadNo,Arrived,Supplier,Driver,NetWeight_t
L1,2026-05-02,Kestrel,Dale,20
L2,2026-05-03,Heron,Dale,25
L3,2026-05-04,Kestrel,Sam,10""",
}
DAIRY = {
    "cows": """Cow,Breed,Parity,Liveweight (kg)
C1,Jersey,2,400
C2,Jersey,3,420
C3,Jersey,4,430
C4,Friesian,2,600""",
    "milk_tests": """Test Date,Cow,Milk (L),Fat %,SCC (000s)
2026-05-01,C1,20,4.1,90
2026-06-01,C1,24,4.3,150
2026-06-01,C2,18,4.0,60""",
    "health_events": """Date,Cow,Event,Vet Cost
2026-05-01,C1,mastitis,100
2026-05-09,C1,lameness,90
2026-06-01,C2,mastitis,150""",
    "troughs": "Trough,State\nT1,empty\nT2,ok\nT3,ok\nT4,leaking",
}
WATERS = {
    "ponds": "Pond,Use\nP1,fry\nP2,brood",
    "checks": """Date,Pond,DO (mg/L),Morts,Brix,Feed (kg)
2026-06-01,P1,2.5,120,20,10
2026-06-02,P1,6.5,130,23,20
2026-06-01,P2,7,60,19,5
2026-06-02,P2,8,70,20,7""",
    "picks": """Pick date,Pond,Crew,Bins,Tonnes,Machine hrs
2026-06-01,P1,North,10,1,2
2026-06-02,P1,North,20,2,4
2026-06-03,P2,South,40,5,9""",
    "plots": "Plot,Zone,Species planted,Planting date\nM1,Z1,Avicennia,2025-01-01\n"
    "M2,Z1,Avicennia,2025-02-01\nM3,Z1,Bruguiera,2025-03-01\nM4,Z2,Nypa,2025-03-01",
    "monitoring": """Survey date,Plot,No. alive
2025-06-01,M1,90
2026-02-01,M1,80
2026-02-01,M2,70""",
}
WOODS = {
    "roads": "Road,Surface\nR1,gravel\nR2,earth",
    "culverts": """Culvert,Road,Material,Yr installed
V1,R1,log,1980
V2,R2,steel,1985
V3,R2,steel,2001""",
    "repairs": "Date,Culvert,Repair mins,Crew\n2026-03-01,V1,30,Ash\n2026-03-09,V2,50,Ash",
    "plots": "Plot,Slope\nP1,3\nP2,9",
    "trees": """Tag,Plot,Species,Common name,Family,Height (m),Light
T1,P1,oak,red oak,Fagaceae,20,1
T2,P1,oak,red oak,Fagaceae,24,3
T3,P2,oak,red oak,Fagaceae,22,3
T4,P2,elm,wych elm,Ulmaceae,15,2
T5,P2,elm,field elm,Ulmaceae,11,2""",
    "sprays": """Date,Plot,Target
2026-05-01,P1,borer
2026-05-08,P1,mildew
2026-05-09,P2,borer""",
}
STORE = {
    "pens": "Pen,Truck access\nN1,yes\nN2,no",
    "cattle": """Tag,Pen,Breed,Entry wt (kg),Current wt (kg)
A1,N1,Angus,300,350
A2,N1,Angus,280,400
A3,N2,Angus,310,390""",
    "bins": """Bin,Crop,In store (t),ME (MJ/kg)
B1,oats,10,11
B2,oats,30,9
B3,barley,5,12""",
    "parts": """Part,On Hand,Min Level,Unit Cost ($)
K1,0,2,9
K2,7,2,50
K3,1,2,20""",
    "parts_issued": "Date,Part,Qty\n2026-05-01,K1,2\n2026-05-02,K1,3\n2026-05-03,K2,1",
    "deliveries": """Ticket,Delivered,Customer,Driver,Charge £,Paid
W1,2026-06-01,Kerr,Rab,600,yes
W2,2026-06-02,Bell,Rab,100,no
W3,2026-06-29,Bell,Isla,100,yes
W4,2026-06-29,Moss,Isla,700,yes""",
}
FLEET = {
    "paddocks": "Paddock,Shelter\nSouth,yes\nNorth,no",
    "llamas": """Name,Sex,Breed,Paddock,Fleece kg
Misty,female,woolly,South,2.5
Tito,male,woolly,South,1.5
Inca,male,classic,North,3.0""",
    "weigh_ins": "Date,Name,Weight kg,Body score\n2026-04-01,Misty,150,4\n2026-04-01,Tito,190,3",
    "health_log": "Date,Name,Procedure,Done by\n2026-06-01,Tito,trim,Karen",
    "machines": "Unit,Make,Model year\nM1,Komatsu,2012\nM2,Komatsu,2020\nM3,Volvo,2015",
    "shifts": """Date,Unit,Operator,hrs worked
2026-06-01,M1,Luis,8
2026-06-02,M1,Luis,6
2026-06-02,M3,Jess,5""",
    "repairs": "Date,Unit,Cost $\n2026-05-01,M1,100\n2026-05-02,M2,50\n2026-05-03,M3,900",
}
COPPICE = {
    "cants": """Cant,Year last cut,Organic?,Spacing
C1,2010,yes,3x2
C2,2015,no,3x2.5
C3,2001,no,3x2""",
    "tally": """Date,Cant,Cutter,Product,Pieces
2026-01-05,C1,Alf,posts,40
2026-01-06,C1,Alf,posts,60
2026-01-06,C2,Col,rails,25""",
    "farmers": "Farmer,Village,Year planted\nR1,Khlong,2010\nR2,Khlong,2001",
    "calves": "Tag,Birth wt (kg)\n6001,31\n6002,35",
    "parts": "Part,Unit Cost,Sell Price\nK1,150,210\nK2,220,300\nK3,20,30",
    "sales": "Invoice,Date,Part,Qty,Total $\nV1,2026-05-02,K1,2,420\nV2,2026-05-09,K3,1,30",
}
SMALLHOLDING = {
    "belts": "Belt,Yr planted,Soil pH\nW1,1953,6.1\nW2,2020,5.5\nW3,2001,7",
    "items": "Item,Qty on hand\nS1,385\nS2,10",
    "issues": "Date,Item,Qty,Issued to\n2026-05-01,S1,4,Ana\n2026-05-18,S1,6,Bo",
    "harvest": """Date,Belt,Picked (kg),pH
2026-05-01,W1,5,
2026-05-02,W1,5,6
2026-05-18,W2,40,
2026-05-03,W3,30,7""",
    "flocks": "Flock,Hens,Cocks,Keeper\nF1,90,10,Ama\nF2,50,5,Salifu",
    "litters": "Litter,Weaned\nL1,0\nL2,\nL3,\nL4,6",
}
HOLDINGS = {
    "smallholding": SMALLHOLDING,
    "coppice": COPPICE,
    "fleet": FLEET,
    "woods": WOODS,
    "store": STORE,
    "nursery": NURSERY,
    "dairy": DAIRY,
    "waters": WATERS,
}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    yield from opened_on_demand(tmp_path_factory, HOLDINGS)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("biggest quantity sent in a single order", 300),
        ("how many orders went to Glen", 2),
        ("plants dispatched in March", 350),
        ("how many batches were sown in 2025", 2),
        ("how many batches were planted from 2015 onwards", 2),
        ("batches in order of planting, earliest first", ["B1", "B3", "B2"]),
        ("how many cattle feeds are there", None),
        ("which products are under their reorder level", ["F1", "F3"]),
        ("which products are mouldy >> only the cattle ones", None),
        ("list the cattle products >> which is dearest?", ["F2"]),
        ("how many products cost under $25 a bag", 2),
        ("which products are past their expiry", ["F1"]),
        ("who has taken F1", ["Ana", "Bo"]),
        ("how many times has a cattle product been issued", 3),
        ("who supplied the most tonnes", ["Kestrel"]),
        ("has Glen paid their invoice", None),
        ("who is our biggest supplier by tonnage", ["Kestrel"]),
        ("products costing between 21 and 25", ["F3"]),
        ("which products have already expired", ["F1"]),
        ("March dispatches in dollars", 1140),
        ("what do we buy from Hill Feed", ["F1"]),
        ("month to date bags issued", 5),
        ("how many orders in the last 200 days? 1,362", None),
    ],
)
def test_a_nursery_and_its_store(holding, turns, expected):
    check(holding("nursery"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("herd size?", 4),
        ("weight of the whole herd in tonnes", 1.85),
        ("how many jerseys and how many friesians", {"Jersey": 3, "Friesian": 1}),
        ("cow with the highest average milk >> show the top 2", {"C1": 22, "C2": 18}),
        ("list parity 2 and 3 jerseys", ["C1", "C2"]),
        ("average yield for C1", 22),
        ("what did C1 give at her latest test", 24),
        ("total SCC", None),
        ("what did C1 give on 1 May", 20),
        ("which cow has run up the biggest vet bill", ["C1"]),
        ("breed breakdown", {"Jersey": 3, "Friesian": 1}),
        ("average milk for C1 >> and its fat", 4.2),
        ("health events by type", {"mastitis": 2, "lameness": 1}),
        ("what percentage of troughs is empty", 25),
    ],
)
def test_a_dairy(holding, turns, expected):
    check(holding("dairy"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("mean oxygen in the fry ponds", 4.5),
        ("which ponds have had a day with over 100 morts", ["P1"]),
        ("ponds with any DO reading under 3", ["P1"]),
        ("for which ponds do we have DO readings", ["P1", "P2"]),
        ("which ponds recorded an oxygen under 3", ["P1"]),
        ("how much did brix rise in P1 from 1 June to 2 June", 3),
        ("average daily feed for each pond", {"P1": 15, "P2": 6}),
        ("average number of bins per pick for each crew", {"North": 15, "South": 40}),
        ("total tonnes picked", 8),
        ("median machine hours", 4),
        ("what species are planted in Z1", ["Avicennia", "Bruguiera"]),
        ("how many surveys in 2026", 2),
        ("how many days had P1 0 or 1 morts", None),
        ("going by each pond's last check, where is oxygen highest", ["P2"]),
        ("which pond has the most DO readings under 7.5", ["P1"]),
        ("which ponds had 125 or more morts on one check", ["P1"]),
        ("where has oxygen ever dropped below 3? List the ponds", ["P1"]),
        ("bins picked in June >> give it crew wise", {"North": 30, "South": 40}),
    ],
)
def test_ponds_and_plantings(holding, turns, expected):
    check(holding("waters"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("maximum height for each species", {"oak": 24, "elm": 15}),
        ("which family is the most common", ["Fagaceae"]),
        ("give me the numbers of all elms", ["T4", "T5"]),
        ("average height of trees with light class 3", 23),
        ("which tree is the highest", ["T2"]),
        ("which plot has the fewest heights", None),
        ("which plots are dominated by oak", None),
        ("which species occur everywhere", None),
        ("how many jobs in May", None),
        ("which tree has been here the longest", None),
        ("which roads still have log culverts", ["R1"]),
        ("how many steel culverts date from before 1990", 1),
        ("repair minutes by crew", {"Ash": 80}),
        ("repair minutes from March 1 to 5", 30),
        ("what was P1 sprayed for", ["borer", "mildew"]),
        ("what do we spray for most often", ["borer"]),
    ],
)
def test_a_wood_and_its_roads(holding, turns, expected):
    check(holding("woods"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("what pen is A1 in >> how many cattle are in that pen", 2),
        ("how many tonnes have we got in store", 45),
        ("tonnes in store by crop", {"oats": 40, "barley": 5}),
        ("ME of bin B2", 9),
        ("which pens have access", ["N1"]),
        ("which of the cattle came in lightest", ["A2"]),
        ("list the oats bins >> which of those has the most ME", ["B1"]),
        ("which parts are out of stock", ["K1"]),
        ("total qty of parts issued", 6),
        ("part numbers where on hand is less than the min level", ["K1", "K3"]),
        ("what's the most expensive part >> how many do we have on hand", 7),
        ("what percent of deliveries are paid", 75),
        ("show tickets charged over £500", ["W1", "W4"]),
        ("who has unpaid deliveries", ["Bell"]),
        ("who did we ship to yesterday", ["Bell", "Moss"]),
    ],
)
def test_a_feedlot_and_its_stores(holding, turns, expected):
    check(holding("store"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("hrs worked by operator", {"Luis": 14, "Jess": 5}),
        ("Luis hours in June", 14),
        ("log a 31 hour shift for Luis on M1 today", None),
        ("machines with model year 2015 or older", ["M1", "M3"]),
        ("newest Komatsu", None),
        ("what did repairs cost", 1050),
        ("average cost for M1 >> now show it for every machine", {"M1": 100, "M2": 50, "M3": 900}),
        ("what did Misty weigh in April", 150),
        ("top 2 fleeces by weight", ["Inca", "Misty"]),
        ("who's had a trim", ["Tito"]),
        ("who's in South", ["Misty", "Tito"]),
        ("how many llamas in South >> who are they?", ["Misty", "Tito"]),
        ("how many llamas are woolly >> which one has the heaviest fleece", ["Misty"]),
    ],
)
def test_a_herd_and_a_fleet(holding, turns, expected):
    check(holding("fleet"), turns, expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("total year last cut", None),
        ("pieces by product", {"posts": 100, "rails": 25}),
        ("total pieces by cutter >> leave out the rails entries", {"Alf": 100}),
        ("how many posts came out of C1", 100),
        ("How many cants are organic?", 1),
        ("how old is farmer R1", None),
        ("birth weight of 6999", None),
        ("how many parts sell for over $200", 2),
        ("what were total sales in May", 450),
    ],
)
def test_a_coppice_and_a_shop(holding, turns, expected):
    check(holding("coppice"), turns, expected)


def test_a_spacing_with_a_decimal_is_one_value(holding):
    change = answer(holding("coppice"), "change spacing to 3x2.5 for C1")["change"]
    assert [row["new"]["Spacing"] for row in change["rows"]] == ["3x2.5"]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("the two most recently planted belts, newest first", ["W2", "W3"]),
        ("set the soil pH of W1 to 19", None),
        ("set the yr planted of W1 to 2062", None),
        ("fix W2 picked for 18 May, it was 15", None),
        ("total qty of S1 issued", 10),
        ("rank the belts by total harvest", ["W2", "W3", "W1"]),
        ("hens and cocks together, how many birds", None),
        ("how many litters have no weaned number", 2),
    ],
)
def test_a_smallholding(holding, turns, expected):
    check(holding("smallholding"), turns, expected)


def test_nothing_found_on_a_guess_is_asked_about_first(holding):
    waters = holding("waters")
    asked = answer(waters, "how many ponds before 1990")
    assert asked["status"] in ("clarify", "declined")
    asked = answer(waters, "which ponds got over 900 t")
    assert asked["status"] == "clarify"
    assert waters.ask(asked["choices"][0]).status == "answered"


def test_nothing_found_by_a_named_column_is_an_answer(holding):
    check(holding("waters"), "which ponds had over 900 morts", [])


def test_a_figure_for_a_visit_that_is_there_fills_it_in(holding):
    change = answer(holding("waters"), "enter brix 21 for the 1 June check on P2")["change"]
    assert (change["added"], change["updated"]) == (0, 1)
    assert (change["rows"][0]["old"]["Brix"], change["rows"][0]["new"]["Brix"]) == (19, 21)


def test_naming_a_tree_never_deletes_its_plot(holding):
    report = answer(holding("woods"), "Remove T1, it was out of the plot")
    assert (report["change"]["layer"], report["change"]["deleted"]) == ("trees", 1)


def test_a_new_spelling_is_not_taken_for_a_slip(holding):
    report = answer(holding("waters"), "rename Avicennia to Avicenia")
    assert {row["new"]["Species planted"] for row in report["change"]["rows"]} == {"Avicenia"}


def test_giving_a_flock_to_someone_is_an_edit(holding):
    change = answer(holding("smallholding"), "give flock F1 to Salifu as keeper")["change"]
    assert [(row["new"]["Flock"], row["new"]["Keeper"]) for row in change["rows"]] == [
        ("F1", "Salifu")
    ]
