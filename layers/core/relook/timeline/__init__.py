"""Follows one view through a folder of photos, and reports each change once: `relook watch`."""

from enum import StrEnum


class Order(StrEnum):
    """What puts a folder's photos in order."""

    TAKEN = "taken"
    NAME = "name"
    MODIFIED = "modified"
