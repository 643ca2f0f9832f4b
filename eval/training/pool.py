"""Ring buffers of recent examples in files, which one process fills while another trains on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from eval.training.examples import IGNORED, LABEL_SIDE, Example, draw_example
from eval.training.scenes import SIDE_PX, SIZE, load_training_photos
from relook.vision.arrays import Floats, Grey, Mask, pixel_grid, sample_mask
from relook.vision.crops import SIDE_TOKENS, CropPair, Window
from relook.vision.patches import Patch, find_patches
from relook.vision.scorer import PLANE_COUNT, change_logits
from relook.vision.tokens import WIDTH

CAPACITY = 20_000  # 12 GB
REGION_CAPACITY = 30_000  # 5 GB
FLOOR_LOGIT = -1.5
TOKEN_STEPS = 400  # tokens are stored as bytes: their values times this


@dataclass(frozen=True)
class RegionExample:
    """An example for the verifier: a region that the scorer marks, true or false, as tokens."""

    tokens: Floats  # int8
    region: Mask  # on the window's score squares, as are the labels
    labels: Grey


def draw_regions(rng: Generator, example: Example) -> Iterator[RegionExample]:
    """The verifier's examples from one of the scorer's: at most one change, and the worst false alarm."""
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


class Pool:
    """The scorer's examples."""

    def __init__(self, folder: Path) -> None:
        self.planes = _open_array(folder / "planes.npy", (CAPACITY, SIDE_PX, SIDE_PX, PLANE_COUNT), np.int8)
        self.labels = _open_array(folder / "labels.npy", (CAPACITY, LABEL_SIDE, LABEL_SIDE), np.uint8)
        self.drawn = _open_array(folder / "drawn.npy", (1,), np.int64)

    def add(self, example: Example) -> None:
        slot = int(self.drawn[0]) % CAPACITY
        self.planes[slot], self.labels[slot] = cv2.merge(list(example.planes)), example.labels
        self.drawn[0] += 1


class RegionPool:
    """The verifier's examples."""

    def __init__(self, folder: Path) -> None:
        self.tokens = _open_array(folder / "tokens.npy", (REGION_CAPACITY, 2, SIDE_TOKENS**2, 2 * WIDTH), np.int8)
        self.maps = _open_array(folder / "maps.npy", (REGION_CAPACITY, 2, LABEL_SIDE, LABEL_SIDE), np.uint8)
        self.drawn = _open_array(folder / "regions_drawn.npy", (1,), np.int64)

    def __len__(self) -> int:
        return min(int(self.drawn[0]), REGION_CAPACITY)

    def add(self, example: RegionExample) -> None:
        slot = int(self.drawn[0]) % REGION_CAPACITY
        self.tokens[slot], self.maps[slot] = example.tokens, (example.region, example.labels)
        self.drawn[0] += 1


def draw(folder: Path, regions: bool = False) -> None:
    """Draws examples until stopped. With `--regions` it also draws the verifier's, using the shipped scorer."""
    pool, region_pool, photos = Pool(folder), RegionPool(folder), load_training_photos()
    while True:
        rng = np.random.default_rng(int(pool.drawn[0]))
        pool.add(example := draw_example(rng, photos))
        for each in draw_regions(rng, example) if regions else ():
            region_pool.add(each)


def _open_array(path: Path, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode: Literal["r+", "w+"] = "r+" if path.exists() else "w+"
    return np.lib.format.open_memmap(path, mode, dtype, shape)
