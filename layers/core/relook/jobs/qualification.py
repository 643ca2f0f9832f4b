"""Who may work on a job of a licensed trade. It is asked at every step, since a qualification can be withdrawn."""

from relook.jobs.licensed import REASONS, screen_plan
from relook.jobs.plans import Plan
from relook.jobs.records.jobs import Job
from relook.jobs.records.templates import Template
from relook.messages import Message
from relook.platform.backends.store import Store
from relook.platform.errors import Forbidden
from relook.platform.i18n import Language
from relook.platform.records import find
from relook.platform.records.people import Person
from relook.platform.trades import trade_list
from relook.policy.ledger import Refusal


def plan_for(person: Person, template: Template, language: Language, *asked: str) -> Plan:
    """The template's plan, emptied if the person lacks one of its trades or `asked` speaks of other licensed work."""
    plan = template.plan_in(language)
    if lacking := [trade for trade in template.trades if trade not in person.trades]:
        plan = plan.model_copy(update={"professional": REASONS[lacking[0]]})
    return screen_plan(plan, *asked, allowed=template.trades)


def why_not_qualified(job: Job, person: Person | None) -> Refusal | None:
    """Why the person may not work on the job, or None if they may."""
    if lacking := [trade for trade in job.trades if person is None or trade not in person.trades]:
        why = Message("Only someone who is marked as qualified may do this job: {trades}.", trades=trade_list(lacking))
        return Refusal("not_qualified", why)
    return None


def why_sender_not_qualified(store: Store, job: Job, sender_id: str) -> Refusal | None:
    return why_not_qualified(job, find(store, Person, Person.at(sender_id))) if job.trades else None


def forbid(refusal: Refusal | None) -> None:
    """Raises the refusal, if there is one."""
    if refusal:
        raise Forbidden(refusal.instruction)
