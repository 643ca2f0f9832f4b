"""A certificate that a phone can trust, for a server with no public name.

A browser runs a service worker only under a trusted certificate, and a phone trusts only an authority. So one is made
for this one address, signs once, and its key is never stored: whoever takes the data folder can pose as this server
and as nothing else, whether or not a phone honours the name constraint.
"""

import ipaddress
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from relook.platform.backends import utc_now
from relook.platform.backends.local.files import write_whole
from relook.platform.backends.local.folder import DataFolder

LIFE = timedelta(days=820)  # iOS refuses a server's certificate that lasts over 825 days
RENEWED_BEFORE = timedelta(days=30)  # so that it does not run out under a server that is left running


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path | None  # None if it is in the certificate's file
    authority: x509.Certificate | None = None  # for phones to install; None if they trust the certificate already


def own_certificate(folder: DataFolder, host: str) -> Tls:
    """The folder's certificate for this host. It is made on first use, and again when it is about to expire."""
    path = folder.root / "keys" / f"https-{re.sub(r'[^a-z0-9.]', '-', host)}.pem"
    if not path.exists() or not _is_current(_authority_in(path)):
        write_whole(path, _issue(host), folder.scratch)
    return Tls(path, None, _authority_in(path))


def _is_current(certificate: x509.Certificate) -> bool:
    """False if it is about to expire, or was made while the clock ran ahead."""
    return certificate.not_valid_before_utc <= utc_now() <= certificate.not_valid_after_utc - RENEWED_BEFORE


def _authority_in(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificates(path.read_bytes())[-1]


def _issue(host: str) -> bytes:
    """A new PEM file: the server's key and certificate, then the authority's certificate."""
    authority_key, server_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    since = utc_now() - timedelta(days=1)  # a phone's clock may be behind
    issuer = _name(f"relook {since:%Y-%m} at {host}"[:64])
    name, constraints = _name_and_constraint(host)

    def signed(
        subject: x509.Name, key: ec.EllipticCurvePrivateKey, *extensions: tuple[x509.ExtensionType, bool]
    ) -> bytes:
        builder = x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), since, since + LIFE
        )
        for extension, critical in (
            *extensions,
            (x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False),
            (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()), False),
        ):
            builder = builder.add_extension(extension, critical)
        return builder.sign(authority_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return b"".join(
        (
            server_key.private_bytes(*pem),
            signed(
                _name("relook server"),
                server_key,
                *_usage_extensions(authority=False),
                (x509.SubjectAlternativeName([name]), False),
            ),
            signed(issuer, authority_key, *_usage_extensions(authority=True), (constraints, True)),
        )
    )


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _usage_extensions(*, authority: bool) -> list[tuple[x509.ExtensionType, bool]]:
    usage = x509.KeyUsage(
        digital_signature=not authority,
        key_cert_sign=authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
    return [(x509.BasicConstraints(ca=authority, path_length=0 if authority else None), True), (usage, True)]


def _name_and_constraint(host: str) -> tuple[x509.GeneralName, x509.NameConstraints]:
    """The host as a certificate's name, and the constraint to it alone.

    A constraint leaves free any kind of name that it does not mention, so it mentions both addresses and DNS names.
    """
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        name = x509.DNSName(host.encode("idna").decode())
        every_address = [x509.IPAddress(ipaddress.ip_network(network)) for network in ("0.0.0.0/0", "::/0")]
        return name, x509.NameConstraints([name], every_address)
    only = [x509.IPAddress(ipaddress.ip_network(address)), x509.DNSName("invalid")]
    return x509.IPAddress(address), x509.NameConstraints(only, None)
