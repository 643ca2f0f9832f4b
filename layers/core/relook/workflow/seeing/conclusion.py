"""Saving what a look found: the marked picture, the trace's event, and what it means for a waiting first shot."""

import hashlib
from dataclasses import replace

import relook
from relook.advisor.errors import NoAnswer
from relook.advisor.pictures import save_pictures
from relook.backends import Backend
from relook.faces import blur_faces
from relook.marks import draw_panels
from relook.photos import encode_jpeg
from relook.records.base import Record, load, save
from relook.records.checks import Check, Status, without_decisions
from relook.records.geometry import IDENTITY, chained
from relook.records.proofs import Opinion
from relook.records.stages import Branch
from relook.records.traces import Facts
from relook.results import Comparison
from relook.vision.networks import weights_name
from relook.workflow.consulting import has_model
from relook.workflow.lookup import view_of
from relook.workflow.progress import advanced
from relook.workflow.seeing.anchor import anchor_settings
from relook.workflow.seeing.case import Case
from relook.workflow.seeing.catalogue import described
from relook.workflow.seeing.exhibits import exhibits, worth_an_opinion
from relook.workflow.seeing.looks import Look

_BUILT_ON = (Branch.CLOSER, Branch.UNSURE)  # a later look takes the whole comparison
_ANSWERS = (Branch.SAME, Branch.MINOR, Branch.REVIEW)


def conclude(backend: Backend, case: Case, look: Look, *along: Record) -> Branch:
    """`along` is saved in the same write."""
    check, view = case.check, view_of(backend.store, case.check)
    if view.baseline != case.basis.baseline and not check.proof:  # a job that goes back starts from an older one
        save(backend.store, advanced(backend, check, Branch.SUPERSEDED, look.decisions, _facts(case, look)))
        return Branch.SUPERSEDED

    check = _with_look(backend, case, look)
    if look.branch is Branch.REVIEW and worth_an_opinion(case, look) and has_model(backend):
        check = _with_exhibits(backend, case, look, check)
    branch = Branch.CONSULT if check.exhibits_key else look.branch

    others = list(along)
    # In a job the model may yet send the photo back, and that counts among the refusals in a row.
    undecided = look.branch in (Branch.REFUSED, Branch.CLOSER) or (check.proof and branch is Branch.CONSULT)
    if view.refusals and not undecided:
        others.append(view.but(refusals=0))
    first = _waiting_first_shot(backend, check) if look.branch in _ANSWERS else None
    if first:
        others.append(_followed_up(backend, first, case))
    save(backend.store, advanced(backend, check, branch, look.decisions, _facts(case, look)), *others)
    if first:
        backend.runner.start(first.id)
    if branch in _BUILT_ON:
        case.library.set_aside(check.id)
    return branch


def _waiting_first_shot(backend: Backend, check: Check) -> Check | None:
    first = load(backend.store, Check, Check.at(check.second_to)) if check.second_to else None
    return first if first and first.status is Status.AWAITING_SHOT else None


def _followed_up(backend: Backend, first: Check, second: Case) -> Check:
    """A shot that was judged by itself, as after a change of baseline, may not even show the place in doubt."""
    if second.basis.first_shot is None:
        return advanced(backend, first, Branch.REVIEW, facts={"why": "its second shot could not be held against it"})
    answered = first.but(second_shot=second.check.id)
    return advanced(backend, answered, Branch.ANSWERED, facts={"second_shot": second.check.id})


def _with_look(backend: Backend, case: Case, look: Look) -> Check:
    comparison = look.comparison
    drawn = comparison and comparison.regions and look.branch is not Branch.CLOSER
    findable = look.branch in (Branch.BASELINE, Branch.REVIEW) and not look.proof
    return case.check.but(
        comparison=without_decisions(comparison) if comparison and look.branch not in _BUILT_ON else comparison,
        refusal=look.refusal,
        proof=look.proof,
        opinion=None,
        marked_key=_store_marked(backend, case, comparison, drift=look.drift) if comparison and drawn else "",
        description=described(case.evidence) if findable else None,
    )


def _with_exhibits(backend: Backend, case: Case, look: Look, check: Check) -> Check:
    try:
        pictures = exhibits(case, look)
    except NoAnswer as unblurred:
        return check.but(opinion=Opinion(reason=str(unblurred)))
    key = f"exhibits/{case.stored.name}"
    save_pictures(backend.blobs, key, pictures)
    return check.but(exhibits_key=key)


def _store_marked(backend: Backend, case: Case, comparison: Comparison, *, drift: bool) -> str:
    before, zones = case.baseline, case.settings.zones
    if drift:
        to_anchor = chained(comparison.photo_to_baseline or IDENTITY, case.baseline.to_anchor)
        comparison = replace(comparison, photo_to_baseline=to_anchor)
        before, zones = case.anchor, anchor_settings(case).zones
    pair = blur_faces(case.library.photo(before.references[0]).working), blur_faces(case.evidence.working)
    jpeg = encode_jpeg(draw_panels(*pair, comparison, zones))
    key = f"pictures/{case.check.id}-marked-{hashlib.sha256(jpeg).hexdigest()[:12]}.jpg"
    backend.blobs.put(key, jpeg)
    return key


def _facts(case: Case, look: Look) -> Facts:
    basis = case.basis
    facts: dict[str, str | int] = {
        "version": relook.__version__,
        "weights": weights_name(),
        "baseline": basis.baseline,
        "settings": basis.snapshot,
    }
    if look.anchor:
        facts |= {"anchor": basis.anchor, "anchor_showed": look.anchor}
    if basis.first_shot:
        facts["first_shot"] = basis.first_shot.check_id
    if look.proof:
        facts |= {"step": look.proof.step, "claim": look.proof.claim, "work": look.proof.work.value}
    return facts
