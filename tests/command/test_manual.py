"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import Repo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


@pytest.fixture
def example(tmp_path):
    assert Repo(tmp_path).cli("example", "example").returncode == 0
    return Repo(tmp_path / "example")


@pytest.fixture
def source(tmp_path):
    """A committed copy of this project."""
    copy = Repo.create(tmp_path / "source")
    for name in ("git_trim", "plugins", "docs"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit(
        {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", "LICENSE")}
    )
    return copy


def test_the_readmes_first_command_installs_and_trims_the_example(source):
    python = Path(sys.base_prefix, "bin")
    bare = {"PATH": f"{python}:{Path(shutil.which('git')).parent}:{os.defpath}"}
    done = source.run("sh", "-ec", blocks("README.md", "sh")[0], env=bare, timeout=900)
    assert done.returncode == 0, done.stderr
    assert re.search(r"To remove.*abandoned.*Suggested.*Lacks a test", done.stdout, re.DOTALL)


def test_it_installs_from_a_git_url_with_its_plugins_and_man_page(source, tmp_path):
    place = tmp_path / "installed"
    pip = (sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation")
    subprocess.run([*pip, "--target", place, f"git+file://{source.path}"], check=True)
    assert (place / "share/man/man1/git-trim.1").exists()
    assert (place / "git_trim_local/shim/sitecustomize.py").exists()
    done = Repo(tmp_path).run(
        place / "bin/git-trim-slop", "example", "made", env={"PYTHONPATH": str(place)}
    )
    assert "Can remove" in done.stdout


def test_the_readme_shows_the_examples_real_report(example):
    (shown,) = blocks("README.md", "console")
    report = example.cli("main..HEAD").stdout.splitlines()
    assert [line for line in shown.splitlines()[1:] if line not in report] == []


def test_the_readmes_everyday_commands(example, tmp_path):
    example.git("update-ref", "refs/remotes/origin/main", "main")
    before = example.state()
    done = example.run("sh", "-ec", blocks("README.md", "sh")[1])
    assert done.returncode == 0, done.stderr
    assert "Removed 12 of" in done.stdout
    assert example.state() == before


@pytest.mark.parametrize("code", blocks("docs/api.md", "python"))
def test_the_api_examples(example, code):
    done = example.run(sys.executable, "-c", code)
    assert done.returncode == 0, done.stderr


def test_the_tutorial(tmp_path):
    done = Repo(tmp_path).run("sh", "-ec", "".join(blocks("docs/tutorial.md", "sh")), timeout=600)
    assert done.returncode == 0, done.stderr
    assert re.search(r"cart.py:29\b.*fails\s+\S*test_a_coupon", done.stdout, re.DOTALL)
    assert "The hook stopped the commit." in done.stdout
    cart = Repo(tmp_path / "cart")
    assert cart.git("log", "--reverse", "--format=%s", "main..HEAD").splitlines() == [
        "Accept coupons",
        "Debug the failing test",
        "Take a coupon as a percentage",
        "Refuse negative quantities",
        "Keep the coupon script",
    ]
    assert not re.search("DEBUG|math|Changed|int\\(cents", cart.git("log", "-p", "main..HEAD"))
    assert cart.git("status", "--porcelain") == ""


def test_the_rule_of_the_architecture_page_works_as_a_plugin(example, tmp_path):
    plugin = Repo(tmp_path / "plugin")
    plugin.write(
        {
            "drafts.py": blocks("docs/architecture.md", "python")[0],
            "drafts-1.dist-info/METADATA": "Name: drafts\nVersion: 1\n",
            "drafts-1.dist-info/entry_points.txt": "[git_trim]\ndrafts = drafts\n",
        }
    )
    example.commit({"plan.draft": "Ideas\n"})
    document = example.trim("--env", "dry-run", env={"PYTHONPATH": str(plugin.path)})
    assert "draft" in [finding["rule"] for finding in document["findings"]]


def test_the_settings_example_is_read(example):
    example.write({".git-trim.toml": blocks("docs/settings.md", "toml")[0]})
    assert "has the test command already: pytest -q" in example.cli("init").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`\[[^`]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
