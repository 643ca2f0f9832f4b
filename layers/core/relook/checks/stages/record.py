"""Record: give the check its effect, read back any baseline that this wrote, and seal the trace."""

from relook.checks.lookup import baseline_of, view_if_any
from relook.checks.progress import add_event, advance, finish
from relook.checks.records.checks import Check
from relook.checks.records.health import canary_passes
from relook.checks.records.photos import read_original
from relook.checks.records.subjects import View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch, Stage
from relook.checks.rules import rules_for
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.records import Record, load, save

DISTRUSTED = Message("The comparison is failing its self-test, so its verdict was not taken")
# The branches that end with no person seeing the photo. A first baseline waits for a reviewer anyway.
_UNREVIEWED = (Branch.SAME, Branch.MINOR, Branch.SENT_BACK, Branch.PROVED)


def record(backend: Backend, check: Check) -> Branch:
    """Finishes the check. One that writes a baseline passes through twice: to write it, and to read it back."""
    view = view_if_any(backend.store, check)
    if check.events[-1].branch is Branch.WRITTEN:
        return _conclude(backend, check, view, _verify_new_baseline(backend, check))
    if view and _is_outdated(check, view):
        save(backend.store, advance(backend, check, Branch.SUPERSEDED))
        return Branch.SUPERSEDED
    if check.comparison and check.events[-1].branch in _UNREVIEWED and not canary_passes(backend.store):
        save(backend.store, advance(backend, check.but(error=DISTRUSTED), Branch.REVIEW, facts={"error": DISTRUSTED}))
        return Branch.REVIEW

    effect = rules_for(view).effect(backend, check, view)
    if effect.check.new_baseline != check.new_baseline:
        written = add_event(backend, effect.check, Branch.WRITTEN, facts=effect.facts)
        save(backend.store, *filter(None, (written, effect.view)), *effect.records)
        for check_id in effect.resumes:
            backend.runner.resume(check_id)
        return record(backend, load(backend.store, Check, check.key))
    return _conclude(backend, effect.check, effect.view, effect.facts, *effect.records)


def _conclude(backend: Backend, check: Check, view: View | None, facts: Facts, *records: Record) -> Branch:
    """Seals the check or, if its readings still need a reviewer, sends it on to one. `records` are saved either way."""
    if check.photo_outcome and not check.outcome:
        asking = advance(backend, check, Branch.REVIEW, facts={**facts, "photo_outcome": check.photo_outcome.value})
        save(backend.store, *filter(None, (asking, view)), *records)
        return Branch.REVIEW
    check, view = finish(backend, check, view, facts)
    save(backend.store, *filter(None, (check, view)), *records)
    return Branch.DONE


def _is_outdated(check: Check, view: View) -> bool:
    """Whether an unreviewed verdict is out of date: the baseline moved or was accepted, or a copy came first."""
    if check.events[-1].branch not in (Branch.SAME, Branch.MINOR, Branch.BASELINE):
        return False
    assert check.basis
    assert check.photo
    is_copy = view.last_photo_sha256 == check.photo.sha256 and check.branch_from(Stage.RECORD) is None
    return is_copy or view.baseline != check.basis.baseline or (check.retake and not view.may_retake)


def _verify_new_baseline(backend: Backend, check: Check) -> Facts:
    """Raises unless the baseline that the check wrote can be read whole. Returns the facts that say so."""
    baseline = baseline_of(backend.store, check, check.new_baseline)
    newest = baseline.references[-1]
    if baseline.check_id != check.id or newest != check.evidence:
        raise RuntimeError(f"baseline {baseline.number} is not the one that check {check.id} wrote")
    read_original(backend.blobs, newest)
    return {"baseline_read_back": baseline.number, "baseline_sha256": newest.sha256}
