"""Finding all the records that belong to a subject, whichever package wrote them.

A record belongs to it if it lies in the subject's partition, or under a key that an `OwnedKey` there points to.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

import relook
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Item, Key, Store
from relook.platform.records import OwnedKey, Record, items_under, parse_item, scan

_likeliest: dict[str, type[Record]] = {}  # by the shape of its key, the kind that an item last turned out to be


def owned_keys(store: Store, subject_id: str) -> Iterator[Key]:
    """Each comes after the place that points to it, so the subject's own partition is the first.

    A key with no sort stands for its whole partition.
    """
    places = [in_subject(subject_id, "")]
    seen = set(places)
    for place in places:  # which grows meanwhile
        yield place
        pointers = () if place.sort else scan(store, OwnedKey, OwnedKey.all(place.partition))
        for pointer in pointers:
            if (found := Key(pointer.partition, pointer.sort)) not in seen:
                seen.add(found)
                places.append(found)


def items_at(store: Store, place: Key) -> Iterator[Item]:
    return filter(None, [store.get(place)]) if place.sort else items_under(store, place)


def record_in(item: Item) -> Record | None:
    """None for a list entry. A kind is known by its fields, of which none may be spare, and by the key it gives."""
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
