"""Subjects and their views."""

import hashlib
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, JsonValue, ValidationError

from relook.checks.geometry import Outline
from relook.checks.records.questions import ViewQuestion
from relook.checks.records.schedules import GRACE_SHARE, OnRoute
from relook.platform.backends.store import Key
from relook.platform.inputs import explain, search_form
from relook.platform.records import OMITTED_IF_EMPTY, OwnedKey, Record, Stored, Value, sortable_time
from relook.policy import Policy
from relook.zones import Zone

Overrides = dict[str, dict[str, JsonValue]]  # thresholds by group and name; what is absent keeps its default

DUE = Key("due", "")
LEAST_GRACE = timedelta(days=1)
_ORDER_LENGTH = 120  # with a site's name and an id, it fits a sort key in any script


class Use(StrEnum):
    ASSET = "asset"
    JOB = "job"
    PART = "part"


class SubjectList(StrEnum):
    """The list in which a subject is shown: that of its use, or that of the retired."""

    ASSET = "asset"
    JOB = "job"
    PART = "part"
    RETIRED = "retired"


def in_subject(subject_id: str, sort: str) -> Key:
    """A key in a subject's partition. What belongs to a subject lies there, so one query returns it."""
    return Key(f"subject#{subject_id}", sort)


class SubjectEntry(Stored):
    """A subject in its list."""

    id: str
    name: str
    site: str
    tag: str
    shelf: SubjectList
    words: str  # what a search looks through

    @staticmethod
    def all(shelf: SubjectList) -> Key:
        return Key(f"subjects#{shelf}", "")

    @property
    def key(self) -> Key:
        return Key(self.all(self.shelf).partition, self._order)

    @property
    def _order(self) -> str:
        """A sort key that orders by name, with Pump 2 before Pump 10."""
        name = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(8), search_form(self.name))
        return f"{name[:_ORDER_LENGTH]}\x01{self.id}"


class SiteEntry(SubjectEntry):
    """A subject in its site's list, so that one site can be read without the others."""

    @staticmethod
    def of_site(shelf: SubjectList, site: str | None) -> Key:
        """The key under which a site's entries lie. For None, that of every site's."""
        return Key(f"sites#{shelf}", "" if site is None else f"{site}\x01")

    @staticmethod
    def site_in(key: Key) -> str:
        return key.sort.partition("\x01")[0]

    @property
    def key(self) -> Key:
        under = self.of_site(self.shelf, self.site)
        return Key(under.partition, under.sort + self._order)


class TagClaim(Stored):
    """A list entry that reserves a tag for one asset in use at a site."""

    exclusive: ClassVar[bool] = True

    tag: str
    site: str
    subject_id: str

    @staticmethod
    def at(tag: str, site: str) -> Key:
        return Key(f"tag#{search_form(tag)[:_ORDER_LENGTH]}", f"site#{site}")

    @property
    def key(self) -> Key:
        return self.at(self.tag, self.site)


class Subject(Record):
    """An asset, a job or a part type: the thing that is photographed."""

    id: str
    name: str
    use: Use = Use.ASSET
    site: str = ""
    tag: str = ""  # its id in the owner's own register
    fields: Annotated[dict[str, str], OMITTED_IF_EMPTY] = {}  # noqa: RUF012 (the rest of what that register says)
    policy: Overrides = {}  # noqa: RUF012 (pydantic copies defaults)
    sample: str = ""  # the drawn sample that this subject shows, if it is one
    created_at: datetime
    retired_at: datetime | None = None
    retired_views: tuple[str, ...] = ()  # the views that were retired with it, and are restored with it
    replaced_by: str = ""  # the asset that took its place
    replaces: str = ""
    deleting: bool = False  # it is being erased, and is the last thing to go

    @staticmethod
    def at(subject_id: str) -> Key:
        return in_subject(subject_id, "subject")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def shelf(self) -> SubjectList:
        return SubjectList.RETIRED if self.retired_at else SubjectList(self.use)

    def listings(self) -> Iterator[Stored]:
        words = search_form(" ".join((self.name, self.tag, self.site, *self.fields.values())))
        for kind in (SubjectEntry, SiteEntry):
            yield kind(id=self.id, name=self.name, site=self.site, tag=self.tag, shelf=self.shelf, words=words)
        if self.tag and self.shelf is SubjectList.ASSET:
            yield TagClaim(tag=self.tag, site=self.site, subject_id=self.id)


MOVES = Key("moves#subjects", "")


class Move(Record):
    """Notes that a subject's records may still name its former site. It is saved with the subject's new site."""

    format: Literal[1, 2] = 2
    subject_id: str
    after: str | None = None  # the sort key of the last `OwnedKey` whose records have moved

    @property
    def key(self) -> Key:
        return Key(MOVES.partition, self.subject_id)


class DueEntry(Stored):
    """A view in the list of those with a schedule, by when they are due."""

    due_at: datetime
    overdue_at: datetime
    subject_id: str
    view_id: str
    site: str
    route_id: Annotated[str, OMITTED_IF_EMPTY] = ""

    @property
    def key(self) -> Key:
        return Key(DUE.partition, f"{sortable_time(self.due_at)}#{self.subject_id}#{self.view_id}")


class SeenArea(Value):
    """The part of a baseline that one photo showed."""

    outline: Outline
    captured_at: datetime


class PartialInspection(Value):
    """The photos since a view's last inspection, which together still leave a large piece of it out."""

    baseline: int  # the number of the one that the areas lie on
    areas: tuple[SeenArea, ...]


class AwaitedRepair(Value):
    """A repair that was signed off in a job, but that no photo of the view shows yet."""

    finding_id: str
    job_id: str
    since: datetime


class View(Record):
    """One standpoint from which a subject is photographed."""

    subject_id: str
    id: str
    name: str
    use: Use = Use.ASSET  # this and the site are the subject's, repeated for the lists
    site: str = ""
    thermal: bool = False
    zones: tuple[Zone, ...] = ()  # on the current baseline; they move with it
    policy: Overrides = {}  # noqa: RUF012
    interval_days: int | None = None
    on_route: Annotated[OnRoute | None, OMITTED_IF_EMPTY] = None  # its days then stand in place of the interval
    questions: Annotated[tuple[ViewQuestion, ...], OMITTED_IF_EMPTY] = ()
    questions_version: Annotated[int, OMITTED_IF_EMPTY] = 0  # how often they have been changed
    retired: bool = False
    created_at: datetime

    baseline: int = 0  # the current one's number; 0 before the first usable photo
    anchor: int = 0  # the baseline that slow decay is measured against
    provisional: bool = False  # no reviewer has accepted the baseline yet
    accepted_by: str = ""  # who accepted it
    # No reviewer has said yet whether the new baseline shows damage.
    asks_about_damage: Annotated[bool, OMITTED_IF_EMPTY] = False
    picture_key: str = ""  # of the baseline, so that a list needs no second read
    refusals: int = 0  # photos refused in a row
    inspected_at: datetime | None = None
    partial_inspection: Annotated[PartialInspection | None, OMITTED_IF_EMPTY] = None
    awaited_repair: Annotated[AwaitedRepair | None, OMITTED_IF_EMPTY] = None
    last_photo_sha256: str = ""
    last_trace: str = ""  # the check whose trace was sealed last, and its head: the next seal names both
    last_trace_head: str = ""

    @staticmethod
    def at(subject_id: str, view_id: str = "") -> Key:
        return in_subject(subject_id, f"view#{view_id}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.id)

    @property
    def on_rounds(self) -> bool:
        """Whether it falls due, and is recognised in a photo that names no view."""
        return self.use is Use.ASSET and not self.retired

    @property
    def may_retake(self) -> bool:
        """Whether a photographer may replace the baseline: nobody has accepted it, and no zones lie on it."""
        return self.provisional and self.on_rounds and not self.zones

    @property
    def route_id(self) -> str:
        return self.on_route.id if self.on_route else ""

    @property
    def period_days(self) -> int | None:
        """About how many days lie between two inspections, by its route or else by its own interval."""
        return self.on_route.schedule.period_days if self.on_route else self.interval_days

    @property
    def due_at(self) -> datetime | None:
        if self.on_route and self.on_rounds:
            return next(self.on_route.windows_after(self.inspected_at)).due_at
        if self.interval_days is None or not self.on_rounds:
            return None
        return self.inspected_at + timedelta(days=self.interval_days) if self.inspected_at else self.created_at

    @property
    def overdue_at(self) -> datetime | None:
        if self.on_route and self.on_rounds:
            return next(self.on_route.windows_after(self.inspected_at)).overdue_at
        if self.due_at is None or self.interval_days is None:
            return None
        return self.due_at + max(LEAST_GRACE, timedelta(days=self.interval_days * GRACE_SHARE))

    def listings(self) -> Iterator[Stored]:
        if (due_at := self.due_at) and (overdue_at := self.overdue_at):
            yield DueEntry(
                due_at=due_at,
                overdue_at=overdue_at,
                subject_id=self.subject_id,
                view_id=self.id,
                site=self.site,
                route_id=self.route_id,
            )
        if self.provisional and self.on_rounds:
            yield ProvisionalEntry(subject_id=self.subject_id, view_id=self.id, site=self.site)
        if self.asks_about_damage and self.on_rounds:
            yield FirstPhotoEntry(subject_id=self.subject_id, view_id=self.id, site=self.site)


PROVISIONAL = Key("provisional", "")
FIRST_PHOTOS = Key("first-photos", "")


class ProvisionalEntry(Stored):
    """A view in the list of those whose baseline no reviewer has accepted."""

    subject_id: str
    view_id: str
    site: str

    @property
    def key(self) -> Key:
        return Key(PROVISIONAL.partition, f"{self.subject_id}#{self.view_id}")


class FirstPhotoEntry(ProvisionalEntry):
    """A view in the list of those whose new baseline no reviewer has looked over for damage."""

    @property
    def key(self) -> Key:
        return Key(FIRST_PHOTOS.partition, super().key.sort)


def policy_of(*layers: Overrides) -> Policy:
    """The defaults under each set of overrides in turn: the subject's, then the view's."""
    merged: Overrides = {}
    for layer in layers:
        for group, thresholds in layer.items():
            merged[group] = merged.get(group, {}) | thresholds
    return Policy.model_validate(merged)


def _known_thresholds(overrides: Overrides) -> Overrides:
    try:
        policy_of(overrides).parts.ensure_ordered()
    except ValidationError as error:
        raise ValueError(explain(error)) from error
    return overrides


PolicyOverrides = Annotated[Overrides, AfterValidator(_known_thresholds)]


class Snapshot(Record):
    """The zones and thresholds under which a check ran. Its key is a hash of them, so checks share snapshots."""

    subject_id: str = ""  # set if it holds zones, so that their names are erased with the subject
    zones: tuple[Zone, ...]
    thermal: bool
    thresholds: Overrides  # every one, defaults included

    @classmethod
    def of(cls, subject: Subject, view: View) -> Self:
        thresholds = policy_of(subject.policy, view.policy).model_dump(mode="json")
        return cls(
            subject_id=subject.id if view.zones else "", zones=view.zones, thermal=view.thermal, thresholds=thresholds
        )

    @staticmethod
    def at(digest: str) -> Key:
        return Key(f"snapshot#{digest}", "snapshot")

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:32]

    @property
    def key(self) -> Key:
        return self.at(self.digest)

    @property
    def policy(self) -> Policy:
        return policy_of(self.thresholds)

    def listings(self) -> Iterator[Stored]:
        if self.subject_id:
            yield OwnedKey(owner=Subject.at(self.subject_id).partition, partition=self.key.partition)
