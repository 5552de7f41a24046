"""Trimming many trajectories or branches, each in a process of its own."""
