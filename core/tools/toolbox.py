"""Which tools there are, and who is offered them."""

from pathlib import Path

from ..errors import FieldhandError
from ..importing.options import ImportOptions
from ..project.changes import ChangeSet
from ..project.undoing import reversal
from ..query.result import Result
from .analysing import analyse
from .asking import calculate, describe, query
from .configuring import configure_layer, teach_phrase
from .consulting import search_documents
from .context import Run
from .defining import define_measure, forget_measure, list_measures
from .editing import add_records, delete_records, update_records
from .figuring import work_out
from .handiwork import draw_layer, edit_records
from .inspecting import daily_round, find_faults
from .limiting import check_limits, query_limits, review_limits, set_limits
from .noting import add_note, delete_note, edit_note, find_notes, forget_notes, remember
from .tool import tool


@tool("Reading the file", "write", seconds=1800)
def import_file(run: Run, options: ImportOptions) -> ChangeSet | Result:
    """Propose adding a data file or a document to the project."""
    from ..importing.importer import prepare  # Its libraries are slow to load.

    # GDAL's own SQLite would drop our locks on the file.
    if (
        options.text is None
        and Path(options.path).exists()
        and run.project.path.samefile(options.path)
    ):
        raise FieldhandError("That file is this project itself.")
    change = prepare(run.project, options, run.tell)
    return (
        Result(f"{change.summary}.", options.path, basis=change.notes)
        if change.is_empty
        else change
    )


@tool("Working out what to reverse", "write", seconds=1800)
def undo(run: Run, change: int | None = None) -> ChangeSet:
    """Propose undoing a change: by its number in the history, or else the last."""
    return reversal(run.project, change, redo=False)


@tool("Working out what to restore", "write", seconds=1800)
def redo(run: Run, change: int | None = None) -> ChangeSet:
    """Propose making an undone change again."""
    return reversal(run.project, change, redo=True)


PROPOSABLE = (remember, add_records, update_records, delete_records)
"""The changes that a model or another program may ask for."""
_COMMON = (describe, query, calculate, check_limits, search_documents, *PROPOSABLE)
FOR_MODELS = (*_COMMON, analyse)
FOR_BRAINS = (
    *_COMMON,
    work_out,
    teach_phrase,
    undo,
    redo,
    review_limits,
    query_limits,
    find_notes,
    forget_notes,
    delete_note,
    define_measure,
    forget_measure,
    list_measures,
    daily_round,
    find_faults,
)
# A brain never chooses which of the machine's files to read.
FOR_PEOPLE = (
    *FOR_BRAINS,
    import_file,
    configure_layer,
    edit_records,
    draw_layer,
    set_limits,
    add_note,
    edit_note,
)
