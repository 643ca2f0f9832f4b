"""Questions in Chromium: written at a desk, answered on a phone with no signal, reviewed and plotted."""

from playwright.sync_api import expect

from tests.support.browsing import DESKTOP, listening, serious_faults, visiting
from tests.support.client import path_of, until
from tests.support.phone import phone  # noqa: F401
from tests.support.readings import MEANINGS
from tests.support.scenes import dark, shot

# ruff: noqa: F811 (fixtures)


def write_questions(page, view):
    page.goto(path_of(view))
    page.get_by_role("link", name="Questions").click()
    for text in ("Pressure <b>", "Any leak?"):
        page.get_by_role("button", name="Add a question").click()
        page.get_by_label("What to ask").last.fill(text)
    page.get_by_label("Kind of answer").last.select_option("yes_no")
    page.get_by_label("When all is well").last.select_option("false")
    for label, text in {"Unit": "bar", "Lower limit": "7", "Upper limit": "6,500"}.items():
        page.get_by_label(label).first.fill(text)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="6.5, with decimals").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_have_text("The upper limit is below the lower one.")
    assert serious_faults(page) == []
    page.get_by_label("Lower limit").first.fill("-1,5")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Not answered yet").first).to_be_visible()


def test_questions_are_written_answered_offline_kept_for_a_retake_and_reviewed(relook, browser, phone):
    view = relook.add_subject("Pump", interval_days=7)
    relook.check(shot(0), view, captured_at="2020-01-01T00:00:00Z")
    with listening(relook.app) as origin, visiting(browser, origin, relook.key, viewport=DESKTOP) as desk:
        write_questions(desk, view)
        meanings = "async (texts) => texts.map((await import('/static/numbers.js')).meaningsOf)"
        assert desk.evaluate(meanings, list(MEANINGS)) == list(MEANINGS.values())

        page, form = phone.page, phone.page.locator("#readings")
        phone.open_round(f"{origin}/enter#{relook.invite('Tech', 'capture').key}")
        phone.context.set_offline(True)
        page.reload()
        phone.press("Pump")
        phone.pick("Gallery", dark(1))
        phone.press("Use it anyway")
        form.get_by_label("Pressure <b> (bar)").fill("7,250")
        page.keyboard.press("Enter")
        expect(form.get_by_role("alert")).to_have_text(["Which do you mean by 7,250?", "This needs an answer."])
        assert serious_faults(page) == []
        phone.press("7.25, with decimals")
        expect(form.get_by_text("Out of limits")).to_be_visible()
        form.get_by_label("No", exact=True).check()
        phone.press("Save")
        phone.press("Skip", phone.camera)
        phone.shows("Waiting to be sent: 1")

        phone.context.set_offline(False)
        (waiting,) = until(lambda: relook.items("/reviews"))
        page.locator("#sent").get_by_role("button", name="Pump").click()
        phone.shows("Retake needed")
        phone.press("Take it again", phone.sheet)
        phone.pick("Gallery", shot(1))
        expect(form.get_by_label("Pressure")).to_have_value("7.25")
        phone.press("Save")
        phone.shows("Out of limits")
        assert relook.items("/reviews")[0]["check_id"] == waiting["check_id"]

        desk.goto(f"/reviews/{waiting['check_id']}")
        expect(desk.locator("#answers")).to_contain_text("From -1.5 to 6.5 bar")
        desk.get_by_role("button", name="It needs attention").click()
        desk.get_by_role("button", name="Open a finding").click()
        expect(desk.locator("#outcome")).to_contain_text("A finding is open.")
        desk.goto(path_of(view))
        expect(desk.locator("#readings circle.flagged")).to_have_count(1)
        assert serious_faults(desk) == []
