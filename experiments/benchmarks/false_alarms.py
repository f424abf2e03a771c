"""How often the audit calls a sound learner faulty: 20 learners, most of them poorly tuned."""

import collections

import typer
from planted_bugs import audit_in_process
from scipy.stats import binomtest

SOUND = (
    "--learner PG",
    "--learner PG --interface Parallel --team-reward",
    "--learner PG --interface AEC",
    "--learner PG --interface single --frames 3",
    "--learner PG --interface single --trace 1",
    # Slow critics, which start from random values.
    "--learner PG --interface single --critic-rate 0.02 --trace 0.95 --initial-noise 0.3",
    "--learner PG --interface single --critic-rate 0.005 --trace 0.95 --initial-noise 0.1",
    "--learner PG --interface single --critic-rate 0.03 --trace 0.3 --initial-noise 0.3",
    # Short trainings.
    "--learner PG --steps 5000",
    "--learner Q --steps 5000 --initial-noise 0.3",
    "--learner Q --interface single --rate 0 --initial-noise 0.3",
    # Low discounts.
    "--learner PG --interface AEC --gamma 0.4",
    "--learner PG --interface single --gamma 0.1",
    "--learner Q --interface single --gamma 0.25",
    # Q-learners that explore much, or little.
    "--learner Q",
    "--learner Q --interface single --epsilon 0.5 --n-step 1 --initial-noise 0.3",
    "--learner Q --interface single --epsilon 0.01 --n-step 1 --rate 0.1 --initial-noise 0.3",
    "--learner Q --interface Parallel --epsilon 0.3",
    "--learner Q --interface AEC --epsilon 0.2 --initial-noise 0.3",
    "--learner Q --interface single --frames 3 --epsilon 0.3",
)


def main(seeds: int = 5, first_seed: int = 1) -> None:
    verdicts = collections.Counter[str]()
    for index, arguments in enumerate(SOUND):
        first = first_seed + 1000 * index  # So that no two learners start from the same weights.
        audits = [
            audit_in_process(arguments.split(), "War", seed) for seed in range(first, first + seeds)
        ]
        counts = collections.Counter(result.verdict for result in audits)
        verdicts.update(counts)
        print(f"{arguments}: {dict(counts)}", flush=True)
        for result in audits:
            if result.verdict == "faulty":
                print(f"Seed {result.seed}: {result}")
    audited = verdicts.total()
    most = binomtest(verdicts["faulty"], audited, alternative="less").proportion_ci().high
    print(f"Of {audited} audits: {dict(verdicts)}. At 95%, at most {most:.1%} are called faulty.")


if __name__ == "__main__":
    typer.run(main)
