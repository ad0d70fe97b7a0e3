"""Sums up one brain's trials."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, get_args

import numpy as np

from .judging import Verdict
from .running import Trial


def _percent(outcomes: Iterable[bool | None]) -> float | None:
    known = [one for one in outcomes if one is not None]
    return 100 * sum(known) / len(known) if known else None


def score(model: str, rounds: Sequence[Sequence[Trial]]) -> dict[str, Any]:
    """`rounds` holds each repeat's trials, in the suite's order."""
    trials = [trial for one in rounds for trial in one]
    by_case = list(zip(*rounds, strict=True))
    by_tag: dict[str, Counter[str]] = {}
    for trial in trials:
        by_tag.setdefault(trial.case.tag, Counter())[trial.verdict] += 1
    median, slow = np.percentile([trial.ms for trial in trials], [50, 95]).tolist()
    return {
        "model": model,
        "questions": len(by_case),
        "repeats": len(rounds),
        **{kind: _percent(one.verdict == kind for one in trials) for kind in get_args(Verdict)},
        "unsteady": sum(len({one.verdict for one in tries}) > 1 for tries in by_case),
        "expected_tools": _percent(one.trajectory.used_the_tools for one in trials),
        "in_order": _percent(one.trajectory.in_order for one in trials),
        "wasted_steps": sum(one.trajectory.wasted for one in trials) / len(trials),
        "median_ms": median,
        "p95_ms": slow,
        "tokens": sum(one.tokens for one in trials),
        "dollars": sum(one.dollars for one in trials),
        "by_tag": by_tag,
        "misses": [
            {
                "ask": miss.case.ask,
                "expect": miss.case.expect.model_dump(exclude_defaults=True),
                "verdict": miss.verdict,
                "said": miss.said,
                "times": sum(one.verdict != "right" for one in tries),
            }
            for tries in by_case
            if (miss := max(tries, key=_gravity)).verdict != "right"
        ],
    }


def _gravity(trial: Trial) -> int:
    return ("right", "unanswered", "wrong").index(trial.verdict)
