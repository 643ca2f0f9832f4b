from relook.admin.audit import audit
from tests.support.client import path_of
from tests.support.scenes import LEFT, shot


def erasing(relook, check):
    return relook.request("DELETE", f"/api/checks/{check['id']}/photo")


def erase(relook, check):
    assert relook.finished(erasing(relook, check).json())["status"] == "done"


def blobs(relook):
    return {path: path.read_bytes() for path in (relook.root / "blobs").rglob("*") if path.is_file()}


def test_an_unmatched_photo_is_erased_with_a_note_and_its_trace_stays(relook):
    check = relook.check(shot(0))
    assert erasing(relook.invite("Reviewer", "review"), check).status_code == 403
    for _ in range(2):
        erase(relook, check)
    erased = relook.get(f"/checks/{check['id']}")
    assert (blobs(relook), erased["photo_url"]) == ({}, None)
    assert [(note["person"], note["text"]) for note in erased["notes"]] == [("Admin", "Erased this photo.")]
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}


def test_every_copy_goes_once_its_review_is_decided(relook):
    view = relook.with_baseline()
    check, resent = (relook.check(shot(1), view) for _ in range(2))
    picture = relook.http.get(check["photo_url"]).content
    relook.post(f"/checks/{check['id']}/notes", {"text": "A person is in it", "disputed": True})
    relook.backend.runner.wait_until_idle()
    assert "decide its review" in erasing(relook, resent).json()["detail"]
    (review,) = relook.items("/reviews")
    relook.decide({"id": review["check_id"]}, confirmed=False)
    assert list(blobs(relook).values()).count(shot(1)) == 3
    erase(relook, resent)
    assert {shot(1), picture}.isdisjoint(blobs(relook).values())
    assert relook.check(shot(2), view)["outcome"] == "unchanged"


def test_a_baseline_is_erased_once_it_is_replaced_and_cannot_be_gone_back_to(relook):
    view = relook.add_subject()
    first = relook.check(shot(0), view)
    dismissed = relook.decide(relook.check(shot(1, LEFT), view), confirmed=False)
    shown = {relook.http.get(url).content for url in (first["photo_url"], dismissed["marked_url"])}
    assert "Replace the view's baseline" in erasing(relook, first).json()["detail"]
    assert relook.check(shot(2), view, as_baseline=True)["new_baseline"] == 2
    erase(relook, first)
    assert {shot(0), *shown}.isdisjoint(blobs(relook).values())
    assert not list(relook.root.glob(f"blobs/prepared/{first['id']}*"))
    assert relook.http.get(dismissed["marked_url"]).content.startswith(b"\xff\xd8")
    rollback = relook.request("POST", f"/api{path_of(view)}/baselines/1/restore", {"on_baseline": 2, "reason": "Back"})
    assert (rollback.status_code, "erased" in rollback.text) == (409, True)
    assert relook.check(shot(3), view)["outcome"] == "unchanged"
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}
