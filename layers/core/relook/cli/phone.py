"""Bringing a phone on the same network to this server."""

import io
import ipaddress

import ifaddr
import segno
from rich.console import Console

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


def print_qr(text: str) -> None:
    """Prints the text's QR code, where the terminal can show block characters."""
    console = Console(highlight=False)
    if console.encoding.startswith("utf"):
        blocks = io.StringIO()
        segno.make_qr(text).terminal(blocks, compact=True)  # a block stands for a light module
        console.print(blocks.getvalue(), style="bright_white on black", soft_wrap=True, end="")
