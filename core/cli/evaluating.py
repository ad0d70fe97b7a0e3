"""`fieldhand eval`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..errors import FieldhandError
from .asking import chosen_model
from .importing import import_, report_of
from .options import tool_calls_option, traces_option

Score = dict[str, Any]

_LINES = (
    ("right", "right", "{:.1f}%"),
    ("wrong", "wrong", "{:.1f}%"),
    ("unanswered", "unanswered", "{:.1f}%"),
    ("unsteady", "questions whose verdict varied", "{}"),
    ("expected_tools", "called the expected tools", "{:.1f}%"),
    ("in_order", "and in order", "{:.1f}%"),
    ("wasted_steps", "wasted steps a question", "{:.2f}"),
    ("median_ms", "median time", "{:,.0f} ms"),
    ("p95_ms", "95th percentile", "{:,.0f} ms"),
    ("tokens", "tokens", "{:,}"),
    ("dollars", "cost, where the price is known", "${:.4f}"),
)


def _import(project: Path, folder: Path, arguments: Sequence[str]) -> None:
    try:
        options = import_.make_context("import", [str(project), *arguments]).params
    except click.UsageError as error:
        raise FieldhandError(f"The import of {arguments[0]}: {error.format_message()}") from None
    del options["as_json"]
    report = report_of(**options | {"file": folder / options["file"], "yes": True})
    if report["status"] != "imported":
        raise FieldhandError(f"{arguments[0]} was not imported: {report['message']}")


def _print(scores: Sequence[Score], shows_misses: bool) -> None:
    from . import terminal

    for score in scores if shows_misses else ():
        for miss in score["misses"]:
            told = [f"  expected {miss['expect']}"[:300], f"  said {miss['said']}"[:300]]
            heading = f"{score['model']}, {miss['verdict']}: {' → '.join(miss['ask'])}"
            terminal.print_report({"message": heading, "notes": told}, as_json=False)
    rows = [
        [words, *("" if one[name] is None else form.format(one[name]) for one in scores)]
        for name, words, form in _LINES
    ]
    for tag in sorted(scores[0]["by_tag"]):
        counts = (one["by_tag"][tag] for one in scores)
        rows.append([f"{tag or 'untagged'}: right", *(f"{c['right']}/{c.total()}" for c in counts)])
    heading = f"{scores[0]['questions']} questions × {scores[0]['repeats']}"
    terminal.print_table(terminal.console(), [heading, *(one["model"] for one in scores)], rows, 0)


@click.command("eval")
@click.argument("suite")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="builtin|PROVIDER:MODEL",
    help="Repeat it to compare.",
)
@click.option("--base-url", "addresses", multiple=True, help="For each compatible:MODEL, in order.")
@tool_calls_option
@click.option("--repeat", type=click.IntRange(1, 100), default=1, help="Ask each question N times.")
@click.option("--tag", "tags", multiple=True, help="Only the questions with this tag.")
@click.option("--min-right", type=click.FloatRange(0, 100), default=0, help="Fail below this %.")
@click.option("--max-wrong", type=click.FloatRange(0, 100), default=100, help="Fail above this %.")
@click.option("--show", is_flag=True, help="Print each miss.")
@traces_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each model.")
def evaluate(
    suite: str,
    models: tuple[str, ...],
    addresses: tuple[str, ...],
    tool_calls: str,
    repeat: int,
    tags: tuple[str, ...],
    min_right: float,
    max_wrong: float,
    show: bool,
    traces: Path | None,
    as_json: bool,
) -> None:
    """Score a brain on SUITE: a folder of questions with known answers, or `sample`."""
    from ..agent import tracing
    from ..evals import scoring, suites
    from ..evals.running import Bench
    from . import terminal

    models, trace, scores = models or ("builtin",), tracing.Trace(None if traces else 0), []
    served = [name for name in models if name.startswith("compatible:")]
    served = served if served or not addresses else [one for one in models if one != "builtin"]
    if len(addresses) > 1 and len(addresses) != len(served):
        raise click.UsageError("Give one --base-url, or one for each compatible:MODEL.")
    in_turn = iter(addresses * len(served) if len(addresses) == 1 else addresses)
    choices = [
        chosen_model(
            name,
            base_url=next(in_turn, "") if name in served else "",
            tool_calls=tool_calls,
            web_search=False,
        )
        for name in models
    ]
    try:
        loaded = suites.load(suite)
        cases = [one for one in loaded.cases if not tags or one.tag in tags]
        if not cases or set(tags) - {one.tag for one in cases}:
            raise FieldhandError(f"The suite has no questions{' with that tag' * bool(tags)}.")
        with tempfile.TemporaryDirectory(prefix="fieldhand-") as scratch:
            bench = Bench(replace(loaded, cases=cases), Path(scratch), _import)
            for name, choice in zip(models, choices, strict=True):
                rounds = [list(bench.trials(choice, trace)) for _ in range(repeat)]
                scores.append(scoring.score(name, rounds))
        if traces:
            click.echo(tracing.save(list(trace.lines), traces), err=True)
    except FieldhandError as error:
        raise click.ClickException(str(error)) from None
    for score in scores:
        score["passed"] = score["right"] >= min_right and score["wrong"] <= max_wrong
        if as_json:
            terminal.print_json(score)
    if not as_json:
        _print(scores, show)
    if failed := [one["model"] for one in scores if not one["passed"]]:
        bar = f"at least {min_right:g}% right and at most {max_wrong:g}% wrong"
        raise click.ClickException(f"{', '.join(failed)} did not reach {bar}.")
