"""An OpenID Connect provider on loopback. It signs its tokens by hand, so that it shares no code with the client."""

import base64
import hashlib
import hmac
import html
import json
import secrets
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlencode

import httpx
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse

from tests.support.browsing import listening

CLIENT_ID, CLIENT_SECRET = "relook-client", "s3cret+of/the:client"


def _base64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Provider:
    """It signs in whoever `claims` describes. A claim of None is left out."""

    def __init__(self):
        self.key, self.strangers_key = (rsa.generate_private_key(65537, 2048) for _ in range(2))
        self.issuer, self._asked, self.app = "", {}, FastAPI()
        self.reset()
        self.app.get("/.well-known/openid-configuration")(self._describe)
        self.app.get("/authorize")(self._authorize)
        self.app.post("/token")(self._token)
        self.app.get("/keys")(self._keys)
        self.app.get("/userinfo")(self._userinfo)

    def reset(self):
        self.claims = {"sub": "user-1", "name": "Night shift", "email": "shift@example.com", "groups": ["techs"]}
        self.userinfo, self.described, self.signed_with, self.ahead_s = {}, {}, "own key", 0

    def settings(self, **changes):
        """The body that sets relook up for this provider."""
        client = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}
        return {"label": "Works account", "issuer": self.issuer, "allow_private": True, **client, **changes}

    def way_back(self, browser, query=""):
        """Takes an HTTP client from relook to the provider, and gives the address that leads back."""
        started = browser.get(f"/enter/company/start{query}", follow_redirects=False)
        assert started.status_code == 303, started.text
        assert started.headers["location"].startswith(f"{self.issuer}/authorize?")
        return self._approve(dict(httpx.URL(started.headers["location"]).params))

    def sign_in(self, browser, query=""):
        return browser.get(self.way_back(browser, query), follow_redirects=False)

    def _describe(self):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        urls = {name: f"{self.issuer}/{path}" for name, path in (paths | {"userinfo_endpoint": "userinfo"}).items()}
        return {"issuer": self.issuer, "response_types_supported": ["code"], **urls, **self.described}

    def _authorize(self, request: Request):
        return HTMLResponse(f'<a href="{html.escape(self._approve(dict(request.query_params)))}">Continue</a>')

    def _approve(self, asked):
        assert (asked["client_id"], asked["response_type"], asked["code_challenge_method"]) == (
            CLIENT_ID,
            "code",
            "S256",
        )
        assert "openid" in asked["scope"].split()
        self._asked[code := secrets.token_urlsafe()] = self.last_asked = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    async def _token(self, request: Request):
        form = dict(parse_qsl((await request.body()).decode()))
        if "token_endpoint_auth_methods_supported" in self.described:
            client = [form.get("client_id"), form.get("client_secret")]
        else:
            client = [*map(unquote, base64.b64decode(request.headers["authorization"][6:]).decode().split(":"))]
        if client != [CLIENT_ID, CLIENT_SECRET]:
            return JSONResponse({"error": "invalid_client", "error_description": f"Unknown: {client}"}, 401)
        asked = self._asked.pop(form["code"], {})
        challenge = _base64(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge, form["redirect_uri"]):
            return JSONResponse({"error": "invalid_grant"}, 400)
        now = int(time.time() + self.ahead_s)
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        claims = {name: value for name, value in (claims | self.claims).items() if value is not None}
        return {"access_token": "an-access-token", "token_type": "Bearer", "id_token": self._signed(claims)}

    def _signed(self, claims):
        algorithm = {"nothing": "none", "client secret": "HS256"}.get(self.signed_with, "RS256")
        signed = ".".join(_base64(json.dumps(part).encode()) for part in ({"alg": algorithm, "kid": "one"}, claims))
        if algorithm == "RS256":
            key = self.key if self.signed_with == "own key" else self.strangers_key
            signature = key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        else:
            signature = hmac.digest(CLIENT_SECRET.encode(), signed.encode(), "sha256") if algorithm == "HS256" else b""
        return f"{signed}.{_base64(signature)}"

    def _keys(self):
        modulus = _base64(self.key.public_key().public_numbers().n.to_bytes(256))
        return {"keys": [{"kty": "RSA", "use": "sig", "kid": "one", "n": modulus, "e": "AQAB"}]}

    def _userinfo(self, request: Request):
        assert request.headers["authorization"] == "Bearer an-access-token"
        return {"sub": self.claims["sub"], **self.userinfo}


@contextmanager
def providing():
    provider = Provider()
    with listening(provider.app) as provider.issuer:
        yield provider
