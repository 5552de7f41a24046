"""The earlier names, for the rules that have not yet moved to the language modules."""

import re

from git_trim.languages import language_of
from git_trim.languages.base import Role

JUMP = re.compile(r"\s*(return|raise|throw|break|continue|goto|yield|exit|abort)\b")
PYTHON, GO, RUST, JAVA = map(language_of, ("a.py", "a.go", "a.rs", "a.java"))
__all__ = ["GO", "JAVA", "JUMP", "PYTHON", "RUST", "Role", "language_of"]
