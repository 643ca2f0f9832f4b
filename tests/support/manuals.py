"""A drawn-up manual, and a loopback server that answers as the Brave Search API does."""

import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.support.receiver import receiving

KEY = "test-search-key"
UNPLUG = "Slide the left cover out of its rails and set it aside."
FIT = "Fit the new block into the right bay and tighten it to 2.5 Nm."
PAGES = (
    ["Acme X-150 service manual", "Read all of this manual before you start, and keep it near the unit afterwards."],
    ["Replacing the block", UNPLUG, "Take the old block out of the bay with both hands."],
    [FIT, "Do not lean on the housing."],
)


def pdf(pages=PAGES, **options):
    """A page is a list of lines. One with none holds a drawing only, as a scan does."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    canvas.setTitle("")
    for lines in pages:
        canvas.rect(20, 20, 500, 780)
        for number, line in enumerate(lines):
            canvas.drawString(40, 780 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def uploaded(relook, data, client=None):
    """The task, as it ends."""
    client = client or relook
    task = client.post("/manuals", {"file_name": "X-150.pdf"})
    assert client.upload(task, data).status_code == 204
    return relook.finished(client.post(f"/tasks/{task['id']}/uploaded"), client)


class Web:
    """The search service, and the sites that it points to."""

    PARAMETERS = frozenset({
        *("q", "country", "search_lang", "ui_lang", "count", "offset", "safesearch", "freshness", "text_decorations"),
        *("spellcheck", "result_filter", "goggles", "units", "extra_snippets", "summary"),
    })  # fmt: skip

    def __init__(self, url):
        self.url, self.files, self.queries = url, {}, []
        self.limited, self.month_left, self.fault = 0, 1000, None  # `limited` requests meet the limit of a second

    def __call__(self, request):
        parts = urlsplit(request.path)
        if parts.path != "/res/v1/web/search":
            return request.reply(200, self.files[parts.path]) if self.files.get(parts.path) else request.reply(404)
        asked = {name: value for name, (value,) in parse_qs(parts.query).items()}
        limits = {
            "X_RateLimit_Limit": "1, 15000",
            "X_RateLimit_Remaining": f"0, {self.month_left}",
            "X_RateLimit_Reset": "0, 1419704",
        }
        if refusal := self._refusal(request, asked):
            status, code = refusal
            error = {"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": code}}
            return request.reply(status, json.dumps(error).encode(), **limits)
        self.queries.append(asked["q"])
        results = [{"title": path, "url": self.url + path} for path in self.files]
        found = {"type": "search", "query": {"original": asked["q"]}} | (
            {"web": {"results": results}} if results else {}
        )
        return request.reply(200, json.dumps(found).encode(), **limits)

    def _refusal(self, request, asked):
        if request.headers["X-Subscription-Token"] != KEY:
            return 422, "SUBSCRIPTION_TOKEN_INVALID"
        query = asked.get("q", "")
        if not (
            request.command == "GET"
            and request.headers["Accept"] in ("application/json", "*/*")
            and request.headers["Cache-Control"] == "no-cache"
            and asked.keys() <= self.PARAMETERS
            and 0 < len(query) <= 400
            and len(query.split()) <= 50
            and 1 <= int(asked.get("count", 20)) <= 20
        ):
            return 422, "VALIDATION"
        if self.limited or not self.month_left:
            self.limited = max(0, self.limited - 1)
            return 429, "RATE_LIMITED"
        return self.fault


@pytest.fixture
def web(monkeypatch):
    with receiving() as server:
        server.answer = site = Web(server.url)
        site.received = server.received
        monkeypatch.setenv("RELOOK_SEARCH_URL", server.url)
        monkeypatch.setenv("RELOOK_SEARCH_KEY", KEY)
        monkeypatch.setenv("RELOOK_PRIVATE_MANUALS", "1")
        yield site
