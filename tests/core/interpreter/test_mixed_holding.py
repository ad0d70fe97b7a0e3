"""A holding with many tables, where a word has more than one thing that it could be taken for."""

import json
import shutil

import pytest

from fieldhand.core.assistant import Assistant
from support import TODAY, answer, approve, imported

PADDOCKS = ["Top", "Flat", "Ridge"]
FILES = {
    "sheep": """tag,paddock,born,lame
S1,Top,2020-01-01,yes
S2,Top,2024-01-01,no
S3,Flat,2022-01-01,no""",
    "weighings": """date,tag,weight_kg
2026-03-01,S1,50
2026-03-01,S2,30
2026-06-01,S1,54
2026-06-01,S2,36""",
    "shearings": """date,tag,fleece_kg,shearer
2026-05-01,S1,4.5,A
2026-05-01,S2,2.5,A
2026-05-02,S3,3.5,B""",
    "houses": """house,system,stocking_date,hens_stocked
H-1,barn,2026-02-01,100
H-2,cage,2026-01-01,300
H-3,barn,2026-03-01,200""",
    "daily_sheet": """date,house,eggs,cracked,water_l
2025-06-01,H-1,90,2,20
2026-06-01,H-1,80,1,
2026-06-01,H-2,200,9,55
2026-06-02,H-2,210,0,60""",
    "jobs": """date,house,job,hours
2026-06-01,H-1,cleaning,2
2026-06-03,H-1,cleaning,3
2026-06-04,H-2,fencing,1.5""",
    "ponds": "pond,depth_m\nP1,1.5\nP2,1.2\nP3,2",
    "pond_register": "pond,strain\nP1,red\nP2,grey\nP3,red",
    "harvests": """date,pond,fish_count,harvest_kg
2026-06-01,P1,100,40
2026-06-08,P2,50,25
2026-06-09,P1,10,5""",
    "feed": """date,pond,feed_kg,protein_pct
2026-06-01,P1,4,30
2026-06-02,P1,5,34
2026-06-02,P2,7,38""",
    "sales": """invoice,date,customer,amount_usd,paid
I1,2026-06-01,Mill,50,yes
I2,2026-06-02,Inn,30,no
I3,2026-06-03,Inn,40,no""",
    "probe": """time,pond,ph,oxygen
2026-06-29 06:00,P1,7.0,4
2026-06-29 17:00,P1,8.4,
2026-06-29 06:00,P2,7.2,
2026-06-29 17:00,P2,8.0,
2026-06-30 06:00,P1,7.1,5
2026-06-30 06:00,P3,7.3,6""",
    "veteran_trees": """tree,species,dbh_cm,cause
V1,oak,100,fire
V2,oak,80,
V3,ash,60,wind
V4,,40,""",
}


def paddocks():
    def feature(at, name):
        ring = [[at, 0], [at + 0.001, 0], [at + 0.001, 0.001], [at, 0.001], [at, 0]]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"paddock": name}, "geometry": shape}

    features = [feature(30 + at / 100, name) for at, name in enumerate(PADDOCKS)]
    return json.dumps({"type": "FeatureCollection", "features": features})


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    folder = tmp_path_factory.mktemp("holding")
    with Assistant.open(folder / "a.gpkg", create=True, approver=approve) as assistant:
        (folder / "paddocks.geojson").write_text(paddocks())
        imported(assistant, folder / "paddocks.geojson")
        for name, text in FILES.items():
            (folder / f"{name}.csv").write_text(text)
            links = {"pond": "ponds.pond"} if ",pond," in text else {}
            imported(assistant, folder / f"{name}.csv", links=links)
    with Assistant.open(folder / "a.gpkg", today=TODAY) as assistant:
        yield assistant


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ("how many fleeces", 3),
        ("total weight of sheep in Top", 90),
        ("how many eggs did H-2 lay", 410),
        ("how many cracked eggs", 12),
        ("cracked in 2025", 2),
        ("how many daily sheet entries have no water figure", 1),
        ("how many cleaning jobs", 2),
        ("how many hours did we spend on cleaning", 5),
        ("how many fish have we harvested", 160),
        ("total harvest of the red ponds", 45),
        ("days since H-3 was stocked", 121),
        ("average evening pH", 8.2),
        ("max pH in P1 >> now the minimum", 7),
        ("average pH in P1 >> and their oxygen?", 4.5),
        ("how many veterans", 4),
        ("how many trees did fire kill", 1),
        ("what percent of trees are oak", 50),
        ("average diameter of the 2 thickest trees", 90),
        ("how many trees have reached 80 cm or more", 2),
        ("oak trees?", 2),
        ("list the sheep in Top >> how many is that", 2),
        ("total amount of the unpaid sales", 70),
        ("highest daily water", 60),
        ("P1 feed in June", 9),
        ("mean protein percentage", 34),
        ("how many feed entries had protein below 35%", 2),
        ("how many trees still need a cause", 2),
        ("highest pH in any pond", 8.4),
    ],
)
def test_figures(holding, turns, value):
    assert answer(holding, turns)["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("turns", "names"),
    [
        ("any empty paddocks?", ["Ridge"]),
        ("show the lame sheep", ["S1"]),
        ("who is the oldest in the sheep", ["S1"]),
        ("which sheep have no weighing record", ["S3"]),
        ("which sheep were weighed twice", ["S1", "S2"]),
        ("which house was stocked first", ["H-2"]),
        ("total eggs by house system", ["barn", "cage"]),
        ("which ponds have no oxygen reading", ["P2"]),
        ("where has pH ever gone over 8.2", ["P1"]),
        ("which pond has eaten the most feed", ["P1"]),
        ("who is our biggest customer by amount", ["Inn"]),
        ("list the oak ones", ["V1", "V2"]),
        ("which species have only one tree", ["ash"]),
    ],
)
def test_names(holding, turns, names):
    assert [row[0] for row in answer(holding, turns)["table"]["rows"]] == names


def test_an_extreme_names_the_row_that_holds_it(holding):
    assert answer(holding, "lowest depth")["table"]["rows"] == [[1.2, "P2"]]


@pytest.mark.parametrize(
    "turns",
    [
        "how many fish in P1",
        "how many trees did we lay",
        "which paddock has used the most water",
        "eggs in house H-12-1",
        "how many of those are oak",
        "how many zorbic jobs in June >> fencing?",
        "how many trees above 2000 m",
    ],
)
def test_what_the_records_do_not_say_is_declined(holding, turns):
    assert answer(holding, turns)["status"] == "declined"


@pytest.mark.parametrize(
    ("command", "layer", "kind", "new"),
    [
        ("delete the fencing job for H-2", "jobs", "deleted", {}),
        ("move all sheep in Flat to Ridge", "sheep", "updated", {"paddock": "Ridge"}),
        (
            "the eggs for H-2 on 2 June was wrong, it should be 201",
            "daily_sheet",
            "updated",
            {"eggs": 201},
        ),
        ("put S3 in paddock Top", "sheep", "updated", {"paddock": "Top"}),
        ("delete the feed entry for P2 on 2 June", "feed", "deleted", {}),
        ("depth of P2 should be 1.3 not 1.2", "ponds", "updated", {"depth_m": 1.3}),
        (
            "Record a harvest today from P3: 31 fish, 12.5 kg",
            "harvests",
            "added",
            {"fish_count": 31},
        ),
    ],
)
def test_edits(holding, command, layer, kind, new):
    change = answer(holding, command)["change"]
    assert (change["layer"], change[kind]) == (layer, 1)
    assert new.items() <= (change["rows"][0]["new"] or {}).items()


def test_a_choice_is_remembered_by_the_project_and_can_be_changed(farm_file, tmp_path):
    path = shutil.copy(farm_file, tmp_path)
    with Assistant.open(path) as farm:
        farm.ask(farm.ask("area of A").choices[0])
    with Assistant.open(path) as farm:
        first = farm.ask("area of B")
        assert first.status == "answered"
        other = farm.ask(first.choices[0]).results[0].value
        farm.new_conversation()
        assert farm.ask("area of B").results[0].value == other != first.results[0].value
