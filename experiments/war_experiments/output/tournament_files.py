"""All that `war tournament --out` writes: for the teacher, the projector and each student."""

import contextlib
import re
import textwrap
from collections import Counter
from functools import partial
from pathlib import Path

from war_env._support.files import write_atomically
from war_env.rules import describe_rules
from war_experiments.output import FORMAT
from war_experiments.output.csv_file import write_csv
from war_experiments.output.names import plain, told_apart
from war_experiments.output.pages import fill_page
from war_experiments.results import DuelResult
from war_experiments.stats.verdicts import points
from war_experiments.tournaments import Standing, Tournament

FILES = ("tournament.csv", "tournament.png", "leaderboard.html")


def write_files(played: Tournament, folder: Path) -> None:
    """One file that cannot be written does not keep the others from it."""
    from war_experiments.output.heat_map import plot_tournament  # Matplotlib is slow to import.

    table, picture, page = (folder / name for name in FILES)
    settings = {
        "rules": describe_rules(played.rules),
        "peek_rate": played.peek_rate,
        "seed": played.seed,
    }
    with contextlib.ExitStack() as writes:  # It runs them all, from the last to the first.
        writes.callback(lambda: plot_tournament(played).save(picture))
        taken = Counter[str]()
        for own in played.standings:
            name = re.sub(r"[^\w #-]+", "_", own.name or own.agent)[:60].strip() or "_"
            taken[name.casefold()] += 1
            name += f" ({count})" if (count := taken[name.casefold()]) > 1 else ""
            writes.callback(
                partial(write_atomically, folder / "notes" / f"{name}.txt", _note(played, own))
            )
        writes.callback(write_atomically, page, _leaderboard(played))
        if played.against is None:  # Its rows are then pairs, which do not serve as grades.
            keys = ("name", "agent", "score", "low", "high", "rank", "error")
            rows = [{key: getattr(own, key) for key in keys} | settings for own in played.standings]
            writes.callback(write_csv, folder / "standings.csv", rows)
        writes.callback(write_csv, table, [row | settings for row in played.rows()])


def cause_of(standing: Standing) -> str:
    """Its error, without the name that it begins with."""
    return plain((standing.error or "").removeprefix(f"agent {standing.agent}").lstrip(": "))


def _leaderboard(played: Tournament) -> str:
    names = dict(
        zip(played.standings, told_apart(list(played.shown_as().values()), 22), strict=True)
    )
    ranked, fair = [own for own in played.standings if own.rank], 1 / played.rules.players
    ends = [end or 0 for own in ranked for end in (own.low, own.high)]
    # Never narrower than ten points, so that noise does not look like a lead.
    least, most = min([fair - 0.05, *ends]), max([fair + 0.05, *ends])
    return fill_page(
        "leaderboard.html",
        played=played,
        rules=describe_rules(played.rules),
        names=names,
        ranked=ranked,
        fair=fair,
        at=lambda score: round(100 * (score - least) / (most - least), 2),
    )


def _note(played: Tournament, own: Standing) -> str:
    lines = [f"For {plain(own.name or own.agent)}, on {plain(Path(own.agent).name)}"]
    if own.error:
        lines += [f"There is no score: {cause_of(own)}"]
        lines += [f"The line:\n    {plain(own.line)}"] if own.line else []
        lines += [f"The view that your strategy was given:\n    {own.view}"] if own.view else []
    else:
        against = (
            f"against {plain(played.against)}"
            if played.against
            else "against the others, on average"
        )
        lines += [
            f"Your strategy scored {own.score:.2%} {against}, where {1 / played.rules.players:.2%} "
            f"is fair. Its true score is very likely between {own.low:.2%} and {own.high:.2%}. Its "
            f"rank is {own.rank}, which is one more than the number that surely did better."
        ]
        results = [one.result for one in played.pairings if one.agent == own.agent and one.result]
        lines += [_meaning(results[0])] if played.against else []
    lines += [f"Rules: {describe_rules(played.rules)}. Seed: {played.seed}. Format: {FORMAT}."]
    return "\n\n".join(own if "\n" in own else textwrap.fill(own, 80) for own in lines) + "\n"


def _meaning(result: DuelResult) -> str:
    meaning = {
        "no_edge": f"Any edge that it has is smaller than {points(result.margin)}.",
        "better": "That is more than luck would give.",
        "worse": "That is less than luck would give.",
        "undecided": "Luck alone could give that, but these games do not rule out an edge either.",
    }[result.verdict]
    return " ".join([f"It played {result.games:,} games.", meaning, *result.caveats()])
