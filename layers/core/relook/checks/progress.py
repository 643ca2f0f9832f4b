"""Moving a check on. Every move is an event in its trace, saved in one write with whatever the stage did."""

from collections.abc import Iterable
from datetime import timedelta

from relook.checks import routes
from relook.checks.records import traces
from relook.checks.records.checks import Check, Status
from relook.checks.records.subjects import View
from relook.checks.records.traces import Event, Facts
from relook.checks.routes import Branch, Stage
from relook.platform.backends import Backend
from relook.results import Decision

STUCK_AFTER = timedelta(minutes=10)  # far beyond any stage and its retries


def add_event(
    backend: Backend, check: Check, branch: Branch, decisions: Iterable[Decision] = (), facts: Facts | None = None
) -> Check:
    """The check with one more event in its trace, still at the same stage."""
    event = Event(
        at=backend.now(), stage=check.stage, branch=branch, decisions=tuple(decisions), facts=dict(facts or {})
    )
    return check.but(events=traces.append_event(check.id, check.events, event))


def advance(
    backend: Backend, check: Check, branch: Branch, decisions: Iterable[Decision] = (), facts: Facts | None = None
) -> Check:
    """The check as it leaves its stage by this branch."""
    deadline = backend.now() + STUCK_AFTER
    return add_event(backend, check, branch, decisions, facts).but(
        stage=routes.next_stage(check.stage, branch),
        status=Status.RUNNING,
        restarts=0,
        wake_at=min(check.wake_at or deadline, deadline),  # kept where it can be, since moving a timer is two writes
    )


def pause(backend: Backend, check: Check, status: Status, facts: Facts) -> Check:
    """The check as it waits for a person or a second shot. Its trace so far is signed, since the wait may be long."""
    check = add_event(backend, check, Branch.WAIT, facts={**facts, **check.summary()})
    seal = traces.sign_events(check.id, check.events, backend.signer, final=False, previous=("", ""))
    return check.but(status=status, seal=seal, restarts=0, wake_at=None)


def finish(backend: Backend, check: Check, view: View | None, facts: Facts) -> tuple[Check, View | None]:
    """The check with its final seal, chained onto the view's last trace, and the view. Save both together."""
    check = add_event(backend, check, Branch.DONE, facts={**facts, **check.summary()})
    previous = (view.last_trace, view.last_trace_head) if view else ("", "")
    seal = traces.sign_events(check.id, check.events, backend.signer, final=True, previous=previous)
    check = check.but(status=Status.FINISHED, seal=seal, wake_at=None, description=None)
    return check, view.but(last_trace=check.id, last_trace_head=seal.head) if view else None


def was_decided(check: Check) -> bool:
    """Whether the check's review has been answered."""
    return check.branch_from(Stage.ASK_PERSON) is Branch.DECIDED
