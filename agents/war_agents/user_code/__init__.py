"""The one way to run users' code: whole, alone in a process, and in its own folder.

- Loading: `program` describes the code, which `source` reads. `loader` runs it, or `notebook_shell`
  if it is a notebook. `hand_in_path` gives a hand-in's own modules priority.
- Playing: `process_agent` makes a child process look like any other agent, and `hosting` is the
  child's side. `limits` caps the child's resources, and `usage` records what it used.
  `replica` restrains the further processes that let a duel use several workers.
- Processes: `child` sends the calls that `serving` answers. `fork_server` or `process_group` starts
  the child, and `descendants` finds the processes that the child starts.
- Files: `folders` makes working copies, and `copy_on_write` protects the files around them.
- Seeding: `entropy` and `state` make a child reproducible; `generators` does so in the caller.
- Changes: `fingerprint` detects a changed agent, with `digests`, `imports` and `opened_files`.

`war_env.failures` turns exceptions into messages. This is not a sandbox: it guards against
accidents, and the code runs with the user's rights.
"""
