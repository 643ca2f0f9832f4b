"""`relook serve` and `relook mcp`: the whole product on this machine, and its tools for an agent."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from relook.cli.common import DEFAULT_FOLDER, DataOption, StackOption, open_backend, require_extra, stop


def serve(
    data: DataOption = DEFAULT_FOLDER,
    port: Annotated[int, typer.Option(min=0, max=65535, envvar="RELOOK_PORT", help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. Loopback by default.", metavar="ADDRESS")] = "",
    url: Annotated[
        str, typer.Option(envvar="RELOOK_URL", help="The address in links, behind a proxy or a name.", metavar="ORIGIN")
    ] = "",
    phone: Annotated[
        bool, typer.Option("--phone", help="Serve HTTPS on the local network, and print a QR code.")
    ] = False,
    cert: Annotated[
        Path | None, typer.Option(help="Serve HTTPS with this PEM chain. Needs --url.", metavar="FILE")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(help="The key to --cert, if it is in a file of its own.", metavar="FILE")
    ] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Load the drawn samples, and run one check.")] = False,
    demo: Annotated[
        bool, typer.Option("--demo", help="Give each visitor a sandbox with the samples, and no more.")
    ] = False,
    photo_days: Annotated[
        int | None,
        typer.Option(
            min=7,
            max=36500,
            envvar="RELOOK_PHOTO_DAYS",
            help="Delete routine photos after this many days. Baselines and evidence stay. By default all are kept.",
        ),
    ] = None,
) -> None:
    """Run the pages, the API and the workflow on this machine."""
    from relook.cli import network, serve_process

    listen = network.ListenOptions(host, port, url, phone, cert, key)
    kept_for = timedelta(days=photo_days) if photo_days else None
    serve_process.run(data, listen, kept_for, samples=samples, demo=demo)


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
    from relook.agents.mcp import ServerSetup, serve
    from relook.platform.errors import NotSignedIn

    with open_backend(data, stack) as backend:
        setup = ServerSetup(backend, os.environ.get("RELOOK_KEY", ""), tuple(photos or [Path.cwd()]))
        try:
            setup.context()
        except NotSignedIn as error:
            stop(f"RELOOK_KEY: {error}")
        serve(setup)
