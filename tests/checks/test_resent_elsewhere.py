"""One file that is sent for two views."""

import pytest

from relook.checks.records.checks import Check
from relook.checks.running import run_check
from relook.checks.stages.intake import intake
from relook.platform.records import load
from tests.support.scenes import shot


def send(relook, photo, view):
    started = relook.begin(view)
    assert relook.upload(started, photo, as_it_is=True).status_code == 204
    return relook.settled(started["id"])


@pytest.fixture
def twins(relook):
    return relook.with_baseline(name="Left"), relook.with_baseline(name="Right")


def test_one_file_does_not_pass_two_look_alike_assets(relook, twins):
    left, right = twins
    assert send(relook, shot(1), left)["outcome"] == "unchanged"
    again = send(relook, shot(1), right)
    assert (again["outcome"], again["reason"]) == ("sent_back", "resent")
    assert relook.get(f"/checks/{again['id']}/replay")["cause"]["metric"] == "resend_other_views"
    assert send(relook, shot(2), right)["outcome"] == "unchanged"


def test_nor_does_it_when_both_are_under_way_at_once(relook, twins):
    relook.held = True
    ids = [send(relook, shot(1), view)["id"] for view in twins]
    for check_id in ids:
        intake(relook.backend, load(relook.backend.store, Check, Check.at(check_id)))
    for check_id in ids:
        run_check(relook.backend, check_id)
    assert sorted(relook.settled(check_id)["reason"] for check_id in ids) == ["resent", "unchanged"]


def test_a_file_that_was_refused_for_the_wrong_asset_passes_for_the_right_one(relook):
    wrong, right = relook.with_baseline(place=2), relook.with_baseline()
    assert send(relook, shot(1), wrong)["verdict"] == "different"
    assert send(relook, shot(1), right)["outcome"] == "unchanged"


def test_a_threshold_lets_one_wide_photo_serve_two_assets(relook):
    for view in [relook.with_baseline(policy={"resend": {"max_other_views": 1}}) for _ in range(2)]:
        assert send(relook, shot(1), view)["outcome"] == "unchanged"
