"""The answers about assets: subjects, views, baselines, findings, wear and the walk through a drawn sample."""

from datetime import datetime
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import Field

from relook.assets.details import FindingDetails, PhotoPair, SubjectDetails, WalkDetails, WearDetails
from relook.assets.records import Finding, FindingFields, FindingSize, FindingUpdate
from relook.assets.round import DueState, Need, NextStep
from relook.checks.geometry import Homography, Outline, transform_outline
from relook.checks.records.baselines import Baseline, Mark, Origin, Restoration
from relook.checks.records.checks import CheckEntry, Outcome, Status
from relook.checks.records.questions import ReadingState, ViewQuestion
from relook.checks.records.subjects import Overrides, Subject, Use, View
from relook.platform.backends.blobs import Blobs
from relook.results import Box, Heat, Point, Region, Severity, Temperatures, Verdict
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.zones import Zone


class SpotOut(Shape):
    """A region on the later picture of a pair."""

    box: Box
    outline: Outline
    doubtful: bool
    nudge: Point = Field(description="Moves the earlier picture further, where depth makes the homography miss.")


class PairOut(Shape):
    """A photo and an earlier one, to be laid on each other. Coordinates are fractions of the later picture."""

    before_url: str
    before_baseline: int
    before_is_anchor: bool
    now_url: str
    before_to_now: Homography | None = Field(description="Row by row. Null if they could not be lined up.")
    spots: list[SpotOut] = Field(description="One for each of the check's regions.")

    @classmethod
    def of(cls, blobs: Blobs, pair: PhotoPair | None) -> Self | None:
        if pair is None:
            return None
        check = pair.check
        # A region's outline on the baseline is of use only on the baseline that it was found against.
        to_now = pair.before_to_now if pair.before.number == check.found_against else None
        return cls(
            before_url=picture_url(blobs, pair.before.references[0]) or "",
            before_baseline=pair.before.number,
            before_is_anchor=pair.before_is_anchor,
            now_url=picture_url(blobs, check.evidence) or "",
            before_to_now=pair.before_to_now,
            spots=[SpotOut.like(region, nudge=_nudge(region, to_now)) for region in check.regions],
        )


def _nudge(region: Region, to_now: Homography | None) -> Point:
    """How far the homography misses a region: the mean offset of its two outlines, which match corner for corner."""
    landed = transform_outline(region.baseline_outline, to_now) if to_now else ()
    if not landed or len(landed) != len(region.outline):
        return 0.0, 0.0
    x, y = (fmean(p[axis] for p in region.outline) - fmean(p[axis] for p in landed) for axis in (0, 1))
    return round(x, 4), round(y, 4)


class CheckSummaryOut(Shape):
    """A check as a row in its view's history."""

    id: str
    subject_id: str
    view_id: str
    sender: str
    captured_at: datetime
    status: Status | Literal["awaiting_upload"]
    verdict: Verdict | None
    outcome: Outcome | None
    reason: str
    severity: Severity | None
    photo_url: str | None
    photos_expired: bool = Field(description="Its photos were deleted, when their time was up or by an administrator.")
    old_photo: bool = Field(description="Its own time stamp is well before it was sent, and is its `captured_at`.")
    overruled_by: str = Field(description="The check that disputed this one, if a reviewer confirmed damage there.")
    has_known_damage: bool = Field(description="Its view had an open finding when the photo was compared.")
    readings_state: ReadingState | None = Field(description="The gravest of its answers. Null if none was asked for.")
    temperatures: Temperatures | None = Field(description="Of the photo. Null unless it is radiometric.")
    heat: Heat | None = Field(description="Of the region that has risen most over the baseline.")

    @classmethod
    def of_entry(cls, blobs: Blobs, entry: CheckEntry) -> Self:
        return cls.like(entry, photo_url=None if entry.photos_expired else picture_url(blobs, entry.photo))


class NoteOut(Shape):
    """A note that someone added to a check."""

    text: str
    person: str
    at: datetime
    disputed_in: str = Field(description="For a dispute, the check whose review answers it.")
    reported_in: str = Field(description="For a report of damage, the check that carries it.")


class FindingOut(Shape, FindingFields, json_schema_serialization_defaults_required=True):
    """A confirmed change, followed until it is repaired."""

    subject_name: str
    view_retired: bool = Field(description="Its view takes no more photos, so it is closed without one.")
    growth: float = Field(description="Its area now over its area when it was found.")
    overdue: bool = Field(description="It is open, and its `due_on` has ended at its site.")

    @classmethod
    def of(cls, subject: Subject, view: View, finding: Finding, **own: Any) -> Self:
        return cls.like(finding, subject_name=subject.name, view_retired=view.retired, **own)


class OwnerOut(Shape):
    """Someone who could own a finding."""

    id: str
    name: str


class FullFindingOut(FindingOut):
    """A finding with its history and its pictures."""

    view_name: str
    sizes: tuple[FindingSize, ...]
    updates: tuple[FindingUpdate, ...]
    notes: list[NoteOut] = Field(description="On the photos that found, confirmed and closed it.")
    inspected_at: datetime | None = Field(description="When its view was last inspected.")
    pair: PairOut | None = Field(description="When it was found, or when it last grew.")
    picture_url: str | None = Field(description="The same moment, as one marked picture.")
    closing_photo_url: str | None
    possible_owners: list[OwnerOut] = Field(description="Empty unless you may assign it.")

    @classmethod
    def of_details(cls, blobs: Blobs, details: FindingDetails) -> Self:
        return cls.of(
            details.subject,
            details.view,
            details.finding,
            notes=[NoteOut.like(note) for note in details.notes],
            overdue=details.overdue,
            picture_url=picture_url(blobs, details.picture_key),
            view_name=details.view.name,
            inspected_at=details.view.inspected_at,
            pair=PairOut.of(blobs, details.pair),
            closing_photo_url=picture_url(blobs, details.closing_photo),
            possible_owners=[OwnerOut.like(person) for person in details.possible_owners],
        )


class BaselineOut(Shape):
    """The photos that a view's later photos are compared with."""

    number: int
    origin: Origin
    check_id: str
    created_at: datetime
    taken_at: datetime = Field(description="When its newest photo was taken.")
    marks: tuple[Mark, ...]
    restores: Restoration | None
    reference_urls: list[str]

    @classmethod
    def of(cls, blobs: Blobs, baseline: Baseline, taken_at: datetime) -> Self:
        urls = [picture_url(blobs, photo) for photo in baseline.references]
        return cls.like(baseline, taken_at=taken_at, reference_urls=urls)


class ViewOut(Shape):
    """One standpoint from which a subject is photographed."""

    subject_id: str
    id: str
    name: str
    thermal: bool
    zones: tuple[Zone, ...]
    policy: Overrides
    interval_days: int | None
    route_id: str = Field(description="The inspection route whose days stand in place of its interval, or empty.")
    questions: tuple[ViewQuestion, ...]
    questions_version: int
    retired: bool
    baseline: int = Field(description="The current baseline's number; 0 before the first usable photo.")
    anchor: int
    provisional: bool
    may_retake: bool = Field(description="Whoever takes photos may replace the baseline, with `retake`.")
    accepted_by: str
    asks_about_damage: bool = Field(description="No reviewer has looked its new baseline over for damage yet.")
    inspected_at: datetime | None
    due_at: datetime | None
    due: bool
    overdue: bool = Field(
        description="Due for more than a tenth of its interval, and at least a day. Never while `in_review`."
    )
    in_review: bool = Field(description="It is due, but its photo has come and waits for a reviewer.")
    baseline_url: str | None

    @classmethod
    def of(cls, blobs: Blobs, view: View, state: DueState) -> Self:
        return cls.like(
            view,
            due=state is not DueState.NOT_DUE,
            overdue=state is DueState.OVERDUE,
            in_review=state is DueState.IN_REVIEW,
            baseline_url=picture_url(blobs, view.picture_key),
        )


class NextStepOut(Shape):
    """What must happen after a check before its view counts as inspected."""

    need: Need
    check_id: str
    advice: TranslatedStr = Field(description="Why, or what the photographer is to do.")
    step_aside: bool = Field(description="The shot is to be taken from a little to one side of the baseline's spot.")

    @classmethod
    def of(cls, step: NextStep | None) -> Self | None:
        return cls.like(step) if step else None


class NamedViewOut(Shape):
    """A view with its subject's name, for a list across subjects."""

    subject_name: str
    subject_tag: str
    site: str
    view: ViewOut
    next_step: NextStepOut | None = Field(default=None, description="Of a due view that has had a photo.")
    looks_like: str = Field(default="", description="The name of another asset that a provisional baseline matches.")

    @classmethod
    def of(cls, subject: Subject, view: ViewOut) -> Self:
        return cls(subject_name=subject.name, subject_tag=subject.tag, site=subject.site, view=view)


class SubjectOut(Shape):
    """A thing that is photographed: an asset, a job or a part type."""

    id: str
    name: str
    use: Use
    tag: str
    site: str
    fields: dict[str, str] = Field(description="Your own, as imported or set.")
    retired_at: datetime | None
    replaces: str = Field(description="The id of the asset whose place it took, if any.")
    replaced_by: str
    deleting: bool
    policy: Overrides
    sample: str = Field(description="Not empty for a drawn sample.")
    views: list[ViewOut]
    findings: list[FindingOut]

    @classmethod
    def of(cls, blobs: Blobs, details: SubjectDetails) -> Self:
        views = {view.id: view for view in details.views}
        return cls.like(
            details.subject,
            views=[ViewOut.of(blobs, view, details.due_states[view.id]) for view in details.views],
            findings=[
                FindingOut.of(details.subject, views[each.view_id], each, overdue=each.id in details.overdue_ids)
                for each in details.findings
            ],
        )


class TaggedOut(Shape):
    """An asset whose tag was asked for."""

    subject_id: str
    name: str
    tag: str
    site: str = Field(description="Assets at two sites can share a tag.")


class SiteOut(Shape):
    """A site, with its counts of assets and of due views."""

    id: str
    name: str = Field(description="Empty, like the id, for the assets that have no site.")
    time_zone: str = Field(description="An IANA name, or empty for none.")
    assets: int
    due: int = Field(description="Views, the overdue ones among them.")
    overdue: int


class WearPointOut(Shape):
    """How far one inspection was from the long-term anchor."""

    check_id: str
    captured_at: datetime
    changed_share: float = Field(description="Of the picture: confirmed since the anchor, or logged by this check.")
    fading: float | None = Field(description="The largest even shift in contrast, colour or heat. 1 raises a doubt.")


class WearOut(Shape):
    """A view's wear since its long-term anchor."""

    anchor: int
    since: datetime | None
    points: list[WearPointOut] = Field(description="The latest inspections, oldest first.")
    pair: PairOut | None = Field(description="The anchor, and the latest photo.")

    @classmethod
    def of(cls, blobs: Blobs, wear: WearDetails) -> Self:
        points = [WearPointOut.like(point) for point in wear.points]
        return cls.like(wear, points=points, pair=PairOut.of(blobs, wear.pair))


class WalkStepOut(Shape):
    """One shot of a drawn sample."""

    slug: str
    title: str
    picture_url: str | None
    check: CheckSummaryOut | None


class WalkOut(Shape):
    """The present walk through a drawn sample's shots."""

    subject_id: str
    view_id: str
    steps: list[WalkStepOut]

    @classmethod
    def of(cls, blobs: Blobs, walk: WalkDetails) -> Self:
        steps = []
        for step in walk.steps:
            url = picture_url(blobs, step.picture_key)
            check = CheckSummaryOut.like(step.check, photo_url=url) if step.check else None
            steps.append(WalkStepOut.like(step.shot, picture_url=url, check=check))
        return cls(subject_id=walk.view.subject_id, view_id=walk.view.id, steps=steps)
