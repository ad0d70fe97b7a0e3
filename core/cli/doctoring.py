"""`fieldhand doctor`."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from ..errors import FieldhandError

_MARKS = {"ok": "✓", "lacking": "!", "failed": "✕"}


def _findings() -> Iterator[dict[str, str]]:
    from ..installed import IS_PACKAGED
    from ..models.keys import without_keys
    from . import checks

    def again(*names: str) -> str:
        by_pip = f"Run: {sys.executable} -m pip install --force-reinstall {' '.join(names)}"
        return "Install Fieldhand again." if IS_PACKAGED else by_pip

    on_linux = sys.platform == "linux"
    for_qt = (
        "Start it on a desktop. On Debian or Ubuntu, Qt also needs: sudo apt install libegl1 libgl1"
        " libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
        " fonts-dejavu-core"
    )
    for_keys = "Install and unlock GNOME Keyring or KWallet" if on_linux else "Unlock the keyring"
    for name, check, mend in (
        ("Own folder", checks.own_folder, "Free some disk, or set FIELDHAND_HOME to another."),
        ("Qt", checks.qt, for_qt if on_linux else again("PySide6-Essentials")),
        ("GeoPackage", checks.geopackage, again("pyogrio", "shapely")),
        ("Reprojection", checks.reprojection, f"Unset PROJ_DATA and PROJ_LIB. {again('pyproj')}"),
        ("Drawing", checks.drawing, again("matplotlib", "reportlab", "pypdfium2")),
        ("Libraries", checks.libraries, again("NAME-OF-THE-LIBRARY")),
        ("Keyring", checks.keyring, f"{for_keys}, or give keys as environment variables."),
        ("Sandbox", checks.sandbox, again("pydantic-monty-runtime", "pydantic-monty-client")),
        ("Model", checks.model, "Mend it, or choose another, in Settings ▸ Language model."),
    ):
        try:
            with tempfile.TemporaryDirectory(prefix="fieldhand-") as scratch:
                status, found, mend = "ok", check(Path(scratch)), ""
        except FieldhandError as error:
            status = "lacking" if isinstance(error, checks.LackingError) else "failed"
            found = str(error)
        except Exception as error:
            status, found = "failed", f"{type(error).__name__}: {error}"
        yield {"check": name, "status": status, "found": without_keys(found), "mend": mend}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each check.")
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Check that this install works, and say how to mend what does not."""
    has_failed = False
    for one in _findings():
        has_failed |= one["status"] == "failed"
        mend = f"\n    {one['mend']}" * bool(one["mend"])
        told = f"{_MARKS[one['status']]} {one['check']}: {one['found']}{mend}"
        click.echo(json.dumps(one) if as_json else told)
    context.exit(int(has_failed))
