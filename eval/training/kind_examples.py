"""Examples for the outline and kind networks: defects planted in unchanged pairs, and registered by the engine."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import lighting, scenes
from eval.training.lighting import on_another_day
from eval.training.planting import Area, Planted, plant_drawn, plant_object, plant_real
from eval.training.real_defects import RealDefect, load_training_cracks
from eval.training.scenes import random_square
from eval.training.shapes import blotchy_noise, blur, log_uniform, one_of
from relook.results import Kind
from relook.vision.arrays import Image, Mask, pixel_grid, resized, sample, sample_mask, size_of, square
from relook.vision.closeup import Closeup, closeup_of, difference
from relook.vision.frame import Frame
from relook.vision.overlay import Overlay, lay
from relook.vision.registration import register
from relook.vision.scorer import SCORE_PX

SIDE_PX = 320
SIZE = (SIDE_PX, SIDE_PX)
REAL_SHARE = 0.2  # for each kind that has real defects
REAL_THING_SHARE = 0.45  # of foreign objects and missing parts
OTHER_DAY_SHARE = 0.2
FALSE_ALARM_SHARE = 0.6  # of the pairs
LEAST_AGREEMENT = 0.7  # a pair that fits worse would be sent back, or teach only noise


@dataclass(frozen=True)
class Example:
    closeup: Closeup
    truth: Mask  # on the close-up's grid; empty for a false alarm
    kind: Kind


@dataclass(frozen=True)
class Sources:
    """The real pictures that examples are made from."""

    reshots: list[Overlay]
    stills: list[Image]
    things: list[Image]
    defects: list[RealDefect]


def load_sources() -> Sources:
    """The training photos and the real cracks, all of which allow commercial use."""
    shared = scenes.load_training_photos()
    fits = (each for each in shared.pairs if each.agreement > LEAST_AGREEMENT)
    overlays = (lay(Frame.of(each.photo).image, Frame.of(each.baseline).image, each.positions_xy) for each in fits)
    reshots = [each for each in overlays if min(each.covered.shape) >= SIDE_PX]
    return Sources(reshots, shared.stills, shared.things, load_training_cracks())


def draw_examples(rng: Generator, sources: Sources) -> Iterator[Example]:
    """The examples of one made-up pair: several planted defects, and often a false alarm."""
    baseline, photo, covered = _unchanged_pair(rng, sources)
    if rng.random() < OTHER_DAY_SHARE:
        baseline = on_another_day(rng, baseline)
    across = int(rng.choice([1, 2, 3, 4], p=[0.2, 0.35, 0.3, 0.15]))
    room_px = SIDE_PX // across - 16
    corners = np.arange(across) * (SIDE_PX // across) + 8
    rooms = [np.s_[y : y + room_px, x : x + room_px] for y, x in itertools.product(corners, corners)]
    planted = [_plant(rng, sources, baseline, photo, room) for room in rooms if covered[room].mean() > 240]
    if rng.random() < 0.6:
        baseline, photo = (lighting.vary_camera(rng, each) for each in (lighting.vary_light(rng, baseline), photo))
    pair = register(Overlay.of(photo, baseline, covered, pixel_grid(SIZE)))
    steady_xy = pixel_grid(SIZE) + resized(pair.flow.stiff, SIZE)
    truths = [
        (each.kind, sample_mask(each.mask, steady_xy) if each.in_baseline else each.mask) for each in planted if each
    ]
    misfit = cv2.blur(cv2.copyTo(difference(pair.photo, pair.fitted), pair.seen), (5, 5))
    for _, truth in truths:
        misfit[cv2.dilate(truth, square(9)) > 0] = 0
    clutter = (misfit > misfit.max() * rng.uniform(0.25, 0.6)).view(np.uint8)
    marks = [(kind, truth, _add_clutter(rng, truth, clutter)) for kind, truth in truths]
    if rng.random() < FALSE_ALARM_SHARE:
        x, y = cv2.minMaxLoc(misfit)[3]
        parts = cv2.connectedComponents(cv2.dilate(clutter, square(13)))[1]
        marks.append((Kind.OTHER, np.zeros_like(clutter), clutter & (parts == parts[y, x])))
    for kind, truth, marked in marks:
        if (rough := _rough_mark(rng, marked)).any():
            closeup = closeup_of(pair, rough)
            near = resized(truth[closeup.place] * np.uint8(255), size_of(closeup.rough)) > 110
            yield Example(closeup, near.view(np.uint8), kind)


def _add_clutter(rng: Generator, truth: Mask, clutter: Mask) -> Mask:
    """The mask, half the time with the ill-fitting edges near it, which the scorer often marks too."""
    if rng.random() < 0.5:
        return truth
    return np.asarray(truth | (clutter & cv2.dilate(truth, square(int(rng.integers(20, 70))))))


def _unchanged_pair(rng: Generator, sources: Sources) -> tuple[Image, Image, Mask]:
    """A baseline, a photo and where they overlap: from a real re-shot, or from one slightly bent picture."""
    if rng.random() < 0.55:
        overlay = sources.reshots[rng.integers(len(sources.reshots))]
        top, left = rng.integers(0, np.subtract(overlay.covered.shape, SIDE_PX - 1))
        place = np.s_[top : top + SIDE_PX, left : left + SIDE_PX]
        return overlay.baseline[place].copy(), overlay.photo[place].copy(), overlay.covered[place].copy()
    photo = random_square(
        rng, sources.stills[rng.integers(len(sources.stills))], SIDE_PX, log_uniform(rng, 0.7, 1.6)
    ).copy()
    moves = resized(rng.normal(0, 0.7, (4, 4, 2)).astype(np.float32), SIZE)
    return sample(photo, pixel_grid(SIZE) + moves, cv2.INTER_CUBIC), photo, np.full(SIZE, 255, np.uint8)


def _plant(rng: Generator, sources: Sources, baseline: Image, photo: Image, room: Area) -> Planted | None:
    # Things come in the most guises, so they get more examples; spots and scratches in the fewest.
    kind = list(Kind)[rng.choice(len(Kind), p=np.array([10, 7, 9, 10, 10, 8, 10, 5, 15, 13, 3]) / 100)]
    real = [each for each in sources.defects if each.kind is kind]
    if real and rng.random() < min(REAL_SHARE, len(real) / 50):
        return plant_real(rng, real[rng.integers(len(real))], baseline, photo, room)
    # A large defect would bend the tone curve of this small picture more than it does a whole frame's.
    longest_px = min(room[0].stop - room[0].start, 280 if kind in (Kind.CRACK, Kind.SCRATCH) else 200)
    if kind in (Kind.FOREIGN_OBJECT, Kind.MISSING_PART) and rng.random() < REAL_THING_SHARE:
        return plant_object(rng, kind, baseline, photo, room, one_of(rng, sources.things), longest_px)
    return plant_drawn(rng, kind, baseline, photo, room, sources.stills, longest_px)


def _rough_mark(rng: Generator, truth: Mask) -> Mask:
    """The mask as the scorer might mark it: in cells, too wide or too narrow, and with pieces left out."""
    side = SIDE_PX // SCORE_PX
    cells = (resized(truth.astype(np.float32), (side, side)) > 0).astype(np.float32)
    spread = blur(cells, rng.uniform(0.5, 1.5))
    noise = 1 + rng.uniform(0, 0.4) * blotchy_noise(rng, side, rng.uniform(4, 14))
    fired = spread * noise > spread.max() * rng.uniform(0.15, 0.65)
    return (resized(fired * np.uint8(255), SIZE) > 127).view(np.uint8)
