import pytest

from support import answer, imported

SOP = """# SOP

pH must be 6.5 to 8.5. The ideal is 7 to 8. CO2 should not exceed 20 ppm.

Oxygen must be at least 4 mg/L for tilapia and at least 3 mg/L for catfish.

Salinity must be under 20 ppt in the morning and under 25 ppt in the evening.
"""
LOG = """time,tank,ph,do_mg_l,co2_ppm,salinity_ppt
2026-06-29 06:00,T1,6.0,3.5,10,22
2026-06-29 19:00,T1,7.5,5,10,22
2026-06-30 06:00,T1,,3.5,25,10
2026-06-30 13:00,T1,8.2,3.9,10,30
2026-06-29 06:00,T2,7.2,3.5,10,10
2026-06-29 19:00,T2,7.2,3.5,10,10
2026-06-30 06:00,T2,9.0,2,10,10
2026-06-30 19:00,T2,7.2,3.5,10,24
"""


@pytest.fixture
def tanks(empty, tmp_path):
    files = {"tanks.csv": "tank,species\nT1,Tilapia\nT2,Catfish\n", "log.csv": LOG, "sop.md": SOP}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        imported(empty, tmp_path / name)
    return empty


def names(report):
    return [row[0] for row in report["table"]["rows"]] if report["table"] else []


def test_the_ponds_that_need_attention_come_with_dates_and_the_farms_own_words(farm):
    found = farm.ask("Which ponds need attention, and what do I do?")
    report = found.report()
    assert names(report) == ["B", "C"]
    assert "30 June 2026" in report["text"]
    assert len(found.results[0].highlight["ponds"]) == 2
    lime, aerator, *_ = report["citations"]
    assert "agricultural lime" in lime["quote"]
    assert "start the aerator" in aerator["quote"]
    assert lime["document"] == "pond-sop.md"


def test_a_limit_holds_for_a_worked_out_column(farm):
    report = answer(farm, "How many readings in pond C were over the ammonia limit?")
    assert report["value"] == 6
    assert "un-ionised ammonia under 0.05 mg/L" in report["text"]


def test_counts(tanks):
    wanted = {
        "how many readings were outside the pH range": 2,
        "how many readings had oxygen too low": 4,
        "how many readings were over the salinity limit": 1,
        "how many days was T1 over the CO2 limit": 1,
        "what % of pH readings in T1 are in the ideal range": pytest.approx(100 / 3),
        "how many tanks need attention": 1,
        "what percent of tanks are safe": 50,
        "how many readings in T1 had pH too low >> and too high?": 0,
        "how many pH readings were too low >> how many were too high": 1,
        "how many readings had pH too low >> what about under 7.3?": 4,
        "how many readings were outside the pH range >> and the CO2 limit?": 1,
    }
    assert {question: answer(tanks, question)["value"] for question in wanted} == wanted


def test_which(tanks):
    wanted = {
        "which tanks have low oxygen": ["T1"],
        "any tanks where DO is too low?": ["T1"],
        "which tanks have CO2 under the limit": ["T1", "T2"],
        "which tanks have no problems": ["T2"],
        "which tanks are safe": ["T2"],
        "which tanks were safe yesterday": ["T2"],
        "which tanks were safe today": [],
        "which tanks went over the pH limit at any time today": ["T2"],
        "which tanks were never out of range on CO2": ["T2"],
        "which catfish tanks need attention": [],
        "which tanks are outside the ideal pH range": ["T1"],
        "which tanks have oxygen too low >> and pH?": [],
    }
    reports = {question: answer(tanks, question) for question in wanted}
    assert {report["status"] for report in reports.values()} == {"answered"}
    assert {question: names(report) for question, report in reports.items()} == wanted


def test_what_cannot_be_told_is_declined(tanks):
    for question in (
        "how many days was T1 safe",
        "which tanks are over the nitrite limit",
        "is the average pH of T1 in the safe range",
        "how many days in a row was T1 too low on oxygen",
        "delete the readings that are out of range",
        "show readings with pH too low >> delete them",
    ):
        assert answer(tanks, question)["status"] == "declined", question
    assert len(tanks.project.snapshot.table("log")) == 8


def test_a_limit_that_depends_on_what_is_not_recorded_is_not_guessed(empty, tmp_path):
    rows = "".join(f"2026-06-{day},A,3.5\n2026-06-{day},B,2\n" for day in (28, 29, 30))
    (tmp_path / "log.csv").write_text(f"date,pond,do_mg_l\n{rows}")
    (tmp_path / "sop.md").write_text(SOP)
    for name in ("log.csv", "sop.md"):
        imported(empty, tmp_path / name)
    statuses = [row[1] for row in answer(empty, "are the ponds safe")["table"]["rows"]]
    assert statuses == ["unknown", "needs action"]
    assert answer(empty, "how many readings had oxygen too low")["status"] == "declined"


def test_general_ranges_are_labelled(empty, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    imported(empty, tmp_path / "log.csv")
    (result,) = empty.ask("how many readings had pH too low").results
    assert result.value == 1
    assert "not this farm's own" in result.cautions[0]


def test_rounds_that_share_a_date_are_told_apart_by_their_session(empty, tmp_path):
    rounds = ("A,AM,4", "A,PM,5", "B,AM,4", "B,PM,7")
    rows = "".join(f"2026-06-{day},{one}\n" for day in (28, 29, 30) for one in rounds)
    (tmp_path / "water.csv").write_text(f"date,pond,session,do_mg_l\n{rows}")
    (tmp_path / "sop.md").write_text("DO must be over 3 mg/L at dawn and over 6 mg/L at dusk.")
    for name in ("water.csv", "sop.md"):
        imported(empty, tmp_path / name)
    assert names(answer(empty, "which ponds need attention")) == ["A"]
    assert answer(empty, "how many readings had oxygen too low")["value"] == 3
