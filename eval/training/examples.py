"""One training example: an unchanged pair, with light and changes laid on it, through the engine's own registration."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import lighting, scenes
from eval.training.changes import paint_square
from eval.training.lighting import on_another_day
from eval.training.scenes import SIDE_PX, SIZE, TrainingPhotos
from eval.training.shapes import log_uniform, one_of
from relook.vision.arrays import Floats, Grey, Image, Mask, grey, pixel_grid, resized, sample_mask, square
from relook.vision.overlay import Overlay
from relook.vision.registration import register
from relook.vision.scorer import SCORE_PX, Planes, evidence

# A label is 0 for unchanged, IGNORED, or the number of a change.
IGNORED = 255
LAST_CHANGE = 3
LABEL_SIDE = SIDE_PX // SCORE_PX
REAL_SHARE = 0.62
OTHER_DAY_SHARE = 0.45
# A fainter change is not planted, since it could not be told from noise, or from light.
FAINTEST_LEVELS = 14
FAINTEST_ON_ANOTHER_DAY = 19


@dataclass(frozen=True)
class Example:
    """What the scorer reads, and the label of each of its cells."""

    planes: Planes
    labels: Grey
    overlay: Overlay


def draw_example(rng: Generator, photos: TrainingPhotos) -> Example:
    if rng.random() < REAL_SHARE:
        weights = np.array([pair.weight for pair in photos.pairs])
        cutout = scenes.cut_from_pair(rng, photos.pairs[rng.choice(len(weights), p=weights / weights.sum())])
    else:
        cutout = scenes.build_from_layers(rng, photos.stills)
    channels = rng.permutation(3) if rng.random() < 0.25 else np.arange(3)
    photo, baseline = (np.ascontiguousarray(each[..., channels]) for each in (cutout.photo, cutout.baseline))
    if other_day := rng.random() < OTHER_DAY_SHARE + 0.2 * cutout.still:
        photo, baseline = (on_another_day(rng, each) if rng.random() < 0.8 else each for each in (photo, baseline))
    tiny_share = 0.04 if other_day else 0.5 if cutout.still else 0.1
    faintest_levels = FAINTEST_ON_ANOTHER_DAY if other_day else FAINTEST_LEVELS
    planted = []
    for _ in range(rng.choice(LAST_CHANGE + 1, p=[0.17, 0.3, 0.3, 0.23])):
        in_baseline = rng.random() < 0.27
        truth = _plant(rng, baseline if in_baseline else photo, photos, tiny_share, faintest_levels)
        planted.append((in_baseline, truth))
    if rng.random() < 0.75:
        photo, baseline = (lighting.vary_camera(rng, lighting.vary_light(rng, each)) for each in (photo, baseline))
    overlay = Overlay.of(photo, baseline, cutout.covered, cutout.positions_xy)
    pair = register(overlay)
    steady_xy = pixel_grid(SIZE) + resized(pair.flow.stiff, SIZE)
    truths = [sample_mask(truth, steady_xy) if in_baseline else truth for in_baseline, truth in planted]
    return Example(evidence(pair), _labels(truths, pair.seen), overlay)


def _plant(rng: Generator, picture: Image, photos: TrainingPhotos, tiny_share: float, faintest_levels: float) -> Floats:
    """Paints one change into the picture, and returns where it lies."""
    truth = np.zeros(SIZE, np.float32)
    for _ in range(4):
        chance = rng.random()
        span = (7, 22) if chance < tiny_share else (90, SIDE_PX) if chance > 0.88 else (22, 90)
        side_px = round(log_uniform(rng, *span))
        places = [np.s_[y : y + side_px, x : x + side_px] for x, y in rng.integers(0, SIDE_PX - side_px + 1, (2, 2))]
        # Damage sits on things more often than on the blank between them, and is harder to see there.
        place = max(places, key=lambda each: grey(picture[each]).std())
        other = scenes.random_square(rng, picture if rng.random() < 0.15 else one_of(rng, photos.stills), side_px)
        if painted := paint_square(rng, picture[place].copy(), other, one_of(rng, photos.things), faintest_levels):
            picture[place], truth[place] = painted
            break
    return truth


def _labels(truths: Sequence[Floats], seen: Mask) -> Grey:
    """Each cell's label. A change's rim, and a change that is mostly hidden, are `IGNORED`."""
    labels = np.zeros((LABEL_SIDE, LABEL_SIDE), np.uint8)
    for truth in truths:
        labels[cv2.dilate(_any_in_cell(truth > 0), square(3)) > 0] = IGNORED
    unseen = _any_in_cell(seen == 0) > 0
    for number, truth in enumerate(truths, 1):
        cells = _any_in_cell(truth == 1) > 0
        if (cells & ~unseen).sum() > 0.5 * cells.sum():
            labels[cells] = number
    labels[unseen & (labels > 0)] = IGNORED
    return labels


def _any_in_cell(inside: Mask) -> Mask:
    cells = inside.reshape(LABEL_SIDE, SCORE_PX, LABEL_SIDE, SCORE_PX)
    return np.asarray(cells.any(axis=(1, 3)), np.uint8)
