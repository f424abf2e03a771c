"""The address that students are shown. Finding it sends no network traffic."""

import ipaddress
import re
import socket
from collections.abc import Mapping, Sequence
from typing import Any

import psutil

from war_env.support.checks import InputError
from war_experiments.teaching.room.store import Store

# Name prefixes of the network interfaces of containers, virtual machines and VPNs.
_VIRTUAL = re.compile(
    "br-|bridge|cni|docker|incus|lxc|lxd|podman|tailscale|tap|tun|utun|vbox|veth|virbr|virtualbox"
    "|vmnet|vmware|wg|wireguard|zerotier|zt",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(https?://)?([a-z0-9](?:[a-z0-9.-]{0,98}[a-z0-9])?)(:\d{1,5})?/?")


class Addresses:
    """Where phones may reach a server that listens on `host` and `port`."""

    def __init__(self, store: Store, host: str, port: int) -> None:
        self._store, self._host, self._port = store, host, port

    def found(self) -> dict[str, str]:
        """This machine's current addresses, with their interfaces, the likeliest first."""
        if self._host != "0.0.0.0":
            return {self._host: ""}
        up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
        return machine_addresses(psutil.net_if_addrs(), up) or {"127.0.0.1": ""}

    def choices(self) -> dict[str, str]:
        return {self._url(address): interface for address, interface in self.found().items()}

    def shown(self) -> str:
        """The teacher's choice, unless it is a local address that this machine has since lost."""
        choices, room = self.choices(), self._store.room
        if room["address"]:
            url = self._url(room["address"])
            if room["address_is_foreign"] or url in choices:
                return url
        return next(iter(choices))

    def choose(self, address: Any) -> None:
        is_foreign = self._url(address) not in self.choices()
        self._store.change_room(address=address, address_is_foreign=is_foreign)

    def _url(self, address: Any) -> str:
        return read_address(address, self._port)


def read_address(address: Any, port: int) -> str:
    """A URL from a name or an IPv4 address. With neither a scheme nor a port, it gets `port`."""
    parts = _ADDRESS.fullmatch(address.strip().lower()) if isinstance(address, str) else None
    if not parts or parts[2] == "0.0.0.0" or int((parts[3] or ":0")[1:]) > 65535:
        raise InputError(f"an address looks like 192.168.1.5 or laptop.local:8000, not {address!r}")
    scheme, host, given_port = parts.groups("")
    if scheme or given_port:
        return f"{scheme or 'http://'}{host}{given_port}"
    return f"http://{host}:{port}"


def machine_addresses(interfaces: Mapping[str, Sequence[Any]], up: set[str]) -> dict[str, str]:
    """Each address with its interface's name, the likeliest for a classroom's network first."""
    ranked = []
    for name in interfaces.keys() & up:
        for entry in interfaces[name]:
            if entry.family == socket.AF_INET:
                address = ipaddress.IPv4Address(entry.address)
                if not (address.is_loopback or address.is_link_local):
                    is_virtual = bool(_VIRTUAL.match(name))
                    ranked.append((is_virtual, not address.is_private, address, name))
    return {str(address): name for *_, address, name in sorted(ranked)}
