"""Subjects and their views."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.assets import findings
from relook.checks import lookup
from relook.checks.records.subjects import Overrides, Subject, Use, View
from relook.platform.backends import Backend
from relook.web.shapes import Shape, picture_url
from relook.web.shapes.findings import FindingOut
from relook.zones import Zone


class ViewOut(Shape):
    subject_id: str
    id: str
    name: str
    thermal: bool
    zones: tuple[Zone, ...]
    policy: Overrides
    interval_days: int | None
    retired: bool
    baseline: int = Field(description="The current baseline's number; 0 before the first usable photo.")
    anchor: int
    provisional: bool
    accepted_by: str
    inspected_at: datetime | None
    due_at: datetime | None
    due: bool
    overdue: bool = Field(description="Due for more than a tenth of its interval, and at least a day.")
    baseline_url: str | None

    @classmethod
    def of(cls, backend: Backend, view: View) -> Self:
        due, overdue = (moment is not None and moment <= backend.now() for moment in (view.due_at, view.overdue_at))
        return cls.like(view, due=due, overdue=overdue, baseline_url=picture_url(backend, view.picture_key))


class NamedViewOut(Shape):
    subject_name: str
    subject_tag: str
    site: str
    view: ViewOut

    @classmethod
    def of(cls, backend: Backend, pair: tuple[Subject, View]) -> Self:
        subject, view = pair
        return cls(
            subject_name=subject.name, subject_tag=subject.tag, site=subject.site, view=ViewOut.of(backend, view)
        )


class SubjectOut(Shape):
    id: str
    name: str
    use: Use
    tag: str
    site: str
    retired_at: datetime | None
    replaces: str = Field(description="The id of the asset whose place it took, if any.")
    replaced_by: str
    deleting: bool
    policy: Overrides
    sample: str = Field(description="Not empty for a drawn sample.")
    views: list[ViewOut]
    findings: list[FindingOut]

    @classmethod
    def of(cls, backend: Backend, subject: Subject) -> Self:
        views = [ViewOut.of(backend, view) for view in lookup.views_of(backend, subject)]
        found = [FindingOut.of(subject, finding) for finding in findings.findings_of(backend, subject)]
        return cls.like(subject, views=views, findings=found)


class SiteOut(Shape):
    name: str = Field(description="Empty for the assets that have no site.")
    assets: int
    due: int = Field(description="Views, the overdue ones among them.")
    overdue: int
