"""A project that needs only a shell, and a SWE-bench instance made of it."""

import json

BROKEN = "add() {\n    echo $(($1 - $2))\n}\n"
FIXED = "add() {\n    echo $(($1 + $2))\n}\n"
FILES = {"calc.sh": BROKEN, "tests/check.sh": '. ./calc.sh\ntest "$(add 2 3)" = 5\n'}
SLOP = {"calc.sh": FIXED, "calc.sh.bak": BROKEN}
TEST = "sh tests/check.sh"
HIDDEN = "source ./calc.sh; test $(add 7 1) = 8 && echo PASSED hidden || echo FAILED hidden"


def mini_swe_agent_log(patch, *commands):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Fix add."}]
    for command in commands:
        messages += [
            {"role": "assistant", "content": f"Next.\n\n```bash\n{command}\n```"},
            {"role": "user", "content": "<returncode>0</returncode>\n<output>\n</output>"},
        ]
    info = {"exit_status": "Submitted", "submission": patch}
    return json.dumps({"info": info, "messages": messages, "trajectory_format": "mini-swe-agent-1"})


def dataset_row(instance, image, fix):
    script = ["#!/bin/bash", "set -uxo pipefail", "cd /testbed", ": '>>>>> Start Test Output'"]
    return {
        "instance_id": instance,
        "image": image,
        "repo": "demo/calc",
        "version": "1",
        "eval_script": "\n".join([*script, HIDDEN, ": '>>>>> End Test Output'"]),
        "log_parser": "parse_log_pytest",
        "eval_type": "pass_and_fail",
        "FAIL_TO_PASS": '["hidden"]',
        "PASS_TO_PASS": "[]",
        "patch": fix,
    }
