"""One person's settings, and the folders where Fieldhand keeps its own files."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

MOST_RECENT = 8


def home() -> Path:
    """The folder for settings, logs, caches and the copy of the sample."""
    chosen = os.environ.get("FIELDHAND_HOME")
    folder = Path(chosen) if chosen else platformdirs.user_data_path("Fieldhand", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


Provider = Literal["builtin", "local", "ollama", "compatible", "anthropic", "openai"]


class ModelChoice(BaseModel, frozen=True):
    """Which language model to use, and within what limits. It never holds a key."""

    provider: Provider = "builtin"
    model: str = ""
    """A model's name; for `local`, the path of a GGUF file."""
    base_url: str = ""
    server: str = ""
    """Where `llama-server` is, if not on the PATH."""
    takes_everything: bool = False
    web_search: bool = False
    tool_calls: Literal["auto", "native", "json"] = "auto"
    context_tokens: int = 0
    """0 to ask the server."""
    steps: int = 12
    seconds: int = 300
    tokens: int = 100_000
    dollars: float = 0.5


class BackdropChoice(BaseModel, frozen=True):
    """A file, or a provider of tiles; with neither, no backdrop."""

    file: str = ""
    address: str = ""
    attribution: str = ""


class OutsideTool(BaseModel, frozen=True):
    """Another program's tool, word for word as it was when the person trusted it."""

    name: str
    description: str = ""
    arguments: dict[str, Any] = {}
    is_safe: bool = False


class ToolServer(BaseModel, frozen=True):
    """An MCP server: a command to start, or an address. It never holds a secret."""

    name: str
    command: tuple[str, ...] = ()
    address: str = ""
    secrets: tuple[str, ...] = ()
    """Their names in the keyring: variables for a command, or "token" for an address."""
    seconds: float = 30
    trusted: tuple[OutsideTool, ...] = ()
    withdrawn: tuple[str, ...] = ()
    """Tools that were trusted until they changed."""


Pixels = Annotated[int, Field(ge=-100_000, le=100_000)]


class Layout(BaseModel, frozen=True):
    """How the window was left."""

    place: tuple[Pixels, Pixels, Pixels, Pixels] | None = None
    """Left, top, width and height, when it is not maximised."""
    is_maximised: bool = False
    chat_width: Pixels = 460
    tabs_height: Pixels = 190
    tab: int = Field(default=0, ge=0, le=100)


class Settings(BaseModel):
    model: ModelChoice = ModelChoice()
    may_send: dict[str, list[str]] = {}
    """For each project, the places that its data may be sent to."""
    backdrops: dict[str, BackdropChoice] = {}
    """For each project. Kept here, so that someone else's project cannot make us go online."""
    servers: list[ToolServer] = []
    recent: list[str] = []
    theme: Literal["system", "light", "dark"] = "system"
    text_percent: int = Field(default=100, ge=50, le=300)
    layout: Layout = Layout()

    @field_validator("text_percent", "layout", mode="wrap")
    @classmethod
    def _or_the_usual(
        cls, value: Any, read: ValidatorFunctionWrapHandler, field: ValidationInfo
    ) -> Any:
        """A look that cannot be read must not cost the person their other settings."""
        try:
            return read(value)
        except ValidationError:
            return cls.model_fields[field.field_name or ""].default

    @classmethod
    def load(cls) -> Self:
        try:
            return cls.model_validate_json((home() / "settings.json").read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self) -> None:
        draft = home() / f"settings.{os.getpid()}.tmp"
        draft.write_text(self.model_dump_json(indent=2), "utf-8")
        draft.replace(home() / "settings.json")

    def note_opened(self, project: Path) -> None:
        opened = str(project.resolve())
        self.update(recent=[opened, *(one for one in self.recent if one != opened)][:MOST_RECENT])

    def update(self, **changes: object) -> None:
        """Change these, and keep whatever else was saved meanwhile."""
        for name, value in changes.items():
            setattr(self, name, value)
        type(self).load().model_copy(update=changes).save()
