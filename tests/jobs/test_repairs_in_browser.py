"""The simplest job on a phone, with and without a signal, and a template's reference photo in its editor."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import DESKTOP, launched, listening, serious_faults, visiting
from tests.support.client import until
from tests.support.jobs import CRATES
from tests.support.phone import a_phone
from tests.support.repairs import Damaged, patched
from tests.support.scenes import LEFT, shot

# Every click on any page, counted by the browser itself.
COUNT_TAPS = "addEventListener('click', () => localStorage.taps = 1 + Number(localStorage.taps ?? 0), true)"


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


def shoot(phone, title, photo):
    expect(phone.camera).to_contain_text(title)
    phone.see(photo)
    for _ in range(2):  # the first may have been on its way already
        phone.camera.locator("video").evaluate(
            "(video) => new Promise((done) => video.requestVideoFrameCallback(done))"
        )
    phone.shoot()


def test_a_repair_with_no_signal_and_its_sign_off_take_four_taps(browser, relook):
    damaged = Damaged(relook)
    with listening(relook.app) as origin, a_phone(browser, base_url=origin) as phone:
        page, repairs = phone.page, phone.page.locator("#repairs")
        page.add_init_script(COUNT_TAPS)
        phone.open_round(f"/enter#{damaged.worker.key}")
        expect(repairs).to_contain_text("Wall")
        phone.context.set_offline(True)
        page.reload()
        phone.see(shot(2, LEFT))
        phone.press("Repair it now", repairs)
        shoot(phone, "Photo before", shot(2, LEFT))
        expect(phone.camera).to_contain_text("Photo after")
        shoot(phone, "Photo after", patched(3))
        phone.shows("Waiting to be sent: 2")
        page.reload()
        expect(repairs).to_contain_text("To be signed off")
        assert relook.items("/jobs") == []

        phone.context.set_offline(False)
        (review,) = until(lambda: relook.items("/reviews"))
        with visiting(browser, origin, relook.key) as desk:
            desk.add_init_script(COUNT_TAPS)
            desk.goto(f"/reviews/{review['check_id']}")
            assert serious_faults(desk) == []
            desk.get_by_role("button", name="Sign off").click()
            expect(desk.locator("#belongs-to")).to_contain_text("The finding was closed")
            assert [each.evaluate("localStorage.taps") for each in (page, desk)] == ["3", "1"]
        assert len(relook.items("/jobs")) == 1
        page.reload()
        expect(repairs).to_be_hidden()


def test_a_repair_that_is_begun_on_a_findings_page_is_finished_later_from_the_round(browser, relook):
    damaged = Damaged(relook)
    with listening(relook.app) as origin, a_phone(browser, base_url=origin, service_workers="block") as phone:
        page = phone.page
        page.goto(f"/enter#{damaged.worker.key}")
        page.wait_for_url("**/round")
        page.goto(f"/findings/{damaged.id}")
        phone.see(shot(2, LEFT))
        phone.press("Repair it now")
        shoot(phone, "Photo before", shot(2, LEFT))
        phone.press("Later")
        phone.shows("The photo after")

        page.goto("/round")
        phone.see(shot(3))
        phone.press("Photo after", page.locator("#repairs"))
        shoot(phone, "Photo after", shot(3))
        assert until(lambda: relook.items("/reviews"))[0]["question"] == "sign_off"
        assert [job["finding_id"] for job in relook.items("/jobs")] == [damaged.id]

        page.goto(f"/jobs/new?asset_id={damaged.asset_id}")
        page.get_by_label("Before and after").check()
        phone.press("Start the job")
        phone.shows("Repair: Wall")


def test_a_template_gets_its_trade_its_reference_photo_and_a_place(browser, relook):
    relook.post("/job-templates", {"id": "crates", "plans": {"en": CRATES}})
    with listening(relook.app) as origin, visiting(browser, origin, relook.key, viewport=DESKTOP) as page:
        page.goto("/jobs/templates/crates")
        file = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": shot(9)}
        page.get_by_label("Choose a reference photo").set_input_files(file)
        picture = page.locator("#reference img")
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        picture.scroll_into_view_if_needed()
        frame = picture.bounding_box()
        page.mouse.move(frame["x"] + 0.1 * frame["width"], frame["y"] + 0.2 * frame["height"])
        page.mouse.down()
        page.mouse.move(frame["x"] + 0.4 * frame["width"], frame["y"] + 0.6 * frame["height"], steps=2)
        page.mouse.up()
        page.get_by_text("Licensed work").click()
        page.get_by_label("Roofs").check()
        with page.expect_navigation():
            page.get_by_role("button", name="Save as version 2").click()
        expect(page.locator("#reference")).to_contain_text("Left · Work here")
    saved = relook.get("/job-templates/crates")
    assert (saved["trades"], [place["name"] for place in saved["reference"]["places"]]) == (["roofing"], ["Left"])
