"""Training PPO with Stable-Baselines3, and judging what it learnt on fresh deals."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_agents import make_agent, model_agent, save_model
from war_env import Agent, Rules
from war_env.checks import whole_number
from war_env.extras import require
from war_env.files import check_writable
from war_env.rules import describe_rules
from war_env.seeds import as_seed, derive
from war_env.settings import Settings
from war_experiments import plots
from war_experiments.defaults import DEFAULT_MARGIN, DEFAULT_STEPS
from war_experiments.duels import AnyAgent, Plan, duel
from war_experiments.outputs import write_csv
from war_experiments.progress import Progress, no_progress, part_of
from war_experiments.results import AcrossSeeds, DuelResult, across_seeds

_ENVS, _ROLLOUT = 256, 32
_CURVE_POINTS, _CURVE_GAMES = 20, 4000


@dataclass(frozen=True)
class TrainedModel:
    """One seed's training."""

    seed: int
    path: Path
    curve: tuple[tuple[int, DuelResult], ...]
    """Steps trained, and a short duel at that point."""
    result: DuelResult
    """The final duel, on deals that neither training nor the curve used."""


@dataclass(frozen=True)
class Training:
    models: tuple[TrainedModel, ...]
    overall: DuelResult | AcrossSeeds
    """The one model's result, or the mean over the seeds."""
    curve_files: tuple[Path, Path]


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a training. The message says where its latest model is."""


def train(
    rules: Rules | str = "choose",
    out: str | os.PathLike[str] = "model.zip",
    *,
    steps: int = DEFAULT_STEPS,
    seed: int | None = None,
    seeds: int = 1,
    opponent: AnyAgent = "random",
    games: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress = no_progress,
    **keywords: Any,
) -> Training:
    """Train PPO against `opponent`, once for each of `seeds` seeds from `seed` on.

    `out` is a zip file, or a folder for `model.zip`; the learning curve goes beside it as PNG and
    CSV. `games` and `margin` are the final duel's, and `keywords` go to the environment.
    """
    settings = Settings.from_keywords(rules, {"reward_type": "cards", **keywords})
    steps, first = whole_number("steps", steps, 1), as_seed(seed)
    all_seeds = range(first, first + whole_number("seeds", seeds, 1, 1000))
    Plan.make(settings.rules, games, first, margin)  # A bad argument must not cost a training.
    base = Path(out) if Path(out).suffix.lower() == ".zip" else Path(out, "model.zip")
    paths = [base if seeds == 1 else base.with_stem(f"{base.stem}-seed{own}") for own in all_seeds]
    curve_files = base.with_suffix(".png"), base.with_suffix(".csv")
    for path in (*paths, *curve_files):
        check_writable(path)
        if path.exists() and not overwrite:
            raise FileExistsError(
                f"{path} exists; choose another --out, or give --force to replace it"
            )

    trainer = _Trainer(settings, make_agent(opponent), steps, margin, workers, curve_files)
    with _one_torch_thread():
        models = tuple(
            trainer.run(own, path, games, part_of(progress, index, seeds))
            for index, (own, path) in enumerate(zip(all_seeds, paths, strict=True))
        )
    results = [model.result for model in models]
    return Training(models, across_seeds(results) if seeds > 1 else results[0], curve_files)


@contextlib.contextmanager
def _one_torch_thread() -> Iterator[None]:
    """The networks are too small to gain from more, and a seed then gives the same model."""
    require("stable_baselines3", "train")
    torch = require("torch", "train")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Trainer:
    def __init__(
        self,
        settings: Settings,
        opponent: Agent,
        steps: int,
        margin: float,
        workers: int | None,
        curve_files: tuple[Path, Path],
    ) -> None:
        self.settings, self.opponent, self.steps = settings, opponent, steps
        self.margin, self.workers, self.curve_files = margin, workers, curve_files
        self.trained_on = (settings.rules, settings.observation_level, settings.step_unit)
        self.curves: dict[int, list[tuple[int, DuelResult]]] = {}

    def run(self, seed: int, path: Path, games: int | None, progress: Progress) -> TrainedModel:
        model = self._new_model(seed)
        curve = self.curves[seed] = [(0, self._judge(model, _CURVE_GAMES, seed, "curve", 0))]

        def report(*_: Any) -> bool:
            progress(0.9 * min(model.num_timesteps / self.steps, 1))
            return True

        try:
            for point in range(1, _CURVE_POINTS + 1):
                left = self.steps * point // _CURVE_POINTS - model.num_timesteps
                if left > 0:
                    model.learn(left, callback=report, reset_num_timesteps=False)
                    save_model(model, path, *self.trained_on)
                    judged = self._judge(model, _CURVE_GAMES, seed, "curve", point)
                    curve.append((model.num_timesteps, judged))
            result = self._judge(model, games, seed, "final", 0)
        except KeyboardInterrupt:
            save_model(model, path, *self.trained_on)
            raise TrainingInterrupted(
                f"the model after {model.num_timesteps:,} steps is in {path}"
            ) from None
        finally:
            self._write_curves()
        progress(1.0)
        return TrainedModel(seed, path, tuple(curve), result)

    def _new_model(self, seed: int) -> Any:
        from war_env.sb3 import WarVecEnv

        # The env's own random opponent is the same player, without a call into Python.
        opponent = None if self.opponent is make_agent("random") else self.opponent
        env = WarVecEnv(_ENVS, opponent=opponent, **vars(self.settings))
        return require("stable_baselines3", "train").PPO(
            "MlpPolicy",
            env,
            n_steps=_ROLLOUT,
            batch_size=1024,
            n_epochs=4,
            learning_rate=1e-3,
            # The cards of a war are paid at once, so later rewards would only add noise.
            gamma=0.5 if self.settings.reward_type == "cards" else 0.99,
            # SB3 seeds env i with seed + i, so neighbouring seeds would share their deals.
            seed=derive(seed, "training") % 2**31,
            device="cpu",
        )

    def _judge(self, model: Any, games: int | None, *purpose: Any) -> DuelResult:
        return duel(
            model_agent(model, *self.trained_on),
            self.opponent,
            self.settings.rules,
            games,
            derive(*purpose) % 2**32,
            self.margin,
            self.workers,
            peek_rate=self.settings.peek_rate,
        )

    def _write_curves(self) -> None:
        picture, table = self.curve_files
        rows = [
            {"seed": seed, "steps": steps, **result.figures()}
            for seed, curve in self.curves.items()
            for steps, result in curve
        ]
        write_csv(table, rows)
        plot_curves(self.curves, self.settings).save(picture)


def plot_curves(curves: dict[int, list[tuple[int, DuelResult]]], settings: Settings) -> plots.Plot:
    figure, (panel,) = plots.new_plot(7, 4.2)
    for index, (seed, curve) in enumerate(curves.items()):
        steps, colour = [steps for steps, _ in curve], plots.COLOURS[index % len(plots.COLOURS)]
        low, score, high = zip(*((r.low, r.score, r.high) for _, r in curve), strict=True)
        panel.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        panel.plot(steps, score, color=colour, marker=".", label=f"seed {seed}")
    first = next(iter(curves.values()))[0][1]
    panel.axhline(first.fair, color=plots.GREY, linestyle="--", linewidth=1, label="fair")
    panel.set_ylim(max(min(first.fair - 0.1, panel.get_ylim()[0]), 0), 1.01)
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.locator_params(axis="x", nbins=6)
    plots.in_percent(panel.yaxis)
    plots.label(
        panel,
        f"PPO under {describe_rules(settings.rules)}, observing {settings.observation_level}",
        "steps of training",
        f"score against {plots.literal(first.opponent)}, with 95% interval",
    )
    panel.legend(frameon=False, ncols=2)
    return figure
