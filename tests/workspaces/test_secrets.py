"""What is masked, and what must stay readable."""

import pytest

from git_trim import TrimError
from git_trim.secrets import Secrets, is_secret_file

TOKEN = "q7Zr4Lp9Xw2Vt8Ka"


@pytest.mark.parametrize(
    ("command", "masked"),
    [
        ("API_KEY=hunter2 pytest", "API_KEY=*** pytest"),
        ("PGPASSWORD='two words' make test", "PGPASSWORD=*** make test"),
        ("DB=postgres://app:p%40ss@db/x pytest", "DB=postgres://app:***@db/x pytest"),
        ("pytest --pw abc --db-password=xyz -q", "pytest --pw *** --db-password=*** -q"),
        ("mvn test -Ddb.password=abc", "mvn test -Ddb.password=***"),
        (f"STRIPE={TOKEN} npm test", "STRIPE=*** npm test"),
        ("curl -u me:hunter2 localhost && make", "curl -u me:*** localhost && make"),
        ("git trim --test 'TOKEN=hunter2 pytest'", "git trim --test 'TOKEN=*** pytest'"),
    ],
)
def test_values_in_a_command(command, masked):
    assert Secrets(None, [command]).mask_command(command) == masked


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=src RUST_LOG=debug CI=1 pytest -k 'token and key' tests/test_password.py",
        "TOKENIZERS_PARALLELISM=false API_KEY=$API_KEY pytest --key-file certs/dev.pem",
        "cargo test --target x86_64-unknown-linux-gnu --features sha256sum",
        "git trim --env-option KEY=VALUE",
        "jest --passWithNoTests src --base-url=http://localhost:8000/v1",
    ],
)
def test_an_ordinary_command_stays_whole(command):
    assert Secrets(None, [command]).mask_command(command) == command


def test_values_are_masked_wherever_they_are_printed(repo, monkeypatch):
    repo.commit({".gitignore": ".env\nlocal/\n"})
    repo.write(
        {
            ".env": "\ufeffexport PASSWORD=swordfish # Mine.\r\nPARTNER='Blue-Horse-7'\r\nMODE=development\r\n",
            "local/app.json": '{"db": {"user": "application", "password": "Tr0ub4dor&3"}}',
            "local/settings.py": "token = self.development\n",
            "env3/.gitignore": "*\n",
            "env3/pyvenv.cfg": "",
            "env3/lib/test.yaml": "password: application\n",
            "local/token.txt": "a1b2c3d4e5f6a7b8\n",
        }
    )
    monkeypatch.setenv("SERVICE_TOKEN", "from-the-shell")
    monkeypatch.setenv("UNTELLING", TOKEN)
    secrets = Secrets(repo.path, ["DB=mysql://app:p%40ss@db make"])
    hidden = f"swordfish Blue-Horse-7 Tr0ub4dor&3 a1b2c3d4e5f6a7b8 from-the-shell x{TOKEN} p@ss"
    assert secrets.mask_values(hidden) == "*** *** *** *** *** x*** ***"
    assert (
        secrets.mask("development application swordfishes") == "development application swordfishes"
    )
    assert secrets.mask(f"`…{TOKEN[5:]} make` got {TOKEN[:9]}") == "`…*** make` got ***"
    assert secrets.mask(f"'{TOKEN[:6]}...{TOKEN[-6:]}' Blue-Horse-7s") == "'***...***' ***s"
    assert "swordfish" not in str(
        secrets.mask_error(TrimError("swordfish", "swordfish", "swordfish"))
    )


def test_shapes_are_masked_in_code_and_its_lines_stay():
    code = (
        f'key = "name"\ntoken = fetch(key)\napi_key = "{TOKEN}"\nuse("ghp_{TOKEN}")\n'
        f"-----BEGIN PRIVATE KEY-----\n{TOKEN * 4}\n{TOKEN}\n-----END PRIVATE KEY-----\n"
    )
    assert Secrets().mask(code) == (
        'key = "name"\ntoken = fetch(key)\napi_key = "***"\nuse("***")\n'
        "-----BEGIN PRIVATE KEY-----\n***\n***\n-----END PRIVATE KEY-----\n"
    )


def test_files_that_hold_secrets_by_their_names():
    assert all(
        map(is_secret_file, [".env", "api/.env.local", "tls.pem", "credentials.yaml", ".npmrc"])
    )
    assert not any(map(is_secret_file, [".env.example", "secrets.py", "env/main.go", "keys.json"]))
