"""Inspection routes and inspections on a clock that the test sets, with no photo compared."""

from datetime import UTC, datetime

from relook.checks.records.checks import Check
from relook.checks.records.subjects import View
from relook.platform.records import load, new_id, save
from relook.programme.counting import counted_by_check

MONDAY = "2031-03-03"


def go_to(relook, moment, *, sweep=True):
    """Moves the clock to a time such as "2031-03-03 09:00", in UTC."""
    relook.ahead += datetime.fromisoformat(moment).replace(tzinfo=UTC) - relook.backend.now()
    if sweep:
        relook.later()


def stop_at(view):
    return {"subject_id": view["subject_id"], "view_id": view["id"]}


def route_body(relook, views, name="Boiler room", site="", owner_id=None, **schedule):
    owner_id = owner_id or relook.get("/session")["id"]
    schedule = {"first_day": MONDAY, **schedule}
    return {"name": name, "site": site, "owner_id": owner_id, "schedule": schedule, "stops": list(map(stop_at, views))}


def add_route(relook, views, **more):
    return relook.post("/inspection-routes", route_body(relook, views, **more))


def inspect(relook, view, taken=None):
    """Counts a photo as the view's inspection, as the Record stage does. It was `taken` now, unless that is given."""
    backend = relook.backend
    at = datetime.fromisoformat(taken).replace(tzinfo=UTC) if taken else backend.now()
    before = load(backend.store, View, View.at(view["subject_id"], view["id"]))
    times = dict.fromkeys(("created_at", "captured_at", "upload_until", "wake_at"), at)
    check, after = Check(id=new_id(), sender_id="x", sender="Technician", **times), before.but(inspected_at=at)
    save(backend.store, after, *counted_by_check(backend, check, before, after))


def counts(figures):
    return figures["due"], figures["on_time"], figures["missed"], figures["open"]


def total(relook, query=""):
    return counts(relook.get(f"/overview?{query}")["coverage"]["total"])
