"""The public keys that signed this installation's traces before it was restored from a backup without a passphrase.

Such a backup holds no private key, so the restored installation has a new one. That key signs the list of the earlier
ones, so whoever trusts it can verify the old traces too, and nobody without it can add a key to the list.
"""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from relook.checks.records.traces import Trace, key_id
from relook.platform.backends import Signer
from relook.platform.backends.store import Key, Store
from relook.platform.records import Record, find, save

EARLIER_KEYS = Key("service", "earlier-keys")


class EarlierKeys(Record):
    keys: tuple[str, ...] = ()  # raw, in hex
    signature: str = ""

    @property
    def key(self) -> Key:
        return EARLIER_KEYS

    @property
    def signed_bytes(self) -> bytes:
        return "\n".join(("relook-earlier-keys 1", *self.keys)).encode()


def save_earlier_keys(store: Store, signer: Signer, keys: list[str]) -> None:
    listed = (find(store, EarlierKeys, EARLIER_KEYS) or EarlierKeys()).but(keys=keys)
    save(store, listed.but(signature=signer.sign(listed.signed_bytes).hex()))


def earlier_keys(store: Store, trusted: Ed25519PublicKey) -> tuple[str, ...]:
    """The earlier keys, if the trusted one has signed their list."""
    listed = find(store, EarlierKeys, EARLIER_KEYS) or EarlierKeys()
    try:
        trusted.verify(bytes.fromhex(listed.signature), listed.signed_bytes)
    except (InvalidSignature, ValueError):
        return ()
    return listed.keys


def key_for(store: Store, trace: Trace, trusted: Ed25519PublicKey) -> Ed25519PublicKey:
    """The key to verify a trace with: the earlier one that it names, if the trusted key vouches for that."""
    if trace.seal is None or trace.seal.key_id == key_id(trusted):
        return trusted
    earlier = (Ed25519PublicKey.from_public_bytes(bytes.fromhex(each)) for each in earlier_keys(store, trusted))
    return next((key for key in earlier if key_id(key) == trace.seal.key_id), trusted)
