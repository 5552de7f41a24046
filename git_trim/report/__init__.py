"""A result, worded for people and programs."""
