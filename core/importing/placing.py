"""Puts a file's rows on the map, and never guesses a coordinate system."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyproj
import shapely

from ..errors import FieldhandError
from ..project.catalogue import Column, Layer
from ..project.points import Geometries, Points
from ..project.shapes import LON_LAT, reproject
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..words.text import fold, listed, name_words
from . import bounds, corners, degrees, frames, systems, wordlists
from .options import NONE, Choice, ImportOptions, NeedsInputError
from .source import Source
from .systems import ASK_FOR_CRS, NEAR_KM, name_of, on_earth, system_of

_WKT = re.compile(
    r"(?:SRID=([0-9]+);)?\s*((?:MULTI)?(?:POINT|LINESTRING|POLYGON)\b.*)", re.IGNORECASE | re.DOTALL
)
_ZONE_IN_HEADER = re.compile(r"(?:zone|zona|utm)[ _]*([0-9]{1,2} ?[a-z]?)(?![a-z0-9])")
_OFF_THE_MAP: Choice = ("Leave them off the map", {"position": NONE})
_WIDEST_SHAPE_DEGREES = 2
_LEAST_ON_A_GRID_M = 20_000


@dataclass(frozen=True, eq=False)
class Placed:
    geometries: Geometries
    crs: str
    columns: tuple[str, str] | None = None
    """The x and y columns, where they are in `crs`."""
    headers: tuple[str, ...] = ()
    """The columns that say no more than these shapes do."""


@dataclass
class Placer:
    source: Source
    layer: Layer
    values: dict[str, Values]
    options: ImportOptions
    snapshot: Snapshot

    def place(self) -> Placed | None:
        source, options = self.source, self.options
        if source.geometries is not None and not shapely.is_missing(source.geometries).all():
            return self._shapes(source.geometries, source.crs, source.name)
        if options.position == NONE:
            source.assume(
                "Its rows are not put on the map, as you asked.",
                ("Put them on the map", {"position": None}),
            )
            return None
        if options.position:
            return self._from_one_column(self.layer.column(options.position).name)
        if options.x or options.y:
            return self._from_pair(*self._named_pair())
        if options.outlines is not False and (wide := corners.in_columns(self.layer))[0]:
            return self._from_corners(*wide)
        holders = list(self._columns_of_positions())
        pairs = [
            pair
            for pair in (self._pair("longitude", "latitude"), self._pair("easting", "northing"))
            if pair
        ]
        if options.crs and pyproj.CRS(system_of(options.crs)).is_projected:
            pairs.reverse()
        # An outline says more than the centre that is often given beside it.
        if options.within is None and pairs and not any(map(self._is_outline, holders)):
            return self._from_pair(
                *pairs[0], [(f"Place them by {one}", {"position": one}) for one in holders]
            )
        if options.within is None and holders:
            return self._from_one_column(
                next(filter(self._is_outline, holders), holders[0]), holders
            )
        if local := frames.local_pair(self.layer):
            if placed := self._within_plots(*local):
                return placed
            source.assume(
                f"{local[0]} and {local[1]} are measured within a plot whose corners are not"
                " known, so the rows are not on the map.",
                *frames.choices(self.snapshot),
            )
        elif options.crs or options.within:
            raise NeedsInputError(
                "No columns look like coordinates.",
                "Name them with --x and --y.",
                "x",
                [_OFF_THE_MAP],
            )
        return None

    def has_coordinates(self) -> bool:
        pair = self._pair("longitude", "latitude") or self._pair("easting", "northing")
        pair = pair or corners.in_columns(self.layer)[0]
        return bool(pair or frames.local_pair(self.layer) or any(self._columns_of_positions()))

    def _from_corners(self, pairs: list[tuple[str, str]], in_degrees: bool) -> Placed | None:
        xy = np.array([[self.values[header].data for header in pair] for pair in pairs])
        rings = np.empty(self.source.rows, dtype=object)
        rings[:] = [corners.ring(row[row.any(axis=1)]) for row in xy.transpose(2, 0, 1)]
        what = f"{pairs[0][0]} to {pairs[-1][1]}"
        if shapely.is_missing(rings).all():
            self.source.warn(f"{what} hold no outlines, so the rows are not on the map.")
            return None
        placed = self._shapes(rings, self.options.crs or (LON_LAT if in_degrees else None), what)
        self.source.assume(
            f"Each row became an outline, with its corners from {what}, in {name_of(placed.crs)}.",
            _OFF_THE_MAP,
        )
        return placed

    def _named_pair(self) -> tuple[str, str]:
        if not (self.options.x and self.options.y):
            raise FieldhandError("Name both coordinate columns, with --x and --y.")
        x, y = self.layer.column(self.options.x), self.layer.column(self.options.y)
        if not (x.is_number and y.is_number):
            raise FieldhandError(f"{x.name} and {y.name} must both hold numbers.")
        return x.name, y.name

    def _pair(self, across: str, up: str) -> tuple[str, str] | None:
        def first(axis: str) -> str | None:
            named = [
                c
                for c in self.layer.columns
                if c.is_number and axis in (c.meaning, degrees.axis_of(c.name))
            ] or [c for c in self.layer.columns if self._is_on_a_grid(c, axis)]
            return (
                max(named, key=lambda c: (~self.values[c.name].blank).sum()).name if named else None
            )

        x, y = first(across), first(up)
        if not (x and y) or x == y or (self.values[x].blank | self.values[y].blank).all():
            return None
        return x, y

    def _is_on_a_grid(self, column: Column, axis: str) -> bool:
        held = self.values[column.name]
        if not column.is_number or column.unit not in (None, "m") or held.blank.all():
            return False
        is_named = degrees.may_be_on_a_grid(column.name, axis)
        return is_named and bool(np.nanmedian(np.abs(held.data)) > _LEAST_ON_A_GRID_M)

    def _columns_of_positions(self) -> Iterator[str]:
        for column in self.layer.columns:
            if column.kind == "text" and (
                sample := [str(one) for one in self.values[column.name].words[:20]]
            ):
                read = [one for one in sample if _read_position(one, column.name) is not None]
                if 2 * len(read) > len(sample):
                    yield column.name

    def _is_outline(self, header: str) -> bool:
        return any(
            shapely.get_dimensions(_read_position(str(one), header)) == 2
            for one in self.values[header].words[:5]
        )

    def _from_one_column(self, header: str, holders: list[str] | None = None) -> Placed:
        values = self.values[header]
        words = [str(word) for word in values.words] if values.kind == "text" else []
        shapes = np.array(
            [*(_read_position(word, header, True) for word in words), None], dtype=object
        )
        if shapely.is_missing(shapes).all():
            raise FieldhandError(f"{header} holds no positions that can be read.")
        geometries, written = (
            shapes[values.data],
            next(filter(None, map(_WKT.fullmatch, words)), None),
        )
        crs = f"EPSG:{written[1]}" if written and written[1] else None if written else LON_LAT
        if crs is None and self.options.crs is None:
            west, south, east, north = shapely.bounds(shapes).T
            are_small = np.nanmax(np.maximum(east - west, north - south)) < _WIDEST_SHAPE_DEGREES
            has_decimals = any(re.search(r"\.[0-9]{3}", word) for word in words[:20])
            crs = LON_LAT if are_small and has_decimals else None
        placed = self._shapes(geometries, crs, header)
        others = [
            (f"Place them by {one}", {"position": one}) for one in holders or () if one != header
        ]
        first = "longitude" if degrees.puts_longitude_first(header) else "latitude"
        how = f"in {name_of(placed.crs)}" if written else f"{first} first"
        self.source.assume(f"Placed by {header}, {how}.", *others, _OFF_THE_MAP)
        return replace(placed, headers=(header,))

    def _shapes(self, geometries: np.ndarray, stated: str | None, what: str) -> Placed:
        source, given = self.source, self.options.crs
        bounds.check(source.name, "vertices", int(shapely.get_num_coordinates(geometries).sum()))
        geometries = np.where(shapely.is_empty(geometries), np.array(None), geometries)
        boxes = shapely.bounds(geometries)
        present = ~shapely.is_missing(geometries)

        def fit(crs: str) -> np.ndarray:
            return on_earth(boxes[:, :2], crs) & on_earth(boxes[:, 2:], crs)

        # GeoJSON with no "crs" member is taken for degrees, whatever its numbers are.
        crs = next(
            (
                one
                for one in map(system_of, filter(None, [stated, given]))
                if 2 * fit(one).sum() > present.sum()
            ),
            None,
        )
        if (
            (crs or LON_LAT) == LON_LAT
            and (stated or given)
            and self._are_swapped(boxes[present, :2], LON_LAT, what)
        ):
            return self._shapes_as(shapely.transform(geometries, lambda xy: xy[:, ::-1]), LON_LAT)
        if crs is None:
            likely = systems.likely_systems(boxes[present, :2], self.snapshot)
            likely += [_OFF_THE_MAP] * (source.geometries is None)
            raise NeedsInputError(
                f"The positions in {what} could be anywhere.", ASK_FOR_CRS, "crs", likely
            )
        if given and system_of(given) != crs:
            source.assume(f"The file names its own system, {name_of(crs)}, which was used.")
        return self._shapes_as(geometries, crs)

    def _shapes_as(self, geometries: np.ndarray, crs: str) -> Placed:
        boxes = shapely.bounds(geometries)
        usable = on_earth(boxes[:, :2], crs) & on_earth(boxes[:, 2:], crs) & boxes.any(axis=1)
        if len(crossed := np.flatnonzero(usable & ~shapely.is_valid(geometries))):
            self.source.warn(
                f"The outline is not valid in {self.source.row_numbers(crossed)} (it"
                " crosses itself,"
                " for instance). It is kept as drawn, and mended for measuring."
            )
        return Placed(np.where(usable, geometries, np.array(None)), crs)

    def _from_pair(self, x: str, y: str, others: list[Choice] | None = None) -> Placed | None:
        source, options = self.source, self.options
        xy = np.column_stack([self.values[x].data, self.values[y].data])
        filled = np.asarray(~np.isnan(xy).any(axis=1) & xy.any(axis=1))
        in_degrees = {degrees.axis_of(x), degrees.axis_of(y)} == {"longitude", "latitude"}
        if not filled.any():
            source.warn(f"{x} and {y} hold no positions, so the rows are not on the map.")
            return None
        if options.within or (not options.crs and not in_degrees):
            if placed := self._within_plots(x, y) or self._by_zone(x, y, xy, filled):
                return placed
            is_utm = "utm" in fold(f"{x} {y}")
            offered = [
                *systems.likely_systems(xy, self.snapshot, only_utm=is_utm),
                *frames.choices(self.snapshot, xy),
                _OFF_THE_MAP,
            ]
            why = ": the file does not give their UTM zone" * is_utm
            raise NeedsInputError(
                f"The positions in {x} and {y} could be anywhere{why}.", ASK_FOR_CRS, "crs", offered
            )
        crs = system_of(options.crs or LON_LAT)
        if in_degrees and pyproj.CRS(crs).is_projected and on_earth(xy[filled], LON_LAT).all():
            raise NeedsInputError(
                f"{x} and {y} look like degrees, but {name_of(crs)} is not in degrees.",
                f"Leave out --crs, or give the one that they are in, such as --crs {LON_LAT}.",
                "crs",
                systems.likely_systems(xy, self.snapshot),
            )
        if in_degrees:
            xy = self._with_hemispheres(x, y, xy)
        if self._are_swapped(xy[filled], crs, f"{x} and {y}"):
            source.columns[x], source.columns[y] = source.columns[y], source.columns[x]
            across, up = self.values[x], self.values[y]
            self.values[x], self.values[y] = (
                Values(across.kind, up.data),
                Values(up.kind, across.data),
            )
            xy = xy[:, ::-1]
        usable = filled & on_earth(xy, crs)
        if 2 * usable.sum() < filled.sum():
            raise NeedsInputError(
                f"Most values in {x} and {y} are off the earth in {name_of(crs)}.",
                "Check which is which (--x, --y), and the coordinate system (--crs).",
                "crs",
                [*systems.likely_systems(xy, self.snapshot), _OFF_THE_MAP],
            )
        source.assume(f"Placed by {x} and {y}, in {name_of(crs)}.", *others or (), _OFF_THE_MAP)
        return Placed(Points.where(usable, xy), crs, (x, y), (x, y))

    def _with_hemispheres(self, x: str, y: str, xy: np.ndarray) -> np.ndarray:
        """Where N or S, and E or W, stand in the column after the figures."""
        names = [column.name for column in self.layer.columns]
        for at, (header, axis) in enumerate(((x, "longitude"), (y, "latitude"))):
            beside = self.values[names[min(names.index(header) + 1, len(names) - 1)]]
            letters = beside.words if len(beside.words) <= 10 else ()
            sides = [degrees.side_of(fold(word), header) for word in letters]
            if (xy[:, at] < 0).any():
                continue
            if sides and all(side and side[0] == axis for side in sides):
                xy[:, at] *= np.array([*(side[1] for side in sides if side), np.nan])[beside.data]
                self.source.assume(f"Gave {header} its sign from the hemisphere beside it.")
            elif degrees.is_south_or_west(header, axis):
                xy[:, at] *= -1
                self.source.assume(f"Made {header} negative, as its header says south or west.")
            else:
                continue
            self.values[header] = Values(self.values[header].kind, xy[:, at].copy())
            self.source.columns[header] = self.values[header].cells()
        return xy

    def _are_swapped(self, xy: np.ndarray, crs: str, what: str) -> bool:
        as_written, turned = (systems.middle(one, crs) for one in (xy, xy[:, ::-1]))
        fits, would_fit = (
            systems.is_meant_for(crs, one, 0 if crs == LON_LAT else 5)
            for one in (as_written, turned)
        )
        away, would_be = (systems.from_project(self.snapshot, one) for one in (as_written, turned))
        is_nearer = away is not None and would_be is not None and would_be < NEAR_KM < away / 10
        is_swapped = (
            (would_fit and not fits) or is_nearer
            if self.options.swap is None
            else self.options.swap
        )
        if is_swapped:
            why = (
                "as you asked"
                if self.options.swap
                else "since they then lie beside the other layers"
                if fits
                else "since as written they are impossible"
            )
            self.source.warn(
                f"The two axes in {what} were swapped, {why}.",
                ("Leave them as written", {"swap": False}),
            )
        return is_swapped

    def _by_zone(self, x: str, y: str, xy: np.ndarray, filled: np.ndarray) -> Placed | None:
        """UTM, with the zone in a column or in the headers."""
        zones = _named(self.values, "zone")
        in_header = _ZONE_IN_HEADER.search(fold(f"{x} {y}"))
        if not (zones or in_header) or not 100_000 < np.median(xy[filled, 0]) < 900_000:
            return None
        if zones is None or not all(degrees.zone_systems(str(one), 0) for one in zones.distinct):
            if in_header is None:
                return None
            zones = Values.of("text", [in_header[1]] * len(xy))
        sides = _named(self.values, "hemisphere")
        signs = (
            np.array([(degrees.side_of(fold(str(cell))) or (None, 0))[1] for cell in sides.cells()])
            if sides
            else np.zeros(len(xy), int)
        )
        lon_lat, used = np.full(xy.shape, np.nan), {}
        for zone, sign in np.unique(
            np.column_stack([zones.classes[0], signs])[filled & ~zones.blank], axis=0
        ):
            rows = filled & (zones.classes[0] == zone) & (signs == sign)
            crs = self._zone_system(str(zones.distinct[zone]), xy[rows], int(sign) or None)
            lon_lat[rows], used[crs] = reproject(xy[rows], crs, LON_LAT), name_of(crs)
        self.source.assume(
            f"Placed by {x} and {y}, in {listed(used.values(), most=3)}. The file gives the zone,"
            " and the datum is taken to be WGS 84.",
            _OFF_THE_MAP,
        )
        points, crs, columns = (
            (xy, next(iter(used)), (x, y)) if len(used) == 1 else (lon_lat, LON_LAT, None)
        )
        return Placed(Points.where(~np.isnan(lon_lat[:, 0]), points), crs, columns)

    def _zone_system(self, zone: str, xy: np.ndarray, sign: int | None) -> str:
        possible = degrees.zone_systems(zone, float(np.median(xy[:, 1])), sign)
        near = [
            crs
            for crs in possible
            if (systems.from_project(self.snapshot, systems.middle(xy, crs)) or np.inf) < NEAR_KM
        ]
        if len(near or possible) > 1:
            offered = systems.likely_systems(xy, self.snapshot, possible)[:2]
            advice = f"Say which, with --crs {possible[0]} (north) or --crs {possible[1]} (south)."
            raise NeedsInputError(
                f"UTM zone {zone.upper()} may be north or south of the equator.",
                advice,
                "crs",
                offered,
            )
        return (near or possible)[0]

    def _within_plots(self, x: str, y: str) -> Placed | None:
        found = frames.place_within(
            self.source, self.layer, self.values, (x, y), self.snapshot, self.options.within
        )
        if found is None:
            return None
        xy, crs = found
        return Placed(Points.where(np.asarray(~np.isnan(xy).any(axis=1)), xy), crs)


def _named(values: Mapping[str, Values], entry: str) -> Values | None:
    named = wordlists.words("positions", entry)
    return next(
        (held for header, held in values.items() if " ".join(name_words(header)) in named), None
    )


def _read_position(text: str, header: str, is_chosen: bool = False) -> shapely.Geometry | None:
    if written := _WKT.fullmatch(text):
        return shapely.from_wkt(written[2], on_invalid="ignore")
    if (shape := degrees.read_form_shape(text)) is not None:
        is_precise = re.search(r"\.[0-9]{4}", text) is not None  # "1.5 2.0 3.1" is no position.
        return shape if is_precise or is_chosen else None
    is_named = (
        is_chosen
        or wordlists.mentions(header, "positions", "pairs")
        or degrees.puts_longitude_first(header)
        or {"lat", "latitude"} & set(name_words(header))
    )
    pair = degrees.read_pair(text, header) if is_named or "°" in text else None
    return pair and shapely.Point(pair)
