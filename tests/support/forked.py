"""The `war` command in a fork of a process that has already imported the slow libraries."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

AVAILABLE = sys.platform == "linux"
_LIBRARIES = "gymnasium matplotlib.figure numba pettingzoo rich.progress scipy.optimize typer"


def run_war(arguments, folder, environment, stdin):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_LIBRARIES.split())
    with tempfile.TemporaryDirectory() as streams:
        files = [Path(streams, name) for name in ("in", "out", "err")]
        files[0].write_text(stdin)
        process = context.Process(target=_main, args=(arguments, folder, environment, files))
        process.start()
        process.join()
        printed = (file.read_text() for file in files[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, folder, environment, files):
    """Set up what `python -m war_experiments` would find."""
    os.chdir(folder)
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    sys.argv[1:] = arguments
    for number, (file, name) in enumerate(zip(files, ("stdin", "stdout", "stderr"), strict=True)):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT), number)
        setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))
    runpy.run_module("war_experiments", run_name="__main__")
