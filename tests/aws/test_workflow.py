"""moto runs the synthesized definition with the real handlers, and each call is held against its function's role."""

import json
import re
from dataclasses import replace

import pytest
from botocore.exceptions import ClientError

from relook.admin.audit import audit
from relook.checks import routes
from relook.checks.routes import Branch, Stage
from relook.checks.stages import record
from relook.results import Severity, Verdict
from statemachine.definition import LONGEST_WAIT
from tests.aws.cloud import AT_ONCE, running
from tests.support.client import Client, until
from tests.support.installation import Installation, crash, doubt, engine_altered, graded
from tests.support.scenes import LEFT, dark, labelled, shot

UNCHANGED_WAY = ["Intake", "AfterIntake", "Record"]


def story(relook):
    """Gives each check's trace, less what differs from run to run."""
    view = relook.add_subject()
    checks = [relook.check(photo, view) for photo in (shot(0), dark(1), shot(2), shot(2), b"no photo", shot(3, LEFT))]
    checks.append(relook.decide(checks.pop(), confirmed=True))
    checks.append(relook.check(labelled(4, "no-such-subject")))
    kept = ("stage", "branch", "decisions")
    return [[{name: event[name] for name in kept} for event in relook.trace(check)["events"]] for check in checks]


def test_the_same_photos_give_the_same_decisions_as_the_local_runner(cloud, tmp_path):
    with Installation(tmp_path / "data").running() as local:
        locally = story(local)
    assert story(cloud) == locally
    assert [events[-2]["branch"] for events in locally] == [
        *("written", "sent_back", "same", "sent_back", "sent_back", "written", "sent_back")
    ]
    backend = cloud.stack.backend
    assert {each.fault for each in audit(backend, backend.signer.public_key())} == {None}


def way_through(stage, branch):
    """The shortest walk that leaves this stage by this branch, as the route table has it."""
    ways, waiting = {routes.FIRST: []}, [routes.FIRST]
    for here in waiting:
        for out, there in routes.ROUTES[here].items():
            if there and there not in ways:
                ways[there] = [*ways[here], (here, out)]
                waiting.append(there)
    way = [*ways[stage], (stage, branch)]
    while following := routes.next_stage(*way[-1]):
        onward = [each for each in (Branch.DONE, Branch.DECIDED, Branch.SAME) if each in routes.ROUTES[following]]
        way.append((following, (onward or list(routes.ROUTES[following]))[0]))
    return way


def test_every_branch_leads_where_the_route_table_says(cloud, monkeypatch):
    """With the stages' answers scripted, since no photos reach some branches without a race."""
    runner, asked = cloud.stack.backend.runner, []
    monkeypatch.setattr("functions.tasks.run_stage", lambda _, stage, __: asked.append(stage) or way[len(asked) - 1][1])
    for stage, row in routes.ROUTES.items():
        for branch in dict.fromkeys([*row, Branch.ERROR]):
            way, check = way_through(stage, branch), {"id": f"{stage}-{branch}"}
            asked.clear()
            runner.start(check["id"])
            if way[-1] == (Stage.ASK_PERSON, Branch.WAIT):
                until(lambda way=way: len(asked) == len(way))
                runner.wake(check["id"], json.dumps({"check_id": check["id"], "route": "AskPerson wait"}))
            until(lambda check=check: cloud.endings(check)[0] in ("SUCCEEDED", "FAILED"))
            assert asked == [each for each, _ in way]
            assert cloud.endings(check) == ["FAILED" if way[-1][1] is Branch.ERROR else "SUCCEEDED"]


def test_an_unchanged_photo_takes_three_states_and_is_counted_once(cloud, capsys):
    view = cloud.with_baseline()
    check = cloud.check(shot(1), view)
    cloud.stack.deliver_event(f"uploads/{check['id']}")
    assert (cloud.settled(check["id"])["outcome"], cloud.walks(check)) == ("unchanged", [UNCHANGED_WAY] * 2)
    counted = [line for line in capsys.readouterr().out.splitlines() if '"Checks"' in line]
    assert [json.loads(line)["outcome"] for line in counted] == ["baseline", "unchanged"]


def test_a_change_waits_on_its_token_until_the_mailed_link_approves_it(cloud):
    view = cloud.with_baseline()
    check = cloud.check(shot(1, LEFT), view)
    assert (check["status"], cloud.endings(check)) == ("in_review", ["RUNNING"])
    (mail,) = cloud.mail_about(check)
    reviewer = Client(cloud.http, re.search(r"#(\S+)", mail.text)[1])
    assert reviewer.answer(check, confirmed=True).is_success
    assert (cloud.settled(check["id"])["outcome"], cloud.view(view)["baseline"]) == ("confirmed", 2)
    assert cloud.endings(check) == ["SUCCEEDED"]
    assert cloud.walks(check)[0][-3:] == ["AskPerson", "AfterAskPerson", "Record"]


def test_repeated_events_give_one_review_one_mail_and_one_waiting_walk(cloud):
    check = cloud.asked()
    for _ in range(2):
        cloud.stack.deliver_event(f"uploads/{check['id']}")
    assert cloud.settled(check["id"])["status"] == "in_review"
    assert sorted(cloud.endings(check)) == ["RUNNING", "SUCCEEDED", "SUCCEEDED"]
    assert cloud.decide(check, confirmed=False)["outcome"] == "dismissed"
    cloud.stack.deliver_event(f"uploads/{check['id']}")
    assert cloud.settled(check["id"])["outcome"] == "dismissed"
    assert (set(cloud.endings(check)), len(cloud.mail_about(check))) == ({"SUCCEEDED"}, 1)
    assert cloud.path_taken(check).count("Record done") == 1


def test_an_event_before_its_photo_and_a_second_upload_change_nothing(cloud):
    view = cloud.add_subject()
    started = cloud.begin(view)
    cloud.stack.deliver_event(f"uploads/{started['id']}")
    assert cloud.settled(started["id"])["status"] == "awaiting_upload"
    for photo in (shot(0), dark(1)):
        cloud.upload(started, photo)
        assert cloud.settled(started["id"])["outcome"] == "baseline"
    assert cloud.walks(started) == [["Intake", "AfterIntake", "Stopped"], UNCHANGED_WAY, UNCHANGED_WAY]
    backend = cloud.stack.backend
    assert [each.fault for each in audit(backend, backend.signer.public_key())] == [None]


def test_a_decision_before_the_token_is_stored_still_ends_the_walk(cloud, monkeypatch):
    runner, first = cloud.stack.handlers["approval"].module.backend.runner, []

    def decide_then_park(check_id, *rest, park=runner.park, **outputs):
        first.append(cloud.answer({"id": check_id}, confirmed=False).status_code)
        park(check_id, *rest, **outputs)

    with monkeypatch.context() as lost:  # so that the review is open and no token is stored
        lost.setattr(runner, "park", lambda check_id, token, **outputs: runner._send(token, outputs["on_release"]))
        check = cloud.asked()
    monkeypatch.setattr(runner, "park", decide_then_park)
    monkeypatch.setattr(cloud.stack.handlers["api"].module.backend.runner, "start", lambda _: True)
    cloud.stack.deliver_event(f"uploads/{check['id']}")
    assert (cloud.settled(check["id"])["outcome"], first) == ("dismissed", [200])
    assert cloud.walks(check)[1][-3:] == ["AskPerson", "AfterAskPerson", "Record"]
    assert cloud.endings(check) == ["SUCCEEDED"] * 2


def test_silence_is_chased_and_never_approves_and_a_late_decision_counts(installation):
    with running(installation, lambda text: text.replace(str(int(LONGEST_WAIT.total_seconds())), "2")) as cloud:
        cloud.invite("Stand-in", "review", email="stand-in@example.com", stand_in=True)
        check = cloud.asked()
        until(lambda: cloud.endings(check) == ["SUCCEEDED"])
        assert cloud.walks(check)[0][-2:] == ["AskPerson", "Stopped"]
        for _ in range(2):
            cloud.later(hours=25)
        told = [(mail.subject.split(" (")[0], mail.address.split("@")[0]) for mail in cloud.mail_about(check)]
        assert told == [("Review", "admin"), ("Reminder", "admin"), ("Stand-in review", "stand-in")]
        assert cloud.settled(check["id"])["status"] == "in_review"
        assert cloud.answer(check, confirmed=False).is_success
        until(lambda: cloud.get(f"/checks/{check['id']}")["outcome"] == "dismissed")


def test_a_forged_wake_up_approves_nothing(cloud):
    check = cloud.asked()
    assert cloud.stack.backend.runner.wake(check["id"])
    assert cloud.settled(check["id"])["status"] == "in_review"
    assert cloud.decide(check, confirmed=False)["outcome"] == "dismissed"


def test_throttling_and_a_services_error_are_tried_again(cloud, monkeypatch):
    view = cloud.add_subject()
    cloud.failing("Intake", "Lambda.TooManyRequestsException", times=5)
    real, errors = record.record, [ClientError({"Error": {"Code": "ThrottlingException"}}, "GetItem")]

    def flaky(*arguments):
        if errors:
            raise errors.pop()
        return real(*arguments)

    monkeypatch.setattr(record, "record", flaky)
    check = cloud.check(shot(0), view)
    assert (check["outcome"], cloud.walks(check), errors) == ("baseline", [UNCHANGED_WAY], [])


def test_a_lambda_that_keeps_timing_out_hands_its_check_to_a_person(cloud):
    cloud.failing("Intake", "Sandbox.Timedout", times=3)
    check = cloud.check(shot(0), cloud.add_subject())
    assert (check["status"], check["verdict"], cloud.walks(check)) == ("in_review", None, [["Intake", "AskPerson"]])
    assert cloud.decide(check, confirmed=False)["outcome"] == "dismissed"
    assert cloud.settled(cloud.post(f"/checks/{check['id']}/retry")["id"])["outcome"] == "baseline"


def test_a_stage_that_crashes_hands_its_check_to_a_person(cloud, capsys):
    view = cloud.with_baseline()
    with engine_altered(crash):
        check = cloud.check(shot(1), view)
    assert (check["status"], check["reason"]) == ("in_review", "error")
    assert cloud.walks(check) == [["Intake", "AfterIntake", "AskPerson"]]
    assert '"StageFailures"' in capsys.readouterr().out


@pytest.mark.parametrize(("stage", "status"), [("Record", "finished"), ("AskPerson", "in_review")])
def test_the_sweep_picks_up_a_walk_that_failed(cloud, stage, status):
    cloud.failing(stage, "Sandbox.Timedout", times=3)
    check = cloud.check(dark(1), cloud.add_subject(policy=AT_ONCE if stage == "AskPerson" else {}))
    assert (check["status"], cloud.walks(check)[0][-1], cloud.endings(check)) == ("running", "LeftToSweep", ["FAILED"])
    cloud.later(minutes=11)
    assert cloud.settled(check["id"])["status"] == status


def test_the_sweep_starts_a_check_whose_event_was_lost(cloud):
    cloud.stack.delivers_events = False
    check_id = cloud.send(b"no photo", cloud.add_subject())
    cloud.later(minutes=11)
    assert cloud.settled(check_id)["reason"] == "unreadable"


def test_doubt_asks_for_a_second_shot_and_then_for_a_person(cloud):
    view = cloud.with_baseline()
    with engine_altered(doubt):
        answered, unanswered = cloud.check(shot(1), view), cloud.check(shot(2), view)
    assert cloud.walks(answered)[0][-3:] == ["AskAgain", "AfterAskAgain", "Stopped"]
    with engine_altered(lambda found: replace(found, verdict=Verdict.SAME), ["again"]):
        cloud.check(shot(3), second_to=answered["id"])
    assert cloud.settled(answered["id"])["outcome"] == "followed_up"
    cloud.later(hours=1)
    assert cloud.settled(unanswered["id"])["status"] == "in_review"


def test_an_unnamed_photo_is_identified_looked_at_closer_and_logged(cloud, monkeypatch):
    view = cloud.with_baseline(policy={})
    wanted = iter([True, True])
    monkeypatch.setattr("relook.engine.wants_closer_look", lambda _: next(wanted, False))
    with engine_altered(graded(Severity.LOW)):
        check = cloud.check(shot(1, LEFT))
    assert (check["view_id"], check["outcome"]) == (view["id"], "logged")
    assert cloud.walks(check)[0][2::2] == ["Identify", "Compare", "LookCloser", "Record"]


def test_a_verdict_that_a_new_baseline_overtook_is_compared_again(cloud):
    view = cloud.add_subject()
    cloud.before("Record", lambda _: cloud.check(shot(0), view))
    check = cloud.check(shot(1), view)
    assert check["outcome"] == "unchanged"
    assert cloud.walks(check) == [[*UNCHANGED_WAY, "Compare", "AfterCompare", "Record"]]


def test_while_the_canary_is_wrong_checks_go_to_a_person(cloud, capsys):
    view = cloud.with_baseline()
    with engine_altered(doubt, ["compare"]):
        assert "unsure" in cloud.stack.invoke("canary")["fault"]
    held = cloud.check(shot(1), view)
    assert (held["status"], held["verdict"]) == ("in_review", None)
    assert cloud.walks(held) == [[*UNCHANGED_WAY, "AskPerson"]]
    assert cloud.stack.invoke("canary") == {"fault": ""}
    assert cloud.check(shot(2), view)["outcome"] == "unchanged"
    assert cloud.decide(held, confirmed=False)["outcome"] == "dismissed"
    reported = [json.loads(line) for line in capsys.readouterr().out.splitlines() if '"CanaryWrong"' in line]
    assert [line["CanaryWrong"] for line in reported] == [[1], [0]]


def test_retention_deletes_every_version_of_a_routine_photo(cloud):
    view = cloud.with_baseline()
    started = cloud.begin(view)
    for photo in (dark(1), dark(2)):
        cloud.upload(started, photo)
        cloud.settled(started["id"])
    cloud.stack.run_until(day=367)
    cloud.stack.invoke("retention")
    stored = cloud.stack.clients.s3.list_object_versions(Bucket=cloud.stack.settings.bucket)
    assert [each["Key"].split("/")[0] for each in stored["Versions"]] == ["pictures", "prepared", "uploads"]
    assert started["id"] not in str(stored)


def test_the_pages_work_on_one_origin_with_a_secure_cookie(cloud):
    signed_in = cloud.http.post("/api/session", json={"key": cloud.key})
    assert {"secure", "httponly"} <= set(signed_in.headers["set-cookie"].lower().split("; "))
    page = cloud.http.get("/", headers={"Accept": "text/html"})
    assert page.status_code == 200
    assert f"connect-src 'self' {cloud.stack.backend.blobs.origin}" in page.headers["content-security-policy"]
    assert cloud.http.get("/static/page.js").text.startswith("//")
    assert "PUBLIC KEY" in cloud.http.get("/api/trace-key").text
