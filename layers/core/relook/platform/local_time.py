"""Times as a site's clocks show them. All times are stored in UTC, and turned into local ones only to be shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, time, tzinfo
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from relook.messages import Message

_zone: ContextVar[tzinfo] = ContextVar("time_zone", default=UTC)


@contextmanager
def use_time_zone(zone: tzinfo) -> Iterator[None]:
    """Makes `local` and `clock_text` give times in this zone."""
    token = _zone.set(zone)
    try:
        yield
    finally:
        _zone.reset(token)


def local(moment: datetime) -> datetime:
    """The moment in the zone that is in use, which is UTC outside `use_time_zone`."""
    return moment.astimezone(_zone.get())


def clock_text(moment: datetime) -> str:
    """The moment in the zone that is in use, such as "2027-03-28 09:30 CEST"."""
    return f"{local(moment):%Y-%m-%d %H:%M %Z}"


def start_of(day: date, zone: tzinfo) -> datetime:
    """When a day begins in a zone, in UTC. Where the clocks change, the next begins 23 or 25 hours later."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


@cache
def time_zone_names() -> tuple[str, ...]:
    """The zones that a site can have. EST and Etc/GMT+5 are not among them, since they never change their clocks."""
    names = files("tzdata").joinpath("zones").read_text().split()
    return (*sorted(name for name in names if "/" in name and not name.startswith("Etc/")), "UTC")


def _known_zone(typed: str) -> str:
    by_spelling = {name.casefold(): name for name in ("", *time_zone_names())}
    try:
        return by_spelling[typed.replace(" ", "_").casefold()]
    except KeyError:
        raise ValueError(Message("must be a region and a city from the list, such as Europe/Madrid")) from None


TimeZoneName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=64), AfterValidator(_known_zone)]
