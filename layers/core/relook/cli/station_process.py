"""The process behind `relook station`: the inspection loop, and threads for its page, keys, webhook and server."""

import io
import logging
import os
import re
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer
from pydantic import TypeAdapter, ValidationError

from relook.cli.common import stop
from relook.cli.model import required_settings
from relook.cli.network import ListenOptions, listener_on, open_socket
from relook.model.calls import Advisor
from relook.parts.station import simulation
from relook.parts.station.advised import ModelPlanner
from relook.parts.station.calibration import calibration_of
from relook.parts.station.desk import Desk
from relook.parts.station.executor import RULES
from relook.parts.station.feeds import CameraFeed, CellFeed, Feed, FolderFeed, run_feed
from relook.parts.station.gate import Gate
from relook.parts.station.journal import Journal
from relook.parts.station.keys import read_keys
from relook.parts.station.line import Station
from relook.parts.station.link import Link
from relook.parts.station.planning import Planner
from relook.parts.station.recipe import Recipe, overrides_in, pictures_in, recipe_from
from relook.parts.station.server import Outage, Server
from relook.parts.station.stills import WatchedFolder
from relook.parts.station.teaching import teach
from relook.photos.cameras import CameraFault, LiveCamera, open_camera
from relook.platform import outbound, webhook_signing
from relook.platform.backends.local.files import write_whole
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.store import SqliteStore
from relook.platform.errors import BadInput
from relook.platform.inputs import Name, explain
from relook.platform.outbound import RefusedAddress
from relook.samples.cell import Cell

log = logging.getLogger("relook.parts.station")

CELL_EVERY_S = 1  # slow enough to watch


@dataclass(frozen=True)
class Options:
    """The options of `relook station`, whose help describes them."""

    references: Path | None
    camera: str
    size: str
    folder: Path | None
    cell: bool
    teach: int | None
    trigger: str | None
    part: str
    lot: str
    name: str
    mm_per_px: float | None
    zones: Path | None
    policy: Path | None
    planner: str
    server: str
    webhook: str
    data: Path
    keep_mb: int
    host: str
    port: int
    count: int | None
    once: bool
    simulate: int | None
    seed: int
    as_json: bool


def run(options: Options) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        _check_options(options)
        with ExitStack() as stack:
            if options.simulate:
                _simulate(options, options.simulate, _planner(options, stack))
            else:
                _inspect(options, stack)
    except (CameraFault, Outage, RefusedAddress) as error:
        stop(error)


def _check_options(options: Options) -> None:
    if sum(map(bool, (options.camera, options.folder, options.cell, options.simulate))) != 1:
        raise BadInput("Say where the parts come from, with one of --camera, --folder, --cell and --simulate.")
    if options.cell or options.simulate:
        if options.references or options.zones or options.mm_per_px:
            raise BadInput("The simulated cell brings its own references and scale.")
    elif not options.references and not (options.server and options.part):
        raise BadInput("Name a folder with 1 to 10 pictures of good parts, or a part type with --server and --part.")
    if options.teach and not (options.camera and options.references):
        raise BadInput("--teach needs --camera, and a folder to put the references in.")
    if options.folder and not options.folder.is_dir():
        raise BadInput(f"There is no folder {options.folder} to watch.")
    if options.once and not options.folder:
        raise BadInput("--once goes with --folder.")
    if options.server and not options.simulate and not os.environ.get("RELOOK_KEY"):
        raise BadInput("Set RELOOK_KEY to a key of that server's: the part after # in a link from `relook invite`.")
    for url in filter(None, (options.server, options.webhook)):
        outbound.parse(url)


def _simulate(options: Options, parts: int, planner: Planner) -> None:
    scored = simulation.simulate(parts, options.seed, overrides_in(options.policy), planner)
    if options.as_json:
        return typer.echo(scored.model_dump_json())
    title = f"{parts} parts, seed {options.seed}"
    typer.echo(f"{title:<24}{'station':>9}{'one shot':>10}")
    for name, once in scored.one_shot:
        form = ".2f" if name == "captures_per_part" else ".1%"
        typer.echo(f"{name.replace('_', ' '):<24}{getattr(scored, name):>9{form}}{once:>10{form}}")
    return None


def _inspect(options: Options, stack: ExitStack) -> None:
    name = _valid_name("--name", options.name or socket.gethostname())
    desk = Desk(options.lot and _valid_name("--lot", options.lot))
    keep_bytes = None if options.server else options.keep_mb * 1_000_000
    folder = options.data / "simulated" if options.cell else options.data  # or they would go up with real parts
    journal = stack.enter_context(closing(Journal(folder, keep_bytes)))
    feed = _feed(options, journal, stack)
    outlets: list[Gate | Link] = []  # where results go; the page shows the trouble of each
    desk.takes_orders = not options.folder
    desk.serial_takes = not (options.folder or _comes_by_itself(feed))
    station = Station(name, _part_name(options, feed), Recipe(()), journal, _planner(options, stack))
    if options.webhook:
        gate = stack.enter_context(closing(Gate(options.webhook, _webhook_secret(options.data))))
        outlets.append(gate)
        station.listeners.append(gate)
    station.listeners.append(lambda result: typer.echo(result.model_dump_json()))
    start_page_and_keys = partial(
        _start_page_and_keys, options, station, desk, feed, lambda: [each.trouble for each in outlets], stack
    )

    with desk.occupied():
        if options.teach and options.references and isinstance(feed, CameraFeed):
            start_page_and_keys()  # early, since its page shows where the camera points
            teach(feed.camera, options.references, options.teach, desk)
        own = _own_recipe(options, feed)
        if options.server:
            link = Link(Server(options.server, _server_key()), journal, station.part, own)
            outlets.append(link)
            station.recipe = link.first_recipe()
            station.held_lots = link.held_lots
            ending = threading.Event()
            stack.enter_context(_in_thread(lambda: link.keep_up(station, ending), ending.set))
        elif own:
            station.recipe = own
        _log_calibration(options, station.part, station.recipe)
    if not options.teach:
        start_page_and_keys()
    run_feed(feed, station, desk, options.count)


def _feed(options: Options, journal: Journal, stack: ExitStack) -> Feed:
    if options.cell:
        every_s = 0 if options.count else CELL_EVERY_S
        return CellFeed(Cell(options.seed), None if options.trigger == "key" else every_s)
    if options.folder:
        return FolderFeed(WatchedFolder(options.folder, journal.seen), options.once)
    camera = stack.enter_context(closing(open_camera(options.camera, _size(options.size))))
    return CameraFeed(camera, options.trigger == "rest" if options.trigger else not isinstance(camera, LiveCamera))


def _part_name(options: Options, feed: Feed) -> str:
    if isinstance(feed, CellFeed):
        return _valid_name("--part", options.part or f"Simulated {feed.cell.shape.name}")
    return _valid_name("--part", options.part or (options.references or Path()).resolve().name)


def _own_recipe(options: Options, feed: Feed) -> Recipe | None:
    if isinstance(feed, CellFeed):
        return simulation.recipe_of(feed.cell, overrides_in(options.policy))
    if options.references is None:
        return None
    return recipe_from(options.references, options.zones, options.policy, options.mm_per_px)


def _comes_by_itself(feed: Feed) -> bool:
    """Whether parts are taken without a key press."""
    if isinstance(feed, CameraFeed):
        return feed.on_rest
    return isinstance(feed, CellFeed) and feed.every_s is not None


def _log_calibration(options: Options, part: str, recipe: Recipe) -> None:
    own = options.references and not recipe.setup
    names = [path.name for path in pictures_in(options.references)] if options.references and own else None
    log.info("%s: %s", part, calibration_of(recipe, names).message)
    if recipe.setup:
        log.info("The references, zones, scale and thresholds are the server's (setup %d).", recipe.setup)


def _planner(options: Options, stack: ExitStack) -> Planner:
    if options.planner == "rules":
        return RULES
    required_settings()
    options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    counts = stack.enter_context(closing(SqliteStore(options.data / "model-calls.sqlite")))
    return ModelPlanner(Advisor.counting_in(counts))


def _start_page_and_keys(
    options: Options, station: Station, desk: Desk, feed: Feed, troubles: Callable[[], list[str]], stack: ExitStack
) -> None:
    import uvicorn

    from relook.web.station import create_station_app

    listen = ListenOptions(options.host, options.port, url="", phone=False, cert=None, key=None).checked()
    listener = listener_on(stack.enter_context(open_socket(listen)), listen, DataFolder(options.data))
    url = listener.url
    key = os.environ.get("RELOOK_STATION_KEY") or (secrets.token_urlsafe(32) if listener.is_exposed else "")
    app = create_station_app(station, desk, feed, url=url, key=key, troubles=troubles, server=options.server)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2))
    stack.enter_context(_in_thread(lambda: server.run([listener.socket]), lambda: setattr(server, "should_exit", True)))
    log.info("The live page is at %s/%s", url, f"#{key}" if key else "")
    _listen_to_keys(desk)
    for each in (signal.SIGINT, signal.SIGTERM):  # from a thread, since the interrupted one may hold the desk's locks
        earlier_handler = signal.signal(each, lambda *_: threading.Thread(target=desk.stop).start())
        stack.callback(signal.signal, each, earlier_handler)


def _listen_to_keys(desk: Desk) -> None:
    if desk.takes_orders:
        log.info("Enter takes a part. Type or scan a serial first, or `lot NAME`. Ctrl+C stops.")
    # Unbuffered, since Python cannot exit while a thread waits on a buffered stdin.
    lines = (line.decode(errors="replace") for line in io.FileIO(0, closefd=False))
    keys = partial(read_keys, lines, desk, scripted=not os.isatty(0))
    threading.Thread(target=keys, name="keys", daemon=True).start()


@contextmanager
def _in_thread(work: Callable[[], None], end: Callable[[], None]) -> Iterator[None]:
    thread = threading.Thread(target=work, daemon=True)  # so that a second Ctrl+C need not wait for it
    thread.start()
    try:
        yield
    finally:
        end()
        thread.join()


def _server_key() -> str:
    """The key in RELOOK_KEY, which may also hold a whole personal link."""
    return os.environ["RELOOK_KEY"].strip().rpartition("#")[2]


def _webhook_secret(folder: Path) -> str:
    """The secret from RELOOK_WEBHOOK_SECRET, or else one that is made once and kept in the folder."""
    path = folder / "webhook-secret"
    if not (secret := os.environ.get("RELOOK_WEBHOOK_SECRET")):
        if not path.exists():
            write_whole(path, webhook_signing.new_secret().encode(), folder)
        log.info("Webhooks are signed with the secret in %s.", path)
        secret = path.read_text().strip()
    try:
        webhook_signing.signed_headers(secret, "", b"", 0)
    except ValueError:
        raise BadInput("The webhook's secret must be whsec_ and then base64.") from None
    return secret


def _size(text: str) -> tuple[int, int] | None:
    if not text:
        return None
    sides = re.fullmatch(r"([1-9][0-9]{1,4})x([1-9][0-9]{1,4})", text)
    if not sides:
        raise BadInput("--size is a width and a height, such as 1920x1080.")
    return int(sides[1]), int(sides[2])


def _valid_name(option: str, text: str) -> str:
    try:
        return TypeAdapter[str](Name).validate_python(text)
    except ValidationError as error:
        raise BadInput(f"{option}: {explain(error)}") from None
