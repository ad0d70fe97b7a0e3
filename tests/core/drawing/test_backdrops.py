import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import backdrop_files as made
import numpy as np
import pytest
import rasterio
from backdrop_files import PLANE, X, Y
from PIL import Image

from fieldhand.core.drawing.backdrops import providers
from fieldhand.core.drawing.backdrops.choosing import open_backdrop
from fieldhand.core.drawing.backdrops.tile_cache import Kept, TileCache
from fieldhand.core.drawing.viewport import Viewport
from fieldhand.core.errors import FieldhandError
from fieldhand.core.settings import BackdropChoice

VIEW = Viewport(X, Y, 1.2, 400, 300)
COLOURS = [made.NORTH_WEST, made.NORTH_EAST, made.SOUTH_WEST, made.SOUTH_EAST]


def opened(path="", address=""):
    backdrop = open_backdrop(BackdropChoice(file=str(path), address=address))
    backdrop.troubles = []
    backdrop.on_trouble = backdrop.troubles.append
    return backdrop


def around_the_middle(pixels, away=3):
    row, column = (side // 2 for side in pixels.shape[:2])
    steps = (-away - 1, away)
    return [tuple(pixels[row + down, column + right, :3]) for down in steps for right in steps]


@pytest.mark.parametrize("crs", [PLANE, "EPSG:4326", "EPSG:3857", "EPSG:32750"])
@pytest.mark.parametrize("ratio", [1, 2])
def test_a_photo_lies_on_its_ground(tmp_path, crs, ratio):
    photo = opened(made.write_photo(tmp_path / "a.tif", crs))
    pixels = photo.pixels(replace(VIEW, pixel_ratio=ratio), PLANE)
    assert pixels.shape == (300 * ratio, 400 * ratio, 4)
    assert around_the_middle(pixels) == COLOURS


def test_a_photo_is_clear_where_it_has_nothing(tmp_path):
    def without_the_top(bands):
        bands[:, :100] = 0
        return bands

    photo = opened(made.write_photo(tmp_path / "a.tif", change=without_the_top, nodata=0))
    pixels = photo.pixels(Viewport(X, Y, 2, 400, 400), PLANE)
    assert pixels[[20, 75, 150, 380], 200, 3].tolist() == [0, 0, 255, 0]
    photo.is_expected_in_view = True
    assert photo.pixels(replace(VIEW, x=X + 5000), PLANE) is None
    assert photo.troubles == ["a.tif covers none of the ground in view."]


@pytest.mark.parametrize("kind", ["uint16", "float32"])
def test_one_band_of_figures_is_shown_in_greys(tmp_path, kind):
    path = made.write_photo(tmp_path / "a.tif", change=lambda bands: bands[:1].astype(kind) * 99)
    greys = [colour[0] for colour in around_the_middle(opened(path).pixels(VIEW, PLANE))]
    assert greys == [228, 0, 0, 255]


def test_a_far_view_is_read_from_the_overviews(tmp_path):
    path = made.write_photo(tmp_path / "a.tif", tiled=True)
    with rasterio.open(path, "r+") as photo:
        photo.build_overviews([2, 4])
    with rasterio.open(path, "r+") as photo:
        photo.write(np.full((3, 600, 600), 9, np.uint8))
    photo = opened(path)
    assert around_the_middle(photo.pixels(replace(VIEW, metres_per_pixel=4), PLANE)) == COLOURS
    assert around_the_middle(photo.pixels(VIEW, PLANE)) == [(9, 9, 9)] * 4


def test_a_huge_photo_needs_overviews(tmp_path):
    shape = {"width": 30_000, "height": 20_000, "count": 1, "dtype": "uint8"}
    placing = {"crs": PLANE, "transform": rasterio.Affine(0.1, 0, X, 0, -0.1, Y)}
    rasterio.open(tmp_path / "a.tif", "w", tiled=True, sparse_ok=True, **shape, **placing).close()
    with pytest.raises(FieldhandError, match="30,000 by 20,000 pixels and has no overviews"):
        opened(tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.tif", lambda path: Image.new("RGB", (9, 9)).save(path), "no coordinate system"),
        ("a.tif", lambda path: path.write_text("<VRTDataset/>"), "cannot be read as a GeoTIFF"),
        ("a.tif", lambda path: None, "is not in"),
        ("a.png", lambda path: path.touch(), "Choose an MBTiles file"),
        ("a.mbtiles", lambda path: path.write_text("words " * 99), "not a database"),
        ("a.mbtiles", lambda path: path.touch(), "no table of tiles"),
        ("a.mbtiles", lambda path: made.write_mbtiles(path, ()), "holds no tiles"),
        ("a.mbtiles", lambda path: made.write_mbtiles(path, (), format="pbf"), "vector tiles"),
    ],
)
def test_a_file_that_cannot_be_used_is_told_why(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(FieldhandError, match=cause):
        opened(tmp_path / name)


def test_tiles_lie_on_their_ground_at_every_scale(tmp_path):
    credit = '<a href="x">&copy; Estate\nsurvey</a>'
    path = made.write_mbtiles(tmp_path / "a #1.mbtiles", attribution=credit)
    before, tiles = path.read_bytes(), opened(path)
    for metres, away in ((0.2, 12), (1.2, 3), (12, 3)):
        pixels = tiles.pixels(replace(VIEW, metres_per_pixel=metres), PLANE)
        assert around_the_middle(pixels, away) == COLOURS
    for metres in (0.005, 3000, 50_000):
        tiles.pixels(Viewport(X, Y, metres, 1200, 800), PLANE)
    assert (tiles.attribution, tiles.troubles) == ("© Estate survey", [])
    assert path.read_bytes() == before


def test_a_coarser_tile_stands_in_for_a_damaged_one(tmp_path):
    path = made.write_mbtiles(tmp_path / "a.mbtiles", (15, 17))
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE tiles SET tile_data = x'00' WHERE zoom_level = 17")
    tiles = opened(path)
    assert around_the_middle(tiles.pixels(VIEW, PLANE), 10) == COLOURS
    assert tiles.troubles == ["Some tiles of a.mbtiles are damaged, and are left out."]


@pytest.mark.parametrize(
    ("name", "write"), [("a.tif", made.write_photo), ("a.mbtiles", made.write_mbtiles)]
)
def test_a_file_that_goes_away_is_reported_once(tmp_path, name, write):
    backdrop = opened(write(tmp_path / name))
    (tmp_path / name).unlink()
    assert backdrop.pixels(VIEW, PLANE) is backdrop.pixels(VIEW.panned(5, 5), PLANE) is None
    assert len(backdrop.troubles) == 1


@pytest.fixture
def server():
    with made.TileServer() as running:
        yield running


def wait_for_tiles():
    for thread in threading.enumerate():
        if thread.name == "tiles":
            thread.join(60)


def looked_at(server):
    """One sitting: the pixels once all have come, and what went wrong."""
    with closing(opened(address=server.address)) as tiles:
        for _ in range(2):
            pixels = tiles.pixels(VIEW, PLANE)
            wait_for_tiles()
        return pixels, tiles.troubles


def in_view(view):
    west, south, east, north = view.box
    (left, top), (right, bottom) = made.tile_at(17, west, north), made.tile_at(17, east, south)
    return {(17, x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)}


def test_only_tiles_in_view_are_fetched_and_only_once(server):
    for _ in range(2):
        assert around_the_middle(looked_at(server)[0]) == COLOURS
    assert sorted(place for place, _ in server.requests) == sorted(in_view(VIEW))
    assert all(sent["User-Agent"].startswith("Fieldhand/") for _, sent in server.requests)
    assert len(server.connections) <= 2


def test_drawing_does_not_wait_and_a_view_that_was_left_is_dropped(server):
    server.may_reply.clear()
    elsewhere = replace(VIEW, x=X + 5000)
    with closing(opened(address=server.address)) as tiles:
        assert tiles.pixels(VIEW, PLANE) is tiles.pixels(elsewhere, PLANE) is None
        server.may_reply.set()
        wait_for_tiles()
    assert len({place for place, _ in server.requests} - in_view(elsewhere)) <= 2


@pytest.mark.parametrize(
    ("headers", "sittings_that_ask"),
    [
        ({"Cache-Control": "max-age=9000"}, 1),
        ({"Cache-Control": "max-age=9000", "Age": "9001"}, 2),
        ({"Expires": "Thu, 01 Jan 2015 00:00:00 GMT"}, 2),
        ({"Cache-Control": "no-store"}, 2),
    ],
)
def test_cache_headers_are_honoured(server, home, headers, sittings_that_ask):
    server.reply_headers = headers
    for _ in range(2):
        assert around_the_middle(looked_at(server)[0]) == COLOURS
    assert len(server.requests) == sittings_that_ask * len(in_view(VIEW))
    assert any(home.glob("tiles/*")) == ("no-store" not in headers.values())


def test_an_expired_tile_is_asked_for_only_if_changed_and_shows_meanwhile(server):
    server.reply_headers = {"Cache-Control": "max-age=0", "ETag": '"one"'}
    looked_at(server)
    assert around_the_middle(looked_at(server)[0]) == COLOURS
    assert server.requests[-1][1]["If-None-Match"] == '"one"'
    server.status, server.reply_headers = 503, {}
    assert around_the_middle(looked_at(server)[0]) == COLOURS


@pytest.mark.parametrize(
    ("status", "headers", "body", "cause"),
    [
        (429, {"Retry-After": "600"}, None, "refused to send tiles (status 429)"),
        (302, {"Location": "/1/1/1.png"}, None, "not followed"),
        (200, {}, b"<html>Sign in</html>", "not a picture"),
    ],
)
def test_a_provider_that_refuses_is_left_alone(server, status, headers, body, cause):
    server.status, server.reply_headers, server.body = status, headers, body
    with closing(opened(address=server.address)) as tiles:
        for view in (VIEW, VIEW.panned(900, 0)):
            assert tiles.pixels(view, PLANE) is None
            wait_for_tiles()
    assert len(server.requests) <= 2
    assert [cause in trouble for trouble in tiles.troubles] == [True]


def test_the_cache_keeps_to_its_size(tmp_path):
    cache = TileCache(tmp_path, most_bytes=10_000)
    for number in range(40):
        cache.write(str(number), Kept(bytes(900), 0, {}))
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    cache.clear()
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "address",
    ["", "file:///{z}/{x}/{y}", "https://a.example/1/2/3", "https://{s}.example/{z}/{x}/{y}"],
)
def test_an_address_that_is_no_pattern_is_refused(address):
    with pytest.raises(FieldhandError):
        providers.disclosure(address)


def test_openstreetmap_is_always_credited():
    assert providers.credit_for(providers.OPENSTREETMAP, "") == "© OpenStreetMap contributors"
