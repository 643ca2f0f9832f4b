"""Long work, a job and a station on moto. What each test shows beyond its assertions is that no role was refused."""

import hashlib

import pytest

import relook
from eval.aws.services import delivered
from relook.admin.audit import audit
from relook.parts.records.results import new_result_id
from relook.parts.station.recipe import full_size_jpeg
from relook.platform.backends import utc_now
from relook.samples.cell import Cell
from tests.support.assets import imported, loaded, sent
from tests.support.client import until
from tests.support.conditions import small_sets, uploaded
from tests.support.guided import FOR_ANYONE, ask, draft
from tests.support.identity_provider import providing
from tests.support.installation import twin_reviews
from tests.support.jobs import CRATES, WORK_BOX, Doing, zone
from tests.support.manuals import pdf
from tests.support.model import NO_HAZARD, PASS, Call
from tests.support.parts import GOOD, STAINED, add_part_type, frame_of, lot_of, png, report, upload
from tests.support.programme import add_route
from tests.support.readings import HIGH, QUESTIONS
from tests.support.repairs import Damaged
from tests.support.scenes import LEFT, shot


def blobs_in(cloud):
    stored = cloud.stack.clients.s3.list_object_versions(Bucket=cloud.stack.settings.bucket)
    return [each["Key"] for each in stored.get("Versions", ())]


def test_an_asset_from_its_import_through_reports_and_webhooks_to_its_deletion(cloud, receiver):
    webhook = cloud.post("/webhooks", {"url": receiver.url, "allow_private": True})
    cloud.post("/sites", {"name": "North", "time_zone": "Europe/Madrid"})
    assert imported(cloud, "name,site,Room\nWall,North,Yard\n")["added"] == 1
    assert b"Europe/Madrid,Yard" in cloud.file_of(cloud.post("/exports", {"table": "assets", "local_times": True}))
    assert cloud.get("/tagged?tag=P-1") == []
    assert loaded(cloud, {"Wall/a.jpg": shot(0)}, "history")["baselines"] == 1
    for path, body in [("/reports", {"site": "North"}), ("/labels", {})]:
        assert cloud.file_of(cloud.post(path, body)).startswith(b"%PDF")
    assert b"Wall,,North,Main" in cloud.file_of(cloud.post("/exports", {"table": "checks"}))

    cloud.later(days=2)
    assert [each.verified(webhook["secret"])["type"] for each in receiver.received] == ["check.finished"]
    assert sum("== North ==" in mail.text for mail in delivered()) == 1
    (subject,) = cloud.items("/subjects")
    cloud.finished(cloud.call("DELETE", f"/subjects/{subject['id']}"))
    assert [key for key in blobs_in(cloud) if not key.startswith("staging/")] == []  # which S3 itself expires


def test_a_first_photo_becomes_the_baseline_and_its_reading_goes_to_review(cloud):
    view = cloud.add_subject()
    path = f"/subjects/{view['subject_id']}/views/{view['id']}"
    cloud.call("PUT", f"{path}/questions", {"questions": QUESTIONS})
    check = cloud.check(shot(0), view, readings=HIGH, questions_version=1)
    assert (check["status"], check["new_baseline"], len(cloud.mail_about(check))) == ("in_review", 1, 1)
    assert cloud.decide(check, confirmed=True)["outcome"] == "reading_confirmed"
    assert cloud.items(f"{path}/readings")[0]["check_id"] == check["id"]
    assert b"Pressure,7.5,bar" in cloud.file_of(cloud.post("/exports", {"table": "readings"}))


def test_damage_is_reported_on_a_baseline_and_an_overdue_view_is_announced(cloud, receiver):
    topics = ["finding.opened", "finding.changed", "view.overdue"]
    webhook = cloud.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": topics})
    first = cloud.check(shot(0), cloud.add_subject(interval_days=1))
    assert len(cloud.items("/first-photos")) == 1
    report = {"box": [0.2, 0.2, 0.4, 0.4], "kind": "rust", "severity": "high"}
    finding_id = cloud.settled(cloud.post(f"/checks/{first['id']}/findings", report)["id"])["finding_id"]
    cloud.call("PATCH", f"/findings/{finding_id}", {"work_order": "WO-1", "due_on": "2031-05-04"})
    assert cloud.request("GET", f"/api/findings/{finding_id}/picture").content[:2] == b"\xff\xd8"
    cloud.later(days=3)
    assert {each.verified(webhook["secret"])["type"] for each in receiver.received} == set(topics)


def test_a_route_is_walked_counted_and_reported(cloud):
    kept, skipped = (cloud.add_subject(name) for name in ("Wall", "Tank"))
    route = add_route(cloud, [skipped, kept], first_day=str(utc_now().date()), days_allowed=2)
    assert [stop["name"] for stop in cloud.items("/round?own_routes=true")] == ["Tank", "Wall"]
    cloud.later(minutes=1)
    cloud.check(shot(0), kept)
    cloud.later(days=3)
    months = cloud.get("/overview")["coverage"]["by_month"]
    assert [(each["on_time"], each["missed"]) for each in months] == [(1, 1)]
    assert b"missed,Boiler room" in cloud.file_of(cloud.post("/exports", {"table": "inspections"}))
    cloud.finished(cloud.call("DELETE", f"/subjects/{skipped['subject_id']}"))
    assert cloud.get(f"/inspection-routes/{route['id']}")["stop_count"] == 1


def test_a_photo_is_erased_and_a_deleted_subjects_execution_ends(cloud):
    erased = cloud.decide(cloud.asked(), confirmed=False)
    cloud.finished(cloud.call("DELETE", f"/checks/{erased['id']}/photo"))
    assert [key.split("/")[0] for key in blobs_in(cloud)] == ["pictures"]  # the blank one

    waiting = cloud.asked()
    assert cloud.endings(waiting) == ["RUNNING"]
    cloud.finished(cloud.call("DELETE", f"/subjects/{waiting['subject_id']}"))
    until(lambda: cloud.endings(waiting) == ["SUCCEEDED"])
    assert [item.key for item in cloud.stack.backend.store.everything() if item.key.partition.startswith("walk#")] == []


def test_a_condition_report_is_compared_decided_written_and_deleted(cloud, monkeypatch):
    monkeypatch.setattr("relook.conditions.tasks._KEEP_EVERY", 1)
    path = uploaded(cloud, *small_sets())
    cloud.post(f"{path}/start")
    cloud.stack.finish_workers()
    changes = {change: {"accepted": True} for change in cloud.get(path)["change_ids"]}
    assert cloud.post(f"{path}/decisions", {"changes": changes})["result"]["verdict"] == "changed"
    assert {key.split("/")[0] for key in blobs_in(cloud)} == {"conditions"}
    assert any(path.rpartition("/")[2] in page for page in cloud.pages_from("/conditions"))
    assert cloud.file_of(cloud.post(f"{path}/file", {})).startswith(b"%PDF")
    cloud.finished(cloud.call("DELETE", path))
    assert {key.split("/")[0] for key in blobs_in(cloud)} == {"tasks"}


def test_the_sweep_starts_a_task_that_lambda_dropped(cloud):
    with pytest.MonkeyPatch.context() as lost:
        lost.setattr(cloud.stack.handlers["api"].module.backend.workers, "start", lambda *_: None)
        task = cloud.post("/exports", {"table": "assets"})
    cloud.later(minutes=2)
    assert cloud.finished(task)["result"] == {"rows": 0}


def test_a_job_is_planned_from_a_manual_proved_by_a_model_and_closed_out(cloud, model, web):
    cloud.move_keys_to_the_secret()
    web.files["/x-150.pdf"] = pdf()
    manual = cloud.finished(cloud.post("/manuals", {"brand": "Acme", "model": "X-150"}))["result"]
    model.say(NO_HAZARD, FOR_ANYONE, draft(), PASS)
    job = Doing(cloud, title="Replace the block", manual_id=manual["id"])
    job.photo(shot(0))
    job.do("plan")
    assert job.where == ("working", 1)

    check = job.photo(shot(1, LEFT))
    assert cloud.walks(check) == [["Intake", "AfterIntake", "AskModel", "AfterAskModel", "Record"]]
    model.say(Call("advance_step"), "That step is done.")
    assert [call["ended"] for call in ask(cloud, job.id, "Go on.")["calls"]] == ["done"]
    job.do("attest")
    assert job.do("advance")["state"] == "done"
    assert cloud.file_of(cloud.post(f"/jobs/{job.id}/closeout")).startswith(b"%PDF")
    assert not [key for key in blobs_in(cloud) if key.startswith("exhibits/")]
    assert len(cloud.pages_from("/", f"/manuals/{manual['id']}", f"/checks/{check['id']}")) > 10


def test_a_finding_is_closed_by_a_job_and_a_template_carries_its_places(cloud):
    damaged = Damaged(cloud)
    job = damaged.repaired(shot(3))
    assert damaged.worker.get("/repairs")[0]["job_id"] == job.id
    job.by(cloud).confirm()
    assert cloud.settled(job.now["closing_check_id"])["outcome"] == "baseline"
    assert cloud.get(f"/subjects/{damaged.asset_id}/jobs")[0]["status"] == "finished"

    task = cloud.post("/job-templates/photos")
    sent(cloud, task["upload"], shot(9))
    reference = cloud.finished(cloud.post(f"/tasks/{task['id']}/uploaded"))["result"]
    assert cloud.get(f"/job-templates/photos/{reference['photo']}")["url"]
    reference["places"] = [zone("Left", WORK_BOX)]
    cloud.post("/job-templates", {"id": "crates", "plans": {"en": CRATES}, "reference": reference})
    guided = Doing(cloud, template_id="crates", asset_id=damaged.asset_id)
    assert len(guided.photo(shot(4))["proof"]["carried"]) == 1

    cloud.finished(cloud.call("DELETE", f"/subjects/{damaged.asset_id}"))
    assert [key for key in blobs_in(cloud) if key.startswith("uploads/")] == []


def test_the_guide_checks_an_assets_photo_through_the_vision_worker(cloud, model):
    cloud.move_keys_to_the_secret()
    wall = cloud.with_baseline()["subject_id"]
    model.say([Call("assess_quality"), Call("compare_with_memory")], "[result: same] It is as it was.")
    turn = ask(cloud, wall, "Is it all right?", shot(1))
    assert [(call["ended"], call["verdict"]) for call in turn["calls"]][-1] == ("done", "same")
    check_id = turn["calls"][-1]["check_id"]
    assert cloud.file_of(cloud.post(f"/checks/{check_id}/unblurred")).startswith(b"\xff\xd8")


def test_a_stations_batch_is_sealed_mailed_about_and_decided(cloud):
    part = cloud.post("/parts", {"name": "Plate"})["id"]
    jpeg = full_size_jpeg(Cell(1).references(1)[0])
    name = hashlib.sha256(jpeg).hexdigest()
    headers = {"Authorization": f"Bearer {cloud.key}", "Content-Type": "image/jpeg"}
    assert cloud.http.put(f"/api/parts/{part}/pictures/{name}", content=jpeg, headers=headers).is_success
    cloud.finished(cloud.post(f"/parts/{part}/references", {"pictures": [name]}))

    def result(outcome, **more):
        at = utc_now().isoformat()
        steps = [{"at": at, "act": act, "by": "rules"} for act in ("capture", "inspect")]
        told = {"station": "One", "lot": "A", "taken_at": at, "reason": "", "message": "", "captures": 1}
        told["version"] = relook.__version__
        return {"id": new_result_id(), "outcome": outcome, "steps": steps, **told, **more}

    doubtful = result("review", pictures={"frame": name, "marked": name})
    square = [(0.4, 0.4), (0.5, 0.4), (0.5, 0.5), (0.4, 0.5)]
    spot = {"box": (0.4, 0.4, 0.5, 0.5), "outline": square, "baseline_outline": square, "score": 0.6}
    variant = doubtful | {"id": new_result_id(), "regions": [spot | {"kind": "spot", "severity": "low"}]}
    batch = {"results": [result("pass"), variant, doubtful]}
    assert [cloud.post(f"/parts/{part}/results", batch)["new"] for _ in range(2)] == [3, 0]
    assert len(cloud.mail_about(doubtful)) == 1
    assert cloud.finished(cloud.post(f"/reviews/{variant['id']}/part/variant", {"reason": "Good"}))["result"][
        "accepted"
    ]
    decided = cloud.post(f"/reviews/{doubtful['id']}/part", {"defective": True, "reason": "A crack", "hold_lot": True})
    assert cloud.http.get(decided["marked_url"]).content == jpeg
    (lot,) = cloud.items(f"/parts/{part}/lots")
    assert lot["held"]
    assert any(lot["id"] in path for path in cloud.pages_from(f"/parts/{part}"))
    assert cloud.file_of(cloud.post(f"/lots/{lot['id']}/report")).startswith(b"%PDF")
    backend = cloud.stack.backend
    assert [each.fault for each in audit(backend, backend.signer.public_key())] == [None] * 4


def test_a_part_type_is_qualified_and_its_lot_exported(cloud):
    part = add_part_type(cloud, references=3)
    path, picture = f"/parts/{part['id']}", png(frame_of(GOOD, 1))
    uploads = [
        upload(cloud, f"{path}/pictures/{hashlib.sha256(picture).hexdigest()}", picture),
        upload(cloud, f"{path}/samples", png(frame_of(GOOD)), good=True),
        upload(cloud, f"{path}/defects", png(frame_of(STAINED))),
    ]
    tasks = [*uploads, cloud.finished(cloud.post(f"{path}/qualification"))]
    assert [task["status"] for task in tasks] == ["done"] * 4
    report(cloud, part, GOOD)
    assert b"SN1" in cloud.file_of(cloud.post(f"/lots/{lot_of(cloud, part)['id']}/export"))
    assert cloud.pages_from(path)


def test_a_repair_ends_the_execution_of_a_review_that_it_settles(cloud):
    view = cloud.with_baseline()
    with twin_reviews():
        first, second = cloud.check(shot(1, LEFT), view), cloud.check(shot(2, LEFT), view)
    cloud.decide(first, confirmed=True)
    assert cloud.check(shot(3), closes=first["id"])["outcome"] == "baseline"
    until(lambda: cloud.get(f"/checks/{second['id']}")["outcome"] == "settled")
    until(lambda: "RUNNING" not in cloud.endings(second))


def test_the_api_cannot_have_a_checks_trace_sealed(cloud):
    check = cloud.begin(cloud.add_subject(), request_id="a-request-of-a-phone")
    signer = cloud.stack.handlers["api"].module.backend.signer
    with pytest.raises(PermissionError, match="only a part's or a lot's"):
        signer.sign(f"relook-trace 1\n{check['id']}\n{{}}".encode())


def test_a_reviewer_signs_in_with_a_company_account(cloud):
    with providing() as provider:
        cloud.call("PUT", "/company-sign-in", provider.settings())
        cloud.post("/company-sign-in/groups", {"group": "techs", "role": "review", "site": "North"})
        assert provider.sign_in(cloud.http).headers["location"] == "/"
    person = cloud.http.get("/api/session").json()
    assert (person["role"], person["site"], person["company_account"]) == ("review", "North", True)
    assert cloud.post(f"/people/{person['id']}/reset")["active"]
    assert cloud.http.get("/api/session").status_code == 401
    assert cloud.request("DELETE", "/api/company-sign-in").status_code == 204
