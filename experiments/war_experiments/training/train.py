"""Training a model for each seed, and evaluating each model on fresh deals."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_agents import make_agent, model_agent, save_model
from war_env import Rules
from war_env.settings import Settings
from war_env.support.checks import whole_number
from war_env.support.extras import require_installed
from war_env.support.files import check_writable
from war_env.support.seeds import as_seed, derive
from war_experiments.defaults import DEFAULT_MARGIN, DEFAULT_STEPS
from war_experiments.duels.duel import AnyAgent, duel
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import AcrossSeeds, DuelResult, across_seeds
from war_experiments.output.progress import Progress, no_progress, part_of
from war_experiments.training.learning_curve import Curves, write_curves
from war_experiments.training.ppo import new_ppo, one_torch_thread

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
    """The result of `train`.

    Attributes:
        models: For each seed, its `seed`, the `path` of its zip, its learning `curve` as pairs of
            steps and a short duel, and the `result` of its final duel.
        overall: The one model's result, or the mean over the seeds.
        curve_files: The learning curves' PNG and CSV files.
    """

    models: tuple[TrainedModel, ...]
    overall: DuelResult | AcrossSeeds
    curve_files: tuple[Path, Path]


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a training. The message gives the path of the latest model."""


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
    """Train Stable-Baselines3's PPO, save it, and score it in a duel on fresh deals.

    Args:
        rules: A `Rules`, or a preset's name.
        out: The model's zip file, or a folder for `model.zip`. The learning curve goes beside it,
            as PNG and CSV. With several seeds, each zip has its seed in its name.
        steps: Steps of training for each seed, rounded up to whole rollouts of 8,192.
        seed: The first seed; None for a new one.
        seeds: How many models to train, with consecutive seeds.
        opponent: The agent, function or name to train and duel against.
        games: Games in the final duel; None for enough to rule out the margin.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores for the duels; None for all. Training uses one.
        overwrite: Whether to replace existing files, which are otherwise an error.
        progress: Called with the share of the work that is done, from 0 to 1.
        **keywords: The env's `observation_level`, `step_unit`, `peek_rate` and `reward_type`
            (here `cards` by default), and any field of `Rules`.
    """
    settings = Settings.from_keywords(rules, {"reward_type": "cards", **keywords})
    steps, first = whole_number("steps", steps, 1), as_seed(seed)
    all_seeds = range(first, first + whole_number("seeds", seeds, 1, 1000))
    Plan.make(settings.rules, games, first, margin)  # Check the arguments before training.
    base = Path(out) if Path(out).suffix.lower() == ".zip" else Path(out, "model.zip")
    paths = [
        base if seeds == 1 else base.with_stem(f"{base.stem}-seed{each_seed}")
        for each_seed in all_seeds
    ]
    curve_files = base.with_suffix(".png"), base.with_suffix(".csv")
    for path in (*paths, *curve_files):
        check_writable(path)
        if path.exists() and not overwrite:
            raise FileExistsError(
                f"{path} exists; choose another --out, or give --force to replace it"
            )

    require_installed("stable_baselines3", "train")
    other = make_agent(opponent, seed=derive(first, "load"))
    curves: Curves = {}

    def evaluate(model: Any, games: int | None, *purpose: Any) -> DuelResult:
        return duel(
            model_agent(model),
            other,
            settings.rules,
            games,
            derive(*purpose) % 2**32,
            margin,
            workers,
            peek_rate=settings.peek_rate,
        )

    def train_one(seed: int, path: Path, progress: Progress) -> TrainedModel:
        model = new_ppo(settings, other, seed)
        curve = curves[seed] = [(0, evaluate(model, _CURVE_GAMES, seed, "curve", 0))]

        def report(*_: Any) -> bool:
            progress(0.9 * min(model.num_timesteps / steps, 1))
            return True

        try:
            for point in range(1, _CURVE_POINTS + 1):
                left = steps * point // _CURVE_POINTS - model.num_timesteps
                if left > 0:
                    model.learn(left, callback=report, reset_num_timesteps=False)
                    save_model(model, path)
                    result = evaluate(model, _CURVE_GAMES, seed, "curve", point)
                    curve.append((model.num_timesteps, result))
            result = evaluate(model, games, seed, "final", 0)
        except KeyboardInterrupt:
            save_model(model, path)
            raise TrainingInterrupted(
                f"the model after {model.num_timesteps:,} steps is in {path}"
            ) from None
        finally:
            try:
                write_curves(curves, settings, *curve_files)
            except OSError as error:  # The model and its score do not need the curves.
                warnings.warn(f"cannot write {error.filename}: {error.strerror}", stacklevel=1)
        progress(1.0)
        return TrainedModel(seed, path, tuple(curve), result)

    with one_torch_thread():
        models = tuple(
            train_one(each_seed, path, part_of(progress, index, seeds))
            for index, (each_seed, path) in enumerate(zip(all_seeds, paths, strict=True))
        )
    results = [model.result for model in models]
    return Training(models, across_seeds(results) if seeds > 1 else results[0], curve_files)
