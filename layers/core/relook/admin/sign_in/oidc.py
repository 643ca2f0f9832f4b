"""The OpenID Connect authorization code flow, with PKCE, a state and a nonce.

Authlib builds the requests and checks the token. They travel by `outbound.fetch`, with its limits on address and size.
"""

import hmac
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import TypeAdapter, ValidationError

from relook.admin.records import IdentityProvider, ProviderEndpoints
from relook.messages import Message
from relook.platform import outbound
from relook.platform.outbound import FetchFailed

Claims = dict[str, Any]

CLOCK_SLACK_S = 60
_TIMEOUT_S = 7  # a sign-in makes three requests, and on AWS it has 29 s
_ALGORITHMS = (
    "RS256",
    "RS384",
    "RS512",
    "PS256",
    "PS384",
    "PS512",
    "ES256",
    "ES384",
    "ES512",
)  # none with a shared key
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OTHER_SPELLINGS = {"https://accounts.google.com": ["accounts.google.com"]}  # Google documents both for `iss`
_JSON_OBJECT = TypeAdapter(Claims)


class ProviderFault(Exception):
    """The provider refused, or gave an answer that cannot be trusted. The message holds no secret."""


@dataclass(frozen=True)
class Attempt:
    """One sign-in under way. All its values come from one random secret, which only the browser's cookie holds."""

    secret: str = field(repr=False)

    @property
    def state(self) -> str:
        return self._derived("state")

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def verifier(self) -> str:
        return self._derived("verifier")

    def _derived(self, purpose: str) -> str:
        return hmac.digest(self.secret.encode(), purpose.encode(), "sha256").hex()


def discover(issuer: str, *, allow_private: bool) -> ProviderEndpoints:
    """The endpoints that the issuer publishes. Raises ProviderFault or FetchFailed."""
    base = issuer.removesuffix("/")
    published = _ask(f"{base}/.well-known/openid-configuration", allow_private)
    try:
        endpoints = ProviderEndpoints.model_validate(published, extra="ignore")
    except ValidationError:
        raise ProviderFault(Message("This address does not describe an OpenID Connect provider.")) from None
    if endpoints.issuer.removesuffix("/") != base:
        raise ProviderFault(Message("The provider says that its issuer is {issuer}.", issuer=endpoints.issuer))
    for url in (endpoints.authorization_endpoint, endpoints.token_endpoint, endpoints.jwks_uri):
        _require_https(url)
    return endpoints


def authorization_url(provider: IdentityProvider, attempt: Attempt, redirect_uri: str, *, ask_again: bool) -> str:
    """Where the browser signs in. With `ask_again`, the provider does not go by whoever it remembers."""
    return prepare_grant_uri(
        provider.endpoints.authorization_endpoint,
        provider.client_id,
        "code",
        redirect_uri,
        list(dict.fromkeys(["openid", *provider.scopes.split()])),
        attempt.state,
        nonce=attempt.nonce,
        code_challenge=create_s256_code_challenge(attempt.verifier),
        code_challenge_method="S256",
        prompt="login" if ask_again else None,
    )


def redeem(provider: IdentityProvider, attempt: Attempt, redirect_uri: str, code: str, now: datetime) -> Claims:
    """Trades a code for the verified claims about a person. Raises ProviderFault or FetchFailed."""
    tokens = _fetch_tokens(provider, attempt, redirect_uri, code)
    claims = _verified_claims(provider, attempt, tokens, now)
    if provider.groups_claim in claims.get("_claim_names", ()):  # Entra ID, for someone in over 200 groups
        raise ProviderFault(Message("You are in too many groups for the provider to list. Tell an administrator."))
    if groups_in(claims, provider.groups_claim) or not provider.endpoints.userinfo_endpoint:
        return claims
    # Okta may leave the groups out of the token.
    bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
    more = _ask(provider.endpoints.userinfo_endpoint, provider.allow_private, bearer)
    if more.get("sub") != claims["sub"]:
        raise _untrusted("userinfo")
    return claims | more


def groups_in(claims: Claims, claim: str) -> list[str]:
    """The texts in a claim, which may be one or a list. A name that is not there whole is a path, with dots."""
    found: object = claims
    for step in [claim] if claim in claims else claim.split("."):
        found = found.get(step) if isinstance(found, dict) else None
    return [group for group in (found if isinstance(found, list) else [found]) if isinstance(group, str)]


def refusal(error: object) -> ProviderFault:
    """The fault for an OAuth error code. The provider's description is left out, since it may quote the request."""
    is_code = isinstance(error, str) and error.isidentifier() and len(error) <= 40
    return ProviderFault(Message("The provider refused, with the code {code}.", code=error if is_code else "?"))


def _fetch_tokens(provider: IdentityProvider, attempt: Attempt, redirect_uri: str, code: str) -> Claims:
    takes_basic = "client_secret_basic" in provider.endpoints.token_endpoint_auth_methods_supported
    method = "client_secret_basic" if takes_basic else "client_secret_post"
    url, headers, body = ClientAuth(provider.client_id, provider.secret, method).prepare(
        "POST",
        provider.endpoints.token_endpoint,
        {"Content-Type": "application/x-www-form-urlencoded"},
        prepare_token_request("authorization_code", "", redirect_uri, code=code, code_verifier=attempt.verifier),
    )
    return _ask(url, provider.allow_private, dict(headers), body.encode())


def _verified_claims(provider: IdentityProvider, attempt: Attempt, tokens: Claims, now: datetime) -> Claims:
    """The ID token's claims, once its signature, issuer, audience, times and nonce are right."""
    published: Any = _ask(provider.endpoints.jwks_uri, provider.allow_private)  # each time, so keys can be rotated
    issuer = provider.endpoints.issuer
    try:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        token = jwt.decode(tokens["id_token"], KeySet.import_key_set(published), registry=registry)
        claims = CodeIDToken(
            token.claims,
            token.header,
            {"iss": {"values": [issuer, *_OTHER_SPELLINGS.get(issuer, ())]}, "sub": {"essential": True}},
            {"client_id": provider.client_id, "nonce": attempt.nonce, "access_token": tokens.get("access_token")},
        )
        claims.validate(int(now.timestamp()), CLOCK_SLACK_S)
    except JoseError as error:
        raise _untrusted(f"{error.error} {getattr(error, 'claim', '')}".strip()) from None
    except (KeyError, TypeError, ValueError):
        raise _untrusted("malformed") from None
    return dict(claims)


def _untrusted(cause: str) -> ProviderFault:
    return ProviderFault(Message("The provider's answer failed a check: {cause}.", cause=cause))


def _ask(url: str, allow_private: bool, headers: dict[str, str] | None = None, body: bytes | None = None) -> Claims:
    """The JSON object that the provider answers with."""
    _require_https(url)
    reply = outbound.fetch(
        url,
        method="POST" if body else "GET",
        headers={"Accept": "application/json", **(headers or {})},
        body=body,
        timeout_s=_TIMEOUT_S,
        allow_private=allow_private,
    )
    _require_https(reply.url)
    try:
        answer = _JSON_OBJECT.validate_json(reply.body)
    except ValidationError:
        answer = {}
    if "error" in answer:
        raise refusal(answer["error"])
    if not (reply.ok and answer):
        raise FetchFailed(Message("The provider gave no usable answer (status {status}).", status=reply.status))
    return answer


def _require_https(url: str) -> None:
    parsed = outbound.parse(url)
    if parsed.scheme != "https" and parsed.host not in _LOOPBACK:
        raise ProviderFault(Message("The provider's addresses must start with https://."))
