"""Trajectories that are kept in the repository: our checkpoints and notes, and other tools'.

recorder.py writes checkpoints, and sharing.py turns them into notes. To read, sources.py brings
every kind of record into the form of a note, and refine.py splits each commit's step by those.
"""
