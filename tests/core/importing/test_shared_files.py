"""Other people's files, as they published them."""

import json
import runpy
from subprocess import CompletedProcess

import numpy as np
import pytest
import shapely
from click.testing import CliRunner

from fieldhand.core.cli.main import fieldhand
from support import column, imported, outside_data


def test_every_awkward_file_is_read_rightly(monkeypatch):
    folder = outside_data("imports")
    judge = runpy.run_path(str(outside_data("tools/score_imports.py")))["judge"]

    def run_here(command, **options):
        done = CliRunner().invoke(fieldhand, command[1:], catch_exceptions=False)
        return CompletedProcess(command, done.exit_code, done.stdout, done.stderr)

    monkeypatch.delenv("FIELDHAND", raising=False)
    monkeypatch.chdir(folder)
    monkeypatch.setattr("subprocess.run", run_here)
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    outcomes = {case["file"]: judge(case, folder) for case in cases}
    assert cases and {name: one for name, one in outcomes.items() if one[0] != "right"} == {}


def test_nouragues_trees_land_in_their_plots(empty):
    imported(empty, outside_data("data/nouragues/NouraguesCoords.csv"), layer="plots")
    imported(empty, outside_data("data/nouragues/NouraguesTrees.csv"), layer="trees")
    plots, trees = (
        empty.project.snapshot.table(name).shapes.to("EPSG:32622") for name in ("plots", "trees")
    )
    outlines = dict(zip(column(empty, "plots", "Plot"), plots.geometries(), strict=True))
    own = [outlines[plot] for plot in column(empty, "trees", "Plot")]
    assert plots.areas == pytest.approx([10_000] * 4, rel=0.01) and trees.placed.sum() == 2050
    # Its authors put 14 trees outside their plots.
    assert (shapely.distance(trees.geometries(), own) > 0.05).sum() == 14


def test_scbi_stems_land_in_their_quadrats(empty):
    imported(empty, outside_data("data/scbi/20m_grid.shp"), layer="grid")
    imported(empty, outside_data("data/scbi/scbi_stem3_2018_sw4ha.csv"), layer="stems")
    grid, stems = (empty.project.snapshot.table(name).shapes for name in ("grid", "stems"))
    outlines = dict(zip(column(empty, "grid", "PLOT"), grid.geometries(), strict=True))
    own = [outlines[int(quadrat)] for quadrat in column(empty, "stems", "quadrat")]
    assert stems.placed.sum() == 18_057
    assert np.mean(shapely.distance(stems.geometries(), own) < 1) > 0.99


@pytest.mark.parametrize(
    ("name", "crs", "place"),
    [
        ("bci/BCI.env.csv", "EPSG:32617", (-79.85, 9.15)),
        ("chablais/tree_inventory_chablais3.csv", "EPSG:2154", (6.56, 46.28)),
    ],
)
def test_one_question_settles_a_grid_that_is_not_named(empty, name, crs, place):
    path = outside_data(f"data/{name}")
    assert empty.import_file(path).data["needs"] == "crs"
    imported(empty, path, crs=crs, layer="found")
    assert empty.project.snapshot.table("found").shapes.centre == pytest.approx(place, abs=0.01)
