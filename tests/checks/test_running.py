"""Repeats, races and failures."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from relook import engine
from relook.admin.sweep import resume_unfinished
from relook.checks.photo_library import _prepared_once
from relook.checks.routes import Branch, Stage
from relook.checks.running import run_check, run_stage
from tests.support.client import path_of
from tests.support.installation import crash, engine_altered
from tests.support.scenes import LEFT, RIGHT, shot


def at_once(relook, *check_ids):
    with ThreadPoolExecutor(len(check_ids)) as pool:
        list(pool.map(lambda check_id: run_check(relook.backend, check_id), check_ids))


def held(relook, photo, view, *stages):
    """A check that has run only these stages."""
    relook.held = True
    check_id = relook.send(photo, view)
    relook.backend.runner.wait_until_idle()
    relook.held = False
    for stage in stages:
        run_stage(relook.backend, stage, check_id)
    return check_id


def test_an_event_delivered_many_times_gives_one_check_one_mail_and_one_effect(relook):
    view = relook.with_baseline()
    check_id = held(relook, shot(1, LEFT), view)
    at_once(relook, check_id, check_id, check_id)
    relook.held = True
    relook.decide({"id": check_id}, confirmed=True)
    at_once(relook, check_id, check_id, check_id)
    ended = relook.trace({"id": check_id})
    run_check(relook.backend, check_id)
    assert relook.trace({"id": check_id}) == ended
    assert [event["stage"] for event in ended["events"]].count("Intake") == 1
    assert (len(relook.mail()), len(relook.items("/findings")), relook.view(view)["baseline"]) == (1, 1, 2)
    assert len(relook.items(path_of(view) + "/checks")) == 2


def test_of_two_first_photos_one_is_the_baseline_and_the_other_is_compared_with_it(relook):
    view = relook.add_subject()
    ids = [held(relook, shot(seed), view, Stage.INTAKE, Stage.COMPARE) for seed in (0, 1)]
    at_once(relook, *ids)
    assert sorted(relook.settled(each)["outcome"] for each in ids) == ["baseline", "unchanged"]


def test_one_photo_sent_twice_at_once_counts_once(relook):
    view = relook.with_baseline()
    ids = [held(relook, shot(1), view, Stage.INTAKE, Stage.COMPARE) for _ in range(2)]
    at_once(relook, *ids)
    assert sorted(relook.settled(each)["outcome"] for each in ids) == ["sent_back", "unchanged"]


def test_a_pass_against_a_baseline_that_has_since_been_superseded_is_compared_again(relook):
    view = relook.with_baseline()
    check_id = held(relook, shot(1), view, Stage.INTAKE, Stage.COMPARE)
    relook.check(shot(2, LEFT), view, as_baseline=True)
    run_check(relook.backend, check_id)
    check = relook.settled(check_id)
    assert (check["verdict"], check["baseline"]) == ("changed", 2)
    assert "Record superseded" in relook.path_taken(check)


def test_a_late_confirmation_opens_its_finding_but_leaves_the_newer_baseline(relook):
    view = relook.with_baseline()
    older, newer = relook.check(shot(1, LEFT), view), relook.check(shot(2, RIGHT), view)
    relook.decide(newer, confirmed=True)
    older = relook.decide(older, confirmed=True)
    assert (older["new_baseline"], relook.view(view)["baseline"], len(relook.items("/findings"))) == (0, 2, 2)


def test_a_baseline_is_prepared_once_even_across_restarts(relook, monkeypatch):
    view = relook.with_baseline()
    _prepared_once.cache_clear()
    real = engine.prepare
    monkeypatch.setattr(
        engine, "prepare", lambda source: real(source) if isinstance(source, engine.Prepared) else crash(0)
    )
    assert relook.check(shot(1), view)["verdict"] == "same"


@pytest.mark.parametrize(
    "fault", [crash, lambda found: replace(found, compared_share=float("nan"))], ids=["crash", "nan"]
)
def test_a_failure_goes_to_a_person_and_can_be_retried_as_a_new_check(relook, fault):
    view = relook.with_baseline()
    with engine_altered(fault):
        failed = relook.check(shot(1), view)
    assert (failed["verdict"], failed["status"], failed["failed"]) == (None, "in_review", True)
    before = relook.trace(failed)
    again = relook.settled(relook.post(f"/checks/{failed['id']}/retry")["id"])
    assert (again["verdict"], again["retry_of"], relook.trace(failed)) == ("same", failed["id"], before)
    assert relook.request("POST", f"/api/checks/{again['id']}/retry").status_code == 422


def test_a_time_out_that_left_no_record_goes_to_a_person(relook):
    check_id = held(relook, shot(1), relook.with_baseline(), Stage.INTAKE)
    assert run_stage(relook.backend, Stage.ASK_PERSON, check_id) is Branch.WAIT
    run_check(relook.backend, check_id)
    assert [review["question"] for review in relook.items("/reviews")] == ["failed"]


def test_the_sweep_picks_up_a_stuck_check(relook):
    check_id = held(relook, shot(1), relook.with_baseline(), Stage.INTAKE)
    relook.later(minutes=9)
    assert relook.settled(check_id)["status"] == "running"
    relook.later(minutes=2)
    assert relook.settled(check_id)["outcome"] == "unchanged"


def test_a_photo_that_kills_every_worker_ends_with_a_person(relook):
    check_id = held(relook, shot(1), relook.add_subject())
    relook.held = True
    for _ in range(3):
        resume_unfinished(relook.backend)
        relook.backend.runner.wait_until_idle()
    relook.held = False
    resume_unfinished(relook.backend)
    assert relook.settled(check_id)["message"].startswith("Intake failed: it was started 4 times")


def test_a_decision_that_could_not_be_recorded_takes_effect_later(relook, monkeypatch):
    view = relook.with_baseline()
    check = relook.check(shot(1, LEFT), view)
    with monkeypatch.context() as outage:
        outage.setattr("relook.checks.stages.record.save", lambda *_: crash(0))
        assert relook.decide(check, confirmed=True)["status"] == "running"
    relook.later(minutes=11)
    assert (relook.settled(check["id"])["outcome"], len(relook.mail())) == ("confirmed", 1)


def test_an_upload_that_waited_for_days_is_signed_afresh_and_not_doubled(relook):
    view = relook.add_subject()
    started = relook.begin(view, request_id="queued-1")
    for _ in range(3):
        relook.later(days=1)
    assert relook.settled(started["id"])["status"] == "awaiting_upload"
    relook.held = True
    assert relook.send(shot(0), view, request_id="queued-1") == started["id"]
    relook.backend.runner.wait_until_idle()
    relook.held = False
    relook.later(minutes=11)
    assert relook.settled(started["id"])["outcome"] == "baseline"
    assert relook.begin(view, request_id="queued-1") == started | {"upload": None}
    assert [relook.upload(started, shot(seed)).status_code for seed in (0, 1)] == [204, 409]
