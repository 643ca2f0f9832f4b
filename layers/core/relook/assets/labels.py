"""Printing QR labels for some of the assets."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints

from relook.assets.label_stock import STOCKS, StockName
from relook.assets.search import MAX_SEARCH_LENGTH, Search, search_subjects
from relook.checks.lookup import get_subject
from relook.checks.records.subjects import Subject, SubjectEntry
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.inputs import Id, SiteName
from relook.platform.records import Value
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

if TYPE_CHECKING:
    from relook.assets.label_sheets import Label


MAX_LABELS = 10_000  # a ream of paper


class LabelOrder(Value):
    subject_ids: tuple[Id, ...] = Field(default=(), max_length=500, description="Else all that the search finds.")
    q: Annotated[str, StringConstraints(max_length=MAX_SEARCH_LENGTH)] = ""
    site: SiteName | None = None
    stock: StockName = StockName.L7160
    used: int = Field(default=0, ge=0, description="Labels that are already gone from the first sheet.")
    copies: int = Field(default=1, ge=1, le=10)


class Printed(Value):
    labels: int
    sheets: int
    warning: str = Field(default="", description="Names the characters that no font on the server has.")


def start_labels(backend: Backend, caller: Caller, order: LabelOrder) -> Task:
    caller.require(Access.CAPTURE)  # whoever finds a label gone can print another
    return start_task(backend, caller, make_labels, order)


@task(Needs.PLAIN)
def make_labels(work: Work, order: LabelOrder) -> Printed:
    pdf, printed = labels_for(work.backend, work.caller, order, work.progress)
    work.attach("labels.pdf", pdf)
    return printed


def labels_for(
    backend: Backend, caller: Caller, order: LabelOrder, on_progress: Callable[[int, int], None]
) -> tuple[bytes, Printed]:
    """The PDF of the ordered labels, and how many labels and sheets it holds."""
    from relook.assets.label_sheets import Label, label_sheets
    from relook.platform.typesetting import missing_font_warning

    stock = STOCKS[order.stock]
    if order.used >= stock.count:
        raise Invalid(Message("A sheet of this stock has only {count} labels.", count=stock.count))
    assets = _ordered_assets(backend, caller, order)
    count = len(assets) * order.copies
    if not count:
        raise Invalid("No asset matches, so there is no label to print.")
    if count > MAX_LABELS:
        raise Invalid(
            Message(
                "That is more than {most} labels. Print one site at a time, or narrow the search.",
                most=f"{MAX_LABELS:,}",
            )
        )

    def labels() -> Iterator["Label"]:
        for done, asset in enumerate(assets):
            on_progress(done, len(assets))
            yield from [Label(asset.id, asset.name, asset.tag, asset.site)] * order.copies

    pdf = label_sheets(labels(), stock, order.used)
    warning = missing_font_warning("".join(asset.name + asset.tag + asset.site for asset in assets))
    return pdf, Printed(labels=count, sheets=math.ceil((count + order.used) / stock.count), warning=warning)


def _ordered_assets(backend: Backend, caller: Caller, order: LabelOrder) -> Sequence[Subject | SubjectEntry]:
    if order.subject_ids:
        return [get_subject(backend, caller, subject_id) for subject_id in order.subject_ids]
    found = islice(search_subjects(backend, caller, Search(order.q, order.site)), MAX_LABELS + 1)
    return sorted(found, key=lambda entry: entry.site)  # a site's sheets can then go to that site
