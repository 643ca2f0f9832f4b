"""Which scenes may be fitted to, and which are kept for the published figures."""

import hashlib
from pathlib import Path

PHOTOS = Path(__file__).resolve().parents[2] / "shared/photos"
HELD_OUT_PERCENT = 33


def family(scene: str) -> str:
    """Scenes that show the same thing share a family, and so a side of the split."""
    for prefix in ("fgcd/Db", "arc-tote", "uoc-tabletop", "geti-blocks", "phone-pcb", "mvtec-loco", "close/li-brown"):
        if scene.startswith(prefix):
            return prefix
    return scene


def held_out(scene: str) -> bool:
    """Whether a scene is kept out of training and of choosing thresholds. A lone photo's scene is its path."""
    return _lot(scene) < HELD_OUT_PERCENT


def _lot(scene: str) -> int:
    return int.from_bytes(hashlib.sha256(family(scene).encode()).digest()[:4]) % 100
