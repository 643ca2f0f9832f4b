"""Cuts the first two stages out of ImageNet's ResNet-18 (timm/resnet18.a1_in1k, Apache-2.0), untouched."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        shortcut = (nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))
        self.downsample = nn.Sequential(*shortcut[: 2 * (stride - 1)])

    def forward(self, planes: Tensor) -> Tensor:
        return (self.downsample(planes) + self.bn2(self.conv2(self.bn1(self.conv1(planes)).relu()))).relu()


class ResNet(nn.Module):
    """From RGB levels, 0 to 255, to 128 features for each square of eight pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.pool = nn.MaxPool2d(3, 2, 1)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))

    def forward(self, levels: Tensor) -> Tensor:
        return self.layer2(self.layer1(self.pool(self.bn1(self.conv1((levels - 114.75) / 57.63)).relu())))


def export_resnet(path: Path) -> None:
    """Writes the network that `relook.vision.parts.form` runs."""
    weights, resnet = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")), ResNet().eval()
    resnet.load_state_dict({name: weights[name] for name in resnet.state_dict()})
    blank, sides = (torch.zeros(1, 3, 128, 128),), {"levels": {2: "rows", 3: "columns"}}
    torch.onnx.export(resnet, blank, path, input_names=["levels"], dynamic_axes=sides, dynamo=False)
