"""Auditing a command: how it is run, and what is kept when it goes wrong."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import audited
from audited import LEARNER, TABLE, by_name
from helpers import WAR, is_running, posix_only, wait_until
from war_experiments import audit_command

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
TRAINS = "env = gymnasium.make('FrozenLake-v1')\nfor n in range(10**9): train_one_episode(env, n)\n"


def script(text):
    return audited.script(text, "{env}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "verdict", "interface"),
    [
        (["Pendulum-v1"], 0, "sound", "Gymnasium"),
        (["{module}", "--interface", "Parallel"], 0, "sound", "Parallel"),
        (["{module}", "--interface", "AEC", "--bug", "rewards swapped"], 1, "faulty", "AEC"),
        (["{env}", "--rate", "0"], 3, "inconclusive", "Gymnasium"),
    ],
)
@pytest.mark.sample
def test_the_verdict_leads_and_is_the_exit_status(war, arguments, status, verdict, interface):
    flags = "--seed", 1, "--steps", 40_000, "--json", "--out", "audit.html"
    result = war("audit", *flags, "--", *LEARNER, *arguments, "--seed", "{seed}", status=status)
    found = json.loads(result.stdout)
    assert (found["verdict"], found["interface"]) == (verdict, interface)
    assert found["conclusion"].startswith(verdict.capitalize())
    assert ("whether its updates reach" in found["conclusion"]) == (verdict == "inconclusive")
    page = Path("audit.html").read_text("utf-8")
    assert f">{verdict.capitalize()}</h1>" in page
    assert ("<h2>A reward is given to the wrong agent" in page) == (verdict == "faulty")


@pytest.mark.slow
def test_a_crash_at_a_time_limit_is_a_finding_and_the_other_checks_still_come():
    source = TABLE.replace(
        "        learn(", "        assert not truncated, 'no final'\n        learn("
    )
    result = audit_command(audited.script(TRAINS, start=source), seed=1)
    checks = by_name(result)
    assert (result.verdict, checks["runs"].status) == ("faulty", "fail")
    assert checks["runs"].output.endswith("AssertionError: no final")
    assert "assert not truncated" in checks["runs"].cause
    assert "at a time limit" in checks["runs"].remedy
    assert (checks["episode_ends"].status, checks["time_limits"].status) == ("pass", "skipped")


@pytest.mark.slow
@pytest.mark.parametrize(("episodes", "verdict"), [(800, "inconclusive"), (20_000, "sound")])
def test_any_other_crash_is_no_fault_and_matters_only_if_it_comes_too_soon(episodes, verdict):
    ends = TRAINS.replace("10**9", str(episodes)) + "env.unwrapped.desc"
    result = audit_command(audited.script(ends, start=TABLE), seed=1)
    assert result.verdict == verdict, str(result)
    assert ("env.unwrapped.desc" in result.conclusion()) == (verdict == "inconclusive")


@pytest.mark.slow
def test_a_timeout_is_the_first_thing_said():
    result = audit_command(script("play(sys.argv[1], 500); time.sleep(600)"), timeout=6)
    _, cause, remedy = result.explanation()
    assert ("its timeout of 6 s" in cause, remedy) == (True, "Raise --timeout.")


@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix_only), "spawn"])
def test_envs_in_subprocesses_are_seen_and_so_are_their_shared_deals(method):
    command = script(
        "if __name__ == '__main__':\n"
        f"    envs = gymnasium.make_vec(sys.argv[1], 2, 'async', {{'context': {method!r}}},\n"
        "        wrappers=[gymnasium.wrappers.RecordEpisodeStatistics])\n"
        "    envs.reset(seed=[7, 7])\n"
        "    for _ in range(400): envs.step([0, 0])\n"
    )
    deals = by_name(audit_command(command))["training_deals"]
    assert deals.figures["games"] == 2 * deals.figures["repeats"] > 100
    assert "Copies of the env share their deals" in deals.cause


def test_a_script_needs_no_war_env_and_gets_a_seed_and_an_id_that_is_a_valid_folder_name():
    command = script(
        "sys.modules.update(dict.fromkeys(['war_env', 'war_agents', 'war_experiments']))\n"
        "play(sys.argv[1], 500)\n"
        f"os.mkdir(os.path.join({os.getcwd()!r}, '_'.join(sys.argv[1:])))"
    )
    result = audit_command([*command, "seed={seed}"], seed=1)
    assert (result.verdict, by_name(result)["runs"].status) == ("inconclusive", "pass")
    folders = [folder.name for folder in Path().glob("WarAudit*")]
    assert not set("".join(folders)) & set(":/{}")
    assert len({int(name.rpartition("=")[2]) for name in folders}) >= result.trainings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "play('CartPole-v1', 10)",
            "The command ended, and it took no step in the env: pass {env}",
        ),
        ("gymnasium.make(sys.argv[1])", "took no step in the env"),
        ("sys.exit('unknown flag')", "The command exited with status 1."),
    ],
)
def test_a_script_that_gives_nothing_to_judge_could_not_run(war, text, message):
    printed = war("audit", "--", *script(text), status=2).stdout
    assert printed.startswith("Could not run.")
    assert message in " ".join(printed.split())
    assert ("| unknown flag" in printed) == ("exit" in text)


@pytest.mark.parametrize(
    ("command", "keywords", "message"),
    [
        ("", {}, "the command is empty"),
        ("ppo.py --fast", {}, "put python before it"),
        ([sys.executable], {"skip": ["time_limit"]}, "time_limits"),
        ([sys.executable], {"steps": 0}, "steps must be"),
    ],
)
def test_a_command_that_cannot_be_run_is_refused(command, keywords, message):
    with pytest.raises(ValueError, match=message):
        audit_command(command, **keywords)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5"])
def test_a_timeout_that_is_not_a_positive_number_is_refused(timeout):
    with pytest.raises(ValueError, match="timeout must be a number of seconds above 0"):
        audit_command(script(""), timeout=timeout)


def test_a_script_that_never_ends_is_stopped_and_says_so():
    with pytest.raises(ValueError, match=r"its timeout of 0\.2 s.*took no step"):
        audit_command(script("time.sleep(600)"), timeout=0.2)


def test_in_place_a_helper_that_is_edited_during_the_audit_stops_it():
    Path("helper.py").write_text("")
    command = script("import helper; open('helper.py', 'a').write('x = 1\\n'); play(sys.argv[1])")
    with pytest.raises(ValueError, match="edited during its audit"):
        audit_command(command, workers=1, in_place=True)


@pytest.mark.skipif(sys.platform != "linux", reason="sends signals, and looks into /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_keeps_the_finished_checks_and_leaves_nothing_behind(stop, tmp_path):
    command = script(
        "play(sys.argv[1])\n"
        "if 'early' in sys.argv[1]:\n"
        f"    os.symlink(str(os.getpid()), {str(tmp_path / 'pid')!r}); time.sleep(600)"
    )
    Path("audit.html").write_text("an older page")
    (temporary := tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [*WAR, "audit", "--workers", "1", "--json", "--out", "audit.html", "--", *command],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
    ) as run:
        wait_until(Path("pid").is_symlink)
        run.send_signal(stop)
        found = json.loads(run.communicate()[0])
    checks = {check["name"]: check for check in found["checks"]}
    assert (run.returncode, found["verdict"], found["trainings"]) == (130, "inconclusive", 1)
    assert checks["training_deals"]["status"] == "pass"
    assert checks["runs"]["cause"] == "The audit was stopped."
    assert ">Inconclusive</h1>" in Path("audit.html").read_text("utf-8")
    assert [page.read_text() for page in Path().glob("earlier-results/*/*")] == ["an older page"]
    assert not is_running(os.readlink("pid"))
    assert list(temporary.iterdir()) == []
