"""Real tools work in the sandbox with no set-up. Cargo, make and `uv run` have tests elsewhere."""

import subprocess

import pytest

from support import needs

NODE_TEST = """\
const server = require('http').createServer((_, reply) => reply.end(`${require('five')}`));
server.listen(0, async () => {
  const reply = await fetch(`http://localhost:${server.address().port}`);
  require('fs').mkdirSync('node_modules/.cache/tool', { recursive: true });
  process.exit(await reply.text() === '5' ? 0 : 1);
});
"""
GO_TEST = """\
package calc

import ("net/http"; "net/http/httptest"; "testing")

func TestServer(t *testing.T) {
    t.TempDir()
    if _, err := http.Get(httptest.NewServer(http.NotFoundHandler()).URL); err != nil { t.Fatal(err) }
}
"""
JAVA_TEST = """\
public class Check {
    public static void main(String[] arguments) throws Exception {
        java.io.File.createTempFile("check", null);
        new java.net.Socket("localhost", new java.net.ServerSocket(0).getLocalPort());
    }
}
"""


def assert_passes(repo, drive, line):
    before = repo.state()
    outcome = drive("local").run(line, timeout=600)
    assert outcome.exit_code == 0, outcome.output
    assert repo.state() == before


@pytest.mark.parametrize(
    "tool", [pytest.param(name, marks=needs(name)) for name in ("npm", "pnpm")]
)
def test_node(repo, drive, tool):
    manifest = '{"name": "calc", "version": "1.0.0", "scripts": {"test": "node check.js"}}'
    repo.start({"package.json": manifest, "check.js": NODE_TEST, ".gitignore": "node_modules\n"})
    repo.write({"node_modules/five/index.js": "module.exports = 5;\n"})
    assert_passes(repo, drive, f"{tool} test")


@pytest.fixture(scope="module")
def warm_go_cache():
    """Found before the home folder is replaced, as a cold one takes half a minute to fill."""
    return subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()


@needs("go")
def test_go(warm_go_cache, repo, drive, monkeypatch):
    monkeypatch.setenv("GOCACHE", warm_go_cache)
    repo.start({"go.mod": "module calc\n", "calc_test.go": GO_TEST})
    assert_passes(repo, drive, "go test ./...")


@needs("javac")
def test_java(repo, drive):
    repo.start({"Check.java": JAVA_TEST})
    assert_passes(repo, drive, "java Check.java")


@needs("tmux")
def test_tmux_keeps_its_socket_in_the_private_temporary_folder(repo, drive):
    repo.start({"calc.py": ""})
    session = "tmux -L check new-session -d cat"
    assert_passes(repo, drive, f'{session} && test -S "$TMPDIR"/tmux-*/check')
