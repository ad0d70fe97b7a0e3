"""Expected values are worked out from the sample's files with pandas, apart from the product."""

import pandas as pd
import pytest

from support import SAMPLE

trees, readings, feed = (
    pd.read_csv(SAMPLE / f"{name}.csv") for name in ("trees", "readings", "feed_log")
)
trees["plot"] = pd.cut(trees.easting, [0, 540150, 540350, 1e9], labels=list("ABC"))
teak, dead = trees[trees.species == "Teak"], trees[trees.health == "dead"]
pond_b = readings[readings.pond == "B"]


def last(farm, turns):
    return [farm.ask(question) for question in turns.split(" >> ")][-1].report()


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ("How many Teak trees are in plot A?", (teak["plot"] == "A").sum()),
        ("teak in plot a, how many?", (teak["plot"] == "A").sum()),
        ("how many mahogony", (trees.species == "Mahogany").sum()),
        (
            "number of trees that aren't teak or sengon",
            (~trees.species.isin(["Teak", "Sengon"])).sum(),
        ),
        ("how many living trees", len(trees) - len(dead)),
        ("how many trees have no height", trees.height_m.isna().sum()),
        ("count trees not in plot A", (trees["plot"] != "A").sum()),
        ("how many trees over 305 mm", (trees.dbh_cm > 30.5).sum()),
        ("how many trees 30.5 cm or more", (trees.dbh_cm >= 30.5).sum()),
        (
            "how many trees are dead or taller than 28 m",
            ((trees.health == "dead") | (trees.height_m > 28)).sum(),
        ),
        ("how many species are in plot C", trees[trees["plot"] == "C"].species.nunique()),
        ("how many plots have more than 15 trees", (trees["plot"].value_counts() > 15).sum()),
        ("average height of teak in feet", teak.height_m.mean() / 0.3048),
        ("average number of trees per plot", len(trees) / 3),
        ("what percentage of teak is dead", 100 * (teak.health == "dead").mean()),
        ("height of the thickest teak", teak.loc[teak.dbh_cm.idxmax()].height_m),
        ("trees per hectare in plot B", (trees["plot"] == "B").sum() / 0.5),
        ("area of plot B in square metres", 5000),
        ("biomass of pond B", 1200 * 0.31),
        ("how many fish are there", 800 + 1200 + 1500),
        ("how many cattle", 24 + 16),
        ("oxygen in pond B", pond_b.do_mg_l.iloc[-1]),
        ("lowest pH in pond B in May", pond_b[pond_b.date < "2026-06"].ph.min()),
        ("average DO in pond B over the last 7 days", pond_b.do_mg_l.tail(7).mean()),
        ("how many days was pond B under pH 6.5", (pond_b.ph < 6.5).sum()),
        ("how many fish died in June", feed[feed.date >= "2026-06"].deaths.sum()),
        ("total feed weight", feed.feed_kg.sum()),
        ("average daily feed", feed.groupby("date").feed_kg.sum().mean()),
        ("What is 15% of 2,400?", 360),
        ("how far apart are plot A and plot B", 100),
        ("how far is it from plot A to plot B", 100),
        ("how many trees within 5 m of the stream >> and within 9 km?", len(trees)),
        ("how many teak in plot A >> and plot C?", (teak["plot"] == "C").sum()),
        ("how many trees in plot B >> only the dead ones", (dead["plot"] == "B").sum()),
        ("mean dbh of sengon >> what about teak", teak.dbh_cm.mean()),
        ("biomass of pond B >> in tonnes", 0.372),
        ("highest pH in pond A >> now pond B", pond_b.ph.max()),
        (
            "which plot has the most trees >> how many dead trees there?",
            (dead["plot"] == "A").sum(),
        ),
        ("which pond has the highest biomass, and how many fish are in it?", None),
    ],
)
def test_figures(farm, turns, value):
    report = last(farm, turns)
    assert report["status"] == "answered", report["text"]
    assert report["value"] == (value if value is None else pytest.approx(value))


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("3 thickest trees", trees.nlargest(3, "dbh_cm").tag),
        ("which plot is the densest", ["B"]),
        ("teak with the smallest diameter", teak.nsmallest(1, "dbh_cm").tag),
        ("list the dead teak", teak[teak.health == "dead"].tag),
        ("which plots have no dead trees", sorted(set("ABC") - set(dead["plot"]))),
        ("which ponds have oxygen under 4", ["C"]),
        ("which ponds have ever had pH over 8.5", readings[readings.ph > 8.5].pond.unique()),
        ("which ponds were not fed today", list("ABC")),
        (
            "in which plots is there dead mahogany",
            sorted(set(dead[dead.species == "Mahogany"]["plot"])),
        ),
        ("which ponds need attention", ["B", "C"]),
    ],
)
def test_tables(farm, question, names):
    assert [row[0] for row in last(farm, question)["table"]["rows"]] == list(names)


@pytest.mark.parametrize(
    ("turns", "cause"),
    [
        ("biomass of pond Z", "Choose from: A, B, C"),
        ("how many trees in plot P1", "P1"),
        ("how many flowering teak", "flowering"),
        ("salinity in pond A", "salinity"),
        ("crown height of T014", "crown"),
        ("what will the pH be tomorrow", "recorded"),
        ("afternoon oxygen in pond C", "times of day"),
        ("total feed today", "Nothing is recorded"),
        ("how many trees near the stream", "how near"),
        ("set the pH of pond B to 68 in the ponds table", "0 to 14"),
        ("total basal area of the top 10 trees", ""),
        ("delete trees", "which trees"),
        ("add 200 fish to pond A", ""),
        ("how many teak >> how many oak >> and in plot B?", "in full"),
    ],
)
def test_declines_and_says_why(farm, turns, cause):
    report = last(farm, turns)
    assert (report["status"], report["change"]) == ("declined", None)
    assert cause in report["text"]


def test_two_questions_in_one(farm):
    text = farm.ask("Is pond B safe, and what is its biomass?").text
    assert all(
        part in text for part in ("needs action", "pH 6.2", "372 kg", "Checked: pH 6.5 to 8.5")
    )


def test_an_ambiguous_name_is_asked_about_once(farm):
    asked = farm.ask("area of A")
    pond = next(choice for choice in asked.choices if "pond" in choice)
    assert farm.ask(pond).results[0].value == pytest.approx(0.08)
    assert farm.ask("area of B").results[0].value == pytest.approx(0.15)


def test_two_columns_that_disagree_are_both_told(farm):
    farm.ask("set the pH of pond B to 6.8 in the ponds table")
    answer = farm.ask("pH of pond B")
    assert answer.results[0].value == 6.2
    assert "disagrees, and gives 6.8" in answer.text


def test_a_phrase_is_learnt_and_forgotten(farm):
    farm.ask("the home block means plot A")
    assert farm.ask("how many trees in the home block").results[0].value == 30
    farm.ask("forget the home block")
    assert farm.ask("how many trees in the home block").status == "declined"


@pytest.mark.parametrize(
    ("command", "tally", "new"),
    [
        ("mark T014 as dead", (0, 1, 0), {"tag": "T014", "health": "dead"}),
        ("T014 has died, mark it dead", (0, 1, 0), {"tag": "T014", "health": "dead"}),
        ("set the dbh of tree 14 to 290 mm", (0, 1, 0), {"tag": "T014", "dbh_cm": 29}),
        ("T019 height is 22,4 m, please fill it in", (0, 1, 0), {"height_m": 22.4}),
        ("delete the height of T014", (0, 1, 0), {"tag": "T014", "height_m": None}),
        (
            "log pond A: 8.6 kg feed, 2 deaths",
            (1, 0, 0),
            {"date": "2026-06-30", "feed_kg": 8.6, "deaths": 2},
        ),
        ("delete pond C's readings from before 5 May", (0, 0, 3), {}),
    ],
)
def test_edits(farm, command, tally, new):
    change = last(farm, command)["change"]
    assert (change["added"], change["updated"], change["deleted"]) == tally
    assert new.items() <= (change["rows"][0]["new"] or {}).items()


def test_an_edit_that_could_be_two_things_is_never_guessed(farm):
    for _ in range(2):
        asked = farm.ask("set pond B's pH to 6.9")
        assert (asked.status, len(asked.choices)) == ("clarify", 3)
        assert farm.ask(asked.choices[0]).status in ("changed", "answered")


def test_the_reason_for_an_edit_becomes_its_note(farm):
    farm.ask("The probe was out of the water. Delete the readings with oxygen under 3.2")
    assert farm.project.history()[-1].reason == "The probe was out of the water"


def test_a_reason_that_might_narrow_a_change_is_not_dropped(farm):
    assert farm.ask("the probe was broken yesterday, delete pond A's readings").change is None
