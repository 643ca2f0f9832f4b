"""A limit on how fast one person or program may change things, which holds across all servers of an installation."""

import threading
from collections import Counter
from functools import partial

from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import find, retrying, save
from relook.platform.records.people import ChangeCount

PERIOD_S = 600
# Three times the checks that two cores finish in a period, and five times the longest round with its second shots.
MOST_CHANGES = 10_000
SHARED_EVERY = 50  # changes; counting each in the store would double the writes, and make clients collide


class TooFast(Exception):
    def __init__(self, wait_s: int) -> None:
        super().__init__("This access has made too many changes of late. Try again in a few minutes.")
        self.wait_s = wait_s


class RateLimiter:
    """One for each server process, which counts by itself and now and then adds its count to the shared one."""

    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._period = 0
        self._counts: Counter[str] = Counter()
        self._spent: set[str] = set()

    def admit(self, backend: Backend, caller: Caller) -> None:
        holder = caller.person.id + caller.review_id  # a forwarded mail cannot use up its reviewer's share
        period, into_s = divmod(int(backend.now().timestamp()), PERIOD_S)
        with self._counting:
            if period > self._period:
                self._period, self._counts, self._spent = period, Counter(), set()
            if holder in self._spent:
                raise TooFast(PERIOD_S - into_s)
            self._counts[holder] += 1
            is_due, spent = self._counts[holder] % SHARED_EVERY == 0, self._spent
        if is_due and retrying(partial(_share, backend, holder, period)) >= MOST_CHANGES:
            spent.add(holder)


def _share(backend: Backend, holder: str, period: int) -> int:
    """Gives the count of all servers."""
    count = find(backend.store, ChangeCount, ChangeCount.at(holder)) or ChangeCount(holder=holder)
    changes = SHARED_EVERY + (count.changes if count.period >= period else 0)
    save(backend.store, count.but(period=max(period, count.period), changes=changes))
    return changes
