"""Where the operator, the station's API and the inspection loop meet. They are different threads."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from relook.parts.station.reports import ResultMessage
from relook.platform.errors import TooLate
from relook.platform.inputs import Name, Serial, explain
from relook.platform.records import Value

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """A request to inspect one part."""

    lot: str
    serial: str
    result: Future[ResultMessage] = field(default_factory=Future)


class Desk:
    """The lot, the orders and the operator's instruction. `keep_lot` hears each new lot, to keep it for a restart."""

    def __init__(self, lot: str = "", keep_lot: Callable[[str], None] = lambda _: None) -> None:
        self._lot, self._keep_lot, self.serial = lot, keep_lot, ""
        self.instruction = ""  # what the operator is asked to do right now
        self.takes_orders = True
        self.serial_takes = True  # False where parts come by themselves, and a serial only names the next
        self.stopping = threading.Event()
        self._changed = threading.Condition()
        self._orders: deque[Order] = deque()
        self.busy = False

    @property
    def lot(self) -> str:
        """The present lot. Until one is named, it is today's date."""
        return self._lot or datetime.now().astimezone().date().isoformat()

    def label(self, lot: str | None = None, serial: str | None = None) -> None:
        """Names the lot, which stays until it is changed, or the next part's serial, which is used once."""
        with self._changed:
            if lot and lot != self.lot:  # the page sends the lot with every part, which must not pin today's date
                self._keep_lot(lot)
                self._lot = lot
            self.serial = self.serial if serial is None else serial

    def order(self, lot: str | None = None, serial: str | None = None, *, queued: bool = False) -> Order:
        """Orders an inspection. Only a script's may be `queued`: by its turn, another part may lie in view."""
        with self._changed:
            if not self.takes_orders or self.stopping.is_set():
                raise TooLate("This station takes no part on request.")
            if (self.busy or self._orders) and not queued:
                raise TooLate("The station is busy with another part.")
            self.label(lot, serial)
            self._orders.append(order := self.own_order())
            self._changed.notify()
        return order

    def own_order(self) -> Order:
        """The order for a part that came by itself."""
        with self._changed:
            order, self.serial = Order(self.lot, self.serial), ""
        return order

    def next_order(self, wait_s: float) -> Order | None:
        with self._changed:
            self._changed.wait_for(lambda: self._orders, wait_s)
            self.busy = bool(self._orders)
            return self._orders.popleft() if self._orders else None

    @contextmanager
    def occupied(self) -> Iterator[None]:
        self.busy = True
        try:
            yield
        finally:
            self.busy = False

    def ask(self, instruction: str, wait_s: float | None, *, or_order: bool = False) -> bool:
        """Instructs the operator, and returns whether they confirmed in time. A script confirms with a queued order."""
        log.warning("%s Then press Enter.", instruction)
        with self._changed:
            self.instruction = instruction
            done = self._changed.wait_for(
                lambda: not self.instruction or self.stopping.is_set() or (or_order and bool(self._orders)), wait_s
            )
            if self.instruction and or_order and self._orders:
                self._orders.popleft()
            self.instruction = ""
        return done and not self.stopping.is_set()

    def confirm_instruction(self) -> None:
        with self._changed:
            if not self.instruction:
                raise TooLate("The station is not waiting for you.")
            self.instruction = ""
            self._changed.notify()

    def stop(self) -> None:
        """Asks the loop to stop, once the part in hand is finished."""
        self.stopping.set()
        with self._changed:
            self._changed.notify()

    def close(self) -> None:
        """Stops, and refuses the orders that still wait."""
        self.stop()
        with self._changed:
            while self._orders:
                self._orders.popleft().result.set_exception(TooLate("The station has stopped."))


class Labels(Value):
    """The lot, and the serial of the next part. What is left out stays as it is."""

    lot: Name | None = None
    serial: Serial | None = None


def read_keys(lines: Iterable[str], desk: Desk, *, scripted: bool) -> None:
    """Acts on the lines that a person or a hand scanner types in the terminal.

    `lot NAME` names the lot. Enter takes a part, and so does a serial, unless parts come by themselves.
    """
    for line in map(str.strip, lines):
        try:
            if line.lower().startswith(("lot ", "lot:")):
                desk.label(Labels(lot=line[4:]).lot)
                log.info("Lot %s.", desk.lot)
            elif desk.instruction and not line:
                desk.confirm_instruction()
            elif line and not desk.serial_takes:
                desk.label(serial=Labels(serial=line).serial)
            else:
                desk.order(serial=Labels(serial=line or None).serial, queued=scripted)
        except ValidationError as error:
            log.warning("%s", explain(error))
        except TooLate as refusal:
            log.warning("%s", refusal)
