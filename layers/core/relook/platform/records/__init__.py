"""The base classes of everything that is stored, and the functions that read and write records."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Final, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError
from pydantic_core import to_json

from relook.messages import KEEP_TEMPLATES
from relook.platform.backends.store import ABSENT, Conflict, Delete, Expect, Item, Key, Put, Store, Write
from relook.platform.errors import UnusableData, no_such

FORMAT: Final = 2  # of the table, the data folder and the archive
_ATTEMPTS = 25
# Marks a field that few records fill. While it is empty it is not stored, since a write is paid for by the kilobyte.
OMITTED_IF_EMPTY = Field(exclude_if=lambda value: not value)


class Value(BaseModel):
    """An immutable model that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A copy with these fields changed. An unknown field or a wrong type raises `ValidationError`."""
        validated = self.model_validate(self.__dict__ | changes)
        return self.model_copy(update={name: getattr(validated, name) for name in changes})

    def stored_json(self) -> str:
        """JSON for relook itself to read back. Unlike the public JSON, it keeps each `Message` translatable."""
        return self.model_dump_json(context=KEEP_TEMPLATES)


class Stored(Value):
    """Anything that is kept in the store under a key: a record, or an entry in a list."""

    exclusive: ClassVar[bool] = False  # of a list entry: only one record may list its key

    format: Literal[1, 2] = 1  # in which its type last changed; hashes and audits include it

    @property
    def key(self) -> Key:
        raise NotImplementedError


class Record(Stored):
    """A stored thing with a version. Saving it fails if someone else has written it since it was read."""

    _read: tuple[int, "Record"] | None = PrivateAttr(default=None)

    def listings(self) -> Iterable[Stored]:
        """The entries that stand for this record in lists. They are written with it, so they cannot drift."""
        return ()


class OwnedKey(Stored):
    """A list entry that ties a key to the partition that owns it, so that both are erased or moved together."""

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
    """A time as text that sorts in order, for a sort key."""
    return moment.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%f")


def find(store: Store, kind: type[S], key: Key) -> S | None:
    """The record under a key, or None."""
    item = store.get(key)
    return parse_item(kind, item) if item else None


def load(store: Store, kind: type[S], key: Key) -> S:
    """The record under a key. Raises NotFound."""
    if (found := find(store, kind, key)) is None:
        raise no_such(kind.__name__.lower())
    return found


def scan(
    store: Store,
    kind: type[S],
    under: Key,
    *,
    after: str | None = None,
    reverse: bool = False,
    holding: Texts = (),
    first_read: int = 50,
) -> Iterator[S]:
    """The records in `under`'s partition whose sort key starts with `under`'s, fetched as they are consumed.

    `holding` is a quick filter: a record whose JSON lacks one of these texts is skipped without being parsed.
    `first_read` is how many the first request fetches. Later ones fetch more.
    """
    items = items_under(store, under, after=after, reverse=reverse, first_read=first_read)
    for text in holding:
        items = _containing(items, text)
    return (parse_item(kind, item) for item in items)


def with_field(name: str, value: str) -> str:
    """The text of a field in a record's JSON, for `scan`'s `holding`."""
    return f'"{name}":{to_json(value).decode()}'


def items_under(
    store: Store, under: Key, *, after: str | None = None, reverse: bool = False, first_read: int = 50
) -> Iterator[Item]:
    """As `scan`, but gives the items unparsed."""
    limit = first_read
    while True:
        page = store.list(under.partition, under.sort, cursor=after, limit=limit, reverse=reverse)
        yield from page.items
        if (after := page.cursor) is None:
            return
        limit = min(4 * limit, 1000)


def page_of(entries: Iterable[S], limit: int) -> ListPage[S]:
    """The first `limit` entries, with the sort key to go on from if there are more."""
    items: list[S] = []
    for entry in entries:
        if len(items) == limit:
            return ListPage(items, items[-1].key.sort)
        items.append(entry)
    return ListPage(items, None)


def save(store: Store, *records: Record, unchanged: Iterable[Record] = (), delete: Iterable[Record] = ()) -> None:
    """Saves and deletes records, with their list entries, in one transaction.

    Raises Conflict unless each, and each of `unchanged`, is as it was read. A new record must not exist yet.
    """
    store.transact(writes_for(*records, unchanged=unchanged, delete=delete))


def writes_for(*records: Record, unchanged: Iterable[Record] = (), delete: Iterable[Record] = ()) -> list[Write]:
    """The writes that `save` would make."""
    writes: list[Write] = [Expect(record.key, _version(record)) for record in unchanged]
    for record in records:
        version = _version(record)
        writes.append(Put(Item(record.key, record.stored_json(), version + 1), expected=version))
        writes += _listing_writes(record, record.listings())
    for record in delete:
        writes += [Delete(record.key, _version(record)), *_listing_writes(record, ())]
    return writes


def retrying(attempt: Callable[[], T]) -> T:
    """Runs a function that reads and then saves, and runs it again on each Conflict."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except Conflict:
            continue
    return attempt()


def parse_item(kind: type[S], item: Item) -> S:
    """An item as a record of this type. Raises UnusableData if a newer relook wrote it."""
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


def _containing(items: Iterator[Item], text: str) -> Iterator[Item]:
    return (item for item in items if text in item.body)


def _version(record: Record) -> int:
    return record._read[0] if record._read else ABSENT


def _listing_writes(record: Record, listings: Iterable[Stored]) -> list[Write]:
    """The writes that turn the record's list entries, as they were when it was read, into `listings`."""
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
    """A list entry that tells the sweep when to look at a check, a review or a finding again."""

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
    """An id that is always the same for the same parts, so that a repeated request adds nothing."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
