"""Whatever a model sends, the engine answers or refuses in words. It never crashes."""

import json
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from fieldhand.core.errors import FieldhandError
from fieldhand.core.project.project import Project
from fieldhand.core.query import engine
from fieldhand.core.query.query import Query
from fieldhand.core.tools.capping import capped
from support import TODAY

COLUMNS = {
    "trees": ["tag", "species", "dbh_cm", "basal_area", "plots.plot", "plots.area", "distance"],
    "plots": ["plot", "area", "trees.species", "trees.dbh_cm", "row"],
    "ponds": ["pond", "count", "biomass", "readings.ph", "readings.date", "distance"],
    "readings": ["date", "pond", "ph", "temp_c", "ponds.species", "ponds.area"],
}
VALUES = ["A", "B", "Teak", "T001", "tilapia", "2026-06-01", 0, 7, 30.5, 1e9]
STATS = ["count", "sum", "mean", "median", "min", "max", "std", "range", "distinct", "share"]


def a_query(random):
    layer = random.choice(list(COLUMNS))

    def column():
        return random.choice(COLUMNS[layer])

    def rarely(*options):
        return random.choice(options) if random.random() < 0.15 else None

    def a_few(make):
        return [make() for _ in range(random.choice([0, 0, 1, 1, 1, 2]))]

    def condition():
        op = random.choice(["=", "!=", "<", ">", "contains", "blank", "not blank"])
        values = [] if "blank" in op else [random.choice(VALUES)]
        return {"column": column(), "op": op, "values": values, "share": shares}

    def measure():
        stat = "share" if shares else random.choice(STATS)
        per = rarely("ha", "acre", "kg") if stat in ("count", "sum") else None
        return {"stat": stat, "column": None if rarely(True) else column(), "per": per}

    shares = bool(rarely(True))
    relation = rarely("inside", "outside", "touching", "distance")
    target = {"layer": random.choice([*COLUMNS, "stream"]), "values": rarely(["A"]) or []}
    groups = a_few(lambda: {"column": column(), "step": rarely(5, "month", "hour")})
    parts = {
        "where": a_few(condition),
        "places": relation and [{"relation": relation, **target}],
        "period": rarely({"start": "2026-06-20"}, {"start": "2030-01-01"}),
        "latest": rarely(True),
        "without": rarely(*COLUMNS),
        "unit": rarely("kg", "mm", "°F"),
    }
    if shares or random.random() < 0.7:
        parts |= {"measures": [measure(), *a_few(measure)[1:]], "group_by": groups}
        if groups:
            parts |= {"having": rarely([{"op": ">", "value": 7}]), "overall": rarely(*STATS[:6])}
            parts |= rarely({"order": "highest", "limit": 1}, {"order": "lowest", "limit": 2}) or {}
    else:
        parts |= {"show": a_few(column), "order_by": rarely(column()), "limit": rarely(1, 3)}
    return Query(layer=layer, **{name: part for name, part in parts.items() if part})


@pytest.fixture(scope="module")
def snapshot(farm_file):
    with closing(Project(farm_file)) as project:
        return project.snapshot


@settings(max_examples=1000)
@given(st.randoms(use_true_random=True))
def test_any_valid_query_is_answered_or_refused(snapshot, random):
    with suppress(ValidationError, FieldhandError):
        result = engine.run(snapshot, a_query(random), TODAY)
        assert "nan" not in result.headline.replace(".", " ").split()
        json.dumps([capped(result), result.table()], allow_nan=False)
