import re

import cv2
import pytest

from relook.admin.audit import audit
from relook.checks.records.checks import Check
from relook.checks.replay import replay
from relook.photos import encode_jpeg
from relook.platform.backends.local.mail import Mailer
from relook.platform.records import load
from tests.support.installation import Installation, crash, engine_altered
from tests.support.jobs import KEEP_BOX, WORK_BOX, Doing, zone
from tests.support.repairs import text_of
from tests.support.scenes import LEFT, RIGHT, dark, labelled, picture, shot


def closeout_text(job):
    pdf = job.relook.file_of(job.relook.post(f"/jobs/{job.id}/closeout"))
    return text_of(pdf)


def test_a_person_confirms_each_step_and_the_closeout_names_them(job, relook):
    assert job.ask("advance").status_code == 409
    check = job.photo(shot(1, LEFT))
    assert job.checklist == ["claim", "no_hazard"]
    assert "A crate is there." in job.page
    assert job.ask("advance").status_code == 409
    assert job.answer(ticked=["claim"]).status_code == 422
    assert relook.answer(check, confirmed=True).status_code == 422  # the plain decision has no checklist
    job.confirm()
    assert "Step 1 is proved" in job.page
    assert job.do("advance")["step"] == 2
    assert job.ask("advance", step=1).status_code == job.ask("closeout").status_code == 409
    assert job.ask("attest").status_code == 422
    job.prove(shot(2))
    assert job.photo(shot(3))["reason"] == "attested_step"
    job.do("attest")
    assert job.do("advance")["state"] == "done"

    assert relook.mail() == []
    assert relook.path_taken(check) == [
        *("Intake named", "Compare review", "AskPerson wait", "AskPerson ticked", "AskPerson decided"),
        *("Record written", "Record done"),
    ]
    backend = relook.backend
    assert [each.fault for each in audit(backend, backend.signer.public_key())] == [None] * 5
    assert [each.agrees for each in replay(backend, load(backend.store, Check, Check.at(check["id"])))] == [True]
    text = closeout_text(job)
    assert "This is no safety certificate" in text
    assert "A crate is there. Confirmed by Worker The person said Seen Measured by relook Something changed" in text
    assert "Whether the work is right was not measured. Unchanged: Right." in text
    assert "OpenCV" not in text
    assert "The door is locked. Confirmed by Worker, on their word alone Measured by relook Nothing." in text

    assert job.do("alarm", what="It smells")["state"] == "stopped"
    assert "After the job's last step." in relook.mail()[0].text
    assert (job.ask("abandon").status_code, 'data-opens="abandon"' in job.page) == (409, False)
    assert "nobody has cleared it" in closeout_text(job)
    assert job.by(relook).answer(confirmed=False).is_success
    assert job.now["state"] == "done"


def test_the_third_refusal_goes_to_a_reviewer_who_alone_may_pass_it(job, relook):
    assert [job.photo(each)["reason"] for each in (dark(1), shot(0))] == ["dark", "resent"]
    assert job.now["instruction"]
    assert job.photo(shot(2))["reason"] == "work_unchanged"
    assert len(relook.mail()) == 1
    assert "Only a reviewer can pass this photo" in job.page
    assert job.answer().status_code == 403
    job.by(relook).confirm()
    assert job.where == ("proved", 1)


def test_a_disturbed_keep_zone_stops_the_job_until_it_was_checked(job):
    job.photo(shot(1, RIGHT))
    assert job.checklist == ["disturbed:Right", "usable", "claim", "no_hazard"]
    assert job.photo(shot(2, LEFT))["reason"] == "checking"
    refused = [job.ask("zones", zones=[]), job.ask("plan", template_id="crates"), job.ask("back"), job.ask("advance")]
    assert [each.status_code for each in refused] == [409] * 4
    assert job.answer(confirmed=False, ticked=[]).status_code == 422
    assert job.answer(confirmed=True).status_code == 403  # no work shows
    assert job.answer(confirmed=False).is_success
    assert job.where == ("working", 1)
    assert job.now["log"][-1]["summary"] == "Worker checked a change in Right."


def test_places_follow_the_scene_and_going_back_restores_them(job):
    drawn = job.now["zones"]
    moved = job.prove(shot(1, LEFT, aside=0.08))["zones"]
    assert moved[1]["polygon"][0][0] == pytest.approx(KEEP_BOX[0] - 0.08, abs=0.03)
    late = job.client.begin(subject_id=job.id)
    assert job.do("back")["zones"] == drawn
    job.client.upload(late, shot(2, LEFT))
    assert job.relook.settled(late["id"])["reason"] == "earlier_step"
    assert job.photo(shot(1, LEFT, aside=0.08))["reason"] == "resent"
    assert job.ask("back").status_code == 422
    job.prove(shot(3, LEFT))
    job.do("plan", template_id="patch-panel")
    job.do("abandon", reason="No cable")
    text = closeout_text(job)
    assert text.count("A crate is there.") == 1
    assert "Steps that were not done Step Claim Plug into the panel" in text


@pytest.mark.parametrize(
    ("zones", "photo", "checklist"),
    [
        ([zone("Left", WORK_BOX)], lambda: shot(1, LEFT), ["uncompared:Right"]),
        ([zone("Left", (0.1, 0.2, 0.9, 0.8)), zone("Right", KEEP_BOX)], lambda: shot(1, RIGHT), ["uncompared:Right"]),
        (None, lambda: shot(1, LEFT, aside=-0.2), ["uncompared:Right"]),
        (None, lambda: shot(1, place=2), ["same_place", "uncompared:Right"]),
    ],
    ids=["not drawn", "under the work zone", "out of frame", "not aligned"],
)
def test_a_keep_zone_that_was_not_compared_is_put_to_the_person(job, zones, photo, checklist):
    if zones:
        job.do("zones", zones=zones)
    job.photo(photo())
    assert job.checklist == [*checklist, "claim", "no_hazard"]
    job.confirm()
    after = job.do("advance")
    assert not after["log"][-1]["measured"]
    assert bool(after["zones"]) is ("same_place" not in checklist)


def test_an_alarm_stops_even_a_proved_step_until_a_signed_in_reviewer_clears_it(job, relook):
    relook.invite("Rita", "review", email="rita@example.com")
    job.photo(shot(1, LEFT))
    job.confirm()
    for _ in range(2):
        stopped = job.do("alarm", what="A burnt smell")
    assert (stopped["state"], len(stopped["questions"]), len(relook.mail())) == ("stopped", 1, 1)
    assert job.ask("advance").status_code == job.ask("back").status_code == 409
    assert job.answer(confirmed=False).status_code == 403

    path, mailed = f"/reviews/{job.question['check']['id']}", relook.browser(relook.mailed_link())
    assert "A burnt smell" in mailed.get(path).text
    clearing = {"confirmed": False, "ticked": ["cleared"], "reason": "Toast"}
    assert mailed.post(f"/api{path}/job", json=clearing).status_code == 403
    assert job.by(relook).answer(confirmed=False, reason="").status_code == 422
    relook.post(f"{path}/job", clearing)
    assert relook.request("POST", f"/api{path}/job", clearing).status_code == 409
    assert job.do("advance")["step"] == 2


def test_a_hazard_is_mailed_at_once_in_a_burst_with_its_words_step_person_and_photo(job, relook, monkeypatch):
    relook.invite("Rita", "review", email="rita@example.com")
    for _ in range(4):
        relook.check(dark(1), relook.add_subject(policy={"review": {"refusals_in_a_row": 1}}))
    assert len(relook.mail()) == 3
    job.client.post(f"/jobs/{job.id}/alarm", {"what": "The crate\nis smoking", "hazards": ["smoke"]})
    relook.backend.runner.wait_until_idle()
    text = relook.mail()[3].text
    assert "Worker reported: “The crate is smoking”\nHazard: smoke.\nAt step 1 of 3: Put it down\n" in text
    mailed = relook.browser(re.search(r"See the photo and decide:\n(\S+)", text)[1])
    question = mailed.get(f"/api/reviews/{job.question['check']['id']}/job").json()
    assert mailed.get(question["job_picture_url"]).headers["content-type"] == "image/jpeg"

    assert "No mail has gone out" in job.page  # it lies in the outbox
    monkeypatch.setattr(Mailer, "sends_mail", lambda _: True)
    assert "The reviewers have been mailed" in job.page


def test_a_hazard_whose_mail_failed_says_so_and_is_sent_a_minute_later(job, relook, monkeypatch):
    relook.invite("Rita", "review", email="rita@example.com")
    monkeypatch.setattr(Mailer, "sends_mail", lambda _: True)
    with monkeypatch.context() as outage:
        outage.setattr(Mailer, "notify", lambda *_: 1 / 0)
        before = job.do("alarm", what="Sparks")
        assert "No mail has gone out" in job.page
    relook.later(seconds=61)
    assert (len(relook.mail()), job.question["mailed"]) == (1, True)
    assert job.now["mark"] != before["mark"]  # so an open page reloads


def test_nothing_says_that_a_job_is_stopped_once_its_hazard_is_cleared(job, relook):
    hazard_id = job.do("alarm", what="Sparks")["questions"][0]["check"]["id"]
    assert job.photo(shot(1, LEFT))["reason"] == "hazard"
    assert job.by(relook).answer(confirmed=False).is_success
    assert (job.now["state"], job.now["instruction"]) == ("working", "")
    assert "hazard has stopped" not in job.page
    review_page = relook.request("GET", f"/reviews/{hazard_id}/job").text
    assert "This hazard was cleared" in review_page
    assert "Stop work" not in review_page


def test_an_open_question_cannot_be_confirmed_under_an_alarm_and_is_withdrawn_with_the_job(job, relook):
    check = job.photo(shot(1, LEFT))
    job.do("alarm", what="Sparks")
    answer = {"confirmed": True, "ticked": ["claim", "no_hazard"]}
    assert job.client.request("POST", f"/api/reviews/{check['id']}/job", answer).status_code == 409
    assert job.do("abandon")["state"] == "abandoned"
    assert [each["question"] for each in relook.items("/reviews")] == ["hazard"]
    assert "nobody has cleared it" in closeout_text(job)


def test_a_failed_look_proves_nothing_until_a_reviewer_vouches(job, relook):
    with engine_altered(crash):
        assert job.photo(shot(1, LEFT))["failed"]
    assert job.checklist == ["usable", "uncompared:Right", "claim", "no_hazard"]
    assert job.answer().status_code == 403
    job.by(relook).confirm()
    assert job.where == ("proved", 1)


def test_a_job_goes_on_after_a_restart(tmp_path):
    with Installation(tmp_path).running() as relook:
        job = Doing(relook).begun()
        relook.held = True
        job.photo(shot(1, LEFT))
    with Installation(tmp_path).running() as relook:
        relook.later(minutes=11)
        job = Doing(relook, job_id=job.id)
        job.confirm()
        assert job.do("advance")["step"] == 2


def test_a_job_is_hidden_from_other_sites_and_minds_no_asset_label(relook):
    job = Doing(relook, template_id="sink-trap", site="North", request_id="once")
    assert Doing(relook, template_id="sink-trap", request_id="once").id == job.id
    check = job.photo(labelled(0, relook.add_subject()["subject_id"]))
    assert check["status"] == "in_review"
    south = relook.invite("South", "admin", site="South")
    paths = (f"/api/jobs/{job.id}", f"/jobs/{job.id}", f"/api/reviews/{check['id']}/job")
    assert [south.request("GET", path).status_code for path in paths] == [404] * 3
    assert (len(relook.items("/jobs")), south.items("/jobs")) == (1, [])


def test_work_that_leaves_a_zone_plain_is_not_taken_for_blur(job):
    covered = picture(1)
    covered[90:330, 55:250] = cv2.GaussianBlur(covered, (0, 0), 5)[90:330, 55:250]
    assert job.photo(encode_jpeg(covered))["proof"]["work"] == "unsure"
    assert job.answer().is_success
