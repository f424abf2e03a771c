"""Every command in the manual can be pasted into bash, zsh and PowerShell, and means the same."""

import glob
import itertools
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from download import write_files
from helpers import DOCS, ROOT

pytestmark = [pytest.mark.extras, pytest.mark.sample, pytest.mark.usefixtures("in_an_empty_folder")]

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
SCRIPTS = sorted([*ROOT.glob("agents/training/*.py"), *ROOT.glob("experiments/benchmarks/*.py")])
PROGRAMS = ("war", "pip", "python", "python3", "make", "dask", "jupyter", "env")
COMMAND = rf"(?:{'|'.join(PROGRAMS)}) "
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)

# Each reads its input as it reads a paste, and none reads a user's settings.
SHELLS = {
    "bash": ["bash", "--norc", "-i"],
    "zsh": ["zsh", "-f", "-i"],
    "powershell": [ROOT / ".venv-powershell/bin/pwsh", "-NoProfile", "-Command", "-"],
}
# Or PowerShell would use the network.
QUIET = {"POWERSHELL_UPDATECHECK": "Off", "POWERSHELL_TELEMETRY_OPTOUT": "1"}


def commands_for(shell):
    """The lines of the blocks for this shell, the commands in backquotes, and scripts' examples."""
    languages, lines = ("sh", "powershell" if shell == "powershell" else "bash"), []
    for text in (page.read_text("utf-8") for page in PAGES):
        for language, block in BLOCK.findall(text):
            lines += block.splitlines() if language in languages else []
        lines += re.findall(rf"`({COMMAND}[^`\n]*)`", BLOCK.sub("", text))
    for script in SCRIPTS:
        docstring = script.read_text("utf-8").split('"""')[1]
        lines += re.findall(rf"^ *({COMMAND}.*)", docstring, re.M)
    return list(dict.fromkeys(lines))


def paste(shell, lines):
    """The words that each program got. Each program is a script that only notes them."""
    notes = '#!/bin/sh\nprintf \'%s\\t\' "${0##*/}" "$@" >> heard\necho >> heard\n'
    write_files("bin", dict.fromkeys(PROGRAMS, notes))
    for program in PROGRAMS:
        Path("bin", program).chmod(0o755)
    write_files(".", {"heard": "", "class/a.py": "", ".venv/bin/activate": ""})
    program, *flags = SHELLS[shell]
    path = os.pathsep.join([os.path.abspath("bin"), os.defpath])
    subprocess.run(
        [shutil.which(program), *flags],
        input="".join(f"{line}\n" for line in lines),
        env=os.environ | QUIET | {"PATH": path, "HOME": os.getcwd()},
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,  # Or an interactive shell would take over the terminal.
        timeout=120,
    )
    return [line.split("\t")[:-1] for line in Path("heard").read_text("utf-8").splitlines()]


def meant(line):
    """The words of a line, as its reader means them."""
    words = shlex.split(re.sub(r"^\w+=\w+ | > \S+$", "", line), comments=True)
    return [path for word in words for path in sorted(glob.glob(word)) or [word]]


@pytest.mark.parametrize("shell", SHELLS)
def test_each_program_gets_the_words_that_were_meant(shell):
    lines = commands_for(shell)
    heard = paste(shell, lines)
    assert heard == [meant(line) for line in lines if re.match(rf"(\w+=\w+ )?{COMMAND}", line)]
    assert len(heard) > 80


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        ("zsh", "war play  # against random"),
        ("powershell", "war audit -- python ppo.py --env-id {env}"),
        ("bash", "war duel (mine).py"),
    ],
)
def test_the_check_sees_a_line_that_a_shell_misreads(shell, line):
    heard = paste(shell, ["war prove", line])
    assert ["war", "prove"] in heard
    assert meant(line) not in heard


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_block_for_every_shell_has_only_programs_and_one_for_bash_has_its_twin(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    for (language, block), (following, _) in itertools.pairwise([*blocks, ("", "")]):
        assert language in ("sh", "bash", "powershell", "python", "text", "json")
        assert (language == "bash") == (following == "powershell")
        if language == "sh":
            assert all(re.match(COMMAND, line) for line in block.splitlines())
