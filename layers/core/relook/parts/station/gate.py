"""The webhook that drives a reject gate. It is sent from a thread of its own, so a slow receiver delays no part."""

import heapq
import logging
import threading
import time
from dataclasses import dataclass, field

from relook.messages import Message
from relook.parts.station.reports import ResultMessage
from relook.platform.webhook_signing import send_signed

log = logging.getLogger(__name__)

PATIENCE_S = 2
# Soon, and then never: a part is past its gate within seconds. For the same reason none outlives the station.
RETRY_AFTER_S = (0.2, 1, 5)
TOO_OLD_S = 30


@dataclass(frozen=True, order=True)
class _Delivery:
    due_s: float
    number: int
    told: ResultMessage = field(compare=False)
    made_s: float
    tries: int = 0


class Gate:
    def __init__(self, url: str, secret: str) -> None:
        self._url, self._secret = url, secret
        self._changed = threading.Condition()
        self._due: list[_Delivery] = []
        self._closing = False
        self.trouble = ""
        self._sender = threading.Thread(target=self._keep_sending, name="webhook")
        self._sender.start()

    def __call__(self, told: ResultMessage) -> None:
        self._queue(_Delivery(now_s := time.monotonic(), told.number, told, now_s))

    def close(self) -> None:
        """What is queued is still tried."""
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
        told, body = delivery.told, delivery.told.model_dump_json().encode()
        attempt = send_signed(self._url, self._secret, told.id, body, allow_private=True, timeout_s=PATIENCE_S)
        cause = attempt.error or Message("The server answered {status}.", status=attempt.status)
        self.trouble = (
            "" if attempt.delivered else Message("The reject gate's webhook fails. {cause}", cause=Message.of(cause))
        )
        if attempt.delivered:
            return
        if delivery.tries < len(RETRY_AFTER_S):
            due_s = time.monotonic() + RETRY_AFTER_S[delivery.tries]
            self._queue(_Delivery(due_s, delivery.number, told, delivery.made_s, delivery.tries + 1))
        else:
            log.warning("The webhook for result %d was not delivered. %s", delivery.number, cause)
