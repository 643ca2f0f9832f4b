"""The frame of every record, and the one place where records meet the store."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Final, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError
from pydantic_core import to_json

from relook.messages import KEEP_TEMPLATES
from relook.platform.backends.store import ABSENT, Conflict, Delete, Expect, Item, Key, Put, Store, Write
from relook.platform.errors import UnusableData, no_such

FORMAT: Final = 1  # of every record
_ATTEMPTS = 25


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A copy with these fields changed. An unknown field or a wrong type raises `ValidationError`."""
        validated = self.model_validate(self.__dict__ | changes)
        return self.model_copy(update={name: getattr(validated, name) for name in changes})

    def stored_json(self) -> str:
        """JSON for relook itself to read back. Unlike the public JSON, it keeps each `Message` translatable."""
        return self.model_dump_json(context=KEEP_TEMPLATES)


class Stored(Value):
    exclusive: ClassVar[bool] = False  # as a listing, it is a conflict if another record has listed it already

    format: Literal[1] = FORMAT

    @property
    def key(self) -> Key:
        raise NotImplementedError


class Record(Stored):
    """Remembers the state it was read in, so that saving it fails if someone else wrote it since."""

    _read: tuple[int, "Record"] | None = PrivateAttr(default=None)

    def listings(self) -> Iterable[Stored]:
        """The entries that stand for this record in lists. They are written with it, so they cannot drift."""
        return ()


class OwnedKey(Stored):
    """A listing which says that what lies under a key goes when the owning partition is erased."""

    owner: str
    partition: str
    sort: str = ""  # empty for the whole partition

    @staticmethod
    def all(owner: str) -> Key:
        return Key(owner, "owns#")

    @staticmethod
    def is_at(key: Key) -> bool:
        return key.sort.startswith(OwnedKey.all(key.partition).sort)

    @property
    def key(self) -> Key:
        return Key(self.owner, f"{self.all(self.owner).sort}{self.partition}#{self.sort}")


S = TypeVar("S", bound=Stored)
T = TypeVar("T")
Texts = Iterable[str]


@dataclass(frozen=True)
class ListPage(Generic[T]):
    items: list[T]
    cursor: str | None


def new_id() -> str:
    return secrets.token_hex(8)


def sortable_time(moment: datetime) -> str:
    """A time as part of a sort key."""
    return moment.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%f")


def find(store: Store, kind: type[S], key: Key) -> S | None:
    item = store.get(key)
    return parse_item(kind, item) if item else None


def load(store: Store, kind: type[S], key: Key) -> S:
    if (found := find(store, kind, key)) is None:
        raise no_such(kind.__name__.lower())
    return found


def scan(
    store: Store, kind: type[S], under: Key, *, after: str | None = None, reverse: bool = False, holding: Texts = ()
) -> Iterator[S]:
    """Everything in `under`'s partition whose sort key starts with `under`'s, fetched as it is consumed.

    What lacks one of `holding` in its JSON is passed over unparsed, which is several times quicker.
    """
    items = items_under(store, under, after=after, reverse=reverse)
    for text in holding:
        items = _holding(items, text)
    return (parse_item(kind, item) for item in items)


def with_field(name: str, value: str) -> str:
    """A field as it stands in a record's JSON, for `holding`."""
    return f'"{name}":{to_json(value).decode()}'


def items_under(store: Store, under: Key, *, after: str | None = None, reverse: bool = False) -> Iterator[Item]:
    limit = 50
    while True:
        page = store.list(under.partition, under.sort, cursor=after, limit=limit, reverse=reverse)
        yield from page.items
        if (after := page.cursor) is None:
            return
        limit = min(4 * limit, 1000)


def page_of(entries: Iterable[S], limit: int) -> ListPage[S]:
    items: list[S] = []
    for entry in entries:
        if len(items) == limit:
            return ListPage(items, items[-1].key.sort)
        items.append(entry)
    return ListPage(items, None)


def save(store: Store, *records: Record, unchanged: Iterable[Record] = (), delete: Iterable[Record] = ()) -> None:
    """One transaction. Raises Conflict unless every record is as it was read; a new one must not exist yet."""
    store.transact(writes_for(*records, unchanged=unchanged, delete=delete))


def writes_for(*records: Record, unchanged: Iterable[Record] = (), delete: Iterable[Record] = ()) -> list[Write]:
    writes: list[Write] = [Expect(record.key, _version(record)) for record in unchanged]
    for record in records:
        version = _version(record)
        writes.append(Put(Item(record.key, record.stored_json(), version + 1), expected=version))
        writes += _relist(record, record.listings())
    for record in delete:
        writes += [Delete(record.key, _version(record)), *_relist(record, ())]
    return writes


def retrying(attempt: Callable[[], T]) -> T:
    """Run a read-then-save again for as long as others write in between."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except Conflict:
            continue
    return attempt()


def parse_item(kind: type[S], item: Item) -> S:
    try:
        found = kind.model_validate_json(item.body)
    except ValidationError as error:
        written_in = next((each["input"] for each in error.errors() if each["loc"] == ("format",)), None)
        if isinstance(written_in, int) and written_in > FORMAT:
            raise UnusableData(
                f"The records are in format {written_in}, and this relook reads format {FORMAT}. "
                "A newer relook wrote them: upgrade this one."
            ) from None
        raise
    if isinstance(found, Record):
        found._read = (item.version, found.model_copy())
    return found


def _holding(items: Iterator[Item], text: str) -> Iterator[Item]:
    return (item for item in items if text in item.body)


def _version(record: Record) -> int:
    return record._read[0] if record._read else ABSENT


def _relist(record: Record, listings: Iterable[Stored]) -> list[Write]:
    before = {entry.key: entry for entry in record._read[1].listings()} if record._read else {}
    after = {entry.key: entry for entry in listings}
    writes: list[Write] = [Delete(key) for key in before if key not in after]
    return writes + [
        Put(Item(key, entry.stored_json()), ABSENT if entry.exclusive and key not in before else None)
        for key, entry in after.items()
        if before.get(key) != entry
    ]


Clock = Literal["checks", "reviews", "owners"]


class Timer(Stored):
    clock: Clock
    at: datetime
    check_id: str

    @staticmethod
    def all(clock: Clock) -> Key:
        return Key(f"timers#{clock}", "")

    @property
    def key(self) -> Key:
        return Key(self.all(self.clock).partition, f"{sortable_time(self.at)}#{self.check_id}")


def derived_id(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
