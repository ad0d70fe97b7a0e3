"""Questions asked with the mouse alone."""

import math

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from driving import LEFT
from fieldhand.core.query import engine
from fieldhand.core.query.query import Query
from fieldhand.gui.builder.dialog import Builder
from fieldhand.gui.chart import ChartView
from fieldhand.gui.dialogs.conversations import ConversationsDialog
from support import SAMPLE, TODAY, imported

trees = pd.read_csv(SAMPLE / "trees.csv")
trees["plot"] = pd.cut(trees.easting, [0, 540150, 540350, 1e9], labels=list("ABC")).astype(str)
teak = trees[trees.species == "Teak"]


def test_a_filtered_grouped_question_is_built_from_drop_downs(app):
    app.click("Build a question")
    builder = app.dialog(Builder)
    app.choose(builder.lines[0].stat, "average")
    app.choose(builder.lines[0].column, "diameter")
    app.click("+ where", builder)
    app.choose(builder.lines[1].values.drops[0], "Teak")
    app.until(lambda: f"{len(teak)} of 60" in builder.count.text())
    app.click("+ for each", builder)
    app.choose(builder.lines[2].column, "plot")
    app.until(builder.ask.isEnabled)
    app.click("Ask", builder)
    means = teak.groupby("plot").dbh_cm.mean().to_dict()
    assert dict(app.answer().results[0].rows()) == pytest.approx(means)


def test_one_column_is_set_against_another_from_drop_downs(open_window, empty, tmp_path):
    (tmp_path / "items.csv").write_text("item,on hand,reorder level\nmash,4,10\nwire,9,5\n")
    imported(empty, tmp_path / "items.csv")
    app = open_window(empty.project.path)
    app.click("Build a question")
    builder = app.dialog(Builder)
    app.click("+ where", builder)
    app.choose(builder.lines[1].column, "on hand")
    app.choose(builder.lines[1].op, "is under")
    app.choose(builder.lines[1].values.drops[0], "reorder level")
    app.until(lambda: builder.reading.text().endswith("on hand is under reorder level"))
    assert builder.preview.value == 1


def test_a_formula_and_a_figure_for_it_are_chosen_from_drop_downs(app):
    app.click("Build a question")
    builder = app.dialog(Builder)
    app.choose(builder.lines[0].stat, "quadratic mean diameter")
    app.until(lambda: builder.preview and builder.preview.unit == "cm")
    assert builder.preview.value == pytest.approx((trees.dbh_cm**2).mean() ** 0.5)
    app.choose(builder.lines[0].stat, "total")
    app.choose(builder.lines[0].column, "volume")
    app.until(lambda: "form factor" in builder.reading.text())
    more = next(one for one in builder.findChildren(QPushButton) if one.text() == "+ more")
    next(one for one in more.menu().actions() if "formula" in one.text()).trigger()
    app.choose(builder.lines[1].figure, "0.45")
    app.until(lambda: builder.reading.text().endswith("0.45"))
    app.click("Ask", builder)
    volumes = math.pi * trees.dbh_cm**2 / 40_000 * trees.height_m * 0.45
    assert app.answer().results[0].value == pytest.approx(volumes.sum())
    app.until(lambda: app.window.chat.cards[-1].follow_on.chart)


def test_a_lasso_selects_and_these_means_the_selection(app):
    app.click("Lasso")
    corners = [(539990, 9199990), (540050, 9199990), (540050, 9200110), (539990, 9200110)]
    app.drag(*(app.pixel(*corner) for corner in corners))
    inside = trees[trees.easting < 540050]
    assert app.selected("trees") == list(inside.tag)
    app.click("Average diameter of these trees")
    assert app.answer().results[0].value == pytest.approx(inside.dbh_cm.mean())
    assert (
        app.ask("how many of these are teak").results[0].value == (inside.species == "Teak").sum()
    )


def test_box_circle_and_shift_click_select(app):
    app.click("Box")
    app.drag(app.pixel(540190, 9200060), app.pixel(540310, 9199992))
    assert (app.selected("plots"), len(app.selected("trees"))) == (["B"], 18)
    app.click("Within")
    app.drag(app.pixel(540440, 9200040))
    x, y = app.map.viewport.ground(*app.pixel(540440, 9200040).toTuple())
    assert app.selected("trees") == list(
        trees[(trees.easting - x) ** 2 + (trees.northing - y) ** 2 <= 400].tag
    )
    app.click("Move")
    app.drag(app.pixel(540050, 9199970))
    app.qtbot.mouseClick(
        app.map, LEFT, Qt.KeyboardModifier.ShiftModifier, app.pixel(540250, 9199965)
    )
    app.settle()
    assert app.selected("ponds") == ["A", "B"]


def test_the_read_as_line_opens_to_correct_one_part(app):
    app.ask("how many teak in plot A")
    reading = next(
        b
        for b in app.window.chat.cards[-1].findChildren(QPushButton)
        if b.property("kind") == "reading"
    )
    app.qtbot.mouseClick(reading, LEFT)
    builder = app.dialog(Builder)
    app.choose(
        next(line for line in builder.lines[1:] if line.column.value == "plots.plot").values.drops[
            0
        ],
        "C",
    )
    app.until(builder.ask.isEnabled)
    app.click("Ask", builder)
    assert app.answer().results[0].value == (teak["plot"] == "C").sum()


def is_(column, *values, **more):
    return {"column": column, "values": list(values), **more}


EVERY_PART = [
    {"layer": "trees", "order_by": "dbh_cm", "order": "highest", "limit": 1, "skip": 2},
    {
        "layer": "trees",
        "where": [[is_("dbh_cm", "average", op=">")]],
        "order_by": "height_m",
        "order": "highest",
        "limit": 2,
        "limit_each": "plots.plot",
    },
    {
        "layer": "trees",
        "where": [
            [is_("species", "Teak", "Sengon"), is_("dbh_cm", 305, op=">", unit="mm")],
            [is_("height_m", op="not blank")],
        ],
        "show": ["girth", "plots.plot"],
        "order_by": "height_m",
        "order": "lowest",
        "limit": 7,
        "unit": "in",
    },
    {
        "layer": "trees",
        "where": [[is_("health", "dead", share=True)]],
        "measures": [{"stat": "share"}],
        "group_by": [{"column": "dbh_cm", "step": 150, "unit": "mm"}],
    },
    {
        "layer": "trees",
        "places": [
            {"relation": "within", "layer": "stream", "metres": 17.5},
            {"relation": "outside", "layer": "plots", "values": ["A", "C"]},
            {"relation": "distance", "layer": "trees", "column": "health", "values": ["dead"]},
        ],
        "order_by": "distance",
    },
    {
        "layer": "trees",
        "measures": [{"stat": "count", "per": "ha"}, {"stat": "median", "column": "dbh_cm"}],
        "group_by": [{"column": "plots.plot"}],
        "having": [{"op": ">=", "value": 25, "measure": 1}],
        "overall": "max",
    },
    {
        "layer": "readings",
        "where": [[is_("ph", 6, 7.25, op="between")]],
        "period": {"start": "2026-05-03", "end": "2026-06-20"},
        "latest": True,
    },
    {"layer": "plots", "where": [[is_("trees.health", "dead")]], "without": "trees"},
]


def test_the_builder_holds_every_part_of_a_query(open_window, farm):
    app = open_window(farm.project.path)
    for parts in EVERY_PART:
        query = Query.model_validate(parts)
        app.window.asking.build(query)
        builder = app.dialog(Builder)
        assert builder.query() == query
        app.until(builder.ask.isEnabled)
        assert builder.preview.rows() == engine.run(farm.project.snapshot, query, TODAY).rows()
        builder.reject()


def test_next_steps_lead_on_and_words_follow_a_click(app):
    app.ask("how many teak")
    app.click("By plot")
    app.answer()
    app.click("Only living")
    living = teak[teak.health != "dead"].groupby("plot").size().to_dict()
    assert dict(app.answer().results[0].rows()) == living
    sengon = trees[(trees.species == "Sengon") & (trees.health != "dead")]
    assert (
        dict(app.ask("what about sengon").results[0].rows())
        == sengon.groupby("plot").size().to_dict()
    )


def test_over_time_is_a_chart_with_the_limit_on_it(app):
    app.ask("oxygen in pond C")
    app.click("Over time")
    app.answer()
    view = app.window.chat.cards[-1].findChild(ChartView)
    app.until(lambda: not view.image.isNull())
    assert (view.isVisible(), view.chart.limits, len(view.chart.series[0].y)) == (
        True,
        [(4, "limit 4")],
        60,
    )


def test_with_no_positions_the_chart_takes_the_maps_place(open_window, empty):
    imported(empty, SAMPLE / "readings.csv")
    app = open_window(empty.project.path)
    app.ask("average pH for each pond")
    assert app.window.stage.currentWidget().chart.kind == "bars"


def test_a_table_sorts_copies_and_selects_with_the_map(app):
    app.ask("list the dead teak")
    table = app.window.chat.cards[-1].tables[0]
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    app.click("Copy table")
    assert [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()] == [
        "tag",
        "T024",
        "T023",
        "T011",
    ]
    app.drag(app.pixel(*trees.set_index("tag").loc["T023", ["easting", "northing"]]))
    assert [index.row() for index in table.selectionModel().selectedRows()] == [1]
    app.qtbot.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 0)).center()
    )
    app.settle()
    assert app.selected("trees") == ["T011"]


def test_a_pinned_question_outlasts_the_window(app, open_window):
    app.ask("how many teak")
    app.ask("and in plot C?")
    app.click("☆ Pin")
    app.settle()
    app.window.close()
    again = open_window()
    again.window.chat.pins.actions()[0].trigger()
    assert again.answer().results[0].value == (teak["plot"] == "C").sum()


def test_typing_completes_the_projects_own_words(app):
    box = app.window.chat.box
    app.qtbot.keyClicks(box, "how many mah")
    app.qtbot.keyClick(box.hints.popup(), Qt.Key.Key_Tab)
    assert box.text() == "how many Mahogany "


def test_a_conversation_is_reopened_as_it_was_and_deleted(app):
    text = app.ask("list the dead teak").text
    app.window.asking.new_conversation()
    app.window.asking.choose_conversation()
    app.click("Open", app.dialog(ConversationsDialog))
    assert (app.answer().text, app.lit("trees")) == (text, ["T011", "T023", "T024"])
    app.window.asking.choose_conversation()
    app.click("Delete", app.dialog(ConversationsDialog))
    app.settle()
    assert app.window.chat.cards == []
