"""The room's socket, which keeps the number of open connections within every system's limit."""

import contextlib
import ipaddress
import socket
import time
from typing import Any

from war_env.support.checks import InputError, whole_number

# macOS lets a program open 256 files, and on Windows the selector loop takes 512 sockets. Each
# connection is closed after one answer, so the phones take turns, and the rest wait in the backlog.
_MOST_CONNECTIONS = 180
BACKLOG = 2048
# A phone that has left the network never closes its connection.
_SECONDS_TO_HOLD_ONE = 3


class Listener(socket.socket):
    def __init__(self, fileno: int) -> None:
        super().__init__(fileno=fileno)
        self._accepted_at: dict[socket.socket, float] = {}

    def accept(self) -> tuple[socket.socket, Any]:
        """While the room is full, accept nothing, and drop the connections that have stalled."""
        self._accepted_at = {
            each: when for each, when in self._accepted_at.items() if each.fileno() != -1
        }
        if len(self._accepted_at) >= _MOST_CONNECTIONS:
            for connection, when in self._accepted_at.items():
                if time.monotonic() - when > _SECONDS_TO_HOLD_ONE:
                    with contextlib.suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)  # The event loop then closes it.
            raise BlockingIOError
        connection, address = super().accept()
        self._accepted_at[connection] = time.monotonic()
        return connection, address


def listen(host: str, port: int) -> Listener:
    try:
        address = "127.0.0.1" if host == "localhost" else str(ipaddress.IPv4Address(host))
    except ValueError:
        raise InputError(
            f"--host must be 0.0.0.0 or one of this machine's IPv4 addresses, not {host!r}"
        ) from None
    port = whole_number("--port", port, 0, 65535)
    try:
        return Listener(socket.create_server((address, port), backlog=BACKLOG).detach())
    except OSError as error:
        cause = str(error.strerror).partition(" (while attempting")[0]
        raise InputError(
            f"cannot listen on {host}:{port}: {cause}; try another --port or --host"
        ) from None
