"""Where a server listens, under what name, and with what certificate."""

import errno
import ipaddress
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from relook.cli.certificates import Tls, own_certificate
from relook.cli.guard import stop
from relook.cli.phone import local_address
from relook.platform.backends.local.folder import DataFolder


@dataclass(frozen=True)
class Wanted:
    host: str
    port: int
    url: str
    phone: bool
    cert: Path | None
    key: Path | None

    @property
    def secure(self) -> bool:
        return self.phone or self.cert is not None

    def checked(self) -> "Wanted":
        """With its defaults filled in. Raises ValueError, before anything is made or opened."""
        url = _origin(self.url)
        if self.secure and url.startswith("http:"):
            raise ValueError("--url must begin with https:// when the server speaks HTTPS.")
        if self.key and not self.cert:
            raise ValueError("--key needs --cert.")
        if self.cert:
            _check_certificate(self.cert, self.key, url)
        host = self.host or (local_address() if self.phone else "127.0.0.1")
        if self.phone and not url and host in ("0.0.0.0", "::"):
            raise ValueError("A certificate is for one address. Name it with --host, or with --url.")
        return replace(self, url=url, host=host)


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    url: str
    tls: Tls | None

    @property
    def is_exposed(self) -> bool:
        """Whether others on the network can read what it sends."""
        return not (ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback or self.url.startswith("https:"))


def bound(wanted: Wanted) -> socket.socket:
    host, port = wanted.host, wanted.port
    try:
        opened = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            stop(f"Port {port} is in use by another program. Stop that, or choose another with --port.")
        stop(f"Cannot listen on {host}, port {port}: {error.strerror or error}.")
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a kept-alive connection stalls 40 ms a request
    return opened


def listener_on(opened: socket.socket, wanted: Wanted, folder: DataFolder) -> Listener:
    url = wanted.url or f"{'https' if wanted.secure else 'http'}://{_address_of(opened)}"
    if wanted.cert:
        return Listener(opened, url, Tls(wanted.cert, wanted.key))
    return Listener(opened, url, own_certificate(folder, urlsplit(url).hostname or "") if wanted.phone else None)


def _check_certificate(cert: Path, key: Path | None, url: str) -> None:
    if not url:
        raise ValueError("--cert needs --url, with the name that the certificate is for.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except ssl.SSLError:
        raise ValueError("--cert and --key must be a PEM certificate and its own key, with no passphrase.") from None
    except OSError as error:
        raise ValueError(f"Cannot read --cert or --key: {error.strerror}.") from None


def _address_of(opened: socket.socket) -> str:
    host, port = opened.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _origin(url: str) -> str:
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query):
        raise ValueError("--url must be an origin with no path, such as https://relook.example.com")
    return f"{parts.scheme}://{parts.netloc.lower()}" if url else ""
