"""A limit as a line of text boxes, and back."""

from dataclasses import astuple, dataclass

from ...errors import FieldhandError
from ...project.catalogue import Limit
from ...project.snapshot import Snapshot
from ...query.fields import derived_of
from ...words import units
from ...words.numbers import exact, read_number
from .gauges import measure_of
from .names import NOT_SAID, action_for, fault_in, label_of, limit_words, measure_called

BY_HAND = "the table of limits"


@dataclass(frozen=True)
class Form:
    measure: str = ""
    low: str = ""
    high: str = ""
    unit: str = ""
    kind: str = "required"
    species: str = ""
    time_of_day: str = ""
    low_action: str = ""
    high_action: str = ""


def measures_in(snapshot: Snapshot) -> list[str]:
    """What a limit could be on, with the columns of logs first."""
    tables = sorted(snapshot.tables.values(), key=lambda table: table.log is None)
    columns = [
        column
        for table in tables
        for column in (
            *table.layer.columns,
            *(d.column for d in derived_of(snapshot, table).values()),
        )
    ]
    return list(dict.fromkeys(label_of(measure_of(one)) for one in columns if one.is_quantity))


def form_of(limit: Limit | None) -> Form:
    if limit is None:
        return Form()
    has_low, has_high = limit.low is not None, limit.high is not None
    return Form(
        label_of(limit.meaning),
        ("> " * limit.low_is_breach + exact(limit.low or 0)) * has_low,
        ("< " * limit.high_is_breach + exact(limit.high or 0)) * has_high,
        limit.unit or "",
        limit.kind,
        limit.species or "",
        limit.time_of_day or "",
        action_for(limit, "low") * has_low,
        action_for(limit, "high") * has_high,
    )


def source_words(limit: Limit | None) -> str:
    if limit is None or not limit.quote:
        return limit.source if limit and limit.source != BY_HAND else "Set by hand"
    return f"{limit.source}{f', page {limit.page}' * bool(limit.page)}: “{limit.quote}”"


def outdates(new: Limit, old: Limit | None) -> bool:
    return old is not None and not old.action and limit_words(old) == limit_words(new)


def _end(text: str, strict: str, loose: str) -> tuple[float | None, bool]:
    figure = text.removeprefix(f"{strict}=").removeprefix(loose).removeprefix(strict)
    if (number := read_number(figure)) is None and text:
        raise FieldhandError(f"“{text}” is not a number.")
    return number, text.startswith(strict) and not text.startswith(f"{strict}=")


def limit_of(form: Form, was: Limit | None) -> Limit | None:
    """None for an empty line. Once it is edited, a limit no longer claims a document's words."""
    if form == form_of(was):
        return was
    form = Form(*(text.strip() for text in astuple(form)))
    (low, is_over), (high, is_under) = _end(form.low, ">", "≥"), _end(form.high, "<", "≤")
    for end, action, side in (
        (low, form.low_action, "lowest"),
        (high, form.high_action, "highest"),
    ):
        if action and end is None:
            raise FieldhandError(f"Give the {side} value, or take out what to do beyond it.")
    is_one_sided = low is None or high is None or form.low_action == form.high_action
    limit = Limit.model_validate(
        {
            "meaning": measure_called(form.measure),
            "low": low,
            "high": high,
            "low_is_breach": is_over,
            "high_is_breach": is_under,
            "unit": units.symbol_for(form.unit) or form.unit or None,
            "kind": form.kind,
            "species": form.species or None,
            "time_of_day": form.time_of_day or None,
            "action": form.high_action if low is None else form.low_action,
            "high_action": "" if is_one_sided else form.high_action or NOT_SAID,
            "source": BY_HAND,
        }
    )
    if fault := fault_in(limit):
        raise FieldhandError(fault)
    return limit
