"""What each outcome does to a view."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from relook import Severity, Zone
from relook.checks.records import traces
from relook.photos import encode_jpeg
from tests.support.client import path_of
from tests.support.installation import engine_altered, graded
from tests.support.scenes import LEFT, RIGHT, dark, labelled, picture, shot


def baselines(relook, view):
    return relook.items(path_of(view) + "/baselines")


def test_the_first_usable_photo_is_a_provisional_baseline_until_it_is_accepted(relook):
    view = relook.add_subject()
    assert relook.check(dark(1), view)["outcome"] == "sent_back"
    assert relook.view(view)["baseline"] == 0
    first = relook.check(shot(0), view)
    assert (first["outcome"], first["verdict"], first["new_baseline"]) == ("baseline", None, 1)
    assert [entry["view"]["id"] for entry in relook.items("/provisional")] == [view["id"]]
    assert relook.request("POST", f"/api{path_of(view)}/baselines/2/accept").status_code == 409
    assert relook.post(f"{path_of(view)}/baselines/1/accept")["accepted_by"] == "Admin"
    assert relook.items("/provisional") == []


def test_an_unchanged_photo_is_recorded_and_the_view_is_no_longer_due(relook):
    view = relook.with_baseline(interval_days=7)
    assert relook.items("/due") == []
    relook.later(days=8)
    assert relook.check(dark(1), view)["verdict"] == "retake"
    assert [entry["view"]["id"] for entry in relook.items("/due")] == [view["id"]]
    check = relook.check(shot(1), view)
    assert (check["verdict"], check["outcome"]) == ("same", "unchanged")
    assert (relook.items("/due"), relook.mail(), relook.view(view)["baseline"]) == ([], [], 1)


def test_an_unchanged_photo_takes_three_stages_one_signature_and_few_calls(relook, monkeypatch):
    view, backend, calls = relook.with_baseline(), relook.backend, Counter()
    started = relook.begin(view)

    def counted(name, real):
        return lambda *arguments, **options: (calls.update([name]), real(*arguments, **options))[1]

    for part, names in {"store": ("get", "list", "transact"), "blobs": ("get", "put")}.items():
        for name in names:
            monkeypatch.setattr(
                getattr(backend, part), name, counted(f"{part}.{name}", getattr(getattr(backend, part), name))
            )
    monkeypatch.setattr(traces, "sign_events", counted("seal", traces.sign_events))
    relook.upload(started, shot(1))
    backend.runner.wait_until_idle()
    assert calls <= Counter(
        {"store.get": 14, "store.list": 3, "store.transact": 3, "blobs.get": 2, "blobs.put": 2, "seal": 1}
    )
    assert relook.path_taken(started) == ["Intake named", "Compare same", "Record done"]


@pytest.mark.parametrize("broken", [b"", shot(1)[:9000], b"<html>"], ids=["empty", "cut off", "no image"])
def test_an_unreadable_file_gets_no_verdict_and_a_request_to_send_it_again(relook, broken):
    view = relook.with_baseline()
    check = relook.check(broken, view)
    assert (check["verdict"], check["outcome"], check["reason"]) == (None, "sent_back", "unreadable")
    assert check["message"].startswith("Send the photo again")
    assert relook.view(view)["baseline"] == 1


def test_a_photo_sent_before_is_refused_and_a_new_shot_is_not(relook):
    view = relook.with_baseline()
    assert relook.check(shot(0), view)["reason"] == "resent"
    assert relook.check(shot(1), view)["verdict"] == "same"
    smaller = encode_jpeg(cv2.resize(picture(1), None, fx=0.9, fy=0.9, interpolation=cv2.INTER_AREA))
    assert relook.check(smaller, view)["reason"] == "resent"
    assert relook.check(shot(2), view)["verdict"] == "same"


def test_a_small_change_is_logged_and_the_baseline_stays(relook):
    view = relook.with_baseline(policy={})
    with engine_altered(graded(Severity.LOW)):
        check = relook.check(shot(1, LEFT), view)
    assert (check["verdict"], check["outcome"], relook.view(view)["baseline"]) == ("changed", "logged", 1)
    log = relook.items(f"/log/{check['captured_at'][:10]}")
    assert (log[-1]["id"], log[-1]["outcome"], log[-1]["severity"]) == (check["id"], "logged", "low")
    assert relook.items("/reviews") == relook.mail() == []


def test_a_small_change_does_not_pass_a_view_that_was_half_seen(relook):
    view = relook.with_baseline(policy={})
    with engine_altered(lambda found: replace(graded(Severity.LOW)(found), compared_share=0.5)):
        assert relook.check(shot(1, LEFT), view)["status"] == "in_review"


def test_a_refused_first_photo_cannot_replace_a_baseline_that_came_after_it(relook):
    view = relook.add_subject(policy={"review": {"refusals_in_a_row": 1}})
    refused = relook.check(dark(1), view)
    assert relook.check(shot(0), view)["outcome"] == "baseline"
    assert relook.answer(refused, confirmed=True).status_code == 409
    assert (relook.decide(refused, confirmed=False)["outcome"], relook.view(view)["baseline"]) == ("dismissed", 1)


def test_confirming_opens_a_finding_and_then_only_more_change_alerts(relook):
    view = relook.with_baseline()
    check = relook.check(shot(1, LEFT), view)
    assert (check["verdict"], check["status"], relook.view(view)["baseline"]) == ("changed", "in_review", 1)
    assert relook.http.get(check["marked_url"]).headers["content-type"] == "image/jpeg"

    check = relook.decide(check, confirmed=True)
    assert (check["outcome"], check["new_baseline"]) == ("confirmed", 2)
    assert relook.trace(check)["events"][-1]["facts"]["baseline_read_back"] == 2
    assert [finding["id"] for finding in relook.items("/findings")] == [check["id"]]
    new, old = baselines(relook, view)
    assert (new["marks"][0]["finding_id"], old["marks"], relook.view(view)["anchor"]) == (check["id"], [], 1)

    again = relook.check(shot(2, LEFT), view)
    assert again["verdict"] == "same"
    assert [event["facts"].get("anchor_showed") for event in relook.trace(again)["events"]][-2] == "known"
    more = relook.check(shot(3, LEFT, RIGHT), view)
    assert more["verdict"] == "changed"
    assert all(region["box"][0] > 0.5 for region in more["regions"] if not region["doubtful"])


def test_what_slipped_into_the_baseline_unseen_shows_against_the_anchor(relook):
    view = relook.with_baseline()
    with engine_altered(lambda found: replace(found, regions=tuple(r for r in found.regions if r.box[2] < 0.5))):
        relook.decide(relook.check(shot(1, LEFT, RIGHT), view), confirmed=True)
    drift = relook.check(shot(2, LEFT, RIGHT), view)
    assert (drift["verdict"], drift["reason"], drift["status"]) == ("changed", "drift", "in_review")
    assert all(region["box"][0] > 0.5 for region in drift["regions"] if not region["doubtful"])
    relook.decide(drift, confirmed=True)
    assert relook.check(shot(3, LEFT, RIGHT), view)["verdict"] == "same"


def test_doubt_against_the_anchor_goes_to_a_person_and_stays_dismissed(relook):
    view = relook.with_baseline()
    with engine_altered(lambda found: replace(found, regions=tuple(r for r in found.regions if r.box[2] < 0.5))):
        relook.decide(relook.check(shot(1, LEFT, RIGHT), view), confirmed=True)
    with engine_altered(lambda found: replace(found, regions=tuple(replace(r, doubtful=True) for r in found.regions))):
        drift = relook.check(shot(2, LEFT, RIGHT), view)
        assert (drift["verdict"], drift["reason"], drift["status"]) == ("unsure", "drift", "in_review")
        relook.decide(drift, confirmed=False, add_reference=True)
        assert relook.check(shot(3, LEFT, RIGHT), view)["verdict"] == "same"


def test_the_anchor_does_not_raise_again_the_doubt_that_a_photo_was_added_to_end(relook):
    view = relook.with_baseline()
    pale = [encode_jpeg((0.65 * picture(seed) + 60).astype(np.uint8)) for seed in (1, 2, 3)]
    first = relook.check(pale[0], view)
    relook.decide(relook.check(pale[1], view, second_to=first["id"]), confirmed=False, add_reference=True)
    assert (first["reason"], relook.check(pale[2], view)["outcome"]) == ("faded", "unchanged")


def test_a_trace_names_the_weights(relook):
    events = relook.trace(relook.check(shot(1), relook.with_baseline()))["events"]
    (named,) = {event["facts"]["weights"] for event in events if event["stage"] == "Compare"}
    assert named.startswith("facebook/dinov2-small sha256:ae1e99fcefd5, relook sha256:")


def test_a_dismissal_keeps_its_reason_and_the_baseline(relook):
    view = relook.with_baseline()
    check = relook.decide(relook.check(shot(1, LEFT), view), confirmed=False)
    assert (check["outcome"], relook.view(view)["baseline"], relook.items("/findings")) == ("dismissed", 1, [])
    assert relook.get(f"/reviews/{check['id']}")["answer"]["reason"] == "Seen on site"
    assert relook.check(shot(2, LEFT), view)["verdict"] == "changed"


def test_a_dismissed_photo_that_joins_the_baseline_ends_the_alarm(relook):
    view = relook.with_baseline()
    relook.decide(relook.check(shot(1, LEFT), view), confirmed=False, add_reference=True)
    assert [len(baseline["reference_urls"]) for baseline in baselines(relook, view)] == [2, 1]
    assert relook.check(shot(2, LEFT), view)["verdict"] == "same"


def test_a_closing_photo_becomes_the_baseline_and_the_anchor(relook):
    view = relook.with_baseline()
    finding = relook.decide(relook.check(shot(1, LEFT), view), confirmed=True)["finding_id"]
    assert relook.check(dark(2), closes=finding)["outcome"] == "sent_back"
    assert len(relook.items("/findings")) == 1
    closing = relook.check(shot(2), closes=finding)
    assert (closing["outcome"], relook.items("/findings")) == ("baseline", [])
    assert (relook.view(view)["baseline"], relook.view(view)["anchor"]) == (3, 3)
    assert (len(baselines(relook, view)[0]["reference_urls"]), baselines(relook, view)[0]["marks"]) == (1, [])
    assert relook.check(shot(3, LEFT), view)["verdict"] == "changed"
    assert relook.request("POST", "/api/checks", {"closes": finding}).status_code == 409


@pytest.mark.parametrize("how", ["confirmed", "replaced"])
def test_zones_move_with_the_baseline(relook, how):
    ignored = Zone(role="ignore", polygon=((0.58, 0.25), (0.88, 0.25), (0.88, 0.75), (0.58, 0.75)))
    view = relook.with_baseline(zones=[ignored.model_dump()])
    if how == "confirmed":
        relook.decide(relook.check(shot(1, LEFT, aside=0.08), view), confirmed=True)
    else:
        relook.check(shot(1, LEFT, aside=0.08), view, as_baseline=True)
    (zone,) = relook.view(view)["zones"]
    assert min(x for x, _ in zone["polygon"]) == pytest.approx(0.5, abs=0.03)
    assert relook.check(shot(2, LEFT, RIGHT, aside=0.08), view)["verdict"] == "same"


def test_a_new_baseline_of_another_place_needs_a_review(relook):
    view = relook.with_baseline(zones=[{"polygon": [(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)]}])
    check = relook.check(shot(1, place=2), view, as_baseline=True)
    assert (relook.items("/reviews")[0]["question"], relook.view(view)["baseline"]) == ("baseline", 1)
    assert relook.decide(check, confirmed=True)["outcome"] == "baseline"
    assert (relook.view(view)["anchor"], relook.view(view)["zones"], relook.items("/findings")) == (2, [], [])


def test_another_place_is_sent_back_unless_the_label_was_scanned(relook):
    view = relook.with_baseline()
    assert relook.check(shot(1, place=2), view)["outcome"] == "sent_back"
    wrecked = relook.check(shot(2, place=2), view, scanned=True)
    assert (wrecked["verdict"], relook.items("/reviews")[0]["question"]) == ("different", "unmatched")
    assert relook.answer(wrecked, confirmed=False, add_reference=True).status_code == 422
    assert relook.decide(wrecked, confirmed=True)["finding_id"]
    assert relook.view(view)["baseline"] == 1


def test_the_third_refusal_in_a_row_goes_to_a_person(relook):
    view = relook.with_baseline()
    photos = [dark(1), dark(2), shot(1), dark(3), dark(4), dark(5)]
    checks = [relook.check(photo, view) for photo in photos]
    assert [check["outcome"] for check in checks] == ["sent_back"] * 2 + ["unchanged"] + ["sent_back"] * 2 + [None]
    assert relook.items("/reviews")[0]["question"] == "refused"
    assert relook.decide(checks[-1], confirmed=True)["new_baseline"] == 0


def test_a_view_overrides_its_subject_and_both_the_defaults(relook):
    view = relook.with_baseline(policy={"review": {"refusals_in_a_row": 5, "review_severity": "critical"}})
    relook.call("PATCH", path_of(view), {"policy": {"review": {"refusals_in_a_row": 1}}})
    assert relook.check(dark(1), view)["status"] == "in_review"
    with engine_altered(graded(Severity.HIGH)):
        assert relook.check(shot(1, LEFT), view)["outcome"] == "logged"


def test_a_label_of_another_subject_stops_the_check(relook):
    view, other = relook.with_baseline(), relook.add_subject("Other")
    check = relook.check(labelled(1, other["subject_id"]), view)
    assert (check["outcome"], check["reason"]) == ("sent_back", "wrong_label")
    assert relook.path_taken(check) == ["Intake refused", "Recapture sent_back", "Record done"]
