"""`fieldhand mcp`."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click

from ..errors import FieldhandError
from .options import FILE, today_option

_USUAL_PORT = 8765


@click.command("mcp")
@click.argument("project", type=FILE)
@click.option("--allow-writes", is_flag=True, help="Let changes wait for approval in the window.")
@click.option("--http", is_flag=True, help="Serve Streamable HTTP on this computer, with a token.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"With --http. Default: {_USUAL_PORT}.")
@today_option
def mcp(
    project: Path, allow_writes: bool, http: bool, port: int | None, today: datetime | None
) -> None:
    """Serve PROJECT to another program over MCP, on the standard streams unless --http."""
    from ..mcp import serving
    from ..mcp.gate import Gate
    from ..mcp.server import server_for
    from ..project.project import Project

    if port is not None and not http:
        raise click.UsageError("--port goes with --http.")
    try:
        with closing(Project(project)) as opened:
            server = server_for(Gate(opened, allow_writes, today and today.date()))
            if not http:
                serving.over_stdio(server)
                return
            token = serving.token()
            shown = f"${serving.TOKEN_VARIABLE}" if serving.TOKEN_VARIABLE in os.environ else token
            serving.over_http(
                server,
                _USUAL_PORT if port is None else port,
                token,
                lambda address: click.echo(f"{address}\nAuthorization: Bearer {shown}", err=True),
            )
    except FieldhandError as error:
        raise click.ClickException(str(error)) from None
