"""`relook watch`: a folder of photos of one view in, a line for each change and a timeline out."""

import json
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli import common
from relook.cli.compare import EXIT_CODES
from relook.timeline import Order

if TYPE_CHECKING:
    from relook.timeline.folder import PhotoFolder
    from relook.timeline.sequence import Timeline

POLL_S = 1.0


def watch(
    folder: Annotated[Path, typer.Argument(help="Photos of one view, from a fixed camera or repeated visits.")],
    follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for new photos, until Ctrl-C.")] = False,
    order: Annotated[Order, typer.Option(help="By when they were taken, by name, or by file date.")] = Order.TAKEN,
    zones: common.ZonesOption = None,
    policy: common.PolicyOption = None,
    thermal: common.ThermalOption = False,
    out: Annotated[Path, typer.Option(help="The timeline to write.", metavar="FILE")] = Path("relook-timeline.html"),
    as_json: Annotated[bool, typer.Option("--json", help="Print each event as a line of JSON.")] = False,
) -> None:
    """Report each change in a sequence of photos once, when it first shows.

    Exits 0 if nothing changed, 1 if something did, 2 for bad input or a failure, and 3 if nothing was seen to change
    but a photo was unsure or not compared.
    """
    from relook.platform.folders import entries_of, is_picture
    from relook.timeline.folder import PhotoFolder
    from relook.timeline.page import page_of
    from relook.timeline.sequence import Timeline

    common.check_output(out, (".html",), [zones, policy])
    timeline = Timeline(common.settings_from(zones, policy, thermal))
    entries = entries_of(folder)
    if not (follow or any(map(is_picture, entries))):
        common.stop(f"There are no photos in {folder}. Folders inside it are not searched.")
    if others := [path.name for path in entries if not is_picture(path) and path.resolve() != out.resolve()]:
        typer.echo(f"Skipped, as folders or no photos: {json.dumps(others, ensure_ascii=False)[1:-1]}", err=True)

    def write_timeline() -> None:
        common.write_output(out, page_of(timeline, folder.resolve().name))

    photos, finished = PhotoFolder(folder, order, following=follow), follow
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a service that is stopped still writes its timeline
    try:
        with suppress(KeyboardInterrupt):
            while follow:
                if _take_arrivals(photos, timeline, as_json=as_json):
                    write_timeline()
                time.sleep(POLL_S)
            _take_arrivals(photos, timeline, as_json=as_json)
            finished = True
    finally:
        if timeline.rows:
            write_timeline()
            typer.echo(f"{timeline.summary} The timeline is in {out}.", err=as_json)
    if not finished:
        common.stop("Stopped before the last photo.")
    raise typer.Exit(EXIT_CODES[timeline.verdict])


def _take_arrivals(photos: "PhotoFolder", timeline: "Timeline", *, as_json: bool) -> bool:
    """Prints the events of the photos that are waiting. Returns whether there were any such photos."""
    seen_before = len(timeline.rows)
    for arrival in photos.arrivals():
        capture = arrival.capture
        for event in timeline.add(capture, arrival.photo) if arrival.photo else timeline.skip(capture, arrival.trouble):
            line = "  ".join(filter(None, (event.capture.time_text, event.capture.name, event.text)))
            typer.echo(json.dumps(event.to_dict()) if as_json else line)
    return len(timeline.rows) > seen_before
