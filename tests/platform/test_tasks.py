import threading

import pytest
from pydantic import BaseModel

from relook.admin.sweep import resume_unfinished
from relook.platform.access import authenticate
from relook.platform.errors import Invalid, TooLate
from relook.platform.records import find
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task, vision_call, work
from relook.platform.tasks.starting import MAX_UNFINISHED
from relook.web.shapes import TaskOut
from tests.support.installation import Installation
from tests.support.scenes import shot

seen = []
gate = threading.Event()


class Count(BaseModel):
    n: int


class Died(BaseException):
    """As if the worker had been killed: nothing is recorded."""


@task(Needs.PLAIN)
def shout(work: Work, order: str) -> Count:
    data = work.input().upper()
    work.attach(order, data)
    return Count(n=len(data))


@task(Needs.PLAIN)
def fail(work: Work, politely: bool) -> None:
    raise Invalid("Row 3 has no name.") if politely else OSError("/secret/path")


@task(Needs.VISION, tries=2)
def count(work: Work, dies_at: list[int]) -> Count:
    for n in range((work.bookmark(Count) or Count(n=0)).n, 4):
        seen.append(n)
        if seen.count(n) <= dies_at.count(n):
            raise Died
        work.keep(Count(n=n + 1))
    return Count(n=4)


@task(Needs.VISION)
def linger(work: Work, order: None) -> str:
    while not gate.wait(0.01):
        work.progress(1, 2, "half")
    return work.caller.person.name


@vision_call
def halve(backend, question: Count) -> Count:
    if question.n % 2:
        raise Invalid("That is odd.")
    return Count(n=question.n // 2)


@pytest.fixture(autouse=True)
def _fresh():
    seen.clear()
    gate.clear()


def start(site, definition, order, client=None, **options):
    caller = authenticate(site.backend, (client or site).key)
    return TaskOut.of(site.backend.blobs, start_task(site.backend, caller, definition, order, **options)).model_dump()


def until_half(site, started, client=None):
    while (now := (client or site).get(f"/tasks/{started['id']}"))["note"] != "half":
        gate.wait(0.01)
    return now


def test_a_task_reads_its_upload_and_gives_a_result_and_a_file_for_a_day(relook):
    started = start(relook, shout, "Año 1/../ñ.csv", upload=10)
    uploaded = f"/api/tasks/{started['id']}/uploaded"
    assert relook.request("POST", uploaded).status_code == 422
    assert relook.upload(started, b"far too many bytes").status_code == 413
    assert relook.upload(started, b"abc").status_code == 204
    assert relook.request("POST", uploaded).is_success

    ended = relook.finished(started)
    assert (ended["result"], ended["file"]["name"]) == ({"n": 3}, "Ano-1-n.csv")
    assert relook.file_of(started) == b"ABC"
    relook.later(days=1, minutes=1)
    assert relook.request("GET", f"/api/tasks/{started['id']}").status_code == 404
    assert not [path for path in (relook.root / "blobs").rglob("*") if path.is_file()]


def test_an_upload_that_was_never_confirmed_still_runs_and_one_that_never_came_fails(relook):
    sent, unsent = start(relook, shout, "a.txt", upload=10), start(relook, shout, "b.txt", upload=10)
    relook.upload(sent, b"abc")
    relook.later(hours=2)
    assert relook.file_of(sent) == b"ABC"
    assert relook.finished(unsent)["error"] == "The file never arrived."


def test_only_whoever_started_a_task_sees_it(relook):
    started = start(relook, fail, True, relook.invite("Technician", "capture"))
    assert relook.request("GET", f"/api/tasks/{started['id']}").status_code == 404


def test_a_refusal_is_shown_and_a_fault_is_not(relook):
    assert relook.finished(start(relook, fail, True))["error"] == "Row 3 has no name."
    ended = relook.finished(start(relook, fail, False))
    assert ended["status"] == "failed"
    assert "secret" not in ended["error"]


def test_the_sweep_resumes_from_the_bookmark_and_gives_up_where_there_is_no_headway(relook):
    started = start(relook, count, [1, 3, 3])
    assert relook.finished(started)["status"] == "running"
    relook.later(minutes=5)
    assert seen == [0, 1]
    for _ in range(4):
        relook.later(minutes=12)
    assert seen == [0, 1, 1, 2, 3, 3]
    assert relook.finished(started)["error"] == "The work was interrupted and did not finish."


def test_a_task_past_its_turn_goes_on_in_a_new_run(relook, monkeypatch):
    monkeypatch.setattr(work, "TURN_S", -1)
    assert relook.finished(start(relook, count, []))["result"] == {"n": 4}
    assert seen == [0, 1, 2, 3]


def test_long_work_holds_up_no_check_and_goes_on_after_a_restart(tmp_path):
    with Installation(tmp_path / "data").running() as site:
        started = start(site, linger, None)
        assert until_half(site, started)["total"] == 2
        assert site.check(shot(0), site.add_subject())["outcome"] == "baseline"
    gate.set()
    with Installation(tmp_path / "data").running() as site:
        resume_unfinished(site.backend)
        site.backend.workers.wait_until_idle()
        assert find(site.backend.store, Task, Task.at(started["id"])).result == '"Admin"'


def test_a_task_does_nothing_for_someone_who_was_revoked_meanwhile(relook):
    invited = relook.post("/people", {"name": "Leaver", "role": "capture"})
    caller = authenticate(relook.backend, invited["key"])
    started = start_task(relook.backend, caller, linger, None)
    relook.post(f"/people/{caller.person.id}/revoke")
    gate.set()
    relook.backend.workers.wait_until_idle()
    assert "revoked" in find(relook.backend.store, Task, started.key).error


def test_a_repeated_request_is_one_task_and_a_flood_is_refused(relook):
    ids = {start(relook, shout, "a.txt", upload=1, once=str(n // 2))["id"] for n in range(2 * MAX_UNFINISHED)}
    assert len(ids) == MAX_UNFINISHED
    with pytest.raises(TooLate, match="still under way"):
        start(relook, fail, True)


def test_a_vision_call_gives_its_answer_or_its_refusal(relook):
    assert halve(relook.backend, Count(n=8)) == Count(n=4)
    with pytest.raises(Invalid, match="odd"):
        halve(relook.backend, Count(n=7))


def test_staged_blobs_expire_and_others_stay(relook):
    keys = ["staging/import/1", "pictures/1.jpg"]
    for key in keys:
        relook.backend.blobs.put(key, b"x")
    relook.later(days=1)
    assert [relook.backend.blobs.exists(key) for key in keys] == [True, True]
    relook.later(days=1, minutes=1)
    assert [relook.backend.blobs.exists(key) for key in keys] == [False, True]
