"""Pushing each result to a reject gate, by a webhook or by MQTT."""

import heapq
import json
import logging
import math
import threading
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from relook.messages import Message
from relook.parts.station.reports import ResultMessage
from relook.platform.errors import BadInput
from relook.platform.webhook_signing import send_signed

if TYPE_CHECKING:
    from paho.mqtt.reasoncodes import ReasonCode

log = logging.getLogger(__name__)

PATIENCE_S = 2
# Soon, and then never: a part is past its gate within seconds. For the same reason none outlives the station.
RETRY_AFTER_S = (0.2, 1, 5)
TOO_OLD_S = 30


@dataclass(frozen=True, order=True)
class _Delivery:
    due_s: float
    number: int
    result: ResultMessage = field(compare=False)
    made_s: float
    tries: int = 0


class Webhook:
    """POSTs each result, signed. It sends from a thread of its own, so that a slow receiver delays no part."""

    def __init__(self, url: str, secret: str) -> None:
        self._url, self._secret = url, secret
        self._changed = threading.Condition()
        self._due: list[_Delivery] = []
        self._closing = False
        self.trouble = ""
        self._sender = threading.Thread(target=self._keep_sending, name="webhook")
        self._sender.start()

    def __call__(self, result: ResultMessage) -> None:
        self._queue(_Delivery(now_s := time.monotonic(), result.number, result, now_s))

    def close(self) -> None:
        """Waits until what is queued has been tried."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._sender.join()

    def _queue(self, delivery: _Delivery) -> None:
        with self._changed:
            heapq.heappush(self._due, delivery)
            self._changed.notify()

    def _next(self) -> _Delivery | None:
        with self._changed:
            while self._due or not self._closing:
                wait_s = self._due[0].due_s - time.monotonic() if self._due else None
                if wait_s is not None and wait_s <= 0:
                    return heapq.heappop(self._due)
                self._changed.wait(wait_s)
        return None

    def _keep_sending(self) -> None:
        while delivery := self._next():
            if time.monotonic() - delivery.made_s > TOO_OLD_S:
                log.warning("The webhook for result %d was not sent: the receiver is too slow.", delivery.number)
            else:
                self._send(delivery)

    def _send(self, delivery: _Delivery) -> None:
        result, body = delivery.result, delivery.result.model_dump_json().encode()
        attempt = send_signed(self._url, self._secret, result.id, body, allow_private=True, timeout_s=PATIENCE_S)
        cause = attempt.error or Message("The server answered {status}.", status=attempt.status)
        self.trouble = (
            "" if attempt.delivered else Message("The reject gate's webhook fails. {cause}", cause=Message.of(cause))
        )
        if attempt.delivered:
            return
        if delivery.tries < len(RETRY_AFTER_S):
            due_s = time.monotonic() + RETRY_AFTER_S[delivery.tries]
            self._queue(_Delivery(due_s, delivery.number, result, delivery.made_s, delivery.tries + 1))
        else:
            log.warning("The webhook for result %d was not delivered. %s", delivery.number, cause)


HEARTBEAT_EVERY_S = 1
_KEEP_ALIVE_S = 5  # after one and a half times this without a sign, the broker announces the station as gone
_CONNECT_S = 5
_NOT_READY = json.dumps({"ready": False})


@dataclass(frozen=True)
class Broker:
    """An MQTT broker, and the topic under which a station publishes."""

    host: str
    port: int
    topic: str
    tls: bool
    user: str

    @classmethod
    def parse(cls, url: str) -> Self:
        """From mqtt://[USER@]HOST[:PORT]/TOPIC, or mqtts:// for TLS."""
        malformed = BadInput("--mqtt takes mqtt://HOST[:PORT]/TOPIC, or mqtts:// for TLS. The topic has no + or #.")
        try:
            split = urlsplit(url, allow_fragments=False)
            port = split.port
        except ValueError:
            raise malformed from None
        topic, tls = unquote(split.path).strip("/"), split.scheme == "mqtts"
        if split.scheme not in ("mqtt", "mqtts") or not split.hostname or not topic or set(topic) & set("+#\0"):
            raise malformed
        if split.password:
            raise BadInput("Put the broker's password in RELOOK_MQTT_PASSWORD, where other users cannot see it.")
        return cls(split.hostname, port or (8883 if tls else 1883), topic, tls, unquote(split.username or ""))


class MqttPublisher:
    """Publishes each result to TOPIC/result, and a heartbeat to TOPIC/status.

    Nothing is retained, and nothing is sent again (QoS 0), since a pass that comes late would be taken for another
    part's. So a result that the broker misses is silence.
    """

    def __init__(self, broker: Broker, password: str) -> None:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        self._topic, self._heartbeats, self._heartbeat_s = broker.topic, 0, -math.inf
        self._first_answer = threading.Event()
        self.trouble = ""
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda _client, _data, _flags, code, _properties: self._on_answer(code)
        client.on_connect_fail = client.on_disconnect = lambda *_: self._on_lost()
        client.will_set(f"{broker.topic}/status", _NOT_READY)
        client.reconnect_delay_set(1, 5)
        if broker.user:
            client.username_pw_set(broker.user, password)
        if broker.tls:
            client.tls_set()
        client.connect_async(broker.host, broker.port, _KEEP_ALIVE_S)
        client.loop_start()
        if not self._first_answer.wait(_CONNECT_S):
            self._on_lost()

    def __call__(self, result: ResultMessage) -> None:
        if not self._publish("result", result.model_dump_json()):
            log.warning("Result %d was not published: the MQTT broker is away.", result.number)

    def heartbeat(self) -> None:
        """Says that the inspection loop is alive, at most once a second."""
        if (now_s := time.monotonic()) - self._heartbeat_s >= HEARTBEAT_EVERY_S:
            self._heartbeats, self._heartbeat_s = self._heartbeats + 1, now_s
            self._publish("status", json.dumps({"ready": True, "heartbeat": self._heartbeats}))

    def close(self) -> None:
        self._publish("status", _NOT_READY)
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def _publish(self, subtopic: str, payload: str) -> bool:
        """Whether the message was handed to a connection."""
        return self._client.is_connected() and not self._client.publish(f"{self._topic}/{subtopic}", payload).rc

    def _on_answer(self, code: "ReasonCode") -> None:
        if code.is_failure:
            self._set_trouble(Message("The MQTT broker refuses the station: {cause}.", cause=code))
        else:
            self._set_trouble("")

    def _on_lost(self) -> None:
        self._set_trouble(self.trouble or Message("The MQTT broker cannot be reached, so no result is published."))

    def _set_trouble(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.warning("%s", trouble or "The MQTT broker is back.")
        self.trouble = trouble
        self._first_answer.set()
