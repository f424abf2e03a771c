"""All compiled code on top of the engine: steps, observations, rewards and the card counter.

Python calls only the `for_*` modules.
A *role* is a seat counted from an episode's own `seat`: role 0 sits there, role 1 to its left.
Nothing here checks its input, and none of it is public.
"""
