"""GeoPandas's side, and the log of readings: peers.py plot|join|read|readings PATH [COUNT]"""

import json
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from work import EDITED_DBH, EDITED_TREES, HEIGHT, WIDTH, median_seconds

_PONDS = 50


def _read(folder: Path, **options: bool) -> tuple[gpd.GeoDataFrame, gpd.GeoDataFrame]:
    plots, trees = (gpd.read_file(folder / f"{n}.gpkg", **options) for n in ("plots", "trees"))
    return plots, trees


def plot(folder: Path) -> dict[str, object]:
    import matplotlib

    matplotlib.use("Agg")
    from matplotlib import pyplot

    plots, trees = _read(folder)
    figure = pyplot.figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1))
    plots.boundary.plot(ax=axes, linewidth=0.5)
    trees.plot(ax=axes, column="species", markersize=1)
    return {"redraw": median_seconds(figure.canvas.draw, 3)}


def join(folder: Path) -> dict[str, object]:
    plots, trees = _read(folder)

    def means() -> pd.Series:
        return trees.sjoin(plots).groupby("plot")["dbh_cm"].mean()

    answer, seconds = means().to_dict(), median_seconds(means, 3)
    trees.loc[: EDITED_TREES - 1, "dbh_cm"] = EDITED_DBH
    return {"ask": seconds, "answer": answer, "edited": means().to_dict()}


def read(folder: Path) -> dict[str, object]:
    import pyarrow

    return {
        "read": median_seconds(lambda: _read(folder, use_arrow=True), 3),
        "versions": [f"pyarrow {pyarrow.__version__}"],
    }


def readings(path: Path, count: int) -> dict[str, object]:
    """Writes what a logger in each pond reads every ten minutes."""
    random, steps = np.random.default_rng(1), count // _PONDS
    times = pd.date_range("2023-01-01", periods=steps, freq="10min").strftime("%Y-%m-%d %H:%M")
    ponds = [f"P{number + 1}" for number in range(_PONDS)]
    size = steps * _PONDS
    log = pd.DataFrame(
        {
            "pond": np.tile(np.array(ponds, dtype=object), steps),
            "time": np.repeat(times.to_numpy(object), _PONDS),
            "temperature_c": random.normal(28, 1.5, size).round(1),
            "do_mg_l": random.uniform(4, 9, size).round(2),
            "ph": random.uniform(6.8, 8.4, size).round(2),
        }
    )
    path.parent.mkdir(exist_ok=True)
    log.to_csv(path, index=False)
    return {"answer": log.groupby("pond")["temperature_c"].mean().to_dict()}


if __name__ == "__main__":
    trial = {"plot": plot, "join": join, "read": read, "readings": readings}[sys.argv[1]]
    found = trial(Path(sys.argv[2]), *map(int, sys.argv[3:]))
    print(json.dumps({"versions": [f"GeoPandas {gpd.__version__}"]} | found))
