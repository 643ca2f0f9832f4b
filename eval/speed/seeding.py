"""Filling a data folder. Assets are copies of the specimen, written straight into the table with their list entries.

Their traces would not verify, and they have no pictures: a list only signs a picture's address.
"""

import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from eval.scale.specimen import Specimen
from relook import __version__
from relook.assets.records import FindingStatus
from relook.checks.records.checks import Check
from relook.checks.records.subjects import Subject, View
from relook.jobs.steps import NewJob, create_job
from relook.parts.ingest import MAX_BATCH, Batch, NewReport, ingest
from relook.parts.part_types import NewPartType, create_part_type
from relook.parts.records.lots import lot_id_of
from relook.parts.records.results import Act, PartOutcome, StationStep, new_result_id
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import Record, new_id
from relook.platform.records.events import WebhookEvent

SITES = 25
BUSY_SHARE = 0.02  # of all checks, which are of one asset
SPAN = timedelta(days=140)  # of every asset's history
_BUSY_AGO_DAYS = 10  # since it was inspected, which makes it overdue
THINGS = ("Pump", "Tank", "Valve", "Panel", "Wall", "Válvula", "Boiler", "Duct")


def site_of(number: int) -> str:
    return f"Site {number % SITES + 1}"


@dataclass(frozen=True)
class Landmarks:
    """What the timed pages are about. All of it is at the first site."""

    subject_id: str
    view_id: str
    day: date  # on which a check of that view finished
    part_id: str
    lot_id: str


def seed_assets(table: Path, like: Specimen, assets: int, checks: int) -> tuple[View, date]:
    """Gives the busy view, and the day of its last finished check."""
    rng, now = random.Random(0), datetime.now(UTC)
    busy = max(round(BUSY_SHARE * checks), checks // assets)
    each, spare = divmod(checks - busy, assets - 1)
    with closing(sqlite3.connect(table)) as db, db:
        db.execute("PRAGMA cache_size = -400000")
        views = []
        for number in range(assets):
            count = each + (number <= spare) if number else busy
            ago = timedelta(days=rng.uniform(0, 10) if number else _BUSY_AGO_DAYS)
            subject = Subject(
                id=new_id(),
                name=f"{rng.choice(THINGS)} {number}",
                tag=f"A-{number:05}",
                site=site_of(number),
                created_at=now - ago - SPAN,
            )
            view = like.view.but(
                subject_id=subject.id, site=subject.site, interval_days=7, inspected_at=now - ago, provisional=False
            )
            views.append(view)
            records = _asset(like, subject, view, count, number // SITES)
            db.executemany("INSERT INTO items (part, sort, version, body) VALUES (?, ?, 1, ?)", _rows(records))
    return views[0], (now - timedelta(days=_BUSY_AGO_DAYS) - SPAN / busy).date()


def _asset(like: Specimen, subject: Subject, view: View, checks: int, rank: int) -> Iterator[Record]:
    """At each site a tenth have an open finding, a tenth an ended one, a twentieth a review, and a tenth are new."""
    of = {"subject_id": subject.id, "site": subject.site}
    found, waits = rank % 10 in (0, 1), rank % 20 == 0
    kinds = [like.first, *[like.confirmed] * found, *[like.unchanged] * (checks - 1 - found - waits)]
    kinds += [like.waiting] * waits
    yield subject
    yield view.but(baseline=1 + found, provisional=rank % 10 == 2)
    yield from (baseline.but(subject_id=subject.id) for baseline in like.baselines[: 1 + found])
    for step, kind in enumerate(kinds, 1):
        at = subject.created_at + SPAN * step / len(kinds)
        yield (check := _moved(kind, at).but(id=new_id(), **of))
        if kind is like.confirmed:
            sizes = tuple(size.but(check_id=check.id) for size in like.finding.sizes)
            finding = like.finding.but(id=check.id, opened_at=at, sizes=sizes, **of)
            yield finding.updated(FindingStatus.WITHDRAWN, check.sender, at) if rank % 10 else finding
        if kind is like.waiting:
            yield like.review.but(check_id=check.id, title=subject.name, opened_at=at, wake_at=None, **of)


def _moved(check: Check, at: datetime) -> Check:
    return check.but(created_at=at, captured_at=at, events=(*check.events[:-1], check.events[-1].but(at=at)))


def _rows(records: Iterable[Record]) -> Iterator[tuple[str, str, str]]:
    for record in records:
        for stored in (record, *record.listings()):
            if not isinstance(stored, WebhookEvent):  # the sweep would have passed it on long ago
                key = stored.key
                yield key.partition, key.sort, stored.model_dump_json()


def seed_jobs_and_parts(backend: Backend, caller: Caller, assets: int) -> tuple[str, str]:
    """Through the operations: a job for every tenth asset, and a lot of a part for every fifth. Gives part and lot."""
    for number in range(assets // 10):
        create_job(backend, caller, NewJob(template_id="ups-battery", site=site_of(number)))
    types = (NewPartType(name=f"Bracket {number}", site=site_of(number)) for number in range(2 * SITES))
    part, *_ = (create_part_type(backend, caller, new).subject for new in types)
    lots = [f"Lot {number}" for number in range(1, 1 + assets // 50)] + ["Lot 0"] * (assets // 5)
    for start in range(0, len(lots), MAX_BATCH):
        results = tuple(
            part_report(lots[at], backend.now(), good=at % 10 > 0) for at in range(len(lots))[start:][:MAX_BATCH]
        )
        ingest(backend, caller, part.id, Batch(results=results))
    return part.id, lot_id_of(part.id, "Lot 0")


def part_report(lot: str, at: datetime, *, good: bool) -> NewReport:
    return NewReport(
        id=new_result_id(),
        station="Line 1",
        lot=lot,
        taken_at=at,
        outcome=PartOutcome.PASS if good else PartOutcome.REJECT,
        reason="same" if good else "changed",
        message="",
        steps=tuple(StationStep(at=at, act=act, by="rules") for act in (Act.CAPTURE, Act.INSPECT)),
        captures=1,
        version=__version__,
    )
