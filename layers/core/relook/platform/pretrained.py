"""The pretrained DINOv2-small weights: where they lie, and how they get there.

They come from the Hugging Face hub, and are kept in eight bits and without the layers that relook does not run.
This needs no OpenCV, and no NumPy until the weights are read.
"""

import hashlib
import io
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from relook.platform.errors import MissingWeights

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Arrays = Mapping[str, NDArray[Any]]

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
HUB_FILE = "model.safetensors"
HUB_BYTES = 88_249_960
HUB_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FILE = "dinov2-small.npz"
ARRAYS_SHA256 = "176bf949f3b7a8e2b02146f70ce4349e8f52cf2143c8aadca4785f5c41a93a18"  # of what `compact` makes of it
LAYERS = 9  # of 12. Later ones tell more about what a thing is, and less about its surface
LARGEST_STEP = 63  # not 127: processors without VNNI would overflow, and give other results than those with it

_fetching = threading.Lock()


def folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (a home is optional)
    return Path(os.environ.get("RELOOK_MODELS") or Path(cache) / "relook")


def hub_url(repository: str, revision: str, file: str) -> str:
    """A file's address on the Hugging Face hub, or on the mirror that HF_ENDPOINT names."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return f"{hub}/{repository}/resolve/{revision}/{file}"


def ensure() -> None:
    """Fetches the weights unless their file is there. Raises MissingWeights."""
    if not (folder() / FILE).is_file():
        fetch()


def is_whole() -> bool:
    """Whether the weights' file is there and undamaged. Nothing is fetched."""
    return _read(folder() / FILE) is not None


def load() -> "Arrays":
    """The weights, checked. A missing or damaged file is fetched. Raises MissingWeights."""
    return _read(folder() / FILE) or _fetch_and_save()


def fetch() -> Path:
    """Makes sure that the folder holds whole weights, and returns their file. Raises MissingWeights."""
    load()
    return folder() / FILE


def compact(tensors: "Arrays") -> "Arrays":
    """The hub's tensors as weights/backbone.onnx takes them."""
    import numpy as np

    positions = tensors["embeddings.position_embeddings"]
    arrays = {
        "patches.weight": tensors["embeddings.patch_embeddings.projection.weight"],
        "patches.bias": tensors["embeddings.patch_embeddings.projection.bias"],
        "positions": positions[0, 1:].T.reshape(1, -1, 37, 37).astype(np.float16),
        "class_token": tensors["embeddings.cls_token"] + positions[:, :1],
        "norm.weight": tensors["layernorm.weight"],
        "norm.bias": tensors["layernorm.bias"],
    }
    for layer in range(LAYERS):
        prefix = f"encoder.layer.{layer}."
        own = {name.removeprefix(prefix): each for name, each in tensors.items() if name.startswith(prefix)}
        arrays |= {f"{layer}.{name}": each for name, each in _compact_layer(own).items()}
    return {name: np.ascontiguousarray(each) for name, each in arrays.items()}


def _compact_layer(tensors: "Arrays") -> "Arrays":
    import numpy as np

    arrays = {name: each for name, each in tensors.items() if name.startswith("norm")}
    attention = [f"attention.attention.{name}" for name in ("query", "key", "value")]
    for name, sources, gain in (
        ("attend", attention, np.float32(1)),
        ("mix", ["attention.output.dense"], tensors["layer_scale1.lambda1"]),
        ("widen", ["mlp.fc1"], np.float32(1)),
        ("narrow", ["mlp.fc2"], tensors["layer_scale2.lambda1"]),
    ):
        weight, bias = (np.concatenate([tensors[f"{each}.{part}"] for each in sources]) for part in ("weight", "bias"))
        weight = weight.T * gain
        scale = np.abs(weight).max(axis=0) / np.float32(LARGEST_STEP)
        steps = np.rint(weight / scale).astype(np.int8)
        arrays |= {f"{name}.steps": steps, f"{name}.scale": scale, f"{name}.bias": bias * gain}
    return arrays


def checksum(arrays: "Arrays") -> str:
    """The SHA-256 of the arrays' numbers. Their file's bytes may differ between versions of NumPy."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()


def _read(path: Path) -> "Arrays | None":
    """The weights in this file, or None if it is missing or damaged."""
    import numpy as np

    try:
        with path.open("rb") as file:
            arrays = dict(np.load(file))
    except (OSError, ValueError, EOFError, BadZipFile):
        return None
    return arrays if checksum(arrays) == ARRAYS_SHA256 else None


def _fetch_and_save() -> "Arrays":
    """Makes the compact weights from the hub's file, saves them, and returns them."""
    import numpy as np
    import safetensors.numpy

    from relook.platform.backends.local.files import write_whole

    target = folder() / FILE
    with _fetching:
        if arrays := _read(target):  # another thread was first
            return arrays
        arrays, packed = compact(safetensors.numpy.load(_hub_file())), io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        try:
            write_whole(target, packed.getvalue(), scratch=target.parent)
            target.chmod(0o644)  # one person may fetch them for a service that runs as another
        except OSError as error:
            raise _missing_weights(f"they could not be saved ({error})") from error
        return arrays


def _hub_file() -> bytes:
    """The hub's file, checked. It is read from the folder if someone has put it there, and else downloaded."""
    given, url = folder() / HUB_FILE, hub_url(REPOSITORY, REVISION, HUB_FILE)
    data, source = (given.read_bytes(), str(given)) if given.is_file() else (_download(url), url)
    if hashlib.sha256(data).hexdigest() != HUB_SHA256:
        raise _missing_weights(f"{source} is not the expected file: its checksum differs")
    return data


def _download(url: str) -> bytes:
    import httpx
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    data = bytearray()
    bar = Progress(f"Downloading {REPOSITORY}", BarColumn(), DownloadColumn(), console=Console(stderr=True))
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=httpx.Timeout(120, connect=15)) as response:
            response.raise_for_status()
            with bar:
                task = bar.add_task("", total=HUB_BYTES)
                for chunk in response.iter_bytes():
                    data += chunk
                    bar.update(task, completed=len(data))
                    if len(data) > HUB_BYTES:
                        break
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise _missing_weights(f"the download failed ({cause})") from error
    return bytes(data)


def _missing_weights(why: str) -> MissingWeights:
    return MissingWeights(
        f"The weights of {REPOSITORY} are not in {folder()}, and {why}. Run `relook model fetch` on a machine with a "
        f"network, copy {FILE} to a folder on this one, and name that folder in RELOOK_MODELS."
    )
