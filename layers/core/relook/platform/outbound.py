"""HTTP requests to addresses that a user or a model gave, with limits on the address, the time and the size."""

import os
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any, Self

import httpx

import relook
from relook.messages import Message


class FetchFailed(Exception):
    """The other server could not be reached, or made no sense."""


class RefusedAddress(FetchFailed):
    """The address may not be called, so nothing was sent to it."""


class ReplyTooLarge(FetchFailed):
    pass


class TimedOut(FetchFailed):
    pass


Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_UNICAST_V6 = ip_network("2000::/3")
# Not every supported Python knows that these are not public. The last two are tunnels to any IPv4 address.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16")))
# Where clouds hand out a machine's credentials, besides the link-local ranges.
_METADATA = tuple(map(ip_network, ("fd00:ec2::/32", "100.100.100.200/32", "168.63.129.16/32")))


def parse(url: str) -> httpx.URL:
    """The address as a URL. Raises RefusedAddress unless it is HTTP or HTTPS, with a host and no password."""
    try:
        parsed = httpx.URL(url)
        if parsed.scheme not in ("http", "https") or not parsed.host or not 0 <= (parsed.port or 0) < 2**16:
            raise ValueError(url)
    except (httpx.InvalidURL, ValueError):
        raise RefusedAddress("The address must start with https:// or http://, and name a server.") from None
    if parsed.userinfo:
        raise RefusedAddress("The address must not hold a user name or a password.")
    return parsed


def permitted_addresses(url: httpx.URL, *, allow_private: bool, timeout_s: float) -> list[Address]:
    """The host's IP addresses. Raises RefusedAddress if any is not allowed, and TimeoutError for a slow look-up."""
    lookup = ThreadPoolExecutor(1)  # the system's resolver takes no time limit
    try:
        addresses = lookup.submit(resolve, url.raw_host.decode()).result(timeout_s)
    except (socket.gaierror, UnicodeError):
        raise FetchFailed("No server of that name was found.") from None
    finally:
        lookup.shutdown(wait=False)
    for address in addresses:
        _require_permitted(_embedded_ipv4(address), allow_private)
    return addresses


def resolve(host: str) -> list[Address]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def _embedded_ipv4(address: Address) -> Address:
    """The IPv4 address inside an IPv6 one, if it holds one."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _require_permitted(address: Address, allow_private: bool) -> None:
    if address.is_link_local or address.is_multicast or address.is_unspecified or _within(address, _METADATA):
        raise RefusedAddress("The address is a link-local or special one, which is never called.")
    if address.is_global and not _within(address, _SPECIAL) and (address.version == 4 or address in _UNICAST_V6):
        return
    # The only private address that a Lambda can reach is that of its own runtime.
    if not allow_private or "AWS_LAMBDA_RUNTIME_API" in os.environ:
        raise RefusedAddress("The address is a private one, which is called only where an administrator allows it.")


def _within(address: Address, networks: tuple[IPv4Network | IPv6Network, ...]) -> bool:
    return any(address in network for network in networks)


class Deadline:
    """A time limit on a whole request. It shuts the sockets, since a server can trickle past any read time-out."""

    def __init__(self, seconds: float) -> None:
        self._ends_s = time.monotonic() + seconds
        self._timer = threading.Timer(seconds, self._shut_sockets)
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        with self._lock:
            while self._sockets:
                self._sockets.pop().close()

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._ends_s

    def left_s(self) -> float:
        if (left_s := self._ends_s - time.monotonic()) <= 0:
            raise TimeoutError
        return left_s

    def watch(self, event: str, info: dict[str, Any]) -> None:
        """Notes each new socket. This is httpcore's trace hook."""
        if event == "connection.connect_tcp.complete":
            with self._lock:  # a copy, since TLS takes the original over
                self._sockets.append(info["return_value"].get_extra_info("socket").dup())
            if self.passed:
                self._shut_sockets()

    def _shut_sockets(self) -> None:
        with self._lock:
            for connection in self._sockets:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


MAX_REDIRECTS = 5
_CONNECT_S = 5  # to one of a name's addresses, before the next is tried


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    url: str  # after redirects

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


def fetch(
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    max_bytes: int = 1_000_000,
    timeout_s: float = 20,
    allow_private: bool = False,
) -> Reply:
    """Makes one request, and returns the reply whatever its status. Any failure raises FetchFailed.

    With `max_bytes=0` the body is not read. Only a GET follows redirects. Each is checked like the first address, and
    `headers` go to the first server alone.
    """
    target = parse(url)
    with Deadline(timeout_s) as deadline, _readable_errors(deadline):
        for _ in range(MAX_REDIRECTS + 1):
            request = httpx.Request(method, target, headers={**_own_headers(), **(headers or {})}, content=body)
            with _exchange(request, deadline, allow_private) as response:
                if not (method == "GET" and response.has_redirect_location):
                    data = _read(response, max_bytes) if max_bytes else b""
                    deadline.left_s()  # a body without a length ends quietly when it is cut
                    return Reply(response.status_code, response.headers, data, str(target))
                following = parse(str(target.join(response.headers["location"])))
            if (following.scheme, following.netloc) != (target.scheme, target.netloc):
                headers = None
            target = following
    raise FetchFailed("The server redirects too often.")


@contextmanager
def _exchange(request: httpx.Request, deadline: Deadline, allow_private: bool) -> Iterator[httpx.Response]:
    """Connects to an address that was checked, and not to the name, which may mean something else by then."""
    named = request.url
    candidates = permitted_addresses(named, allow_private=allow_private, timeout_s=deadline.left_s())
    with httpx.HTTPTransport(verify=_tls()) as transport:
        for address in candidates:
            left_s = deadline.left_s()
            request.url = named.copy_with(host=str(address))
            request.extensions = {
                "sni_hostname": named.raw_host.decode(),  # the certificate is checked against it too
                "timeout": httpx.Timeout(left_s, connect=min(left_s, _CONNECT_S)).as_dict(),
                "trace": deadline.watch,
            }
            try:
                response = transport.handle_request(request)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == candidates[-1]:
                    raise
        with closing(response):
            yield response


def _read(response: httpx.Response, max_bytes: int) -> bytes:
    too_large = ReplyTooLarge(Message("The reply is larger than {size} MB.", size=f"{max_bytes / 1e6:g}"))
    if response.headers.get("content-encoding", "identity").lower() != "identity":
        raise FetchFailed("The server compressed its reply though it was asked not to.")  # it could be of any size
    if int(response.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > max_bytes:
            raise too_large
    return bytes(data)


@contextmanager
def _readable_errors(deadline: Deadline) -> Iterator[None]:
    """Turns httpx's errors into a FetchFailed that a person can read."""
    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        if deadline.passed or isinstance(error, httpx.TimeoutException | TimeoutError):
            raise TimedOut("The server did not answer in time.") from None
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise FetchFailed("The server's certificate is not trusted.") from None
        if isinstance(error, httpx.ConnectError):
            raise FetchFailed("The server could not be reached.") from None
        raise FetchFailed("The server's reply broke off or made no sense.") from None


def _own_headers() -> dict[str, str]:
    return {"User-Agent": f"relook/{relook.__version__}", "Accept": "*/*", "Accept-Encoding": "identity"}


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
