"""Work that runs in a process of its own, under eyeset's Python or a peer's.

A program is a function that sets up, and returns the work: a function that gives a tuple of
arrays for each piece that it does.
"""
