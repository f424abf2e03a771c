"""The rules of War as compiled functions. Nothing here knows of RL, statistics or drawing.

Read `battle.py` beside docs/rules.md. Nothing here checks its input, and none of it is public.
"""
