"""`relook mcp`: the inspection tools, for an agent."""

import os
from pathlib import Path
from typing import Annotated

import typer

from relook.cli.data import DEFAULT_FOLDER, DataOption, StackOption, opened, require_extra
from relook.cli.guard import stop

PhotosOption = Annotated[
    list[Path] | None,
    typer.Option(
        exists=True,
        file_okay=False,
        resolve_path=True,
        metavar="DIR",
        help="A folder that photos may be read from; the current one by default. May be repeated.",
    ),
]


def mcp(photos: PhotosOption = None, data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Serve the inspection tools to an MCP client over stdio. RELOOK_KEY limits it to that key's site."""
    require_extra("mcp", "This command")
    from relook.agents.mcp import Desk, serve
    from relook.platform.errors import NotSignedIn

    with opened(data, stack) as backend:
        desk = Desk(backend, os.environ.get("RELOOK_KEY", ""), tuple(photos or [Path.cwd()]))
        try:
            desk.bench()
        except NotSignedIn as error:
            stop(f"RELOOK_KEY: {error}")
        serve(desk)
