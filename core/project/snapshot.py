"""An unchanging view of the whole project, which any thread may read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import unknown
from ..words import meanings
from ..words.text import name_words, singular, stem
from .catalogue import Column, Layer, Limit
from .notes import Note
from .shapes import Shapes, local_plane
from .values import Values

_VISITS = (
    "inventory",
    "measured",
    "survey",
    "cruise",
    "check",
    "inspection",
    "visit",
    "seen",
    "sampled",
)
_ROUNDS = {"census", "visit", "survey", "round", "year", "measurement"}
_STILL_TO_COME = {"expiry", "expires", "expiration", "exp", "due", "next", "until", "before"}
_SAMPLE = 30_000
"""This many of a layer's rows show what sort of layer it is."""


@dataclass(frozen=True)
class Log:
    """A layer that records the same things again and again."""

    time: Column
    owner: Column | None
    """What each row is about, such as the pond; None where there is just one such thing."""


@dataclass(frozen=True, eq=False)
class Tally:
    trees: np.ndarray | None
    """Which tree each row is of, where they are tagged."""
    days: int
    """How long one visit to a plot may take. It is short where no tag would show a second."""


@dataclass(frozen=True, eq=False)
class Table:
    layer: Layer
    fids: np.ndarray
    """Each row's number in the file, ascending."""
    values: Mapping[str, Values]
    shapes: Shapes | None = None
    revision: int | None = None

    def __len__(self) -> int:
        return len(self.fids)

    @property
    def name(self) -> str:
        return self.layer.name

    def rows_of(self, fids: np.ndarray) -> np.ndarray:
        """The rows that have these numbers; any since deleted are left out."""
        fids = np.asarray(fids)
        if not len(self) or len(fids) > _SAMPLE:
            return np.flatnonzero(np.isin(self.fids, fids))
        rows = np.minimum(np.searchsorted(self.fids, fids), len(self) - 1)
        return np.unique(rows[self.fids[rows] == fids])

    def row_name(self, row: int) -> str:
        """What people call one row: its ID, or for a log its subject and date."""
        if self.layer.key:
            columns = [self.layer.key]
        else:
            columns = [c.name for c in (self.log.owner, self.log.time) if c] if self.log else []
        cells = [self.values[column].cell(row) for column in columns]
        return ", ".join(str(c) for c in cells if c is not None) or f"row {self.fids[row]}"

    @cached_property
    def time(self) -> Column | None:
        """The column that says when each row was recorded, as against planted or born."""
        times = [column for column in self.layer.columns if column.is_time]
        plain = next((column for column in times if column.meaning == "date"), None)
        if plain or not times:
            return plain
        unmeant = [column for column in times if column.meaning is None]
        if len(unmeant) > 1 and not self.shapes:
            return self._time_of_the_event(unmeant)
        if len(unmeant) != 1:
            return None
        # On a mapped thing, a lone date is as likely the day that it was built or stocked.
        is_visit = set(map(stem, _VISITS)) & set(map(stem, name_words(unmeant[0].name)))
        return unmeant[0] if is_visit or (len(times) == 1 and not self.shapes) else None

    def _time_of_the_event(self, dates: Sequence[Column]) -> Column | None:
        """A delivery's `date_received` beside its `expiry`, or the `fell_date` of a felling."""
        own = set(map(stem, name_words(self.name)))
        past = [one for one in dates if not _STILL_TO_COME & set(name_words(one.name))]
        named = [one for one in past if own & set(map(stem, name_words(one.name)))]
        is_plain = len(past) == 1 and not self.values[past[0].name].blank.any()
        return named[0] if len(named) == 1 else past[0] if is_plain else None

    @cached_property
    def log(self) -> Log | None:
        if self.time is None:
            return None
        is_a_place = self.layer.shape != "point" or not self._is_named_for_its_time()
        if self.layer.key and self.shapes and is_a_place:
            return None  # A plot is no visit to its compartment, whenever it was measured.
        if len(self) > _SAMPLE:
            return self._sample.log
        if (self.shapes or self.layer.meaning("diameter")) and self._is_numbered_once():
            return None  # Tree 6 of each transect is a tree of its own, measured once.
        when = self.values[self.time.name]
        candidates = [c for c in self.layer.columns if c.name != self.layer.key and _may_own(c)]
        # A column of flags that is mostly blank says nothing of whose reading it is.
        candidates = [c for c in candidates if 2 * self.values[c.name].blank.sum() <= len(self)]
        if self.layer.key:  # Rows that have their own IDs are things, unless they are about others.
            is_event = self.time.meaning == "date" or self._is_named_for_its_time()
            candidates = [
                c for c in candidates if is_event and (c.link or c.meaning == "identifier")
            ]
        candidates.sort(key=lambda c: (not c.link, not meanings.is_identifier(c.name)))
        for owner in candidates:
            if self.time.meaning != "date" and self.values[owner.name].is_unique and owner.link:
                return None  # One row for each pond, with the day it was stocked, is a register.
            if (
                owner.link
                and not self.shapes
                and (not self.layer.key or self._is_named_for_its_time())
            ):
                return Log(self.time, owner)
            owners, names = self.values[owner.name].classes
            visits = len(np.unique(owners * (len(self) + 1) + when.classes[0]))
            if visits >= max(0.8 * len(self), 1.3 * len(names)):
                return Log(self.time, owner)
        unnamed = not self.shapes and not self.layer.key
        return Log(self.time, None) if unnamed and when.is_unique else None

    @cached_property
    def tally(self) -> "Tally | None":
        """Where a log of plots has a row for each tree at each visit."""
        log, layer = self.log, self.layer
        if not (log and log.owner and (layer.meaning("diameter") or layer.meaning("girth"))):
            return None
        plots = self.values[log.owner.name].classes[0].astype(np.int64) + 1
        visits = plots * (len(self) + 1) + self.values[log.time.name].classes[0] + 1
        if 2 * len(np.unique(visits)) > len(self):
            return None
        tags = [
            c for c in layer.columns if c.meaning == "identifier" or meanings.is_identifier(c.name)
        ]
        tags.sort(key=lambda column: -len(self.values[column.name].distinct))
        for tag in (
            self.values[column.name].classes[0] + 1 for column in tags if column != log.owner
        ):
            if tag.all() and len(np.unique(visits * (len(self) + 1) + tag)) >= 0.98 * len(self):
                return Tally(np.unique(plots * (len(self) + 1) + tag, return_inverse=True)[1], 90)
        return Tally(None, 5)

    @cached_property
    def numbering(self) -> tuple[Column, Column] | None:
        """With no key: a number that starts again in each place, and that place (pit, plot)."""
        if self.layer.key or len(self) > _SAMPLE:
            return None if self.layer.key else self._sample.numbering
        ids = [c for c in self.layer.columns if c.meaning == "identifier" or _may_own(c)]
        # The number changes from row to row, and the place only now and then.
        ids.sort(key=lambda column: -np.count_nonzero(np.diff(self.values[column.name].classes[0])))
        if len(ids) < 2 or ids[0].kind != "integer" or ids[0].link:
            return None
        numbers = self.values[ids[0].name].classes[0]
        for place in ids[1:]:
            pairs = self.values[place.name].classes[0] * (len(self) + 1) + numbers
            is_repeated = 2 * len(self.values[place.name].classes[1]) <= len(self)
            if is_repeated and len(np.unique(pairs)) >= 0.98 * len(self):
                return ids[0], place
        return None

    @cached_property
    def _sample(self) -> "Table":
        """Runs of rows from all through it: a log may be in order of date, or of pond."""
        runs = np.linspace(0, len(self) - _SAMPLE // 10, 10).astype(np.int64)
        rows = np.unique(runs[:, None] + np.arange(_SAMPLE // 10))
        values = {name: held.take(rows) for name, held in self.values.items()}
        return Table(self.layer, self.fids[rows], values, self.shapes and self.shapes.take(rows))

    def _is_numbered_once(self) -> bool:
        """Whether its numbering is by place. One that starts again at each census is not."""
        place = self.numbering[1] if self.numbering else None
        return place is not None and not place.is_time and not _ROUNDS & set(name_words(place.name))

    def _is_named_for_its_time(self) -> bool:
        """`harvests` with `harvested_on` holds events, even though each has a lot number."""
        roots = [
            {stem(word)[:5] for word in words}
            for words in (
                name_words(self.name)[-1:],
                name_words(self.time.name if self.time else ""),
            )
        ]
        return bool(roots[0] & roots[1]) or roots[1] <= {"date", "time"}

    def patched(self, gone: np.ndarray, fresh: "Table", moved: bool) -> "Table":
        """This table less the rows `gone`, with the rows of `fresh` added or replaced.

        Columns that did not change are shared, so all that was worked out from them is kept.
        """
        replaced = self.rows_of(fresh.fids)
        if not len(gone) and len(replaced) == len(fresh):
            fids, order = self.fids, None
            values = {
                name: old.replaced(replaced, fresh.values[name])
                for name, old in self.values.items()
            }
            if moved:
                order = np.arange(len(self))
                order[replaced] = len(self) + np.arange(len(fresh))
        else:
            fids, order, moved = np.concatenate([self.fids, fresh.fids]), None, True
            values = {
                name: old.followed_by(fresh.values[name]) for name, old in self.values.items()
            }
            if len(gone) or (len(self) and len(fresh) and fresh.fids[0] <= self.fids[-1]):
                order = np.delete(np.arange(len(fids)), np.append(replaced, self.rows_of(gone)))
                order = order[np.argsort(fids[order], kind="stable")]
                fids, values = (
                    fids[order],
                    {name: held.take(order) for name, held in values.items()},
                )
        shapes = (
            self.shapes.patched(fresh.shapes, order)
            if self.shapes and fresh.shapes and moved
            else self.shapes
        )
        return Table(fresh.layer, fids, values, shapes, fresh.revision)


def _may_own(column: Column) -> bool:
    if column.meaning not in (None, "identifier") or column.codes:
        return False
    whole = column.kind == "integer" and not column.is_quantity
    return column.kind == "text" or whole or _is_place_word(column.name)


def _is_place_word(header: str) -> bool:
    places = {"pond", "tank", "cage", "pen", "plot", "hive", "site", "station", "house", "block"}
    return " ".join(map(singular, name_words(header))) in places


@dataclass(frozen=True, eq=False)
class Snapshot:
    number: int
    tables: Mapping[str, Table]
    limits: tuple[Limit, ...] = ()
    documents: tuple[str, ...] = ()
    own_words: Mapping[str, str] = field(default_factory=dict)
    """Phrases that this project was taught, and what each stands for."""
    memo: dict[Any, Any] = field(default_factory=dict)
    """Room for whatever other modules work out from this snapshot."""
    notes: tuple[Note, ...] = ()
    """Oldest first."""
    arrivals: Mapping[str, int | None] = field(default_factory=dict)
    """The journal entry that brought each layer in."""

    def find(self, name: str) -> Table | None:
        loose = (t for t in self.tables.values() if t.name.casefold() == name.casefold())
        return self.tables[name] if name in self.tables else next(loose, None)

    def table(self, name: str) -> Table:
        found = self.find(name)
        if found is None:
            raise unknown("layer called", name, self.tables, 12)
        return found

    @cached_property
    def _ground(self) -> Shapes | None:
        placed = [t.shapes for t in self.tables.values() if t.shapes and t.shapes.centre]
        true = [shapes for shapes in placed if shapes.is_true_to_scale]
        return max(true or placed, key=lambda shapes: len(shapes.xy), default=None)

    @cached_property
    def plane(self) -> str | None:
        """The metric system in which layers are compared and drawn."""
        if self._ground is None or self._ground.centre is None:
            return None
        return self._ground.crs if self.plane_is_native else local_plane(*self._ground.centre)

    @property
    def plane_is_native(self) -> bool:
        return self._ground is not None and self._ground.is_true_to_scale

    def on_plane(self, table: Table) -> Shapes | None:
        return table.shapes.to(self.plane) if table.shapes and self.plane else None
