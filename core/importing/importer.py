"""From a file and its options to the ChangeSet that would add it."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import FieldhandError, unknown
from ..project.catalogue import can_name_a_layer
from ..project.changes import Assumption, CatalogueEdit, ChangeSet, Document
from ..project.project import Project
from ..project.snapshot import Snapshot, Table
from ..words.text import counted, listed
from . import appending, bounds, drafting, linking, measuring, sheets
from .drafting import Draft
from .formats import opening
from .options import (
    DOCUMENT_SUFFIXES,
    EVERY,
    NONE,
    ImportOptions,
    NeedsInputError,
    given_for,
    merged,
)
from .rules import late, proposing
from .source import Source

_NO_POSITIONS: dict[str, None] = dict.fromkeys(
    ("x", "y", "crs", "position", "within", "radius", "outlines")
)

Tell = Callable[[str], object]
"""Hears what is being done. It may raise, to give the import up."""


def prepare(project: Project, options: ImportOptions, tell: Tell = lambda doing: None) -> ChangeSet:
    path, snapshot = Path(options.path), project.snapshot
    target = _layer_to_append_to(snapshot, options, path)
    if target is not None:
        earlier = appending.remembered(target)
        if "encoding" in earlier and path.is_file() and _is_unicode(path):
            del earlier["encoding"]
        options = ImportOptions(**merged(earlier, options.model_dump(exclude_defaults=True)))
    said: list[Assumption] = []
    tell(f"Reading {path.name}")
    try:
        if options.text is None and _is_a_document(path, options):
            if path.name in snapshot.documents:
                raise FieldhandError(f"The project already has a document called {path.name}.")
            return proposing.adding(snapshot, Document(path.name, path.read_bytes()), options.take)
        found = (
            opening.read_file(path, options, said)
            if options.text is None
            else opening.read_pasted(options)
        )
    except OSError as error:
        raise FieldhandError(f"{path.name} cannot be read: {error.strerror}.") from None
    except MemoryError:
        raise FieldhandError(f"{path.name} is too large for this computer's memory.") from None
    sources = _tables(found, options, snapshot, path, said)
    if target is None:
        change, said_of_each = _new_layers(sources, options, snapshot, path, tell)
    else:
        change, said_of_each = appending.append(project, target, sources, options, tell)
    said += said_of_each
    said.sort(key=lambda one: not one.is_warning)
    change = replace(change, notes=tuple(one.text for one in said), assumptions=tuple(said))
    return change if target is not None else late.with_limits(project, change, options.take)


def _is_unicode(path: Path) -> bool:
    """Text in an older encoding is hardly ever valid UTF-8 by chance."""
    try:
        with path.open("rb") as file:
            start = file.read(1 << 22)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return True
        return not codecs.getincrementaldecoder("utf-8")().decode(start).isascii()
    except (OSError, UnicodeDecodeError):
        return False


def _is_a_document(path: Path, options: ImportOptions) -> bool:
    if not path.is_file():
        raise FieldhandError(f"There is no file at {path}.")
    size, suffix = path.stat().st_size, path.suffix.lower()
    if not size:
        raise FieldhandError(f"{path.name} is empty.")
    bounds.check(path.name, "bytes", size)
    is_a_table = suffix == ".txt" and (
        options.layer or options.append or opening.is_a_table(path, options)
    )
    if suffix in DOCUMENT_SUFFIXES and not is_a_table:
        bounds.check(path.name, "bytes in a document", size)
        return True
    return False


def _layer_to_append_to(snapshot: Snapshot, options: ImportOptions, path: Path) -> Table | None:
    if not options.append:
        return None
    if options.layer is None and snapshot.find(path.stem) is None:
        choices = [
            (f"Add it to {one.layer.label}", {"layer": name})
            for name, one in snapshot.tables.items()
        ]
        raise NeedsInputError(
            f"Which layer should {path.name} be added to?",
            "Name it with --layer.",
            "layer",
            choices[:20],
        )
    return snapshot.table(options.layer or path.stem)


def _tables(
    found: Sequence[Source],
    options: ImportOptions,
    snapshot: Snapshot,
    path: Path,
    said: list[Assumption],
) -> list[Source]:
    sources = sheets.together(sheets.chosen(found, options, said), options, snapshot, path.stem)
    sources = [part for source in sources for part in drafting.one_shape_each(source)]
    said += [one for source in found if not source.rows for one in source.said if one.is_warning]
    if not sources:
        raise FieldhandError(
            " ".join(
                [f"{path.name} has no rows of data.", *(one.text for one in said if one.is_warning)]
            )
        )
    headers = [header for source in sources for header in source.columns]
    for name in (
        ()
        if options.append
        else (*options.units, *options.codes, *options.kinds, *options.meanings)
    ):
        if name.casefold() not in map(str.casefold, (*headers, *options.constants, EVERY)):
            raise unknown(f"column in {path.name} called", name, headers)
    for name in (name for name, link in options.links.items() if link != NONE):
        if name.casefold() not in map(str.casefold, (*headers, *options.constants)):
            raise unknown(f"column in {path.name} called", name, headers)
    return sources


def _name_layers(sources: Sequence[Source], options: ImportOptions, path: Path) -> None:
    taken: set[str] = set()
    for source in sources:
        source.settled |= {"sheet": source.name} if "_index" in source.columns else {}
        is_unnamed = source.is_sheet and sheets.has_no_name(source.name)
        if len(sources) == 1:
            name = options.layer or (path.stem if is_unnamed else source.name)
        else:
            prefix = options.layer or (path.stem if is_unnamed else None)
            name = f"{prefix}_{source.name}" if prefix else source.name
        name = wanted = " ".join(name.split())
        while name.casefold() in taken:
            name = f"{wanted}_{len(taken) + 1}" if name == wanted else f"{name}_2"
        taken.add(name.casefold())
        source.name = name


def _check_name(name: str, snapshot: Snapshot, is_alone: bool) -> None:
    if not can_name_a_layer(name):
        raise NeedsInputError(
            f"A layer cannot be called “{name}”.", "Choose a name with --layer.", "layer"
        )
    if snapshot.find(name) is not None:
        free = next(
            one for number in range(2, 10_000) if snapshot.find(one := f"{name} {number}") is None
        )
        choices = [
            (f"Add its rows to {name}", {"layer": name, "append": True}),
            (f"Make a new layer, {free}", {"layer": free}),
        ]
        raise NeedsInputError(
            f"The project already has a layer called {name}.",
            "Add to it with --append, or choose another name with --layer.",
            "layer",
            choices if is_alone else [*choices[:1], ("Make new layers", {"layer": "new"})],
        )


def _new_layers(
    sources: Sequence[Source], options: ImportOptions, snapshot: Snapshot, path: Path, tell: Tell
) -> tuple[ChangeSet, list[Assumption]]:
    _name_layers(sources, options, path)
    drafts: list[Draft] = []
    for source in sources:
        _check_name(source.name, snapshot, len(sources) == 1)
        tell(f"Reading the cells of {source.name}")
        if len(sources) == 1 and not options.constants:
            sheets.name_owner(source, snapshot, path.stem)
        drafts.append(drafting.described(source, options))
    for draft in drafts:
        drafting.link(
            draft, options, drafting.with_tables(snapshot, [one.unplaced for one in drafts])
        )
    finished: list[Draft] = []
    grown = drafting.with_tables(snapshot, [one.unplaced for one in drafts])
    # Plots before the trees that are taped from their corners.
    for draft in sorted(drafts, key=lambda one: any(column.link for column in one.layer.columns)):
        tell(f"Placing {draft.layer.name}")
        measuring.tell_of_units(draft.source, draft.unplaced, options, snapshot)
        has_options = len(drafts) == 1 or _has_positions(draft, options, grown)
        for one in drafting.placed(
            draft, options if has_options else options.model_copy(update=_NO_POSITIONS), grown
        ):
            _check_name(one.layer.name, snapshot, False)
            grown = drafting.with_tables(grown, [drafting.point_out_doubts(one, grown)])
            finished.append(one)
    layers = tuple(draft.new_layer for draft in finished)
    said = [
        one.about(draft.layer.name) if len(finished) > 1 else one
        for draft in finished
        for one in draft.source.said
    ]
    catalogue = _links_to_new_layers(
        snapshot, [grown.tables[new.layer.name] for new in layers], options, said
    )
    if len(finished) == 1:
        said += appending.offers(finished[0], snapshot)
    added = listed((f"{new.layer.name} ({counted(new.rows, 'row')})" for new in layers), most=6)
    return ChangeSet(f"Add {added} from {path.name}", new_layers=layers, catalogue=catalogue), said


def _has_positions(draft: Draft, options: ImportOptions, snapshot: Snapshot) -> bool:
    """Of a file's several tables, the options about positions are for those that have some."""
    if named := options.x or (options.position if options.position != NONE else None):
        return draft.layer.find(named) is not None
    return draft.source.geometries is not None or drafting.has_coordinates(draft, options, snapshot)


def _links_to_new_layers(
    snapshot: Snapshot, new: Sequence[Table], options: ImportOptions, said: list[Assumption]
) -> tuple[CatalogueEdit, ...]:
    """The ponds may come after the readings that name them."""
    edits = []
    for table in snapshot.tables.values():
        columns = list(table.layer.columns)
        for at, column in enumerate(columns):
            address = f"{table.name}.{column.name}"
            is_free = not column.link and given_for(options.links, address) != NONE
            link = (
                linking.likely_link(table, column, new)
                if is_free and column.name != table.layer.key
                else None
            )
            if link:
                columns[at] = column.model_copy(update={"link": link})
                said.append(
                    Assumption(
                        f"Linked {column.name} of {table.name} to {link.layer}.",
                        (("Do not link it", {"links": {address: NONE}}),),
                    )
                )
        if tuple(columns) != table.layer.columns:
            edits.append(
                CatalogueEdit(
                    table.layer, table.layer.model_copy(update={"columns": tuple(columns)})
                )
            )
    return tuple(edits)
