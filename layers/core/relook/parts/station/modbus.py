"""A Modbus TCP server, by which a PLC triggers the station and reads its verdict.

Every answer is worked out from the station's state when it is asked for, so no bit can be left standing.
docs/guide/connect-a-line.md has the addresses.
"""

import asyncio
import threading
import time
from concurrent.futures import Future
from dataclasses import astuple, dataclass
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from relook.parts.records.results import PartOutcome
from relook.parts.station.desk import Desk, Order
from relook.parts.station.line import Station
from relook.parts.station.reports import ResultMessage
from relook.platform.errors import BadInput, TooLate

TRIGGER_COIL, CLEAR_COIL = 0, 1
STALLED_AFTER_S = 10  # without a turn of the inspection loop, the station is not ready
HEARTBEATS_PER_S = 2
OUTCOME_CODES = {
    PartOutcome.PASS: 1,
    PartOutcome.REJECT: 2,
    PartOutcome.HOLD: 3,
    PartOutcome.REVIEW: 4,
    PartOutcome.REFUSED: 5,
}
_READ_COILS, _READ_INPUTS, _READ_INPUT_REGISTERS, _WRITE_COILS = 1, 2, 4, (5, 15)  # function codes
_INPUT_REGISTERS = 7
_WORD = 1 << 16


@dataclass(frozen=True)
class Signals:
    """The discrete inputs, in the order of their addresses."""

    ready: bool
    busy: bool
    passed: bool
    failed: bool
    lot_on_hold: bool

    @property
    def as_word(self) -> int:
        return sum(bit << address for address, bit in enumerate(astuple(self)))


class Handshake:
    """What a PLC can ask of the station, and what it sees."""

    def __init__(self, station: Station, desk: Desk) -> None:
        self._station, self._desk, self._lock = station, desk, threading.Lock()
        self._order: Order | None = None  # the latest trigger's
        self._result: ResultMessage | None = None
        self._result_s = 0.0
        self._missed_a_part = False  # a trigger was refused, so no result can be told to be that part's

    def on_result(self, result: ResultMessage) -> None:
        with self._lock:
            self._result, self._result_s = result, time.monotonic()

    def trigger(self) -> bool:
        """Drops the last verdict and orders an inspection. If that is refused, fail stays set until the next one."""
        with self._lock:
            self._result = None
            try:
                self._order, self._missed_a_part = self._desk.order(), False
            except TooLate:
                self._missed_a_part = True
            return not self._missed_a_part

    def clear(self) -> None:
        """Drops the last verdict. The part in hand still fails if a trigger was refused meanwhile."""
        with self._lock:
            self._result, self._missed_a_part = None, self._missed_a_part and self._is_busy()

    def name_next_part(self, number: int) -> None:
        self._desk.label(serial=str(number) if number else "")

    def signals(self) -> Signals:
        with self._lock:
            return self._signals()

    def input_registers(self) -> list[int]:
        """The signals, the heartbeat, and the result's number, outcome, part number, score and limit."""
        with self._lock:
            signals, result = self._signals(), self._valid_result()
        heartbeat = int(HEARTBEATS_PER_S * (self._station.heartbeat_s or 0)) % _WORD
        if result is None:
            return [signals.as_word, heartbeat, 0, 0, 0, 0, 0]
        is_number = result.serial.isdecimal() and int(result.serial) < _WORD
        outcome = PartOutcome.HOLD if result.outcome is PartOutcome.PASS and not signals.passed else result.outcome
        return [
            signals.as_word,
            heartbeat,
            result.number % _WORD,
            OUTCOME_CODES[outcome],
            int(result.serial) if is_number else 0,
            _thousandths(result.score),
            _thousandths(result.limit),
        ]

    def _signals(self) -> Signals:
        station, desk, busy, result = self._station, self._desk, self._is_busy(), self._valid_result()
        turning = station.heartbeat_s is not None and time.monotonic() - station.heartbeat_s < STALLED_AFTER_S
        stopped = desk.stopping.is_set()
        passed = bool(result and result.passed and not station.on_hold(result.lot)) and not stopped
        return Signals(
            ready=turning and not (busy or stopped),
            busy=busy,
            passed=passed,
            failed=stopped or self._missed_a_part or (result is not None and not passed),
            lot_on_hold=station.on_hold(desk.lot),
        )

    def _is_busy(self) -> bool:
        return self._desk.busy or (self._order is not None and not self._order.result.done())

    def _valid_result(self) -> ResultMessage | None:
        fresh = time.monotonic() - self._result_s < self._station.recipe.settings.policy.station.result_valid_s
        return self._result if fresh and not (self._is_busy() or self._missed_a_part) else None


def _thousandths(value: float | None) -> int:
    return 0 if value is None else min(round(1000 * value), _WORD - 1)


class ModbusServer:
    """Serves a handshake under any unit id, from a thread of its own."""

    def __init__(self, handshake: Handshake, host: str, port: int) -> None:
        self._handshake = handshake
        listening: Future[ModbusTcpServer] = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(host, port, listening)], daemon=True)
        self._thread.start()
        try:
            self._server = listening.result()
        except RuntimeError:
            raise BadInput(
                f"Cannot serve Modbus on {host}:{port}. The port may be taken, or need more rights."
            ) from None

    def close(self) -> None:
        self._server.loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    async def _serve(self, host: str, port: int, listening: Future[ModbusTcpServer]) -> None:
        self._closing = asyncio.Event()
        try:
            coils, inputs = ([SimData(0, values=[False] * 16, datatype=DataType.BITS)] for _ in range(2))
            holding = [SimData(0, datatype=DataType.REGISTERS)]
            registers = [SimData(0, count=_INPUT_REGISTERS, datatype=DataType.REGISTERS)]
            device = SimDevice(0, (coils, inputs, holding, registers), action=self._on_request)
            server = ModbusTcpServer(device, address=(host, port))
            await server.serve_forever(background=True)
        except Exception as error:
            listening.set_exception(error)
            return
        listening.set_result(server)
        await self._closing.wait()
        await server.shutdown()

    async def _on_request(
        self, function: int, _start: int, address: int, _count: int, words: list[int], written: list[Any] | None
    ) -> ExcCodes | None:
        """Called before each access, with the words of the table that it is to. A read is answered from those."""
        if written and function in _WRITE_COILS:
            coils = dict(enumerate(written, address))
            if coils.get(CLEAR_COIL):
                self._handshake.clear()
            if coils.get(TRIGGER_COIL) and not self._handshake.trigger():
                return ExcCodes.DEVICE_BUSY
        elif written:
            self._handshake.name_next_part(written[0])
        elif function == _READ_COILS:
            words[0] = 0  # both are commands, which fall back at once
        elif function == _READ_INPUTS:
            words[0] = self._handshake.signals().as_word
        elif function == _READ_INPUT_REGISTERS:
            words[:_INPUT_REGISTERS] = self._handshake.input_registers()
        return None
