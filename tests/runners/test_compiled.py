"""The real Go, Cargo, nextest, Maven and Gradle."""

import os
import shlex
from pathlib import Path

import pytest

from git_trim.testing.runners import can_excuse
from runners.launching import launch, reaching
from support import needs

HOME = Path.home()  # Each test has its own, but these caches take long to fill.

CALC = """\
package calc

const Limit = 100

func Add(a, b int) int {
	if a > Limit {
		panic("too large")
	}
	return a + b
}

func Unused() string {
	return "never"
}
"""
GO_TEST = """\
package calc
import "testing"
func TestOld(t *testing.T) { t.Fail() }
func TestAdd(t *testing.T) { t.Run("small", func(t *testing.T) { Add(1, 2) }) }
"""
GO = {
    "go.mod": "module m\n",
    "calc/calc.go": CALC,
    "calc/calc_test.go": GO_TEST,
    "other/other_test.go": 'package other\nimport "testing"\nfunc TestOld(t *testing.T) {}\n',
}


@pytest.fixture
def go(monkeypatch):
    monkeypatch.setenv("GOCACHE", os.environ.get("GOCACHE", str(HOME / ".cache/go-build")))
    monkeypatch.delenv("GOFLAGS", raising=False)


@needs("go")
def test_go_names_selects_and_stops(repo, go):
    repo.write(GO)
    adds = {"m/calc::TestAdd", "m/calc::TestAdd/small"}
    tally = launch(repo, "go test -failfast ./...").tally
    assert (tally.failed, tally.passed) == ({"m/calc::TestOld"}, {*adds, "m/other::TestOld"})
    assert (
        launch(repo, "go test -C calc", only_tests=["m/calc::TestAdd/small"]).tally.passed == adds
    )
    assert launch(repo, "go test ./calc", fail_fast=True).tally.passed == set()


@needs("go")
def test_go_keeps_the_flags_that_the_user_has_saved(repo, go):
    repo.write({**GO, "calc/calc_test.go": "//go:build integration\n\n" + GO_TEST})
    assert repo.run("go", "env", "-w", "GOFLAGS=-tags=integration").returncode == 0
    assert "m/calc::TestAdd" in launch(repo, "go test ./...").tally.passed


@needs("go")
def test_a_panic_in_go_hides_later_tests(repo, go):
    repo.write({**GO, "calc/calc_test.go": GO_TEST.replace("t.Fail()", "Add(101, 0)")})
    assert not can_excuse("go test ./...", launch(repo, "go test ./...").tally)


@needs("go")
def test_go_maps_lines_unless_tests_start_programs(repo, go):
    repo.write(GO)
    ran = launch(repo, "go test ./...", watch=["calc/calc.go"])
    assert set(ran.coverage.measured) == {"calc/calc.go"}
    for text, tests in (("a + b", {""}), ("const", {""}), ("too large", set()), ("never", set())):
        assert reaching(repo, ran, "calc/calc.go", text) == tests
    repo.write(
        {"other/cli_test.go": 'package other\nimport "os/exec"\nvar _ = exec.Command("go")\n'}
    )
    assert not launch(repo, "go test ./...", watch=["calc/calc.go"]).coverage.measured


@needs("go")
def test_gos_own_coverage_is_left_as_it_is(repo, go):
    repo.write(GO)
    launch(repo, "go test -coverprofile=own.out ./...", watch=["calc/calc.go"])
    assert "m/calc/calc.go" in (repo.path / "own.out").read_text()


CRATE = {
    "Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n',
    "src/lib.rs": "#[test] fn old() { panic!() } #[test] fn good() {} #[test] fn good_too() {}",
    "tests/later.rs": "#[test] fn later() {}",
    "Makefile": "test:\n\tcargo test\n",
}


@needs("cargo")
def test_cargo_runs_on_past_a_failure_or_says_that_it_did_not(repo):
    repo.write(CRATE)
    tally = launch(repo, "cargo test").tally
    assert (tally.failed, tally.passed) == ({"old"}, {"good", "good_too", "later"})
    assert can_excuse("cargo test", tally)
    assert not can_excuse("make test", launch(repo, "make test").tally)
    ran = launch(repo, "cargo test 2>&1 | cat", only_tests=["good"], fail_fast=True)
    assert (ran.status, ran.tally.passed) == (0, {"good"})


@needs("cargo")
def test_cargo_builds_in_the_tree_whatever_folder_the_user_shares(repo, tmp_path, monkeypatch):
    repo.write(CRATE)
    shared = tmp_path / "shared"
    monkeypatch.setenv("CARGO_TARGET_DIR", str(shared))
    for line in (
        "cargo test",
        f"CARGO_TARGET_DIR={shared} cargo test",
        f"cargo test --target-dir {shared}",
    ):
        assert launch(repo, line).tally.pass_count == 3
    assert not shared.exists()


@needs("cargo")
@needs("cargo-nextest")
def test_nextest(repo):
    repo.write(CRATE)
    tally = launch(repo, "cargo nextest run --fail-fast -j1").tally
    assert (tally.failed, tally.passed) == ({"m old"}, {"m good", "m good_too", "m::later later"})
    assert can_excuse("cargo nextest run", tally)
    assert launch(repo, "cargo nextest run", only_tests=["m good"]).tally.passed == {"m good"}
    assert launch(repo, "cargo nextest run -j1", fail_fast=True).tally.stopped_early


POM = """\
<project>
  <modelVersion>4.0.0</modelVersion><groupId>m</groupId><artifactId>top</artifactId><version>1</version>
  <packaging>pom</packaging><modules><module>core</module><module>app</module></modules>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>
"""
MODULE = "<project><modelVersion>4.0.0</modelVersion><parent><groupId>m</groupId><artifactId>top</artifactId><version>1</version></parent><artifactId>{}</artifactId></project>"
JAVA = {
    "core/src/test/java/CoreTest.java": "public class CoreTest { @org.junit.Test public void old() { throw new Error(); } @org.junit.Test public void good() {} }",
    "app/src/test/java/AppTest.java": "public class AppTest { @org.junit.Test public void later() {} }",
}


@needs("mvn")
def test_maven_reports_are_found_in_every_module(repo):
    repo.write(
        {
            **JAVA,
            "pom.xml": POM,
            "core/pom.xml": MODULE.format("core"),
            "app/pom.xml": MODULE.format("app"),
        }
    )
    line = f"MAVEN_OPTS={shlex.quote(f'-Duser.home={HOME}')} mvn -B test"
    ran = launch(repo, line)
    if "could not be resolved" in ran.output:
        pytest.skip("Maven cannot fetch its plugins")
    assert (ran.tally.failed, ran.tally.passed) == (
        {"CoreTest::old"},
        {"CoreTest::good", "AppTest::later"},
    )
    assert (ran.tally.pass_count, can_excuse(line, ran.tally)) == (2, True)
    ran = launch(repo, line, only_tests=["AppTest::later"], fail_fast=True)
    assert (ran.status, ran.tally.passed, ran.tally.failed) == (0, {"AppTest::later"}, set())


@needs("gradle")
def test_gradle_runs_and_reports_every_module_each_time(repo):
    jars = sorted(HOME.glob(".m2/repository/junit/junit/4.13.2/*.jar"))
    jars += sorted(HOME.glob(".m2/repository/org/hamcrest/hamcrest-core/1.3/*.jar"))
    if len(jars) < 2:
        pytest.skip("JUnit is not in Maven's repository")
    build = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation files({[*map(str, jars)]}) }}\n"
    repo.write({**JAVA, "settings.gradle": "include 'core', 'app'\n"})
    repo.write({"core/build.gradle": build, "app/build.gradle": build})
    line = "gradle --no-daemon --offline check"
    tally = launch(repo, line).tally
    assert (tally.failed, tally.passed) == ({"CoreTest::old"}, {"CoreTest::good", "AppTest::later"})
    for _ in range(2):  # The second time, nothing has changed.
        ran = launch(repo, line, only_tests=["AppTest::later"], fail_fast=True)
        assert (ran.status, ran.tally.passed) == (0, {"AppTest::later"})
