"""One asset's records as the real workflow writes them, to be copied thousands of times."""

from dataclasses import dataclass
from pathlib import Path

from relook.admin.people import owner
from relook.assets.records import Finding
from relook.assets.register import NewSubject, create_subject
from relook.assets.reviews import NewAnswer, decide
from relook.checks.lookup import views_of
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.checks.running import run_check
from relook.checks.starting import NewCheck, draft_check, submit
from relook.platform.access import Caller
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records import load, new_id, scan
from relook.samples import SAMPLES, Visit


@dataclass(frozen=True)
class Specimen:
    view: View
    baselines: list[Baseline]
    first: Check
    unchanged: Check
    confirmed: Check
    finding: Finding
    waiting: Check
    review: Review


def specimen(root: Path) -> Specimen:
    folder = DataFolder(root)
    folder.create()
    with open_local(folder, run_check) as backend:
        caller, store = Caller(owner(backend)), backend.store
        new = NewSubject(name="Specimen", policy={"review": {"review_severity": "low"}})
        (view,) = views_of(backend, subject := create_subject(backend, caller, new))

        def settled(check: Check) -> Check:
            backend.runner.wait_until_idle()
            return load(store, Check, check.key)

        def checked(visit: Visit) -> Check:
            check = draft_check(backend, caller, NewCheck(subject_id=subject.id), new_id())
            return settled(submit(backend, check, SAMPLES[0].shots[visit].jpeg()))

        first, unchanged, damaged = map(checked, (Visit.BASELINE, Visit.UNCHANGED, Visit.DAMAGE))
        decide(backend, caller, damaged.id, NewAnswer(confirmed=True, reason="A crack"))
        confirmed, waiting = settled(damaged), checked(Visit.FOREIGN_OBJECT)
        if (unchanged.outcome, waiting.status) != (Outcome.UNCHANGED, Status.IN_REVIEW):
            raise RuntimeError("the drawn sample did not give its expected verdicts")
        return Specimen(
            view=load(store, View, view.key),
            baselines=list(scan(store, Baseline, Baseline.all(subject.id, view.id))),
            first=first,
            unchanged=unchanged,
            confirmed=confirmed,
            finding=load(store, Finding, Finding.at(subject.id, confirmed.id)),
            waiting=waiting,
            review=load(store, Review, Review.at(waiting.id)),
        )
