"""Backdrops whose colour tells where on the ground each pixel is, and a tile server."""

import io
import math
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import rasterio
from PIL import Image
from pyproj import Transformer

PLANE, X, Y = "EPSG:32749", 540_150, 9_200_080
HALF_WORLD = math.pi * 6_378_137
NORTH_WEST, NORTH_EAST = (200, 30, 30), (30, 160, 30)
SOUTH_WEST, SOUTH_EAST = (30, 30, 200), (220, 200, 30)


def moved(x, y, source, to):
    return Transformer.from_crs(source, to, always_xy=True).transform(x, y)


def quarters(crs, box, side):
    """Four colours that meet at X, Y along the plane's own axes."""
    west, south, east, north = box
    middles = (np.arange(side) + 0.5) / side
    grid = np.meshgrid(west + middles * (east - west), north - middles * (north - south))
    x, y = moved(*grid, crs, PLANE)
    colours = np.array([NORTH_WEST, NORTH_EAST, SOUTH_WEST, SOUTH_EAST], np.uint8)
    return colours[(x > X) + 2 * (y < Y)]


def tile(level, column, row):
    side = 2 * HALF_WORLD / 2**level
    west, north = column * side - HALF_WORLD, HALF_WORLD - row * side
    data = io.BytesIO()
    box = west, north - side, west + side, north
    Image.fromarray(quarters("EPSG:3857", box, 256)).save(data, "PNG")
    return data.getvalue()


def tile_at(level, x=X, y=Y):
    east, north = moved(x, y, PLANE, "EPSG:3857")
    return tuple(int((one / HALF_WORLD + 1) / 2 * 2**level) for one in (east, -north))


def write_mbtiles(path, levels=(17,), **about):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("CREATE TABLE metadata (name, value)")
        file.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        file.executemany("INSERT INTO metadata VALUES (?, ?)", about.items())
        for level in levels:
            middle = tile_at(level)
            for column in range(middle[0] - 1, middle[0] + 2):
                for row in range(middle[1] - 1, middle[1] + 2):
                    cells = level, column, 2**level - 1 - row, tile(level, column, row)
                    file.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", cells)
    return path


def write_photo(path, crs=PLANE, side=600, change=lambda bands: bands, **options):
    box = (*moved(X - 300, Y - 300, PLANE, crs), *moved(X + 300, Y + 300, PLANE, crs))
    bands = change(quarters(crs, box, side).transpose(2, 0, 1))
    shape = {"width": side, "height": side, "count": len(bands), "dtype": bands.dtype}
    across, down = (box[2] - box[0]) / side, (box[1] - box[3]) / side
    placing = {"crs": crs, "transform": rasterio.Affine(across, 0, box[0], 0, down, box[3])}
    with rasterio.open(path, "w", driver="GTiff", **shape, **placing, **options) as photo:
        photo.write(bands)
    return path


class TileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/{{z}}/{{x}}/{{y}}.png"
        self.requests, self.connections = [], set()
        self.status, self.reply_headers, self.body = 200, {}, None
        self.may_reply = threading.Event()
        self.may_reply.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_reply.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server, place = self.server, tuple(map(int, self.path[1:-4].split("/")))
        server.requests.append((place, self.headers))
        server.connections.add(self.client_address)
        server.may_reply.wait(60)
        tag = server.reply_headers.get("ETag")
        is_same = tag and tag == self.headers["If-None-Match"]
        body = b"" if is_same else server.body or tile(*place)
        self.send_response(304 if is_same else server.status)
        for name, value in (server.reply_headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
