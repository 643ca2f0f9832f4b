"""What the API says of inspection routes and of the programme."""

from datetime import date, datetime
from typing import Self

from pydantic import BaseModel, Field

from relook.assets.overview import FindingsOfAge, Overview
from relook.assets.round import DueState
from relook.assets.route_rounds import RouteDetails, RouteSummary
from relook.checks.records.schedules import Schedule
from relook.programme.coverage_figures import Coverage
from relook.programme.inspection_routes import StopDetails
from relook.programme.needless_reviews import ADVICE, RECENT_DAYS, NeedlessView, Remedy
from relook.programme.wording import schedule_text
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape


class InspectionRouteOut(Shape):
    """Views in the order in which someone walks them, with that person and the days."""

    id: str
    name: str
    site: str
    owner_id: str
    owner: str
    owner_has_access: bool = Field(description="False once the owner's access to the site has ended.")
    schedule: Schedule
    schedule_text: str
    next_day: date = Field(description="Of its next round, which may be today's.")
    stop_count: int
    due: int = Field(description="Stops that are due now, the overdue ones among them.")
    overdue: int

    @classmethod
    def of(cls, summary: RouteSummary, **more: object) -> Self:
        own = {name: value for name, value in vars(summary).items() if name != "route"}
        return cls.like(summary.route, schedule_text=schedule_text(summary.route.schedule), **own, **more)


class RouteStopOut(Shape):
    position: int = Field(description="From 1.")
    subject_id: str
    view_id: str
    name: str
    view_name: str
    tag: str
    retired: bool
    inspected_at: datetime | None
    due_at: datetime | None
    state: DueState

    @classmethod
    def of(cls, stop: StopDetails, state: DueState) -> Self:
        names = {"name": stop.subject.name, "tag": stop.subject.tag, "view_name": stop.view.name}
        return cls.like(stop.view, position=stop.position, view_id=stop.view.id, state=state, **names)


class FullInspectionRouteOut(InspectionRouteOut):
    revision: int = Field(description="Counts the changes of its stops.")
    stops: list[RouteStopOut]

    @classmethod
    def of_details(cls, details: RouteDetails) -> Self:
        stops = [RouteStopOut.of(*each) for each in details.stops]
        return cls.of(details.summary, revision=details.revision, stops=stops)


class NeedlessViewOut(Shape):
    """A view whose reviews were dismissed."""

    subject_id: str
    view_id: str
    name: str
    view_name: str
    dismissed: int = Field(description=f"In the last {RECENT_DAYS} days.")
    last_check_id: str
    remedy: Remedy
    advice: TranslatedStr

    @classmethod
    def of(cls, found: NeedlessView) -> Self:
        names = {"name": found.subject.name, "view_name": found.view.name}
        return cls.like(found, subject_id=found.subject.id, view_id=found.view.id, advice=ADVICE[found.remedy], **names)


class OverviewOut(BaseModel):
    coverage: Coverage
    findings_by_age: list[FindingsOfAge]
    needless_reviews: list[NeedlessViewOut]

    @classmethod
    def of(cls, overview: Overview) -> Self:
        needless = list(map(NeedlessViewOut.of, overview.needless_reviews))
        return cls(coverage=overview.coverage, findings_by_age=overview.findings_by_age, needless_reviews=needless)
