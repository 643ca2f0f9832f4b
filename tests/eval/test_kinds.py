import numpy as np
import pytest

from eval.accuracy.kinds import Confusion, KindTally, Trial, grade
from eval.training.planting import Planted, plant_drawn
from relook import Kind, Region, Severity
from tests.support.scenes import picture


def tally(named, not_found=0, sources=12):
    return KindTally(sources=sources, not_found=not_found, named=named, low=0, outlined=0, iou_sum=0)


def region(kind, left, right):
    outline = ((left, 0.205), (right, 0.205), (right, 0.395), (left, 0.395))
    return Region((left, 0.2, right, 0.4), outline, 1, kind, Severity.HIGH, outline)


def test_f1_counts_other_against_recall_and_what_was_not_found_apart():
    rust, stain = tally({Kind.RUST: 6, Kind.OTHER: 2}, not_found=4), tally({Kind.STAIN: 2, Kind.RUST: 2}, sources=3)
    scored = Confusion(by_kind={Kind.RUST: rust, Kind.STAIN: stain})
    assert scored.macro_f1() == pytest.approx((12 / 16 + 4 / 6) / 2)
    assert scored.macro_f1(counting_not_found=True) == pytest.approx((12 / 20 + 4 / 6) / 2)
    assert set(Kind) - set(scored.too_few) == {Kind.RUST, Kind.OTHER}


def test_a_change_is_graded_by_the_regions_that_touch_it():
    truth = np.zeros((100, 100), np.uint8)
    truth[20:40, 10:50] = 1
    trial = Trial("", b"", b"", Planted(Kind.RUST, truth))
    elsewhere, corner, most = (
        region(Kind.SPOT, 0.7, 0.9),
        region(Kind.STAIN, 0.105, 0.195),
        region(Kind.RUST, 0.305, 0.495),
    )
    outcome = grade(trial, [elsewhere, corner, most])
    assert (outcome.region, outcome.iou) == (most, 0.75)
    assert grade(trial, [elsewhere]).region is None


@pytest.mark.parametrize("kind", Kind)
def test_a_planted_defect_lies_where_its_mask_says(kind):
    rng, clean = np.random.default_rng(0), picture(1)
    for _ in range(12):
        baseline, photo = clean.copy(), clean.copy()
        if planted := plant_drawn(rng, kind, baseline, photo, np.s_[100:300, 100:300], [picture(2)], 120):
            painted, untouched = (baseline, photo) if planted.in_baseline else (photo, baseline)
            assert np.array_equal(untouched, clean)
            assert np.abs(painted.astype(int) - clean)[planted.mask > 0].mean() > 12
            return
    pytest.fail("every try came out too faint")
