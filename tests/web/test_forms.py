"""A form says what is wrong in a plain sentence beside the field, and loses nothing that was typed."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import listening, serious_faults, visiting
from tests.support.jobs import CRATES, Doing

FIVE_PLACES = {**CRATES["steps"][0], "work": [{"name": name} for name in "ABCDE"]}


@pytest.mark.parametrize(
    ("path", "body", "where", "english", "spanish"),
    [
        ("/subjects", {"name": " "}, ["name"], "Fill this in.", "Rellene este campo."),
        ("/people", {"name": "A", "days": 1.5}, ["days"], "Enter a whole number.", "Escriba un número entero."),
        ("/people", {"name": "A", "role": "boss"}, ["role"], "Choose one of the", "Elija una de las"),
        ("/people", {"name": "A", "email": "a@b, c@d"}, ["email"], "Enter one email", "Escriba una sola"),
        ("/subjects", {"name": "a\nb"}, ["name"], "Must be one line", "Debe "),
        ("/people", {"name": "A", "stand_in": True}, ["stand_in"], "A stand-in needs", ""),
        ("/jobs", {}, ["title"], "Name the job", ""),
        (
            "/subjects",
            {"name": "A", "policy": {"review": {"reminder_hours": -1}}},
            ["policy", "review", "reminder_hours"],
            "Enter ",
            "Escriba ",
        ),
        (
            "/job-templates",
            {"id": "a", "plans": {"en": {"title": "A", "steps": [FIVE_PLACES]}}},
            ["plans", "en", "steps", 0, "work"],
            "Give at most 4.",
            "Indique como mucho 4.",
        ),
        # The list of views is not also reported as too short.
        ("/subjects", {"name": "A", "views": [{"name": ""}]}, ["views", 0, "name"], "Fill this in.", "Rellene"),
    ],
)
def test_a_fault_has_its_field_and_a_sentence_in_each_language(relook, path, body, where, english, spanish):
    browser, sentences = relook.browser(relook.key), []
    for language, start in (("en", english), ("es", spanish)):
        [field] = browser.post(f"/api{path}", json=body, headers={"Accept-Language": language}).json()["fields"]
        assert field["path"] == where
        assert field["message"].startswith(start)
        sentences.append(field["message"])
    assert sentences[0] != sentences[1]


def error_of(field):
    return field.locator("xpath=following-sibling::*[@role='alert']")


def test_errors_stand_beside_their_fields_and_typed_text_stays(browser, relook):
    job = Doing(relook)
    with listening(relook.app) as origin, visiting(browser, origin, relook.key, locale="es") as page:
        page.goto("/subjects/new")
        name, tag, view = page.locator("[name=name]").first, page.locator("[name=tag]"), page.locator("fieldset input")
        tag.fill("P-101")
        tag.press("Enter")
        expect(error_of(name)).to_have_text("Rellene este campo.")  # found by the browser
        expect(name).to_be_focused()
        name.fill("Bomba")
        view.first.fill("  ")
        tag.press("Enter")
        expect(error_of(view.first)).to_have_text("Rellene este campo.")  # found by the server
        expect(page.get_by_role("alert")).to_have_count(1)
        expect(tag).to_have_value("P-101")
        assert serious_faults(page) == []

        page.goto("/jobs/templates/patch-panel")
        work = page.locator("[name=work]").nth(1)
        work.fill("a\nb\nc\nd\ne")
        page.locator("#template .primary").click()
        expect(error_of(work)).to_have_text("Indique como mucho 4.")
        expect(work).to_be_in_viewport()
        title = page.locator("[name=title]").first
        page.locator("[name=tools]").fill("x" * 130)
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.press("ControlOrMeta+c")
        title.clear()
        title.press("ControlOrMeta+v")
        expect(title).to_have_attribute("maxlength", "120")
        page.locator("#template .primary").click()
        expect(error_of(title)).to_have_text("Use como mucho 120 caracteres.")
        expect(title).to_have_value("x" * 130)

        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"/jobs/{job.id}")
        page.locator("[data-opens=abandon]").click()
        page.locator("#abandon textarea").fill("Falta una pieza")
        page.locator("#abandon [data-closes]").click()
        page.locator("[data-opens=alarm]").click()
        what = page.locator("[name=what]")
        what.fill("El cable chispea")
        chip = page.locator("#alarm .chip").first
        chip.dblclick()
        expect(what).to_have_value(f"El cable chispea. {chip.text_content()}")
        with page.expect_navigation():
            page.locator("#alarm .danger").click()
        expect(page.locator("#abandon textarea")).to_have_value("Falta una pieza")
        expect(what).to_have_value("")
