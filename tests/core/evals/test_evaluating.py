import json
import shutil

import pytest
from click.testing import CliRunner

from fieldhand.core.cli.main import fieldhand
from fieldhand.core.errors import FieldhandError
from fieldhand.core.evals import keeping
from model_server import call, error
from support import TODAY

COUNT = call("query", layer="trees", measures=[{"stat": "count"}])


def run(*arguments):
    return CliRunner().invoke(fieldhand, list(map(str, arguments)), catch_exceptions=False)


def scores(*arguments):
    return list(map(json.loads, run("eval", *arguments, "--json").stdout.splitlines()))


@pytest.fixture
def suite(tmp_path, farm_file):
    def write(*cases):
        shutil.copy(farm_file, tmp_path / "farm.gpkg")
        (tmp_path / "site.json").write_text('{"today": "2026-06-30", "project": "farm.gpkg"}')
        lines = (
            json.dumps({"ask": [ask], "expect": expect, **dict(more)})
            for ask, expect, *more in cases
        )
        (tmp_path / "questions.jsonl").write_text("\n".join(lines))
        return tmp_path

    return write


def test_the_samples_suite_ships_and_imports_its_own_files():
    result = run("eval", "sample", "--tag", "seed", "--min-right", 100)
    assert result.exit_code == 0 and "13/13" in result.stdout


SET = {"layer": "ponds", "updated": 1, "new": {"count": 900}}


@pytest.mark.parametrize(
    ("ask", "right", "wrong"),
    [
        ("how many trees", {"value": 60}, {"value": 61}),
        ("biomass of pond B", {"value": 372.9}, {"value": 374.0}),
        ("biomass of pond A", {"value": 432.4}, {"value": 432}),
        ("which plot has most trees", {"top": ["a", "Q"]}, {"top": ["B"]}),
        ("list the ponds", {"set": ["C", "A", "B"]}, {"set": ["A", "B"]}),
        ("list the ponds", {"ranked": ["A", "B", "C"]}, {"ranked": ["C", "B", "A"]}),
        (
            "trees per plot",
            {"groups": {"A": 30, "B": 18, "C": 12}},
            {"groups": {"A": 18, "B": 30, "C": 12}},
        ),
        ("how often should we feed", {"quote": "Twice a  day"}, {"quote": "once a day"}),
        (
            "set the count of pond B to 900",
            {"change": SET},
            {"change": SET | {"old": {"pond": "A"}}},
        ),
        ("list the ponds with pH over 13", {"set": []}, {"refuse": True}),
    ],
)
def test_each_kind_of_expectation_can_be_met_and_missed(suite, ask, right, wrong):
    folder = suite((ask, right), (ask, wrong))
    before = (folder / "farm.gpkg").read_bytes()
    (score,) = scores(folder)
    assert (score["right"], score["wrong"]) == (50, 50) and score["misses"][0]["expect"] == wrong
    assert (folder / "farm.gpkg").read_bytes() == before


def test_unanswered_is_kept_apart_and_a_threshold_fails_the_run(suite):
    folder = suite(("price of teak", {"value": 3}), ("price of teak", {"refuse": True}))
    (score,) = scores(folder, "--max-wrong", 0)
    assert (score["right"], score["unanswered"], score["passed"]) == (50, 50, True)
    failed = run("eval", folder, "--min-right", 51, "--show")
    assert failed.exit_code == 1 and "unanswered: price of teak" in failed.stdout


def test_two_brains_are_compared_with_their_trajectories_and_tokens(suite, model_server, tmp_path):
    folder = suite(("how many trees", {"value": 60}, ("tools", ["describe", "query|analyse"])))
    ponds = call("query", layer="ponds", measures=[{"stat": "count"}])
    first = call("query", layer="tress"), COUNT, call("describe"), "60."
    model_server.play(*first, call("describe"), ponds, "3.")
    models = (
        "--model",
        "builtin",
        "--model",
        "compatible:scripted",
        "--base-url",
        model_server.address,
    )
    ours, theirs = scores(folder, *models, "--repeat", 2, "--traces", tmp_path / "steps.jsonl")
    assert (ours["right"], ours["expected_tools"], ours["tokens"], ours["unsteady"]) == (
        100,
        0,
        0,
        0,
    )
    told = ("right", "wrong", "unsteady", "expected_tools", "in_order", "wasted_steps", "tokens")
    assert [theirs[name] for name in told] == [50, 50, 1, 100, 50, 0.5, 7 * 110]
    lines = list(map(json.loads, (tmp_path / "steps.jsonl").read_text().splitlines()))
    assert [one["verdict"] for one in lines if one["type"] == "answer"] == [*["right"] * 3, "wrong"]
    assert sum(one["type"] == "step" for one in lines) == 7
    model_server.play(COUNT, "60.")
    assert "compatible:scripted" in run("eval", folder, *models).stdout.splitlines()[0]


@pytest.mark.parametrize(("expression", "right"), [("60 / 3", 100), ("4 * 5", 0)])
def test_a_sum_of_figures_that_were_looked_up_is_the_answer(suite, model_server, expression, right):
    ponds = call("query", layer="ponds", measures=[{"stat": "count"}])
    model_server.play(COUNT, ponds, call("calculate", expression=expression), "20.")
    folder = suite(("ratio of trees to ponds", {"value": 20}))
    (score,) = scores(folder, "--model", "compatible:x", "--base-url", model_server.address)
    assert score["right"] == right


def test_a_model_that_cannot_be_used_is_not_scored(suite, model_server):
    model_server.play(error(401))
    folder = suite(*[("price of teak", {"refuse": True})] * 9)
    result = run("eval", folder, "--model", "compatible:x", "--base-url", model_server.address)
    assert result.exit_code == 1 and "was not accepted" in result.stderr
    assert len(model_server.requests) == 3


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        ("questions.jsonl", '{"ask": ["a"], "expect": {}}', "line 1: expect: give exactly one of"),
        ("questions.jsonl", '\n{"ask": "a"', "line 2: Invalid JSON"),
        ("questions.jsonl", "", "no questions"),
        ("site.json", '{"today": "2026-06-30"}', "no imports and no project"),
        ("site.json", '{"today": "2026-06-30", "project": "lost.gpkg"}', "no project at"),
        ("site.json", '{"today": "2026-06-30", "imports": [["lost.csv"]]}', "was not imported"),
        ("site.json", '{"today": "2026-06-30", "imports": [["a.csv", "--z"]]}', "No such option"),
    ],
)
def test_a_bad_suite_is_refused_by_name(suite, file, text, why):
    folder = suite(("how many trees", {"value": 60}))
    (folder / file).write_text(text)
    result = run("eval", folder)
    assert result.exit_code == 1 and why in result.stderr


def test_saved_answers_pass_even_after_the_records_change(farm, tmp_path):
    def keep(*questions):
        farm.new_conversation()
        keeping.save(keeping.case_of(list(map(farm.ask, questions)), TODAY), farm.project, folder)

    folder = tmp_path / "cases"
    keep("how many teak in plot A", "and plot B?")
    for question in (
        "mean dbh per plot",
        "top 3 trees by dbh",
        "which plot has most trees",
        "list the ponds",
        "how often should we feed",
        "price of teak",
    ):
        keep(question)
    assert farm.ask("delete the teak").status == "changed"
    keep("how many trees")
    (score,) = scores(folder)
    assert (score["questions"], score["right"], score["in_order"]) == (8, 100, 100)
    assert len(list(folder.glob("*.gpkg"))) == 2
    with pytest.raises(FieldhandError, match="Only a figure"):
        keep("delete pond C")


def test_a_saved_case_expects_no_tool_that_a_model_lacks(farm):
    questions = "how many trees", "list the measures"
    assert [keeping.case_of([farm.ask(one)], TODAY).tools for one in questions] == [["query"], None]


def test_ask_saves_its_steps_as_json_lines(farm, tmp_path):
    run("ask", farm.project.path, "how many trees", "--traces", tmp_path / "steps.jsonl")
    question, step, answer = map(json.loads, (tmp_path / "steps.jsonl").read_text().splitlines())
    assert (question["text"], step["result"]["value"], answer["status"]) == (
        "how many trees",
        60,
        "answered",
    )
