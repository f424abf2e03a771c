"""The line that tops the leaderboard and the slide, and the slide's names."""

import dataclasses

import pytest

from war_env import Rules
from war_experiments import tournament
from war_experiments.tournaments.finding import finding
from war_experiments.tournaments.heat_map import plot_tournament
from war_experiments.tournaments.results import Standing, Tournament

FAIR, ABOVE, BELOW, WIDE = (0.497, 0.503), (0.6, 0.62), (0.3, 0.32), (0.48, 0.53)
NOBODY = "beat luck. Any edge that we missed is at most 0.5 points."


def results(honest, peekers=(), rules="ordered", against="random", **changes):
    """Each agent is given as its interval. One more has no score."""
    levels = [("table", ends) for ends in honest] + [("peek", ends) for ends in peekers]
    standings = [
        Standing(f"agent {number}", level, 1, (low + high) / 2, low, high)
        for number, (level, (low, high)) in enumerate(levels)
    ]
    standings.append(Standing("failed", None, error="no"))
    return Tournament(Rules.preset(rules, **changes), 1, 0.005, against, (), tuple(standings))


@pytest.mark.parametrize(
    ("played", "wanted"),
    [
        (results([FAIR, BELOW]), f"Nobody {NOBODY}"),
        (results([FAIR], [ABOVE]), f"Not counting those who peek, nobody {NOBODY}"),
        (results([FAIR, WIDE]), "These games cannot tell whether anybody beat luck."),
        (results([ABOVE, WIDE, BELOW]), "1 of 3 clearly beat luck."),
        (results([(0.501, 0.504)]), "1 of 1 clearly beat luck."),
        (results([FAIR, BELOW], players=4), "2 of 2 clearly beat luck."),
        (results([ABOVE, FAIR], against="slot2"), "1 of 2 clearly beat the opponent."),
        (results([ABOVE, BELOW], against=None), "1 of 2 clearly beat the others on average."),
        (
            results([ABOVE, FAIR], rules="choose"),
            "1 of 2 seemed to beat luck. These rules allow no edge, so try another seed.",
        ),
        (results([], [ABOVE]), "Everybody with a score peeks, so nobody is ranked."),
        (results([]), "Nobody has a score yet."),
    ],
)
def test_the_finding_claims_no_more_than_the_intervals_show(played, wanted):
    assert finding(played) == wanted


@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        (Rules(), "Nobody beat luck."),
        (Rules.preset("ordered"), "1 of 2 clearly beat luck."),
        (Rules(max_battles=10), "These games cannot tell"),  # Every game scores as fair.
    ],
)
@pytest.mark.filterwarnings("ignore:.*games were unfinished")
def test_the_slide_has_the_finding_of_real_games(rules, wanted):
    played = tournament(["counter", "random"], "random", rules, seed=1, margin=0.05, workers=1)
    assert plot_tournament(played).get_suptitle().startswith(wanted)


@pytest.mark.parametrize("against", ["random", None])
def test_the_slide_shows_whole_names(against):
    names = [
        "Maximiliana Fitzgerald-Wolfeschlegel the Second",
        " & ".join(["Zoë Müller", "Bo Diaz", "Cy Okafor", "Dee Shah", "Eli Cohen"] * 3),
    ]
    played = tournament(["slot0", "slot1"], against, games=2, seed=1, workers=1)
    standings = [
        dataclasses.replace(row, name=name)
        for row, name in zip(played.standings, names, strict=True)
    ]
    figure = plot_tournament(dataclasses.replace(played, standings=tuple(standings), by_name=True))
    figure.draw_without_rendering()
    panel = figure.axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == names
    assert min(panel.bbox.size) > figure.dpi
    for text in (*figure.texts, *panel.get_xticklabels(), *panel.get_yticklabels()):
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())
