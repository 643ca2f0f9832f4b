"""Running for a while with the clock a year ahead, and then with the right time."""

from contextlib import contextmanager
from datetime import timedelta

import pytest

from relook.admin.clock import watch_clock
from relook.admin.people import owner_link
from relook.admin.retention import run_retention
from tests.support.client import Client, path_of
from tests.support.scenes import dark, shot


@contextmanager
def a_year_ahead(relook):
    relook.ahead += timedelta(days=365)
    watch_clock(relook.backend)
    yield
    relook.later()
    relook.ahead -= timedelta(days=365)
    watch_clock(relook.backend)


def test_a_new_link_ends_keys_from_the_future_and_works_itself(relook):
    with a_year_ahead(relook):
        lost = relook.post("/people", {"name": "Round"})
        phone, link = relook.browser(lost["key"]), f"/people/{lost['person']['id']}/link"
        renewed_ahead = relook.post(link)["key"]
    assert relook.browser(renewed_ahead).get("/api/session").is_success
    found = relook.post(link)["key"]
    keys = (lost["key"], renewed_ahead, found)
    assert [Client(relook.http, key).request("GET", "/api/session").status_code for key in keys] == [401, 401, 200]
    assert (phone.get("/api/session").status_code, relook.browser(found).get("/api/session").status_code) == (401, 200)


def test_access_that_was_given_in_the_future_ends_as_early_as_was_meant(relook):
    with a_year_ahead(relook):
        keys = (relook.invite("Visitor", "capture", days=1).key, owner_link(relook.backend).key)
    for days, status in ((0, 200), (2, 401)):
        relook.later(days=days)
        assert [Client(relook.http, key).request("GET", "/api/session").status_code for key in keys] == [status] * 2


def test_views_fall_due_and_mail_webhooks_and_retention_go_on(relook, receiver):
    relook.invite("Reviewer", "review", email="review@example.com")
    view = relook.with_baseline(name="Inspected", interval_days=7)
    inspected_at = relook.view(view)["inspected_at"]
    with a_year_ahead(relook):
        assert relook.check(shot(1), view)["outcome"] == "unchanged"
        new = relook.add_subject("New", interval_days=7, policy={"review": {"refusals_in_a_row": 1}})
        relook.check(dark(1), new)
        relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": ["check.finished"]})
        run_retention(relook.backend, None)
    assert relook.view(view)["inspected_at"] == inspected_at
    digests, unmatched = len(relook.digests()), relook.check(b"no photo")
    relook.run_for(days=9)
    relook.later()
    assert len(relook.items("/due")) == 2
    assert len(relook.digests()) == digests + 1
    assert relook.mail()[-1].subject.startswith("Overdue")
    assert len(receiver.received) == 1
    assert (run_retention(relook.backend, None), relook.get(f"/checks/{unmatched['id']}")["photos_expired"]) == (
        1,
        True,
    )


@pytest.mark.parametrize("has_run_before", [True, False])
def test_nothing_is_deleted_early(relook, has_run_before):
    kept_for, view = timedelta(days=30), relook.add_subject()
    relook.check(b"no photo", view)
    relook.check(b"no photo of anything")
    unsent, browser = relook.begin(view), relook.browser(relook.key)
    if has_run_before:
        run_retention(relook.backend, kept_for)
    with a_year_ahead(relook):
        for _ in range(30):
            assert run_retention(relook.backend, kept_for) == 0
            relook.ahead += timedelta(hours=1)
    assert relook.get(f"/checks/{unsent['id']}")["status"] == "awaiting_upload"
    assert browser.get("/api/session").is_success
    for days, deleted in ((0, 0), (9, 1), (23, 1)):
        relook.run_for(days)
        assert run_retention(relook.backend, kept_for) == deleted


def test_after_a_long_pause_photos_expire_on_time_again(relook):
    relook.check(b"from before the pause")
    relook.ahead += timedelta(days=365)
    assert run_retention(relook.backend, None) == 0
    relook.check(b"from after the pause")
    relook.run_for(days=9)
    assert run_retention(relook.backend, None) == 2


def test_checks_from_the_future_do_not_hide_the_newest_real_one(relook):
    view = relook.add_subject(interval_days=7)
    first = relook.check(shot(0), view, captured_at="2020-01-01T00:00:00Z")
    with a_year_ahead(relook):
        ahead = [relook.check(photo, view) for photo in (shot(1), b"no photo")]
    newest = relook.check(dark(1), view)
    expected = [check["id"] for check in (newest, first, *reversed(ahead))]
    listed, cursor = [], ""
    while cursor is not None:
        page = relook.get(f"{path_of(view)}/checks?limit=1&cursor={cursor}")
        listed, cursor = listed + page["items"], page["cursor"]
    assert [check["id"] for check in listed] == expected
    assert relook.items("/round")[0]["next_step"]["check_id"] == newest["id"]
    assert relook.get(f"{path_of(view)}/wear")["points"] == []
