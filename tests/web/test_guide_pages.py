from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsing import launched, listening, visiting
from tests.support.guided import FOR_ANYONE, draft
from tests.support.manuals import UNPLUG, pdf
from tests.support.model import NO_HAZARD, PASS, Call
from tests.support.scenes import LEFT, shot


def test_a_job_is_planned_from_a_manual_and_the_chat_shows_what_the_gate_did(relook, model, web):
    web.files, web.month_left = {"/x150.pdf": pdf()}, 0
    with launched() as browser, listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        page.goto("/jobs/new")
        page.get_by_label("Let the model plan it").check()
        page.get_by_label("What is the job?").fill("Replace the block")
        page.get_by_text("Follow the maker's manual").click()
        page.get_by_label("Brand").fill("Acme")
        page.get_by_label("Model number").fill("X150")
        page.get_by_role("button", name="Start the job").click()
        expect(page.get_by_role("alert")).to_contain_text("limit is reached")
        web.month_left = 1
        page.get_by_role("button", name="Start the job").click()
        page.wait_for_url(lambda url: not url.endswith("/new"))

        job_id = page.url.rpartition("/")[2]
        page.goto("about:blank")  # the job's page would reload itself at each change
        model.say(NO_HAZARD, FOR_ANYONE, draft())
        relook.check(shot(0), subject_id=job_id)
        relook.post(f"/jobs/{job_id}/plan", {})
        relook.backend.workers.wait_until_idle()
        page.goto(f"/jobs/{job_id}")
        expect(page.locator(".step")).to_contain_text("Acme X150 (127.0.0.1)")

        chat = page.get_by_role("region", name="Ask the guide")
        model.say(Call("advance_step"), "<b>Send</b> a photo first.")
        chat.get_by_label("Your question").fill("<i>Advance</i> now.")
        chat.get_by_label("Your question").press("Enter")
        for words in ("<i>Advance</i> now.", "Cancelled by the gate", "<b>Send</b> a photo first."):
            expect(chat).to_contain_text(words)

        model.say(Call("check_photo"), PASS, Call("advance_step"), "[result: passed] Now fit the block.")
        chat.get_by_label("Attach a photo").set_input_files(
            {"name": "now.jpg", "mimeType": "image/jpeg", "buffer": shot(1, LEFT)}
        )
        chat.get_by_role("button", name="Ask").click()
        expect(page.locator(".step")).to_contain_text("Tighten the block")
        tool, measurements = chat.get_by_text("check_photo"), chat.get_by_text("What OpenCV measured")
        expect(tool).to_be_hidden()
        expect(measurements).to_be_hidden()
        expect(chat).not_to_contain_text("advance_step", use_inner_text=True)
        page.locator("[data-wording]").evaluate("root => root.dataset.wording = 'technical'")
        expect(tool).to_be_visible()
        measurements.click()
        assert Axe().run(page, context=".guide").response["violations"] == []

        manual_id = relook.get(f"/jobs/{job_id}")["manual_id"]
        page.goto(f"/manuals/{manual_id}?page=2")
        expect(page.get_by_role("main")).to_contain_text(UNPLUG)
