"""A stand-in for kGymSuite on loopback. It patches a C program, builds it and runs it."""

import itertools
import json
import shutil
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TITLE = "general protection fault in peek"
BROKEN = "int peek(int *p)\n{\n\treturn *p;\n}\n"
FIXED = "int peek(int *p)\n{\n\tif (!p)\n\t\treturn 0;\n\treturn *p;\n}\n"
SLOPPY = FIXED.replace("\tif", '\tprintk("DEBUG peek %p\\n", p);\n\tif')
KERNEL = {
    "peek.c": BROKEN,
    "main.c": "int peek(int *p);\nvoid printk() {}\nint main(void)\n{\n\treturn peek(0);\n}\n",
}


def syzbot_bug(commit, **more):
    crash = {
        "kernel-source-git": f"https://kernel.invalid/linux.git/log/?id={'c' * 40}",
        "kernel-source-commit": "c" * 40,
        "kernel-config": "/text?tag=KernelConfig",
        "kernel-config-data": "CONFIG_KASAN=y\n",
        "syz-reproducer-data": "peek(0x0)\n",
        "syzkaller-commit": "d" * 40,
        "compiler-description": "Debian clang version 15",
        "architecture": "i386",
    }
    bug = {"id": "b" * 40, "title": f"{TITLE} (2)", "parent_of_fix_commit": commit}
    return {**bug, "crashes": [crash], **more}


def resource(key):
    return {"key": key, "storageUri": f"/no/such/bucket/{key}"}


class KGymServer:
    """`faults` holds what is to go wrong, in order, with the jobs that have a patch."""

    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder
        self.jobs, self.requests, self.seconds, self.faults = {}, [], {}, []
        self.lose_replies = self.fail_polls = self.most_at_once = self.queue_seconds = 0
        self.gate = threading.Event()  # Jobs with a patch wait for it.
        self.gate.set()
        self._ids = itertools.count(9)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.kgym = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        folder.mkdir()
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.gate.set()
        self.stop()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def options(self, bug=None):
        path = self.folder / "bug.json"
        path.write_text(json.dumps(bug or syzbot_bug(self.repo.git("rev-parse", "main"))))
        return {"url": self.url, "bug": str(path), "poll": "0.02"}

    def patches(self):
        return [request["jobWorkers"][0]["patch"] for request in self.requests]

    def answer(self, method, path, query, body):
        """A status and a body, or None for no reply."""
        match method, path.strip("/").split("/"):
            case "GET", ["system", "info"]:
                return 200, {"deploymentName": "stand-in"}
            case "POST", ["newJob"]:
                job_id = self._accept(body)
                self.lose_replies -= 1
                return None if self.lose_replies >= 0 else (200, job_id)
            case "GET", ["jobs", job_id]:
                self.fail_polls -= 1
                return (502, None) if self.fail_polls >= 0 else (200, self.jobs.get(job_id))
            case "GET", ["jobs", job_id, "log"]:
                return 200, {"page": self._log(job_id)}
            case "POST", ["jobs", job_id, "abort"]:
                if self.jobs[job_id]["status"] == "finished":
                    return None
                self.jobs[job_id]["status"] = "aborted"
                return 200, None
            case "GET", ["search"]:
                key, value = query["tagKey"], query["tagValue"]
                found = [i for i, job in list(self.jobs.items()) if job["tags"].get(key) == value]
                return 200, {"page": [[job_id, key, value] for job_id in reversed(found)]}
        return 404, {"detail": "Not Found"}

    def _accept(self, request):
        job_id = f"{next(self._ids):08x}"
        stages = [
            {"workerType": stage["workerType"], "workerArgument": stage, "workerResult": None}
            for stage in request["jobWorkers"]
        ]
        job = {"jobId": job_id, "status": "pending", "jobWorkers": stages, "tags": request["tags"]}
        self.jobs[job_id] = job
        self.requests.append(request)
        active = [j for j in list(self.jobs.values()) if j["status"] in ("pending", "inProgress")]
        self.most_at_once = max(self.most_at_once, len(active))
        threading.Thread(target=self._work, args=(job,), daemon=True).start()
        return job_id

    def _log(self, job_id):
        now = datetime.now(UTC)
        marks = {"syz-crush finished execution": self.seconds[job_id], "Invoking syz-crush": 0}
        return [
            {"content": content, "timeStamp": (now + timedelta(seconds=seconds)).isoformat()}
            for content, seconds in marks.items()
        ]

    def _work(self, job):
        builder, machine = job["jobWorkers"]
        patch, fault = builder["workerArgument"]["patch"], None
        if patch:
            self.gate.wait()
            time.sleep(self.queue_seconds)
            fault = self.faults.pop(0) if self.faults else None
        if job["status"] == "aborted":
            return
        job["status"] = "inProgress"
        tree = self.folder / job["jobId"]
        code = fault if fault and "." in fault else self._build(builder["workerArgument"], tree)
        builder["workerResult"] = {
            "jobException": code and {"code": code, "content": "It went wrong"},
            "kCache": None if code else resource(f"jobs/{job['jobId']}/0_kbuilder/kcache.tar.zstd"),
        }
        if not code:
            machine["workerResult"] = self._reproduce(tree, fault)
            minutes = int(machine["workerArgument"]["reproducer"]["restartTime"].rstrip("m"))
            self.seconds[job["jobId"]] = 40 if fault == "no boot" else 60 * minutes + 5
        if job["status"] != "aborted":
            job["status"] = "aborted" if code else "finished"

    def _build(self, argument, tree):
        def fails(*argv, stdin=""):
            done = subprocess.run(argv, cwd=tree, input=stdin.encode(), capture_output=True)
            return done.returncode

        source = argument["kernelSource"]
        if "key" in source:
            if not (self.folder / source["key"].split("/")[1]).exists():
                return "kworker.GeneralException"
            shutil.copytree(self.folder / source["key"].split("/")[1], tree)
        else:
            tree.mkdir()
            archive = self.repo.git("archive", source["commitId"])
            assert not fails("tar", "x", stdin=archive)
        if argument["patch"] and fails("git", "apply", stdin=argument["patch"]):
            return "kbuilder.PatchApplicationError"
        if fails("cc", "-std=gnu89", "-w", "-o", "vmlinux", "main.c", "peek.c"):
            return "kbuilder.KernelBuildError"
        return None

    def _reproduce(self, tree, fault):
        crashes = []
        if fault == "lost connection":
            crashes = [{"title": "lost connection to test machine", "crashType": "special"}]
        elif fault != "no boot" and (status := subprocess.call(tree / "vmlinux", cwd=tree)):
            crashes = [{"title": TITLE if status < 0 else "WARNING in main", "crashType": "crash"}]
        return {"crashes": crashes, "imageAbility": "normal", "crushLog": resource("crush.log")}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        body = json.loads(self.rfile.read(length) or "null")
        if reply := self.server.kgym.answer(
            self.command, url.path, dict(parse_qsl(url.query)), body
        ):
            self.send_response(reply[0])
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
