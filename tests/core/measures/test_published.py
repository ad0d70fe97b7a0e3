"""Each formula against values that others have published."""

import numpy as np
import pandas as pd
import pytest

from support import imported, outside_data, result_of


def value(assistant, question):
    answer = assistant.ask(question)
    assert answer.status == "answered", answer.text
    return answer.report()["value"]


def test_above_ground_biomass_of_every_nouragues_tree(empty, tmp_path):
    published = pd.read_csv(outside_data("data/nouragues/reference_NouraguesTreesAGB.csv"))
    inputs = published[["D", "H_model", "WD"]].set_axis(["dbh_cm", "height_m", "WD"], axis=1)
    inputs.to_csv(tmp_path / "trees.csv", index=False)
    imported(empty, tmp_path / "trees.csv")
    found = result_of(empty, "trees", show=["above_ground_biomass"], unit="t").columns[0]
    assert len(published) == 2050
    np.testing.assert_allclose(found.values.data, published["AGB"], rtol=1e-6)


def test_basal_area_and_quadratic_mean_diameter_of_a_eucalyptus_plot(empty):
    units = {"DBH": "cm", "TH": "m", "PLOT_AREA": "m2"}
    imported(empty, outside_data("data/forestmangr/exfm9.csv"), layer="trees", units=units)
    assert value(empty, "basal area per ha in plot 1") == pytest.approx(17.6450, abs=5e-5)
    assert value(empty, "QMD of plot 1") == pytest.approx(14.2196, abs=5e-5)


def test_sampling_error_of_a_simple_random_inventory(empty):
    units = {"TOTAL_AREA": "ha", "PLOT_AREA": "m2", "VWB": "m3"}
    imported(empty, outside_data("data/forestmangr/exfm3.csv"), layer="plots", units=units)
    assert value(empty, "mean VWB") == pytest.approx(34.0)
    assert value(empty, "standard error of the VWB") == pytest.approx(5.5405, abs=5e-5)
    assert value(empty, "sampling error of the VWB") == pytest.approx(36.8634, abs=5e-5)


def test_diversity_of_a_barro_colorado_plot(empty):
    imported(empty, outside_data("data/bci/BCI.csv"), layer="plots")
    assert value(empty, "species richness of plot 1") == 93
    assert value(empty, "Shannon index of plot 1") == pytest.approx(4.018412, abs=5e-7)
    assert value(empty, "Simpson index of plot 1") == pytest.approx(0.9746293, abs=5e-8)


@pytest.mark.parametrize(
    ("ph", "celsius", "share"), [(8.0, 24, 0.0502), (7.0, 30, 0.0080), (8.4, 28, 0.1495)]
)
def test_unionised_ammonia(empty, ph, celsius, share):
    asked = f"un-ionised ammonia for TAN 1 mg/L at pH {ph} and {celsius} C"
    assert value(empty, asked) == pytest.approx(share, abs=5e-5)


@pytest.mark.parametrize(("celsius", "held"), [(20, 9.092), (25, 8.263), (30, 7.559)])
def test_oxygen_at_saturation(empty, celsius, held):
    assert value(empty, f"oxygen saturation at {celsius} C") == pytest.approx(held, abs=1e-3)


def test_sea_water_holds_less_oxygen(empty):
    assert value(empty, "oxygen saturation at 20 C and 35 ppt") == pytest.approx(7.396, abs=2e-3)


@pytest.mark.parametrize(
    ("plots", "t"), [(2, 12.706), (3, 4.303), (4, 3.182), (11, 2.228), (62, 2.000)]
)
def test_students_t(empty, tmp_path, plots, t):
    volumes = "\n".join(f"P{number},{10 + number}" for number in range(plots))
    (tmp_path / "plots.csv").write_text(f"plot,volume_m3\n{volumes}")
    imported(empty, tmp_path / "plots.csv")
    error = value(empty, "sampling error of volume") / 100 * value(empty, "mean volume")
    assert error / value(empty, "standard error of volume") == pytest.approx(t, abs=5e-4)
