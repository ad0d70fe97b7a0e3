"""A suite is a folder: `site.json` says what the records are, and `questions.jsonl` what to ask."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from ...resources import FOLDER
from ..errors import FieldhandError
from ..words.text import listed

SITE, QUESTIONS = "site.json", "questions.jsonl"
SAMPLE = "sample"

Name = str | int | float | bool | None
Model = TypeVar("Model", bound=BaseModel)


class Change(BaseModel, extra="forbid"):
    layer: str
    added: int = 0
    updated: int = 0
    deleted: int = 0
    old: dict[str, Any] = {}
    new: dict[str, Any] = {}


class Expected(BaseModel, extra="forbid"):
    value: int | float | None = None
    top: list[Name] | None = None
    set: list[Name] | None = None
    ranked: list[Name] | None = None
    groups: dict[str, int | float] | None = None
    quote: Annotated[str, Field(min_length=1)] | None = None
    change: Change | None = None
    refuse: Literal[True] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError(f"give exactly one of {listed(type(self).model_fields, 'or')}")
        return self


class Case(BaseModel):
    tag: str = ""
    ask: list[str] = Field(min_length=1)
    """One conversation. Its last answer is scored."""
    expect: Expected
    tools: list[str] | None = None
    """Those that the last answer should call, in order. `a|b` is either."""
    project: str | None = None
    today: date | None = None


class Site(BaseModel):
    today: date
    imports: list[Annotated[list[str], Field(min_length=1)]] = []
    project: str | None = None


@dataclass(frozen=True)
class Suite:
    folder: Path
    site: Site
    cases: list[Case]


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise FieldhandError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FieldhandError(f"{path} is not UTF-8 text.") from None


def _checked(model: type[Model], text: str, where: str) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        parts = [
            where,
            ".".join(map(str, first["loc"])),
            first["msg"].removeprefix("Value error, "),
        ]
        raise FieldhandError(f"{': '.join(filter(None, parts))}.") from None


def load(name: str | Path) -> Suite:
    """A folder, or `sample` for the sample farm's."""
    folder = FOLDER / SAMPLE if name == SAMPLE and not Path(name, SITE).exists() else Path(name)
    site = _checked(Site, _text(folder / SITE), SITE)
    cases = [
        _checked(Case, line, f"{QUESTIONS}, line {number}")
        for number, line in enumerate(_text(folder / QUESTIONS).split("\n"), 1)
        if line.strip()
    ]
    if not (site.imports or site.project or all(case.project for case in cases)):
        raise FieldhandError(f"{SITE} names no imports and no project.")
    return Suite(folder, site, cases)
