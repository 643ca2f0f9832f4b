"""What each outcome of a check does to its view, baseline and findings. Nothing here saves; the Record stage does."""

from dataclasses import replace

from relook.assets import next_baseline, repairs
from relook.assets.growth import Confirmation, confirmation, growth_in
from relook.assets.next_baseline import NextBaseline
from relook.assets.records import Wear
from relook.checks.geometry import inverse, joint_area, transform_outline
from relook.checks.lookup import baseline_of
from relook.checks.records.baselines import Origin
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.reviews import Answer, Question, Review
from relook.checks.records.subjects import View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.rules import Effect
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import find, load


def effect_of(backend: Backend, check: Check, view: View | None) -> Effect:
    """The check's outcome with the records that it changes, and a point for the plots of wear."""
    effect = _by_branch(backend, check, view)
    wear = wear_seen(backend.store, effect.check, view) if view else None
    return replace(effect, records=(*effect.records, wear)) if wear else effect


def _by_branch(backend: Backend, check: Check, view: View | None) -> Effect:
    match check.events[-1].branch:
        case Branch.SENT_BACK:
            return Effect(check.but(outcome=Outcome.SENT_BACK), view)
        case Branch.ANSWERED:
            return Effect(check.but(outcome=Outcome.FOLLOWED_UP), view)
        case Branch.JOINED:
            return Effect(check.but(outcome=Outcome.JOINED), view)
        case Branch.SAME if view:
            return Effect(check.but(outcome=Outcome.UNCHANGED), _mark_inspected(view, check))
        case Branch.MINOR if check.loaded == "earlier":  # however grave, it is left to the later photo to ask
            return Effect(check.but(outcome=Outcome.LOGGED), view)
        case Branch.MINOR if view:
            return Effect(check.but(outcome=Outcome.LOGGED), _mark_inspected(view, check))
        case Branch.BASELINE if view:
            return _new_baseline(backend, check, view, review=None)
        case Branch.RAISED if view:
            return _confirm_report(backend, check, view, _senders_answer(backend, check))
        case Branch.DECIDED:
            return _after_review(backend, check, view, load(backend.store, Review, Review.at(check.id)))
    raise RuntimeError(f"check {check.id} came to Record by {check.events[-1].branch}")


def _after_review(backend: Backend, check: Check, view: View | None, review: Review) -> Effect:
    answer = review.answer
    assert answer
    if answer.settled_by:
        return Effect(check.but(outcome=Outcome.SETTLED), view)
    if not answer.confirmed:
        return _dismiss(backend, check.but(outcome=Outcome.DISMISSED), view, answer)
    assert view
    if check.report:
        return _confirm_report(backend, check, view, answer)
    if review.question in (Question.BASELINE, Question.REPAIR):
        return _new_baseline(backend, check, view, review)
    return _confirm(backend, check, _mark_inspected(view, check), review, answer)


def _confirm(backend: Backend, check: Check, view: View, review: Review, answer: Answer) -> Effect:
    growths = [] if answer.separate else growth_in(backend, check, view)
    found = confirmation(check, answer, check.regions, growths, review.severity)
    check = check.but(outcome=Outcome.CONFIRMED, finding_id=found.findings[0].id)
    effect = Effect(check, view, (*found.findings, *_overruled(backend.store, check)), _facts_of(found))
    if obstacle := next_baseline.why_cannot_follow(backend.store, check, view):
        return replace(effect, facts={**effect.facts, "baseline_stays": obstacle})
    accepted = view.but(provisional=False, accepted_by=answer.person)
    return _with_baseline(effect, next_baseline.with_finding(backend, check, accepted, found.marks))


def _confirm_report(backend: Backend, check: Check, view: View, answer: Answer) -> Effect:
    """Opens a finding for reported damage, or counts it towards one of its kind. The view stays as it is."""
    assert check.report
    growths = [] if answer.separate else growth_in(backend, check, view)
    found = confirmation(check, answer, check.regions, growths, check.report.severity)
    check = check.but(outcome=Outcome.CONFIRMED, finding_id=found.findings[0].id)
    return Effect(check, view, found.findings, _facts_of(found))


def _senders_answer(backend: Backend, check: Check) -> Answer:
    """A reviewer's own report, as their decision."""
    return Answer(
        confirmed=True, reason="", person_id=check.sender_id, person=check.sender, signed_in=True, at=backend.now()
    )


def _overruled(store: Store, confirmed: Check) -> list[Check]:
    """The check whose verdict this one disputed, marked as overruled. Empty if it disputed none."""
    disputed = find(store, Check, Check.at(confirmed.disputes)) if confirmed.disputes else None
    return [disputed.but(overruled_by=confirmed.id)] if disputed else []


def _facts_of(found: Confirmation) -> Facts:
    facts = {
        "finding_opened": found.opened.id if found.opened else "",
        "finding_grew": ",".join(finding.id for finding in found.grown),
    }
    return {name: value for name, value in facts.items() if value}


def _dismiss(backend: Backend, check: Check, view: View | None, answer: Answer) -> Effect:
    # Dismissing a photo that could not be compared inspects nothing: the view stays due.
    if view is None or not check.usable or check.as_baseline or check.report:
        return Effect(check, view)
    view = _mark_inspected(view, check)
    if not answer.add_reference:
        return Effect(check, view)
    if obstacle := next_baseline.why_cannot_join(backend.store, check, view):
        return Effect(check, view, facts={"baseline_stays": obstacle})
    return _with_baseline(Effect(check, view), next_baseline.with_reference(backend, check, view))


def _new_baseline(backend: Backend, check: Check, view: View, review: Review | None) -> Effect:
    """The photo as the baseline and the anchor. It is provisional unless a reviewer sent it or accepted it."""
    chosen = check.as_baseline and not check.undated  # else nobody knows that it is the newest photo
    accepted_by = check.sender if chosen else ""
    if review and review.answer:
        accepted_by = review.answer.person
    view = _mark_inspected(view, check).but(provisional=not accepted_by, accepted_by=accepted_by)
    check = check.but(outcome=Outcome.BASELINE)
    if check.closes:
        return _close_finding(backend, check, view, review)
    view = view.but(asks_about_damage=True)
    origin = Origin.REPLACED if view.baseline else Origin.FIRST_PHOTO
    return _with_baseline(Effect(check, view), next_baseline.with_new_anchor(backend, check, view, origin))


def _close_finding(backend: Backend, check: Check, view: View, review: Review | None) -> Effect:
    repair = repairs.repair_by(backend, check, view, review.answer if review else None)
    found = repairs.damage_elsewhere(backend, check, view, review)
    facts = {**_facts_of(found), "finding_closed": check.closes} if repair.records else _facts_of(found)
    check = check.but(finding_id=found.findings[0].id if found.findings else "")
    effect = Effect(check, view, (*repair.records, *found.findings), facts, resumes=repair.settled_ids)
    return _with_baseline(effect, next_baseline.with_new_anchor(backend, check, view, Origin.REPAIRED, found.marks))


def _with_baseline(effect: Effect, successor: NextBaseline) -> Effect:
    """The effect, with a new baseline added to its records and its facts."""
    baseline = successor.baseline
    facts = {**effect.facts, "baseline_written": baseline.number, "origin": baseline.origin.value}
    if next_baseline.lost_the_anchor(effect.check):
        facts["anchor_moved"] = True
    if effect.view and (lost := len(effect.view.zones) - len(successor.view.zones)):
        facts["zones_dropped"] = lost
    check, records = effect.check.but(new_baseline=baseline.number), (*effect.records, *successor.records)
    return replace(effect, check=check, view=successor.view, records=records, facts=facts)


def _mark_inspected(view: View, check: Check) -> View:
    if check.undated:
        return view
    return view.but(
        inspected_at=max(view.inspected_at or check.captured_at, check.captured_at),
        last_photo_sha256=check.photo.sha256 if check.photo else "",
    )


_SHIFT_METRICS = ("contrast_shift", "colour_shift", "heat_levels", "heat_change_k")
_INSPECTING_OUTCOMES = (Outcome.UNCHANGED, Outcome.LOGGED, Outcome.CONFIRMED, Outcome.DISMISSED)


def wear_seen(store: Store, check: Check, view: View) -> Wear | None:
    """How far the photo is from the anchor. None if the check inspected nothing."""
    basis, placement = check.basis, check.comparison and check.comparison.photo_to_baseline
    if not (basis and basis.baseline and placement and check.usable and view.on_rounds):
        return None
    if check.outcome not in _INSPECTING_OUTCOMES or check.as_baseline or check.report:
        return None
    moved_on = basis.baseline != basis.anchor
    marks = baseline_of(store, view, basis.baseline).marks if moved_on else ()
    outlines = [transform_outline(mark.outline, inverse(placement)) for mark in marks if mark.finding_id]
    if check.outcome is not Outcome.DISMISSED:
        outlines += [region.outline for region in check.regions]
    return Wear(
        subject_id=view.subject_id,
        view_id=view.id,
        anchor=basis.anchor,
        check_id=check.id,
        captured_at=check.captured_at,
        changed_share=round(joint_area(outlines), 5),
        fading=_fading(check, "anchor." if moved_on else ""),
    )


def _fading(check: Check, prefix: str) -> float | None:
    """The largest even shift in the check's decisions, as a share of the threshold that raises a doubt."""
    metrics = {prefix + name for name in _SHIFT_METRICS}
    shifts = (each for each in check.decisions if each.metric in metrics and each.branch in ("clear", "suspect"))
    shares = [round(each.value / each.threshold, 3) for each in shifts if each.value is not None and each.threshold]
    return max(shares, default=None)
