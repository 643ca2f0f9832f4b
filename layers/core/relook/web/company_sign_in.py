"""Company sign-in: the way to the provider and back, and the page and API that set it up."""

import logging
import re
import secrets
from datetime import timedelta
from typing import Annotated, Self
from urllib.parse import quote, unquote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from relook.admin.records import IdentityProvider, identity_provider
from relook.admin.sign_in import accounts, settings
from relook.admin.sign_in.settings import NewGroupRule, ProviderSettings
from relook.messages import Message
from relook.platform.access import authenticate
from relook.platform.backends import Backend
from relook.platform.errors import NotSignedIn
from relook.platform.outbound import FetchFailed
from relook.platform.records.people import Access
from relook.platform.sites import find_or_add_site
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PathId, set_cookie
from relook.web.rendering import render
from relook.web.session import home_of, welcome
from relook.web.shapes import Shape

log = logging.getLogger(__name__)
api = APIRouter(tags=["access"])
pages = APIRouter()

RETURN_PATH = "/enter/company/return"
ATTEMPT_LIFE = timedelta(minutes=15)
# One slash, and then only visible ASCII. A browser reads a backslash as a slash, and drops tabs and line breaks.
_OWN_PATH = re.compile(r"/(?!/|enter\b)[!-\[\]-~]{0,1000}")


class GroupRuleOut(Shape):
    """The role and the site that a group gives."""

    id: str
    group: str
    role: Access
    site: str


class ProviderOut(Shape):
    """The company's identity provider. Its client secret is never shown."""

    label: str
    issuer: str
    client_id: str
    has_secret: bool = Field(description="False after restoring a backup that had no passphrase.")
    scopes: str
    groups_claim: str
    session_hours: int
    allow_private: bool
    groups: list[GroupRuleOut]

    @classmethod
    def of(cls, provider: IdentityProvider, groups: list[GroupRuleOut]) -> Self:
        return cls.like(provider, issuer=provider.endpoints.issuer, has_secret=bool(provider.secret), groups=groups)


class CompanySignInOut(Shape):
    """How company sign-in is set up."""

    redirect_uri: str = Field(description="To be registered with the provider.")
    provider: ProviderOut | None


def _settings_out(backend: Backend, provider: IdentityProvider | None) -> CompanySignInOut:
    groups = [
        GroupRuleOut.like(rule, site=rule.site and find_or_add_site(backend.store, rule.site).name)
        for rule in (provider.groups if provider else ())
    ]
    shown = ProviderOut.of(provider, groups) if provider else None
    return CompanySignInOut(redirect_uri=backend.public_url + RETURN_PATH, provider=shown)


@api.get("/company-sign-in", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def get_company_sign_in(backend: BackendDep, caller: CallerDep) -> CompanySignInOut:
    """Read how company sign-in is set up."""
    return _settings_out(backend, settings.get_provider(backend, caller))


@api.put("/company-sign-in", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def set_company_sign_in(backend: BackendDep, caller: CallerDep, given: ProviderSettings) -> CompanySignInOut:
    """Set the OpenID Connect provider. A new issuer ends the old one's sign-ins, and starts with no groups."""
    return _settings_out(backend, settings.set_provider(backend, caller, given))


@api.delete("/company-sign-in", status_code=204, openapi_extra=roles.ADMIN_OF_ALL_SITES)
def turn_company_sign_in_off(backend: BackendDep, caller: CallerDep) -> None:
    """Turn company sign-in off, which ends the access of all who came by it."""
    settings.remove_provider(backend, caller)


@api.post("/company-sign-in/groups", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def add_group(backend: BackendDep, caller: CallerDep, new: NewGroupRule) -> CompanySignInOut:
    """Give a group a role and a site, in place of any that it had. It applies from each member's next sign-in."""
    return _settings_out(backend, settings.add_group(backend, caller, new))


@api.delete("/company-sign-in/groups/{rule_id}", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def remove_group(backend: BackendDep, caller: CallerDep, rule_id: PathId) -> CompanySignInOut:
    """Take a group's role away, from each member's next sign-in."""
    return _settings_out(backend, settings.remove_group(backend, caller, rule_id))


@pages.get("/people/company-sign-in")
def settings_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    defaults = {name: field.default for name, field in ProviderSettings.model_fields.items() if not field.is_required()}
    setup = get_company_sign_in(backend, caller)
    return render(request, "company_sign_in", setup=setup, defaults=defaults, max_hours=settings.MAX_HOURS)


@pages.get("/enter/company/start")
def start(backend: BackendDep, then: Annotated[str, Query(alias="next")] = "", another: bool = False) -> Response:
    """Sends the browser to the provider. It stores nothing, since anyone may ask."""
    from relook.admin.sign_in import oidc  # Authlib would lengthen every cold start

    attempt = oidc.Attempt(secrets.token_urlsafe(32))
    url = oidc.authorization_url(_provider(backend), attempt, backend.public_url + RETURN_PATH, ask_again=another)
    response = RedirectResponse(url, 303)
    kept = f"{attempt.secret}.{quote(_own_path(then), safe='')}"
    set_cookie(backend, response, _attempt_cookie(attempt.state), kept, ATTEMPT_LIFE, RETURN_PATH)
    return response


@pages.get(RETURN_PATH)
def finish(request: Request, backend: BackendDep, state: str = "", code: str = "", error: str = "") -> Response:
    """Signs in the browser that the provider has sent back, if it is the one that set out."""
    from relook.admin.sign_in import oidc

    provider = _provider(backend)
    secret, _, quoted_path = request.cookies.get(_attempt_cookie(state), "").partition(".")
    attempt = oidc.Attempt(secret)
    if not (secret and secrets.compare_digest(attempt.state.encode(), state.encode())):
        raise NotSignedIn("This sign-in was begun in another browser, or too long ago. Try again.")
    try:
        if not code:
            raise oidc.refusal(error)
        claims = oidc.redeem(provider, attempt, backend.public_url + RETURN_PATH, code, backend.now())
    except (FetchFailed, oidc.ProviderFault) as fault:
        log.warning("A company sign-in failed. %s", fault)
        raise NotSignedIn(Message.joined([Message("Signing in did not work."), Message.of(str(fault))])) from None
    session = accounts.open_account_session(backend, provider, claims, oidc.groups_in(claims, provider.groups_claim))
    caller = authenticate(backend, session)
    response = RedirectResponse(_own_path(unquote(quoted_path)) or home_of(caller).next, 303)
    response.delete_cookie(_attempt_cookie(state), RETURN_PATH)
    welcome(backend, caller, session, request, response)
    return response


def _provider(backend: Backend) -> IdentityProvider:
    provider = identity_provider(backend.store)
    if provider is None:
        raise NotSignedIn("Company sign-in is not set up.")
    if not provider.secret:
        raise NotSignedIn("Company sign-in waits for an administrator to enter its client secret again.")
    return provider


def _attempt_cookie(state: str) -> str:
    """Each attempt has its own cookie, so that two tabs can sign in at once."""
    return f"relook-sign-in-{state[:12]}"


def _own_path(address: str) -> str:
    """The address if it is a page of this site, and otherwise empty."""
    return address if _OWN_PATH.fullmatch(address) else ""
