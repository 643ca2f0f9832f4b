"""A peer with no training: nearest neighbours among DINOv2-small's patch features, after AnomalyDINO (Damm et al.).

It needs torch and transformers, and downloads facebook/dinov2-small. It has no quality gate and no `unsure`. Its
three thresholds were read off the field set, both halves, so it flatters a little.
"""

import functools
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from eval.accuracy.published import Array, Result

TOKENS, PATCH = 900, 14
MEAN, STD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
PART_RATIO, LONE_PART_DISTANCE, SCENE_EXCESS = 1.3, 0.35, 0.2
SEARCH_TOKENS = 2.5


@functools.cache
def _model() -> Any:
    import torch
    from transformers import Dinov2Model

    torch.set_num_threads(1)
    return Dinov2Model.from_pretrained("facebook/dinov2-small").eval().requires_grad_(False)


def features(data: bytes, layer: int) -> Array:
    """Unit vectors, one for each patch: rows, columns, 384."""
    import torch

    image = np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))
    scale = (TOKENS / (image.shape[0] * image.shape[1])) ** 0.5
    rows, columns = (round(side * scale) for side in image.shape[:2])
    image = cv2.resize(image, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA)
    pixels = torch.from_numpy(((image[..., ::-1] / np.float32(255) - MEAN) / STD).transpose(2, 0, 1).copy())
    hidden = _model()(pixels[None], output_hidden_states=True).hidden_states[layer]
    tokens = torch.nn.functional.normalize(_model().layernorm(hidden)[0, 1:], dim=-1)
    return np.asarray(tokens.reshape(rows, columns, -1).numpy())


_cached_features = functools.lru_cache(64)(features)  # a reference is prepared once


def _flat(tokens: Array) -> Array:
    return tokens.reshape(-1, tokens.shape[-1])


def _peak_box(distances: Array) -> tuple[float, float, float, float]:
    """The box of the patches around the greatest distance."""
    middle = (distances.max() + np.median(distances)) / 2
    _, labels, stats, _ = cv2.connectedComponentsWithStats((distances >= middle).astype(np.uint8))
    x, y, width, height = stats[labels.flat[distances.argmax()], :4]
    rows, columns = distances.shape
    return x / columns, y / rows, (x + width) / columns, (y + height) / rows


def _top_mean(distances: Array) -> float:
    """The mean of the greatest 0.5% of the distances."""
    return float(np.sort(distances, axis=None)[-max(1, distances.size // 200) :].mean())


@functools.lru_cache(4)
def _memory(references: tuple[bytes, ...]) -> tuple[Array, float]:
    """Every good patch, and a limit that comes from comparing each good part with the others."""
    good = [_flat(_cached_features(each, 12)) for each in references]
    if len(good) == 1:
        return good[0], LONE_PART_DISTANCE
    usual = [_top_mean(1 - (one @ np.concatenate(good[:at] + good[at + 1 :]).T).max(1)) for at, one in enumerate(good)]
    return np.concatenate(good), PART_RATIO * float(np.median(usual))


def dinov2_part(references: Sequence[bytes], photo: bytes) -> Result:
    """Judges a part, by seeking each patch anywhere on any good part."""
    memory, limit = _memory(tuple(references))
    tokens = features(photo, 12)
    distances = (1 - (_flat(tokens) @ memory.T).max(1)).reshape(tokens.shape[:2])
    return Result("changed", [_peak_box(distances)]) if _top_mean(distances) >= limit else Result("same", [])


def _token_positions(tokens: Array) -> Array:
    return np.indices(tokens.shape[:2], np.float32)[::-1].reshape(2, -1).T


def dinov2(baseline: bytes, photo: bytes) -> Result:
    """Aligns by mutual nearest patches, then seeks each patch near its place in the other picture, both ways."""
    old, new = _cached_features(baseline, 9), features(photo, 9)
    likeness, old_xy, new_xy = _flat(new) @ _flat(old).T, _token_positions(old), _token_positions(new)
    best = likeness.argmax(1)
    mutual = likeness.argmax(0)[best] == np.arange(len(best))
    fit = (
        cv2.findHomography(new_xy[mutual], old_xy[best[mutual]], cv2.USAC_MAGSAC, 1.5)[0] if mutual.sum() >= 8 else None
    )
    if fit is None:
        return Result("unaligned", [])
    lands = cv2.perspectiveTransform(new_xy[None], fit)[0]
    inside = ((lands > 0.5) & (lands < old_xy.max(0) - 0.5)).all(1)
    if not inside.any():
        return Result("unaligned", [])
    apart = np.linalg.norm(lands[:, None] - old_xy[None], axis=-1)
    nearby = np.where(apart <= SEARCH_TOKENS, likeness, -1)
    distances = np.maximum(1 - nearby.max(1), (1 - nearby.max(0))[apart.argmin(1)])
    usual = np.percentile(distances[inside], 40)
    excess = cv2.GaussianBlur(np.where(inside, distances - usual, 0).reshape(new.shape[:2]), (0, 0), 1)
    return Result("changed", [_peak_box(excess)]) if excess.max() >= SCENE_EXCESS else Result("same", [])
