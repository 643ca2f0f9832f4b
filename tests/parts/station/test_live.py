"""The station's own page and API, and the pages of the server, in use."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from relook.parts.station import outlets
from relook.parts.station.desk import Desk, read_keys
from relook.parts.station.feeds import CellFeed, run_feed
from relook.parts.station.outlets import Webhook
from relook.platform.webhook_signing import new_secret
from relook.web.station import create_station_app
from tests.support.browsing import crawl, launched, listening, visiting
from tests.support.client import until
from tests.support.parts import GOOD, STAINED, camera_over, fill_with_parts, station_in, take


class OnePart:
    def __init__(self, truth):
        self.camera, self.next_part = camera_over(truth), lambda: truth


@contextmanager
def running(tmp_path, key="", part="Plate"):
    with station_in(tmp_path) as station:
        station.part = part
        desk, feed = Desk("L1"), CellFeed(OnePart(STAINED), every_s=None)
        loop = threading.Thread(target=run_feed, args=(feed, station, desk))
        loop.start()
        try:
            yield create_station_app(station, desk, feed, url="", key=key, troubles=list, server="")
        finally:
            desk.stop()
            loop.join()


def test_an_api_call_takes_a_part_and_answers_with_its_result(tmp_path):
    with running(tmp_path, key="k") as app:
        http = TestClient(app, base_url="http://localhost", headers={"Authorization": "Bearer k"})
        assert http.post("/api/trigger", headers={"Authorization": "Bearer x"}).status_code == 401
        assert http.post("/api/trigger", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert http.post("/api/trigger", json={"serial": "a\nb"}).status_code == 422
        assert http.post("/api/continue").status_code == 409
        result = http.post("/api/trigger", json={"lot": "L2", "serial": "SN7"}).json()
        assert [result[name] for name in ("number", "lot", "serial", "outcome", "passed")] == [
            1,
            "L2",
            "SN7",
            "reject",
            False,
        ]
        assert http.get(f"/api/results/{result['id']}/picture").content.startswith(b"\xff\xd8")
        state = http.get("/api/state").json()
        assert (state["lot"], state["serial"], state["counts"], state["unreported"]) == ("L2", "", {"reject": 1}, 1)


def test_keys_name_the_lot_take_a_part_and_answer_an_instruction():
    desk, followed = Desk(), []
    read_keys(["lot 24-A\n", "SN1\r\n", "SN2\n"], desk, scripted=False)
    order = desk.next_order(0)
    assert (order.lot, order.serial, desk.next_order(0)) == ("24-A", "SN1", None)  # the second came while it was busy
    asking = threading.Thread(target=lambda: followed.append(desk.ask("Add light.", 60)))
    asking.start()
    until(lambda: desk.instruction)
    read_keys(["\n"], desk, scripted=False)
    asking.join()
    assert (followed, desk.ask("Add light.", 0)) == ([True], False)


def test_the_webhook_is_signed_and_tried_again(tmp_path, receiver, monkeypatch):
    monkeypatch.setattr(outlets, "PATIENCE_S", 60)
    statuses, secret = iter([500]), new_secret()
    receiver.answer = lambda handler: handler.reply(next(statuses, 204))
    with station_in(tmp_path) as station, closing(Webhook(receiver.url, secret)) as hook:
        station.listeners.append(hook)
        result = take(station, GOOD)
    assert [each.verified(secret) for each in receiver.received] == [result.model_dump(mode="json")] * 2


def test_nobody_hears_of_a_result_that_could_not_be_written(tmp_path):
    with station_in(tmp_path) as station:
        heard = []
        station.listeners.append(heard.append)
    with pytest.raises(sqlite3.Error):
        take(station, GOOD)
    assert (heard, station.recent) == ([], ())


def test_a_scanned_serial_shows_its_verdict_and_a_reviewer_holds_the_lot(relook, tmp_path):
    part = fill_with_parts(relook)
    assert {f"/parts/{part['id']}/thresholds", f"/parts/{part['id']}/zones"} < set(crawl(relook.browser(relook.key)))
    with launched() as browser, listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        page.goto(f"/reviews/{relook.items('/reviews')[0]['check_id']}")
        page.get_by_label("Reason").fill("A hole is missing")
        page.get_by_role("button", name="Reject it and hold the lot").click()
        expect(page.get_by_text("On hold")).to_be_visible()

        with running(tmp_path) as app, listening(app) as live:
            held = []
            page.route("**/api/state", lambda route: held.append(route), times=1)
            with page.expect_request("**/api/state"):
                page.goto(live, wait_until="commit")
            expect(page.get_by_label("Serial")).to_be_disabled()
            held.pop().continue_()
            expect(page.get_by_label("Serial")).to_be_focused()
            page.get_by_label("Serial").fill("<SN9>")
            page.keyboard.press("Enter")
            expect(page.get_by_role("status")).to_have_text("Reject<SN9> · stain")
            expect(page.get_by_alt_text("The marked picture")).to_be_visible()
            violations = Axe().run(page).response["violations"]
            assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []
        expect(page.get_by_role("status")).to_contain_text("Not connected")
        with running(tmp_path, part="Bracket") as app, listening(app, int(live.rpartition(":")[2])):
            expect(page.get_by_role("heading", level=1)).to_have_text("Bracket")
