"""A job's records: its plan, its progress and its log. A job is also a subject with one view, in the same partition."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from relook.checks.geometry import Homography
from relook.checks.records.asset_jobs import AssetJob, JobStatus
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.proofs import Reference
from relook.checks.records.subjects import in_subject
from relook.jobs.plans import Hint, Plan, PlanStep
from relook.messages import MessageStr
from relook.model.records import Usage
from relook.platform.backends.store import Key
from relook.platform.i18n import Language
from relook.platform.records import OMITTED_IF_EMPTY, OwnedKey, Record, Stored, Value, sortable_time
from relook.platform.records.events import Topic, WebhookEvent
from relook.platform.trades import Trade
from relook.results import Role
from relook.zones import Zone

JOB_VIEW = "job"
JOBS = Key("jobs", "")
JOBS_UNDER_WAY = Key(JOBS.partition, "1#")


class State(StrEnum):
    NEEDS_PHOTO = "needs_photo"
    NEEDS_PLAN = "needs_plan"
    PLANNING = "planning"
    WORKING = "working"
    CHECKING = "checking"  # a photo is being checked, or waits for a person's answer
    PROVED = "proved"
    STOPPED = "stopped"  # by a hazard
    PROFESSIONAL = "professional"
    DONE = "done"
    ABANDONED = "abandoned"

    @property
    def over(self) -> bool:
        return self in (State.PROFESSIONAL, State.DONE, State.ABANDONED)


class Scene(Value):
    """The photo that a step starts from, with the outlines of the plan's places on it."""

    baseline: int
    photo: StoredPhoto
    places: tuple[Zone, ...] = ()  # named outlines; each step says which are work zones and which keep zones
    written_on: bool = False  # writing appeared in a photo of this job, and may still be there


class StepProof(Value):
    """The proof of the present step, which lets the job go on. Only the Record stage writes one."""

    check_id: str
    baseline: int = 0  # the number of the baseline that its photo became; 0 for an attested step
    photo: StoredPhoto | None = None
    photo_to_scene: Homography | None = None
    written_on: bool = False


class JobEvent(StrEnum):
    """What a line of a job's log reports."""

    OPENED = "opened"
    FIRST_PHOTO = "first_photo"
    BEFORE_PHOTO = "before_photo"  # the first of a simple job, which only its supervisor looks over
    PLANNED = "planned"
    MARKED = "marked"
    PROVED = "proved"
    ATTESTED = "attested"
    SIGNED_OFF = "signed_off"
    REJECTED = "rejected"  # by a supervisor, in place of a sign-off
    KEEP_CHECKED = "keep_checked"
    WENT_BACK = "went_back"
    STOPPED = "stopped"
    CLEARED = "cleared"
    FINISHED = "finished"
    ABANDONED = "abandoned"


class LogEntry(Record):
    """One line of a job's log. It is never changed."""

    job_id: str
    number: int
    at: datetime
    what: JobEvent
    person: str = ""
    model: str = ""
    measured: bool = False  # OpenCV found the work done and every keep zone unchanged
    step: int = 0
    title: str = ""  # the step's, or the plan's
    claim: str = ""
    text: str = ""  # a person's or a model's words
    places: tuple[str, ...] = ()  # those that a person drew, or vouched for
    check_id: str = ""
    picture_key: str = ""
    usage: Usage | None = None  # of the model that wrote a plan
    done_by: str = ""  # who sent the photo, or gave their word
    trades: tuple[Trade, ...] = ()  # those of the job, for all of which they were qualified then

    @staticmethod
    def all(job_id: str) -> Key:
        return in_subject(job_id, "job-log#")

    @property
    def key(self) -> Key:
        return in_subject(self.job_id, f"job-log#{self.number:06}")

    def listings(self) -> Iterator[Stored]:
        if self.what is JobEvent.STOPPED:
            yield WebhookEvent.of(Topic.JOB_STOPPED, self.at, self.job_id, self.job_id, reason=self.text)
        if self.what is JobEvent.FINISHED:
            yield WebhookEvent.of(Topic.JOB_FINISHED, self.at, self.job_id, self.job_id)


class StepStart(Record):
    """The scene that a step started from, kept so that the job can go back to that step."""

    job_id: str
    step: int
    scene: Scene

    @staticmethod
    def at(job_id: str, step: int) -> Key:
        return in_subject(job_id, f"job-start#{step:03}")

    @property
    def key(self) -> Key:
        return self.at(self.job_id, self.step)


class JobEntry(Stored):
    """A job's row in the list of jobs."""

    id: str
    title: str
    site: str
    person: str
    state: State
    step: int
    steps: int
    picture_key: str
    created_at: datetime
    person_id: Annotated[str, OMITTED_IF_EMPTY] = ""
    asset_id: Annotated[str, OMITTED_IF_EMPTY] = ""
    finding_id: Annotated[str, OMITTED_IF_EMPTY] = ""
    awaits_sign_off: Annotated[bool, OMITTED_IF_EMPTY] = False

    @property
    def key(self) -> Key:
        """Sorted so that, read in reverse, jobs under way come first, and the newest first among them."""
        return Key(JOBS.partition, f"{int(not self.state.over)}#{sortable_time(self.created_at)}#{self.id}")


class Job(Record):
    """A repair that is done step by step."""

    id: str  # its subject's
    title: str
    named_after_asset: bool = False
    details: str = ""  # the person's further words, for a planner
    manual_id: str = ""
    language: Language = "en"
    site: str = ""
    person: str
    person_id: str = ""
    created_at: datetime
    asset_id: str = ""  # the asset that it belongs to. It moves and is erased with that
    finding_id: str = ""  # the asset's finding that its sign-off closes
    simple: bool = False  # a photo before, a photo after and a sign-off
    trades: tuple[Trade, ...] = ()  # whoever works on it must be qualified for all of these
    reference: Reference | None = None  # its template's, until the first photo has been given its places

    plan: Plan | None = None
    planning: bool = False  # a model is writing the plan
    plan_fault: MessageStr = ""  # why the model gave no plan
    step: int = 1  # the present one, counted from 1; past the last when the job is done
    since: datetime  # when the present step opened; an older check cannot prove it
    scene: Scene | None = None
    open_check: str = ""  # the check that is running or in review; there is one at a time
    last_check: str = ""
    hazards: tuple[str, ...] = ()  # the checks whose hazards nobody has cleared
    passage: StepProof | None = None
    abandoned: bool = False
    signed_off_by: str = ""
    entries: int = 0  # the length of its log

    @staticmethod
    def at(job_id: str) -> Key:
        return in_subject(job_id, "job")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def steps(self) -> tuple[PlanStep, ...]:
        return self.plan.steps if self.plan else ()

    @property
    def present(self) -> PlanStep | None:
        """The step to do now, or None if there is no plan or all of it is done."""
        return self.steps[self.step - 1] if self.step <= len(self.steps) else None

    @property
    def finished(self) -> bool:
        """Whether every step is done. A hazard that is reported afterwards changes its state, but not this."""
        return bool(self.steps) and not self.present

    @property
    def own_words(self) -> tuple[str, ...]:
        """What a person has said of the work. A title that relook made from an asset's name is not among it."""
        return (self.details,) if self.named_after_asset else (self.title, self.details)

    @property
    def at_sign_off(self) -> bool:
        """Whether the present step is the sign-off."""
        return bool(self.scene and self.present and self.present.sign_off)

    @property
    def awaits_sign_off(self) -> bool:
        return self.at_sign_off and self.state is State.CHECKING

    @property
    def status(self) -> JobStatus:
        if self.state is State.STOPPED:
            return JobStatus.STOPPED
        if self.state.over:
            return JobStatus.FINISHED if self.state is State.DONE else JobStatus.GIVEN_UP
        return JobStatus.AWAITS_SIGN_OFF if self.awaits_sign_off else JobStatus.UNDER_WAY

    @property
    def latest_picture_key(self) -> str:
        """The newest photo that the job accepted, or empty if it has none."""
        if self.passage and self.passage.photo:
            return self.passage.photo.picture_key
        return self.scene.photo.picture_key if self.scene else ""

    @property
    def state(self) -> State:
        first_that_holds = (
            (self.abandoned, State.ABANDONED),
            (self.hazards, State.STOPPED),
            (self.plan and self.plan.professional, State.PROFESSIONAL),
            (self.finished, State.DONE),
            (self.open_check, State.CHECKING),
            (not self.scene, State.NEEDS_PHOTO),
            (self.planning, State.PLANNING),
            (not self.plan, State.NEEDS_PLAN),
            (self.passage, State.PROVED),
        )
        return next((state for holds, state in first_that_holds if holds), State.WORKING)

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The present step's drawn places, each as a work zone or a keep zone."""
        if not (self.present and self.scene):
            return ()
        return (*self._drawn(self.present.work, Role.WORK), *self._drawn(self.present.keep, Role.KEEP))

    def _drawn(self, hints: tuple[Hint, ...], role: Role) -> Iterator[Zone]:
        names = {hint.name for hint in hints}
        places = self.scene.places if self.scene else ()
        return (place.model_copy(update={"role": role}) for place in places if place.name in names)

    def with_log_entry(self, at: datetime, what: JobEvent, **fields: object) -> tuple[Self, LogEntry]:
        """The job with one more log entry, and that entry. Save both together."""
        entry = LogEntry.model_validate(
            {"job_id": self.id, "number": self.entries + 1, "at": at, "what": what, **fields}
        )
        return self.but(entries=entry.number), entry

    def listings(self) -> Iterator[Stored]:
        yield JobEntry(
            id=self.id,
            title=self.title,
            site=self.site,
            person=self.person,
            state=self.state,
            step=self.step,
            steps=len(self.steps),
            picture_key=self.scene.photo.picture_key if self.scene else "",
            created_at=self.created_at,
            person_id=self.person_id,
            asset_id=self.asset_id,
            finding_id=self.finding_id,
            awaits_sign_off=self.awaits_sign_off,
        )
        if self.asset_id:
            yield AssetJob.model_validate(self, from_attributes=True)
            yield OwnedKey(owner=in_subject(self.asset_id, "").partition, partition=self.key.partition)
