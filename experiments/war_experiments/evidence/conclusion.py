"""The result of `no_edge`, and the sentences that it supports."""

from dataclasses import dataclass
from typing import NamedTuple

from war_env import Rules
from war_experiments.duels.results import DuelResult
from war_experiments.evidence.proof import TRUST, Proof
from war_experiments.stats.verdicts import points, points_at_most


@dataclass(frozen=True)
class NoEdge:
    """The result of `no_edge`. The intervals of the rows and controls hold jointly at 95%.

    Attributes:
        rules: The rules that were played.
        seed: The seed that repeats the run. Each duel's seed is derived from it.
        margin: The largest edge that counts as none.
        rows: A duel against `random` for each honest baseline.
        controls: The duels of `peek` and `counter`, each under rules that give it an edge.
        proof: The bound on every strategy's edge.
        replays: For each row that contradicts the proof, the same duel on fresh deals.
    """

    rules: Rules
    seed: int
    margin: float
    rows: tuple[DuelResult, ...]
    controls: tuple[DuelResult, DuelResult]
    proof: Proof
    replays: tuple[DuelResult, ...] = ()

    @property
    def broken(self) -> bool:
        """Whether a war failed where the rules allow none to, or a duel twice showed an edge."""
        check_failed = self.proof.failures > 0 and self.rules.war_flip != "in_order"
        return check_failed or any(map(self.proof.rules_out, self.replays))

    def conclusion(self) -> list[str]:
        """Sentences on the bound, the duels, the reason for the result, and its limits."""
        if self.broken:
            return [f"Something is broken: {_fault(self)}. Trust nothing else in this run."]
        sentences = [str(self.proof)]
        if self.proof.bound < 0.5:
            sentences.append(f"{TRUST} The duels are independent evidence.")
        sentences += [_finding(self), *_reasons(self)]
        if failed := failed_controls(self):
            sentences.append(
                f"Take care: {_join_names(failed)} showed no clear edge as a control, "
                "so this run does not show that the test can see one."
            )
        return sentences


class Answer(NamedTuple):
    """Whether the choice matters, in the fewest words, and why, in words that need no glossary."""

    verdict: str
    reason: str


def answer(found: NoEdge) -> Answer:
    """Where there is a choice, only the bound can support a no."""
    rules, proof = found.rules, found.proof
    cannot_tell = "This run cannot tell."
    if found.broken:
        return Answer(
            cannot_tell,
            "It found something that the rules do not allow, so the program is broken. "
            "Trust nothing else on this page.",
        )
    if not rules.has_choice:
        laid = (
            "only one card face down"
            if rules.war_cards == 1
            else f"{rules.war_cards} cards face down and always turns up the last"
        )
        return Answer(
            "No.",
            f"Under these rules there is nothing to choose. After a tie, a player lays {laid}.",
        )
    if not proof.positions:
        return Answer(cannot_tell, "A player chooses only after a tie, and our check met no tie.")

    choice = (
        f"After a tie, a player lays {rules.war_cards} cards face down and picks one to turn up."
    )
    if rules.war_flip == "mixed":
        why = (
            f"{choice} The cards are mixed first, so every pick is the same gamble, whatever the "
            "player remembers."
        )
    else:
        why = (
            f"{choice} The cards are not mixed, but a tie in which the pick could matter "
            f"{'hardly ever' if proof.failures else 'never'} came up in the games that we checked."
        )
    if proof.bound <= found.margin:
        return Answer("No.", why)

    unmixed = f"{choice} The cards are not mixed, so a player may know which card is where."
    if edges := [row for row in _latest_rows(found) if not row.low <= row.fair <= row.high]:
        largest = max(edges, key=lambda row: abs(row.score - row.fair))
        return Answer(
            "Under these rules, yes.",
            f"{unmixed} One way of picking scored {largest.score:.2%}, where picking at random "
            f"scores {100 * largest.fair:.4g}%.",
        )
    if not proof.holds:
        return Answer(
            cannot_tell,
            f"{unmixed} Yet no way of picking that we tried did clearly better or worse than "
            "picking at random.",
        )
    too_few = f"{why} We checked too few games to say more."
    if proof.bound < 0.5:
        return Answer(
            f"Not by more than {points_at_most(proof.bound)}.",
            f"{too_few} A point is one game in a hundred.",
        )
    return Answer(cannot_tell, too_few)


def failed_controls(found: NoEdge) -> list[str]:
    """The controls that should have shown an edge, and did not."""
    return [row.agent for row in found.controls if row.verdict != "better"]


def _latest_rows(found: NoEdge) -> list[DuelResult]:
    """The rows, each replaced by its replay if it has one."""
    replayed = {replay.agent: replay for replay in found.replays}
    return [replayed.get(row.agent, row) for row in found.rows]


def _fault(found: NoEdge) -> str:
    proof = found.proof
    for replay in filter(proof.rules_out, found.replays):
        first = next(row for row in found.rows if row.agent == replay.agent)
        return (
            f"{replay.agent} scored {first.score:.2%}, and {replay.score:.2%} on fresh deals, "
            f"where {replay.fair:.1%} is fair and the check of the wars finds no cause for that"
        )
    return (
        f"under these rules no choice can matter, but in {proof.failed_games:,} of "
        f"{proof.games:,} games the engine had a war in which one could"
    )


def _join_names(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _finding(found: NoEdge) -> str:
    replayed = {replay.agent: replay for replay in found.replays}
    alarms = "".join(
        f"{row.agent}'s {row.score:.2%} was at odds with the check, but that did not repeat: on "
        f"fresh deals its interval was {again.low:.2%} to {again.high:.2%}. "
        for row in found.rows
        if (again := replayed.get(row.agent))
    )
    return alarms + _summarize_rows(_latest_rows(found), found.margin)


def _summarize_rows(rows: list[DuelResult], margin: float) -> str:
    undecided = [row for row in rows if row.verdict == "undecided"]
    sentences = []
    if edges := [row for row in rows if row.verdict in ("better", "worse")]:
        largest = max(edges, key=lambda row: abs(row.score - row.fair))
        sentences.append(
            f"There are edges under these rules: {largest.agent} scores {largest.score:.1%} where "
            f"{largest.fair:.1%} is fair."
        )
    if stuck := [row for row in undecided if row.games_to_settle is None]:
        sentences.append(
            f"The duels give no verdict for {len(stuck)} of the {len(rows)} strategies."
        )
        sentences += max(stuck, key=lambda row: row.unfinished).caveats()
    if sentences:
        return " ".join(sentences)
    if undecided:
        needed = max(row.games_to_settle or 0 for row in undecided)
        return (
            f"The duels are too short to rule out an edge of {points(margin)} for "
            f"{len(undecided)} of the {len(rows)} strategies; about {needed:,} games each "
            "would settle it."
        )
    sentence = f"The {len(rows)} strategies that played have no edge beyond ±{points(margin)}."
    if real := [row.agent for row in rows if not row.low <= row.fair <= row.high]:
        sentence += f" For {_join_names(real)} the edge is real, and below the margin."
    return sentence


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
        return []
    if rules.war_flip == "mixed":
        return [
            f"The {rules.war_cards} face-down cards are mixed before the choice, so every slot is "
            "the same gamble, whatever a player remembers.",
            "That stops being true when they lie in order. How much can then be won depends on the "
            "pickup too: if won cards go under the pile in a fixed order, the winner's first "
            f"(--rules ordered), {counting}.",
        ]
    return [
        "The face-down cards lie in the order they were drawn, and won cards come round again, so "
        "a player can know something about each slot.",
        "Mix the cards before the choice (--war-flip mixed), and no honest edge is possible.",
    ]
