"""Editing a finding: its status, its owner, its kind, its severity, its due date and its work order."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from relook.assets import next_baseline
from relook.assets.findings import STATUS_LABELS, get_finding, possible_owners, term_text, view_with
from relook.assets.records import Finding, FindingStatus
from relook.checks.lookup import baseline_of
from relook.checks.records.baselines import Restoration
from relook.checks.records.checks import Check
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Forbidden, Invalid, TooLate
from relook.platform.inputs import Id, Tag
from relook.platform.records import Record, Value, find, retrying, save
from relook.platform.records.people import Access
from relook.results import Kind, Severity

FIRST_DUE_DAY, LAST_DUE_DAY = date(2000, 1, 1), date(2199, 12, 31)  # any other year is a slip of the finger
_OWNERS_FIELDS = {"status", "work_order"}  # what a finding's owner may set, whatever their role


class FindingValues(Value):
    """Values of a finding's editable fields."""

    owner_id: Id | Literal[""] | None = Field(default=None, description="Empty for nobody.")
    kind: Kind | None = None
    severity: Severity | None = None
    due_on: date | None = Field(default=None, description="The last day for the repair. Null for none.")
    work_order: Tag | None = Field(default=None, description="Its number in a maintenance system. Empty for none.")

    def given(self) -> dict[str, Any]:
        """The fields that have a value. Only for `due_on` is null one."""
        values = self.model_dump(include={*FindingValues.model_fields, "status"}, exclude_unset=True)
        return {name: value for name, value in values.items() if value is not None or name == "due_on"}


class FindingChanges(FindingValues):
    """What is left out stays as it is."""

    status: Literal["open", "planned", "accepted", "withdrawn", "closed"] | None = Field(
        default=None,
        description="`open`, with a note, reopens an ended finding. `closed` is for a view that takes no more photos.",
    )
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)] = ""
    on_status: FindingStatus | None = Field(default=None, description="Refuse a new status unless it still has this.")
    was: FindingValues = Field(
        default=FindingValues(), description="The values that you last saw. A field that has another by now is refused."
    )


def change_finding(backend: Backend, caller: Caller, finding_id: str, changes: FindingChanges) -> Finding:
    def attempt() -> Finding:
        before = get_finding(backend, caller, finding_id)
        fields = {name: value for name, value in changes.given().items() if value != getattr(before, name)}
        if not (fields or changes.note):
            return before
        _ensure_current(before, fields, changes)
        _ensure_allowed(backend.store, caller, before, fields, changes.note)
        if "owner_id" in fields:
            fields["owner"] = _owners_name(backend, before.but(owner_id=fields["owner_id"]))
            fields["mail_owner_at"] = None if fields["owner_id"] in ("", caller.person.id) else backend.now()
        status = FindingStatus(fields.pop("status", before.status))
        finding = before.updated(status, caller.person.name, backend.now(), changes.note, **fields)
        save(backend.store, finding, *_undo_repair(backend, before, caller.person.name, changes.note))
        return finding

    return retrying(attempt)


def _ensure_current(finding: Finding, fields: dict[str, Any], changes: FindingChanges) -> None:
    """Raises if one of the new `fields` would overwrite a value that the caller has not seen."""
    if "status" in fields and changes.on_status not in (None, finding.status):
        now = STATUS_LABELS[finding.status].text
        raise TooLate(Message("Someone has set this finding to “{status}” meanwhile. Look at it again.", status=now))
    for name, seen in changes.was.given().items():
        if name in fields and seen != getattr(finding, name):
            shown = "owner" if name == "owner_id" else name
            value = term_text(shown, str(getattr(finding, shown) or ""))
            raise TooLate(
                Message("Someone has set this to “{value}” meanwhile. Look at it again.", value=value), field=name
            )


def _ensure_allowed(store: Store, caller: Caller, finding: Finding, fields: dict[str, Any], note: str) -> None:
    new_status = fields.get("status")
    if finding.closure and not (new_status == FindingStatus.OPEN and note):
        message = Message(
            "{person} has already ended this finding. To reopen it, say why in a note.", person=finding.closure.person
        )
        raise TooLate(message)
    needs_no_repair = new_status in (FindingStatus.ACCEPTED, FindingStatus.WITHDRAWN, FindingStatus.CLOSED)
    suits_owner = fields.keys() <= _OWNERS_FIELDS and not (needs_no_repair or finding.closure)
    if not (caller.has(Access.REVIEW) or (suits_owner and caller.person.id == finding.owner_id)):
        raise Forbidden(
            "Only a reviewer can do that. A finding's owner can add a note or a work order, and plan the repair."
        )
    if new_status == FindingStatus.CLOSED and not view_with(store, finding).retired:
        raise Invalid("Close the finding with a photo of the repair.", field="status")
    if needs_no_repair and not note:
        raise Invalid("Say in a note why it needs no repair.", field="note")
    if not FIRST_DUE_DAY <= (fields.get("due_on") or FIRST_DUE_DAY) <= LAST_DUE_DAY:
        raise Invalid("Check the year of this date.", field="due_on")


def _owners_name(backend: Backend, finding: Finding) -> str:
    names = {"": ""} | {person.id: person.name for person in possible_owners(backend, finding)}
    if finding.owner_id not in names:
        raise Invalid("The owner must be someone with access to this site.", field="owner_id")
    return names[finding.owner_id]


def _undo_repair(backend: Backend, ended: Finding, person: str, reason: str) -> tuple[Record, ...]:
    """The records that take a reopened finding's closing photo out of use, so that damage in it alerts again.

    Empty if it had no such photo, or if a person has made another photo the baseline since.
    """
    if not (ended.closure and ended.closure.check_id):
        return ()
    store, view = backend.store, view_with(backend.store, ended)
    closing = find(store, Check, Check.at(ended.closure.check_id))
    in_use = baseline_of(store, view, view.baseline).references[0]
    if not (closing and closing.evidence == in_use and closing.new_baseline > 1):
        return ()
    why = Restoration(number=closing.new_baseline - 1, person=person, reason=reason)
    successor = next_baseline.as_restored(backend, view, why)
    return (successor.view, *successor.records)
