"""Runs a model's program in pydantic-monty: another process, with no files and no network."""

import ast
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ..errors import FieldhandError
from ..words.text import listed
from .context import Cancel

MODULES = ("math", "statistics", "datetime", "collections", "itertools")
MOST_CHARACTERS = 6000
MOST_MEGABYTES = 256
MOST_PRINTED = 20_000
COMPUTING_SECONDS = 10.0
"""Time spent in the tools that it calls is not counted."""
_OUT_OF_REACH = frozenset({"open", "eval", "exec", "compile", "input", "__import__"})
_MOST_ROUND_TRIPS = 5000
_TOO_TALKATIVE = f"The program was stopped: it may print {MOST_PRINTED:,} characters."


@dataclass(frozen=True)
class Outcome:
    value: Any
    """Of the program's last line."""
    printed: str


def check(program: str) -> ast.Module:
    """Says what is wrong before anything runs. It is the sandbox that holds a program, not this."""
    if len(program) > MOST_CHARACTERS:
        raise FieldhandError(f"A program may have at most {MOST_CHARACTERS:,} characters.")
    try:
        tree = ast.parse(program)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise FieldhandError(f"The program is not valid Python: {error}.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_plain = isinstance(node, ast.Import)
            for name in [one.name for one in node.names] if is_plain else [node.module]:
                if name not in MODULES:
                    raise FieldhandError(
                        f"Line {node.lineno}: {name} cannot be imported, only {listed(MODULES)}."
                    )
        elif isinstance(node, ast.Name) and node.id in _OUT_OF_REACH:
            raise FieldhandError(
                f"Line {node.lineno}: {node.id} cannot be used. A program has no files and no"
                " network, and reads the records with query()."
            )
    return tree


def run(
    program: str,
    functions: Mapping[str, Callable[..., Any]],
    cancel: Cancel,
    seconds: float,
    today: date | None = None,
) -> Outcome:
    """Raises TimeoutError after `seconds` in all. The process never outlives this call."""
    import pydantic_monty as monty

    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": COMPUTING_SECONDS,
        "max_memory": MOST_MEGABYTES * 2**20,
        "max_suspensions": _MOST_ROUND_TRIPS,
        "max_total_sleep_secs": 0,
    }
    # Its own clock is UTC's, whose day is not the asker's for much of the world's morning.
    clock: monty.OSPolicy = {
        "datetime": datetime.combine(today or date.today(), datetime.now().time())
    }
    printed = ""
    try:
        pool = monty.Monty(min_processes=0, max_processes=1, max_checkouts_per_worker=1)
        with pool, pool.checkout(limits=limits, os_policy=clock) as session:
            worker = session.worker_pid

            def keep(_: str, text: str) -> None:
                nonlocal printed
                if len(printed) <= MOST_PRINTED:
                    printed += text
                    if len(printed) > MOST_PRINTED:
                        _kill(worker)  # An error raised here would wait for the program's end.

            def feed() -> Any:
                return session.feed_run(
                    program, external_lookup=dict(functions), print_callback=keep
                )

            try:
                value = cancel.run(feed, "program", seconds)
            except (FieldhandError, TimeoutError):
                _kill(worker)
                raise
            if len(printed) > MOST_PRINTED:
                raise FieldhandError(_TOO_TALKATIVE)
            return Outcome(value, printed)
    except monty.MontyRuntimeError as error:
        cancel.check()
        lines = [frame.line for frame in error.traceback()]
        raise FieldhandError(_plainly(str(error), lines[-1] if lines else None)) from None
    except monty.MontyError as error:
        if len(printed) > MOST_PRINTED:
            raise FieldhandError(_TOO_TALKATIVE) from None
        raise FieldhandError(f"The program could not be run: {str(error)[:500]}") from None
    except FileNotFoundError:
        raise FieldhandError("The sandbox is missing. Install Fieldhand again.") from None


def _kill(worker: int | None) -> None:
    if worker:
        with suppress(OSError):
            os.kill(worker, getattr(signal, "SIGKILL", signal.SIGTERM))


def _plainly(error: str, line: int | None) -> str:
    if error.startswith("TimeoutError: feed time"):
        return f"The program was stopped after {COMPUTING_SECONDS:g} seconds of computing."
    if error.startswith("MemoryError"):
        return f"The program was stopped: it may use {MOST_MEGABYTES} MB of memory."
    return f"{f'Line {line}: ' if line else ''}{error[:1000]}"
