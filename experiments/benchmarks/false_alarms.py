"""How often the audit fails a sound pipeline: audits of it with the seeds 1, 2, 3 and so on."""

import collections
from pathlib import Path

import typer
from scipy.stats import binomtest

from war_experiments import audit

SOUND = Path(__file__).with_name("numpy_pipeline.py")


def main(
    pipeline: Path = SOUND,
    audits: int = 100,
    workers: int | None = None,
) -> None:
    failed, others = 0, collections.Counter[str]()
    for seed in range(1, audits + 1):
        done = audit(pipeline, seed=seed, workers=workers)
        failed += not done.passed
        others.update(f"{own.name} {own.status}" for own in done.checks if own.status != "pass")
        print(f"seed {seed}: {done.conclusion()}", flush=True)
    most = binomtest(failed, audits, alternative="less").proportion_ci().high
    print(f"{failed} of {audits} audits failed; at 95%, the rate is at most {most:.1%}.")
    print(f"Checks that did not pass: {dict(others) or 'none'}.")


if __name__ == "__main__":
    typer.run(main)
