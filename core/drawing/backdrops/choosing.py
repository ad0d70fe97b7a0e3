"""A person's choice of backdrop: opening it, and remembering it for each project."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import FieldhandError
from ...settings import BackdropChoice, Settings

if TYPE_CHECKING:
    from .backdrop import Backdrop


def remembered(project: Path) -> BackdropChoice:
    return Settings.load().backdrops.get(str(project.resolve()), BackdropChoice())


def remember(project: Path, choice: BackdropChoice) -> None:
    settings = Settings.load()
    choices = settings.backdrops | {str(project.resolve()): choice}
    settings.update(backdrops={at: one for at, one in choices.items() if one.file or one.address})


def open_backdrop(choice: BackdropChoice) -> "Backdrop | None":
    if choice.address:
        from .online import OnlineTiles

        return OnlineTiles(choice.address, choice.attribution)
    return _open_file(Path(choice.file)) if choice.file else None


def _open_file(path: Path) -> "Backdrop":
    # By name: opening and closing a project's file to look inside would drop SQLite's lock on it.
    kind = path.suffix.lower()
    if kind not in (".mbtiles", ".tif", ".tiff"):
        raise FieldhandError(
            f"{path.name} cannot be a backdrop. Choose an MBTiles file (.mbtiles)"
            " or a GeoTIFF (.tif or .tiff)."
        )
    try:
        is_there = path.is_file()
    except OSError:
        is_there = False
    if not is_there:
        raise FieldhandError(f"The backdrop {path.name} is not in {path.parent}.")
    if kind == ".mbtiles":
        from .mbtiles import TileFile

        return TileFile(path)
    from .orthophoto import Orthophoto

    return Orthophoto(path)
