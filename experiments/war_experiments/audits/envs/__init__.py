"""The decoy envs, which run in the processes of a training.

`episodes` describes a trial, `layout` fits it into an env's spaces, and `episode_runner` plays it
and logs to the `ledger`. `gymnasium_env`, `gym_env` and `pettingzoo_env` add each library's API.
`startup` runs as each process starts, and has `registries` put the decoys in place.

A user's command may run in another Python, which lacks war-env. So each training gets a copy of
this folder on its path, under another name. Import only relatively here, use no library but NumPy
and the one whose API a module adds, and keep to Python 3.9.
"""
