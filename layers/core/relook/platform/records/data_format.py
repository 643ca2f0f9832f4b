"""The table's format, and the migration of a table in an earlier one. See docs/reference/files.md."""

import json
from functools import partial
from typing import Literal

from relook.platform.backends.store import MAX_WRITES, Item, Key, Store
from relook.platform.errors import UnusableData
from relook.platform.records import FORMAT, Record, find, items_under, retrying, save, scan
from relook.platform.records.sites import SITES, Site

TABLE_STATE = Key("service", "format")
# The partitions in which format 1 names its sites. No Lambda may scan the whole table.
_NAMING_SITES = ("people", "webhooks", "sites#asset", "sites#retired", "sites#job", "sites#part")


class TableState(Record):
    """How far the table is migrated, and any import that has not ended. A table without one is in format 1."""

    format: Literal[1, 2] = FORMAT
    migrated_to: int = 1
    importing: str = ""  # the checksum of the archive
    held: tuple[Item, ...] = ()  # the table's own credentials meanwhile, so that nobody can sign in to half of it

    @property
    def key(self) -> Key:
        return TABLE_STATE


def require_readable(store: Store) -> TableState:
    """The table's state. Raises UnusableData if a newer relook wrote it."""
    return find(store, TableState, TABLE_STATE) or TableState()


def require_whole(store: Store) -> None:
    """Raises UnusableData while an import has not ended, and otherwise migrates the table."""
    if migrate(store).importing:
        raise UnusableData("An import into this installation has not ended. Run the same `relook import` again.")


def migrate(store: Store) -> TableState:
    """Brings the table to the present format, and returns its state. Once that is done, this costs one read.

    It only adds records, so it may be stopped at any point, or run twice at once. An import is left to end first.
    """
    return retrying(partial(_migrate, store))


def _migrate(store: Store) -> TableState:
    state = require_readable(store)
    if state.migrated_to == FORMAT or state.importing:
        return state
    save(store, state.but(format=FORMAT))  # so an earlier relook refuses the table from here on
    _add_site_records(store)
    if not (state := require_readable(store)).importing:
        save(store, state.but(migrated_to=FORMAT))
    return require_readable(store)


def _add_site_records(store: Store) -> None:
    """Adds a site for each name in use. Two spellings stay two sites: joining them would widen people's access."""
    items = (item for partition in _NAMING_SITES for item in items_under(store, Key(partition, "")))
    in_use = {json.loads(item.body).get("site", "") for item in items}
    missing = sorted(in_use - {""} - {site.name for site in scan(store, Site, SITES)})
    for first in range(0, len(missing), MAX_WRITES):
        save(store, *map(Site.named, missing[first : first + MAX_WRITES]))
