"""What only an audit of functions has: War itself, and checks of `evaluate` and `value`.

`trials` lists the envs that a pipeline is tried in, and `stand_ins` and `noted_war` make them.
`processes` starts a process for each, in which `gathering` runs the user's `pipeline`. `checks`
turns what comes back into checks, with `learning`, `claims` and `critic`.
"""
