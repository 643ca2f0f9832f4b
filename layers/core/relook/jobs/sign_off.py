"""A supervisor's sign-off: the step that asks for it, and how it closes the finding that the job is for.

The signed-off photo is sent to the finding's view as a closing photo. So the asset's own rules decide whether it may
become the baseline, and the asset keeps its copy if the job is deleted.
"""

from dataclasses import dataclass
from enum import StrEnum

from relook.checks.progress import STUCK_AFTER
from relook.checks.records.asset_jobs import Defect
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.photos import read_original
from relook.checks.records.subjects import Subject, Use, View
from relook.checks.rules import rules_of_use
from relook.checks.starting import submit
from relook.jobs.plans import Plan, PlanStep
from relook.jobs.records.jobs import Job
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.i18n import Language, _, use_language
from relook.platform.records import derived_id, find, load
from relook.platform.records.people import Person


def simple_plan(language: Language) -> Plan:
    """The plan of the simplest job: after its first photo there is only the sign-off."""
    with use_language(language):
        instruction = _("Do the work. Then take the photo after, from the same spot.")
        return Plan(title=_("Before and after"), steps=(_sign_off_step(_("The photo after"), instruction),))


def with_sign_off(plan: Plan, language: Language) -> Plan:
    """The plan with a sign-off as its last step."""
    if not plan.steps or plan.steps[-1].sign_off:
        return plan
    with use_language(language):
        step = _sign_off_step(_("Sign-off"), _("Take a last photo of the finished work, for a supervisor."))
    return plan.model_copy(update={"steps": (*plan.steps, step)})


def _sign_off_step(title: str, instruction: str) -> PlanStep:
    claim, must_show = _("The work is done, and is in order."), _("The finished work, and all that is around it.")
    return PlanStep(title=title, instruction=instruction, claim=claim, must_show=must_show, sign_off=True)


def defect_of(store: Store, finding_id: str) -> Defect | None:
    return rules_of_use(Use.ASSET).defect(store, finding_id) if finding_id else None


def closing_check(backend: Backend, job: Job, signed_off: Check, supervisor: Person) -> Check | None:
    """The unsaved check that closes the job's finding. None if that has ended, or its view takes no photos."""
    defect, now = defect_of(backend.store, job.finding_id), backend.now()
    if defect is None or defect.ended or (view := _view_with(backend.store, defect)).retired:
        return None
    return Check(
        id=_closing_id(job),
        subject_id=view.subject_id,
        view_id=view.id,
        site=view.site,
        sender_id=supervisor.id,
        sender=supervisor.name,
        created_at=now,
        captured_at=signed_off.captured_at,
        old_photo=signed_off.old_photo,
        upload_until=now,
        wake_at=now + STUCK_AFTER,
        as_baseline=True,
        closes=defect.id,
        job_id=job.id,
    )


def send_closing_photo(backend: Backend, closing: Check, signed_off: Check) -> None:
    assert signed_off.photo
    submit(backend, closing, read_original(backend.blobs, signed_off.photo))


def _closing_id(job: Job) -> str:
    return derived_id("closing", job.id)


def _view_with(store: Store, defect: Defect) -> View:
    return load(store, View, View.at(defect.subject_id, defect.view_id))


class Closing(StrEnum):
    """What a job has done, or will do, to its finding."""

    AT_SIGN_OFF = "at_sign_off"
    CHECKING = "checking"
    CLOSED = "closed"
    IN_REVIEW = "in_review"
    AWAITS_PHOTO = "awaits_photo"
    STAYS_OPEN = "stays_open"
    ENDED_OTHERWISE = "ended_otherwise"


CLOSING_SENTENCES = {
    Closing.AT_SIGN_OFF: Message("A supervisor's sign-off closes the finding."),
    Closing.CHECKING: Message("The last photo is being compared with the asset's baseline."),
    Closing.CLOSED: Message("The finding was closed, and the last photo became the baseline."),
    Closing.IN_REVIEW: Message(
        "The last photo also differs from the baseline elsewhere, or seems to show the damage still. "
        "A reviewer decides whether it closes the finding."
    ),
    Closing.AWAITS_PHOTO: Message(
        "The last photo cannot be the view's baseline, so the finding is still open. "
        "The next photo of that view goes to a reviewer as the repair."
    ),
    Closing.STAYS_OPEN: Message("The finding is open. This job does not close it."),
    Closing.ENDED_OTHERWISE: Message("The finding has been ended by other means. This job changes no baseline."),
}


@dataclass(frozen=True)
class AssetLink:
    """The asset that a job belongs to, and where its finding stands."""

    asset: Subject
    closing: Closing | None = None  # None if the job is for no finding
    closing_check_id: str = ""
    baseline_key: str = ""  # of the finding's view, for lining the photos up


def link_of(store: Store, job: Job) -> AssetLink | None:
    asset = find(store, Subject, Subject.at(job.asset_id)) if job.asset_id else None
    if asset is None or (defect := defect_of(store, job.finding_id)) is None:
        return AssetLink(asset) if asset else None
    view, check = _view_with(store, defect), find(store, Check, Check.at(_closing_id(job)))
    return AssetLink(asset, _closing(job, defect, view, check), check.id if check else "", view.picture_key)


def _closing(job: Job, defect: Defect, view: View, check: Check | None) -> Closing:
    if defect.ended:
        return Closing.CLOSED if check and check.outcome is Outcome.BASELINE else Closing.ENDED_OTHERWISE
    if check and check.status is not Status.FINISHED:
        return Closing.IN_REVIEW if check.status is Status.IN_REVIEW else Closing.CHECKING
    if view.awaited_repair and view.awaited_repair.job_id == job.id:
        return Closing.AWAITS_PHOTO
    return Closing.STAYS_OPEN if job.state.over or job.finished or view.retired else Closing.AT_SIGN_OFF
