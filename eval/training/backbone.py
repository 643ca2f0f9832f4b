"""Writes DINOv2-small's graph without its weights, which `relook.platform.pretrained` supplies when it is run."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from relook.platform import pretrained
from relook.vision.tokens import TOKEN_PX, WIDTH

EARLY_LAYER = 5
HEADS = 6
RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Graph:
    """An ONNX graph under construction. Each method adds operations, and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        """Appends one operation, and returns the name of its result."""
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def numbers(self, *values: int) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))

    def normalise(self, tokens: str, name: str) -> str:
        return self.add("LayerNormalization", tokens, f"{name}.weight", f"{name}.bias", epsilon=1e-6)

    def linear(self, tokens: str, name: str) -> str:
        weights = (f"{name}.steps", f"{name}.scale", "", f"{name}.bias")
        return self.add("DynamicQuantizeMatMul", tokens, *weights, domain=RUNTIME)

    def embed(self, picture: str) -> str:
        patches = self.add("Conv", picture, "patches.weight", "patches.bias", strides=[TOKEN_PX, TOKEN_PX])
        positions = self.add("Cast", "positions", to=TensorProto.FLOAT)
        positions = self.add("Resize", positions, "", "", self.add("Shape", patches), mode="cubic")
        flat = self.add("Reshape", self.add("Add", patches, positions), self.numbers(1, WIDTH, -1))
        return self.add("Concat", "class_token", self.add("Transpose", flat, perm=[0, 2, 1]), axis=1)

    def layer(self, tokens: str, number: int) -> str:
        joined = self.linear(self.normalise(tokens, f"{number}.norm1"), f"{number}.attend")
        parts = [f"{name}_{number}" for name in ("queries", "keys", "values")]
        self.nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=len(parts)))
        attended = self.add("MultiHeadAttention", *parts, num_heads=HEADS, domain=RUNTIME)
        tokens = self.add("Add", tokens, self.linear(attended, f"{number}.mix"))
        wide = self.add("Gelu", self.linear(self.normalise(tokens, f"{number}.norm2"), f"{number}.widen"))
        return self.add("Add", tokens, self.linear(wide, f"{number}.narrow"))


def export_backbone(path: Path) -> None:
    """Writes the graph from a picture to its tokens. Each holds an early layer and the last, side by side."""
    graph = Graph()
    tokens, kept = graph.embed("picture"), []
    for number in range(pretrained.LAYERS):
        tokens = graph.layer(tokens, number)
        if number + 1 in (EARLY_LAYER, pretrained.LAYERS):
            kept.append(graph.add("LpNormalization", graph.normalise(tokens, "norm"), axis=-1))
    tokens = graph.add("Concat", *kept, axis=-1)
    tokens = graph.add("Slice", tokens, graph.numbers(1), graph.numbers(2**31), graph.numbers(1))
    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, "rows", "columns"])
    result = helper.make_tensor_value_info(tokens, TensorProto.FLOAT, [1, "tokens", 2 * WIDTH])
    weights = [_placeholder(name, array) for name, array in sorted(pretrained.load().items())]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
    whole = helper.make_graph(graph.nodes, "dinov2-small", [picture], [result], weights)
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=9), path)


def export_products(path: Path) -> None:
    """Writes the graph that `relook.vision.networks.row_products` runs: one matrix product, and no weights."""
    shapes = {"first": ["rows", "width"], "second": ["columns", "width"], "products": ["rows", "columns"]}
    *inputs, result = (helper.make_tensor_value_info(name, TensorProto.FLOAT, each) for name, each in shapes.items())
    product = helper.make_node("Gemm", ["first", "second"], ["products"], transB=1)
    graph = helper.make_graph([product], "products", inputs, [result])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), path)


def _placeholder(name: str, array: Any) -> Any:
    """A tensor that names its data in the downloaded weights' file."""
    tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=pretrained.FILE)
    return tensor
