"""Tiny images, imported from this machine's own programs."""

import io
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

GNU_PROGRAMS = "bash cat date find git head mkdir rm sleep stat tar touch"
ACTIVATE = "conda() { export CONDA_DEFAULT_ENV=$2 PATH=/opt/miniconda3/envs/$2/bin:$PATH; }\n"


def docker(*args, **options):
    done = subprocess.run(["docker", *args], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def containers_of(image):
    return docker("ps", "--all", "--quiet", "--filter", f"ancestor={image}").split()


def import_image(name, programs="", files=None, testbed=None, changes=()):
    """BusyBox, with `programs` in place of its own, `files`, and a folder as /testbed."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:

        def add(path, content=b"", **fields):
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(content), 0o755
            for field, value in fields.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(content))

        add("tmp", type=tarfile.DIRTYPE, mode=0o1777)
        add("etc/passwd", b"root:x:0:0::/root:/bin/sh\n")
        libraries = set()
        for program in ("busybox", *programs.split()):
            path = shutil.which(program, path="/usr/bin:/bin")
            add(f"bin/{program}", Path(path).read_bytes())
            linked = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
            libraries.update(re.findall(r"(/\S+) \(0x", linked))
        for library in libraries:
            add(library.lstrip("/"), Path(library).read_bytes())
        applets = subprocess.check_output(["busybox", "--list"], text=True).split()
        for applet in set(applets) - {"busybox", *programs.split()}:
            add(f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")
        for path, text in (files or {}).items():
            add(path, text.encode())
        if testbed:
            archive.add(testbed, "testbed", filter=lambda entry: entry.replace(uid=0, deep=False))
    flags = [f"--change={change}" for change in changes]
    docker("import", *flags, "-", name, input=buffer.getvalue())
    return name


def import_swebench_image(name, testbed):
    """As in the real ones, only the activated conda environment has the tests' tools."""
    files = {
        "opt/miniconda3/bin/activate": ACTIVATE,
        "opt/miniconda3/envs/testbed/bin/python": '#!/bin/sh\nexec sh "$@"\n',
    }
    return import_image(name, GNU_PROGRAMS, files, testbed)
