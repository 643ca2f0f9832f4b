"""Templates for qualified people, and templates that carry their own photo and places."""

import pytest

from relook.checks.geometry import bounds
from tests.support.assets import sent
from tests.support.jobs import CRATES, KEEP_BOX, WORK_BOX, Doing, zone
from tests.support.repairs import replays, text_of
from tests.support.scenes import LEFT, RIGHT, dark, shot

FUSES = {"id": "fuses", "plans": {"en": CRATES | {"title": "Replace the fuse box"}}}


def person_of(client):
    return f"/people/{client.get('/session')['id']}"


def test_only_qualified_people_run_a_trades_template(relook):
    for trades in ([], ["gas"]):
        refused = relook.request("POST", "/api/job-templates", FUSES | {"trades": trades})
        assert "name its trade" in refused.json()["detail"]
    relook.post("/job-templates", FUSES | {"trades": ["mains"]})
    electrician = relook.invite("Electrician", "capture", trades=["mains", "roofing"])

    others = Doing(relook, template_id="fuses").now
    assert (others["state"], others["plan"]["steps"]) == ("professional", [])
    assert Doing(relook, electrician, template_id="fuses").now["trades"] == ["mains"]
    assert Doing(relook, electrician, template_id="fuses", details="And the gas pipe").where[0] == "professional"
    assert Doing(relook, electrician, title="Replace the fuse box").where[0] == "professional"

    simple = {"simple": True, "title": "Replace the fuse box"}
    assert Doing(relook, **simple).where[0] == "professional"
    assert Doing(relook, electrician, **simple).now["trades"] == ["mains"]


def test_a_qualification_is_asked_for_at_every_step_and_is_in_the_close_out(relook):
    relook.post("/job-templates", FUSES | {"trades": ["mains"]})
    electrician = relook.invite("Electrician", "capture", trades=["mains"])
    job = Doing(relook, electrician, template_id="fuses").begun()
    job.photo(shot(1, LEFT))
    assert job.by(relook.invite("Helper", "capture")).answer().status_code == 403
    job.confirm()
    job.do("advance")
    begun = electrician.begin(subject_id=job.id)

    relook.call("PATCH", person_of(electrician), {"trades": []})
    electrician.upload(begun, shot(2))
    assert relook.settled(begun["id"])["reason"] == "not_qualified"
    assert electrician.request("POST", "/api/checks", {"subject_id": job.id}).status_code == 403
    refused = [job.ask("back"), job.ask("zones", zones=[]), job.ask("attest"), job.ask("plan", template_id="sink-trap")]
    assert {response.status_code for response in refused} == {403}
    assert "Mains wiring" in job.now["not_qualified"]

    assert job.do("abandon")["state"] == "abandoned"
    closeout = text_of(relook.file_of(relook.post(f"/jobs/{job.id}/closeout")))
    assert "Electrician, marked as qualified for: Mains wiring" in closeout


def uploaded(relook, photo):
    task = relook.post("/job-templates/photos")
    sent(relook, task["upload"], photo)
    return relook.finished(relook.post(f"/tasks/{task['id']}/uploaded"))


@pytest.fixture
def template(relook):
    def renamed(hints):
        return [{"name": {"Left": "Izquierda", "Right": "Derecha"}[hint["name"]]} for hint in hints]

    steps = [step | {role: renamed(step.get(role, [])) for role in ("work", "keep")} for step in CRATES["steps"]]
    reference = uploaded(relook, shot(9))["result"] | {"places": [zone("Left", WORK_BOX), zone("Right", KEEP_BOX)]}
    plans = {"en": CRATES, "es": CRATES | {"steps": steps}}
    return relook.post("/job-templates", {"id": "crates", "plans": plans, "reference": reference})


def places_after(relook, first_photo, **new):
    job = Doing(relook, template_id="crates", **new)
    job.photo(first_photo)
    job.confirm()
    return job, {each["name"]: bounds(each["polygon"]) for each in job.now["zones"]}


def test_a_templates_places_are_carried_onto_the_first_photo_in_either_language(relook, template):
    job, places = places_after(relook, shot(0, aside=0.08), language="es")
    for name, (x0, y0, x1, y1) in (("Izquierda", WORK_BOX), ("Derecha", KEEP_BOX)):
        assert places[name] == pytest.approx((x0 - 0.08, y0, x1 - 0.08, y1), abs=0.03)
    assert replays(relook, job.now["log"][-1]["check_id"])
    assert job.photo(shot(1, LEFT, RIGHT, aside=0.08))["proof"]["disturbed"] == ["Derecha"]


def test_a_place_in_doubt_is_left_unmarked(relook, template):
    assert list(places_after(relook, shot(0, aside=0.2))[1]) == ["Right"]
    job, places = places_after(relook, shot(0, place=2))
    assert places == {}
    job.photo(shot(1, LEFT, place=2))
    assert "uncompared:Right" in job.checklist


def test_a_job_that_changes_to_the_template_gets_its_places(relook, template):
    job = Doing(relook, template_id="sink-trap")
    job.photo(shot(0))
    job.confirm()
    assert [each["name"] for each in job.do("plan", template_id="crates")["zones"]] == ["Left", "Right"]


def test_a_reference_that_is_of_no_use_is_refused(relook, template):
    assert "dark" in uploaded(relook, dark(0))["error"]
    assert "could not be read" in uploaded(relook, b"no photo")["error"]
    for fault in ({"photo": "0" * 32}, {"places": [zone("Elsewhere", WORK_BOX)]}):
        body = template | {"version": 2, "reference": template["reference"] | fault}
        assert relook.request("POST", "/api/job-templates", body).status_code == 422
