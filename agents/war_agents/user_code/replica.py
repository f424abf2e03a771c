"""A replica: a further process of a duel's program, in the same folder as the first.

Only the first process may change anything outside itself. A replica that tries ends on the spot,
and the first process plays that chunk instead. So the user's files are written as with one worker.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from war_agents.user_code.copy_on_write import CHANGES

# These use every core by themselves, or a GPU, and write files in compiled code.
_LIBRARIES_THAT_PLAY_ALONE = {"jax", "tensorflow", "torch"}

_OUTWARD_EVENTS = {
    *CHANGES.keys() - {"os.chdir"},
    *("_winapi.CreateProcess", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "os.system", "subprocess.Popen"),
    *("socket.bind", "socket.connect", "socket.sendto"),
}


def must_play_alone() -> bool:
    """Whether the program in this process has imported a library that rules out replicas."""
    return not _LIBRARIES_THAT_PLAY_ALONE.isdisjoint(sys.modules)


@contextlib.contextmanager
def loading_as_replica() -> Iterator[None]:
    """Make this process a replica for good. While it loads, drop what the first has printed."""
    sys.addaudithook(_end_before_outward_event)
    stderr, devnull = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    _print_to(devnull)
    yield
    _print_to(stderr)


def _print_to(descriptor: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    os.close(descriptor)


def _end_before_outward_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _OUTWARD_EVENTS:
        return
    if event == "open" and (
        not arguments[2] & (os.O_WRONLY | os.O_RDWR) or arguments[0] == os.devnull
    ):
        return
    if event == "os.mkdir" and os.path.isdir(arguments[0]):
        return
    os._exit(1)  # The user's code could catch an exception.
