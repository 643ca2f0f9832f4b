import pytest

from relook.photos import encode_jpeg
from tests.support.guided import FACE_AT, FOR_ANYONE, draft, face_detail, planned
from tests.support.manuals import PAGES, UNPLUG, pdf, uploaded
from tests.support.model import Fault, each_provider  # noqa: F401
from tests.support.portrait import with_face
from tests.support.scenes import picture

# ruff: noqa: F811


def manual_id(relook, pages=PAGES):
    return uploaded(relook, pdf(pages))["result"]["id"]


def test_a_plan_follows_its_manual_and_the_model_sees_no_face(relook, each_provider):
    photo = encode_jpeg(with_face(picture(0), FACE_AT, 70))
    job = planned(relook, each_provider, photo=photo, manual_id=manual_id(relook))
    assert (job["state"], job["plan"]["source"]["title"]) == ("working", "X-150.pdf")
    assert [step["citation"]["page"] for step in job["plan"]["steps"]] == [2, 3]
    assert [(zone["name"], zone["role"]) for zone in job["zones"]] == [("cover", "work"), ("bay", "keep")]

    _, triage, drafting = each_provider.requests
    assert UNPLUG not in triage.text
    assert UNPLUG in drafting.text
    assert UNPLUG not in drafting.system
    for request in (triage, drafting):
        (seen,) = request.images
        assert face_detail(seen) < 0.1 * face_detail(photo)


def test_a_false_citation_is_sent_back_once_and_never_shown(relook, model):
    manual = manual_id(relook)
    job = planned(relook, model, FOR_ANYONE, draft(page=3), draft(), manual_id=manual)
    assert "quote is not on page 3" in model.requests[-1].text
    assert job["plan"]["steps"][0]["citation"]["page"] == 2

    job = planned(relook, model, FOR_ANYONE, draft(page=None), draft(page=3), manual_id=manual)
    assert (job["state"], job["plan"]) == ("needs_plan", None)
    assert "Step 1's quote is not on page 3." in job["plan_fault"]

    job = planned(relook, model, FOR_ANYONE, draft() | {"manual_covers_job": False}, manual_id=manual)
    assert "nothing about this job in the manual" in job["plan_fault"]


def test_without_a_manual_nothing_is_cited_and_a_senseless_box_is_left_to_the_person(relook, model):
    places = [{"name": "cover", "box": [80, 140, 220, 280]}, {"name": "bay", "box": [0.61, 0.33, 0.85, 0.67]}]
    job = planned(relook, model, FOR_ANYONE, draft() | {"places": places})
    assert (job["plan"]["source"], job["plan"]["steps"][0]["citation"]) == (None, None)
    assert [zone["name"] for zone in job["zones"]] == ["bay"]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([FOR_ANYONE | {"who": "professional", "reason": "That is a busbar."}], "That is a busbar."),
        ([FOR_ANYONE, draft(instruction="Undo the live wire in the junction box.")], "licensed electrician"),
    ],
)
def test_licensed_work_gets_no_steps_whether_or_not_the_model_sees_it(relook, model, replies, reason):
    job = planned(relook, model, *replies)
    assert (job["state"], job["plan"]["steps"]) == ("professional", [])
    assert reason in job["plan"]["professional"]
    assert relook.request("POST", f"/api/subjects/{job['id']}/guide", {"question": "How?"}).status_code == 409
    assert len(model.requests) == 1 + len(replies)


def test_a_hazard_in_the_first_photo_stops_the_job_even_if_no_plan_comes(relook, model):
    job = planned(relook, model, FOR_ANYONE | {"hazards": ["swelling"], "seen": "The case bulges."}, Fault(400))
    assert (job["state"], job["plan"]) == ("stopped", None)
    assert job["plan_fault"] == "The model could not be asked."


def test_the_cap_on_jobs_leaves_the_job_to_a_template(relook, model, monkeypatch):
    monkeypatch.setenv("RELOOK_DAILY_JOBS", "0")
    job = planned(relook, model)
    assert (job["state"], job["plan_fault"]) == ("needs_plan", "Today's limit on model calls is used up.")
