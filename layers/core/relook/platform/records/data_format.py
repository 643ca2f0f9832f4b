"""The table's own note of its format, and of an import that has not ended. See docs/reference/files.md."""

from relook.platform.backends.store import Item, Key, Store
from relook.platform.errors import UnusableData
from relook.platform.records import Record, find

TABLE_STATE = Key("service", "format")


class TableState(Record):
    """A table without one is in format 1. A relook that changes the format saves one in the new format first."""

    importing: str = ""  # the checksum of the archive
    held: tuple[Item, ...] = ()  # the table's own keys meanwhile, so that nobody can sign in to half of it

    @property
    def key(self) -> Key:
        return TABLE_STATE


def require_readable(store: Store) -> TableState:
    """Raises UnusableData if a newer relook wrote the table."""
    return find(store, TableState, TABLE_STATE) or TableState()


def require_whole(store: Store) -> None:
    if require_readable(store).importing:
        raise UnusableData("An import into this installation has not ended. Run the same `relook import` again.")
