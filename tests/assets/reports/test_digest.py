from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from relook.admin.sweep import sweep
from relook.platform.access import authenticate
from relook.platform.backends import utc_now
from relook.platform.backends.local.mail import Mailer
from relook.platform.records import save
from relook.platform.records.people import Profile
from tests.assets.reports.planted import plant_check


@pytest.fixture
def lead(relook):
    relook.ahead = timedelta(hours=36 - utc_now().hour)  # about noon, so that no test straddles midnight
    return relook.invite("Lead", "review", email="lead@example.com")


def test_one_mail_a_day_tells_each_reader_of_their_own_sites(relook, lead):
    relook.invite("North", "review", email="north@example.com", site="North")
    relook.invite("East", "review", email="east@example.com", site="East")
    relook.invite("Technician", "capture", email="camera@example.com")
    logged = plant_check(relook.backend, relook.add_subject("Fence", site="North"), "logged")
    plant_check(relook.backend, relook.add_subject("Tank", site="South"))
    relook.later(hours=1)
    assert not relook.digests()

    relook.ahead += timedelta(days=1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sweep, [relook.backend] * 4))
    for _ in range(3):
        relook.later(hours=1)
    everything, north = sorted(relook.digests(), key=lambda mail: mail.address)
    assert (everything.address, north.address) == ("lead@example.com", "north@example.com")
    assert f"Changes logged without a review: 1\n  - Fence: http://localhost/checks/{logged.id}" in north.text
    assert "== South ==\nChecks finished: 1\nUnchanged: 1" in everything.text
    assert "South" not in north.text

    relook.later(days=1)
    assert len(relook.digests()) == 2  # there was nothing


def test_days_that_were_missed_are_made_up_for_in_one_mail(relook, lead, monkeypatch):
    view = relook.add_subject()
    plant_check(relook.backend, view)
    with monkeypatch.context() as outage:
        outage.setattr(Mailer, "notify", lambda *_: 1 / 0)
        relook.later(days=1)
        plant_check(relook.backend, view)
        relook.later(days=2)
    relook.later(minutes=31)
    [mail] = relook.digests()
    assert "Checks finished: 2" in mail.text


def test_what_is_overdue_is_told_until_the_reader_stops_the_mail(relook, lead):
    relook.add_subject(interval_days=1)
    save(relook.backend.store, Profile(person_id=authenticate(relook.backend, lead.key).person.id, mail_language="es"))
    relook.later(days=2)
    lead.call("PUT", "/digest/mail", {"wanted": False})
    relook.later(days=1)
    [mail] = relook.digests()
    assert "Vistas vencidas ahora: 1" in mail.text
    assert lead.get("/digest")["sites"][0]["overdue_views"] == 1


def test_the_page_shows_a_days_digest(relook, lead):
    check = plant_check(relook.backend, relook.add_subject("Fence", site="North"), "logged")
    assert check.id in lead.request("GET", "/reports").text
    assert check.id not in lead.request("GET", "/reports?day=2020-01-01").text
    assert check.id not in relook.invite("South", "review", site="South").request("GET", "/reports").text
    assert relook.invite("Technician", "capture").request("GET", "/reports").status_code == 403


def test_a_past_days_digest_marks_what_is_counted_now(relook, lead):
    relook.add_subject(interval_days=1)
    relook.ahead += timedelta(days=3)
    assert "<strong>1</strong>Views overdue now" in lead.request("GET", "/reports?day=2020-01-01").text
