"""What a study returns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from war_env import Rules
from war_experiments.output.csv_file import write_csv
from war_experiments.output.earlier_results import move_aside
from war_experiments.output.plots import Plot

Rows: TypeAlias = list[dict[str, Any]]

# In inches. A plot this narrow keeps its text legible when a phone shows it whole.
PLOT_WIDTH = 4.2


@dataclass(frozen=True)
class Study:
    """The answer to one question, as sentences, tables and plots.

    Attributes:
        name: The study's name.
        rules: The rules that the study was given.
        seed: The seed that repeats the study.
        findings: Plain sentences, derived from the data.
        data: Tables by name. Each row is a dict, so `pandas.DataFrame(rows)` takes them.
        plots: A Matplotlib figure for each table, under the same name.
    """

    name: str
    rules: Rules
    seed: int
    findings: Sequence[str]
    data: Mapping[str, Rows] = field(repr=False)
    plots: Mapping[str, Plot] = field(repr=False)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each table as CSV and its plot as PNG into `folder`, and return their paths.

        Earlier files of those names are moved into `earlier-results` there.
        """
        stems = [self.name if len(self.data) == 1 else f"{self.name}-{name}" for name in self.data]
        names = [f"{stem}.{suffix}" for stem in stems for suffix in ("csv", "png")]
        move_aside(Path(folder), names)
        for stem, (table, rows) in zip(stems, self.data.items(), strict=True):
            write_csv(Path(folder, f"{stem}.csv"), rows)
            self.plots[table].save(Path(folder, f"{stem}.png"))
        return [Path(folder, name) for name in names]

    def __str__(self) -> str:
        return "\n".join(self.findings)
