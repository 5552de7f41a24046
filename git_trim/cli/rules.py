"""git trim rules"""

import click

from git_trim.cli.options import HELP
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.report.wording import visible
from git_trim.rules.catalog import all_rules, with_strengths
from git_trim.settings import Settings, load_settings


@click.command(context_settings=HELP)
def command() -> None:
    """List the rules, with the strength that each has in this repository."""
    try:
        repository = Repository()
    except TrimError:
        repository = None  # The built-in rules are the same everywhere.
    rules = all_rules(repository)
    width = max(len(rule.id) for rule in rules)
    settings = load_settings(repository.root) if repository else Settings()
    for rule in rules:
        strength = settings.rules.get(rule.id, rule.strength)
        print(visible(f"{rule.id:{width}}  {strength:9}  {rule.sentence}"))
    with_strengths(rules, settings.rules)  # After the list, which helps to mend a wrong name.
