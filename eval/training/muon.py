"""The Muon optimiser (Jordan et al.) in 32 bits. PyTorch's own uses bfloat16, which most processors only emulate."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
ROUNDS = 5
POLYNOMIAL = (3.4445, -4.775, 2.0315)  # drives every singular value towards 1
USUAL_STEP = 0.2  # AdamW's, for each weight, so that one rate suits both


class Muon(torch.optim.Optimizer):
    """Moves each matrix by its momentum, made orthogonal."""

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
