"""Torch modules as agents: exported, frozen, stochastic, or mixing up the games of a batch."""

from pathlib import Path

import pytest
import torch

from war_agents import PolicyAgent
from war_env import AgentError
from war_experiments import duel, tournament

pytestmark = [pytest.mark.training, pytest.mark.usefixtures("in_an_empty_folder")]
torch.set_num_threads(1)

SAMPLES = """
import torch

class Sampler(torch.nn.Module):
    def forward(self, seen):
        return torch.distributions.Categorical(logits=LOGITS.expand(len(seen), 4)).sample()

LOGITS = {} + torch.randn(4) / 10
strategy = Sampler()
"""


def network(*last_layers, seed=1):
    torch.manual_seed(seed)
    layers = torch.nn.Linear(13, 32), torch.nn.Tanh(), torch.nn.Linear(32, 4, bias=False)
    return torch.nn.Sequential(*layers, *last_layers)


def score(agent, games=200, **more):
    return duel(agent, "random", "ordered", games, 1, **more).score


def exported(module, rows, **more):
    return torch.export.export(module, (torch.zeros(rows, 13),), **more)


FORMS = {
    "exported for one row": lambda net: exported(net, 1).module(),
    "exported for seven": lambda net: exported(net, 7).module(),
    "exported for any": lambda net: exported(
        net, 2, dynamic_shapes=[{0: torch.export.Dim("games")}]
    ).module(),
    "the exported program": lambda net: exported(net, 7),
    "frozen": lambda net: torch.jit.freeze(torch.jit.script(net.eval())),
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("form", FORMS)
def test_an_exported_or_frozen_module_scores_as_the_module_does(form):
    assert score(FORMS[form](network())) == score(network()) != score(network(seed=2))


class Slots(torch.nn.Module):
    def forward(self, logits):
        return logits.argmax(-1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("ending", [(), (Slots(),)], ids=["logits", "slots"])
@pytest.mark.parametrize("wrap", [lambda module: module, PolicyAgent], ids=["bare", "wrapped"])
def test_a_module_whose_answer_depends_on_other_games_is_refused(wrap, ending, seed):
    with pytest.raises(AgentError, match="its answer for one game depends on the other games"):
        score(wrap(network(torch.nn.Softmax(dim=0), *ending, seed=seed)))
    right = network(torch.nn.Softmax(dim=-1), *ending, seed=seed)
    assert score(wrap(right)) == score(network(seed=seed))


def test_a_module_that_samples_gets_one_score_for_one_seed_and_leaves_torchs_generator_alone():
    exec(SAMPLES.format(0), names := {"__name__": "here"})
    before = torch.get_rng_state()
    assert len({score(names["strategy"], 140_000, workers=n) for n in (1, 2)}) == 1
    assert torch.equal(torch.get_rng_state(), before)


def test_a_file_that_draws_from_torch_gets_one_score_for_one_seed():
    Path("a.py").write_text(SAMPLES.format(0))
    one, two = (
        tournament(["a.py"], "random", "ordered", 140_000, 1, workers=n).rows()[0] for n in (1, 2)
    )
    again = duel("a.py", "random", "ordered", 140_000, one["duel_seed"])
    assert one["score"] == two["score"] == again.score


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("reads", "write"),
    [
        ("torch.load('w.pt')", torch.save),
        # Python does not see that this file is opened.
        (
            "torch.jit.load('w.pt')(torch.zeros(4))",
            lambda logits, file: torch.jit.trace(lambda x: x + logits, torch.zeros(4)).save(file),
        ),
    ],
    ids=["torch.load", "torch.jit.load"],
)
def test_a_policy_that_samples_is_refused_once_its_weights_are_replaced(reads, write):
    Path("a.py").write_text(SAMPLES.format(reads))
    write(torch.tensor([3.0, 0, 0, 0]), "w.pt")
    assert score("a.py", checkpoint="c.json") == score("a.py", checkpoint="c.json")
    write(torch.tensor([0, 0, 0, 3.0]), "w.pt")
    with pytest.raises(ValueError, match=r"is from a run with agents=a\.py as it was then"):
        score("a.py", checkpoint="c.json")


@pytest.mark.usefixtures("small_chunks")
def test_a_file_that_imports_torch_plays_in_one_process(capfd, monkeypatch):
    monkeypatch.setattr("war_experiments.duels.replicas._SECONDS_TO_WAIT", 120)
    Path("a.py").write_text("import os, torch\nstrategy = lambda view: print(os.getpid()) or 0")
    duel("a.py", games=400, workers=3)
    assert len(set(capfd.readouterr().err.split())) == 1
