"""Tables whose names say little, so that what they hold must be told from their columns."""

import pytest

from support import project_of

FILES = {
    "tanks": """tank,stage,eels,floor_m2,capacity_l
E1,glass eel,5000,20,600
E2,grower,3000,30,1000
E3,grower,1000,40,400""",
    "clearings": """job,date,tank,contractor,volume_m3,cost_yen,hours
J1,2026-06-01,E1,Ueda,10,900,1
J2,2026-06-02,E1,Mori,20,100,2
J3,2026-06-03,E2,Mori,25,300,9""",
    "catches": """date,trap,beetles
2026-06-01,BT1,10
2026-06-08,BT1,30
2026-06-01,BT2,50""",
    "trees": """tag,species,dbh_cm,crown_width_m,planted,condition
70021,Douglas fir,30,12,1984,blight
70022,Western redcedar,40,6,1991,sound
70023,Douglas fir,50,9,1989,sound""",
    "batches": """ref,date,tank,product,volume_m3,moisture_pct
W1,2026-06-01,E1,chip,10,40
W2,2026-06-02,E1,pulp,20,50
W3,2026-06-03,E1,chip,30,45
W4,2026-06-03,E2,chip,5,45""",
    "vet_visits": """date,tank,vet,fee
2026-06-01,E1,Mehta,25
2026-06-02,E2,Iqbal,40""",
}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    with project_of(tmp_path_factory.mktemp("trades"), FILES) as opened:
        yield opened


def last_answer(holding, questions):
    holding.new_conversation()
    return [holding.ask(question) for question in questions.split(" >> ")][-1].report()


@pytest.mark.parametrize(
    ("questions", "value"),
    [
        ("how many eels altogether", 9000),
        ("how much floor area have we got across all the tanks", 90),
        ("how many litres do all the tanks hold", 2000),
        ("chip volume since 2 June", 35),
        ("clearing volume in June", 55),
        ("what has Mori spent on clearings altogether", 400),
        ("what was the latest catch in BT1", 30),
        ("average catch in BT1", 20),
        ("vet spend since 1 June", 65),
        ("how many trees with crown wider than 8 m", 2),
        ("how many trees were planted in the 1980s", 2),
        ("avg dbh of the doug fir", 40),
        ("how many cedars", 1),
        ("how many trees have a dbh over 20 cm >> make that 45", 1),
        ("how many trees have a dbh over 20 cm >> and 35 cm?", 2),
        ("how many trees over 35 cm >> how many are Douglas fir", 1),
        ("typical (median) dbh", 40),
    ],
)
def test_one_figure(holding, questions, value):
    assert last_answer(holding, questions)["value"] == value


@pytest.mark.parametrize(
    ("questions", "name"),
    [
        ("which trap caught the most", "BT2"),
        ("which tank had the most clearing volume", "E1"),
        ("which clearing was the most expensive >> who was the contractor", "Ueda"),
        ("what species is 70022", "Western redcedar"),
    ],
)
def test_the_first_row(holding, questions, name):
    assert name in last_answer(holding, questions)["table"]["rows"][0]


@pytest.mark.parametrize(
    ("question", "new"),
    [
        ("found blight on 70022, change its condition", {"tag": 70022, "condition": "blight"}),
        ("70023 was 52 cm, fix it", {"tag": 70023, "dbh_cm": 52}),
        ("E2 floor 35", {"tank": "E2", "floor_m2": 35}),
        ("switch E2 to glass eel", {"tank": "E2", "stage": "glass eel"}),
    ],
)
def test_a_statement_followed_by_a_command(holding, question, new):
    [row] = last_answer(holding, question)["change"]["rows"]
    assert new.items() <= row["new"].items()


@pytest.mark.parametrize("question", ["total moisture", "what is the tank radius"])
def test_declined(holding, question):
    assert last_answer(holding, question)["status"] == "declined"


def test_there_means_nothing_after_a_refusal(holding):
    questions = "which tank has the most zorbs >> how many eels in there"
    assert last_answer(holding, questions)["status"] == "declined"
