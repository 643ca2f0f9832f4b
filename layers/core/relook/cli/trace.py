"""`relook trace`: export, verify and replay. None of them uses the network, unless it is given a stack."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli import station_traces
from relook.cli.data import DEFAULT_FOLDER, DataOption, StackOption, opened
from relook.cli.guard import stop

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    from relook.checks.audit import Audited, Traced
    from relook.checks.records.checks import Check
    from relook.platform.backends import Backend
    from relook.results import Decision

app = typer.Typer(help="Export, verify and replay the signed traces of checks.", no_args_is_help=True)

CheckArgument = Annotated[str, typer.Argument(help="A check's, result's or lot's id, from its page's address.")]


@app.command()
def key(data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Print the public key. Keep a copy away from the data folder, to verify with."""
    from relook.checks.records.traces import public_pem

    with opened(data, stack) as backend:
        typer.echo(public_pem(backend.signer.public_key()), nl=False)


@app.command()
def export(check_id: CheckArgument, data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """Print a check's trace as JSON."""
    import json

    from relook.checks.starting import signed_trace

    with opened(data, stack) as backend:
        trace = station_traces.trace_of(backend, check_id) or signed_trace(_check(backend, check_id))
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
        faults = _verify_file(file, trusted)
    else:
        with opened(data, stack) as backend:
            faults = _report(audit(backend, trusted))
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

    with opened(data, stack) as backend:
        if check_id.startswith("p-"):
            return station_traces.replay(backend, check_id)
        check = _check(backend, check_id)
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
            typer.echo(f"  = {_line(then)}" if then == now else f"  - {_line(then)}\n  + {_line(now)}")
    if all(look.agrees for look in looks):
        return typer.echo(f"All {sum(len(look.again.decisions) for look in looks)} decisions agree.")
    facts = looks[0].recorded.facts
    typer.echo(f"They differ. Recorded by relook {facts['version']}; this is {relook.__version__}.")
    if facts.get("weights") != weights_name():
        typer.echo(f"The weights were {facts.get('weights', 'older ones')}, and are now {weights_name()}.")
    raise typer.Exit(1)


def _check(backend: "Backend", check_id: str) -> "Check":
    from relook.checks.records.checks import Check
    from relook.platform.records import load

    return load(backend.store, Check, Check.at(check_id))


def _line(decision: "Decision | None") -> str:
    return f"{decision.metric} {decision.value} against {decision.threshold}: {decision.branch}" if decision else "none"


def _trusted_key(key: Path | None, data: Path, stack: str) -> "Ed25519PublicKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    if key is None:
        with opened(data, stack) as backend:
            return backend.signer.public_key()
    pem = key.read_bytes()
    try:
        trusted = load_pem_public_key(pem)
    except ValueError:
        stop(f"{key} is not a public key in PEM form.")
    return trusted if isinstance(trusted, Ed25519PublicKey) else stop(f"{key} is not an Ed25519 key.")


def _verify_file(file: Path, trusted: "Ed25519PublicKey") -> int:
    from pydantic import ValidationError

    from relook.checks.records.traces import Trace, trace_fault
    from relook.platform.inputs import explain

    text = file.read_bytes()
    try:
        trace = Trace.model_validate_json(text)
    except ValidationError as error:
        typer.echo(f"FAULT in {file}: it is cut off, edited, or not a trace ({explain(error)}).")
        return 1
    if fault := trace_fault(trace, trusted):
        typer.echo(f"FAULT in {file}: {fault}.")
        return 1
    waiting = "" if trace.seal and trace.seal.final else " The check was still waiting, so a longer trace may exist."
    typer.echo(f"The trace of check {trace.check_id} is intact: {len(trace.events)} events.{waiting}")
    return 0


def _report(audited: Iterable["Audited[Traced]"]) -> int:
    total = faults = 0
    for one in audited:
        total += 1
        if one.fault:
            faults += 1
            typer.echo(f"FAULT in check {one.check_id}: {one.fault}.")
    typer.echo(f"{total - faults} of {total} traces are intact.")
    return faults
