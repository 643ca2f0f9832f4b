"""Finding a maker's manual with the Brave Search API, and downloading it."""

import logging
import os
import re
import time
from collections.abc import Callable
from datetime import timedelta
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from relook.jobs.manuals.pages import NoManualFound, SearchUnavailable, UnusableManual, letters_of, store_manual
from relook.jobs.manuals.reading import PdfText, read_pdf
from relook.jobs.records.manuals import MAX_MANUAL_BYTES, FoundManual, Manual, Provenance
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.outbound import FetchFailed, RefusedAddress, Reply, fetch, parse
from relook.platform.records import find, load, retrying, save

log = logging.getLogger(__name__)

SERVICE = "https://api.search.brave.com"
RESULTS = 20  # the most that one request gives, at the price of one
TRIES = 3
LONGEST_PAUSE_S = 3  # the short limit is counted by the second; a longer wait means that the month's is used up


class Hit(BaseModel):
    url: str
    title: str = ""


class _Web(BaseModel):
    results: list[Hit] = []


class _SearchReply(BaseModel):
    type: str
    web: _Web = _Web()  # left out when there are no results


def is_set_up() -> bool:
    return bool(os.environ.get("RELOOK_SEARCH_KEY"))


def search_pdfs(query: str) -> list[Hit]:
    """The search's results. An empty list means that there are none; any failure raises SearchUnavailable."""
    if not is_set_up():
        raise SearchUnavailable("No search service is set up. Give the manual's address or its PDF.")
    reply = _ask(query)
    for _ in range(TRIES - 1):
        if reply.status != 429 or (pause_s := _pause_s(reply)) > LONGEST_PAUSE_S:
            break
        time.sleep(pause_s)
        reply = _ask(query)
    if reply.status in (402, 429):
        raise SearchUnavailable(
            "The search service's limit is reached. Try later, or give the manual's address or PDF."
        )
    if reply.status in (401, 403) or (reply.status == 422 and b"SUBSCRIPTION_TOKEN" in reply.body):
        raise SearchUnavailable("The search service refused its key. An administrator must check RELOOK_SEARCH_KEY.")
    try:
        if reply.ok and (found := _SearchReply.model_validate_json(reply.body)).type == "search":
            return found.web.results
    except ValidationError:
        pass
    raise _search_failure(f"status {reply.status}")


def _ask(query: str) -> Reply:
    own_service = os.environ.get("RELOOK_SEARCH_URL", "")
    # A model's name must not be corrected into a word.
    asked = {"q": query, "count": RESULTS, "result_filter": "web", "spellcheck": "false", "text_decorations": "false"}
    try:
        return fetch(
            f"{own_service.rstrip('/') or SERVICE}/res/v1/web/search?{urlencode(asked)}",
            headers={
                "Accept": "application/json",
                "Cache-Control": "no-cache",  # without it the service may answer 422
                "X-Subscription-Token": os.environ["RELOOK_SEARCH_KEY"].strip(),
            },
            timeout_s=10,
            allow_private=bool(own_service),
        )
    except FetchFailed as error:
        raise _search_failure(str(error)) from error


def _pause_s(reply: Reply) -> int:
    """Seconds until every spent rate limit resets. Each header lists one number for each limit; 0 means no limit."""

    def numbers(name: str) -> list[int]:
        listed = reply.headers.get(f"X-RateLimit-{name}", "").split(",")
        return [int(number) for number in listed if number.strip().isdecimal()]

    limits = zip(numbers("Limit"), numbers("Remaining"), numbers("Reset"), strict=False)
    return max((reset_s for limit, remaining, reset_s in limits if limit and not remaining), default=1)


def _search_failure(cause: str) -> SearchUnavailable:
    log.warning("The search for a manual failed: %s", cause)
    return SearchUnavailable("The search service did not answer. Try later, or give the manual's address or PDF.")


FRESH_FOR = timedelta(days=90)  # makers revise manuals seldom, and each search is paid for
MOST_DOWNLOADS = 4
DOWNLOAD_S = 30
MAX_URL_CHARACTERS = 2000
_UNDER_A_COUNTRY = {"co", "com", "net", "org"}  # as in maker.co.uk


def download(url: str) -> tuple[PdfText, str]:
    """The text, and the address that it came from in the end."""
    allow_private = os.environ.get("RELOOK_PRIVATE_MANUALS") == "1"
    try:
        reply = fetch(url, max_bytes=MAX_MANUAL_BYTES, timeout_s=DOWNLOAD_S, allow_private=allow_private)
    except FetchFailed as error:
        raise UnusableManual(Message("The manual could not be fetched. {error}", error=Message.of(error))) from error
    if not reply.ok:
        raise UnusableManual(
            Message("The manual could not be fetched. Its server answered {status}.", status=reply.status)
        )
    return read_pdf(reply.body), reply.url.partition("#")[0]


def find_manual(backend: Backend, brand: str, model: str, before_searching: Callable[[], None]) -> Manual:
    """The product's manual: a recent find, or else a new search's. If that fails, an old find is used."""
    product = f"{letters_of(brand)} {letters_of(model)}"
    known = find(backend.store, FoundManual, FoundManual.at(product))
    kept = load(backend.store, Manual, Manual.at(known.manual_id)) if known else None
    if known and kept and backend.now() < known.found_at + FRESH_FOR:
        return kept
    try:
        before_searching()
        manual = _search(backend, brand, model)
    except (NoManualFound, SearchUnavailable):
        if kept is None:
            raise
        return kept
    if kept and (kept.provenance, manual.provenance) == ("maker", "elsewhere"):
        manual = kept
    retrying(lambda: _remember(backend, product, manual))
    return manual


def _search(backend: Backend, brand: str, model: str) -> Manual:
    # Only words go in, so that no quote or colon in them becomes one of the service's operators.
    brand_words, model_words = (" ".join(re.findall(r"\w[\w.+/-]*", text)[:12]) for text in (brand, model))
    hits = search_pdfs(f'{brand_words} "{model_words}" manual filetype:pdf')
    hits = [hit for hit in hits if _host_of(hit.url)]
    faults = []
    for hit in sorted(hits, key=lambda hit: not is_makers(hit.url, brand))[:MOST_DOWNLOADS]:
        try:
            text, url = download(hit.url)
        except UnusableManual as fault:
            faults.append(fault)
            continue
        if _names_model(text, model) and _host_of(url):
            provenance: Provenance = "maker" if is_makers(url, brand) else "elsewhere"
            return store_manual(backend, text.pages, f"{brand} {model}", provenance, url=url)
    if faults:  # one of those may be the manual
        raise SearchUnavailable(
            Message("The search found a file that could not be used. {why}", why=Message.of(faults[0]))
        )
    raise NoManualFound(
        "The search found no manual of this model. Check its name, or give the manual's address or PDF."
    )


def is_makers(url: str, brand: str) -> bool:
    """Whether the registered name is the brand's: download.maker.com is, and maker.manuals.net is not."""
    *labels, top = _host_of(url).split(".")
    if len(labels) > 1 and len(top) == 2 and labels[-1] in _UNDER_A_COUNTRY:
        labels.pop()
    return bool(labels) and letters_of(labels[-1]) in (letters_of(brand), letters_of(brand.split()[0]))


def _names_model(text: PdfText, model: str) -> bool:
    """Whether the manual names the model, however that is spaced. The X1500's manual is not the X150's."""
    spelled = r"[\W_]{0,3}".join(map(re.escape, letters_of(model)))
    named = re.compile(rf"(?<![^\W_]){spelled}(?!\d)", re.IGNORECASE)
    return any(map(named.search, (text.title, *text.pages)))


def _host_of(url: str) -> str:
    """The address's host, or empty if it cannot be a manual's address."""
    try:
        return parse(url).host if len(url) <= MAX_URL_CHARACTERS else ""
    except RefusedAddress:
        return ""


def _remember(backend: Backend, product: str, manual: Manual) -> None:
    found = FoundManual(product=product, manual_id=manual.id, found_at=backend.now())
    earlier = find(backend.store, FoundManual, found.key)
    save(backend.store, earlier.but(manual_id=found.manual_id, found_at=found.found_at) if earlier else found)
