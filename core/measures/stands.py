"""Figures of a whole stand: its mean tree, its top height, and how well it was sampled."""

import math

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..query.derived import finite
from ..query.fields import area_field
from ..query.ground import refuse_repeats
from ..query.plots import Plots, expansion, is_of_plots, plot_numbers, plots_of
from ..query.statistics import summarise
from ..query.summaries import Figures, Lot, field_for, having, summary
from ..words import units
from ..words.numbers import amount, rounded
from ..words.text import counted

_DOMINANTS_A_HECTARE = 100
_CONFIDENCE = 0.95


def weights(lot: Lot) -> np.ndarray:
    """How many trees each row counts for."""
    scope, rows = lot.scope, lot.groups.rows
    refuse_repeats(scope, rows, lot.groups.member_of)
    if (stands_for := expansion(scope)) is not None:
        return stands_for[rows]
    tally = field_for(scope.snapshot, scope.subject, "head_count")
    return np.nan_to_num(lot.numbers(tally)) if tally else np.ones(len(rows))


@summary("quadratic mean diameter", "a diameter or girth for each tree", having("diameter"))
def quadratic_mean_diameter(lot: Lot) -> Figures:
    """√(Σ diameter² ÷ number of stems), the diameter of the stem of mean basal area."""
    field, weight = lot.column("diameter"), weights(lot)
    diameters = lot.numbers(field)
    return finite(
        np.sqrt(lot.total(weight * diameters**2) / lot.total(weight * ~np.isnan(diameters)))
    ), field.column.unit


@summary("dominant height", "a diameter and a height for each tree", having("diameter", "height"))
def dominant_height(lot: Lot) -> Figures:
    """the mean height of the 100 thickest trees to the hectare in each plot, of those that have a
    height (Assmann 1970)."""
    groups, field = lot.groups, lot.column("height")
    refuse_repeats(lot.scope, groups.rows, groups.member_of)
    plots = plots_of(lot.scope, lot.query)
    if plots.table is lot.scope.subject:
        raise FieldhandError("Dominant height needs a row for each tree.")
    diameters, heights = lot.numbers(lot.column("diameter")), lot.numbers(field)
    usable = np.flatnonzero(
        ~np.isnan(diameters + heights) & np.append(plots.chosen, False)[plots.of_row[groups.rows]]
    )
    cells = groups.member_of[usable] * len(plots.chosen) + plots.of_row[groups.rows[usable]]
    order = np.lexsort((-heights[usable], -diameters[usable], cells))
    usable, cells = usable[order], cells[order]
    share = plots.per_hectare(groups.rows[usable])
    before = np.cumsum(share) - share
    before -= before[np.searchsorted(cells, cells)]
    # A plot of 810 m² has 8.1 dominants, which is taken as 8; the smallest plot has one.
    taken = (before == 0) | (np.round(before + share / 2, 6) <= _DOMINANTS_A_HECTARE)
    if (
        len(cells)
        and (before + share)[np.append(np.diff(cells) > 0, True)].min() < 0.9 * _DOMINANTS_A_HECTARE
    ):
        lot.scope.cautions.append(
            "Where a plot has fewer than 100 such trees to the hectare, this is the mean of "
            "them all."
        )
    found, cell_of = np.unique(cells[taken], return_inverse=True)
    each_plot = np.bincount(cell_of, (heights[usable] * share)[taken]) / np.bincount(
        cell_of, share[taken]
    )
    return finite(
        summarise("mean", each_plot, found // len(plots.chosen), groups.count)
    ), field.column.unit


def _within(t: float, freedom: int) -> float:
    """The chance that Student's t falls between −t and t (Abramowitz and Stegun 26.7.3 and 4)."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    steps = np.arange(1, (freedom - odd) // 2)
    ratios = (2 * steps - 1 + odd) / (2 * steps + odd) * math.cos(angle) ** 2
    series = (1 + np.cumprod(ratios).sum()) * math.sin(angle) * (freedom > 1)
    return 2 / math.pi * (angle + series * math.cos(angle)) if odd else series


def students_t(freedom: int) -> float:
    low, high = 1.0, 13.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < _CONFIDENCE else (low, middle)
    return low


def _lists_trees(snapshot: Snapshot, table: Table) -> bool:
    is_plots = table.layer.shape == "polygon" or (
        table.layer.meaning("stems_per_area") and plot_numbers(table) is None
    )
    return bool(field_for(snapshot, table, "diameter") and not is_plots)


def _has_plots(snapshot: Snapshot, table: Table) -> bool:
    stand_figures = ("volume", "basal_area_per_area", "stems_per_area")
    return _lists_trees(snapshot, table) or any(map(table.layer.meaning, stand_figures))


def _each_plot(lot: Lot) -> tuple[list[np.ndarray], np.ndarray, str | None]:
    """For each group its plots' figures, the hectares of those plots, and the figures' unit."""
    scope, groups = lot.scope, lot.groups
    unit = lot.field.column.unit if lot.field else None
    data = lot.numbers(lot.field) if lot.field else np.ones(len(groups.rows))
    if not _lists_trees(scope.snapshot, scope.subject):
        if lot.field is None:
            raise FieldhandError("Say what the error is of, such as the volume.")
        area = inputs.column_for(scope.subject.layer, "plot_area")
        sizes = lot.numbers(scope.field(area.name), "ha") if area and area.unit else data * np.nan
        figures = [data[(groups.member_of == one) & ~np.isnan(data)] for one in range(groups.count)]
        return figures, lot.total(sizes * ~np.isnan(data)), unit
    if lot.field and not lot.field.adds_up:
        raise FieldhandError(
            f"The error is of a total for each plot, and {lot.field.label} has none."
        )
    refuse_repeats(scope, groups.rows, groups.member_of)
    plots = plots_of(scope, lot.query)
    splits = any(is_of_plots(plots, scope.field(group.column)) for group in lot.query.group_by)
    of_row = plots.of_row[groups.rows]
    figures, hectares = [], np.zeros(groups.count)
    for one in range(groups.count):
        mine = (groups.member_of == one) & np.append(plots.chosen, False)[of_row]
        amounts = np.nan_to_num(data[mine]) * plots.per_hectare(groups.rows[mine])
        sampled = np.isin(np.arange(len(plots.chosen)), of_row[mine]) if splits else plots.chosen
        figures.append(np.bincount(of_row[mine], amounts, len(sampled))[sampled])
        hectares[one] = _sizes(lot, plots)[sampled].sum()
    return figures, hectares, f"{unit or ''}/ha"


def _sizes(lot: Lot, plots: Plots) -> np.ndarray:
    """Hectares. Expansion factors hide them, unless the plots have a layer of their own."""
    if plots.stands_for is None:
        return plots.hectares
    snapshot = lot.scope.snapshot
    for name, path in joins.paths_from(snapshot, lot.scope.subject).items():
        area = area_field(snapshot, snapshot.tables[name]) if len(path) == 1 else None
        if area and area.column.unit and len(area.table) == len(plots.hectares):
            rows = joins.follow(snapshot, path).parent[plots.first_rows]
            return np.nan_to_num(units.convert(area.own.take(rows).data, area.column.unit, "ha"))
    return np.zeros(len(plots.hectares))


def _whole_area(lot: Lot) -> float | None:
    scope = lot.scope
    column = inputs.column_for(scope.subject.layer, "total_area")
    if given := inputs.given_in(scope.snapshot).get("total_area"):
        return given
    is_all = not (lot.query.where or lot.query.group_by or lot.query.places or lot.query.selected)
    if (
        is_all
        and column
        and column.unit
        and len(found := scope.subject.values[column.name].distinct) == 1
    ):
        return units.convert(float(found[0] or 0), column.unit, "ha")
    return None


def _errors(lot: Lot) -> tuple[np.ndarray, np.ndarray, np.ndarray, str | None]:
    """Each group's mean, standard error and t."""
    if lot.groups.count > 500:
        raise FieldhandError("A sampling error can be given for at most 500 groups.")
    figures, hectares, unit = _each_plot(lot)
    whole = _whole_area(lot)
    sampled = hectares / whole if whole else np.zeros(len(figures))
    if (sampled > 1).any():
        raise FieldhandError(f"The plots cover more than the whole {amount(whole or 0, 'ha')}.")
    mean, error, t = (np.full(len(figures), np.nan) for _ in range(3))
    for one, plots in enumerate(figures):
        if len(plots) > 1:
            mean[one], t[one] = plots.mean(), students_t(len(plots) - 1)
            error[one] = np.sqrt(plots.var(ddof=1) / len(plots) * (1 - sampled[one]))
    if len(figures) == 1 and len(figures[0]) > 1:
        margin = f"{rounded(mean[0])} ± {amount(t[0] * error[0], unit)}"
        lot.scope.note(
            f"The mean of {counted(len(figures[0]), 'plot')} is {margin}, with t = {t[0]:.3f}."
        )
    lot.scope.note(
        f"Corrected for a sample of {sampled[0]:.1%} of {amount(whole, 'ha')}."
        if whole and sampled[0]
        else (
            "The plots are taken as a small part of the forest. For a correction, say “taking "
            "total area as 50 ha”."
        )
    )
    return mean, error, t, unit


@summary("sampling error", "at least two plots", _has_plots, takes_column=True)
def sampling_error(lot: Lot) -> Figures:
    """100 × Student's t × standard error ÷ mean, at 95%, for random plots (Cochran 1977)."""
    mean, error, t, _ = _errors(lot)
    return finite(100 * t * error / mean), "%"


@summary("standard error", "at least two plots", _has_plots, takes_column=True)
def standard_error(lot: Lot) -> Figures:
    """√(variance between plots ÷ their number × (1 − the share sampled)) (Cochran 1977)."""
    _, error, _, unit = _errors(lot)
    return finite(error), unit
