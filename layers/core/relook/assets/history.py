"""Going back to an earlier baseline, and a view's wear since its anchor."""

from itertools import islice

from pydantic import Field

from relook.assets import next_baseline
from relook.assets.records import Wear
from relook.checks.lookup import get_view
from relook.checks.records.baselines import Restoration
from relook.checks.records.subjects import View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Value, retrying, save, scan
from relook.platform.records.people import Access

MAX_WEAR_POINTS = 400  # years of weekly rounds, and as many as a plot has room for


class Rollback(Value):
    reason: Reason
    on_baseline: int = Field(description="The view's present baseline. If it has moved on, nothing is done.")


def restore_baseline(
    backend: Backend, caller: Caller, subject_id: str, view_id: str, number: int, rollback: Rollback
) -> View:
    caller.require(Access.REVIEW)

    def attempt() -> View:
        view = get_view(backend, caller, subject_id, view_id)
        if not view.on_rounds:
            raise Invalid("Only a view of an asset in use can go back to an earlier baseline.")
        if view.baseline != rollback.on_baseline:
            raise TooLate(
                f"The view's baseline is number {view.baseline}, not {rollback.on_baseline}. Look at it again."
            )
        if not 1 <= number < view.baseline:
            raise Invalid("Choose a baseline from before the present one.")
        why = Restoration(number=number, person=caller.person.name, reason=rollback.reason)
        successor = next_baseline.restored(backend, view, why)
        save(backend.store, successor.view, successor.baseline, *filter(None, [successor.descriptor]))
        return successor.view

    return retrying(attempt)


def wear_of(backend: Backend, view: View) -> list[Wear]:
    """The latest inspections since the anchor, oldest first."""
    newest_first = scan(backend.store, Wear, Wear.since(view.subject_id, view.id, view.anchor), reverse=True)
    return list(islice(newest_first, MAX_WEAR_POINTS))[::-1]
