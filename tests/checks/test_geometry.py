import numpy as np
import pytest

from relook import Zone
from relook.checks.geometry import (
    IDENTITY,
    area_within,
    compose,
    corners,
    covered_share,
    inverse,
    joint_area,
    near,
    transform_outline,
    transform_zones,
)

SQUARE = corners((0.2, 0.2, 0.4, 0.4))
DIAGONAL = ((0.1, 0.1), (0.101, 0.1), (0.901, 0.9), (0.9, 0.9))


@pytest.mark.parametrize(
    ("outlines", "area"),
    [
        ([], 0),
        ([()], 0),
        ([SQUARE, SQUARE], 0.04),
        ([SQUARE, corners((0.3, 0.3, 0.5, 0.5))], 0.07),
        ([SQUARE, corners((0.25, 0.25, 0.3, 0.3))], 0.04),
        ([DIAGONAL], 0.0008),
    ],
)
def test_what_overlaps_counts_once(outlines, area):
    assert joint_area(outlines) == pytest.approx(area, rel=0.02)


def test_the_area_within_a_box_is_exact_however_thin():
    assert area_within(SQUARE, (0.3, 0, 0.3001, 1)) == pytest.approx(0.00002)
    assert area_within(SQUARE, (0.5, 0.5, 1, 1)) == 0


@pytest.mark.parametrize(
    ("one", "other", "is_near"),
    [
        ((), SQUARE, False),
        (corners((0.29, 0.29, 0.31, 0.31)), SQUARE, True),
        (corners((0.42, 0.25, 0.5, 0.3)), SQUARE, True),
        (corners((0.44, 0.25, 0.5, 0.3)), SQUARE, False),
        (corners((0.7, 0.2, 0.8, 0.3)), DIAGONAL, False),
        (corners((0.1, 0.5, 0.9, 0.51)), DIAGONAL, True),
    ],
)
def test_nearness_goes_by_the_outline_and_not_by_its_box(one, other, is_near):
    assert near(one, other, 0.03) is near(other, one, 0.03) is is_near


LARGE_SQUARE = ((0.2, 0.2), (0.6, 0.2), (0.6, 0.6), (0.2, 0.6))
TILT = (0.9, 0.05, 0.02, -0.03, 1.1, 0.01, 0.1, -0.05, 1.0)


def shift(right):
    return (1, 0, right, 0, 1, 0, 0, 0, 1)


def test_there_and_back_is_where_it_began():
    assert np.allclose(transform_outline(transform_outline(LARGE_SQUARE, TILT), inverse(TILT)), LARGE_SQUARE, atol=2e-4)
    assert np.allclose(compose(TILT, inverse(TILT)), IDENTITY)


def test_chaining_applies_the_first_first():
    assert np.allclose(
        transform_outline(LARGE_SQUARE, compose(TILT, shift(0.1))),
        transform_outline(transform_outline(LARGE_SQUARE, TILT), shift(0.1)),
        atol=2e-4,
    )


def test_the_sign_of_a_homography_does_not_matter():
    assert transform_outline(LARGE_SQUARE, tuple(-value for value in TILT)) == transform_outline(LARGE_SQUARE, TILT)


def test_an_outline_is_cut_at_the_frame():
    assert set(transform_outline(LARGE_SQUARE, shift(0.6))) == {(0.8, 0.2), (1, 0.2), (1, 0.6), (0.8, 0.6)}
    assert transform_outline(LARGE_SQUARE, shift(0.9)) == ()


def test_a_zone_that_leaves_the_frame_is_dropped():
    zones = [Zone(polygon=LARGE_SQUARE, role="critical", name="seam"), Zone(polygon=((0.9, 0), (1, 0), (1, 1)))]
    assert [(zone.role, zone.name) for zone in transform_zones(zones, shift(0.2))] == [("critical", "seam")]


@pytest.mark.parametrize(
    ("outlines", "share"),
    [([], 0), ([()], 0), ([LARGE_SQUARE], 0.5), ([LARGE_SQUARE, transform_outline(LARGE_SQUARE, shift(0.2))], 1)],
)
def test_covered_share(outlines, share):
    assert covered_share((0.4, 0.3, 0.8, 0.5), outlines, margin=0) == share
