"""Cutting a list into pages, with cursors that a client can hand back."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from relook.platform.backends import Backend
from relook.platform.backends.store import MAX_KEY_BYTES, Key
from relook.platform.errors import Invalid
from relook.platform.records import ListPage, S, Texts, page_of, scan, with_field


@dataclass(frozen=True)
class Window:
    """Which page of a list is asked for."""

    cursor: str = ""
    limit: int = 50


def list_page(
    backend: Backend,
    kind: type[S],
    under: Key,
    window: Window,
    keep: Callable[[S], bool] = lambda _: True,
    *,
    reverse: bool = False,
    holding: Texts = (),
) -> ListPage[S]:
    """One page of the entries that pass `keep`. It reads on until the page is full or the list ends."""
    entries = scan(
        backend.store, kind, under, after=sort_key_in(window.cursor, under), reverse=reverse, holding=holding
    )
    return paged_from(filter(keep, entries), window)


def at_site(site: str) -> Texts:
    """The `holding` filter for one site's entries. An empty site filters nothing."""
    return (with_field("site", site),) if site else ()


def paged_from(entries: Iterable[S], window: Window) -> ListPage[S]:
    """The first page of these entries, with a cursor for the next."""
    page = page_of(entries, window.limit)
    return ListPage(page.items, page.cursor and base64.urlsafe_b64encode(page.cursor.encode()).decode())


def sort_key_in(cursor: str, under: Key) -> str | None:
    """The sort key that a cursor stands for, or None for the first page. Raises Invalid for another list's cursor."""
    if not cursor:
        return None
    try:
        sort = base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        sort = ""
    if not (sort and sort.startswith(under.sort) and len(sort.encode()) <= MAX_KEY_BYTES):
        raise Invalid("The cursor is not one of this list's.")
    return sort
