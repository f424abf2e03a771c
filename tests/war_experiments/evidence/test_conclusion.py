"""The report's first words follow from the results."""

import pytest

from war_env import Rules
from war_experiments.duels.results import DuelResult
from war_experiments.evidence.conclusion import NoEdge, answer
from war_experiments.evidence.proof import Proof


def found(preset, score, failures, bound, replayed=None):
    rules = Rules.preset(preset)
    rest = {"games": 10_000, "unfinished": 0, "rules": rules, "margin": 0.005, "seed": 0}
    row, *replays = (
        DuelResult(agent="a", opponent="b", score=mean, low=mean - 0.01, high=mean + 0.01, **rest)
        for mean in filter(None, (score, replayed))
    )
    proof = Proof(100, 200, 800, failures, 200, 10, min(failures, 10), bound)
    return NoEdge(rules, 0, 0.005, (row,), (row, row), proof, tuple(replays))


@pytest.mark.parametrize(
    ("results", "wanted"),
    [
        (found("choose", 0.5, 0, 0.0001), "No."),
        (found("choose", 0.6, 0, 0.0001, replayed=0.5), "No."),
        (found("choose", 0.6, 0, 0.0001, replayed=0.6), "This run cannot tell."),
        (found("choose", 0.5, 1, 0.0002), "This run cannot tell."),
        (found("choose", 0.5, 0, 0.02), "Not by more than 2 points."),
        (found("ordered", 0.96, 50, 1.0), "Under these rules, yes."),
        (found("ordered", 0.5, 50, 1.0), "This run cannot tell."),
    ],
)
def test_the_answer_claims_no_more_than_was_found(results, wanted):
    assert answer(results) == wanted
