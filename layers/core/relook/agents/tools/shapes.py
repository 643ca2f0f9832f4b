"""What the tools take and what they answer. The descriptions are read by the agents that call them."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from relook.assets.round import DueState
from relook.checks.records.checks import Outcome, Status
from relook.checks.records.reviews import Question
from relook.messages import MessageStr
from relook.model.records import Hazard
from relook.platform.inputs import Id, RequestId, SiteName
from relook.platform.records import OMITTED_IF_EMPTY, Value
from relook.results import Box, Decision, Heat, Kind, Mode, Role, Severity, Temperatures, Verdict

PhotoName = Annotated[str, Field(min_length=1, max_length=4096, description="The photo's or short clip's file name.")]
ViewId = Annotated[Id | None, Field(description="Needed only where the subject has several views.")]
Cursor = Annotated[str, Field(max_length=2000, description="From the answer before, for the next page.")]
Limit = Annotated[int, Field(ge=1, le=200)]


class OfPhoto(Value):
    photo: PhotoName
    subject_id: Id | None = None


class OfPhotoAndView(OfPhoto):
    view_id: ViewId = None


class ToAlign(OfPhotoAndView):
    subject_id: Id


class ToCompare(OfPhotoAndView):
    second_to: Id | None = Field(default=None, description="The check that asked for this second shot.")
    request_id: RequestId | None = Field(default=None, description="Sent again, it gives the same check.")


class OfCheck(Value):
    check_id: Id


class OfRegion(OfCheck):
    region: int = Field(default=1, ge=1, description="Its number in the check; 1 is the strongest.")


class OfHistory(Value):
    subject_id: Id
    view_id: ViewId = None
    cursor: Cursor = ""
    limit: Limit = 10


class OfSubjects(Value):
    name_contains: str = Field(default="", max_length=120, description="Words of its name, tag or site.")
    cursor: Cursor = ""
    limit: Limit = 20


class OfList(Value):
    cursor: Cursor = ""
    limit: Limit | None = Field(default=None, description="By default, as many rows as fit in 1 KB.")


class OfDue(OfList):
    site: SiteName | None = None
    overdue: bool = Field(default=False, description="Only what is overdue.")
    within_days: int = Field(default=0, ge=0, le=366, description="Also what falls due this soon.")


class OfFiles(Value):
    baseline: PhotoName
    photo: PhotoName
    mode: Mode = Field(default=Mode.AUTO, description="The same scene again, another part of its kind, or a guess.")
    thermal: bool = False
    detail: bool = Field(default=False, description="Give every region and number, and not only the strongest regions.")


class Answer(Value):
    message: MessageStr
    decisions: tuple[Decision, ...] = Field(default=(), description="Each number held against its threshold.")


class Place(Value):
    subject_id: str
    subject: str
    view_id: str = ""
    view: str = ""


class Identified(Answer):
    found: Place | None
    by_label: bool = False
    candidates: tuple[Place, ...] = Field(default=(), description="Look-alikes that could not be told apart.")


class Assessed(Answer):
    usable: bool
    reason: str


class Aligned(Answer):
    aligned: bool
    inliers: int = 0
    in_frame_share: float = Field(default=0, description="How much of the baseline the photo shows.")
    photo_to_baseline: tuple[float, ...] | None = Field(
        default=None, description="A homography, row by row, between fractions of the two pictures."
    )


class Spot(Value):
    region: int
    box: Box = Field(description="x0, y0, x1, y1 as fractions of the upright photo.")
    score: float
    kind: Kind
    severity: Severity
    doubtful: bool
    role: Role
    zone: str
    heat: Annotated[Heat | None, OMITTED_IF_EMPTY] = None


class Checked(Answer):
    check_id: str
    subject_id: str
    view_id: str
    status: Status
    verdict: Verdict | None = Field(description="Null while it runs, after a failure, and for a view's first photo.")
    reason: str
    outcome: Outcome | None
    severity: Severity | None
    compared_share: float | None
    regions: tuple[Spot, ...]
    temperatures: Annotated[Temperatures | None, OMITTED_IF_EMPTY] = None
    hazards: tuple[Hazard, ...] = Field(description="Seen by a model, if one gave a second opinion.")
    stages: tuple[str, ...] = Field(description="Each stage that ran, with the branch that it took.")
    url: str = Field(description="The check's page, for a person.")


class Compared(Answer):
    verdict: Verdict
    reason: str
    compared_share: float
    temperatures: Annotated[Temperatures | None, OMITTED_IF_EMPTY] = None
    region_count: int
    regions: tuple[Spot, ...] = Field(description="The strongest first.")


class Magnified(Answer):
    check_id: str
    spot: Spot


class PastCheck(Value):
    id: str
    view_id: str
    captured_at: datetime
    status: Status
    verdict: Verdict | None
    outcome: Outcome | None
    reason: str
    severity: Severity | None


class OpenFinding(Value):
    id: str
    kind: Kind
    severity: Severity
    opened_at: datetime


class History(Answer):
    place: Place
    checks: tuple[PastCheck, ...] = Field(description="Newest first.")
    open_findings: tuple[OpenFinding, ...]
    due_at: datetime | None
    cursor: str | None


class DueView(Place):
    site: str
    due_at: datetime | None
    state: DueState


class DueViews(Answer):
    total: int
    views: tuple[DueView, ...] = Field(description="The longest due first.")
    cursor: str | None


class WaitingReview(Value):
    check_id: str
    title: str
    question: Question
    severity: Severity
    opened_at: datetime


class WaitingReviews(Answer):
    total: int
    reviews: tuple[WaitingReview, ...] = Field(description="The most severe first, and then the oldest.")
    url: str = Field(description="The queue's page, for a person.")
    cursor: str | None


class Subjects(Answer):
    views: tuple[Place, ...]
    cursor: str | None
