"""Runs the networks in relook/weights. Each runs on one thread, and any number of threads may share it."""

import hashlib
import os
import threading
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from relook.platform import pretrained
from relook.vision.arrays import Floats

BACKBONE = "backbone"  # its file holds only the graph; the weights are pretrained

_loading = threading.Lock()


def run_network(name: str, example: Floats) -> Floats:
    """The named network's output for one example."""
    with _loading:
        session = _session(name)
    batch = np.ascontiguousarray(example[None], np.float32)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0][0])


def row_products(first: Floats, second: Floats) -> Floats:
    """The dot product of each row of the first with each row of the second, both float32.

    NumPy's and OpenCV's matrix products would wake a thread on every core, and leave them spinning.
    """
    with _loading:
        session = _session("products")
    return np.asarray(session.run(None, {"first": first, "second": second})[0])


@cache
def weights_name() -> str:
    """Names all the weights that a verdict depends on: the pretrained ones, and those that ship with relook."""
    shipped = sorted(
        (each for each in files("relook").joinpath("weights").iterdir() if each.name.endswith(".onnx")), key=str
    )
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in shipped)).hexdigest()
    return f"{pretrained.REPOSITORY} sha256:{pretrained.HUB_SHA256[:12]}, relook sha256:{digest[:12]}"


@cache
def _session(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the runtime reports to its maker
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every size of picture
    options.log_severity_level = 3
    if name == BACKBONE:
        weights = {key: onnxruntime.OrtValue.ortvalue_from_numpy(each) for key, each in pretrained.load().items()}
        options.add_external_initializers(list(weights), list(weights.values()))
    graph = files("relook").joinpath(f"weights/{name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
