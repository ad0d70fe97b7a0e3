import json

import pytest
from click.testing import CliRunner

from fieldhand.core.cli.main import fieldhand
from support import SAMPLE, column

COUNT = "How many trees are there?"
EDIT = "Set the count of pond B to 1100"


def run(*arguments, **options):
    return CliRunner().invoke(
        fieldhand, list(map(str, arguments)), catch_exceptions=False, **options
    )


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def ask(farm):
    return lambda *arguments, **options: run("ask", farm.project.path, *arguments, **options)


def test_json_is_one_object_for_each_question(ask):
    first, second = printed(ask(COUNT, "What is the biomass of pond B?", "--json"))
    assert (first["status"], first["value"], first["steps"][0]["tool"]) == ("answered", 60, "query")
    assert (second["value"], second["unit"]) == (pytest.approx(372), "kg")


def test_a_batch_runs_each_line_as_its_own_conversation(ask):
    lines = [["What is the biomass of pond A?", "And pond B?"], ["And pond B?"]]
    answers = printed(ask("--batch", "-", "--json", input="\n".join(map(json.dumps, lines))))
    assert [answer["value"] for answer in answers[1:]] == [pytest.approx(372), None]


def test_the_trace_stays_out_of_standard_output(ask):
    result = ask(COUNT, "--trace", "--json")
    assert len(printed(result)) == 1 and 'query {"layer": "trees"' in result.stderr


def test_with_no_question_it_prompts_until_quit(ask):
    assert ask(input=f"{COUNT}\n\n{COUNT}\nquit\n{COUNT}\n").stdout.count("are 60 trees") == 2


def test_plain_output_has_the_table_and_the_reading(ask):
    shown = ask("List the ponds").stdout
    assert "catfish" in shown and "Read as: ponds" in shown


@pytest.mark.parametrize(
    ("flags", "status", "count"),
    [([], "needs_approval", 1200), (["--yes"], "changed", 1100)],
)
def test_an_edit_needs_yes(ask, farm, flags, status, count):
    (answer,) = printed(ask(EDIT, "--json", *flags))
    assert (answer["status"], answer["change"]["rows"][0]["new"]["count"]) == (status, 1100)
    farm.project.refresh()
    assert column(farm, "ponds", "count")[1] == count


def test_a_viewer_cannot_edit_even_with_yes(ask):
    (answer,) = printed(ask(EDIT, "--json", "--yes", "--role", "viewer"))
    assert (answer["status"], answer["change"]) == ("declined", None)


def test_output_survives_a_narrow_code_page(farm):
    arguments = ["ask", str(farm.project.path), "What is the total basal area?"]
    assert "m?" in CliRunner(charset="ascii").invoke(fieldhand, arguments).stdout


def test_exit_status_of_ask(ask, tmp_path):
    assert ask("What will the weather be on the moon?").exit_code == 0
    assert run("ask", tmp_path / "missing.gpkg", COUNT).exit_code == 1
    assert ask("--batch", "-", input="not json").exit_code == 2
    assert ask(COUNT, "--today", "soon").exit_code == 2


def test_import_creates_the_project(tmp_path):
    flags = ["--crs", "EPSG:32749", "--unit", "wood_density=g/cm3", "--yes", "--json"]
    (report,) = printed(run("import", tmp_path / "new.gpkg", SAMPLE / "trees.csv", *flags))
    assert report["layers"] == [{"name": "trees", "rows": 60, "placed": 60}]
    assert (report["status"], list(tmp_path.iterdir())) == ("imported", [tmp_path / "new.gpkg"])


@pytest.mark.parametrize(
    ("file", "flags", "status", "code"),
    [
        ("plots.geojson", [], "preview", 0),
        ("trees.csv", ["--yes"], "needs_input", 1),
        ("missing.csv", ["--yes"], "refused", 1),
        ("readings.csv", ["--yes", "--link", "pond=ponds.pond"], "refused", 1),
    ],
)
def test_an_import_that_does_not_happen_leaves_no_project(tmp_path, file, flags, status, code):
    result = run("import", tmp_path / "new.gpkg", SAMPLE / file, "--json", *flags)
    assert (printed(result)[0]["status"], result.exit_code) == (status, code)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("flags", [["--unit", "cm"], ["--codes", "health=sick"]])
def test_a_malformed_option_is_wrong_usage(tmp_path, flags):
    assert run("import", tmp_path / "new.gpkg", SAMPLE / "trees.csv", *flags).exit_code == 2


def test_a_project_alone_opens_the_window(farm_file):
    opened = []
    run(farm_file, obj=lambda path: opened.append(path) or 0)
    assert opened == [farm_file]
