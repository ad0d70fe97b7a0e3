"""A stock against its reorder level, and any figure against another of the same row."""

import pytest

from support import result_of

from .holdings import build, check

STORE = {
    "items": """SKU,Category,Qty on hand,Reorder level,Reorder qty,Max stock,Unit cost,Sell price
K-1,feed,4,10,90,50,20,25
K-2,vet,12,12,90,20,30,28
K-3,seed,70,15,90,60,5,7
K-4,fence,,5,90,30,40,50
K-5,feed,2,8,90,40,18,22""",
    "issues": "Date,SKU,Qty\n2026-06-01,K-1,30\n2026-06-02,K-3,3",
    "pens": "Pen,Head,Capacity,target_kg\nP1,30,25,90\nP2,20,25,100",
    "weighings": """Date,Pen,weight_lb,Feed kg,Waste kg
2026-06-01,P1,150,10,12
2026-06-08,P1,210,10,1
2026-06-08,P2,210,10,1""",
    "parts": "part,stock_kg,min_qty,ROP\na1,3,5,6\na2,5.5,5,6\na3,9,5,",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with build(tmp_path_factory.mktemp("store"), STORE) as assistant:
        yield assistant


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("which items are below their reorder level", ["K-1", "K-5"]),
        ("items with qty at or below the reorder point", ["K-1", "K-2", "K-5"]),
        ("items whose stock has fallen below minimum", ["K-1", "K-5"]),
        ("which items need reordering", ["K-1", "K-2", "K-5"]),
        ("how many items are not below reorder level", 2),
        ("how many items are below reorder level or above max stock", 3),
        ("total unit cost of items below reorder level", 38),
        ("how many items have a sell price less than the unit cost", 1),
        ("how many parts are under minimum stock level", 1),
        ("how many parts are below reorder point", 2),
        ("how many pens are over capacity", 1),
        ("how many weighings have more waste than feed", 1),
        ("how many weighings have a weight above target", 1),
        ("how many items have a reorder level above 10", 2),
        ("items at reorder level", None),
        ("items below a reorder level of 10", None),
        ("which items are 5 below reorder level", None),
        ("which items have never been below reorder level", None),
        ("average sell price over unit cost", None),
        ("which pens had more waste than feed", None),
        ("pens with feed above target", None),
        ("which pens need restocking", None),
    ],
)
def test_in_words(store, turns, expected):
    check(store, turns, expected)


def test_the_answer_says_what_it_left_out_and_assumed(store):
    report = store.ask("parts below reorder point").report()
    assert "Left out: 1 part with no stock or no ROP." in report["basis"]
    assert "Took stock and ROP to be in the same unit." in report["cautions"]


def test_units_are_converted(store):
    test = {"column": "weight_lb", "op": "<", "values": ["pens.target_kg"]}
    assert result_of(store, "weighings", where=[[test]]).row_count == 2


@pytest.mark.parametrize("other", ["Category", "nothing", "issues.Qty"])
def test_only_one_figure_for_each_row_will_do(store, other):
    test = {"column": "Max stock", "op": "<", "values": [other]}
    step = store.call("query", {"layer": "items", "where": [[test]]})
    assert step.result is None
    assert f"“{other}” is not one" in step.message
