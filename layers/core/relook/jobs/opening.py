"""Opening a job: from a template, for a model to plan, or as a simple one, on its own or for an asset."""

from dataclasses import dataclass

from pydantic import Field

from relook.checks.records.asset_jobs import Defect
from relook.checks.records.proofs import Reference
from relook.checks.records.subjects import Subject, Use, View
from relook.checks.wording import kind_name
from relook.jobs.licensed import referral_plan, screen_plan, trades_in
from relook.jobs.manuals import get_manual
from relook.jobs.plans import Plan
from relook.jobs.qualification import plan_for
from relook.jobs.records.jobs import JOB_VIEW, Job, JobEvent
from relook.jobs.sign_off import defect_of, simple_plan, with_sign_off
from relook.jobs.steps import Details, get_job, require_model
from relook.jobs.templates import template_in_use
from relook.messages import shortened
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate, no_such
from relook.platform.i18n import Language, _, current_language, use_language
from relook.platform.inputs import Id, Name, RequestId, SiteName
from relook.platform.records import Value, derived_id, find, new_id, retrying, save
from relook.platform.records.people import Access, Person
from relook.platform.sites import site_to_save
from relook.platform.trades import Trade, in_order

MAX_TITLE_CHARACTERS = 120


class NewJob(Value):
    title: Name | None = Field(default=None, description="Left out, the template's, or one after the asset.")
    template_id: Id | None = Field(default=None, description="Left out, a model plans the job from its first photo.")
    simple: bool = Field(default=False, description="No plan: a photo before, a photo after and a reviewer's sign-off.")
    asset_id: Id | None = Field(default=None, description="The asset that it belongs to, whose site it takes.")
    finding_id: Id | None = Field(default=None, description="The finding to repair. The job then ends in a sign-off.")
    details: Details = Field(default="", description="More for the planner, such as brand and model.")
    manual_id: Id | None = None
    site: SiteName = ""
    language: Language | None = Field(default=None, description="Of the plan; the request's by default.")
    request_id: RequestId | None = Field(default=None, description="Sent again, it gives the same job.")


@dataclass(frozen=True)
class _Start:
    """What a job starts with."""

    plan: Plan | None
    trades: tuple[Trade, ...] = ()
    reference: Reference | None = None


def create_job(backend: Backend, caller: Caller, new: NewJob) -> Job:
    caller.require(Access.CAPTURE)
    job_id = derived_id("job", caller.person.id, new.request_id) if new.request_id else new_id()
    language, person = new.language or current_language(), caller.person
    if new.manual_id:
        get_manual(backend, caller, new.manual_id)

    def attempt() -> Job:
        if find(backend.store, Job, Job.at(job_id)):
            return get_job(backend, caller, job_id)
        asset, defect = asset_and_defect(backend, caller, new.asset_id, new.finding_id)
        start, now = _start(backend, person, new, language), backend.now()
        after_asset = _title_after(asset, defect, language) if new.simple and asset and not new.title else ""
        title = new.title or after_asset or (start.plan.title if start.plan else "")
        site = asset.site if asset else site_to_save(backend.store, caller, new.site)
        job = Job(
            id=job_id,
            title=title,
            named_after_asset=bool(after_asset),
            details=new.details,
            manual_id=new.manual_id or "",
            language=language,
            site=site,
            person=person.name,
            person_id=person.id,
            created_at=now,
            since=now,
            asset_id=asset.id if asset else "",
            finding_id=defect.id if defect else "",
            simple=new.simple,
            plan=with_sign_off(start.plan, language) if start.plan and defect else start.plan,
            trades=start.trades,
            reference=start.reference,
        )
        author = start.plan.author if start.plan else ""
        job, opened = job.with_log_entry(now, JobEvent.OPENED, person=person.name, title=author, trades=job.trades)
        subject = Subject(id=job_id, name=title, use=Use.JOB, site=site, created_at=now)
        view = View(subject_id=job_id, id=JOB_VIEW, name=title, use=Use.JOB, site=site, created_at=now)
        save(backend.store, job, opened, subject, view, unchanged=filter(None, [asset]))
        return job

    return retrying(attempt)


def asset_and_defect(
    backend: Backend, caller: Caller, asset_id: str | None, finding_id: str | None
) -> tuple[Subject | None, Defect | None]:
    """What a new job is for. A finding that has ended is accepted, since the work may have been done with no signal."""
    defect = defect_of(backend.store, finding_id or "")
    if finding_id and defect is None:
        raise no_such("finding")
    if not (subject_id := defect.subject_id if defect else asset_id):
        return None, None
    asset = find(backend.store, Subject, Subject.at(subject_id))
    if asset is None or not caller.person.covers(asset.site):
        raise no_such("finding" if defect else "subject")
    if asset_id not in (None, asset.id):
        raise Invalid("That finding is of another asset than the one named.", field="finding_id")
    if asset.use is not Use.ASSET:
        raise Invalid("A job can belong only to an asset.", field="asset_id")
    if asset.retired_at:
        raise TooLate("That asset is retired, and takes no more jobs.")
    return asset, defect


def _start(backend: Backend, person: Person, new: NewJob, language: Language) -> _Start:
    words = (new.title or "", new.details)
    if new.simple and new.template_id:
        raise Invalid("A simple job has no template.", field="template_id")
    if new.simple:
        trades = in_order(trades_in(*words).intersection(person.trades))
        plan = screen_plan(simple_plan(language), *words, allowed=trades)
        return _Start(plan, trades) if plan.steps else _Start(plan)
    if new.template_id:
        template = template_in_use(backend, new.template_id)
        plan = plan_for(person, template, language, *words)
        return _Start(plan, template.trades, template.reference_for(plan)) if plan.steps else _Start(plan)
    if new.title is None:
        raise Invalid("Name the job, or choose a template.", field="title")
    if referral := referral_plan(*words):
        return _Start(referral)
    require_model(backend)
    return _Start(None)


def _title_after(asset: Subject, defect: Defect | None, language: Language) -> str:
    with use_language(language):
        title = _("Repair: {asset}", asset=asset.name)
        return str(shortened(f"{title} · {kind_name(defect.kind)}" if defect else title, MAX_TITLE_CHARACTERS))
