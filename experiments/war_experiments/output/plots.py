"""What all plots share. Figures are made without pyplot, so no window or global state is used."""

import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from numpy.typing import NDArray

from war_env import __version__
from war_env.support.files import write_atomically
from war_experiments.output import FORMAT
from war_experiments.output.names import printable

# Distinguishable with any kind of colour vision (Okabe and Ito's palette).
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER = COLOURS
GREY = "#5f6670"


class Plot(Figure):
    """A figure that a notebook shows, whether or not pyplot is loaded."""

    def png(self) -> bytes:
        content = io.BytesIO()
        software = f"war-env {__version__}, format {FORMAT}"
        self.savefig(content, format="png", metadata={"Software": software})
        return content.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.png())

    def _repr_png_(self) -> bytes:
        return self.png()


def new_plot(
    width: float, height: float, rows: int = 1, columns: int = 1
) -> tuple[Plot, list[Axes]]:
    """A figure of this size in inches, and its panels row by row."""
    figure = Plot(figsize=(width, height), dpi=120, layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def label(panel: Axes, title: str, x: str = "", y: str = "") -> None:
    panel.set_title(title, loc="left", fontweight="bold", fontsize=11)
    panel.set_xlabel(x)
    panel.set_ylabel(y)


def in_percent(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(_percent))


def _percent(share: float, position: int) -> str:
    """Not a lambda, so that a `Study` can be pickled with its plots."""
    return f"{100 * share:.6g}%"


def safe_label(name: str) -> str:
    """A user's name as a label: short, and never read as mathematics."""
    text = printable(name)
    return whole_label(text if len(text) <= 32 else "…" + text[-31:])


def whole_label(name: str) -> str:
    """A user's name as a label, for a plot that makes room for it."""
    return printable(name).replace("$", r"\$")


def score_map(
    panel: Axes,
    cells: NDArray[np.float64],
    fair: float,
    rows: Sequence[str],
    columns: Sequence[str],
    labelled: bool = True,
) -> None:
    """Colour `cells`, [rows, columns, (score, low, high)], on a fixed scale that is white at fair.

    The scale does not stretch to the data, so noise never looks like an edge.
    """
    scale = TwoSlopeNorm(vmin=0, vcenter=fair, vmax=1)
    panel.imshow(cells[..., 0], cmap="RdBu", norm=scale, aspect="auto")
    panel.set_yticks(range(len(rows)), rows)
    panel.set_xticks(range(len(columns)), columns, rotation=35, ha="right", rotation_mode="anchor")
    panel.spines[:].set_visible(False)
    panel.tick_params(length=0)
    if not labelled:
        return
    for row, column in np.argwhere(~np.isnan(cells[..., 0])):
        score, low, high = cells[row, column]
        sure, dark = not low <= fair <= high, abs(scale(score) - 0.5) > 0.3
        style = {"fontweight": "bold" if sure else "normal", "fontsize": 9}
        colour = "white" if dark else "black" if sure else GREY
        panel.text(column, row, f"{100 * score:.1f}", style, color=colour, ha="center", va="center")


def interval_rows(panel: Axes, cells: NDArray[np.float64], fair: float) -> None:
    """Draw `cells`, [rows, (score, low, high)], from the top down, around a dashed fair line."""
    score, low, high = cells.T
    panel.errorbar(score, range(len(cells)), xerr=[score - low, high - score], fmt="o", color=BLUE)
    panel.axvline(fair, color=GREY, linestyle="--", linewidth=1)
    panel.set(ylim=(len(cells) - 0.5, -0.5), yticks=[])
    in_percent(panel.xaxis)
