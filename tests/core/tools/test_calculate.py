import pytest


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", 0.3),
        ("(12.5 + 3) × 4 ^ 2", 248),
        ("-2 ^ 2", -4),
        ("round(2.675, 2)", 2.68),
        ("sqrt(16) ÷ 8", 0.5),
        ("7 % 4", 3),
    ],
)
def test_arithmetic(empty, expression, value):
    assert empty.call("calculate", {"expression": expression}).result.value == value


@pytest.mark.parametrize("expression", ["9 ^ 9 ^ 9", "10 ** 301", "0.5 ^ -5000", "exp(1000)"])
def test_huge_powers_are_refused(empty, expression):
    assert "digits" in empty.call("calculate", {"expression": expression}).message


@pytest.mark.parametrize(
    "expression",
    ["len('ab')", "(1).real", "[1][0]", "True + 1", "1 / 0", "1,200 * 3", "200 * 10% + 5", "2 # 3"],
)
def test_what_is_not_plain_arithmetic_is_refused(empty, expression):
    step = empty.call("calculate", {"expression": expression})
    assert step.status == "error" and "fault" not in step.message


def test_nothing_is_run_as_code(empty, tmp_path):
    empty.call("calculate", {"expression": f"open({(tmp_path / 'made').as_posix()!r}, 'w')"})
    assert not (tmp_path / "made").exists()
