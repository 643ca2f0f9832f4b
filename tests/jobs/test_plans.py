from copy import deepcopy

import pytest

from relook.jobs import planner
from relook.jobs.plans import Plan
from relook.jobs.records.jobs import Job
from relook.platform.records import load, save
from tests.support.jobs import CRATES, Doing
from tests.support.scenes import LEFT, shot


def test_the_shipped_templates_are_alike_in_both_languages_and_start_a_job(relook):
    templates = [each["template"] for each in relook.get("/job-templates")]
    assert {each["id"] for each in templates} == {"ups-battery", "sink-trap", "patch-panel"}
    for template in templates:
        jobs = [relook.post("/jobs", {"template_id": template["id"], "language": each}) for each in ("en", "es")]
        assert [job["state"] for job in jobs] == ["needs_photo"] * 2
        assert jobs[0]["title"] != jobs[1]["title"]
        english, spanish = ([(s["attested"], len(s["work"]), len(s["keep"])) for s in j["plan"]["steps"]] for j in jobs)
        assert english == spanish


def test_a_saved_template_is_the_next_version_and_leaves_jobs_alone(relook):
    before = Doing(relook, template_id="sink-trap")
    edited = relook.get("/job-templates/sink-trap") | {"version": 2}
    edited["plans"]["en"]["title"] = "Our trap"
    editors = (relook.invite("Rita", "review"), relook.invite("North", "admin", site="North"), relook, relook)
    assert [each.request("POST", "/api/job-templates", edited).status_code for each in editors] == [403, 403, 201, 409]
    assert Doing(relook, template_id="sink-trap").now["plan"]["author"] == "sink-trap v2"
    assert before.now["plan"]["title"] == relook.get("/job-templates/sink-trap?version=1")["plans"]["en"]["title"]
    assert relook.request("GET", "/api/job-templates/sink-trap?version=3").status_code == 404
    relook.call("PATCH", "/job-templates/sink-trap", {"retired": True})
    assert relook.request("POST", "/api/jobs", {"template_id": "sink-trap"}).status_code == 404


def test_a_plan_that_lacks_an_edit_made_in_another_language_starts_no_job(relook):
    def edit(query="", **titles):
        template = relook.get("/job-templates/sink-trap")
        for language, title in titles.items():
            template["plans"][language]["title"] = title
        template.pop("outdated", None)
        saved = relook.post(f"/job-templates{query}", template | {"version": template["version"] + 1})
        jobs = [relook.post("/jobs", {"template_id": "sink-trap", "language": each}) for each in ("en", "es")]
        return saved["outdated"], *(job["title"] for job in jobs)

    assert edit(en="A") == (["es"], "A", "A")
    assert edit() == (["es"], "A", "A")
    assert edit(es="B") == (None, "A", "B")
    assert edit(es="C") == (["en"], "C", "C")
    assert edit("?up_to_date=en") == (None, "A", "C")
    assert edit("?up_to_date=es", en="D") == (None, "D", "C")
    assert edit(en="E", es="F") == (None, "E", "F")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"instruction": "Replace the circuit breaker."}, "licensed electrician"),
        ({"must_show": ""}, "must say what its photo must show"),
        ({"keep": [{"name": "Left"}]}, "only once"),
        ({"work": [{"name": "Left", "box": [0.5, 0.5, 0.2, 0.9]}]}, "top left"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(relook, change, cause):
    plan = deepcopy(CRATES)
    plan["steps"][0] |= change
    response = relook.request("POST", "/api/job-templates", {"id": "bad", "plans": {"en": plan}})
    assert response.status_code == 422
    assert cause in response.text


@pytest.mark.parametrize("template", [None, "sink-trap"])
def test_a_licensed_title_gets_no_plan_by_any_way(relook, template):
    job = Doing(relook, title="Cambiar la tubería de gas", template_id=template)
    assert (job.now["state"], job.now["plan"]["steps"]) == ("professional", [])
    assert "registered gas fitter" in job.page
    assert job.ask("plan", template_id="sink-trap").status_code == 409
    assert job.photo(shot(0))["reason"] == "professional"


def test_with_no_model_a_job_needs_a_template(relook):
    assert "choose a template" in relook.request("POST", "/api/jobs", {"title": "Oil a hinge"}).text


def test_a_models_plan_is_screened_and_its_boxes_become_outlines(relook):
    job, backend = Doing(relook), relook.backend
    job.photo(shot(0, LEFT))
    job.confirm()

    def planned(**step):
        relook.later()
        save(backend.store, load(backend.store, Job, Job.at(job.id)).but(planning=True))
        planner.set_plan(backend, job.id, Plan(title="Plan", steps=[CRATES["steps"][0] | step]))
        return job.now

    crate, drifted = (0.185, 0.37, 0.355, 0.63), (0.22, 0.42, 0.39, 0.68)
    (place,) = planned(work=[{"name": "Crate", "box": drifted}])["zones"]
    xs, ys = zip(*place["polygon"], strict=True)
    assert (min(xs), min(ys), max(xs), max(ys)) == pytest.approx(crate, abs=0.03)
    assert planner.set_plan(backend, job.id, Plan(**CRATES)).plan.title == "Plan"  # nobody waits for this one
    assert planned(instruction="Undo the gas line.")["state"] == "professional"
