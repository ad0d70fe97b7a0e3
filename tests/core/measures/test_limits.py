from datetime import date

import pytest

from fieldhand.core.measures import limits
from fieldhand.core.project.catalogue import Limit
from fieldhand.core.project.changes import ChangeSet
from fieldhand.core.project.journal import Author
from fieldhand.core.query.query import Period
from support import imported, result_of


def verdicts(assistant, **arguments):
    return {row[0]: row[1] for row in assistant.call("check_limits", arguments).result.rows()}


def record(farm, *rows):
    rows = [{"date": "2026-07-01", "pond": "A", **row} for row in rows]
    assert farm.call("add_records", {"layer": "readings", "rows": rows}).status == "changed"


def test_each_pond_is_judged_at_its_latest_reading(farm):
    assert verdicts(farm) == {"A": "within limits", "B": "needs action", "C": "needs action"}
    assert list(verdicts(farm, only="failing", measures=["oxygen"])) == ["C"]


def test_the_answer_names_the_reason_and_what_was_checked(farm):
    assert farm.call("check_limits", {"names": ["B"]}).message == (
        "Pond B needs action: pH 6.2 is below 6.5."
        " Checked: pH 6.5 to 8.5, oxygen at least 4 mg/L and un-ionised ammonia under 0.05 mg/L."
        " Readings of 30 June 2026."
    )


@pytest.mark.parametrize(("ph", "verdict"), [(8.5, "within limits"), (8.51, "needs action")])
def test_the_limit_itself_is_within_limits(farm, ph, verdict):
    record(farm, {"ph": ph})
    assert verdicts(farm)["A"] == verdict


def test_of_two_readings_on_one_day_the_bad_one_counts(farm):
    record(farm, {"do_mg_l": 2}, {"do_mg_l": 7})
    assert verdicts(farm)["A"] == "needs action"


def test_a_blank_does_not_hide_the_last_bad_value(farm):
    record(farm, {"pond": "C", "ph": 7})
    assert verdicts(farm)["C"] == "needs action"


def test_old_or_missing_readings_are_never_called_safe(farm):
    farm.call("add_records", {"layer": "ponds", "rows": [{"pond": "D"}]})
    assert verdicts(farm)["D"] == "unknown"
    assert limits.check(farm.project.snapshot, date(2026, 8, 1)).rows()[0][:2] == ["A", "unknown"]


def test_a_single_old_survey_is_not_called_safe(empty, tmp_path):
    (tmp_path / "ponds.csv").write_text("pond,date,ph\nA,2025-01-05,7\nB,2025-01-05,7.2\n")
    imported(empty, tmp_path / "ponds.csv")
    assert verdicts(empty) == {"A": "unknown", "B": "unknown"}


def test_a_limit_that_could_not_be_checked_is_named(empty, tmp_path):
    (tmp_path / "ponds.csv").write_text("pond,ph,do_mg_l\nA,7,low\n")
    imported(empty, tmp_path / "ponds.csv")
    assert empty.call("check_limits", {}).result.cautions[0].endswith("used: oxygen.")


def test_a_ponds_own_value_that_disagrees_is_pointed_out(farm):
    farm.call("update_records", {"layer": "ponds", "values": {"ph": 5}})
    cautions = farm.call("check_limits", {"names": ["A"]}).result.cautions
    assert "For pond A the dated reading was used, but the layer ponds has pH 5." in cautions


def test_the_projects_own_limits_replace_the_general_ones(farm):
    own = Limit(meaning="temperature", high=50, unit="°F")
    farm.project.apply(ChangeSet("Set limits", limits=(own,)), Author("tester", "test"))
    assert set(verdicts(farm).values()) == {"needs action"}


def test_an_unknown_pond_or_measure_is_an_error(farm):
    assert "A, B, C" in farm.call("check_limits", {"names": ["Z"]}).data["error"]
    assert "oxygen" in farm.call("check_limits", {"measures": ["lead"]}).data["error"]


def test_biomass_and_basal_area_convert_their_inputs(farm):
    assert result_of(farm, "ponds", show=["biomass"]).rows()[1][:2] == ["B", pytest.approx(372)]
    basal_area = result_of(farm, "trees", show=["basal_area"]).rows()[0][1]
    assert basal_area == pytest.approx(3.14159265 * 13.7**2 / 40000)


@pytest.mark.parametrize(
    ("limit", "why"),
    [
        ({"meaning": "pH", "low": 9, "high": 6}, "must be under the highest"),
        ({"meaning": "pH", "high": 20}, "not a possible pH"),
        ({"meaning": "DO", "low": 4, "unit": "cm"}, "not a unit of oxygen"),
        ({"meaning": "nitrite"}, "needs a lowest value"),
    ],
)
def test_a_limit_that_cannot_be_is_refused(farm, limit, why):
    assert why in farm.call("set_limits", {"add": [limit]}).data["error"]


def test_a_strict_end_is_itself_a_breach_and_a_typed_action_is_not_quoted(farm):
    limit = {"meaning": "pH", "low": 7.1, "low_is_breach": True, "action": "Ring Ann."}
    assert farm.call("set_limits", {"add": [limit]}).status == "changed"
    result = farm.call("check_limits", {"names": ["A"]}).result
    assert "pH 7.1 is not over 7.1" in result.headline
    assert (result.citations, result.basis[0]) == ((), "What to do about low pH: Ring Ann.")


@pytest.fixture
def two_rounds(empty, tmp_path):
    """Each round has columns of its own."""
    (tmp_path / "rounds.csv").write_text(
        "pond,date,ph_am,ph_pm,do_am_mg_l,do_pm_mg_l\n"
        "A,2026-06-29,7,7,6,6\nA,2026-06-30,6.1,9.3,3.5,1.5\n"
        "B,2026-06-29,7,7,6,6\nB,2026-06-30,9.3,6.1,1.5,3.5\n"
    )
    imported(empty, tmp_path / "rounds.csv")
    return empty.project.snapshot


JUNE = Period(start=date(2026, 6, 1), end=date(2026, 6, 30))


@pytest.mark.parametrize("period", [None, JUNE])
def test_of_two_columns_of_one_measure_the_worse_breach_is_given(two_rounds, period):
    result = limits.check(two_rounds, JUNE.end, measures=["oxygen"], period=period)
    assert [row[2] for row in result.rows()] == [1.5, 1.5]


@pytest.mark.parametrize("period", [None, JUNE])
@pytest.mark.parametrize(("side", "ph"), [("low", 6.1), ("high", 9.3)])
def test_a_breach_in_one_column_does_not_hide_the_opposite_one(two_rounds, period, side, ph):
    result = limits.check(two_rounds, JUNE.end, measures=["ph"], only=side, period=period)
    assert [(row[0], row[2]) for row in result.rows()] == [("A", ph), ("B", ph)]


@pytest.mark.parametrize("period", [None, JUNE])
@pytest.mark.parametrize("time_of_day", ["morning", "evening"])
def test_a_round_that_has_no_limit_does_not_hide_one_that_has(
    two_rounds, empty, period, time_of_day
):
    own = Limit(meaning="oxygen", low=1, unit="mg/L", time_of_day=time_of_day)
    empty.project.apply(ChangeSet("Set limits", limits=(own,)), Author("tester", "test"))
    result = limits.check(empty.project.snapshot, JUNE.end, period=period)
    assert [row[1] for row in result.rows()] == ["within limits"] * 2


@pytest.mark.parametrize("period", [None, JUNE])
def test_a_good_round_does_not_hide_one_that_is_in_doubt(two_rounds, empty, period):
    own = tuple(
        Limit(meaning="oxygen", low=low, unit="mg/L", species=species)
        for low, species in ((1, "catfish"), (3, "tilapia"))
    )
    empty.project.apply(ChangeSet("Set limits", limits=own), Author("tester", "test"))
    result = limits.check(empty.project.snapshot, JUNE.end, period=period)
    assert [row[1] for row in result.rows()] == ["unknown"] * 2


def site(assistant, folder, **files):
    for name, text in files.items():
        path = folder / (f"{name}.md" if name == "sop" else f"{name}.csv")
        path.write_text(text)
        imported(assistant, path)


def named(assistant, question):
    assistant.new_conversation()
    return [row[0] for row in assistant.ask(question).report()["table"]["rows"]]


@pytest.mark.parametrize(
    "rule",
    [
        "Keep no more than 2 fish per square metre in any pond.",
        "Stocking density must not exceed 0.5 kg/m³.",
        "| Measure | Limit |\n|---|---|\n| Stocking | at most 20,000 fish/ha |",
    ],
)
def test_a_limit_on_stocking_density(empty, tmp_path, rule):
    ponds = "pond,area_m2,depth_m,fish_count,avg_weight_g\nP1,100,1,200,250\nP2,100,1,300,250"
    site(empty, tmp_path, ponds=ponds, sop=f"# Rules\n\n## Ponds\n\n{rule}\n")
    for question in ("which ponds are overstocked", "any ponds over the stocking limit?"):
        assert named(empty, question) == ["P2"]
    assert empty.ask("stocking density of P1").report()["value"] == 2


def test_a_dose_for_each_square_metre_is_no_limit(empty, tmp_path):
    sop = "# Rules\n\n## Liming\n\nYou must spread at least 2 kg per square metre on wet patches.\n"
    site(empty, tmp_path, ponds="pond,area_m2,fish_count\nP1,100,200", sop=sop)
    assert not empty.project.snapshot.limits


def test_limits_on_trees_and_on_their_plots(empty, tmp_path):
    trees = (
        "tree_no,plot,status,dbh_cm,Pruned Ht (m),lean_deg\nT1,A,alive,40,6,2\nT2,A,alive,40,5,3\n"
        "T3,B,alive,20,6,20\nT4,B,dead,60,6,1"
    )
    sop = (
        "# Manual\n\n## Standards\n\n| Measure | Limit |\n|---|---|\n"
        "| Pruned height | at least 5.5 m |\n| Lean | up to 15 degrees |\n"
        "| Basal area | at least 20 m²/ha |\n| DBH | must not exceed 50 cm |\n"
    )
    site(empty, tmp_path, plots="plot,area_ha\nA,0.01\nB,0.01", trees=trees, sop=sop)
    assert named(empty, "which trees are under the pruned height standard") == ["T2"]
    assert named(empty, "which trees have more lean than the manual allows") == ["T3"]
    assert named(empty, "which plots are below the basal area limit") == ["B"]
    assert named(empty, "list trees whose dbh is above the limit in the manual") == ["T4"]
