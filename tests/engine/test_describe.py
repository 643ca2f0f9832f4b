"""These changes are drawn by other code than the training's. The scorer is left out, so that it can be retrained."""

import cv2
import numpy as np
import pytest

from relook import Kind, Policy, Severity
from relook.engine.describe import describe
from relook.engine.settings import Settings
from relook.policy.ledger import Ledger
from relook.results import Role
from relook.vision.arrays import pixel_grid
from relook.vision.overlay import lay
from relook.vision.registration import register
from tests.support.scenes import picture

SIZE = (640, 480)


def wall():
    return cv2.resize(picture(1), SIZE) // 2 + 70


def blank():
    return np.zeros(SIZE[::-1], np.uint8)


def crack():
    across = np.arange(120, 520, 9)
    down = 240 + np.cumsum(np.random.default_rng(3).normal(1, 6, len(across)))
    mask = cv2.polylines(blank(), [np.column_stack([across, down]).astype(np.int32)], False, 1, 2)
    return np.where(mask[..., None], np.uint8(30), wall()), mask


def scratch():
    mask = cv2.line(blank(), (200, 150), (330, 230), 1, 2)
    return np.where(mask[..., None], np.uint8(245), wall()), mask


def spot():
    mask = cv2.circle(blank(), (300, 200), 5, 1, -1)
    return np.where(mask[..., None], np.uint8(35), wall()), mask


def crate(width=90, height=60):
    mask = cv2.rectangle(blank(), (200, 150), (200 + width, 150 + height), 1, -1)
    paint = np.full((*mask.shape, 3), (170, 60, 20), np.uint8)
    paint[170:180] = 235
    return np.where(mask[..., None], paint, wall()), mask


def described(baseline, photo, rough, ledger=None, **settings):
    pair = register(lay(photo, baseline, pixel_grid(SIZE) + np.float32(0.4)))
    return describe(pair, rough, Role.WATCH, Settings(**settings), ledger or Ledger())


def roughly(mask):
    squares = cv2.dilate(mask, np.ones((7, 7), np.uint8))[2::4, 2::4]
    return cv2.resize(squares, SIZE, interpolation=cv2.INTER_NEAREST)


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize(
    ("draw", "kind"), [(crack, Kind.CRACK), (scratch, Kind.SCRATCH), (spot, Kind.SPOT), (crate, Kind.FOREIGN_OBJECT)]
)
def test_a_change_is_named_and_outlined_to_the_pixel(draw, kind):
    photo, truth = draw()
    found = described(wall(), photo, roughly(truth))
    assert found.kind is kind
    assert iou(found.mask, truth) > max(0.7, iou(roughly(truth), truth))


def test_what_was_there_and_is_gone_is_a_missing_part():
    baseline, truth = crate()
    found = described(baseline, wall(), roughly(truth))
    assert (found.kind, found.severity) == (Kind.MISSING_PART, Severity.HIGH)


def test_a_large_object_keeps_its_whole_outline():
    photo, truth = crate(300, 220)
    assert iou(described(wall(), photo, roughly(truth)).mask, truth) > 0.9


def test_where_only_a_fragment_can_be_traced_the_rough_region_stands():
    rough, ledger = cv2.rectangle(blank(), (100, 188), (420, 211), 1, -1), Ledger()
    found = described(wall(), spot()[0], rough, ledger)
    assert np.array_equal(found.mask, rough)
    assert (ledger.decisions[0].metric, ledger.decisions[0].branch) == ("traced_share", "rough")


@pytest.mark.parametrize("place", [np.s_[:1, :1], np.s_[-3:, -3:], np.s_[:, :4], np.s_[:, :], np.s_[::479, ::639]])
def test_any_rough_region_gets_a_mask_and_is_not_logged_away(place):
    rough = blank()
    rough[place] = 1
    found = described(wall(), wall(), rough)
    assert found.mask.any()
    assert found.severity is not Severity.LOW


def test_a_subject_can_demand_more_confidence():
    photo, truth = crate()
    policy = Policy.model_validate({"kinds": {"min_confidence": 1}})
    assert described(wall(), photo, roughly(truth), policy=policy).kind is Kind.OTHER


def test_a_broken_crack_is_one_piece_and_stays_thin():
    photo, truth = crack()
    rough = roughly(truth)
    photo[:, 300:340], rough[:, 300:340] = wall()[:, 300:340], 0
    mask = described(wall(), photo, rough).mask
    assert cv2.connectedComponents(mask)[0] == 2
    assert mask.sum() < 1.5 * truth.sum()
