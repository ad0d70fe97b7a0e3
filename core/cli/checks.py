"""What a broken install would lack. Each check does the real work, and says what it found."""

import math
import os
import subprocess
import sys
from datetime import date
from importlib import import_module
from pathlib import Path

from ..errors import FieldhandError
from ..installed import own_command
from ..settings import Settings, home

_SECONDS_FOR_QT = 120


class LackingError(FieldhandError):
    """Fieldhand works without it."""


def _require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise FieldhandError(otherwise)


def own_folder(scratch: Path) -> str:
    (probe := home() / f"doctor.{os.getpid()}").touch()
    probe.unlink()
    return f"{home()} can be written to."


def qt(scratch: Path) -> str:
    """In another process, since Qt ends the one in which it cannot start."""
    tried = subprocess.run(
        [*own_command(), "--try-qt"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_SECONDS_FOR_QT,
    )
    complaints = [line for line in tried.stderr.splitlines() if line.strip()]
    said = complaints[-1:] if "Traceback" in tried.stderr else complaints[:2]
    _require(tried.returncode == 0, " ".join(said) or "It could not start.")
    if "offscreen" in tried.stdout and "QT_QPA_PLATFORM" not in os.environ:
        raise LackingError("It loads and has fonts, but there is no screen to show a window on.")
    return tried.stdout.strip()


def geopackage(scratch: Path) -> str:
    import pyogrio

    from ..project.project import Project
    from ..sample import import_sample

    import_sample(path := scratch / "imported.gpkg")
    (project := Project(path)).close()
    trees = pyogrio.read_info(path, layer="trees")["features"]
    _require(trees == len(project.snapshot.table("trees")), "GDAL reads back other rows.")
    return (
        f"Imported the sample's files, and GDAL {pyogrio.__gdal_version_string__} read them back."
    )


def reprojection(scratch: Path) -> str:
    import numpy as np
    import pyproj

    from ..project.shapes import LON_LAT, reproject

    # By definition, zone 49's central meridian meets the equator there.
    ((x, y),) = reproject(np.array([[111.0, 0.0]]), LON_LAT, "EPSG:32749")
    _require(math.hypot(x - 500_000, y - 10_000_000) < 0.01, "A known point lands elsewhere.")
    return f"PROJ {pyproj.proj_version_str} puts a known point in its place."


def drawing(scratch: Path) -> str:
    import pypdfium2

    from ..assistant import Assistant
    from ..reporting.reports import save_round
    from ..sample import make_sample

    make_sample(path := scratch / "sample.gpkg", date.today())
    with Assistant.open(path) as farm:
        made = farm.daily_round().round
        assert made is not None
        save_round(made, "Sample", scratch / "round.pdf")
        _require(
            farm.ask("how often should we feed").report()["citations"], "Search found nothing."
        )
    with pypdfium2.PdfDocument((scratch / "round.pdf").read_bytes()) as pages:
        _require(list(pages[0].get_objects()), "The report is blank.")
    return "Drew the sample's daily round, with its map and charts, as a PDF."


def libraries(scratch: Path) -> str:
    """Those that are loaded only when they are first needed."""
    others = ("rasterio", "onnxruntime", "tokenizers", "python_calamine", "xlsxwriter", "docx")
    providers = ("pydantic_ai.models.anthropic", "pydantic_ai.models.openai")
    ours = ("..models.brain", "..adopting.link", "..mcp.server", "..mcp.serving")
    for name in (*others, *providers, *ours):
        import_module(name, __package__)
    return "Those for spreadsheets, documents, photographs, models and MCP all load."


def keyring(scratch: Path) -> str:
    from ..models import keys

    account = f"doctor {os.getpid()}"
    is_kept = keys.keep_key(account, "a trial") and keys.kept_key(account) == "a trial"
    keys.forget_key(account)
    if not is_kept:
        raise LackingError("There is none, so a key lasts only until Fieldhand closes.")
    return "It kept a secret, and gave it back."


def sandbox(scratch: Path) -> str:
    from ..tools import sandbox
    from ..tools.context import Cancel

    _require(sandbox.run("6 * 7", {}, Cancel(), 60).value == 42, "It gave a wrong result.")
    try:
        sandbox.run(f"open({sys.executable!r}, 'rb').read(1)", {}, Cancel(), 60)
    except FieldhandError:
        return "It ran a program, and refused it a file."
    raise FieldhandError("It let a program read a file.")


def model(scratch: Path) -> str:
    from ..models.trial import try_model
    from ..tools.context import Cancel

    choice = Settings.load().model
    if choice.provider == "builtin":
        return "None is chosen, and the built-in brain needs none."
    return try_model(choice, Cancel())
