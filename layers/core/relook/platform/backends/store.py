"""The interface to the table: items under a partition and a sort key, with DynamoDB's limits and consistent reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from relook.platform.errors import TooLarge

MAX_WRITES = 100
MAX_ITEM_BYTES = 400_000 - 100  # the rest is for attribute names and the version
MAX_TRANSACTION_BYTES = 4_000_000
MAX_KEY_BYTES = 1024
MAX_PAGE_BYTES = 1_000_000

ABSENT = 0  # the version of an item that does not exist


class Conflict(Exception):
    """An item was not at the expected version, so nothing was written."""


@dataclass(frozen=True, slots=True)
class Key:
    partition: str
    sort: str


@dataclass(frozen=True, slots=True)
class Item:
    key: Key
    body: str  # JSON text, so that the store never has to hold a float
    version: int = 1


@dataclass(frozen=True)
class Page:
    """Part of a list. It may be short or empty with more to come."""

    items: tuple[Item, ...]
    cursor: str | None  # the sort key to go on from, or None at the end


@dataclass(frozen=True)
class Put:
    item: Item
    expected: int | None = None  # the version that must be there now; None writes regardless

    @property
    def key(self) -> Key:
        return self.item.key


@dataclass(frozen=True)
class Delete:
    key: Key
    expected: int | None = None


@dataclass(frozen=True)
class Expect:
    """A condition in a transaction: this item must be at this version. It writes nothing."""

    key: Key
    expected: int


Write = Put | Delete | Expect


class Store(Protocol):
    def get(self, key: Key) -> Item | None: ...

    def list(
        self, partition: str, prefix: str = "", *, cursor: str | None = None, limit: int = 1000, reverse: bool = False
    ) -> Page:
        """Items whose sort key starts with `prefix`, in the order of the keys' UTF-8 bytes."""

    def everything(self) -> Iterator[Item]:
        """Every item, in no set order. SQLite gives them as of one moment, and DynamoDB does not."""

    def transact(self, writes: Sequence[Write]) -> None:
        """Applies all the writes or none, durably. Raises Conflict, TooLarge or NoRoom."""


def enforce_limits(writes: Sequence[Write]) -> None:
    """Raises if the writes are past DynamoDB's limits. Every store calls it, so what works on one works on all."""
    if len({write.key for write in writes}) < len(writes):
        raise ValueError("a transaction may touch each item only once")
    if not all(write.key.partition and write.key.sort for write in writes):
        raise ValueError("neither part of a key may be empty")
    if len(writes) > MAX_WRITES:
        raise TooLarge(f"a transaction holds at most {MAX_WRITES} writes, not {len(writes)}")
    if any(max(len(w.key.partition.encode()), len(w.key.sort.encode())) > MAX_KEY_BYTES for w in writes):
        raise TooLarge(f"a key holds at most {MAX_KEY_BYTES} bytes")
    sizes = [len((w.key.partition + w.key.sort + w.item.body).encode()) for w in writes if isinstance(w, Put)]
    if max(sizes, default=0) > MAX_ITEM_BYTES:
        raise TooLarge(f"a record holds at most 400 KB, and this one needs {max(sizes) // 1000} KB")
    if sum(sizes) > MAX_TRANSACTION_BYTES:
        raise TooLarge("a transaction holds at most 4 MB")
