"""The most that we will read. All are far above real use, and are checked before the work."""

from ..errors import FieldhandError

MOST = {
    "bytes": 2 * 1024**3,
    "bytes in a document": 100 * 1024**2,
    "bytes when unpacked": 4 * 1024**3,
    "files": 5_000,
    "rows": 20_000_000,
    "columns": 1_900,  # SQLite's own limit is 2,000.
    "cells": 200_000_000,
    "vertices": 50_000_000,
}


def check(name: str, what: str, number: int) -> None:
    if number > MOST[what]:
        raise FieldhandError(
            f"{name} is too large: it has over {MOST[what]:,} {what}, which is the limit."
        )
