"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)

today_option = click.option(
    "--today", type=click.DateTime(["%Y-%m-%d"]), help="The day that “today” means."
)
traces_option = click.option(
    "--traces", type=FILE, metavar="FILE", help="Save every step as JSON Lines."
)
tool_calls_option = click.option(
    "--tool-calls",
    type=click.Choice(["auto", "native", "json"]),
    default="auto",
    help="How the model calls tools. By default the server is asked.",
)
