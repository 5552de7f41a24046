"""Signs that text from a log holds a credential."""

from __future__ import annotations

import re

_SECRET_NAME = r"(?:token|secret|passw(?:or)?d|pass(?![a-z])|key|credential|auth(?!or)|cookie|dsn)"
_SECRET_VALUE = (
    r"://[^\s/:@]{0,200}:[^\s/@]{1,200}@|PRIVATE KEY-----|\bBearer [\w.-]{12}|\bAKIA[A-Z0-9]{16}"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|xox[abprs]-|hf_|AIza|eyJ)[\w-]{16}"
)


def is_credential(name: str, value: str) -> bool:
    return bool(re.search(rf"(?i){_SECRET_NAME}|(?:^|_)P(?:AT|WD?)$", name)) or holds_secret(value)


def holds_secret(text: str) -> bool:
    """Short values such as `password="x"` are the stuff of tests, and do not count."""
    long_value = r"(?=[\w/+-]{0,60}\d)[\w/+-]{20}"
    assigned = rf"""(?i:{_SECRET_NAME})\w{{0,20}}['"\]]{{0,2}} ?[=:] ?['"]?{long_value}"""
    option = rf"(?:^|\s)--(?:[a-z]+-){{0,3}}{_SECRET_NAME}[= ]\S"
    return bool(re.search(f"{_SECRET_VALUE}|{assigned}|{option}", text))
