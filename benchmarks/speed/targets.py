"""The targets, and whether the measurements meet them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from trials import AbsentError, FailedError, Trials

Figure = Callable[[], float]
Check = Callable[[], bool]

_SMALL_ESTATE = 10_000
_LONGEST_STALL = 0.1
_READINGS_A_TREE = 5
_GROWTH = 10


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    theirs: str = ""
    ratio: str = ""
    target: str = ""
    result: str = ""


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def _size(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def _agree(ours: Mapping[str, float], theirs: Mapping[str, float]) -> bool:
    return ours.keys() == theirs.keys() and all(
        math.isclose(ours[name], theirs[name], rel_tol=1e-9) for name in ours
    )


def _plain(work: str, ours: Figure, shown: Callable[[float], str] = _time) -> Row:
    try:
        return Row(work, shown(ours()))
    except FailedError as error:
        return Row(work, f"failed: {error}")


def _beside(
    work: str,
    ours: Figure,
    peer: str,
    theirs: Figure,
    *,
    faster: float = 0,
    at_most: float = 1,
    agrees: Check = lambda: True,
    shown: Callable[[float], str] = _time,
) -> Row:
    target = f"{faster:g}× faster" if faster else f"at most {at_most:g}×"
    try:
        mine = ours()
    except FailedError as error:
        return Row(work, "", peer, "", target, f"**failed**: {error}")
    try:
        other, is_right = theirs(), agrees()
    except (AbsentError, FailedError) as error:
        return Row(work, shown(mine), peer, "", target, f"not measured: {error}")
    ratio = f"{other / mine:.1f}× faster" if faster else f"{mine / other:.2f}×"
    is_met = mine * faster <= other if faster else mine <= at_most * other
    result = "**answers differ**" if not is_right else "met" if is_met else "**missed**"
    return Row(work, shown(mine), f"{peer}: {shown(other)}", ratio, target, result)


def _same_means(trials: Trials, trees: int, trial: Callable, which: str = "answer") -> Check:
    return lambda: _agree(trial(trees)[which], trials.geopandas("join", trees)[which])


def frames(trials: Trials, trees: int) -> Iterator[Row]:
    def ours(view: str) -> Figure:
        return lambda: trials.window(trees)[view]

    whole = "a fresh frame of the whole estate"
    yield _beside(whole, ours("whole"), "QGIS", lambda: trials.qgis(trees)["whole"], faster=100)
    yield _beside(
        whole,
        ours("whole"),
        "`GeoDataFrame.plot` redraw",
        lambda: trials.geopandas("plot", trees)["redraw"],
        faster=15,
    )
    yield _beside(
        "a fresh frame of a hundredth of it",
        ours("hundredth"),
        "QGIS",
        lambda: trials.qgis(trees)["hundredth"],
        faster=5,
    )


def answer(trials: Trials, trees: int) -> Iterator[Row]:
    yield _beside(
        "“mean dbh per plot”, from text to answer",
        lambda: trials.asked(trees)["ask"],
        "`sjoin` and `groupby`",
        lambda: trials.geopandas("join", trees)["ask"],
        faster=30,
        agrees=_same_means(trials, trees, trials.asked),
    )


def reopening(trials: Trials, trees: int) -> Iterator[Row]:
    yield _beside(
        "reopening, to that answer",
        lambda: trials.asked(trees)["reopen"],
        "`read_file(use_arrow=True)`",
        lambda: trials.arrow(trees)["read"],
        faster=3,
        agrees=_same_means(trials, trees, trials.asked),
    )
    yield _plain(
        "opening with nothing cached, to that answer", lambda: trials.first_opened(trees)["reopen"]
    )


def importing(trials: Trials, trees: int) -> Iterator[Row]:
    yield _beside(
        "importing the CSV",
        lambda: trials.imported(trees)["seconds"],
        "`ogr2ogr`",
        lambda: trials.ogr2ogr(trees)["seconds"],
        agrees=lambda: _agree(trials.imported(trees)["answer"], trials.ogr2ogr(trees)["answer"]),
    )


def editing(trials: Trials, trees: int) -> Iterator[Row]:
    yield _beside(
        "one approved edit, then the next answer",
        lambda: trials.asked(trees)["edit"],
        f"twice that at {_SMALL_ESTATE:,} trees, plus the answer",
        lambda: 2 * trials.asked(_SMALL_ESTATE)["edit"] + trials.asked(trees)["ask"],
        agrees=_same_means(trials, trees, trials.asked, "edited"),
    )
    yield _plain(
        "the first edit after opening, and its answer", lambda: trials.asked(trees)["first_edit"]
    )


def memory(trials: Trials, trees: int) -> Iterator[Row]:
    for doing, trial in (("at work", trials.window), ("importing", trials.window_import)):
        yield _beside(
            f"peak memory of the window, {doing}",
            lambda trial=trial: trial(trees)["peak"],
            "GeoPandas reading and plotting",
            lambda: trials.geopandas("plot", trees)["peak"],
            agrees=_same_means(trials, trees, trial),
            shown=_size,
        )


def stalls(trials: Trials, trees: int) -> Iterator[Row]:
    def gaps() -> dict[str, float]:
        return trials.window_import(trees)["stalls"] | trials.window(trees)["stalls"]

    row = _beside(
        "the GUI thread's longest stall",
        lambda: max(gaps().values()),
        "limit",
        lambda: _LONGEST_STALL,
    )
    yield row
    if row.ours:
        yield Row("longest stalls", "; ".join(f"{at} {_time(gap)}" for at, gap in gaps().items()))
        times = trials.window_import(trees)["times"] | trials.window(trees)["times"]
        told = ("importing", "reopening", "asking", "editing")
        yield Row("in the window", "; ".join(f"{at} {_time(times[at])}" for at in told))


def launch(trials: Trials, trees: int) -> Iterator[Row]:
    for which, work in (
        ("later", "launch to a usable window with the sample"),
        ("first", "the first launch ever, which makes the sample"),
    ):
        yield _beside(
            work,
            lambda which=which: trials.launches()[which],
            "importing the three libraries",
            lambda: trials.launches()["peer"],
            at_most=1.5,
        )


def _grown(
    work: str, trial: Callable, figure: str, count: int, nouns: str, agrees: Check = lambda: True
) -> Row:
    return _beside(
        f"growth to {count:,} {nouns}: {work}",
        lambda: trial(count)[figure],
        f"at {count // _GROWTH:,}",
        lambda: trial(count // _GROWTH)[figure],
        at_most=_GROWTH,
        agrees=agrees,
        shown=_size if figure == "peak" else _time,
    )


def growth(trials: Trials, trees: int) -> Iterator[Row]:
    for work, trial, figure in (
        ("importing", trials.imported, "seconds"),
        ("memory to import", trials.imported, "peak"),
        ("reopening", trials.asked, "reopen"),
        ("an answer", trials.asked, "ask"),
        ("an edit", trials.asked, "edit"),
        ("a whole frame", trials.window, "whole"),
        ("the window's memory", trials.window, "peak"),
    ):
        yield _grown(work, trial, figure, trees, "trees")


def readings(trials: Trials, trees: int) -> Iterator[Row]:
    count = trees * _READINGS_A_TREE

    def agrees() -> bool:
        expected = trials.readings_imported(count)["expected"]
        return _agree(trials.readings_asked(count)["answer"], expected)

    for work, trial, figure in (
        ("importing", trials.readings_imported, "seconds"),
        ("memory to import", trials.readings_imported, "peak"),
        ("reopening", trials.readings_asked, "reopen"),
        ("an answer", trials.readings_asked, "ask"),
        ("memory to answer", trials.readings_asked, "peak"),
    ):
        yield _grown(work, trial, figure, count, "readings", agrees)


_ROWS = frames, answer, reopening, importing, editing, memory, stalls, launch, growth, readings
GROUPS = {rows.__name__: rows for rows in _ROWS}
