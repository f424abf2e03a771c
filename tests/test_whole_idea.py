"""examples/whole_idea.py stands alone, and plays the game that the engine plays."""

import ast
import math
import random
import runpy
import sys

import pytest

from helpers import DOCS, run_python
from war_env import Rules, play_game
from war_experiments import duel

FILE = DOCS.parent / "examples" / "whole_idea.py"


def test_it_imports_only_pythons_own_modules():
    nodes = list(ast.walk(ast.parse(FILE.read_text("utf-8"))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


def test_without_chance_its_games_end_as_the_engines_do():
    example, rng = runpy.run_path(FILE), random.Random(1)
    rules = Rules.preset("ordered", war_flip="last")
    last_card, compared = (lambda expected: len(expected) - 1), 0
    for _ in range(200):
        ranks = rng.sample([rank for rank in range(2, 7) for _ in range(4)], 20)
        game = play_game(rules, hands=[ranks[:10], ranks[10:]])
        if game.winner is None:
            continue
        piles = [example["deque"](map(example["Card"], hand)) for hand in (ranks[:10], ranks[10:])]
        for _ in range(game.battles):
            example["battle"]([last_card] * 2, piles, mixed=False)
        assert [[card.rank for card in pile] for pile in piles] == list(map(list, game.piles))
        compared += 1
    assert compared > 150


@pytest.mark.slow
def test_the_scores_that_it_prints_are_the_engines():
    rows = run_python(FILE, PYTHONIOENCODING="utf-8").splitlines()[1:]
    assert len(rows) == 4
    for row in rows:
        *cards, player, printed = row.split()
        rules = Rules.preset("ordered", war_flip="mixed" if cards == ["mixed"] else "in_order")
        engines = duel({"blind": "random"}.get(player, player), "random", rules, 100_000, 1).score
        noise = math.sqrt(engines * (1 - engines) / 2000)
        assert abs(float(printed.rstrip("%")) / 100 - engines) < 3 * noise, row
