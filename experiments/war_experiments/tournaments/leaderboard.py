"""The leaderboard for the projector. Agents with no score are counted, but not named."""

import math

from war_env.rules import describe_rules
from war_experiments.output.names import printable
from war_experiments.output.pages import fill_page
from war_experiments.tournaments.finding import finding
from war_experiments.tournaments.results import Tournament

_NAMES_PER_SCREEN = 30
_MAX_IN_ONE_COLUMN = 10


def leaderboard_page(played: Tournament) -> str:
    ranked = [standing for standing in played.standings if standing.rank]
    honest = [standing for standing in ranked if not standing.peeks]
    starts = range(0, max(len(ranked), 1), _NAMES_PER_SCREEN)
    screens = [ranked[start : start + _NAMES_PER_SCREEN] for start in starts]
    columns = 1 if len(ranked) <= _MAX_IN_ONE_COLUMN else 2
    fair = 1 / played.rules.players
    ends = [end or 0 for standing in honest for end in (standing.low, standing.high)]
    # The axis spans at least ten points, so that noise does not look like a lead.
    least, most = min([fair - 0.05, *ends]), max([fair + 0.05, *ends])
    return fill_page(
        "tournaments/leaderboard.html",
        played=played,
        finding=finding(played),
        rules=describe_rules(played.rules),
        names={agent: printable(name) for agent, name in played.shown_as().items()},
        screens=screens,
        columns=columns,
        rows=max(math.ceil(len(screens[0]) / columns), 1),
        peekers=len(ranked) - len(honest),
        unscored=len(played.standings) - len(ranked),
        fair=fair,
        at=lambda score: round(100 * (score - least) / (most - least), 2),
    )
