"""Growth, mortality and recruitment between two censuses."""

from collections.abc import Mapping

import numpy as np

from ..project.snapshot import Snapshot, Table
from ..query import inputs
from ..query.derived import Derived, across_layers, finite, number_column
from ..query.summaries import Figures, Lot, summary
from ..words.text import counted
from .pairing import Pair, pair_of

_TWO = "two censuses of the same trees"
_AND_STATUS = f"{_TWO}, and a column that tells the dead"


@across_layers()
def _of_one_year(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived]
) -> dict[str, Derived]:
    """Where each census has its own columns, formulas take the latest, or the year asked for."""
    years = [year for year, _ in inputs.by_year(table.layer, "diameter")]
    wanted = inputs.given_in(snapshot).get("census_year", max(years, default=0))
    return {
        meaning: Derived(
            number_column(meaning, column.unit),
            f"that of {year}, from {column.name}",
            lambda name=column.name: table.values[name],
        )
        for meaning in ("diameter", "height")
        for year, column in inputs.by_year(table.layer, meaning)
        if year == wanted
    }


@across_layers(growth=[_TWO], annual_growth=[f"{_TWO}, each with its date"])
def _growth(snapshot: Snapshot, table: Table, known: Mapping[str, Derived]) -> dict[str, Derived]:
    pair = pair_of(snapshot, table)
    if pair is None:
        return {}
    before, after = pair.before, pair.after

    def grown() -> np.ndarray:
        is_measured = (before.diameter > 0) & (after.diameter > 0)
        return np.where(
            is_measured & before.is_alive & after.is_alive, after.diameter - before.diameter, np.nan
        )

    def yearly() -> np.ndarray:
        years = after.moment - before.moment
        return grown() / np.where(years > 0, years, np.nan)

    formula = f"the change in diameter from {pair.words}, of stems alive at both"
    return {
        "growth": Derived(number_column("growth", pair.unit), formula, lambda: finite(grown())),
        "annual_growth": Derived(
            number_column("annual_growth", pair.unit and f"{pair.unit}/years"),
            f"{formula}, ÷ each stem's years between",
            lambda: finite(yearly()),
        ),
    }


def _tells_the_dead(snapshot: Snapshot, table: Table) -> bool:
    pair = pair_of(snapshot, table)
    return pair is not None and pair.tells_the_dead


def _pair(lot: Lot) -> Pair:
    pair = pair_of(lot.scope.snapshot, lot.scope.subject)
    assert pair is not None
    lot.scope.note(f"From {pair.words}.")
    if pair.lost:
        lot.scope.cautions.append(
            f"Left out: {counted(pair.lost, 'living stem')} of the first census with no row "
            "in the second. If they died, mortality is higher."
        )
    return pair


def _deaths(lot: Lot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's stems that were alive, those of them that died, and the mean years between."""
    pair, rows = _pair(lot), lot.groups.rows
    was_alive, years = pair.before.is_alive[rows], (pair.after.moment - pair.before.moment)[rows]
    began, died = lot.total(was_alive), lot.total(was_alive & pair.after.is_dead[rows])
    if lot.groups.count == 1:
        lot.scope.note(f"Of {int(began[0]):,} living stems, {int(died[0]):,} are dead or gone.")
    return began, died, lot.total(years * was_alive) / lot.total(was_alive & ~np.isnan(years))


@summary("number that died", _AND_STATUS, _tells_the_dead)
def stems_died(lot: Lot) -> Figures:
    """stems alive at the first census, and dead or gone at the second."""
    return finite(_deaths(lot)[1]), None


@summary("mortality", _AND_STATUS, _tells_the_dead)
def mortality(lot: Lot) -> Figures:
    """100 × stems that died ÷ stems alive at the first census, over the whole interval."""
    began, died, _ = _deaths(lot)
    return finite(100 * died / began), "%"


@summary("annual mortality", _AND_STATUS, _tells_the_dead)
def annual_mortality(lot: Lot) -> Figures:
    """100 × (1 − (survivors ÷ stems at first)^(1 ÷ years)) (Sheil, Burslem and Alder 1995)."""
    began, died, years = _deaths(lot)
    return finite(100 * (1 - (1 - died / began) ** (1 / years))), "%"


def _recruits(lot: Lot) -> tuple[Pair, np.ndarray]:
    pair = _pair(lot)
    is_new = pair.after.is_alive & ~pair.before.is_alive & ~pair.before.is_dead
    return pair, lot.total(is_new[lot.groups.rows])


@summary("number of recruits", _TWO, pair_of)
def recruits(lot: Lot) -> Figures:
    """stems alive at the second census, and not recorded at the first."""
    return finite(_recruits(lot)[1]), None


@summary("recruitment rate", _TWO, pair_of)
def recruitment(lot: Lot) -> Figures:
    """100 × recruits ÷ stems alive at the first census, over the whole interval."""
    pair, new = _recruits(lot)
    return finite(100 * new / lot.total(pair.before.is_alive[lot.groups.rows])), "%"
