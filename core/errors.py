"""Faults that people can act on, kept apart from bugs."""

from collections.abc import Iterable


class FieldhandError(Exception):
    """A refusal or a fault of the surroundings. Its message is fit to show as it is."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class StoppedError(FieldhandError):
    """The person pressed Stop, or a limit ran out."""


def unknown(what: str, name: object, known: Iterable[object], most: int = 8) -> FieldhandError:
    """The error for a name that does not exist, listing the nearest ones that do."""
    names = [str(one) for one in known]
    message = f"There is no {what} “{name}”."
    if not names:
        return FieldhandError(message)
    if len(names) <= most:
        return FieldhandError(f"{message} Choose from: {', '.join(names)}.")
    from rapidfuzz import fuzz, process

    nearest = process.extract(
        str(name), names, scorer=fuzz.ratio, processor=str.casefold, limit=most
    )
    return FieldhandError(f"{message} Nearest: {', '.join(match[0] for match in nearest)}.")
