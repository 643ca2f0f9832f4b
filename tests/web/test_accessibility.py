"""Every page of the product at a phone's width, in Spanish since it is the longer: axe, in light and dark."""

from urllib.parse import urlsplit

from relook.web.app import PAGE_ROUTERS
from tests.support import manuals
from tests.support.browsing import PHONE, crawl, listening, serious_faults, visiting
from tests.support.client import path_of
from tests.support.conditions import with_nothing_paired
from tests.support.jobs import Doing
from tests.support.parts import fill_with_parts
from tests.support.programme import add_route
from tests.support.receiver import receiving
from tests.support.scenes import LEFT, RIGHT, dark, shot

NOT_PAGES = {
    "/docs",  # some ten thousand elements, which axe takes too long over
    "/words/{language}.json",
    "/round-worker.js",
    "/checks/{check_id}/verdict",
    "/subjects/{subject_id}/guide",
    "/subjects/{subject_id}/views/{view_id}/report",  # these only redirect
    "/enter/company/start",
    "/enter/company/return",
}
TAKE_ON = """async (markup) => {
  const { documentElement: root } = new DOMParser().parseFromString(markup, "text/html");
  root.querySelectorAll("noscript").forEach((each) => each.remove());
  root.querySelectorAll("details").forEach((each) => (each.open = true));
  document.documentElement.replaceWith(root);
  const loaded = (each) => new Promise((resolve) => (each.onload = each.onerror = resolve));
  const pictures = [...document.images].filter((each) => !each.complete && each.loading !== "lazy");
  await Promise.all([...root.querySelectorAll("link[rel=stylesheet]"), ...pictures].map(loaded));
}"""


def fill(relook, request):
    """Something in every list. Gives the pages that no link leads to."""
    relook.invite("Reviewer", "review", email="reviewer@example.com")
    view = relook.with_baseline(site="North", interval_days=1)
    relook.decide(relook.check(shot(1, LEFT), view), confirmed=True)
    relook.check(dark(1), view)
    waiting = relook.check(shot(2, LEFT, RIGHT), view)
    relook.post(f"/checks/{waiting['id']}/notes", {"text": "It was there before"})
    Doing(relook).begun().photo(shot(1, LEFT))
    add_route(relook, [view], site="North")
    fill_with_parts(relook)
    with_nothing_paired(relook, "Flat")
    with receiving() as receiver:
        relook.post("/webhooks", {"url": receiver.url, "allow_private": True})
        relook.with_baseline(place=2, name="Tank")
        relook.later(days=4)
    request.getfixturevalue("model")  # last, so that it is asked nothing
    manual = manuals.uploaded(relook, manuals.pdf())["result"]
    return ["/enter", f"/enter/{waiting['id']}", f"/manuals/{manual['id']}", f"{path_of(view)}/baselines"]


def fullest_of_each_route(crawled):
    routes = [route for router in PAGE_ROUTERS for route in router.routes if route.path not in NOT_PAGES]
    fullest = {}
    for address in sorted(filter(crawled.get, crawled), key=lambda address: len(crawled[address])):
        path = urlsplit(address).path
        fullest[next((route.path for route in routes if route.path_regex.match(path)), path)] = address
    return fullest, {route.path for route in routes} - fullest.keys()


def faults_of(page, markup):
    """`page` keeps axe loaded and compiled, which is most of its cost, and takes on another page's document."""
    page.evaluate(TAKE_ON, markup)
    page.emulate_media(color_scheme="light")
    faults = serious_faults(page)
    page.emulate_media(color_scheme="dark")
    faults += [f"dark {fault}" for fault in serious_faults(page, "color-contrast", "link-in-text-block")]
    return faults + ["wider than a phone"] * (page.evaluate("document.documentElement.scrollWidth") > PHONE["width"])


def test_no_page_has_a_serious_fault(relook, browser, request):
    chosen, unreached = fullest_of_each_route(crawl(relook.browser(relook.key), *fill(relook, request)))
    with listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        page.request.put("/api/session/preferences", data={"language": "es", "wording": "technical"})
        faults, judge = {}, page.context.new_page()
        judge.goto("/enter")
        for route, address in chosen.items():
            page.goto(address)
            faults[route] = faults_of(judge, page.content())
        planted = "<button></button><p class='note alarm'>Faint <span class='name'>text</span></p></main>"
        found = " ".join(faults_of(judge, page.content().replace("</main>", planted)))
        assert ("button-name" in found, "dark color-contrast" in found) == (True, True)
    assert {route: found for route, found in faults.items() if found} == {}
    assert unreached == set(), "fill() must give these something to show"
