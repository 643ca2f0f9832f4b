from io import BytesIO

import pytest
from pypdf import PdfReader

from relook.assets.reports import sections
from tests.assets.reports.planted import plant_check, plant_finding
from tests.support.scenes import shot


def read(relook, task, client=None):
    pages = PdfReader(BytesIO(relook.file_of(task, client))).pages
    return " ".join(" ".join(page.extract_text().split()) for page in pages), sum(len(page.images) for page in pages)


def test_an_assets_report_shows_its_findings_views_and_history_in_the_readers_language(relook):
    view = relook.add_subject("Depósito <b>1</b> & Щ", site="North", interval_days=7)
    plant_check(relook.backend, view, "baseline", shot(0))
    plant_finding(relook.backend, view, "Rust by the <flange>", photo=shot(1))
    relook.later(days=30)
    asked = {"subject_id": view["subject_id"]}

    text, pictures = read(relook, relook.post("/reports", asked))
    for expected in (
        "Inspection report: Depósito <b>1</b> & Щ",
        "Rust by the <flange>",
        "Overdue: ",
        "Damage confirmed",
    ):
        assert expected in text
    assert pictures == 2
    relook.http.headers["Accept-Language"] = "es"
    text, _ = read(relook, relook.post("/reports", asked))
    assert "Informe de inspección: Depósito" in text
    assert "Severity" not in text


def test_a_sites_report_holds_that_site_alone_with_the_worst_findings_pictured(relook, monkeypatch):
    monkeypatch.setattr(sections, "MOST_PICTURED", 1)
    for name, site, severity in [("Fence", "North", "low"), ("Tank", "North", "critical"), ("Secret", "South", "high")]:
        view = relook.add_subject(name, site=site)
        plant_finding(relook.backend, view, f"{name} note", severity, shot(0, place=len(name)))
    relook.add_subject("Unvisited", site="North")
    north = relook.invite("Lead", "review", site="North")

    for client, scope in [(relook, {"site": "North"}), (north, {})]:
        text, pictures = read(relook, client.post("/reports", scope), client)
        assert text.index("Tank note") < text.index("without pictures") < text.index("Fence note")
        assert "Unvisited Main Never No photo yet" in text
        assert ("Secret" in text, pictures) == (False, 3)


def test_a_report_does_without_a_picture_that_is_gone_and_without_any_assets(relook):
    assert "Every site" in read(relook, relook.post("/reports", {}))[0]
    check = plant_finding(relook.backend, relook.add_subject("Tank"), photo=shot(0))
    relook.backend.blobs.delete(check.photo.picture_key)
    text, pictures = read(relook, relook.post("/reports", {}))
    assert ("Tank" in text, pictures) == (True, 0)


@pytest.mark.parametrize(("path", "more"), [("/api/reports", {}), ("/api/exports", {"table": "checks"})])
def test_what_someone_may_not_see_is_refused_at_once(relook, path, more):
    south = relook.add_subject(site="South")["subject_id"]
    north, camera = relook.invite("Lead", "review", site="North"), relook.invite("Technician", "capture")
    asks = [
        (camera, {}, 403),
        (north, {"site": "South"}, 404),
        (north, {"subject_id": south}, 404),
        (relook, {"site": "Nowhere"}, 404),
        (relook, {"site": "South", "subject_id": south}, 422),
    ]
    assert [who.request("POST", path, scope | more).status_code for who, scope, _ in asks] == [a[2] for a in asks]
