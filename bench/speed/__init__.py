"""Test runs, wall time and memory, beside slopcut."""
