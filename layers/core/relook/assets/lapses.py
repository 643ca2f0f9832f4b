"""Announcing each overdue view to the webhooks, once for each time that it falls overdue."""

from contextlib import suppress
from datetime import timedelta
from itertools import islice, takewhile

from relook.assets.records import LAPSE_CLOCK, LAPSES, Lapse, LapseClock
from relook.assets.round import overdue_among
from relook.checks.records.subjects import DUE, DueEntry, View
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import NoRoom
from relook.platform.records import find, save, scan

LOOK_EVERY = timedelta(hours=1)  # a look reads every due view's entry
LAPSES_PER_SWEEP = 200


def announce_lapses(backend: Backend) -> None:
    """For the sweep. A view is announced again only if it has fallen due anew since its last announcement."""
    store, now = backend.store, backend.now()
    clock = find(store, LapseClock, LAPSE_CLOCK)
    if clock and abs(now - clock.looked_at) < LOOK_EVERY:
        return
    told = {(lapse.subject_id, lapse.view_id): lapse for lapse in scan(store, Lapse, LAPSES)}

    def is_news(entry: DueEntry) -> bool:
        last = told.get((entry.subject_id, entry.view_id))
        return last is None or entry.due_at > last.told_at

    due = takewhile(lambda entry: entry.due_at <= now, scan(store, DueEntry, DUE))
    lapsed = list(islice(overdue_among(store, filter(is_news, due), now), LAPSES_PER_SWEEP))
    with suppress(Conflict, NoRoom):  # the next sweep goes on
        for entry in lapsed:
            _announce(backend, entry, told.get((entry.subject_id, entry.view_id)))
        if len(lapsed) < LAPSES_PER_SWEEP:
            save(store, clock.but(looked_at=now) if clock else LapseClock(looked_at=now))


def _announce(backend: Backend, entry: DueEntry, last: Lapse | None) -> None:
    view = find(backend.store, View, View.at(entry.subject_id, entry.view_id))
    if view is None or view.due_at is None or view.due_at > backend.now():  # deleted or inspected meanwhile
        return
    lapse = Lapse(
        subject_id=view.subject_id,
        view_id=view.id,
        view_name=view.name,
        due_at=entry.due_at,
        inspected_at=view.inspected_at,
        told_at=backend.now(),
    )
    save(backend.store, last.but(**dict(lapse)) if last else lapse, unchanged=[view])
