"""Starting a child in milliseconds, by forking a server that never runs user code.

A new Python takes half a second, which a class of 300 would pay 600 times. The fork server of
`multiprocessing` is unsuitable: it reruns the caller's script in each child.
"""

import atexit
import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import threading

from war_agents.user_code.process_group import python_command, python_variables
from war_agents.user_code.serving import preload, serve

# Forking is unsafe on macOS, and impossible on Windows.
AVAILABLE = sys.platform == "linux" and hasattr(os, "fork")

# One server for each pair of a parent's pid and the modules to preload.
_servers: dict[tuple[int, tuple[str, ...]], tuple["subprocess.Popen[bytes]", socket.socket]] = {}
_lock = threading.Lock()


class Fork:
    """A child that runs `serve`, with `ProcessGroup`'s interface. `stderr` is a descriptor."""

    def __init__(self, modules: tuple[str, ...], stderr: int) -> None:
        (child_stdin, stdin), (stdout, child_stdout) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        self._to_watcher, watchers_end = socket.socketpair()
        self._status: int | None = None
        self._status_lock = threading.Lock()
        with _lock, watchers_end:
            descriptors = [child_stdin, child_stdout, stderr, watchers_end.fileno()]
            socket.send_fds(_server(modules), [b"."], descriptors)
        os.close(child_stdin)
        os.close(child_stdout)

    def exit_status(self, wait: float | None = None) -> int | None:
        with self._status_lock:
            if self._status is None:
                poller = select.poll()
                poller.register(self._to_watcher, select.POLLIN)
                if poller.poll(None if wait is None else 1000 * wait):
                    self._status = int(self._to_watcher.recv(16) or -signal.SIGKILL)
            return self._status

    def kill(self) -> None:
        with self._to_watcher:
            self._to_watcher.shutdown(socket.SHUT_WR)
            self.exit_status()


@atexit.register
def stop_servers() -> None:
    """Running children are unaffected. The next `Fork` starts a new server."""
    with _lock:
        for key in [key for key in _servers if key[0] == os.getpid()]:
            server, requests = _servers.pop(key)
            requests.close()
            server.kill()
            server.wait()


def _server(modules: tuple[str, ...]) -> socket.socket:
    key = os.getpid(), modules
    if key not in _servers or _servers[key][0].poll() is not None:
        requests, servers_end = socket.socketpair()
        with servers_end:
            server = subprocess.Popen(
                python_command(__name__, f"run_server({modules!r})"),
                stdin=servers_end.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
                env=python_variables(),
            )
        _servers[key] = server, requests
    return _servers[key][1]


def run_server(modules: tuple[str, ...]) -> None:
    """Fork for each request on stdin, until the parent exits."""
    preload(modules)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Reap finished forks automatically.
    with socket.socket(fileno=os.dup(0)) as requests:
        while descriptors := socket.recv_fds(requests, 1, 4)[1]:
            if os.fork() == 0:
                requests.close()
                _become_watcher_and_child(*descriptors)
                return
            for descriptor in descriptors:
                os.close(descriptor)


def _become_watcher_and_child(stdin: int, stdout: int, stderr: int, to_parent: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    child = os.fork()
    with contextlib.suppress(OSError):
        os.setpgid(child, 0)  # In both processes, so the group exists whichever runs first.
    for number, descriptor in enumerate((stdin, stdout, stderr)):
        if child == 0:
            os.dup2(descriptor, number)
        os.close(descriptor)
    if child == 0:
        os.close(to_parent)
        serve()
    else:
        _watch(child, socket.socket(fileno=to_parent))


def _watch(child: int, parent: socket.socket) -> None:
    """Send the parent the child's exit status. When either ends, kill the child's group."""

    def kill_group() -> None:
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)

    def wait_for_the_parent() -> None:
        with contextlib.suppress(OSError):
            parent.recv(1)
        kill_group()

    threading.Thread(target=wait_for_the_parent, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    kill_group()
    with contextlib.suppress(OSError):
        parent.sendall(str(status).encode())
    os._exit(0)
