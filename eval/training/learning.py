"""The loss and the training loop."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import softplus
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from eval.training.examples import LAST_CHANGE
from eval.training.muon import Muon
from eval.training.network import Scorer, export
from eval.training.pool import CAPACITY, Pool
from relook.vision.arrays import Floats

BATCH = 12
PEAK_RATE = 2.5e-3
WARM_UP_STEPS = 100
SAVE_STEPS = 250
CELL_WEIGHT = 6
NEW_PRIORITY = 1.5  # an example is drawn in proportion to its priority: the root of its last loss, or this if unseen


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """For each example. A verdict hangs on peaks, so beside each cell's loss stand two for the peaks.

    One is for the highest unchanged cell, the other for the highest cell of each change. A hair-thin change counts
    nearly as much as a large one.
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
    """Flipped and turned at random: no plane has a direction."""
    planes, labels = torch.from_numpy(pool.planes[slots]), torch.from_numpy(pool.labels[slots])
    if rng.random() < 0.5:
        planes, labels = planes.transpose(1, 2), labels.transpose(1, 2)
    axes = [axis for axis in (1, 2) if rng.random() < 0.5]
    # As one number a pixel, so that flipping moves all of its planes at once.
    planes = planes.view(torch.complex128).flip(axes).contiguous().view(torch.int8)
    return planes.float().permute(0, 3, 1, 2), labels.flip(axes)
