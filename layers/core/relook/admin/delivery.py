"""Sending a webhook's due deliveries. It runs in a worker, since a receiver may be slow."""

import random
import time
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from relook.admin.records import Delivery, DeliveryStatus, DeliveryTimer, Try, Webhook
from relook.messages import Message
from relook.platform.backends import Backend, Needs, Routine
from relook.platform.backends.store import MAX_WRITES, Conflict
from relook.platform.errors import NotFound
from relook.platform.records import find, load, save, scan

# After each failed try. In all about three days, which outlasts a weekend's outage.
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 300, 600, 840, 1200, 1440))
JITTER = 0.1  # so that what failed together is not tried together, and in the same order, again
DELIVERY_KEPT_FOR = timedelta(days=14)
SENDING = timedelta(minutes=2)  # a try that has left no trace by then was cut off, and is repeated
RUN_S = 45  # how long one run sends; the next sweep starts another
MOST_UNANSWERED = 3  # tries in a row; the rest of a backlog then fails once, without a time-out for each
MOST_TRIES_SHOWN = 20
NOT_TRIED = Message("It was not sent, since the server had just failed to answer others.")
NO_SECRET = Message("It was not sent, since the webhook has no secret. Make a new one.")


def next_due(backend: Backend, webhook_id: str) -> DeliveryTimer | None:
    """The timer of the webhook's earliest delivery, if it is due."""
    first = next(scan(backend.store, DeliveryTimer, DeliveryTimer.all(webhook_id)), None)
    return first if first and first.at <= backend.now() else None


def _deliver(backend: Backend, webhook_id: str) -> str:
    ends_s, unanswered = time.monotonic() + RUN_S, 0
    while time.monotonic() < ends_s and not backend.workers.stopping:
        webhook = find(backend.store, Webhook, Webhook.at(webhook_id))  # each time, so that deleting it stops this
        with suppress(Conflict, NotFound):  # another run has this one
            if webhook and webhook.deleted:
                _purge(backend, webhook)
            elif webhook and (timer := next_due(backend, webhook_id)):
                if tried := _handle_due(backend, webhook, timer, send=unanswered < MOST_UNANSWERED):
                    unanswered = 0 if tried.status else unanswered + 1
            else:
                break
    return ""


deliver = Routine(f"{__name__}:deliver", Needs.PLAIN, _deliver)


def _handle_due(backend: Backend, webhook: Webhook, timer: DeliveryTimer, *, send: bool) -> Try | None:
    """Tries a pending delivery and returns that try, or deletes one that has been kept long enough."""
    delivery = load(backend.store, Delivery, Delivery.at(webhook.id, timer.delivery_id))
    if delivery.wake_at != timer.at:
        return None
    if delivery.status is not DeliveryStatus.PENDING:
        save(backend.store, delete=[delivery])
        return None
    save(backend.store, delivery.but(wake_at=backend.now() + SENDING))  # whoever moves the timer does the sending
    tried = _send(backend, webhook, delivery) if send else Try(at=backend.now(), status=0, error=NOT_TRIED)
    save(backend.store, _with_try(load(backend.store, Delivery, delivery.key), tried))
    return tried


def _send(backend: Backend, webhook: Webhook, delivery: Delivery) -> Try:
    from relook.platform.webhook_signing import send_signed  # the sweep imports this module, and has no httpx

    if not webhook.secret:
        return Try(at=backend.now(), status=0, error=NO_SECRET)
    body = delivery.body.encode()
    attempt = send_signed(webhook.url, webhook.secret, delivery.id, body, allow_private=webhook.allow_private)
    return Try(at=backend.now(), status=attempt.status, error=attempt.error)


def _with_try(delivery: Delivery, tried: Try) -> Delivery:
    """The delivery with this try added, and with its new status and timer."""
    failures = len(delivery.tries)
    delivery = delivery.but(tries=(*delivery.tries, tried)[-MOST_TRIES_SHOWN:])
    if 200 <= tried.status < 300:
        return delivery.but(status=DeliveryStatus.DELIVERED, wake_at=tried.at + DELIVERY_KEPT_FOR)
    if failures >= len(PAUSES):
        return delivery.but(status=DeliveryStatus.FAILED, wake_at=tried.at + DELIVERY_KEPT_FOR)
    return delivery.but(wake_at=tried.at + PAUSES[failures] * random.uniform(1 - JITTER, 1))


def _purge(backend: Backend, webhook: Webhook) -> None:
    """Deletes a batch of a deleted webhook's deliveries or, once none is left, the webhook."""
    deliveries = list(islice(scan(backend.store, Delivery, Delivery.at(webhook.id)), MAX_WRITES // 3))  # with listings
    save(backend.store, delete=deliveries or [webhook])
