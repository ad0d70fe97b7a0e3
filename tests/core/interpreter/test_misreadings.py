"""Questions that have a plausible reading which is not what was asked."""

import pytest

from fieldhand.core.assistant import Assistant
from support import TODAY, answer, approve, imported

HERD = {
    "animals": """tag,class,breed,Birth Weight (kg),horned,last_checked
K1,Steer,Angus,30,yes,2026-01-05
K2,Steer,Hereford,35,no,2026-06-05
K3,Heifer,Angus,32,yes,2026-02-20
K4,Steer,Angus,31,no,2026-06-20""",
    "weighings": """date,tag,liveweight_kg,operator
2026-03-01,K1,510,Tui
2026-06-01,K1,560,Tui
2026-03-01,K2,505,Bec
2026-06-01,K2,490,Bec
2026-06-01,K3,600,Tui
2026-06-01,K4,400,Bec""",
    "health_log": """date,tag,treatment,cost
2026-05-02,K1,drench,4
2026-05-09,K1,antibiotic,20
2026-05-09,K3,drench,4
2026-06-09,K2,drench,5""",
}
CAGES = {
    "cages": """cage_no,status,system,keeper,stocking_date,fingerlings_stocked,depth_m,annual_fee
C1,stocked,floating,Ann,2025-12-03,900,4,100
C2,stocked,fixed,Bo,2026-01-10,2000,6,200
C3,fallow,floating,Bo,2025-12-20,1500,7,400""",
    "feed_sheet": """date,time,cage_no,feed_kg,deaths,appetite,aerator_on,recorded_by
2026-06-28,07:00,C1,30,0,poor,yes,Bo
2026-06-29,07:00,C1,40,0,poor,no,Bo
2026-06-28,07:30,C2,60,0,good,yes,Ann
2026-06-29,07:30,C2,5,9,good,yes,Ann
2026-06-29,08:00,C3,10,2,poor,no,Ann""",
    "readings": """time,cage_no,do_mg_l,ph
2026-06-28 06:00,C1,4,7
2026-06-28 06:10,C2,6,7
2026-06-29 06:10,C3,8,7""",
    "visits": """date,cage_no,do_mg_l,observer
2026-06-29,C1,5,Cy
2026-06-29,C2,,Cy""",
}
NURSERY = {
    "batches": """batch,species,condition,height_m,qty_in_stock,yield_2025_kg
B1,hazel,good,1,100,5
B2,hazel,poor,3,700,9
B3,alder,good,2,50,7""",
    "dispatches": """docket,dispatch_date,batch,customer,qty,invoice_gbp
D1,2026-06-25,B1,Hill Farm,900,90
D2,2026-06-28,B1,Hill Farm,20,8
D3,2026-03-02,B3,Moor Estate,30,12""",
    "houses": """house,eggs_collected,floor_eggs
Oak,500,20
Ash,300,40""",
}
SITES = {"herd": HERD, "cages": CAGES, "nursery": NURSERY}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    opened = {}
    for site, files in SITES.items():
        folder = tmp_path_factory.mktemp(site)
        with Assistant.open(folder / "p.gpkg", create=True, today=TODAY, approver=approve) as built:
            for name, text in files.items():
                (folder / f"{name}.csv").write_text(text)
                imported(built, folder / f"{name}.csv")
        opened[site] = Assistant.open(folder / "p.gpkg", today=TODAY)
    yield opened
    for assistant in opened.values():
        assistant.close()


@pytest.mark.parametrize(
    ("site", "questions", "value"),
    [
        ("herd", "how many steers have ever weighed over 500 kg", 2),
        ("herd", "how many steers weigh over 500 kg", 1),
        ("herd", "how many steers over 500 kg", 1),
        ("herd", "how many Angus were treated in May", 2),
        ("herd", "how big is the herd", 4),
        ("herd", "what did treatments cost in May", 28),
        ("herd", "how many animals have not been checked since 1 March", 2),
        ("herd", "how many animals were checked more than 2 months ago", 2),
        ("herd", "would you mind telling me how many heifers there are", 1),
        ("cages", "how many cages did we stock in December", 2),
        ("cages", "how many fingerlings did we stock in C2", 2000),
        ("cages", "how many cages no deeper than 6 m", 2),
        ("cages", "how many feedings with poor appetite", 3),
        ("cages", "how many cages got over 50 kg in one feeding", 1),
        ("cages", "total feed when the aerator was off", 50),
        ("cages", "deaths in Bo's cages", 11),
        ("cages", "deaths in Ann's cages", 0),
        ("cages", "total feed for cages deeper than 5 m", 75),
        ("cages", "how many visits did Cy do yesterday", 2),
        ("cages", "feed in C1 on 28 June >> same day for C2", 60),
        ("nursery", "dispatches in the last 10 days, how many", 2),
        ("nursery", "how many hazel do we have", 800),
        ("nursery", "revenue in June", 98),
        ("nursery", "total eggs", 800),
    ],
)
def test_one_figure(sites, site, questions, value):
    assert answer(sites[site], questions)["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("site", "questions", "wanted"),
    [
        ("cages", "cages with zero deaths in the whole log", ["C1"]),
        ("cages", "which cage got the most fingerlings", ["C2"]),
        ("cages", "which cages are floating? Cage numbers please", ["C1", "C3"]),
        ("nursery", "which batch has the most in stock", ["B2"]),
        ("nursery", "which batch yielded the most in 2025", ["B2"]),
        ("nursery", "which house has fewer eggs than all the others", ["Ash"]),
        ("nursery", "mean height for each condition class", ["good", "poor"]),
    ],
)
def test_which(sites, site, questions, wanted):
    assert [row[0] for row in answer(sites[site], questions)["table"]["rows"]] == wanted


@pytest.mark.parametrize(
    ("site", "question"),
    [
        ("cages", "record pH 79 for C2 this afternoon"),
        ("cages", "which keeper produced the most"),
        ("cages", "total annual fee of the feed sheet entries"),
        ("nursery", "which customers haven't paid"),
    ],
)
def test_what_cannot_be_told_is_not_answered(sites, site, question):
    assert answer(sites[site], question)["status"] in ("declined", "clarify")


@pytest.mark.parametrize(
    ("question", "changed"),
    [
        ("make Ann the keeper of all the fixed cages", {"C2": "Ann"}),
        ("make Ann the keeper of all the cages Bo has now", {"C2": "Ann", "C3": "Ann"}),
    ],
)
def test_a_new_keeper_is_never_the_condition(sites, question, changed):
    rows = answer(sites["cages"], question)["change"]["rows"]
    assert {row["id"]: row["new"]["keeper"] for row in rows} == changed


def test_a_time_goes_in_its_own_column(sites):
    change = answer(sites["cages"], "put on the feed sheet: C1, today at 07:15, 12 kg feed")[
        "change"
    ]
    [row] = change["rows"]
    assert (row["new"]["date"][:10], row["new"]["time"]) == ("2026-06-30", "07:15")
