"""Finding all the records that belong to a subject, whichever package wrote them.

A record belongs to it if it lies in the subject's partition, or under a key that an `OwnedKey` there points to.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

import relook
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Item, Key, Store
from relook.platform.records import OwnedKey, Record, items_under, parse_item, scan

_likeliest: dict[str, type[Record]] = {}  # by the shape of a key, the type that was last found under it


def owned_keys(store: Store, subject_id: str) -> Iterator[Key]:
    """The subject's own partition, and then every key that it owns. A key with no sort stands for a whole partition."""
    return key_and_owned(store, in_subject(subject_id, ""))


def key_and_owned(store: Store, root: Key) -> Iterator[Key]:
    """`root`, and the keys that it owns at any depth. Each comes after its owner."""
    waiting, seen = deque([root]), {root}
    while waiting:
        key = waiting.popleft()
        yield key
        pointers = () if key.sort else scan(store, OwnedKey, OwnedKey.all(key.partition))
        for pointer in pointers:
            if (owned := Key(pointer.partition, pointer.sort)) not in seen:
                seen.add(owned)
                waiting.append(owned)


def items_at(store: Store, key: Key) -> Iterator[Item]:
    """The item under a key, or every item of the partition if the key has no sort."""
    return filter(None, [store.get(key)]) if key.sort else items_under(store, key)


def record_in(item: Item) -> Record | None:
    """An item as the record that it is, or None for a list entry.

    Items do not name their type. It is the one that accepts exactly these fields, and gives this key.
    """
    shape = f"{item.key.partition.partition('#')[0]} {item.key.sort.partition('#')[0]}"
    for kind in filter(None, (_likeliest.get(shape), *record_types())):
        try:
            record = parse_item(kind, item)
        except ValidationError:
            continue
        if record.key == item.key:
            _likeliest[shape] = kind
            return record
    return None


@cache
def record_types() -> tuple[type[Record], ...]:
    """Every type of record. Each package keeps its own in a module or folder named `records`, which a test enforces."""
    root = Path(relook.__file__).parent
    for path in (*root.glob("*/records.py"), *root.glob("*/records/[!_]*.py")):
        import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
    kinds = Record.__subclasses__()
    for kind in kinds:  # the list grows as subclasses are found
        kinds += kind.__subclasses__()
    return tuple(kinds)
