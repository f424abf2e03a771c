"""The command that trains."""

from pathlib import Path
from typing import Annotated

import typer

import war_experiments
from war_env.rules import describe_rules
from war_experiments.cli import options
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import progress_bar, show
from war_experiments.defaults import DEFAULT_MARGIN, DEFAULT_STEPS
from war_experiments.output.json_object import json_text


def train(
    flags: RuleFlags,
    observation_level: Annotated[str, typer.Option(help="table, memory or peek.")] = "table",
    step_unit: Annotated[str, typer.Option(help="war or flip.")] = "war",
    reward_type: Annotated[str, typer.Option(help="The reward: cards or win.")] = "cards",
    opponent: Annotated[str, typer.Option(help="The agent to train and duel against.")] = "random",
    steps: Annotated[int, typer.Option(help="Steps of training for each seed.")] = DEFAULT_STEPS,
    seeds: Annotated[int, typer.Option(help="Models to train, with seeds from --seed on.")] = 1,
    out: Annotated[
        Path, typer.Option(help="The model's zip file, or a folder; the curve goes beside it.")
    ] = Path("model.zip"),
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
    peek_rate: options.PeekRate = 1.0,
    games: options.Games = None,
    seed: options.Seed = None,
    margin: options.Margin = DEFAULT_MARGIN,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Train PPO with Stable-Baselines3, then duel it on fresh deals."""
    from war_experiments.cli.tables import score_table

    rules = flags.rules()
    with progress_bar("Training") as progress:
        done = war_experiments.train(
            rules,
            out,
            steps=steps,
            seed=seed,
            seeds=seeds,
            opponent=opponent,
            games=games,
            margin=margin,
            workers=workers,
            overwrite=force,
            progress=progress,
            observation_level=observation_level,
            step_unit=step_unit,
            reward_type=reward_type,
            peek_rate=peek_rate,
        )
    if json:
        rows = [{"seed": m.seed, "model": str(m.path), **m.result.figures()} for m in done.models]
        extra = {"rows": rows, "peek_rate": peek_rate, "caveats": done.overall.caveats()}
        return print(json_text(rules, done.models[0].seed, **done.overall.figures(), **extra))
    trained = done.models[0].curve[-1][0]  # Steps come in whole rollouts.
    rate = f" at peek_rate={peek_rate:g}" if peek_rate != 1 else ""
    table = [(f"seed {model.seed}", model.result) for model in done.models]
    files = [*(model.path for model in done.models), *filter(Path.exists, done.curve_files)]
    show(
        [
            f"PPO after {trained:,} steps under {describe_rules(rules)}, observing "
            f"{observation_level}{rate}: {done.models[0].result.games:,} fresh games against "
            f"{opponent}.",
            "",
            *score_table("model", [*table, ("all", done.overall)] if seeds > 1 else table),
            "",
            *done.overall.caveats(),
            f"Wrote {', '.join(map(str, files))}.",
        ]
    )
