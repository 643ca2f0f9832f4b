"""Judging a job's photo, and cutting the crops that a model sees of it. It loads OpenCV."""

from functools import partial

from relook.checks.geometry import bounds
from relook.checks.judging import CheckInputs, Judgement
from relook.checks.records.proofs import Purpose
from relook.checks.routes import Branch
from relook.jobs.verify_step import Seen, see_first_photo, see_step, warp_onto
from relook.model import crops
from relook.model.pictures import Picture
from relook.policy.ledger import Ledger
from relook.results import Box, Comparison, Role


def judge(inputs: CheckInputs) -> Judgement:
    """Pixels can refuse a job's photo but cannot pass it: a model or a person must confirm the step's claim."""
    proof, ledger = inputs.check.proof, Ledger()
    assert proof
    if refusal := inputs.refusal_as_resent(ledger):
        seen = Seen(proof, refusal=refusal)
    elif inputs.basis.baseline:
        seen = see_step(inputs.prepared, inputs.photo, proof, inputs.settings, ledger)
    else:
        seen = see_first_photo(inputs.photo, proof, inputs.settings, ledger)
    return Judgement(
        Branch.REFUSED if seen.refusal else Branch.REVIEW,
        tuple(ledger.decisions),
        seen.comparison,
        seen.refusal,
        facts={"step": proof.step, "claim": proof.claim, "work": seen.proof.work.value},
        proof=seen.proof,
        # A disturbed keep zone stops the job whatever a model would say.
        model_crops=None if seen.proof.disturbed else partial(_model_crops, inputs, seen),
    )


def _model_crops(inputs: CheckInputs, seen: Seen) -> tuple[Picture, ...]:
    after = inputs.photo.working
    if seen.proof.purpose is Purpose.FIRST_PHOTO:
        return crops.photo_pictures(after)
    before = inputs.library.photo(inputs.baseline.references[0]).working
    assert seen.comparison
    if seen.comparison.photo_to_baseline is None:
        return crops.unaligned_pictures(before, after)
    aligned = warp_onto(before, after, seen.comparison.photo_to_baseline)
    return crops.step_pictures(before, aligned, _work_box(inputs, seen.comparison))


def _work_box(inputs: CheckInputs, comparison: Comparison) -> Box:
    """The box around the work zones or, where none is drawn, around what changed."""
    drawn = [point for zone in inputs.settings.zones if zone.role is Role.WORK for point in zone.polygon]
    changed = [point for region in comparison.regions for point in region.baseline_outline]
    return bounds(tuple(drawn or changed or [(0, 0), (1, 1)]))
