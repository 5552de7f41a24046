"""Cutting a diff into pieces, and building a tree from any set of them.

Start at `cutting.cut_change`. It returns a `building.Change`, which holds the pieces (`model`),
says what must go together (`needs`), and builds the tree that lacks any of them.
"""
