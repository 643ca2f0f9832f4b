"""What the canary last found. While it is wrong, no verdict takes effect without a person."""

from datetime import datetime

from relook.platform.backends.store import Key, Store
from relook.platform.records import Record, find

HEALTH = Key("service", "health")


class Health(Record):
    fault: str = ""  # empty while the canary is right
    tested_at: datetime

    @property
    def key(self) -> Key:
        return HEALTH


def canary_passes(store: Store) -> bool:
    health = find(store, Health, HEALTH)
    return health is None or not health.fault
