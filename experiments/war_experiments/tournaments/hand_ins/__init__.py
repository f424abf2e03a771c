"""Reading a class's hand-ins. No student's code runs here.

`listing` lists a download's files. `layouts` decides how they are named, by the table in
`platforms`, and sorts them by `student`, with the `details` of each platform; `plain` does so where
no platform named them. `unpacking` gives each student a folder, and `choosing` finds the strategy
in it. `uses` tells which files a student's code needs. `download` does it all.
"""
