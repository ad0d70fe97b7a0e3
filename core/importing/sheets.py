"""Which of a workbook's sheets are tables, and which of those are one table in parts."""

import re
from collections.abc import Sequence
from itertools import chain

from ..project.changes import Assumption
from ..project.snapshot import Snapshot
from ..words import meanings
from ..words.text import counted, identity, listed, name_words
from . import wordlists
from .layout import is_figure
from .moments import read_moment
from .options import ImportOptions, NeedsInputError, given_for
from .source import Source, tidied

_USUAL_NAME = re.compile(
    r"(sheet|tabelle|feuil|feuille|hoja|planilha|plan|folha|lembar|blatt|data) ?[0-9]*",
    re.IGNORECASE,
)
_PROSE = 40
"""Cells of this mean length are sentences."""


def has_no_name(sheet: str) -> bool:
    """It has the name that its program gave it."""
    return _USUAL_NAME.fullmatch(sheet) is not None


def _is_notes(source: Source) -> bool:
    texts = [
        text for cells in source.columns.values() for cell in cells[:50] if (text := tidied(cell))
    ]
    if not texts or len(source.columns) == 1:
        return not texts or sum(" " in text for text in texts) > len(texts) / 2 or source.rows < 2
    return not any(map(is_figure, texts)) and sum(map(len, texts)) / len(texts) > _PROSE


def chosen(found: Sequence[Source], options: ImportOptions, said: list[Assumption]) -> list[Source]:
    """Those to import. `said` gains a word on each of the rest."""
    kept, left = [], []
    has_a_table = any(
        not (source.is_sheet and _is_notes(source)) and source.rows for source in found
    )
    for source in found:
        wanted = given_for(options.take, source.name)
        is_notes = source.is_hidden or (source.is_sheet and has_a_table and _is_notes(source))
        if source.rows and (not is_notes if wanted is None else wanted):
            kept.append(source)
        elif source.rows or source.columns:
            left.append(
                (
                    source,
                    "as you asked"
                    if wanted is False
                    else "which is hidden"
                    if source.is_hidden
                    else "which holds notes"
                    if source.rows
                    else "which has no rows",
                )
            )
    for source, why in left:
        again = (("Import it too", {"take": {source.name: True}}),) if source.rows else ()
        said.append(Assumption(f"Left out {source.name}, {why}.", again))
    return kept


def together(
    found: Sequence[Source], options: ImportOptions, snapshot: Snapshot, name: str
) -> list[Source]:
    """Sheets with the same headers become one log, with a column for the sheet's name."""
    alike: dict[object, list[Source]] = {}
    for source in found:
        headers = frozenset(tuple(name_words(header)) for header in source.columns)
        is_plain = source.is_sheet and len(headers) == len(source.columns)
        alike.setdefault(headers if is_plain else id(source), []).append(source)
    joined = []
    for sheets in alike.values():
        is_wanted = options.sheets == "together" or (
            options.sheets is None and _are_parts(sheets, snapshot)
        )
        if len(sheets) > 1 and is_wanted:
            joined.append(_joined(sheets, snapshot, name))
            name = f"{name}_2"
            continue
        if len(sheets) > 1:
            sheets[0].assume(
                f"{_names(sheets)} have the same headers, but are kept apart.",
                ("Make them one layer", {"sheets": "together"}),
            )
        joined += sheets
    return joined


def _names(sheets: Sequence[Source]) -> str:
    return listed((one.name for one in sheets), most=4)


def _named_things(sheets: Sequence[Source], snapshot: Snapshot) -> tuple[str, list[str]] | None:
    """What the sheets are named for (`pond`), and which each is."""
    names = [sheet.name.strip() for sheet in sheets]
    first_words = {wordlists.place_word(name.split()[0]) for name in names if name}
    short = [name.partition(" ")[2].strip() or name for name in names]
    for table in snapshot.tables.values():
        known = table.values[table.layer.key].by_identity if table.layer.key else {}
        for spelt in (names, short):
            if all(identity(name) in known for name in spelt):
                return wordlists.place_word(table.layer.key or "") or table.layer.noun, spelt
    word = first_words.pop() if len(first_words) == 1 else None
    return (word, short) if word and short != names else None


def name_owner(source: Source, snapshot: Snapshot, file_name: str) -> None:
    """A logger's readings say which pond they are from by the file's name alone."""
    if any(map(wordlists.place_word, source.columns)) or not _is_of_ponds(source):
        return
    if any(meanings.is_identifier(header) for header in source.columns):
        return
    if named := _named_things([Source(file_name.replace("_", " "))], snapshot):
        header, [name] = named
        source.columns = {source.free_header(header): [name] * source.rows, **source.columns}
        source.assume(
            f"Took every row to be for {header} {name}, from the name of the file.",
            ("Do not", {"constants": {header: ""}}),
        )
    else:
        source.assume(
            "Nothing says which pond these readings are from.",
            (f"They are from pond {file_name}", {"constants": {"pond": file_name}}),
        )


def _is_of_ponds(source: Source) -> bool:
    meant = (meanings.find_meaning(header, "number", None, 1, "") for header in source.columns)
    return any(one and one.name in wordlists.words("places", "ponds") for one in meant)


def _are_parts(sheets: Sequence[Source], snapshot: Snapshot) -> bool:
    """Two censuses of the same trees are not: as one layer, every tree would count twice."""
    first_rows = (tidied(cells[0]) for cells in sheets[0].columns.values())
    if _named_things(sheets, snapshot):
        return True
    ids = [
        h
        for h in sheets[0].columns
        if (m := meanings.find_meaning(h, "number", None, 1, ""))
        and m.name == "identifier"
        and not wordlists.place_word(h)
    ]
    return any(map(read_moment, first_rows)) and not ids


def _joined(sheets: Sequence[Source], snapshot: Snapshot, name: str) -> Source:
    first = sheets[0]
    has_owner = any(map(wordlists.place_word, first.columns))
    is_by_period = all(
        read_moment(f"1 {one.name} 2000")
        or read_moment(f"1 {one.name}")
        or (one.name.isdecimal() and len(one.name) == 4)
        for one in sheets
    )
    usual = "pond" if _is_of_ponds(first) and not (has_owner or is_by_period) else "sheet"
    what, names = _named_things(sheets, snapshot) or (usual, [sheet.name for sheet in sheets])
    header = first.free_header(
        "sheet" if has_owner and usual == "sheet" and first.free_header(what) != what else what
    )
    if any(sheet.units != first.units for sheet in sheets):
        raise NeedsInputError(
            f"{_names(sheets)} have the same headers, but other units.",
            "Import them with --sheets apart.",
            "sheets",
            [("Make a layer of each", {"sheets": "apart"})],
        )
    whole = Source(name, rows=sum(sheet.rows for sheet in sheets), units=first.units, is_sheet=True)
    whole.columns[header] = [
        one for sheet, one in zip(sheets, names, strict=True) for _ in range(sheet.rows)
    ]
    by_words = [
        {tuple(name_words(h)): cells for h, cells in sheet.columns.items()} for sheet in sheets
    ]
    for other in first.columns:
        whole.columns[other] = list(
            chain.from_iterable(sheet[tuple(name_words(other))] for sheet in by_words)
        )
    whole.lines = [f"{line} of {sheet.name}" for sheet in sheets for line in sheet.lines or ()]
    for sheet in sheets:
        whole.said += [one.about(sheet.name) for one in sheet.said]
    whole.assume(
        f"{counted(len(sheets), 'sheet')} with the same headers became one layer,"
        f" with each sheet's name under {header}.",
        ("Make a layer of each", {"sheets": "apart"}),
    )
    return whole
