import re

from playwright.sync_api import expect

from tests.assets.reports.planted import plant_finding
from tests.support.browsing import launched, listening, visiting
from tests.support.receiver import receiving


def test_a_report_and_an_export_are_saved_and_a_webhook_is_added_and_tried(relook):
    plant_finding(relook.backend, relook.add_subject("Tank", site="North"))
    with (
        receiving() as receiver,
        listening(relook.app) as origin,
        launched() as browser,
        visiting(browser, origin, relook.key) as page,
    ):
        page.goto("/reports")
        page.get_by_label("One row for").select_option("findings")
        for button, holds in [("Make the PDF", b"%PDF"), ("Export", b"Tank,,North,Main,other,high")]:
            with page.expect_download() as saving:
                page.get_by_role("button", name=button).click()
            assert holds in saving.value.path().read_bytes()
            expect(page.get_by_role("link", name=saving.value.suggested_filename)).to_be_visible()

        page.goto("/webhooks")
        page.get_by_label("Web address").fill(receiver.url)
        page.get_by_role("button", name="Add the webhook").click()
        expect(page.get_by_role("alert")).to_contain_text("private")
        page.get_by_label("Allow a private address").check()
        page.get_by_role("button", name="Add the webhook").click()
        secret = page.get_by_text(re.compile("^whsec_")).text_content()
        page.get_by_role("link", name="I have copied it").click()
        page.get_by_role("button", name="Send a test event").click()
        expect(page.get_by_text("Delivered")).to_be_visible()
        assert [each.verified(secret)["type"] for each in receiver.received] == ["webhook.test"]
