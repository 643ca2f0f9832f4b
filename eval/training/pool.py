"""Rings of recent examples in files, which one process fills while others train on them."""

from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from eval.training.cutouts import SIDE_PX
from eval.training.examples import LABEL_SIDE, Example, draw_example
from eval.training.regions import RegionExample, draw_regions
from eval.training.scenes import load_stock
from relook.vision.crops import SIDE_TOKENS
from relook.vision.scorer import PLANE_COUNT
from relook.vision.tokens import WIDTH

CAPACITY = 20_000  # 12 GB
REGION_CAPACITY = 30_000  # 5 GB


class Pool:
    """The scorer's examples."""

    def __init__(self, folder: Path) -> None:
        self.planes = _mapped(folder / "planes.npy", (CAPACITY, SIDE_PX, SIDE_PX, PLANE_COUNT), np.int8)
        self.labels = _mapped(folder / "labels.npy", (CAPACITY, LABEL_SIDE, LABEL_SIDE), np.uint8)
        self.drawn = _mapped(folder / "drawn.npy", (1,), np.int64)

    def add(self, example: Example) -> None:
        slot = int(self.drawn[0]) % CAPACITY
        self.planes[slot], self.labels[slot] = cv2.merge(list(example.planes)), example.labels
        self.drawn[0] += 1


class RegionPool:
    """The verifier's examples."""

    def __init__(self, folder: Path) -> None:
        self.tokens = _mapped(folder / "tokens.npy", (REGION_CAPACITY, 2, SIDE_TOKENS**2, 2 * WIDTH), np.int8)
        self.maps = _mapped(folder / "maps.npy", (REGION_CAPACITY, 2, LABEL_SIDE, LABEL_SIDE), np.uint8)
        self.drawn = _mapped(folder / "regions_drawn.npy", (1,), np.int64)

    def __len__(self) -> int:
        return min(int(self.drawn[0]), REGION_CAPACITY)

    def add(self, example: RegionExample) -> None:
        slot = int(self.drawn[0]) % REGION_CAPACITY
        self.tokens[slot], self.maps[slot] = example.tokens, (example.region, example.labels)
        self.drawn[0] += 1


def fill(folder: Path, regions: bool = False) -> None:
    """Draws examples until stopped. With `--regions` also the verifier's, by the scorer in relook/weights."""
    cv2.setNumThreads(1)
    pool, region_pool, stock = Pool(folder), RegionPool(folder), load_stock()
    while True:
        rng = np.random.default_rng(int(pool.drawn[0]))
        pool.add(example := draw_example(rng, stock))
        for each in draw_regions(rng, example) if regions else ():
            region_pool.add(each)


def _mapped(path: Path, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode: Literal["r+", "w+"] = "r+" if path.exists() else "w+"
    return np.lib.format.open_memmap(path, mode, dtype, shape)
