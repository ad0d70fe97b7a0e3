"""Questions about small invented records that are laid out unlike the sample's."""

import pytest

from fieldhand.core.assistant import Assistant
from support import TODAY, answer, approve, imported

FILES = {
    "goats": """tag,breed,born,body_wt_kg,grade
K1,Boer,2020-06-30,60,1
K2,Boer,2024-06-30,40,2
K3,Nubian,2025-12-30,20,2
K4,Nubian,2022-06-30,56,1
K5,Pygmy,2023-06-30,24,2""",
    "milk_book": """date,tag,yield_l
2026-06-20,K1,3
2026-06-20,K4,1
2026-06-21,K4,1
2026-06-25,K1,4
2026-06-25,K4,1.5""",
    "weighings": """date,tag,fleece_weight_kg,girth_cm
2026-01-10,K1,1,80
2026-01-10,K2,1,60
2026-03-10,K1,1,83
2026-05-10,K1,1,84
2026-05-10,K2,1,70""",
    "stands": """stand,ba_m2_ha,n_ha
S1,20.5,400
S2,35.5,900""",
    "inventory": """plot,pit,height_m,state
1,1,10,good
1,2,12,failed
1,3,14,good
2,1,20,good
2,2,22,failed
2,3,21,failed
3,1,9,good
3,2,8,good""",
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    path = folder / "records.gpkg"
    with Assistant.open(path, create=True, approver=approve, today=TODAY) as assistant:
        for name, text in FILES.items():
            (folder / f"{name}.csv").write_text(text)
            links = {"tag": "goats.tag"} if text.startswith("date") else {}
            imported(assistant, folder / f"{name}.csv", links=links)
    with Assistant.open(path, today=TODAY) as assistant:  # With no approver, nothing changes.
        yield assistant


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ("Morning! How many goats?", 5),
        ("total milk", 10.5),
        ("how many litres did we get in June", 10.5),
        ("how many goats are heavier than average", 2),
        ("how many goats are below average weight", 2),
        ("how many goats are older than 3.5 years", 2),
        ("how old is K1", 6),
        ("how many stands have basal area over 30 m2/ha", 1),
        ("stems per hectare in stand S2", 900),
        ("how many goats under 2.5 years old", 2),
        ("how many goats over 5 years", 1),
        ("how many goats weigh 56 kg plus", 2),
        ("how much girth did K1 gain", 4),
        ("change in girth of K1 between 1 March and 31 May", 1),
        ("days since the last weighing", 51),
        ("how many pits failed", 3),
        ("what percentage of the pits in plot 1 failed", 100 / 3),
        ("average weight of goats >> without the Boer", 100 / 3),
        ("average weight of Boer >> age?", 4),
    ],
)
def test_figures(records, turns, value):
    assert answer(records, turns)["value"] == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize(
    ("turns", "rows"),
    [
        ("which goat has given the most milk", [["K1", 7]]),
        ("headcount per breed", [["Boer", 2], ["Nubian", 2], ["Pygmy", 1]]),
        ("average weight Boer vs Nubian", [["Boer", 50], ["Nubian", 38]]),
        ("which breeds average more than 30 kg", [["Boer", 50], ["Nubian", 38]]),
        ("average weight of goats >> break it down by grade", [[1, 58], [2, 28]]),
        ("number of failed pits, plot by plot", [[1, 1], [2, 2], [3, 0]]),
        ("which plots have both good and failed pits", [[1, 2], [2, 2]]),
        ("which plot has the lower average height", [[3, 8.5]]),
        ("most common state in each plot", [[1, "good"], [2, "failed"], [3, "good"]]),
        ("which is the heaviest goat in each breed", [["K1"], ["K4"], ["K5"]]),
        ("2 heaviest Boer per grade", [["K1"], ["K2"]]),
        ("total milk per goat >> which is highest", [["K1", 7]]),
        ("count goats by breed >> which has the fewest", [["Pygmy", 1]]),
        ("highest milk >> which goat?", [["K1", "2026-06-25", 4]]),
        ("most recent milk book entry", [["K1"], ["K4"]]),
        ("change in girth for each goat", [["K1", 4], ["K2", 10]]),
    ],
)
def test_tables(records, turns, rows):
    assert [row[: len(rows[0])] for row in answer(records, turns)["table"]["rows"]] == rows


@pytest.mark.parametrize(
    "turns",
    [
        "without the Boer",
        "how many Boer are heavier than average",
        "how many goats are 3 years old",
        "change in girth",
        "change in milk for K1",
        "which goats are heavier",
        "which plots have only good pits",
        "which plots have all good pits",
        "are all the goats Boer",
        "which breeds have above average weight",
        "which goats are empty",
        "how many Boer >> and the other breeds?",
    ],
)
def test_declines_what_could_mean_two_things(records, turns):
    assert answer(records, turns)["status"] == "declined"


@pytest.mark.parametrize(
    ("command", "tally"),
    [
        ("delete the failed pits", (0, 0, 3)),
        ("plot 2 pit 3 height is 23 m, please enter it", (0, 1, 0)),
        ("change breed to X12 for K5", (0, 1, 0)),
    ],
)
def test_edits(records, command, tally):
    change = answer(records, command)["change"]
    assert (change["added"], change["updated"], change["deleted"]) == tally


def test_what_may_be_a_condition_is_not_dropped_but_the_rest_is_offered(records):
    assert answer(records, "horned and shaggy, how many Boer goats?")["status"] == "declined"
    [offer] = records.ask("horned and shaggy, how many Boer goats?").choices
    assert records.ask(offer).results[0].value == 2


def test_a_remark_that_is_left_out_is_named(records):
    report = answer(records, "I am off to market, how many Boer goats?")
    assert report["value"] == 2
    assert "Took “I am off to market” as a remark, and left it out." in report["basis"]


def test_a_follow_up_keeps_a_frame_that_free_wording_cannot_say(records):
    turns = "number and highest weight of goats >> only Nubian"
    assert answer(records, turns)["table"]["rows"] == [[2, 56]]
