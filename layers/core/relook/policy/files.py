"""Reading zones and thresholds from a user's JSON files."""

from pathlib import Path

from pydantic import TypeAdapter

from relook.platform.inputs import read_json
from relook.policy import Policy
from relook.zones import ZONES, Zone


def read_zones(path: Path) -> tuple[Zone, ...]:
    return read_json(path, ZONES, "zone")


def read_policy(path: Path) -> Policy:
    return read_json(path, TypeAdapter(Policy))
