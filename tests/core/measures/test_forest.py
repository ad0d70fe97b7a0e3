import math

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from support import imported, outside_data

BASAL_AREA = math.pi / 40_000


def load(assistant, folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
        imported(assistant, folder / f"{name}.csv")


def last(assistant, *questions):
    return [assistant.ask(question) for question in questions][-1].report()


@pytest.fixture(scope="module")
def trees(farm_file):
    return geopandas.read_file(farm_file, layer="trees")


def test_volume_takes_the_form_factor_given_and_keeps_it_for_a_follow_up(farm, trees):
    volumes = BASAL_AREA * trees.dbh_cm**2 * trees.height_m * 0.45
    assert "using a form factor" in farm.ask("total volume of teak").text
    found = last(farm, "total volume of mahogany using a form factor of 0.45", "and teak?")
    assert found["value"] == pytest.approx(volumes[trees.species == "Teak"].sum())
    assert found["read_as"][0].endswith("taking form factor as 0.45")
    assert last(farm, found["read_as"][0])["value"] == found["value"]


@pytest.mark.parametrize(
    "question",
    [
        "mean height using a form factor of 0.5",
        "total volume with form factor 45",
        "mortality in plot A",
        "QMD of pond A",
    ],
)
def test_a_figure_that_has_no_use_or_an_input_that_is_missing_is_declined(farm, question):
    assert farm.ask(question).status == "declined"


def test_a_wood_density_picks_rows_unless_it_is_given_for_the_formula(farm, trees):
    weighed = 0.0673 * (0.55 * trees.height_m * trees.dbh_cm**2) ** 0.976
    assert last(farm, "total AGB using a wood density of 0.55")["value"] == pytest.approx(
        weighed.sum()
    )
    picked = weighed[trees.wood_density == 0.55].sum()
    assert last(farm, "total AGB of trees with wood density 0.55")["value"] == pytest.approx(picked)
    assert last(farm, "total carbon of trees with wood density 0.55")["value"] == pytest.approx(
        0.47 * picked
    )


def test_formulas_rank_and_filter_groups_and_state_their_source(farm):
    ranked = last(farm, "rank the plots by QMD")
    assert [row[0] for row in ranked["table"]["rows"]] == ["A", "B", "C"]
    diverse = last(farm, "which plots have a Shannon index over 1.3")
    assert [row[0] for row in diverse["table"]["rows"]] == ["A", "C"]
    assert any("Shannon 1948" in line for line in diverse["basis"])


def test_a_megagram_is_not_a_milligram(farm):
    assert last(farm, "AGB of plot C in Mg")["value"] == pytest.approx(6.753464)


def test_an_equals_sign_is_not_its_opposite(farm):
    assert last(farm, "how many trees have dbh = 13.7")["value"] == 1
    assert last(farm, "how many trees have dbh ≠ 13.7")["value"] == 59


def test_a_class_ends_short_of_the_next(empty, tmp_path):
    load(empty, tmp_path, trees="tag,dbh_cm\nT1,30\nT2,35\nT3,40\nT4,21")
    assert last(empty, "how many trees in the 30 to 40 cm dbh class")["value"] == 2
    assert last(empty, "which 10 cm diameter class has the most trees")["table"]["rows"] == [
        ["30–40", 2]
    ]


def test_wood_density_may_stand_in_the_list_of_species(empty, tmp_path):
    load(
        empty,
        tmp_path,
        species="species,wood_density\noak,0.7\nash,0.5",
        trees="tag,species,dbh_cm,height_m\nT1,oak,30,20\nT2,ash,20,15\nT3,oak,25,18",
    )
    assert last(empty, "AGB of T2")["value"] == pytest.approx(0.0673 * (0.5 * 15 * 400) ** 0.976)


TALLY = """plot,stratum,plot_area_m2,species,dbh_cm,height_m
1,hill,200,oak,30,21
1,hill,200,oak,20,15
1,hill,200,ash,10,9
2,hill,400,ash,40,25
3,flat,100,ash,20,14
3,flat,100,ash,25,16"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("trees per ha", 6 / 0.07),
        ("oak trees per ha", 2 / 0.07),
        ("trees per ha in plot 1", 150),
        ("trees per ha where stratum is hill", 4 / 0.06),
        ("dominant height of plot 1", 18),
        ("dominant height", (18 + 25 + 16) / 3),
        ("standard error of trees per ha", np.std([150, 25, 200], ddof=1) / math.sqrt(3)),
    ],
)
def test_plots_that_are_known_only_from_the_tally(empty, tmp_path, question, expected):
    load(empty, tmp_path, trees=TALLY)
    assert last(empty, question)["value"] == pytest.approx(expected)


def test_each_tree_counts_for_its_expansion_factor(empty, tmp_path):
    load(
        empty,
        tmp_path,
        trees="plot,species,dbh_in,TPA\n1,fir,10,6\n1,pine,3,75\n2,fir,12,6\n2,fir,14,6",
    )
    assert last(empty, "trees per acre in plot 1")["value"] == pytest.approx(81)
    assert last(empty, "trees per acre")["value"] == pytest.approx(93 / 2)
    assert last(empty, "QMD of plot 1")["value"] == pytest.approx(math.sqrt((600 + 675) / 81))
    square_feet = math.pi / 576 * (600 + 675)
    assert last(empty, "basal area of plot 1 in ft2/acre")["value"] == pytest.approx(square_feet)


def test_trees_per_hectare_on_each_tree_is_its_expansion_factor(empty, tmp_path):
    load(
        empty,
        tmp_path,
        trees=(
            "plot,species,dbh_cm,trees_per_ha\n1,fir,60,1\n1,pine,20,10\n2,pine,20,10\n2,pine,20,10"
        ),
    )
    assert last(empty, "trees per ha in plot 1")["value"] == pytest.approx(11)
    assert last(empty, "which species has the most basal area")["table"]["rows"][0][0] == "pine"
    assert "stands for many" in last(empty, "total basal area")["cautions"][0]


def test_a_year_picks_its_own_columns(empty, tmp_path):
    load(empty, tmp_path, **CENSUSES["columns"])
    assert last(empty, "basal area of T1")["value"] == pytest.approx(BASAL_AREA * 144)
    assert last(empty, "basal area of T1 in 2020")["value"] == pytest.approx(BASAL_AREA * 100)
    assert empty.ask("mortality rate in 2020").status == "declined"


def test_stems_are_told_from_trees(empty, tmp_path):
    load(
        empty,
        tmp_path,
        stems=(
            ""
            ""
            "stem_id,tree_id,plot,plot_area_m2,dbh_cm\n1,1,A,100,9\n2,1,A,100,8\n3,2,A,100,7\n4,3,B,100,7\n5,3,B,100,5"
        ),
    )
    assert last(empty, "stems per ha")["value"] == pytest.approx(250)
    assert last(empty, "trees per ha")["value"] == pytest.approx(150)


@pytest.fixture
def half_surveyed(empty, tmp_path):
    outlines = [
        shapely.box(500_000 + 100 * at, 5e6, 500_100 + 100 * at, 5e6 + 100) for at in range(4)
    ]
    geopandas.GeoDataFrame({"block": list("ABCD")}, geometry=outlines, crs=32633).to_file(
        tmp_path / "blocks.gpkg"
    )
    spots = [(500_002 + 12 * i, 5e6 + 2 + 12 * j) for i in range(12) for j in range(9)]
    geopandas.GeoDataFrame(
        {"dbh_cm": [20.0] * len(spots)}, geometry=shapely.points(spots), crs=32633
    ).to_file(tmp_path / "trees.gpkg")
    imported(empty, tmp_path / "blocks.gpkg")
    imported(empty, tmp_path / "trees.gpkg")
    return empty


def test_ground_that_was_never_surveyed_is_not_divided_by(half_surveyed):
    found = last(half_surveyed, "trees per ha")
    assert found["value"] == pytest.approx(108 / 2, rel=2e-3)
    assert "2 of the 4 blocks have no trees" in found["cautions"][0]


def test_a_polygon_that_was_partly_surveyed_is_warned_of(half_surveyed, tmp_path):
    assert not last(half_surveyed, "trees per ha in block A")["cautions"]
    strip = shapely.box(499_700, 5e6, 500_100, 5e6 + 100)
    geopandas.GeoDataFrame({"stand": ["S1"]}, geometry=[strip], crs=32633).to_file(
        tmp_path / "stands.gpkg"
    )
    imported(half_surveyed, tmp_path / "stands.gpkg")
    assert "only part of stand S1" in last(half_surveyed, "trees per ha in stand S1")["cautions"][0]


FIRST = "T1,10,alive\nT2,20,alive\nT3,30,alive\nT4,15,alive\nT5,12,dead"
SECOND = "T1,12,alive\nT2,24,alive\nT3,30,dead\nT4,18,alive\nT5,12,dead\nT6,5,alive"
CENSUSES = {
    "layers": {
        "trees_2020": f"tag,dbh_cm,status\n{FIRST}",
        "trees_2025": f"tag,dbh_cm,status\n{SECOND}",
    },
    "log": {
        "trees": "date,tag,dbh_cm,status\n"
        + "\n".join(
            f"{year}-01-01,{row}"
            for year, rows in ((2020, FIRST), (2025, SECOND))
            for row in rows.split("\n")
        )
    },
    "columns": {
        "trees": "tag,dbh_2020_cm,status_2020,dbh_2025_cm,status_2025\nT1,10,alive,12,alive\n"
        "T2,20,alive,24,alive\nT3,30,alive,30,dead\nT4,15,alive,18,alive\nT5,12,dead,12,dead\n"
        "T6,,,5,alive"
    },
}


@pytest.mark.parametrize("layout", CENSUSES)
def test_change_between_two_censuses(empty, tmp_path, layout):
    load(empty, tmp_path, **CENSUSES[layout])
    for question, expected in {
        "average diameter growth": 3,
        "average dbh growth since 2020": 3,
        "mean annual growth": 0.6,
        "mortality rate between 2020 and 2025": 25,
        "annual mortality": 100 * (1 - 0.75**0.2),
        "how many trees died between the censuses": 1,
        "how many trees alive in 2020 were dead by 2025": 1,
        "mean dbh growth in mm/yr": 6,
        "how many recruits": 1,
    }.items():
        empty.new_conversation()
        assert last(empty, question)["value"] == pytest.approx(expected, rel=1e-3), question
    assert empty.ask("average dbh growth since 2015").status == "declined"


def test_a_tree_that_was_measured_twice_counts_once(empty, tmp_path):
    load(empty, tmp_path, **CENSUSES["log"])
    squares = np.array([12, 24, 30, 18, 12, 5]) ** 2
    assert last(empty, "total basal area")["value"] == pytest.approx(BASAL_AREA * squares.sum())
    assert last(empty, "QMD for all trees")["value"] == pytest.approx(math.sqrt(squares.mean()))


def test_real_censuses_agree_with_pandas(empty):
    files = {2013: "scbi_stem2_2013_sw4ha.csv", 2018: "scbi_stem3_2018_sw4ha.csv"}
    for year, name in files.items():
        imported(
            empty, outside_data(f"data/scbi/{name}"), layer=f"stems_{year}", units={"dbh": "mm"}
        )
    first, second = (
        pd.read_csv(outside_data(f"data/scbi/{name}")).set_index("stemID")
        for name in files.values()
    )
    began = first.status == "A"
    died = began & second.status.isin(["D", "G"])
    assert last(empty, "mortality rate")["value"] == pytest.approx(100 * died.sum() / began.sum())
    grown = (second.dbh - first.dbh)[
        began & (first.dbh > 0) & (second.status == "A") & (second.dbh > 0)
    ]
    assert last(empty, "mean dbh growth")["value"] == pytest.approx(grown.mean())


def test_a_census_that_took_two_days_is_one_census(empty, tmp_path):
    visits = [("2021-03-01", "2021-03-02", 10), ("2026-03-01", "2026-03-02", 20)]
    rows = [
        f"{days[tag % 2]},{plot},{tag},{dbh}"
        for *days, dbh in visits
        for plot in "AB"
        for tag in range(1, 7)
    ]
    census = "\n".join(["date,plot,tag,dbh_cm", *rows])
    load(empty, tmp_path, plots="plot,area_ha\nA,0.1\nB,0.2", census=census)
    for when, dbh in (("latest", 20), ("2021", 10)):
        found = last(empty, f"{when} basal area per ha in plot A")
        assert found["value"] == pytest.approx(6 * BASAL_AREA * dbh**2 / 0.1)
    assert last(empty, "how many trees in plot A")["value"] == 6
    assert last(empty, "how many census entries for plot A")["value"] == 12
    assert last(empty, "mean dbh")["value"] == 20
    assert last(empty, "what share of the 2021 trees were over 15 cm")["value"] == 0
    assert [row[1] for row in last(empty, "mean dbh by year")["table"]["rows"]] == [10, 20]
    assert len(last(empty, "basal area by plot")["table"]["rows"]) == 2
    assert last(empty, "stems per ha in plot A at the 2016 census")["status"] == "declined"


@pytest.mark.parametrize(
    ("rule", "factor"),
    [
        ("Volume is basal area times height times a form factor of 0.42.", 0.42),
        ("For teak, use a form factor of 0.42.", None),
        ("The form factor is 0.42 in young stands and 0.5 in old ones.", None),
    ],
)
def test_the_form_factor_of_the_procedures_serves_if_it_is_for_all(empty, tmp_path, rule, factor):
    load(empty, tmp_path, trees="tag,species,dbh_cm,height_m\nT1,Teak,20,10\nT2,Pine,40,20")
    (tmp_path / "manual.md").write_text(f"# Manual\n\n## Sums\n\n{rule}\n")
    imported(empty, tmp_path / "manual.md")
    found = last(empty, "total volume")
    assert found["value"] == (factor and pytest.approx(BASAL_AREA * 36_000 * factor))
    assert any("manual.md" in line for line in found["basis"]) == bool(factor)
