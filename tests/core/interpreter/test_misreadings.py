"""Questions that have a plausible reading which is not what was asked."""

import pytest

from support import answer, project_of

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
    "gains": """date,tag,age_days,scours
2026-01-01,K1,1,2
2026-01-02,K1,2,3
2026-01-03,K1,3,7""",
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
    "trees": """tree_no,condition
N1,healthy
N2,olive knot
N3,dead""",
    "houses": """house,eggs_collected,floor_eggs
Oak,500,20
Ash,300,40""",
}
FOREST = {
    "transects": """transect,habitat
T1,swamp
T2,ridge""",
    "trees": "transect,tree,genus,dbh_cm,damage,date\n"
    + "\n".join(
        f"T{at},{tree},{genus},{10 * tree + at},{damage},2012-0{at}-01"
        for at in (1, 2)
        for tree, genus, damage in (
            (1, "Inga", "none"),
            (2, "Inga", "none"),
            (3, "Virola" if at == 1 else "Ocotea", "borer"),
            (4, "Inga", "wind" if at == 1 else "none"),
        )
    ),
    "plots": """plot,stratum,stratum_area_ha,plot_area_m2
1,2,45,800
2,2,45,800
3,4,51,800""",
}
PIGS = {
    "sheds": """shed,shed_type,sow_places,access
Ash,dry sow,40,permit
Elm,farrowing,10,open
Oak,farrowing,10,open""",
    "sows": """sow_tag,shed,breed,status,date_of_birth,tail_marked
S1,Ash,Duroc,culled,2024-01-01,yes
S2,Ash,Duroc,pregnant,2026-01-01,no
S3,Elm,Landrace,lactating,2023-01-01,no""",
    "farrowings": """litter_no,farrow_date,sow_tag,born_alive,litter_wt_kg,assisted,stockman
F1,2026-01-05,S1,10,15,yes,Isla
F2,2026-06-05,S1,12,18,no,Isla
F3,2026-06-09,S3,14,21,no,Rab""",
    "milkings": """date,session,sow_tag,milk_l
2026-06-29,AM,S3,1
2026-06-30,AM,S3,2
2026-06-30,PM,S3,4""",
    "sales": """receipt,sale_date,customer,payment,price_usd
R1,2026-06-01,Hill Farm,transfer,100
R2,2026-06-02,Moor Estate,cash,70
R3,2026-06-03,Moor Estate,cash,60""",
}
SITES = {"herd": HERD, "cages": CAGES, "nursery": NURSERY, "forest": FOREST, "pigs": PIGS}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    opened = {site: project_of(tmp_path_factory.mktemp(site), SITES[site]) for site in SITES}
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
        ("herd", "total scours up to and including 2 days of age", 5),
        ("herd", "total scours through age 2", 5),
        ("herd", "number of treatmnets that were not for K2", 3),
        ("nursery", "how many trees have olive knot", 1),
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
        ("cages", "feed on 28 June >> and the day after", 55),
        ("cages", "total feed for C1 >> C2 now", 65),
        ("cages", "how much did we feed yesterday", 55),
        ("cages", "average daily feed", 72.5),
        ("cages", "most feed in one day", 90),
        ("cages", "how many feedings with at least 1 death and over 6 kg of feed", 1),
        ("cages", "average feed with poor appetite >> what is the highest feed", 40),
        ("forest", "how many trees in T1", 4),
        ("forest", "how many trees are damaged", 3),
        ("forest", "how many Inga >> how many in T2", 3),
        ("forest", "area of stratum 2", 45),
        ("pigs", "how many dry sows", 2),
        ("pigs", "how many sows in the farrowing sheds", 1),
        ("pigs", "how many sows have had more than 1 litter", 1),
        ("pigs", "average litter size", 12),
        ("pigs", "how many farrowings did Isla assist", 1),
        ("pigs", "how many sows have a marked tail", 1),
        ("pigs", "how many sows are under a year old", 1),
        ("pigs", "how much milk this morning", 2),
        ("pigs", "how much did Moor Estate spend", 130),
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
        ("forest", "most common damage", ["borer"]),
        ("forest", "which genera are in both T1 and T2", ["Inga"]),
        ("forest", "which genus is found in the most transects", ["Inga"]),
        ("forest", "how many trees have wind damage >> in which transects", ["T1"]),
        ("pigs", "which customer has spent the most", ["Moor Estate"]),
        ("cages", "list the floating cages >> which has the most fingerlings", ["C3"]),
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
        ("cages", "which cages are off feed"),
        ("cages", "is oxygen going up in C1"),
        ("cages", "deaths in the first week for C2"),
        ("cages", "C2 had 4 deaths today"),
        ("forest", "which genera are found only in the swamp"),
        ("forest", "which genera occur in all transects"),
        ("forest", "set the dbh of tree 3 to 80"),
        ("forest", "total area of the strata"),
        ("pigs", "how many sows were culled this month"),
        ("pigs", "how many sows were flagged"),
        ("pigs", "which sheds need a permit"),
        ("pigs", "cull all the sows in Ash"),
        ("pigs", "remove the sows with status gone in Ash"),
        ("nursery", "how many olive trees"),
        ("pigs", "make the born alive of F1 -4"),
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


def test_a_word_that_may_be_a_verb_is_never_dropped_from_a_deletion(sites):
    change = answer(sites["pigs"], "delete the transfer sales")["change"]
    assert [row["id"] for row in change["rows"]] == ["R1"]


def test_a_tree_is_found_by_its_number_and_its_transect(sites):
    [row] = answer(sites["forest"], "set the dbh of tree 3 in T2 to 33")["change"]["rows"]
    assert (row["old"]["dbh_cm"], row["new"]["dbh_cm"]) == (32, 33)


def test_a_time_goes_in_its_own_column(sites):
    change = answer(sites["cages"], "put on the feed sheet: C1, today at 07:15, 12 kg feed")[
        "change"
    ]
    [row] = change["rows"]
    assert (row["new"]["date"][:10], row["new"]["time"]) == ("2026-06-30", "07:15")


def test_a_transect_with_none_is_a_zero(sites):
    table = answer(sites["forest"], "how many Virola in each transect")["table"]
    assert table["rows"] == [["T1", 1], ["T2", 0]]


@pytest.mark.parametrize(
    "question",
    [
        "for the animals with breed Hereford delete the birth weight",
        "clear the birth weight of animals with breed Hereford",
    ],
)
def test_a_column_is_cleared_for_the_rows_that_another_picks(sites, question):
    [row] = answer(sites["herd"], question)["change"]["rows"]
    assert (row["id"], row["new"]["Birth Weight (kg)"]) == ("K2", None)
