"""`relook station` and `relook calibrate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from relook.cli import common

ScaleOption = Annotated[
    float | None, typer.Option(min=1e-6, max=100, help="The scale of the first reference.", metavar="MM")
]
LimitOption = Annotated[
    float | None, typer.Option(min=0.01, max=1000, help="The highest score that passes.", metavar="SCORE")
]
DefectsOption = Annotated[
    Path | None, typer.Option(help="Known defects: the limit is lowered until they are rejected.", metavar="DIR")
]


def station(
    references: Annotated[
        Path | None, typer.Argument(help="A folder with 1 to 200 pictures of good parts.", show_default=False)
    ] = None,
    camera: Annotated[str, typer.Option(help="A camera's number, a stream's URL or a video.", metavar="SOURCE")] = "",
    size: Annotated[str, typer.Option(help="Ask a USB camera for this many pixels.", metavar="WIDTHxHEIGHT")] = "",
    folder: Annotated[Path | None, typer.Option(help="Inspect each picture that arrives here.", metavar="DIR")] = None,
    cell: Annotated[bool, typer.Option("--cell", help="Take parts from the simulated cell.")] = False,
    teach: Annotated[
        int | None,
        typer.Option(min=1, max=200, help="First take N good parts into the references' folder.", metavar="N"),
    ] = None,
    trigger: Annotated[
        Literal["key", "rest"] | None,
        typer.Option(help="With rest, a part is also taken when it lies still. The default for a video and the cell."),
    ] = None,
    part: Annotated[str, typer.Option(help="The part type; by default the folder's name.", metavar="NAME")] = "",
    lot: Annotated[
        str, typer.Option(help="The first lot; by default the last one typed, or today's date.", metavar="NAME")
    ] = "",
    name: Annotated[str, typer.Option("--name", help="This station; by default its host's name.", metavar="NAME")] = "",
    mm_per_px: ScaleOption = None,
    zones: common.ZonesOption = None,
    policy: common.PolicyOption = None,
    limit: LimitOption = None,
    defects: DefectsOption = None,
    planner: Annotated[Literal["rules", "model"], typer.Option(help="What chooses the next action.")] = "rules",
    server: Annotated[
        str, typer.Option(envvar="RELOOK_SERVER", help="Report to this relook, with RELOOK_KEY.", metavar="URL")
    ] = "",
    webhook: Annotated[str, typer.Option(help="POST each result here, signed.", metavar="URL")] = "",
    modbus: Annotated[
        str, typer.Option(help="Serve Modbus TCP, on loopback unless an address is given.", metavar="[ADDRESS:]PORT")
    ] = "",
    mqtt: Annotated[str, typer.Option(help="Publish each result under mqtt://HOST/TOPIC.", metavar="URL")] = "",
    data: Annotated[Path, typer.Option(help="Where results are kept.", metavar="DIR")] = Path("relook-station"),
    keep_mb: Annotated[
        int, typer.Option(min=1, help="With no server, keep only so much of the newest results.", metavar="MB")
    ] = 2000,
    host: Annotated[str, typer.Option(help="The live page's address.", metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The live page's port; 0 takes any free one.")] = 8100,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after N parts.", metavar="N")] = None,
    once: Annotated[bool, typer.Option("--once", help="Stop when the folder has nothing new.")] = False,
    simulate: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Score the station on N simulated parts.", metavar="N")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the simulated cell.", metavar="S")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the simulation's scores as JSON.")] = False,
) -> None:
    """Inspect parts from a camera, a folder or the simulated cell. Each result is a line of JSON."""
    given = dict(locals())
    from relook.cli import station_process

    station_process.run(station_process.Options(**given))


def calibrate(
    references: Annotated[
        Path, typer.Argument(help="A folder with pictures of good parts. Those after the first 200 are only tested.")
    ],
    bad: Annotated[
        Path | None, typer.Option(help="A folder with pictures of bad parts to test.", metavar="DIR")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="Where the plot and the mistakes go; with --bad, by default relook-calibration.", metavar="DIR"
        ),
    ] = None,
    mm_per_px: ScaleOption = None,
    zones: common.ZonesOption = None,
    policy: common.PolicyOption = None,
    limit: LimitOption = None,
    defects: DefectsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Say how many good parts a station would reject, and how many bad ones it would pass.

    Exits 0, or 1 if a reference is at fault, or 2 for bad input.
    """
    from relook.cli import calibration
    from relook.parts.station.recipe import RecipeOptions

    options = RecipeOptions(zones, policy, mm_per_px, limit, defects)
    raise typer.Exit(calibration.run(references, bad, out, options, as_json=as_json))
