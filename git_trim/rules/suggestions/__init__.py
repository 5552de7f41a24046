"""Rules that only suggest."""

from git_trim.rules.rule import Rule

RULES: list[Rule] = []
