"""Setting company sign-in up: the provider, and the role and site that each of its groups gives."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field, SecretStr, StringConstraints

from relook.admin.records import GroupRule, IdentityProvider, identity_provider
from relook.admin.sign_in.accounts import LONGEST_ABSENCE, suspend_account
from relook.messages import Message
from relook.platform.access import Caller, everyone
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, TooLate
from relook.platform.inputs import Name, SiteName
from relook.platform.outbound import FetchFailed
from relook.platform.records import Value, retrying, save
from relook.platform.records.people import Access
from relook.platform.sites import site_to_save

MAX_GROUPS = 200
MAX_HOURS = 24 * LONGEST_ABSENCE.days
# At many providers a person can change these, and so could choose their own role.
_SELF_CHOSEN_CLAIMS = ("email", "name", "given_name", "family_name", "nickname", "preferred_username")

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class ProviderSettings(Value):
    label: Name = Field(description="The provider's name on the sign-in button.")
    issuer: _Text
    client_id: _Text
    client_secret: SecretStr = Field(
        default=SecretStr(""),
        max_length=1000,
        description="Left out, it stays, unless the issuer or the client is new.",
    )
    scopes: _Text = "openid profile email"
    groups_claim: _Text = "groups"
    session_hours: int = Field(default=12, ge=1, le=MAX_HOURS)
    allow_private: bool = False


class NewGroupRule(Value):
    group: _Text = Field(description="Exactly as the provider sends it.")
    role: Access = Access.CAPTURE
    site: SiteName = ""


def get_provider(backend: Backend, caller: Caller) -> IdentityProvider | None:
    caller.require(Access.ADMIN)
    if caller.person.site:
        raise Forbidden("Only an administrator of every site can set up company sign-in.")
    return identity_provider(backend.store)


def set_provider(backend: Backend, caller: Caller, given: ProviderSettings) -> IdentityProvider:
    """Saves the provider, once it has answered. A new issuer ends the old one's sign-ins, and starts with no groups."""
    from relook.admin.sign_in import oidc  # Authlib would lengthen every cold start

    _require_may_change(backend, caller)
    if given.groups_claim in _SELF_CHOSEN_CLAIMS:
        raise Invalid("People can often change this claim themselves, so it cannot give a role.", field="groups_claim")
    try:
        endpoints = oidc.discover(given.issuer, allow_private=given.allow_private)
    except (FetchFailed, oidc.ProviderFault) as fault:
        raise Invalid(*fault.args, field="issuer") from None

    def attempt() -> IdentityProvider:
        before = identity_provider(backend.store)
        same = before if before and before.endpoints.issuer == endpoints.issuer else None
        secret = given.client_secret.get_secret_value().strip()
        if same and same.client_id == given.client_id:  # or the secret could be sent to a server of one's own
            secret = secret or same.secret
        if not secret:
            raise Invalid("Enter the secret that the provider gave for this client.", field="client_secret")
        values = given.model_dump(exclude={"issuer", "client_secret"})
        values |= {"endpoints": endpoints, "secret": secret, "groups": same.groups if same else ()}
        save(backend.store, provider := before.but(**values) if before else IdentityProvider(**values))
        return provider

    provider = retrying(attempt)
    _suspend_all_but(backend, endpoints.issuer)
    return provider


def remove_provider(backend: Backend, caller: Caller) -> None:
    """Turns company sign-in off, and ends the access of all who came by it."""
    _require_may_change(backend, caller)
    if provider := identity_provider(backend.store):
        save(backend.store, delete=[provider])
    _suspend_all_but(backend, None)


def add_group(backend: Backend, caller: Caller, new: NewGroupRule) -> IdentityProvider:
    """Gives a group a role and a site, in place of any that it had."""

    def with_rule(rules: tuple[GroupRule, ...]) -> tuple[GroupRule, ...]:
        rule = GroupRule(group=new.group, role=new.role, site=site_to_save(backend.store, caller, new.site))
        by_group = {each.group: each for each in (*rules, rule)}
        if len(by_group) > MAX_GROUPS:
            raise Invalid(Message("At most {n} groups can have a role.", n=MAX_GROUPS), field="group")
        return tuple(by_group.values())

    return _change_groups(backend, caller, with_rule)


def remove_group(backend: Backend, caller: Caller, rule_id: str) -> IdentityProvider:
    return _change_groups(backend, caller, lambda rules: tuple(rule for rule in rules if rule.id != rule_id))


def _change_groups(
    backend: Backend, caller: Caller, change: Callable[[tuple[GroupRule, ...]], tuple[GroupRule, ...]]
) -> IdentityProvider:
    _require_may_change(backend, caller)

    def attempt() -> IdentityProvider:
        if (provider := identity_provider(backend.store)) is None:
            raise TooLate("Company sign-in is not set up.")
        save(backend.store, provider := provider.but(groups=change(provider.groups)))
        return provider

    return retrying(attempt)


def _require_may_change(backend: Backend, caller: Caller) -> None:
    get_provider(backend, caller)
    if backend.isolated:
        raise Forbidden("The demo leaves this out. Run relook yourself to try it.")
    if caller.person.expires_at:  # who could otherwise let themselves back in
        raise Forbidden("Your access has an end date, so you cannot change company sign-in. Ask another administrator.")


def _suspend_all_but(backend: Backend, issuer: str | None) -> None:
    for person in everyone(backend):
        if person.account and person.account.issuer != issuer:
            suspend_account(backend, person.id)
