import math

import pytest

from project_files import elsewhere
from support import imported, result_of

VOLUME = "define volume as 0.00005 * dbh^2 * height in m3"
STEMS = "tag,DBH (mm),height_m,yield,kind\nS1,200,10,0,oak\nS2,400,20,2,oak\nS3,300,,4,ash\n"


@pytest.fixture
def wood(empty, tmp_path):
    (path := tmp_path / "stems.csv").write_text(STEMS)
    imported(empty, path)
    return empty


def say(assistant, words, status="changed"):
    assistant.new_conversation()
    answer = assistant.ask(words)
    assert answer.status == status, answer.text
    return answer


def figures(assistant, name):
    result = result_of(assistant, "stems", show=[name])
    return next(column for column in result.columns if column.name == name).values.cells()


def test_a_local_volume_equation_answers_questions_and_states_itself(wood):
    say(wood, f"{VOLUME}, with dbh in cm, source: District table 4")
    (total,) = say(wood, "total volume", "answered").results
    assert (total.value, total.unit) == (pytest.approx(0.2 + 1.6), "m3")
    basis = " ".join(total.basis)
    for words in ("0.00005 * dbh^2 * height", "District table 4", "cm, converted from mm", "in m"):
        assert words in basis
    assert "S2" in say(wood, "which stem has the highest volume", "answered").text
    assert say(wood, "how many stems have volume over 1 m3", "answered").results[0].value == 1
    assert "0.00005" in say(wood, "what is the formula for volume?", "answered").text


def test_what_a_formula_may_hold(wood):
    for formula, expected in {
        "[DBH (mm)] / 10 + yield": [20, 42, 34],
        "π × height² ÷ 4": [25 * math.pi, 100 * math.pi, None],
        "exp(ln(height)) x log10(100) - sqrt(4)": [18, 38, None],
        "max(height, 15, yield) + min(-1e1, 0)": [5, 10, None],
        "height^0 * 1^height": [1, 1, None],
        "1 / (1 / yield)": [None, 2, 4],
    }.items():
        step = wood.call("define_measure", {"name": "score", "formula": formula})
        assert step.status == "changed", step.message
        assert figures(wood, "score") == pytest.approx(expected), formula


def test_a_bad_definition_is_refused_with_its_cause(wood):
    for change, cause in (
        ({"formula": "hight * 2"}, "“hight”"),
        ({"formula": "kind * 2"}, "does not hold numbers"),
        ({"formula": "log(height)"}, "ln or log10"),
        ({"formula": "0,5 * height"}, "with a point"),
        ({"formula": "2 height"}, "a sign such as *"),
        ({"formula": "height.real"}, "“real”"),
        ({"formula": "open(height)"}, "“open” is not one of"),
        ({"formula": "sqrt(height, yield)"}, "takes one"),
        ({"formula": "height > 2"}, "can be used"),
        ({"formula": "height / 0"}, "divides by zero"),
        ({"formula": "height * 9^9^9"}, "overflows"),
        ({"formula": "2 * pi"}, "at least one column"),
        ({"formula": "height + " * 60 + "1"}, "at most 500"),
        ({"input_units": {"height": "kg"}}, "cannot be converted"),
        ({"input_units": {"dbh": "cm"}}, "not in the formula"),
        ({"name": "height"}, "already have that"),
        ({"name": "average"}, "already means"),
        ({"name": ""}, "starts with a letter"),
        ({"name": "volume"}, "which unit"),
        ({"name": "volume", "unit": "kg"}, "not a unit of volume"),
    ):
        step = wood.call("define_measure", {"name": "score", "formula": "height * 2"} | change)
        assert step.status == "error" and cause in step.message, (change, step.message)


def test_a_name_that_fits_two_columns_or_two_layers_is_not_guessed(wood, tmp_path):
    (path := tmp_path / "logs.csv").write_text("log,height_m,height_ft\nL1,3,10\n")
    imported(wood, path)
    assert "could be" in say(wood, "define score for logs as height * 2", "declined").text
    assert "Say which" in say(wood, "define score as height_m * 2", "declined").text
    say(wood, "define score for stems as height_m * 2")


def test_the_person_says_whether_it_adds_up(wood):
    say(wood, "define slenderness as height / dbh with dbh in m, does not add up")
    say(wood, "total slenderness", "declined")
    say(wood, "define royalty as yield * 3, adds up")
    (by_kind,) = say(wood, "royalty by kind", "answered").results
    assert {row[0]: row[1] for row in by_kind.rows()} == {"ash": 12, "oak": 6}


def test_one_measure_may_use_another_but_not_itself(wood):
    say(wood, "define score as height * 2")
    say(wood, "define bonus as score + 1")
    say(wood, "define score as height * 3")
    assert figures(wood, "bonus") == [31, 61, None]
    assert "from itself" in say(wood, "define score as bonus * 2", "declined").text
    assert "used by bonus" in say(wood, "forget the formula for score", "declined").text


def test_it_replaces_a_built_in_formula_until_it_is_undone_or_deleted(wood):
    built_in = figures(wood, "basal_area")
    answer = say(wood, "define basal area as 0.001 * dbh in m2")
    assert "takes the place of" in " ".join(answer.change.notes)
    for words, expected in (
        ("undo", built_in),
        ("redo", [0.2, 0.4, 0.3]),
        ("delete the basal area formula", built_in),
    ):
        say(wood, words)
        assert figures(wood, "basal_area") == pytest.approx(expected)


def test_it_follows_appended_rows_and_corrected_units(wood, tmp_path):
    say(wood, "define score as height * 2")
    (path := tmp_path / "more.csv").write_text("tag,DBH (mm),height_m,bark\nS4,100,5,thin\n")
    imported(wood, path, layer="stems", append=True)
    in_feet = {"name": "height_m", "kind": "integer", "unit": "ft", "meaning": "height"}
    wood.call("configure_layer", {"layer": "stems", "columns": [in_feet], "names": "tag"})
    assert figures(wood, "score") == pytest.approx([6.096, 12.192, None, 3.048])


def test_with_an_input_gone_it_declines_and_no_other_formula_stands_in(wood):
    say(wood, "define basal area as 0.001 * yield in m2")
    elsewhere(wood.project.path, "ALTER TABLE stems DROP COLUMN yield")
    assert "needs yield" in say(wood, "total basal area", "declined").text
    assert say(wood, "how many stems", "answered").results[0].value == 3
