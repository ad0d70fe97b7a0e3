"""What a person may say about a file, and what we must ask when they have not."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from ..errors import FieldhandError

T = TypeVar("T")
Choice = tuple[str, dict[str, Any]]
"""The words for one way to take a file, and the options that ask for it."""

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".dat")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
MAP_SUFFIXES = (".geojson", ".json", ".shp", ".gpkg", ".kml", ".kmz", ".gpx", ".zip")
DOCUMENT_SUFFIXES = (".md", ".txt", ".pdf", ".docx")
SUFFIXES = (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES, *MAP_SUFFIXES, *DOCUMENT_SUFFIXES)
SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
NONE = "none"
"""In place of a unit, meaning, link or position: there is none, whatever the header suggests."""
EVERY = "*"
REMEMBERED = (
    "x", "y", "crs", "date_order", "decimal", "position", "within", "radius", "outlines", "units",
    "fill_down", "matches", "encoding", "sheets",
)  # fmt: skip
"""The options that a layer keeps for the next file that is appended to it."""


class ImportOptions(BaseModel):
    """Where an option is a mapping, its keys are the file's headers, or else its sheets."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    path: str
    text: str | None = None
    """Pasted rows. `path` is then only their name."""
    layer: str | None = None
    append: bool = False
    changed: Literal["update", "add", "skip"] | None = None
    """What becomes of an appended row that is there already, with other values."""
    matches: dict[str, str] = {}
    constants: dict[str, str] = {}
    """Columns to add, each with one value for all rows: the pond that a logger stood in."""

    encoding: str | None = None
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    header_rows: dict[str, int] = {}
    """Counted from 1; 0 where there are no headers."""
    keep_every_row: bool = False
    take: dict[str, bool] = {}
    sheets: Literal["together", "apart"] | None = None
    fill_down: dict[str, bool] = {}

    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    kinds: dict[str, Literal["text", "number", "date"]] = {}
    units: dict[str, str] = {}
    meanings: dict[str, str] = {}
    codes: dict[str, dict[str, str]] = {}
    links: dict[str, str] = {}
    """Column to `layer.column`."""

    x: str | None = None
    y: str | None = None
    crs: str | None = None
    position: str | None = None
    """The one column that holds the whole position."""
    swap: bool | None = None
    within: str | None = None
    """The layer of plots that x and y are measured in."""
    outlines: bool | None = None
    """Whether corner points, or centres and radii, become plots."""
    radius: float | None = Field(default=None, gt=0, le=10_000)


def given_for(by_name: Mapping[str, T], name: str) -> T | None:
    found = (value for key, value in by_name.items() if key.casefold() == name.casefold())
    return next(found, by_name.get(EVERY))


def merged(options: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings are joined, so that a choice about one column leaves the others' alone."""
    return dict(options) | {
        name: {**options.get(name, {}), **value} if isinstance(value, dict) else value
        for name, value in more.items()
    }


class NeedsInputError(FieldhandError):
    """The file can be read in more than one way, and we do not guess."""

    def __init__(
        self, question: str, advice: str, option: str, choices: Sequence[Choice] = ()
    ) -> None:
        """`advice` names the command line's option, which has no place in the window."""
        super().__init__(
            f"{question} {advice}", needs=option, question=question, choices=list(choices)
        )


def read_codes(text: str) -> dict[str, str]:
    """`A:alive, D:dead` as a mapping."""
    pairs = [part.partition(":") for part in text.split(",") if part.strip()]
    if not all(code.strip() and word.strip() for code, _, word in pairs):
        raise FieldhandError(f"Write codes as A:alive,D:dead, not “{text}”.")
    return {code.strip(): word.strip() for code, _, word in pairs}
