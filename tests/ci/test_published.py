"""Our requests and templates against what the services publish, not against our stand-ins."""

import re
import sys
from dataclasses import replace

import pytest

from ci.runners import GITHUB, PROJECT
from ci.stand_in import PERSON, TOKEN
from git_trim.forge import client
from git_trim.forge.job import Job
from git_trim.forge.posting import publish
from reports.made_results import CART, committed_result, finding, mixed_result, without_lines
from reports.schemas import GITHUB_API, published

jsonschema = pytest.importorskip("jsonschema")


@pytest.mark.parametrize(
    ("schema", "path"),
    [
        ("gitlab-ci", PROJECT / "hooks/gitlab/git-trim.gitlab-ci.yml"),
        ("github-actions", GITHUB / "action.yml"),
        ("github-workflows", GITHUB / "git-trim.yml"),
        ("github-workflows", GITHUB / "git-trim-forks.yml"),
    ],
)
def test_the_templates_fit_their_schemas(repo, schema, path):
    pytest.importorskip("check_jsonschema")
    flags = ["--builtin-schema", f"vendor.{schema}"]
    if schema == "gitlab-ci":
        flags += ["--data-transform", "gitlab-ci", "--regex-variant", "nonunicode"]
    done = repo.run(sys.executable, "-m", "check_jsonschema", *flags, path)
    assert done.returncode == 0, done.stdout + done.stderr


class Description:
    """An OpenAPI description."""

    def __init__(self, document):
        self.document = document

    def follow(self, node):
        while "$ref" in node:
            *_, section, name = node["$ref"].split("/")
            node = self.document["components"][section][name]
        return node

    def operation(self, method, path):
        fitting = []
        for pattern, operations in self.document["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path):
                fitting += [(pattern.count("{"), pattern)] if method.lower() in operations else []
        return self.document["paths"][min(fitting)[1]][method.lower()]

    def check_names(self, value, schema):
        """The description allows unknown fields, so a misspelt one would pass as valid."""
        schema = self.follow(schema)
        if isinstance(value, list):
            for item in value:
                self.check_names(item, schema["items"])
        elif isinstance(value, dict):
            schema = self.follow(schema.get("oneOf", [schema])[0])
            for name in value:
                self.check_names(value[name], schema["properties"][name])


def test_every_request_to_github_fits_its_published_description(forge, repo, monkeypatch):
    description = Description(published(GITHUB_API))
    monkeypatch.setenv("GIT_TRIM_TOKEN", TOKEN)
    monkeypatch.setattr(client, "_WRITE_INTERVAL", 0)
    two_lines = committed_result(
        repo, {}, {"cart.py": CART}, {"cart.py": without_lines(CART, 8, 9)}
    )
    result = mixed_result(repo, findings=(finding("id8", patch=two_lines.removal_patch),))
    forge.head, forge.account = result.head, PERSON
    job = Job("github", forge.url, "acme/calc", 7)
    publish(result, job, suggest=True)
    from_a_fork = replace(job, number=None, source="someone:agent", head=result.head)
    publish(replace(result, findings=()), from_a_fork, suggest=True)

    used = set()
    for method, path, query, body, answer in forge.calls:
        operation = description.operation(method, path)
        used.add(operation["operationId"])
        parameters = {
            one["name"]: one for one in map(description.follow, operation.get("parameters", []))
        }
        for name, value in query.items():
            typed = int(value) if value.isdecimal() else value
            jsonschema.validate(typed, parameters[name]["schema"])
        if body:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            jsonschema.validate(body, schema)
            description.check_names(body, schema)
        if method == "GET":  # We can read only what the stand-in sends, so that must be real too.
            schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
            description.check_names(answer, schema)
    assert len(used) == 9, used
