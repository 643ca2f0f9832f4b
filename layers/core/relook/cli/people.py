"""`relook invite`, `relook people` and `relook revoke`."""

from typing import Annotated, Literal

import typer

from relook.cli.common import DEFAULT_FOLDER, DataOption, StackOption, command_line_caller, open_backend


def invite(
    name: Annotated[str, typer.Argument(help="The person or program.")],
    role: Annotated[Literal["capture", "review", "admin"], typer.Option(help="What they may do.")] = "capture",
    email: Annotated[str, typer.Option(help="Where review mail goes.", metavar="ADDRESS")] = "",
    site: Annotated[str, typer.Option(help="Limit them to one site.", metavar="NAME")] = "",
    days: Annotated[int | None, typer.Option(help="End their access after this many days.")] = None,
    stand_in: Annotated[bool, typer.Option("--stand-in", help="Mail them only about unanswered reviews.")] = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Print a personal link. The part after # is also their API key."""
    from difflib import get_close_matches

    from relook.admin.people import NewPerson, admit, is_unconfirmed
    from relook.assets.search import list_sites
    from relook.platform.records.people import Access

    with open_backend(data, stack) as backend:
        new = NewPerson(name=name, role=Access(role), email=email, site=site, days=days, stand_in=stand_in)
        invitation = admit(backend, new)
        sites = [each.name for each in list_sites(backend, command_line_caller(backend)) if each.assets] if site else []
        if (site := invitation.person.site) and site not in sites:
            similar = get_close_matches(site, sites, cutoff=0.4)
            hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
            typer.echo(f"No asset is at {site} yet, so they will see none.{hint}", err=True)
        if is_unconfirmed(backend, invitation.person):
            typer.echo(f"AWS has asked {email} to confirm. Review mail waits until then.", err=True)
    typer.echo(
        f"{new.name} has the id {invitation.person.id} and the role {role}. The link is shown only once:", err=True
    )
    typer.echo(invitation.link)


def people(data: DataOption = DEFAULT_FOLDER, stack: StackOption = "") -> None:
    """List who has access."""
    from relook.admin.people import is_unconfirmed
    from relook.platform.access import everyone

    with open_backend(data, stack) as backend:
        for person in everyone(backend):
            state = "active" if person.active(backend.now()) else "revoked" if person.revoked else "expired"
            email = person.email + (" (not confirmed)" if is_unconfirmed(backend, person) else "")
            details = filter(None, [person.name, email, person.site, "stand-in" if person.stand_in else ""])
            typer.echo(f"{person.id:16}  {person.role:7}  {state:7}  {', '.join(details)}")


def revoke(
    person_id: Annotated[str, typer.Argument(help="As `relook people` lists it.")],
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """End every link, key and cookie that a person holds."""
    from relook.admin.people import end_access

    with open_backend(data, stack) as backend:
        typer.echo(f"{end_access(backend, person_id).name} no longer has access.")
