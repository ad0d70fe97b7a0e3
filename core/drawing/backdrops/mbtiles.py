"""A file of picture tiles, as QGIS and drone software write for use offline."""

import html
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import FieldhandError
from .tiles import Block, TiledBackdrop, Tiles, decoded

_LEVELS = range(27)
_MOST_TILES = 600
_MOST_SECONDS = 5
_LONGEST_ATTRIBUTION = 200
_IN_BLOCK = (
    "FROM tiles WHERE zoom_level = ? AND tile_column BETWEEN ? AND ? AND tile_row BETWEEN ? AND ?"
)


class TileFile(TiledBackdrop):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self.name = path.resolve(), path.name
        with self._opened() as file:
            names = {name.lower() for (name,) in file.execute("SELECT name FROM sqlite_master")}
            if "tiles" not in names:
                raise FieldhandError(f"{self.name} is no MBTiles file: it has no table of tiles.")
            about = (
                dict(file.execute("SELECT name, value FROM metadata LIMIT 1000"))
                if "metadata" in names
                else {}
            )
            first = "SELECT tile_data FROM tiles WHERE zoom_level = ? LIMIT 1"
            samples = {z: row[0] for z in _LEVELS if (row := file.execute(first, (z,)).fetchone())}
        if about.get("format") in ("pbf", "mvt"):
            raise FieldhandError(
                f"{self.name} holds vector tiles. A backdrop needs pictures: PNG, JPEG or WebP."
            )
        if not samples:
            raise FieldhandError(f"{self.name} holds no tiles.")
        sample = next(filter(None, map(decoded, samples.values())), None)
        if sample is None:
            raise FieldhandError(
                f"The tiles of {self.name} are not PNG, JPEG or WebP pictures"
                " of up to 1,024 pixels a side."
            )
        self.levels, self.tile_pixels = list(samples), sample.width
        self._counts_from_north = about.get("scheme") == "xyz"
        credit = re.sub(r"<[^<>]*>", "", str(about.get("attribution") or "")[:5000])
        self.attribution = " ".join(html.unescape(credit).split())[:_LONGEST_ATTRIBUTION]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """For one reading only, so that the file's drive can be taken out at any time."""
        deadline = time.monotonic() + _MOST_SECONDS
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)) as file:
                file.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
                yield file
        except sqlite3.Error as error:
            cause = "it takes too long to search" if time.monotonic() > deadline else error
            raise FieldhandError(f"{self.name} cannot be read as MBTiles: {cause}.") from None

    def _tiles(self, block: Block, is_stand_in: bool) -> Tiles:
        across, tiles = 2**block.level, {}
        if not len(block):
            return tiles

        def turned(row: int) -> int:
            return row if self._counts_from_north else across - 1 - row

        rows = sorted(map(turned, (block.rows[0], block.rows[-1])))
        with self._opened() as file:
            for lap in range(block.columns[0] // across, block.columns[-1] // across + 1):
                shift = lap * across
                bounds = block.level, block.columns[0] - shift, block.columns[-1] - shift, *rows
                counting = f"SELECT count(*) FROM (SELECT 1 {_IN_BLOCK} LIMIT {_MOST_TILES + 1})"
                if file.execute(counting, bounds).fetchone()[0] > _MOST_TILES:
                    self._say(f"{self.name} has no tiles for so wide a view. Zoom in to see it.")
                    return {}
                found = file.execute(f"SELECT tile_column, tile_row, tile_data {_IN_BLOCK}", bounds)
                for column, row, data in found:
                    if tile := decoded(data):
                        tiles[int(column) + shift, turned(int(row))] = tile
                    else:
                        self._say(f"Some tiles of {self.name} are damaged, and are left out.")
        return tiles
