"""Agents' logs. A plugin reads a log as events, and this package lays those over the real diff.

activity.py turns the events into edits and runs of checks, places.py finds the repository in their
paths, steps.py groups them, and attribution.py gives each changed line its step. align.py does it
all in that order. Nothing from a log is ever run here.
"""
