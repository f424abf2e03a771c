"""The room's connections, whose number is kept within every system's limit."""

import asyncio
import ipaddress
import socket
import time
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from war_env.support.checks import InputError, whole_number

# macOS lets a program open 256 files, and on Windows the selector loop takes 512 sockets. Each
# connection is closed after one answer, so the phones take turns, and the rest wait in the backlog.
_MOST_CONNECTIONS = 180
BACKLOG = 2048
_SECONDS_FOR_A_REQUEST, _SECONDS_FOR_AN_ANSWER = 10, 60
_SECONDS_BETWEEN_TRIES = 0.002


class Connection(H11Protocol):
    """Closes in the end, since a phone that has left the network never closes its side."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        loop = asyncio.get_running_loop()
        loop.call_later(_SECONDS_FOR_A_REQUEST, transport.close)  # This waits for unsent data.
        loop.call_later(_SECONDS_FOR_AN_ANSWER, transport.abort)


class Listener(socket.socket):
    """Accepts nothing while the most connections are open."""

    def __init__(self, fileno: int) -> None:
        super().__init__(fileno=fileno)
        self._open: list[socket.socket] = []

    def accept(self) -> tuple[socket.socket, Any]:
        self._open = [connection for connection in self._open if connection.fileno() != -1]
        if len(self._open) < _MOST_CONNECTIONS:
            try:
                connection, address = super().accept()
            except BlockingIOError:
                raise
            except OSError:  # Each system has its own errors for a phone that has dropped out.
                pass
            else:
                self._open.append(connection)
                return connection, address
        time.sleep(_SECONDS_BETWEEN_TRIES)  # The loop asks again at once, and would take a core.
        raise BlockingIOError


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
            f"cannot listen on {host}:{port}: {cause}; if an earlier `war class` hangs, close its "
            "terminal first; or else try another --port or --host"
        ) from None
