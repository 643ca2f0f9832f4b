"""Due, on time and missed: what is counted, and that every place which shows it agrees."""

import csv
import io
from collections import Counter
from datetime import UTC, datetime

from relook.programme.needless_reviews import Remedy, remedy_for
from relook.programme.records import Dismissal, MonthTally
from tests.assets.reports.planted import pdf_text, plant_finding
from tests.support.programme import add_route, counts, go_to, inspect, total
from tests.support.scenes import LEFT, shot


def test_a_month_of_rounds_reads_the_same_everywhere(relook):
    go_to(relook, "2031-03-03 08:00")
    kept, skipped = (relook.add_subject(name, "North") for name in ("Boiler", "Pump"))
    alone = relook.add_subject("Tank", "South", interval_days=10)
    ana, ben = (relook.post("/people", {"name": name})["person"]["id"] for name in ("Ana", "Ben"))
    route = add_route(relook, [kept, skipped], site="North", owner_id=ana)
    assert total(relook) == (3, 0, 0, 3)
    for view in (kept, kept, alone):
        inspect(relook, view)
    assert total(relook) == (3, 2, 0, 1)  # before the sweep has tallied them

    go_to(relook, "2031-03-06 08:00")
    inspect(relook, skipped)  # too late for one round, and too early for the next
    relook.call("PATCH", f"/inspection-routes/{route['id']}", {"owner_id": ben})
    go_to(relook, "2031-03-09 15:00")
    inspect(relook, kept)  # a day early
    go_to(relook, "2031-03-17 08:00")
    coverage = relook.get("/overview")["coverage"]
    assert {each["site"]: counts(each) for each in coverage["by_site"]} == {
        "North": (5, 2, 2, 1),
        "South": (2, 1, 1, 0),
    }
    by_person = {each["name"]: counts(each) for each in coverage["by_person"]}
    assert by_person == {"Ana": (2, 1, 1, 0), "Ben": (3, 1, 1, 1), "": (2, 1, 1, 0)}
    assert total(relook.invite("Lead", "review", site="South")) == (2, 1, 1, 0)

    export = relook.file_of(relook.post("/exports", {"table": "inspections", "since": "2031-03-01"}))
    rows = list(csv.DictReader(io.StringIO(export.decode("utf-8-sig"))))
    assert Counter((row["owner"], row["timeliness"]) for row in rows) == {
        (owner, timeliness): 1 for owner in ("Ana", "Ben", "") for timeliness in ("on_time", "missed")
    }
    assert [(each["month_on_time"], each["month_missed"]) for each in relook.get("/digest")["sites"]] == [
        (2, 2),
        (1, 1),
    ]
    assert "North 5 2 2 1 50%" in pdf_text(relook.file_of(relook.post("/reports", {})))
    assert "Inspections in March 2031" in relook.request("GET", "/").text

    go_to(relook, "2031-04-02 08:00")
    months = {each["month"]: counts(each) for each in relook.get("/overview")["coverage"]["by_month"]}
    assert months == {"2031-03": (13, 3, 10, 0)}


def test_nothing_is_counted_for_the_time_before_counting_or_under_a_former_interval(relook):
    go_to(relook, "2030-01-01 08:00", sweep=False)
    neglected, yearly = relook.add_subject("Old", interval_days=7), relook.add_subject("Roof", interval_days=3650)
    inspect(relook, yearly, "2029-01-01 08:00")
    go_to(relook, "2031-03-06 08:00")
    relook.call("PATCH", f"/subjects/{yearly['subject_id']}/views/{yearly['id']}", {"interval_days": 100})
    go_to(relook, "2031-03-07 08:00")
    assert relook.view(neglected)["overdue"]
    assert relook.get("/overview")["coverage"]["by_month"] == []
    go_to(relook, "2031-03-20 08:00")
    assert total(relook) == (2, 0, 2, 0)


def test_a_photo_counts_by_when_it_was_taken_and_a_miss_outlives_a_late_photo(relook):
    go_to(relook, "2031-03-03 08:00")
    offline, late = (relook.add_subject(name, interval_days=7) for name in ("Offline", "Late"))
    go_to(relook, "2031-03-05 08:00", sweep=False)
    inspect(relook, late, "2031-03-05 08:00")
    relook.later()
    assert total(relook) == (2, 0, 2, 0)
    inspect(relook, offline, "2031-03-03 12:00")
    assert total(relook) == (2, 1, 1, 0)


def test_a_photo_that_is_sent_late_takes_back_a_miss_that_it_made_needless(relook):
    go_to(relook, "2031-03-03 08:00")
    view = relook.add_subject(interval_days=7)
    go_to(relook, "2031-03-12 08:00")
    assert total(relook) == (2, 0, 2, 0)
    inspect(relook, view, "2031-03-08 08:00")
    assert total(relook) == (1, 0, 1, 0)


def test_the_tallies_follow_a_move_and_an_erasure(relook):
    go_to(relook, "2031-03-03 08:00")
    view = relook.add_subject("Pump", "North", interval_days=1)
    go_to(relook, "2031-03-06 09:00")
    relook.call("PATCH", f"/subjects/{view['subject_id']}", {"site": "South"})
    for _before_and_after_the_sweep in range(2):
        assert (total(relook, "site=North"), total(relook, "site=South")) == ((0, 0, 0, 0), (3, 0, 3, 0))
        relook.later()
    relook.finished(relook.call("DELETE", f"/subjects/{view['subject_id']}"))
    assert total(relook) == (0, 0, 0, 0)
    assert relook.backend.store.get(MonthTally(month="2031-03", site="South").key) is None


def test_a_photo_in_review_is_on_time_and_its_dismissal_is_a_needless_review(relook):
    go_to(relook, "2031-03-03 08:00")
    view = relook.with_baseline(interval_days=7)
    go_to(relook, "2031-03-10 09:00")
    waiting = relook.check(shot(1, LEFT), view)
    go_to(relook, "2031-03-19 09:00")
    assert total(relook) == (3, 2, 1, 0)
    relook.decide(waiting, confirmed=False)
    assert total(relook) == (3, 2, 1, 0)

    relook.decide(relook.check(shot(2, LEFT), view), confirmed=False)
    (needless,) = relook.get("/overview")["needless_reviews"]
    assert (needless["dismissed"], needless["remedy"]) == (2, "ignore_zone")
    assert f"{view['id']}/zones" in relook.request("GET", "/").text
    go_to(relook, "2031-06-20 09:00", sweep=False)
    assert relook.get("/overview")["needless_reviews"] == []


def test_each_cause_of_needless_reviews_has_its_remedy():
    def remedy(*each):
        return remedy_for([Dismissal(check_id="c", at=datetime.now(UTC), **one) for one in each])

    left, right = ({"cause": "change", "box": (x, 0, x + 0.2, 0.2)} for x in (0, 0.5))
    assert remedy(left, right, left) is Remedy.IGNORE_ZONE
    assert remedy(left, right) is Remedy.WATCH_ZONE
    assert remedy(left) is remedy({"cause": "whole_view"}) is Remedy.ADD_REFERENCE
    assert remedy(left, {"cause": "drift"}) is Remedy.NEW_BASELINE
    assert remedy({"cause": "unusable"}, {"cause": "unusable"}, left) is Remedy.STANDPOINT
    assert remedy(left, left | {"mended": True}) is Remedy.WAIT


def test_open_findings_are_grouped_by_age(relook):
    view = relook.add_subject()
    for day, severity in [("01-01", "high"), ("03-20", "low"), ("03-25", "critical"), ("03-26", "low")]:
        go_to(relook, f"2031-{day} 08:00", sweep=False)
        plant_finding(relook.backend, view, severity=severity)
    go_to(relook, "2031-04-01 09:00", sweep=False)
    ages = relook.get("/overview")["findings_by_age"]
    assert [(each["count"], each["severe"]) for each in ages] == [(1, 0), (2, 1), (0, 0), (1, 1)]
