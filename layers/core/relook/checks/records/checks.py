"""A check: one photo on its way through the workflow, with its trace."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import TypeAdapter

from relook.checks.geometry import Homography
from relook.checks.records.baselines import Description
from relook.checks.records.damage import DamageReport, KnownDamage
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.proofs import Proof, Work
from relook.checks.records.questions import Checklist, Reading, ReadingState, gravest_state
from relook.checks.records.readings import ReadingsEntry
from relook.checks.records.subjects import in_subject
from relook.checks.records.traces import Event, Facts, Seal, Trace, unsigned_fields
from relook.checks.routes import Branch, Stage
from relook.messages import MessageStr
from relook.model.records import Opinion
from relook.platform.backends.store import Key, Store
from relook.platform.records import OMITTED_IF_EMPTY, OwnedKey, Record, Stored, Timer, Value, scan, sortable_time
from relook.platform.records.events import Topic, WebhookEvent
from relook.policy.ledger import Refusal
from relook.results import Comparison, Decision, Heat, Region, Severity, Temperatures, Verdict

_COMPARISON = TypeAdapter(Comparison)
CLOCK_SLACK = timedelta(minutes=10)  # a time no further ahead than this is not taken for an error of the clock


class Status(StrEnum):
    RUNNING = "running"  # or still waiting for its upload
    AWAITING_SHOT = "awaiting_shot"
    IN_REVIEW = "in_review"
    FINISHED = "finished"


class Outcome(StrEnum):
    """How a check ended. Traces sign these values, and `wording.STATE_LABELS` has their labels."""

    BASELINE = "baseline"
    UNCHANGED = "unchanged"
    LOGGED = "logged"
    SENT_BACK = "sent_back"
    FOLLOWED_UP = "followed_up"  # its second shot carries the verdict
    JOINED = "joined"  # it is shown in another check's review, which was open already
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    SETTLED = "settled"  # what it showed was repaired while its review waited
    READING_CONFIRMED = "reading_confirmed"  # a reviewer confirmed a fault in its readings, and none in its photo
    INCOMPLETE = "incomplete"  # the photo is unchanged, but came without the view's required answers
    PROVED = "proved"  # a job's step
    CLEARED = "cleared"  # a job's hazard


class Basis(Value):
    """What the photo was compared with. With the photos, this is all that a replay needs."""

    baseline: int
    anchor: int
    snapshot: str
    earlier: tuple[StoredPhoto, ...] = ()  # looked at to rule out a resend
    other_views: int = 0  # how many others have had the very same file
    first_shot: StoredPhoto | None = None  # if this check is a second shot; the regions lie on that photo


class CheckEntry(Stored):
    """A check in its view's history."""

    id: str
    subject_id: str
    view_id: str
    site: str
    captured_at: datetime
    sender: str
    status: Status
    outcome: Outcome | None
    verdict: Verdict | None
    reason: str
    severity: Severity | None
    photo: StoredPhoto | None
    usable: bool  # it was compared, so sending it again would be a resend
    old_photo: bool = False
    photos_expired: bool = False
    overruled_by: str = ""
    has_known_damage: Annotated[bool, OMITTED_IF_EMPTY] = False
    readings_state: Annotated[ReadingState | None, OMITTED_IF_EMPTY] = None
    temperatures: Annotated[Temperatures | None, OMITTED_IF_EMPTY] = None
    heat: Annotated[Heat | None, OMITTED_IF_EMPTY] = None

    @staticmethod
    def all(subject_id: str, view_id: str = "") -> Key:
        return in_subject(subject_id, f"check#{view_id}#" if view_id else "check#")

    @property
    def key(self) -> Key:
        return in_subject(self.subject_id, f"check#{self.view_id}#{sortable_time(self.captured_at)}#{self.id}")


def newest_checks(
    store: Store, subject_id: str, view_id: str, now: datetime, after: str | None = None, first_read: int = 50
) -> Iterator[CheckEntry]:
    """A view's history, newest photo first, from after the sort key `after`.

    Checks that are dated in the future come last. The clock was wrong when they were made, and their times are signed.
    """
    history = CheckEntry.all(subject_id, view_id)
    future = history.sort + sortable_time(now + CLOCK_SLACK)
    if after is None or after < future:
        yield from scan(store, CheckEntry, history, after=after or future, reverse=True, first_read=first_read)
        after = None
    entries = scan(store, CheckEntry, history, after=after, reverse=True)
    yield from takewhile(lambda entry: entry.key.sort > future, entries)


class LogEntry(Stored):
    """A finished check among those of its day (UTC), for digests."""

    id: str
    subject_id: str
    view_id: str
    site: str
    finished_at: datetime
    outcome: Outcome
    reason: str
    severity: Severity | None

    @staticmethod
    def all(day: date) -> Key:
        return Key(f"log#{day.isoformat()}", "")

    @property
    def key(self) -> Key:
        return Key(self.all(self.finished_at.date()).partition, f"{sortable_time(self.finished_at)}#{self.id}")


class FileEntry(Stored):
    """A check among those that were sent the very same file, whichever view they are of."""

    sha256: str
    shot: int
    check_id: str
    subject_id: str
    view_id: str

    @staticmethod
    def all(sha256: str, shot: int) -> Key:
        return Key(f"file#{sha256}", f"{shot}#")

    @property
    def key(self) -> Key:
        under = self.all(self.sha256, self.shot)
        return Key(under.partition, under.sort + self.check_id)


class Check(Record):
    """One photo: who sent it and why, how far it has come, and what was found."""

    id: str
    subject_id: str = ""  # empty until it is identified
    view_id: str = ""
    site: str = ""  # the subject's; until there is one, the site that the sender is limited to
    sender_id: str
    sender: str
    created_at: datetime
    captured_at: datetime
    upload_until: datetime
    recheck_sender: bool = False  # their access has an end date, or has changed since they began this
    link_replaced: Annotated[bool, OMITTED_IF_EMPTY] = False  # a key that has ended may hold its upload form
    scanned: bool = False  # a label, scanned or in the picture, says that this is the subject
    second_to: str = ""  # the check that asked for this shot
    retry_of: str = ""
    as_baseline: bool = False  # a reviewer sent it to be the baseline
    retake: Annotated[bool, OMITTED_IF_EMPTY] = False  # it is to replace a provisional baseline
    closes: str = ""  # the finding that it shows repaired
    review_first: bool = False  # the closing photo goes to a reviewer even if the finding looks repaired
    job_id: Annotated[str, OMITTED_IF_EMPTY] = ""  # for a closing photo, the job that did the repair
    disputes: str = ""  # the finished check whose verdict the photographer disputes
    report: Annotated[DamageReport | None, OMITTED_IF_EMPTY] = None  # in place of a comparison
    loaded: Literal["", "earlier", "latest"] = ""  # from a folder of old photos, and whether a later one follows
    undated: bool = False  # loaded with only its file's time, so it counts as no inspection
    old_photo: bool = False  # its own time stamp is well before it was sent, and is now its captured_at

    stage: Stage = Stage.INTAKE
    status: Status = Status.RUNNING
    wake_at: datetime | None
    restarts: int = 0  # of the present stage
    photo: StoredPhoto | None = None
    description: Description | None = None  # made while the pixels were at hand, in case it becomes the baseline
    basis: Basis | None = None
    known_damage: Annotated[tuple[KnownDamage, ...], OMITTED_IF_EMPTY] = ()
    comparison: Comparison | None = None
    marked_key: str = ""
    proof: Proof | None = None  # only in a job
    exhibits_key: str = ""  # the crops that a model is to see, with faces blurred; deleted once it has
    opinion: Opinion | None = None
    refusal: Refusal | None = None
    error: MessageStr = ""
    second_shot: str = ""  # the check that answered this one
    # For a second shot, the homography from its own photo. The comparison's is from the first shot.
    second_shot_to_baseline: Annotated[Homography | None, OMITTED_IF_EMPTY] = None
    joined_to: Annotated[str, OMITTED_IF_EMPTY] = ""  # the check whose review shows this photo too
    looks_like: Annotated[str, OMITTED_IF_EMPTY] = ""  # for a first photo, another subject whose baseline it matches
    out_of_frame: Annotated[MessageStr, OMITTED_IF_EMPTY] = ""  # which piece it left out, so that the view stays due
    checklist: Annotated[Checklist | None, OMITTED_IF_EMPTY] = None
    # What came of the photo, if the check then went to a review about its readings alone.
    photo_outcome: Annotated[Outcome | None, OMITTED_IF_EMPTY] = None
    outcome: Outcome | None = None
    new_baseline: int = 0
    finding_id: str = ""
    photos_expired: bool = False  # they were deleted, when their time was up or by an administrator
    overruled_by: str = ""  # the check that disputed this one, if a reviewer confirmed damage there
    events: tuple[Event, ...] = ()
    seal: Seal | None = None

    @staticmethod
    def at(check_id: str) -> Key:
        return Key(f"check#{check_id}", "check")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def verdict(self) -> Verdict | None:
        """The verdict. None before there is one, after an error, and for an unreadable file, a baseline or a report."""
        retaken = self.retake and self.reason == "usable"  # a retake that shows a change has that verdict
        meant_as_baseline = self.as_baseline or retaken or not (self.basis and self.basis.baseline)
        if self.error or self.report or (self.usable and meant_as_baseline):
            return None
        if self.comparison:
            return self.comparison.verdict
        return Verdict.RETAKE if self.refusal and self.photo else None

    @property
    def reason(self) -> str:
        if self.error:
            return "error"
        if self.refusal:
            return self.refusal.reason
        return self.comparison.reason if self.comparison else ""

    @property
    def regions(self) -> tuple[Region, ...]:
        return self.comparison.regions if self.comparison and not self.error else ()

    @property
    def cause(self) -> Decision | None:
        """The decision that led to the verdict, or raised the strongest region. None after a failure."""
        if self.error:
            return None
        if self.regions:
            return self.regions[0].cause
        if self.refusal and self.refusal.cause:
            return self.refusal.cause
        return self.comparison.cause if self.comparison else None

    @property
    def severity(self) -> Severity | None:
        return max((region.severity for region in self.regions), key=lambda severity: severity.rank, default=None)

    @property
    def temperatures(self) -> Temperatures | None:
        return self.comparison.temperatures if self.comparison else None

    @property
    def heat(self) -> Heat | None:
        return greatest_heat(self.regions)

    @property
    def found_against(self) -> int:
        """The number of the baseline that its regions differ from."""
        assert self.basis
        return self.basis.anchor if self.reason == "drift" else self.basis.baseline

    @property
    def evidence(self) -> StoredPhoto | None:
        """The photo that the regions lie on."""
        return self.basis.first_shot if self.basis and self.basis.first_shot and self.comparison else self.photo

    @property
    def usable(self) -> bool:
        """Whether the photo was good enough to be compared, and shows the right place."""
        if self.proof:
            return not self.error and self.proof.work is not Work.UNSEEN
        refused = (Verdict.RETAKE, Verdict.DIFFERENT)
        return not self.error and self.comparison is not None and self.comparison.verdict not in refused

    @property
    def signed_off(self) -> bool:
        """Whether it is a copy of the very photo that a job's supervisor signed off."""
        return bool(self.job_id) and not self.review_first

    @property
    def has_known_damage(self) -> bool:
        """Whether its view had an open finding when the photo was compared."""
        return bool(self.known_damage)

    @property
    def needs_view(self) -> bool:
        """Whether it was sent back because relook could not tell which view the photo shows."""
        return self.outcome is Outcome.SENT_BACK and self.photo is not None and not self.view_id

    @property
    def readings(self) -> tuple[Reading, ...]:
        return self.checklist.readings if self.checklist else ()

    @property
    def readings_state(self) -> ReadingState | None:
        return gravest_state(self.readings)

    @property
    def has_answers(self) -> bool:
        """Whether someone was asked the view's questions."""
        return self.checklist is not None and self.checklist.asked

    @property
    def faults_to_review(self) -> tuple[Reading, ...]:
        """The readings out of limits or left blank, unless an earlier check's review has them."""
        checklist = self.checklist
        return checklist.faults if checklist and checklist.asked and not checklist.reviewed_in else ()

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(decision for event in self.events for decision in event.decisions)

    @property
    def trace(self) -> Trace:
        return Trace(check_id=self.id, events=self.events, seal=self.seal)

    def branch_from(self, stage: Stage) -> Branch | None:
        """The branch by which the check last left this stage."""
        return next((event.branch for event in reversed(self.events) if event.stage is stage), None)

    def summary(self) -> Facts:
        """What pages show of a check. It goes into the trace under the seal, so the two can be held together."""
        regions = json.dumps([_signed_fields(region) for region in self.regions], sort_keys=True)
        facts: Facts = {
            "subject": self.subject_id,
            "view": self.view_id,
            "captured_at": self.captured_at.isoformat(),
            "photo_sha256": self.photo.sha256 if self.photo else "",
            "verdict": self.verdict or "",
            "reason": self.reason,
            "regions_sha256": hashlib.sha256(regions.encode()).hexdigest() if self.regions else "",
            "outcome": self.outcome or "",
        }
        if self.temperatures:
            facts = {**facts, **asdict(self.temperatures)}
        readings = {"readings": self.checklist.signed_text} if self.checklist else {}
        return {name: str(value) for name, value in facts.items()} | readings

    def listings(self) -> Iterator[Stored]:
        if self.subject_id:
            yield OwnedKey(owner=in_subject(self.subject_id, "").partition, partition=self.key.partition)
        if self.wake_at:
            yield Timer(clock="checks", at=self.wake_at, check_id=self.id)
        # A file is listed before it is judged, so that two checks which run side by side see each other. One that is
        # refused is taken off the list, and may be sent for another view.
        if self.photo and not (self.refusal or self.error) and (self.usable or self.comparison is None):
            yield FileEntry(
                sha256=self.photo.sha256,
                shot=self.photo.shot,
                check_id=self.id,
                subject_id=self.subject_id,
                view_id=self.view_id,
            )
        # A check is listed from its first seal on, which spares an unchanged photo the writes in between.
        if self.seal and self.view_id:
            yield CheckEntry.model_validate(self, from_attributes=True)
        if self.seal and self.checklist and self.checklist.asked and not self.checklist.repeats:
            yield from self._readings_listings()
        if self.status is Status.FINISHED and self.outcome:
            yield LogEntry(
                id=self.id,
                subject_id=self.subject_id,
                view_id=self.view_id,
                site=self.site,
                finished_at=self.events[-1].at,
                outcome=self.outcome,
                reason=self.reason,
                severity=self.severity,
            )
            facts = {name: getattr(self, name) for name in ("view_id", "outcome", "verdict", "reason", "severity")}
            for degrees in (self.temperatures, self.heat):
                facts |= asdict(degrees) if degrees else {}
            yield WebhookEvent.of(Topic.CHECK_FINISHED, self.events[-1].at, self.id, self.subject_id, **facts)

    def _readings_listings(self) -> Iterator[Stored]:
        shared = self.model_dump(include={"subject_id", "view_id", "captured_at", "sender"})
        yield ReadingsEntry(check_id=self.id, readings=self.readings, **shared)
        yield WebhookEvent.of(
            Topic.CHECK_READINGS,
            self.created_at,
            self.id,
            self.subject_id,
            view_id=self.view_id,
            captured_at=self.captured_at.isoformat(),
            state=self.readings_state,
            readings=[{**each.model_dump(mode="json"), "state": each.state} for each in self.readings],
        )


def greatest_heat(regions: Iterable[Region]) -> Heat | None:
    """The temperatures of the region that has risen most over the baseline. None if no region has any."""
    return max((each.heat for each in regions if each.heat), key=lambda heat: heat.over_baseline_k, default=None)


def _signed_fields(region: Region) -> dict[str, object]:
    unsigned = unsigned_fields(region)
    return {name: value for name, value in asdict(region).items() if name not in unsigned}


def storable(comparison: Comparison) -> Comparison:
    """The comparison in plain Python numbers. A non-finite one raises, which sends the check to a person."""
    in_json = json.dumps(asdict(comparison), default=lambda number: number.item(), allow_nan=False)
    return replace(_COMPARISON.validate_json(in_json), message=comparison.message)


def without_decisions(comparison: Comparison) -> Comparison:
    """The comparison without its decisions, which the trace has too. On AWS a write is paid for by its size."""
    return replace(comparison, decisions=())


class Note(Record):
    """What someone wrote on a check."""

    check_id: str
    id: str
    text: str
    person: str
    at: datetime
    disputed_in: str = ""  # for a dispute, the check whose review answers it
    reported_in: Annotated[str, OMITTED_IF_EMPTY] = ""  # for a report of damage, the check that carries it

    @staticmethod
    def all(check_id: str) -> Key:
        return Key(Check.at(check_id).partition, "note#")

    @property
    def key(self) -> Key:
        under = self.all(self.check_id)
        return Key(under.partition, under.sort + self.id)


def notes_on(store: Store, check_id: str) -> list[Note]:
    """The notes on one check, oldest first."""
    return sorted(scan(store, Note, Note.all(check_id)), key=lambda note: note.at)
