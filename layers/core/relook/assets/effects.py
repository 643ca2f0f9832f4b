"""What each way of ending does to a view, its baseline and its findings. Nothing here saves; Record does."""

from dataclasses import replace

from relook.assets import next_baseline
from relook.assets.growth import confirmation
from relook.assets.next_baseline import NextBaseline
from relook.assets.records import Finding, FindingStatus, Wear
from relook.checks.geometry import inverse, joint_area, transform_outline
from relook.checks.lookup import baseline_of
from relook.checks.records.baselines import Origin
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.reviews import Answer, Question, Review
from relook.checks.records.subjects import View
from relook.checks.routes import Branch
from relook.checks.rules import Effect
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import load


def effect_of(backend: Backend, check: Check, view: View | None) -> Effect:
    effect = _by_branch(backend, check, view)
    wear = wear_seen(backend.store, effect.check, view) if view else None
    return replace(effect, records=(*effect.records, wear)) if wear else effect


def _by_branch(backend: Backend, check: Check, view: View | None) -> Effect:
    match check.events[-1].branch:
        case Branch.SENT_BACK:
            return Effect(check.but(outcome=Outcome.SENT_BACK), view)
        case Branch.ANSWERED:
            return Effect(check.but(outcome=Outcome.FOLLOWED_UP), view)
        case Branch.SAME if view:
            return Effect(check.but(outcome=Outcome.UNCHANGED), _inspected(view, check))
        case Branch.MINOR if check.loaded == "earlier":  # however grave, it is left to the later photo to ask
            return Effect(check.but(outcome=Outcome.LOGGED), view)
        case Branch.MINOR if view:
            return Effect(check.but(outcome=Outcome.LOGGED), _inspected(view, check))
        case Branch.BASELINE if view:
            chosen = check.as_baseline and not check.undated  # else nobody knows that it is the newest photo
            return _new_baseline(backend, check, view, accepted_by=check.sender if chosen else "")
        case Branch.DECIDED:
            return _decided(backend, check, view, load(backend.store, Review, Review.at(check.id)))
    raise RuntimeError(f"check {check.id} came to Record by {check.events[-1].branch}")


def _decided(backend: Backend, check: Check, view: View | None, review: Review) -> Effect:
    answer = review.answer
    assert answer
    if not answer.confirmed:
        return _dismissed(backend, check.but(outcome=Outcome.DISMISSED), view, answer)
    assert view
    if review.question is Question.BASELINE:
        return _new_baseline(backend, check, view, accepted_by=answer.person)
    return _confirmed(backend, check, _inspected(view, check), review, answer)


def _confirmed(backend: Backend, check: Check, view: View, review: Review, answer: Answer) -> Effect:
    obstacle = next_baseline.why_cannot_extend(backend, check, view)
    found = confirmation(backend, check, view, review, marking=not obstacle)
    findings = (*filter(None, [found.opened]), *found.grown)
    facts = {
        "finding_opened": found.opened.id if found.opened else "",
        "finding_grew": ",".join(finding.id for finding in found.grown),
        "baseline_stays": obstacle,
    }
    check = check.but(outcome=Outcome.CONFIRMED, finding_id=findings[0].id)
    effect = Effect(check, view, findings, {name: value for name, value in facts.items() if value})
    if obstacle:
        return effect
    accepted = view.but(provisional=False, accepted_by=answer.person)
    return _with(effect, next_baseline.with_finding(backend, check, accepted, found.marks))


def _dismissed(backend: Backend, check: Check, view: View | None, answer: Answer) -> Effect:
    # Dismissing a photo that could not be compared inspects nothing: the view stays due.
    if view is None or not check.usable or check.as_baseline:
        return Effect(check, view)
    view = _inspected(view, check)
    if not answer.add_reference:
        return Effect(check, view)
    if obstacle := next_baseline.why_cannot_extend(backend, check, view):
        return Effect(check, view, facts={"baseline_stays": obstacle})
    return _with(Effect(check, view), next_baseline.with_reference(backend, check, view))


def _new_baseline(backend: Backend, check: Check, view: View, accepted_by: str) -> Effect:
    view = _inspected(view, check).but(provisional=not accepted_by, accepted_by=accepted_by)
    effect = Effect(check.but(outcome=Outcome.BASELINE), view)
    origin = Origin.REPLACED if view.baseline else Origin.FIRST_PHOTO
    if check.closes:
        origin = Origin.REPAIRED
        finding = load(backend.store, Finding, Finding.at(check.subject_id, check.closes))
        if not finding.closure:
            closed = finding.updated(FindingStatus.CLOSED, accepted_by, backend.now(), check_id=check.id)
            effect = replace(effect, records=(closed,), facts={"finding_closed": finding.id})
    return _with(effect, next_baseline.with_new_anchor(backend, check, view, origin))


def _with(effect: Effect, successor: NextBaseline) -> Effect:
    baseline = successor.baseline
    facts = {**effect.facts, "baseline_written": baseline.number, "origin": baseline.origin.value}
    if next_baseline.lost_the_anchor(effect.check):
        facts["anchor_moved"] = True
    if effect.view and (lost := len(effect.view.zones) - len(successor.view.zones)):
        facts["zones_dropped"] = lost
    records = (*effect.records, baseline, *filter(None, [successor.descriptor]))
    return Effect(effect.check.but(new_baseline=baseline.number), successor.view, records, facts)


def _inspected(view: View, check: Check) -> View:
    if check.undated:
        return view
    return view.but(
        inspected_at=max(view.inspected_at or check.captured_at, check.captured_at),
        last_photo_sha256=check.photo.sha256 if check.photo else "",
    )


_SHIFTS = ("contrast_shift", "colour_shift", "heat_levels")
_INSPECTED = (Outcome.UNCHANGED, Outcome.LOGGED, Outcome.CONFIRMED, Outcome.DISMISSED)


def wear_seen(store: Store, check: Check, view: View) -> Wear | None:
    basis, placement = check.basis, check.comparison and check.comparison.photo_to_baseline
    if not (basis and basis.baseline and placement and check.usable and view.on_rounds):
        return None
    if check.outcome not in _INSPECTED or check.as_baseline:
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
    metrics = {prefix + name for name in _SHIFTS}
    first_bars = (each for each in check.decisions if each.metric in metrics and each.branch in ("clear", "suspect"))
    shares = [round(each.value / each.threshold, 3) for each in first_bars if each.value is not None and each.threshold]
    return max(shares, default=None)
