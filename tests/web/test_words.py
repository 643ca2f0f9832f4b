"""Every page and sentence in English and Spanish."""

import re
from types import SimpleNamespace

import pytest

from relook.assets.findings import STATUS_LABELS
from relook.assets.judging import DRIFT_MESSAGES
from relook.checks import wording
from relook.checks.records.checks import Outcome, Status
from relook.checks.records.reviews import Question
from relook.checks.routes import Branch, Stage
from relook.engine.verdicts import DOUBTS
from relook.messages import BLANK
from relook.platform import i18n
from relook.policy import framing
from relook.policy.ledger import Ledger
from relook.results import Kind, Severity
from relook.samples import SAMPLES
from tests.support import untranslated
from tests.support.installation import crash, engine_altered
from tests.support.scenes import LEFT, dark, shot

SPANISH = i18n.catalog("es")
IN_SPANISH = {"Accept-Language": "fr-CH, es-MX;q=0.8, en;q=0.5"}


def left_in_english(texts):
    return [text for text in texts if SPANISH.translate(text) == text]


def test_no_page_script_or_refusal_has_text_without_spanish():
    """`python -m tests.support.untranslated` prints the entries to fill in."""
    lacking = {str(path): untranslated.missing(path) for path in untranslated.sources()}
    lacking |= {
        f"unmarked in {path.name}": untranslated.unmarked(path)
        for path in untranslated.sources()
        if path.suffix == ".html"
    }
    lacking |= {
        f"put together in {path.name}": untranslated.put_together(path)
        for path in untranslated.sources()
        if path.suffix == ".py"
    }
    assert {name: texts for name, texts in lacking.items() if texts} == {}


def test_the_catalogs_hold_nothing_that_is_not_used():
    assert untranslated.unused() == []


def test_the_search_for_untranslated_text_finds_some(tmp_path):
    (page := tmp_path / "a.html").write_text('<p title="Lost title">{{ _("Lost call") }} Lost text {{ _("Save") }}</p>')
    (script := tmp_path / "a.js").write_text('x = `${t("Lost {n}", { n })}` + t("Save");')
    (module := tmp_path / "a.py").write_text(
        'Invalid(Message("Lost {name} here.", name=x)); Invalid(f"Lost {x}"); Message.plural("Save", "Lost {n}", n)'
    )
    assert untranslated.put_together(module) == ["f'Lost {x}'"]
    assert untranslated.unmarked(page) == ["Lost title", "Lost text"]
    assert [untranslated.missing(path) for path in (page, script, module)] == [
        ["Lost call"],
        ["Lost {n}"],
        ["Lost {n}", "Lost {name} here."],
    ]


def test_sentences_that_are_kept_in_tables_or_put_together_have_spanish():
    ways = [
        SimpleNamespace(in_frame_share=0, middle_xy=(x, y), span=span)
        for x in (0, 0.5, 1)
        for y in (0, 0.5, 1)
        for span in (1, 2)
    ]
    texts = [
        *(wording.STATE_LABELS[each].text for each in {*Outcome, *Status} - {Status.FINISHED}),
        *(label.text for label in STATUS_LABELS.values()),
        *(wording.QUESTIONS[each] for each in Question),
        *(wording.STAGES[each] for each in Stage),
        *(wording.BRANCHES[each] for each in Branch),
        *(text for table in (wording.ANCHOR_SHOWED, DOUBTS, DRIFT_MESSAGES) for text in table.values()),
        *(shot.title for sample in SAMPLES for shot in sample.shots),
        *Kind,
        *Severity,
    ]
    assert left_in_english(texts) == []
    for way in ways:
        said = SPANISH.translate(framing.judge_framing("", way, 1, Ledger()).instruction)
        assert not re.search(r"\b(up|down|left|right|back|and)\b", said)


def test_a_translation_has_the_blanks_and_the_markup_of_its_english():
    def blanks(text):
        return set(re.findall(r"%\(\w+\)|\{\w+|<[^>]*>|%%", text))

    entries = [entry for path in (i18n.CATALOGS / "es").glob("*.po") for entry in i18n.read(path)]
    assert [(english, spanish) for english, spanish in entries if not blanks(spanish) <= blanks(english)] == []


def test_no_message_uses_a_blank_twice():
    """`fill` would leave the second one empty."""
    in_python = {
        text for path in untranslated.sources() if path.suffix == ".py" for text in untranslated.texts_in(path)
    }
    for text in (*in_python, *map(SPANISH.gettext, in_python)):
        assert len(BLANK.findall(text)) == len(set(BLANK.findall(text))), text


@pytest.mark.parametrize(
    ("asked", "language"),
    [
        ("", "en"),
        ("es", "es"),
        ("ES-ar,en;q=0.9", "es"),
        ("es;q=0.2, en", "en"),
        ("es;q=0", "en"),
        ("de, *", "en"),
        (";q=x,,", "en"),
    ],
)
def test_the_browser_chooses_the_language(relook, asked, language):
    assert f'lang="{language}"' in relook.browser().get("/enter", headers={"Accept-Language": asked}).text


def test_what_the_workflow_stored_in_english_is_read_in_spanish(relook):
    view = relook.with_baseline()
    checks = [relook.check(photo, view) for photo in (shot(1), dark(1), b"", shot(2, LEFT))]
    with engine_altered(crash):
        checks.append(relook.check(shot(3), view))
    browser = relook.browser(relook.key)
    spanish = [browser.get(f"/api/checks/{check['id']}", headers=IN_SPANISH).json()["message"] for check in checks]
    assert re.fullmatch(r"Sin cambios en el \d+% que se ha comparado\.", spanish[0])
    assert spanish[1:4] == [
        "La foto está demasiado oscura. Añada luz y repítala.",
        "Vuelva a enviar la foto. No se ha podido leer: El archivo está vacío. Envíelo de nuevo.",
        "Se ha encontrado 1 cambio.",
    ]
    assert re.fullmatch(r"Falló la etapa Compare: \w+\. La foto se conserva, .*", spanish[4])
    assert checks[3]["message"] == "Found 1 change."
    review = f"/reviews/{checks[3]['id']}"
    assert "¿Es un daño real?" in browser.get(review, headers=IN_SPANISH).text
    assert browser.get(f"/api{review}", headers=IN_SPANISH).json()["question_text"] == "¿Es un daño real?"
    assert browser.get(f"/api{review}").json()["question_text"] == "Is this real damage?"
    assert browser.get("/api/reviews/none", headers=IN_SPANISH).json() == {"detail": "No existe esa revisión."}
    refused = browser.post(f"/api{review}/decision", json={"confirmed": True}, headers=IN_SPANISH)
    assert refused.json()["detail"] == "reason: falta este campo"


def test_preferences_beat_the_browser_and_follow_a_person_to_mail_and_to_other_devices(relook):
    reviewer = relook.invite("Reviewer", "review", email="reviewer@example.com")
    chosen = {"language": "es", "wording": "technical", "theme": "dark"}
    assert relook.browser(reviewer.key).put("/api/session/preferences", json=chosen).json() == chosen
    page = relook.browser(reviewer.key).get("/reviews", headers={"Accept-Language": "en"}).text
    assert '<html lang="es" data-theme="dark" data-wording="technical"' in page
    relook.check(shot(1, LEFT), relook.with_baseline())
    assert "¿Es un daño real?" in relook.mail()[-1].text
    assert 'lang="es"' in relook.browser(relook.mailed_link()).get("/preferences").text
    assert 'lang="en"' in relook.browser(relook.key).get("/reviews").text


def test_a_visitor_has_preferences_too_and_a_broken_cookie_gives_the_defaults(relook):
    browser = relook.browser()
    browser.put("/api/session/preferences", json={"language": "es"})
    assert "Iniciar sesión" in browser.get("/enter").text
    assert 'lang="en"' in relook.browser().get("/enter", headers={"Cookie": "relook-preferences=xx.<b>"}).text


def test_scripts_get_the_catalog_once(relook):
    first = relook.browser().get("/words/es.json")
    assert first.json()["Save"] == "Guardar"
    assert relook.browser().get("/words/es.json", headers={"If-None-Match": first.headers["etag"]}).status_code == 304
