"""What the chat says of a project before anything is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ...core.project.snapshot import Snapshot
from ...core.suggesting.starting import starters
from ...core.suggesting.suggestion import Suggestion
from ...core.words.text import counted, listed

_MOST_LAYERS_NAMED = 8
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Greeting:
    title: str
    holds: str
    questions: Sequence[Suggestion]
    is_sample: bool
    days_behind: int
    """How long ago the sample's logs end."""


def _days_behind(snapshot: Snapshot, today: date) -> int:
    logs = [one.values[one.log.time.name] for one in snapshot.tables.values() if one.log]
    ends = [times.data[~times.blank].max() for times in logs if not times.blank.all()]
    return (today - date(1970, 1, 1)).days - int(max(ends) // _SECONDS_A_DAY) if ends else 0


def greeting_for(snapshot: Snapshot, title: str, is_sample: bool, today: date) -> Greeting:
    counts = (counted(len(table), table.layer.noun) for table in snapshot.tables.values())
    holds = listed(counts, most=_MOST_LAYERS_NAMED)
    behind = _days_behind(snapshot, today) if is_sample else 0
    return Greeting(title, holds, starters(snapshot), is_sample, behind)
