"""Which addresses may be called, and why a request can fail."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx


class FetchFailed(Exception):
    """The other server could not be reached, or made no sense."""


class RefusedAddress(FetchFailed):
    """Nothing was sent to it."""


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
    try:
        parsed = httpx.URL(url)
        if parsed.scheme not in ("http", "https") or not parsed.host or not 0 <= (parsed.port or 0) < 2**16:
            raise ValueError(url)
    except (httpx.InvalidURL, ValueError):
        raise RefusedAddress("The address must start with https:// or http://, and name a server.") from None
    if parsed.userinfo:
        raise RefusedAddress("The address must not hold a user name or a password.")
    return parsed


def permitted(url: httpx.URL, *, allow_private: bool, timeout_s: float) -> list[Address]:
    """All that the host's name stands for, each of them checked. Raises TimeoutError if the look-up takes too long."""
    lookup = ThreadPoolExecutor(1)  # the system's resolver takes no time limit
    try:
        addresses = lookup.submit(resolve, url.raw_host.decode()).result(timeout_s)
    except (socket.gaierror, UnicodeError):
        raise FetchFailed("No server of that name was found.") from None
    finally:
        lookup.shutdown(wait=False)
    for address in addresses:
        _require_permitted(_unwrapped(address), allow_private)
    return addresses


def resolve(host: str) -> list[Address]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def _unwrapped(address: Address) -> Address:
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
