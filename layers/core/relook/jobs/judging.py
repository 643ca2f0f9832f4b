"""Judging a job's photo, and cutting the crops that a model sees of it. It loads OpenCV."""

from dataclasses import replace
from functools import partial

from relook.checks.geometry import bounds
from relook.checks.judging import CheckInputs, Judgement
from relook.checks.records.proofs import Purpose
from relook.checks.routes import Branch
from relook.jobs.carrying import carry_places
from relook.jobs.verify_step import PhotoResult, check_first_photo, check_step_photo, warp_onto
from relook.model import crops
from relook.model.pictures import Picture
from relook.policy.ledger import Ledger
from relook.results import Box, Comparison, Role


def judge(inputs: CheckInputs) -> Judgement:
    """Refuses a job's photo, or sends it on to a model or a person. Pixels alone cannot confirm a step's claim."""
    proof, ledger = inputs.check.proof, Ledger()
    assert proof
    if refusal := inputs.refusal_as_resent(ledger):
        result = PhotoResult(proof, refusal=refusal)
    elif inputs.basis.baseline:
        result = check_step_photo(inputs.prepared, inputs.photo, proof, inputs.settings, ledger)
    else:
        result = _with_places(inputs, check_first_photo(inputs.photo, proof, inputs.settings, ledger), ledger)
    is_before_photo = proof.sign_off and proof.purpose is Purpose.FIRST_PHOTO  # it waits for nobody
    accepted = Branch.BASELINE if is_before_photo else Branch.REVIEW
    return Judgement(
        Branch.REFUSED if result.refusal else accepted,
        tuple(ledger.decisions),
        result.comparison,
        result.refusal,
        facts={"step": proof.step, "claim": proof.claim, "work": result.proof.work.value},
        proof=result.proof,
        # A disturbed keep zone stops the job whatever a model would say.
        model_crops=None if result.proof.disturbed else partial(_model_crops, inputs, result),
    )


def _with_places(inputs: CheckInputs, first: PhotoResult, ledger: Ledger) -> PhotoResult:
    """The result for a first photo, with the places that its template's reference photo gives it."""
    reference = first.proof.reference
    if first.refusal or not (reference and reference.places):
        return first
    carried = carry_places(inputs.library.blobs, reference, inputs.photo, inputs.settings, ledger)
    return replace(first, proof=first.proof.but(carried=carried))


def _model_crops(inputs: CheckInputs, result: PhotoResult) -> tuple[Picture, ...]:
    after = inputs.photo.working
    if result.proof.purpose is Purpose.FIRST_PHOTO:
        return crops.photo_pictures(after)
    before = inputs.library.photo(inputs.baseline.references[0]).working
    assert result.comparison
    if result.comparison.photo_to_baseline is None:
        return crops.unaligned_pictures(before, after)
    aligned = warp_onto(before, after, result.comparison.photo_to_baseline)
    return crops.step_pictures(before, aligned, _work_box(inputs, result.comparison))


def _work_box(inputs: CheckInputs, comparison: Comparison) -> Box:
    """The box around the work zones or, where none is drawn, around what changed."""
    drawn = [point for zone in inputs.settings.zones if zone.role is Role.WORK for point in zone.polygon]
    changed = [point for region in comparison.regions for point in region.baseline_outline]
    return bounds(tuple(drawn or changed or [(0, 0), (1, 1)]))
