"""What the last release's pages show keeps working, and what any release stored opens whole."""

import json
import pickle
import shutil

import pytest

import documented
import released
import released_runs
import war_experiments
from helpers import DATA, RELEASES, stored_json
from war_experiments.output.plots import Plot

DOCUMENTED = stored_json(RELEASES[-1], "documented")
each_release = pytest.mark.parametrize("release", RELEASES)


def test_every_documented_name_takes_its_documented_arguments():
    now = documented.surface(documented.public_names())
    for name, then in DOCUMENTED["names"].items():
        if not name.startswith("WarVecEnv"):  # That needs torch, so test_train.py checks it.
            documented.assert_callable_as(name, now[name], then)


def test_every_documented_flag_keeps_its_default():
    now = documented.flags()
    for command, then in DOCUMENTED["flags"].items():
        assert then.items() <= now[command].items()


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("audit", "lessons")))
        for name in documented.COMMANDS
        if name not in ("report", "train")  # test_report.py and test_train.py check those.
    ],
)
def test_every_documented_json_key_is_printed(war, tmp_path, command):
    (tmp_path / "pipeline.py").write_text(documented.PIPELINE_FILE)
    printed = json.loads(war(*documented.json_command(command), status=None).stdout)
    assert set(DOCUMENTED["json"][command]) <= documented.json_keys(printed)


@pytest.mark.parametrize("name", released.ENVS)
@each_release
def test_an_env_pickled_in_mid_game_carries_on(release, name):
    env, played = pickle.loads((DATA / release / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


@pytest.mark.parametrize("name", released.ENVS)
@each_release
def test_a_seed_gives_the_released_games(release, name):
    (env := released.ENVS[name]()).reset(seed=1)
    released.play_on(env, 4)
    _, played = pickle.loads((DATA / release / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


def test_a_function_pickled_in_mid_game_is_still_told_its_last_slots():
    env, played = pickle.loads((DATA / "release-0.3.0" / "env-last-slots.pickle").read_bytes())
    assert released.play_on(env, 99) == played


def holds(now, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@each_release
def test_pickled_results_open_whole(release):
    results = pickle.loads((DATA / release / "results.pickle").read_bytes())
    for name, then in stored_json(release, "results").items():
        assert type(results[name]).__name__ == name
        assert holds(released.contents(results[name]), then)
        assert str(results[name])
    assert results["Proof"].holds
    assert "no edge beyond ±5 points" in " ".join(results["NoEdge"].conclusion())
    assert [row["verdict"] for row in results["Tournament"].rows()].count("error") == 2


@each_release
def test_a_pickled_study_finds_the_class_of_its_plots(release):
    study = pickle.loads((DATA / release / "nested-results.pickle").read_bytes())["Study"]
    assert list(study.plots.values()) == [Plot]


def test_a_pickled_tournament_opens_with_its_hand_ins():
    played = pickle.loads((DATA / "release-0.3.0/nested-results.pickle").read_bytes())["Tournament"]
    assert [hand_in.scored for hand_in in played.downloads[0].hand_ins] == ["ann.py", "bo.py"]
    assert [row["verdict"] for row in played.rows()] == ["undecided", "error"]


def test_todays_study_can_be_pickled_with_its_plots():
    study = war_experiments.study_luck(games=20, seed=1)
    twin = pickle.loads(pickle.dumps(study))
    assert (twin.data, twin.plots.keys()) == (study.data, study.plots.keys())


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", released.RUNS)
@each_release
def test_a_half_finished_checkpoint_resumes_to_the_released_figures(
    release, name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(released.AGENT_FILE, newline="\n")
    shutil.copy(DATA / release / f"checkpoint-{name}.json", "run.json")
    function, arguments, _ = released.RUNS[name]
    for _ in range(2):  # The second time, from the file that this release wrote.
        done = getattr(war_experiments, function)(**arguments, checkpoint="run.json")
        for row, then in zip(
            released.figures(done), stored_json(release, "resumed")[name], strict=True
        ):
            assert row == pytest.approx(then, abs=1e-9)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", released_runs.RUNS)
@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_checkpoint_of_each_kind_of_users_code_resumes(release, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    released_runs.write_files()
    shutil.copy(DATA / release / f"checkpoint-{name}.json", "run.json")
    function, arguments, _ = released_runs.RUNS[name]
    done = getattr(war_experiments, function)(**arguments, checkpoint="run.json")
    then = stored_json(release, "resumed-user-code")[name]
    assert released.figures(done) == [pytest.approx(row, abs=1e-9) for row in then]


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_pickled_file_agent_plays_without_its_file(release):
    agent = pickle.loads((DATA / release / "file-agent.pickle").read_bytes())
    from_file, same = (
        war_experiments.duel(player, rules="ordered", games=200, seed=1)
        for player in (agent, released.by_rank)
    )
    assert (from_file.agent, from_file.score) == ("mine.py", same.score)
