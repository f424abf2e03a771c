"""Reading a class's hand-ins. No student's code runs here.

`download` runs the steps in order. `listing` lists the files. `layouts` detects the layout and
groups the files by student, using `platforms`, `details` and `plain`. `unpacking` gives each
student a folder, `choosing` finds the strategy in it, and `uses` finds the files that it needs.
"""
