"""Compiling everything ahead of time: `python -m war_env.precompile`."""

from war_env.agent import as_agent
from war_env.engine.compiler.interpreter import stop_interpreting
from war_env.game import SingleGame
from war_env.match import play_deals
from war_env.rules import Rules
from war_env.settings import Settings
from war_env.simulation import first_hands, play_game
from war_env.symmetry import check_games


def compile_all() -> None:
    """Call every kernel once, so that each is compiled, or loaded from the cache."""
    stop_interpreting()
    rules, agent = Rules(), as_agent(lambda view: 0)
    SingleGame(rules, [agent, None], seed=0).skip_to_the_end()
    play_deals(agent, agent, rules, 0, range(1))
    check_games(Settings(rules), 0, range(1))
    play_game(rules, seed=0)
    first_hands(rules, 0, range(1))


if __name__ == "__main__":
    compile_all()
