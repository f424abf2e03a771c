"""SIGTERM and a closed terminal end a command as Ctrl-C does."""

import os
import signal
import threading

terminal_closed = threading.Event()


def stop_as_on_ctrl_c() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    on_the_terminal = [number for number in (1, 2) if os.isatty(number)]

    def hang_up(*_: object) -> None:
        # The shell and the system may each send one, and the second must not stop the saving.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        terminal_closed.set()
        for number in on_the_terminal:  # A write there would now raise.
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
        signal.raise_signal(signal.SIGTERM)  # The room's server has a handler of its own for that.

    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, hang_up)
