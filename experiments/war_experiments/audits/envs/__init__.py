"""The audit's small envs, and the `ledger` to which they log.

`episode_specs` defines the kinds of episode, `trial_specs` groups them into trials, and
`episode_runner` plays them. `single_agent` and `multi_agent` add the Gymnasium and PettingZoo APIs.
`startup` registers the env in each process of a training.

A user's command may run in another Python, which lacks war-env. So each training gets a copy of
this folder on its path, under another name. Import only relatively here, use no library but NumPy,
Gymnasium and PettingZoo, and keep to Python 3.9.
"""
