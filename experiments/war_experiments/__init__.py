from war_experiments.duels import duel
