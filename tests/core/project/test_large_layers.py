"""The shortcuts for large layers give what the plain ways give, also after edits."""

import shutil
import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from fieldhand.core.assistant import Assistant
from fieldhand.core.project import stash, values
from fieldhand.core.project.values import Values
from fieldhand.core.words.text import identity
from support import answer, approve, imported

TREES = stash.FEWEST_ROWS + 500
WEST, SOUTH = 520_000, 9_180_000
PLOTS = {
    "A": shapely.box(WEST, SOUTH, WEST + 500, SOUTH + 1000),
    "B": shapely.box(WEST + 490, SOUTH, WEST + 900, SOUTH + 1000),  # It overlaps A.
}


@pytest.fixture(scope="module")
def estate_file(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("estate"), np.random.default_rng(3)
    trees = {
        "tag": [f"T{number:06}" for number in range(TREES)],
        "species": random.choice(["Teak", "Sengon", "Jabón", ""], TREES),
        "dbh_cm": random.gamma(4, 7, TREES).round(1),
        "planted": random.choice(["2001-03-04", "2011-12-31"], TREES),
        "easting": (WEST + random.uniform(0, 1000, TREES)).round(2) + 0.003,
        "northing": (SOUTH + random.uniform(0, 1000, TREES)).round(2) + 0.003,
    }
    pd.DataFrame(trees).to_csv(folder / "trees.csv", index=False)
    plots = geopandas.GeoDataFrame({"plot": list(PLOTS)}, geometry=list(PLOTS.values()), crs=32749)
    plots.to_file(folder / "plots.gpkg")
    with Assistant.open(folder / "estate.gpkg", create=True, approver=approve) as built:
        imported(built, folder / "plots.gpkg")
        imported(built, folder / "trees.csv", crs="EPSG:32749")
        as_imported = everything(built)
    return folder / "estate.gpkg", as_imported


@pytest.fixture
def estate(estate_file, tmp_path):
    return shutil.copy(estate_file[0], tmp_path / "estate.gpkg")


def everything(assistant):
    trees = assistant.project.snapshot.table("trees")
    cells = {name: held.cells() for name, held in trees.values.items()}
    means = assistant.ask("mean dbh per plot").results[0].rows()
    return trees.layer, trees.fids.tolist(), cells, trees.shapes.xy.tobytes(), means


def reopened(path):
    with Assistant.open(path) as assistant:
        return everything(assistant)


def stashed(home):
    return sorted((home / "cache").glob("*.npz"))


def test_a_layer_is_the_same_as_imported_as_read_and_as_cached(estate_file, estate, home):
    assert not stashed(home)
    assert reopened(estate) == estate_file[1]
    assert len(stashed(home)) == 2
    assert reopened(estate) == estate_file[1]


def test_answers_after_edits_agree_with_a_fresh_reading_and_with_geopandas(estate, home):
    reopened(estate)
    with Assistant.open(estate, approver=approve) as assistant:
        everything(assistant)
        for edit in (
            "set the dbh of t000120 to 99",
            "set the species of T000121 to Sengon",
            f"set the easting of T000122 to {WEST + 495}",
            "delete T000005",
            "delete T000006",
            "undo",
        ):
            assert assistant.ask(edit).status == "changed", edit
        new = {"tag": "Ñ1", "dbh_cm": 900, "easting": WEST + 493, "northing": SOUTH + 5}
        assert assistant.call("add_records", {"layer": "trees", "rows": [new]}).status == "changed"
        assert assistant.ask("dbh of Ñ1").report()["value"] == 900
        edited = everything(assistant)
    assert reopened(estate) == edited
    shutil.rmtree(home / "cache")
    assert reopened(estate) == edited
    trees, plots = (geopandas.read_file(estate, layer=name) for name in ("trees", "plots"))
    assert dict(edited[-1]) == pytest.approx(
        trees.sjoin(plots).groupby("plot").dbh_cm.mean().to_dict()
    )


def test_another_programs_edit_is_not_hidden_by_the_cache(estate):
    reopened(estate)
    with closing(sqlite3.connect(estate)) as other, other:
        other.execute("UPDATE trees SET dbh_cm = 777 WHERE tag = 'T000009'")
    assert reopened(estate)[2]["dbh_cm"][9] == 777


@pytest.mark.parametrize("harm", ["cut short", "one byte changed"])
def test_a_damaged_cache_is_not_believed(estate_file, estate, home, harm):
    reopened(estate)
    for path in stashed(home):
        held = bytearray(path.read_bytes())
        held[len(held) // 2] ^= 1
        path.write_bytes(held[:999] if harm == "cut short" else held)
    assert reopened(estate) == estate_file[1]


@given(
    words=st.lists(st.text("aAß0 1ſK.-\0", max_size=4), min_size=3, max_size=12),
    wanted=st.text("aAsS0 1k", max_size=3),
)
def test_an_id_is_found_among_many_as_it_is_among_few(words, wanted):
    few = Values.of("text", words).by_identity
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(values, "MANY", 1)
        many = Values.of("text", words).by_identity
        for name in map(identity, [*words, wanted]):
            assert many.get(name) == few.get(name)


def test_many_dates_are_read_as_few_are():
    cells = [f"2024-02-{day:02}T{hour:02}:30:00" for day in range(1, 30) for hour in range(5)]
    for odd in ("2024-03-01", "2024-02-30T00:00:00", "2024-03-01T06:00:00+07:00", "soon"):
        one_by_one = [Values.of("datetime", [cell]).cell(0) for cell in [*cells, odd]]
        assert Values.of("datetime", [*cells, odd]).cells() == one_by_one


@pytest.mark.parametrize(
    "edit",
    [
        "set the dbh of T001 to 80",
        "delete T002",
        "set the easting of T003 to 100000",
        "delete plot B",
    ],
)
def test_groups_that_were_kept_follow_each_edit(farm, edit):
    def told(assistant):
        questions = ("mean dbh per plot", "how many trees per plot", "mean height per plot")
        reports = [answer(assistant, question) for question in questions]
        return [(one["text"], one["table"], one["basis"]) for one in reports]

    before = told(farm)
    assert told(farm) == before and farm.ask(edit).status == "changed"
    with Assistant.open(farm.project.path) as afresh:
        assert told(farm) == told(farm) == told(afresh) != before
