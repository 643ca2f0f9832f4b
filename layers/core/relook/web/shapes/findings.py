"""Findings, and the baselines that carry their marks."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from relook.assets.findings import possible_owners
from relook.assets.records import Closure, Finding, FindingSize, FindingStatus, FindingUpdate
from relook.checks.records.baselines import Baseline, Mark, Origin, Restoration
from relook.checks.records.checks import Check
from relook.checks.records.subjects import Subject, View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import load
from relook.platform.records.people import Access
from relook.results import Kind, Severity
from relook.web.shapes import Shape, picture_url
from relook.web.shapes.pictures import PairOut


class FindingOut(Shape):
    id: str = Field(description="Also the id of the check that holds the evidence.")
    subject_id: str
    subject_name: str
    view_id: str
    kind: Kind
    severity: Severity
    note: str
    status: FindingStatus
    owner_id: str
    owner: str
    opened_by: str
    opened_at: datetime
    growth: float = Field(description="Its area now over its area when it was found.")
    closure: Closure | None

    @classmethod
    def of(cls, subject: Subject, finding: Finding, **own: Any) -> Self:
        sizes = [size.area_share for size in finding.sizes if size.area_share] or [1.0]
        return cls.like(finding, subject_name=subject.name, growth=round(sizes[-1] / sizes[0], 3), **own)


class OwnerOut(Shape):
    id: str
    name: str


class FullFindingOut(FindingOut):
    view_name: str
    sizes: tuple[FindingSize, ...]
    updates: tuple[FindingUpdate, ...]
    inspected_at: datetime | None = Field(description="When its view was last inspected.")
    pair: PairOut | None = Field(description="When it was found, or when it last grew.")
    closing_photo_url: str | None
    possible_owners: list[OwnerOut] = Field(description="Empty unless you may assign it.")

    @classmethod
    def of_finding(cls, backend: Backend, caller: Caller, finding: Finding) -> Self:
        store = backend.store
        view = load(store, View, View.at(finding.subject_id, finding.view_id))
        shown = load(store, Check, Check.at(finding.sizes[-1].check_id if finding.sizes else finding.id))
        closing_id = finding.closure and finding.closure.check_id
        people = possible_owners(backend, finding) if caller.has(Access.REVIEW) else []
        return cls.of(
            load(store, Subject, Subject.at(finding.subject_id)),
            finding,
            view_name=view.name,
            inspected_at=view.inspected_at,
            pair=PairOut.of(backend, shown),
            closing_photo_url=picture_url(backend, load(store, Check, Check.at(closing_id)).photo)
            if closing_id
            else None,
            possible_owners=[OwnerOut.like(person) for person in people],
        )


class BaselineOut(Shape):
    number: int
    origin: Origin
    check_id: str
    created_at: datetime
    marks: tuple[Mark, ...]
    restores: Restoration | None
    reference_urls: list[str]

    @classmethod
    def of(cls, backend: Backend, baseline: Baseline) -> Self:
        return cls.like(baseline, reference_urls=[picture_url(backend, photo) for photo in baseline.references])
