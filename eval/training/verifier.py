"""The verifier: a small network from two crops' tokens to one logit for each token, and its training."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eval.training.examples import IGNORED
from eval.training.pool import TOKEN_STEPS, RegionPool
from relook.vision.crops import SIDE_TOKENS
from relook.vision.tokens import WIDTH

NARROW = 64  # what a token is projected to
BATCH = 48
PEAK_RATE = 3e-3
MATCH_SHARPNESS = 40
TOKEN_NOISE = 0.008  # a sixth of a number's usual size, so that it leans on no single one
DROPPED_SHARE = 0.15
CHANGED_SHARE = 0.12  # of a token's square


class Verifier(nn.Module):
    """Compares each token with the one at its place in the other crop, and with the most similar one anywhere in it."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(2 * WIDTH, NARROW, bias=False)
        self.gather = nn.Sequential(nn.Conv2d(8 * NARROW + 12, NARROW, 1), nn.BatchNorm2d(NARROW), nn.ReLU())
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(NARROW, NARROW, 3, padding=1), nn.BatchNorm2d(NARROW), nn.ReLU()) for _ in range(2)
        )
        self.context = nn.Conv2d(NARROW, NARROW, 1)
        self.head = nn.Conv2d(NARROW, 1, 1)

    def forward(self, tokens: Tensor) -> Tensor:
        early, late = (each[:, 0] @ each[:, 1].transpose(1, 2) for each in tokens.split(WIDTH, dim=-1))
        if self.training:
            tokens = tokens + TOKEN_NOISE * torch.randn_like(tokens[:1])
        photo, baseline = (20 * self.project(tokens * self._dropout_mask(tokens))).unbind(1)
        likeness = MATCH_SHARPNESS * (early + late) / 2
        came = photo - likeness.softmax(-1) @ baseline
        went = baseline - likeness.transpose(1, 2).softmax(-1) @ photo
        here = photo - baseline
        alike = [each for table in (early, late) for each in (table.amax(2), table.amax(1), _diagonal(table))]
        apart = 8 * (1 - torch.stack(alike, dim=-1))
        parts = (photo, baseline, came, went, came.abs(), went.abs(), here.abs(), photo * baseline / 2)
        rows = torch.cat([*parts, apart, apart - apart.mean(1, keepdim=True)], dim=-1)
        planes = self.gather(rows.reshape(-1, SIDE_TOKENS, SIDE_TOKENS, rows.shape[-1]).permute(0, 3, 1, 2))
        planes = planes + self.context(planes.mean((2, 3), keepdim=True))
        for block in self.blocks:
            planes = planes + block(planes)
        return self.head(planes)[:, 0]

    def _dropout_mask(self, tokens: Tensor) -> Tensor:
        """A dropout mask that all tokens of an example share, so that it adds no difference between the crops."""
        return functional.dropout(torch.ones_like(tokens[:, :1, :1]), DROPPED_SHARE, self.training)


def _diagonal(table: Tensor) -> Tensor:
    """Each table's diagonal, written as a sum so that it exports to ONNX."""
    return (table * torch.eye(SIDE_TOKENS**2)).sum(2)


def losses(logits: Tensor, maps: Tensor) -> Tensor:
    """Each example's loss: a term for every token with a sure label, and one for the region's highest token."""
    region, labels = maps.unbind(1)
    in_region, changed, touched = (
        functional.adaptive_avg_pool2d(each.float(), SIDE_TOKENS)
        for each in (region > 0, (labels > 0) & (labels != IGNORED), labels > 0)
    )
    truth = changed > CHANGED_SHARE
    sure = truth | (touched == 0)
    by_token = functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none") * sure
    inside = in_region >= (in_region.amax((1, 2), keepdim=True) / 2).clamp(max=CHANGED_SHARE)
    peak = logits.masked_fill(~inside, -30).amax((1, 2))
    real, false = (inside & truth).any((1, 2)), ~(inside & (touched > 0)).any((1, 2))
    return 3 * by_token.mean((1, 2)) + real * functional.softplus(-peak) + false * functional.softplus(peak)


def train_verifier(folder: Path, steps: int = 3400) -> None:
    """Trains on the regions in the folder, and writes verifier.onnx there."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    pool, verifier, rng, recent = RegionPool(folder), Verifier(), np.random.default_rng(0), []
    optimiser = torch.optim.AdamW(verifier.parameters(), PEAK_RATE, weight_decay=0.15)
    for step in range(1, steps + 1):
        slots = rng.integers(len(pool), size=BATCH)
        tokens, maps = torch.from_numpy(pool.tokens[slots]) / TOKEN_STEPS, torch.from_numpy(pool.maps[slots])
        if rng.random() < 0.25:  # a thing that went is as much a change as one that came
            tokens = tokens.flip(1)
        optimiser.param_groups[0]["lr"] = PEAK_RATE * min(step / 50, 1 - step / steps)
        optimiser.zero_grad()
        (loss := losses(verifier(tokens), maps).mean()).backward()
        optimiser.step()
        recent.append(loss.item())
        if step % 200 == 0:
            print(f"step {step}: loss {np.mean(recent[-200:]):.3f}", flush=True)
    torch.onnx.export(verifier.eval(), (tokens[:1],), folder / "verifier.onnx", dynamo=False)
