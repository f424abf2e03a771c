"""The machinery of `audit` and `audit_command`.

`envs/` has the small envs, which note what they see in a ledger. `trainings` runs a process for
each, with a `workspace` through which it finds its env: a user's command from `commands`, or their
functions from `pipelines/`. `choices` reads the ledgers, and `judging` makes a check of each of the
`decoys`; `deals` and `crashes` make the others. `page` and `pictures` show them.
"""

import lazy_loader

# Released pickles look for these classes here.
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"audit": ["Audit"]})
