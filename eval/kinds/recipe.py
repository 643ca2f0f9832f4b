"""`python -m eval.kinds.recipe` draws examples from the training photos, and writes both networks' weights."""

from pathlib import Path

import cv2
import numpy as np
import torch

import relook
from eval.kinds import learning
from eval.kinds.examples import draw_examples, load_stock

WEIGHTS = Path(relook.__file__).with_name("weights")
PAIRS = 2200
TRACER_PAIRS = 700  # few enough for the namer to see mostly outlines that the tracer was not fitted to
TRACER_STEPS = 1600
NAMER_STEPS = 2000


def main() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    stock = load_stock()
    by_pair = [list(draw_examples(np.random.default_rng(seed), stock)) for seed in range(PAIRS)]
    first, every = ([each for drawn in by_pair[:count] for each in drawn] for count in (TRACER_PAIRS, PAIRS))
    learning.fit_tracer(first, TRACER_STEPS, WEIGHTS / "tracer.onnx")
    appearances = np.stack([learning.appearance_of(each) for each in every])
    learning.fit_namer(appearances, [each.kind for each in every], NAMER_STEPS, WEIGHTS / "kinds.onnx")


if __name__ == "__main__":
    main()
