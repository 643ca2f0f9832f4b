from relook.admin.audit import audit
from relook.samples.cell import Condition, Defect, Truth
from tests.support.parts import GOOD, HOLE_MISSING, STAINED, add_part_type, frame_of, lot_of, png, report, upload


def accept(relook, result_id, **more):
    return relook.finished(relook.post(f"/reviews/{result_id}/part/variant", more))["result"]


def replay(relook, part, **thresholds):
    return relook.finished(relook.post(f"/parts/{part['id']}/replay", {"policy": {"parts": thresholds}}))["result"]


def test_a_reference_is_uploaded_calibrated_and_kept_under_its_zones(relook):
    part = add_part_type(relook)
    path = f"/parts/{part['id']}"
    assert "not a picture" in upload(relook, f"{path}/references", b"not a photo")["error"]
    assert "blank" in upload(relook, f"{path}/references", png(0 * frame_of()))["error"]
    learnt = upload(relook, f"{path}/references", png(frame_of()))["result"]
    assert (learnt["references"], learnt["false_reject_rate"], "too few" in learnt["message"]) == (1, None, True)

    before = relook.get(path)
    zoned = relook.call("PATCH", path, {"zones": [{"role": "critical", "polygon": [[0, 0], [1, 0], [1, 1]]}]})
    assert (before["calibration"], zoned["calibration"], zoned["view_width_mm"]) == (learnt, None, 128)
    for change, status in (
        ({"on_revision": before["revision"]}, 409),
        ({"without_reference": zoned["references"][0]["sha256"]}, 422),
    ):
        assert relook.request("PATCH", f"/api{path}", change).status_code == status
    assert relook.finished(relook.post(f"{path}/calibration"))["result"] == relook.get(path)["calibration"]


def test_a_variant_is_accepted_unless_known_defects_would_then_pass(relook):
    part = add_part_type(relook, references=3)
    variant, alike, _ = report(relook, part, STAINED, STAINED, HOLE_MISSING)
    refused = accept(relook, variant)
    assert (refused["accepted"], [(each["id"], each["firm"]) for each in refused["would_pass"]]) == (
        False,
        [(alike, False)],
    )
    assert relook.get(f"/parts/{part['id']}")["revision"] == part["revision"]

    assert accept(relook, variant, also_good=[alike], reason="A dye") == {
        "accepted": True,
        "setup": part["setup"] + 1,
        "checked": 2,
        "would_pass": [],
    }
    assert relook.get(f"/parts/{part['id']}")["references"][-1]["variant_of"] == variant
    assert lot_of(relook, part)["counts"]["pass"] == 2
    assert {relook.get(f"/reviews/{each}/part")["answer"]["reason"] for each in (variant, alike)} == {"A dye"}

    withdrawal = f"/api/reviews/{variant}/part/variant/withdrawal"
    assert [relook.request("POST", withdrawal, {"reason": "Oil"}).status_code for _ in range(2)] == [200, 409]
    assert [each["sha256"] for each in relook.get(f"/parts/{part['id']}")["references"]] == [
        each["sha256"] for each in part["references"]
    ]
    rows = relook.items(f"/lots/{lot_of(relook, part)['id']}/results?flagged=true")
    assert [(each["fate"], each["recalled"]) for each in rows] == [("reject", True)] * 2 + [("hold", False)]
    assert [each.fault for each in audit(relook.backend, relook.backend.signer.public_key()) if each.fault] == []


def test_a_part_that_lacks_a_feature_is_no_variant_at_one_call(relook):
    (broken,) = report(relook, add_part_type(relook, references=1), HOLE_MISSING)
    refused = relook.request("POST", f"/api/reviews/{broken}/part/variant")
    assert (refused.status_code, "lacks a feature" in refused.text) == (422, True)


def test_a_pass_limit_above_the_reject_limit_is_refused(relook):
    path = f"/api/parts/{add_part_type(relook)['id']}"
    for thresholds in ({"clear_ratio": 1.5}, {"defect_ratio": 0.5}):
        refused = relook.request("PATCH", path, {"policy": {"parts": thresholds}})
        assert (refused.status_code, "must not be above the reject limit" in refused.text) == (422, True)
    moved = relook.request("PATCH", path, {"limit": 1.84}).json()["policy"]["parts"]
    assert moved == {"clear_ratio": 1.84, "close_up_ratio": 2, "defect_ratio": 2.24}


def test_a_confirmed_defect_cannot_be_waived(relook):
    part = add_part_type(relook, references=3)
    variant, confirmed, passed = report(relook, part, STAINED, STAINED, GOOD)
    relook.post(f"/reviews/{confirmed}/part", {"defective": True, "reason": "Oil"})
    assert [each["id"] for each in accept(relook, variant, also_good=[confirmed])["would_pass"]] == [confirmed]
    statuses = [relook.request("POST", f"/api/reviews/{each}/part/variant").status_code for each in (confirmed, passed)]
    assert statuses == [409, 422]


def test_a_model_gives_a_second_opinion_that_decides_nothing(relook, model):
    (stained,) = report(relook, add_part_type(relook, references=1), STAINED, outcome="review")
    model.say({"reason": "A shadow.", "hazards": [], "verdict": "same"})
    assert relook.finished(relook.post(f"/reviews/{stained}/part/opinion"))["result"]["verdict"] == "same"
    assert (relook.get(f"/reviews/{stained}/part")["fate"], len(model.requests[0].images)) == ("review", 3)
    assert "A shadow." in relook.browser(relook.key).get(f"/reviews/{stained}/part").text


def test_history_is_replayed_under_a_threshold_and_nothing_changes(relook):
    part = add_part_type(relook, references=3)
    spotted = Truth(Condition.MINOR, Defect.SPOT)  # plainly a mark, where a stain is one by a narrow margin
    good, marked, _ = report(relook, part, GOOD, spotted, HOLE_MISSING)
    relook.post(f"/reviews/{marked}/part", {"defective": True, "reason": "Oil"})

    looser = replay(relook, part, allowed_mark_mm=50)
    assert [(each["id"], each["present"], each["proposed"]) for each in looser["moved"]] == [(marked, "reject", "pass")]
    assert (looser["defects_passed"], looser["proposed"]) == (1, {"pass": 2, "hold": 1})
    stricter = replay(relook, part, clear_ratio=0.2, defect_ratio=0.3)
    assert [(each["id"], each["proposed"]) for each in stricter["moved"]][-1:] == [(good, "reject")]
    other = replay(relook, part, over_good_parts=1.1)
    assert (other["from_pictures"], other["from_numbers"], other["unjudged"]) == (2, 0, 1)
    report(relook, part, GOOD, first=4, policy={"parts": {"over_good_parts": 2}})  # measured against other limits
    assert replay(relook, part, clear_ratio=0.9)["unjudged"] == 1
    assert relook.get(f"/parts/{part['id']}")["revision"] == other["revision"] == part["revision"]
