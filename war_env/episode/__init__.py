"""The compiled half of the environments: steps, observations and rewards on top of the engine.

A *role* is a seat counted from an episode's own `seat`: role 0 sits there, role 1 to its left.
Nothing here checks its input, and none of it is public.
"""
