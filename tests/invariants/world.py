"""An installation in memory, in one thread, in which a test says when each walk runs and which write goes wrong."""

from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import strategies as st

from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Review
from relook.checks.running import run_check
from relook.parts.records.results import PartResult
from relook.platform.backends import Backend
from relook.platform.backends.blobs import Blob, MissingBlob, UploadForm
from relook.platform.backends.local.store import SqliteStore
from relook.platform.backends.store import Put
from relook.platform.errors import NoRoom
from relook.platform.records import parse_item

_WATCHED = {"check": Check, "review": Review, "part": PartResult, "baseline": Baseline}


class Killed(BaseException):
    pass


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Fault:
    how: str
    write: int  # how many writes go well first


WAYS = ("killed before", "killed after", "fails", "fails after", "no room", "overtaken")
faults = st.none() | st.builds(Fault, st.sampled_from(WAYS), st.integers(0, 7))


class World:
    """It is its own store, runner and mail server."""

    def __init__(self):
        self.time, self.fault, self.writes = datetime(2030, 1, 1, tzinfo=UTC), None, 0
        self.walks, self.mails = [], []
        self.versions = defaultdict(list)  # of each watched record, as it was written
        self.unjudged = []  # each write of one: the version before, and the new one
        self.table = SqliteStore(":memory:")
        self.get, self.list = self.table.get, self.table.list
        self.backend = Backend(
            store=self,
            blobs=_Blobs(self),
            notifier=self,
            runner=self,
            workers=SimpleNamespace(stopping=False),
            signer=Ed25519PrivateKey.from_private_bytes(bytes(32)),
            public_url="http://localhost",
            now=self.now,
        )

    def now(self):
        self.time += timedelta(milliseconds=1)
        return self.time

    def all(self, kind):
        return [versions[-1] for versions in self.versions.values() if isinstance(versions[-1], kind)]

    def latest(self, key):
        return self.versions[key][-1] if key in self.versions else None

    @contextmanager
    def under(self, fault):
        """What follows a call inside this runs only if the call was acknowledged."""
        self.fault = fault
        try:
            with suppress(Failure, NoRoom):
                yield
        except Killed:
            self.walks.clear()
        finally:
            self.fault = None

    @contextmanager
    def writing(self):
        fault, self.writes = self.fault, self.writes + 1
        self.fault = Fault(fault.how, fault.write - 1) if fault and fault.write else None
        how = fault.how if fault and not fault.write else ""
        if how == "overtaken":
            self.work()
        if before := {"killed before": Killed, "fails": Failure, "no room": NoRoom}.get(how):
            raise before
        yield
        if after := {"killed after": Killed, "fails after": Failure}.get(how):
            raise after

    def transact(self, writes):
        with self.writing():
            self.table.transact(writes)
            for write in writes:
                if isinstance(write, Put) and (kind := _kind_at(write.key)):
                    self.unjudged.append((self.latest(write.key), record := parse_item(kind, write.item)))
                    self.versions[write.key].append(record)

    def work(self):
        while self.walks:
            run_check(self.backend, self.walks.pop())

    def start(self, check_id):
        self.walks.append(check_id)
        return True

    resume = start

    def wake(self, _check_id):
        return False

    def notify(self, mail):
        with self.writing():
            self.mails.append(mail)

    def enrol(self, _address):
        return True

    reaches = enrol


def _kind_at(key):
    return _WATCHED.get(key.sort) or (Baseline if key.sort.startswith("baseline#") else None)


class _Blobs:
    def __init__(self, world):
        self._world, self._kept = world, {}

    def put(self, key, data):
        with self._world.writing():
            self._kept[key] = data

    def get(self, key, version=None):
        if key not in self._kept:
            raise MissingBlob(key)
        return Blob(self._kept[key], "1")

    def exists(self, key):
        return key in self._kept

    def delete(self, key):
        self._kept.pop(key, None)

    def sign_download(self, key, _valid_for):
        return f"/blobs/{key}"

    def sign_upload(self, key, _max_bytes, _valid_for):
        return UploadForm("/uploads", {"key": key})
