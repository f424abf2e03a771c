"""The audit of functions, which adds trials in War itself and checks of `evaluate` and `value`.

`trials` lists the envs that a pipeline trains in, and `toy_envs` and `logged_war` make them.
`processes` starts a process for each trial, in which `run_trial` calls the user's `pipeline`.
`checks` judges the results, with `learning`, `claims`, `deals` and `critic`.
"""
