"""Finding bugs in a user's RL code. The module `audit` has the entry points.

Ask:   `checks/` has a file for each `question`, with its `decoy`s, its judgement and its words.
Run:   `engine` has `planning` pack the decoys into trials, and `trainings` watch a process for
       each, in a `workspace`. The process runs the user's command (`commands`) or functions
       (`pipelines/`) in `envs/`, which log to a ledger.
Judge: `choices` reads a ledger, `findings` says what each decoy showed, and `undecided` why one
       showed nothing. `sensitivity` measures the smallest edge that is learnt.
Show:  `result` is the `Audit`. `tables` writes it as text; `page` and `pictures` as HTML.
"""

import lazy_loader

# Released pickles look for this class here.
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"result": ["Audit"]})
