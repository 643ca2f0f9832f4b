"""The pages, the PDFs and the exports hold the same records, in the same words."""

import csv
import html
import io
import re

import pytest
from pypdf import PdfReader

from relook.assets.findings import FACTS
from relook.assets.records import Finding, FindingSize
from relook.checks.records.checks import Outcome
from relook.platform.records import load, save
from tests.assets.reports.planted import pdf_text, plant_check, plant_finding
from tests.support.client import path_of
from tests.support.scenes import dark, shot


def page_text(relook, path):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", relook.request("GET", path).text)).split())


def exported(relook, table):
    data = relook.file_of(relook.post("/exports", {"table": table}))
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def report(relook, **scope):
    return relook.file_of(relook.post("/reports", scope))


def plant_growth(backend, view, first, factor):
    latest = plant_check(backend, view, "confirmed", shot(0, place=2))
    areas = [(first, 0.01), (latest, 0.01 * factor)]
    sizes = [FindingSize(check_id=check.id, captured_at=check.captured_at, area_share=area) for check, area in areas]
    save(backend.store, load(backend.store, Finding, Finding.at(first.subject_id, first.id)).but(sizes=sizes))
    return latest


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_finding_reads_the_same_on_its_page_in_the_pdf_and_in_the_export(relook, language):
    view = relook.add_subject("Tank")
    grown = plant_finding(relook.backend, view, photo=shot(0))
    latest = plant_growth(relook.backend, view, grown, 2.24)
    relook.post(f"/checks/{grown.id}/notes", {"text": "It drips"})
    for status in ("planned", "accepted", "withdrawn"):
        finding_id = plant_finding(relook.backend, view).id
        relook.call("PATCH", f"/findings/{finding_id}", {"status": status, "note": f"Now {status}"})
    relook.http.headers["Accept-Language"] = language

    rows, pdf = exported(relook, "findings"), report(relook, subject_id=view["subject_id"])
    text = pdf_text(pdf)
    assert [row["status"] for row in rows] == ["open", "planned", "accepted", "withdrawn"]
    for row in rows:
        page = page_text(relook, "/findings/" + row["url"].rpartition("/")[2])
        history = [words for line in row["history_text"].splitlines() for words in line.split(" · ")[1:]]
        for words in (*(row[column] for column in FACTS), *history):
            assert (words in page, words in text) == (True, True), words
    assert ("124%" in rows[0]["growth_text"], "It drips" in rows[0]["history_text"]) == (True, True)
    assert (rows[0]["growth"], rows[0]["latest_url"].endswith(latest.id)) == ("2.24", True)
    assert "Now planned" in rows[1]["history_text"]
    assert re.search({"en": "0 ?Repaired 1 ?Withdrawn", "es": "0 ?Reparado 1 ?Anulado"}[language], text)
    assert sum(len(page.images) for page in PdfReader(io.BytesIO(pdf)).pages) == 3  # found, latest, and the baseline


def test_every_outcome_has_the_same_words_in_the_history_the_pdf_the_export_and_on_the_phone(relook):
    view = relook.add_subject()
    for outcome in Outcome:
        plant_check(relook.backend, view, outcome)
    labels = [row["result_text"] for row in exported(relook, "checks")]
    assert len(set(labels)) == len(Outcome)
    pdf = pdf_text(report(relook, subject_id=view["subject_id"]))
    for text in (page_text(relook, path_of(view)), pdf, page_text(relook, "/round")):
        assert [label for label in labels if label not in text] == []


def test_open_findings_have_one_true_count_everywhere_also_on_retired_assets(relook):
    views = {name: relook.add_subject(name) for name in ("Kept", "Retired", "Replaced", "Renewed")}
    for _ in range(20):
        plant_finding(relook.backend, views["Kept"])
    ids = {name: plant_finding(relook.backend, view).id for name, view in views.items()}
    relook.post(f"/subjects/{views['Retired']['subject_id']}/retire")
    relook.post(f"/subjects/{views['Replaced']['subject_id']}/replace", {})
    assert "Close its open finding" in page_text(relook, f"/subjects/{views['Renewed']['subject_id']}/settings")
    relook.post(f"/subjects/{views['Renewed']['subject_id']}/replace", {"close_findings": True})

    assert relook.get(f"/findings/{ids['Renewed']}")["status"] == "closed"
    assert len(relook.items("/findings")) == sum(not row["closed_at"] for row in exported(relook, "findings")) == 23
    assert all(re.search("23 ?Open findings", text) for text in (page_text(relook, "/"), pdf_text(report(relook))))
    assert page_text(relook, "/findings").count("Close with a photo") == 21
    assert "Close with a photo" not in page_text(relook, f"/findings/{ids['Retired']}")
    closing = {"status": "closed", "note": "Scrapped"}
    answers = [relook.request("PATCH", f"/api/findings/{ids[name]}", closing) for name in ("Kept", "Retired")]
    assert [answer.status_code for answer in answers] == [422, 200]


def test_a_view_whose_photo_waits_for_a_reviewer_is_overdue_nowhere(relook):
    view = relook.add_subject("Tank", interval_days=7, policy={"review": {"refusals_in_a_row": 1}})
    relook.later(days=2)

    def assert_everywhere(overdue):
        shown = relook.view(view)
        assert (shown["due"], shown["overdue"], shown["in_review"]) == (True, overdue, not overdue)
        digest = relook.get("/digest")["sites"][0]
        counts = [relook.get("/sites")[0]["overdue"], len(relook.items("/due?overdue=true")), digest["overdue_views"]]
        assert counts == [int(overdue)] * 3
        for path in ("/", f"/subjects/{view['subject_id']}"):
            text = page_text(relook, path)
            assert ("Overdue" in text, "In review" in text) == (overdue, not overdue)
        for scope in ({}, {"subject_id": view["subject_id"]}):
            text = pdf_text(report(relook, **scope))
            assert re.search(f"{int(overdue)} ?Views overdue", text)
            assert ("Overdue:" in text) == overdue

    assert_everywhere(overdue=True)
    assert relook.check(dark(1), view)["status"] == "in_review"
    assert_everywhere(overdue=False)
    relook.later(days=8)  # a review that is left open does not excuse the next round
    assert_everywhere(overdue=True)
