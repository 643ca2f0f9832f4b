import hashlib

import pytest

from relook.admin import erasure
from relook.admin.audit import audit
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import new_result_id
from tests.support.assets import everything_in, names
from tests.support.jobs import Doing
from tests.support.parts import GOOD, add_part_type, lot_of, report
from tests.support.scenes import LEFT, RIGHT, shot

ZONE = {"name": "Secret corner", "polygon": [(0, 0), (1, 0), (1, 1), (0, 1)]}
# What any use of the product leaves, and which says nothing of any subject.
IMPERSONAL = (
    "task#",
    "timers#tasks",
    "descriptor-changes ",
    "mailed#",
    "changes#",
    "snapshot#",
    "service ",
    "job-template",
)


def deleted(relook, subject_id):
    return relook.finished(relook.call("DELETE", f"/subjects/{subject_id}"))["status"]


def left_over(relook, before):
    return [key for key in everything_in(relook).keys() - before.keys() if not key.startswith(IMPERSONAL)]


def test_nothing_of_a_deleted_asset_remains_and_all_of_another_does(relook):
    relook.invite("Reviewer", "review", email="review@example.com")
    relook.with_baseline(place=2, name="Other")
    before = everything_in(relook)

    view = relook.with_baseline(name="Secret wall", zones=[ZONE], interval_days=1)
    subject_id = view["subject_id"]
    relook.call("PATCH", f"/subjects/{subject_id}", {"tag": "Secret-1"})
    confirmed = relook.decide(relook.check(shot(3, LEFT), view), confirmed=True)
    assert relook.check(shot(4, LEFT, RIGHT))["status"] == "in_review"  # found by its picture, so the index is warm
    link, waiting = relook.mailed_link(), relook.begin(view)
    assert len(left_over(relook, before)) > 30

    assert deleted(relook, subject_id) == "done"
    relook.upload(waiting, shot(5))
    relook.backend.runner.wait_until_idle()
    after = everything_in(relook)
    assert left_over(relook, before) == []
    assert [key for key, body in after.items() if "secret" in (key + body).lower() or subject_id in key + body] == []
    assert before.items() <= after.items()

    assert relook.request("GET", f"/api/checks/{confirmed['id']}").status_code == 404
    assert relook.browser().post("/api/session", json={"key": link.split("#")[1]}).status_code == 401
    assert relook.check(shot(6))["reason"] == "unidentified"
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}


def test_nothing_of_a_deleted_job_remains(relook):
    before = everything_in(relook)
    job = Doing(relook).begun()
    assert deleted(relook, job.id) == "done"
    assert left_over(relook, before) == []


def test_nothing_of_a_deleted_part_type_remains(relook):
    before = everything_in(relook)
    part, at = relook.post("/parts", {"name": "Plate"})["id"], relook.backend.now().isoformat()
    picture = hashlib.sha256(shot(0)).hexdigest()
    relook.backend.blobs.put(picture_key(part, picture), shot(0))
    result = {"id": new_result_id(), "station": "One", "lot": "A", "taken_at": at, "outcome": "review", "captures": 1}
    result |= {"reason": "", "message": "", "version": "1", "pictures": {"frame": picture, "marked": picture}}
    relook.post(
        f"/parts/{part}/results", {"results": [result | {"steps": [{"at": at, "act": "inspect", "by": "rules"}]}]}
    )
    assert len(relook.items("/reviews")) == 1
    assert deleted(relook, part) == "done"
    assert left_over(relook, before) == []


def test_a_deletion_that_fails_half_way_is_finished_by_asking_again(relook):
    before = everything_in(relook)
    subject_id = relook.with_baseline()["subject_id"]
    successor = relook.post(f"/subjects/{subject_id}/replace", {})["id"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(erasure, "blob_prefixes", lambda _: 1 / 0)
        assert deleted(relook, subject_id) == "failed"
    assert relook.request("POST", f"/api/subjects/{subject_id}/restore").status_code == 409
    assert deleted(relook, subject_id) == "done"
    assert relook.get(f"/subjects/{successor}")["replaces"] == ""
    assert deleted(relook, successor) == "done"
    assert left_over(relook, before) == []


def test_only_an_administrator_of_its_site_deletes(relook):
    path = f"/api/subjects/{relook.add_subject(site='North')['subject_id']}"
    others = (relook.invite("Reviewer", "review"), relook.invite("South lead", "admin", site="South"))
    assert [other.request("DELETE", path).status_code for other in others] == [403, 404]
    assert names(relook) == ["Wall"]


def test_a_record_with_more_list_entries_than_a_transaction_holds_is_erased(relook):
    before, part = everything_in(relook), add_part_type(relook)
    report(relook, part, GOOD)
    lot_id = lot_of(relook, part)["id"]
    for action in ("hold", "release") * 51:
        relook.post(f"/lots/{lot_id}/{action}", {"reason": "Once more"})
    assert (deleted(relook, part["id"]), left_over(relook, before)) == ("done", [])
