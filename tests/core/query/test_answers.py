"""What an answer says, and where it refuses to give a figure."""

import sqlite3
from contextlib import closing

import pytest

from support import imported, result_of

COUNT = [{"stat": "count"}]


def where(name, *values, op="="):
    return [[{"column": name, "op": op, "values": list(values)}]]


@pytest.fixture
def holding(empty, tmp_path):
    def holding(layer, text, **options):
        (tmp_path / f"{layer}.csv").write_text(text)
        imported(empty, tmp_path / f"{layer}.csv", **options)
        return empty

    return holding


@pytest.mark.parametrize(
    ("layer", "name", "value", "headline"),
    [
        ("plots", "plot", "A", "Plot A: area 1 ha."),
        (
            "ponds",
            "pond",
            "B",
            "Pond B: species tilapia, count 1,200, average weight 310 g and pH 6.2.",
        ),
    ],
)
def test_one_named_row_is_told_by_its_values(farm, layer, name, value, headline):
    assert result_of(farm, layer, where=where(name, value)).headline == headline


@pytest.mark.parametrize(
    ("ponds", "oxygen", "told"),
    [
        (
            "AAAAAAAA",
            "5,6,7,5,5,5,2.5,4",
            "lowest 2.5 mg/L (7 May 2026), highest 7 mg/L (3 May 2026)"
            " and latest 4 mg/L (8 May 2026)",
        ),
        (
            "ABABAB",
            ",3,3,8,3,",
            "lowest 3 mg/L (pond B, 2 May 2026, tied with 2 more)"
            " and highest 8 mg/L (pond B, 4 May 2026)",
        ),
        ("AAAAA", "5,5,,5,5", "5 mg/L wherever it is recorded"),
    ],
)
def test_a_run_of_readings_is_told_by_its_extremes(holding, ponds, oxygen, told):
    holding("ponds", "pond,area_m2\nA,400\nB,500")
    days = enumerate(zip(ponds, oxygen.split(","), strict=True), 1)
    lines = [f"{pond},2026-05-0{day},{reading}" for day, (pond, reading) in days]
    site = holding("readings", "\n".join(["pond,date,do_mg_l", *lines]))
    assert result_of(site, "readings", show=["do_mg_l"]).headline.endswith(f": {told}.")


def test_readings_listed_with_no_figure_are_named_by_pond_and_day(holding):
    holding("ponds", "pond,area_m2\nA,400\nB,500")
    site = holding("readings", "pond,date,ph\nA,2026-05-01,7\nB,2026-05-01,6\nA,2026-05-02,6")
    headline = result_of(site, "readings", where=where("ph", 6)).headline
    assert headline.endswith(": pond B (1 May 2026) and pond A (2 May 2026).")


def test_a_limited_list_does_not_pass_for_a_count(farm):
    assert result_of(farm, "trees", limit=2).headline == "The first 2 trees: T001 and T002."


def test_the_reading_says_every_part_of_the_query(farm):
    asked = where("plots.plot", "A") + where("dbh_cm", 30, op=">")
    result = result_of(
        farm, "trees", where=asked, measures=[{"stat": "mean", "column": "height_m"}]
    )
    assert result.reading == "average height of trees in plot A where diameter is over 30 cm"


def test_a_reading_lights_up_its_pond(farm):
    lit = result_of(farm, "readings", where=where("pond", "B"), latest=True).highlight
    assert {layer: fids.tolist() for layer, fids in lit.items()} == {"ponds": [2]}


def test_a_spread_of_temperatures_is_converted_without_the_offset(farm):
    measures = [{"stat": "range", "column": "temp_c"}]
    celsius, fahrenheit = (
        result_of(farm, "readings", measures=measures, unit=unit).value for unit in ("°C", "°F")
    )
    assert fahrenheit == pytest.approx(1.8 * celsius)


@pytest.mark.parametrize(
    ("layer", "measure", "more", "cause"),
    [
        ("feed_log", {"column": "feed_kg"}, {"period": {"start": "2026-08-01"}}, "Nothing is"),
        ("readings", {"column": "ponds.count"}, {}, "many times"),
        ("trees", {"column": "species"}, {}, "not hold numbers"),
        ("trees", {"column": "dbh_cm"}, {"unit": "kg"}, "cannot be given in kg"),
        ("ponds", {"column": "biomass", "per": "ha"}, {"unit": "kg/m3"}, "cannot be given"),
    ],
)
def test_a_total_that_would_mislead_is_refused(farm, layer, measure, more, cause):
    asked = {"layer": layer, "measures": [{"stat": "sum", **measure}], **more}
    assert cause in farm.call("query", asked).data["error"]


def test_a_total_with_blanks_is_called_partial(holding):
    site = holding("ponds", "pond,count\nA,5\nB,\n")
    result = result_of(site, "ponds", measures=[{"stat": "sum", "column": "count"}])
    assert result.value == 5 and "partial" in result.cautions[0]


def test_a_plot_area_repeated_on_each_tree_is_not_added_up(holding):
    site = holding("trees", "tag,plot,plot_area_m2\n1,A,500\n2,A,500\n")
    step = site.call("query", {"layer": "trees", "measures": [{"stat": "count", "per": "ha"}]})
    assert step.result.value == pytest.approx(2 / 0.05)


def test_a_ponds_recorded_area_gives_its_density(holding):
    site = holding("ponds", "pond,pond_area_m2,count\nA,500,100\nB,1500,300\n")
    measures = [{"stat": "sum", "column": "count", "per": "ha"}]
    assert result_of(site, "ponds", measures=measures).value == pytest.approx(2000)


def test_two_stems_on_one_spot_are_neighbours(holding):
    text = "tag,x,y\nA,540000,9200000\nB,540000,9200000\nC,540003,9200004\n"
    site = holding("trees", text, crs="EPSG:32749")
    rows = result_of(site, "trees", places=[{"relation": "distance", "layer": "trees"}]).rows()
    assert [row[1] for row in rows] == [0, 0, 5]


def test_either_condition_is_judged_on_a_latest_reading_that_lacks_the_other(farm):
    row = {"date": "2026-07-01", "pond": "A", "do_mg_l": 1}
    farm.call("add_records", {"layer": "readings", "rows": [row]})
    either = [where("do_mg_l", 2, op="<")[0] + where("ph", 5, op="<")[0]]
    assert result_of(farm, "readings", where=either, latest=True, measures=COUNT).value == 1


def test_an_undated_reading_can_be_shown(farm):
    with closing(sqlite3.connect(farm.project.path)) as other, other:
        other.execute("UPDATE readings SET date = NULL WHERE fid = 1")
    assert (
        "undated: pH 7.1"
        in result_of(farm, "readings", where=where("row", 1), show=["ph"]).headline
    )


def test_a_share_mark_on_half_of_an_or_is_refused(farm):
    either = [[where("species", "Teak")[0][0], {"column": "health", "op": "blank", "share": True}]]
    step = farm.call("query", {"layer": "trees", "where": either, "measures": [{"stat": "share"}]})
    assert "share mark" in step.data["error"]
