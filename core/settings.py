"""One person's settings, and the folders where Fieldhand keeps its own files."""

import os
from pathlib import Path
from typing import Literal, Self

import platformdirs
from pydantic import BaseModel, ValidationError

MOST_RECENT = 8


def home() -> Path:
    """The folder for settings, logs, caches and the copy of the sample."""
    chosen = os.environ.get("FIELDHAND_HOME")
    folder = Path(chosen) if chosen else platformdirs.user_data_path("Fieldhand", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Settings(BaseModel):
    recent: list[str] = []
    theme: Literal["system", "light", "dark"] = "system"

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
        self.recent = [opened, *(path for path in self.recent if path != opened)][:MOST_RECENT]
        self.save()
