"""Turning runs in an environment into answers that can be trusted."""
