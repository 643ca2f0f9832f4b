"""The key that seals traces. It comes from a secret that Secrets Manager made, or from an imported installation."""

import hashlib
import json
import time
from dataclasses import dataclass
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from relook.platform.backends.aws.clients import Clients

CACHED_S = 60  # how long a function keeps the key, since an import replaces the key
_ADOPTED = "ed25519:"  # and then the private key in hex; a generated secret has no colon


@dataclass(frozen=True)
class SecretSigner:
    """Signs with the key in Secrets Manager."""

    clients: Clients
    secret: str

    def sign(self, data: bytes) -> bytes:
        return _private_key(self, _period()).sign(data)

    def public_key(self) -> Ed25519PublicKey:
        return _private_key(self, _period()).public_key()

    def private_bytes_raw(self) -> bytes:
        return _private_key(self, _period()).private_bytes_raw()

    def adopt(self, private: bytes) -> None:
        """Replaces the key with an imported installation's."""
        self.clients.secrets.put_secret_value(SecretId=self.secret, SecretString=_ADOPTED + private.hex())
        _private_key.cache_clear()
        _public_key.cache_clear()


@dataclass(frozen=True)
class WithoutSecret:
    """The signer of the API and its workers. It asks the notary function, which seals only a station's results."""

    clients: Clients
    notary: str

    def sign(self, data: bytes) -> bytes:
        return self.ask("signature", data=data.hex())

    def public_key(self) -> Ed25519PublicKey:
        return _public_key(self, _period())

    def ask(self, wanted: str, **event: str) -> bytes:
        reply = self.clients.lambdas.invoke(FunctionName=self.notary, Payload=json.dumps(event))
        answer = json.load(reply["Payload"])
        if "FunctionError" in reply:
            raise PermissionError(f"the notary gave no {wanted}: {answer.get('errorMessage')}")
        return bytes.fromhex(answer[wanted])


def _period() -> float:
    """A number that changes every `CACHED_S`. As an argument it makes a cached key expire."""
    return time.monotonic() // CACHED_S


@lru_cache(maxsize=8)
def _private_key(signer: SecretSigner, _period: float) -> Ed25519PrivateKey:
    text = signer.clients.secrets.get_secret_value(SecretId=signer.secret)["SecretString"]
    if text.startswith(_ADOPTED):
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(text.removeprefix(_ADOPTED)))
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(text.encode()).digest())


@lru_cache(maxsize=8)
def _public_key(signer: WithoutSecret, _period: float) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(signer.ask("key"))
