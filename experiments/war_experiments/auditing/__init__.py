"""The machinery of `audit`.

`trials` lists the envs that a pipeline is tried in, and `envs` makes them. `hosts` starts the
processes in which `host` loads the `pipeline` and `gathering` runs it. What comes back is
`evidence`, which `learning`, `claims`, `critic` and `deals` turn into checks.
"""
