"""What a person may say about a file, and what we must ask when they have not."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from ..errors import FieldhandError

TABLE_SUFFIXES = (".csv", ".tsv")
GIS_SUFFIXES = (".geojson", ".json", ".shp", ".gpkg")
DOCUMENT_SUFFIXES = (".md", ".txt", ".pdf", ".docx")


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    path: str
    layer: str | None = None
    x: str | None = None
    y: str | None = None
    crs: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    units: dict[str, str] = {}
    codes: dict[str, dict[str, str]] = {}
    links: dict[str, str] = {}
    """Column to `layer.column`."""


class NeedsInputError(FieldhandError):
    """The file can be read in more than one way, and we do not guess."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, needs=option)


def read_codes(text: str) -> dict[str, str]:
    """`A:alive, D:dead` as a mapping."""
    pairs = [part.partition(":") for part in text.split(",") if part.strip()]
    if not all(code.strip() and word.strip() for code, _, word in pairs):
        raise FieldhandError(f"Write codes as A:alive,D:dead, not “{text}”.")
    return {code.strip(): word.strip() for code, _, word in pairs}
