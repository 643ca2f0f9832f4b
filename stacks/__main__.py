"""What `make deploy`, `make keys`, `make destroy` and `make github` run."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from boto3 import Session

from layers.build import ROOT
from relook.admin.doctor.results import has_fault
from relook.admin.doctor.stack import StackDoctor
from relook.admin.people import NewPerson, admit
from relook.cli.common import CommandGroup, stop
from relook.cli.doctor import PhotoOption, report, trial_photo
from relook.platform.access import everyone
from relook.platform.backends.aws import open_stack, parameters_in, stack_named
from relook.platform.backends.aws.clients import KEYS, SERVICE_ERRORS
from relook.platform.records.people import Access
from stacks import names
from stacks.cdk import synthesize
from stacks.lifecycle import Account, NeedsDeploy
from stacks.readiness import examine_builder, examine_target
from stacks.tuning import BadSetting, parameters_from

app = typer.Typer(cls=CommandGroup, help=__doc__, add_completion=False, rich_markup_mode=None)

_ASSEMBLY = ROOT / "build/cdk.out"

Name = Annotated[str, typer.Option("--stack", help="The installation's name.")]
Assembly = Annotated[Path | None, typer.Option(help="Templates that are synthesized already.")]


@contextmanager
def _account(name: str = names.DEFAULT_NAME) -> Iterator[Account]:
    """The AWS account in use. It checks the name and the login first, since a build takes minutes."""
    try:
        names.checked(name)
        session = Session()
        if not session.region_name:
            stop("Choose a region: set AWS_DEFAULT_REGION, or name one in your AWS profile.")
        identity = session.client("sts").get_caller_identity()
        typer.echo(f"Account {identity['Account']}, {session.region_name}, as {identity['Arn']}")
        yield Account(session)
    except (names.BadName, BadSetting, NeedsDeploy, *SERVICE_ERRORS) as error:
        stop(error)
    except subprocess.CalledProcessError:
        stop("That step failed; its own message is above. It is safe to run this again.")


@app.command()
def deploy(
    name: Name = names.DEFAULT_NAME,
    email: Annotated[str | None, typer.Option(help="For alarms, the budget and the first administrator.")] = None,
    budget: Annotated[float | None, typer.Option(min=0, help="In dollars a month; 0 for none.")] = None,
    photo_days: Annotated[int | None, typer.Option(min=7, max=36500, help="How long routine photos stay.")] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", help="NAME=VALUE, such as MODEL=none.")] = None,
    photo: PhotoOption = None,
    assembly: Assembly = None,
) -> None:
    """Create or update an installation. What is not given stays as it was."""
    with _account(name) as account:
        owner = NewPerson(name="Owner", role=Access.ADMIN, email=email) if email else None
        if owner is None and not account.has(name):
            stop("A first deploy needs an address for alarms and review mail: make deploy EMAIL=you@example.com")
        amount = None if budget is None else f"{budget:g}"
        chosen = {"Email": email, "BudgetUsd": amount, "PhotoDays": photo_days, **parameters_from(settings or ())}
        given = {key: str(value) for key, value in chosen.items() if value is not None}
        trial = trial_photo(photo)
        target = examine_target(account.session, parameters_in(stack_named(account.session, name)) | given)
        if has_fault(report(chain(target, () if assembly else examine_builder()))):
            stop("Nothing was built or deployed. Mend each fault above, and run this again.")
        account.deploy(assembly or synthesize(_ASSEMBLY, name=name), name, given)
        backend = open_stack(account.session, name)
        typer.echo(f"\nrelook is at {backend.public_url}")
        if owner and not everyone(backend):
            typer.echo(
                f"Sign in as administrator with this link. It is shown only once:\n\n  {admit(backend, owner).link}\n"
            )
            typer.echo(f"AWS has sent {email} two mails to confirm: one for alarms, and one for reviews.")
        if has_fault(report(StackDoctor(account.session, name, backend).examine(trial))):
            stop(f"It is deployed, but has the faults above. `relook doctor --stack {name}` looks again.")


@app.command()
def keys(name: Name = names.DEFAULT_NAME) -> None:
    """Set the keys for a model server and a search service. They are asked for, so that no history holds them."""
    with _account(name) as account:
        if not account.has(names.data(name)):
            stop(f"There is no installation named {name} here.")
        typer.echo("Press Enter to keep a key as it is, or type - to remove it.")
        given = {key: typer.prompt(key.upper(), "", hide_input=True, show_default=False).strip() for key in KEYS}
        account.change_keys(name, {key: "" if text == "-" else text for key, text in given.items() if text})
        typer.echo("Saved. The functions use them within five minutes.")


@app.command()
def destroy(
    name: Name = names.DEFAULT_NAME,
    delete_data: Annotated[bool, typer.Option("--delete-data", help="Photos, records and trace key too.")] = False,
) -> None:
    """Remove an installation. Its data and its address stay for the next deploy, unless told otherwise."""
    with _account(name) as account:
        if not (account.has(name) or account.has(names.data(name))):
            stop(f"There is no installation named {name} here.")
        if delete_data and typer.prompt("This deletes every photo and record for good. Type the stack's name") != name:
            stop("That is not its name, so nothing was removed.")
        account.remove_service(name)
        if delete_data:
            account.remove_data(name)
            typer.echo(f"{name} and its data are gone.")
        else:
            typer.echo(f"{name} is removed. Its data stays in the stack {names.data(name)}, for the next deploy.")


@app.command()
def github(repository: Annotated[str, typer.Argument(help="owner/name")], assembly: Assembly = None) -> None:
    """Let one repository's workflow deploy, under a permissions boundary."""
    with _account() as account:
        role = account.admit_github(assembly or synthesize(_ASSEMBLY), repository)
        typer.echo(f"\nIn {repository}, make the environment `production`, and set these repository variables:")
        typer.echo(f"  AWS_DEPLOY_ROLE  {role}\n  AWS_REGION       {account.session.region_name}")


if __name__ == "__main__":
    app()
