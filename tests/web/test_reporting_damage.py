"""Damage reported on a phone with no signal, and then on the pages, in Chromium."""

from playwright.sync_api import expect

from tests.support.browsing import DESKTOP, listening, serious_faults, visiting
from tests.support.client import until
from tests.support.phone import a_phone
from tests.support.scenes import LEFT, shot


def draw_box(page, left, top, right, bottom):
    picture = page.locator(".zones-stage img")
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    picture.scroll_into_view_if_needed()
    frame = picture.bounding_box()
    page.mouse.move(frame["x"] + left * frame["width"], frame["y"] + top * frame["height"])
    page.mouse.down()
    page.mouse.move(frame["x"] + right * frame["width"], frame["y"] + bottom * frame["height"])
    page.mouse.up()


def test_damage_marked_with_no_signal_reaches_a_reviewer_who_adds_more_and_plans_its_repair(relook, browser):
    view = relook.add_subject("Pump 7", interval_days=7)
    with listening(relook.app) as url:
        with a_phone(browser) as phone:
            page = phone.page
            phone.open_round(f"{url}/enter#{relook.invite('Tech', 'capture').key}")
            phone.context.set_offline(True)
            page.reload()
            phone.see(shot(0, LEFT))
            phone.press("Pump 7")
            phone.shoot()
            expect(page.locator("#queue")).to_be_visible()
            phone.press("Already damaged?")
            page.get_by_label("Kind").select_option("rust")
            phone.press("Send the report")
            expect(phone.sheet.get_by_role("alert")).to_have_text("Draw a box around the damage.")
            draw_box(page, 0.18, 0.37, 0.36, 0.63)
            assert serious_faults(page) == []
            phone.press("Send the report")
            expect(page.locator("#queue")).to_contain_text("with damage to report")
            phone.context.set_offline(False)
            expect(page.locator("#sent")).to_contain_text("Damage reported")

        (review,) = until(lambda: relook.items("/reviews"))
        reported = relook.get(f"/checks/{review['check_id']}")
        assert [round(edge, 2) for edge in reported["report"]["box"]] == [0.18, 0.37, 0.36, 0.63]
        with visiting(browser, url, relook.key, viewport=DESKTOP) as page:
            relook.decide(reported, confirmed=True)
            page.goto("/first-photos")
            page.get_by_role("link", name="Report damage").click()
            draw_box(page, 0.6, 0.1, 0.8, 0.3)
            page.get_by_label("Kind").select_option("crack")
            page.get_by_role("button", name="Open the finding").click()
            page.get_by_role("link", name="See the finding").first.click()
            page.get_by_label("Severity").select_option("high")
            page.get_by_label("Repair by").fill("2020-05-04")
            page.get_by_label("Work order").fill("WO-7")
            page.get_by_role("button", name="Save").click()
            expect(page.locator(".timeline")).to_contain_text("Severity: Medium → High")
            expect(page.locator(".heading")).to_contain_text("Past due")
            assert serious_faults(page) == []
            page.goto("/first-photos")
            page.get_by_role("button", name="accept all on this page").click()
            expect(page.get_by_role("heading", name="No new baselines")).to_be_visible()
    assert not relook.view(view)["provisional"]
