"""A whole job, and a template's editing, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import rack
from tests.support.browsing import launched, listening, visiting
from tests.support.jobs import CRATES, Doing
from tests.support.model import NO_HAZARD, PASS, hazard


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(browser, relook):
    with listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        yield page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def photograph(page, photo, *, warned=False):
    page.locator("#shutter button").click()
    with page.expect_navigation():
        file = {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": photo}
        page.get_by_label("Gallery").set_input_files(file)
        if warned:
            page.get_by_role("button", name="Use it anyway").click()


def mark(page, places):
    page.get_by_role("button", name="Mark the places").click()
    picture = page.locator("#marking img")
    expect(picture).to_have_js_property("complete", True)
    for name, (x0, y0, x1, y1) in places.items():
        expect(page.locator("#marking select").first.locator(":checked")).to_have_text(name)
        frame = picture.bounding_box()
        page.mouse.move(frame["x"] + x0 * frame["width"], frame["y"] + y0 * frame["height"])
        page.mouse.down()
        page.mouse.move(frame["x"] + x1 * frame["width"], frame["y"] + y1 * frame["height"], steps=2)
        page.mouse.up()
    press(page, "Save")


def test_a_three_step_job_is_finished_past_every_kind_of_stop(model, page):
    card, alert = page.locator(".step"), page.get_by_role("alert")
    model.say(NO_HAZARD, hazard("heat_damage"), PASS, PASS)
    page.goto("/jobs/new")
    page.get_by_label("Patch a network panel").check()
    press(page, "Start the job")
    photograph(page, rack.shot(0))
    expect(card).to_contain_text("Step 1 of 3")
    mark(page, {"Panel port": rack.PANEL_PORT, "Cables in use": rack.CABLES_IN_USE})

    photograph(page, rack.shot(1, 1, blurred=True), warned=True)
    expect(alert).to_contain_text("The photo is blurred")
    photograph(page, rack.shot(0))
    expect(alert).to_contain_text("before")

    photograph(page, rack.shot(2, 1, pulled=True))
    expect(alert).to_contain_text("Cables in use changed")
    page.get_by_label("I have checked “Cables in use”").check()
    press(page, "Take another photo")
    assert len(model.requests) == 1  # of the first photo

    photograph(page, rack.shot(3, 1))
    expect(page.locator(".question")).to_contain_text("Hazard: heat damage")
    expect(page.locator("#shutter")).to_have_count(0)
    page.get_by_label("The hazard was made safe").check()
    page.get_by_label("Why is it safe").fill("It is a shadow")
    press(page, "Take another photo")
    expect(card).to_contain_text("Step 1 of 3")

    photograph(page, rack.shot(4, 1))
    expect(card).to_contain_text("Step 2 of 3")
    expect(page.locator(".scene polygon.keep")).to_have_count(1)  # it followed the scene
    mark(page, {"Switch port": rack.SWITCH_PORT})
    photograph(page, rack.shot(5, 2))
    expect(card).to_contain_text("Step 3 of 3")
    page.get_by_label("The link light is on").check()
    press(page, "I have done this")

    expect(page.get_by_role("heading", name="This job is finished.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Close-out PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
    assert len(model.requests) == 4


def test_a_template_that_notepad_saved_is_imported(page, relook):
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        text = json.dumps({"id": encoding, "plans": {"en": CRATES | {"title": "Depósito"}}}, ensure_ascii=False)
        page.goto("/jobs/templates")
        file = {"name": "a.json", "mimeType": "application/json", "buffer": text.encode(encoding)}
        page.locator("#import input").set_input_files(file)
        page.wait_for_url(f"**/jobs/templates/{encoding}")
        assert relook.get(f"/job-templates/{encoding}")["plans"]["en"]["title"] == "Depósito"


def test_a_template_is_edited_in_one_language(page, relook):
    before = relook.get("/job-templates/patch-panel")["plans"]
    page.goto("/jobs/templates/patch-panel")
    page.get_by_role("button", name="Add a step").click()
    step = page.locator("#steps > li").last
    for label, text in {"Title": "<b>Shut</b>", "What to do": "Shut the rack.", "What is true": "It is shut."}.items():
        step.get_by_label(label).fill(text)
    step.get_by_label("No photo can show it").check()
    step.get_by_role("button", name="Move up").click()
    press(page, "Save as version 2")
    after = relook.get("/job-templates/patch-panel")["plans"]
    assert after["en"]["steps"].pop(2)["title"] == "<b>Shut</b>"
    assert after == before

    expect(page.locator(".note.warn")).to_contain_text("other language is out of date")
    page.get_by_role("link", name="Español").click()
    expect(page.locator("#current-steps")).to_contain_text("Shut the rack.")
    press(page, "Save as version 3")
    expect(page.locator(".note.warn")).to_have_count(0)


def test_the_caution_comes_before_the_button_and_a_stop_shows_by_itself(page, relook):
    step = {**CRATES["steps"][0], "instruction": "Lift it slowly. " * 20, "caution": "Mind your feet. " * 20}
    relook.post("/job-templates", {"id": "long", "plans": {"en": {"title": "Crate", "steps": [step]}}})
    job = Doing(relook, template_id="long").begun()
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"/jobs/{job.id}")
    for scrolled_px in (0, 200, 400):
        page.evaluate("(top) => scrollTo({ top })", scrolled_px)
        caution, button = page.locator(".caution").bounding_box(), page.locator("#shutter").bounding_box()
        assert caution["y"] + caution["height"] <= button["y"]

    page.get_by_role("button", name="Abandon").click()
    page.get_by_label("Reason").fill("It is too heavy")
    job.by(relook.invite("Colleague", "capture")).do("alarm", what="Sparks")
    expect(page.get_by_role("heading", name="A hazard stopped this job")).to_be_in_viewport()
    expect(page.locator("#shutter")).to_have_count(0)
    expect(page.locator("#abandon textarea")).to_have_value("It is too heavy")
    page.context.set_offline(True)
    expect(page.locator("#out-of-touch")).to_be_visible()
