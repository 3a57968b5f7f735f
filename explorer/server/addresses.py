"""Where the app can be reached. Finding out reads the network interfaces and sends nothing."""

import os
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

APP = "apps"
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vbox", "vm", "tun", "utun", "tap", "wg", "tailscale")


@dataclass
class Mount:
    """The app's path, with any --prefix, and the addresses that the server listens on."""

    path: str = f"/{APP}"
    listening: tuple[str, ...] = ("0.0.0.0",)


mount = Mount()


def listening_addresses() -> tuple[str, ...]:
    sockets = psutil.Process().net_connections("tcp")
    return tuple(each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN)


def is_loopback(name: str) -> bool:
    try:
        address = ip_address(name.strip("[]"))
    except ValueError:
        return name.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def app_url(request_host: str, secure: bool, for_others: bool = False) -> str:
    if public := _public_url():
        if not urlsplit(public).path:
            return public + mount.path
        return public.removesuffix(f"/{APP}") + f"/{APP}"
    name, colon, port = request_host.rpartition(":")
    if not port.isdigit():
        name, colon, port = request_host, "", ""
    if for_others and (is_loopback(name) or name == "0.0.0.0"):
        name = _network_address() or name
    return f"{'https' if secure else 'http'}://{name}{colon}{port}{mount.path}"


def public_path(request_host: str) -> str:
    """The app's path as this visitor sees it, if EXPLORER_PUBLIC_URL tells. A proxy may cut its start off."""
    public = urlsplit(_public_url())
    is_told = public.path and public.netloc.lower() == request_host.lower()
    return urlsplit(app_url(request_host, secure=False)).path if is_told else ""


def _public_url() -> str:
    public = os.environ.get("EXPLORER_PUBLIC_URL", "").strip().rstrip("/")
    return public if "://" in public or not public else f"http://{public}"


def _network_address() -> str | None:
    """A real interface before a virtual one, and a private address before a public one."""
    states = psutil.net_if_stats()
    everywhere = {"0.0.0.0", "::"} & set(mount.listening)
    found = [
        (name.lower().startswith(_VIRTUAL), not ip_address(entry.address).is_private, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in states and states[name].isup
        for entry in entries
        if entry.family == socket.AF_INET
        and not entry.address.startswith(("127.", "169.254."))
        and (everywhere or entry.address in mount.listening)
    ]
    return min(found, key=lambda entry: entry[:2])[2] if found else None
