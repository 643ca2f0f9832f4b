import cv2
import numpy as np
import pytest

import relook
from relook.policy.alignment import AlignmentPolicy, is_plausible
from relook.policy.ledger import Ledger
from relook.vision.geometry import shape_of
from tests.support.scenes import picture, shot


def grainy(image, seed):
    return (image + np.random.default_rng(seed).normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8)


def tiles(seed, shift, missing=None):
    """Rows of identical bolts on identical tiles, with a little of the surroundings at the left."""
    wall = np.full((600, 800, 3), 170, np.uint8)
    for x in range(0, 800, 50):
        for y in range(0, 600, 50):
            cv2.rectangle(wall, (x + 2, y + 2), (x + 47, y + 47), (110, 70, 50), -1)
            if (x, y) != missing:
                cv2.circle(wall, (x + 25, y + 25), 9, (215, 215, 215), -1, cv2.LINE_AA)
    wall[90:510, :200] = picture(1)[:, :200]
    return grainy(cv2.GaussianBlur(wall, (0, 0), 0.6)[90:510, 60 + shift : 620 + shift], seed)


def branches(result):
    return [(each.metric, each.branch) for each in result.decisions]


def test_two_blank_walls_are_never_the_same():
    result = relook.compare(*(grainy(np.full((480, 640, 3), 150.0), seed) for seed in (1, 2)))
    assert (result.verdict, result.reason) == ("retake", "baseline_featureless")
    assert "edge" in result.message


def test_a_blank_photo_of_a_good_baseline_is_sent_back():
    assert relook.compare(shot(1), grainy(np.full((420, 560, 3), 150.0), 1)).verdict == "retake"


def test_three_marks_in_common_are_no_match():
    walls = [picture(1, place=place) for place in (1, 2)]
    for x, y in ((100, 100), (400, 150), (250, 330)):
        walls[1][y : y + 24, x : x + 24] = walls[0][y : y + 24, x : x + 24]
    assert relook.compare(*walls).verdict == "different"


def test_a_mirror_image_is_named():
    result = relook.compare(picture(1), picture(2)[:, ::-1])
    assert (result.verdict, result.reason) == ("different", "mirrored")


@pytest.mark.parametrize(
    "homography",
    [
        np.zeros((3, 3)),
        [[-1, 0, 640], [0, 1, 0], [0, 0, 1]],
        [[1, 0, -300], [0, 1, -200], [0.004, 0, -1]],
        np.diag([4, 1, 1]),
    ],
    ids=["singular", "mirrored", "folded", "stretched"],
)
def test_an_impossible_fit_is_rejected(homography):
    assert not is_plausible(
        "orb", shape_of(np.array(homography, float), (640, 480), (640, 480)), AlignmentPolicy(), Ledger()
    )


def test_an_easy_pair_stops_at_the_cheapest_method():
    assert not any(each.metric.startswith(("sift", "shift")) for each in relook.compare(shot(1), shot(2)).decisions)


def test_a_turned_cropped_and_dimmed_shot_aligns_and_reports_what_it_lost():
    turned = cv2.warpAffine(picture(2), cv2.getRotationMatrix2D((280, 210), 5, 1.11), (560, 420))
    result = relook.compare(picture(1), (turned * 0.75).astype(np.uint8))
    assert result.verdict == "same"
    assert 0.7 < result.compared_share < 0.85


@pytest.mark.parametrize("quarter_turns", [1, 2])
def test_the_phone_may_be_held_another_way(quarter_turns):
    assert relook.compare(picture(1), np.rot90(picture(2), quarter_turns)).verdict == "same"


@pytest.mark.parametrize(
    ("crop", "way"), [(np.s_[:, :330], "to the right"), (np.s_[180:], "up"), (np.s_[60:360, 80:480], "Step back.")]
)
def test_a_badly_framed_shot_is_told_which_way_to_go(crop, way):
    result = relook.compare(picture(1), picture(2)[crop])
    assert (result.verdict, result.reason) == ("retake", "out_of_frame")
    assert way in result.message


def test_a_refinement_that_fails_leaves_the_coarse_fit(monkeypatch):
    monkeypatch.setattr("relook.engine.align.merged_positions", lambda overlays: overlays[0].positions_xy[::-1].copy())
    result = relook.compare(
        shot(1), shot(2), policy={"alignment": {"settled_agreement": 1.1, "settled_resting_share": 1.1}}
    )
    assert result.verdict == "same"
    assert ("refinement_gain", "coarse_fit_stands") in branches(result)


@pytest.mark.parametrize("shift", [0, 24, 50])
def test_a_repeating_pattern_neither_slips_nor_hides_a_missing_bolt(shift):
    unchanged = relook.compare(tiles(1, 0), tiles(2, shift))
    assert unchanged.verdict == "same"
    assert unchanged.photo_to_baseline[2] == pytest.approx(shift / 560, abs=0.01)
    result = relook.compare(tiles(1, 0), tiles(2, shift, missing=(400, 300)))
    assert result.verdict == "changed"
    x0, y0, x1, y1 = result.regions[0].box
    assert x0 < (365 - shift) / 560 < x1
    assert y0 < 235 / 420 < y1
