"""Each training works in a copy of the working folder, and leaves nothing behind."""

import subprocess
import sys
import sysconfig
import tracemalloc
import venv
from pathlib import Path

import pytest

from download import files_in, write_files
from helpers import CAN_MAKE_LINKS, is_running, needs_links, posix_only, wait_until
from war_experiments import audit, audit_command

TRAINS = """
import os, pathlib, shutil, sys
import gymnasium
import settings

def train(env_id, seed=None):
    env = gymnasium.make(env_id)
    env.reset()
    for _ in range(1000):
        if any(env.step(0)[2:4]):
            env.reset()
    assert settings.RATE == 1
    assert open("data/table.csv").read() == open("../shared/table.csv").read() == "1,2"
    beside = pathlib.Path(__file__).resolve().parent / "b.zip"
    for model in ("model.zip", beside, "../shared/m.zip"):
        assert open(model).read() == "trained"  # No other training has been here.
        open(model, "w").write("the decoy's")
    os.mkdir("runs")
    os.remove("link/table.csv")
    shutil.rmtree("../shared/old")
    assert os.path.islink(".git")  # It is not copied, and git still finds it.
    return lambda observations: observations[:, -4:].argmax(1)

if __name__ == "__main__":
    train(sys.argv[1])
"""
PLAYS = """
import os, subprocess, sys
import gymnasium
env = gymnasium.make(sys.argv[1])
env.reset()
for _ in range(1000):
    if any(env.step(0)[2:4]):
        env.reset()
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A user's project. Its scripts learn nothing, so an audit has two trainings in decoys."""
    monkeypatch.setattr("war_experiments.audits.pipelines.trials.TRIALS", ())
    write_files(tmp_path / "shared", {"table.csv": "1,2", "m.zip": "trained", "old/a": "kept"})
    files = {
        "train.py": TRAINS,
        "settings.py": "RATE = 1",
        "data/table.csv": "1,2",
        ".git/HEAD": "",
    }
    write_files(
        folder := tmp_path / "project", files | {"model.zip": "trained", "b.zip": "trained"}
    )
    if CAN_MAKE_LINKS:
        (folder / "link").symlink_to(tmp_path / "shared", target_is_directory=True)
    monkeypatch.chdir(folder)
    return folder


def runs(result):
    (check,) = (check for check in result.checks if check.name == "runs")
    return check


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    "run",
    [
        lambda **more: audit_command([sys.executable, "train.py", "{env}"], **more),
        lambda **more: audit_command([sys.executable, Path.cwd() / "train.py", "{env}"], **more),
        lambda **more: audit(Path.cwd() / "train.py", **more),
    ],
    ids=["a command", "its full path", "a file of functions"],
)
@needs_links
def test_a_training_finds_the_users_files_and_changes_none(tmp_path, run, workers):
    before = files_in(tmp_path)
    assert runs(run(workers=workers)).status == "pass"
    assert files_in(tmp_path) == before


@needs_links
def test_functions_that_are_passed_train_in_copies_too(tmp_path, project, monkeypatch):
    monkeypatch.syspath_prepend(project)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    before = files_in(tmp_path)
    try:
        assert runs(audit(__import__("train").train)).status == "pass"
    finally:
        del sys.modules["train"], sys.modules["settings"]
    assert files_in(tmp_path) == before


@posix_only
def test_the_projects_own_environment_runs_and_is_not_copied(project):
    venv.create(".venv", symlinks=True)
    (packages,) = Path(".venv/lib").glob("*/site-packages")
    (packages / "more.pth").write_text(f"{sysconfig.get_path('purelib')}\n{project / 'src'}\n")
    with (packages / "large.so").open("wb") as library:
        library.truncate(600_000_000)
    saves = "import pathlib\npathlib.Path(__file__).with_name('saved').touch()"
    write_files(".", {"src/installed.py": saves, "a.py": PLAYS + "import installed"})
    for command in (
        ".venv/bin/python a.py {env}",
        f"sh -c '.venv/bin/python {project}/a.py {{env}}'",
    ):
        assert runs(audit_command(command)).status == "pass"
    assert not Path("src/saved").exists()


def test_a_full_path_in_an_argument_leads_into_the_copy(project):
    Path("a.py").write_text(PLAYS + "open(sys.argv[2].removeprefix('--out='), 'w')")
    audit_command([sys.executable, "a.py", "{env}", f"--out={project / 'model.zip'}"])
    assert Path("model.zip").read_text() == "trained"


@pytest.mark.parametrize("argument", ["{0}/model", "--out={0}/model", "--out={0}/"])
@needs_links
def test_a_full_path_through_a_link_leads_into_the_copy(tmp_path, project, monkeypatch, argument):
    (link := tmp_path / "a link").symlink_to(project)
    monkeypatch.setenv("PWD", str(link))
    saves = "open(sys.argv[2].removeprefix('--out=').removesuffix('model') + 'model.zip', 'w')"
    Path("a.py").write_text(PLAYS + saves)
    result = audit_command([sys.executable, "a.py", "{env}", argument.format(link)])
    assert (runs(result).status, Path("model.zip").read_text()) == ("pass", "trained")


@pytest.mark.parametrize(
    ("script", "saves"),
    [
        ("a.py", "Path('../shared').resolve().joinpath('m.zip').write_text('')"),
        ("a.py", "Path('link/m.zip').resolve().write_text('')"),
        ("a.py", "os.chdir('../shared'); open('m.zip', 'w')"),
        ("../shared/a.py", "os.chdir(os.path.dirname(__file__)); open('m.zip', 'w')"),
        ("../shared/a.py", "subprocess.run(['rm', Path(__file__).resolve().with_name('m.zip')])"),
    ],
)
@needs_links
def test_a_computed_path_stays_in_the_copy(tmp_path, script, saves):
    Path(script).write_text(f"{PLAYS}from pathlib import Path\n{saves}")
    before = files_in(tmp_path)
    assert runs(audit_command([sys.executable, script, "{env}"])).status == "pass"
    assert files_in(tmp_path) == before


@needs_links
def test_the_whole_project_is_copied_if_it_fits(tmp_path, monkeypatch):
    """Like `torch.save`, `rm` changes a file without Python seeing the write."""
    write_files(".", {"src/a.py": PLAYS + "subprocess.run(['rm', '-f', '../data/table.csv'])"})
    monkeypatch.chdir("src")
    before = files_in(tmp_path)
    assert runs(audit_command([sys.executable, "a.py", "{env}"])).status == "pass"
    assert files_in(tmp_path) == before

    with Path("../replay.npz").open("wb") as buffer:
        buffer.truncate(600_000_000)
    Path("a.py").write_text(PLAYS + "open('../model.zip', 'w')")
    assert runs(audit_command([sys.executable, "a.py", "{env}"])).status == "pass"
    assert Path("../model.zip").read_text() == "trained"


def test_a_working_folder_that_is_itself_an_environment_is_copied(monkeypatch):
    """As after `python -m venv .` in one folder of a project."""
    saves = PLAYS + "open('model.zip', 'w')"
    write_files("part", {"pyvenv.cfg": "", "a.py": saves, "model.zip": "trained"})
    monkeypatch.chdir("part")
    assert runs(audit_command([sys.executable, "a.py", "{env}"])).status == "pass"
    assert Path("model.zip").read_text() == "trained"


def test_a_package_that_is_installed_by_a_finder_is_imported_from_the_copy(tmp_path, project):
    """This is how setuptools makes an editable install of a flat project."""
    finder = (
        "import importlib.util, sys\nclass Finder:\n"
        "    def find_spec(name, path=None, target=None):\n"
        f"        file = {str(project / 'lib/kit/__init__.py')!r}\n"
        "        if name == 'kit': return importlib.util.spec_from_file_location(name, file)\n"
        "sys.meta_path.append(Finder)\n"
    )
    saves = "import pathlib\npathlib.Path(__file__).parents[2].joinpath('model.zip').write_text('')"
    write_files(".", {"lib/kit/__init__.py": "from . import part", "lib/kit/part.py": saves})
    Path("a.py").write_text(f"{PLAYS}{finder}import kit")
    before = files_in(tmp_path)
    assert runs(audit_command([sys.executable, "a.py", "{env}"])).status == "pass"
    assert files_in(tmp_path) == before


def test_an_edit_during_the_audit_does_no_harm(project):
    edits = f"import settings\nopen({str(project / 'settings.py')!r}, 'w').write('1 / 0')"
    Path("a.py").write_text(PLAYS + edits)
    assert runs(audit_command([sys.executable, "a.py", "{env}"], workers=1)).status == "pass"
    assert Path("settings.py").read_text() == "1 / 0"


def test_a_folder_that_is_too_large_is_refused_at_once_and_can_be_audited_in_place(project):
    Path("a.py").write_text(PLAYS + "open('saved', 'w')")
    with Path("replay.npz").open("wb") as buffer:
        buffer.truncate(600_000_000)
    command = [sys.executable, "a.py", "{env}"]
    with pytest.raises(ValueError, match=r"project is too large to copy: .* 500 MB.* --in-place"):
        audit_command(command)
    assert not Path("saved").exists()
    audit_command(command, in_place=True)
    assert Path("saved").exists()


def test_of_all_that_a_script_prints_only_the_last_lines_are_kept(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    Path("a.py").write_text(
        f"{PLAYS}for _ in range(1000): print('x' * 100_000)\n"
        f"files = [f'{{d}}/{{f}}' for d, _, names in os.walk({str(temporary)!r}) for f in names]\n"
        "sys.exit(f'on disk: {sum(os.lstat(file).st_size for file in files) // 10**7}')"
    )
    tracemalloc.start()
    with pytest.raises(ValueError, match="exited with status 1") as caught:
        audit_command([sys.executable, "a.py", "{env}"], workers=1)
    most_memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert caught.value.audit.output.endswith("on disk: 0")
    assert most_memory < 30_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("functions", [False, True])
def test_a_helper_in_a_session_of_its_own_ends_with_its_training(tmp_path, functions):
    starts = (
        "import subprocess\nhelper = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        f"open({str(tmp_path)!r} + f'/{{helper.pid}}.pid', 'w')\n"
    )
    Path("a.py").write_text(starts + ("train = lambda *_: print" if functions else PLAYS))
    with subprocess.Popen(["sleep", "600"]) as bystander:
        audit("a.py") if functions else audit_command([sys.executable, "a.py", "{env}"])
        helpers = [int(note.stem) for note in tmp_path.glob("*.pid")]
        assert (len(helpers), bystander.poll()) == (2 if functions else 3, None)
        bystander.kill()
    wait_until(lambda: not any(map(is_running, helpers)), 10)
