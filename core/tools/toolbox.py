"""Which tools there are, and who is offered them."""

from pathlib import Path

from ..errors import FieldhandError
from ..importing.options import ImportOptions
from ..project.changes import ChangeSet
from .asking import calculate, check_limits, describe, query
from .configuring import configure_layer, teach_phrase
from .context import Run
from .editing import add_records, delete_records, update_records
from .tool import tool


@tool("Reading the file", "write", seconds=1800)
def import_file(run: Run, options: ImportOptions) -> ChangeSet:
    """Propose adding a data file or a document to the project."""
    from ..importing.importer import prepare  # GDAL is slow to load.

    # GDAL's own SQLite would drop our locks on the file.
    if Path(options.path).exists() and run.project.path.samefile(options.path):
        raise FieldhandError("That file is this project itself.")
    return prepare(run.project.snapshot, options)


FOR_MODELS = (describe, query, calculate, check_limits, add_records, update_records, delete_records)
FOR_BRAINS = (*FOR_MODELS, teach_phrase)
# A brain never chooses which of the machine's files to read.
FOR_PEOPLE = (*FOR_BRAINS, import_file, configure_layer)
