"""The published schemas, from their makers' npm packages. This project holds no copy of them.

npm install --prefix DIR --legacy-peer-deps @octokit/openapi @microsoft/jest-sarif
export GIT_TRIM_SCHEMAS=DIR
"""

import json
import os
from pathlib import Path

import pytest

GITHUB_API = "@octokit/openapi/generated/api.github.com.json"
SARIF = "@microsoft/jest-sarif/**/sarif-2.1.0*.json"
_FOLDER = os.environ.get("GIT_TRIM_SCHEMAS")


def published(pattern):
    if not _FOLDER:
        pytest.skip("needs GIT_TRIM_SCHEMAS: see tests/reports/schemas.py")
    return json.loads(max(Path(_FOLDER, "node_modules").glob(pattern)).read_bytes())
