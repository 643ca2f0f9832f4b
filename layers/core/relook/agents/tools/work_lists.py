"""The tools that list what is due and what waits for a reviewer. They read what the pages read."""

from collections.abc import Callable
from typing import TypeVar

from relook.agents.tools import shapes
from relook.agents.tools.memory import ToolContext
from relook.assets import register
from relook.assets.round import due_state
from relook.assets.search import DueSearch, due_entries
from relook.checks import reviewing
from relook.messages import Message
from relook.platform.paging import Window

BRIEF_BYTES = 1024
_MOST_IN_BRIEF = 5

A = TypeVar("A", bound=shapes.Answer)


def list_due(context: ToolContext, asked: shapes.OfDue) -> shapes.DueViews:
    backend, caller = context.backend, context.caller
    which = DueSearch(site=asked.site, overdue=asked.overdue, within_days=asked.within_days)
    total = sum(1 for _ in due_entries(backend, caller, which))

    def answer(window: Window) -> shapes.DueViews:
        page = register.list_due(backend, caller, window, which)
        views = tuple(
            shapes.DueView(
                subject_id=subject.id,
                subject=subject.name,
                view_id=view.id,
                view=view.name,
                site=subject.site,
                due_at=view.due_at and view.due_at.replace(microsecond=0),
                state=due_state(backend.store, view, backend.now()),
            )
            for subject, view in page.items
        )
        return shapes.DueViews(message=_listed(len(views), total), total=total, views=views, cursor=page.cursor)

    return _brief_unless_asked(answer, asked)


def list_reviews(context: ToolContext, asked: shapes.OfList) -> shapes.WaitingReviews:
    backend, caller = context.backend, context.caller
    total = reviewing.count_queue(backend, caller)

    def answer(window: Window) -> shapes.WaitingReviews:
        page = reviewing.list_queue(backend, caller, window)
        reviews = tuple(
            shapes.WaitingReview(
                title=entry.title,
                question=entry.question,
                severity=entry.severity,
                opened_at=entry.opened_at.replace(microsecond=0),
                check_id=entry.check_id,
            )
            for entry in page.items
        )
        return shapes.WaitingReviews(
            message=_listed(len(reviews), total),
            total=total,
            reviews=reviews,
            url=f"{backend.public_url}/reviews",
            cursor=page.cursor,
        )

    return _brief_unless_asked(answer, asked)


def _listed(count: int, total: int) -> Message:
    return Message("Listed: {count} of {total}.", count=count, total=total)


def _brief_unless_asked(answer: Callable[[Window], A], asked: shapes.OfList) -> A:
    """The page of the length that was asked for, or else as many rows as fit in `BRIEF_BYTES`, and at least one."""
    if asked.limit:
        return answer(Window(asked.cursor, asked.limit))
    for limit in range(_MOST_IN_BRIEF, 0, -1):
        page = answer(Window(asked.cursor, limit))
        if len(page.model_dump_json().encode()) <= BRIEF_BYTES:
            break
    return page
