"""What an audit found, and its verdict."""

import dataclasses
import os
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from war_experiments.audits.checks import QUESTIONS
from war_experiments.audits.choices import Curve
from war_experiments.audits.records import Check
from war_experiments.audits.sensitivity import Rung, smallest_found
from war_experiments.audits.tables import finding_lines
from war_experiments.output.earlier_results import write_result

_NEVER_LOOKED_FOR = (
    "a slip in the loss that still lets it learn, such as a wrong clip, a missing discount or no "
    "bootstrap at a rollout's end",
    "the script's own cap on an episode's length",
    "masks, agents that leave early, and bugs that need long episodes or a full buffer",
)


@dataclass(frozen=True)
class Audit:
    """What an audit found. Print it to read it.

    Attributes:
        pipeline: The command, or the name of the file or of the function `train`.
        seed: The seed that all the trainings' seeds came from.
        trainings: The number of trainings.
        checks: Every `Check`, whatever its status.
        ladder: With `sensitivity`, a rung for each `peek_rate`: the edge `planted`, the edge
            `recovered` with its 95% interval from `low` to `high`, and whether it was `found`.
        interface: The API that the code trains through: "Gymnasium", "Gym", "Parallel" or "AEC".
        curves: For each `trial`, `design` (kind of choice) and `player`, the `share` of sound
            choices at the end of training, and `over_training`.
        spaces: Those of the env, such as "4 floats and 2 actions".
        steps: The steps in decoys that the verdict rests on, in all trainings together.
        problem: Why the code could not run; empty if it could.
        line: The script's own line at which that problem arose.
        output: The last lines that it printed then.
    """

    pipeline: str
    seed: int
    trainings: int
    checks: tuple[Check, ...]
    ladder: tuple[Rung, ...] = ()
    interface: str = "Gymnasium"
    curves: tuple[Curve, ...] = ()
    spaces: str = ""
    steps: int = 0
    problem: str = ""
    line: str = ""
    output: str = ""

    @property
    def verdict(self) -> Literal["sound", "faulty", "inconclusive", "could not run"]:
        """`faulty` if a check failed, `sound` if all that apply passed, else `inconclusive`."""
        if self.problem:
            return "could not run"
        if not self.passed:
            return "faulty"
        # Without curves, nothing shows that the code learns at all.
        return "sound" if self.curves and not self._undecided() else "inconclusive"

    @property
    def passed(self) -> bool:
        """Whether it ran and no check failed. Learning nothing passes too: see `verdict`."""
        return not self.problem and all(check.status != "fail" for check in self.checks)

    @property
    def smallest_edge(self) -> float | None:
        """The smallest edge that was found along with all larger edges, or None."""
        rung = smallest_found(self.ladder)
        return rung.planted if rung else None

    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        return " ".join([f"{self.verdict.capitalize()}.", *self.explanation()])

    def explanation(self) -> list[str]:
        """The paragraphs that follow the verdict."""
        if self.problem:
            where = [f"The script's own line is {self.line}"] if self.line else []
            return [f"{self.problem[0].upper()}{self.problem[1:]}.", *where]
        if not self.passed:
            failed = [check.name for check in self.checks if check.status == "fail"]
            return [f"The audit failed on {', '.join(failed)}."]
        if undecided := self._undecided():
            count = f"No check failed, but {len(undecided)} of {len(self.checks)} could not tell."
            return [count, *_main_reason(undecided)]
        if not self.curves:
            return ["No check failed, but no decoy was trained, so nothing shows that it learns."]
        return self._coverage()

    def _coverage(self) -> list[str]:
        faults = {question.name: question.fault for question in QUESTIONS}
        passed = [check.name for check in self.checks if check.status == "pass"]
        absent = [faults[name] for name in passed if name in faults]
        if further := [name for name in passed if name not in faults]:
            absent.append(f"the faults behind {', '.join(further)}")
        unchecked = [
            faults.get(check.name, check.name) + (" (waived)" if check.waived else "")
            for check in self.checks
            if not check.applies
        ]
        return [
            f"It passed the {len(passed)} checks that apply to it.",
            f"Looked for, and not found: {'; '.join(absent)}.",
            f"Not looked for: {'; '.join([*unchecked, *_NEVER_LOOKED_FOR])}.",
        ]

    def scope(self) -> str:
        """What was trained, in a few words."""
        if not self.spaces:
            return f"{self.trainings} trainings through {self.interface}"
        return (
            f"{self.trainings} trainings through {self.interface}, with {self.steps:,} steps in "
            f"decoys of {self.spaces}"
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the audit to `path`, as one HTML page. An earlier file there is moved aside."""
        from war_experiments.audits.page import audit_page

        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        fields |= {
            "verdict": self.verdict,
            "explanation": self.explanation(),
            "scope": self.scope(),
        }
        write_result(path, audit_page(**fields))

    def _undecided(self) -> list[Check]:
        return [check for check in self.checks if check.status == "skipped" and check.applies]

    def __str__(self) -> str:
        conclusion = self.conclusion()
        findings = finding_lines(self.checks, self.ladder, conclusion, self.output, width=100)
        return "\n".join(str(line).rstrip() for line in [conclusion, *findings])


def _main_reason(undecided: list[Check]) -> list[str]:
    """A training that was cut short, or else the reason with the commonest remedy."""
    remedies = Counter(check.remedy for check in undecided if check.remedy)
    main = max(undecided, key=lambda check: (check.name == "runs", remedies[check.remedy]))
    return [text for text in (main.cause, main.remedy) if text]
