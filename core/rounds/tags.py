"""Which columns say what thing a row is about, and at which census."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import dates, meanings
from ..words.text import identity, name_words, sentence, singular

_NUMBERS = {"id", "no", "nr", "num", "number", "code", "ref", "label", "numero", "nummer", "nomor",
            "n", "codigo", "kode"}  # fmt: skip
_TAGS = {"tag", "ear", "eartag", "eid", "rfid", "chip", "microchip", "placa"}
_STEMS = {"stem", "trunk", "fork", "bole", "fuste", "tallo", "tige", "stamm", "batang"}
_THINGS = {"tree", "animal", "individual", "arbol", "arvore", "arbre", "baum", "pohon"}
_CENSUSES = {"census", "year", "yr", "invyr", "measyear", "survey", "inventory", "measurement",
             "visit", "campaign", "cycle", "season", "censo", "ano", "annee", "jahr",
             "tahun"}  # fmt: skip
_NEARLY_ALL = 0.9
_MOST_PLACES = 5
SAME_SPOT_M = 10
CENSUS_DAYS = 60
"""A crew takes weeks over one census, so nearer dates than this are of the same one."""


def size_of(table: Table) -> Column | None:
    return table.layer.meaning("diameter") or table.layer.meaning("girth")


def words_of(header: str) -> set[str]:
    words = name_words(meanings.without_code_ending(header))
    return {
        singular(re.sub(r"(?<=tree|stem)(id|no|nr)$|(?<=census)id$", "", word)) for word in words
    }


def codes_of(values: Values) -> np.ndarray:
    """Each row's class, with `t01` and `T01` as one; -1 for a blank."""
    if values.kind != "text":
        return values.classes[0]
    seen: dict[str, int] = {}
    merged = [seen.setdefault(identity(word), len(seen)) for word in values.distinct]
    return np.array([*merged, -1])[values.classes[0]]


def combined(codes: Sequence[np.ndarray]) -> np.ndarray:
    """One number for each mix of classes; -1 where the first is blank."""
    whole = codes[0].astype(np.int64)
    for more in codes[1:]:
        whole = np.unique(whole * (more.max(initial=0) + 2) + more + 1, return_inverse=True)[1]
    return np.where(codes[0] < 0, -1, whole)


def is_shared(codes: np.ndarray) -> np.ndarray:
    return (codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1)


@dataclass(frozen=True, eq=False)
class Tagging:
    table: Table
    columns: tuple[Column, ...]
    """The tag, then whatever else is needed to tell things apart: its stem, its plot."""
    things: np.ndarray
    occasions: np.ndarray
    """Each row's census, rising with time among the rows of one thing."""
    census: Column | None

    def name(self, row: int) -> str:
        cells = ((c, self.table.values[c.name].cell(row)) for c in self.columns)
        label = self.table.layer.label_of
        return sentence(", ".join(f"{label(c)} {cell}" for c, cell in cells if cell is not None))


def _can_name(column: Column) -> bool:
    is_label = column.kind in ("text", "integer") or column.meaning == "identifier"
    return is_label and column.meaning in (None, "identifier") and not column.unit


def _tag_columns(table: Table) -> list[Column]:
    """Those that number the rows' own things, as against their plots or their mothers."""
    own = set(map(singular, name_words(table.layer.noun))) - _CENSUSES
    naming = _NUMBERS | _TAGS | _STEMS | _THINGS | own
    usable = [column for column in table.layer.columns if _can_name(column)]
    found = [
        column
        for column in usable
        if words_of(column.name) and words_of(column.name) <= naming and not _is_tally(column)
    ]
    if table.layer.key:
        found.append(table.layer.column(table.layer.key))
    elif not found and not table.log:
        found = [c for c in usable[:1] if c is table.layer.columns[0] and c.kind == "text"]
        found = [c for c in found if not c.link]
    # What is written on the tree comes before a database's own numbers.
    found.sort(key=lambda c: (not words_of(c.name) & _TAGS, bool(words_of(c.name) & _STEMS)))
    return list({column.name: column for column in found}.values())


def written_on(table: Table) -> list[Column]:
    """The columns that hold what is on the tags themselves, and not a database's numbers."""
    return [column for column in _tag_columns(table) if words_of(column.name) & _TAGS]


def _is_tally(column: Column) -> bool:
    """`trees` and `n_stems` count things."""
    words = name_words(column.name)
    return column.is_number and any(singular(word) != word for word in words)


def _census_column(table: Table) -> Column | None:
    for column in table.layer.columns:
        words = words_of(column.name) - _NUMBERS
        is_census = words and words <= _CENSUSES and not column.is_time
        if is_census and 1 < len(table.values[column.name].classes[1]) <= len(table) / 2:
            return column
    return None


def _is_a_register(snapshot: Snapshot, table: Table, things: np.ndarray) -> bool:
    """Whether its few repeated tags are on different things, whatever their dates."""
    rows = np.flatnonzero(is_shared(things))
    if not len(rows) or _surplus(things) > max((1 - _NEARLY_ALL) * len(table), 1):
        return False
    rows = rows[np.argsort(things[rows], kind="stable")]
    again = np.diff(things[rows]) == 0
    if shapes := snapshot.on_plane(table):
        return bool(
            np.mean(np.hypot(*np.diff(shapes.xy[rows], axis=0)[again].T) > SAME_SPOT_M) > 0.5
        )
    lasting = (table.layer.meaning(one) for one in ("species", "sex", "birth", "planted"))
    if any(np.diff(table.values[c.name].classes[0][rows])[again].all() for c in lasting if c):
        return True
    # `cattle` with `arrived` lists things, where `weighings` with `weighed_on` lists events.
    roots = [
        {word[:4] for word in name_words(one.name)} for one in (table.layer, table.time) if one
    ]
    is_of_events = table.time is not None and (table.time.meaning == "date" or roots[0] & roots[-1])
    return not is_of_events and not size_of(table)


def _occasions(
    snapshot: Snapshot, table: Table, things: np.ndarray, census: Column | None
) -> np.ndarray:
    if census:
        return codes_of(table.values[census.name])
    if table.time is None or _is_a_register(snapshot, table, things):
        return np.zeros(len(table), dtype=np.int64)
    seconds = np.nan_to_num(table.values[table.time.name].data)
    is_slow = (size_of(table) or table.shapes) and not table.log
    order = np.lexsort((seconds, things))
    is_next = np.diff(seconds[order]) > (CENSUS_DAYS * dates.DAY if is_slow else 0)
    occasions = np.empty(len(table), dtype=np.int64)
    occasions[order] = np.cumsum(np.append(0, is_next))
    return occasions


def _surplus(codes: np.ndarray) -> int:
    named = codes[codes >= 0]
    return len(named) - int(np.count_nonzero(np.bincount(named)))


def taggings(snapshot: Snapshot, table: Table) -> list[Tagging]:
    """Each tag, with the fewest other columns that make nearly every row of a census distinct."""
    if len(table) < 2:
        return []
    tags, census = _tag_columns(table), _census_column(table)
    usable = [c for c in table.layer.columns if _can_name(c) and c is not census]
    codes = {c.name: codes_of(table.values[c.name]) for c in (*usable, *tags)}
    variety = {name: int(one.max()) + 1 for name, one in codes.items()}
    stems = [c for c in tags if words_of(c.name) & _STEMS]
    places = [
        c
        for c in usable
        if c not in tags and 1 < variety[c.name] <= len(table) / 2
        if c.link or c.meaning == "identifier" or words_of(c.name) & _place_words()
    ][:_MOST_PLACES]
    found = []
    for tag in tags:
        stem = sorted((c for c in stems if c is not tag), key=lambda c: variety[c.name])[:1]
        if tag in stems:
            stem = []
            if any(variety[c.name] > variety[tag.name] for c in tags if c not in stems):
                continue  # It numbers the stems of each tree.
        scopes = [(), *combinations(places, 1), *combinations(places, 2)]
        tried = []
        for scope in scopes:
            columns = (tag, *stem, *scope)
            things = combined([codes[c.name] for c in columns])
            occasions = _occasions(snapshot, table, things, census)
            surplus = _surplus(combined([things, occasions]))
            named = int((things >= 0).sum())
            if surplus <= max((1 - _NEARLY_ALL) * named, 1 + (named > 7)) and surplus < named / 2:
                tried.append(
                    (surplus, len(scope), Tagging(table, columns, things, occasions, census))
                )
                if not scope and not _restarts(table, things, places, codes):
                    break
        if tried:
            found.append(min(tried, key=lambda one: one[:2])[2])
    return found


def _restarts(
    table: Table, things: np.ndarray, places: Sequence[Column], codes: dict[str, np.ndarray]
) -> bool:
    """Whether numbers start again in each plot, as they may though plots have different dates."""
    if not size_of(table):
        return False  # An animal keeps its tag from pen to pen.
    count = len(np.unique(things))
    return any(len(np.unique(combined([things, codes[c.name]]))) > 1.3 * count for c in places)


def _place_words() -> set[str]:
    return set(meanings.known()["identifier"].hints or ()) - _STEMS - _THINGS
