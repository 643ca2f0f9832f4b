import os
from dataclasses import replace
from datetime import timedelta

import pytest

from relook.admin import retention
from relook.admin.audit import audit
from relook.checks import photo_library
from relook.photos import encode_jpeg, open_photo
from relook.results import Verdict
from tests.support.assets import everything_in
from tests.support.installation import doubt, engine_altered
from tests.support.scenes import LEFT, dark, shot

KEPT_FOR = timedelta(days=30)


def expire(relook, days):
    relook.run_for(days)
    return retention.run_retention(relook.backend, KEPT_FOR)


def has_photos(relook, check):
    files = [path for path in (relook.root / "blobs").rglob(f"{check['id']}*") if path.parent.name != "prepared"]
    assert (relook.get(f"/checks/{check['id']}")["photo_url"] is not None) == bool(files)
    return bool(files)


def test_routine_photos_go_and_baselines_evidence_and_open_reviews_stay(relook):
    view = relook.add_subject()
    first, refused, unchanged = (relook.check(photo, view) for photo in (shot(0), dark(1), shot(2)))
    confirmed = relook.decide(relook.check(shot(3, LEFT), view), confirmed=True)
    waiting = relook.check(dark(4), relook.add_subject(policy={"review": {"refusals_in_a_row": 1}}))
    assert [expire(relook, 29), expire(relook, 3), expire(relook, 1)] == [0, 2, 0]
    checks = (first, refused, unchanged, confirmed, waiting)
    assert [has_photos(relook, check) for check in checks] == [True, False, False, True, True]

    assert "were deleted" in relook.browser(relook.key).get(f"/checks/{unchanged['id']}").text
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}
    assert relook.check(shot(2), view)["reason"] != "error"  # a copy of a photo that is gone


@pytest.mark.parametrize(("verdict", "kept"), [(Verdict.SAME, False), (Verdict.CHANGED, True)])
def test_a_first_shot_shares_the_fate_of_its_second(relook, verdict, kept):
    view = relook.with_baseline()
    with engine_altered(doubt):
        first = relook.check(shot(1), view)
    with engine_altered(lambda found: replace(found, verdict=verdict), ["again"]):
        second = relook.check(shot(2), second_to=first["id"])
    if kept:
        relook.decide(second, confirmed=True)
    expire(relook, 32)
    assert [has_photos(relook, check) for check in (first, second)] == [kept, kept]


def test_a_run_stops_at_its_limit_and_the_next_goes_on(relook, monkeypatch):
    monkeypatch.setattr(retention, "CHECKS_PER_RUN", 2)
    monkeypatch.setattr(retention, "_BOOKMARK_EVERY", 2)
    view = relook.add_subject()
    for days in (0, 0, 0, 2, 0):
        relook.ahead += timedelta(days=days)
        relook.check(b"no photo", view)
    assert [expire(relook, 40), *(expire(relook, 0) for _ in range(3))] == [2, 2, 1, 0]


def test_by_default_only_a_photo_that_matched_no_view_expires(relook):
    view = relook.with_baseline()
    unchanged, unmatched = relook.check(shot(1), view), relook.check(shot(2, place=2))
    assert unmatched["reason"] == "unidentified"
    for days, expected in ((6, [True, True]), (3, [True, False]), (100, [True, False])):
        relook.run_for(days)
        retention.run_retention(relook.backend, None)
        assert [has_photos(relook, check) for check in (unchanged, unmatched)] == expected


def test_a_check_stores_its_upload_and_one_picture_and_decodes_no_earlier_upload(relook, monkeypatch):
    view, originals_read = relook.with_baseline(), []
    earlier = [relook.check(shot(seed), view) for seed in (1, 2)]
    read = photo_library.read_original
    monkeypatch.setattr(
        photo_library, "read_original", lambda *given: originals_read.append(given[1].check_id) or read(*given)
    )
    check = relook.check(shot(3), view)
    stored = sorted(path.parent.name for path in (relook.root / "blobs").rglob(f"{check['id']}*"))
    assert (check["outcome"], stored, originals_read) == ("unchanged", ["pictures", "uploads"], [])
    saved_again = encode_jpeg(open_photo(shot(2)).working, 80)
    assert relook.check(saved_again, view)["reason"] == "resent"
    assert set(originals_read) == {earlier[1]["id"]}


def test_working_copies_of_format_1_are_deleted(relook):
    relook.backend.blobs.put("working/old", b"pixels")
    os.utime(relook.root / "blobs/working/old", (0, 0))
    relook.later()
    assert not relook.backend.blobs.exists("working/old")


def test_expired_credentials_and_checks_whose_photo_never_came_are_deleted(relook):
    view = relook.add_subject()
    relook.browser(relook.key).delete("/api/session")
    before = everything_in(relook)
    relook.browser(relook.key)
    unsent = relook.begin(view)
    relook.post(f"/checks/{unsent['id']}/notes", {"text": "To follow"})
    relook.run_for(days=20)
    relook.later()
    assert relook.get(f"/checks/{unsent['id']}")["status"] == "awaiting_upload"
    relook.run_for(days=101)
    relook.later()
    retention.run_retention(relook.backend, None)
    assert [key for key in everything_in(relook).keys() - before.keys() if not key.startswith("service ")] == []
