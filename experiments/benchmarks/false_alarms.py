"""How often the audit calls a sound learner faulty, or cannot tell."""

import collections
import contextlib
import sys
import tempfile

import sound_learners
import typer
from scipy.stats import binomtest

from war_experiments import audit_command


def main(seeds: int = 5, only: str = "", workers: int | None = None) -> None:
    """`only` is a part of the names of the learners to audit."""
    verdicts = collections.Counter[str]()
    for index, name in enumerate(sound_learners.LEARNERS):
        if only not in name:
            continue
        command = [sys.executable, sound_learners.__file__, name, "{seed}"]
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            audits = [
                audit_command(command, seed=1000 * index + seed, workers=workers, in_place=True)
                for seed in range(seeds)
            ]
        counts = collections.Counter(result.verdict for result in audits)
        verdicts.update(counts)
        print(f"{name}: {dict(counts)}", flush=True)
        for result in audits:
            if result.verdict != "sound":
                print(f"    Seed {result.seed}: {result.conclusion()}", flush=True)
    audited = verdicts.total()
    most = binomtest(verdicts["faulty"], audited, alternative="less").proportion_ci().high
    print(f"Of {audited} audits: {dict(verdicts)}. At 95%, at most {most:.1%} are called faulty.")


if __name__ == "__main__":
    typer.run(main)
