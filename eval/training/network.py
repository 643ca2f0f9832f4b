"""The scorer: a small U-shaped network from evidence planes to one logit for each square of four pixels."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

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
