"""How the rows of one layer lead to those of another: by a link, or by standing inside."""

import hashlib
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from ..project import stash
from ..project.catalogue import Column, Link
from ..project.shapes import Shapes
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words.text import identity

_NONE = np.empty(0, dtype=np.int64)
# Outlines drawn by hand or reprojected never nest exactly.
_COVERED_SHARE = 0.99
_LONGEST_PATH = 3

_worked_out: "WeakKeyDictionary[object, WeakKeyDictionary[object, Join]]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Join:
    parent: np.ndarray
    """For each row, the row that it leads to, or -1."""
    also: tuple[np.ndarray, np.ndarray] = field(default=(_NONE, _NONE))
    """Further (row, parent) pairs, where outlines overlap."""
    memo: dict[Any, Any] = field(default_factory=dict)
    """Room for what is worked out from it, which an edit of a cell then leaves standing."""

    def then(self, onward: "Join") -> "Join":
        rows, parents = self.also
        parent = np.append(onward.parent, -1)
        extra = [(rows, parent[parents])]
        for middle, end in zip(*onward.also, strict=True):
            through = np.flatnonzero(self.parent == middle)
            extra.append((through, np.full(len(through), end)))
        more_rows, more_parents = (np.concatenate(side) for side in zip(*extra, strict=True))
        kept = more_parents >= 0
        return Join(parent[self.parent], (more_rows[kept], more_parents[kept]))

    def down(self, parents: np.ndarray) -> np.ndarray:
        """Which rows lead to one of these parents."""
        rows = np.append(parents, False)[self.parent]
        rows[self.also[0][parents[self.also[1]]]] = True
        return rows

    def up(self, rows: np.ndarray, parent_count: int) -> np.ndarray:
        """Which parents have one of these rows."""
        parents = np.zeros(parent_count + 1, dtype=bool)
        parents[self.parent[rows]] = True
        parents[self.also[1][rows[self.also[0]]]] = True
        return parents[:-1]


@dataclass(frozen=True)
class Hop:
    source: Table
    target: Table
    link: Column | None
    """None where the source's features stand inside the target's."""


Path = tuple[Hop, ...]


def by_link(values: Values, targets: Values) -> Join:
    known = _worked_out.setdefault(values, WeakKeyDictionary())
    if targets not in known:
        classes = targets.classes[0]
        first_row = np.full(len(targets.distinct) + 1, -1)
        first_row[classes[::-1]] = np.arange(len(classes))[::-1]
        exact = {value: place for place, value in enumerate(targets.distinct)}
        matched = [
            exact[value] if value in exact else targets.by_identity.get(identity(value), [None])[0]
            for value in values.distinct
        ]
        rows = [-1 if place is None else first_row[place] for place in matched]
        known[targets] = Join(np.array([*rows, -1], dtype=np.int64)[values.classes[0]])
    return known[targets]


def by_place(inner: Shapes, outer: Shapes) -> Join:
    """Which outline each feature stands in. Both must be in the same system."""
    if outer not in inner.worked_out:
        inner.worked_out[outer] = (
            _outlines_in(inner, outer) if inner.outlines is not None else _stashed(inner, outer)
        )
    return inner.worked_out[outer]


def _stashed(points: Shapes, outer: Shapes) -> Join:
    if inherited := _after_an_edit(points, outer):
        return inherited
    if len(points.xy) < stash.FEWEST_ROWS:
        return _points_in(points, outer)
    if found := stash.load(*_stash_keys(points, outer)):
        return Join(found["parent"].astype(np.int64), (found["rows"], found["parents"]))
    return _stash(points, outer, _points_in(points, outer))


def _stash_keys(points: Shapes, outer: Shapes) -> tuple[str, str]:
    """Named by the outlines and stamped with the points, so that an edit replaces the old one."""
    outlines = b"".join(one or b"-" for one in shapely.to_wkb(outer.geometries()))
    positions = np.ascontiguousarray(points.xy).data
    name, stamp = (hashlib.sha256(held).hexdigest() for held in (outlines, positions))
    return f"{name} {points.xy[0]}", stamp


def _stash(points: Shapes, outer: Shapes, join: Join) -> Join:
    arrays = {"parent": join.parent.astype(np.int32), "rows": join.also[0], "parents": join.also[1]}
    stash.save(*_stash_keys(points, outer), arrays)
    return join


def stash_edited(snapshot: Snapshot) -> None:
    """Stashes the plots of points that were added or moved, for when the project is next opened."""
    for table in snapshot.tables.values():
        points = snapshot.on_plane(table) if len(table) >= stash.FEWEST_ROWS else None
        for _, known in points.inherited if points else ():
            for outer in list(known):
                if points and points.outlines is None:
                    _stash(points, outer, by_place(points, outer))


def _after_an_edit(points: Shapes, outer: Shapes) -> Join | None:
    """Only the points that are new or have moved are looked for again."""
    before, known = points.inherited[0] if points.inherited else (_NONE, {})
    if (old := known.get(outer)) is None:
        return None
    changed = np.flatnonzero(before < 0)
    fresh = _points_in(points.take(changed), outer)
    parent = np.append(old.parent, -1)[before]
    parent[changed] = fresh.parent
    rows, parents = old.also
    if len(rows):
        now = np.full(len(old.parent) + 1, -1)
        now[before] = np.arange(len(before))
        rows, parents = now[rows][now[rows] >= 0], parents[now[rows] >= 0]
    return Join(
        parent, (np.append(rows, changed[fresh.also[0]]), np.append(parents, fresh.also[1]))
    )


def _points_in(points: Shapes, outer: Shapes) -> Join:
    parent, on_edge = np.full(len(points.xy), -1), np.full(len(points.xy), -1)
    also: list[tuple[np.ndarray, np.ndarray]] = [(_NONE, _NONE)]
    by_x = np.argsort(points.xy[:, 0])
    xs, ys = points.xy[by_x, 0], points.xy[by_x, 1]
    firsts, lasts = (
        np.searchsorted(xs, outer.boxes[:, 0]),
        np.searchsorted(xs, outer.boxes[:, 2], "right"),
    )
    for row in np.flatnonzero(outer.placed & (firsts < lasts))[::-1]:
        first, last, (_, south, _, north) = firsts[row], lasts[row], outer.boxes[row]
        near = first + np.flatnonzero((ys[first:last] >= south) & (ys[first:last] <= north))
        if not len(near):
            continue
        # A copy, because a prepared geometry may not be shared between threads.
        outline = shapely.from_wkb(shapely.to_wkb(outer.geometries()[row]))
        shapely.prepare(outline)
        inside = shapely.contains_xy(outline, xs[near], ys[near])
        rest = near[~inside]
        on_edge[by_x[rest[shapely.intersects_xy(outline, xs[rest], ys[rest])]]] = row
        rows = by_x[near[inside]]
        taken = rows[parent[rows] >= 0]
        also.append((taken, parent[taken]))
        parent[rows] = row
    # A tree on the line between two plots is counted once.
    more_rows, more_parents = (np.concatenate(side) for side in zip(*also, strict=True))
    return Join(np.where(parent >= 0, parent, on_edge), (more_rows, more_parents))


def _outlines_in(inner: Shapes, outer: Shapes) -> Join:
    features, outlines = inner.geometries(), outer.geometries()
    rows, parents = shapely.STRtree(outlines).query(features, "intersects")
    size = {"polygon": shapely.area, "line": shapely.length}.get(inner.kind)
    if size:
        shared = size(shapely.intersection(features[rows], outlines[parents]))
        covered = shared >= _COVERED_SHARE * size(features[rows])
        rows, parents = rows[covered], parents[covered]
    first = np.zeros(len(rows), dtype=bool)
    first[np.unique(rows, return_index=True)[1]] = True
    parent = np.full(len(features), -1)
    parent[rows[first]] = parents[first]
    return Join(parent, (rows[~first], parents[~first]))


def _hop_join(snapshot: Snapshot, hop: Hop) -> Join:
    if hop.link and hop.link.link:
        return by_link(hop.source.values[hop.link.name], hop.target.values[hop.link.link.column])
    inner, outer = snapshot.on_plane(hop.source), snapshot.on_plane(hop.target)
    if inner is None or outer is None:
        return Join(np.full(len(hop.source), -1))
    return by_place(inner, outer)


def follow(snapshot: Snapshot, path: Path) -> Join:
    join = _hop_join(snapshot, path[0])
    for hop in path[1:]:
        join = join.then(_hop_join(snapshot, hop))
    return join


def link_hop(snapshot: Snapshot, table: Table, column: Column) -> Hop | None:
    target = snapshot.tables.get(column.link.layer) if column.link else None
    if column.link and target is not None and column.link.column in target.values:
        return Hop(table, target, column)
    return None


def _hops_by_place(snapshot: Snapshot, table: Table) -> list[Hop]:
    if table.shapes is None:
        return []
    outlines = [
        t for t in snapshot.tables.values() if t.layer.shape == "polygon" and t is not table
    ]
    hops = [Hop(table, target, None) for target in outlines]
    if table.shapes.kind == "point":
        return hops
    # Plots are "in" a block only if most of them are; a few inside a fence say nothing.
    return [hop for hop in hops if 2 * (_hop_join(snapshot, hop).parent >= 0).sum() > len(table)]


def _hops_to_registers(snapshot: Snapshot, table: Table) -> list[Hop]:
    """A table with one row for each pond says more about the ponds, though it links to them."""
    return [
        Hop(
            table,
            other,
            key.model_copy(update={"link": Link(layer=other.name, column=column.name)}),
        )
        for other in snapshot.tables.values()
        for column in other.layer.columns
        if column.link and column.link.layer == table.name and not other.log
        if column.name == other.layer.key and (key := table.layer.find(column.link.column))
    ]


def paths_from(snapshot: Snapshot, table: Table) -> dict[str, Path]:
    """The way to each layer that has at most one row for each of this one's. Links come first."""
    key = ("paths", table.name)
    if key not in snapshot.memo:
        found: dict[str, Path] = {table.name: ()}
        for by_links in (True, False):
            for _ in range(_LONGEST_PATH):
                for name, path in list(found.items()):
                    source = snapshot.tables[name]
                    hops = [link_hop(snapshot, source, column) for column in source.layer.columns]
                    for hop in [*hops, *([] if by_links else _hops_by_place(snapshot, source))]:
                        if hop is not None and len(path) < _LONGEST_PATH:
                            found.setdefault(hop.target.name, (*path, hop))
        for name, path in list(found.items()):
            for hop in _hops_to_registers(snapshot, snapshot.tables[name]) if path else ():
                found.setdefault(hop.target.name, (*path, hop))
        snapshot.memo[key] = found
    return snapshot.memo[key]
