"""The headline experiment: every honest baseline against `random`, with controls and the proof."""

from dataclasses import dataclass

from war_agents import honest_baselines
from war_env import Rules
from war_env.rules import as_rules
from war_experiments.duels import Plan
from war_experiments.proof import Proof, prove
from war_experiments.results import DuelResult
from war_experiments.running.defaults import DEFAULT_MARGIN
from war_experiments.running.progress import Progress, no_progress, part_of
from war_experiments.stats.verdicts import points

_CONTROL_GAMES = 10_000


@dataclass(frozen=True)
class NoEdge:
    """What `no_edge` found. All its intervals hold together with 95% confidence."""

    rules: Rules
    seed: int
    margin: float
    rows: tuple[DuelResult, ...]
    """The honest baselines."""
    controls: tuple[DuelResult, DuelResult]
    """`peek` and `counter`, each under rules where it should have an edge."""
    proof: Proof

    def conclusion(self) -> list[str]:
        """Plain sentences: what was found, why, and when it stops being true."""
        sentences = [_finding(self), *_reasons(self)]
        if blind := [row.agent for row in self.controls if row.verdict != "better"]:
            sentences.append(
                f"Take care: {_listed(blind)} showed no clear edge as a control, so this run "
                "does not show that the test can see one."
            )
        return sentences


def no_edge(
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> NoEdge:
    """Play each honest baseline for `games` games against `random`; then the controls and proof."""
    rules = as_rules(rules)
    names = honest_baselines(rules)
    plan = Plan.make(rules, games, seed, margin, comparisons=len(names) + 2)
    rows = tuple(
        plan.play(name, "random", workers, part_of(progress, index, len(names)), scheduler)
        for index, name in enumerate(names)
    )

    def control(name: str, under: Rules) -> DuelResult:
        own = Plan.make(under, _CONTROL_GAMES, plan.seed, margin, comparisons=plan.comparisons)
        return own.play(name, "random", workers)

    controls = (
        control("peek", rules if rules.has_choice else Rules(players=rules.players)),
        control("counter", Rules.preset("ordered", players=rules.players)),
    )
    return NoEdge(rules, plan.seed, plan.margin, rows, controls, prove(rules, seed=plan.seed))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _finding(found: NoEdge) -> str:
    edges = [row for row in found.rows if row.verdict in ("better", "worse")]
    open_rows = [row for row in found.rows if row.verdict == "undecided"]
    if edges:
        largest = max(edges, key=lambda row: abs(row.score - row.fair))
        figures = f"{largest.agent} scores {largest.score:.1%} where {largest.fair:.1%} is fair"
        if found.rules.has_choice and found.rules.war_flip == "in_order":
            return f"There are edges under these rules: {figures}."
        return (
            f"{figures}, though no edge is possible here: up to one run in twenty has such a "
            "false alarm, so try another seed."
        )
    if open_rows:
        needed = max(row.games_to_settle or 0 for row in open_rows)
        return (
            f"This run is too short to rule out an edge of {points(found.margin)} for "
            f"{len(open_rows)} of the {len(found.rows)} strategies; about {needed:,} games each "
            "would settle it."
        )
    return f"These strategies have no edge beyond ±{points(found.margin)}."


def _reasons(found: NoEdge) -> list[str]:
    rules, (peek, counter) = found.rules, found.controls
    counting = f"a card counter scores {counter.score:.0%}"
    if not rules.has_choice:
        cause = (
            "only one card is laid" if rules.war_cards == 1 else "the last card is always flipped"
        )
        return [
            f"Nobody chooses under these rules: {cause}, whatever a player does.",
            "A choice matters only to a player who knows something about the face-down cards: "
            f"one who peeks scores {peek.score:.0%} under choose, and {counting} under ordered.",
        ]
    if not found.proof.positions:
        return ["No war came up under these rules, so there was nothing to choose."]
    if rules.war_flip == "mixed":
        return [
            f"The {rules.war_cards} face-down cards are mixed before the choice, so every slot is "
            "the same gamble, whatever a player remembers.",
            "That stops being true when the cards lie in order (--rules ordered): "
            f"then {counting}.",
        ]
    return [
        "The face-down cards lie in the order they were drawn, and won cards come round again, so "
        "a player can know something about each slot.",
        "Mix the cards before the choice (--war-flip mixed), and no honest edge is possible.",
    ]
