"""The sweep: all that happens because time has passed. Run it every minute or so; two at once do no harm."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile
from typing import TypeVar

from relook.admin.fan_out import fan_out_events
from relook.admin.observed_time import observed_ago
from relook.admin.sites import resume_merges
from relook.assets.lapses import announce_lapses
from relook.assets.moving import REQUEST_S, resume_moves, run_steps
from relook.assets.owner_mail import claim_unmailed_finding, mail_owners
from relook.assets.reports.digest import send_digests
from relook.checks.progress import STUCK_AFTER, was_decided
from relook.checks.records.checks import Check, Status, notes_on
from relook.checks.records.photos import upload_key
from relook.checks.review_mail import claim_due_review, mail_reviews
from relook.checks.running import fail_stage
from relook.checks.stages.asking import stop_waiting
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import NoRoom
from relook.platform.records import Clock, Timer, load, save, scan
from relook.platform.records.data_format import migrate
from relook.platform.records.tasks import TASK_TIMERS, TaskTimer
from relook.platform.tasks.starting import handle_due_task, resume_task
from relook.programme.counting import counting_steps
from relook.programme.inspection_routes import resume_routes

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_RESTARTS = 3  # of one stage; a photo that keeps killing its worker goes to a person
LONGEST_PAUSE = timedelta(hours=6)
SLOWEST_UPLOAD = timedelta(days=1)  # one that began just before its form expired
UNSENT_KEPT_FOR = timedelta(days=30)  # a check whose photo never came. A phone that was away longer begins it again


def sweep(backend: Backend) -> None:
    with suppress(NoRoom):
        migrate(backend.store)
    _for_each(backend, _due_checks(backend, "checks"), _handle_due_check)
    mail_reviews(backend, filter(None, _for_each(backend, _due_checks(backend, "reviews"), claim_due_review)))
    mail_owners(backend, filter(None, _for_each(backend, _due_checks(backend, "owners"), claim_unmailed_finding)))
    _for_each(backend, _due_tasks(backend), handle_due_task)
    backend.expire_blobs()
    for chore in (
        resume_merges,
        resume_moves,
        resume_routes,
        announce_lapses,
        fan_out_events,
        count_inspections,
        send_digests,
    ):
        try:
            chore(backend)
        except Exception:
            log.exception("The sweep could not %s", chore.__name__)


def count_inspections(backend: Backend) -> None:
    run_steps(backend, counting_steps(backend), REQUEST_S)


def resume_unfinished(backend: Backend) -> None:
    """Restarts every unfinished check and task now, since a local runner forgets them when the server stops."""
    _for_each(backend, (timer.check_id for timer in scan(backend.store, Timer, Timer.all("checks"))), _handle_due_check)
    _for_each(backend, (timer.task_id for timer in scan(backend.store, TaskTimer, TASK_TIMERS)), resume_task)


def _due_checks(backend: Backend, clock: Clock) -> Iterable[str]:
    """The ids of the checks whose timer on this clock has run out."""
    now, timers = backend.now(), scan(backend.store, Timer, Timer.all(clock))
    return (timer.check_id for timer in takewhile(lambda timer: timer.at <= now, timers))


def _due_tasks(backend: Backend) -> Iterable[str]:
    now, timers = backend.now(), scan(backend.store, TaskTimer, TASK_TIMERS)
    return (timer.task_id for timer in takewhile(lambda timer: timer.at <= now, timers))


def _for_each(backend: Backend, ids: Iterable[str], action: Callable[[Backend, str], T]) -> list[T]:
    """The action's result for each id. One that fails is logged, and does not stop the others."""
    results = []
    for each in list(ids):
        try:
            results.append(action(backend, each))
        except Conflict:
            continue  # it is moving, which is all that the sweep wants
        except Exception:
            log.exception("The sweep could not deal with %s in %s", each, action.__name__)
    return results


def _handle_due_check(backend: Backend, check_id: str) -> None:
    """Acts on a check whose timer has run out: it waits for a second shot or for its upload, or it is stuck."""
    check, now = load(backend.store, Check, Check.at(check_id)), backend.now()
    if check.wake_at is None:
        return
    if check.status is Status.AWAITING_SHOT:
        if check.wake_at <= now:
            stop_waiting(backend, check, "no second shot came")
    elif not check.events and not backend.blobs.exists(upload_key(check.id)):
        _wait_for_upload(backend, check)
    else:
        _restart(backend, check)


def _wait_for_upload(backend: Backend, check: Check) -> None:
    """Sets the timer of a check whose photo has not come, or in the end deletes it. A fresh form resets the timer."""
    now, delete_at = backend.now(), check.upload_until + UNSENT_KEPT_FOR
    if now >= delete_at and check.upload_until <= observed_ago(backend, UNSENT_KEPT_FOR):
        save(backend.store, delete=[check, *notes_on(backend.store, check.id)])
    elif now > check.upload_until + SLOWEST_UPLOAD:
        save(backend.store, check.but(wake_at=max(delete_at, now + LONGEST_PAUSE)))
    else:
        pause = min(max(STUCK_AFTER, now - check.created_at), LONGEST_PAUSE)
        save(backend.store, check.but(wake_at=now + pause))


def _restart(backend: Backend, check: Check) -> None:
    if check.restarts >= MAX_RESTARTS:
        cause = Message("it was started {n} times and never finished", n=check.restarts + 1)
        fail_stage(backend, check.id, check.stage, cause)
        check = load(backend.store, Check, check.key)
    if was_decided(check):
        backend.runner.resume(check.id)
    # A check that only waits its turn behind others has not failed.
    restarts = check.restarts + backend.runner.start(check.id)
    pause = min(STUCK_AFTER * 2 ** min(check.restarts, 8), LONGEST_PAUSE)
    save(backend.store, check.but(restarts=restarts, wake_at=backend.now() + pause))
