import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from relook.jobs.manuals.pages import Citation, UnusableManual, faults_in, relevant_pages
from relook.jobs.manuals.reading import read_pdf
from relook.jobs.manuals.search import is_makers
from tests.support.manuals import FIT, PAGES, UNPLUG, pdf, uploaded

pytestmark = pytest.mark.usefixtures("model")


def searched(relook, brand="Acme", name="X150"):
    return relook.finished(relook.post("/manuals", {"brand": brand, "model": name}))


def test_a_search_passes_over_other_files_and_is_then_remembered(relook, web):
    other = pdf([["Acme X-1500 service manual", PAGES[0][1]]])
    web.files = {"/gone.pdf": None, "/page.html": b"<html>", "/x1500.pdf": other, "/x150.pdf": pdf()}
    manual = searched(relook)["result"]
    assert (manual["url"], manual["pages"], manual["provenance"]) == (f"{web.url}/x150.pdf", 3, "elsewhere")
    assert searched(relook, "ACME ", "x-150")["result"] == manual
    assert web.queries == ['Acme "X150" manual filetype:pdf']
    assert not any("X-Subscription-Token" in each.headers for each in web.received if each.path.endswith(".pdf"))
    assert UNPLUG in relook.request("GET", f"/manuals/{manual['id']}?page=2").text


def test_a_rate_limit_is_waited_out_or_reported_but_is_never_no_manual(relook, web):
    web.files, web.month_left = {"/x150.pdf": pdf()}, 0
    assert "limit is reached" in searched(relook)["error"]
    assert len(web.received) == 1  # no wait would end it
    web.month_left, web.limited = 5, 3
    assert "limit is reached" in searched(relook)["error"]
    web.limited = 2
    assert searched(relook)["status"] == "done"


def test_each_failure_of_a_search_has_its_own_message(relook, web, monkeypatch):
    assert "found no manual" in searched(relook, "b " * 60, '" site:a.example ' + "m " * 50)["error"]
    assert "site:" not in web.queries[0]
    web.files = {"/gone.pdf": None}
    assert "could not be used" in searched(relook)["error"]
    web.fault = (503, "INTERNAL")
    assert "did not answer" in searched(relook)["error"]
    monkeypatch.setenv("RELOOK_SEARCH_KEY", "wrong")
    assert "refused its key" in searched(relook)["error"]
    monkeypatch.delenv("RELOOK_SEARCH_KEY")
    assert "No search service" in searched(relook)["error"]
    monkeypatch.setenv("RELOOK_DAILY_TURNS", "1")
    assert "limit on model calls" in searched(relook)["error"]


def test_only_a_newer_manual_replaces_a_remembered_one(relook, web):
    web.files = {"/x150.pdf": pdf()}
    first = searched(relook)["result"]
    relook.later(days=100)
    web.files = {}
    assert searched(relook)["result"] == first
    assert len(web.queries) == 2
    web.month_left = 0
    assert searched(relook)["result"] == first
    web.files, web.month_left = {"/x150-2.pdf": pdf(PAGES[:2])}, 5
    assert searched(relook)["result"]["pages"] == 2


def test_the_maker_s_copy_is_preferred_and_kept(relook, web, monkeypatch):
    monkeypatch.setattr("relook.jobs.manuals.search.is_makers", lambda url, brand: "maker" in url)
    web.files = {"/other.pdf": pdf(), "/maker.pdf": pdf()}
    first = searched(relook)["result"]
    assert (first["url"], first["provenance"]) == (f"{web.url}/maker.pdf", "maker")
    relook.later(days=100)
    web.files = {"/other.pdf": pdf()}
    assert searched(relook)["result"] == first


def test_an_address_is_fetched_within_limits_and_a_private_one_only_if_allowed(relook, web, monkeypatch):
    def fetched():
        return relook.finished(relook.post("/manuals", {"url": f"{web.url}/x150.pdf#page=2"}))

    web.files = {"/x150.pdf": pdf()}
    assert fetched()["result"]["title"] == "x150.pdf"
    monkeypatch.setattr("relook.jobs.manuals.search.MAX_MANUAL_BYTES", 1000)
    assert "larger than" in fetched()["error"]

    monkeypatch.delenv("RELOOK_PRIVATE_MANUALS")
    web.received.clear()
    assert "private" in fetched()["error"]
    assert "private" in searched(relook)["error"]
    assert [each.path.partition("?")[0] for each in web.received] == ["/res/v1/web/search"]


def test_an_uploaded_manual_stays_on_its_site(relook):
    north, south = (relook.invite(site, "capture", site=site) for site in ("North", "South"))
    manual = uploaded(relook, pdf(), north)["result"]
    assert north.get(f"/manuals/{manual['id']}")["title"] == "X-150.pdf"
    assert south.request("GET", f"/api/manuals/{manual['id']}").status_code == 404
    assert "not a PDF" in uploaded(relook, b"words")["error"]


@pytest.mark.parametrize("asked", [{}, {"brand": "Acme"}, {"url": "file:///x.pdf"}, {"brand": "a", "model": "--"}])
def test_a_request_must_name_one_manual(relook, asked):
    assert relook.request("POST", "/api/manuals", asked).status_code == 422


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a PDF"),
        (lambda: pdf()[:900], "damaged"),
        (lambda: pdf([[]] * 30), "scan"),
        (lambda: pdf(encrypt="secret"), "password"),
        (lambda: pdf([["A page"]] * 401), "more than 400 pages"),
        (lambda: b"%PDF-" + bytes(40_000_000), "larger than 40 MB"),
    ],
)
def test_a_pdf_that_cannot_be_cited_says_why(make, message):
    with pytest.raises(UnusableManual, match=message):
        read_pdf(make())


def test_reading_has_a_time_limit():
    with pytest.raises(UnusableManual, match="too long"):
        read_pdf(pdf(), limit_s=-1)


def test_a_pdf_that_is_only_locked_against_editing_is_read():
    assert UNPLUG in read_pdf(pdf(encrypt=StandardEncryption("", "owner", canModify=0))).pages[1]


@pytest.mark.parametrize(
    ("host", "brand", "own"),
    [
        ("download.acme.example", "Acme", True),
        ("www.acme-tools.co.zz", "Acme Tools", True),
        ("acme.co.example", "Acme", False),
        ("acme.manuals.example", "Acme", False),
        ("acme-manuals.example", "Acme", False),
    ],
)
def test_the_maker_s_site_is_known_by_its_registered_name(host, brand, own):
    assert is_makers(f"https://{host}/x.pdf", brand) is own


TAKE_OUT = PAGES[1][2]


@pytest.mark.parametrize(
    ("cited", "fault"),
    [
        ([], None),
        ([("", 2, UNPLUG), ("", 2, UNPLUG), ("", 2, TAKE_OUT), ("Apriete a 2,5 Nm.", 3, FIT)], None),
        ([("", 3, "\ufb01t the new block in-\nto the RIGHT bay")], None),
        ([("", None, UNPLUG)], "Step 1 cites no page of the manual."),
        ([("", 4, UNPLUG)], "Step 1 cites no page of the manual."),
        ([("", 3, UNPLUG)], "Step 1's quote is not on page 3."),
        ([("", 3, FIT.replace("2.5", "25"))], "Step 1's quote is not on page 3."),
        ([("", 2, "the block")], "Step 1's quote is too short to check."),
        ([("Tighten it to 9 Nm.", 3, FIT)], "Step 1 gives the figure 9, which is not on page 3."),
        ([("", 3, FIT), ("", 2, UNPLUG)], "Step 2 is out of the manual's order."),
        ([("", 2, TAKE_OUT), ("", 2, UNPLUG)], "Step 2 is out of the manual's order."),
    ],
)
def test_citations_are_held_against_their_pages(cited, fault):
    faults = faults_in([Citation(*each) for each in cited], ["\n".join(lines) for lines in PAGES])
    assert list(faults) == ([fault] if fault else [])


def test_of_a_long_manual_the_procedure_and_the_page_after_it_are_chosen():
    pages = ["The unit has a battery and a display."] * 200
    pages[150:152] = ["Battery replacement: open the door.", "Now lift it out and close it again."]
    assert relevant_pages(pages, "Replace the battery", 100) == [151, 152]
