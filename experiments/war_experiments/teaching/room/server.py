"""Opening a room: its socket, its file and its scorer."""

import asyncio
import contextlib
import ipaddress
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from war_env.support.extras import require
from war_experiments.teaching.room.addresses import Addresses, read_address
from war_experiments.teaching.room.scoring import keep_scoring
from war_experiments.teaching.room.store import Store


@dataclass(frozen=True)
class RoomInfo:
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
    announce: Callable[[RoomInfo], None],
    address: str | None = None,
) -> None:
    """Run a class until Ctrl-C, resuming `file` if it exists. Students are shown `address`."""
    uvicorn = require("uvicorn", "classroom")
    require("starlette", "classroom")
    require("segno", "classroom")
    from war_experiments.teaching.room.app import Room
    from war_experiments.teaching.room.listener import BACKLOG, Connection, listen

    if address is not None:
        read_address(address, port)  # Reject a bad address before creating the file.
    with listen(host, port) as listener, contextlib.closing(Store(file, seed)) as store:
        host, port = listener.getsockname()
        addresses = Addresses(store, host, port)
        if address is not None:
            addresses.choose(address)
        app = Room(store, addresses).app()
        found, shown = list(addresses.found()), addresses.shown()
        teachers_host = "127.0.0.1" if host == "0.0.0.0" else host
        announce(
            RoomInfo(
                students=shown,
                code=store.room["code"],
                teacher=f"http://{teachers_host}:{port}/teacher#{store.room['secret']}",
                other_addresses=[other for other in found if other != urlsplit(shown).hostname],
                local_only=ipaddress.ip_address(found[0]).is_loopback,
                resumed=store.resumed,
                seed=int(store.room["seed"]),
            )
        )

        stop = threading.Event()
        # Each socket call hands the GIL to the scorer for this long; the default is 5 ms.
        sys.setswitchinterval(0.00001)
        scorer = threading.Thread(target=keep_scoring, args=(store, stop), daemon=True)
        scorer.start()
        config = uvicorn.Config(
            app,
            backlog=BACKLOG,
            headers=[("connection", "close")],
            http=Connection,
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        try:
            # Windows's usual loop stops listening if a phone drops out as it connects:
            # python/cpython issue 93821.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(uvicorn.Server(config).serve([listener]))
        finally:
            stop.set()
            scorer.join(5)
