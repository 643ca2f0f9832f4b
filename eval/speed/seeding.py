"""Fills a data folder with a large installation.

Assets are copies of one real asset's records, written straight into the table with their list entries. Their traces
would not verify, and they have no pictures, since a list only signs a picture's address.
"""

import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from eval.speed.programme_seeding import programme_history, seed_routes
from relook import __version__
from relook.admin.people import NewPerson, admit, owner
from relook.assets.records import OPEN_FINDINGS, Finding, FindingEntry, FindingStatus
from relook.assets.register import NewSubject, create_subject
from relook.assets.reviews import NewAnswer, decide
from relook.checks.lookup import views_of
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.questions import Checklist, Reading, ViewQuestion
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import Subject, View
from relook.checks.running import run_check
from relook.checks.starting import NewCheck, draft_check, submit
from relook.conditions.records import ConditionReport
from relook.jobs.opening import NewJob, create_job
from relook.parts.ingest import MAX_BATCH, Batch, NewReport, ingest
from relook.parts.part_types import NewPartType, create_part_type
from relook.parts.records.lots import lot_id_of
from relook.parts.records.results import Act, PartOutcome, StationStep, new_result_id
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records import Record, load, new_id, save, scan
from relook.platform.records.events import WebhookEvent
from relook.platform.records.people import Access
from relook.samples import SAMPLES, Visit

SITES = 25
BUSY_SHARE = 0.02  # of all checks belong to the busiest asset
SPAN = timedelta(days=140)  # of every asset's history
_BUSY_AGO_DAYS = 10  # since it was inspected, which makes it overdue
QUESTIONS = tuple(ViewQuestion(id=f"gauge-{n}", text=f"Gauge {n}", unit="bar", maximum=9) for n in (1, 2, 3))
_INSERT = "INSERT INTO items (part, sort, version, body) VALUES (?, ?, 1, ?)"
ASSET_NAMES = ("Pump", "Tank", "Valve", "Panel", "Wall", "Válvula", "Boiler", "Duct")


@dataclass(frozen=True)
class SampleRecords:
    """One asset's records as the real workflow writes them, to be copied thousands of times."""

    view: View
    baselines: list[Baseline]
    first: Check
    unchanged: Check
    confirmed: Check
    finding: Finding
    waiting: Check
    review: Review


def make_sample_records(root: Path) -> SampleRecords:
    folder = DataFolder(root)
    folder.create()
    with open_local(folder, run_check) as backend:
        caller, store = Caller(owner(backend)), backend.store
        new = NewSubject(name="Specimen", policy={"review": {"review_severity": "low"}})
        (view,) = views_of(backend, subject := create_subject(backend, caller, new))

        def reload_when_idle(check: Check) -> Check:
            backend.runner.wait_until_idle()
            return load(store, Check, check.key)

        def run_visit(visit: Visit) -> Check:
            check = draft_check(backend, caller, NewCheck(subject_id=subject.id), new_id())
            return reload_when_idle(submit(backend, check, SAMPLES[0].shots[visit].jpeg()))

        first, unchanged, damaged = map(run_visit, (Visit.BASELINE, Visit.UNCHANGED, Visit.DAMAGE))
        decide(backend, caller, damaged.id, NewAnswer(confirmed=True, reason="A crack"))
        confirmed, waiting = reload_when_idle(damaged), run_visit(Visit.FOREIGN_OBJECT)
        if (unchanged.outcome, waiting.status) != (Outcome.UNCHANGED, Status.IN_REVIEW):
            raise RuntimeError("the drawn sample did not give its expected verdicts")
        return SampleRecords(
            view=load(store, View, view.key),
            baselines=list(scan(store, Baseline, Baseline.all(subject.id, view.id))),
            first=first,
            unchanged=unchanged,
            confirmed=confirmed,
            finding=load(store, Finding, Finding.at(subject.id, confirmed.id)),
            waiting=waiting,
            review=load(store, Review, Review.at(waiting.id)),
        )


def site_of(number: int) -> str:
    return f"Site {number % SITES + 1}"


@dataclass(frozen=True)
class Targets:
    """The records whose pages are timed. All are at the first site."""

    subject_id: str
    view_id: str
    day: date  # on which a check of that view finished
    part_id: str
    lot_id: str
    route_id: str


def seed_installation(root: Path, assets: int, checks: int) -> tuple[Targets, tuple[str, str]]:
    """Fills `root`/data. Also returns the keys of an administrator, and of one who is limited to a site."""
    sample, folder = make_sample_records(root / "sample"), DataFolder(root / "data")
    folder.create()
    with open_local(folder, run_check) as backend:
        first, limited = (admit(backend, NewPerson(name="Lead", role=Access.ADMIN, site=s)) for s in ("", site_of(0)))
        for number in range(2 * SITES):
            admit(backend, NewPerson(name=f"Technician {number}", site=site_of(number)))
        part_id, lot_id = seed_jobs_and_parts(backend, Caller(first.person), assets)
    table = folder.root / "records.sqlite"
    views, day = seed_assets(table, sample, assets, checks)
    with open_local(folder, run_check) as backend:
        routes = seed_routes(backend, Caller(first.person), views)
        seed_repairs_and_conditions(backend, Caller(first.person), limited.person.id, assets)
    with closing(sqlite3.connect(table)) as db, db:
        db.executemany(_INSERT, _rows(programme_history(views, routes, checks, datetime.now(UTC))))
    return Targets(views[0].subject_id, views[0].id, day, part_id, lot_id, routes[0].id), (first.key, limited.key)


def seed_assets(table: Path, sample: SampleRecords, assets: int, checks: int) -> tuple[list[View], date]:
    """Writes the assets and their checks. Returns the views, the busiest first, and the day of its last check."""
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
                name=f"{rng.choice(ASSET_NAMES)} {number}",
                tag=f"A-{number:05}",
                site=site_of(number),
                fields={"Maker": f"Maker {number % 40}", "Serial": f"SN{number:07}", "Room": f"Room {number % 300}"},
                created_at=now - ago - SPAN,
            )
            view = sample.view.but(
                subject_id=subject.id, site=subject.site, interval_days=7, inspected_at=now - ago, provisional=False
            )
            views.append(view := view.but(questions=QUESTIONS, questions_version=1))
            records = _asset_records(sample, subject, view, count, number // SITES)
            db.executemany(_INSERT, _rows(records))
    return views, (now - timedelta(days=_BUSY_AGO_DAYS) - SPAN / busy).date()


def _asset_records(sample: SampleRecords, subject: Subject, view: View, checks: int, rank: int) -> Iterator[Record]:
    """One asset's records. `rank` is its position at its site.

    At each site a tenth have an open finding, a tenth an ended one, a twentieth a review, and a tenth are new.
    The first has readings with every check.
    """
    of = {"subject_id": subject.id, "site": subject.site}
    found, waits = rank % 10 in (0, 1), rank % 20 == 0
    earliest = [sample.first, sample.confirmed] if found else [sample.first]
    latest = [sample.waiting] if waits else []
    kinds = earliest + [sample.unchanged] * (checks - len(earliest) - len(latest)) + latest
    yield subject
    yield view.but(baseline=1 + found, provisional=rank % 10 == 2)
    yield from (baseline.but(subject_id=subject.id) for baseline in sample.baselines[: 1 + found])
    for step, kind in enumerate(kinds, 1):
        at = subject.created_at + SPAN * step / len(kinds)
        check = _at_time(kind, at).but(id=new_id(), **of)
        if rank == 0:
            readings = tuple(Reading(question=question, value=step % 50 / 10) for question in QUESTIONS)
            check = check.but(checklist=Checklist(readings=readings))
        yield check
        if kind is sample.confirmed:
            sizes = tuple(size.but(check_id=check.id) for size in sample.finding.sizes)
            finding = sample.finding.but(id=check.id, opened_at=at, sizes=sizes, **of)
            finding = finding.but(due_on=(at + SPAN * rank / 100).date(), work_order=f"WO-{rank}")
            yield finding.updated(FindingStatus.WITHDRAWN, check.sender, at) if rank % 10 else finding
        if kind is sample.waiting:
            yield sample.review.but(check_id=check.id, title=subject.name, opened_at=at, wake_at=None, **of)


def _at_time(check: Check, at: datetime) -> Check:
    return check.but(created_at=at, captured_at=at, events=(*check.events[:-1], check.events[-1].but(at=at)))


def _rows(records: Iterable[Record]) -> Iterator[tuple[str, str, str]]:
    for record in records:
        for stored in (record, *record.listings()):
            if not isinstance(stored, WebhookEvent):  # the sweep would have passed it on long ago
                key = stored.key
                yield key.partition, key.sort, stored.model_dump_json()


def seed_jobs_and_parts(backend: Backend, caller: Caller, assets: int) -> tuple[str, str]:
    """Adds a job for every tenth asset and a part's result for every fifth. Returns the part type's and lot's ids."""
    for number in range(assets // 10):
        create_job(backend, caller, NewJob(template_id="ups-battery", site=site_of(number)))
    types = (NewPartType(name=f"Bracket {number}", site=site_of(number)) for number in range(2 * SITES))
    part, *_ = (create_part_type(backend, caller, new).subject for new in types)
    lots = [f"Lot {number}" for number in range(1, 1 + assets // 50)] + ["Lot 0"] * (assets // 5)
    for start in range(0, len(lots), MAX_BATCH):
        batch = enumerate(lots[start : start + MAX_BATCH], start)
        results = tuple(part_report(lot, backend.now(), good=number % 10 > 0) for number, lot in batch)
        ingest(backend, caller, part.id, Batch(results=results))
    return part.id, lot_id_of(part.id, "Lot 0")


def seed_repairs_and_conditions(backend: Backend, caller: Caller, maker_id: str, assets: int) -> None:
    """Starts a simple job for every other open finding, and adds a condition report for every twentieth asset."""
    for finding in list(scan(backend.store, FindingEntry, OPEN_FINDINGS))[::2]:
        create_job(backend, caller, NewJob(simple=True, finding_id=finding.id))
    for number in range(assets // 20):
        report = ConditionReport(id=new_id(), title=f"Flat {number}", person_id=maker_id, created_at=backend.now())
        save(backend.store, report)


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
