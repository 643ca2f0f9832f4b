"""An installation of this process, in Chromium."""

import html
import re
import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.support.client import PATIENCE_S, until

# The shell has no window of its own to draw, and takes half the time.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)
PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1360, "height": 900}
_FAULTS = """async (rules) => {
  const isSerious = ({ impact }) => ["serious", "critical"].includes(impact);
  const usual = axe._audit.rules.filter((rule) => rule.enabled && !rule.tags.includes("experimental"));
  const runOnly = rules.length ? rules : usual.filter(isSerious).map(({ id }) => id);
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"], preload: false, selectors: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""


def crawl(client, *starts):
    """Every page that links lead to from the first, by its address. A redirect and a file are empty."""
    pages, waiting = {}, ["/", *starts]
    while waiting:
        if (path := waiting.pop()) not in pages:
            response = client.get(path, follow_redirects=False)
            assert response.status_code == 200 or response.is_redirect, path
            pages[path] = response.text if "html" in response.headers.get("content-type", "") else ""
            waiting += map(html.unescape, re.findall(r'(?:href|src)="(/[^"#]*)', pages[path]))
            waiting += response.headers.get_list("location")
    return pages


@contextmanager
def launched():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright is open, its event loop keeps other tests from running their own."""
    with launched() as browser:
        yield browser


@contextmanager
def listening(app, port=0):
    """Gives its origin, on loopback."""
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=1)
    )
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def a_page(browser, **options):
    """A script's error or a breach of the content policy fails the test."""
    problems = []
    with browser.new_context(**{"viewport": PHONE, "reduced_motion": "reduce", **options}) as context:
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE_S)
        # Each action then waits for the page's scripts. Choosing a file or typing would not, by itself.
        page.add_locator_handler(page.locator("html[data-loading]"), lambda: None)
        page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        yield page
    assert problems == []


@contextmanager
def visiting(browser, origin, link, **options):
    """A page entered by this link or key."""
    with a_page(browser, base_url=origin, service_workers="block", **options) as page:
        page.goto(f"/enter#{link.split('#')[-1]}", wait_until="commit")
        page.wait_for_url(lambda url: "/enter" not in url)
        yield page


def module(name):
    """JavaScript for one of the page's own modules. By its plain name it would be a second copy, and need a signal."""
    return f"(await import(new URL('{name}', document.querySelector('link[rel=icon]').href)))"


def serious_faults(page, *rules):
    """What axe finds, by these rules or by all that can find something serious."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(_FAULTS, rules)
