"""Examples for the verifier: regions that the scorer marks in its own examples, true and false, as tokens."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from eval.training.cutouts import SIZE
from eval.training.examples import IGNORED, Example
from relook.vision.arrays import Floats, Grey, Mask, pixel_grid, sample_mask
from relook.vision.crops import CropPair, Window
from relook.vision.patches import Patch, find_patches
from relook.vision.scorer import change_logits

FLOOR_LOGIT = -1.5
TOKEN_STEPS = 400  # tokens are kept as bytes, in so many steps to 1


@dataclass(frozen=True)
class RegionExample:
    tokens: Floats  # int8
    region: Mask  # on the window's score squares, as are the labels
    labels: Grey


def draw_regions(rng: Generator, example: Example) -> Iterator[RegionExample]:
    """At most one change, and the scorer's worst false alarm."""
    labels, logits = example.labels, change_logits(example.planes)
    patches = find_patches(logits, FLOOR_LOGIT, most=5)
    chosen = []
    if len(numbers := np.setdiff1d(labels, (0, IGNORED))) and rng.random() < 0.6:
        truth = (labels == rng.choice(numbers)).view(np.uint8)
        chosen.append(next((each for each in patches if (each.core & truth).any()), Patch.within(logits, truth)))
    alarm = next((each for each in patches if not (each.core & (labels > 0)).any()), None)
    if alarm and rng.random() < 0.75 + 0.4 * alarm.peak:
        chosen.append(alarm)
    for patch in chosen:
        window, overlay = Window.framing(patch, SIZE), example.overlay
        photo, baseline, _, _ = window.cut(overlay.photo, overlay.baseline, pixel_grid(SIZE), SIZE)
        tokens = CropPair.of(photo, baseline, sample_mask(overlay.covered, window.frame_xy)).tokens
        steps = np.rint(tokens * TOKEN_STEPS).clip(-127, 127).astype(np.int8)
        yield RegionExample(steps, window.read_squares(patch.mask), window.read_squares(labels))
