"""Finding bugs in a user's RL code. The module `audit` has the entry points.

Run:   `trainings` starts a process for each trial, in a `workspace`. The process runs the user's
       command (`commands`) or functions (`pipelines/`) in `envs/`, which log to a ledger.
Judge: `findings` turns the ledgers into the checks of `records`, with `choices`, `judging` and
       `decoys`, `deals` and `crashes`. `sensitivity` measures the smallest edge that is learnt.
Show:  `tables` writes text; `page` and `pictures` write HTML.
"""

import lazy_loader

# Released pickles look for this class here.
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"audit": ["Audit"]})
