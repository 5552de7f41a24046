"""How the change came about: its steps, who wrote each line, and which checks were run.

The diff is the truth, and a trajectory only labels its lines. There are three sources, each finer
than the last: commits.py, checkpoints/ and logs/. reading.py combines them.
"""
