"""What `relook trace` does with a station's results and lots."""

from itertools import zip_longest
from typing import TYPE_CHECKING

import typer

from relook.cli.guard import stop

if TYPE_CHECKING:
    from relook.checks.records.traces import Trace
    from relook.platform.backends import Backend


def trace_of(backend: "Backend", some_id: str) -> "Trace | None":
    """None if the id is neither a result's nor a lot's."""
    from relook.parts.records.lots import Lot
    from relook.parts.records.results import PartResult
    from relook.platform.records import find

    record = find(backend.store, PartResult, PartResult.at(some_id)) or find(backend.store, Lot, Lot.at(some_id))
    if record and not record.events:
        stop(f"Lot {some_id} has no trace, since it was never put on hold. Each of its results has one.")
    return record.trace if record else None


def replay(backend: "Backend", result_id: str) -> None:
    """The stored picture is a JPEG of the live frame, so it is the outcome that must agree, and not each number."""
    from relook.parts.audit import audit_result
    from relook.parts.records.part_types import Setup
    from relook.parts.station import history
    from relook.platform.records import load

    audited = audit_result(backend, backend.signer.public_key(), result_id)
    result, fault = audited.record, audited.fault
    if result is None:
        stop(f"There is no result {result_id} that can be read.")
    report = result.report
    if fault:
        stop(f"Result {result_id} cannot be replayed: {fault}.")
    if not report.pictures.frame:
        stop(f"Result {result_id} cannot be replayed: it has no picture. A part that passes keeps none.")
    if not report.setup:
        stop(f"Result {result_id} cannot be replayed: its references were the station's own, which are not kept here.")
    setup = load(backend.store, Setup, Setup(subject_id=result.subject_id, number=report.setup).key)
    model = history.recipe_of(backend.blobs, setup, report.policy).model
    found = history.inspected_again(backend.blobs, model, result)
    typer.echo(f"{'Measure':<28}{'recorded':>12}{'now':>12}{'threshold':>12}")
    recorded = history.defect_decisions(report)
    for metric in dict.fromkeys(each.metric for each in recorded):
        sides = (dict.fromkeys(each for each in side if each.metric == metric) for side in (recorded, found.decisions))
        for then, now in zip_longest(*sides):
            numbers = (then and then.value, now and now.value, (then or now).threshold)
            typer.echo(f"{metric:<28}" + "".join(f"{'-' if each is None else f'{each:.4g}':>12}" for each in numbers))
    fate = history.outcome_of(found)
    typer.echo(f"The outcome was {report.outcome}, and now is {fate}.")
    raise typer.Exit(0 if fate is report.outcome else 1)
