import pytest

from fieldhand.core.errors import FieldhandError
from fieldhand.core.words import meanings, numbers, units


@pytest.mark.parametrize(
    ("amount", "source", "target", "expected"),
    [(300.0, "mm", "cm", 30), (68.0, "°F", "°C", 20), (1.0, "g/cm3", "kg/m3", 1000)],
)
def test_conversions_are_exact(amount, source, target, expected):
    assert units.convert(amount, source, target) == expected


def test_units_of_different_kinds_are_not_converted():
    with pytest.raises(FieldhandError):
        units.convert(1.0, "kg", "m")


@pytest.mark.parametrize(
    ("header", "meaning", "unit"),
    [
        ("DO (mg/L)", "oxygen", "mg/L"),
        ("dbh_in", "diameter", "in"),
        ("AGB_Mg", "above_ground_biomass", "t"),
        ("water_in", None, None),
        ("stems_ha", "stems_per_area", None),
        ("ba_m2_ha", "basal_area_per_area", "m2/ha"),
        ("diss_oxygen", "oxygen", None),
        ("body_wt_kg", "weight", "kg"),
        ("crown_height_m", None, "m"),
        ("fish_kg", None, "kg"),
    ],
)
def test_what_a_header_means(header, meaning, unit):
    found = meanings.find_meaning(header, "number", unit, 5, "records")
    assert (found and found.name, meanings.split_unit(header)[1]) == (meaning, unit)


@pytest.mark.parametrize(
    ("text", "number"), [("1,200", 1200), ("6,8", 6.8), ("−3", -3), ("1.2.3", None), ("nan", None)]
)
def test_typed_numbers(text, number):
    assert numbers.read_number(text) == number


@pytest.mark.parametrize(
    ("number", "text"),
    [(34.158, "34.2"), (0.004567, "0.00457"), (123456.7, "123,457"), (100, "100")],
)
def test_rounding_keeps_the_whole_part(number, text):
    assert numbers.rounded(number) == text
