"""Reviewing and following up, in Chromium."""

import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from relook import Severity
from relook.samples import SAMPLES
from tests.support.browsing import DESKTOP, PHONE, listening, module, visiting
from tests.support.client import path_of, until
from tests.support.installation import crash, engine_altered, graded
from tests.support.scenes import LEFT, RIGHT, shot
from tests.support.server import serving


@pytest.fixture
def visit(browser, relook):
    with listening(relook.app) as origin:
        yield lambda link, **options: visiting(browser, origin, link, **options)


def press(page, name):
    """A button or a link that leads to another page, or reloads this one."""
    page.wait_for_load_state()
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def key(page, name):
    """A key that leads to another page, or reloads this one."""
    with page.expect_navigation():
        page.keyboard.press(name)


def ready(page):
    """The slider is placed once every script has run."""
    page.locator(".slider-stage.placed").first.wait_for()


def stage(page):
    return cv2.imdecode(np.frombuffer(page.locator(".slider-stage").screenshot(), np.uint8), cv2.IMREAD_COLOR)


def test_a_mailed_link_shows_the_region_before_and_now_and_can_have_it_ignored(relook, visit):
    view = relook.with_baseline()
    relook.check(shot(1, RIGHT, aside=0.08), view)
    with visit(relook.mailed_link()) as page:
        expect(page.get_by_role("heading", name="Is this real damage?")).to_be_visible()
        assert "#" not in page.url
        ready(page)
        now = stage(page)  # the change is in sight before any press
        page.get_by_role("button", name="Flip").click()
        difference = cv2.resize(cv2.absdiff(now, stage(page)).max(axis=2), (9, 9), interpolation=cv2.INTER_AREA)
        # The crate fills the middle, and around it the two pictures lie on each other.
        assert difference[3:6, 4:6].min() > 60
        assert difference[2:7, 1].max() < 15

        page.get_by_role("button", name="Expected change").click()
        page.get_by_text("stop it coming back").click()
        page.get_by_label("Ignore this area").check()
        page.get_by_role("button", name=re.compile("^Zone 1")).wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        press(page, "Dismiss")
        expect(page.get_by_text("Later checks ignore the area")).to_be_visible()
    assert relook.check(shot(2, RIGHT), view)["verdict"] == "same"


def test_a_critical_review_is_decided_after_signing_in_from_its_own_page(relook, visit):
    view = relook.with_baseline()
    with engine_altered(graded(Severity.CRITICAL)):
        relook.check(shot(1, LEFT), view)
    with visit(relook.mailed_link()) as page:
        expect(page.get_by_role("button", name="Confirm the damage")).to_have_count(0)
        press(page, "Sign in")
        page.get_by_label("Link or key").fill(relook.key)
        press(page, "Sign in")
        page.get_by_label("Reason").fill("A crate")
        press(page, "Confirm the damage")
        expect(page.get_by_text("A finding is open")).to_be_visible()


def test_the_queue_is_worked_through_from_the_keyboard_and_the_finding_followed_up(relook, visit):
    views = {}
    for name, severity in (("Lesser", Severity.MEDIUM), ("Worse", Severity.HIGH)):
        views[name] = relook.with_baseline(name=name)
        with engine_altered(graded(severity)):
            relook.check(shot(1, LEFT), views[name])
    with visit(relook.key, viewport=DESKTOP) as page:
        page.goto("/reviews")
        for each in "jjk":
            page.keyboard.press(each)
        key(page, "Enter")
        for reason, answer, outcome in (("1", "c", "A finding is open"), ("3", "d", "The baseline stays")):
            ready(page)
            page.keyboard.press(answer)  # with no reason, it only asks for one
            expect(page.get_by_label("Reason")).to_be_focused()
            page.keyboard.press("Escape")
            page.keyboard.press(reason)
            key(page, answer)
            expect(page.get_by_text(outcome)).to_be_visible()
            ready(page)
            key(page, "n")
        expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()

        (finding,) = relook.items("/findings")
        assert (finding["view_id"], finding["note"]) == (views["Worse"]["id"], "Real damage")
        page.goto(f"/findings/{finding['id']}")
        page.get_by_label("Owner").select_option(label="Admin")
        page.get_by_label("Status").select_option("planned")
        press(page, "Save")
        assert [each["status"] for each in relook.items("/findings?mine=true")] == ["planned"]

        page.goto(f"/checks/{finding['id']}/replay")
        expect(page.locator(".step:visible")).to_have_count(1)
        page.keyboard.press("j")
        expect(page.locator(".step:visible")).to_contain_text("Compared with the baseline")

        page.goto(path_of(views["Worse"]))
        page.get_by_text("Go back to baseline 1").click()
        page.get_by_label("Reason").fill("Too hasty")
        press(page, "Restore it")
        assert relook.view(views["Worse"])["baseline"] == 3


def test_a_finding_is_noted_from_an_old_page_closed_after_a_look_and_reopened_in_plain_words(relook, visit):
    view = relook.with_baseline()
    finding_id = relook.decide(relook.check(shot(1, LEFT), view), confirmed=True)["id"]
    path = f"/findings/{finding_id}"
    with visit(relook.key) as page:
        page.goto(path)
        relook.call("PATCH", path, {"status": "planned", "owner_id": relook.get("/session")["id"]})
        page.get_by_label("Note").fill("Parts are ordered")
        press(page, "Save")
        finding = relook.get(path)
        assert (finding["status"], finding["owner"]) == ("planned", "Admin")
        assert finding["updates"][-1]["note"] == "Parts are ordered"

        press(page, "Close with a photo")
        page.get_by_label("Choose a photo").set_input_files(
            {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": shot(2)}
        )
        expect(page.get_by_role("heading", name="Is it repaired?")).to_be_visible()
        ready(page)
        assert relook.get(path)["status"] == "planned"
        page.get_by_role("button", name="It is repaired").click()
        press(page, "Close it as repaired")
        expect(page.get_by_text("The finding was closed.")).to_be_visible()

        page.goto(path)
        page.get_by_label("Reason").fill("It is back")
        press(page, "Reopen the finding")
        expect(page.get_by_text("Reopened")).to_be_visible()

        waiting = relook.check(shot(3, LEFT, RIGHT), view)["id"]
        with engine_altered(crash):
            failed = relook.check(shot(4), view)["id"]
        checks = (f"/checks/{waiting}", f"/reviews/{waiting}", f"/checks/{waiting}/replay", f"/checks/{failed}")
        for address in (path, "/findings", "/reviews", path_of(view), "/reports", *checks):
            page.goto(address)
            page.locator("details, .step").evaluate_all("all => all.map(e => (e.open = true, e.hidden = false))")
            technical = r"(?i)anchor|score|error|threshold|\b0\.\d{3}|[0-9a-f]{16}|[a-z]_[a-z]"
            assert re.findall(technical, page.locator("main").inner_text()) == [], address


def test_a_button_that_is_pressed_before_its_script_has_come_does_nothing(relook, visit):
    with visit(relook.key) as page:
        held = []
        page.route("**/downloads.js", lambda route: held.append(route))
        page.goto("/reports", wait_until="commit")
        button = page.get_by_role("button", name="Export")
        page.wait_for_function("() => document.readyState === 'interactive' && document.styleSheets.length > 1")
        button.click(force=True)
        held.pop().continue_()
        with page.expect_download():
            button.click()
        assert page.url.endswith("/reports")


def test_language_wording_and_theme_are_set_from_a_phone(relook, visit):
    check = relook.check(shot(1), relook.with_baseline())
    with visit(relook.key, color_scheme="light") as page:
        page.goto(f"/checks/{check['id']}")
        expect(page.get_by_text(check["id"])).to_be_hidden()
        page.get_by_role("button", name="More").click()
        press(page, "Preferences")
        for name in ("Español", "Technical", "Dark"):
            page.get_by_label(name).check()
        press(page, "Save")
        page.goto(f"/checks/{check['id']}")
        expect(page.get_by_role("heading", name="Sin cambios")).to_be_visible()
        expect(page.get_by_text(check["id"])).to_be_visible()
        assert cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)[60:, 2].max() < 60
        page.context.set_offline(True)
        said = page.evaluate("async () => " + module("words.js") + ".t('The server answered {status}.', { status: 7 })")
        assert said == "El servidor respondió 7."


def test_a_sample_can_be_walked_by_its_buttons_and_then_again(browser, tmp_path):
    sample = SAMPLES[0]
    with serving(tmp_path, "--samples") as server, visiting(browser, server.url, server.link) as page:
        assert "changed: " in server.printed
        server.http.cookies.update({each["name"]: each["value"] for each in page.context.cookies()})
        walk = f"/api/subjects/sample-{sample.slug}/walk"
        until(lambda: all(step["picture_url"] for step in server.http.get(walk).json()["steps"]))
        press(page, sample.name)
        press(page, "Send drawn shot")
        for heading in ("This is the new baseline", "Retake needed", "Unchanged"):
            expect(page.get_by_role("heading", name=heading)).to_be_visible()
            press(page, "Next drawn shot")
        for then in ("Next drawn shot", "Walk through it again"):
            expect(page.get_by_role("heading", name=re.compile("^Changed"))).to_be_visible()
            press(page, "Review it")
            ready(page)
            page.get_by_role("button", name="Real damage").click()
            press(page, "Confirm the damage")
            expect(page.locator("#outcome.good")).to_be_visible()
            press(page, "Go on to the check")
            press(page, then)
        press(page, "Send drawn shot")
        expect(page.get_by_role("heading", name="This is the new baseline")).to_be_visible()
