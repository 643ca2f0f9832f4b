"""How parts come to the station. A feed's `tick` waits a moment for one, and says whether more may come."""

import itertools
import logging
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from relook.messages import Message
from relook.parts.records.part_types import MAX_GOOD_PARTS
from relook.parts.records.results import Act
from relook.parts.station.desk import Desk, Order
from relook.parts.station.executor import Inspection, no_operator
from relook.parts.station.inbox import WatchedFolder
from relook.parts.station.line import Station
from relook.parts.station.recipe import Recipe
from relook.photos.cameras import Camera, CameraFault, EndOfVideo, LiveCamera, VideoCamera
from relook.platform.errors import BadInput, TooLate
from relook.platform.folders import is_picture
from relook.policy.parts import ABSENT
from relook.policy.station import StationPolicy
from relook.samples.cell import Cell
from relook.vision.arrays import Floats, Image, grey, shrunk

log = logging.getLogger(__name__)

TICK_S = 0.05
_SERIAL_LENGTH = 120
_REST_PX = 160
_NOISE_LEVELS = 12  # far above what is left of sensor noise at that size


class Feed(Protocol):
    @property
    def view(self) -> Image | None:
        """What the camera sees now, where that can be shown."""

    @property
    def trouble(self) -> str: ...

    def tick(self, station: Station, desk: Desk) -> bool: ...


@dataclass
class _BaseFeed:
    trouble: str = field(default="", init=False)

    @property
    def view(self) -> Image | None:
        return None

    def _set_trouble(self, trouble: str) -> None:
        if trouble and trouble != self.trouble:
            log.warning("%s", trouble)
        self.trouble = trouble


@dataclass
class FolderFeed(_BaseFeed):
    """Parts that arrive as files. A file's name is its part's serial."""

    folder: WatchedFolder
    once: bool = False  # end when the folder has nothing new

    def tick(self, station: Station, desk: Desk) -> bool:
        began_s = time.monotonic()
        try:
            arrival = self.folder.next()
            self.trouble = self.folder.warning
        except CameraFault as fault:  # a share that has dropped out may come back
            self._set_trouble(str(fault))
            return not desk.stopping.wait(1)
        if arrival is None:
            desk.stopping.wait(TICK_S + 3 * (time.monotonic() - began_s))  # a full folder must not take a whole core
            return self.folder.busy or not self.once
        order = desk.own_order()
        serial = order.serial or "".join(filter(str.isprintable, arrival.path.stem)).strip()[:_SERIAL_LENGTH]
        with desk.occupied():
            station.record(*station.inspect(arrival.camera), replace(order, serial=serial), arrival.stamp)
        return True


class RestDetector:
    """Tells when something has come to rest in view.

    Each frame is compared with the one at which stillness began, so that slow creep counts as motion.
    """

    def __init__(self) -> None:
        self._still_frame: Floats | None = None
        self._since_s, self._announced = 0.0, False

    def came_to_rest(self, frame: Image, now_s: float, policy: StationPolicy) -> bool:
        """True once for each time that the view moves and then stays still."""
        small = _small(frame)
        if self._still_frame is None or _moved_share(self._still_frame, small) > policy.moving_share:
            self._still_frame, self._since_s, self._announced = small, now_s, False
        elif not self._announced and now_s - self._since_s >= policy.rest_s:
            self._announced = True
            return True
        return False

    def ignore(self, frame: Image) -> None:
        """Takes this view as announced already."""
        self._still_frame, self._announced = _small(frame), True


def _small(frame: Image) -> Floats:
    return cv2.blur(grey(shrunk(frame, _REST_PX)), (3, 3)).astype(np.float32)


def _moved_share(before: Floats, after: Floats) -> float:
    """The share of the view that moved. A lamp's flicker or a change of exposure alone is no motion."""
    if before.shape != after.shape:
        return 1.0
    gain = (before.mean() + 1) / (after.mean() + 1)
    return float(np.mean(np.abs(before - gain * after) > _NOISE_LEVELS))


@dataclass
class CameraFeed(_BaseFeed):
    """Parts under a camera or in a video, taken on an order or when they come to rest."""

    camera: VideoCamera
    on_rest: bool
    _rest: RestDetector = field(default_factory=RestDetector)

    @property
    def view(self) -> Image | None:
        return self.camera.latest

    def tick(self, station: Station, desk: Desk) -> bool:
        live = isinstance(self.camera, LiveCamera)
        if order := desk.next_order(0 if self.on_rest else TICK_S):
            _serve(station, desk, self.camera, order, attended=live)
        elif live or self.on_rest:
            try:
                frame = self.camera.capture()
                self._set_trouble("")
            except EndOfVideo:
                return False
            except CameraFault as fault:
                self._set_trouble(str(fault))
                return True
            if self.on_rest and self._rest.came_to_rest(
                frame, self.camera.now_s, station.recipe.settings.policy.station
            ):
                self._take_at_rest(station, desk, attended=live)
        return True

    def _take_at_rest(self, station: Station, desk: Desk, *, attended: bool) -> None:
        with desk.occupied():
            inspection, recipe = _inspect(station, desk, self.camera, attended=attended)
            if inspection.reason != ABSENT.reason:  # taking a part away also ends in rest
                station.record(inspection, recipe, desk.own_order())
        if inspection.frame is not None and any(step.act is Act.INSTRUCT for step in inspection.steps):
            self._rest.ignore(inspection.frame.working)  # the operator's hand brought no new part


@dataclass
class CellFeed(_BaseFeed):
    """Parts from the simulated cell."""

    cell: Cell
    every_s: float | None  # None to wait for orders
    _due_s: float = 0

    def tick(self, station: Station, desk: Desk) -> bool:
        left_s = TICK_S if self.every_s is None else self._due_s - time.monotonic()
        order = desk.next_order(max(0, min(TICK_S, left_s)))
        if order or left_s <= 0:
            self._due_s = time.monotonic() + (self.every_s or 0)
            self.cell.next_part()
            _serve(station, desk, self.cell.camera, order or desk.own_order(), attended=False)
        return True


def run_feed(feed: Feed, station: Station, desk: Desk, most: int | None = None) -> None:
    """The inspection loop. It ends when the feed does, when the desk is stopped, or after `most` parts."""
    try:
        while not desk.stopping.is_set() and station.taken != most:
            station.heartbeat()
            if not feed.tick(station, desk):
                break
    finally:
        desk.close()


def teach(camera: Camera, folder: Path, parts: int, desk: Desk) -> None:
    """Adds pictures of good parts to a folder with the station's own camera, so that they have its light and view."""
    folder.mkdir(parents=True, exist_ok=True)
    if (had := sum(map(is_picture, folder.iterdir()))) + parts > MAX_GOOD_PARTS:
        raise BadInput(f"{folder} holds {had} pictures, and a part type has at most {MAX_GOOD_PARTS} references.")
    paths = (folder / f"good-{number:02}.png" for number in itertools.count(1))
    free_paths = (path for path in paths if not path.exists())
    for number in range(1, parts + 1):
        instruction = Message("Put good part {number} of {parts} in view.", number=number, parts=parts)
        if not desk.ask(instruction, None, or_order=True):
            raise BadInput(f"Stopped before all the good parts were taken. Those so far are in {folder}.")
        next(free_paths).write_bytes(cv2.imencode(".png", camera.capture())[1].tobytes())


def _serve(station: Station, desk: Desk, camera: Camera, order: Order, *, attended: bool) -> None:
    try:
        with desk.occupied():  # until it is written, so that the page never shows the last part's pass for this one
            result = station.record(*_inspect(station, desk, camera, attended=attended), order)
    except Exception:
        order.result.set_exception(TooLate("The station has stopped."))
        raise
    order.result.set_result(result)


def _inspect(station: Station, desk: Desk, camera: Camera, *, attended: bool) -> tuple[Inspection, Recipe]:
    wait_s = station.recipe.settings.policy.station.operator_wait_s
    return station.inspect(camera, partial(desk.ask, wait_s=wait_s) if attended else no_operator)
