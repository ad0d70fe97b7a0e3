"""The engine against plain pandas and GeoPandas, on records with blanks, ties and strays."""

from datetime import date, timedelta

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from fieldhand.core.assistant import Assistant
from fieldhand.core.errors import FieldhandError
from fieldhand.core.query import engine
from fieldhand.core.query.query import Query
from support import TODAY, approve, imported

CRS, EAST, NORTH = "EPSG:32749", 540_000, 9_200_000
SPECIES = ["Teak", "Oak", "Ash", "Elm"]
OPS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
STATS = {
    "count": "count", "mean": "mean", "median": "median", "min": "min", "max": "max", "std": "std",
    "distinct": "nunique", "sum": lambda s: s.sum(min_count=1),
    "range": lambda s: s.max() - s.min(),
}  # fmt: skip


def _with_blanks(random, values):
    return pd.Series(values).mask(random.random(len(values)) < 0.12)


def _records():
    random = np.random.default_rng(7)
    boxes = [(0, 0, 50, 50), (50, 0, 120, 40), (10, 60, 90, 100), (300, 300, 340, 350)]
    outlines = geopandas.GeoSeries([shapely.box(*box) for box in boxes], crs=CRS)
    plots = geopandas.GeoDataFrame({"plot": list("ABCD")}, geometry=outlines.translate(EAST, NORTH))
    trees = pd.DataFrame({"tag": [f"T{number}" for number in range(150)]}).assign(
        species=_with_blanks(random, random.choice(SPECIES, 150)),
        dbh_cm=_with_blanks(random, random.integers(10, 80, 150) / 2),
        height_m=_with_blanks(random, random.integers(5, 30, 150)),
        easting=_with_blanks(random, EAST + random.uniform(0, 130, 150)).round(4),
        northing=(NORTH + random.uniform(0, 110, 150)).round(4),
    )
    days = [TODAY - timedelta(back) for back in range(40)]
    log = pd.DataFrame([(day, plot) for day in days for plot in "ABC"], columns=["date", "plot"])
    log = log.sample(frac=0.7, random_state=7, ignore_index=True)
    return plots, trees, log.assign(ph=_with_blanks(random, random.integers(55, 90, len(log)) / 10))


PLOTS, _TREES, LOG = _records()
_POINTS = geopandas.points_from_xy(_TREES.easting, _TREES.northing, crs=CRS)
TREES = geopandas.GeoDataFrame(_TREES, geometry=_POINTS)
TREES.loc[TREES.easting.isna(), "geometry"] = None
TREES = TREES.sjoin(PLOTS, how="left", predicate="within").sort_index()
HECTARES = PLOTS.set_index("plot").area / 1e4


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estate")
    PLOTS.to_file(folder / "plots.geojson")
    _TREES.to_csv(folder / "trees.csv", index=False)
    LOG.to_csv(folder / "readings.csv", index=False)
    with Assistant.open(folder / "estate.gpkg", create=True, approver=approve) as assistant:
        imported(assistant, folder / "plots.geojson")
        imported(assistant, folder / "trees.csv", crs=CRS)
        imported(assistant, folder / "readings.csv")
        snapshot = assistant.project.snapshot
    return lambda layer="trees", **parts: engine.run(snapshot, Query(layer=layer, **parts), TODAY)


def some_of(names):
    return st.lists(st.sampled_from(list(names)), min_size=1, max_size=2, unique=True)


def condition(column, ops, values):
    parts = {"column": st.just(column), "op": st.sampled_from(list(ops)), "values": values}
    return st.fixed_dictionaries(parts)


def numbers(count):
    return st.lists(st.integers(4, 41), min_size=count, max_size=count)


own_conditions = st.one_of(
    condition("dbh_cm", OPS, numbers(1)),
    condition("height_m", ["between", "not between"], numbers(2)),
    condition("height_m", ["blank", "not blank"], numbers(0)),
    condition("species", ["=", "!="], some_of(SPECIES)),
)
conditions = own_conditions | condition("plots.plot", ["=", "!="], some_of("ABCD"))
wheres = st.lists(st.lists(conditions, min_size=1, max_size=2), max_size=2)
own_wheres = st.lists(st.lists(own_conditions, min_size=1, max_size=2), max_size=2)
days = st.dates(date(2026, 5, 15), TODAY)


def passing(one):
    cells, op, values = TREES[one["column"].removeprefix("plots.")], one["op"], one["values"]
    if "blank" in op:
        return cells.isna() == (op == "blank")
    if "between" in op:
        return cells.notna() & (cells.between(*sorted(values)) == (op == "between"))
    if op in ("=", "!="):
        return cells.notna() & (cells.isin(values) == (op == "="))
    return getattr(cells, OPS[op])(values[0])


def trees_where(where):
    tests = [np.any([passing(one) for one in any_of], axis=0) for any_of in where]
    return TREES[np.all([np.ones(len(TREES), bool), *tests], axis=0)]


def names(result):
    return [row[0] for row in result.rows()]


def by_name(result):
    figures = {row[0] if len(row) == 2 else tuple(row[:-1]): row[-1] for row in result.rows()}
    return {name: figure for name, figure in figures.items() if figure is not None}


def about(series):
    return pytest.approx(series.dropna().to_dict())


@given(wheres)
def test_filters(ask, where):
    assert names(ask(where=where)) == list(trees_where(where).tag)


@given(wheres, st.sampled_from(list(STATS)))
def test_statistics(ask, where, stat):
    cells, how = trees_where(where).dbh_cm, STATS[stat]
    expected = how(cells) if callable(how) else cells.agg(how)
    try:
        value = ask(where=where, measures=[{"stat": stat, "column": "dbh_cm"}]).value
    except FieldhandError:
        value = np.nan
    assert value == pytest.approx(expected, nan_ok=True)


@given(wheres, st.sampled_from(list(STATS)), some_of(["species", "plots.plot"]))
def test_groups(ask, where, stat, by):
    groups = trees_where(where).groupby([name.removeprefix("plots.") for name in by])
    measures = [{"stat": stat, "column": "dbh_cm"}]
    got = by_name(ask(where=where, group_by=[{"column": name} for name in by], measures=measures))
    filled = {name: value for name, value in got.items() if value or name in groups.size()}
    assert filled == about(groups.dbh_cm.agg(STATS[stat]))


@given(wheres, st.sampled_from([2.5, 5, 10]))
def test_size_classes(ask, where, step):
    expected = (trees_where(where).dbh_cm // step).value_counts().sort_index()
    got = ask(where=where, group_by=[{"column": "dbh_cm", "step": step}]).rows()
    assert got == [[f"{low * step:g}–{(low + 1) * step:g}", n] for low, n in expected.items()]


@given(wheres, st.sampled_from(["highest", "lowest"]), st.integers(1, 4))
def test_rankings(ask, where, order, limit):
    cells = trees_where(where).set_index("tag").height_m.dropna()
    pick = cells.nlargest if order == "highest" else cells.nsmallest
    got = names(ask(where=where, order_by="height_m", order=order, limit=limit))
    assert list(cells[got]) == list(pick(limit, keep="all" if limit == 1 else "first"))


@given(some_of("ABCD"), st.sampled_from(["inside", "outside"]))
def test_containment(ask, plots, relation):
    expected = TREES[TREES.easting.notna() & (TREES["plot"].isin(plots) == (relation == "inside"))]
    place = {"relation": relation, "layer": "plots", "values": plots}
    assert names(ask(places=[place])) == list(expected.tag)


@given(some_of("ABCD"), st.sampled_from(["within", "beyond"]), st.integers(0, 80))
def test_distance(ask, plots, relation, metres):
    gaps = TREES.distance(PLOTS[PLOTS["plot"].isin(plots)].union_all())
    expected = TREES[gaps <= metres if relation == "within" else gaps > metres]
    place = {"relation": relation, "layer": "plots", "values": plots, "metres": metres}
    assert names(ask(places=[place])) == list(expected.tag)


@given(own_wheres)
def test_parents_with_and_without_matching_rows(ask, where):
    below = [[one | {"column": f"trees.{one['column']}"} for one in any_of] for any_of in where]
    having = set(trees_where(where)["plot"].dropna())
    assert set(names(ask("plots", where=below, without="trees"))) == set("ABCD") - having
    assert not where or set(names(ask("plots", where=below))) == having


@given(days)
def test_latest(ask, end):
    expected = LOG[LOG.date <= end].dropna().sort_values("date").groupby("plot").ph.last()
    parts = {"group_by": [{"column": "plot"}], "measures": [{"stat": "max", "column": "ph"}]}
    assert by_name(ask("readings", latest=True, period={"end": end}, **parts)) == about(expected)


@given(st.integers(55, 90))
def test_a_condition_is_judged_at_the_latest_reading(ask, tenths):
    latest = LOG.dropna().sort_values("date").groupby("plot").ph.last()
    where = [[{"column": "readings.ph", "op": "<", "values": [tenths / 10]}]]
    assert names(ask("plots", where=where, latest=True)) == list(latest.index[latest < tenths / 10])


@given(days)
def test_weeks(ask, start):
    rows = LOG[LOG.date >= start]
    mondays = [str(day - timedelta(day.weekday())) for day in rows.date]
    got = ask("readings", period={"start": start}, group_by=[{"column": "date", "step": "week"}])
    assert by_name(got) == pd.Series(mondays).value_counts().to_dict()


@given(own_wheres, some_of("ABCD"))
def test_per_area(ask, where, plots):
    where = [*where, [{"column": "plots.plot", "op": "=", "values": plots}]]
    counts = trees_where(where)["plot"].value_counts().reindex(plots, fill_value=0)
    asked = {"where": where, "measures": [{"stat": "count", "per": "ha"}]}
    assert ask(**asked).value == pytest.approx(counts.sum() / HECTARES[plots].sum())
    assert by_name(ask(**asked, group_by=[{"column": "plots.plot"}])) == about(counts / HECTARES)


@given(condition("dbh_cm", OPS, numbers(1)))
def test_shares_leave_out_blanks(ask, part):
    known = TREES.assign(part=passing(part)).dropna(subset="dbh_cm")
    asked = {"where": [[part | {"share": True}]], "measures": [{"stat": "share"}]}
    assert ask(**asked).value == pytest.approx(100 * known.part.mean())
    got = by_name(ask(**asked, group_by=[{"column": "species"}]))
    assert got == about(100 * known.groupby("species").part.mean())


@given(wheres)
def test_shares_of_groups(ask, where):
    got = ask(where=where, group_by=[{"column": "species"}], measures=[{"stat": "share"}])
    assert by_name(got) == about(100 * trees_where(where).species.value_counts(normalize=True))


def test_a_share_by_place_leaves_out_rows_with_no_position(ask):
    place = {"relation": "inside", "layer": "plots", "values": ["A"], "share": True}
    expected = 100 * TREES.dropna(subset="easting")["plot"].eq("A").mean()
    assert ask(places=[place], measures=[{"stat": "share"}]).value == pytest.approx(expected)
