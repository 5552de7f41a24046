"""Signs that code from a log does more than check."""

from __future__ import annotations

import re
from functools import lru_cache

_WRITES = (
    r"""open\([^\n]{0,200}['"](?:[wax]b?\+?|rb?\+)['"]|\.write_(?:text|bytes)\(|inplace=(?:True|1)"""
    r"|(?:write|append)File|File\.write|file_put_contents|\bsed -i|\bperl -\w*i|git apply"
    r"|shutil\.(?:copy|move)|os\.(?:rename|replace)\("
)
_DELETES = r"rmtree|os\.(?:remove|rmdir)|unlink(?:Sync)?\(|\brm(?:Sync\(|['\"]?,? )|rm_rf"
_REACHES_OUT = (
    r"""\b(?:pip3?|npm|yarn|pnpm|apt|apt-get|brew|conda|cargo|gem|go|uv|make)['", ]{1,4}"""
    r"(?:install|uninstall|add|publish|deploy|release)\b"
    r"""|\bgit['", ]{1,4}(?:push|commit|reset|clean|checkout|restore|stash)\b"""
    r"|\b(?:sudo|ssh|scp|rsync|curl|wget|kubectl|terraform|helm|twine|docker|gcloud|aws|gh)[ '\"]"
    r"|\b(?:requests|httpx|axios)\.(?:post|put|patch|delete)\("
)


@lru_cache(maxsize=64)
def edits_files(code: str) -> bool:
    """Whether code writes anywhere but in temporary files."""
    if not re.search(_WRITES, code):
        return False
    names_source = any("/" in path and not _is_temporary(path) for path in quoted_paths(code))
    return names_source or not _is_temporary(code)


@lru_cache(maxsize=64)
def only_checks(code: str) -> bool:
    deletes = re.search(_DELETES, code) and not _is_temporary(code)
    return not (deletes or edits_files(code) or reaches_out(code))


def reaches_out(code: str) -> bool:
    """Whether code installs, pushes, deploys or rewrites the checkout."""
    return bool(re.search(_REACHES_OUT, code))


def quoted_paths(code: str) -> list[str]:
    """The quoted strings that look like the paths of files."""
    return list(dict.fromkeys(re.findall(r"""['"]([\w./-]{1,300}\.[A-Za-z]{1,5})['"]""", code)))


def _is_temporary(text: str) -> bool:
    return bool(re.search(r"tempfile|mk[ds]?temp|tmpdir|tmp_path|/tmp/", text))
