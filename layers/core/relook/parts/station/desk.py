"""Where the operator, the station's API and the inspection loop meet. They are different threads."""

import logging
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from relook.parts.station.reports import ResultMessage
from relook.platform.errors import TooLate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """To take one part."""

    lot: str
    serial: str
    result: Future[ResultMessage] = field(default_factory=Future)


class Desk:
    def __init__(self, lot: str = "") -> None:
        self._lot, self.serial = lot, ""
        self.instruction = ""  # what the operator is asked to do right now
        self.takes_orders = True
        self.serial_takes = True  # False where parts come by themselves, and a serial only names the next
        self.stopping = threading.Event()
        self._changed = threading.Condition()
        self._orders: deque[Order] = deque()
        self.busy = False

    @property
    def lot(self) -> str:
        """Until one is named, each day is a lot."""
        return self._lot or datetime.now().astimezone().date().isoformat()

    def label(self, lot: str | None = None, serial: str | None = None) -> None:
        """The lot stays until it is changed. A serial is used once."""
        with self._changed:
            self._lot = lot or self._lot
            self.serial = self.serial if serial is None else serial

    def order(self, lot: str | None = None, serial: str | None = None, *, queued: bool = False) -> Order:
        """An order that had to wait would be taken of some other part, so only a script's may be `queued`."""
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
        """For a part that came by itself."""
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
        """Whether the operator said in time that it is done. A script says so with an order that it queued ahead."""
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

    def carry_on(self) -> None:
        with self._changed:
            if not self.instruction:
                raise TooLate("The station is not waiting for you.")
            self.instruction = ""
            self._changed.notify()

    def stop(self) -> None:
        """The part in hand is finished first."""
        self.stopping.set()
        with self._changed:
            self._changed.notify()

    def refuse_the_rest(self) -> None:
        self.stop()
        with self._changed:
            while self._orders:
                self._orders.popleft().result.set_exception(TooLate("The station has stopped."))
