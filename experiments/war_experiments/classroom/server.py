"""Opening a room: its socket, the address to show, and its scorer."""

import contextlib
import ipaddress
import os
import socket
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from war_env._support.checks import InputError, whole_number
from war_env._support.extras import require
from war_experiments.classroom.scoring import keep_scoring
from war_experiments.classroom.store import Store

_VIRTUAL = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vbox",
    "virtualbox",
    "vmware",
    "tun",
    "utun",
)


@dataclass(frozen=True)
class Opened:
    students: str
    code: str
    teacher: str
    """The link with the teacher's secret."""
    other_addresses: list[str]
    local_only: bool
    resumed: bool
    seed: int


def serve(
    file: str | os.PathLike[str],
    host: str,
    port: int,
    seed: int,
    announce: Callable[[Opened], None],
) -> None:
    """Run a class until Ctrl-C. A file that holds one is resumed."""
    uvicorn, psutil, *_ = (
        require(name, "classroom") for name in ("uvicorn", "psutil", "starlette", "segno")
    )
    from war_experiments.classroom.app import Room

    with _listen(host, port) as listener, contextlib.closing(Store(file, seed)) as store:
        bound, port = listener.getsockname()
        own = "127.0.0.1" if bound == "0.0.0.0" else bound
        up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
        found = own_addresses(psutil.net_if_addrs(), up) if bound == "0.0.0.0" else []
        shown, *others = found or [own]
        address, room = f"http://{shown}:{port}", store.room
        teacher = f"http://{own}:{port}/teacher#{room['secret']}"
        local = ipaddress.ip_address(shown).is_loopback
        app = Room(store, address).app()
        announce(
            Opened(address, room["code"], teacher, others, local, store.resumed, int(room["seed"]))
        )

        stop = threading.Event()
        # Each socket call hands Python's lock to the scorer for this long; the default is 5 ms.
        sys.setswitchinterval(0.00001)
        (scorer := threading.Thread(target=keep_scoring, args=(store, stop), daemon=True)).start()
        quiet = {"log_level": "error", "proxy_headers": False, "timeout_graceful_shutdown": 2}
        try:
            uvicorn.Server(uvicorn.Config(app, **quiet)).run([listener])
        finally:
            stop.set()
            scorer.join(5)


def own_addresses(interfaces: Mapping[str, Sequence[Any]], up: set[str]) -> list[str]:
    """This machine's addresses, the likeliest for a classroom's network first. Nothing is sent."""
    ranked = []
    for name in interfaces.keys() & up:
        for entry in interfaces[name]:
            if entry.family == socket.AF_INET:
                address = ipaddress.IPv4Address(entry.address)
                if not (address.is_loopback or address.is_link_local):
                    ranked.append(
                        (name.lower().startswith(_VIRTUAL), not address.is_private, address)
                    )
    return [str(address) for *_, address in sorted(ranked)]


def _listen(host: str, port: int) -> socket.socket:
    try:
        address = "127.0.0.1" if host == "localhost" else str(ipaddress.IPv4Address(host))
    except ValueError:
        raise InputError(
            f"--host must be 0.0.0.0 or one of this machine's IPv4 addresses, not {host!r}"
        ) from None
    try:
        return socket.create_server((address, whole_number("--port", port, 0, 65535)), backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(
            f"cannot listen on {host}:{port}: {cause}; try another --port or --host"
        ) from None
