"""SIGTERM and a closed terminal end a command as Ctrl-C does."""

import os
import signal
import threading

terminal_closed = threading.Event()


def stop_as_on_ctrl_c() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminal_fds = [fd for fd in (1, 2) if os.isatty(fd)]

    def hang_up(*_: object) -> None:
        # The shell and the system may each send SIGHUP. The second must not interrupt saving.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        terminal_closed.set()
        for fd in terminal_fds:  # A write there would now raise.
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
        signal.raise_signal(signal.SIGTERM)  # The room's server installs its own SIGTERM handler.

    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, hang_up)
