"""Thread pools in place of Step Functions and worker Lambdas. They keep nothing: the records say what is unfinished."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from relook.platform.backends import Needs, Routine
from relook.platform.errors import NoRoom

log = logging.getLogger(__name__)

ROOM_AGAIN_S = 2


class PoolRunner:
    """Runs checks in a pool of threads, and never one check in two at once."""

    def __init__(self, run_check: Callable[[str], None], workers: int) -> None:
        self._run_check = run_check
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="check")
        self._changed = threading.Condition()
        self._wanted: set[str] = set()  # to be run, even if a run is under way
        self._active: set[str] = set()  # queued or running
        self._closed = False

    def start(self, check_id: str) -> bool:
        with self._changed:
            self._wanted.add(check_id)
            if self._closed or check_id in self._active:
                return False
            self._active.add(check_id)
            self._pool.submit(self._work, check_id)
            return True

    def resume(self, check_id: str) -> None:
        self.start(check_id)

    def wake(self, check_id: str) -> bool:
        return False  # no thread waits for a person

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._active)

    def close(self) -> None:
        """Waits for the runs under way. Queued checks are left to the next start."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._pool.shutdown()

    def _work(self, check_id: str) -> None:
        while self._should_run(check_id):
            try:
                self._run_check(check_id)
            except NoRoom:
                self._wait_for_room(check_id)
            except Exception:
                log.exception("Check %s stopped; the sweep will pick it up", check_id)

    def _wait_for_room(self, check_id: str) -> None:
        """Pauses before the check's next try. It blocks its thread, since other checks would fail too."""
        log.warning("Check %s waits, since the disk is full", check_id)
        with self._changed:
            self._wanted.add(check_id)
            self._changed.wait_for(lambda: self._closed, ROOM_AGAIN_S)

    def _should_run(self, check_id: str) -> bool:
        """Whether the check is to be run (again). If not, it is no longer active."""
        with self._changed:
            if check_id in self._wanted and not self._closed:
                self._wanted.remove(check_id)
                return True
            self._active.remove(check_id)
            self._changed.notify_all()
            return False


# Vision work fills a core, and the rest mostly waits for other servers.
_THREADS = {Needs.PLAIN: 3, Needs.VISION: 2, Needs.MODEL: 4}


class PoolWorkers:
    """Runs routines in one pool of threads for each set of libraries."""

    def __init__(self, run: Callable[[Routine, str], str]) -> None:
        self._run = run
        self._pools = {needs: ThreadPoolExecutor(count, thread_name_prefix=needs) for needs, count in _THREADS.items()}
        self._changed = threading.Condition()
        self._queued: set[tuple[str, str]] = set()
        self._unfinished = 0
        self.stopping = False

    def start(self, routine: Routine, payload: str) -> None:
        with self._changed:
            if not self.stopping and (routine.name, payload) not in self._queued:
                self._queued.add((routine.name, payload))
                self._unfinished += 1
                self._pools[routine.needs].submit(self._work, routine, payload)

    def call(self, routine: Routine, payload: str) -> str:
        return self._run(routine, payload)

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._unfinished)

    def close(self) -> None:
        """Waits for the routines under way. Queued ones are left to the next start."""
        with self._changed:
            self.stopping = True
        for pool in self._pools.values():
            pool.shutdown()

    def _work(self, routine: Routine, payload: str) -> None:
        with self._changed:
            self._queued.remove((routine.name, payload))
        try:
            if not self.stopping:
                self._run(routine, payload)
        except Exception:
            log.exception("%s stopped; the sweep will pick it up", routine.name)
        finally:
            with self._changed:
                self._unfinished -= 1
                self._changed.notify_all()
