"""Fits the probe that tells sky, foliage and water from everything else, by their tokens.

outdoors.csv holds model-labelled boxes on the training photos.
"""

import csv
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from eval.training.changes import paint_square
from eval.training.scenes import TRAIN, load_objects, random_square
from eval.training.shapes import one_of
from relook.photos import open_photo
from relook.vision.arrays import Floats, Image, resized, size_of
from relook.vision.tokens import tokens_of

CROP_TOKENS = 144
FAINTEST_LEVELS = 25


def fit_outdoors(path: Path) -> None:
    """Writes the probe, from tokens to one logit each."""
    rng, things = np.random.default_rng(0), load_objects()
    rows, labels = [], []
    for picture, known in _labelled_photos():
        for tokens, truth in _views(rng, picture, known, things):
            sure = np.abs(truth := cv2.resize(truth, size_of(tokens), interpolation=cv2.INTER_AREA)) > 0.7
            rows.append(tokens[sure])
            labels.append(truth[sure] > 0)
    model = LogisticRegression(C=3, max_iter=300).fit(np.concatenate(rows), np.concatenate(labels))
    probe = torch.nn.Linear(model.coef_.size, 1)
    probe.load_state_dict({"weight": torch.tensor(model.coef_), "bias": torch.tensor(model.intercept_)})
    blank, sides = (torch.zeros(1, 2, 2, model.coef_.size),), {"tokens": {1: "rows", 2: "columns"}}
    torch.onnx.export(probe, blank, path, input_names=["tokens"], dynamic_axes=sides, dynamo=False)


def _labelled_photos() -> Iterator[tuple[Image, Floats]]:
    """Each with a map that is 1 on sky, foliage and water, -1 on other things, and 0 where it has no label."""
    with Path(__file__).with_name("outdoors.csv").open(encoding="utf-8") as lines:
        boxes = list(csv.reader(lines))[1:]
    for name, own in groupby(boxes, key=lambda row: row[0]):
        picture = open_photo(TRAIN / name).working
        known = np.zeros(picture.shape[:2], np.float32)
        for _, *percents, shows in own:
            left, top, right, bottom = np.array(percents, int) * np.tile(size_of(picture), 2) // 100
            known[top:bottom, left:right] = -1 if shows == "other" else 1
        yield picture, known


def _views(rng: Generator, picture: Image, known: Floats, things: list[Image]) -> Iterator[tuple[Floats, Floats]]:
    """Tokens and labels of the photo, a crop, and the crop with a change, since a thing on a hedge is no hedge."""
    yield tokens_of(picture), known
    places = np.argwhere(known == known.max())
    side_px = round(min(known.shape) * rng.uniform(0.22, 0.5))
    top, left = np.clip(places[rng.integers(len(places))] - side_px // 2, 0, np.subtract(known.shape, side_px))
    crop, truth = (resized(each[top : top + side_px, left : left + side_px], (168, 168)) for each in (picture, known))
    yield tokens_of(crop, CROP_TOKENS), truth
    for _ in range(2 if known.max() > 0 else 0):
        marked, place = crop.copy(), np.s_[44:124, 44:124]
        other = random_square(rng, one_of(rng, things)[..., :3], 80)
        if painted := paint_square(rng, crop[place], other, one_of(rng, things), FAINTEST_LEVELS):
            marked[place], changed = painted
            yield tokens_of(marked, CROP_TOKENS), -np.pad(cv2.dilate(changed, np.ones((7, 7), np.uint8)), 44)
