"""Moved to git_trim.shell."""

from git_trim.shell import START as START
from git_trim.shell import SimpleCommand as SimpleCommand
from git_trim.shell import Word as Word
from git_trim.shell import locate as locate
from git_trim.shell import simple_commands as simple_commands
