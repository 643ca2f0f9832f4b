"""Moving a subject's records to its new site. Each repeats the site, since that decides who may read it.

They are too many for one transaction. So a `Move` is saved with the subject, and stays until all have followed. If the
work is cut short, the sweep finds the `Move` and goes on.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from relook.checks.owned_records import items_at, key_and_owned, record_in
from relook.checks.records.subjects import MOVES, Move, Subject, in_subject
from relook.platform.backends import Backend, Routine
from relook.platform.backends.store import Conflict, Key, Store
from relook.platform.errors import NoRoom
from relook.platform.records import OwnedKey, Record, find, retrying, save, scan, with_field
from relook.platform.tasks import Needs, Work, task
from relook.programme.inspection_routes import leave_routes

CHECKS_A_STEP = 25  # on AWS each takes some six requests
REQUEST_S = 10  # of work before a request is answered; on AWS the answer is due in 30 s
WORKER_S = 50  # the next sweep starts another run


def new_move(store: Store, subject_id: str) -> Move:
    """The record to save with a subject whose site changes. A move that is under way starts over."""
    move = Move(subject_id=subject_id)
    return (find(store, Move, move.key) or move).but(after=None)


def carry_out_move(backend: Backend, subject_id: str) -> None:
    """Moves as many records as a request has time for, and leaves the rest to a worker."""
    if not run_steps(backend, move_steps(backend.store, subject_id), REQUEST_S):
        backend.workers.start(finish_moves, "")


def resume_moves(backend: Backend) -> None:
    """For the sweep: starts a worker if any move has not ended."""
    if next(scan(backend.store, Move, MOVES), None):
        backend.workers.start(finish_moves, "")


def _finish_moves(backend: Backend, _payload: str) -> str:
    moves = scan(backend.store, Move, MOVES)
    run_steps(backend, (step for move in moves for step in move_steps(backend.store, move.subject_id)), WORKER_S)
    return ""


finish_moves = Routine(f"{__name__}:finish_moves", Needs.PLAIN, _finish_moves)


def run_steps(backend: Backend, steps: Iterator[None], seconds: float) -> bool:
    """Runs steps for this long, and says whether they ended. It stops if the disk is full or another run gets ahead."""
    until_s = time.monotonic() + seconds
    with suppress(Conflict, NoRoom):
        return all(time.monotonic() < until_s and not backend.workers.stopping for _ in steps)
    return False


def move_steps(store: Store, subject_id: str) -> Iterator[None]:
    """Carries out the subject's `Move`, if it has one. It yields whenever it has saved how far it has come."""
    partition = in_subject(subject_id, "")
    while move := find(store, Move, Move(subject_id=subject_id).key):
        if (subject := find(store, Subject, Subject.at(subject_id))) is None:
            save(store, delete=[move])
            return
        if move.after is None:  # its views and findings first
            leave_routes(store, subject_id, except_at=subject.site)
            set_site(store, partition, subject.site, [subject])
        remaining = scan(store, OwnedKey, OwnedKey.all(partition.partition), after=move.after)
        pointers = list(islice(remaining, CHECKS_A_STEP))
        for pointer in pointers:
            for key in key_and_owned(store, Key(pointer.partition, pointer.sort)):
                set_site(store, key, subject.site, [subject])
        if len(pointers) == CHECKS_A_STEP:
            save(store, move.but(after=pointers[-1].key.sort), unchanged=[subject])
        else:
            set_site(store, partition, subject.site, [subject])  # a check that had not moved may have opened a finding
            save(store, delete=[move], unchanged=[subject])
        yield


def set_site(store: Store, key: Key, site: str, unchanged: Sequence[Record] = ()) -> None:
    """Gives this site to every record under a key that has another."""

    def elsewhere() -> list[Record]:
        items = (item for item in items_at(store, key) if '"site":' in item.body)
        records = (record_in(item) for item in items if with_field("site", site) not in item.body)
        return [record for record in records if record and "site" in type(record).model_fields]

    def attempt() -> None:
        while records := elsewhere():  # again, since a check may have opened a review just before it moved
            for record in records:
                save(store, record.but(site=site), unchanged=unchanged)

    retrying(attempt)


@task(Needs.PLAIN)
def move_the_rest(work: Work, subject_id: str) -> None:
    """Takes over a move from data in format 1, where it was queued as a task."""
    retrying(lambda: save(work.backend.store, new_move(work.backend.store, subject_id)))
    carry_out_move(work.backend, subject_id)
