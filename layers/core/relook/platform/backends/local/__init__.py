"""The backend on one machine, in one folder: SQLite, files, pools of threads, and SMTP or an outbox."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from relook.platform.backends import Backend, DiskSpace, utc_now
from relook.platform.backends.blobs import EXPIRING
from relook.platform.backends.local import disk
from relook.platform.backends.local.blobs import FileBlobs
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Mailer, Smtp
from relook.platform.backends.local.store import SqliteStore
from relook.platform.backends.local.threads import PoolRunner, PoolWorkers

MAX_WORKERS = 4  # each may hold a large photo in memory


@dataclass(frozen=True, eq=False)
class LocalBackend(Backend):
    blobs: FileBlobs
    notifier: Mailer
    runner: PoolRunner
    workers: PoolWorkers
    folder: DataFolder = field(kw_only=True)

    def expire_blobs(self) -> None:
        for name, life in EXPIRING.items():
            self.blobs.delete_older(name, self.now() - life)

    def disk_space(self) -> DiskSpace:
        return disk.space_at(self.folder.root)


@contextmanager
def open_local(
    folder: DataFolder,
    run_check: Callable[[Backend, str], None],
    *,
    smtp: Smtp | None = None,
    now: Callable[[], datetime] = utc_now,
    isolated: bool = False,
) -> Iterator[LocalBackend]:
    """Opens the backend of an existing data folder. `run_check` takes one check through its stages."""
    folder.require()
    runner = PoolRunner(lambda check_id: run_check(backend, check_id), min(MAX_WORKERS, os.cpu_count() or 1))
    workers = PoolWorkers(lambda routine, payload: routine.run(backend, payload))
    with closing(SqliteStore(folder.root / "records.sqlite")) as store, closing(runner), closing(workers):
        backend: LocalBackend = LocalBackend(
            store=store,
            blobs=FileBlobs(folder.root / "blobs", folder.scratch, folder.url_secret()),
            notifier=Mailer(folder.root / "outbox", folder.scratch, smtp),
            runner=runner,
            workers=workers,
            signer=folder.signing_key(),
            public_url=folder.public_url(),
            now=now,
            isolated=isolated,
            folder=folder,
        )
        yield backend
