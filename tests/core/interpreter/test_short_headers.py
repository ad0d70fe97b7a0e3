"""Records whose headers are cut short or in another language, asked about in full English."""

import pytest

from support import answer, project_of

FILES = {
    "paddocks": """paddock,contour,LastGrazed
Rimu,flat,2026-06-20
Kauri,rolling,2026-05-02
Totara,rolling,2026-06-11""",
    "cattle": """tag,cls,breed,paddock,Lact,LWT_kg,IN_WT,germ_pct,sire,scanned
201,cow,Jersey,Rimu,1,400,300,80,Monty,1
202,cow,Jersey,Rimu,3,450,310,70,Monty,2
203,cow,Angus,Kauri,4,620,320,90,Duke,3
204,heifer,Angus,Kauri,0,380,290,60,Duke,2
205,bull,Angus,Totara,0,900,500,50,Monty,0""",
    "milk": """date,tag,yield_l,SCC
2026-01-10,201,10,300
2026-02-10,201,12,250
2026-04-10,202,20,450
2026-06-10,202,22,90""",
    "kolam": """kode_kolam,petugas,jml_tebar
K1,Dewi,1000
K2,Dewi,2500
K3,Slamet,400""",
    "pakan_harian": """tanggal,kolam,pakan_kg,ikan_mati
2026-06-01,K1,5,2
2026-06-02,K1,6,0
2026-06-01,K2,9,7
2026-06-02,K2,9,4""",
    "visits": """date,kolam,Time,no2
2026-06-01,K1,06:30,0.1
2026-06-08,K1,09:15,0.3
2026-06-01,K2,07:00,0.6
2026-06-08,K2,,0.2""",
    "losses": """ref,found,paddock,cause,birds
L1,2026-06-01,Rimu,fox,12
L2,2026-06-03,Kauri,fox,3
L3,2026-06-09,Kauri,smothering,20""",
    "daily": """date,paddock,morts,culls
2026-06-01,Rimu,4,1
2026-06-02,Rimu,3,2""",
    "stands": """stand,plant_yr,MEASYEAR,n_trees,zone
C1,1998,2024,900,north
C2,2004,2025,400,north
C3,2011,2025,650,south""",
}


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    with project_of(tmp_path_factory.mktemp("headers"), FILES) as opened:
        yield opened


def names(report):
    return [str(row[0]) for row in report["table"]["rows"]]


@pytest.mark.parametrize(
    ("questions", "value"),
    [
        ("average liveweight of the Jerseys", 425),
        ("weight of 203 in tonnes", 0.62),
        ("how many cattle are in lactation 3 or higher", 2),
        ("how many cattle are in 3rd lactation or more", 2),
        ("how many first lactation cattle", 1),
        ("how many cattle in lactation 1 or 4", 2),
        ("average arrival weight of the Angus", 370),
        ("mean germination", 70),
        ("highest somatic cell count", 450),
        ("how many of Monty's progeny are in Rimu", 2),
        ("how many cattle scanned for twins", 2),
        ("how many cows", 3),
        ("total yield in the first quarter of 2026", 22),
        ("total yield this quarter", 42),
        ("how many dead fish in K2", 11),
        ("how many fish did we stock in Dewi's ponds", 3500),
        ("how many visits were before 8 in the morning", 2),
        ("how many birds did we lose to fox", 15),
        ("morts plus culls in Rimu, total", 10),
        ("how many stands were planted before 2005", 2),
        ("how many trees in the north zone", 1300),
        ("what year was C1 measured", 2024),
        ("how many cattle are neither Jersey nor in Totara", 2),
        ("which paddock has the most Jerseys >> how many cattle has that paddock got", 2),
    ],
)
def test_one_figure(holding, questions, value):
    assert answer(holding, questions)["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("questions", "wanted"),
    [
        ("cattle that have had a cell count over 400", ["202"]),
        ("which paddocks have at least 2 cows", ["Rimu"]),
        ("which paddock has gone longest since it was grazed", ["Kauri"]),
        ("which measurement year has the fewest stands", ["2024"]),
        ("which ponds have never had nitrite over 0.4", ["K1"]),
        ("second heaviest of the cattle", ["203"]),
        ("which paddock has the third most cattle", ["Totara"]),
        ("how many cattle are in Kauri >> which ones?", ["203", "204"]),
        ("list the cattle in Kauri >> which one is lightest?", ["204"]),
        ("list the cattle in Kauri >> drop the heifers", ["203"]),
        ("list the cattle in Kauri >> show without the heifers", ["203"]),
        ("I need a gatekeeper. List the bulls", ["205"]),
    ],
)
def test_which(holding, questions, wanted):
    assert names(answer(holding, questions)) == wanted


def test_a_remark_that_is_left_out_is_told(holding):
    report = answer(holding, "For the insurance renewal: how many bulls?")
    assert report["value"] == 1
    assert "Took “For the insurance renewal” as a remark, and left it out." in report["basis"]


@pytest.mark.parametrize(
    "question",
    [
        "I need the horned ones. How many bulls?",
        "I need horned cattle. How many bulls?",
        "Only horned. How many bulls?",
        "how many horned cattle",
        "sixth heaviest of the cattle",
    ],
)
def test_what_might_narrow_a_question_is_never_a_remark(holding, question):
    assert answer(holding, question)["status"] == "declined"


@pytest.mark.parametrize(
    ("question", "layer", "new"),
    [
        ("Slamet is taking over K1", "kolam", {"kode_kolam": "K1", "petugas": "Slamet"}),
        ("the vet reckons 204 is a cow, mark it", "cattle", {"tag": 204, "cls": "cow"}),
        ("204 is really a Jersey not an Angus, fix it", "cattle", {"tag": 204, "breed": "Jersey"}),
        ("put Jersey as the breed for tag 205", "cattle", {"tag": 205, "breed": "Jersey"}),
        ("we moved 205 to Rimu", "cattle", {"tag": 205, "paddock": "Rimu"}),
        ("fed K3 today, 4 kg", "pakan_harian", {"kolam": "K3", "pakan_kg": 4}),
    ],
)
def test_an_edit_told_as_news(holding, question, layer, new):
    change = answer(holding, question)["change"]
    [row] = change["rows"]
    assert change["layer"] == layer
    assert {name: row["new"][name] for name in new} == new


@pytest.mark.parametrize(
    "question",
    [
        "if 204 is a cow, mark it",
        "204 might be a cow, mark it",
        "204 is not a cow, mark it",
        "cattle moved to Rimu",
        "set the keeper of K1 to K2",
        "K3 was netted at 310 g, put that in",
    ],
)
def test_unsure_news_changes_nothing(holding, question):
    assert answer(holding, question)["change"] is None


@pytest.mark.parametrize(
    ("question", "why"),
    [
        ("set the arrival weight of 201 to -300", "below zero"),
        ("set germination of tag 201 to 140%", "more than the whole"),
    ],
)
def test_an_unlikely_figure_is_asked_about_first(holding, question, why):
    asked = answer(holding, question)
    assert asked["status"] == "clarify"
    assert why in asked["text"]
    assert holding.ask(asked["choices"][0]).report()["status"] == "needs_approval"
