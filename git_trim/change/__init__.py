"""Cutting a diff into pieces, and building a tree from any set of them."""
