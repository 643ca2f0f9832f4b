"""A view's questions, and what their answers do to a check."""

import csv
import io
import json
from datetime import timedelta

import pytest

from relook.checks.audit import audit_checks
from relook.checks.records.checks import Check
from relook.platform.records import load, save
from tests.support.assets import everything_in
from tests.support.client import path_of
from tests.support.installation import doubt, engine_altered
from tests.support.readings import FINE, HIGH, QUESTIONS
from tests.support.scenes import LEFT, shot

UNREADABLE = b"not a picture"


@pytest.fixture
def view(relook):
    view = relook.add_subject(interval_days=1, questions=QUESTIONS)
    assert relook.check(shot(0), view, readings=FINE)["outcome"] == "baseline"
    relook.ahead += timedelta(days=2)
    return view


def values(relook, view):
    return [entry["readings"][0]["value"] for entry in relook.items(path_of(view) + "/readings")]


def needs(relook, view):
    step = relook.get(f"/round/{view['subject_id']}")[0]["next_step"]
    return step and step["need"]


def faults(relook):
    return [each.fault for each in audit_checks(relook.backend, relook.backend.signer.public_key()) if each.fault]


def test_an_unchanged_photo_with_a_reading_out_of_limits_goes_to_review(relook, view):
    check = relook.check(shot(1), view, readings=HIGH)
    assert (check["status"], check["verdict"], check["outcome"]) == ("in_review", "same", None)
    assert [(each["question"], each["severity"]) for each in relook.items("/reviews")] == [("reading", "high")]
    assert "“Pressure” is out of limits: 7.5 bar. From 2 to 6 bar." in relook.mail()[-1].text

    decided = relook.decide(check, True)
    assert (decided["outcome"], decided["new_baseline"]) == ("reading_confirmed", 0)
    again = relook.decide(relook.check(shot(2), view, readings=HIGH), True)
    (finding,) = relook.items("/findings")
    assert (again["finding_id"], finding["note"]) == (finding["id"], "Pressure: 7.5 bar. Seen on site")
    assert (relook.view(view)["due"], faults(relook)) == (False, [])


def test_a_first_photo_is_the_baseline_while_its_readings_wait(relook):
    view = relook.add_subject(questions=QUESTIONS)
    check = relook.check(shot(0), view, readings={**FINE, "leak": True})
    assert (check["status"], relook.view(view)["baseline"]) == ("in_review", 1)
    assert relook.decide(check, False)["outcome"] == "dismissed"
    assert (relook.view(view)["baseline"], relook.items("/findings"), faults(relook)) == (1, [], [])


def test_a_photo_that_is_sent_back_is_reviewed_once_and_its_retake_keeps_the_answers(relook, view):
    first = relook.check(UNREADABLE, view, readings=HIGH)
    assert (first["status"], needs(relook, view)) == ("in_review", "photo")
    assert relook.get(f"/round/{view['subject_id']}")[0]["answered"][0]["value"] == 7.5

    retake = relook.check(shot(1), view)
    assert (retake["outcome"], retake["joined_to"], retake["readings"]) == ("joined", first["id"], first["readings"])
    assert (len(relook.items("/reviews")), values(relook, view), needs(relook, view)) == (1, [7.5, 4], None)
    assert relook.decide(first, True)["outcome"] == "reading_confirmed"
    assert (relook.view(view)["due"], faults(relook)) == (False, [])


def test_a_second_shot_keeps_the_answers_but_the_next_visit_does_not(relook, view):
    with engine_altered(doubt):
        first = relook.check(shot(1), view, readings={**FINE, "pressure": 5})
    second = relook.check(shot(2), view, second_to=first["id"])
    assert (second["readings"], values(relook, view)) == (first["readings"], [5, 4])

    assert relook.check(UNREADABLE, view, readings=FINE)["outcome"] == "sent_back"
    relook.ahead += timedelta(days=2)
    unasked = relook.check(shot(3), view)
    assert (unasked["outcome"], unasked["readings_state"]) == ("incomplete", "missing")
    assert (relook.view(view)["due"], needs(relook, view), relook.items("/reviews")) == (True, "photo", [])


def test_a_doubt_does_not_keep_a_fault_waiting(relook, view):
    with engine_altered(doubt):
        assert relook.check(shot(1), view, readings=HIGH)["status"] == "in_review"


@pytest.mark.parametrize(("confirmed", "due"), [(True, False), (False, True)])
def test_a_blank_required_answer_is_an_inspection_only_as_a_finding(relook, view, confirmed, due):
    check = relook.check(shot(1), view, readings={"leak": False})
    assert (check["status"], check["readings_state"], needs(relook, view)) == ("in_review", "missing", "review")
    relook.decide(check, confirmed)
    assert (relook.view(view)["due"], needs(relook, view)) == (due, "photo" if due else None)


def test_dismissing_a_change_does_not_dismiss_a_reading(relook, view):
    relook.check(shot(1, LEFT), view, readings=FINE)
    check = relook.check(shot(2, LEFT), view, readings=HIGH)  # the same change, which would otherwise join
    assert relook.get(f"/reviews/{check['id']}")["decides_readings"]
    assert relook.answer(check, False).json()["fields"][0]["path"] == ["readings_confirmed"]
    decided = relook.decide(check, False, readings_confirmed=True)
    assert (decided["outcome"], decided["new_baseline"]) == ("reading_confirmed", 0)
    assert ([each["id"] for each in relook.items("/findings")], faults(relook)) == ([check["id"]], [])


def test_an_edit_rewrites_no_answer_and_an_older_version_can_be_answered(relook, view):
    before_the_edit = relook.backend.now().isoformat()
    pressure, leak, _ = view["questions"]
    edited = [{**pressure, "maximum": "4,5"}, {**leak, "text": "Is it tight?", "expected": True}, {"text": "Hours"}]
    saved = relook.call("PUT", path_of(view) + "/questions", {"questions": edited, "on_version": 0})
    assert saved["questions_version"] == 1
    stale = relook.request("PUT", f"/api{path_of(view)}/questions", {"questions": [], "on_version": 0})
    assert stale.status_code == 409

    def states(seed, **more):
        check = relook.check(shot(seed), view, readings={**FINE, "pressure": 5}, questions_version=0, **more)
        return {each["question"]["text"]: each["state"] for each in check["readings"]}

    as_asked = {"Pressure": "ok", "Any leak?": "ok", "Oil": "skipped"}
    assert states(1, captured_at=before_the_edit) == as_asked
    assert states(2) == as_asked | {"Pressure": "out_of_limits", "Hours": "missing"}
    assert relook.items(path_of(view) + "/readings")[-1]["readings"][0]["question"]["maximum"] == 6


def test_a_changed_or_removed_answer_fails_the_audit(relook, view):
    sent = relook.check(shot(1), view, readings={**FINE, "pressure": "5,25"})
    assert json.loads(relook.trace(sent)["events"][-1]["facts"]["readings"])["readings"][0]["value"] == 5.25
    store = relook.backend.store
    checklist = load(store, Check, Check.at(sent["id"])).checklist
    for forged in (checklist.but(readings=(checklist.readings[0].but(value=5.5), *checklist.readings[1:])), None):
        save(store, load(store, Check, Check.at(sent["id"])).but(checklist=forged))
        assert faults(relook) == ["its record differs from its trace in: readings"]


def test_bad_input_names_its_field(relook):
    view = relook.add_subject(questions=QUESTIONS)
    named = {"subject_id": view["subject_id"], "view_id": view["id"]}
    for key, value, words in [
        ("pressure", "1,234", "Write 1.2340 if so, and 1234 if not"),
        ("pressure", True, "Enter a number"),
        ("leak", "maybe", "true or false"),
        ("oil", "Purple", "Clear, Milky"),
    ]:
        (fault,) = relook.request("POST", "/api/checks", {**named, "readings": {key: value}}).json()["fields"]
        assert (fault["path"], words in fault["message"]) == (["readings", key], True)
    assert "no question" in relook.request("POST", "/api/checks", {**named, "readings": {"x": 1}}).json()["detail"]
    for question, field in [
        ({"minimum": 3, "maximum": 2}, "maximum"),
        ({"kind": "choice"}, "choices"),
        ({"kind": "choice", "choices": ["a", "b"], "failing": ["c"]}, "failing"),
    ]:
        refused = relook.request("PUT", f"/api{path_of(view)}/questions", {"questions": [{"text": "Q", **question}]})
        assert refused.json()["fields"][0]["path"] == ["questions", 0, field]


def test_readings_are_exported_and_sent_as_an_event(relook, view, receiver):
    relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": ["check.readings"]})
    relook.check(shot(1), view, readings={**HIGH, "oil": "milky"})
    table = relook.file_of(relook.post("/exports", {"table": "readings"})).decode("utf-8-sig")
    rows = [(row["question"], row["value"], row["unit"], row["state"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows[3:] == [
        ("Pressure", "7.5", "bar", "out_of_limits"),
        ("Any leak?", "FALSE", "", "ok"),
        ("Oil", "Milky", "", "out_of_limits"),
    ]
    relook.later()
    (event,) = (json.loads(each.body) for each in receiver.received)
    assert (event["data"]["state"], event["data"]["readings"][0]["value"]) == ("out_of_limits", 7.5)


def test_a_replacement_asks_the_same_questions_and_erasure_takes_them_all(relook, view):
    successor = relook.post(f"/subjects/{view['subject_id']}/replace", {})
    assert successor["views"][0]["questions"] == view["questions"]
    relook.call("PUT", path_of(successor["views"][0]) + "/questions", {"questions": []})
    for subject_id in (view["subject_id"], successor["id"]):
        relook.finished(relook.call("DELETE", f"/subjects/{subject_id}"))
    relook.later()
    assert [key for key, body in everything_in(relook).items() if "Pressure" in body] == []


def test_the_photo_can_be_disputed_while_its_readings_are_in_review(relook, view):
    check = relook.check(shot(1), view, readings=HIGH)
    (note,) = relook.post(f"/checks/{check['id']}/notes", {"text": "A crack", "disputed": True})["notes"]
    assert relook.settled(note["disputed_in"])["readings"] == []
    assert sorted(each["question"] for each in relook.items("/reviews")) == ["disputed", "reading"]
