"""A demo's sandboxes. Each is a whole installation in a folder of its own, so no query can reach another's records."""

import secrets
import shutil
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from relook.admin.people import NewPerson, admit
from relook.admin.sweep import sweep
from relook.assets import sample_walks
from relook.checks.running import run_check
from relook.platform.access import open_session
from relook.platform.backends import Backend
from relook.platform.backends.local import LocalBackend, open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records.people import Access
from relook.samples import SAMPLES

LIFE = timedelta(hours=1)  # every sample can be walked in a quarter of it
MOST_SANDBOXES = 30
MOST_FOR_ONE_ADDRESS = 5  # a few colleagues behind one router, but one script cannot take them all
CHECKS_AT_ONCE = 2  # among all visitors: each may hold a large photo in memory
_LAST_REQUESTS = timedelta(minutes=1)  # those under way when a sandbox ends may finish


class NoFreeSandbox(Exception):
    """Every sandbox is taken. The message says when to come back."""


@dataclass
class Allowance:
    """What a sandbox may still do."""

    changes: int = 400
    runs: int = 60  # requests that start work: the samples' 25 shots, twice, and some reports
    upload_bytes: int = 60_000_000


@dataclass(eq=False)
class Sandbox:
    backend: LocalBackend
    session: str
    address: str
    ends_at: datetime
    closer: ExitStack
    left: Allowance = field(default_factory=Allowance)


class Sandboxes:
    """The open sandboxes, by their tokens. `lobby` holds the drawn samples, and is the clock."""

    def __init__(self, root: Path, lobby: Backend) -> None:
        self._root, self._lobby = root, lobby
        self._open: dict[str, Sandbox] = {}
        self._changing = threading.Lock()
        self._check_slots = threading.Semaphore(CHECKS_AT_ONCE)

    def find(self, token: str) -> Sandbox | None:
        sandbox = self._open.get(token)
        return sandbox if sandbox and self._lobby.now() < sandbox.ends_at else None

    def open(self, address: str) -> str:
        """Makes a sandbox for a visitor at this IP address, and returns its token."""
        with self._changing:
            from_there = [each for each in self._open.values() if each.address == address]
            if len(self._open) >= MOST_SANDBOXES or len(from_there) >= MOST_FOR_ONE_ADDRESS:
                raise NoFreeSandbox("The demo has no free sandbox just now. Try again within the hour.")
            token = secrets.token_urlsafe(32)
            self._open[token] = self._create(address)
            return token

    def end(self, sandbox: Sandbox) -> None:
        sandbox.ends_at = self._lobby.now()

    def tend(self) -> None:
        """Delete the sandboxes that have ended, and sweep the others."""
        for token, sandbox in list(self._open.items()):
            if self._lobby.now() < sandbox.ends_at + _LAST_REQUESTS:
                sweep(sandbox.backend)
            else:
                self._delete(token)

    def close(self) -> None:
        for token in list(self._open):
            self._delete(token)

    def _delete(self, token: str) -> None:
        with self._changing:
            sandbox = self._open.pop(token)
        sandbox.closer.close()

    def _create(self, address: str) -> Sandbox:
        folder, now = DataFolder(self._root / secrets.token_hex(8)), self._lobby.now
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, folder.root, ignore_errors=True)
            folder.create()
            folder.remember_url(self._lobby.public_url)
            # No SMTP, so its mail stays in its outbox, where the visitor can follow a review's link.
            backend = stack.enter_context(open_local(folder, self._run_check, now=now, isolated=True))
            sample_walks.create_samples(backend)
            for key in (sample_walks.shot_key(sample, shot) for sample in SAMPLES for shot in sample.shots):
                backend.blobs.put(key, self._lobby.blobs.get(key).data)
            visitor = admit(backend, NewPerson(name="Visitor", role=Access.ADMIN))
            return Sandbox(backend, open_session(backend, visitor.key), address, now() + LIFE, stack.pop_all())

    def _run_check(self, backend: Backend, check_id: str) -> None:
        with self._check_slots:
            run_check(backend, check_id)
