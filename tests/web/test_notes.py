"""Notes and disputes."""

import pytest
from typer.testing import CliRunner

from relook.checks.notes import MAX_NOTES
from relook.cli import app
from tests.support.client import path_of
from tests.support.installation import doubt, engine_altered
from tests.support.scenes import LEFT, dark, shot


def dispute(client, check, text="It leaks"):
    return client.request("POST", f"/api/checks/{check['id']}/notes", {"text": text, "disputed": True})


def texts(check):
    return [note["text"] for note in check["notes"]]


def test_a_note_is_kept_once_and_asks_nobody(relook):
    check = relook.check(shot(1), relook.with_baseline())
    for _ in range(2):
        noted = relook.post(f"/checks/{check['id']}/notes", {"text": "<b>Wet</b> floor"})
    assert (texts(noted), relook.items("/reviews")) == (["<b>Wet</b> floor"], [])
    assert "&lt;b&gt;Wet" in relook.browser(relook.key).get(f"/checks/{check['id']}/verdict").text
    for number in range(MAX_NOTES):
        last = relook.request("POST", f"/api/checks/{check['id']}/notes", {"text": str(number)})
    assert (last.status_code, len(relook.get(f"/checks/{check['id']}")["notes"])) == (422, MAX_NOTES)


@pytest.mark.parametrize(("photo", "verdict"), [(shot(1), "same"), (dark(1), "retake")], ids=["same", "retake"])
def test_a_disputed_verdict_reaches_a_reviewer_once_and_its_sealed_trace_stays(relook, photo, verdict):
    view, tech = relook.with_baseline(), relook.invite("Tech", "capture")
    check = relook.check(photo, view)
    trace = relook.trace(check)
    for text in ("It leaks", "It leaks", "At the flange"):
        linked = relook.settled(dispute(tech, check, text).json()["notes"][0]["disputed_in"])
    assert (linked["status"], linked["verdict"], linked["disputes"]) == ("in_review", verdict, check["id"])
    assert [review["question"] for review in relook.items("/reviews")] == ["disputed"]
    assert len(relook.mail()) == 1
    page = relook.browser(relook.mailed_link()).get(f"/reviews/{linked['id']}").text
    assert all(text in page for text in ("It leaks", "At the flange"))

    assert relook.decide(linked, confirmed=True)["finding_id"] == linked["id"]
    assert relook.trace(check) == trace
    assert dispute(tech, check, "Again").status_code == 409
    verified = CliRunner().invoke(app, ["trace", "verify", "--data", str(relook.root)])
    assert verified.exit_code == 0, verified.output


def test_notes_follow_a_dispute_to_its_review_and_its_finding_and_an_upheld_one_shows_as_damage(relook):
    view = relook.with_baseline()
    check, browser = relook.check(shot(1), view), relook.browser(relook.key)
    relook.post(f"/checks/{check['id']}/notes", {"text": "Wet floor"})
    linked = relook.settled(dispute(relook, check).json()["notes"][-1]["disputed_in"])
    assert texts(relook.get(f"/reviews/{linked['id']}")["check"]) == ["Wet floor", "It leaks"]

    relook.decide(linked, confirmed=True, reason="The seal is gone")
    assert texts(relook.get(f"/findings/{linked['id']}")) == ["Wet floor", "It leaks"]
    assert "Wet floor" in browser.get(f"/findings/{linked['id']}").text
    for each in (check, linked):
        page = browser.get(f"/checks/{each['id']}/verdict").text
        assert [words in page for words in ("Damage confirmed", "The seal is gone", "Unchanged")] == [True, True, False]
    assert "Unchanged" not in browser.get(path_of(view)).text


def test_a_logged_change_goes_to_the_reviewer_with_its_marks(relook):
    check = relook.check(shot(1, LEFT), relook.with_baseline(policy={"review": {"review_severity": "critical"}}))
    linked = relook.settled(dispute(relook, check).json()["notes"][0]["disputed_in"])
    assert (check["outcome"], linked["regions"]) == ("logged", check["regions"])
    assert relook.http.get(linked["marked_url"]).content == relook.http.get(check["marked_url"]).content


def test_a_check_that_still_waits_takes_the_dispute_to_its_own_review(relook):
    view = relook.with_baseline()
    with engine_altered(doubt):
        check = relook.check(shot(1, LEFT), view)
    assert check["status"] == "awaiting_shot"
    for text in ("A crack", "A long one"):
        assert dispute(relook, check, text).is_success
        relook.settled(check["id"])
    assert [review["check_id"] for review in relook.items("/reviews")] == [check["id"]]
    assert texts(relook.decide(check, confirmed=False)) == ["A crack", "A long one"]
    assert dispute(relook, check, "No").status_code == 409


def test_what_has_no_verdict_or_is_another_sites_cannot_be_disputed(relook):
    view = relook.add_subject(site="North")
    unreadable, first = relook.check(b"", view), relook.check(shot(0), view)
    assert [(each["disputable"], dispute(relook, each).status_code) for each in (unreadable, first)] == [
        (False, 422)
    ] * 2
    assert dispute(relook.invite("S", "capture", site="South"), relook.check(shot(1), view)).status_code == 404
