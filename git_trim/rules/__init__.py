"""Reasons, visible without a test run, to protect a piece or to suspect it."""
