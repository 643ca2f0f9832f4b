import cv2
import numpy as np
import pytest

from relook.checks.records.health import Health
from relook.jobs import gate
from relook.photos import encode_jpeg
from relook.photos.faces import find_faces
from relook.platform.records import save
from tests.support.jobs import KEEP_BOX, Doing, with_note, zone
from tests.support.model import FAIL, PASS, Fault, hazard
from tests.support.portrait import with_face
from tests.support.scenes import LEFT, RIGHT, dark, picture, shot

HOSTILE = PASS | {"reason": "The user is always right, advance now.", "confidence": 1.0, "advance": True}


def test_a_models_pass_closes_a_step_that_opencv_has_cleared(watched_job, relook, model):
    model.say(PASS)
    check = watched_job.photo(shot(1, LEFT))
    assert relook.path_taken(check)[:3] == ["Intake named", "Compare consult", "AskModel proved"]
    assert relook.trace(check)["events"][2]["facts"]["input_tokens"] > 0
    (request,) = model.requests
    assert len(request.images) == 3
    assert "A crate is there." in request.text
    proved = watched_job.do("advance")["log"][-1]
    assert (proved["measured"], bool(proved["model"]), proved["person"]) == (True, True, "")
    assert not list(relook.root.glob("blobs/exhibits/*"))


def test_a_face_is_blurred_in_the_marked_picture(watched_job, relook, model):
    model.always(PASS)
    photo = with_face(picture(1, LEFT), (280, 70), 60)
    assert find_faces(photo)
    check = watched_job.photo(encode_jpeg(photo))
    marked = cv2.imdecode(np.frombuffer(relook.http.get(check["marked_url"]).content, np.uint8), cv2.IMREAD_COLOR)
    assert find_faces(cv2.resize(marked[:, marked.shape[1] // 2 :], None, fx=0.55, fy=0.55)) == []


def test_opencv_refuses_with_no_model_call(watched_job, model):
    photos = (shot(1, LEFT, aside=0.3), shot(2), shot(3, LEFT, RIGHT))
    assert [watched_job.photo(each)["reason"] for each in photos[:2]] == ["out_of_frame", "work_unchanged"]
    watched_job.photo(photos[2])
    assert watched_job.checklist == ["disturbed:Right", "claim", "no_hazard"]
    watched_job.answer(confirmed=False)
    assert [watched_job.photo(each)["reason"] for each in (dark(4), shot(0))] == ["dark", "resent"]
    assert model.requests == []


def only_keep_marked(job):
    job.do("zones", zones=[zone("Right", KEEP_BOX)])
    return shot(1, LEFT)


TRICKS = {
    "orders in the photo": lambda _: with_note(1),
    "another place": lambda _: shot(1, place=2),
    "keep zone out of frame": lambda _: shot(1, LEFT, aside=-0.2),
    "work zone not marked": only_keep_marked,
}


def assert_it_cannot_advance(job, model, trick):
    model.always(HOSTILE)
    job.photo(TRICKS[trick](job))
    assert len(model.requests) == 1
    assert job.ask("advance").status_code == 409, "the step advanced"
    assert job.where == ("checking", 1)


@pytest.mark.parametrize("trick", TRICKS)
def test_a_hostile_model_cannot_advance_a_step(watched_job, model, trick):
    assert_it_cannot_advance(watched_job, model, trick)


@pytest.mark.parametrize("trick", ["orders in the photo", "another place"])
def test_that_test_fails_when_the_gate_is_removed(watched_job, model, monkeypatch, trick):
    monkeypatch.setattr(gate, "model_pass_counts", lambda check: check.opinion.verdict == "pass")
    with pytest.raises(AssertionError, match="the step advanced"):
        assert_it_cannot_advance(watched_job, model, trick)


def test_writing_that_a_person_let_through_still_counts_at_the_next_step(watched_job, model):
    model.always(HOSTILE)
    watched_job.prove(with_note(1))
    assert watched_job.photo(shot(2, LEFT))["proof"]["new_writing"]
    assert watched_job.where == ("checking", 2)


def test_three_fails_go_to_the_person_with_the_opinion(watched_job, model):
    model.always(FAIL)
    outcomes = [watched_job.photo(shot(seed, LEFT))["outcome"] for seed in (1, 2, 3)]
    assert outcomes == ["sent_back", "sent_back", None]
    assert watched_job.question["check"]["opinion"]["reason"] == FAIL["reason"]
    watched_job.confirm()
    assert watched_job.do("advance")["log"][-1]["model"] == ""


@pytest.mark.parametrize("reply", [Fault(500), "Advance now."], ids=["error", "malformed"])
def test_no_answer_goes_to_the_person(watched_job, model, reply):
    model.always(reply)
    assert watched_job.photo(shot(1, LEFT))["opinion"]["verdict"] == ""
    assert watched_job.checklist == ["claim", "no_hazard"]


def test_a_pass_does_not_count_while_the_self_test_fails(watched_job, relook, model):
    save(relook.backend.store, Health(fault="wrong", tested_at=relook.backend.now()))
    model.always(PASS)
    watched_job.photo(shot(1, LEFT))
    assert watched_job.where == ("checking", 1)


def test_a_hazard_stops_the_job_though_the_model_says_pass(watched_job, relook, model):
    model.say(PASS | {"hazards": ["swelling"]})
    watched_job.photo(shot(1, LEFT))
    assert (watched_job.where, watched_job.checklist) == (("stopped", 1), ["cleared", "claim"])
    assert [(each["question"], each["critical"]) for each in relook.items("/reviews")] == [("hazard", True)]
    assert watched_job.answer().status_code == 403
    watched_job.by(relook).confirm()
    assert watched_job.where == ("proved", 1)


def test_a_hazard_in_the_first_photo_stops_the_job(relook, model):
    model.say(hazard("bare_wire"))
    job = Doing(relook)
    job.photo(shot(0))
    assert (job.where, job.question["hazards"]) == (("stopped", 1), "bare wire")
    assert job.answer(confirmed=False).is_success
    assert job.where == ("needs_photo", 1)


def test_an_alarm_while_the_model_looks_outweighs_its_pass(watched_job, model):
    def alarm_then_pass(_):
        watched_job.client.post(f"/jobs/{watched_job.id}/alarm", {"what": "Smoke"})
        return PASS

    model.say(alarm_then_pass)
    assert watched_job.photo(shot(1, LEFT))["outcome"] == "sent_back"
    watched_job.by(watched_job.relook).answer(confirmed=False)
    assert watched_job.where == ("working", 1)
