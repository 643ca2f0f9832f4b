"""The state of the inspection programme, as the home page, the API and a site's report show it."""

from bisect import bisect_right
from dataclasses import dataclass

from pydantic import BaseModel, Field

from relook.assets.records import OPEN_FINDINGS, FindingEntry
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.i18n import _
from relook.platform.records import scan, with_field
from relook.platform.records.people import Access
from relook.platform.sites import site_to_show
from relook.programme.coverage_figures import Coverage, coverage_of
from relook.programme.needless_reviews import NeedlessView, needless_views
from relook.results import Severity

_AGES_DAYS = (0, 7, 30, 90)  # at which each group begins


class FindingsOfAge(BaseModel):
    """The open findings of one range of ages."""

    from_days: int
    under_days: int | None
    count: int = 0
    severe: int = Field(default=0, description="Those among them that are high or critical.")

    @property
    def label(self) -> str:
        if self.under_days is None:
            return _("{days} days or more", days=self.from_days)
        return _("{first} to {last} days", first=self.from_days, last=self.under_days - 1)


@dataclass(frozen=True)
class Overview:
    coverage: Coverage
    findings_by_age: list[FindingsOfAge]
    needless_reviews: list[NeedlessView]


def overview_of(backend: Backend, caller: Caller, site: str | None = None, month: str | None = None) -> Overview:
    caller.require(Access.REVIEW)
    site = site_to_show(backend.store, caller, site)
    return Overview(coverage_of(backend, site, month), _findings_by_age(backend, site), needless_views(backend, site))


def _findings_by_age(backend: Backend, site: str | None) -> list[FindingsOfAge]:
    ranges = zip(_AGES_DAYS, (*_AGES_DAYS[1:], None), strict=True)
    groups, now = [FindingsOfAge(from_days=first, under_days=end) for first, end in ranges], backend.now()
    holding = () if site is None else [with_field("site", site)]
    for entry in scan(backend.store, FindingEntry, OPEN_FINDINGS, holding=holding, first_read=1000):
        group = groups[bisect_right(_AGES_DAYS, max(0, (now - entry.opened_at).days)) - 1]
        group.count += 1
        group.severe += entry.severity.rank >= Severity.HIGH.rank
    return groups
