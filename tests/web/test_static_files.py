"""The pages' files: named by version, tagged by content, and kept whole on a phone across an upgrade."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from starlette.responses import Response

from relook.web import rendering, static_files
from tests.support.browsing import listening
from tests.support.phone import a_phone

KEPT = "async () => (await (await caches.open('round')).keys()).map(({ url }) => new URL(url).pathname)"


@pytest.fixture
def upgrade(monkeypatch):
    """Changes one letter of a script, and keeps its size and its date."""

    def forget():
        for cached in (static_files.files, static_files.version_folder, rendering.environment):
            cached.cache_clear()

    def change():
        read = Path.read_bytes
        monkeypatch.setattr(Path, "read_bytes", lambda path: read(path).replace(b"// The page's l", b"// The page's L"))
        forget()

    yield change
    forget()


def test_a_changed_file_has_a_new_tag_and_moves_every_file_to_a_new_address(relook, upgrade):
    def addresses():
        return set(re.findall(r'"(/static/[^"]+)"', http.get("/enter").text))

    http = relook.browser()
    before, tag = addresses(), {"If-None-Match": http.get("/static/words.js").headers["etag"]}
    assert len(before) > 3
    assert {http.get(each).headers["cache-control"] for each in before} == {static_files.KEEP_FOR_GOOD}
    plain = http.get("/static/words.js", headers=tag)
    assert (plain.status_code, plain.headers["cache-control"]) == (304, "no-cache")

    upgrade()
    assert http.get("/static/words.js", headers=tag).status_code == 200
    assert not before & addresses()
    assert {(http.get(each).status_code, http.get(each).headers["cache-control"]) for each in before} == {
        (404, "no-store")
    }


def test_no_script_or_style_names_another_by_an_address_without_the_version():
    named = re.compile(rb"""["'`(]/static/(?!v/")""")
    assert [name for name, file in static_files.files().items() if named.search(file.data)] == []


class Busy:
    """The app, but it answers 503 to the phone's keeping of some paths, so many times each."""

    def __init__(self, app):
        self.app, self.refusals = app, {}

    async def __call__(self, scope, receive, send):
        name = scope["path"].rpartition("/")[2]
        if b"x-keeping" in dict(scope["headers"]) and self.refusals.get(name):
            self.refusals[name] -= 1
            return await Response(status_code=503)(scope, receive, send)
        return await self.app(scope, receive, send)


def test_a_phone_keeps_one_whole_version_of_the_round_and_says_when_it_has_none(relook, browser, upgrade):
    def reload(kept, **refusals):
        server.refusals = refusals
        phone.page.reload()
        expect(phone.page.locator("body")).to_have_attribute("data-kept", kept)

    def versions_kept():
        return {path.split("/")[3] for path in phone.page.evaluate(KEPT) if path.startswith("/static/")}

    server = Busy(relook.app)
    with listening(server) as origin, a_phone(browser) as phone:
        server.refusals = {"round": 3}
        phone.page.goto(f"{origin}/enter#{relook.key}")
        phone.page.wait_for_url(lambda url: "/enter" not in url)
        phone.page.goto(f"{origin}/round")
        expect(phone.page.get_by_text("could not be kept on the phone")).to_be_visible()
        reload("true", round=1)
        expect(phone.page.get_by_text("could not be kept on the phone")).to_be_hidden()
        (first,) = versions_kept()

        upgrade()
        reload("false", round=3)
        phone.context.set_offline(True)
        phone.page.reload()
        expect(phone.page.locator("html:not([data-loading])")).to_be_attached()
        loaded = phone.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name).join(' ')")
        assert set(re.findall(r"/static/v/(\w+)", loaded)) == {first}
        phone.context.set_offline(False)
        reload("true")
        assert versions_kept() == {static_files.version_folder().partition("/")[2]} != {first}
