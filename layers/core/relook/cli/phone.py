"""Bringing a phone on the same network to this server."""

import ipaddress

import ifaddr
from rich.console import Console

from relook.platform.qr import QUIET_MODULES, code_of

_VIRTUAL = (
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
_CELLS = " ▄▀█"  # by whether the upper and the lower half are dark


def local_address() -> str:
    """This machine's address on its local network. Raises ValueError unless there is just one."""
    adapters = (each for each in ifaddr.get_adapters() if not each.nice_name.lower().startswith(_VIRTUAL))
    addresses = {
        ipaddress.ip_address(each.ip) for adapter in adapters for each in adapter.ips if isinstance(each.ip, str)
    }
    found = sorted(str(each) for each in addresses if each.is_private and not (each.is_loopback or each.is_link_local))
    if not found:
        raise ValueError("This machine is on no local network. Join the phone's, or name an address with --host.")
    if len(found) > 1:
        raise ValueError(f"This machine is on several networks. Name the phone's with --host: {' or '.join(found)}.")
    return found[0]


def qr_lines(text: str) -> list[str]:
    """Two rows of cells to a line, since a character is twice as tall as it is wide."""
    code = code_of(text, "L")
    dark = {(column + step, row) for column, row, length in code.bars for step in range(length)}
    cells = range(-QUIET_MODULES, code.side + QUIET_MODULES)
    return ["".join(_CELLS[2 * ((x, y) in dark) + ((x, y + 1) in dark)] for x in cells) for y in cells[::2]]


def print_qr(text: str) -> None:
    console = Console(highlight=False)
    if console.encoding.startswith("utf"):
        console.print("\n".join(qr_lines(text)), style="black on bright_white", soft_wrap=True)
