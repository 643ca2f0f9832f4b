"""Condition reports on the server: through the API, and on the page."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from relook.conditions import tasks
from relook.engine.pairing import BeforeSet
from relook.platform.tasks import work
from tests.support.assets import everything_in
from tests.support.browsing import listening, serious_faults, visiting
from tests.support.conditions import compared, small_sets, uploaded


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


def traces_of_reports(relook):
    return [key for key in everything_in(relook) if "condition" in key]


def test_a_report_outlasts_interruptions_is_decided_once_and_leaves_nothing_when_deleted(relook, monkeypatch):
    before, after = small_sets()
    path, paired, pair = uploaded(relook, before, after | {"lost.jpg": None}, "Van"), [], BeforeSet.pair
    assert relook.request("POST", f"/api{path}/file", {}).status_code == 409
    monkeypatch.setattr(BeforeSet, "pair", lambda *arguments: paired.append(1) or pair(*arguments))
    with pytest.MonkeyPatch.context() as short_turns:  # each photo then ends the worker's turn
        short_turns.setattr(work, "TURN_S", -1)
        short_turns.setattr(tasks, "_KEEP_EVERY", 1)
        report = compared(relook, path)
        relook.backend.workers.wait_until_idle()
    result = report["result"]
    assert (len(paired), result["verdict"], result["only_before"]) == (1, "changed", ["gone.jpg"])
    assert [file["name"] for file in result["unreadable"]] == ["broken.jpg", "lost.jpg"]
    assert not [key for key in traces_of_reports(relook) if "staging" in key]
    assert (relook.post(f"{path}/start")["status"], relook.get(f"{path}/uploads")) == ("compared", [])

    def decide(changes):
        return relook.request("POST", f"/api{path}/decisions", {"changes": changes}).status_code

    changes = {"P1-1": {"accepted": True}, "P1-2": {"accepted": False, "note": "=ours"}}
    assert report["change_ids"] == list(changes)
    assert (decide({"P1-1": {"accepted": True}}), relook.request("POST", f"/api{path}/file", {}).status_code) == (
        422,
        409,
    )
    assert [decide(each) for each in (changes, changes, changes | {"P1-2": {"accepted": True}})] == [200, 200, 409]
    assert b"struck,'=ours" in relook.file_of(relook.post(f"{path}/file", {"format": "csv"}))

    relook.finished(relook.call("DELETE", path))
    assert traces_of_reports(relook) == []


def test_two_sets_are_chosen_on_the_page_and_a_struck_change_stays_in_the_pdf(relook, browser):
    before, after = (
        [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files.items()]
        for files in small_sets()
    )
    with listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        page.goto("/conditions")
        page.get_by_label("What was photographed").fill("Flat <b>12")
        page.get_by_role("group", name="Before").get_by_label("Choose photos").set_input_files(before)
        page.get_by_role("button", name="Compare the photos").click()
        expect(page.get_by_role("group", name="After")).to_contain_text("Must hold at least one photo.")
        page.get_by_role("group", name="After").get_by_label("Choose photos").set_input_files(after)
        page.get_by_role("button", name="Compare the photos").click()

        first, second = (page.locator(f"[data-change=P1-{number}]") for number in (1, 2))
        second.get_by_label("Strike").check()
        second.get_by_label("Note").fill("Our own crate")
        page.get_by_role("button", name="Make the PDF").click()
        expect(first).to_contain_text("Choose one of the options.")
        page.reload()
        expect(page.get_by_text("Left to decide: 1.")).to_be_visible()
        assert serious_faults(page) == []
        first.get_by_label("Accept").check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Make the PDF").click()
        expect(page.locator("s")).to_contain_text("2.")
        text = text_of(download.value.path().read_bytes())
    for said in ("Flat <b>12", "Admin accepted 1 and struck 1", "Struck Our own crate", "Not shot again gone.jpg"):
        assert said in text
