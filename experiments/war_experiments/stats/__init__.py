"""Statistics: tallies of games, intervals and verdicts. Nothing here plays a game."""
