"""Limits for one kind of stock, one hour or one day, and the everyday words for breaking them."""

import pytest

from support import answer, imported

SHEDS = {
    "sheds.csv": "shed,breed,birds_now,floor_area_m2\nS1,Sussex,900,100\nS2,Orpington,1200,100\n",
    "log.csv": """date,shed,eggs,deaths,feed_kg,temp_c,rh_pct
2026-06-28,S1,800,1,99,27,60
2026-06-28,S2,700,9,130,22,60
2026-06-29,S1,810,0,99,22,60
2026-06-29,S2,710,2,130,22,60
2026-06-30,S1,820,7,99,27,60
2026-06-30,S2,720,1,130,27,88
""",
    "sop.md": """# Rules

Temperature must not exceed 25 °C for Sussex hens, or 28 °C for Orpington hens.
If temperature is too high, start the fans.

Humidity must be 40 to 80%. Eggs must be at least 85%.

The limit is 4 deaths per shed per day. No more than 10 birds per square metre.

Work from the youngest birds to the oldest, in that order, when you visit the flocks.
""",
}
PONDS = {
    "ponds.csv": "pond,area_m2\nA,500\nB,500\n",
    "water.csv": "date,pond,AM DO (ppm),PM DO (ppm)\n2026-06-30,A,2.5,8\n2026-06-30,B,4,5\n",
    "deaths.csv": "date,pond,deaths\n2026-06-16,A,30\n2026-06-23,A,30\n2026-06-30,A,30\n",
    "sop.md": """# Rules

Morning DO must be at least 3 ppm. Afternoon DO must be at least 6 ppm.

Deaths must not exceed 10 per pond per day.
""",
}
CAGES = {
    "cages.csv": "cage,species\n101,Arctic char\n102,Rainbow trout\n",
    "lice_counts.csv": """date,cage,lice_per_fish,gill_score,temp_c,traps,catch_kg
2026-06-29,101,0.9,1,12,10,40
2026-06-29,102,0.1,3,17,20,50
2026-06-30,101,0.2,1,15,10,30
2026-06-30,102,0.1,3,9,20,60
""",
    "sop.md": """# Rules

There must be no more than 0.5 lice per fish. Gill score must be 2 or less.

Temperature shall not exceed 14 °C for Arctic char or 18 °C for rainbow trout.

Cages that are not growing fast enough get a new feed.
""",
}
HALLS = {
    "tanks.csv": "Tank,Hall,InitialNo,CurrentNo,AvgWt_g\nT1,Main,990,900,100\nT2,East,300,200,50\n",
    "log.csv": """time,Tank,T_degC,pH,NO2N_mgL
2026-06-30 06:00,T1,20,7,0.1
2026-06-30 15:00,T1,24,9,0.1
2026-06-30 06:00,T2,21,7,0.1
2026-06-30 15:00,T2,26,7,2
""",
    "sop.md": "# Rules\n\npH must be 6 to 8. Nitrite must not exceed 1 mg/L.\n",
}
LOTS = {
    "raceways.csv": """raceway,stage,fish,lot_size,avg_wt_g,area_m2,deformity
R1,fry,common carp,5000,2,40,none
R2,fry,tilapia,7000,2,40,bent spine
R3,grower,tilapia,900,200,40,none
""",
    "sheet.csv": """date,raceway,feed_kg,deaths
2026-06-29,R1,1,30
2026-06-29,R2,2,20
2026-06-30,R1,3,0
2026-06-30,R2,4,20
""",
}
WOOD = {
    "plots.csv": "plot,area_ha\nP1,0.01\nP2,0.01\n",
    "trees.csv": """tree_no,plot,dbh_2020_cm,dbh_2025_cm,status_2025,height_m,defol_pct
2016,P1,40,41,alive,25,10
2020,P1,20,26,alive,18,50
3001,P2,30,32,alive,21,10
3002,P2,25,25,dead,15,10
1003,P1,,12,alive,9,10
""",
    "sop.md": """# Rules

Each plot must have at least 150 living stems per hectare.

Defoliation must not exceed 30%.
""",
}


@pytest.fixture
def site(empty, tmp_path):
    def site(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
            imported(empty, tmp_path / name)
        return empty

    return site


def outcome(assistant, question):
    report = answer(assistant, question)
    if report["status"] != "answered":
        return report["status"]
    if report["value"] is not None:
        return report["value"]
    rows = report["table"]["rows"] if report["table"] else []
    return [row[0] for row in rows]


def check(assistant, wanted):
    assert {question: outcome(assistant, question) for question in wanted} == wanted


def test_sheds(site):
    check(
        site(SHEDS),
        {
            "which sheds are too warm for their breed": ["S1"],
            "which sheds are too humid": ["S2"],
            "which sheds have humidity outside the allowed range": ["S2"],
            "sheds failing humidity": ["S2"],
            "which sheds exceed the daily mortality limit": ["S1"],
            "how many days was S2 over the deaths limit": 1,
            "which sheds are above their max density": ["S2"],
            "which flocks are overcrowded": ["S2"],
            "how many sheds have more than 1 thousand birds": 1,
            "set today's humidity in S1 to 640": "declined",
            "sheds laying below the standard": "declined",
            "which sheds are over the eggs limit": "declined",
            "where is ammonia too high": "declined",
            "feed per bird in S1 today": "declined",
            "what did the S1 birds die of today": "declined",
        },
    )


def test_a_reported_breach_is_answered_with_the_procedure(site):
    sheds = site(SHEDS)
    for question in (
        "temperature is high, now what",
        "temperature too high, what is the procedure",
    ):
        assert "start the fans" in answer(sheds, question)["citations"][0]["quote"]


def test_a_column_for_each_round_and_deaths_by_the_week(site):
    check(
        site(PONDS),
        {
            "which ponds came up short on morning DO": ["A"],
            "which ponds didn't make the afternoon oxygen minimum": ["B"],
            "which ponds have low oxygen": ["A", "B"],
            "morning oxygen in pond B": 4,
            "which ponds are over the deaths limit": "declined",
        },
    )


def test_a_column_for_each_census_and_tags_like_years(site):
    check(
        site(WOOD),
        {
            "which plots are understocked": ["P2"],
            "which trees exceed the defoliation limit": [2020],
            "which trees are bigger than the memo allows": "declined",
            "how much did 2020 grow in dbh": 6,
            "height of 2016": 25,
            "how many trees were measured in 2020": 4,
            "how many trees were over 24 cm at the first census": 3,
            "average height in P2 >> alive trees only": 21,
            "which tree put on the most diameter": 6,
            "how tall is tree 2020": 18,
            "mean dbh in 2016": "declined",
            "largest dbh in P1 in 2025 >> and in 2020?": 40,
            "largest dbh in P2 in 2025 >> and 2020?": 30,
            "biggest diameter in P1 >> how tall is it": 25,
        },
    )


def test_a_rule_is_not_passed_off_as_an_answer_about_the_records(site):
    cages = site(CAGES)
    check(
        cages,
        {
            "how many lice counts broke the limit": 1,
            "is temperature out of range anywhere? list the cages": [101],
            "temperature 101": 15,
            "catch per trap in cage 101 today": "declined",
            "which cages are not growing fast enough": "declined",
        },
    )
    assert "14 °C" in answer(cages, "max temperature for char")["citations"][0]["quote"]
    assert answer(cages, "highest temperature for char")["value"] == 15


def test_headers_run_together_and_follow_ups(site):
    check(
        site(HALLS),
        {
            "biomass of T1 in kg": 90,
            "how many fish in the Main hall": 900,
            "average temperature in T1 >> morning readings only": 20,
            "which tanks are over on nitrite": ["T2"],
            "latest pH for every tank >> which of them are not within the required range": ["T1"],
            "what percent of pH readings in T1 met the required maximum": 50,
            "how many degrees over its limit is T1": "declined",
            "how far over the nitrite limit is T2": 1,
            "how many ppm over the nitrite limit is T2": 1,
            "by how much is T1 exceeding the pH limit": 1,
            "how many kg over the nitrite limit is T2": "declined",
        },
    )


def test_an_sop_imported_first_sets_its_limits_on_the_layers_that_follow(site):
    wood = site({"sop.md": "# Rules\n\nLean must not exceed 20 degrees. pH must be 6 to 8.\n"})
    wood.call("set_limits", {"drop": [one.model_dump() for one in wood.project.snapshot.limits]})
    site({"trees.csv": "tag,dbh_cm,lean_deg,ph\nT1,30,25,7\nT2,30,5,7\n"})
    assert [one.meaning for one in wood.project.snapshot.limits] == ["lean"]
    check(wood, {"which trees are over the lean limit": ["T1"]})
    wood.call("undo", {})
    assert wood.project.snapshot.limits == ()


def test_a_limit_that_comes_with_a_layer_can_be_left_out(site, tmp_path):
    wood = site({"sop.md": "# Rules\n\nLean must not exceed 20 degrees.\n"})
    (tmp_path / "trees.csv").write_text("tag,dbh_cm,lean_deg\nT1,30,25\nT2,30,5\n")
    step = imported(wood, tmp_path / "trees.csv", take={"limit 1": False})
    assert "Left out: lean at most 20." in step.change.notes and not wood.project.snapshot.limits


def test_near_misses_are_not_answered_as_something_else(site):
    lots = site(LOTS)
    check(
        lots,
        {
            "carp raceways": ["R1"],
            "how many fry on hand": "declined",
            "how many fry raceways": 2,
            "which raceways have no deformity": ["R1", "R3"],
            "which feed brand does R1 get": "declined",
        },
    )
    assert "R2" in answer(lots, "which raceway has the most deaths to date")["text"]
    assert lots.ask("rename raceway R1 to R2").status != "changed"


def test_a_short_tag_is_an_id_where_it_does_something(site):
    herd = site(
        {
            "cows.csv": "ear_tag,weight_kg,breed\n455,610,Angus\n12,455,Hereford\n77,500,Angus\n",
            "milkings.csv": "date,ear_tag,milk_l\n2026-06-03,455,20\n2026-03-06,455,11\n"
            "2026-06-03,12,25\n2026-06-04,77,27\n",
        }
    )
    check(
        herd,
        {
            "what does 455 weigh": 610,
            "which cows weigh 455 kg": [12],
            "total milk on 03.06.2026": 45,
        },
    )
    assert answer(herd, "who gave the most milk on 3.6.2026")["table"]["rows"][0][0] == 12


def test_everyday_words_keep_to_their_own_column(site):
    farm = site(
        {
            "tanks.csv": "tank,stock_count,avg_wt_g\nT1,100,1200\nT2,300,400\n",
            "log.csv": "date,tank,pellet_kg,o2_sat_pct,ph\n"
            "2026-06-30,T1,0.5,91,7\n2026-06-30,T2,3,70,7\n",
            "blocks.csv": "block,yr_planted,area_ha\nB1,2001,3\nB2,2020,4\n",
        }
    )
    check(
        farm,
        {
            "which tanks have fish of 1 kg or more": ["T1"],
            "total feed today": 3.5,
            "oxygen in T2": 70,
            "which blocks were planted before 2010": ["B1"],
            "how many blocks burned": "declined",
            "tank T1 today feed 2 kg pH 7.1": "declined",
        },
    )
