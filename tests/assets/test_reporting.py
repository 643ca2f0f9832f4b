"""Raising a finding on a photo, and following damage that a baseline has had from the start."""

import pytest

from relook import Severity
from relook.admin.audit import audit
from tests.assets.reports.planted import pdf_text
from tests.support.assets import everything_in, loaded
from tests.support.client import path_of
from tests.support.installation import engine_altered, graded
from tests.support.scenes import LEFT, dark, shot

BESIDE_LEFT = (LEFT[0] + 190 / 1120, LEFT[1])
RUST = {"box": [0.18, 0.37, 0.36, 0.63], "kind": "rust", "severity": "high", "note": "Flaking <b>badly</b>"}


def report(relook, check, by=None, **changes):
    return relook.settled((by or relook).post(f"/checks/{check['id']}/findings", RUST | changes)["id"])


def test_damage_in_a_first_photo_is_reported_reviewed_followed_and_never_closed_unseen(relook):
    view, tech = relook.add_subject(policy={}, interval_days=7), relook.invite("Tech", "capture")
    first, page = tech.check(shot(0, LEFT), view), relook.browser(relook.key)
    assert "Does it show damage already?" in page.get(f"/checks/{first['id']}/verdict").text

    reported = report(relook, first, tech)
    assert (reported["status"], relook.items("/findings")) == ("in_review", [])
    assert report(relook, first, tech)["id"] == reported["id"]
    assert [(each["question"], each["severity"]) for each in relook.items("/reviews")] == [("reported", "high")]
    assert "Flaking &lt;b&gt;badly" in page.get(f"/reviews/{reported['id']}").text
    finding = relook.get(f"/findings/{relook.decide(reported, confirmed=True)['finding_id']}")
    assert [finding[name] for name in ("kind", "severity", "reported_by")] == ["rust", "high", "Tech"]
    assert relook.view(view)["baseline"] == 1

    same = tech.check(shot(1, LEFT), view)
    assert (same["outcome"], same["has_known_damage"]) == ("unchanged", True)
    assert tech.get(f"/checks/{same['id']}/state")["label"] == "known_damage"
    for text in (page.get(f"/checks/{same['id']}").text, page.get(path_of(view)).text):
        assert "Known damage, no change" in text
        assert "Unchanged" not in text
    text = pdf_text(relook.file_of(relook.post("/reports", {"subject_id": view["subject_id"]})))
    assert "Reported by Tech" in text
    assert "Unchanged" not in text

    unrepaired = relook.check(shot(2, LEFT), closes=finding["id"])
    assert (unrepaired["status"], unrepaired["reason"]) == ("in_review", "still_there")
    relook.decide(unrepaired, confirmed=False)
    with engine_altered(graded(Severity.LOW)):  # alone, so slight a change would only be logged
        grown = tech.check(shot(3, LEFT, BESIDE_LEFT), view)
    assert relook.decide(grown, confirmed=True)["finding_id"] == finding["id"]
    assert relook.get(f"/findings/{finding['id']}")["growth"] == pytest.approx(2, abs=0.4)

    as_at_first = relook.check(shot(4, LEFT), closes=finding["id"])
    assert (as_at_first["status"], as_at_first["reason"]) == ("in_review", "no_clean_photo")
    assert [each for each in audit(relook.backend, relook.backend.signer.public_key()) if each.fault] == []


def test_a_reviewer_raises_one_finding_of_each_kind_at_once_and_it_is_erased_with_its_asset(relook):
    view = relook.with_baseline(interval_days=7)
    later = relook.check(shot(1, aside=0.05), view)
    before = relook.view(view)
    raised = report(relook, later)
    assert (raised["outcome"], raised["verdict"], raised["finding_id"]) == ("confirmed", None, raised["id"])
    assert report(relook, raised, severity="critical")["finding_id"] == raised["id"]
    assert report(relook, later, kind="crack")["finding_id"] != raised["id"]
    found = [(each["kind"], each["severity"], each["growth"]) for each in relook.items("/findings")]
    assert (found, relook.items("/reviews")) == ([("rust", "critical", 1), ("crack", "high", 1)], [])
    assert relook.view(view)["inspected_at"] == before["inspected_at"]

    relook.finished(relook.call("DELETE", f"/subjects/{view['subject_id']}"))
    assert [key for key in everything_in(relook) if raised["id"] in key and not key.startswith("news")] == []


def test_a_report_on_a_refused_photo_opens_a_finding_and_leaves_the_view_due(relook):
    view = relook.add_subject(interval_days=7)
    refused = relook.check(dark(1), view)
    reported = report(relook, refused, relook.invite("Tech", "capture"))
    assert [stop["next_step"]["need"] for stop in relook.items("/round")] == ["photo"]
    assert relook.decide(reported, confirmed=True)["finding_id"] == reported["id"]
    assert (relook.view(view)["baseline"], relook.view(view)["due"]) == (0, True)

    def refusal(check, **changes):
        return relook.request("POST", f"/api/checks/{check['id']}/findings", RUST | changes)

    assert refusal(refused, box=[0.5, 0.5, 0.4, 0.6]).json()["fields"][0]["path"] == ["box"]
    assert "still being checked" in refusal(relook.begin(view)).json()["detail"]
    assert "no known view" in refusal(relook.check(shot(1, place=2))).json()["detail"]


def test_a_loaded_baseline_waits_to_be_looked_over_until_it_is_accepted(relook):
    view = relook.add_subject("Pump")
    assert loaded(relook, {"Pump/2026-03-01.jpg": shot(0, LEFT)}, "baselines")["baselines"] == 1
    assert (relook.items("/provisional"), len(relook.items("/first-photos"))) == ([], 1)
    page = relook.browser(relook.key)
    assert "/first-photos" in page.get("/reviews").text
    assert "Open the finding" in page.get(path_of(view) + "/report").text
    relook.post(path_of(view) + "/baselines/1/accept")
    assert relook.items("/first-photos") == []
