"""Inside, near and how far."""

import numpy as np
import shapely

from ..errors import FieldhandError
from ..project.shapes import EARTH, LON_LAT, Shapes, reproject
from ..project.snapshot import Snapshot, Table
from . import joins
from .conditions import holds
from .fields import Field, own_field
from .query import ROW_NUMBER, Condition, Place


def target_field(snapshot: Snapshot, place: Place) -> Field:
    table = snapshot.table(place.layer)
    return own_field(snapshot, table, place.column or table.layer.key or ROW_NUMBER)


def targets(snapshot: Snapshot, place: Place) -> np.ndarray:
    """Which features of its layer a place names."""
    field = target_field(snapshot, place)
    if not place.values:
        return np.ones(len(field.table), dtype=bool)
    return holds(field, Condition(column=field.column.name, values=place.values))


def _shapes(snapshot: Snapshot, table: Table) -> Shapes:
    shapes = snapshot.on_plane(table)
    if shapes is None:
        raise FieldhandError(
            f"The {table.layer.nouns} have no positions, so nothing can be said of where they are."
        )
    return shapes


def _placed_targets(snapshot: Snapshot, place: Place) -> tuple[Shapes, np.ndarray]:
    table = snapshot.table(place.layer)
    shapes = _shapes(snapshot, table)
    chosen = targets(snapshot, place) & shapes.placed
    if not chosen.any():
        raise FieldhandError(f"That {table.layer.noun} has no position on the map.")
    return shapes, chosen


def distances(snapshot: Snapshot, subject: Table, place: Place, rows: np.ndarray) -> np.ndarray:
    """Metres, edge to edge, from these rows to the nearest target. None is its own neighbour."""
    own = _shapes(snapshot, subject)
    shapes, chosen = _placed_targets(snapshot, place)
    wanted = rows & own.placed
    same_layer = snapshot.table(place.layer) is subject
    if same_layer and place.values:
        wanted &= ~chosen
    asked = np.flatnonzero(wanted)
    features, others = own.geometries(asked), shapes.geometries(np.flatnonzero(chosen))
    index, among_themselves = shapely.STRtree(others), same_layer and not place.values
    (found, nearest), metres = index.query_nearest(
        features, return_distance=True, all_matches=False, exclusive=among_themselves
    )
    if not snapshot.plane_is_native and len(found):
        gaps = shapely.shortest_line(features[found], others[nearest])
        ends = reproject(shapely.get_coordinates(gaps), own.crs, LON_LAT)
        metres = EARTH.inv(*ends[0::2].T.copy(), *ends[1::2].T.copy())[2]
    result = np.full(len(subject), np.nan)
    result[asked[found]] = metres
    if among_themselves:
        # `exclusive` also passes over another stem at the very same spot.
        meeting = np.bincount(index.query(features, "intersects")[0], minlength=len(asked))
        result[asked[meeting > 1]] = 0
    return result


def in_place(snapshot: Snapshot, subject: Table, place: Place, rows: np.ndarray) -> np.ndarray:
    """Which of these rows stand so. One with no position is neither inside nor outside."""
    if place.metres is not None:
        metres = np.round(distances(snapshot, subject, place, rows), 6)
        return metres <= place.metres if place.relation == "within" else metres > place.metres
    if place.relation in ("touching", "not touching"):
        metres = distances(snapshot, subject, place, rows)
        return metres < 1e-3 if place.relation == "touching" else metres >= 1e-3
    own = _shapes(snapshot, subject)
    shapes, chosen = _placed_targets(snapshot, place)
    if shapes.kind != "polygon":
        nouns = snapshot.table(place.layer).layer.nouns
        raise FieldhandError(f"The {nouns} have no outlines, so nothing lies inside them.")
    inside = joins.by_place(own, shapes).down(chosen)
    return inside if place.relation == "inside" else ~inside & own.placed
