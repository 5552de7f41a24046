import re
import subprocess
import sys
from pathlib import Path

from support import FIXED, Repo

PAGE = Path(__file__).parents[2] / "docs/writing-an-environment.md"


def test_the_documented_environment_installs_and_trims(sloppy, tmp_path):
    files = dict(re.findall(r"(?s)```\w+\n# (\S+)\n(.*?)```", PAGE.read_text()))
    assert len(files) == 3
    Repo(tmp_path / "package").write(files)
    install = ["-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, *install, tmp_path / "package"], check=True)

    flags = ["--env", "wrapped", "--env-option", "wrapper=env WRAPPED=yes"]
    test = 'test "$WRAPPED" = yes && python check.py'
    result = sloppy.trim(*flags, test=test, env={"PYTHONPATH": str(tmp_path / "site")})
    assert sloppy.show(result["commit"], "calc.py") == FIXED
    assert "wrapped" in sloppy.trim(*flags, status=2)["error"]["cause"]
