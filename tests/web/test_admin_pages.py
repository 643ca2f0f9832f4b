"""People, preferences, a webhook's secret and erasing a photo, in a browser."""

from playwright.sync_api import expect

from tests.support.browsing import DESKTOP, listening, serious_faults, visiting
from tests.support.scenes import shot


def test_old_pages_write_only_what_was_edited_and_secrets_and_photos_can_be_replaced_and_erased(
    relook, browser, receiver
):
    person = f"/people/{relook.post('/people', {'name': 'Round', 'role': 'review'})['person']['id']}"
    webhook = relook.post("/webhooks", {"url": receiver.url, "allow_private": True})
    unmatched = relook.check(shot(0))
    with listening(relook.app) as origin, visiting(browser, origin, relook.key, viewport=DESKTOP) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("/people")
        relook.call("PATCH", person, {"role": "capture", "site": "North", "email": "round@example.com"})
        row = page.get_by_role("listitem").filter(has_text="Round")
        row.locator("summary").click()
        row.get_by_label("Name").fill("Night round")
        row.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_role("listitem").filter(has_text="Night round")).to_contain_text(
            "Photographer · North · round@example.com"
        )

        page.goto("/preferences")
        relook.call("PUT", "/session/preferences", {"wording": "technical"})  # on another device
        page.get_by_text("Dark", exact=True).click()
        page.get_by_role("button", name="Save").click()
        expect(page.locator("html[data-theme=dark][data-wording=technical]")).to_be_attached()

        page.goto(f"/webhooks/{webhook['id']}")
        page.get_by_role("button", name="Make a new secret").click()
        expect(page.locator("#secret code")).to_contain_text("whsec_")
        relook.post(f"/webhooks/{webhook['id']}/test")
        relook.backend.workers.wait_until_idle()
        assert receiver.received[-1].verified(page.locator("#secret code").inner_text())["type"] == "webhook.test"

        page.goto(f"/checks/{unmatched['id']}")
        page.get_by_text("Erase this photo", exact=True).click()
        assert serious_faults(page) == []
        page.get_by_role("button", name="Erase the photo").click()
        expect(page.get_by_text("This check's photos were deleted.")).to_be_visible()
        expect(page.get_by_text("Erased this photo.")).to_be_visible()
