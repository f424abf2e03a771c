"""The small envs that a training is tried in, and the ledger of what they saw.

`designs` has the kinds of episode, `mixes` says which share a training, and `table` plays them.
`single_agent` and `multi_agent` put a table behind Gymnasium's and PettingZoo's interfaces.

A user's command may run in another Python, which lacks war-env. So each training gets a copy of
this folder on its path, under another name. Import only relatively here, use no library but NumPy,
Gymnasium and PettingZoo, and keep to what Python 3.9 runs.
"""
