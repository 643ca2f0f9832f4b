"""A disk that fills up. Its size is simulated, but SQLite's refusal is real."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from relook.admin.disk_watch import DiskWatch
from relook.platform.backends.local.disk import RESERVE
from relook.platform.backends.local.folder import DataFolder, UnusableFolder
from relook.platform.backends.store import Item, Key, Put
from tests.support.scenes import shot

GB = 10**9


@pytest.fixture
def leave_free(monkeypatch):
    return lambda free: monkeypatch.setattr(shutil, "disk_usage", lambda _: (100 * GB, 100 * GB - free, free))


def health(relook):
    response = relook.http.get("/healthz")
    return response.status_code, response.json()["status"]


def test_administrators_are_warned_first_and_can_still_get_out_when_photos_are_refused(relook, leave_free):
    watch, view = DiskWatch(relook.backend), relook.with_baseline()
    relook.invite("Lead", "admin", email="lead@example.com")
    technician = relook.post("/people", {"name": "Tech"})
    seen = []
    for free in (50 * GB, GB, GB, GB // 20):
        leave_free(free)
        watch.look()
        seen.append((*health(relook), len(relook.mail()), "--photo-days" in relook.browser(relook.key).get("/").text))
    assert seen == [(200, "ok", 0, False), *[(200, "disk_low", 1, True)] * 2, (503, "disk_full", 2, True)]
    assert "--photo-days" not in relook.browser(technician["key"]).get("/").text

    assert relook.upload(relook.begin(view), shot(1)).status_code == 507
    assert relook.post(f"/people/{technician['person']['id']}/revoke")["revoked"]
    assert relook.finished(relook.call("DELETE", f"/subjects/{view['subject_id']}"))["status"] == "done"


def test_the_reserve_is_given_up_for_a_record_and_made_again_when_there_is_room(relook, leave_free, monkeypatch):
    store, watch, reserve = relook.backend.store, DiskWatch(relook.backend), relook.root / RESERVE
    watch.look()
    store._db.execute("PRAGMA max_page_count = 1")  # which stops at the present size
    unlink, large = Path.unlink, Item(Key("large", "one"), "x" * 300_000)

    def make_room(path):
        unlink(path)
        store._db.execute("PRAGMA max_page_count = 100000")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", make_room)
        store.transact([Put(large)])
    assert store.get(large.key) == large
    for free, is_kept in ((GB // 20, False), (50 * GB, True)):
        leave_free(free)
        watch.look()
        assert reserve.exists() == is_kept


def test_a_start_on_a_full_disk_frees_the_reserve_and_blames_no_other_server(relook, leave_free, monkeypatch):
    folder = DataFolder(relook.root)
    DiskWatch(relook.backend).look()
    leave_free(0)
    folder.create()
    assert not (relook.root / RESERVE).exists()
    with folder.locked():
        assert [path.stat().st_size for path in relook.root.glob("server.lock*")] == [0]
        with pytest.raises(UnusableFolder, match="Another relook server"), folder.locked():
            pass
    (relook.root / "server.lock").unlink()
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **more: _Full(connect(":memory:", **more)))
    with pytest.raises(sqlite3.OperationalError, match="full"), folder.locked():
        pass


class _Full:
    """A connection to a database that has no room."""

    def __init__(self, connection):
        connection.execute("PRAGMA max_page_count = 1")
        self.close, self.execute = connection.close, lambda _: connection.execute("CREATE TABLE t (c)")
