"""Where a server listens, under what name and with what certificate, and how a phone finds it."""

import errno
import io
import ipaddress
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
import segno
from rich.console import Console

from relook.cli.certificates import Tls, own_certificate
from relook.cli.common import stop
from relook.platform.backends.local.folder import DataFolder


@dataclass(frozen=True)
class ListenOptions:
    """The options that say where and how to listen."""

    host: str
    port: int
    url: str
    phone: bool
    cert: Path | None
    key: Path | None

    @property
    def secure(self) -> bool:
        return self.phone or self.cert is not None

    def checked(self) -> "ListenOptions":
        """These options with their defaults filled in. Raises ValueError if they do not fit together."""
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
    """An open socket, and the address under which it is reached."""

    socket: socket.socket
    url: str
    tls: Tls | None

    @property
    def is_exposed(self) -> bool:
        """Whether others on the network can read what it sends."""
        return not (ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback or self.url.startswith("https:"))


def open_socket(listen: ListenOptions) -> socket.socket:
    """A listening socket. Stops if the port is taken."""
    host, port = listen.host, listen.port
    try:
        opened = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            stop(f"Port {port} is in use by another program. Stop that, or choose another with --port.")
        stop(f"Cannot listen on {host}, port {port}: {error.strerror or error}.")
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a kept-alive connection stalls 40 ms a request
    return opened


def listener_on(opened: socket.socket, listen: ListenOptions, folder: DataFolder) -> Listener:
    """The socket with its URL and its certificate. One for --phone is kept in the folder."""
    url = listen.url or f"{'https' if listen.secure else 'http'}://{_address_of(opened)}"
    if listen.cert:
        return Listener(opened, url, Tls(listen.cert, listen.key))
    return Listener(opened, url, own_certificate(folder, urlsplit(url).hostname or "") if listen.phone else None)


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
    """The scheme and host of --url, in lower case. Raises ValueError if it has more."""
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query):
        raise ValueError("--url must be an origin with no path, such as https://relook.example.com")
    return f"{parts.scheme}://{parts.netloc.lower()}" if url else ""


_VIRTUAL_ADAPTERS = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vboxnet",
    "bridge",
    "tun",
    "utun",
    "wg",
    "hyper-v",
    "virtualbox",
)


def local_address() -> str:
    """This machine's address on its local network. Raises ValueError unless there is just one."""
    adapters = (each for each in ifaddr.get_adapters() if not each.nice_name.lower().startswith(_VIRTUAL_ADAPTERS))
    addresses = {
        ipaddress.ip_address(each.ip) for adapter in adapters for each in adapter.ips if isinstance(each.ip, str)
    }
    found = sorted(str(each) for each in addresses if each.is_private and not (each.is_loopback or each.is_link_local))
    if not found:
        raise ValueError("This machine is on no local network. Join the phone's, or name an address with --host.")
    if len(found) > 1:
        raise ValueError(f"This machine is on several networks. Name the phone's with --host: {' or '.join(found)}.")
    return found[0]


def print_qr(text: str) -> None:
    """Prints the text's QR code, where the terminal can show block characters."""
    console = Console(highlight=False)
    if console.encoding.startswith("utf"):
        blocks = io.StringIO()
        segno.make_qr(text).terminal(blocks, compact=True)  # a block stands for a light module
        console.print(blocks.getvalue(), style="bright_white on black", soft_wrap=True, end="")
