"""How parts come to the station. A feed's `tick` waits a moment for one, and says whether more may come."""

import logging
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from relook.parts.records.results import Act
from relook.parts.station.desk import Desk, Order
from relook.parts.station.executor import Inspection, nobody
from relook.parts.station.line import Station
from relook.parts.station.recipe import Recipe
from relook.parts.station.rest import Rest
from relook.parts.station.stills import WatchedFolder
from relook.photos.cameras import Camera, CameraFault, EndOfVideo, LiveCamera, VideoCamera
from relook.platform.errors import TooLate
from relook.policy.parts import ABSENT
from relook.samples.cell import Cell
from relook.vision.arrays import Image

log = logging.getLogger(__name__)

TICK_S = 0.05
_SERIAL_LENGTH = 120


class Feed(Protocol):
    @property
    def view(self) -> Image | None:
        """What the camera sees now, where that can be shown."""

    @property
    def trouble(self) -> str: ...

    def tick(self, station: Station, desk: Desk) -> bool: ...


@dataclass
class _Troubled:
    trouble: str = field(default="", init=False)

    @property
    def view(self) -> Image | None:
        return None

    def _note(self, trouble: str) -> None:
        if trouble and trouble != self.trouble:
            log.warning("%s", trouble)
        self.trouble = trouble


@dataclass
class FolderFeed(_Troubled):
    folder: WatchedFolder
    once: bool = False  # end when the folder has nothing new

    def tick(self, station: Station, desk: Desk) -> bool:
        began_s = time.monotonic()
        try:
            arrival = self.folder.next()
            self._note("")
        except CameraFault as fault:  # a share that has dropped out may come back
            self._note(str(fault))
            return not desk.stopping.wait(1)
        if arrival is None:
            desk.stopping.wait(TICK_S + 3 * (time.monotonic() - began_s))  # a full folder must not take a whole core
            return self.folder.busy or not self.once
        order = desk.own_order()
        serial = order.serial or "".join(filter(str.isprintable, arrival.path.stem)).strip()[:_SERIAL_LENGTH]
        station.record(*station.inspect(arrival.camera), replace(order, serial=serial), arrival.mark)
        return True


@dataclass
class CameraFeed(_Troubled):
    camera: VideoCamera
    on_rest: bool
    _rest: Rest = field(default_factory=Rest)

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
                self._note("")
            except EndOfVideo:
                return False
            except CameraFault as fault:
                self._note(str(fault))
                return True
            if self.on_rest and self._rest.has_come(frame, self.camera.now_s, station.recipe.settings.policy.station):
                self._take_at_rest(station, desk, attended=live)
        return True

    def _take_at_rest(self, station: Station, desk: Desk, *, attended: bool) -> None:
        with desk.occupied():
            inspection, recipe = _inspect(station, desk, self.camera, attended=attended)
            if inspection.reason != ABSENT.reason:  # taking a part away also ends in rest
                station.record(inspection, recipe, desk.own_order())
        if inspection.frame is not None and any(step.act is Act.INSTRUCT for step in inspection.steps):
            self._rest.has_been_taken(inspection.frame)  # the operator's hand brought no new part


@dataclass
class CellFeed(_Troubled):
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
    try:
        while not desk.stopping.is_set() and station.taken != most and feed.tick(station, desk):
            pass
    finally:
        desk.refuse_the_rest()


def _serve(station: Station, desk: Desk, camera: Camera, order: Order, *, attended: bool) -> None:
    try:
        with desk.occupied():  # until it is written, so that the page never shows the last part's pass for this one
            told = station.record(*_inspect(station, desk, camera, attended=attended), order)
    except Exception:
        order.result.set_exception(TooLate("The station has stopped."))
        raise
    order.result.set_result(told)


def _inspect(station: Station, desk: Desk, camera: Camera, *, attended: bool) -> tuple[Inspection, Recipe]:
    wait_s = station.recipe.settings.policy.station.operator_wait_s
    return station.inspect(camera, partial(desk.ask, wait_s=wait_s) if attended else nobody)
