"""A full disk, a long history that moves, and the manual of a deleted job."""

import errno
import os

import pytest

from relook.jobs.manuals.pages import store_manual
from relook.platform.backends.store import Item, Key, Put
from relook.platform.errors import NoRoom
from tests.support.client import until
from tests.support.jobs import Doing
from tests.support.scenes import shot


def test_on_a_full_disk_an_upload_is_refused_and_one_that_was_taken_waits(relook, monkeypatch):
    view, tries = relook.add_subject(), []
    relook.held = True
    taken, refused = relook.send(shot(0), view), relook.begin(view)
    relook.backend.runner.wait_until_idle()

    def full(_):
        tries.append(1)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("relook.platform.backends.local.threads.ROOM_AGAIN_S", 0.01)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", full)
        response, relook.held = relook.upload(refused, shot(1)), False
        relook.backend.runner.start(taken)
        until(lambda: len(tries) > 2)
    assert (response.status_code, "disk is full" in response.text) == (507, True)
    assert relook.settled(taken)["outcome"] == "baseline"
    assert relook.get(f"/checks/{refused['id']}")["status"] == "awaiting_upload"
    assert list(relook.root.glob("scratch/*")) == []


def test_a_full_table_says_so_and_goes_on_once_there_is_room(relook):
    store, large = relook.backend.store, Item(Key("large", "one"), "x" * 300_000)
    store._db.execute("PRAGMA max_page_count = 1")  # which stops at the present size
    with pytest.raises(NoRoom):
        store.transact([Put(large)])
    store._db.execute("PRAGMA max_page_count = 100000")
    store.transact([Put(large)])
    assert store.get(large.key) == large


def test_a_long_history_follows_its_asset_in_the_background(relook, monkeypatch):
    monkeypatch.setattr("relook.assets.moving.CHECKS_A_STEP", 1)
    monkeypatch.setattr("relook.assets.moving.REQUEST_S", -1)
    view = relook.add_subject(site="North")
    checks, south = [relook.begin(view)["id"] for _ in range(4)], relook.invite("South", "capture", site="South")
    relook.call("PATCH", f"/subjects/{view['subject_id']}", {"site": "South"})
    relook.backend.workers.wait_until_idle()
    assert [south.request("GET", f"/api/checks/{each}").status_code for each in checks] == [200] * 4


def test_a_manual_goes_with_the_last_job_that_was_given_it(relook):
    Doing(relook)
    manual = store_manual(relook.backend, ("Lift it.",), "Crates", "upload")
    jobs, kept = [Doing(relook, template_id="crates", manual_id=manual.id) for _ in range(2)], []
    for job in jobs:
        relook.finished(relook.call("DELETE", f"/subjects/{job.id}"))
        listed = relook.request("GET", f"/api/manuals/{manual.id}").is_success
        kept.append((listed, relook.backend.blobs.exists(manual.text_key)))
    assert kept == [(True, True), (False, False)]
