"""XYZ tiles from a provider, within OpenStreetMap's tile usage policy.

Only what is in view is asked for, over two connections at most, and not again until it expires.
"""

import math
import threading
import time
from importlib.metadata import version

import httpx2

from ...errors import FieldhandError
from .providers import credit_for, host_of, tile_address
from .tile_cache import Kept, TileCache, expiry, moment_of
from .tiles import Block, TiledBackdrop, Tiles, decoded

_CONNECTIONS = 2
_MOST_IN_VIEW = 400
_LARGEST_REPLY = 4_000_000
_SECONDS_TO_WAIT, _SECONDS_TO_REST, _SECONDS_IF_MISSING = 15, 60, 3600
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_turns = threading.Semaphore(_CONNECTIONS)
"""Shared, because a backdrop that was put away may still have requests under way."""


class OnlineTiles(TiledBackdrop):
    is_sharp = False
    levels = range(20)

    def __init__(self, address: str, attribution: str, cache: TileCache | None = None) -> None:
        super().__init__()
        self.name = host_of(address)
        self.attribution = credit_for(address, attribution)
        self._address, self._cache = address, cache or TileCache()
        self._client = httpx2.Client(
            headers={"User-Agent": f"Fieldhand/{version('fieldhand')} (desktop field records)"},
            limits=httpx2.Limits(max_connections=_CONNECTIONS),
            timeout=_SECONDS_TO_WAIT,
        )
        self._lock = threading.Lock()
        self._wanted: list[str] = []
        self._unkept: dict[str, Kept] = {}
        """Tiles in view that may not, or could not, be put on disk."""
        self._not_before: dict[str, float] = {}
        self._rests_until = 0.0
        self._fetchers = 0

    @property
    def is_fetching(self) -> bool:
        return self._fetchers > 0

    def close(self) -> None:
        super().close()
        with self._lock:
            self._wanted, self._rests_until = [], math.inf
            if not self._fetchers:
                self._client.close()

    def _tiles(self, block: Block, is_stand_in: bool) -> Tiles:
        if len(block) > _MOST_IN_VIEW:
            return {}
        middle = [(side.start + side.stop - 1) / 2 for side in (block.columns, block.rows)]
        places = [(column, row) for column in block.columns for row in block.rows]
        places.sort(key=lambda place: math.dist(place, middle))
        addresses = [tile_address(self._address, block.level, *place) for place in places]
        tiles, lacking = {}, []
        for place, address in zip(places, addresses, strict=True):
            kept = self._kept(address)
            if tile := decoded(kept.data) if kept else None:
                tiles[place] = tile
            if not kept or not tile or kept.expires <= time.time():
                lacking.append(address)
        if not is_stand_in:
            self._want(lacking, set(addresses))
        return tiles

    def _kept(self, address: str) -> Kept | None:
        return self._unkept.get(address) or self._cache.read(address)

    def _want(self, lacking: list[str], in_view: set[str]) -> None:
        """What an earlier view wanted, and has not yet been asked for, is dropped."""
        now = time.monotonic()
        with self._lock:
            for address in self._unkept.keys() - in_view:
                del self._unkept[address]
                self._not_before.pop(address, None)
            self._not_before = {one: when for one, when in self._not_before.items() if when > now}
            due = [one for one in dict.fromkeys(lacking) if one not in self._not_before]
            self._wanted = due if now >= self._rests_until else []
            while self._fetchers < min(len(self._wanted), _CONNECTIONS):
                self._fetchers += 1
                threading.Thread(target=self._work, name="tiles", daemon=True).start()

    def _next(self) -> str | None:
        with self._lock:
            if self._wanted:
                # Even a tile that expires at once is not asked for with every frame.
                self._not_before[self._wanted[0]] = time.monotonic() + _SECONDS_TO_REST
                return self._wanted.pop(0)
            self._fetchers -= 1
            if not self._fetchers and self._rests_until == math.inf:
                self._client.close()
            return None

    def _work(self) -> None:
        with _turns:
            while address := self._next():
                try:
                    self._fetch(address)
                except FieldhandError as error:
                    self._rest(str(error), error.details.get("seconds"))
                except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError):
                    self._rest(f"{self.name} cannot be reached. Tiles seen before still show.")

    def _rest(self, trouble: str, seconds: object = None) -> None:
        rest = max(seconds if isinstance(seconds, float) else 0, _SECONDS_TO_REST)
        with self._lock:
            self._wanted = []
            self._rests_until = max(self._rests_until, time.monotonic() + rest)
        self._say(trouble)

    def _fetch(self, address: str) -> None:
        old = self._kept(address)
        old = old if old and decoded(old.data) else None
        with self._client.stream("GET", address, headers=old.conditions if old else {}) as reply:
            data = self._body(reply)
        if reply.status_code in (204, 404, 410):
            with self._lock:
                self._not_before[address] = time.monotonic() + _SECONDS_IF_MISSING
            self._say(f"{self.name} lacks some of the tiles for this view.")
            return
        conditions = {
            asking: reply.headers[told]
            for told, asking in _CONDITIONS.items()
            if told in reply.headers and reply.headers[told].isascii()
        }
        if reply.status_code == 304 and old:
            data, conditions = old.data, old.conditions | conditions
        elif reply.status_code != 200:
            raise self._refusal(reply)
        elif not decoded(data):
            raise FieldhandError(f"{self.name} sent something that is not a picture tile.")
        may_store = "no-store" not in reply.headers.get("cache-control", "").lower()
        self._keep(address, Kept(data, expiry(reply.headers), conditions), may_store)
        self._edition += 1
        self.on_more()

    def _body(self, reply: httpx2.Response) -> bytes:
        data, deadline = bytearray(), time.monotonic() + _SECONDS_TO_REST
        for part in reply.iter_bytes():
            data += part
            if len(data) > _LARGEST_REPLY or time.monotonic() > deadline:
                raise FieldhandError(f"{self.name} sent a tile too large or too slow to use.")
        return bytes(data)

    def _refusal(self, reply: httpx2.Response) -> FieldhandError:
        if reply.is_redirect:  # The person agreed to this server, and to no other.
            return FieldhandError(f"{self.name} points to another address, which is not followed.")
        after = reply.headers.get("retry-after", "")
        seconds = float(after) if after.isdecimal() else (moment_of(after) or 0) - time.time()
        return FieldhandError(
            f"{self.name} refused to send tiles (status {reply.status_code}).",
            seconds=min(seconds, 86_400.0),
        )

    def _keep(self, address: str, kept: Kept, may_store: bool) -> None:
        try:
            if may_store:
                self._cache.write(address, kept)
            else:
                self._cache.forget(address)
        except OSError:
            may_store = False
        with self._lock:
            if may_store:
                self._unkept.pop(address, None)
            else:
                self._unkept[address] = kept
