"""A finding leads to a job, and the job's sign-off closes it."""

import pytest

from relook.photos import encode_jpeg
from tests.support.assets import everything_in
from tests.support.client import Client
from tests.support.jobs import WORK_BOX, Doing
from tests.support.model import FAIL, PASS
from tests.support.repairs import Damaged, assert_traces_verify, patched, replays, text_of
from tests.support.scenes import LEFT, RIGHT, dark, picture, shot


@pytest.fixture
def damaged(relook):
    return Damaged(relook)


def test_a_signed_off_repair_closes_its_finding_and_outlives_its_job(relook, damaged):
    job, twin = damaged.repaired(patched(3)), damaged.job()
    assert job.now["awaits_sign_off"]
    assert [each["question"] for each in relook.items("/reviews")] == ["sign_off"]
    assert job.answer().status_code == 403
    assert damaged.status == "open"

    assert job.by(relook).checklist == []
    job.by(relook).confirm()
    assert (job.now["state"], job.now["closing"], job.now["signed_off_by"]) == ("done", "closed", "Admin")
    assert (damaged.status, relook.items("/reviews")) == ("closed", [])
    assert twin.now["closing"] == "ended_otherwise"
    assert replays(relook, job.now["closing_check_id"])
    assert_traces_verify(relook)
    assert job.now["title"] in relook.request("GET", f"/subjects/{damaged.asset_id}").text
    report = text_of(relook.file_of(relook.post("/reports", {"subject_id": damaged.asset_id})))
    assert "Repair: Wall" in report
    assert "Admin signed off the work of" in text_of(relook.file_of(relook.post(f"/jobs/{job.id}/closeout")))

    relook.finished(relook.call("DELETE", f"/subjects/{job.id}"))
    assert [each["id"] for each in relook.get(f"/subjects/{damaged.asset_id}/jobs")] == [twin.id]
    assert relook.check(patched(4), damaged.view)["outcome"] == "unchanged"
    assert relook.check(shot(7, LEFT), damaged.view)["status"] == "in_review"


def test_damage_that_was_in_the_first_baseline_is_closed_by_its_sign_off_alone(relook):
    view = relook.add_subject()
    first = relook.check(shot(1, LEFT), view)
    relook.post(f"/checks/{first['id']}/findings", {"box": WORK_BOX, "kind": "rust", "severity": "high"})
    relook.later()
    job = Doing(relook, simple=True, finding_id=relook.items("/findings")[0]["id"])
    job.photo(shot(2, LEFT))
    job.photo(shot(3))
    job.confirm()
    assert (job.now["closing"], relook.items("/reviews")) == ("closed", [])
    assert relook.check(shot(4), view)["outcome"] == "unchanged"


def test_a_rejected_or_abandoned_job_changes_nothing_of_its_asset(relook, damaged):
    job, baseline = damaged.repaired(shot(3, LEFT)), damaged.baseline
    supervisor = job.by(relook)
    assert supervisor.checklist == ["unseen_work"]
    assert supervisor.answer(ticked=[]).status_code == 422
    assert supervisor.answer(False, [], reason="").json()["fields"][0]["path"] == ["reason"]
    assert supervisor.answer(False, [], reason="It is still there").is_success
    assert job.where == ("working", 1)
    assert job.now["instruction"] == "Admin did not sign it off: “It is still there”"

    job.photo(shot(4))
    assert job.do("abandon")["closing"] == "stays_open"
    assert [entry["what"] for entry in job.now["log"]] == ["opened", "before_photo", "rejected", "abandoned"]
    assert (damaged.status, damaged.baseline, relook.items("/reviews")) == ("open", baseline, [])


def test_damage_that_was_in_both_of_the_jobs_photos_does_not_slip_into_the_baseline(relook, damaged):
    job, baseline = damaged.repaired(shot(3, RIGHT), before=shot(2, LEFT, RIGHT)), damaged.baseline
    job.by(relook).confirm()
    assert (job.now["closing"], damaged.status, damaged.baseline) == ("in_review", "open", baseline)
    relook.decide({"id": job.now["closing_check_id"]}, True)
    assert (job.now["closing"], damaged.status) == ("closed", "closed")
    assert len(relook.items("/findings")) == 1


def test_after_a_close_up_the_next_photo_of_the_view_is_asked_about_as_the_repair(relook, damaged):
    close_up = encode_jpeg(picture(3)[90:330, :320])
    job, baseline = damaged.repaired(close_up, before=dark(2)), damaged.baseline
    assert "same_place" in job.by(relook).checklist
    job.by(relook).confirm()
    assert (job.now["closing"], damaged.status, damaged.baseline) == ("awaits_photo", "open", baseline)

    assert damaged.worker.check(shot(4, place=2), damaged.view)["outcome"] == "sent_back"
    check = damaged.worker.check(shot(5), damaged.view)
    assert [each["question"] for each in relook.items("/reviews")] == ["repair"]
    relook.decide(check, True)
    assert damaged.status == "closed"
    assert damaged.worker.check(shot(6), damaged.view)["outcome"] == "unchanged"
    assert replays(relook, check["id"])
    assert_traces_verify(relook)


def test_a_job_whose_finding_was_ended_meanwhile_finishes_and_leaves_the_baseline(relook, damaged):
    job, baseline = damaged.repaired(shot(3)), damaged.baseline
    relook.call("PATCH", f"/findings/{damaged.id}", {"status": "withdrawn", "note": "A mistake"})
    job.by(relook).confirm()
    assert (job.now["state"], job.now["closing"]) == ("done", "ended_otherwise")
    assert (damaged.status, damaged.baseline) == ("withdrawn", baseline)


def test_a_model_can_neither_sign_off_nor_send_back_and_a_mailed_link_can_sign_off(relook, model):
    damaged = Damaged(relook)
    relook.invite("Supervisor", "review", email="supervisor@example.com")
    model.say(PASS, FAIL)
    job, twin = damaged.repaired(shot(3)), damaged.repaired(shot(4))
    assert [each.question["check"]["opinion"]["verdict"] for each in (job, twin)] == ["pass", "fail"]

    mailed = Client(relook.http, relook.mailed_link().split("#")[-1])
    mailed.post(f"/reviews/{twin.question['check']['id']}/job", {"confirmed": True})
    assert (damaged.status, twin.now["signed_off_by"]) == ("closed", "Supervisor")
    baseline = damaged.baseline
    job.by(relook).confirm()
    assert (job.now["closing"], damaged.baseline) == ("ended_otherwise", baseline)


def test_a_findings_job_ends_in_a_sign_off_under_any_plan(relook, damaged):
    job = Doing(relook, damaged.worker, finding_id=damaged.id, template_id="patch-panel")
    assert [step.get("sign_off", False) for step in job.now["plan"]["steps"]] == [False, False, False, True]
    job.photo(shot(2, LEFT))
    job.confirm()
    assert job.do("plan", template_id="sink-trap")["plan"]["steps"][-1]["sign_off"]


def test_a_job_moves_and_is_erased_with_its_asset(relook):
    asset_id = relook.add_subject(site="North")["subject_id"]
    relook.add_subject("Other", site="South")
    north, south = (relook.invite(site, "capture", site=site) for site in ("North", "South"))
    new = {"simple": True, "asset_id": asset_id}
    assert south.request("POST", "/api/jobs", new).status_code == 404
    job = Doing(relook, north, **new)
    check = job.photo(shot(0))
    assert relook.request("POST", "/api/jobs", new | {"asset_id": job.id}).status_code == 422

    relook.call("PATCH", f"/subjects/{asset_id}", {"site": "South"})
    for path in (f"/api/jobs/{job.id}", f"/api/checks/{check['id']}"):
        assert [each.request("GET", path).status_code for each in (north, south)] == [404, 200]

    relook.finished(relook.call("DELETE", f"/subjects/{asset_id}"))
    left = [key for key in everything_in(relook) if not key.startswith("news")]
    assert [key for key in left if job.id in key or check["id"] in key] == []
