"""A project's own rules: ast-grep rule files in .git-trim/rules/, with an optional `strength`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from git_trim.errors import TrimError
from git_trim.git.repository import Repository, files_as_of
from git_trim.languages import LANGUAGES
from git_trim.languages.base import Language
from git_trim.languages.nodes import line_range, parse
from git_trim.result import Strength
from git_trim.rules.facts import Facts
from git_trim.rules.patterns import Pattern, covers, read_documents, search_config
from git_trim.rules.rule import Hit, Rule

FOLDER = ".git-trim/rules"
_LARGEST_FILE = 1 << 20
# The rest of ast-grep's keys mean nothing here, but a file may serve both tools.
_KEYS = """
    id language rule constraints utils message note files ignores strength
    severity fix transform rewriters labels url metadata
"""
_RESERVED = ("suggested", "review")


def read_project_rules(
    repository: Repository, revision: str | None, taken: Collection[str]
) -> list[Rule]:
    ids = {*taken, *_RESERVED}
    rules = []
    for path, data in _rule_files(repository, revision):
        try:
            for document in _read(data):
                rules.append(_rule(document, ids))
                ids.add(rules[-1].id)
        except ValueError as error:
            raise TrimError(
                f"{path} is not a valid rule file: {' '.join(str(error).split())}",
                "Correct it, or move it out of that folder.",
            ) from None
    return rules


def _rule_files(repository: Repository, revision: str | None) -> Iterator[tuple[str, bytes]]:
    on_disk = (repository.root / FOLDER).glob("*")
    paths = {f"{FOLDER}/{file.name}" for file in on_disk if file.is_file()}
    if revision:
        read = files_as_of(repository, revision)
        paths.update(repository.git.paths("ls-tree", "-z", "--name-only", revision, f"{FOLDER}/"))
    for path in sorted(paths):
        if path.endswith((".yml", ".yaml")):
            data = read(path) if revision else (repository.root / path).read_bytes()
            if data is not None:
                yield path, data


def _read(data: bytes) -> list[Any]:
    import yaml

    if len(data) > _LARGEST_FILE:
        raise ValueError("it is larger than 1 MiB.")
    try:
        return read_documents(data)
    except yaml.YAMLError as error:
        raise ValueError(str(error).replace('in "<byte string>", ', "at ")) from None


def _rule(document: object, taken: Collection[str]) -> Rule:
    if not isinstance(document, dict):
        raise ValueError("a rule is a table with `id`, `language` and `rule`.")
    for key in ("id", "language", "rule"):
        if key not in document:
            raise ValueError(f"`{key}` is missing.")
    for key in document:
        if key not in _KEYS.split():
            raise ValueError(f"`{key}` is not a key of a rule.")
    name = document["id"]
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("`id` must be a name, such as no-sleep.")
    if name in taken:
        raise ValueError(f"the id '{name}' is taken.")
    strength = document.get("strength", "suggested")
    if strength not in ("sure", "suggested"):
        raise ValueError(f"`strength` must be sure or suggested, not {strength!r}.")
    for key in ("files", "ignores"):
        globs = document.get(key, [])
        if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
            raise ValueError(f"`{key}` must be a list of globs.")
    language = _language(str(document["language"]))
    _check_pattern(document, language)
    sentence = " ".join(str(document.get("message") or f"Matches the rule {name}.").split())
    return Rule(name, Strength(strength), sentence, partial(_find, document, language, sentence))


def _language(name: str) -> Language:
    for language in LANGUAGES:
        if name.lower() == language.name or f".{name.lower()}" in language.extensions:
            return language
    names = ", ".join(language.name for language in LANGUAGES)
    raise ValueError(f"`language` must be one of {names}, not '{name}'.")


def _check_pattern(pattern: Pattern, language: Language) -> None:
    try:
        parse(language.name, "").find_all(search_config(pattern))
    except Exception as error:  # ast-grep raises plain exceptions.
        raise ValueError(str(error).partition("Stack backtrace")[0]) from None


def _find(pattern: Pattern, language: Language, sentence: str, facts: Facts) -> Iterator[Hit]:
    for file in facts.files:
        if (
            not file.new
            or file.new.language is not language
            or not covers(pattern, file.change.path)
        ):
            continue
        for node in file.new.root.find_all(search_config(pattern)):
            lines = [line for line in line_range(node) if not file.new.is_blank(line)]
            if not lines or not all(line in file.adders for line in lines):
                continue
            pieces = facts.pieces_at(file, lines)
            is_a_comment = all(
                piece.is_prose and set(piece.added) <= set(lines) for piece in pieces
            )
            if not is_a_comment and not facts.new_statement(file, node):
                yield Hit(pieces, sentence, "But it is only part of what would go.")
            elif is_a_comment or not facts.has_moved(pieces[0]):
                yield Hit(facts.with_comments(pieces), sentence)
