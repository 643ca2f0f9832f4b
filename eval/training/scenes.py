"""The real photos that training may use, and the unchanged pairs of squares that are made from them.

All are under licences that allow commercial use.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from eval.split import PHOTOS, held_out
from eval.training import shapes
from eval.training.shapes import blotchy_noise, blur, log_uniform, one_of
from relook.engine.align import Aligner, Alignment
from relook.photos import open_photo
from relook.policy.alignment import AlignmentPolicy
from relook.policy.ledger import Ledger
from relook.vision.arrays import Floats, Image, Mask, grey, pixel_grid, resized, sample, shrunk, size_of
from relook.vision.crops import WINDOW_PX, Window
from relook.vision.frame import Frame
from relook.vision.registration import register
from relook.vision.scorer import excess

TRAIN = PHOTOS / "train"
# The benchmark's scenes that train/SOURCES.md clears. Their planted changes are never trained on.
CLEARED_SCENES = (
    "close/apc/shelf-bin",
    "close/deepvideomvs/cabinet",
    "close/viking/viking",
    "close/superglue/tum-office",
    "close/dim/tum-desk",
)
RESHOTS = ("baseline.jpg", "photo.jpg", "second.jpg")
# How often a group of photos is drawn from, by its source. Real light and hand-held shots are scarce.
SOURCE_WEIGHTS = {"light": 2.5, "close": 3.0, "odm-caliterra": 0.35, "odm-seneca": 0.3, "rtabmap": 0.6}
THING_PX = 192
SIDE_PX = WINDOW_PX
SIZE = (SIDE_PX, SIDE_PX)


@dataclass(frozen=True)
class Pair:
    """Two working copies of one unchanged scene. The maps are on the photo's frame."""

    photo: Image
    baseline: Image
    baseline_frame_size: tuple[int, int]
    positions_xy: Floats  # on the baseline's frame
    interest: Floats  # the odds of cutting an example at each cell: higher where the two differ
    agreement: float
    still: bool  # the camera hardly moved, so that the smallest changes can be seen
    weight: float


@dataclass(frozen=True)
class TrainingPhotos:
    pairs: list[Pair]
    stills: list[Image]  # to build made-up scenes from
    things: list[Image]  # cut-out objects, with alpha


def load_training_photos() -> TrainingPhotos:
    groups = _photos_by_scene()
    pairs = []
    for paths in groups:
        weight = next((SOURCE_WEIGHTS[part] for part in paths[0].parts if part in SOURCE_WEIGHTS), 1.0)
        orders = list(itertools.permutations(paths[:4], 2))
        pairs += [pair for order in orders if (pair := _align_pair(*order, weight / len(orders)))]
    singles = [path for path in sorted(TRAIN.glob("singles/*/*.jpg")) if not _is_surplus(path)]
    stills = [open_photo(path).working for path in (*singles, *(paths[0] for paths in groups))]
    return TrainingPhotos(pairs, stills, load_objects())


def load_objects() -> list[Image]:
    """Photographed objects, cut out, with an alpha channel."""
    paths = sorted(TRAIN.glob("cutouts/*/*"))
    return [shrunk(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), THING_PX) for path in paths]


def _is_surplus(path: Path) -> bool:
    """True for three in four photos of rubbish on white card, which would otherwise be a fifth of all scenes."""
    return path.parent.name == "trashnet" and sum(path.name.encode()) % 4 > 0


def _photos_by_scene() -> list[list[Path]]:
    """For each unchanged scene, its photos."""
    folders = sorted([*TRAIN.glob("views/*/*"), *TRAIN.glob("light/*/*")])
    cleared = [[PHOTOS / scene / name for name in RESHOTS] for scene in CLEARED_SCENES if not held_out(scene)]
    return [sorted(folder.glob("*.jpg")) for folder in folders] + cleared


def _align_pair(photo_path: Path, baseline_path: Path, weight: float) -> Pair | None:
    """The two photos aligned by the engine, or None if it cannot align them."""
    photo, baseline = (open_photo(path).working for path in (photo_path, baseline_path))
    baseline_frame = Frame.of(baseline)
    # The cameras of light/ are fixed, so a plain shift is right however little of the foliage agrees.
    policy = AlignmentPolicy(min_agreement_unmatched=0) if "light" in photo_path.parts else AlignmentPolicy()
    best = Aligner(Frame.of(photo), baseline_frame, policy, Ledger()).align()
    if not isinstance(best, Alignment):
        return None
    overlay, pair = best.overlay, register(best.overlay)
    cells = size_of(pair.cells_xy)
    misfit = resized(excess(pair.photo, pair.fitted, 3) & pair.seen, cells).astype(np.float32)
    interest = (cv2.blur(np.minimum(misfit, 30), (3, 3)) + 1.5) * (resized(pair.seen, cells) > 0)
    still = overlay.agreement > 0.9 and float(np.quantile(np.abs(pair.flow.stiff), 0.95)) < 1
    odds = interest / interest.sum()
    return Pair(photo, baseline, baseline_frame.size, overlay.positions_xy, odds, overlay.agreement, still, weight)


@dataclass(frozen=True)
class Cutout:
    """Two squares that show the same unchanged place."""

    photo: Image
    baseline: Image  # coarsely warped onto the photo
    covered: Mask
    positions_xy: Floats
    still: bool


def cut_from_pair(rng: Generator, pair: Pair) -> Cutout:
    """Squares from a real re-shot, mostly from where its two photos differ."""
    positions_xy = pair.positions_xy
    frame_size = size_of(positions_xy)
    cell = np.unravel_index(rng.choice(pair.interest.size, p=pair.interest.ravel()), pair.interest.shape)
    zoom = 1.0 if rng.random() < 0.35 else log_uniform(rng, 0.75, 1.8)
    reach = SIDE_PX / 2 / zoom
    middle = np.array(cell[::-1]) * 8 + rng.uniform(-0.7, 0.7, 2) * reach
    middle = np.clip(middle, 0.85 * reach, np.subtract(frame_size, 0.85 * reach)).round()
    window = Window.at(middle, zoom, rng.uniform(0, 360) if rng.random() < 0.3 else 0)
    return Cutout(*window.cut(pair.photo, pair.baseline, positions_xy, pair.baseline_frame_size), pair.still)


def build_from_layers(rng: Generator, stills: Sequence[Image]) -> Cutout:
    """Squares made of pasted layers that slide as near things do, so that looking pasted is no sign of a change."""
    still = rng.random() < 0.6
    parallax = log_uniform(rng, 0.3, 3) if still else log_uniform(rng, 2, 26)
    direction = np.array(cv2.polarToCart(np.ones(1), rng.uniform(0, 7, 1))).ravel()
    home = one_of(rng, stills)
    photo = random_square(rng, home, SIDE_PX, log_uniform(rng, 0.5, 1.3))
    if still and rng.random() < 0.05:  # a scan in black and white
        inked = cv2.threshold(blur(grey(photo), rng.uniform(2, 5)), 0, 255, cv2.THRESH_OTSU)[1]
        photo = cv2.merge([inked] * 3)
    relief = blur(blotchy_noise(rng, SIDE_PX // 4, rng.uniform(12, 40)), 2)
    moves = resized(relief, SIZE)[..., None] * direction * parallax * 0.12 + rng.normal(0, 0.4, 2)
    baseline = sample(photo, (pixel_grid(SIZE) + moves).astype(np.float32), cv2.INTER_CUBIC)
    for nearness in np.sort(rng.uniform(0.15, 1, rng.integers(0, 3) if still else rng.integers(2, 7))):
        side_px = round(log_uniform(rng, 14, 260))
        thing = random_square(rng, home if rng.random() < 0.5 else one_of(rng, stills), side_px)
        thin = rng.random() < 0.3
        opacity = shapes.stroke(rng, side_px, log_uniform(rng, 1.2, 12)) if thin else shapes.silhouette(rng, side_px)
        corner = rng.uniform(0, SIDE_PX, 2) - side_px / 2
        slant = np.eye(2) + np.outer(direction, rng.normal(0, 0.002 * parallax, 2))
        photo = _paste(photo, thing, opacity, np.column_stack([np.eye(2), corner]))
        moved = corner + direction * parallax * nearness
        baseline = _paste(baseline, thing, opacity, np.column_stack([slant, moved]))
    if not still and rng.random() < 0.2:  # a reflection, which slides over what lies under it
        mirrored = blur(random_square(rng, one_of(rng, stills), SIDE_PX + 60), log_uniform(rng, 0.7, 5))
        (left, top), strength = (30 + direction * rng.uniform(4, 29)).astype(int), rng.uniform(0.08, 0.3)
        photo = cv2.addWeighted(photo, 1 - strength / 2, mirrored[30:-30, 30:-30], strength, 0)
        slid = mirrored[top : top + SIDE_PX, left : left + SIDE_PX]
        baseline = cv2.addWeighted(baseline, 1 - strength / 2, slid, strength, 0)
    return Cutout(photo, baseline, np.full(SIZE, 255, np.uint8), pixel_grid(SIZE), still)


def random_square(rng: Generator, picture: Image, side_px: int, zoom: float | None = None) -> Image:
    """A square from anywhere in the picture, at a random zoom and quarter turn."""
    span = min(*size_of(picture), max(4, round(side_px / (zoom or log_uniform(rng, 0.3, 1.2)))))
    left, top = rng.integers(0, np.subtract(size_of(picture), span - 1))
    square = resized(picture[top : top + span, left : left + span], (side_px, side_px))
    return np.ascontiguousarray(np.rot90(square, int(rng.integers(4))))


def _paste(picture: Image, thing: Image, opacity: Floats, placing: Floats) -> Image:
    moved = cv2.warpAffine(thing, placing, SIZE, borderMode=cv2.BORDER_REPLICATE)
    weight = cv2.warpAffine(opacity, placing, SIZE)
    return cv2.blendLinear(moved, picture, weight, 1 - weight)
