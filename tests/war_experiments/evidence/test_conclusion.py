"""The report's first words follow from the results."""

import re

import pytest

from war_env import Rules
from war_experiments.duels.results import DuelResult
from war_experiments.evidence.conclusion import NoEdge, answer
from war_experiments.evidence.proof import Proof

CANNOT_TELL = "This run cannot tell."


def found(preset, score, failures, bound, replayed=None, wars=100, **changes):
    rules = Rules.preset(preset, **changes)
    rest = {"games": 10_000, "unfinished": 0, "rules": rules, "margin": 0.005, "seed": 0}
    row, *replays = (
        DuelResult(agent="a", opponent="b", score=mean, low=mean - 0.01, high=mean + 0.01, **rest)
        for mean in filter(None, (score, replayed))
    )
    proof = Proof(wars, 200, 800, failures, 200, 10, min(failures, 10), bound)
    return NoEdge(rules, 0, 0.005, (row,), (row, row), proof, tuple(replays))


@pytest.mark.parametrize(
    ("results", "verdict", "reason"),
    [
        (found("choose", 0.5, 0, 0.0001), "No.", "4 cards face down .* mixed first"),
        (found("choose", 0.5, 0, 0.0001, war_cards=3), "No.", "3 cards face down .* mixed first"),
        (found("choose", 0.6, 0, 0.0001, replayed=0.5), "No.", "mixed first"),
        (found("choose", 0.6, 0, 0.0001, replayed=0.6), CANNOT_TELL, "is broken"),
        (found("choose", 0.5, 1, 0.0002), CANNOT_TELL, "is broken"),
        (found("choose", 0.5, 0, 0.02), "Not by more than 2 points.", "too few .* A point is"),
        (found("choose", 0.5, 0, 0.6), CANNOT_TELL, "mixed first.* too few"),
        (found("choose", 0.6, 0, 1.0, wars=0), CANNOT_TELL, "met no tie"),
        (found("choose", 0.5, 0, 0.0001, war_cards=1), "No.", "nothing to choose.* only one card"),
        (found("declare", 0.5, 0, 0.0001), "No.", "nothing to choose.* turns up the last"),
        (found("ordered", 0.96, 50, 1.0), "Under these rules, yes.", "not mixed.* 96.00%.* 50%"),
        (found("ordered", 0.3, 50, 1.0), "Under these rules, yes.", "not mixed.* 30.00%"),
        (
            found("ordered", 0.5, 50, 1.0),
            CANNOT_TELL,
            "not mixed.* no way of picking that we tried",
        ),
        (found("ordered", 0.5, 1, 0.0002), "No.", "not mixed.* hardly ever"),
        (found("ordered", 0.5, 0, 0.0001), "No.", "not mixed.* never"),
    ],
)
def test_the_answer_and_its_reason_claim_no_more_than_was_found(results, verdict, reason):
    given = answer(results)
    assert given.verdict == verdict
    assert re.search(reason, given.reason)
    assert not re.search("pickup|slot|edge|duel|confidence|interval", given.reason)
