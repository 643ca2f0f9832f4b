"""The asset's side of a repair that a job has done, once a supervisor has signed it off.

The job's last photo comes as a closing photo, and `repair_judging` decides whether it can be the baseline. If it does
not show the view, the finding stays open, and the view's next photo is put to a reviewer as the repair.
"""

from dataclasses import replace

from relook.assets.records import Finding
from relook.checks.records.asset_jobs import Defect
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.subjects import AwaitedRepair, View
from relook.checks.rules import Effect
from relook.messages import Message
from relook.platform.backends.store import Store
from relook.platform.records import find
from relook.policy.ledger import Refusal

ENDED_MEANWHILE = Refusal("finding_ended", Message("The finding was ended meanwhile, so this photo was not used."))


def defect_of(store: Store, finding_id: str) -> Defect | None:
    check = find(store, Check, Check.at(finding_id))  # a finding has the id of the check that found it
    finding = find(store, Finding, Finding.at(check.subject_id, finding_id)) if check else None
    if finding is None:
        return None
    shared = finding.model_dump(include={"id", "subject_id", "view_id", "kind", "severity"})
    return Defect(**shared, ended=finding.closure is not None)


def admit(store: Store, check: Check, view: View) -> Check | Refusal:
    """The check as it is to be judged. An ordinary photo becomes a closing one if its view awaits that."""
    if check.job_id:
        return check if _is_open(store, view, check.closes) else ENDED_MEANWHILE
    awaited = view.awaited_repair
    is_ordinary = not (check.as_baseline or check.retake or check.second_to or check.loaded)
    if awaited and is_ordinary and check.captured_at > awaited.since and _is_open(store, view, awaited.finding_id):
        return check.but(closes=awaited.finding_id, job_id=awaited.job_id, as_baseline=True, review_first=True)
    return check


def with_awaited_repair(effect: Effect) -> Effect:
    """The effect, with its view waiting for a photo of the repair if the job's own was of no use, or done waiting."""
    check, view = effect.check, effect.view
    if view is None or not check.closes:
        return effect
    if check.outcome is not Outcome.SENT_BACK:
        is_settled = view.awaited_repair and view.awaited_repair.finding_id == check.closes
        return replace(effect, view=view.but(awaited_repair=None)) if is_settled else effect
    if check.signed_off and check.reason != ENDED_MEANWHILE.reason:
        awaited = AwaitedRepair(finding_id=check.closes, job_id=check.job_id, since=check.captured_at)
        return replace(effect, view=view.but(awaited_repair=awaited, refusals=0))
    return effect


def _is_open(store: Store, view: View, finding_id: str) -> bool:
    finding = find(store, Finding, Finding.at(view.subject_id, finding_id))
    return finding is not None and finding.closure is None
