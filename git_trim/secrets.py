"""Masking secrets in whatever leaves the user's terminal. No other module masks.

A secret is found in two ways. Its value may be known: from a test command, from a variable of this
process, or from a file that git ignores. Or the text shows it by its shape: a password in a URL,
`API_KEY=...`, `--password ...`, or a token with a well-known prefix.

Patches are never masked, as they must still apply. They hold only what the branch itself holds.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from urllib.parse import unquote

from git_trim.errors import TrimError
from git_trim.git.command import Git
from git_trim.result import Result

MASK = "***"

_SHORTEST_VALUE = 4
_LARGEST_FILE_BYTES = 64 << 10
_MOST_FILES_IN_A_FOLDER = 100

_SECRET_NAME = re.compile(
    r"(?i)(token|secret|passw(or)?d|passphrase|credential|cookie|(api|access|private)key)s?(?![a-z])"
    r"|(?<![a-z])(pass|pwd?|pat|key|auth|authorization|dsn|salt|webhook)(?![a-z])"
    r"|(?-i:[a-z]Key(?![a-z]))"
)
# These say where a secret is, or something about it.
_HARMLESS_NAME = re.compile(
    r"(?i)(OLD)?PWD|.*[_-](file|path|dir|sock|name|type|length|size|count|enabled|env|stdin)"
)
# The facts of a CI job and of a desktop session look random, and are no secrets.
_PUBLIC_VARIABLE = re.compile(r"(GITHUB|RUNNER|CI|GIT|PRE_COMMIT|XDG|LC|TERM|CONDA)_\w+|HOSTNAME")
_COMMIT_ID = re.compile(r"[0-9a-f]{40}")
_PLAIN_VALUE = re.compile(r"(?i)true|false|none|null|yes|no|on|off|value|\d{0,3}|[*.]+|\$.*")
_SECRET_FILE = re.compile(
    r"(?i)\.env(\..+)?|.+\.env|\.envrc|\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx|jks|keystore|tfvars|tfstate)"
    r"|(.*[._-])?(credentials?|secrets?|service[_-]?account)([._-].*)?\.(json|ya?ml|toml|ini|txt)"
    r"|\.?(credentials|secrets?)"
)
_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".go", ".rs", ".java")
_TEMPLATE_FILE = re.compile(r"(?i).*\.(example|sample|template|dist)(\..+)?")
_MADE_BY_A_TOOL = re.compile(
    r"node_modules|vendor|__pycache__|\.?\w*cache_?|\.?venv|\.[tn]ox|\.git|\.next|\.hypothesis"
    r"|_?build|dist|target|htmlcov|coverage|.*\.(egg-info|log|lock|map|py[co]|o|so|class|html|xml)"
)

_VALUE = r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s"'`;&|)]+(?<!,))"""
_SHELL_ASSIGNMENT = re.compile(rf"(?<![\w.-])(?P<name>[A-Z_][A-Z0-9_]*)={_VALUE}")
_ANY_ASSIGNMENT = re.compile(rf"(?<![\w.])(?P<name>[A-Za-z_][\w.-]{{0,80}})={_VALUE}")
_OPTION = re.compile(rf"(?<![\w-])--?(?P<name>[A-Za-z][\w.-]{{1,80}})(=| +(?!-)){_VALUE}")
_LOGIN_OPTION = re.compile(r"""(?<!\S)(-u|--user)[ =]["']?[^\s:]+:(?P<value>[^\s"'`]+)""")
_FIELD = re.compile(
    r"""(?<![\w.-])(?P<name>[A-Za-z_][\w.-]{0,80})["']?[ \t]*[=:][ \t]*"""
    r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s{\[][^\n]*?(?=\s+#|,?\s*$))""",
    re.MULTILINE,
)
_QUOTED_FIELD = re.compile(
    r"""(?<![\w.-])(?P<name>[A-Za-z_][\w.-]{0,80})["'\]]{0,2} ?[=:] ?["'](?P<value>[^\s"']+)["']"""
)
_SECRET_SHAPES = (
    re.compile(r"://[^\s/:@]{0,200}:(?P<value>[^\s/]{1,200})@"),
    re.compile(r"(?i)\b(Bearer|Authorization: (Basic|token)) (?P<value>(?=\S*\d)[\w.~+/=-]{8,})"),
    re.compile(
        r"(?<![\w-])(?P<value>A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w.-]{10,}|"
        r"(gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(live|test)_|xox[abprs]-|hf_|npm_|pypi-|AIza)"
        r"(?=[\w-]*[\dA-Z])[\w-]{16,})"
    ),
)
_PRIVATE_KEY = re.compile(r"(?s)(?<=PRIVATE KEY-----)(\s|\\n)+[\w+/]{20}.*?(?=-----END|\Z)")
# Our sentences are shortened with "…", and a test runner's values with "...".
_AFTER_A_CUT = re.compile(r"(?:(?<=…)|(?<=\.\.\.))[\w+/=-]{4,}")
_BEFORE_A_CUT = re.compile(r"(?<![\w+/-])[\w+/-]{4,200}(?=…|\.\.\.|\Z)")


def is_secret_file(path: str) -> bool:
    """Whether the file's name says that it holds secrets, as `.env` and `server.pem` do."""
    name = path.rpartition("/")[2]
    return bool(_SECRET_FILE.fullmatch(name)) and not _TEMPLATE_FILE.fullmatch(name)


class Secrets:
    """The secrets of one call. Nothing is read until something is masked."""

    def __init__(self, root: Path | None = None, commands: Iterable[str | None] = ()) -> None:
        """`root` is the checkout whose ignored files count; `commands` are the tests and setup."""
        self._root = root
        self._commands = [command for command in commands if command]

    def mask(self, text: str) -> str:
        """Mask known values, and whatever has the shape of a secret. Line breaks stay."""
        text = _PRIVATE_KEY.sub(lambda key: re.sub(r"[^\r\n]+", MASK, key[0]), text)
        for shape in _SECRET_SHAPES:
            text = shape.sub(_without_value, text)
        for setting in _SHELL_ASSIGNMENT, _OPTION:
            text = setting.sub(_without_value_if_named_secret, text)
        text = _QUOTED_FIELD.sub(_without_value_if_surely_secret, text)
        text = self.mask_values(text)
        for fragment in _AFTER_A_CUT, _BEFORE_A_CUT:
            text = fragment.sub(self._without_fragment, text)
        return text

    def mask_values(self, text: str) -> str:
        """Mask only known values. Two outputs that differ in anything else still differ."""
        for value in self._values:
            if value not in text:
                continue
            if len(value) >= 8 and not value.isalpha():
                text = text.replace(value, MASK)
            else:  # A weak password may also be a part of an ordinary word.
                text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", MASK, text)
        return text

    def mask_command(self, command: str) -> str:
        for setting in _ANY_ASSIGNMENT, _OPTION:
            command = setting.sub(_without_value_if_named_secret, command)
        return self.mask(command)

    def mask_error(self, error: TrimError) -> TrimError:
        return TrimError(
            self.mask(error.cause), self.mask(error.next_step), self.mask(error.output)
        )

    def mask_result(self, result: Result) -> Result:
        """Mask every text but the paths, ids and patches, which must go on working."""
        secrets = Secrets(self._root, [*self._commands, *result.tests])
        masked: dict[str, str] = {}

        def mask(text: str) -> str:
            if text not in masked:  # Thousands of pieces share a few sentences.
                masked[text] = secrets.mask(text)
            return masked[text]

        return replace(
            result,
            tests=tuple(map(secrets.mask_command, result.tests)),
            command=secrets.mask_command(result.command),
            next_command=result.next_command and secrets.mask_command(result.next_command),
            pieces=tuple(
                replace(piece, evidence=mask(piece.evidence), summary=mask(piece.summary))
                for piece in result.pieces
            ),
            findings=tuple(
                replace(finding, why=mask(finding.why), evidence=mask(finding.evidence))
                for finding in result.findings
            ),
            steps=tuple(replace(step, title=mask(step.title)) for step in result.steps),
            notes=tuple(replace(note, text=mask(note.text)) for note in result.notes),
        )

    @cached_property
    def _values(self) -> list[str]:
        """The longest first, as one may hold another."""
        values = set(_secrets_in_variables())
        for command in self._commands:
            values.update(_secrets_in_command(command))
        if self._root:
            for path in _ignored_files(self._root):
                values.update(_secrets_in_file(path))
        lines = {line.strip() for value in values for line in value.splitlines()}
        long_enough = [line for line in lines if len(line) >= _SHORTEST_VALUE]
        telling = [line for line in long_enough if not _PLAIN_VALUE.fullmatch(line)]
        return sorted(telling, key=lambda value: (-len(value), value))

    def _without_fragment(self, fragment: re.Match[str]) -> str:
        """A sentence may have been shortened in the middle of a secret."""
        part = fragment[0]
        for value in self._values:
            if (value.startswith(part) or value.endswith(part)) and _looks_random(value):
                return MASK
        return part


def _has_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.fullmatch(name)


def _looks_random(value: str) -> bool:
    """Whether it could be a generated token: not words, a version, a path or an address."""
    if not re.fullmatch(r"[\w+=-][\w+=/.-]{11,}", value, re.ASCII):
        return False
    for run in re.findall(r"[A-Za-z0-9]{8,}", value):
        if len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) >= 2:
            return True
    return False


def _without_value(match: re.Match[str]) -> str:
    before = match.string[match.start() : match.start("value")]
    after = match.string[match.end("value") : match.end()]
    return before + MASK + after


def _without_value_if_named_secret(match: re.Match[str]) -> str:
    if _has_secret_name(match["name"]) and not _PLAIN_VALUE.fullmatch(_unquoted(match["value"])):
        return _without_value(match)
    return match[0]


def _without_value_if_surely_secret(match: re.Match[str]) -> str:
    """Code is full of harmless text such as `key="name"`, so the value must look the part too."""
    if _has_secret_name(match["name"]) and _looks_random(match["value"]):
        return _without_value(match)
    return match[0]


def _unquoted(value: str) -> str:
    return value.strip("\"'")


def _secrets_by_shape(text: str) -> Iterator[str]:
    for shape in _SECRET_SHAPES:
        for match in shape.finditer(text):
            yield match["value"]
            yield unquote(match["value"])


def _secrets_in_variables() -> Iterator[str]:
    for name, value in os.environ.items():
        yield from _secrets_by_shape(value)
        is_public = _PUBLIC_VARIABLE.fullmatch(name) or _COMMIT_ID.fullmatch(value)
        is_token = _looks_random(value) and not is_public
        if is_token or (_has_secret_name(name) and not os.path.exists(value)):
            yield value


def _secrets_in_command(command: str) -> Iterator[str]:
    yield from _secrets_by_shape(command)
    for login in _LOGIN_OPTION.finditer(command):
        yield login["value"]
    for pattern in _ANY_ASSIGNMENT, _OPTION:
        for setting in pattern.finditer(command):
            value = _unquoted(setting["value"])
            if _has_secret_name(setting["name"]) or _looks_random(value):
                yield value
            elif value != setting["value"]:  # Quotes may hold another command.
                yield from _secrets_in_command(value)


def _secrets_in_file(path: Path) -> Iterator[str]:
    text = _small_text(path)
    holds_only_secrets = is_secret_file(path.name)
    yield from _secrets_by_shape(text)
    fields = list(_QUOTED_FIELD.finditer(text))
    if path.suffix not in _CODE_SUFFIXES:  # In code, what has no quotes is an expression.
        fields += _FIELD.finditer(text)
    for field in fields:
        name, value = field["name"], _unquoted(field["value"])
        is_named_secret = _has_secret_name(name) and name.lower() != "key"
        if is_named_secret or (holds_only_secrets and _could_be_a_password(value)):
            yield value
    if holds_only_secrets or _has_secret_name(path.stem):
        yield from filter(_looks_random, text.split())  # A key, or a token by itself.


def _could_be_a_password(value: str) -> bool:
    is_ordinary = re.fullmatch(r"[a-z]+|[A-Z]+|[\d.:]+|[.~]?/.*|https?://[\w.:-]+/?", value)
    return len(value) >= 8 and not is_ordinary


def _small_text(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        if S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FILE_BYTES:
            content = path.read_bytes()
            if b"\0" not in content:
                return content.decode("utf-8-sig", errors="replace")
    return ""


def _ignored_files(root: Path) -> Iterator[Path]:
    listing = Git(root).optional(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    for name in (listing or "").split("\0")[:-1]:
        path = root / name
        # Where a tool's folder ignores itself, git lists what is in it.
        if any(map(_MADE_BY_A_TOOL.fullmatch, name.split("/"))) or _is_tagged(path.parent):
            continue
        if name.endswith("/"):
            yield from islice(_files_below(path), _MOST_FILES_IN_A_FOLDER)
        else:
            yield path


def _files_below(top: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(top):
        if _is_tagged(Path(folder)):
            children.clear()
            continue
        children[:] = [child for child in children if not _MADE_BY_A_TOOL.fullmatch(child)]
        for name in sorted(names, key=is_secret_file, reverse=True):
            if not _MADE_BY_A_TOOL.fullmatch(name):
                yield Path(folder, name)


def _is_tagged(folder: Path) -> bool:
    """Whether it is a virtual environment or a cache, whatever its name."""
    return any(os.path.exists(folder / tag) for tag in ("pyvenv.cfg", "CACHEDIR.TAG"))
