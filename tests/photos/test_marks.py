from dataclasses import replace

import cv2
import numpy as np
import pytest

from relook import Comparison, Kind, Region, Severity, Verdict, Zone
from relook.photos.marks import draw_marked, draw_panels

WALL, CRACK = (171, 172, 173), (1, 2, 3)
IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1)


def region(x0, y0, x1, y1):
    outline = ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
    return Region((x0, y0, x1, y1), outline, 0.9, Kind.CRACK, Severity.HIGH, outline)


def comparison(*regions, verdict=Verdict.CHANGED):
    return Comparison(verdict, "reason", "A message.", regions, (), 1.0, (1024, 768), IDENTITY)


def wall(width=1024, height=768):
    return np.full((height, width, 3), WALL, np.uint8)


def count(image, colour):
    return cv2.countNonZero(cv2.inRange(image, colour, colour))


def wall_left_on_each_side(marked):
    return np.array([count(half, WALL) for half in np.hsplit(marked, 2)])


def test_a_hairline_stays_whole_under_its_own_mark_a_neighbours_and_a_zone_border():
    photo = wall()
    photo[384, 205:819] = CRACK
    zone = Zone(polygon=((0.1, 0.5), (0.9, 0.5), (0.5, 0.9)))
    regions = region(0.2, 0.5, 0.8, 0.501), region(0.4, 0.515, 0.5, 0.56)
    assert count(draw_marked(wall(), photo, comparison(*regions), [zone]), CRACK) == 614


def test_each_side_is_marked_at_its_own_outline():
    small, large = region(0.4, 0.4, 0.45, 0.45), region(0.1, 0.1, 0.9, 0.9)
    marked = draw_marked(wall(), wall(), comparison(replace(small, baseline_outline=large.outline)))
    before, after = wall_left_on_each_side(marked)
    assert before < after < 1024 * 768


def test_a_doubtful_region_is_dashed_beside_a_solid_sure_one():
    sure, doubtful = region(0.1, 0.2, 0.4, 0.8), replace(region(0.6, 0.2, 0.9, 0.8), doubtful=True)
    after = np.hsplit(draw_panels(wall(), wall(), comparison(sure, doubtful)), 2)[1]
    with_sure, with_doubtful = wall_left_on_each_side(after[:, -1024:])
    assert with_sure + 1000 < with_doubtful < 512 * 768 - 8000


@pytest.mark.parametrize(("homography", "on_photo"), [(IDENTITY, True), (None, False)])
def test_zones_are_carried_onto_the_photo_only_if_it_was_aligned(homography, on_photo):
    result = replace(comparison(), photo_to_baseline=homography)
    marked = draw_marked(wall(), wall(), result, [Zone(polygon=((0.1, 0.1), (0.9, 0.1), (0.5, 0.9)))])
    assert (wall_left_on_each_side(marked) < 1024 * 768).tolist() == [True, on_photo]


@pytest.mark.parametrize("size", [(1, 1), (32, 24), (1024, 8), (8, 1024), (768, 1024)])
@pytest.mark.parametrize("verdict", Verdict)
def test_any_shape_and_any_regions_are_drawn_and_the_inputs_are_left_alone(size, verdict):
    baseline, photo = wall(), wall(*size)
    regions = [
        region(0, 0, 1, 1),
        replace(region(-3, -3, -2, -2), zone="東の壁\nnorth"),
        *[region(0.9, 0.9, 1, 1)] * 20,
    ]
    marked = draw_marked(baseline, photo, comparison(*regions, verdict=verdict))
    assert marked.shape[1] > 1024
    assert (baseline == WALL).all()
    assert (photo == WALL).all()
