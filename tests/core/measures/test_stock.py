import math

import pytest

from support import imported

DAYS = [f"2026-06-{day:02}" for day in range(1, 31)]
FILES = {
    "ponds": "pond,area_m2,depth_m,"
    "fish_stocked,stocking_weight_g,stocked_on,fish_count,avg_weight_g\n"
    "P1,800,1.5,1000,100,2026-06-01,900,400\nP2,500,2,2000,50,2026-03-01,1500,200",
    "feed_log": "date,pond,feed_kg,deaths\n"
    + "\n".join(f"{day},{pond},13,1" for day in DAYS for pond in ("P1", "P2")),
    "samples": "date,pond,avg_weight_g\n2026-06-01,P1,100\n2026-06-11,P1,200\n2026-06-21,P1,320\n"
    "2026-06-30,P1,400\n2026-06-01,P2,150\n2026-06-21,P2,200",
}


def load(assistant, folder, files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
        imported(assistant, folder / f"{name}.csv")
    return assistant


@pytest.fixture
def ponds(empty, tmp_path):
    return load(empty, tmp_path, FILES)


def test_the_measures_of_a_pond(ponds):
    for question, expected in {
        "water volume of P1": 1200,
        "stocking density of P1 in kg/m3": 360 / 1200,
        "fish per cubic metre in P2": 1.5,
        "survival of P2": 75,
        "FCR of P1": 390 / (360 - 100),
        "how much should I feed P1 at 3% of body weight": 10.8,
        "total daily ration at 2%": 13.2,
        "growth rate of P2": 2.5,
        "growth rate of P1 from 11 June to 21 June": 12,
        "growth rate of P2 in grams per day": 2.5,
        "survival of all the ponds": 80,
        "percent mortality in P2": 25,
        "how many days until P1 reaches 600 g": 20,
        "SGR of P2": 100 * math.log(200 / 150) / 20,
    }.items():
        ponds.new_conversation()
        assert ponds.ask(question).report()["value"] == pytest.approx(expected), question
    assert ponds.ask("which pond has the highest growth rate").results[0].rows()[0][0] == "P1"


def test_no_feed_conversion_where_the_log_began_long_after_stocking(ponds):
    assert ponds.ask("FCR of P2").status == "declined"


def test_feed_conversion_between_samples_and_survival_from_deaths(empty, tmp_path):
    load(empty, tmp_path, FILES | {"ponds": "pond,fish_stocked\nP1,1000\nP2,2000"})
    assert empty.ask("survival of P1").report()["value"] == pytest.approx(97)
    assert empty.ask("biomass of P1").report()["value"] == pytest.approx(970 * 0.4)
    empty.ask("daily ration for P1 at 3%")
    assert empty.ask("and at 2%?").report()["value"] == pytest.approx(970 * 0.4 * 0.02)
    empty.new_conversation()
    assert empty.ask("how many fish did we stock altogether").report()["value"] == 3000
    gained = 1980 * 0.2 - 2000 * 0.15
    assert empty.ask("FCR of P2").report()["value"] == pytest.approx(20 * 13 / gained)


@pytest.mark.parametrize(
    "headers",
    ["heads_in,heads_now", "no_fish_stocked,est_fish_remaining", "birds_placed,birds_on_hand"],
)
def test_the_numbers_at_the_start_and_now_however_they_are_headed(empty, tmp_path, headers):
    load(empty, tmp_path, {"pens": f"pen,{headers}\nP1,1000,900\nP2,500,400"})
    assert empty.ask("survival of P2").report()["value"] == pytest.approx(80)


def test_a_harvest_date_comes_with_its_range(ponds):
    answer = ponds.ask("when will P1 reach 600 g")
    [[likely, earliest, latest]] = answer.results[0].rows()
    assert earliest < likely == "2026-07-20" < latest
    assert "projection" in answer.results[0].cautions[0]
    assert "three dates" in ponds.ask("when will P2 reach 600 g").text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("basal area of a 30 cm tree", math.pi * 0.15**2),
        ("girth of a 30 cm dbh tree", math.pi * 30),
        (
            "biomass of a tree with dbh 30 cm, height 20 m and wood density 0.6",
            0.0673 * 10_800**0.976,
        ),
        ("biomass of 800 fish at 500 g each in tonnes", 0.4),
        ("FCR if we fed 150 kg and gained 100 kg", 1.5),
        ("survival if 1000 stocked and 850 left", 85),
        ("volume of a pond 40 m by 20 m and 1.5 m deep", 1200),
        ("growth rate from 20 g to 140 g over 60 days", 2),
        ("I counted 23 trees in a 400 m2 plot, how many is that per hectare?", 575),
        ("55 pigs averaging 20 kg, what's the total liveweight", 1100),
        ("they are 280 g and gain 2.5 g a day, how many days until they reach 0.4 kg", 48),
        ("how much oxygen can fresh water hold at 20 C", 9.0925170),
        ("daily ration for 372 kg biomass at 3%", 11.16),
        ("how many are left if 5000 stocked and 320 died", 4680),
        ("mortality if 4000 stocked and 180 died", 4.5),
        ("area of a circular plot with radius 12.62 m", math.pi * 12.62**2),
        ("volume of a round tank 6 m across and 1.2 m deep", math.pi * 9 * 1.2),
        ("stocking density of 900 kg in a 60 m3 tank", 15),
        ("3000 fish in a 1500 m2 pond, what's the density", 2),
        ("density of 12000 fingerlings in a cage 5 m by 5 m by 4 m", 120),
        ("a tree went from 21.4 cm to 24.9 cm in 5 years, what is the annual growth", 0.7),
        ("FCR if biomass went from 200 kg to 1100 kg on 1350 kg of feed", 1.5),
        ("survival if we put in 8000 fry and harvested 6200", 77.5),
        ("SGR from 50 g to 200 g in 70 days", 100 * math.log(4) / 70),
        ("how much feed for 4000 fish at 250 g at 2.5% body weight", 25),
    ],
)
def test_formulas_on_the_numbers_in_a_question(empty, question, expected):
    assert empty.ask(question).report()["value"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "question",
    [
        "un-ionised ammonia for TAN 1 at pH 68 and 28 C",
        "un-ionised ammonia for TAN 1 at pH 8",
        "basal area of a leaning 30 cm tree",
        "basal area for dbh 30 cm and pH 7",
        "survival if 1000 stocked and 1200 left",
        "how many left if 100 stocked and 300 died",
        "volume of a pond 40 m by 20 m",
    ],
)
def test_a_number_that_is_impossible_missing_or_spare_is_declined(empty, question):
    assert empty.ask(question).status == "declined"


FEEDLOT = {
    "pens": "pen,area_m2\nA,100\nB,200",
    "cattle": "tag,pen,breed,induction_date,induction_weight_kg,last_weigh_date,liveweight_kg\n"
    "Y1,A,Angus,2026-06-01,300,2026-06-21,330\nY2,A,Wagyu,2026-06-01,320,2026-06-21,340\n"
    "Y3,B,Angus,2026-06-01,280,2026-06-21,320",
    "deliveries": "date,pen,feed_delivered_kg\n"
    + "\n".join(f"{day},{pen},15" for day in DAYS for pen in "AB"),
}


def test_a_register_that_has_each_animals_first_and_last_weight(empty, tmp_path):
    load(empty, tmp_path, FEEDLOT)
    for question, expected in {
        "ADG of Y1": 1.5,
        "average daily gain in pen A": 1.25,
        "growth of Y3 in kg per week": 14,
        "FCR of pen A": 21 * 15 / 50,
        "daily ration for pen A at 2% of bodyweight": 13.4,
        "how many tonnes of liveweight do we have": 0.99,
        "liveweight per m2 in pen A": 6.7,
    }.items():
        empty.new_conversation()
        assert empty.ask(question).report()["value"] == pytest.approx(expected), question
    assert empty.ask("which breed has the best ADG").results[0].rows()[0][0] == "Angus"


def test_grams_a_day_is_a_rate_and_never_the_whole_change(ponds):
    for question in (
        "growth of P1 in grams per day from 11 June to 21 June",
        "how many grams per day did P1 gain between 11 June and 21 June",
    ):
        assert ponds.ask(question).report()["value"] == pytest.approx(12), question


def test_headers_that_open_with_a_unit_or_a_hash(empty, tmp_path):
    ponds = "POND,WATER ACRES,AVG DEPTH FT,# STOCKED,# ON HAND\nP1,2,4,1000,900\nP2,3,5,500,400"
    feed = "DATE,POND,LBS FED\n2026-06-13,P1,20\n2026-06-14,P1,30\n2026-06-20,P1,40"
    load(empty, tmp_path, {"ponds": ponds, "feed": feed})
    for question, expected in {
        "fish per acre in P1": 450,
        "how many acre-feet of water does P2 hold": 15,
        "percent survival of P2": 80,
        "how many fish were stocked in total": 1500,
        "total feed between 6/13 and 6/14 in lb": 50,
    }.items():
        empty.new_conversation()
        assert empty.ask(question).report()["value"] == pytest.approx(expected, 1e-5), question
