"""The process behind `relook station`: the inspection loop, and threads for its page, keys, outlets and server."""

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

from relook.cli.common import require_extra, stop
from relook.cli.model import required_settings
from relook.cli.network import ListenOptions, listener_on, open_socket
from relook.model.calls import Advisor
from relook.parts.station import simulation
from relook.parts.station.calibration import calibration_of
from relook.parts.station.desk import Desk, read_keys
from relook.parts.station.executor import RULES
from relook.parts.station.feeds import CameraFeed, CellFeed, Feed, FolderFeed, run_feed, teach
from relook.parts.station.inbox import WatchedFolder
from relook.parts.station.journal import Journal
from relook.parts.station.line import Station
from relook.parts.station.link import Link
from relook.parts.station.outlets import Broker, MqttPublisher, Webhook
from relook.parts.station.planning import ModelPlanner, Planner
from relook.parts.station.recipe import Recipe, RecipeOptions, pictures_in, recipe_from
from relook.parts.station.server import Outage, Server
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
    limit: float | None
    defects: Path | None
    planner: str
    server: str
    webhook: str
    modbus: str
    mqtt: str
    data: Path
    keep_mb: int
    host: str
    port: int
    count: int | None
    once: bool
    simulate: int | None
    seed: int
    as_json: bool

    @property
    def for_recipe(self) -> RecipeOptions:
        return RecipeOptions(self.zones, self.policy, self.mm_per_px, self.limit, self.defects)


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
        if options.references or options.zones or options.mm_per_px or options.defects:
            raise BadInput("The simulated cell brings its own references and scale.")
    elif not options.references and not (options.server and options.part):
        raise BadInput("Name a folder with 1 to 200 pictures of good parts, or a part type with --server and --part.")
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
    if options.modbus:
        _modbus_address(options.modbus)
        require_extra("modbus", "--modbus")
    if options.mqtt:
        Broker.parse(options.mqtt)
        require_extra("mqtt", "--mqtt")


def _simulate(options: Options, parts: int, planner: Planner) -> None:
    scored = simulation.simulate(parts, options.seed, options.for_recipe.overrides(), planner)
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
    keep_bytes = None if options.server else options.keep_mb * 1_000_000
    folder = options.data / "simulated" if options.cell else options.data  # or they would go up with real parts
    journal = stack.enter_context(closing(Journal(folder, keep_bytes)))
    feed = _feed(options, journal, stack)
    station = Station(name, _part_name(options, feed), Recipe(()), journal, _planner(options, stack))
    desk = _desk(options, station, feed)
    outlets = _connect_outlets(options, station, desk, stack)
    start_page_and_keys = partial(
        _start_page_and_keys, options, station, desk, feed, lambda: [each.trouble for each in outlets], stack
    )

    with desk.occupied():
        if options.teach and options.references and isinstance(feed, CameraFeed):
            start_page_and_keys()  # early, since its page shows where the camera points
            teach(feed.camera, options.references, options.teach, desk)
        own = _own_recipe(options, feed)
        if options.server:
            outlets.append(_link_to_server(options, station, own, stack))
        elif own:
            station.recipe = own
        station.recipe.load()
        _log_calibration(station)
    if not options.teach:
        start_page_and_keys()
    run_feed(feed, station, desk, options.count)


def _desk(options: Options, station: Station, feed: Feed) -> Desk:
    """The desk, with the lot of --lot, or else the one that was last typed for this part type."""
    journal, note = station.journal, f"lot {station.part}"
    given = options.lot and _valid_name("--lot", options.lot)
    if given:
        journal.keep_note(note, "")
    desk = Desk(given or journal.note(note), partial(journal.keep_note, note))
    desk.takes_orders = not options.folder
    desk.serial_takes = not (options.folder or _comes_by_itself(feed))
    log.info("Lot %s.", desk.lot)
    return desk


def _connect_outlets(
    options: Options, station: Station, desk: Desk, stack: ExitStack
) -> list[Webhook | MqttPublisher | Link]:
    """Sends results wherever the options say. Returns the outlets whose trouble the page shows."""
    outlets: list[Webhook | MqttPublisher | Link] = []
    if options.modbus:
        from relook.parts.station.modbus import Handshake, ModbusServer

        handshake, address = Handshake(station, desk), _modbus_address(options.modbus)
        stack.enter_context(closing(ModbusServer(handshake, *address)))
        station.listeners.append(handshake.on_result)
        log.info("Modbus TCP is at %s:%d.", *address)
    if options.mqtt:
        publisher = MqttPublisher(Broker.parse(options.mqtt), os.environ.get("RELOOK_MQTT_PASSWORD", ""))
        outlets.append(stack.enter_context(closing(publisher)))
        station.listeners.append(publisher)
        station.heartbeat_listeners.append(publisher.heartbeat)
    if options.webhook:
        webhook = Webhook(options.webhook, _webhook_secret(options.data))
        outlets.append(stack.enter_context(closing(webhook)))
        station.listeners.append(webhook)
    station.listeners.append(lambda result: typer.echo(result.model_dump_json()))
    return outlets


def _link_to_server(options: Options, station: Station, own: Recipe | None, stack: ExitStack) -> Link:
    link = Link(Server(options.server, _server_key()), station.journal, station.part, own)
    station.recipe = link.first_recipe()
    link.follow_holds(station)
    for follow in (link.keep_up, link.keep_following_holds):
        ending = threading.Event()
        stack.enter_context(_in_thread(partial(follow, station, ending), ending.set))
    return link


def _feed(options: Options, journal: Journal, stack: ExitStack) -> Feed:
    if options.cell:
        every_s = 0 if options.count else CELL_EVERY_S
        return CellFeed(Cell(options.seed), None if options.trigger == "key" else every_s)
    if options.folder:
        return FolderFeed(WatchedFolder(options.folder, journal), options.once)
    camera = stack.enter_context(closing(open_camera(options.camera, _size(options.size))))
    return CameraFeed(camera, options.trigger == "rest" if options.trigger else not isinstance(camera, LiveCamera))


def _part_name(options: Options, feed: Feed) -> str:
    if isinstance(feed, CellFeed):
        return _valid_name("--part", options.part or f"Simulated {feed.cell.shape.name}")
    return _valid_name("--part", options.part or (options.references or Path()).resolve().name)


def _own_recipe(options: Options, feed: Feed) -> Recipe | None:
    if isinstance(feed, CellFeed):
        return simulation.recipe_of(feed.cell, options.for_recipe.overrides())
    if options.references is None:
        return None
    return recipe_from(pictures_in(options.references), options.for_recipe)


def _comes_by_itself(feed: Feed) -> bool:
    """Whether parts are taken without a key press."""
    if isinstance(feed, CameraFeed):
        return feed.on_rest
    return isinstance(feed, CellFeed) and feed.every_s is not None


def _log_calibration(station: Station) -> None:
    recipe = station.recipe
    log.info("%s: %s", station.part, calibration_of(recipe).message)
    log.info("A score of up to %g passes.", recipe.model.limit)
    if recipe.setup:
        log.info("The references, known defects, zones, scale and limits are the server's (setup %d).", recipe.setup)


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


def _modbus_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and 1 <= int(port) <= 65535):
        raise BadInput("--modbus is a port, or an address and a port, such as 5020 or 192.168.0.10:502.")
    return host.strip("[]") or "127.0.0.1", int(port)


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
