"""Fits whichever Python the tests start to the workspace, above all its editable installs.

It runs in the project's interpreter, which may be old, so it keeps to plain syntax.
"""

import os
import sys


def _redirect(checkout: str, workspace: str) -> None:
    def moved(path: str) -> str:
        real = os.path.realpath(path) if os.path.isabs(path) else ""
        inside = (real + os.sep).startswith(checkout + os.sep)
        if not inside or real.startswith(workspace) or "site-packages" in real:
            return path
        return workspace + real[len(checkout) :]

    standard = (sys.base_prefix + os.sep, workspace)
    sys.path[:] = [path if path.startswith(standard) else moved(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            table = getattr(module, "MAPPING", {})
        elif name == "editables.redirector":  # hatch, pdm
            table = module.RedirectingFinder._redirections
        else:
            continue
        table.update({package: moved(path) for package, path in table.items()})
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = map(moved, paths)


def _keep_packages_bytecode_in(folder: str, workspace: str) -> None:
    """uv installs no bytecode, and the sandbox keeps Python from saving any beside a package.

    So each run would compile every package again. PYTHONPYCACHEPREFIX would also hide the bytecode
    that there is.
    """
    loader = sys.modules["_frozen_importlib_external"]
    beside_source = loader.cache_from_source

    def cache_from_source(*arguments: object, **options: object) -> str:
        usual = str(beside_source(*arguments, **options))
        if "/site-packages/" in usual and not os.path.exists(usual):
            real = os.path.realpath(usual)
            if "/site-packages/" in real and not real.startswith(workspace):
                return folder + real
        return usual

    vars(loader)["cache_from_source"] = cache_from_source


def _run_the_one_this_hides() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    this = sys.modules.pop(__name__)
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules[__name__] = this


if "GIT_TRIM_CHECKOUT" in os.environ and "GIT_TRIM_WORKSPACE" in os.environ:
    _redirect(os.environ["GIT_TRIM_CHECKOUT"], os.environ["GIT_TRIM_WORKSPACE"])
    if "GIT_TRIM_BYTECODE" in os.environ:
        _keep_packages_bytecode_in(
            os.environ["GIT_TRIM_BYTECODE"], os.environ["GIT_TRIM_WORKSPACE"]
        )
_run_the_one_this_hides()
