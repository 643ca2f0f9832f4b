"""The tools that start and read checks. They need no OpenCV."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from relook.agents.tools import shapes
from relook.agents.tools.shapes import Place
from relook.assets import register
from relook.assets.records import Finding
from relook.assets.search import Search
from relook.checks import lookup, starting
from relook.checks.lookup import get_subject, get_view, views_in_use
from relook.checks.records.checks import Check, Status
from relook.checks.records.subjects import Subject, Use, View
from relook.checks.routes import Stage
from relook.checks.wording import message_of
from relook.messages import Message
from relook.platform import records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.paging import Window
from relook.platform.records import new_id, scan
from relook.platform.records.people import Access
from relook.results import Region


@dataclass(frozen=True)
class ToolContext:
    """What every tool needs: the backend, the caller, and a way to read a photo."""

    backend: Backend
    caller: Caller
    read_photo: Callable[[str], bytes]  # the front end decides which names mean a photo

    def view(self, subject_id: str, view_id: str | None) -> tuple[Subject, View]:
        """The subject and the named view, or its only view if none is named."""
        subject = get_subject(self.backend, self.caller, subject_id)
        if view_id:
            return subject, get_view(self.backend, self.caller, subject_id, view_id)
        views = views_in_use(self.backend.store, subject_id)
        if len(views) != 1:
            named = ", ".join(f"{view.id} ({view.name})" for view in views)
            raise Invalid(Message("Give a view_id. This subject's views are: {views}.", views=named or Message("none")))
        return subject, views[0]


def place_of(subject: Subject, view: View | None) -> Place:
    place = Place(subject_id=subject.id, subject=subject.name)
    return place.but(view_id=view.id, view=view.name) if view else place


PATIENCE_S = 45  # MCP clients commonly give up on a call after 60 s
SEVERITY_METRICS = (
    "kind_confidence",
    "warming_levels",
    "warm_area_share",
    "over_surroundings_k",
    "peak_rise_k",
    "area_share",
    "length_share",
    "low_confidence",
    "severity_rank",
)
STILL_RUNNING = Message("The check is still running. Ask for it again in a moment.")


def compare_with_memory(context: ToolContext, asked: shapes.ToCompare) -> shapes.Checked:
    context.caller.require(Access.CAPTURE)
    new = starting.NewCheck(subject_id=asked.subject_id, view_id=asked.view_id, second_to=asked.second_to)
    check_id = records.derived_id(context.caller.person.id, asked.request_id) if asked.request_id else new_id()
    draft = starting.draft_check(context.backend, context.caller, new, check_id)
    if draft.subject_id and lookup.get_subject(context.backend, context.caller, draft.subject_id).use is not Use.ASSET:
        raise Invalid("Only an asset's photo can be checked with this tool.")
    starting.submit(context.backend, draft, context.read_photo(asked.photo))
    return check_answer(context, wait_for_check(context, check_id))


def classify_severity(context: ToolContext, asked: shapes.OfCheck) -> shapes.Checked:
    answer = check_answer(context, wait_for_check(context, asked.check_id))
    return answer.but(decisions=tuple(each for each in answer.decisions if each.metric.endswith(SEVERITY_METRICS)))


def look_closer(context: ToolContext, asked: shapes.OfRegion) -> shapes.Magnified:
    check = wait_for_check(context, asked.check_id)
    if asked.region > len(check.regions):
        raise Invalid(
            Message(
                "There is no region {region}: this check has {count}.", region=asked.region, count=len(check.regions)
            )
        )
    decisions = tuple(each for event in check.events if event.stage is Stage.LOOK_CLOSER for each in event.decisions)
    message = (
        Message("The first look left doubt, so the check scored it again from the original's pixels.")
        if decisions
        else Message("The first look settled this, so the check did not score it again.")
    )
    return shapes.Magnified(
        check_id=check.id, spot=spots_of(check.regions)[asked.region - 1], message=message, decisions=decisions
    )


def history(context: ToolContext, asked: shapes.OfHistory) -> shapes.History:
    subject, view = context.view(asked.subject_id, asked.view_id)
    page = starting.list_history(
        context.backend, context.caller, subject.id, view.id, Window(asked.cursor, asked.limit)
    )
    findings = [
        shapes.OpenFinding.model_validate(finding, from_attributes=True)
        for finding in scan(context.backend.store, Finding, Finding.at(subject.id))
        if finding.view_id == view.id and finding.closure is None
    ]
    return shapes.History(
        message=Message("Checks listed: {count}. Open findings: {open}.", count=len(page.items), open=len(findings)),
        place=place_of(subject, view),
        checks=tuple(shapes.PastCheck.model_validate(entry, from_attributes=True) for entry in page.items),
        open_findings=tuple(findings),
        due_at=view.due_at,
        cursor=page.cursor,
    )


def list_subjects(context: ToolContext, asked: shapes.OfSubjects) -> shapes.Subjects:
    window = Window(asked.cursor, asked.limit)
    page = register.list_subjects(context.backend, context.caller, window, Search(asked.name_contains))
    views = (place_of(each, view) for each in page.items for view in views_in_use(context.backend.store, each.id))
    return shapes.Subjects(
        message=Message("Subjects listed: {count}.", count=len(page.items)), views=tuple(views), cursor=page.cursor
    )


def wait_for_check(context: ToolContext, check_id: str) -> Check:
    """Waits until the check has ended or needs a person, and returns it. After `PATIENCE_S` it may still be running."""
    began = time.monotonic()
    while (check := lookup.get_check(context.backend, context.caller, check_id)).status is Status.RUNNING:
        if (waited_s := time.monotonic() - began) > PATIENCE_S:
            break
        time.sleep(0.01 + waited_s / 20)
    return check


def check_answer(context: ToolContext, check: Check) -> shapes.Checked:
    """The check as a tool's answer."""
    running = check.status is Status.RUNNING  # what a first look found may yet be overturned
    compared = check.comparison if check.usable and check.verdict and not running else None
    return shapes.Checked(
        check_id=check.id,
        subject_id=check.subject_id,
        view_id=check.view_id,
        status=check.status,
        verdict=None if running else check.verdict,
        reason="" if running else check.reason,
        outcome=check.outcome,
        message=STILL_RUNNING if running else message_of(check),
        severity=None if running else check.severity,
        compared_share=compared.compared_share if compared else None,
        regions=() if running else spots_of(check.regions),
        temperatures=check.temperatures,
        hazards=check.opinion.hazards if check.opinion else (),
        stages=tuple(f"{event.stage} {event.branch}" for event in check.events),
        decisions=check.decisions,
        url=f"{context.backend.public_url}/checks/{check.id}",
    )


def spots_of(regions: Iterable[Region]) -> tuple[shapes.Spot, ...]:
    names = shapes.Spot.model_fields.keys() - {"region"}
    return tuple(
        shapes.Spot(region=number, **{name: getattr(region, name) for name in names})
        for number, region in enumerate(regions, 1)
    )
