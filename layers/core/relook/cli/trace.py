"""`relook trace`: export, verify and replay. None of them uses the network, unless it is given a stack."""

from collections.abc import Iterable
from contextlib import nullcontext
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.common import DEFAULT_FOLDER, DataOption, StackOption, open_backend, stop

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    from relook.checks.audit import Audited, Traced
    from relook.checks.records.checks import Check
    from relook.checks.records.traces import Trace
    from relook.platform.backends import Backend
    from relook.results import Decision


app = typer.Typer(help="Export, verify and replay the signed traces of checks.", no_args_is_help=True)

CheckArgument = Annotated[str, typer.Argument(help="A check's, result's or lot's id, from its page's address.")]


@app.command()
def key(data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Print the public key. Keep a copy away from the data folder, to verify with."""
    from relook.checks.records.traces import public_pem

    with open_backend(data, stack) as backend:
        typer.echo(public_pem(backend.signer.public_key()), nl=False)


@app.command()
def export(check_id: CheckArgument, data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Print a check's trace as JSON."""
    import json

    from relook.checks.starting import signed_trace

    with open_backend(data, stack) as backend:
        trace = _station_trace(backend, check_id) or signed_trace(_load_check(backend, check_id))
    typer.echo(json.dumps(trace.model_dump(mode="json"), indent=2))


@app.command()
def verify(
    file: Annotated[Path | None, typer.Argument(help="An exported trace. Without it, the whole data folder.")] = None,
    key: Annotated[
        Path | None, typer.Option(help="The trusted public key; by default the data folder's own.", metavar="FILE")
    ] = None,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Check that traces are whole and signed with the trusted key. Exits 0 if so, 1 if not, 2 for bad input."""
    from relook.admin.audit import audit
    from relook.checks.records.traces import key_id

    if file and not key and not stack and not data.is_dir():
        stop("Name the trusted public key with --key. `relook trace key` prints it where the traces were made.")
    trusted = _trusted_key(key, data, stack)
    if file:
        with nullcontext() if key else open_backend(data, stack) as own:
            faults = _verify_file(file, trusted, own)
    else:
        with open_backend(data, stack) as backend:
            faults = _print_audit(audit(backend, trusted))
    source = key or f"{stack or data} itself; pass --key to rule out a replaced one"
    typer.echo(f"Trusted key {key_id(trusted)}, from {source}.")
    raise typer.Exit(1 if faults else 0)


@app.command()
def replay(check_id: CheckArgument, data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Work a check's decisions out again from the stored photos. Exits 0 if they agree, 1 if not, 2 if it cannot."""
    import relook
    from relook.checks import replay as replaying
    from relook.checks.audit import audit_check
    from relook.checks.records.photos import AlteredPhoto
    from relook.platform.backends.blobs import MissingBlob
    from relook.vision.networks import weights_name

    with open_backend(data, stack) as backend:
        if check_id.startswith("p-"):
            return _replay_result(backend, check_id)
        check = _load_check(backend, check_id)
        if fault := audit_check(backend, backend.signer.public_key(), check_id).fault:
            stop(f"Check {check_id} cannot be replayed: {fault}.")
        try:
            looks = replaying.replay(backend, check)
        except (MissingBlob, AlteredPhoto) as error:
            stop(f"Check {check_id} cannot be replayed: a photo is missing or altered ({error}).")
    if not looks:
        stop(f"Check {check_id} was never compared with anything, so there is nothing to replay.")
    for look in looks:
        typer.echo(f"{look.recorded.stage}: {look.recorded.branch}, and now {look.again.branch}")
        for then, now in zip_longest(look.recorded.decisions, look.again.decisions):
            typer.echo(
                f"  = {_decision_text(then)}"
                if then == now
                else f"  - {_decision_text(then)}\n  + {_decision_text(now)}"
            )
    if all(look.agrees for look in looks):
        return typer.echo(f"All {sum(len(look.again.decisions) for look in looks)} decisions agree.")
    facts = looks[0].recorded.facts
    typer.echo(f"They differ. Recorded by relook {facts['version']}; this is {relook.__version__}.")
    if facts.get("weights") != weights_name():
        typer.echo(f"The weights were {facts.get('weights', 'older ones')}, and are now {weights_name()}.")
    raise typer.Exit(1)


def _load_check(backend: "Backend", check_id: str) -> "Check":
    from relook.checks.records.checks import Check
    from relook.platform.records import load

    return load(backend.store, Check, Check.at(check_id))


def _decision_text(decision: "Decision | None") -> str:
    return f"{decision.metric} {decision.value} against {decision.threshold}: {decision.branch}" if decision else "none"


def _trusted_key(key: Path | None, data: Path, stack: str) -> "Ed25519PublicKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    if key is None:
        with open_backend(data, stack) as backend:
            return backend.signer.public_key()
    pem = key.read_bytes()
    try:
        trusted = load_pem_public_key(pem)
    except ValueError:
        stop(f"{key} is not a public key in PEM form.")
    return trusted if isinstance(trusted, Ed25519PublicKey) else stop(f"{key} is not an Ed25519 key.")


def _verify_file(file: Path, trusted: "Ed25519PublicKey", own: "Backend | None") -> int:
    """Prints whether an exported trace is intact, and returns the number of faults.

    `own` is the installation whose key is trusted, if no key was named. Its earlier keys then count too.
    """
    from pydantic import ValidationError

    from relook.checks.records.trace_keys import key_for
    from relook.checks.records.traces import Trace, trace_fault
    from relook.platform.inputs import decode_text, explain

    text = decode_text(file.read_bytes())
    try:
        trace = Trace.model_validate_json(text)
    except ValidationError as error:
        typer.echo(f"FAULT in {file}: it is cut off, edited, or not a trace ({explain(error)}).")
        return 1
    if fault := trace_fault(trace, key_for(own.store, trace, trusted) if own else trusted):
        typer.echo(f"FAULT in {file}: {fault}.")
        return 1
    waiting = "" if trace.seal and trace.seal.final else " The check was still waiting, so a longer trace may exist."
    typer.echo(f"The trace of check {trace.check_id} is intact: {len(trace.events)} events.{waiting}")
    return 0


def _print_audit(audited: Iterable["Audited[Traced]"]) -> int:
    """Prints each fault and the total, and returns the number of faults."""
    total = faults = 0
    for one in audited:
        total += 1
        if one.fault:
            faults += 1
            typer.echo(f"FAULT in check {one.check_id}: {one.fault}.")
    typer.echo(f"{total - faults} of {total} traces are intact.")
    return faults


def _station_trace(backend: "Backend", some_id: str) -> "Trace | None":
    """The trace of a part's result or of a lot. None if the id is neither's."""
    from relook.parts.records.lots import Lot
    from relook.parts.records.results import PartResult
    from relook.platform.records import find

    record = find(backend.store, PartResult, PartResult.at(some_id)) or find(backend.store, Lot, Lot.at(some_id))
    if record and not record.events:
        stop(f"Lot {some_id} has no trace, since it was never put on hold. Each of its results has one.")
    return record.trace if record else None


def _replay_result(backend: "Backend", result_id: str) -> None:
    """Inspects a part's stored picture again. It is a JPEG of the live frame, so only the outcome must agree."""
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
    model = history.stored_recipe(backend.blobs, setup, report.policy).model
    found = history.inspected_again(backend.blobs, model, result)
    typer.echo(f"{'Measure':<28}{'recorded':>12}{'now':>12}{'threshold':>12}")
    recorded = history.defect_decisions(report)
    for metric in dict.fromkeys(each.metric for each in recorded):
        before = dict.fromkeys(each for each in recorded if each.metric == metric)
        after = dict.fromkeys(each for each in found.decisions if each.metric == metric)
        for then, now in zip_longest(before, after):
            numbers = (then.value if then else None, now.value if now else None, (then or now).threshold)
            typer.echo(f"{metric:<28}" + "".join(_column(number) for number in numbers))
    outcome = history.outcome_of(found)
    typer.echo(f"The outcome was {report.outcome}, and now is {outcome}.")
    raise typer.Exit(0 if outcome is report.outcome else 1)


def _column(number: float | None) -> str:
    return f"{'-':>12}" if number is None else f"{number:>12.4g}"
