"""Rewrites the list of rules in rules.md from the rules: python docs/generate_rules.py"""

from __future__ import annotations

from pathlib import Path
from textwrap import dedent

from git_trim.rules.catalog import built_in_rules
from git_trim.rules.rule import Rule

PAGE = Path(__file__).with_name("rules.md")
MARKER = "<!-- generate_rules.py writes the rest of this page. -->\n"


def page() -> str:
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return by_hand + MARKER + "".join(map(section, built_in_rules()))


def section(rule: Rule) -> str:
    text = f"\n### {rule.id}\n\n{rule.strength.capitalize()}. {rule.sentence}\n"
    if not rule.examples:
        return text
    example = rule.examples[0]
    text += "\n```diff\n"
    for path, marked in example.files.items():
        lines = dedent(marked).strip("\n").split("\n")
        if any(line.startswith(("!", "~")) for line in lines):
            text += f"@@ {path}\n"
            text += "".join(f"{diff_line(line)}\n" for line in lines if line[1:].strip())
    twin = example.kept_if[0]
    text += f"```\n\nKept if {twin.why[0].lower()}{twin.why[1:].rstrip('.')}"
    if twin.old and twin.new and "\n" not in twin.old + twin.new:
        text += f": `{twin.new.strip()}` in place of `{twin.old.strip()}`"
    return f"{text}.\n"


def diff_line(line: str) -> str:
    return line[0].replace(".", " ") + line[1:]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
