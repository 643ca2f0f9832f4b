"""A site's time zone, in its pages, reports, exports, digest and photos' times."""

from datetime import UTC, datetime, timedelta

from relook.platform.backends import utc_now
from tests.assets.reports.planted import pdf_text, plant_check
from tests.assets.reports.test_export import exported, rows_of
from tests.support.assets import loaded
from tests.support.client import path_of
from tests.support.scenes import shot
from tests.web.test_metadata import stamped

YEAR = utc_now().year + 1


def add_site(relook, name, time_zone):
    return relook.post("/sites", {"name": name, "time_zone": time_zone})


def set_clock(relook, moment):
    """Moves the clock, and gives the test a key that has not expired by then."""
    admin = relook.invite("Admin", "admin", days=3650)
    relook.ahead = moment - utc_now()
    relook.key = admin.key


def test_a_zone_is_checked_and_stays_with_its_site(relook):
    site = add_site(relook, "North", "america/new york")
    assert site["time_zone"] == add_site(relook, "north", "Asia/Tokyo")["time_zone"] == "America/New_York"
    path = f"/sites/{site['id']}"
    for wrong in ("Madrid", "EST", "Etc/GMT+5", "../zones"):
        [fault] = relook.request("PATCH", f"/api{path}", {"time_zone": wrong}).json()["fields"]
        assert fault["path"] == ["time_zone"]
        assert "Europe/Madrid" in fault["message"]
    assert relook.call("PATCH", path, {"name": "Works"})["time_zone"] == "America/New_York"
    assert relook.call("PATCH", path, {"name": "North", "time_zone": "Asia/Tokyo"})["time_zone"] == "Asia/Tokyo"
    assert relook.call("PATCH", path, {"time_zone": ""})["time_zone"] == ""


def test_pages_reports_and_exports_give_the_sites_own_day(relook):
    add_site(relook, "West", "America/Los_Angeles"), add_site(relook, "East", "Asia/Tokyo")
    set_clock(relook, datetime(YEAR, 7, 10, 3, 30, tzinfo=UTC))  # the evening of the 9th in the west
    west, east = (relook.add_subject(site, site=site, interval_days=7) for site in ("West", "East"))
    check = plant_check(relook.backend, west)
    plant_check(relook.backend, east)

    due = relook.request("GET", "/due?within_days=7").text
    assert due.index(f">{YEAR}-07-16<") < due.index("East · Main") < due.index(f">{YEAR}-07-17<")
    for page in (f"/checks/{check.id}/replay", path_of(west)):
        assert f">{YEAR}-07-09 20:30 PDT<" in relook.request("GET", page).text
    report = pdf_text(relook.file_of(relook.post("/reports", {})))
    assert f"East Main 10 Jul {YEAR} Unchanged 17 Jul" in report
    assert f"West Main 9 Jul {YEAR} Unchanged 16 Jul" in report
    assert "at 20:30 PDT for" in pdf_text(relook.file_of(relook.post("/reports", {"site": "West"})))

    [row] = rows_of(exported(relook, "checks", local_times=True, until=f"{YEAR}-07-09"))
    assert (row["captured_at"][:16], row["time_zone"]) == (f"{YEAR}-07-09 20:30", "America/Los_Angeles")
    [row] = rows_of(exported(relook, "checks", site="West"))
    assert (row["captured_at"][:16], row["time_zone"]) == (f"{YEAR}-07-10 03:30", "UTC")


def test_the_digest_follows_each_sites_day_when_the_clocks_go_back(relook):
    add_site(relook, "Madrid", "Europe/Madrid"), add_site(relook, "Lima", "America/Lima")
    sunday = max(day for n in range(25, 32) if (day := datetime(YEAR, 10, n, tzinfo=UTC)).weekday() == 6)
    set_clock(relook, sunday - timedelta(hours=12))
    relook.invite("Madrid", "review", email="madrid@example.com", site="Madrid")
    relook.invite("Both", "review", email="both@example.com")
    madrid, lima = (relook.add_subject(site=site) for site in ("Madrid", "Lima"))

    def mails_at(hours, check_of=None):
        """The addresses that have had Sunday's digest, so many hours after Sunday began in UTC."""
        relook.ahead = sunday + timedelta(hours=hours) - utc_now()
        if check_of:
            plant_check(relook.backend, check_of)
        relook.later(seconds=0)
        return {mail.address: mail.text for mail in relook.digests() if str(sunday.date()) in mail.subject}

    # In Madrid that day has 25 hours, from -2 to 23. In Lima it runs from 5 to 29.
    for hours, view in ((-2.1, madrid), (-1.9, madrid), (4.9, lima), (22.9, madrid), (23.1, madrid)):
        assert not mails_at(hours, view)
    assert "Checks finished: 2" in mails_at(23.2)["madrid@example.com"]
    assert list(mails_at(28.9, lima)) == ["madrid@example.com"]
    both = mails_at(29.2)["both@example.com"]
    assert "== Lima ==\nChecks finished: 1" in both
    assert "== Madrid ==\nChecks finished: 2" in both
    assert [site["checks"] for site in relook.get(f"/digest?day={sunday.date()}")["sites"]] == [1, 2]
    assert relook.request("GET", "/api/digest?day=9999-12-31").status_code == 422


def test_a_time_that_names_no_zone_is_read_as_the_sites(relook):
    add_site(relook, "North", "Europe/Madrid")
    views = [relook.add_subject(name, site="North") for name in ("Wall", "Fence", "Gate", "Tank")]
    files = {
        "Wall/a.jpg": stamped(shot(0), "2024:01:15 09:00:00", zone=None),
        "Fence/2024-07-15_090000.jpg": shot(1),
        "Gate/a.jpg": stamped(shot(2), "2024:07:15 09:00:00", zone="-05:00"),
    }
    loaded(relook, files, "baselines")
    relook.check(stamped(shot(3), "2024:07:15 10:00:00", zone=None), views[3])
    times = [relook.items(path_of(view) + "/checks")[0]["captured_at"][:16] for view in views]
    assert times == ["2024-01-15T08:00", "2024-07-15T07:00", "2024-07-15T14:00", "2024-07-15T08:00"]
