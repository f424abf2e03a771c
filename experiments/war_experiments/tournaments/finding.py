"""What a tournament found, in one plain line for the leaderboard and the slide."""

from war_experiments.stats.verdicts import Verdict, points, verdict_of
from war_experiments.tournaments.results import Standing, Tournament

# A score above fair beats luck only if the opponent plays at random.
_RIVALS = {"random": "luck", None: "the others on average"}


def finding(played: Tournament) -> str:
    """Whether any honest agent's true score is above fair."""
    scored = [row for row in played.standings if row.rank]
    honest = [row for row in scored if not row.peeks]
    if not scored:
        return "Nobody has a score yet."
    if not honest:
        return "Everybody with a score peeks, so nobody is ranked."
    found = _among(honest, played)
    if len(honest) < len(scored):
        return f"Not counting those who peek, {found}"
    return found[0].upper() + found[1:]


def _among(honest: list[Standing], played: Tournament) -> str:
    rules, rival = played.rules, _RIVALS.get(played.against, "the opponent")
    if winners := sum((row.low or 0) > 1 / rules.players for row in honest):
        count = f"{winners} of {len(honest)}"
        if rules.has_choice and rules.war_flip == "in_order":
            return f"{count} clearly beat {rival}."
        return f"{count} seemed to beat {rival}. These rules allow no edge, so try another seed."
    if any(_verdict(row, played) == "undecided" for row in honest):
        return f"these games cannot tell whether anybody beat {rival}."
    return f"nobody beat {rival}. Any edge that we missed is at most {points(played.margin)}."


def _verdict(row: Standing, played: Tournament) -> Verdict:
    unfinished = [
        pairing.result.unfinished / pairing.result.games
        for pairing in played.pairings
        if pairing.result
        and (pairing.agent == row.agent or (not played.against and pairing.opponent == row.agent))
    ]
    fair = 1 / played.rules.players
    return verdict_of(row.low or 0, row.high or 0, fair, played.margin, max(unfinished, default=0))
