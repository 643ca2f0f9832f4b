"""A station on a line: a real Modbus client and a real Mosquitto, both on loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from queue import Queue

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pymodbus.client import ModbusTcpClient

from relook.parts.station import modbus, outlets
from relook.parts.station.desk import Desk
from relook.parts.station.feeds import CellFeed, run_feed
from relook.parts.station.modbus import Handshake, ModbusServer
from relook.parts.station.outlets import Broker, MqttPublisher
from relook.platform.errors import BadInput
from tests.support.client import PATIENCE_S, until
from tests.support.parts import GOOD, STAINED, camera_over, recipe, station_in, take
from tests.support.server import RELOOK

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
SIGNALS = ("ready", "busy", "pass", "fail", "held")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Belt:
    """Each part arrives only when the test lets it, so the station is busy until then. An error is raised."""

    def __init__(self):
        self.arrivals, self.camera, self._number = Queue(), None, 0
        self.reset, self.controls = lambda: None, frozenset()

    def next_part(self):
        self.camera, self._number = self, self._number + 1

    def capture(self):
        return camera_over(self.arrivals.get(timeout=PATIENCE_S), self._number).capture()


@pytest.fixture
def line(tmp_path):
    """A running station, its belt, and a PLC that is connected to it."""
    with station_in(tmp_path) as station:
        desk, belt, port = Desk("L1"), Belt(), free_port()
        handshake = Handshake(station, desk)
        station.listeners.append(handshake.on_result)

        def run():
            with suppress(BadInput):
                run_feed(CellFeed(belt, every_s=None), station, desk)

        with closing(ModbusServer(handshake, "127.0.0.1", port)), ModbusTcpClient("127.0.0.1", port=port) as plc:
            (loop := threading.Thread(target=run)).start()
            until(lambda: signals(plc) == {"ready"})
            yield station, belt, plc
            desk.stop()
            loop.join()


def signals(plc):
    return {name for name, bit in zip(SIGNALS, plc.read_discrete_inputs(0, count=5).bits, strict=False) if bit}


def verdict_on(truth, belt, plc):
    assert not plc.write_coil(0, True).isError()
    assert signals(plc) - {"held"} == {"busy"}  # the last part's verdict is gone with the trigger's own answer
    belt.arrivals.put(truth)
    until(lambda: "busy" not in signals(plc))
    return signals(plc)


def test_a_plc_triggers_parts_and_reads_each_verdict_with_its_part_number(line):
    station, belt, plc = line
    plc.write_register(0, 4711)
    assert verdict_on(GOOD, belt, plc) == {"ready", "pass"}
    word, heartbeat, *result = plc.read_input_registers(0, count=7).registers
    assert (word, result) == (0b101, [1, 1, 4711, round(1000 * station.recent[0].score), 920])
    assert verdict_on(STAINED, belt, plc) == {"ready", "fail"}
    assert plc.read_input_registers(2, count=3).registers == [2, 2, 0]
    plc.write_coil(1, True)
    assert (signals(plc), plc.read_coils(0, count=2).bits[:2]) == ({"ready"}, [False, False])
    until(lambda: plc.read_input_registers(1).registers != [heartbeat])
    with pytest.raises(BadInput, match="Cannot serve Modbus"):
        ModbusServer(None, "127.0.0.1", plc.comm_params.port)


def test_a_held_lot_an_old_verdict_and_a_missed_trigger_never_read_as_a_pass(line):
    station, belt, plc = line
    assert verdict_on(GOOD, belt, plc) == {"ready", "pass"}
    station.held_lots = frozenset({"l1"})
    assert (signals(plc), plc.read_input_registers(3).registers) == ({"ready", "fail", "held"}, [3])
    station.held_lots = frozenset()

    plc.write_coil(0, True)
    assert plc.write_coil(0, True).isError()  # a second part, while the first is in hand
    plc.write_coil(1, True)
    belt.arrivals.put(GOOD)
    until(lambda: "busy" not in signals(plc))
    assert (station.recent[0].passed, signals(plc)) == (True, {"ready", "fail"})

    assert verdict_on(GOOD, belt, plc) == {"ready", "pass"}
    station.recipe = replace(recipe(), policy={"station": {"result_valid_s": 1e-9}})
    assert signals(plc) == {"ready"}


def test_a_stalled_or_crashed_loop_stops_the_heartbeat_and_fails_the_part(line, monkeypatch):
    station, belt, plc = line

    def full_disk(*_):
        raise BadInput("The disk is full.")

    assert verdict_on(GOOD, belt, plc) == {"ready", "pass"}
    monkeypatch.setattr(station.journal, "add", full_disk)
    monkeypatch.setattr(modbus, "HEARTBEATS_PER_S", 1e6)
    plc.write_coil(0, True)
    until(lambda: belt._number == 2)
    assert plc.read_input_registers(1).registers == plc.read_input_registers(1).registers
    belt.arrivals.put(GOOD)
    until(lambda: signals(plc) == {"fail"})
    assert plc.write_coil(0, True).isError()


@contextmanager
def mosquitto(folder, port, *, anonymous=True):
    if not MOSQUITTO:
        pytest.skip("needs Mosquitto")
    (config := folder / "mosquitto.conf").write_text(
        f"listener {port} 127.0.0.1\nallow_anonymous {str(anonymous).lower()}\n"
    )

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL) as broker:
        try:
            until(answers)
            yield
        finally:
            broker.kill()


@contextmanager
def subscribed(port):
    """Gives a function that waits for the next message, as its topic and its JSON."""
    client, messages, ready = Client(CallbackAPIVersion.VERSION2), Queue(), threading.Event()
    client.on_message = lambda _client, _data, message: messages.put((message.topic, json.loads(message.payload)))
    client.on_subscribe = lambda *_: ready.set()
    client.connect("127.0.0.1", port)
    client.subscribe("line/1/#", qos=1)
    client.loop_start()
    assert ready.wait(PATIENCE_S)
    try:
        yield lambda: messages.get(timeout=PATIENCE_S)
    finally:
        client.disconnect()
        client.loop_stop()


def test_mqtt_never_retains_or_repeats_a_pass_and_says_when_the_station_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(outlets, "HEARTBEAT_EVERY_S", 0)
    port = free_port()
    with station_in(tmp_path) as station:
        with mosquitto(tmp_path, port):
            publisher = MqttPublisher(Broker.parse(f"mqtt://127.0.0.1:{port}/line/1"), "")
            station.listeners.append(publisher)
            station.heartbeat_listeners.append(publisher.heartbeat)
            with subscribed(port) as next_message:
                result = take(station, GOOD)
                assert next_message() == ("line/1/result", result.model_dump(mode="json"))
            with subscribed(port) as next_message:  # a retained pass would come first
                station.heartbeat()
                assert next_message() == ("line/1/status", {"ready": True, "heartbeat": 1})
        until(lambda: "cannot be reached" in publisher.trouble)
        assert take(station, GOOD).passed
        with mosquitto(tmp_path, port), subscribed(port) as next_message, closing(publisher):
            until(lambda: not publisher.trouble)
            station.heartbeat()
            assert next_message() == ("line/1/status", {"ready": True, "heartbeat": 2})  # and not the missed pass
            publisher._client.socket().shutdown(socket.SHUT_RDWR)  # as when the station's process dies
            assert next_message() == ("line/1/status", {"ready": False})


def test_a_broker_that_refuses_the_station_is_named(tmp_path):
    with mosquitto(tmp_path, port := free_port(), anonymous=False):
        publisher = MqttPublisher(Broker.parse(f"mqtt://nobody@127.0.0.1:{port}/line"), "wrong")
        with closing(publisher):
            assert publisher.trouble == "The MQTT broker refuses the station: Not authorized."


def test_the_command_takes_a_trigger_by_modbus_and_publishes_the_result(tmp_path):
    with mosquitto(tmp_path, broker := free_port()), subscribed(broker) as next_message:
        port = free_port()
        options = f"--cell --trigger key --port 0 --modbus {port} --mqtt mqtt://127.0.0.1:{broker}/line/1".split()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen([*RELOOK, "station", *options], cwd=tmp_path, **quiet) as station:
            try:
                assert next_message()[1]["ready"]
                with ModbusTcpClient("127.0.0.1", port=port) as plc:
                    plc.write_register(0, 12)
                    plc.write_coil(0, True)
                    result = next(body for topic, body in iter(next_message, None) if topic == "line/1/result")
                    until(lambda: "busy" not in signals(plc))
                    assert (result["serial"], signals(plc)) == ("12", {"ready", "pass" if result["passed"] else "fail"})
            finally:
                station.terminate()
        assert station.returncode == 0
        assert {"ready": False} in (body for _, body in iter(next_message, None))
