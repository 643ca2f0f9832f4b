"""The scorer and its training: a small U-shaped network from evidence planes to a logit for each cell."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import softplus
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from eval.training.examples import LAST_CHANGE
from eval.training.pool import CAPACITY, Pool
from relook.vision.arrays import Floats
from relook.vision.scorer import PLANE_COUNT


class Layer(nn.Module):
    """Convolution, normalisation, ReLU. The kernel is kept as a matrix, which the Muon optimiser needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, side: int = 3) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, side, side, inputs), stride
        self.kernel = nn.Parameter(torch.randn(outputs, side * side * inputs) / (side * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, planes: Tensor) -> Tensor:
        kernel = self.kernel.view(self.shape).permute(0, 3, 1, 2)
        return self.norm(functional.conv2d(planes, kernel, None, self.stride, self.shape[1] // 2)).relu_()


class Scorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(Layer(PLANE_COUNT, 16, 2), Layer(16, 32, 2), Layer(32, 32))
        self.to_8 = nn.Sequential(Layer(32, 64, 2), Layer(64, 64))
        self.to_16 = Layer(64, 96, 2)
        self.at_16 = nn.ModuleList(Layer(96, 96) for _ in range(3))
        self.from_16 = Layer(96, 64, side=1)
        self.from_8 = nn.Sequential(Layer(64, 64), Layer(64, 32, side=1))
        self.head = nn.Sequential(Layer(32, 16), nn.Conv2d(16, 1, 1))
        nn.init.constant_(self.head[1].bias, -4)

    def forward(self, planes: Tensor) -> Tensor:
        at_4 = self.to_4(planes)
        at_8 = self.to_8(at_4)
        at_16 = self.to_16(at_8)
        for layer in self.at_16:
            at_16 = at_16 + layer(at_16)
        at_8 = self.from_8(at_8 + functional.interpolate(self.from_16(at_16), scale_factor=2.0))
        return self.head(at_4 + functional.interpolate(at_8, scale_factor=2.0))


def export(scorer: Scorer, path: Path) -> None:
    sides = {2: "rows", 3: "columns"}
    blank = (torch.zeros(1, PLANE_COUNT, 96, 96),)
    torch.onnx.export(scorer.eval(), blank, path, input_names=["planes"], dynamic_axes={"planes": sides}, dynamo=False)


MOMENTUM = 0.95
ROUNDS = 5
POLYNOMIAL = (3.4445, -4.775, 2.0315)  # drives every singular value towards 1
USUAL_STEP = 0.2  # AdamW's, for each weight, so that one rate suits both


class Muon(torch.optim.Optimizer):
    """The Muon optimiser (Jordan et al.), which moves each matrix by its momentum, made orthogonal.

    This one works in 32 bits. PyTorch's own uses bfloat16, which most processors only emulate.
    """

    def __init__(self, matrices: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix.data))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            move = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM)) * USUAL_STEP * max(matrix.shape) ** 0.5
            matrix.data -= group["lr"] * (move + group["weight_decay"] * matrix.data)


def _orthogonal(matrix: Tensor) -> Tensor:
    linear, cubic, quintic = POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix


BATCH = 12
PEAK_RATE = 2.5e-3
WARM_UP_STEPS = 100
SAVE_STEPS = 250
CELL_WEIGHT = 6
NEW_PRIORITY = 1.5  # an example is drawn in proportion to its priority: the root of its last loss, or this if unseen


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Each example's loss: one term for every cell, and two for the peaks, on which a verdict depends.

    The peaks are the highest unchanged cells and each change's highest, so a thin change counts nearly like a wide one.
    """
    logits, labels = logits.flatten(1), labels.flatten(1)
    unchanged = labels == 0
    alarms = softplus(logits) * unchanged
    total = CELL_WEIGHT * alarms.mean(1) + 1.2 * softplus(logits.masked_fill(~unchanged, -30).topk(3).values).mean(1)
    inside = labels[:, None] == torch.arange(1, LAST_CHANGE + 1)[:, None]
    areas = inside.sum(2)
    peaks = logits[:, None].masked_fill(~inside, -30).amax(2)
    cell_weights = 0.3 / areas.clamp(min=1) + CELL_WEIGHT / labels.shape[1]
    bodies = (softplus(-logits)[:, None] * inside).sum(2) * cell_weights
    return total + ((0.5 * softplus(-peaks) + bodies) * (areas > 0)).sum(1)


def train_scorer(folder: Path, steps: int = 19_000) -> None:
    """Trains the scorer on the examples in the folder, from its checkpoint if any, and writes scorer.onnx there."""
    torch.set_num_threads(1)
    pool, scorer, checkpoint = Pool(folder), Scorer(), folder / "scorer.pt"
    if checkpoint.exists():
        scorer.load_state_dict(torch.load(checkpoint))
    average = AveragedModel(scorer, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)
    kernels = [each for each in scorer.parameters() if each.ndim == 2]
    optimisers = [
        Muon(kernels, PEAK_RATE, weight_decay=0.05),
        torch.optim.AdamW([each for each in scorer.parameters() if each.ndim != 2], PEAK_RATE, weight_decay=0),
    ]
    rng, priorities, known, recent = np.random.default_rng(), np.zeros(CAPACITY), 0, []
    for step in range(1, steps + 1):
        drawn = int(pool.drawn[0])
        priorities[np.arange(max(known, drawn - CAPACITY), drawn) % CAPACITY], known = NEW_PRIORITY, drawn
        slots = rng.choice(CAPACITY, BATCH, p=priorities / priorities.sum())
        planes, labels = _batch(rng, pool, slots)
        loss = losses(scorer(planes), labels)
        loss.mean().backward()
        for optimiser in optimisers:
            share = min(step / WARM_UP_STEPS, 1 - step / steps)
            optimiser.param_groups[0]["lr"] = PEAK_RATE * share
            optimiser.step()
            optimiser.zero_grad()
        average.update_parameters(scorer)
        priorities[slots] = np.sqrt(loss.detach().numpy().clip(0.02, 2))
        recent.append(loss.mean().item())
        if step % SAVE_STEPS == 0 or step == steps:
            torch.save(average.module.state_dict(), checkpoint)
            export(average.module, folder / "scorer.onnx")
            print(f"step {step}: loss {np.mean(recent[-SAVE_STEPS:]):.3f}, {drawn} examples drawn", flush=True)


def _batch(rng: Generator, pool: Pool, slots: Floats) -> tuple[Tensor, Tensor]:
    """Planes and labels, flipped and turned at random, since no plane has a direction."""
    planes, labels = torch.from_numpy(pool.planes[slots]), torch.from_numpy(pool.labels[slots])
    if rng.random() < 0.5:
        planes, labels = planes.transpose(1, 2), labels.transpose(1, 2)
    axes = [axis for axis in (1, 2) if rng.random() < 0.5]
    # As one number a pixel, so that flipping moves all of its planes at once.
    planes = planes.view(torch.complex128).flip(axes).contiguous().view(torch.int8)
    return planes.float().permute(0, 3, 1, 2), labels.flip(axes)
