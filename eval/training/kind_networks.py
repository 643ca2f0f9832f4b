"""The tracer, which finds a change's pixels, the classifier, which names its kind, and their training."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

import relook
from eval.training.kind_examples import Example, draw_examples, load_sources
from eval.training.scorer import Layer
from relook.results import Kind
from relook.vision.appearance import appearance
from relook.vision.arrays import Floats
from relook.vision.closeup import PLANE_COUNT, trace, tracing_planes

WEIGHTS = Path(relook.__file__).with_name("weights")
PAIRS = 2200
TRACER_PAIRS = 700  # few enough for the classifier to see mostly outlines that the tracer was not fitted to
TRACER_STEPS = 1600
CLASSIFIER_STEPS = 2000
CROP_PX = 40
TRACER_BATCH = 24
CLASSIFIER_BATCH = 256
FEATURE_NOISE = 0.25  # in standard deviations: other people's defects differ from ours in every number a little


class Tracer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.at_1 = Layer(PLANE_COUNT, 16, side=1)
        self.to_2 = Layer(16, 16, 2)
        self.to_4 = nn.Sequential(Layer(16, 32, 2), Layer(32, 32))
        self.to_8 = nn.Sequential(Layer(32, 32, 2), Layer(32, 32))
        self.from_4 = Layer(32, 16)
        self.from_2 = Layer(16, 16)
        self.head = nn.Sequential(Layer(16, 16, side=1), nn.Conv2d(16, 1, 3, padding=1))

    def forward(self, planes: Tensor) -> Tensor:
        at_1 = self.at_1(planes)
        at_2 = self.to_2(at_1)
        at_4 = self.to_4(at_2)
        at_4 = self.from_4(at_4 + _upsample(self.to_8(at_4)))
        return self.head(at_1 + _upsample(self.from_2(at_2 + _upsample(at_4))))


class Classifier(nn.Module):
    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(rows.mean(0)), nn.Buffer(rows.std(0) + 1e-3)
        self.layers = nn.Sequential(
            *(nn.Linear(rows.shape[1], 192), nn.SiLU(), nn.Dropout(0.15)),
            *(nn.Linear(192, 96), nn.SiLU(), nn.Dropout(0.1)),
            nn.Linear(96, len(Kind)),
        )

    def forward(self, rows: Tensor) -> Tensor:
        standard = ((rows - self.mean) / self.spread).clamp(-4, 4)
        return self.layers(standard + FEATURE_NOISE * torch.randn_like(standard) if self.training else standard)


def train_kinds() -> None:
    """Draws examples from the training photos, and writes tracer.onnx and kinds.onnx into relook/weights."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    sources = load_sources()
    by_pair = [list(draw_examples(np.random.default_rng(seed), sources)) for seed in range(PAIRS)]
    fit_tracer([each for drawn in by_pair[:TRACER_PAIRS] for each in drawn], TRACER_STEPS, WEIGHTS / "tracer.onnx")
    examples = [each for drawn in by_pair for each in drawn]
    appearances = np.stack([appearance_of(each) for each in examples])
    fit_classifier(appearances, [each.kind for each in examples], CLASSIFIER_STEPS, WEIGHTS / "kinds.onnx")


def fit_tracer(examples: Sequence[Example], steps: int, path: Path) -> None:
    rng, tracer = np.random.default_rng(0), Tracer()
    stacks = [_stack(each) for each in examples]

    def loss() -> Tensor:
        batch = np.stack([_crop(rng, stacks[at]) for at in rng.integers(len(stacks), size=TRACER_BATCH)])
        planes = torch.from_numpy(batch[..., :-1].copy()).float().permute(0, 3, 1, 2)
        truth = torch.from_numpy(batch[..., -1]).float()
        logits = tracer(planes)[:, 0]
        shared = (logits.sigmoid() * truth).sum((1, 2))
        overlap = (shared + 1) / ((logits.sigmoid() + truth).sum((1, 2)) - shared + 1)
        return 1 - overlap.mean() + functional.binary_cross_entropy_with_logits(logits, truth)

    _optimise(tracer, loss, steps, rate=1e-2, decay=0.01)
    blank, sides = (torch.zeros(1, PLANE_COUNT, 64, 64),), {"planes": {2: "rows", 3: "columns"}}
    torch.onnx.export(tracer.eval(), blank, path, input_names=["planes"], dynamic_axes=sides, dynamo=False)


def appearance_of(example: Example) -> Floats:
    """The classifier's input. It is taken from the traced outline, faults included, as it is in the engine."""
    traced = (trace(example.closeup) > 0).view(np.uint8)
    return appearance(example.closeup, traced if traced.any() else example.closeup.rough)


def fit_classifier(appearances: Floats, kinds: Sequence[Kind], steps: int, path: Path) -> None:
    rows, labels = torch.from_numpy(appearances), torch.tensor([list(Kind).index(kind) for kind in kinds])
    classifier = Classifier(rows)

    def loss() -> Tensor:
        batch = torch.randint(len(rows), (CLASSIFIER_BATCH,))
        return functional.cross_entropy(classifier(rows[batch]), labels[batch], label_smoothing=0.02)

    _optimise(classifier, loss, steps, rate=4e-3, decay=0.1)
    torch.onnx.export(nn.Sequential(classifier, nn.Softmax(1)).eval(), (rows[:1],), path, dynamo=False)


def _optimise(network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, decay: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)
    recent = []
    for step in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / 30, 1, 1.5 * (1 - step / steps))
        optimiser.zero_grad()
        (value := loss()).backward()
        optimiser.step()
        recent.append(value.item())
        if step % 200 == 0:
            print(f"step {step}: loss {np.mean(recent[-200:]):.3f}", flush=True)


def _upsample(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def _stack(example: Example) -> Floats:
    """The planes, then the truth as one more, padded to at least a crop's size."""
    stack = np.dstack([tracing_planes(example.closeup).transpose(1, 2, 0), example.truth.view(np.int8)])
    rows, columns = np.maximum(CROP_PX - np.array(example.truth.shape), 0).tolist()
    return cv2.copyMakeBorder(stack, 0, rows, 0, columns, cv2.BORDER_REFLECT)


def _crop(rng: Generator, stack: Floats) -> Floats:
    """A square of the stack near its region, flipped at random."""
    inside = np.flatnonzero(stack[..., -2] > 0)  # the last of the planes is the rough region
    middle = np.array(divmod(inside[rng.integers(len(inside))], stack.shape[1])) + rng.integers(-12, 13, 2)
    top, left = np.clip(middle - CROP_PX // 2, 0, np.subtract(stack.shape[:2], CROP_PX))
    crop = stack[top : top + CROP_PX, left : left + CROP_PX]
    return crop[:: rng.choice([1, -1])] if rng.random() < 0.5 else crop.transpose(1, 0, 2)
